//! A table from ids to small values, for ids that nothing has checked.

use alloc::vec::Vec;
use hashbrown::HashMap;

/// An array for ids as low as an input of its size would use, and a hash table for the rest.
/// So it is fast, and one huge id costs no memory.
pub(super) struct IdMap<T> {
    low: Vec<T>,
    high: HashMap<u32, T>,
    low_limit: usize,
}

impl<T: Copy + Default> IdMap<T> {
    /// For an input that can name about `count` ids.
    pub fn new(count: usize) -> Self {
        Self {
            low: Vec::new(),
            high: HashMap::new(),
            low_limit: count.max(1024),
        }
    }

    /// The default, unless something was stored.
    #[inline]
    pub fn get(&self, id: u32) -> T {
        match self.low.get(id as usize) {
            Some(&value) => value,
            None => self.high.get(&id).copied().unwrap_or_default(),
        }
    }

    #[inline]
    pub fn slot(&mut self, id: u32) -> &mut T {
        if (id as usize) < self.low.len() {
            &mut self.low[id as usize]
        } else {
            self.new_slot(id)
        }
    }

    #[cold]
    fn new_slot(&mut self, id: u32) -> &mut T {
        let at = id as usize;
        if at >= self.low_limit {
            return self.high.entry(id).or_default();
        }
        self.low
            .resize(at.saturating_add(1024).min(self.low_limit), T::default());
        &mut self.low[at]
    }
}

/// The number that a name spells in plain decimal, with no zero in front.
#[inline]
pub(super) fn plain_number(name: &[u8]) -> Option<u32> {
    if !matches!(name, [b'1'..=b'9', ..] | [b'0']) || name.len() > 10 {
        return None;
    }
    let append = |number: u64, byte: &u8| {
        byte.is_ascii_digit()
            .then(|| number * 10 + u64::from(byte - b'0'))
    };
    name.iter().try_fold(0, append)?.try_into().ok()
}
