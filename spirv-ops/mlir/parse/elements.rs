//! Reading numbers, and the attributes that list them.

use alloc::format;
use alloc::vec::Vec;

use super::cursor::{Digits, Literal};
use super::parser::Parser;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::float::Float;
use crate::mlir::interned::{Attr, Sign, Type, TypeId, truncate};

/// The bytes of `0x…`.
fn hex_bytes(text: &str) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let byte = |pair: &[u8]| Some((digit(pair[0])? << 4 | digit(*pair.get(1)?)?) as u8);
    text.strip_prefix("0x")?
        .as_bytes()
        .chunks(2)
        .map(byte)
        .collect()
}

/// `count` elements from their bytes, least significant first, or one that stands for all.
fn unpack(bytes: &[u8], width: u32, count: usize) -> Option<Vec<u64>> {
    // Booleans are packed into bits.
    if width == 1 {
        if let [splat @ (0 | 0xff)] = *bytes {
            return Some(alloc::vec![u64::from(splat & 1)]);
        }
        let bit = |at: usize| u64::from(bytes[at / 8] >> (at % 8) & 1);
        return (bytes.len() == count.div_ceil(8)).then(|| (0..count).map(bit).collect());
    }
    let size = width.div_ceil(8) as usize;
    let value = |bytes: &[u8]| {
        let bits = bytes
            .iter()
            .rev()
            .fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        truncate(bits, width)
    };
    let fits = bytes.len() == size || bytes.len() == size.saturating_mul(count);
    fits.then(|| bytes.chunks(size).map(value).collect())
}

impl Parser<'_, '_> {
    /// A bare number that fits a word.
    pub(super) fn int(&mut self) -> Result<u32> {
        let literal = self.cursor.literal()?;
        let ty = self.interner.i32();
        Ok(self.bits(literal, ty)? as u32)
    }

    pub(super) fn scalar(&mut self) -> Result<Attr> {
        let literal = self.cursor.literal()?;
        let ty = match literal.digits {
            Digits::Bool(_) => self.interner.ty(Type::Bool),
            _ if self.cursor.eat(":") => match self.cursor.eat("index") {
                true => self.interner.ty(Type::Int(64, Sign::Signless)),
                false => self.ty()?,
            },
            Digits::Float(_) => self.interner.ty(Type::Float(Float::F64)),
            _ => self.interner.ty(Type::Int(64, Sign::Signless)),
        };
        Ok(Attr::Scalar(self.bits(literal, ty)?, ty))
    }

    /// The bits of a literal as a value of `ty`.
    pub(super) fn bits(&self, literal: Literal, ty: TypeId) -> Result<u64> {
        const RANGE: &str = "the number is out of range for its type";
        let negative = literal.negative;
        let refuse = |message| Err(Fault::new(literal.at, message));
        let Some(width) = self.interner.width(ty) else {
            return refuse("a number needs an integer or float type of at most 64 bits");
        };
        let (magnitude, sign) = match (&self.interner[ty], literal.digits) {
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
        match negative {
            true => Ok(truncate(magnitude.wrapping_neg(), width)),
            false => Ok(magnitude),
        }
    }

    /// `array<i32: 1, 2>`.
    pub(super) fn sizes(&mut self) -> Result<Attr> {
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
            let message = format!("expected {length} elements, found {found}");
            return Err(Fault::new(at, message));
        }
        Ok(())
    }

    /// The elements come before the type that says how to read them, so they are read second.
    pub(super) fn dense(&mut self) -> Result<Attr> {
        self.cursor.expect("dense")?;
        let mut elements = self.cursor;
        elements.expect("<")?;
        self.cursor.skip()?;
        self.cursor.expect(":")?;
        let at = self.cursor.at;
        let ty = self.ty()?;
        let shape = self
            .interner
            .shape(ty)
            .filter(|(shape, _)| !shape.contains(&0));
        let Some((shape, element)) = shape else {
            return Err(Fault::new(at, "`dense` needs a vector or tensor type"));
        };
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

    /// `"0x…"`, as MLIR prints more than a hundred elements.
    fn raw_elements(&mut self, shape: &[u32], ty: TypeId) -> Result<Vec<u64>> {
        let at = self.cursor.at;
        let bytes = hex_bytes(&self.cursor.quoted()?);
        let count = shape
            .iter()
            .fold(1usize, |count, &it| count.saturating_mul(it as usize));
        let known = bytes.zip(self.interner.width(ty));
        let values = known.and_then(|(bytes, width)| unpack(&bytes, width, count));
        values.ok_or_else(|| Fault::new(at, "expected the bytes of every element in hexadecimal"))
    }
}
