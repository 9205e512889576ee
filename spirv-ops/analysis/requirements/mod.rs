//! What a module requires: its version, capabilities and extensions.
//!
//! `scan` finds each [`Need`] in one pass: those that the grammar states, the rows of the op
//! definitions (`tables`), and those that take logic (`rules`). The verifier reports the needs that
//! are enforced and unmet, and `solve` chooses a triple that meets them all.

mod capabilities;
mod conditions;
mod context;
mod declared;
mod facts;
mod grammar;
mod need;
mod rules;
mod scan;
mod solve;
mod tables;
mod target;
mod vce;
mod versions;

pub use need::Need;
#[cfg(feature = "verify")]
pub(crate) use rules::dynamic_indexing;
pub use scan::Requirements;
pub use solve::Deduction;
pub use target::Target;
pub use vce::Vce;
#[cfg(feature = "reflect")]
pub(crate) use {
    conditions::{Asked, is},
    facts::Facts,
};
