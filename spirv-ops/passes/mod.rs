//! Whole-module transforms, each a method of [`Module`](crate::Module). Running one a second time
//! changes nothing.
//!
//! `canonicalize`, `strip_debug`, `strip_nonsemantic`, `compact_ids`, `update_interfaces` and
//! `update_vce` are always there. The cargo feature `transform` adds `optimize` and its passes,
//! `remove_dead_code`, `inline_calls`, `specialize` and `link`, whose options are here.

mod canonicalize;
mod compact_ids;
mod forward_references;
mod interfaces;
#[cfg(feature = "transform")]
mod methods;
#[cfg(feature = "transform")]
mod optimizer_methods;
mod same_type_copies;
mod strip_debug;
mod strip_nonsemantic;
#[cfg(feature = "transform")]
mod structural;
mod update_vce;

pub use crate::ir::IdMap;
#[cfg(feature = "transform")]
pub use structural::{
    DceOptions, FoldBranches, Freeze, InlineOptions, LinkOptions, OptimizeOptions, PassError,
    SpecializeOptions,
};
