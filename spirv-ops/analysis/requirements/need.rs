//! One thing that an op needs.

use super::vce::Vce;
use crate::{
    OpRef,
    analysis::environment::Environment,
    spec::{Capability, Needs, Version},
};
use core::fmt;

pub(super) type Capabilities = &'static [Capability];
pub(super) type Extensions = &'static [&'static str];

/// One thing that an op needs: a capability out of several, or a version, for which an extension
/// may stand in.
#[derive(Clone, Copy, Debug)]
pub struct Need<'m> {
    pub(super) op: OpRef<'m>,
    pub(super) subject: Subject,
    pub(super) demand: Demand,
    /// Declaring one of these extensions does away with the need.
    pub(super) waivers: Extensions,
    /// The grammar's statement of it, which says what alternatives are only fallbacks.
    pub(super) stated: Option<&'static Needs>,
}

/// What in an op has a need.
#[derive(Clone, Copy, Debug)]
pub(super) enum Subject {
    /// Such as `a 64-bit integer`.
    Phrase(&'static str),
    /// A kind and a name, such as `BuiltIn SampleId`.
    Named(&'static str, &'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Demand {
    Capability(Capabilities),
    /// The version, or any one of the extensions.
    Since(Option<Version>, Extensions),
    Until(Version),
    /// The environment lacks the subject, unless one of the extensions brings it.
    Beyond(Environment, Extensions),
}

impl<'m> Need<'m> {
    pub(super) fn new(op: OpRef<'m>, subject: Subject, demand: Demand) -> Self {
        Self {
            op,
            subject,
            demand,
            waivers: &[],
            stated: None,
        }
    }

    /// The op that causes it.
    pub fn op(&self) -> OpRef<'m> {
        self.op
    }

    /// What in the op causes it, such as `BuiltIn SampleId` or `a 64-bit integer`.
    pub fn subject(&self) -> impl fmt::Display + use<> {
        match self.subject {
            Subject::Phrase(phrase) => phrase.into(),
            Subject::Named(kind, name) => [kind, name].join(" "),
        }
    }

    /// Any one of these meets it. Empty if it is about the version.
    pub fn capabilities(&self) -> &'static [Capability] {
        match self.demand {
            Demand::Capability(any) => any,
            _ => &[],
        }
    }

    /// The first version that meets it, if a version does.
    pub fn version(&self) -> Option<Version> {
        match self.demand {
            Demand::Since(version, _) => version,
            _ => None,
        }
    }

    /// Any one of these meets it in a version that does not.
    pub fn extensions(&self) -> &'static [&'static str] {
        match self.demand {
            Demand::Since(_, any) | Demand::Beyond(_, any) => any,
            _ => &[],
        }
    }

    /// The last version that meets it, if it is about something that was removed.
    pub fn last_version(&self) -> Option<Version> {
        match self.demand {
            Demand::Until(version) => Some(version),
            _ => None,
        }
    }

    /// Whether a module that declares this triple has what it needs.
    pub fn is_met_by(&self, vce: &Vce) -> bool {
        let has_any = |names: Extensions| names.iter().any(|name| vce.has_extension(name));
        self.capabilities().iter().any(|&it| vce.enables(it))
            || self.version().is_some_and(|first| first <= vce.version())
            || self
                .last_version()
                .is_some_and(|last| vce.version() <= last)
            || has_any(self.extensions())
            || has_any(self.waivers)
    }

    /// Whether it is about a capability that the environment lacks.
    pub(crate) fn is_beyond_environment(&self) -> bool {
        matches!(self.demand, Demand::Beyond(..))
    }
}

impl Demand {
    /// `None` if every version has it, or if only a capability can bring it.
    pub fn since(version: Option<Version>, extensions: Extensions) -> Option<Self> {
        let is_a_need = match version {
            Some(version) => version > Version::new(1, 0),
            None => !extensions.is_empty(),
        };
        is_a_need.then_some(Self::Since(version, extensions))
    }
}

