//! Reading attributes and locations.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::cursor::{Digits, Literal};
use super::{Parser, old_prefix};
use crate::mlir::ast::{Attribute, Op};
use crate::mlir::fault::{Fault, Result};
use crate::mlir::float::Float;
use crate::mlir::terms::{Attr, AttrId, Dict, Sign, Type, TypeId, truncate};

/// Attributes of the dialect that steer MLIR's conversions and leave no trace in a binary.
const CONVERSION_ATTRS: [&str; 4] = [
    "entry_point_abi",
    "interface_var_abi",
    "resource_limits",
    "target_env",
];

impl Parser<'_> {
    pub(super) fn attr(&mut self) -> Result<AttrId> {
        if self.sees_type() {
            return self.ty().map(|ty| self.tables.terms.attr(Attr::Type(ty)));
        }
        self.nested(|this| {
            let attr = match this.cursor.peek() {
                Some(b'#') => return this.hash_attr(),
                Some(b'[') => Attr::Array(this.list("[", "]", Self::attr)?),
                Some(b'{') => Attr::Dict(
                    this.dict()?
                        .into_iter()
                        .map(|it| (it.name.into(), it.value))
                        .collect(),
                ),
                _ if this.cursor.sees("loc") => return this.required_location(),

                _ => this.leaf_attr()?,
            };
            Ok(this.tables.terms.attr(attr))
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
            match self.cursor.sees_number() {
                true => words += &format!("{}", self.int()?),
                false => words += self.cursor.word("an enumerant")?,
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
            alloc::vec![(String::new(), self.tables.terms.attr(words))],
        ))
    }

    fn hash_attr(&mut self) -> Result<AttrId> {
        let at = self.cursor.at;
        let name = self.cursor.name(b'#', "an attribute")?;
        let has_body = self.cursor.sees("<");
        let attr = match name
            .strip_prefix("spirv.")
            .filter(|name| !CONVERSION_ATTRS.contains(name))
        {
            Some(name) if has_body => {
                Attr::Dialect(name.into(), self.list("<", ">", Self::parameter)?)
            }
            Some(name) => Attr::Dialect(name.into(), Dict::new()),
            None if has_body || name.contains('.') => {
                old_prefix(at, "#", name).map_or(Ok(()), Err)?;
                if has_body {
                    self.cursor.skip()?;
                }
                Attr::Foreign
            }
            None => {
                let alias = self.attr_aliases.get(name).copied();
                return alias.ok_or_else(|| Fault::new(at, format!("unknown attribute `#{name}`")));
            }
        };
        Ok(self.tables.terms.attr(attr))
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

    fn dict(&mut self) -> Result<Vec<Attribute>> {
        self.list("{", "}", |this| {
            let at = this.cursor.at;
            let name = match this.cursor.sees("\"") {
                true => this.cursor.quoted()?,
                false => this.cursor.word("an attribute's name")?.into(),
            };
            old_prefix(at, "", &name).map_or(Ok(()), Err)?;
            let value = if this.cursor.eat("=") {
                this.attr()?
            } else {
                this.tables.terms.attr(Attr::Unit)
            };
            Ok(Attribute {
                name: name.into(),
                value,
                inherent: false,
                at,
            })
        })
    }

    /// Adds `{name = value, …}` to an op, if that comes next.
    pub(super) fn attr_dict(&mut self, op: &mut Op) -> Result<()> {
        if !self.cursor.sees("{") {
            return Ok(());
        }
        op.attrs.extend(self.dict()?);
        let mut names = HashSet::new();
        match op.attrs.iter().find(|attr| !names.insert(&attr.name)) {
            Some(attr) => Err(Fault::new(
                attr.at,
                format!("the attribute `{}` is given twice", attr.name),
            )),
            None => Ok(()),
        }
    }

    /// A bare number that fits a word.
    pub(super) fn int(&mut self) -> Result<u32> {
        let (literal, ty) = (self.cursor.literal()?, self.tables.terms.i32());
        Ok(self.bits(literal, ty)? as u32)
    }

    fn scalar(&mut self) -> Result<Attr> {
        let literal = self.cursor.literal()?;
        let ty = match literal.digits {
            Digits::Bool(_) => self.tables.terms.ty(Type::Bool),
            _ if self.cursor.eat(":") => match self.cursor.eat("index") {
                true => self.tables.terms.ty(Type::Int(64, Sign::Signless)),
                false => self.ty()?,
            },
            Digits::Float(_) => self.tables.terms.ty(Type::Float(Float::F64)),
            _ => self.tables.terms.ty(Type::Int(64, Sign::Signless)),
        };
        Ok(Attr::Scalar(self.bits(literal, ty)?, ty))
    }

    /// The bits of a literal as a value of `ty`.
    pub(super) fn bits(
        &self,
        Literal {
            at,
            negative,
            digits,
        }: Literal,
        ty: TypeId,
    ) -> Result<u64> {
        const RANGE: &str = "the number is out of range for its type";
        let refuse = |message| Err(Fault::new(at, message));
        let Some(width) = self.tables.terms.width(ty) else {
            return refuse("a number needs an integer or float type of at most 64 bits");
        };
        let (magnitude, sign) = match (&self.tables.terms[ty], digits) {
            (Type::Bool, Digits::Bool(value)) => return Ok(value.into()),
            (_, Digits::Bool(_)) => return refuse("`true` and `false` have the type `i1`"),
            (Type::Float(format), Digits::Float(value)) => {
                return format
                    .round(if negative { -value } else { value })
                    .map_or_else(|| refuse(RANGE), Ok);
            }
            (Type::Float(_), Digits::Decimal(_)) => return refuse("a float needs a decimal point"),
            (_, Digits::Float(_)) => return refuse("expected an integer"),
            (Type::Float(_), Digits::Hex(bits)) => (bits, Sign::Unsigned),
            (Type::Int(_, sign), Digits::Decimal(value) | Digits::Hex(value)) => (value, *sign),
            (_, Digits::Decimal(value) | Digits::Hex(value)) => (value, Sign::Signless),
        };
        let half = 1 << (width - 1);
        let most = match (sign, negative) {
            (Sign::Unsigned, true) => 0,
            (_, true) => half,
            (Sign::Signed, false) => half - 1,
            (_, false) => truncate(u64::MAX, width),
        };
        if magnitude > most {
            return refuse(RANGE);
        }
        Ok(truncate(
            if negative {
                magnitude.wrapping_neg()
            } else {
                magnitude
            },
            width,
        ))
    }

    /// `array<i32: 1, 2>`.
    fn sizes(&mut self) -> Result<Attr> {
        self.cursor.expect("array")?;
        let mut ahead = self.cursor;
        if !(ahead.eat("<") && ahead.eat("i32")) {
            return self.cursor.skip().map(|()| Attr::Foreign);
        }
        self.cursor = ahead;
        let sizes = if self.cursor.eat(":") {
            self.commas(Self::int)?
        } else {
            Vec::new()
        };
        self.cursor.expect(">")?;
        Ok(Attr::Sizes(sizes))
    }

    /// The elements come before the type that says how to read them, so they are read second.
    fn dense(&mut self) -> Result<Attr> {
        self.cursor.expect("dense")?;
        let mut elements = self.cursor;
        elements.expect("<")?;
        self.cursor.skip()?;
        self.cursor.expect(":")?;
        let at = self.cursor.at;
        let ty = self.ty()?;
        let shape = self
            .tables
            .terms
            .shape(ty)
            .filter(|(shape, _)| !shape.contains(&0));
        let (shape, element) =
            shape.ok_or_else(|| Fault::new(at, "`dense` needs a vector or tensor type"))?;
        let end = core::mem::replace(&mut self.cursor, elements);
        let mut values = Vec::new();
        match self.cursor.peek() {
            Some(b'"') => values = self.raw_elements(&shape, element)?,
            Some(b'[') => self.elements(&shape, element, &mut values)?,
            _ => self.elements(&[], element, &mut values)?,
        }
        self.cursor.expect(">")?;
        self.cursor = end;
        Ok(Attr::Dense(values, ty))
    }

    fn elements(&mut self, shape: &[u32], ty: TypeId, values: &mut Vec<u64>) -> Result<()> {
        let Some((&length, inner)) = shape.split_first() else {
            let literal = self.cursor.literal()?;
            values.push(self.bits(literal, ty)?);
            return Ok(());
        };
        let at = self.cursor.at;
        let found = self
            .nested(|this| this.list("[", "]", |this| this.elements(inner, ty, values)))?
            .len();
        if found != length as usize {
            return Err(Fault::new(
                at,
                format!("expected {length} elements, found {found}"),
            ));
        }
        Ok(())
    }

    /// `"0x…"`, as MLIR prints more than a hundred elements: their bytes, least significant first.
    fn raw_elements(&mut self, shape: &[u32], ty: TypeId) -> Result<Vec<u64>> {
        let (at, text) = (self.cursor.at, self.cursor.quoted()?);
        let count = shape.iter().fold(1usize, |count, &length| {
            count.saturating_mul(length as usize)
        });
        let read = |width: u32| {
            let (digits, size) = (text.strip_prefix("0x")?, width as usize / 4);
            if digits.len() != size && digits.len() != size.saturating_mul(count) {
                return None;
            }
            let value = |at| {
                Some(
                    u64::from_str_radix(digits.get(at..at + size)?, 16)
                        .ok()?
                        .swap_bytes()
                        >> (64 - width),
                )
            };
            (0..digits.len()).step_by(size).map(value).collect()
        };
        let values = self
            .tables
            .terms
            .width(ty)
            .filter(|width| width % 8 == 0)
            .and_then(read);
        values.ok_or_else(|| Fault::new(at, "expected the bytes of every element in hexadecimal"))
    }

    /// `loc(…)`, if that comes next.
    pub(super) fn location(&mut self) -> Result<Option<AttrId>> {
        if self.cursor.sees("loc") {
            self.required_location().map(Some)
        } else {
            Ok(None)
        }
    }

    fn required_location(&mut self) -> Result<AttrId> {
        self.cursor.expect("loc")?;
        self.cursor.expect("(")?;
        let location = self.place()?;
        self.cursor.expect(")")?;
        Ok(location)
    }

    /// Reduces any location to one place: a call site's callee, the first known of several.
    fn place(&mut self) -> Result<AttrId> {
        self.nested(|this| {
            let (at, unknown) = (this.cursor.at, this.tables.terms.attr(Attr::Location(None)));
            let places = if this.cursor.sees("#") {
                let name = this.cursor.name(b'#', "a location")?;
                return Ok(this.attr_aliases.get(name).copied().unwrap_or_else(|| {
                    this.forwards.push((name, at));
                    this.tables.terms.attr(Attr::Forward(name.into()))
                }));
            } else if this.cursor.eat("unknown") {
                Vec::new()
            } else if this.cursor.eat("callsite") {
                this.cursor.expect("(")?;
                let callee = this.place()?;
                this.cursor.expect("at")?;
                let caller = this.place()?;
                this.cursor.expect(")")?;
                alloc::vec![callee, caller]
            } else if this.cursor.eat("fused") {
                if this.cursor.sees("<") {
                    this.cursor.skip()?;
                }
                this.list("[", "]", Self::place)?
            } else if this.cursor.sees("\"") {
                let name = this.cursor.string()?;
                match this.cursor.peek() {
                    Some(b':') => return this.file_place(name),
                    Some(b'(') => this.list("(", ")", Self::place)?,
                    _ => Vec::new(),
                }
            } else {
                return this.cursor.expected("a location");
            };
            Ok(places
                .into_iter()
                .find(|&place| place != unknown)
                .unwrap_or(unknown))
        })
    }

    /// `:line`, `:line:column`, or the range `:line:column to line:column`.
    fn file_place(&mut self, file: Vec<u8>) -> Result<AttrId> {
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
        let file = self.tables.terms.string(file);
        Ok(self
            .tables
            .terms
            .attr(Attr::Location(Some((file, line, column)))))
    }
}
