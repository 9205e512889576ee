//! All the rules.

use super::{memory, module, operands, pipeline, rows, rule::Rule, values};

impl Rule {
    /// Every rule of the verifier.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        let frame = [operands::CITED, rows::CITED];
        let subjects = [module::FILES, values::FILES, memory::FILES, pipeline::FILES];
        let files = frame
            .into_iter()
            .chain(subjects.into_iter().flatten().copied());
        files.flatten().copied()
    }

    /// The rule with this id.
    pub fn named(id: &str) -> Option<&'static Self> {
        Self::all().find(|rule| rule.id() == id)
    }
}
