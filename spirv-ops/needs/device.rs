//! What a device has, and whether that meets a need.

use super::{Demand, Enable, Feature, FeatureStruct, Need};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::String,
    vec::Vec,
};

/// Its features take something away, so a device without the extension has them all.
const PORTABILITY_SUBSET: &str = "VK_KHR_portability_subset";

/// What a Vulkan device offers. `Profiles`, with the feature `serde`, reads one from a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    /// Its major and minor version, or that of the instance if that is lower.
    pub version: (u8, u8),
    extensions: BTreeSet<String>,
    /// By struct.
    features: BTreeMap<String, BTreeSet<String>>,
    /// Each under its name, and under that with its struct.
    properties: BTreeMap<String, PropertyValue>,
}

/// The value of a property or a limit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PropertyValue {
    /// A `VkBool32`.
    Bool(bool),
    /// Any number.
    Number(f64),
    /// An enumerant, or the bits of a mask.
    Names(Vec<String>),
}

/// Whether a device meets a need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
pub enum Verdict {
    /// It does not.
    Lacking,
    /// The need is newer than the table, or it is a limit that the device does not state.
    NotKnown,
    /// It does.
    Met,
}

impl Device {
    /// A device of this major and minor version that has nothing else.
    pub fn new(version: (u8, u8)) -> Self {
        Self {
            version,
            extensions: BTreeSet::new(),
            features: BTreeMap::new(),
            properties: BTreeMap::new(),
        }
    }

    /// Says that it supports an extension.
    pub fn add_extension(&mut self, name: &str) {
        self.extensions.insert(name.into());
    }

    /// Says that it supports a member of a struct of features.
    pub fn add_feature(&mut self, structure: &str, member: &str) {
        self.features
            .entry(structure.into())
            .or_default()
            .insert(member.into());
    }

    /// Gives a member of a struct of properties, which is named as in [`Enable::Property`].
    pub fn set_property(&mut self, structure: &str, member: &str, value: PropertyValue) {
        // Vulkan 1.2 gave these a prefix.
        let prefixed = match member {
            _ if structure != "VkPhysicalDeviceSubgroupProperties" => member,
            "supportedStages" => "subgroupSupportedStages",
            "supportedOperations" => "subgroupSupportedOperations",
            "quadOperationsInAllStages" => "subgroupQuadOperationsInAllStages",
            _ => member,
        };
        self.properties.insert(prefixed.into(), value.clone());
        self.properties
            .insert(format!("{structure}::{member}"), value);
    }

    /// A property or a limit.
    pub fn property(&self, name: &str) -> Option<&PropertyValue> {
        self.properties.get(name)
    }

    /// Whether it meets a need, by the best of its alternatives.
    pub fn meets(&self, need: &Need) -> Verdict {
        let of_none = if need.is_known {
            Verdict::Lacking
        } else {
            Verdict::NotKnown
        };
        need.any_of
            .iter()
            .map(|&it| self.has(it))
            .max()
            .unwrap_or(of_none)
    }

    /// Whether it has one thing.
    pub fn has(&self, enable: Enable) -> Verdict {
        let has = match enable {
            Enable::Version(major, minor) => self.version >= (major, minor),
            Enable::Extension(name) => self.extensions.contains(name),
            Enable::Feature(feature) => self.is_unrestricted(feature) || self.has_feature(feature),
            Enable::Property(name, Demand::Exceeds(base, number)) => {
                let Some(&PropertyValue::Number(base)) = self.property(base) else {
                    return Verdict::NotKnown;
                };
                let sum = number.saturating_add(base as i64);
                return self.has(Enable::Property(name, Demand::AtLeast(sum)));
            }
            Enable::Property(name, demand) => match (demand, self.property(name)) {
                (Demand::AtLeast(_) | Demand::AtMost(_), None) => return Verdict::NotKnown,
                (_, value) => value.is_some_and(|it| it.meets(demand)),
            },
        };
        if has { Verdict::Met } else { Verdict::Lacking }
    }

    /// Whether its version or one of its extensions has the struct.
    pub fn knows(&self, structure: &FeatureStruct) -> bool {
        self.is_core(structure) || self.extension_for(structure).is_some()
    }

    pub(super) fn is_core(&self, structure: &FeatureStruct) -> bool {
        structure.version.is_some_and(|it| it <= self.version)
    }

    pub(super) fn extension_for(&self, structure: &FeatureStruct) -> Option<&'static str> {
        structure
            .extensions
            .iter()
            .copied()
            .find(|&it| self.extensions.contains(it))
    }

    pub(super) fn is_unrestricted(&self, feature: Feature) -> bool {
        feature.structure().extensions == [PORTABILITY_SUBSET] && !self.knows(feature.structure())
    }

    fn has_feature(&self, feature: Feature) -> bool {
        let structs = feature.places().map(|it| it.0);
        let mut names = structs.flat_map(|it| it.aliases.iter().chain([&it.name]));
        self.knows(feature.structure())
            && names.any(|&name| {
                self.features
                    .get(name)
                    .is_some_and(|it| it.contains(feature.name()))
            })
    }
}

impl PropertyValue {
    fn meets(&self, demand: Demand) -> bool {
        match (self, demand) {
            (&Self::Bool(truth), Demand::IsTrue) => truth,
            (Self::Names(own), Demand::Has(bit)) => own.iter().any(|it| stem(it) == stem(bit)),
            (Self::Names(own), Demand::OneOf(any)) => own.iter().any(|it| any.contains(&stem(it))),
            (&Self::Number(own), Demand::AtLeast(number)) => own >= number as f64,
            (&Self::Number(own), Demand::AtMost(number)) => own <= number as f64,
            _ => false,
        }
    }
}

/// An enumerant keeps its value when it moves from a vendor to Khronos.
fn stem(name: &str) -> &str {
    let suffixes = ["_KHR", "_EXT", "_NV"];
    suffixes
        .iter()
        .find_map(|it| name.strip_suffix(it))
        .unwrap_or(name)
}
