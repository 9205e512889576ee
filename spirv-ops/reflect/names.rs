//! Debug names, gathered more cheaply than by the module's index, which must also follow edits.

use crate::{Id, OpRef, op, spec::words::string_bytes};
use alloc::{string::String, vec::Vec};

/// Room for the names of a usual shader.
const USUAL: usize = 40;

/// An id, and one more than the member, as one number that is quick to compare.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key(u64);

impl Key {
    fn new(id: Id, member: Option<u32>) -> Self {
        let member = member.map_or(0, |index| index.saturating_add(1));
        Self(u64::from(id.get()) << u32::BITS | u64::from(member))
    }
}

/// Each name as its words.
pub(super) struct Names<'m>(Vec<(Key, &'m [u32])>);

impl<'m> Names<'m> {
    pub fn new() -> Self {
        Self(Vec::with_capacity(USUAL))
    }

    #[inline]
    pub fn add(&mut self, op: OpRef<'m>) {
        if let Some(name) = op.cast::<op::Name>() {
            self.0
                .push((Key::new(name.target(), None), op.payload(false)));
        } else if let Some(name) = op.cast::<op::MemberName>() {
            let key = Key::new(name.structure_type().id(), Some(name.member()));
            self.0.push((key, op.payload(true)));
        }
    }

    /// Must come between the last `add` and the first `get`.
    pub fn sort(&mut self) {
        self.0.sort_by_key(|&(key, _)| key);
    }

    /// The first name of an id or a member, unless it is empty.
    #[inline]
    pub fn get(&self, id: Id, member: Option<u32>) -> Option<String> {
        let wanted = Key::new(id, member);
        let first = self.0.partition_point(|&(key, _)| key < wanted);
        let &(_, words) = self.0.get(first).filter(|&&(key, _)| key == wanted)?;
        Some(decode(words)).filter(|name| !name.is_empty())
    }
}

fn decode(words: &[u32]) -> String {
    let name = String::from_utf8(string_bytes(words).into_owned());
    name.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}
