//! The (version, capabilities, extensions) triple.

use crate::{
    Module, OpRef, match_op, op,
    spec::{Capability, Version},
};
use alloc::{borrow::Cow, collections::BTreeSet, string::String, vec};
use core::fmt;

/// A version, a set of capabilities and a set of extensions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Vce {
    version: Version,
    capabilities: BTreeSet<Capability>,
    /// `capabilities`, and all that they imply.
    enabled: BTreeSet<Capability>,
    extensions: BTreeSet<String>,
}

impl Vce {
    /// A version with no capabilities and no extensions.
    pub fn new(version: Version) -> Self {
        Self {
            version,
            capabilities: BTreeSet::new(),
            enabled: BTreeSet::new(),
            extensions: BTreeSet::new(),
        }
    }

    /// The triple with these capabilities as well.
    #[must_use]
    pub fn with_capabilities(mut self, capabilities: impl IntoIterator<Item = Capability>) -> Self {
        capabilities
            .into_iter()
            .for_each(|capability| self.add_capability(capability));
        self
    }

    /// The triple with these extensions as well.
    #[must_use]
    pub fn with_extensions(mut self, extensions: impl IntoIterator<Item: Into<String>>) -> Self {
        self.extensions
            .extend(extensions.into_iter().map(Into::into));
        self
    }

    /// The version.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The capabilities, by number, without those that are only implied.
    pub fn capabilities(&self) -> impl ExactSizeIterator<Item = Capability> + Clone {
        self.capabilities.iter().copied()
    }

    /// The extensions, by name.
    pub fn extensions(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.extensions.iter().map(String::as_str)
    }

    /// Whether it lists the capability.
    pub fn has_capability(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// Whether it lists the capability, or one that implies it.
    pub fn enables(&self, capability: Capability) -> bool {
        self.enabled.contains(&capability)
    }

    /// Whether it lists the extension.
    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.contains(name)
    }

    pub(super) fn add_capability(&mut self, capability: Capability) {
        if !self.capabilities.insert(capability) {
            return;
        }
        let mut stack = vec![capability];
        while let Some(next) = stack.pop() {
            if self.enabled.insert(next) {
                stack.extend(next.info().map_or(&[][..], |info| info.needs.capabilities));
            }
        }
    }
}

/// As in `1.3 [Shader, Int64] [SPV_KHR_8bit_storage]`.
impl fmt::Display for Vce {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.version)?;
        f.debug_list().entries(self.capabilities()).finish()?;
        f.write_str(" [")?;
        for (name, at) in self.extensions().zip(0..) {
            write!(
                f,
                "{}{}",
                if at == 0 { "" } else { ", " },
                name.escape_debug()
            )?;
        }
        f.write_str("]")
    }
}

/// What one op declares.
pub(super) enum Declared<'m> {
    Capability(Capability),
    Extension(Cow<'m, str>),
}

impl Module {
    /// The version, capabilities and extensions that it declares.
    pub fn vce(&self) -> Vce {
        let mut vce = Vce::new(self.header().version());
        for (_, declared) in declarations(self) {
            match declared {
                Declared::Capability(capability) => vce.add_capability(capability),
                Declared::Extension(name) => vce.extensions.extend([name.into_owned()]),
            }
        }
        vce
    }
}

/// Each declaration of a capability or an extension, the conditional ones among them.
pub(super) fn declarations(module: &Module) -> impl Iterator<Item = (OpRef<'_>, Declared<'_>)> {
    module.globals().filter_map(|op| {
        let declared = match_op!(op {
            it: op::Capability => Declared::Capability(it.capability()),
            it: op::Extension => Declared::Extension(it.name()),
            it: op::ConditionalCapabilityINTEL => Declared::Capability(it.capability()),
            it: op::ConditionalExtensionINTEL => Declared::Extension(it.name()),
            _ => return None,
        });
        Some((op, declared))
    })
}
