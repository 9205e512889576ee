//! The rows that are generated from `grammar/ops/requirements/`.

#![allow(
    unused_imports,
    reason = "what the generated rows name depends on the definitions"
)]

use super::{
    conditions::{Asked, is},
    need::{Capabilities, Requirement, needs},
};
use crate::{
    analysis::Holds,
    spec::{Capability, DecorationKind, Enum, Opcode, Version, kind},
};

/// A need of an op or an enumerant that the grammar does not state.
pub(super) struct Row {
    pub requirement: Requirement,
    /// Its `when` and `unless`, if it has any.
    pub condition: Option<fn(Asked) -> bool>,
}

/// The rows of one op or enumerant.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub rows: &'static [&'static Row],
    /// Whether the capabilities that the grammar lists count as well.
    pub grammar_capabilities: bool,
}

impl Rows {
    const NONE: Self = Self {
        rows: &[],
        grammar_capabilities: true,
    };

    /// Whether two ops with the same operands may have different needs.
    pub fn has_conditions(self) -> bool {
        self.rows.iter().any(|row| row.condition.is_some())
    }
}

/// The first version of each client that has a capability with no extension.
#[derive(Clone, Copy)]
pub(super) struct Availability {
    pub vulkan: Option<(u8, u8)>,
    pub opencl: Option<(u8, u8)>,
    pub opencl_embedded: bool,
    /// OpenCL has it only beside one of these.
    pub opencl_with: Capabilities,
}

impl Availability {
    const NOWHERE: Self = Self {
        vulkan: None,
        opencl: None,
        opencl_embedded: true,
        opencl_with: &[],
    };
}

/// What the definitions say of an extension.
#[derive(Clone, Copy)]
pub(super) struct Extension {
    pub name: &'static str,
    /// The first version that it can be declared in.
    pub version: Option<Version>,
    /// Whether the verifier asks for that version.
    pub enforced: bool,
    /// Whether every use of it is known.
    pub droppable: bool,
    /// Whether a later version is better than declaring it.
    pub legacy: bool,
}

impl Extension {
    const PLAIN: Self = Self {
        name: "",
        version: None,
        enforced: true,
        droppable: false,
        legacy: false,
    };

    pub fn named(name: &str) -> Option<Self> {
        let found = EXTENSIONS.binary_search_by_key(&name, |it| it.name);
        Some(EXTENSIONS[found.ok()?])
    }

    /// As [`Self::named`], with the defaults for one that the definitions do not mention.
    pub fn facts(name: &str) -> Self {
        Self::named(name).unwrap_or(Self::PLAIN)
    }
}

include!(concat!(env!("OUT_DIR"), "/requirements.rs"));
