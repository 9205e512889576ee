//! Verifying a module on behalf of a command that has another job.

use anyhow::Result;
use spirv_ops::{
    Module,
    analysis::Environment,
    verify::{Findings, Options},
};
use std::fmt;

/// The verifier's refusal. It is displayed as its last line, which follows the findings.
#[derive(Debug)]
pub struct Invalid {
    pub label: String,
    subject: String,
    pub findings: Findings,
    /// Which instruction the first finding is about, counted from 1, or 0 for the whole module.
    pub instruction: usize,
}

/// `label` names the module, and `subject` is "the input" or the like.
pub fn valid(module: &Module, options: &Options, label: &str, subject: &str) -> Result<()> {
    let Err(findings) = module.verify_with(options) else {
        return Ok(());
    };
    let first = findings[0].op();
    let index = module.ops().position(|op| Some(op.handle()) == first);
    Err(anyhow::Error::new(Invalid {
        label: label.into(),
        subject: subject.into(),
        findings,
        instruction: index.map_or(0, |index| index + 1),
    }))
}

/// For a module that is not yet what the environment will get.
pub fn without_environment(options: &Options) -> Options {
    Options {
        environment: Environment::default(),
        ..options.clone()
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} is not valid", self.label, self.subject)
    }
}

impl std::error::Error for Invalid {}
