//! Which module made an op, so that a handle of another module can be told.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicU32, Ordering};

/// Tells one module from the others of this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Maker(u32);

impl Maker {
    pub fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A clone shares the handles of the ops that it was cloned with, and no later ones.
pub(super) struct Lineage {
    /// The makers before the last, each with the op index at which its ops end.
    earlier: Vec<(u32, Maker)>,
    last: Maker,
    /// Whether `last` is the module that this one was cloned from.
    is_inherited: bool,
}

impl Lineage {
    pub fn new() -> Self {
        Self {
            earlier: Vec::new(),
            last: Maker::fresh(),
            is_inherited: false,
        }
    }

    #[inline]
    pub fn maker_of(&self, op: u32) -> Maker {
        let at = self.earlier.partition_point(|&(end, _)| end <= op);
        self.earlier.get(at).map_or(self.last, |&(_, maker)| maker)
    }

    /// Notes that this module makes the op with the next index.
    #[inline]
    pub fn claim(&mut self, op: u32) {
        if core::mem::take(&mut self.is_inherited) {
            self.earlier.push((op, self.last));
            self.last = Maker::fresh();
        }
    }
}

impl Clone for Lineage {
    fn clone(&self) -> Self {
        Self {
            earlier: self.earlier.clone(),
            last: self.last,
            is_inherited: true,
        }
    }
}
