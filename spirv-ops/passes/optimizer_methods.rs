//! The optimizer and its passes as methods of a module.

use super::structural::{
    OptimizeOptions, PassError,
    optimize::{self, Pass},
};
use crate::Module;

impl Module {
    /// Inlines calls, runs the five passes below with dead code removal until nothing changes, and
    /// compacts the ids. Ids and [`Op`](crate::Op) handles do not carry over.
    ///
    /// The module computes what it did. Its inputs, outputs and specialization constants stay.
    ///
    /// These limits keep time and size linear, and past them code is left as it is:
    /// - 128 parts in a composite that is used whole, to split it or promote stores to its parts;
    /// - 96 operands in one variable's phis, and 16 more for each access;
    /// - 64 ops that one fold looks through;
    /// - 32 rounds of the passes over a function between removals of dead code, and 8 such
    ///   removals.
    ///
    /// ```
    /// let mut module = spirv_ops::deserialize(&std::fs::read("examples/shaders/tint.spv")?)?;
    /// let before = module.ops().count();
    /// module.optimize(&Default::default())?;
    /// assert!(module.ops().count() < before);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Module::remove_dead_code`].
    pub fn optimize(&mut self, options: &OptimizeOptions) -> Result<(), PassError> {
        optimize::run(self, options)
    }

    /// Splits local structs, small arrays, matrices and vectors that are reached by constant
    /// indexes into a variable for each part. A vector or a matrix is split only if nothing uses it
    /// whole.
    ///
    /// # Errors
    ///
    /// If the module is invalid or has opaque words. It is then as it was.
    pub fn split_variables(&mut self, options: &OptimizeOptions) -> Result<(), PassError> {
        optimize::run_pass(self, Pass::ScalarReplacement, options)
    }

    /// Makes `Function` variables values and phis. First, `Private` variables that only the
    /// function of an entry point uses become its own.
    ///
    /// # Errors
    ///
    /// As [`Module::split_variables`].
    pub fn promote_variables(&mut self, options: &OptimizeOptions) -> Result<(), PassError> {
        optimize::run_pass(self, Pass::Promotion, options)
    }

    /// Folds ops on constants, exact algebraic identities, extracts, inserts, shuffles, copies and
    /// phis of one value.
    ///
    /// # Errors
    ///
    /// As [`Module::split_variables`].
    pub fn fold(&mut self, options: &OptimizeOptions) -> Result<(), PassError> {
        optimize::run_pass(self, Pass::Folding, options)
    }

    /// Merges equal pure ops, and loads of memory that cannot have changed, where one dominates
    /// the other.
    ///
    /// # Errors
    ///
    /// As [`Module::split_variables`].
    pub fn number_values(&mut self, options: &OptimizeOptions) -> Result<(), PassError> {
        optimize::run_pass(self, Pass::ValueNumbering, options)
    }

    /// Folds branches on constants, removes loops that run once and empty arms, and merges blocks.
    ///
    /// # Errors
    ///
    /// As [`Module::split_variables`].
    pub fn simplify_control_flow(&mut self, options: &OptimizeOptions) -> Result<(), PassError> {
        optimize::run_pass(self, Pass::ControlFlow, options)
    }
}
