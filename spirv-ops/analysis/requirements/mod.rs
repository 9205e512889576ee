//! What a module requires: its version, capabilities and extensions.
//!
//! `scan` finds each [`Need`], from the grammar and from the `rules` of the op definitions, whose conditions `facts`
//! answers. `solve` chooses among the alternatives.

mod facts;
mod rules;
mod scan;
mod solve;
mod vce;

use rules::extension_needs;
pub(crate) use scan::unmet;
pub use solve::Deduction;
pub use vce::{Target, Vce};

use crate::{
    Error, Module, OpRef,
    spec::{Capability, Version},
};
use alloc::vec::Vec;
use core::fmt;

/// Everything that a module's ops need, whatever it declares.
///
/// ```
/// use spirv_ops::{Module, analysis::{Requirements, Target}};
///
/// fn explain(module: &Module) -> Result<(), spirv_ops::Error> {
///     let requirements = Requirements::new(module);
///     for need in requirements.needs() {
///         println!("{}: {need}", need.op());
///     }
///     println!("{}", requirements.deduce(&Target::default())?.vce());
///     Ok(())
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Requirements<'m> {
    module: &'m Module,
    needs: Vec<Need<'m>>,
    /// The module holds something that the grammar does not describe, and that may need anything.
    has_unknowns: bool,
}

impl<'m> Requirements<'m> {
    /// Reads the whole module once.
    pub fn new(module: &'m Module) -> Self {
        let (needs, has_unknowns) = scan::all(module);
        Self {
            module,
            needs,
            has_unknowns,
        }
    }

    /// Each distinct need, with the first op that has it, in the module's order.
    pub fn needs(&self) -> &[Need<'m>] {
        &self.needs
    }

    /// Chooses a triple within the target that meets every need. It holds what the module declares, unless that is
    /// proven unused.
    ///
    /// # Errors
    ///
    /// Names the first op that does not fit the target, or that no version shares with the others.
    pub fn deduce(&self, target: &Target) -> Result<Deduction<'m>, Error> {
        solve::deduce(self, target)
    }
}

/// One thing that an op needs: a capability out of several, or a version, for which an extension may stand in.
#[derive(Clone, Copy, Debug)]
pub struct Need<'m> {
    op: OpRef<'m>,
    /// What in the op has the need: an operand kind and an enumerant, or nothing and a phrase.
    subject: (&'static str, &'static str),
    demand: Demand,
    /// Declaring one of these extensions does away with the need.
    waivers: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Demand {
    Capability(&'static [Capability]),
    Since(Option<Version>, &'static [&'static str]),
    Until(Version),
}

impl<'m> Need<'m> {
    /// The op that causes it.
    pub fn op(&self) -> OpRef<'m> {
        self.op
    }

    /// What in the op causes it, such as `BuiltIn SampleId` or `a 64-bit integer`.
    pub fn subject(&self) -> impl fmt::Display + use<> {
        let (kind, name) = self.subject;
        [kind, if kind.is_empty() { "" } else { " " }, name].concat()
    }

    /// Any one of these meets it. Empty if it is about the version.
    pub fn capabilities(&self) -> &'static [Capability] {
        if let Demand::Capability(any) = self.demand {
            any
        } else {
            &[]
        }
    }

    /// The first version that meets it, if a version does.
    pub fn version(&self) -> Option<Version> {
        if let Demand::Since(version, _) = self.demand {
            version
        } else {
            None
        }
    }

    /// Any one of these meets it in a version that does not.
    pub fn extensions(&self) -> &'static [&'static str] {
        if let Demand::Since(_, any) = self.demand {
            any
        } else {
            &[]
        }
    }

    /// The last version that meets it, if it is about something that was removed.
    pub fn last_version(&self) -> Option<Version> {
        if let Demand::Until(version) = self.demand {
            Some(version)
        } else {
            None
        }
    }

    /// Whether a module that declares this triple has what it needs.
    pub fn is_met_by(&self, vce: &Vce) -> bool {
        self.demand.is_met_by(vce) || self.waivers.iter().any(|name| vce.has_extension(name))
    }

    /// The need that declaring a capability for this op brings with it.
    fn of_capability(op: OpRef<'m>, capability: Capability) -> Option<Self> {
        let info = capability.info()?;
        let demand = Demand::since(info.needs.version, info.needs.extensions)?;
        Some(Self {
            op,
            subject: ("capability", info.name),
            demand,
            waivers: &[],
        })
    }

    /// The need that declaring an extension for this op brings with it.
    fn of_extension(op: OpRef<'m>, name: &str) -> Option<Self> {
        let (name, version) = extension_needs(name)?;
        Some(Self {
            op,
            subject: ("extension", name),
            demand: Demand::Since(Some(version), &[]),
            waivers: &[],
        })
    }
}

impl Demand {
    /// `None` if every version has it, or if only a capability can bring it.
    fn since(version: Option<Version>, extensions: &'static [&'static str]) -> Option<Self> {
        let is_a_need = version.map_or(!extensions.is_empty(), |version| {
            version > Version::new(1, 0)
        });
        is_a_need.then_some(Self::Since(version, extensions))
    }

    fn is_met_by(self, vce: &Vce) -> bool {
        match self {
            Self::Capability(any) => any.iter().any(|&capability| vce.enables(capability)),
            Self::Since(version, any) => {
                version.is_some_and(|first| first <= vce.version())
                    || any.iter().any(|name| vce.has_extension(name))
            }
            Self::Until(last) => vce.version() <= last,
        }
    }
}

/// A sentence, such as `a 64-bit integer needs capability Int64`.
impl fmt::Display for Need<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn list(
            f: &mut fmt::Formatter<'_>,
            noun: &str,
            items: &[impl fmt::Display],
        ) -> fmt::Result {
            items.iter().zip(0..).try_for_each(|(item, at)| {
                write!(f, "{} {item}", if at == 0 { noun } else { " or" })
            })
        }
        write!(f, "{} needs", self.subject())?;
        match self.demand {
            Demand::Capability(any) => list(f, " capability", any),
            Demand::Since(None, any) => list(f, " extension", any),
            Demand::Since(Some(version), any) => {
                write!(f, " SPIR-V {version}")?;
                list(f, " or extension", any)
            }
            Demand::Until(version) => write!(f, " SPIR-V {version} or earlier"),
        }
    }
}
