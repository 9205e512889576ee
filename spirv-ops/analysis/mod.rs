//! What a module means: its types, constants, pointers, calls, control flow, layout and
//! requirements.
//!
//! Start at [`Analyses`] for the module, and at [`Cfg`] for one function. Both are snapshots: make
//! them again after an edit. [`Ty`], [`Chain`], [`Variable`] and [`Integer`] read one op, and need
//! none.

mod algebra;
mod calls;
mod cfg;
mod chain;
mod class;
mod closures;
pub(crate) mod constants;
mod constructs;
#[cfg(any(feature = "verify", feature = "reflect"))]
mod debug_op;
mod dominators;
mod entry_points;
mod environment;
mod float_controls;
mod frontiers;
mod graph;
#[cfg(any(feature = "verify", feature = "reflect"))]
pub(crate) mod interface;
pub(crate) mod layout;
mod model;
mod mutability;
#[cfg(feature = "verify")]
mod part;
mod pointers;
mod quote;
mod reach;
mod regions;
pub(crate) mod requirements;
#[cfg(any(feature = "verify", feature = "reflect"))]
mod source_lines;
mod ty;
mod types;
mod variable;
pub mod vulkan;

pub use crate::ir::{Applied, Decorations};
pub use algebra::{Algebra, Bearing, Element, Purity};
pub use calls::{Calls, Reach};
pub use cfg::Cfg;
pub use chain::Chain;
pub use class::Class;
pub use constants::{
    ConstantError, ConstantProblem, Constants, Evaluated, Integer, Literal, ParseSpecValueError,
    SpecKey, SpecValue, Specialization,
};
pub use dominators::Dominators;
pub use entry_points::{EntryPoint, EntryPoints, Mode};
pub use environment::{Environment, UnknownEnvironment};
pub use float_controls::FloatControls;
pub use frontiers::Frontiers;
pub use layout::{
    LayoutError, LayoutRules, Layouts, MatrixOrder, MemberLayout, StructLayout, TypeLayout,
};
pub use model::Analyses;
pub use mutability::Mutability;
pub use pointers::{
    Access, Heap, HeapAccess, MemberAccess, Pointer, Sampling, TooManyUses, Uses,
    variable_pointer_capability,
};
pub use reach::{Entries, GlobalUses, Reached};
pub use regions::{Region, RegionKind, Regions};
pub use requirements::{Deduction, Need, Requirements, Target, Vce};
pub use ty::Ty;
pub use types::{Holds, Types};
pub use variable::Variable;

pub(crate) use {crate::ir::IdTable, reach::FULL_INTERFACES};

#[cfg(any(feature = "verify", feature = "mlir"))]
pub(crate) use {
    cfg::BlockEnds,
    constructs::Constructs,
    graph::{Node, NodeMap},
};
#[cfg(feature = "verify")]
pub(crate) use {
    constructs::ConstructKind, dominators::DominatorTree, part::Part, source_lines::SourcePoint,
    types::TypeIndex,
};
#[cfg(any(feature = "verify", feature = "reflect"))]
pub(crate) use {
    debug_op::DebugOp,
    layout::{DeclaredLayouts, DeclaredMember},
    quote::quote,
};
