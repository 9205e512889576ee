//! Text to operation tree. This file reads what surrounds the `spirv.module`.

mod attrs;
mod cursor;
mod custom;
mod ops;
mod types;

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashMap;

use self::cursor::Cursor;
use self::ops::Scope;
use super::ast::{Document, Op, Tables};
use super::fault::{Depth, Fault, Result};
use super::terms::{Attr, AttrId, Type, TypeId};
use crate::Limits;

struct Parser<'a> {
    cursor: Cursor<'a>,
    tables: Tables,
    type_aliases: HashMap<&'a str, TypeId>,
    attr_aliases: HashMap<&'a str, AttrId>,
    /// Location aliases used before their definition, and where.
    forwards: Vec<(&'a str, usize)>,
    /// The identified structs being defined, outermost first.
    open_structs: Vec<TypeId>,
    /// Identified structs named without their members, and where.
    mentioned_structs: Vec<(TypeId, usize)>,
    scope: Scope<'a>,
    terms_depth: Depth,
    max_region_nesting: usize,
}

/// Whether the text holds only space and comments.
pub(super) fn is_blank(text: &str) -> bool {
    Cursor::new(text, 0).peek().is_none()
}

/// Reads `text` from the byte `start` on.
pub(super) fn parse(text: &str, start: usize, limits: &Limits) -> Result<Document> {
    let mut parser = Parser {
        cursor: Cursor::new(text, start),
        tables: Tables::default(),
        type_aliases: HashMap::new(),
        attr_aliases: HashMap::new(),
        forwards: Vec::new(),
        open_structs: Vec::new(),
        mentioned_structs: Vec::new(),
        scope: Scope::default(),
        terms_depth: Depth::new(limits.max_type_nesting),
        max_region_nesting: limits.max_region_nesting,
    };
    let module = parser.file()?;
    parser.resolve_mentions()?;
    Ok(Document {
        tables: parser.tables,
        module,
    })
}

/// The fault for the prefix that MLIR gave up in version 16, if `name` has it.
fn old_prefix(at: usize, sigil: &str, name: &str) -> Option<Fault> {
    let rest = name.strip_prefix("spv.")?;
    Some(Fault::new(
        at,
        format!(
            "the dialect's prefix is now `spirv`: write `{sigil}spirv.{rest}` for `{sigil}{name}`"
        ),
    ))
}

impl<'a> Parser<'a> {
    /// Finds the one `spirv.module`. Builtin modules are entered, other dialects' ops passed over.
    fn file(&mut self) -> Result<Op> {
        let start = self.cursor.at;
        let (mut found, mut open_modules) = (None, 0usize);
        while let Some(next) = self.cursor.peek() {
            let at = self.cursor.at;
            let mut ahead = self.cursor;
            ahead.eat("\"");
            match (next, ahead.peek_word().unwrap_or_default()) {
                (b'!' | b'#', _) => self.alias()?,
                (b'}', _) if open_modules > 0 => {
                    open_modules -= 1;
                    self.cursor.expect("}")?;
                    if self.cursor.sees(")") {
                        self.cursor.skip_line()?;
                    }
                    self.location()?;
                }
                (_, "module" | "builtin.module") => {
                    self.builtin_module_head()?;
                    open_modules += 1;
                }
                (_, "spirv.module") if found.is_some() => {
                    return Err(Fault::new(
                        at,
                        "a second `spirv.module`: a binary holds only one",
                    ));
                }
                (_, "spirv.module") => found = Some(self.op()?),
                (_, name) if name.starts_with("spirv.") => {
                    return Err(Fault::new(
                        at,
                        format!("`{name}` is outside a `spirv.module`"),
                    ));
                }
                (_, name) if name.contains('.') || next == b'%' || self.cursor.sees("{-#") => {
                    old_prefix(at, "", name).map_or(Ok(()), Err)?;
                    self.cursor.skip_line()?;
                }
                _ => {
                    return self.cursor.expected(if found.is_some() {
                        "nothing more"
                    } else {
                        "`spirv.module`"
                    });
                }
            }
        }
        if open_modules > 0 {
            return self.cursor.expected("`}`");
        }
        found.ok_or_else(|| Fault::new(start, "the text holds no `spirv.module`"))
    }

    /// Up to and including the brace that opens the body.
    fn builtin_module_head(&mut self) -> Result<()> {
        let generic = self.cursor.sees("\"");
        self.cursor.skip()?;
        if generic {
            self.cursor.expect("(")?;
            self.cursor.expect(")")?;
            if self.cursor.sees("<") {
                self.cursor.skip()?;
            }
            self.cursor.expect("(")?;
        } else {
            if self.cursor.sees("@") {
                self.cursor.symbol()?;
            }
            if self.cursor.eat("attributes") {
                self.cursor.skip()?;
            }
        }
        self.cursor.expect("{")
    }

    fn alias(&mut self) -> Result<()> {
        let (at, is_type) = (self.cursor.at, self.cursor.sees("!"));
        let name = self
            .cursor
            .name(if is_type { b'!' } else { b'#' }, "an alias's name")?;
        self.cursor.expect("=")?;
        let is_new = if !is_type {
            let attr = self.attr()?;
            self.attr_aliases.insert(name, attr).is_none()
        } else if self.sees_type() {
            let ty = self.ty()?;
            self.type_aliases.insert(name, ty).is_none()
        } else {
            self.cursor.skip_line()?;
            self.type_aliases
                .insert(name, self.tables.terms.ty(Type::Foreign))
                .is_none()
        };
        if is_new {
            Ok(())
        } else {
            Err(Fault::new(
                at,
                format!("the alias `{name}` is already defined"),
            ))
        }
    }

    fn resolve_mentions(&mut self) -> Result<()> {
        let terms = &mut self.tables.terms;
        for &(name, at) in &self.forwards {
            let defined = self
                .attr_aliases
                .get(name)
                .filter(|&&attr| matches!(terms[attr], Attr::Location(_)));
            let &defined = defined.ok_or_else(|| {
                Fault::new(at, format!("the location `#{name}` is never defined"))
            })?;
            let forward = terms.attr(Attr::Forward(name.into()));
            terms.forwards.insert(forward, defined);
        }
        match self
            .mentioned_structs
            .iter()
            .find(|(ty, _)| !terms.bodies.contains_key(ty))
        {
            Some(&(_, at)) => Err(Fault::new(at, "no struct of this name is defined")),
            None => Ok(()),
        }
    }

    /// One or more items with commas between.
    fn commas<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = alloc::vec![item(self)?];
        while self.cursor.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between brackets.
    fn list<T>(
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
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.terms_depth
            .enter(self.cursor.at, "types or attributes")?;
        let result = read(self);
        self.terms_depth.leave();
        result
    }
}
