//! The generated rules: needs that the grammar does not state, and what may be dropped.

use super::facts::{Fact, Fact::*};
use crate::spec::{Capability, Version};

/// A need of an op or an enumerant, under conditions.
pub(super) struct Rule {
    pub subject: &'static str,
    pub tests: &'static [Test],
    pub capabilities: &'static [Capability],
    pub version: Option<Version>,
    pub last_version: Option<Version>,
    pub extensions: &'static [&'static str],
    pub waivers: &'static [&'static str],
    /// Whether the verifier rejects a module without it. Other needs are deduced, but common producers leave them out.
    pub is_enforced: bool,
}

/// A condition on a fact about the operand at a word.
pub(super) enum Test {
    Is(Fact, u8, &'static [u32]),
    IsNot(Fact, u8, &'static [u32]),
    HasBit(Fact, u8, &'static [u32]),
    LacksBits(Fact, u8, &'static [u32]),
}

/// The rules of one op or enumerant.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// Places in [`RULES`].
    pub places: &'static [u16],
    /// Whether the capabilities that the grammar lists count as well.
    pub keeps_grammar: bool,
}

const fn rules(places: &'static [u16], keeps_grammar: bool) -> Rules {
    Rules {
        places,
        keeps_grammar,
    }
}

const fn rule(subject: &'static str, is_enforced: bool, tests: &'static [Test]) -> Rule {
    Rule {
        subject,
        tests,
        capabilities: &[],
        version: None,
        last_version: None,
        extensions: &[],
        waivers: &[],
        is_enforced,
    }
}

impl Rule {
    const fn with(self, capabilities: &'static [Capability]) -> Self {
        Self {
            capabilities,
            ..self
        }
    }

    const fn since(self, major: u8, minor: u8) -> Self {
        Self {
            version: Some(Version::new(major, minor)),
            ..self
        }
    }

    const fn until(self, major: u8, minor: u8) -> Self {
        Self {
            last_version: Some(Version::new(major, minor)),
            ..self
        }
    }

    const fn via(self, extensions: &'static [&'static str]) -> Self {
        Self { extensions, ..self }
    }

    const fn waived_by(self, waivers: &'static [&'static str]) -> Self {
        Self { waivers, ..self }
    }
}

use Capability as C;
use Test::*;
include!(concat!(env!("OUT_DIR"), "/requirements.rs"));

/// The extension's name and the first version that it can be declared in, unless that is 1.0.
pub(crate) fn extension_needs(name: &str) -> Option<(&'static str, Version)> {
    EXTENSION_VERSIONS
        .iter()
        .find(|(own, ..)| *own == name)
        .map(|&(name, major, minor)| (name, Version::new(major, minor)))
}

/// Whether the rules know every use of the capability.
pub(super) fn can_drop_capability(capability: Capability) -> bool {
    DROPPABLE_CAPABILITIES.contains(&capability.get())
}

/// Whether the rules know every use of the extension.
pub(super) fn can_drop_extension(name: &str) -> bool {
    DROPPABLE_EXTENSIONS.contains(&name)
}
