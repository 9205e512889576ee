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
        let (mut others, mut needing) = (self.ops().filter(|op| !is_debug(*op)), Vec::new());
        let mut is_needed = vec![false; self.id_capacity()];
        while let Some(op) = needing.pop().or_else(|| others.next()) {
            let mut need = |at: usize| {
                let id = op.words()[at];
                if is_needed
                    .get_mut(id as usize)
                    .is_some_and(|flag| !core::mem::replace(flag, true))
                {
                    needing.extend(self.def(id).filter(|op| is_debug(*op)));
                }
            };
            op.for_each_id(|at, role| {
                if !role.is_target() {
                    need(at);
                }
            });
            // An opaque word may be an id.
            let opaque = self
                .may_be_opaque()
                .then(|| op.slots().filter(|slot| slot.kind == OperandKind::Opaque));
            opaque
                .into_iter()
                .flatten()
                .flat_map(|slot| slot.at..slot.at + slot.len)
                .for_each(need);
        }
        let (mut is_gone, mut unneeded) = (vec![false; self.id_capacity()], Vec::new());
        for op in self
            .ops()
            .filter(|op| is_debug(*op) && op.result().is_none_or(|id| !is_needed[id.0 as usize]))
        {
            op.result().inspect(|id| is_gone[id.0 as usize] = true);
            unneeded.push(op.index());
        }
        self.forget_indexes();
        unneeded.into_iter().for_each(|op| self.remove(op));
        self.drop_notes_of(|id| is_gone[id as usize]);
    }
}

fn is_debug(op: OpRef) -> bool {
    let import = if op.opcode() == Opcode::ExtInstImport {
        op.module().import(op.words()[1])
    } else {
        op.import()
    };
    op.is(Trait::Debug)
        || import
            .and_then(|import| import.set)
            .is_some_and(|set| set.debug)
}
