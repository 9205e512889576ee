//! Specialization: constants get their final values, and branches on them are folded.

mod conditions;
mod constants;

use super::{branches, error::PassError, verified};
use crate::{
    Module,
    analysis::{Constants, Specialization},
    spec::Trait,
    verify,
};

/// The options of [`Module::specialize`].
#[derive(Clone, Debug, Default)]
pub struct SpecializeOptions {
    /// Values other than the defaults. One for a `SpecId` that the module lacks is ignored.
    pub values: Specialization,
    /// Which branches on the constants are folded.
    pub fold_branches: FoldBranches,
    /// What the module and the result are verified for.
    pub verify: verify::Options,
    /// Whether to verify neither.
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
    verified::run(
        module,
        "specializing",
        &options.verify,
        options.assume_valid,
        |module| specialize(module, options),
    )
}

/// The pass itself, for a module that is known to be valid.
fn specialize(module: &mut Module, options: &SpecializeOptions) -> Result<(), PassError> {
    if !module.globals().any(|op| op.is(Trait::Specialization)) {
        return Ok(());
    }
    let values = Constants::new(module, &options.values).map_err(PassError::Constant)?;
    let plan = constants::Plan::new(module, &values);
    let decided = conditions::decide(module, options)?;
    plan.apply(module)?;
    for (function, taken) in &decided {
        branches::fold(module, *function, taken)?;
    }
    Ok(())
}
