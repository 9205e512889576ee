//! Reading an op's custom form by its declared syntax.

use alloc::format;

use alloc::vec::Vec;

use super::Parser;
use super::ops::Use;
use crate::mlir::ast::{Attribute, Block, Op, Successor};
use crate::mlir::enums::Enumeration;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::syntax::{Family, Piece, Slot, Style, Types};
use crate::mlir::terms::{Attr, Dict, Sign, Type, TypeId};

pub(super) type Arguments<'a> = Vec<(Use<'a>, TypeId)>;

/// What has been read of an op besides its attributes.
#[derive(Default)]
struct Parts<'a> {
    operands: Vec<Option<Use<'a>>>,
    types: Types,
    /// The named arguments of a signature.
    arguments: Arguments<'a>,
}

fn put<T: Clone>(slots: &mut Vec<Option<T>>, index: usize, item: T) {
    slots.resize(slots.len().max(index + 1), None);
    slots[index] = Some(item);
}

/// The keywords and punctuation of a piece of literal text.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    core::iter::from_fn(move || {
        text = text.trim_start();
        let word = text
            .bytes()
            .take_while(|byte| byte.is_ascii_alphabetic() || *byte == b'_')
            .count();
        let (token, rest) = text.split_at_checked(if text.starts_with("->") {
            2
        } else {
            word.max(1)
        })?;
        text = rest;
        Some(token)
    })
}

