//! What a link may do.

use crate::verify;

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
    /// What the result is verified for. The modules themselves need not suit its environment, which
    /// may have no linkage.
    pub verify: verify::Options,
    /// Whether to take the modules as valid, without verifying them or the result.
    pub assume_valid: bool,
}
