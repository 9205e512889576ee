//! The operands of an op and the parameters of an enumerant, and what either needs.

use super::entry::Entry;
use crate::{
    error::Result,
    model::{Count, Enumerant, Model, Needs, Operand, OperandKind, Role},
    names,
    spelling::suggestion,
};

const VALUE: OperandKind = OperandKind::Id(Role::Value);

/// The grammar's kinds that are no enum, and the one or two things that each holds.
const PLAIN_KINDS: [(&str, OperandKind, Option<OperandKind>); 12] = [
    ("IdRef", VALUE, None),
    ("IdScope", OperandKind::Id(Role::Scope), None),
    ("IdMemorySemantics", OperandKind::Id(Role::Semantics), None),
    ("LiteralInteger", OperandKind::Integer, None),
    ("LiteralFloat", OperandKind::Float, None),
    ("LiteralString", OperandKind::String, None),
    ("LiteralContextDependentNumber", OperandKind::Number, None),
    ("LiteralExtInstInteger", OperandKind::ExtInstruction, None),
    (
        "LiteralSpecConstantOpInteger",
        OperandKind::SpecOpcode,
        None,
    ),
    ("PairLiteralIntegerIdRef", OperandKind::Case, Some(VALUE)),
    ("PairIdRefLiteralInteger", VALUE, Some(OperandKind::Integer)),
    ("PairIdRefIdRef", VALUE, Some(VALUE)),
];

pub(super) fn read(model: &Model, set: usize, entries: &[Entry]) -> Result<Vec<Operand>> {
    let mut operands: Vec<Operand> = Vec::new();
    for entry in entries {
        let kind_name = entry.identifier("kind")?;
        let (kind, second) = kind(model, set, &kind_name, entry)?;
        let unnamed = match kind_name.as_str() {
            "IdRef" => "id",
            other => other.trim_start_matches("Id"),
        };
        let stem = names::accessor(entry.text("name").unwrap_or(unnamed));
        let mut name = stem.clone();
        for number in 2.. {
            if operands.iter().all(|other| other.name != name) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        operands.push(Operand {
            name,
            kind,
            second,
            count: count(entry)?,
        });
    }
    Ok(operands)
}

fn count(entry: &Entry) -> Result<Count> {
    let Some(node) = entry.node.get("quantifier") else {
        return Ok(Count::One);
    };
    [Count::One, Count::Optional, Count::Any]
        .into_iter()
        .find(|count| entry.text("quantifier") == Some(count.quantifier()))
        .ok_or_else(|| entry.error(format!("unknown quantifier {}", node.spelling())))
}

fn kind(
    model: &Model,
    set: usize,
    name: &str,
    entry: &Entry,
) -> Result<(OperandKind, Option<OperandKind>)> {
    if let Some(&(_, first, second)) = PLAIN_KINDS.iter().find(|(own, ..)| *own == name) {
        return Ok((first, second));
    }
    // The debug sets reuse each other's kind names, so a set sees only its own and the core's.
    let visible = || {
        let kinds = model.kinds.iter().enumerate().rev();
        kinds.filter(|(_, kind)| kind.set == set || kind.set == 0)
    };
    if let Some((index, _)) = visible().find(|(_, kind)| kind.name == name) {
        return Ok((OperandKind::Enum(index), None));
    }
    let mut known = visible()
        .map(|(_, kind)| kind.name.as_str())
        .chain(PLAIN_KINDS.map(|(name, ..)| name));
    let advice = suggestion(name, &mut known);
    Err(entry.error(format!("unknown operand kind {name}{advice}")))
}

/// The kind that the grammar gives the operand.
pub(crate) fn kind_name<'a>(model: &'a Model, operand: &Operand) -> &'a str {
    if let OperandKind::Enum(index) = operand.kind {
        return &model.kinds[index].name;
    }
    // Other roles come from definitions.
    let plain = |kind| match kind {
        OperandKind::Id(Role::Scope | Role::Semantics) if operand.second.is_none() => kind,
        OperandKind::Id(_) => VALUE,
        _ => kind,
    };
    let wanted = (plain(operand.kind), operand.second.map(plain));
    PLAIN_KINDS
        .iter()
        .find(|&&(_, first, second)| (first, second) == wanted)
        .map_or("IdRef", |(name, ..)| name)
}

pub(super) fn is_same_shape(first: &[Operand], second: &[Operand]) -> bool {
    let shape = |operand: &Operand| (operand.kind, operand.second, operand.count);
    first.iter().map(shape).eq(second.iter().map(shape))
}

/// Adds what an alias needs to what its op or enumerant does.
pub(super) fn merge_needs(needs: &mut Needs, other: Needs) {
    let merge = |own: &mut Vec<String>, more: Vec<String>| {
        for name in more {
            if !own.contains(&name) {
                own.push(name);
            }
        }
    };
    merge(&mut needs.capabilities, other.capabilities);
    merge(&mut needs.extensions, other.extensions);
}

/// What to say if one of the capabilities is not in the grammar.
pub(super) fn unknown_capability(model: &Model, needs: &Needs) -> Option<String> {
    let kind = model.core_kind("Capability");
    let is_known = |name: &str| kind.is_some_and(|kind| kind.enumerant(name).is_some());
    let name = needs.capabilities.iter().find(|name| !is_known(name))?;
    let all = kind.iter().flat_map(|kind| &kind.enumerants);
    let advice = suggestion(name, &mut all.flat_map(Enumerant::names));
    Some(format!("unknown capability {name}{advice}"))
}

/// The name without a vendor's suffix.
pub(super) fn stem(name: &str) -> &str {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_uppercase());
    let has_suffix = name.len() - stem.len() > 1 && !stem.ends_with('_') && !stem.is_empty();
    if has_suffix { stem } else { name }
}
