//! Lifting an op's operands and decorations to attributes, as the grammar describes them.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::lifter::Lifter;
use super::survey::info;
use crate::analysis::Applied;
use crate::mlir::enums::{Enumeration, snake};
use crate::mlir::fault::Result;
use crate::mlir::float::Float;
use crate::mlir::instruction::{
    Operand, decoration_keys, decorator, is_spelled, plain_decorator, short_name, takes_only_values,
};
use crate::mlir::interned::{Attr, AttrId, Dict, Sign, Type};
use crate::mlir::op::Op;
use crate::mlir::syntax::Form;
use crate::spec::walk::{Slot, spec_op};
use crate::spec::words::string_bytes;
use crate::spec::{Count, DecorationKind, OpInfo, Opcode, OperandKind, Role};
use crate::{Block, Id, OpRef, Value};

/// The decorations that are properties of MLIR's ops at module level.
const PROPERTIES: [&str; 5] = [
    "binding",
    "built_in",
    "descriptor_set",
    "linkage_attributes",
    "location",
];

/// How an instruction starts as an op.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    /// The grammar's entry for its operands.
    pub shape: Option<&'static OpInfo>,
    /// How many operands the op's name and attributes have told.
    pub told: usize,
}

/// The ids among an op's operands.
#[derive(Default)]
pub(super) struct Ids {
    pub values: Vec<Id>,
    pub labels: Vec<Block>,
}

/// One operand of the grammar, with its repetitions and parameters.
#[derive(Default)]
struct Group {
    operand: Option<(u8, Operand)>,
    own: Vec<AttrId>,
    parameters: Vec<AttrId>,
}

/// The name of a decoration's attribute.
fn decoration_name(kind: DecorationKind) -> String {
    let name = Enumeration::decoration().spell(kind.get());
    name.map_or_else(|| kind.get().to_string(), |name| snake(&name))
}

/// The operands after the result, but for the first `skipped`.
fn slots(op: OpRef, skipped: usize) -> impl Iterator<Item = Slot> {
    op.slots()
        .skip(op.info().map_or(0, |info| info.defines.words()) + skipped)
}

impl<'s> Lifter<'s> {
    /// Makes `op` the one for the instruction, so far without its operands.
    #[inline]
    pub(super) fn begin(
        &mut self,
        op: &mut Op<'static>,
        instruction: OpRef<'s>,
    ) -> Result<Opening> {
        let info = info(instruction)?;
        op.reset(info);
        if instruction.opcode().is_ext_inst() {
            return self.begin_extended(op, instruction);
        }
        Ok(Opening {
            shape: Some(info),
            told: 0,
        })
    }

    fn begin_extended(&mut self, op: &mut Op<'static>, instruction: OpRef<'s>) -> Result<Opening> {
        let shape = instruction.extended_info();
        let opening = Opening { shape, told: 2 };
        if let Some(shape) = shape
            && instruction.opcode() == Opcode::ExtInst
            && is_spelled(shape)
        {
            op.reset(shape);
            return Ok(opening);
        }
        let mut words = instruction.operands().map(|operand| operand.words()[0]);
        if let (Some(set), Some(number)) = (words.next().map(Id), words.next()) {
            op.annotate("set", self.string(set, self.definition(set)?));
            let name = match shape {
                Some(shape) => self.interner.string(short_name(shape)),
                None => self.interner.int(number),
            };
            op.annotate("instruction", name);
        }
        Ok(opening)
    }

    fn attribute(&mut self, instruction: OpRef<'s>, slot: Slot) -> Result<AttrId> {
        let words = &instruction.words()[slot.at..];
        let word = words[0];
        let interner = &mut self.interner;
        Ok(match slot.kind {
            OperandKind::Id(_) => self.operand(Id(word))?,
            OperandKind::String => interner.string(string_bytes(words)),
            OperandKind::Enum(kind) => Enumeration::of(kind.info()).attr(interner, word),
            OperandKind::SpecOpcode => interner.string(spec_op(word).map_or("", short_name)),
            OperandKind::Float => {
                let ty = interner.ty(Type::Float(Float::F32));
                interner.attr(Attr::Scalar(word.into(), ty))
            }
            _ => interner.int(word),
        })
    }

