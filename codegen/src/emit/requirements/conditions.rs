//! `when` and `unless`, as Rust. Each key is the method of that name in the library's
//! `analysis/requirements/conditions.rs`.

use super::values::{enumerants, items};
use crate::{
    definitions::{Node, Value},
    emit::rust::number,
    error::Result,
    model::{Count, Model, Op, OperandKind, short_name},
    names::ident,
};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// How the values of a fact are spelt.
#[derive(Clone, Copy)]
enum Values {
    /// Integers, or true and false.
    Numbers,
    Ops,
    Enumerants(&'static str),
    /// Integers, any one of whose bits passes the test.
    Masks,
    /// Constants of the library's `Holds`, in lower case.
    Held,
    Blocks,
}

type Facts = &'static [(&'static str, Values)];

const OF_OPERAND: Facts = &[
    ("value", Values::Numbers),
    ("bits", Values::Masks),
    ("constant", Values::Numbers),
    ("op", Values::Ops),
    ("type", Values::Ops),
    ("int", Values::Numbers),
    ("float", Values::Numbers),
    ("encoding", Values::Enumerants("FPEncoding")),
    ("count", Values::Numbers),
    ("class", Values::Enumerants("StorageClass")),
    ("loaded_from", Values::Enumerants("StorageClass")),
    ("pointee", Values::Ops),
    ("element", Values::Ops),
    ("holds", Values::Held),
    ("decorated", Values::Blocks),
    ("dim", Values::Enumerants("Dim")),
    ("arrayed", Values::Numbers),
    ("multisampled", Values::Numbers),
    ("sampled", Values::Numbers),
    ("format", Values::Enumerants("ImageFormat")),
    ("access", Values::Enumerants("AccessQualifier")),
];

const OF_OP: Facts = &[
    ("non_uniform", Values::Numbers),
    ("non_semantic", Values::Numbers),
    ("accessed", Values::Numbers),
    ("same_labels", Values::Numbers),
    ("two_masks", Values::Numbers),
    ("memory_scope", Values::Numbers),
    ("derived_workgroup_argument", Values::Numbers),
    ("mixes_variables", Values::Numbers),
];

const OF_MODULE: Facts = &[
    ("addressing", Values::Enumerants("AddressingModel")),
    ("model", Values::Enumerants("MemoryModel")),
    ("stage", Values::Enumerants("ExecutionModel")),
    ("entry_points", Values::Numbers),
];

const HELD: &[&str] = &[
    "int8",
    "int16",
    "half",
    "buffer_pointer",
    "workgroup_pointer",
];

