//! Writing literals as `spirv-dis` does, into bytes.

use super::{
    float::{self, FloatForm, FloatFormat},
    number::{NumberType, extend, literal_bits},
};
use alloc::vec::Vec;
use core::fmt::{self, Write};

struct Bytes<'a>(&'a mut Vec<u8>);

impl Write for Bytes<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend_from_slice(text.as_bytes());
        Ok(())
    }
}

/// `write!` for what is too rare to be worth more.
pub(crate) fn formatted(out: &mut Vec<u8>, text: fmt::Arguments<'_>) {
    // Writing to a vector cannot fail.
    let _ = Bytes(out).write_fmt(text);
}

#[cfg(feature = "asm")]
#[inline]
pub(crate) fn decimal_length(number: u32) -> usize {
    number.checked_ilog10().map_or(1, |log| log as usize + 1)
}

#[inline]
pub(crate) fn decimal(out: &mut Vec<u8>, number: u32) {
    if number >= 100_000_000 {
        return formatted(out, format_args!("{number}"));
    }
    // All eight digits at once, without a branch: each step halves the lanes, and the first digit
    // ends up lowest.
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    let digits = tens | (twos - tens * 10) << 8;
    let zeros = (digits.trailing_zeros() / 8).min(7);
    out.extend_from_slice(&((digits | 0x3030_3030_3030_3030) >> (8 * zeros)).to_le_bytes());
    out.truncate(out.len() - zeros as usize);
}

/// Whether [`number`] can write the type. Other literals are written as raw words.
pub(crate) fn has_form(ty: NumberType) -> bool {
    matches!(ty, NumberType::Int { width: 1..=128, .. }) || ty.float_format().is_some()
}

/// A literal of a type that [`has_form`]. An integer is all of its words, even where the type is
/// narrower.
pub(crate) fn number(out: &mut Vec<u8>, words: &[u32], ty: NumberType) {
    let bits = literal_bits(words);
    match (ty.float_format(), ty, words) {
        (Some(format), ..) => float(out, extend(bits, ty.width(), false) as u64, format),
        (_, _, &[word]) if word >> 31 == 0 => decimal(out, word),
        (_, NumberType::Int { signed: true, .. }, _) => {
            formatted(
                out,
                format_args!(
                    "{}",
                    extend(bits, 32 * words.len() as u32, true).cast_signed()
                ),
            );
        }
        _ => formatted(out, format_args!("{bits}")),
    }
}

/// Decimal for the zeros and normal numbers of 32 and 64 bits, and hexadecimal for all else.
fn float(out: &mut Vec<u8>, bits: u64, format: FloatFormat) {
    let FloatFormat {
        exponent_bits,
        fraction_bits,
        ..
    } = format;
    match format.form {
        FloatForm::Power => return hexadecimal(out, 0, 0, bits as i32 - format.bias()),
        FloatForm::Fixed if bits != 0 => {
            let value = format.decode(bits);
            let (significand, exponent) = float::split(value);
            out.extend((value < 0.0).then_some(b'-'));
            return hexadecimal(out, significand, 52, exponent);
        }
        _ => {}
    }
    let top_field = (1 << exponent_bits) - 1;
    let field = bits >> fraction_bits & top_field;
    let fraction = bits & ((1 << fraction_bits) - 1);
    if bits >> (exponent_bits + fraction_bits) != 0 {
        out.push(b'-');
    }
    match (fraction_bits, field, fraction) {
        (23 | 52, 0, 0) => out.push(b'0'),
        (_, 0, 0) => out.extend_from_slice(b"0x0p+0"),
        (23 | 52, 1.., _) if field != top_field => {
            general(
                out,
                format.decode(bits).abs(),
                if fraction_bits == 23 { 9 } else { 17 },
            );
        }
        (_, 0, _) => {
            let top = fraction.ilog2();
            hexadecimal(
                out,
                fraction,
                top,
                1 - format.bias() - (fraction_bits - top) as i32,
            );
        }
        _ => hexadecimal(out, fraction, fraction_bits, field as i32 - format.bias()),
    }
}

/// One, then the low `width` bits of `fraction`, times a power of two.
fn hexadecimal(out: &mut Vec<u8>, fraction: u64, width: u32, exponent: i32) {
    let mut rest = fraction.checked_shl(64 - width).unwrap_or(0);
    out.extend_from_slice(if rest == 0 { b"0x1" } else { b"0x1." });
    while rest != 0 {
        out.push(b"0123456789abcdef"[(rest >> 60) as usize]);
        rest <<= 4;
    }
    out.extend_from_slice(if exponent < 0 { b"p-" } else { b"p+" });
    decimal(out, exponent.unsigned_abs());
}

/// A positive number as C's `%g` writes it.
fn general(out: &mut Vec<u8>, value: f64, precision: usize) {
    if value < 1e9 && f64::from(value as u32) == value {
        return decimal(out, value as u32);
    }
    let start = out.len();
    formatted(out, format_args!("{value:.*e}", precision - 1));
    // That wrote a digit, a point, the other digits, `e` and the exponent.
    let exponent: i32 = str::from_utf8(&out[start + precision + 2..])
        .ok()
        .and_then(|it| it.parse().ok())
        .unwrap_or(0);
    out.truncate(start + precision + 1);
    let is_plain = (-4..precision as i32).contains(&exponent);
    if is_plain && exponent >= 0 {
        out[start + 1..][..=exponent as usize].rotate_left(1);
    } else if is_plain {
        out.remove(start + 1);
        out.splice(
            start..start,
            b"0.000"[..(1 - exponent) as usize].iter().copied(),
        );
    }
    while out.pop_if(|byte| *byte == b'0').is_some() {}
    out.pop_if(|byte| *byte == b'.');
    if !is_plain {
        formatted(out, format_args!("e{exponent:+03}"));
    }
}

/// What stands between a string's quotes.
pub(crate) fn escaped(out: &mut Vec<u8>, mut text: &[u8]) {
    while let Some(at) = text.iter().position(|byte| matches!(byte, b'"' | b'\\')) {
        out.extend_from_slice(&text[..at]);
        out.extend_from_slice(&[b'\\', text[at]]);
        text = &text[at + 1..];
    }
    out.extend_from_slice(text);
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::string::ToString;

    #[test]
    fn decimals_are_those_of_the_standard_library() {
        for number in (0..10_000).flat_map(|low| [low, low * 10_000, low * 10_001, u32::MAX - low])
        {
            let mut out = Vec::new();
            decimal(&mut out, number);
            assert_eq!(
                (out.len(), out),
                (decimal_length(number), number.to_string().into_bytes())
            );
        }
    }
}
