//! Removing what only debuggers read.

use crate::{
    Module, OpRef,
    spec::{Opcode, OperandKind, Trait, walk::Context},
};
use alloc::{vec, vec::Vec};

impl Module {
    /// Removes names, sources, locations and the ops of the debug-information sets.
    ///
    /// What other ops still use stays, such as the format string of a `DebugPrintf`.
    pub fn strip_debug(&mut self) {
        let (debug, mut needing): (Vec<_>, Vec<_>) = self.ops().partition(|op| is_debug(*op));
        let mut is_needed = vec![false; self.id_capacity()];
        while let Some(op) = needing.pop() {
            let mut need = |at: usize| {
                let id = op.words()[at];
                if is_needed.get_mut(id as usize).is_some_and(|flag| !core::mem::replace(flag, true)) {
                    needing.extend(self.def(id).filter(|op| is_debug(*op)));
                }
            };
            op.for_each_id(|at, role| {
                if !role.is_target() {
                    need(at);
                }
            });
            // An opaque word may be an id.
            let opaque = self.may_be_opaque().then(|| op.slots().filter(|slot| slot.kind == OperandKind::Opaque));
            opaque.into_iter().flatten().flat_map(|slot| slot.at..slot.at + slot.len).for_each(need);
        }
        let unneeded = debug.into_iter().filter(|op| op.result().is_none_or(|id| !is_needed[id.0 as usize]));
        let unneeded: Vec<_> = unneeded.map(|op| (op.index(), op.result())).collect();
        self.forget_indexes();
        unneeded.iter().for_each(|&(op, _)| self.remove(op));
        unneeded.iter().filter_map(|(_, id)| *id).for_each(|id| self.drop_notes(id.0));
    }
}

fn is_debug(op: OpRef) -> bool {
    let import = if op.opcode() == Opcode::ExtInstImport { op.module().import(op.words()[1]) } else { op.import() };
    op.is(Trait::Debug) || import.and_then(|import| import.set).is_some_and(|set| set.debug)
}
