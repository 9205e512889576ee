//! Reads the ops of one set.

use super::{
    entry::{Entry, Origin},
    operands::{self, is_same_shape, merge_needs, stem, unknown_capability},
};
use crate::{
    error::Result,
    model::{Defines, Model, Op},
    names,
};
use std::collections::BTreeSet;

/// The ops of the set that the model gets next, by opcode.
pub(super) fn read(model: &Model, entries: &[Entry]) -> Result<Vec<Op>> {
    let mut ops = Vec::<Op>::new();
    let mut taken = BTreeSet::new();
    for entry in entries {
        let op = op(model, entry)?;
        if let Some(name) = op.names().find(|name| !taken.insert((*name).to_owned())) {
            if entry.origin == Origin::Kept {
                continue;
            }
            return Err(entry.error(format!("duplicate name {name} at opcode {}", op.opcode)));
        }
        let other = match ops.binary_search_by_key(&op.opcode, |other| other.opcode) {
            Ok(at) => &mut ops[at],
            Err(at) => {
                ops.insert(at, op);
                continue;
            }
        };
        if entry.origin == Origin::Grammar && is_old_alias(other, &op) {
            other.aliases.extend(op.names().map(str::to_owned));
            merge_needs(&mut other.needs, op.needs);
        } else if !entry.node.lenient {
            let message = format!("duplicate opcode {}: {} has it", op.opcode, other.name);
            return Err(entry.error(message));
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

fn op(model: &Model, entry: &Entry) -> Result<Op> {
    let set = model.sets.len();
    let mut listed = &entry.children("operands", "name")?[..];
    let mut take = |kind| {
        let is_next = listed.first().and_then(|first| first.text("kind")) == Some(kind);
        listed = &listed[usize::from(is_next)..];
        is_next
    };
    let defines = match (take("IdResultType"), take("IdResult")) {
        (true, true) => Defines::Value,
        (true, false) => return Err(entry.error("a result type needs a result after it")),
        // The result of an extended op is that of its OpExtInst.
        (false, _) if set != 0 => Defines::Value,
        (false, true) => Defines::Id,
        (false, false) => Defines::Nothing,
    };
    let needs = entry.needs()?;
    if let Some(message) = unknown_capability(model, &needs) {
        return Err(entry.error(message));
    }
    Ok(Op {
        name: entry.identifier("opname")?,
        aliases: entry.words("aliases", names::is_identifier)?,
        opcode: entry.number("opcode")?,
        set,
        class: entry.text("class").unwrap_or_default().to_owned(),
        defines,
        is_foreign: entry.origin == Origin::Overlay,
        operands: operands::read(model, set, listed)?,
        needs,
        place: entry.node.place(),
        ..Op::default()
    })
}
