//! The verifier: [`Module::verify`], [`Module::verify_with`], their [`Rule`]s and what they find.
//!
//! Each folder holds the rules of a group of subjects, a file a subject. The files here are the
//! frame that runs them. Each file of rules opens with what it follows: sections of SPIR-V 1.6 by
//! number, those of Vulkan by title, and extensions by name.

mod category;
mod context;
mod debug_declarations;
mod debug_op;
mod definitions;
mod driver;
mod findings;
mod likeness;
mod memory;
mod module;
mod operands;
mod options;
mod outcome;
mod pipeline;
mod place;
mod prelude;
mod registry;
mod report;
mod rows;
mod rule;
mod selection;
mod source_lines;
mod subject;
mod values;

pub use crate::analysis::layout::{DescriptorLayout, DescriptorLayouts};
pub use category::Category;
pub use findings::{Finding, Findings};
pub use options::{Options, UniversalLimits};
pub use rule::Rule;

use crate::Module;
use alloc::vec::Vec;
use context::Context;

impl Module {
    /// Checks the rules that hold in every environment.
    ///
    /// Words that the grammar does not describe are errors, but for those of non-semantic sets. See
    /// [`Options::allow_unknown`].
    ///
    /// ```
    /// use spirv_ops::{Module, spec::Version};
    ///
    /// let findings = Module::new(Version::new(1, 3)).verify().unwrap_err();
    /// assert_eq!(findings.to_string(), "the module has no OpMemoryModel");
    /// assert_eq!(findings[0].rule().id(), "one_memory_model");
    /// ```
    ///
    /// # Errors
    ///
    /// Lists the findings in the module's order, up to 1,000.
    pub fn verify(&self) -> Result<(), Findings> {
        self.verify_with(&Options::default())
    }

    /// Checks the rules of an environment as well.
    ///
    /// ```
    /// use spirv_ops::{analysis::Environment, verify::Options};
    ///
    /// let module = spirv_ops::deserialize(&std::fs::read("examples/shaders/tint.spv")?)?;
    /// let options = Options { scalar_block_layout: true, ..Environment::VULKAN_1_3.into() };
    /// module.verify_with(&options)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Lists the errors in the module's order, up to 1,000. [`Module::findings`] gives warnings
    /// too.
    pub fn verify_with(&self, options: &Options) -> Result<(), Findings> {
        let cx = Context::new(self, options);
        Findings::of(driver::run(&cx, options.pedantic).into_findings(&cx))
    }

    /// The errors and the warnings in the module's order, up to 1,000 of each.
    pub fn findings(&self, options: &Options) -> Vec<Finding> {
        let cx = Context::new(self, options);
        driver::run(&cx, true).into_findings(&cx)
    }
}
