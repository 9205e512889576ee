//! Deciding an op's custom form, which is used only if reading it back gives the same op.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::statement::{Statement, Value};
use crate::mlir::enums::Enumeration;
use crate::mlir::infer::OpTypes;
use crate::mlir::interned::{Attr, AttrId, Sign, Type, TypeId};
use crate::mlir::interner::Interner;
use crate::mlir::op::Attribute;
use crate::mlir::syntax::{Family, Piece, Slot, Style};

/// How many plans are remembered.
const KNOWN_PLANS: usize = 1024;

/// All that the plan of an op without attributes depends on.
#[derive(PartialEq, Eq, Hash)]
struct Signature {
    family: *const Family,
    result: u32,
    operands: (u32, u32, u32),
}

impl Signature {
    const ABSENT: u32 = u32::MAX;

    #[inline]
    fn of(statement: &Statement) -> Option<Self> {
        let is_small = statement.results.len() <= 1 && statement.operands.len() <= 3;
        if !is_small || !statement.op.attrs.is_empty() || statement.has_body {
            return None;
        }
        let ty = |value: Option<&Value>| value.map_or(Self::ABSENT, |value| value.ty.0);
        let operand = |index: usize| ty(statement.operands.get(index));
        Some(Self {
            family: statement.op.syntax?.family,
            result: ty(statement.results.first()),
            operands: (operand(0), operand(1), operand(2)),
        })
    }
}

/// The pieces that an op's text consists of, with its optional groups decided.
#[derive(Default)]
pub(super) struct Plan {
    pub pieces: Vec<&'static Piece>,
    /// The attributes that the pieces account for.
    pub shown: Vec<&'static str>,
    stated: OpTypes,
    /// Earlier plans that held their op. A module repeats a few signatures many times.
    known: HashMap<Signature, Vec<&'static Piece>>,
}

/// The pointee and the storage class of an operand.
pub(super) fn pointer(
    statement: &Statement,
    interner: &Interner,
    index: usize,
) -> Option<(TypeId, u32)> {
    interner.pointer(statement.operands.get(index)?.ty)
}

/// Whether leaving the attribute out says the same.
fn is_default(interner: &Interner, value: AttrId, style: Style) -> bool {
    match style {
        Style::Control => interner.enumerant(value) == Some("None"),
        Style::Ints | Style::List => matches!(&interner[value], Attr::Array(it) if it.is_empty()),
        _ => false,
    }
}

fn fits_style(interner: &Interner, value: AttrId, style: Style) -> bool {
    let is_i32 = |&attr: &AttrId| match interner[attr] {
        Attr::Scalar(_, ty) => interner[ty] == Type::Int(32, Sign::Signless),
        _ => false,
    };
    match style {
        Style::Word | Style::Control | Style::Quoted | Style::Angled => {
            interner.enumerant(value).is_some()
        }
        Style::Int => is_i32(&value),
        Style::Ints => matches!(&interner[value], Attr::Array(items) if items.iter().all(is_i32)),
        Style::Any | Style::Symbol | Style::List | Style::Implied => true,
    }
}

/// Whether the op has what a piece shows.
#[inline]
fn has(statement: &Statement, interner: &Interner, piece: &Piece) -> bool {
    match *piece {
        Piece::Operand(index) | Piece::Type(Slot::Operand(index)) => {
            index < statement.operands.len()
        }
        Piece::Type(Slot::Result) | Piece::Constant => statement.results.len() == 1,
        Piece::Class(index) => pointer(statement, interner, index)
            .is_some_and(|(_, class)| Enumeration::storage_class().spell(class).is_some()),
        Piece::Attr(name, style) => statement
            .op
            .attr(name)
            .is_some_and(|value| fits_style(interner, value, style)),
        _ => true,
    }
}

/// Whether an optional group has anything to say.
fn is_needed(statement: &Statement, interner: &Interner, group: &[Piece]) -> bool {
    if let [Piece::Text(_), Piece::Optional(only)] = group {
        return is_needed(statement, interner, only);
    }
    let says_something = |piece: &Piece| match *piece {
        Piece::Operands(from) => from < statement.operands.len(),
        Piece::Type(Slot::Results) => !statement.results.is_empty(),
        Piece::Attr(name, style) => statement
            .op
            .attr(name)
            .is_some_and(|value| !is_default(interner, value, style)),
        Piece::Region => statement.has_body,
        _ => true,
    };
    group
        .iter()
        .all(|piece| has(statement, interner, piece) && says_something(piece))
}

