//! The options of printing and parsing.

use alloc::string::String;

use crate::{Limit, Limits};

/// How [`print_with`](super::print_with) writes a module.
#[derive(Clone, Debug, Default)]
pub struct PrintOptions {
    /// Writes every op in MLIR's generic form.
    pub generic: bool,
    /// Writes `loc(…)` after every op, from the `OpLine` in force.
    pub locations: bool,
    /// Writes types and constants of up to 4,096 bytes in place, not only those of up to 512.
    pub local_scope: bool,
    /// Writes plain blocks and leaves the merge instructions out, as MLIR does when it is told not
    /// to structurize. A shader that is read from such a text is not valid.
    pub unstructured: bool,
}

/// How [`parse_with`](super::parse_with) reads a text.
#[derive(Clone, Debug, Default)]
pub struct ParseOptions {
    /// Turns locations into `OpLine`.
    pub lines: bool,
    /// With `lines`, an op without `loc(…)` is located where it stands, in a file of this name.
    pub source_name: Option<String>,
    /// The limits for reading, which the module then keeps.
    pub limits: Limits,
    /// For [`parse_split`](super::parse_split), in place of [`SPLIT_MARKER`](super::SPLIT_MARKER).
    pub split_marker: Option<String>,
    /// Also refuses two things that only MLIR minds: `lines` without
    /// `SPV_KHR_non_semantic_info`, and cache controls that are not a list of at least one.
    pub pedantic: bool,
}

/// The most that `max_type_nesting` can be raised to. Reading recurses on types, and only with
/// `std` can it make itself a stack to match.
const TYPE_NESTING_CEILING: usize = if cfg!(feature = "std") { 32_767 } else { 511 };

/// How deeply types may nest in text.
pub(super) fn deepest_type(limits: &Limits) -> usize {
    limits.max_type_nesting.min(TYPE_NESTING_CEILING)
}

/// The limit to raise for types that nest deeper than this, unless it is at its ceiling.
pub(super) fn type_limit(deepest: usize) -> Option<Limit> {
    (deepest < TYPE_NESTING_CEILING).then_some(Limit::TypeNesting)
}
