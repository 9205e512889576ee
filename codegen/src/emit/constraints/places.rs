//! The one notation for "the type of an operand, or a part of it", such as `pointer.pointee`.

use crate::{
    definitions::{Node, Value},
    error::Result,
    model::{Count, Model, Op, Operand, OperandKind, Role},
};

/// What may follow the dot. Each is a method of that name in the library.
const PARTS: &[&str] = &[
    "pointee",
    "component",
    "column",
    "element",
    "image",
    "sampled",
    "texel",
    "member0",
    "member1",
];

const ORDINALS: &[&str] = &["first", "second", "third", "fourth"];

pub(in crate::emit) struct Place<'a> {
    /// `None` for the result.
    pub operand: Option<PlacedOperand<'a>>,
    pub part: Option<&'static str>,
}

pub(in crate::emit) struct PlacedOperand<'a> {
    pub name: &'a str,
    /// Among the op's operands.
    #[allow(
        dead_code,
        reason = "the builder counts operands, and the verifier words"
    )]
    pub index: usize,
    /// In the instruction.
    pub word: usize,
    pub repeats: bool,
}

/// The places that a text stands for: several for `operands`, and none for what only another
/// grammar has.
pub(in crate::emit) fn parse<'a>(
    model: &Model,
    op: &'a Op,
    node: &Node,
    text: &str,
) -> Result<Vec<Place<'a>>> {
    let (name, part) = split(node, text)?;
    if name == "result" && op.defines.words() != 0 {
        return Ok(vec![Place {
            operand: None,
            part,
        }]);
    }
    let ordinal = ORDINALS.iter().position(|own| *own == name);
    let first_word = if op.set == 0 {
        1 + op.defines.words()
    } else {
        5
    };
    let mut places = Vec::new();
    for (index, operand) in op.operands.iter().enumerate() {
        let is_named = match (name, operand.kind) {
            ("operands", kind) => kind == OperandKind::Id(Role::Value),
            (_, OperandKind::Id(_)) => operand.name == name || ordinal == Some(index),
            _ => false,
        };
        if is_named && operand.second.is_none() {
            let operand = PlacedOperand {
                name: &operand.name,
                index,
                word: first_word + index,
                repeats: operand.count == Count::Any,
            };
            places.push(Place {
                operand: Some(operand),
                part,
            });
        }
        // Past an operand of varying length, no word is known.
        if !is_one_word(model, operand) {
            break;
        }
    }
    if places.is_empty() {
        let operands = op.operands.iter().map(|operand| operand.name.as_str());
        let candidates = operands
            .chain(["result", "operands"])
            .chain(ORDINALS.iter().copied());
        node.misspelt(&format!("id operand of {}", op.name), name, candidates)?;
    }
    Ok(places)
}

/// What stands before the dot, and the part after it.
pub(in crate::emit) fn split<'a>(
    node: &Node,
    text: &'a str,
) -> Result<(&'a str, Option<&'static str>)> {
    Ok(match text.split_once('.') {
        Some((name, part)) => (name, Some(word_among(node, "part", part, PARTS)?)),
        None => (text, None),
    })
}

/// One word of a node's text, which must be one of the choices whatever the grammar.
pub(super) fn word_among(
    node: &Node,
    what: &str,
    word: &str,
    choices: &[&'static str],
) -> Result<&'static str> {
    let mut part = node.clone();
    part.value = Value::String(word.to_owned());
    part.choice(what, choices)
}

fn is_one_word(model: &Model, operand: &Operand) -> bool {
    let is_word = match operand.kind {
        OperandKind::Enum(kind) => !model.kinds[kind].has_parameters(),
        OperandKind::Id(_) | OperandKind::Integer | OperandKind::Float => true,
        _ => false,
    };
    is_word && operand.count != Count::Any && operand.second.is_none()
}
