//! `spirv-ops opt`.

mod job;
mod passes;
mod plan;
mod spirv_opt;
mod steps;

use crate::{batch, io, read::ReadArgs, vce::TargetArgs, verify::flags::RuleArgs};
use anyhow::{Context, Result};
use job::{Job, Optimized};
use plan::Plan;
use spirv_ops::analysis::Target;
use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

const EXAMPLES: &str = "\
Examples:
  spirv-ops opt -O in.spv -o out.spv
  spirv-ops opt --strip-debug --compact-ids in.spv -o out.spv
  spirv-ops opt --specialize --spec 0=64 --inline --dce in.spv -o out.spv
  spirv-ops opt --dce --target-env vulkan1.2 --scalar-block-layout shaders/ -o small/
  spirv-ops opt --update-vce --max-version 1.3 in.spv -o in.spv";

/// Run passes over modules, in the order of their flags
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub struct Args {
    /// Binary modules, or folders to search for .spv files
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// The file or folder to write to; it may be the input
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Verify neither the input nor the result
    #[arg(long)]
    skip_validation: bool,
    /// Verify the result, even with --skip-validation
    #[arg(long)]
    verify: bool,
    /// Verify the module after each pass
    #[arg(long)]
    validate_after_all: bool,
    #[command(flatten)]
    steps: steps::Steps,
    #[command(flatten)]
    settings: passes::Settings,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    if args.target.target(None) != Target::default() && !args.steps.has(passes::UPDATE_VCE) {
        crate::usage_error("the target flags need --update-vce");
    }
    match &args.inputs[..] {
        [input] if !batch::is_folder(input) => run_on_one(args, input),
        _ => run_on_many(args),
    }
}

fn run_on_one(args: &Args, input: &Path) -> Result<ExitCode> {
    let output = plan::output_of_one(input, &args.output);
    let optimized = Job::run(args, input)?;
    refuse_unused_values(args, &[&optimized])?;
    if output != args.output {
        make_folder_for(&output)?;
    }
    io::write_binary(&output, &optimized.binary)?;
    Ok(ExitCode::SUCCESS)
}

/// Nothing is written until every input is read, and all that stops the whole run is ruled out.
fn run_on_many(args: &Args) -> Result<ExitCode> {
    let plan = Plan::new(&args.inputs, &args.output)?;
    let outcomes = batch::each(plan.inputs, |input| Job::run(args, input));
    let mut done = Vec::new();
    for ((_, outcome), output) in outcomes.iter().zip(&plan.outputs) {
        match outcome {
            Ok(optimized) => done.push((optimized, output)),
            Err(error) => io::report_error(error),
        }
    }
    if !done.is_empty() {
        let results: Vec<_> = done.iter().map(|(optimized, _)| *optimized).collect();
        refuse_unused_values(args, &results)?;
    }
    for (optimized, output) in &done {
        output.refuse_loss(&optimized.binary)?;
    }
    let mut written = 0;
    for (optimized, output) in done {
        let path = &output.path;
        match make_folder_for(path).and_then(|()| io::write_binary(path, &optimized.binary)) {
            Ok(()) => written += 1,
            Err(error) => io::report_error(&error),
        }
    }
    let total = outcomes.len();
    io::print(format!("{written} of {total} modules written\n"))?;
    Ok(ExitCode::from(u8::from(written < total)))
}

fn refuse_unused_values(args: &Args, results: &[&Optimized]) -> Result<()> {
    let used = results.iter().flat_map(|it| &it.keys);
    crate::selection::refuse_unused_values(&args.settings.spec, used)
}

fn make_folder_for(file: &Path) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", io::label(folder)))
}
