//! Specialization: constants get their final values, and branches on them are folded.

mod conditions;
mod constants;

use super::{branches, common, error::PassError};
use crate::{
    Module,
    analysis::{Constants, Specialization},
    spec::Trait,
};

/// The options of [`Module::specialize`].
#[derive(Clone, Debug, Default)]
pub struct SpecializeOptions {
    /// Values other than the defaults. One for a `SpecId` that the module lacks is ignored.
    pub values: Specialization,
    /// Which branches on the constants are folded.
    pub fold_branches: FoldBranches,
    /// Whether to take the module as valid, without verifying it or the result.
    pub assume_valid: bool,
}

/// Which branches [`Module::specialize`] folds, with the blocks that they no longer lead to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FoldBranches {
    /// Those that depend on one of the given values.
    #[default]
    Given,
    /// Also those that depend only on defaults.
    All,
    /// None.
    None,
}

pub fn run(module: &mut Module, options: &SpecializeOptions) -> Result<(), PassError> {
    common::admit(module, "specializing", !options.assume_valid)?;
    if !module.globals().any(|op| op.is(Trait::Specialization)) {
        return Ok(());
    }
    let values = Constants::new(module, &options.values).map_err(PassError::Constant)?;
    let plan = constants::Plan::new(module, &values);
    let decided = conditions::decide(module, options)?;
    module.transaction(|module| {
        plan.apply(module)?;
        for (function, taken) in &decided {
            branches::fold(module, *function, taken)?;
        }
        if !options.assume_valid {
            module.verify().map_err(PassError::InvalidOutput)?;
        }
        Ok(())
    })
}
