//! The net under every pass: a valid module goes in, and a valid one comes out or nothing changes.

use super::error::PassError;
use crate::{Module, verify::Options};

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
    module
        .verify_with(options)
        .map_err(PassError::InvalidInput)?;
    module.transaction(|module| {
        pass(module)?;
        module
            .verify_with(options)
            .map_err(PassError::InvalidOutput)
    })
}
