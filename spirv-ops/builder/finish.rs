//! Completing a module: what can be derived is, and then the whole is verified.

use super::Builder;
use crate::{
    Error, Id, Module,
    analysis::Target,
    diagnostic::Result,
    ir::{FunctionRef, invalid},
    verify::Findings,
};
use alloc::vec::Vec;

/// Why [`Builder::finish`] gave no module.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FinishError {
    /// The first mistake made while building, or the op that does not fit the target.
    #[error(transparent)]
    Build(#[from] Error),
    /// What the verifier found.
    #[error(transparent)]
    Verify(#[from] Findings),
}

impl Builder {
    /// Lists each entry point's variables, declares the version, capabilities and extensions needed, and verifies.
    ///
    /// # Errors
    ///
    /// The first mistake made while building, or else all that the verifier finds.
    pub fn finish(self) -> Result<Module, FinishError> {
        self.finish_for(&Target::default())
    }

    /// [`Builder::finish`], within what a target allows.
    ///
    /// # Errors
    ///
    /// As [`Builder::finish`], and if an op does not fit the target.
    pub fn finish_for(self, target: &Target) -> Result<Module, FinishError> {
        let mut module = self.finish_unchecked()?;
        put_declarations_first(&mut module)?;
        for (op, words) in module.interfaces(module.header().version())? {
            module.rewrite(op, &words);
        }
        module.update_vce(target)?;
        module.verify()?;
        Ok(module)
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
        self.error.take().map_or(Ok(()), Err)?;
        let is_mentioned = |&&id: &&u32| {
            self.module.uses(Id(id)).next().is_some()
                || self.module.all_annotations(id).next().is_some()
        };
        match self.promised.iter().find(is_mentioned) {
            Some(id) => Err(invalid(format_args!(
                "%{id} is used, but its block never began or its pointer has no pointee"
            ))
            .into()),
            None => Ok(()),
        }
    }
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
