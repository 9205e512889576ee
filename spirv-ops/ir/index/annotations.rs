//! Which names and decorations describe each id and each struct member.

use crate::{
    Id,
    ir::{IdTable, Module, OpRef},
    spec::{Role, Section},
};
use alloc::{collections::BTreeSet, vec::Vec};

/// Ordered so that an id's annotations, and among them a member's names or decorations, are each one range.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Note {
    id: u32,
    member: Option<u32>,
    section: Section,
    op: u32,
}

#[derive(Clone)]
pub(super) struct Annotations {
    notes: BTreeSet<Note>,
    /// Most ids never had an annotation, and are spared the search.
    may_have: IdTable<bool>,
}

fn for_each_note(op: OpRef, mut visit: impl FnMut(Note)) {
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
            visit(Note {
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
            .for_each(|op| for_each_note(op, |note| annotations.push(note)));
        let mut may_have = IdTable::new(module);
        for note in &annotations {
            may_have[Id(note.id)] = true;
        }
        Self {
            notes: annotations.into_iter().collect(),
            may_have,
        }
    }

    pub fn add(&mut self, op: OpRef) {
        for_each_note(op, |note| {
            self.may_have[Id(note.id)] = true;
            self.notes.insert(note);
        });
    }

    pub fn remove(&mut self, op: OpRef) {
        for_each_note(op, |note| _ = self.notes.remove(&note));
    }
}

impl Module {
    /// A set that holds all the id's notes.
    fn note_index(&self, id: u32) -> &BTreeSet<Note> {
        static NONE: BTreeSet<Note> = BTreeSet::new();
        let index = self.indexes.annotations.get(|| Annotations::build(self));
        if index.may_have[Id(id)] {
            &index.notes
        } else {
            &NONE
        }
    }

    /// The ops of the name section, or of the annotation section, that describe an id or one of its members.
    pub(crate) fn annotations(
        &self,
        id: u32,
        member: Option<u32>,
        section: Section,
    ) -> impl Iterator<Item = OpRef<'_>> {
        let note = |op| Note {
            id,
            member,
            section,
            op,
        };
        self.note_index(id)
            .range(note(0)..=note(u32::MAX))
            .map(|note| self.op_at(note.op))
    }

    /// Every op that describes the id or any of its members, each with the member.
    pub(crate) fn all_annotations(
        &self,
        id: u32,
    ) -> impl Iterator<Item = (Option<u32>, OpRef<'_>)> {
        let own = self.note_index(id).range(
            Note {
                id,
                member: None,
                section: Section::Name,
                op: 0,
            }..,
        );
        own.take_while(move |note| note.id == id)
            .map(|note| (note.member, self.op_at(note.op)))
    }

    /// Whether the id or any of its members has a decoration.
    pub(crate) fn is_decorated(&self, id: u32) -> bool {
        self.all_annotations(id)
            .any(|(_, op)| op.section() == Some(Section::Annotation))
    }
}
