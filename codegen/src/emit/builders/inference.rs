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
    model::{Model, Op},
    names::{camel, ident},
};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::BTreeMap;

/// The functions in the library's `builder::rules`.
const FUNCTIONS: &[&str] = &[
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

/// A function from an op's key to its rule. Ops with one rule share an arm.
pub(super) fn table(model: &Model) -> Result<TokenStream> {
    let mut arms = BTreeMap::new();
    for op in model.ops() {
        if let Some(rule) = rule(model, op)? {
            let (_, keys) = arms.entry(rule.to_string()).or_insert((rule, Vec::new()));
            keys.push(number(op.key()));
        }
    }
    let arms = arms
        .values()
        .map(|(rule, keys)| quote!(#(#keys)|* => #rule,));
    Ok(quote! {
        #[allow(clippy::manual_range_patterns, unreachable_code)]
        pub(super) fn inference(key: u32) -> Option<Rule> {
            Some(match key { #(#arms)* _ => return None })
        }
    })
}

/// The library's `Rule` for the op, unless the caller gives its result type.
pub(super) fn rule(model: &Model, op: &Op) -> Result<Option<TokenStream>> {
    let Some(node) = op.definitions.one("result_type")? else {
        return Ok(None);
    };
    let name = model.full_name(op);
    if !op.defines.has_result_type() {
        return Err(node.error(format!("{name} has no result type to infer")));
    }
    let text = node.str()?;
    if let Some(rule) = first_notation(op, text, &name)? {
        return Ok(Some(rule));
    }
    let call = text.strip_suffix(')').and_then(|it| it.split_once('('));
    match call {
        Some((function, argument)) => function_call(model, op, node, function, argument),
        None => place(model, op, node, text),
    }
}

/// Reads a bare word, with the operand's number in `result_type_from`, as older files have it.
fn first_notation(op: &Op, word: &str, op_name: &str) -> Result<Option<TokenStream>> {
    if !["same", "pointee"].contains(&word) && !FUNCTIONS.contains(&word) {
        return Ok(None);
    }
    let operand = number(match op.definitions.one("result_type_from")? {
        None => 0,
        Some(from) => usize::try_from(from.integer()?)
            .ok()
            .filter(|&index| index < op.operands.len())
            .ok_or_else(|| from.error(format!("{op_name} has no such operand")))?,
    });
    let function = ident(word);
    Ok(Some(match word {
        "same" => quote!(Place(#operand, Part::Whole)),
        "pointee" => quote!(Place(#operand, Part::Pointee)),
        _ => quote!(Call(rules::#function, #operand)),
    }))
}

/// `None` if the place is in another grammar only.
fn place(model: &Model, op: &Op, node: &Node, text: &str) -> Result<Option<TokenStream>> {
    let Some((operand, part)) = one_place(model, op, node, text)? else {
        return Ok(None);
    };
    let operand = number(operand);
    let part = part.unwrap_or("whole");
    let part = match part
        .strip_prefix("member")
        .and_then(|it| it.parse::<u32>().ok())
    {
        Some(member) => {
            let member = number(member);
            quote!(Member(#member))
        }
        None => ident(&camel(part)).into_token_stream(),
    };
    Ok(Some(quote!(Place(#operand, Part::#part))))
}

/// The argument is any operand, by name or as a place without a part.
fn function_call(
    model: &Model,
    op: &Op,
    node: &Node,
    function: &str,
    argument: &str,
) -> Result<Option<TokenStream>> {
    let mut name = node.clone();
    name.value = Value::String(function.to_owned());
    let function = ident(name.choice("function", FUNCTIONS)?);
    let operand = match op.operands.iter().position(|it| it.name == argument) {
        Some(operand) => operand,
        None if argument.is_empty() => 0,
        None => match one_place(model, op, node, argument)? {
            Some((operand, None)) => operand,
            Some(_) => return Err(node.error("a function takes an operand, not a part of one")),
            None => return Ok(None),
        },
    };
    let operand = number(operand);
    Ok(Some(quote!(Call(rules::#function, #operand))))
}

/// The index of the operand that a place names, and the part.
fn one_place(
    model: &Model,
    op: &Op,
    node: &Node,
    text: &str,
) -> Result<Option<(usize, Option<&'static str>)>> {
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
