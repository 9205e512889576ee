//! Which names and decorations describe each id and each struct member.

use crate::{
    Id,
    ir::{IdTable, Module, OpRef},
    spec::{Role, Section},
};
use alloc::{collections::BTreeSet, vec::Vec};

/// Ordered so that an id's annotations, and among them a member's names or decorations, are each
/// one range.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    id: u32,
    member: Option<u32>,
    section: Section,
    op: u32,
}

#[derive(Clone)]
pub(super) struct Annotations {
    entries: BTreeSet<Entry>,
    /// Most ids never had an annotation, and are spared the search.
    may_have: IdTable<bool>,
}

fn for_each_entry(op: OpRef, mut visit: impl FnMut(Entry)) {
    let Some(section @ (Section::Name | Section::Annotation)) = op.section() else {
        return;
    };
    op.for_each_id(|at, role| {
        if role.is_target() {
            let member = op
                .words
                .get(at + 1)
                .copied()
                .filter(|_| role == Role::MemberTarget);
            visit(Entry {
                id: op.words[at],
                member,
                section,
                op: op.index,
            });
        }
    });
}

impl Annotations {
    fn build(module: &Module) -> Self {
        let mut annotations = Vec::new();
        module
            .ops()
            .for_each(|op| for_each_entry(op, |entry| annotations.push(entry)));
        let mut may_have = IdTable::new(module);
        for entry in &annotations {
            may_have[Id(entry.id)] = true;
        }
        Self {
            entries: annotations.into_iter().collect(),
            may_have,
        }
    }

    pub fn add(&mut self, op: OpRef) {
        for_each_entry(op, |entry| {
            self.may_have[Id(entry.id)] = true;
            self.entries.insert(entry);
        });
    }

    pub fn remove(&mut self, op: OpRef) {
        for_each_entry(op, |entry| _ = self.entries.remove(&entry));
    }
}

impl Module {
    /// A set that holds all the id's entries.
    fn entries_for(&self, id: u32) -> &BTreeSet<Entry> {
        static NONE: BTreeSet<Entry> = BTreeSet::new();
        let index = self.indexes.annotations.get(|| Annotations::build(self));
        if index.may_have[Id(id)] {
            &index.entries
        } else {
            &NONE
        }
    }

    /// The ops of the name section, or of the annotation section, that describe an id or one of its
    /// members.
    pub(crate) fn annotations(
        &self,
        id: u32,
        member: Option<u32>,
        section: Section,
    ) -> impl Iterator<Item = OpRef<'_>> {
        let entry = |op| Entry {
            id,
            member,
            section,
            op,
        };
        self.entries_for(id)
            .range(entry(0)..=entry(u32::MAX))
            .map(|entry| self.op_at(entry.op))
    }

    /// Every op that describes the id or any of its members, each with the member.
    pub(crate) fn all_annotations(
        &self,
        id: u32,
    ) -> impl Iterator<Item = (Option<u32>, OpRef<'_>)> {
        let own = self.entries_for(id).range(
            Entry {
                id,
                member: None,
                section: Section::Name,
                op: 0,
            }..,
        );
        own.take_while(move |entry| entry.id == id)
            .map(|entry| (entry.member, self.op_at(entry.op)))
    }

    /// Whether the id or any of its members has a decoration.
    pub(crate) fn is_decorated(&self, id: u32) -> bool {
        self.all_annotations(id)
            .any(|(_, op)| op.section() == Some(Section::Annotation))
    }
}
