//! Completing a module: what can be derived is, and then the whole is verified.

use super::Builder;
use crate::{
    Error, Id, Module, Op, Type,
    analysis::{Environment, Target, Ty},
    diagnostic::{Call, Result},
    ir::{FunctionRef, invalid},
    op,
    spec::{AddressingModel, StorageClass, Trait},
    verify::{self, Findings},
};
use alloc::{format, vec::Vec};
use core::fmt;

/// Why [`Builder::finish`] gave no module. `Debug` prints the message, as `Display` does.
#[non_exhaustive]
pub enum FinishError {
    /// The first mistake made while building, or the op that does not fit the target.
    Build(Error),
    /// What the verifier found.
    Verify(Findings),
}

impl From<Error> for FinishError {
    fn from(error: Error) -> Self {
        Self::Build(error)
    }
}

impl From<Findings> for FinishError {
    fn from(findings: Findings) -> Self {
        Self::Verify(findings)
    }
}

impl fmt::Display for FinishError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Build(error) => fmt::Display::fmt(error, f),
            Self::Verify(findings) => fmt::Display::fmt(findings, f),
        }
    }
}

impl fmt::Debug for FinishError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for FinishError {}

/// # Finishing
impl Builder {
    /// Derives what follows from the ops, and verifies the module.
    ///
    /// It lists each entry point's variables, and declares the version, capabilities and
    /// extensions needed; those that you declared stay. `Logical` addressing becomes
    /// `PhysicalStorageBuffer64` if there are buffer addresses.
    ///
    /// # Errors
    ///
    /// The first mistake made while building, or else all that the verifier finds.
    pub fn finish(self) -> Result<Module, FinishError> {
        self.finish_for(&Target::default())
    }

    /// [`Builder::finish`], within what a target allows and by the rules of its environment.
    ///
    /// # Errors
    ///
    /// As [`Builder::finish`], and if an op does not fit the target.
    pub fn finish_for(self, target: &Target) -> Result<Module, FinishError> {
        self.finish_with(target, &verify::Options::default())
    }

    /// [`Builder::finish_for`], with the verifier's options: scalar block layout needs one.
    ///
    /// An environment that either names holds for both.
    ///
    /// # Errors
    ///
    /// As [`Builder::finish_for`], and if the two name different environments.
    pub fn finish_with(
        mut self,
        target: &Target,
        options: &verify::Options,
    ) -> Result<Module, FinishError> {
        self.check_complete()?;
        let (target, options) = share_environment(target, options)?;
        let module = &mut self.module;
        put_declarations_first(module)?;
        derive_addressing(module)?;
        for (op, words) in module.interfaces(module.header().version())? {
            module.rewrite(op, &words);
        }
        self.flatten_built_ins()?;
        if let Err(error) = self.module.update_vce(&target.keep_declared(true)) {
            let call = error
                .culprit()
                .and_then(|op| self.call_of(self.module.live_op(op)?.handle()));
            return Err(error.made_by(call).into());
        }
        match self.module.verify_with(&options) {
            Ok(()) => Ok(self.module),
            Err(findings) => Err(findings.with_calls(|op| self.call_of(op)).into()),
        }
    }

    /// The module as it was built, with nothing derived or verified.
    ///
    /// # Errors
    ///
    /// The first mistake made while building.
    pub fn finish_unchecked(mut self) -> Result<Module, Error> {
        self.check_complete().map(|()| self.module)
    }

    pub(super) fn check_complete(&mut self) -> Result<()> {
        self.refuse_open_constructs();
        self.error.take().map_or(Ok(()), Err)?;
        for id in self.promised.iter().copied().map(Id) {
            let users = self.module.uses(id).map(|it| it.op());
            let annotations = self.module.all_annotations(id.0).map(|(_, op)| op);
            if let Some(user) = users.chain(annotations).next() {
                let reason = "is used, but its block never began or its pointer has no pointee";
                let error = Error::from(invalid(format_args!("{id} {reason}")));
                return Err(error.made_by(self.call_of(user.handle())));
            }
        }
        Ok(())
    }

    /// The call that added an op.
    pub(super) fn call_of(&self, op: Op) -> Option<Call> {
        let last = self.calls.partition_point(|(ops, _)| ops.end <= op.0);
        let (ops, call) = self.calls.get(last)?;
        ops.contains(&op.0).then_some(call)
    }
}

/// Gives both the environment that either names.
fn share_environment(
    target: &Target,
    options: &verify::Options,
) -> Result<(Target, verify::Options)> {
    let mut options = options.clone();
    match (target.environment, options.environment) {
        (one, other) if one == other || one == Environment::UNIVERSAL => {}
        (environment, Environment::UNIVERSAL) => options.environment = environment,
        (one, other) => {
            let reason = format!("the target is for {one}, but the options are for {other}");
            return Err(invalid(reason).into());
        }
    }
    Ok((target.clone().environment(options.environment), options))
}

/// Buffer addresses need an addressing model of their own.
fn derive_addressing(module: &mut Module) -> Result<()> {
    let model = module.ops_of::<op::MemoryModel>().next();
    let Some(model) = model.filter(|it| it.addressing_model() == AddressingModel::Logical) else {
        return Ok(());
    };
    let types = module.globals().filter(|op| op.is(Trait::Type));
    let mut types = types.filter_map(|op| Some(Ty::new(module, Type(op.result()?.0))));
    let has_addresses =
        types.any(|ty| ty.storage_class() == Some(StorageClass::PhysicalStorageBuffer));
    drop(types);
    if has_addresses {
        let physical = AddressingModel::PhysicalStorageBuffer64;
        module.set_operand(model.handle(), op::MemoryModel::ADDRESSING_MODEL, physical)?;
    }
    Ok(())
}

fn put_declarations_first(module: &mut Module) -> Result<()> {
    let is_declaration = |function: &FunctionRef| function.blocks().next().is_none();
    let mut functions = module.functions().skip_while(is_declaration);
    let Some(first_definition) = functions.next().map(|it| it.id()) else {
        return Ok(());
    };
    let late: Vec<_> = functions.filter(is_declaration).map(|it| it.id()).collect();
    late.into_iter()
        .try_for_each(|function| module.move_before(function, first_definition))
}
