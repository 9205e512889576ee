//! Which names and decorations describe each id and each struct member.

use crate::{
    Id,
    ir::{Applied, IdTable, Module, OpRef},
    spec::{DecorationKind, Role, Section},
};
use alloc::{collections::BTreeSet, vec::Vec};
use core::ops::RangeInclusive;

/// Ordered so that an id's annotations, and among them a member's names or decorations, are each
/// one range.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    id: u32,
    member: Option<u32>,
    section: Section,
    op: u32,
}

bitflags::bitflags! {
    /// The kinds of annotation that an id has or had. Kinds of decoration share bits, so it can
    /// only rule one out, which spares most questions the search.
    #[derive(Clone, Copy, Default)]
    struct KindFilter: u64 {
        /// A name, or any other annotation that is no decoration.
        const OTHER = 1 << 63;
        /// Whatever a group gives.
        const GROUP = 1 << 62;
    }
}

impl KindFilter {
    #[inline]
    fn of(kind: DecorationKind, is_of_member: bool) -> Self {
        let shift = if is_of_member { 31 } else { 0 };
        Self::from_bits_retain(1 << (kind.get().wrapping_add(shift) % 62))
    }
}

#[derive(Clone)]
pub(super) struct Annotations {
    entries: BTreeSet<Entry>,
    kinds: IdTable<KindFilter>,
    all_kinds: KindFilter,
}

fn for_each_entry(op: OpRef, mut visit: impl FnMut(Entry)) {
    let Some(section @ (Section::Name | Section::Annotation)) = op.section() else {
        return;
    };
    op.for_each_id(|at, role| {
        if role.is_target() {
            let member = op.words.get(at + 1).copied();
            visit(Entry {
                id: op.words[at],
                member: member.filter(|_| role == Role::MemberTarget),
                section,
                op: op.index,
            });
        }
    });
}

impl Annotations {
    fn build(module: &Module) -> Self {
        let mut index = Self {
            entries: BTreeSet::new(),
            kinds: IdTable::new(module),
            all_kinds: KindFilter::empty(),
        };
        let mut entries = Vec::new();
        for op in module.ops() {
            for_each_entry(op, |entry| {
                index.note_kind(op, entry);
                entries.push(entry);
            });
        }
        index.entries = entries.into_iter().collect();
        index
    }

    fn note_kind(&mut self, op: OpRef, entry: Entry) {
        let kind = match Applied::of(op) {
            Some(applied) => KindFilter::of(applied.kind, applied.member.is_some()),
            None if op.applied_group().is_some() => KindFilter::GROUP,
            None => KindFilter::OTHER,
        };
        self.kinds[Id(entry.id)] |= kind;
        self.all_kinds |= kind;
    }

    pub fn add(&mut self, op: OpRef) {
        for_each_entry(op, |entry| {
            self.note_kind(op, entry);
            self.entries.insert(entry);
        });
    }

    pub fn remove(&mut self, op: OpRef) {
        for_each_entry(op, |entry| _ = self.entries.remove(&entry));
    }
}

impl Module {
    #[inline]
    fn annotation_index(&self) -> &Annotations {
        self.indexes.annotations.get(|| Annotations::build(self))
    }

    /// `false` only if the id, or else each of its members, lacks the decoration.
    #[inline]
    pub(in crate::ir) fn may_have_decoration(
        &self,
        id: Id,
        is_of_member: bool,
        kind: DecorationKind,
    ) -> bool {
        let kinds = self.annotation_index().kinds[id];
        kinds.intersects(KindFilter::of(kind, is_of_member) | KindFilter::GROUP)
    }

    /// `false` only if neither the id nor its members have any decoration.
    #[inline]
    pub(crate) fn may_be_decorated(&self, id: Id) -> bool {
        !KindFilter::OTHER.contains(self.annotation_index().kinds[id])
    }

    /// `false` only if no id and no member has the decoration.
    pub(in crate::ir) fn may_use_decoration(&self, kind: DecorationKind) -> bool {
        let either = KindFilter::of(kind, false) | KindFilter::of(kind, true);
        self.annotation_index().all_kinds.intersects(either)
    }

    fn annotations_between(
        &self,
        id: u32,
        places: RangeInclusive<(Option<u32>, Section)>,
    ) -> impl Iterator<Item = (Option<u32>, OpRef<'_>)> + Clone {
        let index = self.annotation_index();
        let entry = |(member, section), op| Entry {
            id,
            member,
            section,
            op,
        };
        let entries = match index.kinds[Id(id)].is_empty() {
            true => Default::default(),
            false => index.entries.range(entry(*places.start(), 0)..),
        };
        // A range is short, so its end is found sooner on the way than by a second search.
        let last = entry(*places.end(), u32::MAX);
        let entries = entries.take_while(move |&&it| it <= last);
        entries.map(|entry| (entry.member, self.op_at(entry.op)))
    }

    /// The ops of the name section, or of the annotation section, that describe an id or one of its
    /// members.
    pub(crate) fn annotations(
        &self,
        id: u32,
        member: Option<u32>,
        section: Section,
    ) -> impl Iterator<Item = OpRef<'_>> + Clone {
        let place = (member, section);
        self.annotations_between(id, place..=place).map(|it| it.1)
    }

    /// The decorations of a run of an id's members, each with the member, and the names among them.
    pub(in crate::ir) fn annotations_in(
        &self,
        id: u32,
        members: RangeInclusive<Option<u32>>,
    ) -> impl Iterator<Item = (Option<u32>, OpRef<'_>)> + Clone {
        let (first, last) = members.into_inner();
        self.annotations_between(
            id,
            (first, Section::Annotation)..=(last, Section::Annotation),
        )
    }

    /// Every op that describes the id or any of its members, each with the member.
    pub(crate) fn all_annotations(
        &self,
        id: u32,
    ) -> impl Iterator<Item = (Option<u32>, OpRef<'_>)> {
        let last = (Some(u32::MAX), Section::Annotation);
        self.annotations_between(id, (None, Section::Name)..=last)
    }

    /// Whether the id or any of its members has a decoration.
    pub(crate) fn is_decorated(&self, id: u32) -> bool {
        self.all_annotations(id)
            .any(|(_, op)| op.section() == Some(Section::Annotation))
    }
}
