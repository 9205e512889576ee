//! Reading literals as `spirv-as` does. Floats that do not fit are cut toward zero, not rounded,
//! unless they are decimal and 32 or 64 bits wide. Powers and fixed-point numbers must be exact.

use super::short_word::plain_number;
use crate::spec::{
    float::{FloatForm, FloatFormat},
    number::{NumberType, extend},
    words::push_string,
};
use alloc::vec::Vec;

pub(super) const WORD: NumberType = NumberType::Int {
    width: 32,
    signed: false,
};
pub(super) const FLOAT: NumberType = NumberType::Float {
    width: 32,
    encoding: None,
};

/// Why a text is no literal of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unfit {
    Malformed,
    Negative,
    OutOfRange,
    /// The type has no such value, and is never rounded to.
    Inexact,
    /// The type has no literal form.
    Unsupported,
    HoldsNul,
}

/// Appends a number's words.
pub(super) fn number(out: &mut Vec<u32>, text: &[u8], ty: NumberType) -> Result<(), Unfit> {
    if let (WORD, Some(word)) = (ty, plain_number(text)) {
        out.push(word);
        return Ok(());
    }
    let bits = match ty {
        NumberType::Int {
            width: width @ 1..=128,
            signed,
        } => integer(text, width, signed)?,
        _ => float(text, ty.float_format().ok_or(Unfit::Unsupported)?)?.into(),
    };
    out.extend((0..ty.words()).map(|word| (bits >> (32 * word)) as u32));
    Ok(())
}

/// The type of a number where the grammar gives none: one word, of the kind that it looks like.
pub(super) fn apparent_type(text: &[u8]) -> NumberType {
    if text.contains(&b'.') {
        FLOAT
    } else {
        NumberType::Int {
            width: 32,
            signed: text.starts_with(b"-"),
        }
    }
}

/// Appends a quoted string's words. A backslash stands for the character after it.
pub(super) fn string(out: &mut Vec<u32>, text: &[u8]) -> Result<(), Unfit> {
    let [b'"', body @ .., b'"'] = text else {
        return Err(Unfit::Malformed);
    };
    if body.contains(&0) {
        return Err(Unfit::HoldsNul);
    }
    if body.contains(&b'\\') {
        let mut is_escape = false;
        let kept = body.iter().copied().filter(|&byte| {
            is_escape = byte == b'\\' && !is_escape;
            !is_escape
        });
        push_string(out, &kept.collect::<Vec<_>>());
    } else {
        push_string(out, body);
    }
    Ok(())
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn hex_digits(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"0x")
        .or_else(|| text.strip_prefix(b"0X"))
}

/// A number without a sign, as C writes it: decimal, hexadecimal, or octal after a zero.
pub(super) fn magnitude(text: &[u8]) -> Option<u128> {
    checked_magnitude(text).ok()
}

fn checked_magnitude(text: &[u8]) -> Result<u128, Unfit> {
    let (radix, digits) = hex_digits(text)
        .map_or((if text.starts_with(b"0") { 8 } else { 10 }, text), |it| {
            (16, it)
        });
    if digits.is_empty() {
        return Err(Unfit::Malformed);
    }
    digits.iter().try_fold(0u128, |number, &byte| {
        let digit = char::from(byte).to_digit(radix).ok_or(Unfit::Malformed)?;
        number
            .checked_mul(radix.into())
            .and_then(|it| it.checked_add(digit.into()))
            .ok_or(Unfit::OutOfRange)
    })
}

/// The bits, extended with the sign if the type has one. Hexadecimal may spell the sign bit.
fn integer(text: &[u8], width: u32, signed: bool) -> Result<u128, Unfit> {
    let (is_negative, digits) = split_sign(text);
    let value = checked_magnitude(digits)?;
    let highest = match (is_negative, signed) {
        (true, false) => return Err(Unfit::Negative),
        (true, true) => 1 << (width - 1),
        (false, true) if hex_digits(text).is_none() => (1 << (width - 1)) - 1,
        (false, _) => u128::MAX >> (128 - width),
    };
    if value > highest {
        return Err(Unfit::OutOfRange);
    }
    Ok(extend(
        if is_negative {
            value.wrapping_neg()
        } else {
            value
        },
        width,
        signed,
    ))
}

