//! Devices from a file of Vulkan profiles.

use super::{Device, PropertyValue};
use crate::diagnostic::Escaped;
use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::String,
    vec,
    vec::Vec,
};
use core::fmt;
use serde::{Deserialize, de::IgnoredAny};

type Named<T> = BTreeMap<String, T>;

/// A file of Vulkan profiles, as `vulkaninfo --json` writes one. Read it with `serde_json`.
#[derive(Debug, Deserialize)]
pub struct Profiles {
    capabilities: Named<Block>,
    profiles: Named<Profile>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Block {
    extensions: Named<IgnoredAny>,
    features: Named<Named<bool>>,
    properties: Named<Named<Value>>,
}

#[derive(Debug, Deserialize)]
struct Profile {
    #[serde(rename = "api-version")]
    version: String,
    /// The names of blocks. A list among them is a choice, of which a device may have any one.
    capabilities: Vec<Value>,
    /// Those that it builds on.
    #[serde(default)]
    profiles: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Value {
    Bool(bool),
    Number(f64),
    Name(String),
    List(Vec<Value>),
    Struct(Named<Value>),
    Null(()),
}

/// Why a file of profiles gives no device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProfileError {
    /// It has no profile of this name.
    NoProfile(String),
    /// A profile names this block of capabilities, which the file lacks.
    NoBlock(String),
    /// This is no `api-version`.
    BadVersion(String),
}

impl fmt::Display for ProfileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoProfile(name) => write!(f, "there is no profile \"{}\"", Escaped(name)),
            Self::NoBlock(name) => write!(f, "there are no capabilities \"{}\"", Escaped(name)),
            Self::BadVersion(text) => write!(
                f,
                "the api-version \"{}\" is no version such as 1.3.230",
                Escaped(text)
            ),
        }
    }
}

impl core::error::Error for ProfileError {}

impl Profiles {
    /// The names of the profiles.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.profiles.keys().map(String::as_str)
    }

    /// What every device of a profile has. Blocks that it only offers a choice of are left out.
    ///
    /// # Errors
    ///
    /// If the profile, or something that it names, is not in the file.
    pub fn device(&self, name: &str) -> Result<Device, ProfileError> {
        let profiles = self.with_bases(name)?;
        let text = &profiles[0].version;
        let mut numbers = text.split('.').map(|it| it.parse().ok());
        let version = numbers.next().flatten().zip(numbers.next().flatten());
        let mut device =
            Device::new(version.ok_or_else(|| ProfileError::BadVersion(text.clone()))?);
        let mut seen = BTreeSet::new();
        for block in profiles.iter().rev().flat_map(|it| &it.capabilities) {
            if let Value::Name(name) = block
                && seen.insert(name)
            {
                let block = self.capabilities.get(name);
                block
                    .ok_or_else(|| ProfileError::NoBlock(name.clone()))?
                    .add_to(&mut device);
            }
        }
        Ok(device)
    }

    /// The profile, and then those that it builds on.
    fn with_bases(&self, name: &str) -> Result<Vec<&Profile>, ProfileError> {
        let mut profiles = Vec::new();
        let mut seen = BTreeSet::new();
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            if seen.insert(name) {
                let profile = self.profiles.get(name);
                let profile = profile.ok_or_else(|| ProfileError::NoProfile(name.into()))?;
                pending.extend(profile.profiles.iter().map(String::as_str));
                profiles.push(profile);
            }
        }
        Ok(profiles)
    }
}

impl Block {
    fn add_to(&self, device: &mut Device) {
        self.extensions
            .keys()
            .for_each(|it| device.add_extension(it));
        for (structure, members) in &self.features {
            let supported = members.iter().filter(|it| *it.1);
            supported.for_each(|it| device.add_feature(structure, it.0));
        }
        for (structure, members) in &self.properties {
            members
                .iter()
                .for_each(|(name, it)| it.add_to(device, structure, name));
        }
    }
}

impl Value {
    fn add_to(&self, device: &mut Device, structure: &str, name: &str) {
        let value = match self {
            Self::Bool(truth) => PropertyValue::Bool(*truth),
            Self::Number(number) => PropertyValue::Number(*number),
            Self::Name(own) => PropertyValue::Names(vec![own.clone()]),
            Self::List(items) if items.iter().all(|it| it.name().is_some()) => {
                PropertyValue::Names(items.iter().filter_map(Self::name).cloned().collect())
            }
            Self::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    item.add_to(device, structure, &format!("{name}[{index}]"));
                }
                return;
            }
            Self::Struct(members) => {
                let prefix = if name == "limits" {
                    String::new()
                } else {
                    format!("{name}.")
                };
                for (member, it) in members {
                    it.add_to(device, structure, &format!("{prefix}{member}"));
                }
                return;
            }
            Self::Null(()) => return,
        };
        device.set_property(structure, name, value);
    }

    fn name(&self) -> Option<&String> {
        match self {
            Self::Name(name) => Some(name),
            _ => None,
        }
    }
}
