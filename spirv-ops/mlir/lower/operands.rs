//! Lowering an op's operands and attributes to an instruction's words, as the grammar orders them.
//!
//! In a function, ids are SSA operands and the rest are named attributes. Everywhere else one list
//! holds all.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::lowerer::{Lowerer, require};
use crate::mlir::enums::Enumeration;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::float::Float;
use crate::mlir::instruction::{self, Operand};
use crate::mlir::interned::{Attr, AttrId, Type, TypeId};
use crate::mlir::op::Op;
use crate::mlir::syntax::{Form, Syntax};
use crate::spec::walk::{Expected, Next, spec_op};
use crate::spec::{Count, Import, OpInfo, Opcode, OperandKind, Role, Trait};

/// An instruction being put together.
pub(super) struct Encoding {
    /// The core instruction.
    pub info: &'static OpInfo,
    /// The instruction whose operands are expected: the extended one, if there is one.
    shape: Option<&'static OpInfo>,
    expected: Expected,
    /// The words after the result.
    pub words: Vec<u32>,
    /// The attributes that have become operands.
    pub used: Vec<Cow<'static, str>>,
}

impl Encoding {
    fn new(info: &'static OpInfo) -> Self {
        let mut expected = Expected::new(info);
        expected.by_ref().take(info.defines.words()).for_each(drop);
        Self {
            info,
            shape: Some(info),
            expected,
            words: Vec::new(),
            used: Vec::new(),
        }
    }

    pub fn opcode(&self) -> Opcode {
        Opcode::new(self.info.opcode)
    }
}

/// The ids that an op in a function has for its instruction.
pub(super) struct Ids<'i> {
    pub values: &'i [u32],
    pub labels: &'i [u32],
    pub result: Option<TypeId>,
}

