//! What a link may do.

/// The options of [`Module::link`](crate::Module::link).
#[derive(Clone, Debug, Default)]
pub struct LinkOptions {
    /// Whether exports stay exported.
    pub create_library: bool,
    /// Whether an import that no module exports may stay.
    pub allow_partial_linkage: bool,
    /// Whether an imported function's pointer parameters may point at other types than those of
    /// the export. Calls then cast their arguments.
    pub allow_pointer_mismatch: bool,
    /// Whether modules of different versions give one of the highest.
    pub use_highest_version: bool,
    /// Whether to take the modules as valid, without verifying them or the result.
    pub assume_valid: bool,
}