impl Plan {
    /// Plans the op's custom form, and tells whether that can hold it.
    pub fn make(&mut self, statement: &Statement, interner: &mut Interner) -> bool {
        self.pieces.clear();
        self.shown.clear();
        let signature = Signature::of(statement);
        if let Some(pieces) = signature.as_ref().and_then(|it| self.known.get(it)) {
            self.pieces.extend(pieces);
            return true;
        }
        let fits = self.try_make(statement, interner).is_some();
        if let Some(signature) = signature.filter(|_| fits && self.known.len() < KNOWN_PLANS) {
            self.known.insert(signature, self.pieces.clone());
        }
        fits
    }

    fn choose(
        &mut self,
        statement: &Statement,
        interner: &Interner,
        pieces: &'static [Piece],
    ) -> Option<()> {
        for piece in pieces {
            match *piece {
                Piece::Optional(group) if is_needed(statement, interner, group) => {
                    self.choose(statement, interner, group)?;
                }
                Piece::Optional(group) => {
                    let default = |piece: &Piece| match *piece {
                        Piece::Attr(name, style) => {
                            is_default(interner, statement.op.attr(name)?, style).then_some(name)
                        }
                        _ => None,
                    };
                    self.shown.extend(group.iter().filter_map(default));
                }
                _ if !has(statement, interner, piece) => return None,
                _ => self.pieces.push(piece),
            }
            match *piece {
                Piece::Attr(name, _) => self.shown.push(name),
                Piece::Cases => self.shown.push("literals"),
                Piece::Constant => self.shown.push("value"),
                Piece::Signature => self.shown.extend(["function_type", "arg_attrs"]),
                _ => {}
            }
        }
        Some(())
    }

    fn try_make(&mut self, statement: &Statement, interner: &mut Interner) -> Option<()> {
        let op = &statement.op;
        let operands = &statement.operands;
        let results = &statement.results;
        let family = op.syntax?.family;
        self.choose(statement, interner, family.pieces)?;
        let stated = &mut self.stated;
        stated.clear();
        stated.operands.resize(operands.len(), None);
        let mut listed = 0;
        let mut has_dict = false;
        for piece in &self.pieces {
            match **piece {
                Piece::Operand(_) => listed += 1,
                Piece::Operands(from) => listed += operands.len().saturating_sub(from),
                Piece::Type(Slot::Operand(index)) => {
                    stated.operands[index] = Some(operands[index].ty)
                }
                Piece::Type(Slot::Operands(from)) => {
                    for (stated, operand) in stated.operands.iter_mut().zip(operands).skip(from) {
                        *stated = Some(operand.ty);
                    }
                }
                Piece::Type(Slot::Pointee) => {
                    stated.pointee = Some(pointer(statement, interner, 0)?.0)
                }
                Piece::Type(_) | Piece::ResultOrUnit | Piece::Constant | Piece::Wrapped => {
                    stated
                        .results
                        .extend(results.iter().map(|result| result.ty));
                }
                Piece::Class(index) => stated
                    .classes
                    .push((index, pointer(statement, interner, index)?.1)),
                Piece::Attrs | Piece::KeywordAttrs => has_dict = true,
                _ => {}
            }
        }
        stated.infer(family, op, interner).ok()?;
        // A pointer of which only the storage class is stated has the type of its definition.
        if let (Some(first @ None), [(0, _), ..]) =
            (stated.operands.first_mut(), &stated.classes[..])
        {
            *first = Some(operands[0].ty);
        }
        let stated_operands = stated.operands.iter().copied();
        let is_shown = |attr: &Attribute| self.shown.contains(&&*attr.name);
        let fits = listed == operands.len()
            && stated_operands.eq(operands.iter().map(|it| Some(it.ty)))
            && stated.results.iter().eq(results.iter().map(|it| &it.ty))
            && (has_dict || op.attrs.iter().all(is_shown));
        fits.then_some(())
    }
}
