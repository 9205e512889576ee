//! Reading attributes.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::parser::{Alias, Parser, refuse_old_prefix};
use crate::mlir::fault::{Fault, Result};
use crate::mlir::interned::{Attr, AttrId, Dict};
use crate::mlir::op::{Attribute, Op};

/// Attributes of the dialect that steer MLIR's conversions and leave no trace in a binary.
const CONVERSION_ATTRS: [&str; 4] = [
    "entry_point_abi",
    "interface_var_abi",
    "resource_limits",
    "target_env",
];

/// The attributes of a module or a function in which a mistake is never passed over.
const MEANINGFUL: [&str; 10] = [
    "arg_attrs",
    "array_lengths",
    "forward_pointers",
    "function_type",
    "grouped_decorations",
    "implied_blocks",
    "linkage_attributes",
    "sym_name",
    "unused_types",
    "vce_triple",
];

/// Whether an attribute's name has the prefix of another dialect.
fn is_foreign(name: &str) -> bool {
    name.contains('.') && !name.starts_with("spirv.")
}

impl<'t> Parser<'t, '_> {
    pub(super) fn attr(&mut self) -> Result<AttrId> {
        if self.sees_type() {
            return self.ty().map(|ty| self.interner.attr(Attr::Type(ty)));
        }
        self.nested(|this| {
            let attr = match this.cursor.peek() {
                Some(b'#') => return this.hash_attr(),
                Some(b'[') => Attr::Array(this.list("[", "]", Self::attr)?),
                Some(b'{') => Attr::Dict(
                    this.dict(false)?
                        .into_iter()
                        .map(|it| (it.name.into(), it.value))
                        .collect(),
                ),
                _ if this.cursor.sees("loc") => this.location().map(|_| Attr::Foreign)?,
                _ => this.leaf_attr()?,
            };
            Ok(this.interner.attr(attr))
        })
    }

    fn leaf_attr(&mut self) -> Result<Attr> {
        Ok(match (self.cursor.peek(), self.cursor.peek_word()) {
            (Some(b'"'), _) => Attr::String(self.cursor.string()?),
            (Some(b'@'), _) => Attr::Symbol(self.cursor.symbol()?),
            (Some(b'<'), _) => return self.angled(),
            (_, Some("true" | "false")) => return self.scalar(),
            (_, Some("dense")) => return self.dense(),
            (_, Some("array")) => return self.sizes(),
            (_, Some("unit")) => self.cursor.expect("unit").map(|()| Attr::Unit)?,
            (_, Some(_)) => {
                let words = self.words()?;
                if self.cursor.sees("<") {
                    self.cursor.skip().map(|()| Attr::Foreign)?
                } else {
                    words
                }
            }
            _ if self.cursor.sees_number() => return self.scalar(),
            _ => return self.cursor.expected("an attribute"),
        })
    }

    /// `A|B`.
    pub(super) fn words(&mut self) -> Result<Attr> {
        let mut words = String::new();
        loop {
            match self.cursor.peek() {
                Some(b'"') => words += &self.cursor.quoted()?,
                _ if self.cursor.sees_number() => words += &format!("{}", self.int()?),
                _ => words += self.cursor.word("an enumerant")?,
            }
            if !self.cursor.eat("|") {
                return Ok(Attr::Word(words));
            }
            words.push('|');
        }
    }

    /// `<A|B>`.
    pub(super) fn angled(&mut self) -> Result<Attr> {
        self.cursor.expect("<")?;
        let words = self.words()?;
        self.cursor.expect(">")?;
        Ok(Attr::Dialect(
            String::new(),
            alloc::vec![(String::new(), self.interner.attr(words))],
        ))
    }

    fn hash_attr(&mut self) -> Result<AttrId> {
        let at = self.cursor.at;
        let name = self.cursor.name(b'#', "an attribute")?;
        let attr = if let Some(name) = name.strip_prefix("spirv.") {
            self.dialect_attr(name)?
        } else if name == "spirv" && self.cursor.sees("<") {
            self.long_form(Self::dialect_attr)?
        } else if name.contains('.') || self.cursor.sees("<") {
            refuse_old_prefix(at, "#", name)?;
            self.foreign_attr()?
        } else {
            match self.definitions.attr_aliases.get(name) {
                Some(&Alias::Attr(attr)) => return Ok(attr),
                Some(Alias::Unreadable(fault)) => return Err(fault.clone()),
                Some(_) => Attr::Foreign,
                None => return Err(Fault::new(at, format!("unknown attribute `#{name}`"))),
            }
        };
        Ok(self.interner.attr(attr))
    }

    /// What follows `#spirv.name`.
    fn dialect_attr(&mut self, name: &str) -> Result<Attr> {
        if CONVERSION_ATTRS.contains(&name) {
            return self.foreign_attr();
        }
        let values = match self.cursor.sees("<") {
            true => self.list("<", ">", Self::parameter)?,
            false => Dict::new(),
        };
        Ok(Attr::Dialect(name.into(), values))
    }

    fn foreign_attr(&mut self) -> Result<Attr> {
        if self.cursor.sees("<") {
            self.cursor.skip()?;
        }
        Ok(Attr::Foreign)
    }

    /// `key = value` or `value`.
    fn parameter(&mut self) -> Result<(String, AttrId)> {
        let mut ahead = self.cursor;
        let key = ahead
            .peek_word()
            .filter(|&key| ahead.eat(key) && ahead.eat("="));
        if key.is_some() {
            self.cursor = ahead;
        }
        Ok((key.unwrap_or_default().into(), self.attr()?))
    }

    fn dict(&mut self, takes_anything: bool) -> Result<Vec<Attribute<'t>>> {
        self.list("{", "}", |this| {
            let at = this.cursor.at;
            let name = match this.cursor.sees("\"") {
                true => this.cursor.quoted()?,
                false => this.cursor.word("an attribute's name")?.into(),
            };
            refuse_old_prefix(at, "", &name)?;
            let value = if !this.cursor.eat("=") {
                this.interner.attr(Attr::Unit)
            } else if is_foreign(&name) {
                this.skipped_value()?
            } else if takes_anything && !MEANINGFUL.contains(&&*name) {
                this.any_value()?
            } else {
                this.attr()?
            };
            Ok(Attribute {
                name,
                value,
                inherent: false,
                at,
            })
        })
    }

    fn skipped_value(&mut self) -> Result<AttrId> {
        self.cursor.skip_value()?;
        Ok(self.interner.attr(Attr::Foreign))
    }

    /// A value that may be of a kind that no module has a use for.
    fn any_value(&mut self) -> Result<AttrId> {
        let start = self.cursor;
        match self.attr() {
            Ok(attr) if matches!(self.cursor.peek(), Some(b',' | b'}')) => Ok(attr),
            _ => {
                self.cursor = start;
                self.definitions.open_structs.clear();
                self.skipped_value()
            }
        }
    }

    /// Adds `{name = value, …}` to an op, if that comes next.
    pub(super) fn attr_dict(&mut self, op: &mut Op<'t>) -> Result<()> {
        if self.cursor.peek() != Some(b'{') {
            return Ok(());
        }
        op.attrs.extend(self.dict(op.takes_any_attribute())?);
        let mut names = HashSet::new();
        match op.attrs.iter().find(|attr| !names.insert(&attr.name)) {
            Some(attr) => Err(Fault::new(
                attr.at,
                format!("the attribute `{}` is given twice", attr.name),
            )),
            None => Ok(()),
        }
    }
}
