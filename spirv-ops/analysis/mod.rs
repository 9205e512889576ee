//! Analyses of a function's control flow and of a module's requirements. They are snapshots: make them again after
//! an edit.

mod cfg;
pub(crate) mod constants;
mod dominators;
mod environment;
mod global_uses;
pub(crate) mod graph;
pub(crate) mod interface;
pub(crate) mod layout;
mod regions;
pub(crate) mod requirements;

pub use cfg::Cfg;
pub(crate) use dominators::DominatorTree;
pub use dominators::Dominators;
pub use environment::{Environment, UnknownEnvironment};
pub(crate) use global_uses::{FULL_INTERFACES, GlobalUses, belongs_in_interface};
pub use regions::{Region, RegionKind, Regions};
pub use requirements::{Deduction, Need, Requirements, Target, Vce};
#[allow(unused_imports)]
pub use {constants::*, layout::*};
