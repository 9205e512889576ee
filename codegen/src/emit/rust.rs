//! Pieces of Rust that several emitters write: operand types, numbers and doc lines.

use crate::{
    model::{Count, Defines, Kind, Model, Needs, Operand, OperandKind, Role},
    names::{self, ident},
};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

/// A number without a type suffix.
pub(crate) fn number(value: impl TryInto<u64>) -> Literal {
    Literal::u64_unsuffixed(value.try_into().unwrap_or(u64::MAX))
}

pub(crate) fn doc(text: &str) -> TokenStream {
    let line = format!(" {text}");
    quote!(#[doc = #line])
}

/// The marker type of an enum or a mask, in the library's `spec::kind`.
pub(crate) fn marker(model: &Model, kind: &Kind) -> Ident {
    ident(&format!(
        "{}{}",
        names::camel(&model.sets[kind.set].module),
        kind.name
    ))
}

/// The handle that stands for an op's result.
pub(crate) fn result_type(defines: Defines) -> TokenStream {
    match defines {
        Defines::Nothing => quote!(()),
        Defines::Value => quote!(Value),
        Defines::Function => quote!(Function),
        Defines::Type => quote!(Type),
        Defines::Block => quote!(Block),
        Defines::Id => quote!(Id),
    }
}

/// How an operand's Rust type is used; strings and lists differ between the uses.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Usage {
    /// Read from words that live for `'m`.
    Read,
    /// An argument.
    Write,
    /// Stored in a struct, or named in a `Field`.
    Own,
}

/// The Rust type of one occurrence of the operand.
pub(crate) fn element_type(model: &Model, operand: &Operand, usage: Usage) -> TokenStream {
    let first = kind_type(model, operand.kind, usage);
    match operand.second.map(|kind| kind_type(model, kind, usage)) {
        Some(second) => quote!((#first, #second)),
        None => first,
    }
}

pub(crate) fn operand_type(model: &Model, operand: &Operand, usage: Usage) -> TokenStream {
    let element = element_type(model, operand, usage);
    match (operand.count, usage) {
        (Count::One, _) => element,
        (Count::Optional, _) => quote!(Option<#element>),
        (Count::Any, Usage::Read) => quote!(List<'m, #element>),
        (Count::Any, Usage::Write) => quote!(&[#element]),
        (Count::Any, Usage::Own) => quote!(Vec<#element>),
    }
}

fn kind_type(model: &Model, kind: OperandKind, usage: Usage) -> TokenStream {
    match (kind, usage) {
        (OperandKind::Id(Role::Value | Role::Scope | Role::Semantics), _) => quote!(Value),
        (OperandKind::Id(Role::Type | Role::MemberTarget), _) => quote!(Type),
        (OperandKind::Id(Role::Block), _) => quote!(Block),
        (OperandKind::Id(Role::Function), _) => quote!(Function),
        (OperandKind::Id(Role::Any | Role::Target), _) => quote!(Id),
        (OperandKind::Integer | OperandKind::ExtInstruction, _) => quote!(u32),
        (OperandKind::Float, _) => quote!(f32),
        (OperandKind::String, Usage::Read) => quote!(Cow<'m, str>),
        (OperandKind::String, Usage::Write) => quote!(&str),
        (OperandKind::String, Usage::Own) => quote!(String),
        (OperandKind::Number, Usage::Read) => quote!(&'m [u32]),
        (OperandKind::Number, Usage::Write) => quote!(&[u32]),
        (OperandKind::Number, Usage::Own) => quote!(Vec<u32>),
        (OperandKind::Case, _) => quote!(u128),
        (OperandKind::SpecOpcode, _) => quote!(spec::Opcode),
        (OperandKind::Enum(index), _) => {
            let kind = &model.kinds[index];
            let name = ident(&kind.name);
            let module = (kind.set != 0)
                .then(|| ident(&model.sets[kind.set].module))
                .into_iter();
            quote!(spec::#(#module::)*#name)
        }
    }
}

/// `a`, `b?` and `c*` in code spans.
pub(crate) fn describe_operands(operands: &[Operand]) -> String {
    let one = |operand: &Operand| match operand.count {
        Count::One => format!("`{}`", operand.name),
        Count::Optional => format!("`{}?`", operand.name),
        Count::Any => format!("`{}*`", operand.name),
    };
    operands.iter().map(one).collect::<Vec<_>>().join(", ")
}

/// A sentence on the version, capabilities and extensions.
pub(crate) fn describe_needs(needs: &Needs) -> String {
    let any = |names: &[String]| {
        names
            .iter()
            .map(|name| format!("`{name}`"))
            .collect::<Vec<_>>()
            .join(" or ")
    };
    let mut sources = Vec::new();
    match (needs.version, needs.last_version) {
        (Some((a, b)), Some((c, d))) => sources.push(format!("SPIR-V {a}.{b} to {c}.{d}")),
        (Some((a, b)), None) => sources.push(format!("SPIR-V {a}.{b}")),
        (None, _) => {}
    }
    if !needs.extensions.is_empty() {
        sources.push(any(&needs.extensions));
    }
    let source = if sources.is_empty() {
        "In no core version".to_owned()
    } else {
        sources.join(" or ")
    };
    if needs.capabilities.is_empty() {
        format!("{source}.")
    } else {
        format!("{source}; {}.", any(&needs.capabilities))
    }
}

/// Numbers distinct values in the order they are met, so that equal ones are written once.
pub(crate) struct Shared<T> {
    /// Sorted. A map would be compiled once for each `T`, in every user's build.
    numbers: Vec<(T, usize)>,
}

impl<T: Ord> Shared<T> {
    pub fn new() -> Self {
        Self {
            numbers: Vec::new(),
        }
    }

    /// The value's number, and whether it is new.
    pub fn number(&mut self, value: T) -> (usize, bool) {
        match self
            .numbers
            .binary_search_by(|(known, _)| known.cmp(&value))
        {
            Ok(at) => (self.numbers[at].1, false),
            Err(at) => {
                self.numbers.insert(at, (value, self.numbers.len()));
                (self.numbers[at].1, true)
            }
        }
    }
}
