//! `spirv-ops verify`.

use crate::{
    batch, io,
    read::{ReadArgs, warnings},
};
use anyhow::Result;
use serde_json::{Value, json};
use spirv_ops::verify::Finding;
use std::{
    fmt::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

/// Check the structure, the types and the declared requirements of modules
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  spirv-ops verify shader.spv\n  spirv-ops verify --json shaders/"
)]
pub struct Args {
    /// Binary modules, or folders to search for .spv files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print JSON: a list with one object a module
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

/// What was found in a module that could be read.
struct Verdict {
    findings: Vec<Finding>,
    warnings: Vec<String>,
}

fn is_valid(outcome: &Result<Verdict>) -> bool {
    outcome
        .as_ref()
        .is_ok_and(|verdict| verdict.findings.is_empty())
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let outcomes = batch::run(&args.paths, |path| {
        let module = args
            .read
            .deserialize(path, &args.read.limits.bytes(path)?)?;
        let findings = module.verify().err().into_iter().flatten().collect();
        Ok(Verdict {
            findings,
            warnings: warnings(path, &module).collect(),
        })
    });
    let (valid, total) = (
        outcomes
            .iter()
            .filter(|(_, outcome)| is_valid(outcome))
            .count(),
        outcomes.len(),
    );
    if args.json {
        let report: Value = outcomes
            .iter()
            .map(|(path, outcome)| module_json(path, outcome))
            .collect();
        io::print(format!("{report:#}\n"))?;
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
    let (label, mut text) = (io::label(path), String::new());
    for finding in &verdict.findings {
        let _ = writeln!(text, "error: {label}: {finding}");
    }
    if !text.is_empty() {
        io::report(text.trim_end());
    }
}

fn module_json(path: &Path, outcome: &Result<Verdict>) -> Value {
    let verdict = outcome.as_ref().ok();
    json!({
        "path": path.to_string_lossy(),
        "valid": is_valid(outcome),
        "error": outcome.as_ref().err().map(|error| format!("{error:#}")),
        "warnings": verdict.map_or(&[][..], |verdict| &verdict.warnings),
        "findings": verdict.iter().flat_map(|verdict| &verdict.findings).map(finding_json).collect::<Value>(),
    })
}

fn finding_json(finding: &Finding) -> Value {
    json!({
        "category": finding.category().to_string(),
        "message": finding.message(),
        "op": finding.assembly(),
        "function": finding.function().map(|id| json!({ "id": id.to_string(), "name": finding.function_name() })),
        "location": finding.location().map(|at| json!({ "file": at.file, "line": at.line, "column": at.column })),
    })
}
