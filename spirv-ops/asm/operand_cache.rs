//! The text of recent operands after the ids. Most repeat, as `Function` or `Aligned 4` does.

use alloc::{borrow::ToOwned, vec::Vec};

const SLOT_BITS: u32 = 6;

/// An instruction's first word, how many words it ends in, and those.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Tail([u32; 4]);

impl Tail {
    /// `None` if there are too many words to be worth remembering.
    #[inline]
    pub fn new(first: u32, rest: &[u32]) -> Option<Self> {
        match *rest {
            [] => Some(Self([first, 0, 0, 0])),
            [only] => Some(Self([first, 1, only, 0])),
            [one, other] => Some(Self([first, 2, one, other])),
            _ => None,
        }
    }

    #[inline]
    fn slot(self) -> usize {
        let hash = self
            .0
            .iter()
            .fold(0, |hash: u32, word| (hash ^ word).wrapping_mul(0x9e37_79b1));
        (hash >> (32 - SLOT_BITS)) as usize
    }
}

/// Each tail has one place. No instruction starts with 0, so an empty place matches none.
pub(super) struct OperandCache([(Tail, Vec<u8>); 1 << SLOT_BITS]);

impl OperandCache {
    pub fn new() -> Self {
        Self(core::array::from_fn(|_| Default::default()))
    }

    #[inline]
    pub fn get(&self, tail: Tail) -> Option<&[u8]> {
        let (own, text) = &self.0[tail.slot()];
        (*own == tail).then_some(text)
    }

    pub fn set(&mut self, tail: Tail, text: &[u8]) {
        let slot = &mut self.0[tail.slot()];
        slot.0 = tail;
        text.clone_into(&mut slot.1);
    }
}
