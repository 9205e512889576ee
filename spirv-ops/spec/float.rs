//! What the bits of a float mean. The encodings are rows of `grammar/ops/floats.toml`.

use super::{FPEncoding, number::extend};

include!(concat!(env!("OUT_DIR"), "/floats.rs"));

impl FPEncoding {
    /// How many bits a float in this encoding has, if the definitions say.
    pub fn width(self) -> Option<u32> {
        FloatFormat::encoded(self).map(|format| format.width)
    }

    /// A name for floats in this encoding, such as `bf16` or `f4e2m1`, if the definitions give one.
    pub fn type_name(self) -> Option<&'static str> {
        encoding_row(self.get()).map(|(name, _)| name)
    }
}

/// How a format reads its fields. The first three have a sign, an exponent and a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatForm {
    /// The top exponent holds the infinities and the NaNs.
    Ieee,
    /// The top exponent holds numbers, and only all ones is NaN.
    NoInfinity,
    /// All bits are numbers.
    Finite,
    /// An exponent alone, so there is no sign and no zero. All ones is NaN.
    Power,
    /// A two's complement integer, whose low bits are the fraction.
    Fixed,
}

/// A binary format, every value of which is an `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FloatFormat {
    pub width: u32,
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    pub form: FloatForm,
}

impl FloatFormat {
    pub const HALF: Self = Self::new(16, 5, 10, FloatForm::Ieee);
    pub const SINGLE: Self = Self::new(32, 8, 23, FloatForm::Ieee);
    pub const DOUBLE: Self = Self::new(64, 11, 52, FloatForm::Ieee);

    const fn new(width: u32, exponent_bits: u32, fraction_bits: u32, form: FloatForm) -> Self {
        Self {
            width,
            exponent_bits,
            fraction_bits,
            form,
        }
    }

    /// That of an `OpTypeFloat` with these operands.
    pub fn of(width: u32, encoding: Option<FPEncoding>) -> Option<Self> {
        match (width, encoding) {
            (16, None) => Some(Self::HALF),
            (32, None) => Some(Self::SINGLE),
            (64, None) => Some(Self::DOUBLE),
            _ => Self::encoded(encoding?).filter(|format| format.width == width),
        }
    }

    fn encoded(encoding: FPEncoding) -> Option<Self> {
        encoding_row(encoding.get()).map(|(_, format)| format)
    }

