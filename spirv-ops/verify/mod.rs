//! The verifier: [`Module::verify`] and what it finds.
//!
//! It checks the rules of the core specification that hold in every environment, and accepts whatever it is not sure
//! of. It knows nothing of Vulkan's or OpenCL's own rules.

mod composites;
mod constraints;
mod declarations;
mod entry_points;
mod findings;
mod functions;
mod ids;
mod images;
mod layout;
mod memory;
mod structure;
mod types;

pub use findings::{Category, Finding, Findings};

use crate::{
    Module, OpRef,
    analysis::{Vce, requirements},
    spec::Capability,
};
use alloc::{format, string::String, vec::Vec};

/// The message of a finding, if a check fails.
type Checked = Result<(), String>;

/// Fails a check with a formatted message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(alloc::format!($($message)+));
        }
    };
}
use require;

impl Module {
    /// Checks the module's structure, its types, and that it declares what it needs.
    ///
    /// Words that the grammar does not describe are accepted, and turn off the checks that they could upset.
    ///
    /// ```
    /// use spirv_ops::{Module, spec::Version};
    ///
    /// let findings = Module::new(Version::new(1, 3)).verify().unwrap_err();
    /// assert_eq!(findings.to_string(), "the module has no OpMemoryModel");
    /// ```
    ///
    /// # Errors
    ///
    /// Lists every finding, in the module's order.
    pub fn verify(&self) -> Result<(), Findings> {
        let (verifier, mut report) = (Verifier::new(self), Report::default());
        verifier.layout(&mut report);
        verifier.declarations(&mut report);
        verifier.functions(&mut report);
        verifier.entry_points(&mut report);
        // A capability that the grammar lacks may imply any other.
        if verifier
            .declared
            .capabilities()
            .all(|capability| capability.info().is_some())
        {
            for need in requirements::unmet(self, &verifier.declared) {
                report.add(need.op(), Category::Requirements, format!("{need}"));
            }
        }
        if report.0.is_empty() {
            Ok(())
        } else {
            Err(Findings::new(self, report.0))
        }
    }
}

/// What the checks share.
struct Verifier<'m> {
    module: &'m Module,
    declared: Vce,
    is_shader: bool,
    ids: ids::Ids,
    types: types::Types,
}

impl<'m> Verifier<'m> {
    fn new(module: &'m Module) -> Self {
        let declared = module.vce();
        let is_shader = declared.enables(Capability::Shader);
        Self {
            module,
            declared,
            is_shader,
            ids: ids::Ids::new(module),
            types: types::Types::new(module),
        }
    }
}

/// The findings so far. Each check gives an op at most one, which keeps the report linear in the module.
#[derive(Default)]
struct Report<'m>(Vec<(Option<OpRef<'m>>, Category, String)>);

impl<'m> Report<'m> {
    #[cold]
    fn add(&mut self, op: OpRef<'m>, category: Category, message: impl Into<String>) {
        self.0.push((Some(op), category, message.into()));
    }

    #[cold]
    fn add_to_module(&mut self, category: Category, message: impl Into<String>) {
        self.0.push((None, category, message.into()));
    }

    /// Whether the check passed.
    #[inline]
    fn check(&mut self, op: OpRef<'m>, category: Category, checked: Checked) -> bool {
        checked
            .map_err(|message| self.add(op, category, message))
            .is_ok()
    }
}
