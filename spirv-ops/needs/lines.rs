//! The source lines of needs.

use super::Need;
use crate::{
    Id, Op, OpRef,
    analysis::{Analyses, Applied, quote},
    ir::Location,
    op,
    spec::Opcode,
};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// A need takes the line of its op, or of the first op that uses what that declares or decorates.
pub(super) fn locate(facts: &Analyses, needs: &mut [Need]) {
    let mut by_op = HashMap::<Op, Vec<usize>>::new();
    let mut by_id = HashMap::<Id, Vec<usize>>::new();
    for (place, need) in needs.iter().enumerate() {
        let Some(op) = need.op.and_then(|op| facts.module.op(op).ok()) else {
            continue;
        };
        by_op.entry(op.handle()).or_default().push(place);
        if let Some(id) = Applied::of(op).map(|it| it.target).or(op.result()) {
            by_id.entry(id).or_default().push(place);
        }
    }
    let mut debug_line = None;
    for op in facts.module.functions().flat_map(|it| it.ops()) {
        match op.extended_info().map(|it| it.name()) {
            Some("DebugLine") => debug_line = Some(op),
            Some("DebugNoLine") => debug_line = None,
            _ if op.opcode() == Opcode::Label => debug_line = None,
            _ => {}
        }
        let mut places = by_op.get(&op.handle()).cloned().unwrap_or_default();
        op.for_each_use(|id| places.extend(by_id.get(&id).into_iter().flatten()));
        places.retain(|&place| needs[place].location.is_none());
        for place in places {
            let line = op.location().or_else(|| line_of(facts, debug_line?));
            let line = line.filter(|it| it.line != 0);
            needs[place].location =
                line.map(|it| Location::new(quote(it.file), it.line, it.column));
        }
    }
}

fn line_of<'m>(facts: &Analyses<'m>, debug_line: OpRef) -> Option<Location<'m>> {
    let id = |op: OpRef, name| op.operands().find(|it| it.name() == name)?.id();
    let number = |name| facts.integer(id(debug_line, name)?)?.try_into().ok();
    let source = facts.def(id(debug_line, "source")?)?;
    let file = facts.def(id(source, "file")?)?.cast::<op::String>()?;
    Some(Location::new(
        file.string(),
        number("line_start")?,
        number("column_start")?,
    ))
}
