//! Why a constant has no value.

use crate::Value;
use core::fmt;

/// Why a constant has no value, or cannot take the one that it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConstantError {
    /// Where it went wrong: the constant that was asked for, or one that it is computed from.
    pub value: Value,
    /// What went wrong.
    pub problem: ConstantProblem,
}

/// What a [`ConstantError`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConstantProblem {
    /// It is no constant, or is used before its definition.
    NotConstant,
    /// The module is right, but only a device knows the value: an address, or a float under
    /// another rounding mode.
    NotKnown,
    /// A division or a remainder by zero.
    DivisionByZero,
    /// The type cannot hold the result of a signed division, of a conversion from a float, or of an
    /// op that must not wrap.
    Overflow,
    /// A shift by the width of the type or more.
    ShiftTooFar,
    /// An index past the end of a composite.
    IndexOutOfRange,
    /// The operands do not suit the operation, or it is not allowed in a constant.
    Malformed,
    /// It is not an integer in the range that its use needs.
    OutOfRange,
    /// Its type cannot hold the value that was given for its `SpecId`.
    #[non_exhaustive]
    Unfit {
        /// The `SpecId`.
        spec_id: u32,
    },
    /// It is a float and was given a `0x` integer, which may be meant as a number or as its bits.
    #[non_exhaustive]
    AmbiguousValue {
        /// The `SpecId`.
        spec_id: u32,
    },
    /// It was given two values, or the name that picks it also picks another `SpecId`.
    #[non_exhaustive]
    AmbiguousKey {
        /// The `SpecId`.
        spec_id: u32,
    },
    /// The composites computed so far are out of all proportion to the module.
    TooLarge,
}

impl fmt::Display for ConstantError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.value;
        let predicate = match self.problem {
            ConstantProblem::NotConstant => "is not a constant that is defined before its use",
            ConstantProblem::NotKnown => "has a value that only the device knows",
            ConstantProblem::DivisionByZero => "divides by zero",
            ConstantProblem::Overflow => "overflows its type",
            ConstantProblem::ShiftTooFar => "shifts by the width of its type or more",
            ConstantProblem::IndexOutOfRange => "has an index past the end of a composite",
            ConstantProblem::Malformed => "is not a well-formed operation on constants",
            ConstantProblem::OutOfRange => "is not an integer in the range that its use needs",
            ConstantProblem::TooLarge => "takes the parts of computed composites above the limit",
            ConstantProblem::Unfit { spec_id } => {
                return write!(
                    f,
                    "the type of {value} cannot hold the value given for spec id {spec_id}"
                );
            }
            ConstantProblem::AmbiguousValue { spec_id } => {
                return write!(
                    f,
                    "spec id {spec_id} is a float, so a 0x value could be a number or its bits; \
                     write it in decimal"
                );
            }
            ConstantProblem::AmbiguousKey { spec_id } => {
                return write!(
                    f,
                    "spec id {spec_id} is given two values, or shares its name with another; \
                     give it once, by id"
                );
            }
        };
        write!(f, "{value} {predicate}")
    }
}

impl core::error::Error for ConstantError {}