    pub fn bias(self) -> i32 {
        (1 << self.exponent_bits >> 1) - 1
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width - 1)
    }

    /// The bits of the largest finite number.
    pub fn largest(self) -> u64 {
        match self.form {
            FloatForm::Ieee => self.sign_bit() - (1 << self.fraction_bits) - 1,
            FloatForm::NoInfinity => self.sign_bit() - 2,
            FloatForm::Finite | FloatForm::Fixed => self.sign_bit() - 1,
            FloatForm::Power => 2 * self.sign_bit() - 2,
        }
    }

    /// The exact value.
    pub fn decode(self, bits: u64) -> f64 {
        let bits = extend(bits.into(), self.width, self.form == FloatForm::Fixed) as u64;
        match self.form {
            _ if self == Self::DOUBLE => f64::from_bits(bits),
            FloatForm::Fixed => bits.cast_signed() as f64 / (1u64 << self.fraction_bits) as f64,
            FloatForm::Power if bits > self.largest() => f64::NAN,
            FloatForm::Power => power_of_two(bits as i32 - self.bias()),
            _ if bits & self.sign_bit() == 0 => self.decode_magnitude(bits),
            _ => -self.decode_magnitude(bits - self.sign_bit()),
        }
    }

    fn decode_magnitude(self, magnitude: u64) -> f64 {
        if magnitude > self.largest() {
            let is_infinite = self.form == FloatForm::Ieee && magnitude == self.largest() + 1;
            return if is_infinite { f64::INFINITY } else { f64::NAN };
        }
        let exponent = magnitude >> self.fraction_bits;
        let fraction = magnitude & ((1 << self.fraction_bits) - 1);
        let significand = fraction | u64::from(exponent != 0) << self.fraction_bits;
        let scale = exponent.max(1) as i32 - self.bias() - self.fraction_bits as i32;
        significand as f64 * power_of_two(scale)
    }

    /// The bits of the nearest value, ties to even; `None` if the format cannot reach so far.
    pub fn encode(self, value: f64) -> Option<u64> {
        match self.form {
            _ if self == Self::DOUBLE => Some(value.to_bits()),
            FloatForm::Fixed => self.encode_fixed(value),
            FloatForm::Power => self.encode_power(value),
            _ if value.is_sign_negative() => Some(self.sign_bit() | self.encode_magnitude(-value)?),
            _ => self.encode_magnitude(value),
        }
    }

    fn encode_magnitude(self, value: f64) -> Option<u64> {
        let first_special = self.largest() + 1;
        if value.is_nan() {
            let quiet = 1 << (self.fraction_bits - 1);
            return (self.form != FloatForm::Finite).then_some(first_special | quiet);
        }
        if value.is_infinite() {
            return (self.form == FloatForm::Ieee).then_some(first_special);
        }
        let (significand, exponent) = split(value);
        let field = exponent + self.bias();
        let dropped = 52 - self.fraction_bits + (1 - field).max(0) as u32;
        // The significand's leading one carries into the exponent field.
        let magnitude = (((field.max(1) - 1) as u64) << self.fraction_bits)
            + shift_rounding(significand, dropped);
        (magnitude < first_special).then_some(magnitude)
    }

    fn encode_power(self, value: f64) -> Option<u64> {
        if value.is_nan() {
            return Some(self.largest() + 1);
        }
        let (significand, exponent) = split(value);
        let rounds_up = shift_rounding(significand, 52) == 2;
        let field = (exponent + self.bias() + i32::from(rounds_up)).max(0) as u64;
        (value > 0.0 && field <= self.largest()).then_some(field)
    }

    fn encode_fixed(self, value: f64) -> Option<u64> {
        let (significand, exponent) = split(value);
        let dropped = u32::try_from(52 - self.fraction_bits as i32 - exponent).ok()?;
        let magnitude = shift_rounding(significand, dropped.max(1));
        if value.is_sign_positive() {
            return (magnitude <= self.largest()).then_some(magnitude);
        }
        let bits = extend(magnitude.wrapping_neg().into(), self.width, false) as u64;
        (magnitude <= self.sign_bit()).then_some(bits)
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The 53 bits of a magnitude and the exponent of the highest. Zero comes out as a number that is
/// too small for any narrower format.
pub(crate) fn split(value: f64) -> (u64, i32) {
    let bits = value.abs().to_bits();
    (bits & ((1 << 52) - 1) | 1 << 52, (bits >> 52) as i32 - 1023)
}

/// Drops at least one low bit of a significand, rounding to the nearest and ties to even.
fn shift_rounding(significand: u64, dropped: u32) -> u64 {
    let dropped = dropped.min(60);
    (significand + (1 << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format(encoding: FPEncoding) -> FloatFormat {
        FloatFormat::encoded(encoding).unwrap()
    }

    #[test]
    fn every_small_float_survives_the_trip_through_f64() {
        let encodings = FPEncoding::kind_info().enumerants().iter();
        let formats = encodings.filter_map(|it| FloatFormat::encoded(FPEncoding::new(it.value())));
        for format in formats.chain([FloatFormat::HALF]) {
            for bits in 0..1 << format.width {
                let value = format.decode(bits);
                let again = format.encode(value).unwrap();
                match value.is_nan() {
                    true => assert!(format.decode(again).is_nan(), "{format:?}"),
                    false => assert_eq!(again, bits, "{format:?}"),
                }
            }
        }
    }

    #[test]
    fn rounding_is_that_of_the_hardware() {
        for value in [0.1, -1e-40, 1e-46, 1e-300, 16777217.0, 16777219.0, 3.4e38] {
            let bits = (value as f32).to_bits().into();
            assert_eq!(FloatFormat::SINGLE.encode(value), Some(bits), "{value}");
        }
    }

    #[test]
    fn the_largest_values_are_those_of_the_specifications() {
        for (format, largest) in [
            (FloatFormat::HALF, 65504.0),
            (format(FPEncoding::Float8E4M3EXT), 448.0),
            (format(FPEncoding::Float8E5M2EXT), 57344.0),
            (format(FPEncoding::Float6E2M3EXT), 7.5),
            (format(FPEncoding::Float6E3M2EXT), 28.0),
            (format(FPEncoding::Float4E2M1EXT), 6.0),
            (format(FPEncoding::Float8UnsignedE8M0EXT), power_of_two(127)),
            (format(FPEncoding::MXInt8EXT), 127.0 / 64.0),
        ] {
            assert_eq!(format.decode(format.largest()), largest);
            assert_eq!(format.encode(largest * 1.5), None, "{format:?}");
        }
        assert_eq!(FloatFormat::HALF.encode(65520.0), None);
    }

    #[test]
    fn a_format_has_no_bits_for_what_it_cannot_hold() {
        let four = format(FPEncoding::Float4E2M1EXT);
        let power = format(FPEncoding::Float8UnsignedE8M0EXT);
        let fixed = format(FPEncoding::MXInt8EXT);
        for (format, value, bits) in [
            (four, 2.5, Some(4)),
            (four, f64::NAN, None),
            (four, f64::INFINITY, None),
            (power, 2.9, Some(128)),
            (power, 3.1, Some(129)),
            (power, 0.0, None),
            (power, -1.0, None),
            (power, f64::INFINITY, None),
            (fixed, -0.0, Some(0)),
            (fixed, -2.0, Some(0x80)),
            (fixed, 2.0, None),
            (fixed, 1e15, None),
            (fixed, f64::NAN, None),
        ] {
            assert_eq!(format.encode(value), bits, "{value} in {format:?}");
        }
    }
}
