//! `spirv-ops verify`.

pub mod flags;
mod json;
mod sarif;

use crate::{
    batch, io,
    read::{ReadArgs, warnings},
};
use anyhow::Result;
use flags::RuleArgs;

use spirv_ops::{diagnostic::Severity, verify::Finding};
use std::{
    io::{BufRead, IsTerminal},
    path::{Path, PathBuf},
    process::ExitCode,
};

const EXAMPLES: &str = "\
Examples:
  spirv-ops verify --target-env vulkan1.3 shader.spv
  spirv-ops verify --json shaders/
  spirv-ops verify --format sarif shaders/ > findings.sarif";

/// Check modules against the rules of SPIR-V and of Vulkan, OpenCL or OpenGL
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub struct Args {
    /// Binary modules, or folders to search for .spv files [default: standard input]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    rules: RuleArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Lines for people and editors, on standard error
    Text,
    /// A list with one object a module
    Json,
    /// A SARIF 2.1.0 log, for code review
    Sarif,
}

/// What was found in a module that could be read.
struct Checked {
    errors: Vec<Finding>,
    /// Findings that only `--pedantic` makes errors.
    advice: Vec<Finding>,
    /// From reading.
    warnings: Vec<String>,
}

fn is_valid(outcome: &Result<Checked>) -> bool {
    outcome
        .as_ref()
        .is_ok_and(|checked| checked.errors.is_empty())
}

/// With no path, a module must be waiting on standard input.
fn inputs(args: &Args) -> Vec<PathBuf> {
    if !args.paths.is_empty() {
        return args.paths.clone();
    }
    let mut input = std::io::stdin().lock();
    if input.is_terminal() || input.fill_buf().is_ok_and(<[u8]>::is_empty) {
        crate::usage_error("verify needs a PATH, or a module on standard input");
    }
    vec!["-".into()]
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let options = args.rules.options();
    let outcomes = batch::run(&inputs(args), |path| {
        let module = args
            .read
            .deserialize(path, &args.read.limits.bytes(path)?)?;
        let is_error = |finding: &Finding| finding.severity() == Severity::Error;
        let (errors, advice) = module.findings(&options).into_iter().partition(is_error);
        let warnings = warnings(path, &module).collect();
        Ok(Checked {
            errors,
            advice,
            warnings,
        })
    });
    let valid = outcomes
        .iter()
        .filter(|(_, outcome)| is_valid(outcome))
        .count();
    let total = outcomes.len();
    match if args.json { Format::Json } else { args.format } {
        Format::Json => io::print(format!("{:#}\n", json::modules(&outcomes)))?,
        Format::Sarif => io::print(format!("{:#}\n", sarif::log(&outcomes)))?,
        Format::Text => {
            outcomes
                .iter()
                .for_each(|(path, outcome)| report(path, outcome));
            io::print(format!("{valid} of {total} modules passed\n"))?;
        }
    }
    Ok(if valid == total {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn report(path: &Path, outcome: &Result<Checked>) {
    let checked = match outcome {
        Ok(checked) => checked,
        Err(error) => return io::report_error(error),
    };
    checked.warnings.iter().for_each(io::report);
    // Standard error has no buffer, and there may be very many findings.
    let label = io::label(path);
    let mut text = String::new();
    for finding in checked.errors.iter().chain(&checked.advice) {
        text += &io::describe_finding(&label, finding);
    }
    if !text.is_empty() {
        io::report(text.trim_end());
    }
}
