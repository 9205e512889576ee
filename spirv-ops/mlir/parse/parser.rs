//! The parser's state, and the lists and brackets that all its parts share.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::cursor::Cursor;
use crate::mlir::fault::{Depth, Fault, Result};
use crate::mlir::infer::OpTypes;
use crate::mlir::interned::{AttrId, TypeId};
use crate::mlir::interner::Interner;
use crate::mlir::op::{Location, Op};

#[derive(Clone)]
pub(super) enum Alias<'t> {
    Attr(AttrId),
    /// `{spirv.file = "…"}`, which stands for a long file name in locations.
    File(AttrId),
    /// A value that is a mistake only if the module uses it.
    Unreadable(Fault),
    Location(Location),
    /// A location, which may name others that are defined after it.
    UnreadLocation(Cursor<'t>),
}

/// What the parser remembers from one op to the next.
#[derive(Default)]
pub(in crate::mlir) struct Definitions<'t> {
    pub(super) type_aliases: HashMap<&'t str, TypeId>,
    pub(super) attr_aliases: HashMap<&'t str, Alias<'t>>,
    /// Whether the whole text has been outlined, so that every alias is known.
    pub(super) is_complete: bool,
    /// The identified structs being defined, outermost first.
    pub(super) open_structs: Vec<TypeId>,
    /// Identified structs named before their members are known, and where.
    pub(super) mentioned_structs: Vec<(TypeId, usize)>,
    /// Types by their text, which most modules repeat at every op.
    pub(super) spelled_types: HashMap<&'t str, TypeId>,
    /// Empty ops by their full names.
    pub(super) ops: HashMap<&'t str, Op<'t>>,
    /// Kept for its memory.
    pub(super) spare_types: OpTypes,
}

pub(in crate::mlir) struct Parser<'t, 's> {
    pub cursor: Cursor<'t>,
    pub interner: &'s mut Interner,
    pub definitions: &'s mut Definitions<'t>,
    /// Of types and attributes.
    pub depth: Depth,
}

/// Refuses the prefix that MLIR gave up in version 16.
pub(super) fn refuse_old_prefix(at: usize, sigil: &str, name: &str) -> Result<()> {
    let Some(rest) = name.strip_prefix("spv.") else {
        return Ok(());
    };
    let advice = format!("write `{sigil}spirv.{rest}` for `{sigil}{name}`");
    let message = format!("the dialect's prefix is now `spirv`: {advice}");
    Err(Fault::new(at, message))
}

impl Parser<'_, '_> {
    /// One or more items with commas between.
    pub(super) fn commas<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = alloc::vec![item(self)?];
        while self.cursor.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between brackets.
    pub(super) fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.cursor.expect(open)?;
        let items = if self.cursor.sees(close) {
            Vec::new()
        } else {
            self.commas(item)?
        };
        self.cursor.expect(close)?;
        Ok(items)
    }

    /// Reads a type or an attribute one level further in.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth.enter(self.cursor.at, "types or attributes")?;
        let result = read(self);
        self.depth.leave();
        result
    }

    /// Reads what follows `!spirv` or `#spirv` in the long form, `<name…>`.
    pub(super) fn long_form<T>(
        &mut self,
        read: impl FnOnce(&mut Self, &str) -> Result<T>,
    ) -> Result<T> {
        self.cursor.expect("<")?;
        let name = self.cursor.word("a name from the `spirv` dialect")?;
        let item = read(self, name)?;
        self.cursor.expect(">")?;
        Ok(item)
    }
}