impl<'a> Parser<'a> {
    /// Reads up to the op's region. Returns the types of the results, and the arguments that a signature names.
    pub(super) fn custom(
        &mut self,
        op: &mut Op,
        family: &Family,
    ) -> Result<(Vec<TypeId>, Arguments<'a>)> {
        let mut parts = Parts::default();
        self.pieces(op, &mut parts, family.pieces)?;
        let Parts {
            operands,
            mut types,
            arguments,
        } = parts;
        types
            .operands
            .resize(types.operands.len().max(operands.len()), None);
        // Where the storage class may be left out, it is that of the pointer's definition.
        let known = operands
            .first()
            .and_then(|&first| self.tables.terms.pointer(self.known_type(first?)?));
        types.classes.extend(known.map(|(_, class)| (0, class)));
        let inferred = types.infer(family, op, &mut self.tables.terms);
        inferred.map_err(|what| Fault::new(op.at, format!("`spirv.{}` needs {what}", op.name)))?;
        let uses: Vec<_> = operands.into_iter().flatten().collect();
        let stated: Vec<_> = types.operands.into_iter().flatten().collect();
        op.operands = self.resolve_all(op.at, &uses, &stated)?;
        Ok((types.results, arguments))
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

    fn pieces(&mut self, op: &mut Op, parts: &mut Parts<'a>, pieces: &[Piece]) -> Result<()> {
        pieces
            .iter()
            .try_for_each(|piece| self.piece(op, parts, piece))
    }

    fn piece(&mut self, op: &mut Op, parts: &mut Parts<'a>, piece: &Piece) -> Result<()> {
        let at = self.cursor.at;
        match *piece {
            Piece::Text(text) => tokens(text).try_for_each(|token| self.cursor.expect(token))?,
            Piece::Optional(group) if self.sees_group(group) => self.pieces(op, parts, group)?,
            Piece::Region => op.region = Some(Vec::new()),
            Piece::Operand(index) => put(&mut parts.operands, index, self.value_use()?),
            Piece::Operands(_) if self.cursor.sees("%") => {
                parts
                    .operands
                    .extend(self.commas(Self::value_use)?.into_iter().map(Some));
            }
            Piece::Type(Slot::Operand(index)) => put(&mut parts.types.operands, index, self.ty()?),
            Piece::Type(Slot::Operands(_)) if !self.cursor.sees(")") => {
                parts
                    .types
                    .operands
                    .extend(self.commas(Self::ty)?.into_iter().map(Some));
            }
            Piece::Type(Slot::Result) => parts.types.results.push(self.ty()?),
            Piece::Type(Slot::Results) => parts.types.results = self.commas(Self::ty)?,
            Piece::Type(Slot::Pointee) => parts.types.pointee = Some(self.ty()?),
            Piece::ResultOrUnit => parts.types.results = self.result_types()?,
            Piece::Class(index) => {
                let class = Enumeration::named("StorageClass").parse(at, &self.cursor.quoted()?)?;
                parts.types.classes.push((index, class));
            }
            Piece::Attr(_, Style::Implied) => {}
            Piece::Attr(name, style) => self.styled(op, name, style)?,
            Piece::Attrs => self.attr_dict(op)?,
            Piece::KeywordAttrs if self.cursor.eat("attributes") => self.attr_dict(op)?,
            Piece::Successor => self.successor(op)?,
            Piece::Cases => self.cases(op, parts.types.operands.first().copied().flatten())?,
            Piece::Constant => parts.types.results.push(self.constant(op)?),
            Piece::Signature => parts.arguments = self.signature(op)?,
            Piece::Wrapped => parts.types.results = self.wrapped(op)?,
            Piece::Optional(_) | Piece::Operands(_) | Piece::Type(_) | Piece::KeywordAttrs => {}
        }
        Ok(())
    }

    fn styled(&mut self, op: &mut Op, name: &'static str, style: Style) -> Result<()> {
        let at = self.cursor.at;
        let int = |this: &mut Self| this.int().map(|value| this.tables.terms.int(value));
        let attr = match style {
            Style::Word | Style::Control => Some(self.words()?),
            Style::Quoted => Some(Attr::Word(self.cursor.quoted()?)),
            Style::Symbol => Some(Attr::String(self.cursor.symbol()?)),
            Style::Ints => Some(Attr::Array(self.commas(int)?)),
            Style::List if self.cursor.sees(")") => Some(Attr::Array(Vec::new())),
            Style::List => Some(Attr::Array(self.commas(Self::attr)?)),
            Style::Int | Style::Any | Style::Angled | Style::Implied => None,
        };
        let value = match attr {
            Some(attr) => self.tables.terms.attr(attr),
            None if style == Style::Int => int(self)?,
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

    /// `^block(%a, %b : types)`.
    fn successor(&mut self, op: &mut Op) -> Result<()> {
        let (block, mut args) = (self.block_use()?, Vec::new());
        if self.cursor.eat("(") {
            let uses = self.commas(Self::value_use)?;
            self.cursor.expect(":")?;
            let (at, types) = (self.cursor.at, self.commas(Self::ty)?);
            args = self.resolve_all(at, &uses, &types)?;
            self.cursor.expect(")")?;
        }
        op.successors.push(Successor { block, args });
        Ok(())
    }

    /// `default: ^a, 1: ^b`.
    fn cases(&mut self, op: &mut Op, selector: Option<TypeId>) -> Result<()> {
        self.cursor.expect("default")?;
        let selector = selector.unwrap_or_else(|| self.tables.terms.i32());
        let mut literals = Vec::new();
        loop {
            self.cursor.expect(":")?;
            self.successor(op)?;
            if !self.cursor.eat(",") {
                break;
            }
            // A signed selector's negative cases come out of MLIR as unsigned numbers.
            let literal = self.cursor.literal()?;
            let width = self.tables.terms.width(selector).unwrap_or(64);
            let signless = self.tables.terms.ty(Type::Int(width, Sign::Signless));
            literals.push(self.bits(literal, signless)?);
        }
        if !literals.is_empty() {
            let ty = self
                .tables
                .terms
                .ty(Type::Vector(literals.len() as u32, selector));
            op.set(
                "literals",
                self.tables.terms.attr(Attr::Dense(literals, ty)),
            );
        }
        Ok(())
    }

    /// A value, then its type unless the value states it.
    fn constant(&mut self, op: &mut Op) -> Result<TypeId> {
        self.styled(op, "value", Style::Any)?;
        match op
            .attr("value")
            .and_then(|value| self.tables.terms.stated_type(value))
        {
            Some(ty) if !self.cursor.sees(":") => Ok(ty),
            _ => self.cursor.expect(":").and_then(|()| self.ty()),
        }
    }

    /// `(%a: type {attrs}, …) -> type`; a declaration may leave the names out.
    fn signature(&mut self, op: &mut Op) -> Result<Arguments<'a>> {
        let (mut arguments, mut dicts) = (Vec::new(), Vec::new());
        let inputs = self.list("(", ")", |this| {
            let name = this
                .cursor
                .sees("%")
                .then(|| this.value_use())
                .transpose()?;
            if name.is_some() {
                this.cursor.expect(":")?;
            }
            let ty = this.ty()?;
            arguments.extend(name.map(|name| (name, ty)));
            dicts.push(if this.cursor.sees("{") {
                this.attr()?
            } else {
                this.tables.terms.attr(Attr::Dict(Dict::new()))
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
        let terms = &mut self.tables.terms;
        let ty = terms.ty(Type::Function(inputs, results));
        op.set("function_type", terms.attr(Attr::Type(ty)));
        op.set("arg_attrs", terms.attr(Attr::Array(dicts)));
        Ok(arguments)
    }

    /// One op in generic form, which becomes a region that yields its result.
    fn wrapped(&mut self, op: &mut Op) -> Result<Vec<TypeId>> {
        let inner = self.wrapped_op()?;
        let types = inner
            .results
            .iter()
            .map(|&result| self.tables.type_of(result))
            .collect();
        op.location = inner.location;
        let last = Op {
            operands: inner.results.clone(),
            ..Op::new("mlir.yield")
        };
        op.region = Some(alloc::vec![Block {
            ops: alloc::vec![inner, last],
            ..Block::new(self.tables.new_block())
        }]);
        Ok(types)
    }
}
