//! Where an op goes: in its section, among the local variables, or at the insertion point.

use super::Builder;
use crate::{
    Id, Op, OpRef,
    diagnostic::Result,
    ir::invalid,
    spec::{OpInfo, Opcode, Section, StorageClass, Trait, walk::Context},
};
use alloc::vec::Vec;
use core::iter::successors;

impl Builder {
    /// Brings a global ahead of the place where new globals go.
    pub(super) fn hoist(&mut self, id: Id) {
        if let Some(limit) = self.global_limit {
            self.module.hoist_before(id.0, limit.0);
        }
    }

    /// The op at the insertion point.
    pub(super) fn cursor_op(&self) -> Option<OpRef<'_>> {
        self.module.op(self.cursor?).ok()
    }

    /// The index of the op after which the instruction belongs.
    pub(super) fn anchor_for(&mut self, info: &OpInfo, instruction: &[u32]) -> Result<u32> {
        let opcode = Opcode(info.opcode);
        let first_operand = instruction.get(1 + info.defines.words()).copied();
        let is_local = if info.is(Trait::Variable) {
            first_operand == Some(StorageClass::Function.get())
        } else if opcode.is_ext_inst() {
            let import = first_operand.and_then(|set| self.module.import(set));
            self.cursor.is_some() || !import.is_some_and(|it| it.is_advisory())
        } else {
            info.section == Section::Function || info.is(Trait::Location)
        };
        match (info.section, self.global_limit) {
            (Section::Graph, _) => Ok(self.last_op()),
            _ if is_local && info.is(Trait::Variable) => Ok(self.local_anchor()?.0),
            _ if is_local => Ok(self.block_anchor(opcode)?.0),
            (Section::Global, Some(limit)) => Ok(self.module.before(limit.0)),
            (section, _) => Ok(self.module.section_end(section)),
        }
    }

    /// The index of the module's last op.
    pub(super) fn last_op(&self) -> u32 {
        self.module.before(0)
    }

    /// Local variables open a function's first block.
    fn local_anchor(&self) -> Result<Op> {
        let function = self.current_function();
        if let Some((owner, variable)) = self.last_local
            && function == Some(owner)
        {
            return Ok(variable);
        }
        let entry = function.and_then(|id| self.module.function(id)?.blocks().next());
        let entry = entry.ok_or_else(|| invalid("a local variable needs an insertion point"))?;
        Ok(entry.label().handle())
    }

    fn block_anchor(&mut self, opcode: Opcode) -> Result<Op> {
        let module = &self.module;
        let may_follow = |cursor: &OpRef| match opcode.is(Trait::Location) {
            true => self.current_block().is_some(),
            false => module.is_in_open_block(cursor.index()),
        };
        let Some(cursor) = self.cursor_op().filter(may_follow) else {
            let reason = match self.cursor_op().and_then(|_| self.current_block()) {
                Some(_) => "the block has ended: an op cannot follow its terminator",
                None => "there is no insertion point in a block",
            };
            return Err(invalid(reason).into());
        };
        // Phis and variables open a block: a phi goes back to them, and any other op past them.
        if opcode == Opcode::Phi {
            let mut back = successors(Some(cursor), OpRef::previous);
            let last = back.find(|op| matches!(op.opcode(), Opcode::Phi | Opcode::Label));
            return Ok(last.unwrap_or(cursor).handle());
        }
        let opens = |op: &OpRef| op.opcode() == Opcode::Phi || op.is(Trait::Variable);
        let ahead = module.ops_from(module.after(cursor.index()));
        let ahead = ahead.take_while(|op| opens(op) || op.is_bystander());
        let anchor = ahead.filter(opens).last().unwrap_or(cursor).handle();
        self.cursor = Some(anchor);
        Ok(anchor)
    }

    /// Follows up on an op that was put after `anchor`.
    pub(super) fn placed(&mut self, op: Op, anchor: u32) {
        if self.cursor.is_some_and(|cursor| cursor.0 == anchor) {
            self.cursor = Some(op);
        }
        let view = self.module.op_at(op.0);
        if view.is(Trait::Variable) && !view.is_global() {
            self.last_local = view.parent_function().map(|function| (function.id(), op));
        } else if self.global_limit.is_some() && view.is_global() {
            let mut needed = Vec::new();
            view.for_each_id(|at, _| needed.push(view.words()[at]));
            for id in needed {
                self.module.hoist_before(id, op.0);
            }
        }
    }
}
