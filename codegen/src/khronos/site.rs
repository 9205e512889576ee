//! Where an entry of the grammar is written, which decides how strictly it is read.

use super::schema::Unread;
use crate::{
    error::{Error, Result},
    spelling::not_among,
};
use std::fmt::Display;

/// Where an entry is from, which decides what it means if its name or number is taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// Older grammars spell an alias as a repeated number.
    Grammar,
    /// It stands in for what the grammar lacks, so it gives way.
    Kept,
    /// It only adds.
    Overlay,
}

#[derive(Clone)]
pub(super) struct Site {
    pub origin: Origin,
    /// The JSON file, or the file and line of a `keep_*` table.
    pub place: String,
    /// Whether it was written for another grammar, and is passed over if its number is taken.
    pub lenient: bool,
    /// What leads to it, as errors start: `OpLoad: Pointer: `.
    path: String,
}

impl Site {
    pub fn new(origin: Origin, place: String) -> Self {
        Self {
            origin,
            place,
            lenient: false,
            path: String::new(),
        }
    }

    /// The site of the entry of that name in this one.
    pub fn child(&self, name: &str) -> Self {
        Self {
            path: format!("{}{name}: ", self.path),
            ..self.clone()
        }
    }

    pub fn error(&self, message: impl Display) -> Error {
        Error::new(&self.place, format!("{}{message}", self.path))
    }

    /// Refuses a vendor's misspelt key. Khronos may add keys, and any entry may have a `doc`.
    pub fn check_keys(&self, unread: &Unread, known: &[&[&str]]) -> Result<()> {
        if self.origin != Origin::Overlay {
            return Ok(());
        }
        let known = known.concat();
        let is_unknown = |key: &&String| *key != "doc" && !known.contains(&key.as_str());
        match unread.keys().find(is_unknown) {
            Some(key) => Err(self.error(not_among("key", key, &known))),
            None => Ok(()),
        }
    }
}
