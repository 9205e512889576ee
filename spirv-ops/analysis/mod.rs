//! Analyses of one function. They are snapshots: make them again after an edit to its control flow.

mod cfg;
mod dominators;
pub(crate) mod graph;
mod regions;

pub use cfg::Cfg;
pub(crate) use dominators::DominatorTree;
pub use dominators::Dominators;
pub use regions::{Region, RegionKind, Regions};
