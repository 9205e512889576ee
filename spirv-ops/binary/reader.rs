//! Splitting a binary into its header and instructions. Operands are not looked at.

use crate::{
    diagnostic::{Cause, Error},
    ir::Header,
    spec::{HEADER_WORDS, MAGIC, Opcode},
};
use alloc::borrow::Cow;

/// A binary whose header was checked, for those who only scan.
///
/// It borrows the input, unless that is misaligned or in the other byte order.
///
/// ```
/// use spirv_ops::{binary::Binary, spec::Opcode};
///
/// let words = [0x0723_0203, 0x0001_0000, 0, 1, 0, 0x0002_0011, 1];
/// for instruction in Binary::from_words(&words)?.instructions() {
///     assert_eq!(instruction?.opcode(), Opcode::Capability);
/// }
/// # Ok::<(), spirv_ops::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Binary<'a> {
    pub(crate) words: Cow<'a, [u32]>,
    pub(crate) is_big_endian: bool,
}

impl<'a> Binary<'a> {
    /// Takes bytes at any alignment and in either byte order.
    ///
    /// # Errors
    ///
    /// If there is no header, the magic number is wrong or the size is not a multiple of 4.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        let (chunks, rest) = bytes.as_chunks::<4>();
        if chunks.len() < HEADER_WORDS {
            return Err(Error::from(Cause::NoHeader { bytes: bytes.len() }).at_word(0));
        }
        let found = u32::from_le_bytes(chunks[0]);
        if found != MAGIC && found != MAGIC.swap_bytes() {
            return Err(Error::from(Cause::WrongMagic { found }).at_word(0));
        }
        if !rest.is_empty() {
            return Err(
                Error::from(Cause::PartialWord { bytes: bytes.len() }).at_word(chunks.len())
            );
        }
        let is_big_endian = found != MAGIC;
        let words = match bytemuck::try_cast_slice(bytes) {
            Ok(words) if is_big_endian == cfg!(target_endian = "big") => Cow::Borrowed(words),
            _ if is_big_endian => chunks
                .iter()
                .map(|&chunk| u32::from_be_bytes(chunk))
                .collect(),
            _ => chunks
                .iter()
                .map(|&chunk| u32::from_le_bytes(chunk))
                .collect(),
        };
        Ok(Self {
            words,
            is_big_endian,
        })
    }

    /// Takes words in either byte order.
    ///
    /// # Errors
    ///
    /// If there is no header or the magic number is wrong.
    pub fn from_words(words: &'a [u32]) -> Result<Self, Error> {
        Self::new(bytemuck::cast_slice(words))
    }

    /// The header.
    pub fn header(&self) -> Header {
        Header::read(&self.words, self.is_big_endian)
    }

    /// The instructions. After an error there are no more.
    pub fn instructions(&self) -> Instructions<'_> {
        Instructions {
            words: &self.words,
            at: HEADER_WORDS,
        }
    }
}

/// The iterator of [`Binary::instructions`].
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    words: &'a [u32],
    at: usize,
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<Instruction<'a>, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let at = self.at;
        let length = (*self.words.get(at)? >> 16) as usize;
        let Some(words) = self.words.get(at..at + length).filter(|_| length != 0) else {
            self.at = self.words.len();
            return Some(Err(bad_length(self.words, at)));
        };
        self.at += length;
        Some(Ok(Instruction { words, at }))
    }
}

impl core::iter::FusedIterator for Instructions<'_> {}

/// The error for an instruction that is empty or runs past the end.
#[cold]
pub(super) fn bad_length(words: &[u32], at: usize) -> Error {
    let cause = match (words[at] >> 16) as usize {
        0 => Cause::ZeroWordCount,
        needed => Cause::InsufficientWords {
            needed,
            left: words.len() - at,
        },
    };
    Error::from(cause)
        .at_word(at)
        .in_op(Opcode::of(words[at]).name())
}

/// One instruction of a [`Binary`].
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    words: &'a [u32],
    at: usize,
}

impl<'a> Instruction<'a> {
    /// Its opcode.
    #[inline]
    pub fn opcode(&self) -> Opcode {
        Opcode::of(self.words[0])
    }

    /// All its words, starting with the one that holds the length and the opcode.
    #[inline]
    pub fn words(&self) -> &'a [u32] {
        self.words
    }

    /// Where it starts in the binary, in bytes.
    pub fn offset(&self) -> usize {
        self.at * 4
    }
}
