//! The five words that start a binary.

use crate::spec::Version;

/// A module's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    version: u32,
    generator: u32,
    bound: u32,
    schema: u32,
    is_big_endian: bool,
}

impl Header {
    pub(crate) const VERSION: usize = 1;
    pub(crate) const BOUND: usize = 3;

    pub(crate) fn read(words: &[u32], is_big_endian: bool) -> Self {
        Self {
            version: words[1],
            generator: words[2],
            bound: words[3],
            schema: words[4],
            is_big_endian,
        }
    }

    /// The version of SPIR-V.
    pub fn version(&self) -> Version {
        Version::from_word(self.version)
    }

    /// The tool that made the module in the high half, and its version in the low half.
    pub fn generator(&self) -> u32 {
        self.generator
    }

    /// What the module claims that all its ids are below.
    pub fn bound(&self) -> u32 {
        self.bound
    }

    /// The reserved word.
    pub fn schema(&self) -> u32 {
        self.schema
    }

    /// Whether the binary has its words' highest byte first.
    pub fn is_big_endian(&self) -> bool {
        self.is_big_endian
    }
}
