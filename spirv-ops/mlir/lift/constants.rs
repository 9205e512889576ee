//! Lifting ids to attributes: constants, strings, types and symbols.

use alloc::format;
use alloc::vec::Vec;

use super::Lifter;
use super::source::{Instruction, Source};
use crate::mlir::ast::{Op, Value};
use crate::mlir::fault::Result;
use crate::mlir::terms::{Attr, AttrId, Type, TypeId, truncate};
use crate::spec::number::literal_bits;
use crate::spec::words::string_bytes;
use crate::spec::{Opcode, Trait};

/// The most scalars that a null array or a tensor's shared rows are spelled out to for MLIR's sake.
const SPELLED_OUT: usize = 1024;
/// The most parts that a struct or matrix constant is constructed from, for the same reason.
const CONSTRUCTED_PARTS: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Constant {
    /// Without the type, unless the attribute has it anyway.
    value: AttrId,
    ty: TypeId,
    decorations: Option<AttrId>,
}

/// Whether the instruction is written as an attribute where it is used.
pub(super) fn is_plain(instruction: Instruction<'_>) -> bool {
    matches!(
        instruction.opcode(),
        Opcode::Constant
            | Opcode::ConstantTrue
            | Opcode::ConstantFalse
            | Opcode::ConstantNull
            | Opcode::ConstantComposite
            | Opcode::ConstantCompositeReplicateEXT
            | Opcode::Undef
    )
}

/// Whether the instruction would be mistaken for a constant that is written as constructed from its parts.
pub(super) fn constructs_aggregate(source: &Source<'_>, instruction: Instruction<'_>) -> bool {
    instruction.opcode() == Opcode::CompositeConstruct
        && source
            .definition(instruction.words[1])
            .is_none_or(|ty| ty.opcode() != Opcode::TypeVector)
        && instruction
            .operands()
            .iter()
            .all(|&id| source.definition(id).is_some_and(is_plain))
}

