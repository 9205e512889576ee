//! The names of the values in sight.

use alloc::format;
use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::mlir::fault::{Fault, Result};
use crate::mlir::growth::Grow;
use crate::mlir::interned::TypeId;
use crate::mlir::parse::{Mention, name_at};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Constant,
    /// Any other id from outside the function.
    Global,
    Local,
    /// Used, and not yet defined. Its id may turn out to be a stand-in.
    Awaited,
}

#[derive(Clone, Copy)]
pub(super) struct Value {
    pub id: u32,
    pub ty: TypeId,
    pub standing: Standing,
}

impl Value {
    pub fn local(id: u32, ty: TypeId) -> Self {
        Self {
            id,
            ty,
            standing: Standing::Local,
        }
    }
}

/// A function may have millions, so a name is only its place in the text.
struct Entry {
    at: u32,
    index: u32,
    value: Value,
}

pub(super) struct Scope<'t> {
    text: &'t str,
    /// In the order of first mention, so that a region's own come last.
    entries: Vec<Entry>,
    places: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Entry {
    fn name<'t>(&self, text: &'t str) -> Mention<'t> {
        let at = self.at as usize;
        Mention {
            name: name_at(text, at),
            index: self.index,
            at,
        }
    }
}

fn hash(hasher: &DefaultHashBuilder, name: Mention) -> u64 {
    hasher.hash_one((name.name, name.index))
}

impl<'t> Scope<'t> {
    pub fn new(text: &'t str) -> Self {
        // Growing a small table costs more than all the look-ups in it.
        const USUAL: usize = 56;
        Self {
            text,
            entries: Vec::with_capacity(USUAL),
            places: HashTable::with_capacity(USUAL),
            hasher: DefaultHashBuilder::default(),
        }
    }

    #[inline]
    pub fn get(&mut self, name: Mention) -> Option<&mut Value> {
        let is_it = |&place: &u32| {
            let entry = &self.entries[place as usize];
            entry.index == name.index && entry.name(self.text).name == name.name
        };
        let &place = self.places.find(hash(&self.hasher, name), is_it)?;
        Some(&mut self.entries[place as usize].value)
    }

    /// Adds a name that is not in sight.
    pub fn insert(&mut self, name: Mention, value: Value) {
        let place = self.entries.len() as u32;
        self.entries.push_sparingly(Entry {
            at: name.at as u32,
            index: name.index,
            value,
        });
        let rehash = |&it: &u32| hash(&self.hasher, self.entries[it as usize].name(self.text));
        self.places
            .insert_unique(hash(&self.hasher, name), place, rehash);
    }

    /// What [`Self::leave`] goes back to.
    pub fn mark(&self) -> usize {
        self.entries.len()
    }

    /// Forgets the values of a region. Those that it only awaits may still be defined after it.
    pub fn leave(&mut self, mark: usize) {
        let mut awaited = Vec::new();
        for (place, entry) in (mark as u32..).zip(self.entries.drain(mark..)) {
            let name = entry.name(self.text);
            if let Ok(found) = self
                .places
                .find_entry(hash(&self.hasher, name), |&it| it == place)
            {
                found.remove();
            }
            if entry.value.standing == Standing::Awaited {
                awaited.push((name, entry.value));
            }
        }
        for (name, value) in awaited {
            self.insert(name, value);
        }
    }

    /// At the end of a function, every name must have been defined.
    pub fn finish(self) -> Result<()> {
        let awaited = self
            .entries
            .iter()
            .find(|it| it.value.standing == Standing::Awaited);
        let Some(Mention { name, index, at }) = awaited.map(|entry| entry.name(self.text)) else {
            return Ok(());
        };
        let message = match index {
            0 => format!("`%{name}` is not defined here"),
            _ => format!("`%{name}#{index}` is not defined here"),
        };
        Err(Fault::new(at, message))
    }
}
