//! The function, the block and the source location of each op. All three follow from the ops before
//! it.

use crate::{
    ir::{Module, OpRef},
    spec::Opcode,
};
use alloc::vec::Vec;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Parents {
    /// The index of the `OpFunction`, or 0.
    pub function: u32,
    /// The index of the `OpLabel`, or 0.
    pub block: u32,
    /// The operands of the `OpLine` in force, or zeros.
    pub line: [u32; 3],
}

impl Parents {
    /// What an op at this place leaves for the next.
    fn past(self, op: OpRef) -> Self {
        match op.opcode() {
            Opcode::FunctionEnd => Self::default(),
            _ if op.is_terminator() => Self {
                line: [0; 3],
                ..self
            },
            _ => self,
        }
    }

    /// The place of an op that comes here.
    fn with(self, op: OpRef) -> Self {
        match (op.opcode(), op.words) {
            (Opcode::Function, _) => Self {
                function: op.index,
                block: 0,
                ..self
            },
            (Opcode::Label, _) => Self {
                block: op.index,
                ..self
            },
            (Opcode::FunctionEnd, _) => Self { block: 0, ..self },
            (Opcode::Line, &[_, file, line, column]) => Self {
                line: [file, line, column],
                ..self
            },
            (Opcode::NoLine, _) => Self {
                line: [0; 3],
                ..self
            },
            _ => self,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct ParentIndex(Vec<Parents>);

impl ParentIndex {
    fn build(module: &Module) -> Self {
        let mut parents = alloc::vec![Parents::default(); module.op_capacity()];
        module.ops().fold(Parents::default(), |place, op| {
            parents[op.index as usize] = place.with(op);
            place.with(op).past(op)
        });
        Self(parents)
    }

    /// Recomputes from one op on, as far as anything changes.
    pub fn refresh(&mut self, module: &Module, from: u32) {
        self.0.resize(module.op_capacity(), Parents::default());
        let mut place = self.past(module, module.before(from));
        for op in module.ops_from(from) {
            let own = place.with(op);
            if core::mem::replace(&mut self.0[op.index as usize], own) == own && op.index != from {
                break;
            }
            place = own.past(op);
        }
    }

    fn past(&self, module: &Module, op: u32) -> Parents {
        module
            .ops_from(op)
            .next()
            .map_or(Parents::default(), |op| self.0[op.index as usize].past(op))
    }
}

impl Module {
    /// The place that an op inserted after this one, or first if it is 0, would have.
    pub(crate) fn parents_after(&self, op: u32) -> Parents {
        self.indexes
            .parents
            .get(|| ParentIndex::build(self))
            .past(self, op)
    }
}

impl OpRef<'_> {
    pub(crate) fn parents(&self) -> Parents {
        self.module
            .indexes
            .parents
            .get(|| ParentIndex::build(self.module))
            .0[self.index as usize]
    }
}
