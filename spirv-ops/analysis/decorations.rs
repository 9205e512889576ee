//! The decorations of a module by what they decorate, with those that groups give.

use crate::{
    Id, Module, OpRef, Type,
    ir::IdTable,
    match_op, op,
    spec::{Decoration, DecorationKind, words::Decode},
};
use alloc::vec::Vec;

/// One decoration on one id or member.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Applied<'m> {
    /// The op that spells the decoration out. Through a group, its own target is the group.
    pub op: OpRef<'m>,
    pub target: Id,
    pub member: Option<u32>,
    pub kind: DecorationKind,
    pub parameters: &'m [u32],
}

impl<'m> Applied<'m> {
    /// What an `OpDecorate`, an `OpMemberDecorate` or one of their like says.
    pub fn of(op: OpRef<'m>) -> Option<Self> {
        let (target, member) = match_op!(op {
            it: op::Decorate => (it.target(), None),
            it: op::MemberDecorate => (it.structure_type().id(), Some(it.member())),
            it: op::DecorateId => (it.target(), None),
            it: op::DecorateString => (it.target(), None),
            it: op::MemberDecorateString => (it.structure_type().id(), Some(it.member())),
            it: op::MemberDecorateIdEXT => (it.structure_type().id(), Some(it.member())),
            _ => return None,
        });
        let (&kind, parameters) = op.payload(member.is_some()).split_first()?;
        let kind = DecorationKind::new(kind);
        Some(Self {
            op,
            target,
            member,
            kind,
            parameters,
        })
    }

    /// Its first parameter, which is the only one of `Offset`, `Location` and most others.
    pub fn literal(&self) -> Option<u32> {
        self.parameters.first().copied()
    }

    /// The decoration with typed access to its parameters.
    pub fn value(&self) -> Decoration {
        Decoration::from_words(self.kind, self.parameters)
    }

    /// Its first parameter, as an enum or an id.
    pub fn parameter<T: Decode<'m>>(&self) -> Option<T> {
        Option::decode(&mut { self.parameters })
    }
}

/// A set of kinds of decoration. Kinds may share a bit, so it can only rule a kind out.
#[derive(Clone, Copy, Default)]
struct KindFilter(u64);

impl KindFilter {
    fn of(kind: DecorationKind) -> Self {
        Self(1 << (kind.get() % u64::BITS))
    }

    fn may_hold(self, kind: DecorationKind) -> bool {
        self.0 & Self::of(kind).0 != 0
    }
}

#[derive(Clone, Copy)]
enum Source<'m> {
    Own(Applied<'m>),
    /// Groups stay unexpanded: a large one on many targets would be quadratic.
    Group(Id),
}

#[derive(Clone, Copy)]
struct Row<'m> {
    target: Id,
    member: Option<u32>,
    source: Source<'m>,
}

/// The rows of one decorated id.
#[derive(Clone, Default)]
struct Target {
    rows: core::ops::Range<usize>,
    own_kinds: KindFilter,
    member_kinds: KindFilter,
}

/// A snapshot of the decorations of a module.
pub(crate) struct Decorations<'m> {
    /// Sorted by target and member, and otherwise in the module's order.
    rows: Vec<Row<'m>>,
    /// The first has no rows, and stands for every id without decorations.
    targets: Vec<Target>,
    target_indexes: IdTable<u32>,
}

impl<'m> Decorations<'m> {
    pub fn new(module: &'m Module) -> Self {
        let mut rows = Vec::new();
        for op in module.globals() {
            add_rows(op, &mut rows);
        }
        rows.sort_by_key(|row| (row.target, row.member));
        let mut decorations = Self {
            rows,
            targets: alloc::vec![Target::default()],
            target_indexes: IdTable::new(module),
        };
        decorations.index_targets();
        decorations.add_kinds_of_groups();
        decorations
    }

    fn index_targets(&mut self) {
        let mut start = 0;
        for rows in self.rows.chunk_by(|a, b| a.target == b.target) {
            let mut target = Target {
                rows: start..start + rows.len(),
                ..Target::default()
            };
            for row in rows {
                if let Source::Own(applied) = row.source {
                    target.kinds_mut(row.member).0 |= KindFilter::of(applied.kind).0;
                }
            }
            start = target.rows.end;
            self.target_indexes[rows[0].target] = self.targets.len() as u32;
            self.targets.push(target);
        }
    }

    fn add_kinds_of_groups(&mut self) {
        for row in &self.rows {
            if let Source::Group(group) = row.source {
                let kinds = self.target(group).own_kinds;
                let index = self.target_indexes[row.target];
                self.targets[index as usize].kinds_mut(row.member).0 |= kinds.0;
            }
        }
    }

    #[inline]
    fn target(&self, id: Id) -> &Target {
        &self.targets[self.target_indexes[id] as usize]
    }

    fn rows_of(&self, id: Id) -> &[Row<'m>] {
        &self.rows[self.target(id).rows.clone()]
    }

    fn rows_at(&self, id: Id, member: Option<u32>) -> &[Row<'m>] {
        let rows = self.rows_of(id);
        let start = rows.partition_point(|row| row.member < member);
        let end = rows.partition_point(|row| row.member <= member);
        &rows[start..end]
    }

