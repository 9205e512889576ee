//! Removing what only debuggers read.

use crate::{
    Id, Module, OpRef,
    ir::IdTable,
    op,
    spec::{OperandKind, SetInfo, Trait},
};
use alloc::vec::Vec;

impl Module {
    /// Removes names, sources, locations and the ops of the debug-information sets.
    ///
    /// What other ops still use stays, such as the format string of a `DebugPrintf`.
    pub fn strip_debug(&mut self) {
        let is_needed = self.ids_needed_beyond_debugging();
        let mut is_gone = IdTable::<bool>::new(self);
        let mut unneeded = Vec::new();
        for op in self.ops().filter(|&op| is_debug(op)) {
            match op.result() {
                Some(id) if is_needed[id] => continue,
                Some(id) => is_gone[id] = true,
                None => {}
            }
            unneeded.push(op.index());
        }
        self.forget_indexes();
        for op in unneeded {
            self.remove(op);
        }
        self.drop_annotations_of(|id| is_gone[id]);
    }

    fn ids_needed_beyond_debugging(&self) -> IdTable<bool> {
        let mut is_needed = IdTable::new(self);
        let mut others = self.ops().filter(|&op| !is_debug(op));
        let mut needed_debug_ops = Vec::new();
        while let Some(op) = needed_debug_ops.pop().or_else(|| others.next()) {
            let mut need = |id: Id| {
                if !core::mem::replace(&mut is_needed[id], true) {
                    needed_debug_ops.extend(self.def(id.0).filter(|&op| is_debug(op)));
                }
            };
            op.for_each_use(&mut need);
            // An opaque word may be an id.
            if self.may_be_opaque() {
                let opaque = op.operands().filter(|it| it.kind() == OperandKind::Opaque);
                opaque
                    .flat_map(|it| it.words())
                    .for_each(|&word| need(Id(word)));
            }
        }
        is_needed
    }
}

fn is_debug(op: OpRef) -> bool {
    let imported = op.cast::<op::ExtInstImport>();
    let imported = imported.and_then(|import| SetInfo::imported_as(&import.name()));
    let is_debug_set = |set: &SetInfo| set.debug || set.ops().iter().all(|it| it.is(Trait::Debug));
    let info = op.extended_info().or(op.info());
    info.is_some_and(|it| it.is(Trait::Debug))
        || op.is_debug_info()
        || imported.is_some_and(is_debug_set)
}
