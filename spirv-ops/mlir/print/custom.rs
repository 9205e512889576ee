//! Writing an op's custom form by its declared syntax.
//!
//! The custom form is used only if reading it back gives the same op; otherwise the generic form is.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Printer, put, terms};
use crate::mlir::ast::{Op, Successor};
use crate::mlir::enums::Enumeration;
use crate::mlir::fault::Result;
use crate::mlir::syntax::{Piece, Slot, Style, Types};
use crate::mlir::terms::{Attr, AttrId, Sign, Type, TypeId};

/// The pieces that an op's text consists of, with its optional groups decided.
#[derive(Default)]
pub(super) struct Plan {
    pieces: Vec<&'static Piece>,
    /// The attributes that the pieces account for.
    shown: Vec<&'static str>,
}

impl Plan {
    pub fn has_region(&self) -> bool {
        matches!(self.pieces.last(), Some(Piece::Region))
    }
}

impl Printer<'_> {
    fn pointer(&self, op: &Op, index: usize) -> Option<(TypeId, u32)> {
        self.tables
            .terms
            .pointer(self.tables.type_of(*op.operands.get(index)?))
    }

    /// Whether leaving the attribute out says the same.
    fn is_default(&self, value: AttrId, style: Style) -> bool {
        let terms = &self.tables.terms;
        match style {
            Style::Control => terms.enumerant(value) == Some("None"),
            Style::Ints | Style::List => terms[value] == Attr::Array(Vec::new()),
            _ => false,
        }
    }

    /// Whether the op has what a piece shows.
    fn has(&self, op: &Op, piece: &Piece) -> bool {
        let terms = &self.tables.terms;
        let is_i32 = |&attr: &AttrId| matches!(terms[attr], Attr::Scalar(_, ty) if terms[ty] == Type::Int(32, Sign::Signless));
        match *piece {
            Piece::Operand(index) | Piece::Type(Slot::Operand(index)) => index < op.operands.len(),
            Piece::Type(Slot::Result) | Piece::Constant => op.results.len() == 1,
            Piece::Class(index) => self
                .pointer(op, index)
                .is_some_and(|(_, class)| storage_class(class).is_some()),
            Piece::Attr(name, style) => op.attr(name).is_some_and(|value| match style {
                Style::Word | Style::Control | Style::Quoted | Style::Angled => {
                    terms.enumerant(value).is_some()
                }
                Style::Int => is_i32(&value),
                Style::Ints => {
                    matches!(&terms[value], Attr::Array(items) if items.iter().all(is_i32))
                }
                Style::Any | Style::Symbol | Style::List | Style::Implied => true,
            }),
            _ => true,
        }
    }

    /// Whether a piece of an optional group has anything to say.
    fn is_needed(&self, op: &Op, piece: &Piece) -> bool {
        self.has(op, piece)
            && match *piece {
                Piece::Operands(from) => from < op.operands.len(),
                Piece::Type(Slot::Results) => !op.results.is_empty(),
                Piece::Attr(name, style) => op
                    .attr(name)
                    .is_some_and(|value| !self.is_default(value, style)),
                Piece::Region => !op.blocks().is_empty(),
                _ => true,
            }
    }

    fn is_group_needed(&self, op: &Op, group: &[Piece]) -> bool {
        match group {
            [Piece::Text(_), Piece::Optional(only)] => self.is_group_needed(op, only),
            _ => group.iter().all(|piece| self.is_needed(op, piece)),
        }
    }

    fn choose(&self, op: &Op, pieces: &'static [Piece], plan: &mut Plan) -> Option<()> {
        for piece in pieces {
            match *piece {
                Piece::Optional(group) if self.is_group_needed(op, group) => {
                    self.choose(op, group, plan)?;
                }
                Piece::Optional(group) => {
                    plan.shown
                        .extend(group.iter().filter_map(|piece| match *piece {
                            Piece::Attr(name, style) if self.is_default(op.attr(name)?, style) => {
                                Some(name)
                            }
                            _ => None,
                        }))
                }
                _ if !self.has(op, piece) => return None,
                _ => plan.pieces.push(piece),
            }
            match *piece {
                Piece::Attr(name, _) => plan.shown.push(name),
                Piece::Cases => plan.shown.push("literals"),
                Piece::Constant => plan.shown.push("value"),
                Piece::Signature => plan.shown.extend(["function_type", "arg_attrs"]),
                _ => {}
            }
        }
        Some(())
    }

    /// How to write the op in its custom form, if that can hold it.
    pub(super) fn plan(&mut self, op: &Op) -> Option<Plan> {
        let (family, mut plan) = (op.syntax?.family, Plan::default());
        self.choose(op, family.pieces, &mut plan)?;
        let (operands, results) = (self.types_of(&op.operands), self.types_of(&op.results));
        let mut stated = Types {
            operands: alloc::vec![None; operands.len()],
            ..Types::default()
        };
        let (mut listed, mut has_dict) = (0, false);
        for piece in &plan.pieces {
            match **piece {
                Piece::Operand(_) => listed += 1,
                Piece::Operands(from) => listed += operands.len().saturating_sub(from),
                Piece::Type(Slot::Operand(index)) => stated.operands[index] = Some(operands[index]),
                Piece::Type(Slot::Operands(from)) => {
                    (from..operands.len())
                        .for_each(|index| stated.operands[index] = Some(operands[index]));
                }
                Piece::Type(Slot::Pointee) => stated.pointee = Some(self.pointer(op, 0)?.0),
                Piece::Type(_) | Piece::ResultOrUnit | Piece::Constant | Piece::Wrapped => {
                    stated.results.clone_from(&results);
                }
                Piece::Class(index) => stated.classes.push((index, self.pointer(op, index)?.1)),
                Piece::Attrs | Piece::KeywordAttrs => has_dict = true,
                _ => {}
            }
        }
        stated.infer(family, op, &mut self.tables.terms).ok()?;
        let fits = listed == operands.len()
            && stated
                .operands
                .into_iter()
                .eq(operands.into_iter().map(Some))
            && stated.results == results
            && (has_dict
                || op
                    .attrs
                    .iter()
                    .all(|attr| plan.shown.contains(&&*attr.name)));
        fits.then_some(plan)
    }

    /// Writes the op up to its region.
    pub(super) fn custom(&mut self, op: &Op, plan: &Plan) -> Result<()> {
        put!(self.out, "spirv.{}", op.name);
        let mut successors = op.successors.iter();
        let others = || {
            op.attrs
                .iter()
                .filter(|attr| !plan.shown.contains(&&*attr.name))
        };
        for &piece in &plan.pieces {
            match piece {
                Piece::Attrs => self.dict(" ", others(), "")?,
                Piece::KeywordAttrs => self.dict(" attributes ", others(), "")?,
                Piece::Successor => successors
                    .next()
                    .map_or(Ok(()), |successor| self.successor(successor))?,
                _ => self.piece(op, piece)?,
            }
        }
        Ok(())
    }

    fn piece(&mut self, op: &Op, piece: &Piece) -> Result<()> {
        let from = |index: usize| op.operands.get(index..).unwrap_or_default();
        match *piece {
            Piece::Text(text) => self.out.push_str(text),
            Piece::Operand(index) => self.name(op.operands[index], ""),
            Piece::Operands(index) => self.values(from(index), ""),
            Piece::Type(Slot::Operand(index)) => self.value_types(&op.operands[index..=index])?,
            Piece::Type(Slot::Operands(index)) => self.value_types(from(index))?,
            Piece::Type(Slot::Result | Slot::Results) => self.value_types(&op.results)?,
            Piece::Type(Slot::Pointee) => self
                .pointer(op, 0)
                .map_or(Ok(()), |(pointee, _)| self.ty(pointee))?,
            Piece::Class(index) => {
                let class = self
                    .pointer(op, index)
                    .and_then(|(_, class)| storage_class(class));
                put!(self.out, "\"{}\"", class.unwrap_or_default());
            }
            Piece::ResultOrUnit => {
                let results = self.types_of(&op.results);
                self.speller
                    .results(&mut self.out, &self.tables.terms, &results)?;
            }
            Piece::Attr(name, style) => op
                .attr(name)
                .map_or(Ok(()), |value| self.styled(value, style))?,
            Piece::Constant => op
                .attr("value")
                .map_or(Ok(()), |value| self.constant(op, value))?,
            Piece::Cases => self.cases(op)?,
            Piece::Signature => self.signature(op)?,
            Piece::Wrapped => {
                for inner in op.blocks().iter().flat_map(|block| block.ops.first()) {
                    self.generic_head(inner)?;
                    self.generic_tail(inner)?;
                }
            }
            Piece::Optional(_)
            | Piece::Region
            | Piece::Attrs
            | Piece::KeywordAttrs
            | Piece::Successor => {}
        }
        Ok(())
    }

    fn styled(&mut self, value: AttrId, style: Style) -> Result<()> {
        let (terms, out) = (&self.tables.terms, &mut self.out);
        let word = terms.enumerant(value).unwrap_or_default();
        match (style, &terms[value]) {
            (Style::Implied, _) => {}
            (Style::Word | Style::Control, _) => out.push_str(word),
            (Style::Quoted, _) => put!(out, "\"{word}\""),
            (Style::Angled, _) => put!(out, "<{word}>"),
            (Style::Symbol, Attr::String(name)) => {
                out.push('@');
                terms::name(out, name);
            }
            (Style::Int | Style::Ints, _) => {
                self.speller
                    .commas(out, terms.items(value), |_, out, item| {
                        put!(out, "{}", terms.word(item).unwrap_or_default() as i32);
                        Ok(())
                    })?
            }
            (Style::List, Attr::Array(items)) => self.speller.attrs(out, terms, items)?,
            _ => self.attr(value)?,
        }
        Ok(())
    }

    fn constant(&mut self, op: &Op, value: AttrId) -> Result<()> {
        self.attr(value)?;
        if self.tables.terms.stated_type(value).is_none() {
            self.out.push_str(" : ");
            self.value_types(&op.results)?;
        }
        Ok(())
    }

    fn successor(&mut self, successor: &Successor) -> Result<()> {
        self.label(successor.block);
        if !successor.args.is_empty() {
            self.out.push('(');
            self.values(&successor.args, "");
            self.out.push_str(" : ");
            self.value_types(&successor.args)?;
            self.out.push(')');
        }
        Ok(())
    }

    fn cases(&mut self, op: &Op) -> Result<()> {
        let literals = match op
            .attr("literals")
            .map(|literals| &self.tables.terms[literals])
        {
            Some(Attr::Dense(literals, _)) => literals.clone(),
            _ => Vec::new(),
        };
        let selector = self.tables.type_of(op.operands[0]);
        for (literal, successor) in [None]
            .into_iter()
            .chain(literals.into_iter().map(Some))
            .zip(&op.successors)
        {
            self.out
                .push_str(if literal.is_some() { ",\n" } else { "\n" });
            self.start_line(self.indent + 1);
            match literal {
                Some(bits) => terms::literal(&mut self.out, &self.tables.terms, bits, selector),
                None => self.out.push_str("default"),
            }
            self.out.push_str(": ");
            self.successor(successor)?;
        }
        self.out.push('\n');
        self.start_line(self.indent);
        Ok(())
    }

    fn signature(&mut self, op: &Op) -> Result<()> {
        let terms = &self.tables.terms;
        let Some(&Attr::Type(ty)) = op.attr("function_type").map(|ty| &terms[ty]) else {
            return Ok(());
        };
        let Type::Function(inputs, results) = terms[ty].clone() else {
            return Ok(());
        };
        let dicts = op
            .attr("arg_attrs")
            .map(|dicts| terms.items(dicts))
            .unwrap_or_default();
        self.out.push('(');
        for (index, ty) in inputs.into_iter().enumerate() {
            self.out.push_str(if index == 0 { "" } else { ", " });
            if let Some(&argument) = op.blocks().first().and_then(|entry| entry.args.get(index)) {
                self.name(argument, "arg");
                self.out.push_str(": ");
            }
            self.ty(ty)?;
            let terms = &self.tables.terms;
            if let Some(Attr::Dict(dict)) = dicts.get(index).map(|&dict| &terms[dict])
                && !dict.is_empty()
            {
                self.out.push(' ');
                self.speller.dict(
                    &mut self.out,
                    terms,
                    dict.iter().map(|(name, value)| (name.as_str(), *value)),
                )?;
            }
        }
        self.out.push(')');
        if !results.is_empty() {
            self.out.push_str(" -> ");
            self.speller
                .results(&mut self.out, &self.tables.terms, &results)?;
        }
        Ok(())
    }
}

fn storage_class(class: u32) -> Option<String> {
    Enumeration::named("StorageClass").spell(class)
}
