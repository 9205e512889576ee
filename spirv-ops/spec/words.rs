//! Operands as Rust values, to and from words.

use super::number::{NumberType, extend};
use alloc::{borrow::Cow, string::String, vec::Vec};
use core::{fmt, marker::PhantomData};

/// Encoded operands, and what the encoder noticed that only its caller can settle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words {
    pub(crate) words: Vec<u32>,
    /// A string held a NUL.
    pub(crate) has_nul: bool,
    /// An optional operand was left out.
    pub(crate) has_gap: bool,
    /// An optional operand was given after one that was left out.
    pub(crate) is_misaligned: bool,
    /// The selector's type, which a switch's cases are written in.
    pub(crate) case_type: Option<NumberType>,
}

impl Words {
    pub(crate) const fn new() -> Self {
        Self {
            words: Vec::new(),
            has_nul: false,
            has_gap: false,
            is_misaligned: false,
            case_type: None,
        }
    }

    pub(crate) fn of(operands: &[&dyn Encode]) -> Self {
        let mut out = Self::new();
        operands.iter().for_each(|operand| operand.encode(&mut out));
        out
    }
}

impl Encode for Words {
    fn encode(&self, out: &mut Words) {
        out.words.extend(&self.words);
        out.has_nul |= self.has_nul;
    }
}

/// A Rust value that can be an operand: a handle, a number, a string, an enum, or a list of such.
///
/// Name it in bounds. Only this crate implements it.
pub trait Encode {
    /// Appends the operand's words.
    #[doc(hidden)]
    fn encode(&self, out: &mut Words);
}

/// A Rust value that an operand can be read as.
pub trait Decode<'w> {
    /// Takes the operand off the front. Missing words, as after an unknown enumerant, read as zero.
    fn decode(words: &mut &'w [u32]) -> Self;
}

/// Whether one of the word's bytes is zero, which ends a string.
#[inline]
pub(crate) fn has_zero_byte(word: u32) -> bool {
    word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080 != 0
}

/// How many words the string at the front takes, if it ends.
#[inline]
pub(crate) fn string_words(words: &[u32]) -> Option<usize> {
    words
        .iter()
        .position(|&word| has_zero_byte(word))
        .map(|last| last + 1)
}

/// The bytes of the string at the front, up to its NUL. They need not be UTF-8.
pub(crate) fn string_bytes(words: &[u32]) -> Cow<'_, [u8]> {
    let length = match string_words(words) {
        Some(count) => {
            count * 4 - 4
                + words[count - 1]
                    .to_le_bytes()
                    .iter()
                    .take_while(|&&byte| byte != 0)
                    .count()
        }
        None => words.len() * 4,
    };
    if cfg!(target_endian = "little") {
        Cow::Borrowed(&bytemuck::cast_slice(words)[..length])
    } else {
        words
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .take(length)
            .collect()
    }
}

/// Appends the bytes, a NUL and padding.
pub(crate) fn push_string(out: &mut Vec<u32>, bytes: &[u8]) {
    let (whole, rest) = bytes.as_chunks();
    out.extend(whole.iter().map(|&chunk| u32::from_le_bytes(chunk)));
    out.push(
        rest.iter()
            .rev()
            .fold(0, |word, &byte| word << 8 | u32::from(byte)),
    );
}

impl Encode for u32 {
    fn encode(&self, out: &mut Words) {
        out.words.push(*self);
    }
}

impl Decode<'_> for u32 {
    #[inline]
    fn decode(words: &mut &[u32]) -> Self {
        words.split_off_first().copied().unwrap_or(0)
    }
}

impl Encode for f32 {
    fn encode(&self, out: &mut Words) {
        out.words.push(self.to_bits());
    }
}

impl Decode<'_> for f32 {
    fn decode(words: &mut &[u32]) -> Self {
        Self::from_bits(u32::decode(words))
    }
}

/// A switch's case.
impl Encode for u128 {
    fn encode(&self, out: &mut Words) {
        let Some(number @ NumberType::Int { width, signed }) = out.case_type else {
            return;
        };
        let bits = extend(*self, width, signed);
        out.words.extend(
            (0..number.words() as u32).map(|word| bits.checked_shr(32 * word).unwrap_or(0) as u32),
        );
    }
}

impl Encode for str {
    fn encode(&self, out: &mut Words) {
        out.has_nul |= self.contains('\0');
        push_string(&mut out.words, self.as_bytes());
    }
}

impl Encode for String {
    fn encode(&self, out: &mut Words) {
        self.as_str().encode(out);
    }
}

impl<'w> Decode<'w> for Cow<'w, str> {
    fn decode(words: &mut &'w [u32]) -> Self {
        let (string, rest) = words.split_at(string_words(words).unwrap_or(words.len()));
        *words = rest;
        match string_bytes(string) {
            // The strict check is much faster on ASCII.
            Cow::Borrowed(bytes) => match str::from_utf8(bytes) {
                Ok(text) => text.into(),
                Err(_) => String::from_utf8_lossy(bytes),
            },
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        }
    }
}

impl<'w> Decode<'w> for &'w [u32] {
    fn decode(words: &mut &'w [u32]) -> Self {
        core::mem::take(words)
    }
}

impl<T: Encode + ?Sized> Encode for &T {
    fn encode(&self, out: &mut Words) {
        (**self).encode(out);
    }
}

impl<T: Encode> Encode for [T] {
    fn encode(&self, out: &mut Words) {
        out.is_misaligned |= out.has_gap && !self.is_empty();
        self.iter().for_each(|item| item.encode(out));
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn encode(&self, out: &mut Words) {
        self.as_slice().encode(out);
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, out: &mut Words) {
        self.as_slice().encode(out);
        out.has_gap |= self.is_none();
    }
}

impl<'w, T: Decode<'w>> Decode<'w> for Option<T> {
    #[inline]
    fn decode(words: &mut &'w [u32]) -> Self {
        (!words.is_empty()).then(|| T::decode(words))
    }
}

impl<A: Encode, B: Encode> Encode for (A, B) {
    fn encode(&self, out: &mut Words) {
        self.0.encode(out);
        self.1.encode(out);
    }
}

macro_rules! decode_tuples {
    ($last:ident) => {};
    ($first:ident $($rest:ident)+) => {
        impl<'w, $first: Decode<'w>, $($rest: Decode<'w>),+> Decode<'w> for ($first, $($rest),+) {
            fn decode(words: &mut &'w [u32]) -> Self {
                ($first::decode(words), $($rest::decode(words)),+)
            }
        }
        decode_tuples!($($rest)+);
    };
}

decode_tuples!(A B C D E F G H I J K L);

/// An operand that repeats, read as it is iterated.
pub struct List<'w, T> {
    words: &'w [u32],
    item: PhantomData<fn() -> T>,
}

impl<T> List<'_, T> {
    /// Whether no item is left.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}

impl<'w, T> Decode<'w> for List<'w, T> {
    #[inline]
    fn decode(words: &mut &'w [u32]) -> Self {
        Self {
            words: core::mem::take(words),
            item: PhantomData,
        }
    }
}

impl<'w, T: Decode<'w>> Iterator for List<'w, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        Option::decode(&mut self.words)
    }
}

impl<T> Clone for List<'_, T> {
    fn clone(&self) -> Self {
        Self {
            words: self.words,
            item: PhantomData,
        }
    }
}

impl<'w, T: Decode<'w> + fmt::Debug> fmt::Debug for List<'w, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