/// The tests of a rule, each of which must pass. `None` if the rule was written for another
/// grammar, and means nothing in this one.
pub(super) fn tests(
    model: &Model,
    rule: &Node,
    op: Option<&Op>,
) -> Result<Option<Vec<TokenStream>>> {
    let mut all = Vec::new();
    for (key, negation) in [("when", quote!()), ("unless", quote!(!))] {
        for (name, node) in rule.get(key).map_or(Ok(&[][..]), Node::table)? {
            let Some(own) = tests_of(model, name, node, op)? else {
                return Ok(None);
            };
            all.extend(own.into_iter().map(|test| quote!(#negation #test)));
        }
    }
    Ok(Some(all))
}

/// The tests under one name: `op`, `module` or an operand.
fn tests_of(
    model: &Model,
    name: &str,
    node: &Node,
    op: Option<&Op>,
) -> Result<Option<Vec<TokenStream>>> {
    let (place, kind) = match (name, op) {
        ("op", _) => return facts(model, &quote!(it), OF_OP, node).map(Some),
        ("module", _) => return facts(model, &quote!(it), OF_MODULE, node).map(Some),
        ("result", Some(_)) | ("target", None) => (1, None),
        _ => match op.and_then(|op| fixed_place(model, op, name)) {
            Some((place, kind)) => (place, Some(kind)),
            None => {
                let names = op
                    .iter()
                    .flat_map(|op| &op.operands)
                    .map(|it| it.name.as_str());
                node.misspelt("operand at a fixed place", name, names)?;
                return Ok(None);
            }
        },
    };
    let place = number(place);
    let operand = quote!(it.operand(#place));
    let test = match kind {
        Some(OperandKind::Enum(kind)) => {
            let kind = &model.kinds[kind];
            let values = enumerants(model, &kind.name, node)?;
            if kind.is_mask {
                quote!(#operand.literal_bits(#(#values.get())|*))
            } else {
                quote!(is(#operand.literal(), &[#(#values.get()),*]))
            }
        }
        Some(OperandKind::SpecOpcode) => {
            let values = spell(model, node, Values::Ops)?;
            quote!(is(#operand.literal(), &[#(#values.get().into()),*]))
        }
        Some(OperandKind::Integer) => {
            let values = spell(model, node, Values::Numbers)?;
            quote!(is(#operand.literal(), &[#(#values),*]))
        }
        _ => return facts(model, &operand, OF_OPERAND, node).map(Some),
    };
    Ok(Some(vec![test]))
}

fn facts(
    model: &Model,
    subject: &TokenStream,
    facts: Facts,
    node: &Node,
) -> Result<Vec<TokenStream>> {
    node.only_keys(&facts.iter().map(|(key, _)| *key).collect::<Vec<_>>())?;
    let mut tests = Vec::new();
    for &(key, spelling) in facts {
        let Some(node) = node.get(key) else { continue };
        let method = method(key);
        let values = spell(model, node, spelling)?;
        tests.push(match spelling {
            Values::Masks | Values::Held | Values::Blocks => {
                quote!([#(#values),*].into_iter().any(|value| #subject.#method(value)))
            }
            _ => quote!(is(#subject.#method(), &[#(#values),*])),
        });
    }
    Ok(tests)
}

fn method(key: &str) -> Ident {
    match key {
        "type" => Ident::new_raw(key, Span::call_site()),
        _ => ident(key),
    }
}

/// Asks for every fact, so that one whose method is gone fails our build, and not only that of the
/// vendor who uses it.
pub(super) fn all_facts() -> TokenStream {
    let mut statements = TokenStream::new();
    let subjects = [
        (quote!(it), OF_OP),
        (quote!(it), OF_MODULE),
        (quote!(it.operand(1)), OF_OPERAND),
    ];
    for (subject, facts) in subjects {
        for &(key, values) in facts {
            let method = method(key);
            let call = quote!(#subject.#method);
            statements.extend(match values {
                Values::Numbers => quote!(is::<u32>(#call(), &[]);),
                Values::Ops => quote!(is::<Opcode>(#call(), &[]);),
                Values::Enumerants(kind) => {
                    let kind = ident(kind);
                    quote!(is::<Enum<kind::#kind>>(#call(), &[]);)
                }
                Values::Masks => quote!(#call(0);),
                Values::Held => {
                    let names = HELD.iter().map(|name| ident(&name.to_uppercase()));
                    quote!(#call(#(Holds::#names)|*);)
                }
                Values::Blocks => quote!(#call(DecorationKind::Block);),
            });
        }
    }
    quote!(const _: fn(Asked) = |it| { #statements };)
}

fn spell(model: &Model, node: &Node, spelling: Values) -> Result<Vec<TokenStream>> {
    let mut found = Vec::new();
    for item in items(node) {
        match spelling {
            Values::Enumerants(kind) => found.extend(enumerants(model, kind, item)?),
            Values::Numbers | Values::Masks => {
                let value = number(match item.value {
                    Value::Bool(flag) => u32::from(flag),
                    _ => u32::try_from(item.integer()?).map_err(|error| item.error(error))?,
                });
                found.push(quote!(#value));
            }
            Values::Held => {
                let name = ident(&item.choice("name", HELD)?.to_uppercase());
                found.push(quote!(Holds::#name));
            }
            Values::Blocks => {
                let name = ident(item.choice("name", &["Block", "BufferBlock"])?);
                found.push(quote!(DecorationKind::#name));
            }
            Values::Ops => found.extend(opcode(model, item)?),
        }
    }
    Ok(found)
}

fn opcode(model: &Model, item: &Node) -> Result<Option<TokenStream>> {
    let name = item.str()?;
    let ops = &model.sets[0].ops;
    let Some(op) = ops.iter().find(|op| op.names().any(|own| own == name)) else {
        item.misspelt("op", name, ops.iter().flat_map(Op::names))?;
        return Ok(None);
    };
    let name = ident(short_name(&op.name));
    Ok(Some(quote!(Opcode::#name)))
}

/// The word at which an operand starts, if those before it take one word each.
pub(super) fn fixed_place(model: &Model, op: &Op, name: &str) -> Option<(usize, OperandKind)> {
    let index = op
        .operands
        .iter()
        .position(|operand| operand.name == name)?;
    let is_one_word = |operand: &crate::model::Operand| match operand.kind {
        _ if operand.count == Count::Any || operand.second.is_some() => false,
        OperandKind::Enum(kind) => !model.kinds[kind].has_parameters(),
        kind => matches!(
            kind,
            OperandKind::Id(_) | OperandKind::Integer | OperandKind::Float
        ),
    };
    let first = if op.set == 0 {
        1 + op.defines.words()
    } else {
        5
    };
    op.operands[..index]
        .iter()
        .all(is_one_word)
        .then(|| (first + index, op.operands[index].kind))
}
