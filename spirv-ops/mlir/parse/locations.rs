//! Reading locations. Any location is reduced to one place.

use alloc::format;
use alloc::vec::Vec;

use super::parser::{Alias, Parser};
use crate::mlir::fault::{Fault, Result};
use crate::mlir::op::{Location, SourceLine};

fn first_known(locations: &[Location]) -> Location {
    let known = locations.iter().find(|it| matches!(it, Location::Known(_)));
    known.copied().unwrap_or(Location::Unknown)
}

impl<'t> Parser<'t, '_> {
    /// `loc(…)`, if that comes next. The first pass skips it, as its aliases may come later.
    pub(super) fn location(&mut self) -> Result<Location> {
        if !self.cursor.eat("loc") {
            return Ok(Location::Unstated);
        }
        if !self.definitions.is_complete && self.cursor.sees("(") {
            return self.cursor.skip().map(|()| Location::Unknown);
        }
        self.cursor.expect("(")?;
        let location = self.place()?;
        self.cursor.expect(")")?;
        Ok(location)
    }

    /// In the order of the text, so that a long chain of them needs no recursion.
    pub(super) fn read_location_aliases(&mut self) -> Result<()> {
        let mut unread = Vec::new();
        for (&name, alias) in &self.definitions.attr_aliases {
            if let Alias::UnreadLocation(cursor) = alias {
                unread.push((cursor.at, name));
            }
        }
        unread.sort_unstable();
        for (at, name) in unread {
            self.location_alias(at, name)?;
        }
        Ok(())
    }

    fn location_alias(&mut self, at: usize, name: &'t str) -> Result<Location> {
        match self.definitions.attr_aliases.get(name) {
            Some(&Alias::Location(location)) => Ok(location),
            Some(&Alias::UnreadLocation(definition)) => {
                let here = core::mem::replace(&mut self.cursor, definition);
                let location = self.location()?;
                self.cursor = here;
                self.definitions
                    .attr_aliases
                    .insert(name, Alias::Location(location));
                Ok(location)
            }
            _ => Err(Fault::new(
                at,
                format!("the location `#{name}` is never defined"),
            )),
        }
    }

    fn place(&mut self) -> Result<Location> {
        self.nested(|this| {
            let at = this.cursor.at;
            if this.cursor.sees("#") {
                let name = this.cursor.name(b'#', "a location")?;
                this.location_alias(at, name)
            } else if this.cursor.eat("unknown") {
                Ok(Location::Unknown)
            } else if this.cursor.eat("callsite") {
                this.call_site()
            } else if this.cursor.eat("fused") {
                this.fused()
            } else if this.cursor.sees("\"") {
                let name = this.cursor.string()?;
                match this.cursor.peek() {
                    Some(b':') => this.file_place(name),
                    Some(b'(') => Ok(first_known(&this.list("(", ")", Self::place)?)),
                    _ => Ok(Location::Unknown),
                }
            } else {
                this.cursor.expected("a location")
            }
        })
    }

    fn call_site(&mut self) -> Result<Location> {
        self.cursor.expect("(")?;
        let callee = self.place()?;
        self.cursor.expect("at")?;
        let caller = self.place()?;
        self.cursor.expect(")")?;
        Ok(first_known(&[callee, caller]))
    }

    fn fused(&mut self) -> Result<Location> {
        let mut long_name = None;
        if self.cursor.sees("<") {
            let mut ahead = self.cursor;
            ahead.expect("<")?;
            if ahead.sees("#")
                && let Ok(name) = ahead.name(b'#', "an alias")
                && let Some(&Alias::File(file)) = self.definitions.attr_aliases.get(name)
            {
                long_name = Some(file);
            }
            self.cursor.skip()?;
        }
        Ok(
            match (first_known(&self.list("[", "]", Self::place)?), long_name) {
                (Location::Known(place), Some(file)) => {
                    Location::Known(SourceLine { file, ..place })
                }
                (location, _) => location,
            },
        )
    }

    /// `:line`, `:line:column`, or the range `:line:column to line:column`.
    fn file_place(&mut self, file: Vec<u8>) -> Result<Location> {
        self.cursor.expect(":")?;
        let line = self.cursor.dimension()?;
        let column = if self.cursor.eat(":") {
            self.cursor.dimension()?
        } else {
            0
        };
        if self.cursor.eat("to") {
            if self.cursor.sees_number() {
                self.cursor.dimension()?;
            }
            self.cursor.expect(":")?;
            self.cursor.dimension()?;
        }
        let file = self.interner.string(file);
        Ok(Location::Known(SourceLine { file, line, column }))
    }
}
