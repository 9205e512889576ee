//! Names, decorations and source locations, read through the thing that they describe.

use super::{Decorations, Module, OpRef};
use crate::{
    Id, Type, op,
    spec::{Decoration, DecorationKind, Opcode, Section, words::Decode},
};
use alloc::{borrow::Cow, vec::Vec};

/// The decorations of an id and of its members, as words, sorted.
pub(crate) type Layout = Vec<(Option<u32>, Vec<u32>)>;

/// A place in a source file, from `OpLine`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location<'m> {
    /// The file's name.
    pub file: Cow<'m, str>,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

impl<'m> Location<'m> {
    /// A line and a column in a file.
    pub fn new(file: impl Into<Cow<'m, str>>, line: u32, column: u32) -> Self {
        Self {
            file: file.into(),
            line,
            column,
        }
    }

    /// The same place, borrowing nothing, so that it can be held across an edit.
    pub fn into_owned(self) -> Location<'static> {
        Location::new(self.file.into_owned(), self.line, self.column)
    }
}

impl<'m> OpRef<'m> {
    /// Where it is in the source. An `OpLine` holds until the next one, an `OpNoLine` or the end of
    /// the block.
    pub fn location(&self) -> Option<Location<'m>> {
        let [file, line, column] = self.line_in_force();
        let file = self.module.def(file)?.cast::<op::String>()?.string();
        Some(Location { file, line, column })
    }

    /// The group that an `OpGroupDecorate` or an `OpGroupMemberDecorate` applies.
    pub(crate) fn applied_group(&self) -> Option<u32> {
        matches!(
            self.opcode(),
            Opcode::GroupDecorate | Opcode::GroupMemberDecorate
        )
        .then(|| self.words[1])
    }

    /// The words of the name or the decoration, after the target and the member.
    pub(crate) fn payload(&self, is_member: bool) -> &'m [u32] {
        &self.words[2 + usize::from(is_member)..]
    }
}

impl Module {
    /// The debug name of an id; the first, if it has several.
    pub fn name(&self, id: impl Into<Id>) -> Option<Cow<'_, str>> {
        self.name_of(id.into().0, None)
    }

    /// The debug name of a struct's member.
    pub fn member_name(&self, structure: Type, member: u32) -> Option<Cow<'_, str>> {
        self.name_of(structure.0, Some(member))
    }

    /// The decorations of an id, with those that groups give it.
    pub fn decorations(&self, id: impl Into<Id>) -> impl Iterator<Item = Decoration> {
        self.decorations_of(id.into().0, None)
    }

    /// The decorations of a struct's member, with those that groups give it.
    pub fn member_decorations(
        &self,
        structure: Type,
        member: u32,
    ) -> impl Iterator<Item = Decoration> {
        self.decorations_of(structure.0, Some(member))
    }

    /// An id's first decoration of one kind.
    pub fn decoration(&self, id: impl Into<Id>, kind: DecorationKind) -> Option<Decoration> {
        let applied = Decorations::new(self).find(id, kind)?;
        Some(Decoration::decode(&mut applied.words()))
    }

    pub(crate) fn name_of(&self, id: u32, member: Option<u32>) -> Option<Cow<'_, str>> {
        let name = self.annotations(id, member, Section::Name).next()?;
        Some(Cow::decode(&mut name.payload(member.is_some())))
    }

    pub(crate) fn decorations_of(
        &self,
        id: u32,
        member: Option<u32>,
    ) -> impl Iterator<Item = Decoration> + use<'_> {
        self.decoration_words(id, member)
            .map(|mut words| Decoration::decode(&mut words))
    }

    pub(crate) fn layout_of(&self, id: u32) -> Layout {
        let all = Decorations::new(self).with_members(Id(id));
        let mut layout: Layout = all.map(|it| (it.member, it.words().to_vec())).collect();
        layout.sort_unstable();
        layout
    }

    /// Each decoration as its number and its parameters.
    pub(crate) fn decoration_words(
        &self,
        id: u32,
        member: Option<u32>,
    ) -> impl Iterator<Item = &[u32]> {
        let all = Decorations::new(self).at(Id(id), member..=member, None);
        all.map(|applied| applied.words())
    }
}
