//! The key `result_type`: where the builder takes an op's result type from.
//!
//! It names a place, as in `pointer.pointee`, or a function, as in `chain(indexes)`.

use crate::{
    definitions::{Node, Value},
    emit::{
        constraints::places::{self, Place},
        rust::number,
    },
    error::Result,
    model::{Model, Op, Operand, OperandKind},
    names::{camel, ident},
};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;

/// The functions in the library's `builder::rules`.
pub(crate) const FUNCTIONS: &[&str] = &[
    "void",
    "bool",
    "uint",
    "float",
    "uint4",
    "float2",
    "float4",
    "bools",
    "component",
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

/// Where an op's result type comes from. An operand is given by its index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::emit) enum Inferred {
    Place {
        operand: usize,
        part: Option<&'static str>,
    },
    Call {
        function: &'static str,
        operand: usize,
    },
}

/// A function from an op's key to its rule. Ops with one rule share an arm.
pub(super) fn table(model: &Model) -> Result<TokenStream> {
    let mut keys_by_rule = BTreeMap::<_, Vec<_>>::new();
    for op in model.ops() {
        if let Some(inferred) = inferred(model, op)? {
            keys_by_rule
                .entry(inferred)
                .or_default()
                .push(number(op.key()));
        }
    }
    let arms = keys_by_rule.into_iter().map(|(inferred, keys)| {
        let rule = rule(inferred);
        quote!(#(#keys)|* => #rule,)
    });
    Ok(quote! {
        #[allow(clippy::manual_range_patterns, unreachable_code)]
        pub(super) fn inference(key: u32) -> Option<Rule> {
            Some(match key { #(#arms)* _ => return None })
        }
    })
}

/// The library's `Rule`.
fn rule(inferred: Inferred) -> TokenStream {
    match inferred {
        Inferred::Place { operand, part } => {
            let operand = number(operand);
            let part = part.unwrap_or("whole");
            let member = part
                .strip_prefix("member")
                .and_then(|it| it.parse::<u32>().ok());
            let variant = ident(&camel(part));
            match member.map(number) {
                Some(member) => quote!(Place(#operand, Part::Member(#member))),
                None => quote!(Place(#operand, Part::#variant)),
            }
        }
        Inferred::Call { function, operand } => {
            let function = ident(function);
            let operand = number(operand);
            quote!(Call(rules::#function, #operand))
        }
    }
}

/// `None` if the caller gives the op's result type, or the place is in another grammar only.
pub(in crate::emit) fn inferred(model: &Model, op: &Op) -> Result<Option<Inferred>> {
    let Some(node) = op.definitions.one("result_type")? else {
        return Ok(None);
    };
    let name = model.full_name(op);
    if !op.defines.has_result_type() {
        return Err(node.error(format!("{name} has no result type to infer")));
    }
    let text = node.str()?;
    let call = text.strip_suffix(')').and_then(|it| it.split_once('('));
    if let Some((function, argument)) = call {
        return function_call(model, op, node, function, argument);
    }
    let place = one_place(model, op, node, text)?;
    Ok(place.map(|(operand, part)| Inferred::Place { operand, part }))
}

/// The argument is any operand, by name or as a place without a part.
fn function_call(
    model: &Model,
    op: &Op,
    node: &Node,
    function: &str,
    argument: &str,
) -> Result<Option<Inferred>> {
    let mut name = node.clone();
    name.value = Value::String(function.to_owned());
    let function = name.choice("function", FUNCTIONS)?;
    let operand = match op.operands.iter().position(|it| it.name == argument) {
        Some(operand) => operand,
        None if argument.is_empty() => 0,
        None => match one_place(model, op, node, argument)? {
            Some((operand, None)) => operand,
            Some(_) => return Err(node.error("a function takes an operand, not a part of one")),
            None => return Ok(None),
        },
    };
    Ok(Some(Inferred::Call { function, operand }))
}

/// The index of the operand that a place names, and the part.
fn one_place(
    model: &Model,
    op: &Op,
    node: &Node,
    text: &str,
) -> Result<Option<(usize, Option<&'static str>)>> {
    // Unlike the verifier, the builder can reach an operand that has no fixed word.
    let (name, part) = places::split(node, text)?;
    let is_named = |it: &Operand| it.name == name && matches!(it.kind, OperandKind::Id(_));
    if let Some(operand) = op.operands.iter().position(is_named) {
        return Ok(Some((operand, part)));
    }
    match &places::parse(model, op, node, text)?[..] {
        [] => Ok(None),
        [
            Place {
                operand: Some(operand),
                part,
            },
        ] => Ok(Some((operand.index, *part))),
        _ => Err(node.error("a result type comes from one operand")),
    }
}
