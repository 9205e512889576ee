//! The decorations of ids and members, with those that groups give.

use super::{Module, OpRef};
use crate::{
    Id, Type,
    spec::{DecorationKind, OperandKind, Role, Trait, words::Decode},
};
use core::{iter, ops::RangeInclusive};

/// One decoration on one id or member.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Applied<'m> {
    /// The op that spells the decoration out. Through a group, its own target is the group.
    pub op: OpRef<'m>,
    /// What is decorated.
    pub target: Id,
    /// Which member of that, if it is a member.
    pub member: Option<u32>,
    /// Which decoration it is.
    pub kind: DecorationKind,
    /// The words of its parameters.
    pub parameters: &'m [u32],
}

impl<'m> Applied<'m> {
    /// What an `OpDecorate`, an `OpMemberDecorate` or one of their like says.
    #[inline]
    pub fn of(op: OpRef<'m>) -> Option<Self> {
        let info = op.info().filter(|info| info.is(Trait::Decorates))?;
        let is_of_member = info.operands.first()?.kind == OperandKind::Id(Role::MemberTarget);
        let (&kind, parameters) = op.payload(is_of_member).split_first()?;
        Some(Self {
            op,
            target: Id(op.words[1]),
            member: is_of_member.then(|| op.words[2]),
            kind: DecorationKind::new(kind),
            parameters,
        })
    }

    /// Its first parameter, which is the only one of `Offset`, `Location` and most others.
    pub fn literal(&self) -> Option<u32> {
        self.parameters.first().copied()
    }

    /// Its first parameter, as an enum, an id or a string.
    pub fn parameter<T: Decode<'m>>(&self) -> Option<T> {
        Option::decode(&mut { self.parameters })
    }

    /// Its kind and its parameters.
    pub(super) fn words(&self) -> &'m [u32] {
        &self.op.words[self.op.words.len() - self.parameters.len() - 1..]
    }
}

/// Questions about the decorations of a module, answered from its index.
#[derive(Clone, Copy, Debug)]
pub struct Decorations<'m>(&'m Module);

type Members = RangeInclusive<Option<u32>>;

impl<'m> Decorations<'m> {
    /// It costs nothing to make.
    pub fn new(module: &'m Module) -> Self {
        Self(module)
    }

    /// The decorations of an id itself.
    pub fn of(self, id: impl Into<Id>) -> impl Iterator<Item = Applied<'m>> + Clone {
        self.at(id.into(), None..=None, None)
    }

    /// `false` only if neither an id nor its members have any decoration. It takes no search.
    #[inline]
    pub fn may_have_any(self, id: impl Into<Id>) -> bool {
        self.0.may_be_decorated(id.into())
    }

    /// The decorations of one member of a struct.
    pub fn of_member(self, of: Type, member: u32) -> impl Iterator<Item = Applied<'m>> + Clone {
        self.at(of.id(), Some(member)..=Some(member), None)
    }

    /// The decorations of an id and then of its members, by member.
    pub fn with_members(self, id: impl Into<Id>) -> impl Iterator<Item = Applied<'m>> + Clone {
        self.at(id.into(), None..=Some(u32::MAX), None)
    }

    /// An id's first decoration of one kind.
    #[inline]
    pub fn find(self, id: impl Into<Id>, kind: DecorationKind) -> Option<Applied<'m>> {
        self.first(id.into(), None..=None, kind)
    }

    /// A member's first decoration of one kind.
    #[inline]
    pub fn find_on_member(
        self,
        of: Type,
        member: u32,
        kind: DecorationKind,
    ) -> Option<Applied<'m>> {
        self.first(of.id(), Some(member)..=Some(member), kind)
    }

    /// The first decoration of one kind on any member. It may take as long as the struct is wide.
    pub fn find_on_any_member(self, of: Type, kind: DecorationKind) -> Option<Applied<'m>> {
        self.first(of.id(), Some(0)..=Some(u32::MAX), kind)
    }

    /// Whether an id has a decoration of one kind.
    #[inline]
    pub fn has(self, id: impl Into<Id>, kind: DecorationKind) -> bool {
        self.find(id, kind).is_some()
    }

    /// Whether a member has a decoration of one kind.
    #[inline]
    pub fn member_has(self, of: Type, member: u32, kind: DecorationKind) -> bool {
        self.find_on_member(of, member, kind).is_some()
    }

    /// The number that an id's decoration gives, such as its `Binding`.
    #[inline]
    pub fn literal(self, id: impl Into<Id>, kind: DecorationKind) -> Option<u32> {
        self.find(id, kind)?.literal()
    }

    /// The number that a member's decoration gives, such as its `Offset`.
    pub fn member_literal(self, of: Type, member: u32, kind: DecorationKind) -> Option<u32> {
        self.find_on_member(of, member, kind)?.literal()
    }

    /// `false` only if nothing in the module has any of these kinds.
    pub fn may_use(self, kinds: &[DecorationKind]) -> bool {
        kinds.iter().any(|&kind| self.0.may_use_decoration(kind))
    }

    #[inline]
    fn first(self, id: Id, members: Members, kind: DecorationKind) -> Option<Applied<'m>> {
        if !self
            .0
            .may_have_decoration(id, members.end().is_some(), kind)
        {
            return None;
        }
        self.at(id, members, Some(kind)).find(|it| it.kind == kind)
    }

    /// A group that cannot have the `wanted` kind is passed over: a large one on many targets would
    /// make a search quadratic.
    pub(super) fn at(
        self,
        target: Id,
        members: Members,
        wanted: Option<DecorationKind>,
    ) -> impl Iterator<Item = Applied<'m>> + Clone {
        let module = self.0;
        let matters = move |&group: &u32| {
            wanted.is_none_or(|kind| module.may_have_decoration(Id(group), false, kind))
        };
        let annotations = module.annotations_in(target.0, members);
        annotations.flat_map(move |(member, op)| {
            let group = op.applied_group().filter(matters).into_iter();
            let in_group = group.flat_map(move |group| module.annotations_in(group, None..=None));
            // An op that applies a group spells nothing out, so groups do not nest.
            let ops = iter::once(op).chain(in_group.map(|(_, op)| op));
            ops.filter_map(Applied::of).map(move |applied| Applied {
                target,
                member,
                ..applied
            })
        })
    }
}
