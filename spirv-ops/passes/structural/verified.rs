//! The net under every pass: a valid module goes in, and a valid one comes out or nothing changes.

use super::error::PassError;
use crate::{
    Module,
    verify::{Findings, Options},
};

/// Runs a pass as one transaction. Unless `assume_valid`, the module is verified before and after.
///
/// `action` words the error for opaque words, as in "removing dead code".
pub fn run(
    module: &mut Module,
    action: &'static str,
    options: &Options,
    assume_valid: bool,
    pass: impl FnOnce(&mut Module) -> Result<(), PassError>,
) -> Result<(), PassError> {
    module.refuse_opaque(action)?;
    if assume_valid {
        return module.transaction(pass);
    }
    verify(module, options).map_err(PassError::InvalidInput)?;
    module.transaction(|module| {
        pass(module)?;
        verify(module, options).map_err(PassError::InvalidOutput)
    })
}

/// Verifies as passes do. How blocks must be laid out is for a client to say, so with none named
/// any layout is taken.
pub fn verify(module: &Module, options: &Options) -> Result<(), Findings> {
    module.verify_with(&Options {
        skip_block_layout: options.skip_block_layout || options.environment.is_universal(),
        ..options.clone()
    })
}
