//! Which names and decorations describe each id and each struct member.

use crate::{
    ir::{Module, OpRef},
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
pub(super) struct Annotations(BTreeSet<Note>);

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
        Self(annotations.into_iter().collect())
    }

    pub fn add(&mut self, op: OpRef) {
        for_each_note(op, |note| _ = self.0.insert(note));
    }

    pub fn remove(&mut self, op: OpRef) {
        for_each_note(op, |note| _ = self.0.remove(&note));
    }
}

impl Module {
    fn note_index(&self) -> &BTreeSet<Note> {
        &self.indexes.annotations.get(|| Annotations::build(self)).0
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
        self.note_index()
            .range(note(0)..=note(u32::MAX))
            .map(|note| self.op_at(note.op))
    }

    /// Every op that describes the id or any of its members, each with the member.
    pub(crate) fn all_annotations(
        &self,
        id: u32,
    ) -> impl Iterator<Item = (Option<u32>, OpRef<'_>)> {
        let own = self.note_index().range(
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
