//! Lifting an instruction's operands and decorations to attributes, as the grammar describes them.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::Lifter;
use super::source::{Instruction, Note};
use super::types::plain_i32;
use crate::mlir::ast::{Attribute, Op};
use crate::mlir::enums::{Enumeration, snake};
use crate::mlir::fault::Result;
use crate::mlir::float::Float;
use crate::mlir::instruction::{self, Operand, decoration_keys, decorator, short_name};
use crate::mlir::syntax::Form;
use crate::mlir::terms::{Attr, AttrId, Dict, Type};
use crate::spec::walk::{Context, Slot, spec_op};
use crate::spec::words::string_bytes;
use crate::spec::{Count, DecorationKind, OpInfo, Opcode, OperandKind, Role};

/// The decorations that are properties of MLIR's ops at module level.
const PROPERTIES: [&str; 5] = [
    "binding",
    "built_in",
    "descriptor_set",
    "linkage_attributes",
    "location",
];

/// An op whose operands and successors are still ids.
pub(super) struct Draft {
    pub op: Op,
    pub values: Vec<u32>,
    pub labels: Vec<u32>,
}

impl<'m> Lifter<'_, 'm> {
    /// An empty op for the instruction, the grammar's entry for its operands, and those operands.
    pub(super) fn begin(
        &mut self,
        instruction: Instruction<'m>,
    ) -> Result<(Op, Option<&'static OpInfo>, Vec<Slot>)> {
        let slots = self.source.slots(instruction);
        let mut op = instruction::op_for(instruction.info).unwrap_or_default();
        let (&[set, number, ..], true) =
            (instruction.operands(), instruction.opcode().is_ext_inst())
        else {
            return Ok((op, Some(instruction.info), slots.collect()));
        };
        let shape = self
            .source
            .import(set)
            .and_then(|import| import.set?.op(number));
        match shape
            .filter(|_| instruction.opcode() == Opcode::ExtInst)
            .and_then(instruction::op_for)
        {
            Some(own) => op = own,
            None => {
                op.annotate("set", self.string(self.definition(set)?));
                let terms = self.terms();
                op.annotate(
                    "instruction",
                    if let Some(shape) = shape {
                        terms.string(shape.name())
                    } else {
                        terms.int(number)
                    },
                );
            }
        }
        Ok((op, shape, slots.skip(2).collect()))
    }

    fn attribute(&mut self, instruction: Instruction<'m>, slot: Slot) -> Result<AttrId> {
        let (word, terms) = (instruction.words[slot.at], &mut self.tables.terms);
        Ok(match slot.kind {
            OperandKind::Id(_) => self.operand(word)?,
            OperandKind::String => terms.string(string_bytes(&instruction.words[slot.at..])),
            OperandKind::Enum(kind) => Enumeration::of(kind.info()).attr(terms, word),
            OperandKind::SpecOpcode => terms.string(spec_op(word).map_or("", short_name)),
            OperandKind::Float => {
                let ty = terms.ty(Type::Float(Float::F32));
                terms.attr(Attr::Scalar(word.into(), ty))
            }
            _ => terms.int(word),
        })
    }

    /// Every operand as an attribute.
    pub(super) fn listed(
        &mut self,
        instruction: Instruction<'m>,
        slots: Vec<Slot>,
    ) -> Result<Vec<AttrId>> {
        slots
            .into_iter()
            .map(|slot| self.attribute(instruction, slot))
            .collect()
    }

    /// Ids as SSA operands and successors, the rest as named attributes.
    pub(super) fn named(
        &mut self,
        op: Op,
        instruction: Instruction<'m>,
        shape: Option<&OpInfo>,
        slots: &[Slot],
    ) -> Result<Draft> {
        let mut draft = Draft {
            op,
            values: Vec::new(),
            labels: Vec::new(),
        };
        let mut current = None;
        let starts_no_operand = |first: &Slot, next: &Slot| {
            current = first.index.or(current);
            next.index.is_none() || next.index == current
        };
        for group in slots.chunk_by(starts_no_operand) {
            let index = group[0].index.map_or(usize::MAX, usize::from);
            let operand = Operand::new(draft.op.syntax, index, group[0].name);
            let is_list = shape
                .and_then(|it| it.operands().get(index))
                .is_some_and(|it| it.count() == Count::Any);
            self.named_operand(&mut draft, instruction, operand, is_list, group)?;
        }
        Ok(draft)
    }

    /// `group` is one operand of the grammar, with its repetitions and parameters.
    fn named_operand(
        &mut self,
        draft: &mut Draft,
        instruction: Instruction<'m>,
        operand: Operand,
        is_list: bool,
        group: &[Slot],
    ) -> Result<()> {
        let (mut own, mut parameters) = (Vec::new(), Vec::new());
        for &slot in group {
            let word = instruction.words[slot.at];
            match (slot.kind, slot.index) {
                (OperandKind::Id(Role::Block), _) => draft.labels.push(word),
                (OperandKind::Id(role), Some(_)) if operand.form() != Form::Id => {
                    match operand
                        .constant_kind(role)
                        .and_then(|kind| Some((kind, plain_i32(self.source, word)?)))
                    {
                        Some((kind, value)) => own.push(kind.attr(self.terms(), value)),
                        None => draft.values.push(word),
                    }
                }
                (OperandKind::Id(_), None) => draft.values.push(word),
                (_, Some(_)) if operand.form() == Form::Class && !operand.declared => {}
                (_, Some(_)) => own.push(self.attribute(instruction, slot)?),
                (_, None) => parameters.push(self.attribute(instruction, slot)?),
            }
        }
        if let Some(&first) = own.first() {
            let value = if is_list { self.array(own) } else { first };
            draft.op.attrs.push(Attribute {
                name: operand.name.into(),
                value,
                inherent: operand.declared,
                at: 0,
            });
        }
        match (operand.parameter(), &parameters[..]) {
            (_, []) => {}
            (Some(name), &[only]) => draft.op.set(name, only),
            _ => draft
                .op
                .annotate(operand.parameters(), self.array(parameters)),
        }
        Ok(())
    }

    /// The parameters of a decoration, as the value of its attribute.
    pub(super) fn note_value(&mut self, note: &Note<'m>) -> Result<AttrId> {
        let first = note.instruction.words.len() - note.parameters.len();
        let slots: Vec<_> = self
            .source
            .slots(note.instruction)
            .filter(|slot| slot.at >= first)
            .collect();
        let is_enumerant = matches!(
            slots[..],
            [Slot {
                kind: OperandKind::Enum(_),
                ..
            }]
        );
        let parameters = self.listed(note.instruction, slots)?;
        let terms = &mut self.tables.terms;
        let value = match (&parameters[..], decoration_keys(note.kind)) {
            ([], _) => terms.attr(Attr::Unit),
            // MLIR takes only numbers on members, and a string for a built-in.
            _ if is_enumerant && note.member.is_some() => terms.int(note.parameters[0]),
            (&[only], _) => match terms
                .enumerant(only)
                .filter(|_| note.kind == DecorationKind::BuiltIn)
            {
                Some(name) => terms.string(name.to_string()),
                None => only,
            },
            (&[first, second], Some(keys)) => self.keyed(note.kind, keys, first, second),
            _ => terms.attr(Attr::Array(parameters)),
        };
        if note.opcode == decorator(note.kind).0 {
            return Ok(value);
        }
        let opcode = self.terms().string(note.opcode.to_string());
        Ok(self.terms().dialect("via", &[opcode, value]))
    }

    /// Linkage or a cache control, each in the shape that MLIR has for it.
    fn keyed(
        &mut self,
        kind: DecorationKind,
        keys: [&str; 2],
        mut first: AttrId,
        mut second: AttrId,
    ) -> AttrId {
        let terms = self.terms();
        if let Some(level) = terms.word(first) {
            first = terms.attr(Attr::Word(level.to_string()));
        }
        if let Some(name) = terms.enumerant(second) {
            second = terms.attr(Attr::Word(name.into()));
            if kind == DecorationKind::LinkageAttributes {
                second = terms.dialect("", &[second]);
            }
        }
        let entries = keys
            .into_iter()
            .map(String::from)
            .zip([first, second])
            .collect();
        terms.attr(Attr::Dialect(
            snake(kind.name().unwrap_or_default()),
            entries,
        ))
    }

    pub(super) fn decorations(&mut self, id: u32) -> Result<Dict> {
        let mut dict = Dict::new();
        for notes in self.source.notes(id).chunk_by(|a, b| a.kind == b.kind) {
            if notes.iter().any(|note| note.member.is_some()) {
                return Err(self.fault(format!("a member decoration of %{id}, which is no struct")));
            }
            let (kind, values) = (
                notes[0].kind,
                notes
                    .iter()
                    .map(|note| self.note_value(note))
                    .collect::<Result<Vec<_>>>()?,
            );
            let value = match values[..] {
                _ if decoration_keys(kind).is_some()
                    && kind != DecorationKind::LinkageAttributes =>
                {
                    self.array(values)
                }
                [only] => only,
                _ => self.terms().dialect("each", &values),
            };
            let name = Enumeration::named("Decoration").spell(kind.get());
            dict.push((
                name.map_or_else(|| kind.get().to_string(), |name| snake(&name)),
                value,
            ));
        }
        Ok(dict)
    }

    /// Adds the id's decorations. One that is named like an operand of `shape` gets the dialect's prefix.
    pub(super) fn decorate(&mut self, op: &mut Op, id: u32, shape: Option<&OpInfo>) -> Result<()> {
        for (name, value) in self.decorations(id)? {
            let mut operands = shape.map_or(&[][..], OpInfo::operands).iter().enumerate();
            let collides = operands.any(|(index, it)| {
                let operand = Operand::new(op.syntax, index, it.name());
                operand.name == name || operand.parameter() == Some(&name)
            });
            let inherent =
                op.syntax.is_some_and(|it| it.shows("sym_name")) && PROPERTIES.contains(&&*name);
            let name = if collides {
                format!("spirv.{name}")
            } else {
                name
            };
            op.attrs.push(Attribute {
                name: name.into(),
                value,
                inherent,
                at: 0,
            });
        }
        Ok(())
    }

    /// MLIR has one attribute for a parameter's one decoration, and wants a prefix on any other.
    pub(super) fn parameter_decorations(&mut self, id: u32) -> Result<AttrId> {
        let dict = match self.source.notes(id) {
            [only] if only.parameters.is_empty() && only.opcode == Opcode::Decorate => {
                alloc::vec![(
                    "spirv.decoration".into(),
                    self.enumerant("Decoration", only.kind.get())
                )]
            }
            _ => self
                .decorations(id)?
                .into_iter()
                .map(|(name, value)| (format!("spirv.{name}"), value))
                .collect(),
        };
        Ok(self.terms().attr(Attr::Dict(dict)))
    }
}
