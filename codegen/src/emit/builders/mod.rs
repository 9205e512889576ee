//! A builder method an op.
//!
//! Optional operands go in an options struct, so that a new one changes no signature.

pub(crate) mod inference;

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
    ops: &["result_type", "interned"],
    ..Keys::NONE
};

/// One-word methods that the library writes by hand. An op of such a name gets `_op` after it.
const TAKEN: &[&str] = &[
    "add",
    "annotate",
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
    "resource",
    "scalar",
    "scope",
    "semantics",
    "typed",
];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let built = || model.ops().filter(|op| op.autogen_serialization);
    let mut methods = TokenStream::new();
    let mut distinct = Vec::new();
    for op in built() {
        methods.extend(of_op(model, op)?);
        if !op.defines.has_result_type() && !op.definitions.flag("interned", true)? {
            distinct.push(number(op.key()));
        }
    }
    let inference = inference::table(model)?;
    let options = options(model, built());
    Ok(quote! {
        impl Builder { #methods }
        #inference
        /// The keys of the ops that are never interned.
        pub(super) const DISTINCT_OPS: &[u32] = &[#(#distinct),*];
        /// The optional operands of each op that has some, with a setter for each.
        pub mod options {
            use crate::{builder::Options, spec, spec::id};
            #options
        }
    })
}

/// An options struct for each op that has optional operands. Equal ones are one type.
fn options<'a>(model: &Model, ops: impl Iterator<Item = &'a Op>) -> TokenStream {
    let mut items = TokenStream::new();
    let mut shapes = Shared::new();
    let mut markers = Vec::new();
    for op in ops {
        let optional = optional_operands(op);
        if optional.is_empty() {
            continue;
        }
        let (shape, is_new) = shapes.number(optional.clone());
        if is_new {
            // Named after its operands, as it serves many ops.
            let mut name = names::camel(&optional[0].name);
            if markers.contains(&ident(&name)) {
                name += &shape.to_string();
            }
            markers.push(ident(&name));
            items.extend(setters(model, &optional, &markers[shape]));
        }
        let marker = &markers[shape];
        let count = number(optional.len());
        for name in op.names() {
            let alias = options_name(model, op, name);
            let full_name = model.sets[op.set].qualify(name);
            let doc = doc(&format!("`{full_name}`: {}.", list(&optional)));
            items.extend(quote!(#doc pub type #alias = Options<shape::#marker, #count>;));
        }
    }
    quote!(mod shape { #(pub enum #markers {})* } #items)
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
        let name = setter_name(operand);
        let index = number(index);
        let doc = doc(&format!("Sets `{}`.", operand.name));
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
    Ok(op.defines.has_result_type() && inference::inferred(model, op)?.is_none())
}

/// The enum that may be given in place of the id of a constant.
fn scope_enum(operand: &Operand) -> Option<TokenStream> {
    match (operand.kind, operand.second, operand.count) {
        (OperandKind::Id(Role::Scope), None, Count::One) => Some(quote!(Scope)),
        (OperandKind::Id(Role::Semantics), None, Count::One) => Some(quote!(MemorySemantics)),
        _ => None,
    }
}

/// What a method takes and what it encodes.
#[derive(Default)]
struct Signature {
    parameters: Vec<TokenStream>,
    /// The statements that turn enums into constants.
    conversions: TokenStream,
    arguments: Vec<TokenStream>,
    /// Where among the arguments the optional operands go.
    options_at: Option<usize>,
    is_generic: bool,
}

impl Signature {
    fn new(model: &Model, op: &Op) -> Result<Self> {
        let mut signature = Self::default();
        if takes_result_type(model, op)? {
            signature.parameters.push(quote!(ty: Type));
            signature.arguments.push(quote!(ty));
        }
        for operand in &op.operands {
            if operand.count == Count::Optional {
                signature
                    .options_at
                    .get_or_insert(signature.arguments.len());
            } else {
                signature.add(model, operand);
            }
        }
        Ok(signature)
    }

    fn add(&mut self, model: &Model, operand: &Operand) {
        let name = if ["ty", "options"].contains(&operand.name.as_str()) {
            format_ident!("{}_", operand.name)
        } else {
            ident(&operand.name)
        };
        if takes_any_id(operand) {
            self.is_generic = true;
            self.parameters.push(quote!(#name: impl Into<Id>));
            self.arguments.push(quote!(#name.into()));
        } else if let Some(kind) = scope_enum(operand) {
            self.is_generic = true;
            self.parameters.push(quote!(#name: impl OrValue<#kind>));
            self.conversions
                .extend(quote!(let #name = #name.value(self);));
            self.arguments.push(quote!(#name));
        } else {
            let ty = operand_type(model, operand, Usage::Write);
            self.parameters.push(quote!(#name: #ty));
            self.arguments.push(quote!(#name));
        }
    }

    /// The method's body, with or without an `options` parameter.
    fn body(&self, op: &Op, has_options: bool) -> TokenStream {
        let key = number(op.key());
        let mut arguments = self.arguments.clone();
        match self.options_at {
            Some(at) if has_options => arguments.insert(at, quote!(options)),
            Some(at) if at < arguments.len() => arguments.insert(at, quote!(ABSENT)),
            _ => {}
        }
        let conversions = &self.conversions;
        if op.is_attribute_free() {
            quote!(#conversions self.id_op(#key, &[#(#arguments.0),*]))
        } else {
            quote!(#conversions self.op(#key, &[#(&#arguments),*]))
        }
    }
}

/// The op's methods, under its name and each alias.
fn of_op(model: &Model, op: &Op) -> Result<TokenStream> {
    let signature = Signature::new(model, op)?;
    let parameters = &signature.parameters;
    let handle = result_type(op.defines);
    let returns = (op.defines != Defines::Nothing).then(|| quote!(-> #handle));
    // A method that is neither generic nor `inline` would be compiled in every build.
    let attributes = if signature.is_generic {
        quote!(#[track_caller])
    } else {
        quote!(#[cfg_attr(not(doc), inline, track_caller)])
    };
    let note = match op.definitions.flag("interned", true)? {
        true => "",
        false => " Each call makes a new one.",
    };
    let mut methods = TokenStream::new();
    for name in op.names() {
        let method = method_name(model, op, name);
        let full_name = model.sets[op.set].qualify(name);
        let summary = doc(&format!("`{full_name}`.{note}"));
        let function = ident(&method);
        let body = signature.body(op, false);
        methods.extend(quote! {
            #summary #attributes
            pub fn #function(&mut self, #(#parameters),*) #returns { #body }
        });
        if signature.options_at.is_some() {
            let summary = doc(&format!("`{full_name}`, with optional operands."));
            let function = format_ident!("{method}_with");
            let options = options_name(model, op, name);
            let body = signature.body(op, true);
            methods.extend(quote! {
                #summary #attributes
                pub fn #function(&mut self, #(#parameters,)* options: options::#options) #returns {
                    #body
                }
            });
        }
    }
    Ok(methods)
}
