//! What became of each id.

use super::{IdTable, Module};
use crate::Id;
use core::num::NonZeroU32;

/// A new id for each of some old ones, as copying and [`Module::compact_ids`] make.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct IdMap(IdTable<Option<NonZeroU32>>);

impl IdMap {
    /// An empty map with room for all of a module's ids. For a few ids only, use `default`.
    pub fn new(module: &Module) -> Self {
        Self(IdTable::new(module))
    }

    /// The new id for an old one, if it has one.
    #[inline]
    pub fn get(&self, old: impl Into<Id>) -> Option<Id> {
        self.0[old].map(|new| Id(new.get()))
    }

    /// Sets the new id for an old one. 0 is no id, and unsets it.
    #[inline]
    pub fn insert(&mut self, old: impl Into<Id>, new: impl Into<Id>) {
        self.0[old] = NonZeroU32::new(new.into().0);
    }

    fn is_part_of(&self, other: &Self) -> bool {
        let mut entries = self.0.entries();
        entries.all(|(old, new)| new.is_none() || *new == other.0[old])
    }
}

impl PartialEq for IdMap {
    fn eq(&self, other: &Self) -> bool {
        self.is_part_of(other) && other.is_part_of(self)
    }
}

impl Eq for IdMap {}
