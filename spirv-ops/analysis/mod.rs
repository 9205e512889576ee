//! What a module means: its types, constants, calls, control flow, layout and requirements.
//!
//! Analyses are snapshots: make them again after an edit.

mod calls;
mod cfg;
mod class;
mod closures;
pub(crate) mod constants;
mod constructs;
mod decorations;
mod dominators;
mod entry_points;
mod environment;
mod global_uses;
mod graph;
pub(crate) mod interface;
pub(crate) mod layout;
mod part;
mod quote;
mod regions;
pub(crate) mod requirements;
mod ty;
mod types;
mod variable;

pub use calls::Calls;
pub use cfg::Cfg;
pub use constants::{
    ConstantError, ConstantProblem, Constants, Evaluated, ParseSpecValueError, SpecValue,
    Specialization,
};
pub use dominators::Dominators;
pub use environment::{Environment, UnknownEnvironment};
pub use layout::{
    LayoutError, LayoutRules, Layouts, MatrixOrder, MemberLayout, StructLayout, TypeLayout,
};
pub use regions::{Region, RegionKind, Regions};
pub use requirements::{Deduction, Need, Requirements, Target, Vce};

pub(crate) use {
    crate::ir::IdTable,
    calls::Reach,
    cfg::BlockEnds,
    class::Class,
    constructs::{ConstructKind, Constructs},
    decorations::{Applied, Decorations},
    dominators::DominatorTree,
    entry_points::{EntryPoint, EntryPoints, Mode},
    global_uses::{FULL_INTERFACES, GlobalUses, belongs_in_interface},
    graph::{Node, NodeMap},
    layout::{DeclaredLayouts, DeclaredMember, MatrixLayout},
    part::Part,
    quote::quote,
    ty::Ty,
    types::{Holds, TypeIndex, Types},
    variable::Variable,
};

#[cfg(feature = "reflect")]
pub(crate) use graph::Graph;
