//! The text of how recent instructions ended. Most end as another did, in `Function` or `Aligned 4`.

use alloc::{borrow::ToOwned, vec::Vec};

const SLOT_BITS: u32 = 6;

/// An instruction's first word, how many words it ends in, and those.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Ending([u32; 4]);

impl Ending {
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

/// A cache in which each ending has one place. No instruction starts with 0, so an empty place matches none.
pub(super) struct Endings([(Ending, Vec<u8>); 1 << SLOT_BITS]);

impl Endings {
    pub fn new() -> Self {
        Self(core::array::from_fn(|_| Default::default()))
    }

    #[inline]
    pub fn get(&self, ending: Ending) -> Option<&[u8]> {
        let (own, text) = &self.0[ending.slot()];
        (*own == ending).then_some(text)
    }

    pub fn set(&mut self, ending: Ending, text: &[u8]) {
        let slot = &mut self.0[ending.slot()];
        slot.0 = ending;
        text.clone_into(&mut slot.1);
    }
}