    /// Every operand as an attribute, but for the first `skipped`.
    pub(super) fn listed(&mut self, instruction: OpRef<'s>, skipped: usize) -> Result<Vec<AttrId>> {
        slots(instruction, skipped)
            .map(|slot| self.attribute(instruction, slot))
            .collect()
    }

    /// Collects the ids, and makes the other operands named attributes.
    #[inline]
    pub(super) fn named(
        &mut self,
        op: &mut Op<'static>,
        opening: Opening,
        instruction: OpRef<'s>,
        ids: &mut Ids,
    ) -> Result<()> {
        let is_simple = |shape| takes_only_values(op.syntax, shape);
        if opening.shape.is_some_and(is_simple) {
            let words = &instruction.operand_words()[opening.told..];
            ids.values.extend(words.iter().copied().map(Id));
            return Ok(());
        }
        self.sort_operands(op, opening, instruction, ids)
    }

    fn sort_operands(
        &mut self,
        op: &mut Op<'static>,
        opening: Opening,
        instruction: OpRef<'s>,
        ids: &mut Ids,
    ) -> Result<()> {
        let mut group = Group::default();
        for slot in slots(instruction, opening.told) {
            if let Some(index) = slot.index
                && group.operand.is_none_or(|(current, _)| current != index)
            {
                self.end_group(op, opening, &mut group);
                group.operand = Some((index, Operand::new(op.syntax, index.into(), slot.name)));
            }
            let word = instruction.words()[slot.at];
            let operand = slot.index.and(group.operand).map(|(_, operand)| operand);
            match (slot.kind, operand) {
                (OperandKind::Id(Role::Block), _) => ids.labels.push(Block(word)),
                (OperandKind::Id(role), Some(operand)) if operand.is_value(role) => {
                    ids.values.push(Id(word))
                }
                (OperandKind::Id(role), Some(operand)) if operand.form() != Form::Id => {
                    match operand
                        .constant_kind(role)
                        .zip(self.survey.plain_i32(Value(word)))
                    {
                        Some((kind, value)) => group.own.push(kind.attr(&mut self.interner, value)),
                        None => ids.values.push(Id(word)),
                    }
                }
                (OperandKind::Id(_), None) => ids.values.push(Id(word)),
                (_, Some(operand)) if operand.form() == Form::Class && !operand.is_declared() => {}
                (_, Some(_)) => group.own.push(self.attribute(instruction, slot)?),
                (_, None) => group.parameters.push(self.attribute(instruction, slot)?),
            }
        }
        self.end_group(op, opening, &mut group);
        Ok(())
    }

    #[inline]
    fn end_group(&mut self, op: &mut Op<'static>, opening: Opening, group: &mut Group) {
        let Some((index, operand)) = group.operand else {
            return;
        };
        if let Some(&first) = group.own.first() {
            let declared = opening
                .shape
                .and_then(|shape| shape.operands().get(usize::from(index)));
            let is_list = declared.is_some_and(|it| it.count() == Count::Any);
            let own = core::mem::take(&mut group.own);
            let value = if is_list {
                self.interner.array(own)
            } else {
                first
            };
            op.add(operand.name, value, operand.is_declared());
        }
        match (&group.parameters[..], operand.parameter()) {
            ([], _) => {}
            (&[only], Some(name)) => op.set(name, only),
            (all, _) => op.annotate(operand.parameters(), self.interner.array(all.into())),
        }
        group.parameters.clear();
    }

