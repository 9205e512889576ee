//! Constants and specialization constants as Rust values.

use super::{Module, OpRef};
use crate::{
    Value,
    diagnostic::{Cause, Error},
    op,
    spec::{
        DecorationKind, Opcode, Trait,
        number::{NumberType, extend, literal_bits},
        walk::Context,
        words::Words,
    },
};
use alloc::{format, vec::Vec};

/// The value of a constant. Its type says how wide it is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constant {
    /// A Boolean.
    Bool(bool),
    /// An integer of a type with no sign.
    Unsigned(u128),
    /// An integer of a signed type.
    Signed(i128),
    /// A float of 64 bits or fewer, exactly, but for the payload of a NaN.
    Float(f64),
    /// Any other number, as its words from low to high.
    Words(Vec<u32>),
    /// A vector, matrix, array or struct, by its parts.
    Composite(Vec<Value>),
    /// The zero of a type that is not a scalar.
    Null,
}

macro_rules! from {
    ($variant:ident: $($rust:ty)*) => {$(
        impl From<$rust> for Constant {
            fn from(value: $rust) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

from!(Bool: bool);
from!(Unsigned: u8 u16 u32 u64 u128);
from!(Signed: i8 i16 i32 i64 i128);
from!(Float: f32 f64);

impl Constant {
    /// The integer, if it is one that `T` can hold.
    pub fn to_int<T: TryFrom<u128> + TryFrom<i128>>(&self) -> Option<T> {
        match *self {
            Self::Unsigned(value) => T::try_from(value).ok(),
            Self::Signed(value) => T::try_from(value).ok(),
            _ => None,
        }
    }

    fn of_literal(number: NumberType, words: &[u32]) -> Self {
        if number.width() > u128::BITS {
            return Self::Words(words.to_vec());
        }
        Self::of_bits(number, literal_bits(words))
    }

    /// A number of at most 128 bits.
    pub(crate) fn of_bits(number: NumberType, bits: u128) -> Self {
        let width = number.width();
        match (number, number.float_format()) {
            (_, Some(format)) => Self::Float(format.decode(bits as u64)),
            (NumberType::Int { signed: false, .. }, _) => {
                Self::Unsigned(extend(bits, width, false))
            }
            (NumberType::Int { signed: true, .. }, _) => {
                Self::Signed(extend(bits, width, true).cast_signed())
            }
            _ => Self::Words(words_of(bits, number)),
        }
    }

    /// The literal for a number type, if that can hold the value. Floats are rounded.
    pub(crate) fn literal(&self, number: NumberType) -> Option<Vec<u32>> {
        let bits = match (self, number) {
            (Self::Words(words), _) => {
                return (words.len() == number.words()).then(|| words.clone());
            }
            (Self::Float(value), _) => number.float_format()?.encode(*value)?.into(),
            (
                _,
                NumberType::Int {
                    width: width @ ..=128,
                    signed,
                },
            ) => {
                let bits = if signed {
                    self.to_int::<i128>()?.cast_unsigned()
                } else {
                    self.to_int()?
                };
                (extend(bits, width, signed) == bits).then_some(bits)?
            }
            _ => return None,
        };
        Some(words_of(bits, number))
    }
}

/// The literal of a number of at most 128 bits.
fn words_of(bits: u128, number: NumberType) -> Vec<u32> {
    let word = |index| (bits >> (32 * index)) as u32;
    (0..number.words()).map(word).collect()
}

/// A specialization constant that a client can set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// The constant.
    pub value: Value,
    /// Its `SpecId`.
    pub spec_id: u32,
    /// Its value if the client sets none.
    pub default: Constant,
}

impl Module {
    /// The value of a constant. A specialization constant has none.
    pub fn constant(&self, value: Value) -> Option<Constant> {
        self.def(value.0)
            .filter(|op| !op.is(Trait::Specialization))?
            .constant()
    }

    /// The default value of a specialization constant, unless an operation computes it.
    pub fn spec_constant(&self, value: Value) -> Option<Constant> {
        self.def(value.0)
            .filter(|op| op.is(Trait::Specialization))?
            .constant()
    }

    /// The specialization constants that have a `SpecId`.
    pub fn spec_constants(&self) -> impl Iterator<Item = SpecConstant> {
        self.globals()
            .filter(|op| op.is(Trait::Specialization))
            .filter_map(|op| {
                let value = Value(op.result()?.0);
                let spec_id = self.decoration(value, DecorationKind::SpecId)?.spec_id()?;
                Some(SpecConstant {
                    value,
                    spec_id,
                    default: op.constant()?,
                })
            })
    }

    /// Sets the default value of a scalar specialization constant.
    ///
    /// # Errors
    ///
    /// If it is no such constant, or its type cannot hold the value.
    pub fn set_spec_constant(
        &mut self,
        constant: Value,
        default: impl Into<Constant>,
    ) -> Result<(), Error> {
        let op = self.op(constant)?;
        let default = default.into();
        let refusal = || {
            let reason =
                format!("{constant} is not a specialization constant that can hold {default:?}");
            op.error(Cause::InvalidEdit { reason })
        };
        let ty = op.result_type().ok_or_else(refusal)?;
        let is_bool = matches!(
            op.opcode(),
            Opcode::SpecConstantTrue | Opcode::SpecConstantFalse
        );
        let instruction = match default {
            Constant::Bool(true) if is_bool => {
                Words::of(&[&Opcode::SpecConstantTrue, &ty, &constant])
            }
            Constant::Bool(false) if is_bool => {
                Words::of(&[&Opcode::SpecConstantFalse, &ty, &constant])
            }
            _ if op.opcode() == Opcode::SpecConstant => {
                let number = self.number_type(ty.0).ok_or_else(refusal)?;
                let literal = default.literal(number).ok_or_else(refusal)?;
                Words::of(&[&Opcode::SpecConstant, &ty, &constant, &literal])
            }
            _ => return Err(refusal()),
        };
        let instruction = instruction.into_instruction()?;
        self.rewrite(op.index, &instruction);
        Ok(())
    }
}

impl OpRef<'_> {
    fn constant(&self) -> Option<Constant> {
        let ty = self.result_type()?;
        let number = || self.module.number_type(ty.0);
        Some(match self.opcode() {
            Opcode::ConstantTrue | Opcode::SpecConstantTrue => Constant::Bool(true),
            Opcode::ConstantFalse | Opcode::SpecConstantFalse => Constant::Bool(false),
            Opcode::Constant => {
                Constant::of_literal(number()?, self.cast::<op::Constant>()?.value())
            }
            Opcode::SpecConstant => {
                Constant::of_literal(number()?, self.cast::<op::SpecConstant>()?.value())
            }
            Opcode::ConstantComposite | Opcode::SpecConstantComposite => {
                Constant::Composite(self.continued_ids().map(Value).collect())
            }
            Opcode::ConstantNull => match number().map(|it| Constant::of_literal(it, &[0])) {
                Some(Constant::Words(_)) => Constant::Null,
                Some(zero) => zero,
                None if self.module.def(ty.0)?.opcode() == Opcode::TypeBool => {
                    Constant::Bool(false)
                }
                None => Constant::Null,
            },
            _ => return None,
        })
    }
}
