//! `spirv-ops reflect`.

mod entry_text;
mod members;
mod pipeline;
mod report;
pub mod table;
mod text;

use crate::{
    batch, io,
    read::{ReadArgs, warnings},
    selection::{Selected, SelectionArgs},
};
use anyhow::{Context, Result, bail};
use members::Allowance;
use pipeline::PipelineReport;
use report::{ModuleReport, UsedMembers};
use serde::Serialize;
use spirv_ops::reflect::Reflection;
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

const AFTER_HELP: &str = "\
Examples:
  spirv-ops reflect shader.spv
  spirv-ops reflect --json --spec 4=5 shaders/
  spirv-ops reflect --pipeline mesh.vert.spv mesh.frag.spv";

/// List the descriptors, push constants, inputs, outputs and workgroups of modules
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Binary modules, or folders to search for .spv files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print JSON: a list with one object a module, or with --pipeline one object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: SelectionArgs,
    /// Merge all entry points into one pipeline layout, and fail if they do not fit together
    #[arg(long)]
    pipeline: bool,
    /// With --pipeline, keep every binding that the modules declare, used or not
    #[arg(long, requires = "pipeline")]
    declared: bool,
    /// How many members of buffers a module may list, beside one for each of its words
    #[arg(long, value_name = "N", default_value_t = 1 << 16, help_heading = "Limits")]
    max_members: usize,
    #[command(flatten)]
    read: ReadArgs,
}

struct Reflected {
    selected: Selected,
    warnings: Vec<String>,
    words: usize,
}

type Outcomes = [(PathBuf, Result<Reflected>)];

pub fn run(args: &Args) -> Result<ExitCode> {
    let outcomes = batch::run(&args.paths, |path| reflect(args, path));
    let read = outcomes
        .iter()
        .filter_map(|(path, it)| Some((path.as_path(), &it.as_ref().ok()?.selected)));
    let (paths, selected): (Vec<_>, Vec<_>) = read.unzip();
    let is_all_read = selected.len() == outcomes.len();
    if is_all_read {
        args.selection.check(&selected)?;
    }
    let is_fine = if args.pipeline {
        outcomes.iter().for_each(|(_, it)| report_messages(it));
        let reflections = selected.iter().map(|it| &it.reflection);
        let modules: Vec<_> = paths.into_iter().zip(reflections).collect();
        is_all_read && print_pipeline(args, &modules)?
    } else {
        print_modules(args, &outcomes)?
    };
    Ok(if is_fine {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn reflect(args: &Args, path: &Path) -> Result<Reflected> {
    let bytes = args.read.limits.bytes(path)?;
    let module = args.read.deserialize(path, &bytes)?;
    let selected = args.selection.reflect(&module);
    let selected = selected.with_context(|| io::label(path))?;
    let left_out = selected.reflection.warnings.iter();
    let left_out = left_out.map(|warning| format!("warning: {}: {warning}", io::label(path)));
    Ok(Reflected {
        warnings: warnings(path, &module).chain(left_out).collect(),
        selected,
        words: module.word_count(),
    })
}

fn report_messages(outcome: &Result<Reflected>) {
    match outcome {
        Ok(reflected) => reflected.warnings.iter().for_each(io::report),
        Err(error) => io::report_error(error),
    }
}

/// Whether every module had an answer.
fn print_modules(args: &Args, outcomes: &Outcomes) -> Result<bool> {
    let max_nesting = args.read.limits.limits().max_type_nesting;
    let used = outcomes.iter().map(|(_, outcome)| {
        outcome
            .as_ref()
            .map(|it| (it, UsedMembers::new(&it.selected.reflection)))
    });
    let used: Vec<_> = used.collect();
    let reports = outcomes
        .iter()
        .zip(&used)
        .map(|((path, _), outcome)| match outcome {
            Ok((it, used)) => ModuleReport::new(path, &it.selected.reflection, used, &it.warnings)
                .within(Allowance::new(
                    args.max_members.saturating_add(it.words),
                    max_nesting,
                ))
                .with_context(|| io::label(path))
                .unwrap_or_else(|error| ModuleReport::failed(path, &error)),
            Err(error) => ModuleReport::failed(path, error),
        });
    let reports: Vec<_> = reports.collect();
    if args.json {
        print_json(&reports)?;
    } else {
        print_tables(&reports)?;
    }
    Ok(reports.iter().all(|report| report.error.is_none()))
}

fn print_tables(reports: &[ModuleReport]) -> Result<()> {
    let mut separator = "";
    for report in reports {
        report.warnings.iter().for_each(io::report);
        if let Some(error) = &report.error {
            io::report(format_args!("error: {}", io::inert(error)));
            continue;
        }
        io::print(format!("{separator}{}", text::module(report)))?;
        separator = "\n";
    }
    Ok(())
}

/// Whether the stages fit together.
fn print_pipeline(args: &Args, modules: &[(&Path, &Reflection)]) -> Result<bool> {
    let report = PipelineReport::new(modules, args.declared);
    if report.stages.is_empty() {
        bail!("a pipeline needs an entry point, and the modules have none");
    }
    if args.json {
        print_json(&report.json())?;
    } else {
        io::print(text::pipeline(&report))?;
        for message in &report.messages {
            io::report(format_args!("error: {}", io::inert(message)));
        }
    }
    Ok(report.messages.is_empty())
}

pub fn print_json(report: &impl Serialize) -> Result<()> {
    io::stream(Path::new("-"), |out| {
        serde_json::to_writer_pretty(&mut *out, report)?;
        writeln!(out).map(Ok)
    })
}
