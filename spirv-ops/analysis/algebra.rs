//! What may be assumed of an op and of a decoration, from `grammar/ops/algebra.toml`.

use super::FloatControls;
use crate::{Id, OpRef, ir::Decorations, spec::DecorationKind};

include!(concat!(env!("OUT_DIR"), "/algebra.rs"));

/// The laws of an op. One that nobody has described has none.
///
/// For floats they hold under the default [`FloatControls`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Algebra {
    /// Where two such ops with equal operands have equal results.
    pub purity: Option<Purity>,
    /// Whether its two operands can change places.
    pub is_commutative: bool,
    /// Whether applying it twice gives the operand.
    pub is_involution: bool,
    /// Whether two equal operands are the result.
    pub is_idempotent: bool,
    /// The result of two equal operands, if that is a constant.
    pub with_itself: Option<Element>,
    /// The second operand that makes the first the result.
    pub neutral: Option<Element>,
    /// The second operand that is the result, whatever the first is.
    pub absorbing: Option<Element>,
}

impl Algebra {
    /// Those of a core or an extended op.
    #[inline]
    pub fn of(op: OpRef) -> Self {
        let info = match op.opcode().is_ext_inst() {
            true => op.extended_info(),
            false => op.info(),
        };
        info.map_or_else(Self::default, |info| algebra(info.key()))
    }
}

/// Where equal operands give equal results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purity {
    /// Anywhere.
    Pure,
    /// Within one block, with no effect between the two ops.
    InBlock,
}

/// A scalar that laws speak of, or a vector of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Element {
    /// Zero, or false.
    Zero,
    /// The float with only its sign set.
    NegativeZero,
    /// One.
    One,
    /// The integer with all bits set, or true.
    AllBits,
}

/// What a decoration does to the value or the variable that has it, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Bearing {
    /// Nothing: only tools read it, as they do `UserSemantic`.
    None,
    /// It allows a driver something, as `RelaxedPrecision` does, and so may be lost.
    Hint,
    /// It forbids a driver something, as `NoContraction` does, and so must be kept.
    Constraint,
    /// It changes the result, as `SaturatedConversion` does.
    Result,
    /// Nobody has said.
    Unknown,
}

impl Bearing {
    /// That of one kind of decoration.
    pub fn of(kind: DecorationKind) -> Self {
        bearing(kind.get())
    }
}

/// No real value has more. Reading them all at each use of a value would be quadratic.
const MAX_DECORATIONS: usize = 16;

impl Decorations<'_> {
    /// The highest [`Bearing`] among an id's decorations, or `Unknown` if it has more than 16.
    #[inline]
    pub fn bearing(self, id: impl Into<Id>) -> Bearing {
        let id = id.into();
        let mut highest = Bearing::None;
        if !self.may_have_any(id) {
            return highest;
        }
        for (count, applied) in self.of(id).enumerate() {
            if count == MAX_DECORATIONS {
                return Bearing::Unknown;
            }
            highest = highest.max(Bearing::of(applied.kind));
        }
        highest
    }
}