/// A sentence, such as `a 64-bit integer needs capability Int64`.
impl fmt::Display for Need<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.subject())?;
        match self.demand {
            Demand::Capability(any) => alternatives(f, "needs capability", any),
            Demand::Since(None, any) => alternatives(f, "needs extension", any),
            Demand::Since(Some(version), any) => {
                write!(f, "needs SPIR-V {version}")?;
                alternatives(f, " or extension", any)
            }
            Demand::Until(version) => write!(f, "needs SPIR-V {version} or earlier"),
            Demand::Beyond(environment, any) => {
                write!(f, "is not allowed in {environment}")?;
                alternatives(f, " without extension", any)
            }
        }
    }
}

fn alternatives(f: &mut fmt::Formatter<'_>, start: &str, any: &[impl fmt::Display]) -> fmt::Result {
    let joints = core::iter::once(start).chain(core::iter::repeat(" or"));
    joints
        .zip(any)
        .try_for_each(|(joint, item)| write!(f, "{joint} {item}"))
}

/// What something needs, as a rule or a row of the definitions states it.
#[derive(Clone, Copy)]
pub(super) struct Requirement {
    subject: Subject,
    capabilities: Capabilities,
    version: Option<Version>,
    last_version: Option<Version>,
    extensions: Extensions,
    waivers: Extensions,
    stated: Option<&'static Needs>,
    /// Whether the verifier asks for it. Others are deduced, but compilers leave them out.
    pub is_enforced: bool,
    /// The environments that have it, if not all do.
    pub only_in: Option<fn(Environment) -> bool>,
}

/// The start of a [`Requirement`].
pub(super) const fn needs(subject: &'static str) -> Requirement {
    Requirement::of(Subject::Phrase(subject))
}

impl Requirement {
    pub const fn of(subject: Subject) -> Self {
        Self {
            subject,
            capabilities: &[],
            version: None,
            last_version: None,
            extensions: &[],
            waivers: &[],
            stated: None,
            is_enforced: true,
            only_in: None,
        }
    }

    /// Any one of these capabilities; earlier ones are preferred.
    pub const fn any_of(self, capabilities: Capabilities) -> Self {
        Self {
            capabilities,
            ..self
        }
    }

    pub const fn since(self, major: u8, minor: u8) -> Self {
        Self {
            version: Some(Version::new(major, minor)),
            ..self
        }
    }

    pub const fn until(self, major: u8, minor: u8) -> Self {
        Self {
            last_version: Some(Version::new(major, minor)),
            ..self
        }
    }

    /// Any one of these extensions, or else the version.
    pub const fn via(self, extensions: Extensions) -> Self {
        Self { extensions, ..self }
    }

    /// The versions and extensions that the grammar gives.
    pub fn versions_of(self, needs: &'static Needs) -> Self {
        Self {
            version: needs.version(),
            last_version: needs.last_version(),
            extensions: needs.extensions(),
            stated: Some(needs),
            ..self
        }
    }

    /// Only the last version is left of those.
    pub const fn without_first_version(self) -> Self {
        Self {
            version: None,
            extensions: &[],
            ..self
        }
    }

    pub const fn waived_by(self, waivers: Extensions) -> Self {
        Self { waivers, ..self }
    }

    pub const fn enforced_if(self, is_enforced: bool) -> Self {
        Self {
            is_enforced,
            ..self
        }
    }

    pub const fn deduced_only(self) -> Self {
        self.enforced_if(false)
    }

    /// Elsewhere it is not added, but what a module declares for it stays.
    pub const fn only_in(self, environments: fn(Environment) -> bool) -> Self {
        Self {
            only_in: Some(environments),
            ..self
        }
    }

    pub fn at(self, op: OpRef<'_>) -> impl Iterator<Item = Need<'_>> {
        let demands = [
            (!self.capabilities.is_empty()).then_some(Demand::Capability(self.capabilities)),
            Demand::since(self.version, self.extensions),
            self.last_version.map(Demand::Until),
        ];
        demands.into_iter().flatten().map(move |demand| Need {
            waivers: self.waivers,
            stated: self.stated,
            ..Need::new(op, self.subject, demand)
        })
    }
}
