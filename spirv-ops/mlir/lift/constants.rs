//! Lifting ids to attributes: constants, strings, types and symbols.

use alloc::format;
use alloc::vec::Vec;

use super::lifter::Lifter;
use super::survey::is_plain;
use crate::analysis::Ty;
use crate::mlir::fault::Result;
use crate::mlir::interned::{Attr, AttrId, Constant, Type, TypeId, truncate};
use crate::mlir::op::Op;
use crate::spec::number::literal_bits;
use crate::spec::{Opcode, Trait};
use crate::{self as ir, Id, OpRef, Value};

/// The most scalars that a null array or a tensor's shared rows are spelled out to for MLIR's sake.
const SPELLED_OUT: usize = 1024;
/// The most parts that a struct or matrix constant is constructed from, for the same reason.
const CONSTRUCTED_PARTS: usize = 64;
/// The most scalars that a null array among those parts is spelled out to, as it has no alias.
const SPELLED_IN_PART: usize = 64;
/// The most words of decorations that are repeated at each use of a constant.
const REPEATED_DECORATION_WORDS: usize = 32;

/// One op of those that construct a constant, after the ops for its parts.
pub(super) enum Construction {
    Constant(AttrId, TypeId),
    /// From so many of the latest results.
    Composite(usize, TypeId),
}

impl<'s> Lifter<'s> {
    /// An attribute that stands for an id without any context.
    pub(super) fn operand(&mut self, id: Id) -> Result<AttrId> {
        if let Some(&symbol) = self.symbols.get(&id) {
            return Ok(symbol);
        }
        if let Some(&number) = self.survey.anchors.get(&id) {
            let number = self.interner.int(number);
            return Ok(self.interner.dialect("anchor", &[number]));
        }
        let op = self.definition(id)?;
        match op.opcode() {
            _ if op.is(Trait::Type) => self.type_attr(ir::Type(id.0)),
            _ if is_plain(op) => self
                .constant(id)
                .map(|constant| self.interner.typed(constant)),
            Opcode::String => Ok(self.string(id, op)),
            Opcode::ExtInstImport => {
                let name = self.string(id, op);
                Ok(self.interner.dialect("import", &[name]))
            }
            _ => Err(self.fault(format!("a reference to %{} from here", id.0))),
        }
    }

    pub(super) fn operands(&mut self, ids: impl Iterator<Item = Value>) -> Result<AttrId> {
        let items = ids
            .map(|id| self.operand(id.into()))
            .collect::<Result<_>>()?;
        Ok(self.interner.array(items))
    }

    /// As [`Self::operand`], but without the type where the reader expects it.
    fn part(&mut self, id: Id, expected: Option<TypeId>) -> Result<AttrId> {
        if is_plain(self.definition(id)?)
            && let constant = self.constant(id)?
            && constant.decorations.is_none()
            && Some(constant.ty) == expected
        {
            return Ok(constant.value);
        }
        self.operand(id)
    }

    pub(super) fn initializer(&mut self, id: Id, pointer: ir::Type) -> Result<AttrId> {
        // Workgroup memory may start as null, but not as zero.
        if self.definition(id)?.opcode() == Opcode::ConstantNull && !self.survey.is_decorated(id) {
            return Ok(self.interner.dialect("null", &[]));
        }
        let pointer = self.ty(pointer)?;
        let pointee = self.interner.pointer(pointer).map(|(pointee, _)| pointee);
        self.part(id, pointee)
    }

    /// The type of an op's result, which is `none` if it has no type.
    #[inline]
    pub(super) fn result_type(&mut self, op: OpRef) -> Result<TypeId> {
        match op.result_type().filter(|_| op.opcode() != Opcode::Function) {
            Some(ty) => self.ty(ty),
            None => Ok(self.interner.ty(Type::Void)),
        }
    }

