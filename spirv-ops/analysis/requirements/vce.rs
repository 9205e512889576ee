//! The (version, capabilities, extensions) triple, and the target that bounds it.

use crate::{
    Module,
    analysis::environment::Environment,
    spec::{Capability, Opcode, Section, Version, words::Decode},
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
        self.capabilities.insert(capability);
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

/// What a consumer of modules accepts. The default accepts everything.
///
/// ```
/// use spirv_ops::{analysis::Target, spec::{Capability, Version}};
///
/// let target = Target::default()
///     .max_version(Version::new(1, 3))
///     .capabilities([Capability::Shader, Capability::Int64])
///     .extensions(["SPV_KHR_8bit_storage"]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Target {
    pub(super) max_version: Option<Version>,
    pub(super) lowest_version: bool,
    pub(crate) environment: Environment,
    pub(super) keeps_declared: bool,
    capabilities: Option<Vce>,
    extensions: Option<BTreeSet<String>>,
}

impl Target {
    /// Allows only what the environment takes. The builder's `finish_for` also verifies for it.
    #[must_use]
    pub fn environment(self, environment: Environment) -> Self {
        Self {
            environment,
            ..self
        }
    }

    /// Keeps every capability and extension that the module declares, used or not.
    #[must_use]
    pub fn keep_declared(self, keeps_declared: bool) -> Self {
        Self {
            keeps_declared,
            ..self
        }
    }

    /// The highest version allowed, if the target sets one.
    pub(crate) fn highest_version(&self) -> Option<Version> {
        let is_bounded = self.environment != Environment::UNIVERSAL;
        let of_environment = is_bounded.then(|| self.environment.max_version());
        self.max_version.into_iter().chain(of_environment).min()
    }

    /// Allows no later version. A module of a later version is lowered to this one.
    #[must_use]
    pub fn max_version(self, version: Version) -> Self {
        Self {
            max_version: Some(version),
            ..self
        }
    }

    /// Asks for the lowest version that the allowed extensions make possible, even below the module's own.
    #[must_use]
    pub fn lowest_version(self, lowest_version: bool) -> Self {
        Self {
            lowest_version,
            ..self
        }
    }

    /// Allows only these capabilities and those that they imply.
    #[must_use]
    pub fn capabilities(self, allowed: impl IntoIterator<Item = Capability>) -> Self {
        Self {
            capabilities: Some(Vce::new(Version::NEWEST).with_capabilities(allowed)),
            ..self
        }
    }

    /// Allows only these extensions.
    #[must_use]
    pub fn extensions(self, allowed: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            extensions: Some(allowed.into_iter().map(Into::into).collect()),
            ..self
        }
    }

    pub(super) fn allows_capability(&self, capability: Capability) -> bool {
        self.capabilities
            .as_ref()
            .is_none_or(|allowed| allowed.enables(capability))
    }

    pub(super) fn allows_extension(&self, name: &str) -> bool {
        self.extensions
            .as_ref()
            .is_none_or(|allowed| allowed.contains(name))
    }
}

/// The target that allows just what the triple holds.
impl From<Vce> for Target {
    fn from(vce: Vce) -> Self {
        Self::default()
            .max_version(vce.version)
            .capabilities(vce.capabilities)
            .extensions(vce.extensions)
    }
}

/// The target that allows what the environment takes.
impl From<Environment> for Target {
    fn from(environment: Environment) -> Self {
        Self::default().environment(environment)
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
                Declared::Extension(name) => drop(vce.extensions.insert(name.into_owned())),
            }
        }
        vce
    }
}

/// Each declaration of a capability or an extension, the conditional ones among them.
pub(super) fn declarations(
    module: &Module,
) -> impl Iterator<Item = (crate::OpRef<'_>, Declared<'_>)> {
    module.globals().filter_map(|op| {
        let is_plain = matches!(op.opcode(), Opcode::Capability | Opcode::Extension);
        let mut words = op.words().get(if is_plain { 1 } else { 2 }..)?;
        match op.section()? {
            Section::Capability => Some((op, Declared::Capability(Capability::decode(&mut words)))),
            Section::Extension => Some((op, Declared::Extension(Cow::decode(&mut words)))),
            _ => None,
        }
    })
}