impl Lowerer<'_> {
    /// Finds the op's instruction. For an extended one, it also imports the set.
    pub(super) fn begin(&mut self, op: &Op) -> Result<Encoding> {
        let info = op
            .info
            .ok_or_else(|| self.fault(format!("unknown op `spirv.{}`", op.name)))?;
        let core = if info.set().is_some() {
            Opcode::ExtInst
        } else {
            Opcode::new(info.opcode)
        };
        let is_structure = matches!(
            core,
            Opcode::Function
                | Opcode::FunctionParameter
                | Opcode::FunctionEnd
                | Opcode::Label
                | Opcode::Phi
        );
        let Some(mut encoding) = core
            .info()
            .filter(|core| !is_structure && !core.is(Trait::Type))
            .map(Encoding::new)
        else {
            return Err(self.fault(format!("{core} is not written as an op")));
        };
        if !core.is_ext_inst() {
            return Ok(encoding);
        }
        let (name, number) = match info.set() {
            Some(set) => (set.name().into(), info.number()),
            None => self.extended_instruction(op, &mut encoding)?,
        };
        let import = Import::named(&name);
        encoding.shape = import.set.and_then(|set| set.op(number));
        encoding.expected.by_ref().take(2).for_each(drop);
        if !encoding.expected.enter_extended(import, encoding.shape) {
            return Err(self.fault(format!("unknown instruction {number} of the set `{name}`")));
        }
        let set = self.import(&self.string_words(name.as_bytes())?)?;
        encoding.words.extend([set, number]);
        Ok(encoding)
    }

    fn extended_instruction(&self, op: &Op, encoding: &mut Encoding) -> Result<(String, u32)> {
        encoding.used.extend(["set".into(), "instruction".into()]);
        let set = require(op, "set")?;
        let instruction = require(op, "instruction")?;
        let text = |attr| match &self.interner[attr] {
            Attr::String(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
            _ => None,
        };
        let name =
            text(set.value).ok_or_else(|| Fault::new(set.at, "expected the name of a set"))?;
        let by_name = || {
            let set = Import::named(&name).set?;
            Some(set.named(&text(instruction.value)?)?.number())
        };
        let number = self.interner.word(instruction.value).or_else(by_name);
        let number = number.ok_or_else(|| {
            Fault::new(instruction.at, format!("`{name}` has no such instruction"))
        })?;
        Ok((name, number))
    }

    /// Writes one operand that is given as an attribute.
    fn encode(
        &mut self,
        expected: &mut Expected,
        kind: OperandKind,
        attr: AttrId,
        out: &mut Vec<u32>,
    ) -> Result<()> {
        let word = match (kind, &self.interner[attr]) {
            (OperandKind::Id(_), _) => self.operand(attr)?,
            (OperandKind::String, _) => {
                return self.text_words(attr).map(|words| out.extend(words));
            }
            (OperandKind::Float, &Attr::Scalar(bits, ty))
                if self.interner[ty] == Type::Float(Float::F32) =>
            {
                bits as u32
            }
            (OperandKind::Float, _) => return Err(self.fault("expected an `f32`")),
            (OperandKind::Enum(kind), _) => {
                let value = Enumeration::of(kind.info()).read(self.at, &self.interner, attr)?;
                expected.enter_enumerant(kind.info(), value);
                value
            }
            (OperandKind::SpecOpcode, Attr::String(name)) => {
                let info = instruction::named(&String::from_utf8_lossy(name))
                    .filter(|info| info.set().is_none());
                let info = info.and_then(|info| spec_op(info.number()).ok());
                let info = info
                    .ok_or_else(|| self.fault("expected the name of an op that gives a value"))?;
                expected.enter_op(info);
                info.number()
            }
            _ => self.word(attr)?,
        };
        out.push(word);
        Ok(())
    }

    /// Writes all that `expected` asks for from one list.
    pub(super) fn listed(
        &mut self,
        expected: &mut Expected,
        of: &str,
        list: &[AttrId],
        out: &mut Vec<u32>,
    ) -> Result<()> {
        for &attr in list {
            let next = expected
                .next()
                .ok_or_else(|| self.fault(format!("too many operands for {of}")))?;
            self.encode(expected, next.kind, attr, out)?;
        }
        match expected.next() {
            Some(Next {
                required: true,
                name,
                ..
            }) => Err(self.fault(format!("{of} needs the operand `{name}`"))),
            _ => Ok(()),
        }
    }

    pub(super) fn listed_operands(
        &mut self,
        info: &'static OpInfo,
        list: &[AttrId],
    ) -> Result<Vec<u32>> {
        let mut encoding = Encoding::new(info);
        self.finish_listed(&mut encoding, list)
            .map(|()| encoding.words)
    }

    pub(super) fn finish_listed(&mut self, encoding: &mut Encoding, list: &[AttrId]) -> Result<()> {
        let name = encoding.shape.unwrap_or(encoding.info).name();
        self.listed(&mut encoding.expected, name, list, &mut encoding.words)
    }

    /// Takes an attribute of `op` for an operand.
    fn take(
        &mut self,
        op: &Op,
        encoding: &mut Encoding,
        name: impl Into<Cow<'static, str>>,
    ) -> Option<AttrId> {
        let name = name.into();
        let attr = op.attribute(&name)?;
        encoding.used.push(name);
        self.at = attr.at;
        Some(attr.value)
    }

    /// Writes the operands of an op in a function.
    pub(super) fn finish_named(
        &mut self,
        op: &Op,
        encoding: &mut Encoding,
        ids: &Ids<'_>,
    ) -> Result<()> {
        let syntax = op.syntax.or_else(|| encoding.shape.and_then(Syntax::of));
        // Most ops have just so many values.
        if let Some(shape) = encoding.shape
            && instruction::takes_only_values(syntax, shape)
            && shape.operands().len() == ids.values.len()
            && ids.labels.is_empty()
        {
            encoding.words.extend(ids.values);
            return Ok(());
        }
        let mut values = ids.values.iter().copied();
        let mut labels = ids.labels.iter().copied();
        let mut current = None;
        // The attributes that are still to be written for the current operand.
        let mut queue = Vec::new().into_iter();
        while let Some(next) = encoding.expected.next() {
            let operand = next
                .index
                .map(|index| Operand::new(syntax, index.into(), next.name));
            if let Some(operand) = operand.filter(|_| next.index != current) {
                if queue.len() > 0 {
                    break;
                }
                current = next.index;
                if !matches!(next.kind, OperandKind::Id(role) if operand.is_value(role)) {
                    queue = self
                        .attributes_for(op, encoding, operand, next, ids.result)?
                        .into_iter();
                }
            }
            let id = match next.kind {
                OperandKind::Id(Role::Block) => labels.next(),
                OperandKind::Id(_) if operand.is_none() || queue.len() == 0 => values.next(),
                _ => match queue.next() {
                    Some(attr) => {
                        self.encode_named(encoding, operand, next.kind, attr)?;
                        continue;
                    }
                    None => None,
                },
            };
            match id {
                Some(id) => encoding.words.push(id),
                None if next.required => {
                    let name = operand.map_or(next.name, |operand| operand.name);
                    let message = format!("`spirv.{}` lacks its operand `{name}`", op.name);
                    return Err(Fault::new(op.at, message));
                }
                None => break,
            }
        }
        self.at = op.at;
        if values.len() + labels.len() + queue.len() > 0 {
            return Err(self.fault(format!("too many operands for `spirv.{}`", op.name)));
        }
        Ok(())
    }

    /// As [`Self::encode`], where an enumerant may also stand for the id of a constant.
    fn encode_named(
        &mut self,
        encoding: &mut Encoding,
        operand: Option<Operand>,
        kind: OperandKind,
        attr: AttrId,
    ) -> Result<()> {
        if let OperandKind::Id(role) = kind
            && let Some(kind) = operand.and_then(|operand| operand.constant_kind(role))
        {
            let value = kind.read(self.at, &self.interner, attr)?;
            encoding.words.push(self.int(value)?);
            return Ok(());
        }
        self.encode(&mut encoding.expected, kind, attr, &mut encoding.words)
    }

    /// What `op` says of an operand: its value or values, then an enumerant's literal parameters.
    fn attributes_for(
        &mut self,
        op: &Op,
        encoding: &mut Encoding,
        operand: Operand,
        next: Next,
        result: Option<TypeId>,
    ) -> Result<Vec<AttrId>> {
        let place = encoding.shape.zip(next.index);
        let is_list =
            place.is_some_and(|(it, at)| it.operands()[usize::from(at)].count() == Count::Any);
        let mut attrs = match self.take(op, encoding, operand.name) {
            Some(list) if is_list => self.interner.items(list),
            Some(only) => alloc::vec![only],
            None if operand.form() == Form::Class => {
                let pointer = result.and_then(|ty| self.interner.pointer(ty));
                let (_, class) = pointer
                    .ok_or_else(|| self.fault(format!("`spirv.{}` gives a pointer", op.name)))?;
                alloc::vec![self.interner.int(class)]
            }
            None => return self.stand_in(op, encoding, operand, next),
        };
        if let OperandKind::Enum(_) = next.kind {
            let only = operand.parameter();
            attrs.extend(only.and_then(|name| self.take(op, encoding, name)));
            if let Some(list) = self.take(op, encoding, operand.parameters()) {
                attrs.extend(self.interner.items(list));
            }
        }
        Ok(attrs)
    }

    /// What is written for an operand that `op` leaves out: an empty mask, if a later one is given.
    fn stand_in(
        &mut self,
        op: &Op,
        encoding: &Encoding,
        operand: Operand,
        next: Next,
    ) -> Result<Vec<AttrId>> {
        if let Some(attr) = operand.parameter().and_then(|name| op.attribute(name)) {
            let message = format!("`{}` needs the attribute `{}`", attr.name, operand.name);
            return Err(Fault::new(attr.at, message));
        }
        let is_mask = matches!(next.kind, OperandKind::Enum(kind) if kind.info().is_mask());
        let place = encoding.shape.zip(next.index);
        let Some((shape, index)) = place.filter(|_| is_mask && !next.required) else {
            return Ok(Vec::new());
        };
        let mut later = shape
            .operands()
            .iter()
            .enumerate()
            .skip(usize::from(index) + 1);
        let is_followed = later.any(|(at, it)| {
            op.attr(Operand::new(op.syntax, at, it.name()).name)
                .is_some()
        });
        Ok(Vec::from_iter(is_followed.then(|| self.interner.int(0))))
    }
}