    pub(super) fn constant(&mut self, id: Id) -> Result<Constant> {
        let op = self.definition(id)?;
        if op.opcode() == Opcode::Constant && !self.survey.is_decorated(id) {
            return self.scalar(op);
        }
        if let Some(&constant) = self.constants.get(&id) {
            return Ok(constant);
        }
        let constant = self.nested(|this| {
            let ty = this.result_type(op)?;
            let value = match op.opcode() {
                Opcode::Undef => this.interner.dialect("undef", &[]),
                Opcode::ConstantNull => {
                    let zero = this.zero(ty, SPELLED_OUT);
                    zero.unwrap_or_else(|| this.interner.dialect("null", &[]))
                }
                Opcode::ConstantComposite | Opcode::ConstantCompositeReplicateEXT => {
                    this.composite(op, ty)?
                }
                _ => this.scalar(op)?.value,
            };
            let dict = Some(this.decorations(id)?).filter(|dict| !dict.is_empty());
            let decorations = dict.map(|dict| this.interner.attr(Attr::Dict(dict)));
            Ok(Constant {
                value,
                ty,
                decorations,
            })
        })?;
        self.constants.insert(id, constant);
        Ok(constant)
    }

    /// A boolean or a number, without its decorations.
    pub(super) fn scalar(&mut self, op: OpRef) -> Result<Constant> {
        let ty = self.result_type(op)?;
        let is_true = matches!(op.opcode(), Opcode::ConstantTrue | Opcode::SpecConstantTrue);
        let interner = &mut self.interner;
        let literal = op.operands().next().map(|operand| operand.words());
        let value = match (interner.width(ty), literal) {
            (_, None) if interner[ty] == Type::Bool => {
                interner.attr(Attr::Scalar(is_true.into(), ty))
            }
            (_, None) => {
                return Err(self.fault("true or false of a type other than a plain boolean"));
            }
            (Some(width), Some(words)) => interner.attr(Attr::Scalar(
                truncate(literal_bits(words) as u64, width),
                ty,
            )),
            (None, Some(words)) => {
                let words: Vec<_> = words.iter().map(|&word| interner.int(word)).collect();
                interner.dialect("words", &words)
            }
        };
        Ok(Constant::plain(value, ty))
    }

    /// Null as MLIR can write it, in at most `room` parts.
    fn zero(&mut self, ty: TypeId, room: usize) -> Option<AttrId> {
        let interner = &mut self.interner;
        let attr = match interner[ty] {
            Type::ArmTensor(Some(ref shape), _) if shape.contains(&0) => return None,
            Type::Vector(_, scalar)
            | Type::ArmTensor(Some(_), scalar)
            | Type::CoopMatrix {
                element: scalar, ..
            } => interner
                .width(scalar)
                .map(|_| Attr::Dense(alloc::vec![0], ty))?,
            Type::Array { element, .. } => {
                let length = interner
                    .length(ty)
                    .filter(|length| (1..=room).contains(length))?;
                Attr::Array(alloc::vec![self.zero(element, room / length.max(2))?; length])
            }
            _ => interner.width(ty).map(|_| Attr::Scalar(0, ty))?,
        };
        Some(self.interner.attr(attr))
    }

    /// The parts of a composite constant, and whether those of its continuations are among them.
    /// They are unless the first instruction is complete without them.
    pub(super) fn constituents(&self, op: OpRef<'s>) -> (Vec<Value>, bool) {
        let own = op.operands().count();
        let ty = op.result_type().map(|ty| Ty::new(self.survey.module, ty));
        let is_complete = ty.and_then(|ty| ty.count()) == Some(own as u32);
        let count = if is_complete { own } else { usize::MAX };
        let parts = op.continued_ids().take(count).map(Value);
        (parts.collect(), !is_complete)
    }

    fn composite(&mut self, op: OpRef<'s>, ty: TypeId) -> Result<AttrId> {
        let mut parts = Vec::new();
        for (index, id) in self.constituents(op).0.into_iter().enumerate() {
            let expected = self.interner.element(ty, index);
            parts.push(self.part(id.into(), expected)?);
        }
        if op.opcode() == Opcode::ConstantCompositeReplicateEXT {
            return Ok(self.interner.dialect("replicate", &parts));
        }
        let values = self.dense(&parts, ty);
        Ok(self
            .interner
            .attr(values.map_or(Attr::Array(parts), |it| Attr::Dense(it, ty))))
    }

