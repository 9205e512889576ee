//! Scalar number types, which set how wide a literal is and what its bits mean.

use super::{FPEncoding, Opcode};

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
        let Self::Float { width, encoding } = self else {
            return None;
        };
        let (exponent_bits, has_infinity) = match (width, encoding) {
            (16, None) | (8, Some(FPEncoding::Float8E5M2EXT)) => (5, true),
            (32, None) | (16, Some(FPEncoding::BFloat16KHR)) => (8, true),
            (64, None) => (11, true),
            (8, Some(FPEncoding::Float8E4M3EXT)) => (4, false),
            _ => return None,
        };
        Some(FloatFormat {
            exponent_bits,
            fraction_bits: width - 1 - exponent_bits,
            has_infinity,
        })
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

/// A binary floating-point format: a sign, an exponent and a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FloatFormat {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    /// Without infinities, the top exponent holds numbers, and only all ones is NaN.
    pub has_infinity: bool,
}

impl FloatFormat {
    pub fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn sign_bit(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// The lowest magnitude that is no finite number.
    fn first_special(self) -> u64 {
        self.sign_bit()
            - if self.has_infinity {
                1 << self.fraction_bits
            } else {
                1
            }
    }

    /// The exact value: every format fits in an `f64`.
    pub fn decode(self, bits: u64) -> f64 {
        if self.exponent_bits == 11 {
            return f64::from_bits(bits);
        }
        let magnitude = bits & (self.sign_bit() - 1);
        let value = if magnitude < self.first_special() {
            let exponent = magnitude >> self.fraction_bits;
            let fraction = magnitude & ((1 << self.fraction_bits) - 1);
            let significand = fraction | u64::from(exponent != 0) << self.fraction_bits;
            let scale = exponent.max(1) as i32 - self.bias() - self.fraction_bits as i32;
            significand as f64 * f64::from_bits(((scale + 1023) as u64) << 52)
        } else if self.has_infinity && magnitude == self.first_special() {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if bits & self.sign_bit() == 0 {
            value
        } else {
            -value
        }
    }

    /// The bits of the nearest value, ties to even; `None` if the format cannot reach so far.
    pub fn encode(self, value: f64) -> Option<u64> {
        if self.exponent_bits == 11 {
            return Some(value.to_bits());
        }
        let sign = if value.is_sign_negative() {
            self.sign_bit()
        } else {
            0
        };
        if value.is_nan() {
            return Some(sign | self.first_special() | 1 << (self.fraction_bits - 1));
        }
        if value.is_infinite() {
            return self.has_infinity.then_some(sign | self.first_special());
        }
        let bits = value.abs().to_bits();
        let exponent = (bits >> 52) as i32 - 1023 + self.bias();
        let significand = bits & ((1 << 52) - 1) | 1 << 52;
        let dropped = (52 - self.fraction_bits + (1 - exponent).max(0) as u32).min(60);
        let rounded =
            (significand + (1 << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
        // The significand's leading one carries into the exponent field.
        let magnitude = (((exponent.max(1) - 1) as u64) << self.fraction_bits) + rounded;
        (magnitude < self.first_special()).then_some(sign | magnitude)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format(width: u32, encoding: Option<FPEncoding>) -> FloatFormat {
        NumberType::Float { width, encoding }
            .float_format()
            .unwrap()
    }

    #[test]
    fn every_small_float_survives_the_trip_through_f64() {
        let fp8 = [FPEncoding::Float8E4M3EXT, FPEncoding::Float8E5M2EXT]
            .map(|encoding| (8, Some(encoding)));
        for (width, encoding) in [(16, None), (16, Some(FPEncoding::BFloat16KHR))]
            .into_iter()
            .chain(fp8)
        {
            let format = format(width, encoding);
            for bits in (0..1 << width).filter(|&bits| !format.decode(bits).is_nan()) {
                assert_eq!(format.encode(format.decode(bits)), Some(bits), "{format:?}");
            }
            assert!(format.decode(format.encode(f64::NAN).unwrap()).is_nan());
        }
    }

    #[test]
    fn rounding_is_that_of_the_hardware() {
        for value in [
            0.1,
            -1e-40,
            1e-46,
            1e-300,
            16_777_217.0,
            16_777_219.0,
            3.4e38,
        ] {
            assert_eq!(
                format(32, None).encode(value),
                Some((value as f32).to_bits().into()),
                "{value}"
            );
        }
    }

    #[test]
    fn the_largest_values_are_known() {
        assert_eq!(format(16, None).decode(0x7bff), 65504.0);
        assert_eq!(format(16, None).encode(65520.0), None);
        assert_eq!(
            format(8, Some(FPEncoding::Float8E4M3EXT)).decode(0x7e),
            448.0
        );
    }
}
