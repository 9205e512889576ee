//! Dead code removal, inlining, specialization and linking.
//!
//! These use the library's public API alone. A test compiles them as part of another crate.

mod branches;
mod common;
pub(super) mod dce;
mod debug_info;
mod error;
pub(super) mod inline;
pub(super) mod link;
pub(super) mod optimize;
pub(super) mod specialize;
pub(super) mod verified;

pub use dce::DceOptions;
pub use error::PassError;
pub use inline::InlineOptions;
pub use link::LinkOptions;
pub use optimize::OptimizeOptions;
pub use specialize::{FoldBranches, Freeze, SpecializeOptions};
