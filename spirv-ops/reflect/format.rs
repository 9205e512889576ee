//! Vulkan's formats for vertex attributes and images.

use super::data::{Scalar, ScalarKind};
use crate::spec::ImageFormat;
use core::fmt;

/// A `VkFormat`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Format {
    raw: i32,
    channels: Channels,
    numbers: Numbers,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Channels {
    Equal { count: u8, width: u8 },
    A2B10G10R10,
    B10G11R11,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Numbers {
    Unorm,
    Snorm,
    Uint,
    Sint,
    Sfloat,
    Ufloat,
}

impl Format {
    /// Vulkan's value.
    pub const fn as_raw(self) -> i32 {
        self.raw
    }

    /// The size of one texel or vertex attribute, in bytes.
    pub const fn size(self) -> u32 {
        match self.channels {
            Channels::Equal { count, width } => count as u32 * width as u32 / 8,
            Channels::A2B10G10R10 | Channels::B10G11R11 => 4,
        }
    }

    /// The format of a scalar or a vector.
    #[inline]
    pub(super) fn of_vector(scalar: Scalar, count: u32) -> Option<Self> {
        let numbers = match scalar.kind {
            ScalarKind::Unsigned => Numbers::Uint,
            ScalarKind::Signed => Numbers::Sint,
            ScalarKind::Float if scalar.encoding.is_none() => Numbers::Sfloat,
            ScalarKind::Float | ScalarKind::Bool => return None,
        };
        Self::equal(
            count.try_into().ok()?,
            scalar.width.try_into().ok()?,
            numbers,
        )
    }

    /// Vulkan numbers the formats of one width and count in a row: UNORM, SNORM, two scaled ones,
    /// UINT, SINT, SFLOAT.
    #[inline]
    fn equal(count: u8, width: u8, numbers: Numbers) -> Option<Self> {
        let unsigned_formats = match width {
            8 => [13, 20, 27, 41],
            16 => [74, 81, 88, 95],
            32 => [98, 101, 104, 107],
            64 => [110, 113, 116, 119],
            _ => return None,
        };
        let distance = match (numbers, width) {
            (Numbers::Unorm, ..=16) => -4,
            (Numbers::Snorm, ..=16) => -3,
            (Numbers::Uint, _) => 0,
            (Numbers::Sint, _) => 1,
            (Numbers::Sfloat, 16..) => 2,
            _ => return None,
        };
        Some(Self {
            raw: unsigned_formats.get(usize::from(count.checked_sub(1)?))? + distance,
            channels: Channels::Equal { count, width },
            numbers,
        })
    }

    /// The format that an image type declares. `Unknown` is none.
    pub fn of_image(format: ImageFormat) -> Option<Self> {
        let packed = |raw, channels, numbers| {
            Some(Self {
                raw,
                channels,
                numbers,
            })
        };
        match format {
            ImageFormat::Rgb10A2 => packed(64, Channels::A2B10G10R10, Numbers::Unorm),
            ImageFormat::Rgb10a2ui => packed(68, Channels::A2B10G10R10, Numbers::Uint),
            ImageFormat::R11fG11fB10f => packed(122, Channels::B10G11R11, Numbers::Ufloat),
            _ => Self::of_image_named(format.name()?),
        }
    }

    /// The format that is displayed as this text.
    #[cfg(feature = "serde")]
    pub(super) fn named(name: &str) -> Option<Self> {
        use Numbers::{Sfloat, Sint, Snorm, Uint, Unorm};
        use alloc::string::ToString;
        let packed = [
            ImageFormat::Rgb10A2,
            ImageFormat::Rgb10a2ui,
            ImageFormat::R11fG11fB10f,
        ];
        let shapes = (1..=4).flat_map(|count| [8, 16, 32, 64].map(|width| (count, width)));
        let equal = shapes.flat_map(|(count, width)| {
            [Unorm, Snorm, Uint, Sint, Sfloat].map(|numbers| Self::equal(count, width, numbers))
        });
        let mut all = equal.chain(packed.map(Self::of_image)).flatten();
        all.find(|it| it.to_string() == name)
    }

    /// The other names are the channels, their width and a suffix: `Rgba16f`.
    fn of_image_named(name: &str) -> Option<Self> {
        let (channels, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
        let suffix = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let numbers = match suffix {
            "" => Numbers::Unorm,
            "Snorm" => Numbers::Snorm,
            "ui" => Numbers::Uint,
            "i" => Numbers::Sint,
            "f" => Numbers::Sfloat,
            _ => return None,
        };
        let width = rest.strip_suffix(suffix)?.parse().ok()?;
        Self::equal(channels.len().try_into().ok()?, width, numbers)
    }
}

/// Vulkan's name in lower case, without prefix: `r32g32_sfloat`.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = match self.numbers {
            Numbers::Unorm => "unorm",
            Numbers::Snorm => "snorm",
            Numbers::Uint => "uint",
            Numbers::Sint => "sint",
            Numbers::Sfloat => "sfloat",
            Numbers::Ufloat => "ufloat",
        };
        match self.channels {
            Channels::A2B10G10R10 => write!(f, "a2b10g10r10_{numbers}_pack32"),
            Channels::B10G11R11 => write!(f, "b10g11r11_{numbers}_pack32"),
            Channels::Equal { count, width } => {
                for channel in "rgba".chars().take(count.into()) {
                    write!(f, "{channel}{width}")?;
                }
                write!(f, "_{numbers}")
            }
        }
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