    /// The scalars of a vector, cooperative matrix or tensor whose parts are all plain numbers.
    fn dense(&mut self, parts: &[AttrId], ty: TypeId) -> Option<Vec<u64>> {
        let interner = &mut self.interner;
        let (shape, _) = interner.shape(ty)?;
        let element = interner.element(ty, 0)?;
        if interner.length(ty) != Some(parts.len()) {
            return None;
        }
        let row = shape[1..].iter().fold(1usize, |count, &length| {
            count.saturating_mul(length as usize)
        });
        let mut values = Vec::new();
        for &part in parts {
            match interner[part] {
                Attr::Scalar(bits, own) if own == element => values.push(bits),
                Attr::Dense(ref own, of)
                    if of == element && row.saturating_mul(parts.len()) <= SPELLED_OUT =>
                {
                    values.extend(own.iter().cycle().take(row));
                }
                _ => return None,
            }
        }
        if values.iter().all(|&value| value == values[0]) {
            values.truncate(1);
        }
        Some(values)
    }

    /// The ops that construct a constant which MLIR has no attribute for, the whole coming last.
    pub(super) fn construction(&mut self, id: Id) -> Result<Option<Vec<Construction>>> {
        let whole = self.constant(id)?;
        if whole.decorations.is_some() || !self.needs_constructing(whole.ty) {
            return Ok(None);
        }
        let mut ops = Vec::new();
        let mut room = CONSTRUCTED_PARTS;
        let done = self.construct(whole.value, whole.ty, &mut ops, &mut room);
        Ok(done.map(|()| ops))
    }

    /// Whether it is a struct or a matrix, or an array of those.
    fn needs_constructing(&self, ty: TypeId) -> bool {
        let element = |&ty: &TypeId| match self.interner[ty] {
            Type::Array { element, .. } => Some(element),
            _ => None,
        };
        let innermost = core::iter::successors(Some(ty), element)
            .take(CONSTRUCTED_PARTS)
            .last();
        innermost.is_some_and(|ty| self.interner.is_aggregate(ty))
    }

    fn construct(
        &mut self,
        value: AttrId,
        ty: TypeId,
        ops: &mut Vec<Construction>,
        room: &mut usize,
    ) -> Option<()> {
        let is_null = self.interner.values_of(value, "null").is_some();
        let is_list = matches!(self.interner[value], Attr::Array(_));
        if !self.needs_constructing(ty) {
            let is_spelled = is_list || self.interner.stated_type(value) == Some(ty);
            let value = if is_null {
                self.zero(ty, SPELLED_IN_PART)?
            } else {
                is_spelled.then_some(value)?
            };
            ops.push(Construction::Constant(value, ty));
            return Some(());
        }
        let length = self.interner.length(ty)?;
        *room = room.checked_sub(length.max(1))?;
        let parts = if is_null {
            alloc::vec![value; length]
        } else {
            self.interner.items(value)
        };
        if parts.len() != length || !is_null && !is_list {
            return None;
        }
        for (index, part) in parts.into_iter().enumerate() {
            let element = self.interner.element(ty, index)?;
            self.construct(part, element, ops, room)?;
        }
        ops.push(Construction::Composite(length, ty));
        Some(())
    }

    /// Whether a constant's decorations are too long to repeat, so that its attribute holds them.
    pub(super) fn has_long_decorations(&self, id: Id) -> bool {
        let mut words = 0;
        self.survey.decorations.of(id).any(|applied| {
            words += 1 + applied.parameters.len();
            words > REPEATED_DECORATION_WORDS
        })
    }

    /// The op that gives a constant or an undefined value, and its type.
    pub(super) fn constant_op(&mut self, id: Id) -> Result<(Op<'static>, TypeId)> {
        let constant = self.constant(id)?;
        let interner = &self.interner;
        let mut op = Op::new("Constant");
        if constant.decorations.is_some() && self.has_long_decorations(id) {
            op.set("value", self.interner.typed(constant));
            return Ok((op, constant.ty));
        }
        if let Some(&[part]) = interner.values_of(constant.value, "replicate").as_deref() {
            // MLIR writes only the innermost of parts that are repeated in turn.
            let inner = |&part: &AttrId| interner.values_of(part, "replicate")?.pop();
            let innermost = core::iter::successors(Some(part), inner).last();
            op = Op::new("EXT.ConstantCompositeReplicate");
            let typed = innermost.filter(|&it| interner.stated_type(it).is_some());
            op.set("value", typed.unwrap_or(part));
        } else if interner.values_of(constant.value, "undef").is_some() {
            op = Op::new("Undef");
        } else {
            op.set("value", constant.value);
        }
        if constant.decorations.is_some() {
            self.decorate(&mut op, id, None)?;
        }
        Ok((op, constant.ty))
    }
}
