//! The bounds within which a triple is chosen.

use super::vce::Vce;
use crate::{
    analysis::{
        environment::Environment,
        vulkan::{self, Support},
    },
    spec::{Capability, Version},
};
use alloc::{collections::BTreeSet, string::String};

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
    /// Allows only what the environment takes. The builder also verifies for it.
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

    /// Asks for the lowest version that the allowed extensions permit, even below the module's own.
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
        let is_absent = self.environment.is_vulkan() && vulkan::lacks_extended(capability);
        !is_absent && (self.capabilities.as_ref()).is_none_or(|allowed| allowed.enables(capability))
    }

    pub(super) fn allows_extension(&self, name: &str) -> bool {
        let is_absent = self.environment.is_vulkan() && vulkan::extension(name) == Support::Absent;
        !is_absent && (self.extensions.as_ref()).is_none_or(|allowed| allowed.contains(name))
    }
}

/// The target that allows just what the triple holds.
impl From<Vce> for Target {
    fn from(vce: Vce) -> Self {
        Self::default()
            .max_version(vce.version())
            .capabilities(vce.capabilities())
            .extensions(vce.extensions())
    }
}

/// The target that allows what the environment takes.
impl From<Environment> for Target {
    fn from(environment: Environment) -> Self {
        Self::default().environment(environment)
    }
}