impl<'m> Lifter<'_, 'm> {
    pub(super) fn string(&mut self, instruction: Instruction<'m>) -> AttrId {
        let entry = self.strings.entry(instruction.words[1]);
        *entry.or_insert_with(|| {
            self.tables
                .terms
                .string(string_bytes(instruction.operands()))
        })
    }

    /// An attribute that stands for an id without any context.
    pub(super) fn operand(&mut self, id: u32) -> Result<AttrId> {
        if let Some(name) = self.symbols.get(&id) {
            return Ok(self.tables.terms.attr(Attr::Symbol(name.clone())));
        }
        match self.definition(id)? {
            instruction if instruction.info.is(Trait::Type) => self.type_attr(id),
            instruction if instruction.opcode() == Opcode::String => Ok(self.string(instruction)),
            instruction if is_plain(instruction) => self
                .constant(instruction)
                .map(|constant| self.typed(&constant)),
            _ => Err(self.fault(format!("a reference to %{id} from here"))),
        }
    }

    pub(super) fn typed(
        &mut self,
        &Constant {
            value,
            ty,
            decorations,
        }: &Constant,
    ) -> AttrId {
        let terms = self.terms();
        if decorations.is_none() && terms.stated_type(value) == Some(ty) {
            return value;
        }
        let parts: Vec<_> = [value, terms.attr(Attr::Type(ty))]
            .into_iter()
            .chain(decorations)
            .collect();
        terms.dialect("constant", &parts)
    }

    /// As [`Self::operand`], but without the type where the reader expects it.
    fn part(&mut self, id: u32, expected: Option<TypeId>) -> Result<AttrId> {
        let instruction = self.definition(id)?;
        match is_plain(instruction)
            .then(|| self.constant(instruction))
            .transpose()?
        {
            Some(Constant {
                value,
                ty,
                decorations: None,
            }) if Some(ty) == expected => Ok(value),
            _ => self.operand(id),
        }
    }

    pub(super) fn initializer(&mut self, id: u32, pointer: u32) -> Result<AttrId> {
        // Workgroup memory may start as null, but not as zero.
        if self.definition(id)?.opcode() == Opcode::ConstantNull && self.source.notes(id).is_empty()
        {
            return Ok(self.terms().dialect("null", &[]));
        }
        let pointer = self.ty(pointer)?;
        self.part(
            id,
            self.tables
                .terms
                .pointer(pointer)
                .map(|(pointee, _)| pointee),
        )
    }

    fn constant(&mut self, instruction: Instruction<'m>) -> Result<Constant> {
        let (ty, id) = (instruction.words[1], instruction.words[2]);
        if let Some(&constant) = self.constants.get(&id) {
            return Ok(constant);
        }
        let constant = self.nested(|this| {
            let ty = this.ty(ty)?;
            let value = match instruction.opcode() {
                Opcode::Undef => this.terms().dialect("undef", &[]),
                Opcode::ConstantNull => this
                    .zero(ty, SPELLED_OUT)
                    .unwrap_or_else(|| this.terms().dialect("null", &[])),
                Opcode::ConstantComposite | Opcode::ConstantCompositeReplicateEXT => {
                    this.composite(instruction, ty)?
                }
                _ => this.scalar(instruction)?.value,
            };
            let decorations = Some(this.decorations(id)?).filter(|dict| !dict.is_empty());
            Ok(Constant {
                value,
                ty,
                decorations: decorations.map(|dict| this.terms().attr(Attr::Dict(dict))),
            })
        })?;
        self.constants.insert(id, constant);
        Ok(constant)
    }

    /// A boolean or a number, without its decorations.
    pub(super) fn scalar(&mut self, instruction: Instruction<'m>) -> Result<Constant> {
        let (ty, words) = (self.ty(instruction.words[1])?, instruction.operands());
        let is_true = matches!(
            instruction.opcode(),
            Opcode::ConstantTrue | Opcode::SpecConstantTrue
        );
        let terms = &mut self.tables.terms;
        let value = match (terms.width(ty), words) {
            (_, []) if terms[ty] == Type::Bool => terms.attr(Attr::Scalar(is_true.into(), ty)),
            (_, []) => return Err(self.fault("true or false of a type other than a plain boolean")),
            (Some(width), _) => terms.attr(Attr::Scalar(
                truncate(literal_bits(words) as u64, width),
                ty,
            )),
            (None, _) => {
                let words: Vec<_> = words.iter().map(|&word| terms.int(word)).collect();
                terms.dialect("words", &words)
            }
        };
        Ok(Constant {
            value,
            ty,
            decorations: None,
        })
    }

    /// Null as MLIR can write it, in at most `room` parts.
    fn zero(&mut self, ty: TypeId, room: usize) -> Option<AttrId> {
        let terms = self.terms();
        let attr = match terms[ty] {
            Type::Vector(_, scalar)
            | Type::CoopMatrix {
                element: scalar, ..
            } => terms
                .width(scalar)
                .map(|_| Attr::Dense(alloc::vec![0], ty))?,
            Type::Array { element, .. } => {
                let length = terms
                    .length(ty)
                    .filter(|length| (1..=room).contains(length))?;
                Attr::Array(alloc::vec![self.zero(element, room / length.max(2))?; length])
            }
            _ => terms.width(ty).map(|_| Attr::Scalar(0, ty))?,
        };
        Some(self.terms().attr(attr))
    }

    fn composite(&mut self, instruction: Instruction<'m>, ty: TypeId) -> Result<AttrId> {
        let mut parts = Vec::new();
        for (index, &id) in instruction.operands().iter().enumerate() {
            let expected = self.terms().element(ty, index);
            parts.push(self.part(id, expected)?);
        }
        if instruction.opcode() == Opcode::ConstantCompositeReplicateEXT {
            return Ok(self.terms().dialect("replicate", &parts));
        }
        let attr = self
            .dense(&parts, ty)
            .map_or(Attr::Array(parts), |values| Attr::Dense(values, ty));
        Ok(self.terms().attr(attr))
    }

    /// The scalars of a vector, cooperative matrix or tensor whose parts are all plain numbers.
    fn dense(&mut self, parts: &[AttrId], ty: TypeId) -> Option<Vec<u64>> {
        let terms = self.terms();
        let ((shape, _), element) = (terms.shape(ty)?, terms.element(ty, 0)?);
        if terms.length(ty) != Some(parts.len()) {
            return None;
        }
        let row = shape[1..].iter().fold(1usize, |count, &length| {
            count.saturating_mul(length as usize)
        });
        let mut values = Vec::new();
        for &part in parts {
            match terms[part] {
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

    /// The ops that construct a constant which MLIR has no attribute for, the last giving the whole.
    pub(super) fn constructed(&mut self, value: AttrId, ty: TypeId) -> Option<Vec<Op>> {
        let (mut ops, mut room) = (Vec::new(), CONSTRUCTED_PARTS);
        if !self.needs_constructing(ty) {
            return None;
        }
        self.construct(value, ty, &mut ops, &mut room).map(|_| ops)
    }

    /// Whether it is a struct or a matrix, or an array of those.
    fn needs_constructing(&self, ty: TypeId) -> bool {
        let terms = &self.tables.terms;
        let element = |&ty: &TypeId| {
            if let Type::Array { element, .. } = terms[ty] {
                Some(element)
            } else {
                None
            }
        };
        core::iter::successors(Some(ty), element)
            .take(CONSTRUCTED_PARTS)
            .last()
            .is_some_and(|ty| terms.is_aggregate(ty))
    }

    fn construct(
        &mut self,
        value: AttrId,
        ty: TypeId,
        ops: &mut Vec<Op>,
        room: &mut usize,
    ) -> Option<Value> {
        let is_null = self.terms().values_of(value, "null").is_some();
        let mut op = Op::new("Constant");
        if self.needs_constructing(ty) {
            let length = self.terms().length(ty)?;
            *room = room.checked_sub(length.max(1))?;
            let parts = if is_null {
                alloc::vec![value; length]
            } else {
                self.terms().items(value)
            };
            if parts.len() != length
                || !is_null && !matches!(self.tables.terms[value], Attr::Array(_))
            {
                return None;
            }
            op = Op::new("CompositeConstruct");
            for (index, part) in parts.into_iter().enumerate() {
                let element = self.terms().element(ty, index)?;
                op.operands.push(self.construct(part, element, ops, room)?);
            }
        } else if is_null {
            op.set("value", self.zero(ty, SPELLED_OUT)?);
        } else if matches!(self.tables.terms[value], Attr::Array(_))
            || self.terms().stated_type(value) == Some(ty)
        {
            op.set("value", value);
        } else {
            return None;
        }
        let result = self.tables.new_value(ty);
        ops.push(Op {
            results: alloc::vec![result],
            ..op
        });
        Some(result)
    }

    /// The op that gives a constant or an undefined value.
    pub(super) fn constant_op(&mut self, instruction: Instruction<'m>) -> Result<Op> {
        let Constant { value, ty, .. } = self.constant(instruction)?;
        let (name, value) = match (
            instruction.opcode(),
            self.terms().values_of(value, "replicate").as_deref(),
        ) {
            (Opcode::Undef, _) => ("Undef", None),
            (_, Some(&[part])) => {
                // MLIR writes only the innermost of parts that are repeated in turn.
                let terms = &self.tables.terms;
                let inner = core::iter::successors(Some(part), |&part| {
                    terms.values_of(part, "replicate")?.pop()
                })
                .last();
                (
                    "EXT.ConstantCompositeReplicate",
                    inner
                        .filter(|&inner| terms.stated_type(inner).is_some())
                        .or(Some(part)),
                )
            }
            _ => ("Constant", Some(value)),
        };
        let mut op = Op {
            results: alloc::vec![self.tables.new_value(ty)],
            ..Op::new(name)
        };
        value.inspect(|&value| op.set("value", value));
        self.decorate(&mut op, instruction.words[2], None)
            .map(|()| op)
    }
}