fn float(text: &[u8], format: FloatFormat) -> Result<u64, Unfit> {
    if matches!(format.form, FloatForm::Power | FloatForm::Fixed) {
        return exact_float(f64::from_bits(float(text, FloatFormat::DOUBLE)?), format);
    }
    let (is_negative, digits) = split_sign(text);
    let magnitude = match hex_digits(digits) {
        Some(digits) => {
            let (significand, scale) = hex_float(digits).ok_or(Unfit::Malformed)?;
            // The highest exponent spells infinities and NaNs, and any above it an infinity.
            let infinity = (format.form == FloatForm::Ieee).then(|| format.largest() + 1);
            let packed = pack(significand, scale, format).or(infinity);
            packed.ok_or(Unfit::OutOfRange)?
        }
        None => decimal_float(digits, format)?,
    };
    Ok(if is_negative {
        format.sign_bit() | magnitude
    } else {
        magnitude
    })
}

fn exact_float(value: f64, format: FloatFormat) -> Result<u64, Unfit> {
    // As in other formats, the exponent above the highest spells NaN.
    if format.form == FloatForm::Power && value == 2.0 * format.decode(format.largest()) {
        return Ok(format.largest() + 1);
    }
    let bits = format.encode(value).ok_or(Unfit::OutOfRange)?;
    if format.decode(bits) != value {
        return Err(Unfit::Inexact);
    }
    Ok(bits)
}

fn decimal_float(digits: &[u8], format: FloatFormat) -> Result<u64, Unfit> {
    // Rust would also take a second sign, `inf` and `nan`.
    let is_number = |text: &&str| text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    let text = str::from_utf8(digits)
        .ok()
        .filter(is_number)
        .ok_or(Unfit::Malformed)?;
    let value = if format == FloatFormat::DOUBLE {
        text.parse()
    } else {
        text.parse::<f32>().map(f64::from)
    };
    let value = value.map_err(|_| Unfit::Malformed)?;
    let bits = value.to_bits();
    let field = bits >> 52;
    let fraction = bits & ((1 << 52) - 1);
    let packed = pack(
        fraction | u64::from(field != 0) << 52,
        field.max(1) as i64 - 1075,
        format,
    );
    let is_in_range = |&packed: &u64| match format.form {
        FloatForm::Ieee => packed <= format.largest(),
        _ => value <= format.decode(format.largest()),
    };
    packed.filter(is_in_range).ok_or(Unfit::OutOfRange)
}

/// A significand, and the power of two to multiply it by.
fn hex_float(text: &[u8]) -> Option<(u64, i64)> {
    let (digits, exponent) =
        text.split_at(text.iter().position(|byte| matches!(byte, b'p' | b'P'))?);
    let (is_negative, exponent) = split_sign(&exponent[1..]);
    let append = |number: i64, &byte: &u8| {
        Some((number * 10 + i64::from(char::from(byte).to_digit(10)?)).min(1 << 40))
    };
    let exponent = exponent
        .iter()
        .try_fold(0, append)
        .filter(|_| !exponent.is_empty())?;
    let (mut significand, mut scale, mut in_fraction) =
        (0u64, if is_negative { -exponent } else { exponent }, false);
    for &byte in digits {
        if byte == b'.' && !in_fraction {
            in_fraction = true;
            continue;
        }
        let digit = char::from(byte).to_digit(16)?;
        if significand >> 60 == 0 {
            significand = significand << 4 | u64::from(digit);
        } else {
            scale += 4;
        }
        scale -= 4 * i64::from(in_fraction);
    }
    Some((significand, scale))
}

/// `significand` times 2 to the `scale`, cut toward zero, unless the exponent field cannot hold it.
fn pack(significand: u64, scale: i64, format: FloatFormat) -> Option<u64> {
    let Some(top) = significand.checked_ilog2() else {
        return Some(0);
    };
    let field = scale + i64::from(top) + i64::from(format.bias());
    if field >= 1 << format.exponent_bits {
        return None;
    }
    let dropped = i64::from(63 - format.fraction_bits) + (1 - field).max(0);
    let kept = (significand << (63 - top))
        .checked_shr(dropped.min(64) as u32)
        .unwrap_or(0);
    // The leading one carries into the exponent field.
    Some((((field.max(1) - 1) as u64) << format.fraction_bits) + kept)
}
