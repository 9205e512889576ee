//! The structural passes as methods of a module.

use super::structural::{
    DceOptions, InlineOptions, LinkOptions, PassError, SpecializeOptions, dce, inline, link,
    specialize, verified,
};
use crate::{Module, verify};

impl Module {
    /// Runs a pass of your own as the library runs its own: as one transaction, with the module
    /// verified before and after.
    ///
    /// ```
    /// use spirv_ops::{op, passes::PassError};
    ///
    /// let mut module = spirv_ops::deserialize(&std::fs::read("examples/shaders/tint.spv")?)?;
    /// let model = module.ops_of::<op::MemoryModel>().next().ok_or("no memory model")?.handle();
    /// let outcome = module.run_verified(&Default::default(), |module| Ok(module.erase(model)?));
    /// assert!(matches!(outcome, Err(PassError::InvalidOutput(_))));
    /// assert!(module.op(model).is_ok());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the module is invalid or has opaque words, the pass fails, or its result is invalid. The
    /// module is then as it was.
    pub fn run_verified(
        &mut self,
        options: &verify::Options,
        pass: impl FnOnce(&mut Self) -> Result<(), PassError>,
    ) -> Result<(), PassError> {
        verified::run(self, "running a pass", options, false, pass)
    }

    /// Removes what has no bearing on the results of entry points and exports: functions, globals,
    /// types, constants, values, stores to variables that are never read, unreachable blocks and
    /// constructs without effect, each with its names, decorations and debug information.
    ///
    /// The inputs and outputs of entry points stay, and so do constants with a `SpecId`.
    ///
    /// ```
    /// use spirv_ops::passes::DceOptions;
    ///
    /// let mut module = spirv_ops::deserialize(&std::fs::read("examples/shaders/tint.spv")?)?;
    /// let unused = module.build(|b| b.scalar(12345u32))?;
    /// module.remove_dead_code(&DceOptions::default())?;
    /// assert!(module.op(unused).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the module is invalid, has opaque words or lacks an entry point that the options name.
    /// It is then as it was.
    pub fn remove_dead_code(&mut self, options: &DceOptions) -> Result<(), PassError> {
        dce::run(self, options)
    }

    /// Replaces every call that can be by the callee's body, and removes the functions that this
    /// leaves unused. Calls of recursive functions and of those marked `DontInline` stay.
    ///
    /// # Errors
    ///
    /// If the module is invalid, has opaque words or would grow by more than the options allow.
    /// It is then as it was.
    pub fn inline_calls(&mut self, options: &InlineOptions) -> Result<(), PassError> {
        inline::run(self, options)
    }

    /// Makes specialization constants plain ones, and folds branches on them: by default those
    /// that depend on a given value.
    ///
    /// # Errors
    ///
    /// If the module is invalid or has opaque words, a value is for no constant or does not suit
    /// it, or the values make the module invalid, as an array length of 0 does. It is then as it was.
    pub fn specialize(&mut self, options: &SpecializeOptions) -> Result<(), PassError> {
        specialize::run(self, options)
    }

    /// Makes one module of several: resolves imports, and merges equal types and constants.
    ///
    /// # Errors
    ///
    /// If a module is invalid or has opaque words, the modules differ in version or memory model,
    /// or a symbol is missing, defined twice or of two types.
    pub fn link(modules: &[&Self], options: &LinkOptions) -> Result<Self, PassError> {
        link::run(modules, options)
    }
}
