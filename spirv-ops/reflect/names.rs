//! Debug names, gathered more cheaply than by the module's index, which must also follow edits.

use crate::{Id, OpRef, match_op, op};
use alloc::{borrow::Cow, vec::Vec};

type Key = (Id, Option<u32>);

pub(super) struct Names<'m>(Vec<(Key, OpRef<'m>)>);

impl<'m> Names<'m> {
    pub fn new(ops: impl Iterator<Item = OpRef<'m>>) -> Self {
        let mut names = Vec::with_capacity(64);
        for op in ops {
            let key = match_op!(op {
                it: op::Name => (it.target(), None),
                it: op::MemberName => (it.structure_type().id(), Some(it.member())),
                _ => continue,
            });
            names.push((key, op));
        }
        names.sort_by_key(|&(key, _)| key);
        Self(names)
    }

    /// The first name of an id or a member, unless it is empty.
    pub fn get(&self, id: Id, member: Option<u32>) -> Option<Cow<'m, str>> {
        let first = self.0.partition_point(|&(key, _)| key < (id, member));
        let &(_, op) = self.0.get(first).filter(|(key, _)| *key == (id, member))?;
        let name = match op.cast::<op::Name>() {
            Some(it) => it.name(),
            None => op.cast::<op::MemberName>()?.name(),
        };
        Some(name).filter(|name| !name.is_empty())
    }
}
