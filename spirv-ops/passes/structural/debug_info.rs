//! The ops of the debug-information sets, which agree in their names and in what these mean.

use crate::{
    Id, OpRef,
    ir::NewOp,
    spec::{Opcode, Trait},
};

/// What an op says about all the ops after it, up to the next of its kind or the block's end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marker {
    Line,
    DebugLine,
    DebugScope,
}

impl Marker {
    pub const COUNT: usize = 3;

    pub fn of(op: OpRef) -> Option<Self> {
        match name(op) {
            Some("DebugLine" | "DebugNoLine") => Some(Self::DebugLine),
            Some("DebugScope" | "DebugNoScope") => Some(Self::DebugScope),
            _ => op.is(Trait::Location).then_some(Self::Line),
        }
    }
}

/// The name of an op of a debug-information set.
pub(super) fn name(op: OpRef) -> Option<&'static str> {
    Some(op.is_debug_info().then(|| op.extended_info())??.name())
}

/// The id that an extended op has as the operand of this name.
pub(super) fn operand(op: OpRef, name: &str) -> Option<Id> {
    op.operands().find(|it| it.name() == name)?.id()
}

/// The op of this name in the set of another op, with no operands of its own yet.
pub(super) fn sibling(op: OpRef, name: &str) -> Option<NewOp> {
    let number = op.extended_info()?.set()?.named(name)?.number();
    let new = NewOp::new(Opcode::ExtInst).typed(op.result_type()?);
    Some(new.operand(operand(op, "set")?).operand(number))
}

/// Has debug information outside functions say `DebugInfoNone` in place of ids that are to go.
pub(super) fn forget(
    module: &mut crate::Module,
    users: &[crate::Op],
    is_going: impl Fn(Id) -> bool,
) -> Result<(), crate::Error> {
    // One for each set, ahead of its first user.
    let mut nones = hashbrown::HashMap::new();
    for &user in users {
        let op = module.op(user)?;
        let set = operand(op, "set");
        if !nones.contains_key(&set)
            && let Some(none) = sibling(op, "DebugInfoNone")
        {
            let place = crate::ir::Place::Before(user);
            nones.insert(set, super::common::define(module, place, none)?);
        }
        if let Some(&none) = nones.get(&set) {
            let new_id = |id| if is_going(id) { none } else { id };
            module.set_op(user, super::common::with_ids(module.op(user)?, new_id))?;
        }
    }
    if users.is_empty() {
        return Ok(());
    }
    super::super::forward_references::mend(module)
}
