//! The decorations of a module by what they decorate, with those that groups give.

use crate::{
    Id, Module, OpRef, Type,
    ir::IdTable,
    match_op, op,
    spec::{DecorationKind, words::Decode},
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
    #[inline]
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
enum Source {
    /// The index of the op, which is read again when it is asked for: small rows sort faster.
    Own { op: u32, kind: DecorationKind },
    /// Groups stay unexpanded: a large one on many targets would be quadratic.
    Group(Id),
}

#[derive(Clone, Copy)]
struct Row {
    target: Id,
    member: Option<u32>,
    source: Source,
}

impl Row {
    /// By target, and then by member, with the target's own rows first.
    fn order(&self) -> (Id, u64) {
        (self.target, self.member.map_or(0, |it| u64::from(it) + 1))
    }
}

/// The rows of one decorated id.
#[derive(Clone, Default)]
struct Target {
    rows: core::ops::Range<usize>,
    /// Where the rows of its members start.
    own_end: usize,
    own_kinds: KindFilter,
    member_kinds: KindFilter,
}

/// A snapshot of the decorations of a module.
pub(crate) struct Decorations<'m> {
    module: &'m Module,
    /// Sorted by target and member, and otherwise in the module's order.
    rows: Vec<Row>,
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
        Self::of_rows(module, rows)
    }

    /// For a caller that has gathered the module's annotations already.
    pub fn of_annotations(module: &'m Module, annotations: &[OpRef]) -> Self {
        let mut rows = Vec::with_capacity(annotations.len());
        for &op in annotations {
            add_rows(op, &mut rows);
        }
        Self::of_rows(module, rows)
    }

    fn of_rows(module: &'m Module, mut rows: Vec<Row>) -> Self {
        rows.sort_by_key(Row::order);
        let mut decorations = Self {
            module,
            targets: Vec::with_capacity(rows.len() + 1),
            rows,
            target_indexes: IdTable::new(module),
        };
        decorations.index_targets();
        decorations.add_kinds_of_groups();
        decorations
    }

    fn index_targets(&mut self) {
        self.targets.push(Target::default());
        let mut start = 0;
        for rows in self.rows.chunk_by(|a, b| a.target == b.target) {
            let mut target = Target {
                rows: start..start + rows.len(),
                own_end: start,
                ..Target::default()
            };
            for row in rows {
                target.own_end += usize::from(row.member.is_none());
                if let Source::Own { kind, .. } = row.source {
                    target.kinds_mut(row.member).0 |= KindFilter::of(kind).0;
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

    fn rows_of(&self, id: Id) -> &[Row] {
        &self.rows[self.target(id).rows.clone()]
    }

    #[inline]
    fn rows_at(&self, id: Id, member: Option<u32>) -> &[Row] {
        let target = self.target(id);
        if member.is_none() {
            return &self.rows[target.rows.start..target.own_end];
        }
        let rows = &self.rows[target.own_end..target.rows.end];
        let rows = &rows[rows.partition_point(|row| row.member < member)..];
        &rows[..rows.partition_point(|row| row.member == member)]
    }

    /// The decoration that `source` spells out, on the target of `row`.
    #[inline]
    fn applied(&self, row: &Row, source: &Row) -> Option<Applied<'m>> {
        let Source::Own { op, kind } = source.source else {
            return None;
        };
        let op = self.module.op_at(op);
        let (_, parameters) = op.payload(source.member.is_some()).split_first()?;
        Some(Applied {
            op,
            target: row.target,
            member: row.member,
            kind,
            parameters,
        })
    }

    fn expand<'a>(&'a self, rows: &'a [Row]) -> Expansion<'a, 'm> {
        Expansion {
            decorations: self,
            rows,
            in_group: 0,
        }
    }

    /// The decorations of an id itself.
    #[inline]
    pub fn of(&self, id: impl Into<Id>) -> Expansion<'_, 'm> {
        self.expand(self.rows_at(id.into(), None))
    }

    /// The decorations of one member of a struct.
    #[inline]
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
    #[inline]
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

    #[inline]
    pub fn member_has(&self, structure: Type, member: u32, kind: DecorationKind) -> bool {
        self.find_on_member(structure, member, kind).is_some()
    }

    /// The number that an id's decoration gives, such as its `Binding`.
    #[inline]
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

#[inline]
fn add_rows(op: OpRef, rows: &mut Vec<Row>) {
    let mut add = |target, member, source| {
        rows.push(Row {
            target,
            member,
            source,
        })
    };
    if let Some(applied) = Applied::of(op) {
        add(
            applied.target,
            applied.member,
            Source::Own {
                op: op.index(),
                kind: applied.kind,
            },
        );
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
    rows: &'a [Row],
    /// If the first row applies a group, how many of the group's rows are done.
    in_group: usize,
}

impl<'m> Expansion<'_, 'm> {
    #[inline]
    fn first_of(mut self, kind: DecorationKind) -> Option<Applied<'m>> {
        self.find(|applied| applied.kind == kind)
    }

    fn next_through_groups(&mut self) -> Option<Applied<'m>> {
        loop {
            let (row, rest) = self.rows.split_first()?;
            let Source::Group(group) = row.source else {
                self.rows = rest;
                return self.decorations.applied(row, row);
            };
            let Some(inner) = self.decorations.rows_of(group).get(self.in_group) else {
                self.rows = rest;
                self.in_group = 0;
                continue;
            };
            self.in_group += 1;
            // Groups do not nest.
            if let Some(applied) = self.decorations.applied(row, inner) {
                return Some(applied);
            }
        }
    }
}

impl<'m> Iterator for Expansion<'_, 'm> {
    type Item = Applied<'m>;

    #[inline]
    fn next(&mut self) -> Option<Applied<'m>> {
        let (row, rest) = self.rows.split_first()?;
        if let Source::Group(_) = row.source {
            return self.next_through_groups();
        }
        self.rows = rest;
        self.decorations.applied(row, row)
    }
}
