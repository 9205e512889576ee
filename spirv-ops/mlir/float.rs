//! MLIR's float types, and literals that keep every bit.

use alloc::format;
use alloc::string::String;

use super::syntax::ENCODED_FLOATS;
use crate::spec::FPEncoding;
use crate::spec::float::FloatFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Float {
    pub name: &'static str,
    pub width: u32,
    pub encoding: Option<FPEncoding>,
}

impl Float {
    pub const F32: Self = Self::new("f32", 32, None);
    pub const F64: Self = Self::new("f64", 64, None);
    const F16: Self = Self::new("f16", 16, None);

    pub fn all() -> impl Iterator<Item = Self> {
        let encoded = ENCODED_FLOATS.iter().filter_map(|&(value, name)| {
            let encoding = FPEncoding::new(value);
            Some(Self::new(name, encoding.width()?, Some(encoding)))
        });
        [Self::F32, Self::F64, Self::F16].into_iter().chain(encoded)
    }

    const fn new(name: &'static str, width: u32, encoding: Option<FPEncoding>) -> Self {
        Self {
            name,
            width,
            encoding,
        }
    }

    fn format(self) -> Option<FloatFormat> {
        FloatFormat::of(self.width, self.encoding)
    }

    /// The nearest value. As in MLIR, a literal is read as a double first, and one too large is
    /// infinite.
    pub fn round(self, value: f64) -> Option<u64> {
        let format = self.format()?;
        format
            .encode(value)
            .or_else(|| format.encode(value * f64::INFINITY))
    }

    /// A literal that reads back as `bits`: decimal when finite, otherwise the bits in hexadecimal.
    pub fn spell(self, bits: u64) -> String {
        let value = self
            .format()
            .map(|format| format.decode(bits))
            .filter(|value| value.is_finite());
        let exact = |digits: usize| {
            let text = format!("{:.digits$e}", value?);
            let (mantissa, exponent) = text.split_once('e')?;
            let exponent: i32 = exponent.parse().ok()?;
            (self.round(text.parse().ok()?)? == bits).then(|| format!("{mantissa}e{exponent:+03}"))
        };
        (6..=16)
            .find_map(exact)
            .unwrap_or_else(|| format!("0x{bits:X}"))
    }
}
