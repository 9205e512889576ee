//! The kinds of rules.

use core::fmt;

/// The kind of rule that a [`Finding`](super::Finding) is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Category {
    /// Where ops stand in the module, a function or a block.
    Layout,
    /// What an id refers to, and whether its definition reaches the use.
    Ids,
    /// The types of results and operands.
    Types,
    /// Branches, phis and structured control flow.
    ControlFlow,
    /// Entry points, their modes and their interfaces.
    EntryPoints,
    /// The version, capabilities and extensions.
    Requirements,
    /// Storage classes, pointers, scopes, and how memory is accessed.
    Memory,
    /// What may be done with which image.
    Images,
    /// Decorations, their targets and explicit layout.
    Decorations,
    /// Built-ins, locations and resources.
    Interfaces,
    /// Which stages may reach an op or a variable.
    Stages,
    /// Debug information and other non-semantic ops.
    DebugInfo,
    /// The universal limits.
    Limits,
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Layout => "layout",
            Self::Ids => "ids",
            Self::Types => "types",
            Self::ControlFlow => "control-flow",
            Self::EntryPoints => "entry-points",
            Self::Requirements => "requirements",
            Self::Memory => "memory",
            Self::Images => "images",
            Self::Decorations => "decorations",
            Self::Interfaces => "interfaces",
            Self::Stages => "stages",
            Self::DebugInfo => "debug-info",
            Self::Limits => "limits",
        })
    }
}
