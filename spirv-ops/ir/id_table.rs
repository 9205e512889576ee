//! A value for each id, in memory that follows the module's size and not its highest id.

use super::Module;
use crate::Id;
use alloc::{vec, vec::Vec};
use core::ops::{Index, IndexMut};
use hashbrown::HashMap;

/// How far past its end the array grows for one id. Ids further off are hashed.
const MAX_GAP: usize = 16;

/// A value for each id. An id that was never written to has `T::default()`.
///
/// It is an array for the ids that a module numbers densely, and a hash table for any others.
///
/// ```
/// use spirv_ops::{Id, ir::IdTable};
///
/// let mut counts = IdTable::<u32>::default();
/// counts[Id::new(4_000_000)] += 1;
/// assert_eq!((counts[Id::new(7)], counts[Id::new(4_000_000)]), (0, 1));
/// ```
#[derive(Clone, Debug, Default)]
pub struct IdTable<T> {
    dense: Vec<T>,
    /// Only ids past the end of `dense`.
    sparse: HashMap<u32, T>,
    unset: T,
}

impl<T: Clone + Default> IdTable<T> {
    /// A table with room for the module's ids. For a few ids only, use `default`.
    pub fn new(module: &Module) -> Self {
        Self::with_dense(module.ids.dense_len())
    }

    pub(crate) fn with_dense(len: usize) -> Self {
        Self {
            dense: vec![T::default(); len],
            ..Self::default()
        }
    }

    #[cold]
    fn grow(&mut self, id: u32) -> &mut T {
        let index = id as usize;
        if !self.sparse.is_empty() || index > self.dense.len() + MAX_GAP {
            return self.sparse.entry(id).or_default();
        }
        self.dense.resize(index + 1, T::default());
        &mut self.dense[index]
    }

    /// Gives up the unset end of the array, and returns the highest id that is set.
    pub(crate) fn trim(&mut self) -> Option<u32>
    where
        T: PartialEq,
    {
        let last = self.dense.iter().rposition(|value| *value != self.unset);
        self.dense.truncate(last.map_or(0, |last| last + 1));
        let highest = self.sparse.keys().max().copied();
        highest.or(last.map(|last| last as u32))
    }
}

impl<T> IdTable<T> {
    /// How many ids, from 0, the array holds.
    #[inline]
    pub(crate) fn dense_len(&self) -> usize {
        self.dense.len()
    }

    /// The values that have room, set or not, in no fixed order.
    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.dense.iter().chain(self.sparse.values())
    }

    /// As [`Self::values`], with their ids.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (Id, &T)> {
        let dense = (0..).map(Id).zip(&self.dense);
        dense.chain(self.sparse.iter().map(|(&id, value)| (Id(id), value)))
    }

    #[cold]
    fn hashed(&self, id: u32) -> &T {
        self.sparse.get(&id).unwrap_or(&self.unset)
    }
}

impl<T, I: Into<Id>> Index<I> for IdTable<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        let id = id.into().0;
        match self.dense.get(id as usize) {
            Some(value) => value,
            None => self.hashed(id),
        }
    }
}

impl<T: Clone + Default, I: Into<Id>> IndexMut<I> for IdTable<T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        let id = id.into().0;
        if (id as usize) < self.dense.len() {
            &mut self.dense[id as usize]
        } else {
            self.grow(id)
        }
    }
}