    /// The parameters of a decoration, as the value of its attribute.
    pub(super) fn decoration_value(&mut self, applied: &Applied<'s>) -> Result<AttrId> {
        let first = applied.op.words().len() - applied.parameters.len();
        let slots: Vec<_> = applied.op.slots().filter(|slot| slot.at >= first).collect();
        let parameters = slots.iter().map(|&slot| self.attribute(applied.op, slot));
        let parameters = parameters.collect::<Result<Vec<_>>>()?;
        let interner = &mut self.interner;
        let is_number =
            |slot: &Slot| matches!(slot.kind, OperandKind::Enum(_) | OperandKind::Integer);
        let value = match (&parameters[..], decoration_keys(applied.kind)) {
            ([], _) => interner.attr(Attr::Unit),
            // MLIR takes only numbers on members, and a string for a built-in.
            ([_], _) if applied.member.is_some() && slots.iter().all(is_number) => {
                let ty = interner.ty(Type::Int(64, Sign::Signless));
                interner.attr(Attr::Scalar(
                    applied.literal().unwrap_or_default().into(),
                    ty,
                ))
            }
            (&[only], _) => match interner.enumerant(only) {
                Some(name) if applied.kind == DecorationKind::BuiltIn => {
                    interner.string(name.to_string())
                }
                _ => only,
            },
            (&[first, second], Some(keys)) => self.keyed(applied.kind, keys, first, second),
            _ => interner.array(parameters),
        };
        let opcode = plain_decorator(applied.op.opcode());
        if opcode == decorator(applied.kind).0 {
            return Ok(value);
        }
        let opcode = self.interner.string(opcode.to_string());
        Ok(self.interner.dialect("via", &[opcode, value]))
    }

    /// Linkage or a cache control, each in the shape that MLIR has for it.
    fn keyed(
        &mut self,
        kind: DecorationKind,
        keys: [&str; 2],
        mut first: AttrId,
        mut second: AttrId,
    ) -> AttrId {
        let interner = &mut self.interner;
        if let Some(level) = interner.word(first) {
            first = interner.attr(Attr::Word(level.to_string()));
        }
        if let Some(name) = interner.enumerant(second) {
            second = interner.attr(Attr::Word(name.into()));
            if kind == DecorationKind::LinkageAttributes {
                second = interner.dialect("", &[second]);
            }
        }
        let entries = keys.map(String::from).into_iter().zip([first, second]);
        interner.attr(Attr::Dialect(decoration_name(kind), entries.collect()))
    }

    pub(super) fn decorations(&mut self, id: Id) -> Result<Dict> {
        let mut dict = Dict::new();
        let all = self.survey.decorations_of(id);
        for same in all.chunk_by(|a, b| a.kind == b.kind) {
            if same.iter().any(|applied| applied.member.is_some()) {
                return Err(self.fault(format!(
                    "a member decoration of %{}, which is no struct",
                    id.0
                )));
            }
            let kind = same[0].kind;
            let values = same
                .iter()
                .map(|it| self.decoration_value(it))
                .collect::<Result<Vec<_>>>()?;
            let is_list =
                decoration_keys(kind).is_some() && kind != DecorationKind::LinkageAttributes;
            let value = match values[..] {
                _ if is_list => self.interner.array(values),
                [only] => only,
                _ => self.interner.dialect("each", &values),
            };
            dict.push((decoration_name(kind), value));
        }
        Ok(dict)
    }

    /// Adds the id's decorations. One named like an operand of `shape` gets the dialect's prefix.
    pub(super) fn decorate(
        &mut self,
        op: &mut Op<'static>,
        id: Id,
        shape: Option<&OpInfo>,
    ) -> Result<()> {
        for (name, value) in self.decorations(id)? {
            let mut operands = shape.map_or(&[][..], OpInfo::operands).iter().enumerate();
            let collides = operands.any(|(index, it)| {
                let operand = Operand::new(op.syntax, index, it.name());
                operand.name == name || operand.parameter() == Some(&name)
            });
            let inherent =
                PROPERTIES.contains(&&*name) && op.syntax.is_some_and(|it| it.shows("sym_name"));
            let prefix = if collides { "spirv." } else { "" };
            op.add(format!("{prefix}{name}"), value, inherent);
        }
        Ok(())
    }

    /// MLIR has one attribute for a parameter's one decoration, and wants a prefix on any other.
    pub(super) fn parameter_decorations(&mut self, id: Id) -> Result<AttrId> {
        let dict = match self.survey.decorations_of(id)[..] {
            [only] if only.parameters.is_empty() && only.op.opcode() == Opcode::Decorate => {
                alloc::vec![(
                    "spirv.decoration".into(),
                    self.enumerant("Decoration", only.kind.get())
                )]
            }
            _ => {
                let prefixed = |(name, value)| (format!("spirv.{name}"), value);
                self.decorations(id)?.into_iter().map(prefixed).collect()
            }
        };
        Ok(self.interner.attr(Attr::Dict(dict)))
    }
}
