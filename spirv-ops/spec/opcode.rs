//! The opcode of a core instruction.

use super::{
    OpInfo, ParseNameError, Trait, tables,
    words::{Decode, Encode, Words},
};
use alloc::format;
use core::{fmt, num::TryFromIntError, str::FromStr};

/// The opcode of a core instruction. Any number is one; those that the grammar names are constants.
///
/// ```
/// use spirv_ops::spec::Opcode;
///
/// assert_eq!("OpLoad".parse(), Ok(Opcode::Load));
/// assert_eq!(Opcode::try_from(61u32), Ok(Opcode::Load));
/// assert_eq!(u32::from(Opcode::Load), 61);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub(crate) u16);

impl Opcode {
    /// The opcode with this number.
    pub const fn new(number: u16) -> Self {
        Self(number)
    }

    /// The number.
    pub const fn get(self) -> u16 {
        self.0
    }

    /// What the grammar says of the op, if it knows it.
    #[inline]
    pub fn info(self) -> Option<&'static OpInfo> {
        tables::core_op(self.0)
    }

    /// The op's name, such as `OpIAdd`, if the grammar knows it.
    pub fn name(self) -> Option<&'static str> {
        self.info().map(OpInfo::name)
    }

    /// The opcode in an instruction's first word.
    #[inline]
    pub(crate) const fn of(first_word: u32) -> Self {
        Self(first_word as u16)
    }

    #[inline]
    pub(crate) fn is(self, wanted: Trait) -> bool {
        self.info().is_some_and(|info| info.is(wanted))
    }

    pub(crate) fn is_ext_inst(self) -> bool {
        matches!(self, Self::ExtInst | Self::ExtInstWithForwardRefsKHR)
    }
}

impl From<u16> for Opcode {
    fn from(number: u16) -> Self {
        Self(number)
    }
}

/// Fails if the number takes more than 16 bits.
impl TryFrom<u32> for Opcode {
    type Error = TryFromIntError;

    fn try_from(number: u32) -> Result<Self, TryFromIntError> {
        number.try_into().map(Self)
    }
}

impl From<Opcode> for u16 {
    fn from(opcode: Opcode) -> Self {
        opcode.0
    }
}

impl From<Opcode> for u32 {
    fn from(opcode: Opcode) -> Self {
        opcode.0.into()
    }
}

/// Reads a name or an alias, with or without its `Op`, a decimal number, or what it displays as.
impl FromStr for Opcode {
    type Err = ParseNameError;

    fn from_str(text: &str) -> Result<Self, ParseNameError> {
        if let Some(info) = OpInfo::named(text).or_else(|| OpInfo::named(&format!("Op{text}"))) {
            return Ok(Self(info.opcode));
        }
        let number = text.strip_prefix("opcode ").unwrap_or(text);
        number.parse().map(Self).map_err(|_| {
            let names = OpInfo::core().iter().flat_map(OpInfo::names);
            ParseNameError::new("op", text, names)
        })
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => write!(f, "opcode {}", self.0),
        }
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Encode for Opcode {
    fn encode(&self, out: &mut Words) {
        out.words.push(self.0.into());
    }
}

impl Decode<'_> for Opcode {
    fn decode(words: &mut &[u32]) -> Self {
        Self::of(u32::decode(words))
    }
}

#[allow(non_upper_case_globals)]
mod generated {
    use super::Opcode;
    include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));
}
