//! Reads the ops of one set.

use super::{
    needs,
    operands::{self, is_same_shape, stem},
    schema::{self, Instruction},
    site::{Origin, Site},
};
use crate::{
    error::Result,
    model::{Count, Defines, Model, Op},
};
use std::collections::BTreeSet;

/// The ops of the set that the model gets next, by opcode.
pub(super) fn read(model: &Model, entries: &[(&Site, &Instruction)]) -> Result<Vec<Op>> {
    let mut ops = Vec::<Op>::new();
    let mut taken = BTreeSet::new();
    for (site, entry) in entries {
        let site = site.child(&entry.opname.0);
        let op = op(model, &site, entry)?;
        if let Some(name) = op.names().find(|name| !taken.insert((*name).to_owned())) {
            if site.origin == Origin::Kept {
                continue;
            }
            return Err(site.error(format!("duplicate name {name} at opcode {}", op.opcode)));
        }
        let other = match ops.binary_search_by_key(&op.opcode, |other| other.opcode) {
            Ok(at) => &mut ops[at],
            Err(at) => {
                ops.insert(at, op);
                continue;
            }
        };
        if site.origin == Origin::Grammar && is_old_alias(other, &op) {
            other.aliases.extend(op.names().map(str::to_owned));
            needs::merge(&mut other.needs, op.needs);
        } else if !site.lenient {
            let message = format!("duplicate opcode {}: {} has it", op.opcode, other.name);
            return Err(site.error(message));
        }
    }
    Ok(ops)
}

/// An old alias has its op's operands, and shares an extension or all of its name but the suffix.
fn is_old_alias(first: &Op, second: &Op) -> bool {
    let is_shared = |extension| second.needs.extensions.contains(extension);
    let is_related =
        stem(&first.name) == stem(&second.name) || first.needs.extensions.iter().any(is_shared);
    is_related
        && first.defines == second.defines
        && is_same_shape(&first.operands, &second.operands)
}

fn op(model: &Model, site: &Site, entry: &Instruction) -> Result<Op> {
    site.check_keys(&entry.unread, &[Instruction::KEYS, schema::Needs::KEYS])?;
    let set = model.sets.len();
    let mut listed = &entry.operands[..];
    let mut take = |kind| {
        let Some(first) = listed.first().filter(|first| first.kind.0 == kind) else {
            return Ok(false);
        };
        listed = &listed[1..];
        let site = site.child(kind);
        site.check_keys(&first.unread, &[schema::Operand::KEYS])?;
        match first.quantifier {
            Count::One => Ok(true),
            _ => Err(site.error("it takes no quantifier")),
        }
    };
    let defines = match (take("IdResultType")?, take("IdResult")?) {
        (true, true) => Defines::Value,
        (true, false) => return Err(site.error("a result type needs a result after it")),
        // The result of an extended op is that of its OpExtInst.
        (false, _) if set != 0 => Defines::Value,
        (false, true) => Defines::Id,
        (false, false) => Defines::Nothing,
    };
    let needs = needs::read(model, site, &entry.needs)?;
    if let Some(message) = needs::unknown_capability(model, &needs) {
        return Err(site.error(message));
    }
    Ok(Op {
        name: entry.opname.0.clone(),
        aliases: entry.aliases.iter().map(|it| it.0.clone()).collect(),
        opcode: entry.opcode,
        set,
        class: entry.class.clone(),
        defines,
        operands: operands::read(model, site, listed)?,
        is_from_overlay: site.origin == Origin::Overlay,
        needs,
        place: site.place.clone(),
        ..Op::default()
    })
}
