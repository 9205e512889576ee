//! What enables each capability and extension of SPIR-V in Vulkan, as its registry says.
//!
//! ```
//! use spirv_ops::{analysis::vulkan::{self, Support}, spec::Capability};
//!
//! let Support::By([enable]) = vulkan::capability(Capability::Int64) else { panic!() };
//! assert_eq!(enable.to_string(), "shaderInt64");
//! assert_eq!(vulkan::capability(Capability::Kernel), Support::Absent);
//! assert_eq!(vulkan::extension("SPV_ACME_next_year"), Support::NotKnown);
//! ```

use crate::spec::Capability;
use core::fmt;

include!(concat!(env!("OUT_DIR"), "/vulkan.rs"));

/// Whether Vulkan has a capability or an extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// A device with any one of these has it.
    By(&'static [Enable]),
    /// No device has it.
    Absent,
    /// It is newer than [`RELEASE`].
    NotKnown,
}

impl Support {
    fn of(row: Option<&'static [Enable]>) -> Self {
        match row {
            Some([]) => Self::Absent,
            Some(any) => Self::By(any),
            None => Self::NotKnown,
        }
    }
}

/// What Vulkan says of a capability.
pub fn capability(capability: Capability) -> Support {
    let row = CAPABILITIES.iter().find(|row| row.0 == capability.get());
    Support::of(row.map(|row| row.1))
}

/// What Vulkan says of an extension of SPIR-V.
pub fn extension(name: &str) -> Support {
    let place = EXTENSIONS.binary_search_by_key(&name, |row| row.0);
    Support::of(place.ok().map(|at| EXTENSIONS[at].1))
}

/// Whether Vulkan lacks a capability that an extension brings. Without this table, a module would
/// seem to have it by declaring that extension.
pub(crate) fn lacks_extended(it: Capability) -> bool {
    let is_extended = it
        .info()
        .is_some_and(|it| !it.needs().extensions().is_empty());
    is_extended && capability(it) == Support::Absent
}

/// The other device extensions that must be enabled with one of Vulkan's, at this version.
pub fn dependencies(extension: &str, version: (u8, u8)) -> impl Iterator<Item = &'static str> {
    let newest = DEPENDENCIES.iter().map(|row| row.2).max();
    let version = version.min(newest.unwrap_or(version));
    let rows = DEPENDENCIES
        .iter()
        .filter(move |row| row.0 == extension && version <= row.2);
    rows.map(|row| row.1)
}

/// Something that a device may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Enable {
    /// This major and minor version of Vulkan, or a later one.
    Version(u8, u8),
    /// A device extension.
    Extension(&'static str),
    /// A feature.
    Feature(Feature),
    /// A property or a limit. It goes by the name of its member, with `[0]` or `.width` for a part
    /// of that, and after its struct and `::` where two structs have that name.
    Property(&'static str, Demand),
}

/// What a property must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Demand {
    /// `VK_TRUE`.
    IsTrue,
    /// A mask with this bit.
    Has(&'static str),
    /// One of these enumerants.
    OneOf(&'static [&'static str]),
    /// This number, or a higher one.
    AtLeast(i64),
    /// This number, or a lower one.
    AtMost(i64),
    /// At least this number more than the property of this name.
    Exceeds(&'static str, i64),
}

impl Enable {
    /// Whether every device that has it has the other too.
    pub fn implies(self, other: Self) -> bool {
        use Demand::{AtLeast, AtMost, Exceeds};
        match (self, other) {
            (Self::Version(..), Self::Version(..)) => self >= other,
            (Self::Property(a, AtLeast(own)), Self::Property(b, AtLeast(it))) => {
                a == b && own >= it
            }
            (Self::Property(a, AtMost(own)), Self::Property(b, AtMost(it))) => a == b && own <= it,
            (Self::Property(a, Exceeds(base, own)), Self::Property(b, Exceeds(other, it))) => {
                (a, base) == (b, other) && own >= it
            }
            _ => self == other,
        }
    }
}

/// Vulkan's own name: `Vulkan 1.2`, `VK_KHR_ray_query`, `shaderInt64`, `maxClipDistances >= 2`.
impl fmt::Display for Enable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Version(major, minor) => write!(f, "Vulkan {major}.{minor}"),
            Self::Extension(name) => f.write_str(name),
            Self::Feature(feature) => f.write_str(feature.name()),
            Self::Property(name, demand) => {
                f.write_str(name.rsplit("::").next().unwrap_or(name))?;
                match demand {
                    Demand::IsTrue => Ok(()),
                    Demand::Has(bit) => write!(f, " has {bit}"),
                    Demand::OneOf(names) => write!(f, " is {}", names.join(" or ")),
                    Demand::AtLeast(number) => write!(f, " >= {number}"),
                    Demand::AtMost(number) => write!(f, " <= {number}"),
                    Demand::Exceeds(base, number) => write!(f, " >= {number} + {base}"),
                }
            }
        }
    }
}

/// A feature that a shader may need.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature(pub(crate) u16);

impl Feature {
    /// All of them, by name.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..FEATURES.len() as u16).map(Self)
    }

    /// The name of its member.
    pub fn name(self) -> &'static str {
        FEATURES[usize::from(self.0)].0
    }

    /// The struct that brought it.
    pub fn structure(self) -> &'static FeatureStruct {
        &STRUCTS[usize::from(FEATURES[usize::from(self.0)].1[0].0)]
    }

    /// That struct, and then that of any version which took it in, such as
    /// `VkPhysicalDeviceVulkan12Features`. Each comes with the feature's place among its features.
    pub fn places(self) -> impl Iterator<Item = (&'static FeatureStruct, usize)> {
        let places = FEATURES[usize::from(self.0)].1.iter();
        places.map(|&(owner, place)| (&STRUCTS[usize::from(owner)], place.into()))
    }
}

impl fmt::Debug for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.structure().name, self.name())
    }
}

/// A struct of features: an `sType`, a `pNext`, and then a `VkBool32` for each.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FeatureStruct {
    /// Such as `VkPhysicalDeviceShaderFloat16Int8Features`.
    pub name: &'static str,
    /// Its names in extensions.
    pub aliases: &'static [&'static str],
    /// `VkPhysicalDeviceFeatures` has that of `VkPhysicalDeviceFeatures2`, which holds it.
    pub s_type: i32,
    /// How many features it has.
    pub members: usize,
    /// The first version that has it.
    pub version: Option<(u8, u8)>,
    /// Before that, any one of these brings it.
    pub extensions: &'static [&'static str],
}
