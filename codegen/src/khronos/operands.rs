//! The operands of an op and the parameters of an enumerant.

use super::{
    schema,
    site::{Origin, Site},
};
use crate::{
    error::Result,
    model::{Count, Model, Operand, OperandKind, Role},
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

/// `owner` is the op or the enumerant, in the set that the model gets next.
pub(super) fn read(
    model: &Model,
    owner: &Site,
    entries: &[schema::Operand],
) -> Result<Vec<Operand>> {
    let mut operands: Vec<Operand> = Vec::new();
    for entry in entries {
        let kind_name = &entry.kind.0;
        let site = owner.child(entry.name.as_ref().unwrap_or(kind_name));
        site.check_keys(&entry.unread, &[schema::Operand::KEYS])?;
        if let Some(last) = operands.last()
            && site.origin != Origin::Grammar
        {
            check_order(&site, last.count, entry.quantifier)?;
        }
        let (kind, second) = kind(model, kind_name, &site)?;
        let unnamed = match kind_name.as_str() {
            "IdRef" => "id",
            other => other.trim_start_matches("Id"),
        };
        let stem = names::accessor(entry.name.as_deref().unwrap_or(unnamed));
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
            count: entry.quantifier,
        });
    }
    Ok(operands)
}

/// Only the number of words says which operands an instruction has, so those it may lack come last.
fn check_order(site: &Site, before: Count, count: Count) -> Result<()> {
    match (before, count) {
        (Count::Any, _) => Err(site.error("no operand can follow one that repeats")),
        (Count::Optional, Count::One) => {
            Err(site.error("a required operand cannot follow an optional one"))
        }
        _ => Ok(()),
    }
}

fn kind(model: &Model, name: &str, site: &Site) -> Result<(OperandKind, Option<OperandKind>)> {
    if let Some(&(_, first, second)) = PLAIN_KINDS.iter().find(|(own, ..)| *own == name) {
        return Ok((first, second));
    }
    // The debug sets reuse each other's kind names, so a set sees only its own and the core's.
    let visible = || {
        let kinds = model.kinds.iter().enumerate().rev();
        kinds.filter(|(_, kind)| kind.set == model.sets.len() || kind.set == 0)
    };
    if let Some((index, _)) = visible().find(|(_, kind)| kind.name == name) {
        return Ok((OperandKind::Enum(index), None));
    }
    let mut known = visible()
        .map(|(_, kind)| kind.name.as_str())
        .chain(PLAIN_KINDS.map(|(name, ..)| name));
    let advice = suggestion(name, &mut known);
    Err(site.error(format!("unknown operand kind {name}{advice}")))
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

/// The name without a vendor's suffix.
pub(super) fn stem(name: &str) -> &str {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_uppercase());
    let has_suffix = name.len() - stem.len() > 1 && !stem.ends_with('_') && !stem.is_empty();
    if has_suffix { stem } else { name }
}
