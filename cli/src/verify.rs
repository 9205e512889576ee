//! `spirv-ops verify`.

pub mod flags;

use crate::{
    batch, io,
    read::{ReadArgs, warnings},
};
use anyhow::Result;
use flags::RuleArgs;
use serde_json::{Value, json};
use spirv_ops::{diagnostic::Severity, verify::Finding};
use std::{
    io::{BufRead, IsTerminal},
    path::{Path, PathBuf},
    process::ExitCode,
};

const EXAMPLES: &str = "\
Examples:
  spirv-ops verify --target-env vulkan1.3 shader.spv
  spirv-ops verify --json shaders/";

/// Check modules against the rules of SPIR-V and of Vulkan, OpenCL or OpenGL
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub struct Args {
    /// Binary modules, or folders to search for .spv files [default: standard input]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print JSON: a list with one object a module
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    rules: RuleArgs,
}

/// What was found in a module that could be read.
struct Verdict {
    errors: Vec<Finding>,
    /// Findings that only `--pedantic` makes errors.
    advice: Vec<Finding>,
    /// From reading.
    warnings: Vec<String>,
}

fn is_valid(outcome: &Result<Verdict>) -> bool {
    outcome
        .as_ref()
        .is_ok_and(|verdict| verdict.errors.is_empty())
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
        Ok(Verdict {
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
    if args.json {
        let modules = outcomes
            .iter()
            .map(|(path, outcome)| module_json(path, outcome));
        io::print(format!("{:#}\n", modules.collect::<Value>()))?;
    } else {
        outcomes
            .iter()
            .for_each(|(path, outcome)| report(path, outcome));
        io::print(format!("{valid} of {total} modules passed\n"))?;
    }
    Ok(if valid == total {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn report(path: &Path, outcome: &Result<Verdict>) {
    let verdict = match outcome {
        Ok(verdict) => verdict,
        Err(error) => return io::report_error(error),
    };
    verdict.warnings.iter().for_each(io::report);
    // Standard error has no buffer, and there may be very many findings.
    let label = io::label(path);
    let mut text = String::new();
    for finding in verdict.errors.iter().chain(&verdict.advice) {
        text += &io::describe_finding(&label, finding);
    }
    if !text.is_empty() {
        io::report(text.trim_end());
    }
}

fn module_json(path: &Path, outcome: &Result<Verdict>) -> Value {
    let verdict = outcome.as_ref().ok();
    let list = |pick: fn(&Verdict) -> &Vec<Finding>| -> Value {
        verdict
            .into_iter()
            .flat_map(pick)
            .map(finding_json)
            .collect()
    };
    json!({
        "path": path.to_string_lossy(),
        "valid": is_valid(outcome),
        "error": outcome.as_ref().err().map(io::message),
        "warnings": verdict.map_or(&[][..], |verdict| &verdict.warnings),
        "findings": list(|verdict| &verdict.errors),
        "pedantic": list(|verdict| &verdict.advice),
    })
}

fn finding_json(finding: &Finding) -> Value {
    let named =
        |id: spirv_ops::Id, name: Option<&str>| json!({ "id": id.to_string(), "name": name });
    let names = finding.names().map(|(id, name)| named(id, Some(name)));
    let call_path = finding
        .call_path()
        .map(|(function, name)| named(function.id(), name));
    let location = finding
        .location()
        .map(|at| json!({ "file": at.file, "line": at.line, "column": at.column }));
    json!({
        "rule": finding.rule().id(),
        "vuid": finding.vuid(),
        "category": finding.category().to_string(),
        "message": finding.message(),
        "op": finding.assembly(),
        "names": names.collect::<Value>(),
        "function": finding.function().map(|it| named(it.id(), finding.function_name())),
        "location": location,
        "entry_point": finding.entry_point(),
        "call_path": call_path.collect::<Value>(),
    })
}
