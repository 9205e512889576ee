//! The first pass: what surrounds the `spirv.module`, and where its own ops are.

use alloc::format;
use alloc::vec::Vec;

use super::cursor::Cursor;
use super::parser::{Alias, Definitions, Parser, refuse_old_prefix};
use super::statement::{Item, Statement};
use crate::mlir::fault::{Fault, Result};
use crate::mlir::growth::Grow;
use crate::mlir::interned::{Attr, AttrId, Type, TypeId};
use crate::mlir::op::Op;

/// What other ops need to know of one that defines a symbol.
#[derive(Clone, Copy)]
pub(in crate::mlir) struct Summary<'t> {
    /// The reference to it.
    pub symbol: AttrId,
    pub op_name: &'t str,
    /// The type of its value, or its signature.
    pub ty: Option<TypeId>,
    pub at: usize,
}

pub(in crate::mlir) struct Outline<'t> {
    pub module: Op<'t>,
    /// Where each op of the module starts.
    pub starts: Vec<usize>,
    pub symbols: Vec<Summary<'t>>,
    /// Where the module's location would be.
    end: Cursor<'t>,
}

impl<'t> Parser<'t, '_> {
    pub fn outline(&mut self) -> Result<Outline<'t>> {
        let start = self.cursor;
        let outline = self.file(Self::skip_body).map_err(|fault| {
            // A mistake in a body that was passed over comes first, and may be the cause.
            self.cursor = start;
            *self.definitions = Definitions::default();
            self.file(Self::check_region).err().unwrap_or(fault)
        })?;
        self.definitions.is_complete = true;
        self.check_mentioned_structs()?;
        self.read_location_aliases()?;
        self.cursor = outline.end;
        self.location()?;
        Ok(outline)
    }

    /// Finds the one `spirv.module`. Builtin modules are entered, other dialects' ops passed over.
    fn file(&mut self, pass_body: fn(&mut Self) -> Result<()>) -> Result<Outline<'t>> {
        let start = self.cursor.at;
        let mut found = None;
        let mut first_builtin = None;
        let mut open_modules = 0usize;
        while let Some(next) = self.cursor.peek() {
            let at = self.cursor.at;
            let mut ahead = self.cursor;
            ahead.eat("\"");
            match (next, ahead.peek_word().unwrap_or_default()) {
                (b'!' | b'#', _) => self.alias()?,
                (b'}', _) if open_modules > 0 => {
                    open_modules -= 1;
                    self.builtin_module_tail()?;
                }
                (_, "module" | "builtin.module") => {
                    self.builtin_module_head()?;
                    first_builtin.get_or_insert(at);
                    open_modules += 1;
                }
                (_, "spirv.module") if found.is_some() => {
                    let message = "a second `spirv.module`: a binary holds only one";
                    return Err(Fault::new(at, message));
                }
                (_, "spirv.module") => found = Some(self.module(pass_body)?),
                (_, name) if name.starts_with("spirv.") => {
                    let message = format!("`{name}` is outside a `spirv.module`");
                    return Err(Fault::new(at, message));
                }
                (_, name) if name.contains('.') || next == b'%' || self.cursor.sees("{-#") => {
                    refuse_old_prefix(at, "", name)?;
                    self.cursor.skip_line()?;
                }
                _ if found.is_some() => return self.cursor.expected("nothing more"),
                _ => return self.cursor.expected("`spirv.module`"),
            }
        }
        if open_modules > 0 {
            return self.cursor.expected("`}`");
        }
        const MISSING: &str = "the text holds no `spirv.module`";
        found.ok_or_else(|| match first_builtin {
            // MLIR's tests expect the words after the colon.
            Some(at) => Fault::new(
                at,
                format!("{MISSING}: expected a 'spirv.module' op, got 'builtin.module'"),
            ),
            None => Fault::new(start, MISSING),
        })
    }

    fn module(&mut self, pass_body: fn(&mut Self) -> Result<()>) -> Result<Outline<'t>> {
        let mut module = Statement::default();
        self.head(&mut module)?;
        let mut starts = Vec::new();
        let mut symbols = Vec::new();
        let mut statement = Statement::default();
        self.cursor.expect("{")?;
        if self.cursor.sees("^") {
            self.item(&mut statement)?;
        }
        loop {
            let at = self.cursor.at;
            match self.item(&mut statement)? {
                Item::End => break,
                Item::Label(_) => return Err(Fault::new(at, "a module has only one block")),
                Item::Op if statement.region.is_some() => {
                    pass_body(self)?;
                    self.tail(&mut statement)?;
                }
                Item::Op => {}
            }
            starts.push_sparingly(at);
            if let Some(summary) = self.summary(&statement.op, at) {
                symbols.push_sparingly(summary);
            }
        }
        if module.is_generic {
            self.generic_tail(&mut module)?;
        }
        let end = self.cursor;
        self.location()?;
        Ok(Outline {
            module: module.op,
            starts,
            symbols,
            end,
        })
    }

    fn summary(&mut self, op: &Op<'t>, at: usize) -> Option<Summary<'t>> {
        let Attr::String(name) = &self.interner[op.attr("sym_name")?] else {
            return None;
        };
        let symbol = self.interner.attr(Attr::Symbol(name.clone()));
        let stated = op.attr("function_type").or(op.attr("type"));
        let ty = match (
            op.attr("default_value"),
            stated.map(|it| &self.interner[it]),
        ) {
            (Some(value), _) => self.interner.typed_constant(value).map(|it| it.ty),
            (None, Some(&Attr::Type(ty))) => Some(ty),
            _ => None,
        };
        Some(Summary {
            symbol,
            op_name: op.name,
            ty,
            at,
        })
    }

    fn skip_body(&mut self) -> Result<()> {
        self.cursor.skip_region()
    }

    /// Reads a region only for its mistakes.
    fn check_region(&mut self) -> Result<()> {
        let mut open = Vec::new();
        self.cursor.expect("{")?;
        loop {
            let mut statement = Statement::default();
            match self.item(&mut statement)? {
                Item::Op if statement.region.is_some() => {
                    self.cursor.expect("{")?;
                    open.push(statement);
                }
                Item::Op | Item::Label(_) => {}
                Item::End => match open.pop() {
                    Some(mut outer) => self.tail(&mut outer)?,
                    None => return Ok(()),
                },
            }
        }
    }

    /// Up to and including the brace that opens the body.
    fn builtin_module_head(&mut self) -> Result<()> {
        let is_generic = self.cursor.sees("\"");
        self.cursor.skip()?;
        if is_generic {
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

    fn builtin_module_tail(&mut self) -> Result<()> {
        self.cursor.expect("}")?;
        if self.cursor.sees(")") {
            self.cursor.skip_line()?;
        }
        self.location().map(drop)
    }

    fn alias(&mut self) -> Result<()> {
        let at = self.cursor.at;
        let sigil = if self.cursor.sees("!") { b'!' } else { b'#' };
        let name = self.cursor.name(sigil, "an alias's name")?;
        self.cursor.expect("=")?;
        let is_new = if sigil == b'#' {
            let alias = self.attr_alias()?;
            self.definitions.attr_aliases.insert(name, alias).is_none()
        } else {
            let ty = self.type_alias_value()?;
            self.definitions.type_aliases.insert(name, ty).is_none()
        };
        if !is_new {
            let message = format!("the alias `{name}` is already defined");
            return Err(Fault::new(at, message));
        }
        Ok(())
    }

    fn type_alias_value(&mut self) -> Result<TypeId> {
        let start = self.cursor;
        let is_ours = self.cursor.sees("!") && self.sees_type();
        match self.ty() {
            Err(_) if !is_ours => {
                self.cursor = start;
                self.cursor.skip_line()?;
                Ok(self.interner.ty(Type::Foreign))
            }
            read => read,
        }
    }

    fn attr_alias(&mut self) -> Result<Alias<'t>> {
        let start = self.cursor;
        if start.sees("loc") {
            self.location()?;
            return Ok(Alias::UnreadLocation(start));
        }
        match self.attr() {
            Ok(_) if self.cursor.sees(":") => {
                self.cursor.skip_line()?;
                Ok(Alias::Attr(self.interner.attr(Attr::Foreign)))
            }
            Ok(attr) => Ok(match &self.interner[attr] {
                Attr::Dict(dict) if dict.len() == 1 && dict[0].0 == "spirv.file" => {
                    Alias::File(dict[0].1)
                }
                _ => Alias::Attr(attr),
            }),
            Err(fault) => {
                self.cursor = start;
                self.cursor.skip_line().map_err(|_| fault.clone())?;
                Ok(Alias::Unreadable(fault))
            }
        }
    }

    pub(super) fn check_mentioned_structs(&mut self) -> Result<()> {
        let mut mentioned = self.definitions.mentioned_structs.drain(..);
        match mentioned.find(|(ty, _)| !self.interner.bodies.contains_key(ty)) {
            Some((_, at)) => Err(Fault::new(at, "no struct of this name is defined")),
            None => Ok(()),
        }
    }
}
