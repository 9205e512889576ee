//! Specialization: constants get their final values, and what depends on them is folded.

mod constants;

use super::{
    branches, common,
    error::PassError,
    optimize::{context::Context, fold, values},
    verified,
};
use crate::{
    Error, Function, Id, Module, Op,
    analysis::{Cfg, Specialization},
    ir::{NewOp, Place},
    spec::{Opcode, Trait},
    verify,
};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};
use constants::Frozen;

/// The options of [`Module::specialize`].
#[derive(Clone, Debug, Default)]
pub struct SpecializeOptions {
    /// Values other than the defaults. One for a constant that the module lacks is an error.
    pub values: Specialization,
    /// Which constants become plain ones.
    pub freeze: Freeze,
    /// Which branches on the constants are folded.
    pub fold_branches: FoldBranches,
    /// What the module and the result are verified for.
    pub verify: verify::Options,
    /// Whether to verify neither.
    pub assume_valid: bool,
}

/// Which constants [`Module::specialize`] makes plain, with what is computed from them alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Freeze {
    /// All: those without a value keep their defaults.
    #[default]
    All,
    /// Those that are given a value. A pipeline can still set the others.
    Given,
}

/// Which branches [`Module::specialize`] folds, with the ops that compute their conditions and the
/// blocks that they no longer lead to.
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
    if let Some(key) = options.values.unmatched(module).next().cloned() {
        return Err(PassError::UnknownConstant { key });
    }
    if !module.globals().any(|op| op.is(Trait::Specialization)) {
        return Ok(());
    }
    let frozen = Frozen::all(module, options)?;
    let folds = |it: &&Frozen| match options.fold_branches {
        FoldBranches::Given => it.is_given,
        FoldBranches::All => true,
        FoldBranches::None => false,
    };
    let mut users: BTreeMap<Function, Vec<Op>> = BTreeMap::new();
    for constant in frozen.iter().filter(folds) {
        for user in module.uses(constant.id).map(|it| it.op()) {
            if let Some(function) = user.parent_function() {
                users.entry(function.id()).or_default().push(user.handle());
            }
        }
    }
    let ids: Vec<Id> = frozen.iter().map(|it| it.id).collect();
    constants::write(module, frozen)?;
    if !users.is_empty() {
        let context = Context::new(module);
        for (function, users) in users {
            fold_function(module, &context, function, &users)?;
        }
    }
    for id in ids {
        copy_for_refusers(module, id)?;
    }
    Ok(())
}

fn fold_function(
    module: &mut Module,
    context: &Context,
    function: Function,
    users: &[Op],
) -> Result<(), Error> {
    let taken = fold::from_ops(module, context, function, users)?;
    // A switch can go only once the breaks in its other cases have.
    for _ in 0..2 {
        let cfg = Cfg::new(common::function(module, function)?);
        if taken.is_empty() || !branches::fold(module, function, &cfg, &taken)? {
            break;
        }
    }
    Ok(())
}

/// Gives a copy of a constant to the ops that may not have the constant itself.
fn copy_for_refusers(module: &mut Module, constant: Id) -> Result<(), Error> {
    let refuses = values::refusers(module, constant);
    let users = module.uses(constant).map(|it| it.op());
    let users: BTreeSet<Op> = users
        .filter(|&op| refuses(op))
        .map(|op| op.handle())
        .collect();
    for user in users {
        let copy = NewOp::new(Opcode::CopyObject).typed(values::type_of(module, constant)?);
        let copy = common::define(module, Place::Before(user), copy.operand(constant))?;
        let new_id = |id| if id == constant { copy } else { id };
        module.set_op(user, common::with_ids(module.op(user)?, new_id))?;
    }
    Ok(())
}
