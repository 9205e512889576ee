//! A typed view an op. Ops with the same operands share one set of accessors, their shape.

use super::{
    Options,
    rust::{
        Shared, Usage, describe_needs, describe_operands, doc, element_type, number, operand_type,
        result_type,
    },
};
use crate::{
    error::Result,
    model::{Count, Defines, Model, Op, Operand, OperandKind, short_name},
    names::{self, ident},
};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// Methods that the library gives every view.
const TAKEN: &[&str] = &[
    "result",
    "result_type",
    "handle",
    "read",
    "read_operand",
    "cases",
    "field",
];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut shapes = Shared::new();
    let (mut markers, mut accessors, mut items) =
        (Vec::new(), TokenStream::new(), TokenStream::new());
    for (index, set) in model.sets.iter().enumerate() {
        let mut views = TokenStream::new();
        for op in &set.ops {
            let (shape, is_new) = shapes.number((first_word(op), &op.operands));
            if is_new {
                markers.push(shape_name(model, op));
                accessors.extend(shape_accessors(model, op, &markers[shape]));
            }
            views.extend(aliases(model, op, &markers[shape]));
        }
        if index == 0 {
            items.extend(views);
        } else {
            let (module, doc) = (
                ident(&set.module),
                doc(&format!("Views of the `{}` extended set.", set.prefix)),
            );
            items.extend(quote!(#doc pub mod #module { use super::*; #views }));
        }
    }
    Ok(
        quote!(#items mod shape { #(pub enum #markers {})* } mod accessors { use super::{shape, View}; use crate::ir::view::prelude::*; #accessors }),
    )
}

/// Where the operands start in the instruction.
fn first_word(op: &Op) -> usize {
    if op.set == 0 {
        1 + op.defines.words()
    } else {
        5
    }
}

/// A shape is named after the first op that has it.
pub(crate) fn shape_name(model: &Model, op: &Op) -> Ident {
    ident(&names::camel(&model.function_name(op, &op.name)))
}

/// The view's type, under the op's name and each alias.
pub(crate) fn aliases(model: &Model, op: &Op, shape: &Ident) -> TokenStream {
    let operands = match op.operands.is_empty() {
        true => "No operands.".to_owned(),
        false => format!("Operands: {}.", describe_operands(&op.operands)),
    };
    // Views are named after ops, so `Function` and the like need their path here.
    let result = result_type(op.defines);
    let result = if op.defines == Defines::Nothing {
        result
    } else {
        quote!(id::#result)
    };
    let (key, needs) = (number(op.key()), doc(&describe_needs(&op.needs)));
    let of_name = |name: &str| {
        let summary = doc(&format!(
            "`{}`. {operands}",
            model.sets[op.set].qualify(name)
        ));
        let alias = alias_name(op, name);
        quote!(#summary #needs pub type #alias<'m> = View<'m, #result, shape::#shape, #key>;)
    };
    op.names().map(of_name).collect()
}

pub(crate) fn alias_name(op: &Op, name: &str) -> Ident {
    ident(&if op.set == 0 {
        short_name(name).to_owned()
    } else {
        names::camel(name)
    })
}

pub(crate) fn accessor_name(operand: &Operand) -> String {
    if TAKEN.contains(&operand.name.as_str()) {
        format!("{}_operand", operand.name)
    } else {
        operand.name.clone()
    }
}

/// An accessor an operand, and a `Field` to set it by.
pub(crate) fn shape_accessors(model: &Model, op: &Op, shape: &Ident) -> Option<TokenStream> {
    let mut members = TokenStream::new();
    // Known until an operand of varying length is passed.
    let mut word = Some(first_word(op));
    for (index, operand) in op.operands.iter().enumerate() {
        let name = accessor_name(operand);
        let (index, accessor) = (number(index), ident(&name));
        let (ty, body) = match word.map(number) {
            Some(word) if operand.kind == OperandKind::Case => {
                (quote!(Cases<'m>), quote!(self.cases(#word)))
            }
            Some(word) => (
                operand_type(model, operand, Usage::Read),
                quote!(self.read(#word)),
            ),
            None => (
                operand_type(model, operand, Usage::Read),
                quote!(self.read_operand(#index)),
            ),
        };
        let summary = doc(&format!("The `{}` operand.", operand.name));
        members.extend(quote!(#summary pub fn #accessor(&self) -> #ty { #body }));
        if let Some(ty) = field_type(model, operand) {
            let (constant, summary) = (
                ident(&name.to_uppercase()),
                doc(&format!("Sets `{}`.", operand.name)),
            );
            members.extend(quote!(#summary pub const #constant: Field<#ty> = Self::field(#index);));
        }
        word = word
            .filter(|_| is_one_word(model, operand))
            .map(|word| word + 1);
    }
    (!members.is_empty())
        .then(|| quote!(impl<'m, R, const KEY: u32> View<'m, R, shape::#shape, KEY> { #members }))
}

fn field_type(model: &Model, operand: &Operand) -> Option<TokenStream> {
    let element = element_type(model, operand, Usage::Own);
    match (operand.kind, operand.count) {
        (OperandKind::SpecOpcode | OperandKind::ExtInstruction, _) => None,
        (OperandKind::String, Count::One) => Some(quote!(str)),
        (OperandKind::Number, _) => Some(quote!([u32])),
        (_, Count::Any) => Some(quote!([#element])),
        _ => Some(operand_type(model, operand, Usage::Own)),
    }
}

/// An optional operand counts: what follows it is there only if it is.
fn is_one_word(model: &Model, operand: &Operand) -> bool {
    let is_word = match operand.kind {
        OperandKind::String | OperandKind::Number | OperandKind::Case => false,
        OperandKind::Enum(index) => !model.kinds[index].has_parameters(),
        _ => true,
    };
    is_word && operand.second.is_none() && operand.count != Count::Any
}
