//! One module on its way through the passes, with the verifier before and after them.

use super::{Args, passes::UPDATE_VCE};
use crate::{check, io};
use anyhow::{Context, Result};
use spirv_ops::{
    Module,
    analysis::{SpecKey, SpecValue, Specialization},
    verify,
};
use std::path::Path;

/// What a pass works on. The command verifies the module, so passes take it as valid.
pub struct Job<'a> {
    pub args: &'a Args,
    pub module: Module,
    /// What the verifier's flags say.
    pub rules: verify::Options,
    /// The values of `--spec` that the module has a constant for.
    pub values: Vec<SpecValue>,
    /// What followed the flag of the pass that is running, if it takes a value.
    pub argument: &'a str,
}

pub struct Optimized {
    pub binary: Vec<u8>,
    /// The ids and names of `--spec` that the module had a constant for.
    pub keys: Vec<SpecKey>,
}

impl<'a> Job<'a> {
    pub fn run(args: &'a Args, input: &Path) -> Result<Optimized> {
        let rules = args.rules.options();
        let module = args.read.allowing(&rules).module(input)?;
        let label = io::label(input);
        let given = args.settings.spec.iter().filter(|it| it.is_for(&module));
        let given: Specialization = given.cloned().collect();
        let mut job = Self {
            args,
            values: by_spec_id(&given, &module).with_context(|| label.clone())?,
            module,
            rules,
            argument: "",
        };
        job.run_steps(&label)?;
        if args.verify || !args.skip_validation {
            let subject = match args.steps.0.is_empty() {
                true => "the input",
                false => "the result",
            };
            check::valid(&job.module, &job.rules, &label, subject)?;
        }
        Ok(Optimized {
            binary: job.module.serialize().context(label)?,
            keys: given.values().map(|it| it.key.clone()).collect(),
        })
    }

    fn run_steps(&mut self, label: &str) -> Result<()> {
        let args = self.args;
        // It is the job of --update-vce to make a module fit the environment.
        let rules = match args.steps.has(UPDATE_VCE) {
            true => check::without_environment(&self.rules),
            false => self.rules.clone(),
        };
        let mut is_trusted = args.skip_validation;
        for step in &args.steps.0 {
            let flag = step.pass.flag;
            // That pass also takes a module that is invalid for want of a capability.
            if !is_trusted && flag != UPDATE_VCE {
                check::valid(&self.module, &rules, label, "the input")?;
                is_trusted = true;
            }
            self.argument = &step.argument;
            (step.pass.run)(self).with_context(|| format!("{label}: --{flag}"))?;
            if args.validate_after_all {
                let subject = format!("the result of --{flag}");
                check::valid(&self.module, &rules, label, &subject)?;
            }
        }
        Ok(())
    }
}

/// Names are looked up before any pass, since one may strip them.
fn by_spec_id(given: &Specialization, module: &Module) -> Result<Vec<SpecValue>> {
    let with_id = |(spec_id, value): (u32, &SpecValue)| {
        let mut value = value.clone();
        value.key = SpecKey::Id(spec_id);
        value
    };
    Ok(given.resolve(module)?.into_iter().map(with_id).collect())
}
