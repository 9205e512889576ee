//! The opcode of a core instruction.

use super::{
    OpInfo, Trait, tables,
    words::{Decode, Encode, Words},
};
use core::fmt;

/// The opcode of a core instruction. Any number is one; those that the grammar names are constants.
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
