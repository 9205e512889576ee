//! A typed view an op: a struct, so that the compiler's messages and the API's pages name the op.
//!
//! What every view repeats is left to three macros in the library's `ir/view.rs`.

use super::{
    Options, links,
    rust::{
        Usage, describe_needs, describe_operands, doc, element_type, number, operand_type,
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

/// An operand of such a name gets `_operand` after it. Callers rely on that, so none is dropped.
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
    let mut views = TokenStream::new();
    let mut impls = TokenStream::new();
    for set in &model.sets {
        let mut of_set = TokenStream::new();
        for op in &set.ops {
            of_set.extend(declaration(model, op)?);
            impls.extend(implementation(model, op)?);
        }
        if set.file.is_empty() {
            views.extend(of_set);
        } else {
            let module = ident(&set.module);
            let doc = doc(&format!("Views of the `{}` extended set.", set.prefix));
            views.extend(quote!(#doc pub mod #module { #of_set }));
        }
    }
    // Apart from the views, since their names hide those of `Function`, `String` and the like.
    Ok(quote! {
        #views
        #[allow(missing_docs)]
        mod accessors {
            use crate::ir::view::prelude::*;
            #impls
        }
    })
}

/// The word at which the own operands of an extended op start.
const EXTENDED_START: usize = 5;

/// Where the operands start in the instruction.
fn first_word(op: &Op) -> usize {
    if op.set == 0 {
        1 + op.defines.words()
    } else {
        EXTENDED_START
    }
}

/// The view's struct, and a type alias for each other name of the op.
fn declaration(model: &Model, op: &Op) -> Result<TokenStream> {
    let set = &model.sets[op.set];
    let mut title = format!("`{}`", set.qualify(&op.name));
    if let Some(address) = links::specification(model, op)? {
        title = format!("[{title}]({address})");
    }
    let needs = describe_needs(&op.needs);
    let summary = doc(&match describe_operands(&op.operands).as_str() {
        "" => format!("{title}. {needs}"),
        operands => format!("{title}: {operands}. {needs}"),
    });
    let view = alias_name(op, &op.name);
    let mut items = quote!(#summary pub struct #view<'m>(pub(crate) crate::OpRef<'m>););
    for name in &op.aliases {
        let summary = doc(&format!("`{}`: see [`{view}`].", set.qualify(name)));
        let alias = alias_name(op, name);
        items.extend(quote!(#summary pub type #alias<'m> = #view<'m>;));
    }
    Ok(items)
}

fn implementation(model: &Model, op: &Op) -> Result<TokenStream> {
    let mut members = TokenStream::new();
    if op.defines != Defines::Nothing {
        let handle = result_type(op.defines);
        members.extend(match op.defines.has_result_type() {
            true => quote!(result!(#handle, Type);),
            false => quote!(result!(#handle);),
        });
    }
    let mut taken = Vec::new();
    for (index, operand) in op.operands.iter().enumerate() {
        let method = ident(&accessor_name(operand));
        if taken.contains(&method) {
            return Err(op.error(format!("two operands both become `{method}`")));
        }
        members.extend(accessor(model, op, index, &method));
        taken.push(method);
    }
    let view = path(model, op);
    let key = number(op.key());
    let accessors = (!members.is_empty()).then(|| quote!(impl<'m> #view<'m> { #members }));
    Ok(quote!(view!(#view, #key); #accessors))
}

/// `op::Load`, `op::gl::Sqrt`.
pub(super) fn path(model: &Model, op: &Op) -> TokenStream {
    let module = (op.set != 0).then(|| ident(&model.sets[op.set].module));
    let module = module.into_iter();
    let view = alias_name(op, &op.name);
    quote!(op::#(#module::)*#view)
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

/// The accessor of an operand, and a `Field` to set it by.
fn accessor(model: &Model, op: &Op, index: usize, method: &Ident) -> TokenStream {
    let operand = &op.operands[index];
    let is_fixed = op.operands[..index].iter().all(|it| is_one_word(model, it));
    let word = number(first_word(op) + index);
    let index = number(index);
    let ty = operand_type(model, operand, Usage::Read);
    let read = match operand.kind {
        _ if !is_fixed && op.set != 0 => quote!(#ty = extended_operand(#index)),
        _ if !is_fixed => quote!(#ty = operand(#index)),
        OperandKind::Case => quote!(Cases<'m> = cases(#word)),
        _ => quote!(#ty = word(#word)),
    };
    let field = field_type(model, operand).map(|set| {
        let constant = ident(&accessor_name(operand).to_uppercase());
        match set.to_string() == ty.to_string() {
            true => quote!(, #constant = #index),
            false => quote!(, #constant: #set = #index),
        }
    });
    quote!(accessor!(#method: #read #field);)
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
