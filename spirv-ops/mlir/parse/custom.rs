//! Reading an op's custom form by its declared syntax.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;
use core::mem;

use super::parser::Parser;
use super::statement::{Operand, Statement, Successor, assign_types};
use crate::mlir::enums::Enumeration;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::infer::OpTypes;
use crate::mlir::interned::{Attr, AttrId, Dict, Sign, Type, TypeId};
use crate::mlir::op::{Attribute, Op};
use crate::mlir::syntax::{Family, Piece, Slot, Style};

/// The keywords and punctuation of a piece of literal text.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    core::iter::from_fn(move || {
        text = text.trim_ascii_start();
        let word = text
            .bytes()
            .take_while(|byte| byte.is_ascii_alphabetic() || *byte == b'_');
        let length = if text.starts_with("->") {
            2
        } else {
            word.count().max(1)
        };
        let (token, rest) = text.split_at_checked(length)?;
        text = rest;
        Some(token)
    })
}

impl<'t> Parser<'t, '_> {
    /// Reads up to the op's region.
    pub(super) fn custom(&mut self, statement: &mut Statement<'t>, family: &Family) -> Result<()> {
        let mut types = mem::take(&mut self.definitions.spare_types);
        types.clear();
        self.pieces(statement, &mut types, family.pieces)?;
        let op = &statement.op;
        let stated = types.operands.len();
        types
            .operands
            .resize(stated.max(statement.operands.len()), None);
        let needs = |what| Fault::new(op.at, format!("`spirv.{}` needs {what}", op.name));
        types.infer(family, op, self.interner).map_err(needs)?;
        if types.operands.iter().skip(1).any(Option::is_none) {
            return Err(needs("a type for each operand"));
        }
        assign_types(
            op.at,
            &mut statement.operands,
            types.operands.iter().copied(),
        )?;
        statement.results.extend(&types.results);
        self.definitions.spare_types = types;
        Ok(())
    }

    /// Whether an optional group comes next, going by its leading text and first hole.
    fn sees_group(&self, pieces: &[Piece]) -> bool {
        let mut ahead = self.cursor;
        for piece in pieces {
            return match *piece {
                Piece::Text(text) if tokens(text).all(|token| ahead.eat(token)) => continue,
                Piece::Text(_) => false,
                Piece::Operand(_) | Piece::Operands(_) => ahead.sees("%"),
                Piece::Attr(_, Style::Symbol) => ahead.sees("@"),
                Piece::Region => ahead.sees("{"),
                Piece::Class(_) => ahead.sees("\""),
                _ => true,
            };
        }
        true
    }

    fn pieces(
        &mut self,
        statement: &mut Statement<'t>,
        types: &mut OpTypes,
        pieces: &[Piece],
    ) -> Result<()> {
        pieces
            .iter()
            .try_for_each(|piece| self.piece(statement, types, piece))
    }

    fn piece(
        &mut self,
        statement: &mut Statement<'t>,
        types: &mut OpTypes,
        piece: &Piece,
    ) -> Result<()> {
        let at = self.cursor.at;
        let op = &mut statement.op;
        match *piece {
            Piece::Text(text) => tokens(text).try_for_each(|token| self.cursor.expect(token))?,
            Piece::Optional(group) if self.sees_group(group) => {
                self.pieces(statement, types, group)?;
            }
            Piece::Region => statement.region = Some(self.cursor),
            Piece::Operand(index) => {
                let operands = &mut statement.operands;
                let operand = self.operand()?;
                operands.resize(operands.len().max(index + 1), operand);
                operands[index] = operand;
            }
            Piece::Operands(_) if self.cursor.sees("%") => {
                self.operands(&mut statement.operands)?
            }
            Piece::Type(slot) => self.stated_types(slot, types)?,
            Piece::ResultOrUnit => types.results = self.result_types()?,
            Piece::Class(index) => {
                let class = Enumeration::storage_class().parse(at, &self.cursor.quoted()?)?;
                types.classes.push((index, class));
            }
            Piece::Attr(_, Style::Implied) => {}
            Piece::Attr(name, style) => self.styled(op, name, style)?,
            Piece::Attrs => self.attr_dict(op)?,
            Piece::KeywordAttrs if self.cursor.eat("attributes") => self.attr_dict(op)?,
            Piece::Successor => statement.successors.push(self.successor()?),
            Piece::Cases => self.cases(statement, types.operands.first().copied().flatten())?,
            Piece::Constant => types.results.push(self.constant(op)?),
            Piece::Signature => self.signature(statement)?,
            Piece::Wrapped => {
                if !self.cursor.sees("\"") {
                    return self.cursor.expected("an op in generic form");
                }
                let inner = self.wrapped_op()?;
                types.results.extend(&inner.results);
                statement.wrapped = Some(Box::new(inner));
            }
            Piece::Optional(_) | Piece::Operands(_) | Piece::KeywordAttrs => {}
        }
        Ok(())
    }

    fn operands(&mut self, operands: &mut Vec<Operand<'t>>) -> Result<()> {
        operands.push(self.operand()?);
        while self.cursor.eat(",") {
            operands.push(self.operand()?);
        }
        Ok(())
    }

    fn stated_types(&mut self, slot: Slot, types: &mut OpTypes) -> Result<()> {
        match slot {
            Slot::Operand(index) => {
                types
                    .operands
                    .resize(types.operands.len().max(index + 1), None);
                types.operands[index] = Some(self.ty()?);
            }
            Slot::Operands(_) if self.cursor.sees(")") => {}
            Slot::Operands(_) => types
                .operands
                .extend(self.commas(Self::ty)?.into_iter().map(Some)),
            Slot::Result => types.results.push(self.ty()?),
            Slot::Results => types.results = self.commas(Self::ty)?,
            Slot::Pointee => types.pointee = Some(self.ty()?),
        }
        Ok(())
    }

    fn styled(&mut self, op: &mut Op<'t>, name: &'static str, style: Style) -> Result<()> {
        let at = self.cursor.at;
        let int = |this: &mut Self| this.int().map(|value| this.interner.int(value));
        let is_empty_list = self.cursor.sees(")") || self.cursor.sees("]");
        let attr = match style {
            Style::Word | Style::Control => Some(self.words()?),
            Style::Quoted => Some(Attr::Word(self.cursor.quoted()?.into_owned())),
            Style::Symbol => Some(Attr::String(self.cursor.symbol()?)),
            Style::Ints => Some(Attr::Array(self.commas(int)?)),
            Style::List if is_empty_list => Some(Attr::Array(Vec::new())),
            Style::List => Some(Attr::Array(self.commas(Self::attr)?)),
            Style::Int | Style::Any | Style::Angled | Style::Implied => None,
        };
        let value = match attr {
            Some(attr) => self.interner.attr(attr),
            None if style == Style::Int => self.bare_int()?,
            None => self.attr()?,
        };
        op.attrs.push(Attribute {
            name: name.into(),
            value,
            inherent: true,
            at,
        });
        Ok(())
    }

    /// A number, which may state its type where a parenthesis closes after it.
    fn bare_int(&mut self) -> Result<AttrId> {
        let value = self.int()?;
        let mut ahead = self.cursor;
        if ahead.eat(":") && ahead.eat("i32") && ahead.sees(")") {
            self.cursor = ahead;
        }
        Ok(self.interner.int(value))
    }

    /// `^block(%a, %b : types)`.
    fn successor(&mut self) -> Result<Successor<'t>> {
        let block = self.block()?;
        let mut args = Vec::new();
        if self.cursor.eat("(") && !self.cursor.eat(")") {
            self.operands(&mut args)?;
            self.cursor.expect(":")?;
            let at = self.cursor.at;
            assign_types(at, &mut args, self.commas(Self::ty)?.into_iter().map(Some))?;
            self.cursor.expect(")")?;
        }
        Ok(Successor { block, args })
    }

    /// `default: ^a, 1: ^b`.
    fn cases(&mut self, statement: &mut Statement<'t>, selector: Option<TypeId>) -> Result<()> {
        self.cursor.expect("default")?;
        let selector = selector.unwrap_or_else(|| self.interner.i32());
        // A signed selector's negative cases come out of MLIR as unsigned numbers.
        let width = self.interner.width(selector).unwrap_or(64);
        let signless = self.interner.ty(Type::Int(width, Sign::Signless));
        let mut literals = Vec::new();
        loop {
            self.cursor.expect(":")?;
            statement.successors.push(self.successor()?);
            if !self.cursor.eat(",") {
                break;
            }
            let literal = self.cursor.literal()?;
            literals.push(self.bits(literal, signless)?);
        }
        statement.op.set_literals(self.interner, literals, selector);
        Ok(())
    }

    /// A value, then its type unless the value states it.
    fn constant(&mut self, op: &mut Op<'t>) -> Result<TypeId> {
        self.styled(op, "value", Style::Any)?;
        match op
            .attr("value")
            .and_then(|value| self.interner.stated_type(value))
        {
            Some(ty) if !self.cursor.sees(":") => Ok(ty),
            _ => self.cursor.expect(":").and_then(|()| self.ty()),
        }
    }

    /// `(%a: type {attrs}, …) -> type`; a declaration may leave the names out.
    fn signature(&mut self, statement: &mut Statement<'t>) -> Result<()> {
        let mut dicts = Vec::new();
        let inputs = self.list("(", ")", |this| {
            let name = this.cursor.sees("%").then(|| this.value()).transpose()?;
            if name.is_some() {
                this.cursor.expect(":")?;
            }
            let ty = this.ty()?;
            statement.arguments.extend(name.map(|name| (name, ty)));
            dicts.push(match this.cursor.sees("{") {
                true => this.attr()?,
                false => this.interner.attr(Attr::Dict(Dict::new())),
            });
            this.location()?;
            Ok(ty)
        })?;
        let results = match self.cursor.eat("->") {
            false => Vec::new(),
            true if !self.cursor.sees("(") => self.result_types()?,
            true => self.list("(", ")", |this| {
                let ty = this.ty()?;
                this.attr_dict(&mut Op::default()).map(|()| ty)
            })?,
        };
        let ty = self.interner.ty(Type::Function(inputs, results));
        statement
            .op
            .set("function_type", self.interner.attr(Attr::Type(ty)));
        statement
            .op
            .set("arg_attrs", self.interner.attr(Attr::Array(dicts)));
        Ok(())
    }
}
