//! Scalar number types, which set how wide a literal is and what its bits mean.

use super::{FPEncoding, Opcode, float::FloatFormat};

/// An `OpTypeInt` or an `OpTypeFloat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberType {
    Int {
        width: u32,
        signed: bool,
    },
    Float {
        width: u32,
        encoding: Option<FPEncoding>,
    },
}

impl NumberType {
    /// The type that an instruction declares, if it is one of the two.
    #[inline]
    pub fn declared_by(instruction: &[u32]) -> Option<Self> {
        match (Opcode::of(*instruction.first()?), instruction) {
            (Opcode::TypeInt, &[_, _, width, sign, ..]) => Some(Self::Int {
                width,
                signed: sign != 0,
            }),
            (Opcode::TypeFloat, &[_, _, width, ref rest @ ..]) => Some(Self::Float {
                width,
                encoding: rest.first().copied().map(FPEncoding::new),
            }),
            _ => None,
        }
    }

    #[inline]
    pub fn width(self) -> u32 {
        let (Self::Int { width, .. } | Self::Float { width, .. }) = self;
        width
    }

    /// How many words a literal of the type takes.
    #[inline]
    pub fn words(self) -> usize {
        self.width().div_ceil(32).max(1) as usize
    }

    /// The layout of a float of 64 bits or fewer.
    pub fn float_format(self) -> Option<FloatFormat> {
        match self {
            Self::Float { width, encoding } => FloatFormat::of(width, encoding),
            Self::Int { .. } => None,
        }
    }
}

/// The low 128 bits of a literal, whose words run from low to high.
pub(crate) fn literal_bits(words: &[u32]) -> u128 {
    words
        .iter()
        .take(4)
        .rev()
        .fold(0, |bits, &word| bits << 32 | u128::from(word))
}

/// The low `width` bits, extended with zeros or with their sign.
pub(crate) fn extend(bits: u128, width: u32, signed: bool) -> u128 {
    let spare = 128 - width.clamp(1, 128);
    if signed {
        ((bits << spare).cast_signed() >> spare).cast_unsigned()
    } else {
        bits << spare >> spare
    }
}
