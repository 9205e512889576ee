//! Lowering attributes that stand for ids: constants, strings, types and symbols.

use alloc::format;
use alloc::vec::Vec;

use super::Lowerer;
use super::decorations::Decorations;
use crate::limits::MAX_INSTRUCTION_WORDS;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::print::describe;
use crate::mlir::terms::{Attr, AttrId, Sign, Type, TypeId, sign_extend};
use crate::spec::Opcode;

impl Lowerer<'_> {
    pub(super) fn int(&mut self, value: u32) -> Result<u32> {
        let attr = self.terms.int(value);
        self.operand(attr)
    }

    /// The parts of `#spirv.constant<value, type, {decorations}>`.
    pub(super) fn typed_constant(&self, attr: AttrId) -> Option<(AttrId, TypeId, Option<AttrId>)> {
        if let Some(ty) = self.terms.stated_type(attr) {
            return Some((attr, ty, None));
        }
        let parts = self
            .terms
            .values_of(attr, "constant")
            .filter(|parts| matches!(parts.len(), 2 | 3))?;
        let Attr::Type(ty) = self.terms[parts[1]] else {
            return None;
        };
        Some((parts[0], ty, parts.get(2).copied()))
    }

    /// The id for an attribute that needs no context.
    pub(super) fn operand(&mut self, attr: AttrId) -> Result<u32> {
        match self.terms[attr] {
            Attr::Type(ty) => self.ty(ty),
            Attr::Symbol(_) => self.symbol(attr).map(|symbol| symbol.id),
            Attr::String(_) if self.strings.contains_key(&attr) => Ok(self.strings[&attr]),
            Attr::String(_) => {
                let id = self.fresh();
                self.strings.insert(attr, id);
                self.emit(Opcode::String, &[&[id], &self.text_words(attr)?])
                    .map(|()| id)
            }
            _ => {
                match self.typed_constant(attr) {
                    Some((_, ty, _)) => self.constant(attr, ty),
                    None => Err(self
                        .fault("expected a symbol, a type, a string or a constant with its type")),
                }
            }
        }
    }

    /// The id for `attr` where a value of type `ty` is expected.
    pub(super) fn constant(&mut self, attr: AttrId, ty: TypeId) -> Result<u32> {
        if let Some(&id) = self.constants.get(&(attr, ty)) {
            return Ok(id);
        }
        let id = self.nested(|this| {
            if let Attr::Symbol(_) = this.terms[attr] {
                return this.operand(attr);
            }
            let (value, ty, dict) = match this.terms[attr] {
                Attr::Dialect(..) => this.typed_constant(attr).unwrap_or((attr, ty, None)),
                _ => (attr, ty, None),
            };
            let decorations = dict
                .map(|dict| this.attr_decorations(dict))
                .transpose()?
                .unwrap_or_default();
            let (opcode, operands) = this.constant_instruction(value, ty)?;
            this.intern(opcode, operands, decorations)
        })?;
        self.constants.insert((attr, ty), id);
        Ok(id)
    }

    fn mismatch(&self, ty: TypeId) -> Fault {
        self.fault(format!(
            "the constant does not fit the type `{}`",
            describe(&self.terms, ty)
        ))
    }

    /// The opcode, and the operands with the result type first.
    pub(super) fn constant_instruction(
        &mut self,
        value: AttrId,
        ty: TypeId,
    ) -> Result<(Opcode, Vec<u32>)> {
        let mut operands = alloc::vec![self.ty(ty)?];
        let opcode = match self.terms[value].clone() {
            Attr::Scalar(bits, own) => return self.scalar(bits, own, ty),
            Attr::Dense(values, own) => {
                let scalar = self.terms.shape(own).map_or(own, |(_, scalar)| scalar);
                return self.dense(&values, scalar, ty);
            }
            Attr::Array(items)
                if self
                    .terms
                    .length(ty)
                    .is_none_or(|length| length == items.len()) =>
            {
                for (index, item) in items.into_iter().enumerate() {
                    operands.push(match self.terms.element(ty, index) {
                        Some(element) => self.constant(item, element)?,
                        None if matches!(self.terms[ty], Type::Generic { .. }) => {
                            self.operand(item)?
                        }
                        None => return Err(self.mismatch(ty)),
                    });
                }
                Opcode::ConstantComposite
            }
            Attr::Dialect(name, values) => match (name.as_str(), &values[..]) {
                ("null", []) => Opcode::ConstantNull,
                ("undef", []) => Opcode::Undef,
                ("replicate", &[(_, part)]) => {
                    operands.push(self.replicated(value, part, ty)?);
                    Opcode::ConstantCompositeReplicateEXT
                }
                ("words", _) => {
                    operands.extend(
                        values
                            .iter()
                            .map(|&(_, word)| self.word(word))
                            .collect::<Result<Vec<_>>>()?,
                    );
                    Opcode::Constant
                }
                _ => return Err(self.fault(format!("`#spirv.{name}` is not a constant"))),
            },
            _ => return Err(self.mismatch(ty)),
        };
        Ok((opcode, operands))
    }

    /// The part that `whole` repeats. A part too small for the element is repeated there in turn.
    fn replicated(&mut self, whole: AttrId, part: AttrId, ty: TypeId) -> Result<u32> {
        let Some(element) = self.terms.element(ty, 0) else {
            return self.operand(part);
        };
        let (mut first, mut expected) = (part, Some(element));
        while let Attr::Array(items) = &self.terms[first]
            && let Some(&item) = items.first()
        {
            (first, expected) = (item, expected.and_then(|ty| self.terms.element(ty, 0)));
        }
        let too_small = match (self.terms.stated_type(first), expected) {
            (Some(stated), Some(expected)) => self.ty(stated)? != self.ty(expected)?,
            _ => false,
        };
        self.constant(if too_small { whole } else { part }, element)
    }

    /// The words of a number as `OpConstant` and `OpSwitch` hold it.
    pub(super) fn number_words(&self, bits: u64, ty: TypeId) -> Vec<u32> {
        let bits = match self.terms[ty] {
            Type::Int(width, Sign::Signed) => sign_extend(bits, width) as u64,
            _ => bits,
        };
        [bits as u32, (bits >> 32) as u32][..self
            .terms
            .width(ty)
            .map_or(1, |it| it.div_ceil(32) as usize)]
            .to_vec()
    }

    fn scalar(&mut self, bits: u64, own: TypeId, ty: TypeId) -> Result<(Opcode, Vec<u32>)> {
        let id = self.ty(ty)?;
        if self.ty(own)? != id {
            return Err(self.mismatch(ty));
        }
        Ok(match (&self.terms[own], bits) {
            (Type::Bool, 0) => (Opcode::ConstantFalse, [id].into()),
            (Type::Bool, _) => (Opcode::ConstantTrue, [id].into()),
            _ => (
                Opcode::Constant,
                [id].into_iter()
                    .chain(self.number_words(bits, own))
                    .collect(),
            ),
        })
    }

    /// Deals `values` out over the parts of `ty`, however they nest.
    fn dense(&mut self, values: &[u64], scalar: TypeId, ty: TypeId) -> Result<(Opcode, Vec<u32>)> {
        let is_struct = self.terms.body(ty).is_some();
        let (length, element) = match (self.terms.length(ty).zip(self.terms.element(ty, 0)), values)
        {
            (None, &[bits]) => return self.scalar(bits, scalar, ty),
            (Some((length @ 1.., element)), _)
                if !is_struct && (values.len() == 1 || values.len().is_multiple_of(length)) =>
            {
                (length, element)
            }
            _ => return Err(self.mismatch(ty)),
        };
        if length > MAX_INSTRUCTION_WORDS {
            return Err(self.fault(format!(
                "a composite of {length} parts does not fit an instruction"
            )));
        }
        let mut operands = alloc::vec![self.ty(ty)?];
        for part in values.chunks((values.len() / length).max(1)) {
            let (opcode, words) = self.nested(|this| this.dense(part, scalar, element))?;
            operands.push(self.intern(opcode, words, Decorations::default())?);
        }
        operands.resize(1 + length, operands[1]);
        Ok((Opcode::ConstantComposite, operands))
    }
}
