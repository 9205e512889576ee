//! MLIR's float types, and literals that keep every bit.

use alloc::format;
use alloc::string::String;

use crate::spec::FPEncoding;
use crate::spec::number::{FloatFormat, NumberType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Float {
    pub name: &'static str,
    pub width: u32,
    pub encoding: Option<FPEncoding>,
}

impl Float {
    pub const F32: Self = Self::new("f32", 32, None);
    pub const F64: Self = Self::new("f64", 64, None);
    pub const ALL: [Self; 6] = [
        Self::F32,
        Self::F64,
        Self::new("f16", 16, None),
        Self::new("bf16", 16, Some(FPEncoding::BFloat16KHR)),
        Self::new("f8E4M3FN", 8, Some(FPEncoding::Float8E4M3EXT)),
        Self::new("f8E5M2", 8, Some(FPEncoding::Float8E5M2EXT)),
    ];

    const fn new(name: &'static str, width: u32, encoding: Option<FPEncoding>) -> Self {
        Self {
            name,
            width,
            encoding,
        }
    }

    fn format(self) -> Option<FloatFormat> {
        NumberType::Float {
            width: self.width,
            encoding: self.encoding,
        }
        .float_format()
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
