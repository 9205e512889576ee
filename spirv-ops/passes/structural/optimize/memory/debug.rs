//! Keeping debug information true of variables that move, split or become values.

use super::super::{
    super::{
        common,
        debug_info::{self, Marker},
    },
    values,
};
use crate::{
    Block, Error, Id, Module, Op, OpRef, Value,
    ir::{NewOp, Place},
    spec::{OpInfo, Opcode},
};
use alloc::vec::Vec;

/// The `DebugValue` which says that the variable of a `DebugDeclare` holds a value now.
pub fn value_for(declare: OpRef, value: Id) -> Option<NewOp> {
    // The first version of the debug information cannot say whose value it is.
    let info = declare.extended_info()?.set()?.named("DebugValue")?;
    let new = debug_info::sibling(declare, "DebugValue");
    let new = new.filter(|_| has_operand(info, "local_variable"))?;
    let storage = debug_info::operand(declare, "variable");
    let ids = declare.operands().skip(2).filter_map(|it| it.id());
    Some(new.operands(ids.map(|id| if Some(id) == storage { value } else { id })))
}

/// Puts each op into its block, after the phis and the block's first scope.
pub fn insert_at_starts(module: &mut Module, mut ops: Vec<(Block, NewOp)>) -> Result<(), Error> {
    ops.sort_by_key(|it| it.0);
    for run in ops.chunk_by(|a, b| a.0 == b.0) {
        let place = Place::Before(first_statement(module.op(run[0].0)?).handle());
        for (_, op) in run {
            module.insert(place, op.clone())?;
        }
    }
    Ok(())
}

/// The first op after this one that is no phi and does not only say where the code is from.
fn first_statement(after: OpRef) -> OpRef {
    let opens = |op: &OpRef| {
        op.opcode() == Opcode::Phi
            || Marker::of(*op).is_some()
            || debug_info::name(*op) == Some("DebugFunctionDefinition")
    };
    let mut later = core::iter::successors(after.next(), OpRef::next);
    later.find(|op| !opens(op)).unwrap_or(after)
}

/// Whether a `DebugDeclare` of this set can be about a part of its variable.
pub fn takes_indexes(declare: OpRef) -> bool {
    let info = declare.extended_info();
    info.is_some_and(|info| has_operand(info, "indexes"))
}

/// Repeats a `DebugDeclare` for the variable that holds one part of what it declared.
pub fn declare_part(module: &mut Module, declare: Op, part: Id, index: u32) -> Result<(), Error> {
    let index = values::uint(module, index)?;
    let old = module.op(declare)?;
    let whole = debug_info::operand(old, "variable");
    let new = common::with_ids(old, |id| if Some(id) == whole { part } else { id });
    module.insert(Place::Before(declare), new.operand(index))?;
    Ok(())
}

/// Whether it is a `DebugGlobalVariable` that nothing refers to.
pub fn can_become_local(op: OpRef) -> bool {
    let is_unused = |id| op.module().uses(id).next().is_none();
    debug_info::name(op) == Some("DebugGlobalVariable") && op.result().is_some_and(is_unused)
}

/// Makes a `DebugGlobalVariable` a `DebugLocalVariable`, and declares that at the function's start.
pub fn make_local(
    module: &mut Module,
    global: Op,
    variable: Value,
    start: Place,
) -> Result<(), Error> {
    let old = module.op(global)?;
    let names = ["DebugLocalVariable", "DebugExpression", "DebugDeclare"];
    let info = old.extended_info().and_then(|it| it.set()?.named(names[0]));
    let (Some(info), [Some(local), Some(expression), Some(declare)], Place::After(last)) = (
        info,
        names.map(|name| debug_info::sibling(old, name)),
        start,
    ) else {
        return module.erase(global);
    };
    let result = old.result();
    let shared = old.operands().filter(|it| has_operand(info, it.name()));
    module.set_op(global, local.operands(shared.map(|it| it.words())))?;
    let expression = common::define(module, Place::After(global), expression)?;
    let place = Place::Before(first_statement(module.op(last)?).handle());
    let declare = declare.operands(result).operand((variable, expression));
    module.insert(place, declare)?;
    Ok(())
}

fn has_operand(info: &OpInfo, name: &str) -> bool {
    info.operands().iter().any(|it| it.name() == name)
}
