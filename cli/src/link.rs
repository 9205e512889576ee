//! `spirv-ops link`.

use crate::{flags, io, read::ReadArgs};
use anyhow::{Context, Result, anyhow};
use spirv_ops::{
    Module,
    analysis::Environment,
    passes::{LinkOptions, PassError},
};
use std::{path::PathBuf, process::ExitCode};

/// Link modules into one
#[derive(clap::Args)]
#[command(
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
    /// Verify the result for this environment, such as vulkan1.2
    #[arg(long, value_name = "ENV", value_parser = flags::environment())]
    target_env: Option<Environment>,
    /// Verify neither the modules nor the result
    #[arg(long)]
    skip_validation: bool,
    /// Accepted as spirv-link does; ids are always unique
    #[arg(long)]
    verify_ids: bool,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let modules = args.inputs.iter().map(|path| args.read.module(path));
    let modules = modules.collect::<Result<Vec<Module>>>()?;
    let options = LinkOptions {
        create_library: args.create_library,
        allow_partial_linkage: args.allow_partial_linkage,
        allow_pointer_mismatch: args.allow_pointer_mismatch,
        use_highest_version: args.use_highest_version,
        assume_valid: args.skip_validation,
        ..Default::default()
    };
    let linked = Module::link(&modules.iter().collect::<Vec<_>>(), &options);
    let linked = linked.map_err(|error| match error {
        PassError::InModule { index, error, .. } => {
            anyhow!(error).context(io::label(&args.inputs[index]))
        }
        other => anyhow!(other),
    })?;
    if args.target_env.is_some() {
        crate::opt::verify(&linked, args.target_env).context("the result is not valid")?;
    }
    io::write_binary(&args.output, &linked.serialize()?)?;
    Ok(ExitCode::SUCCESS)
}
