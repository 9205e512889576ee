//! What is done through each reference, spread backwards along the flow.

use super::{
    flow::{Edge, Step, propagate},
    operands::Access,
};
use crate::{Value, analysis::Analyses, ir::IdTable, spec::StorageClass};

/// What is done through a reference, and through the references in the memory behind it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Done {
    own: Access,
    held: Access,
}

impl Done {
    /// What an edge adds at its start, if this is done at its end.
    fn before(self, step: Step) -> Self {
        let (own, held) = match step {
            Step::Copy | Step::Index => (self.own, self.held),
            Step::Store => (self.held, self.held),
            Step::Load => (Access::default(), self.own | self.held),
            Step::CopyMemory => (Access::default(), self.held),
            Step::Escape => (Access::READ_WRITE, Access::READ_WRITE),
        };
        Self { own, held }
    }

    /// A variable of descriptors stands for what they describe.
    fn seen_at(self, facts: &Analyses, reference: Value) -> Access {
        match facts.type_of(reference).storage_class() {
            Some(StorageClass::UniformConstant) => self.own | self.held,
            _ => self.own,
        }
    }
}

pub(super) struct Accesses {
    done: IdTable<Done>,
}

impl Accesses {
    pub fn new(facts: &Analyses) -> Self {
        let flow = facts.flow();
        let mut done = IdTable::<Done>::new(facts.module);
        for touch in &flow.touches {
            done[touch.reference].own |= touch.access;
        }
        let reversed = flow.edges.iter().map(|it| (it.to, it.from, it.step));
        propagate(&mut done, reversed.collect(), |end, start, step| {
            let added = end.before(step);
            Done {
                own: start.own | added.own,
                held: start.held | added.held,
            }
        });
        Self { done }
    }

    pub fn through(&self, facts: &Analyses, reference: Value) -> Access {
        self.done[reference].seen_at(facts, reference)
    }

    /// What is done through the reference at the start of an edge, because it goes there.
    pub fn along(&self, facts: &Analyses, edge: &Edge) -> Access {
        let done = self.done[edge.to].before(edge.step);
        done.seen_at(facts, Value(edge.from.0))
    }
}
