//! `spirv-ops link`.

use crate::{check, io, read::ReadArgs, verify::flags::RuleArgs};
use anyhow::{Result, anyhow};
use spirv_ops::{
    Module,
    passes::{LinkOptions, PassError},
    verify,
};
use std::{path::PathBuf, process::ExitCode};

/// Link modules into one
#[derive(clap::Args)]
#[command(
    args_override_self = true,
    after_help = "Examples:\n  spirv-ops link kernel.spv library.spv -o program.spv\n  \
    spirv-ops link --create-library a.spv b.spv -o library.spv"
)]
pub struct Args {
    /// Binary modules; messages count them from 1
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// Where to write the result
    #[arg(short, long, value_name = "OUT", default_value = "out.spv")]
    output: PathBuf,
    /// Keep exports exported
    #[arg(long)]
    create_library: bool,
    /// Leave an import that no module exports
    #[arg(long)]
    allow_partial_linkage: bool,
    /// Cast pointer arguments where an import and its export differ in what they point at
    #[arg(long)]
    allow_pointer_mismatch: bool,
    /// Take modules of different versions, and give the result the highest
    #[arg(long)]
    use_highest_version: bool,
    /// Verify neither the modules nor the result
    #[arg(long)]
    skip_validation: bool,
    /// Accepted as spirv-link does; ids are always unique
    #[arg(long)]
    verify_ids: bool,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    link(args, &args.rules.options())
}

/// spirv-link reads modules by `--target-env`, but holds no result to that environment's rules.
pub fn run_as_spirv_link(args: &Args) -> Result<ExitCode> {
    link(args, &check::without_environment(&args.rules.options()))
}

fn link(args: &Args, rules: &verify::Options) -> Result<ExitCode> {
    // The inputs import and export, which no shader may do in the end.
    let input_rules = check::without_environment(rules);
    let mut modules = Vec::new();
    for path in &args.inputs {
        let module = args.read.allowing(rules).module(path)?;
        if !args.skip_validation {
            check::valid(&module, &input_rules, &io::label(path), "the input")?;
        }
        modules.push(module);
    }
    let options = LinkOptions {
        create_library: args.create_library,
        allow_partial_linkage: args.allow_partial_linkage,
        allow_pointer_mismatch: args.allow_pointer_mismatch,
        use_highest_version: args.use_highest_version,
        verify: rules.clone(),
        assume_valid: true,
    };
    let linked = Module::link(&modules.iter().collect::<Vec<_>>(), &options);
    let linked = linked.map_err(|error| match error {
        PassError::InModule { index, error, .. } => {
            anyhow!(error).context(io::label(&args.inputs[index]))
        }
        other => anyhow!(other),
    })?;
    if !args.skip_validation {
        check::valid(&linked, rules, "<linked>", "the result")?;
    }
    io::write_binary(&args.output, &linked.serialize()?)?;
    Ok(ExitCode::SUCCESS)
}
