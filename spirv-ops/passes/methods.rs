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
    /// These stay:
    /// - exports, and what is `ReferencedIndirectlyINTEL` or has `HostAccessINTEL`;
    /// - the inputs and outputs that entry points list;
    /// - constants with a `SpecId`, and a `WorkgroupSize` constant;
    /// - volatile accesses, and reads that make memory visible;
    /// - a loop with no way out, any loop of a kernel, a recursion, and the calls that lead to one;
    /// - calls of a weak function, which may get another body;
    /// - capabilities and extensions, which [`Module::update_vce`] removes.
    ///
    /// Of entry points that the options drop, the clspv reflection goes too; `Initializer` and
    /// `Finalizer` kernels and graphs stay.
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
    /// leaves unused, unless they are exported.
    ///
    /// A variable's initializer becomes a store unless it is `NonWritable`, a `ByVal` argument is
    /// copied, an argument gets its parameter's `NonUniform` and alignment, and debug scopes get a
    /// `DebugInlinedAt`. In a shader, a function with an early return becomes a loop that runs
    /// once.
    ///
    /// A call stays if the callee:
    /// - is `DontInline`, recursive, imported or weak;
    /// - has a decoration that a copy would lose, such as a rounding mode; or its caller or the
    ///   call has one;
    /// - has a parameter that is `Volatile`, `Coherent` or the like, and some argument is not
    ///   declared so;
    /// - uses the alias scopes of `SPV_INTEL_memory_access_aliasing`;
    /// - discards or otherwise ends the invocation, and the call is in a continue construct;
    /// - returns early, and then a value would have to pass a branch that neither a phi nor a
    ///   variable can carry, such as a returned image or a loaded 16-bit number without `Int16`;
    /// - would nest constructs more than 1,020 deep.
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
    /// Integer sums and products wrap, and an undefined value or shuffle component counts as zero.
    /// A constant that has no certain value stays an `OpSpecConstantOp`, and so does what is
    /// computed from it, unless an `OpSelect` passes it over. Such are an address, the length of a
    /// cooperative matrix, a quotient by zero, the lowest integer over -1, a shift by the width or
    /// more, a float that an integer cannot hold, a conversion decorated to round or saturate, and
    /// a float that another rounding mode would change. Reflection and
    /// [`Constants`](crate::analysis::Constants) evaluate alike.
    ///
    /// # Errors
    ///
    /// If the module is invalid or has opaque words, a value is for no constant or does not suit
    /// it, or the values make the module invalid, as an array length of 0 does. Also if computed
    /// composites have more than 262,144 parts in all, and 16 more for each constant. The module is
    /// then as it was.
    pub fn specialize(&mut self, options: &SpecializeOptions) -> Result<(), PassError> {
        specialize::run(self, options)
    }

    /// Makes one module of several: resolves imports, and merges equal types and constants.
    ///
    /// An import gets the definition whose name has the same bytes: the export, or else the first
    /// that is `LinkOnceODR` or weak. Types and constants merge if they are equal and equally
    /// decorated, whatever their names; so do recursive types. Where one entry point comes to use
    /// two variables for the same built-in, location, binding or block of push constants, those
    /// become one.
    ///
    /// # Errors
    ///
    /// If a module is invalid or has opaque words, the modules differ in version or memory model,
    /// or a symbol is missing, defined twice or of two types. Also if:
    /// - a `WorkgroupSize` constant would change the size of another module's entry point, under
    ///   any specialization;
    /// - an entry point would use two variables for one built-in, location or block of push
    ///   constants that are declared differently;
    /// - a module's decoration groups, spelled out, are more than 64 times its size;
    /// - the entry points would gain more than a million variables in all.
    pub fn link(modules: &[&Self], options: &LinkOptions) -> Result<Self, PassError> {
        link::run(modules, options)
    }
}
