//! Lowering attributes that stand for ids: constants, strings, types and symbols.

use alloc::format;
use alloc::vec::Vec;

use super::lowerer::{Decorations, Lowerer, require};
use crate::limits::MAX_INSTRUCTION_WORDS;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::interned::{Attr, AttrId, Constant, Sign, Type, TypeId, sign_extend};
use crate::mlir::parse::Statement;
use crate::mlir::spell::describe;
use crate::spec::Opcode;

/// The most parts that one `OpConstantComposite` holds.
const MOST_PARTS: usize = MAX_INSTRUCTION_WORDS - 3;

impl Lowerer<'_> {
    pub(super) fn int(&mut self, value: u32) -> Result<u32> {
        let attr = self.interner.int(value);
        self.operand(attr)
    }

    /// The id of a constant or an undefined value.
    pub(super) fn constant_op(&mut self, statement: &Statement) -> Result<u32> {
        let op = &statement.op;
        let value = match op.name {
            "Undef" => self.interner.dialect("undef", &[]),
            "Constant" => require(op, "value")?.value,
            _ => self
                .interner
                .dialect("replicate", &[require(op, "value")?.value]),
        };
        let ty = statement.result_type()?;
        let decorations = self.op_decorations(op, &["value"])?;
        if decorations.list.is_empty() {
            return self.constant(value, ty);
        }
        let (opcode, operands) = self.constant_instruction(value, ty)?;
        self.intern(opcode, &operands, &decorations)
    }

    pub(super) fn import(&mut self, name: &[u32]) -> Result<u32> {
        self.plain(Opcode::ExtInstImport, name)
    }

    /// The id for an attribute that needs no context.
    pub(super) fn operand(&mut self, attr: AttrId) -> Result<u32> {
        match &self.interner[attr] {
            &Attr::Type(ty) => self.ty(ty),
            Attr::Symbol(_) => self.symbol(attr).map(|symbol| symbol.id),
            Attr::String(_) => self.string(attr),
            Attr::Dialect(name, values) if name == "anchor" && values.len() == 1 => {
                self.anchor(values[0].1)
            }
            Attr::Dialect(name, values) if name == "import" && values.len() == 1 => {
                self.import(&self.text_words(values[0].1)?)
            }
            _ => {
                let wanted = "expected a symbol, a type, a string or a constant with its type";
                let constant = self
                    .interner
                    .typed_constant(attr)
                    .ok_or_else(|| self.fault(wanted))?;
                self.constant(attr, constant.ty)
            }
        }
    }

    /// The id for `attr` where a value of type `ty` is expected.
    pub(super) fn constant(&mut self, attr: AttrId, ty: TypeId) -> Result<u32> {
        if let Some(&id) = self.constants.get(&(attr, ty)) {
            return Ok(id);
        }
        let id = self.nested(|this| {
            if let Attr::Symbol(_) = this.interner[attr] {
                return this.operand(attr);
            }
            let plain = Constant::plain(attr, ty);
            let constant = match this.interner[attr] {
                Attr::Dialect(..) => this.interner.typed_constant(attr).unwrap_or(plain),
                _ => plain,
            };
            let decorations = match constant.decorations {
                Some(dict) => this.attr_decorations(dict)?,
                None => Decorations::default(),
            };
            let (opcode, operands) = this.constant_instruction(constant.value, constant.ty)?;
            this.intern(opcode, &operands, &decorations)
        })?;
        self.constants.insert((attr, ty), id);
        Ok(id)
    }

    fn mismatch(&self, ty: TypeId) -> Fault {
        self.fault(format!(
            "the constant does not fit the type `{}`",
            describe(&self.interner, ty)
        ))
    }

    /// The opcode, and the operands with the result type first.
    pub(super) fn constant_instruction(
        &mut self,
        value: AttrId,
        ty: TypeId,
    ) -> Result<(Opcode, Vec<u32>)> {
        let mut operands = alloc::vec![self.ty(ty)?];
        let length = self.interner.length(ty);
        let opcode = match self.interner[value].clone() {
            _ if self.is_null(value, ty) => Opcode::ConstantNull,
            Attr::Scalar(bits, own) => return self.scalar(bits, own, ty),
            Attr::Dense(values, own) => {
                let scalar = self.interner.shape(own).map_or(own, |(_, scalar)| scalar);
                return self.dense(&values, scalar, ty);
            }
            Attr::Array(items) if length.is_none_or(|length| length == items.len()) => {
                for (index, item) in items.into_iter().enumerate() {
                    operands.push(match self.interner.element(ty, index) {
                        Some(element) => self.constant(item, element)?,
                        None if matches!(self.interner[ty], Type::Generic { .. }) => {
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
                    for &(_, word) in &values {
                        operands.push(self.word(word)?);
                    }
                    Opcode::Constant
                }
                _ => return Err(self.fault(format!("`#spirv.{name}` is not a constant"))),
            },
            _ => return Err(self.mismatch(ty)),
        };
        Ok((opcode, operands))
    }

    /// As in MLIR, a tensor of zeros is null. So is an array of them too long to list.
    fn is_null(&self, value: AttrId, ty: TypeId) -> bool {
        let interner = &self.interner;
        let may_be_null = match interner[ty] {
            Type::ArmTensor(..) => true,
            Type::Array { .. } => {
                interner.length(ty) > Some(MOST_PARTS) && matches!(interner[value], Attr::Dense(..))
            }
            _ => return false,
        };
        let part = interner
            .values_of(value, "replicate")
            .and_then(|mut parts| parts.pop());
        let is_zero = match &interner[part.unwrap_or(value)] {
            Attr::Dense(values, own) => {
                let fits = *own == ty || matches!(interner[ty], Type::Array { .. });
                (fits || part.is_some()) && values.iter().all(|&bits| bits == 0)
            }
            Attr::Scalar(bits, _) => *bits == 0 && part.is_some(),
            _ => false,
        };
        may_be_null && is_zero
    }

    /// The part that `whole` repeats. A part too small for the element is repeated there in turn.
    fn replicated(&mut self, whole: AttrId, part: AttrId, ty: TypeId) -> Result<u32> {
        // A scalar fills a tensor of any rank.
        if let (&Type::ArmTensor(_, scalar), Attr::Scalar(..)) =
            (&self.interner[ty], &self.interner[part])
        {
            return self.constant(part, scalar);
        }
        let Some(element) = self.interner.element(ty, 0) else {
            return self.operand(part);
        };
        let mut first = part;
        let mut expected = Some(element);
        while let Attr::Array(items) = &self.interner[first]
            && let Some(&item) = items.first()
        {
            first = item;
            expected = expected.and_then(|ty| self.interner.element(ty, 0));
        }
        let too_small = match (self.interner.stated_type(first), expected) {
            (Some(stated), Some(expected)) => self.ty(stated)? != self.ty(expected)?,
            _ => false,
        };
        self.constant(if too_small { whole } else { part }, element)
    }

    /// The words of a number as `OpConstant` and `OpSwitch` hold it.
    pub(super) fn number_words(&self, bits: u64, ty: TypeId) -> Vec<u32> {
        let bits = match self.interner[ty] {
            Type::Int(width, Sign::Signed) => sign_extend(bits, width) as u64,
            _ => bits,
        };
        let count = self
            .interner
            .width(ty)
            .map_or(1, |width| width.div_ceil(32));
        [bits as u32, (bits >> 32) as u32][..count as usize].to_vec()
    }

    fn scalar(&mut self, bits: u64, own: TypeId, ty: TypeId) -> Result<(Opcode, Vec<u32>)> {
        let id = self.ty(ty)?;
        if self.ty(own)? != id {
            return Err(self.mismatch(ty));
        }
        Ok(match (&self.interner[own], bits) {
            (Type::Bool, 0) => (Opcode::ConstantFalse, [id].into()),
            (Type::Bool, _) => (Opcode::ConstantTrue, [id].into()),
            _ => (
                Opcode::Constant,
                [&[id], &self.number_words(bits, own)[..]].concat(),
            ),
        })
    }

    /// Deals `values` out over the parts of `ty`, however they nest.
    fn dense(&mut self, values: &[u64], scalar: TypeId, ty: TypeId) -> Result<(Opcode, Vec<u32>)> {
        let is_struct = self.interner.body(ty).is_some();
        let parts = self.interner.length(ty).zip(self.interner.element(ty, 0));
        let (length, element) = match (parts, values) {
            (None, &[bits]) => return self.scalar(bits, scalar, ty),
            (Some((length @ 1.., element)), _)
                if !is_struct && (values.len() == 1 || values.len().is_multiple_of(length)) =>
            {
                (length, element)
            }
            _ => return Err(self.mismatch(ty)),
        };
        if length > MOST_PARTS && !self.allows_long_composites {
            return Err(self.fault(format!(
                "a composite of {length} parts does not fit an instruction"
            )));
        }
        self.check_size(length)?;
        let mut operands = alloc::vec![self.ty(ty)?];
        for part in values.chunks((values.len() / length).max(1)) {
            let (opcode, words) = self.nested(|this| this.dense(part, scalar, element))?;
            operands.push(self.plain(opcode, &words)?);
        }
        operands.resize(1 + length, operands[1]);
        Ok((Opcode::ConstantComposite, operands))
    }
}
