//! What is done through each reference, spread backwards along the flow, and so what each entry
//! point does with each global variable.

use super::{
    flow::{Edge, Step, propagate},
    operands::Access,
};
use crate::{Function, Id, Value, analysis::Analyses, ir::IdTable, spec::StorageClass};
use alloc::{rc::Rc, vec::Vec};
use core::cell::OnceCell;
use hashbrown::HashMap;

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

type VariableAccess = (Value, Access);

pub(super) struct Accesses {
    done: IdTable<Done>,
    /// For the function of each entry point. A variable comes once for each kind of access.
    by_entry: OnceCell<HashMap<Function, Rc<[VariableAccess]>>>,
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
        Self {
            done,
            by_entry: OnceCell::new(),
        }
    }

    pub fn through(&self, facts: &Analyses, reference: Value) -> Access {
        self.done[reference].seen_at(facts, reference)
    }

    /// What is done through the reference at the start of an edge, because it goes there.
    pub fn along(&self, facts: &Analyses, edge: &Edge) -> Access {
        let done = self.done[edge.to].before(edge.step);
        done.seen_at(facts, Value(edge.from.0))
    }

    /// An access counts for the function that names the variable, so that two callers which pass
    /// different variables to one function are told apart.
    fn gather(&self, facts: &Analyses) -> HashMap<Function, Rc<[VariableAccess]>> {
        let flow = facts.flow();
        let touched = (flow.touches.iter()).map(|it| (it.owner, (it.reference, it.access)));
        let handed_on =
            (flow.edges.iter()).map(|it| (it.owner, (Value(it.from.0), self.along(facts, it))));
        let is_global = |&(_, (reference, _)): &(Id, VariableAccess)| {
            let variable = facts.variable(reference);
            variable.is_some_and(|it| it.storage_class != StorageClass::Function)
        };
        facts.gather_by_entry(
            touched.chain(handed_on).filter(is_global).collect(),
            usize::MAX,
        )
    }
}

impl Analyses<'_> {
    /// For the function of each entry point, the items whose owners it reaches. Entry points are left
    /// out once there are more than `max_items` in all.
    pub(super) fn gather_by_entry<T: Copy + Ord>(
        &self,
        mut items: Vec<(Id, T)>,
        max_items: usize,
    ) -> HashMap<Function, Rc<[T]>> {
        items.sort();
        items.dedup();
        let roots = self.entry_points().functions();
        self.calls()
            .gather_up_to(max_items, &roots, |owner, found| {
                let later = items[items.partition_point(|it| it.0 < owner)..].iter();
                found.extend(later.take_while(|it| it.0 == owner).map(|it| it.1));
            })
    }

    /// The global variables that an entry point's call tree uses, by id, and what it does with each.
    pub fn variable_accesses(&self, entry: Function) -> Vec<(Value, Access)> {
        let accesses = self.accesses();
        let by_entry = accesses.by_entry.get_or_init(|| accesses.gather(self));
        let all = by_entry.get(&entry).map_or(&[][..], |all| all);
        let by_variable = all.chunk_by(|a, b| a.0 == b.0);
        let merged = by_variable.map(|kinds| (kinds[0].0, kinds.iter().map(|it| it.1).collect()));
        merged.collect()
    }
}
