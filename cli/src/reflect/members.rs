//! The tree of a buffer's members. It is made as it is printed, since a struct is listed wherever
//! it is held.

use anyhow::{Result, ensure};
use serde::{Serialize, Serializer};
use spirv_ops::reflect::{DataType, Member, Reflection};

/// A member counts once more for each so many bytes of its names and its indentation.
const BYTES_PER_MEMBER: usize = 512;
/// About how many bytes of indentation a level of nesting adds to a member in JSON.
const BYTES_PER_LEVEL: usize = 64;
/// However high `--max-type-nesting` is set, the tree must fit on the stack.
const MAX_NESTING: usize = 1000;

/// The members of one struct.
#[derive(Clone, Copy)]
pub struct Members<'r> {
    reflection: &'r Reflection,
    members: &'r [Member],
    depth: usize,
    /// The paths that are used in it, sorted, if they are known.
    used: Option<&'r [&'r [u32]]>,
}

#[derive(Serialize)]
pub struct MemberReport<'r> {
    #[serde(flatten)]
    pub member: &'r Member,
    /// By any of the entry points. None behind a buffer address, where that is not known.
    pub used: Option<bool>,
    pub members: Option<Members<'r>>,
}

impl<'r> Members<'r> {
    /// None for what is no struct in a buffer.
    pub fn of(
        reflection: &'r Reflection,
        data: &DataType,
        used: Option<&'r [&'r [u32]]>,
    ) -> Option<Self> {
        Some(Self {
            reflection,
            members: &reflection.structure(data.element)?.members,
            depth: 0,
            used,
        })
    }

    pub fn depth(self) -> usize {
        self.depth
    }

    pub fn iter(self) -> impl Iterator<Item = MemberReport<'r>> {
        self.members.iter().zip(0..).map(move |(member, index)| {
            let used = self.used.map(|paths| self.paths_through(paths, index));
            let inner = Self::of(self.reflection, &member.data, used);
            MemberReport {
                member,
                used: used.map(|paths| !paths.is_empty()),
                members: inner.map(|it| Self {
                    depth: self.depth + 1,
                    ..it
                }),
            }
        })
    }

    /// A path that ends above a member covers all of it.
    fn paths_through(self, paths: &'r [&'r [u32]], index: u32) -> &'r [&'r [u32]] {
        if paths.first().is_some_and(|path| path.len() <= self.depth) {
            return &paths[..1];
        }
        let start = paths.partition_point(|path| path[self.depth] < index);
        let end = paths.partition_point(|path| path[self.depth] <= index);
        &paths[start..end]
    }
}

impl Serialize for Members<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.iter())
    }
}

/// Refuses trees that are too large, before any of them is printed.
pub struct Allowance {
    max_members: usize,
    max_nesting: usize,
    listed: usize,
}

impl Allowance {
    pub fn new(max_members: usize, max_nesting: usize) -> Self {
        Self {
            max_members,
            max_nesting: max_nesting.min(MAX_NESTING),
            listed: 0,
        }
    }

    pub fn charge(&mut self, tree: Members) -> Result<()> {
        let Self {
            max_members,
            max_nesting,
            ..
        } = *self;
        ensure!(
            tree.depth <= max_nesting,
            "the nesting of structs is above the limit of {max_nesting}"
        );
        for MemberReport {
            member, members, ..
        } in tree.iter()
        {
            let names = member.name.iter().chain(&member.data.name);
            let bytes = names.map(String::len).sum::<usize>() + tree.depth * BYTES_PER_LEVEL;
            self.listed += (1 + member.data.dimensions.len()) * (1 + bytes / BYTES_PER_MEMBER);
            ensure!(
                self.listed <= max_members,
                "the number of members to list is above the limit of {max_members}; \
                 --max-members raises it"
            );
            members.map_or(Ok(()), |it| self.charge(it))?;
        }
        Ok(())
    }
}
