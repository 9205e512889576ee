//! Growing the lists that are as long as a module. Doubling one would decide the peak of memory.

use alloc::vec::Vec;

/// Up to this length a list doubles, which is quicker.
const SHORT: usize = 4096;

pub(super) trait Grow<T> {
    /// As `reserve`, but a long list grows by a quarter.
    fn reserve_sparingly(&mut self, more: usize);

    fn push_sparingly(&mut self, item: T);
}

impl<T> Grow<T> for Vec<T> {
    #[inline]
    fn reserve_sparingly(&mut self, more: usize) {
        if self.capacity() - self.len() < more {
            let ahead = self.len().min(SHORT).max(self.len() / 4);
            self.reserve_exact(more + ahead + 3);
        }
    }

    #[inline]
    fn push_sparingly(&mut self, item: T) {
        self.reserve_sparingly(1);
        self.push(item);
    }
}