    fn expand<'a>(&'a self, rows: &'a [Row<'m>]) -> Expansion<'a, 'm> {
        Expansion {
            decorations: self,
            rows,
            in_group: 0,
        }
    }

    /// The decorations of an id itself.
    pub fn of(&self, id: impl Into<Id>) -> Expansion<'_, 'm> {
        self.expand(self.rows_at(id.into(), None))
    }

    /// The decorations of one member of a struct.
    pub fn of_member(&self, structure: Type, member: u32) -> Expansion<'_, 'm> {
        self.expand(self.rows_at(structure.id(), Some(member)))
    }

    /// The decorations of an id and then of its members, by member.
    pub fn with_members(&self, id: impl Into<Id>) -> Expansion<'_, 'm> {
        self.expand(self.rows_of(id.into()))
    }

    /// Every decoration, by target. A group's own are among them.
    pub fn all(&self) -> Expansion<'_, 'm> {
        self.expand(&self.rows)
    }

    /// An id's first decoration of one kind.
    #[inline]
    pub fn find(&self, id: impl Into<Id>, kind: DecorationKind) -> Option<Applied<'m>> {
        let id = id.into();
        if !self.target(id).own_kinds.may_hold(kind) {
            return None;
        }
        self.of(id).first_of(kind)
    }

    /// A member's first decoration of one kind.
    pub fn find_on_member(
        &self,
        structure: Type,
        member: u32,
        kind: DecorationKind,
    ) -> Option<Applied<'m>> {
        if !self.target(structure.id()).member_kinds.may_hold(kind) {
            return None;
        }
        self.of_member(structure, member).first_of(kind)
    }

    /// The first decoration of one kind on any member. It may take as long as the struct is wide.
    pub fn find_on_any_member(&self, structure: Type, kind: DecorationKind) -> Option<Applied<'m>> {
        if !self.target(structure.id()).member_kinds.may_hold(kind) {
            return None;
        }
        let mut all = self.with_members(structure);
        all.find(|applied| applied.member.is_some() && applied.kind == kind)
    }

    #[inline]
    pub fn has(&self, id: impl Into<Id>, kind: DecorationKind) -> bool {
        self.find(id, kind).is_some()
    }

    pub fn member_has(&self, structure: Type, member: u32, kind: DecorationKind) -> bool {
        self.find_on_member(structure, member, kind).is_some()
    }

    /// The number that an id's decoration gives, such as its `Binding`.
    pub fn literal(&self, id: impl Into<Id>, kind: DecorationKind) -> Option<u32> {
        self.find(id, kind)?.literal()
    }

    /// The number that a member's decoration gives, such as its `Offset`.
    pub fn member_literal(
        &self,
        structure: Type,
        member: u32,
        kind: DecorationKind,
    ) -> Option<u32> {
        self.find_on_member(structure, member, kind)?.literal()
    }
}

impl Target {
    fn kinds_mut(&mut self, member: Option<u32>) -> &mut KindFilter {
        match member {
            Some(_) => &mut self.member_kinds,
            None => &mut self.own_kinds,
        }
    }
}

fn add_rows<'m>(op: OpRef<'m>, rows: &mut Vec<Row<'m>>) {
    let mut add = |target, member, source| {
        rows.push(Row {
            target,
            member,
            source,
        })
    };
    if let Some(applied) = Applied::of(op) {
        add(applied.target, applied.member, Source::Own(applied));
    } else if let Some(group) = op.cast::<op::GroupDecorate>() {
        for target in group.targets() {
            add(target, None, Source::Group(group.decoration_group()));
        }
    } else if let Some(group) = op.cast::<op::GroupMemberDecorate>() {
        for (structure, member) in group.targets() {
            add(
                structure.id(),
                Some(member),
                Source::Group(group.decoration_group()),
            );
        }
    }
}

/// An iterator over decorations, which expands groups as it goes.
#[derive(Clone)]
pub(crate) struct Expansion<'a, 'm> {
    decorations: &'a Decorations<'m>,
    rows: &'a [Row<'m>],
    /// If the first row applies a group, how many of the group's rows are done.
    in_group: usize,
}

impl<'m> Expansion<'_, 'm> {
    fn first_of(mut self, kind: DecorationKind) -> Option<Applied<'m>> {
        self.find(|applied| applied.kind == kind)
    }
}

impl<'m> Iterator for Expansion<'_, 'm> {
    type Item = Applied<'m>;

    fn next(&mut self) -> Option<Applied<'m>> {
        loop {
            let (row, rest) = self.rows.split_first()?;
            let group = match row.source {
                Source::Group(group) => group,
                Source::Own(applied) => {
                    self.rows = rest;
                    return Some(applied);
                }
            };
            let Some(inner) = self.decorations.rows_of(group).get(self.in_group) else {
                self.rows = rest;
                self.in_group = 0;
                continue;
            };
            self.in_group += 1;
            // Groups do not nest.
            if let Source::Own(applied) = inner.source {
                return Some(Applied {
                    target: row.target,
                    member: row.member,
                    ..applied
                });
            }
        }
    }
}
