//! Versions of SPIR-V, and which grammar the library was built from.

use super::tables;
use core::{error::Error, fmt, str::FromStr};

/// The release of the Khronos grammar that the library was built from.
pub const GRAMMAR: &str = env!("SPIRV_OPS_GRAMMAR_NAME");

/// The overlay on [`GRAMMAR`] that the library was built with: its `VERSION`, or else its files.
pub const OVERLAY: Option<&str> = match env!("SPIRV_OPS_OVERLAY_NAME") {
    name if name.is_empty() => None,
    name => Some(name),
};

/// A version of SPIR-V.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The number before the dot.
    pub major: u8,
    /// The number after the dot.
    pub minor: u8,
}

impl Version {
    /// The newest version that the grammar describes.
    pub const NEWEST: Self = tables::NEWEST;

    /// Version `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }

    pub(crate) const fn from_word(word: u32) -> Self {
        Self::new((word >> 16) as u8, (word >> 8) as u8)
    }

    pub(crate) const fn word(self) -> u32 {
        (self.major as u32) << 16 | (self.minor as u32) << 8
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl fmt::Debug for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Reads `major.minor`, such as `1.3`.
impl FromStr for Version {
    type Err = ParseVersionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
        let parts = text.split_once('.');
        let numbers = parts.and_then(|(major, minor)| number(major).zip(number(minor)));
        let (major, minor) = numbers.ok_or(ParseVersionError)?;
        Ok(Self::new(major, minor))
    }
}

/// Text that is no [`Version`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseVersionError;

impl fmt::Display for ParseVersionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("expected a version such as 1.3")
    }
}

impl Error for ParseVersionError {}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn a_version_is_read_as_it_is_written() {
        assert_eq!("1.6".parse(), Ok(Version::new(1, 6)));
        for text in ["", "1", "1.", "1.2.3", "+1.2", "1.256", " 1.2"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }
}
