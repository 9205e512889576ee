//! The one reader of integer constants.

use crate::{
    Module, OpRef, Value, op,
    spec::{
        Opcode,
        number::{NumberType, extend, literal_bits},
        walk::Context,
    },
};

/// The value of a scalar integer constant. Bits of the literal above the type's width do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    bits: u128,
    width: u32,
    is_signed: bool,
}

impl Integer {
    /// An `OpConstant` or an `OpConstantNull` of an integer type.
    #[inline]
    pub fn of(module: &Module, value: Value) -> Option<Self> {
        let op = module.def(value.0)?;
        match op.opcode() {
            Opcode::ConstantNull => Self::of_literal(op, &[]),
            _ => Self::of_literal(op, op.cast::<op::Constant>()?.value()),
        }
    }

    /// The same, or the default of an `OpSpecConstant`. What an `OpSpecConstantOp` computes takes
    /// [`Constants`](super::Constants).
    pub fn or_default(module: &Module, value: Value) -> Option<Self> {
        match module.def(value.0)?.cast::<op::SpecConstant>() {
            Some(constant) => Self::of_literal(*constant, constant.value()),
            None => Self::of(module, value),
        }
    }

    #[inline]
    fn of_literal(op: OpRef, literal: &[u32]) -> Option<Self> {
        if literal.iter().skip(4).any(|&word| word != 0) {
            return None;
        }
        let number = op.module().number_type(op.result_type()?.0)?;
        Self::new(number, literal_bits(literal))
    }

    #[inline]
    pub(super) fn new(number: NumberType, bits: u128) -> Option<Self> {
        let NumberType::Int { width, signed } = number else {
            return None;
        };
        Some(Self {
            bits: extend(bits, width, false),
            width,
            is_signed: signed,
        })
    }

    /// The value as its type reads it, if `T` can hold that. No unsigned `T` holds a signed -1.
    #[inline]
    pub fn to<T: TryFrom<u128> + TryFrom<i128>>(self) -> Option<T> {
        if self.is_signed && self.width <= u128::BITS {
            T::try_from(self.signed()).ok()
        } else {
            self.unsigned()
        }
    }

    /// The bits read as unsigned, whatever the type says: for masks, scopes and the like.
    #[inline]
    pub fn unsigned<T: TryFrom<u128>>(self) -> Option<T> {
        T::try_from(self.bits).ok()
    }

    /// The bits read as two's complement, whatever the type says.
    #[inline]
    pub fn signed(self) -> i128 {
        extend(self.bits, self.width, true).cast_signed()
    }
}
