//! A builder method an op. Optional operands go in an options struct, so that a new one changes no signature.

use super::{
    Keys, Options,
    rust::{Shared, Usage, doc, element_type, number, operand_type, result_type},
};
use crate::{
    error::Result,
    model::{Count, Defines, Model, Op, Operand, OperandKind, Role},
    names::{self, ident},
};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub(crate) const KEYS: Keys = Keys {
    ops: &["result_type", "result_type_from", "interned"],
    ..Keys::NONE
};

/// The values of `result_type`: the library's `Infer`, in snake case.
const RULES: &[&str] = &[
    "void",
    "bool",
    "uint",
    "float",
    "uint4",
    "float2",
    "float4",
    "same",
    "bools",
    "component",
    "pointee",
    "pair",
    "call",
    "chain",
    "extract",
    "shuffle",
    "product",
    "outer",
    "transposed",
    "sampled",
    "image",
    "texel",
    "depth",
];

/// One-word methods that the library writes by hand. An op of such a name gets `_op` after it.
const TAKEN: &[&str] = &[
    "add",
    "apply",
    "arm",
    "arrive",
    "attempt",
    "build",
    "encode",
    "error",
    "existing",
    "fail",
    "finish",
    "global",
    "hoist",
    "infer",
    "inner",
    "jump",
    "leave",
    "local",
    "module",
    "named",
    "new",
    "op",
    "overwrite",
    "parts",
    "placed",
    "position",
    "promise",
    "push",
    "scalar",
    "typed",
];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let (mut methods, mut options, mut shapes) =
        (TokenStream::new(), TokenStream::new(), Shared::new());
    let mut markers = Vec::new();
    for op in model.ops().filter(|op| op.autogen_serialization) {
        methods.extend(of_op(model, op)?);
        let optional = optional_operands(op);
        if optional.is_empty() {
            continue;
        }
        let (shape, is_new) = shapes.number(optional.clone());
        if is_new {
            markers.push(options_name(model, op, &op.name));
            options.extend(setters(model, &optional, &markers[shape]));
        }
        let (marker, count) = (&markers[shape], number(optional.len()));
        for name in op.names() {
            let alias = options_name(model, op, name);
            let doc = doc(&format!(
                "`{}`: {}.",
                model.sets[op.set].qualify(name),
                list(&optional)
            ));
            options.extend(quote!(#doc pub type #alias = Options<shape::#marker, #count>;));
        }
    }
    Ok(quote! {
        impl Builder { #methods }
        /// The optional operands of each op that has some, with a setter for each.
        pub mod options {
            use crate::{builder::Options, spec, spec::id};
            mod shape { #(pub enum #markers {})* }
            #options
        }
    })
}

fn optional_operands(op: &Op) -> Vec<&Operand> {
    op.operands
        .iter()
        .filter(|operand| operand.count == Count::Optional)
        .collect()
}

fn list(operands: &[&Operand]) -> String {
    operands
        .iter()
        .map(|operand| format!("`{}`", operand.name))
        .collect::<Vec<_>>()
        .join(", ")
}

pub(crate) fn options_name(model: &Model, op: &Op, name: &str) -> Ident {
    let own = if op.set == 0 {
        crate::model::short_name(name).into()
    } else {
        model.function_name(op, name)
    };
    ident(&names::camel(&own))
}

pub(crate) fn method_name(model: &Model, op: &Op, name: &str) -> String {
    let stem = model.function_name(op, name);
    if TAKEN.contains(&stem.as_str()) {
        format!("{stem}_op")
    } else {
        stem
    }
}

/// A setter's name, clear of those that every options struct has.
pub(crate) fn setter_name(operand: &Operand) -> Ident {
    let is_taken = ["new", "with"].contains(&operand.name.as_str());
    if is_taken {
        format_ident!("{}_operand", operand.name)
    } else {
        ident(&operand.name)
    }
}

fn setters(model: &Model, optional: &[&Operand], marker: &Ident) -> TokenStream {
    let setters = optional.iter().enumerate().map(|(index, operand)| {
        let (name, index, doc) = (
            setter_name(operand),
            number(index),
            doc(&format!("Sets `{}`.", operand.name)),
        );
        let ty = element_type(model, operand, Usage::Write);
        // The aliases beside these are named after ops, and may hide a handle's name.
        let (ty, value) = match operand.kind {
            _ if takes_any_id(operand) => (quote!(impl Into<id::Id>), quote!(value.into())),
            OperandKind::Id(_) if operand.second.is_none() => (quote!(id::#ty), quote!(value)),
            _ => (ty, quote!(value)),
        };
        quote!(#doc pub fn #name(self, value: #ty) -> Self { self.with(#index, &#value) })
    });
    let count = number(optional.len());
    quote!(impl Options<shape::#marker, #count> { #(#setters)* })
}

fn takes_any_id(operand: &Operand) -> bool {
    matches!(operand.kind, OperandKind::Id(Role::Any | Role::Target))
        && operand.second.is_none()
        && operand.count != Count::Any
}

/// Whether the caller gives the result type.
pub(crate) fn takes_result_type(model: &Model, op: &Op) -> Result<bool> {
    Ok(op.defines.has_result_type() && rule(model, op)?.is_none())
}

/// The `Infer` that the op's definition chooses.
fn rule(model: &Model, op: &Op) -> Result<Option<TokenStream>> {
    let Some(node) = op.definitions.one("result_type")? else {
        return Ok(None);
    };
    let rule = ident(&names::camel(node.choice("rule", RULES)?));
    if !op.defines.has_result_type() {
        return Err(node.error(format!(
            "{} has no result type to infer",
            model.full_name(op)
        )));
    }
    let from = op
        .definitions
        .one("result_type_from")?
        .map_or(Ok(0), |from| match usize::try_from(from.integer()?) {
            Ok(index) if index < op.operands.len() => Ok(index),
            _ => Err(from.error(format!("{} has no such operand", model.full_name(op)))),
        });
    let from = number(from?);
    Ok(Some(quote!(#rule(#from))))
}

/// The op's methods, under its name and each alias.
pub(crate) fn of_op(model: &Model, op: &Op) -> Result<TokenStream> {
    let mut parameters = Vec::new();
    let infer = match rule(model, op)? {
        Some(rule) => rule,
        None if op.defines.has_result_type() => {
            parameters.push(quote!(ty: Type));
            quote!(Given(ty))
        }
        None if op.definitions.flag("interned", true)? => quote!(Untyped),
        None => quote!(Distinct),
    };
    // What is encoded, with `None` where the optional operands go.
    let mut encoded: Vec<Option<TokenStream>> = Vec::new();
    for operand in &op.operands {
        if operand.count == Count::Optional {
            encoded.extend(encoded.iter().all(Option::is_some).then_some(None));
            continue;
        }
        let name = if ["ty", "options"].contains(&operand.name.as_str()) {
            format_ident!("{}_", operand.name)
        } else {
            ident(&operand.name)
        };
        let (ty, value) = match takes_any_id(operand) {
            true => (quote!(impl Into<Id>), quote!(#name.into())),
            false => (operand_type(model, operand, Usage::Write), quote!(#name)),
        };
        parameters.push(quote!(#name: #ty));
        encoded.push(Some(value));
    }

    let key = number(op.key());
    let returns = (op.defines != Defines::Nothing)
        .then(|| result_type(op.defines))
        .map(|ty| quote!(-> #ty));
    let call = |options: TokenStream, is_dropped: bool| {
        let kept = &encoded[..encoded.len() - usize::from(is_dropped)];
        let values = kept.iter().map(|value| value.as_ref().unwrap_or(&options));
        match op.is_attribute_free() {
            true => quote!(self.op_without_grammar_attr(#key, #infer, &[#(#values.0),*])),
            false => quote!(self.op(#key, #infer, &[#(&#values),*])),
        }
    };
    let plain = call(quote!(ABSENT), encoded.last().is_some_and(Option::is_none));
    let mut methods = TokenStream::new();
    for name in op.names() {
        let (method, full_name) = (
            method_name(model, op, name),
            model.sets[op.set].qualify(name),
        );
        let note = if op.definitions.flag("interned", true)? {
            ""
        } else {
            " Each call makes a new one."
        };
        let (summary, function) = (doc(&format!("`{full_name}`.{note}")), ident(&method));
        // Without `inline`, every build of the library would compile every method.
        methods.extend(quote!(#summary #[inline] pub fn #function(&mut self, #(#parameters),*) #returns { #plain }));
        if encoded.iter().any(Option::is_none) {
            let (function, options, body) = (
                format_ident!("{method}_with"),
                options_name(model, op, name),
                call(quote!(options), false),
            );
            let summary = doc(&format!("`{full_name}`, with optional operands."));
            methods.extend(quote! {
                #summary #[inline] pub fn #function(&mut self, #(#parameters,)* options: options::#options) #returns { #body }
            });
        }
    }
    Ok(methods)
}
