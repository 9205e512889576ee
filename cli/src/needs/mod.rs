//! `spirv-ops needs`.

mod report;

use crate::{
    batch, io,
    read::{ReadArgs, warnings},
    reflect::print_json,
    selection::{Selected, SelectionArgs},
};
use anyhow::{Context, Result, bail};
use report::{ModuleReport, Report};
use spirv_ops::needs::{Device, Needs, Profiles};
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

const AFTER_HELP: &str = "\
Examples:
  spirv-ops needs shader.spv
  spirv-ops needs --json shaders/
  vulkaninfo --json -o gpu.json && spirv-ops needs --device gpu.json shaders/";

/// List the versions, extensions, features and limits that shaders ask of a Vulkan device
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Binary modules, or folders to search for .spv files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// List only what the device of this Vulkan profile lacks, and fail if it lacks anything
    #[arg(long, value_name = "FILE")]
    device: Option<PathBuf>,
    /// Which profile to take, if that file has several
    #[arg(long, value_name = "NAME", requires = "device")]
    profile: Option<String>,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    read: ReadArgs,
}

struct Found {
    selected: Selected,
    needs: Needs,
    warnings: Vec<String>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let device = args
        .device
        .as_deref()
        .map(|path| device(args, path))
        .transpose()?;
    let outcomes = batch::run(&args.paths, |path| find(args, path));
    let found = outcomes
        .iter()
        .map(|(_, it)| Some(&it.as_ref().ok()?.selected));
    if let Some(modules) = found.collect::<Option<Vec<_>>>() {
        args.selection.check(&modules)?;
    }
    let none = Needs::default();
    let union = Needs::union(
        outcomes
            .iter()
            .map(|(_, it)| it.as_ref().map_or(&none, |it| &it.needs)),
    );
    let modules = outcomes.iter().map(|(path, outcome)| match outcome {
        Ok(it) => ModuleReport::new(path, &it.needs, &it.warnings, device.as_ref()),
        Err(error) => ModuleReport::failed(path, error),
    });
    let report = Report::new(modules.collect(), &union, device.as_ref());
    if args.json {
        print_json(&report)?;
    } else {
        report.print()?;
    }
    Ok(if report.is_fine() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn find(args: &Args, path: &Path) -> Result<Found> {
    let bytes = args.read.limits.bytes(path)?;
    let module = args.read.deserialize(path, &bytes)?;
    let selected = args.selection.reflect(&module);
    let selected = selected.with_context(|| io::label(path))?;
    let needs = if args.selection.leaves_out(&selected) {
        Needs::default()
    } else {
        Needs::new(&module, &selected.reflection)
    };
    Ok(Found {
        selected,
        needs,
        warnings: warnings(path, &module).collect(),
    })
}

fn device(args: &Args, path: &Path) -> Result<Device> {
    let bytes = args.read.limits.bytes(path)?;
    let read = || {
        let profiles: Profiles = serde_json::from_slice(&bytes).context("not a Vulkan profile")?;
        let names: Vec<_> = profiles.names().collect();
        let name = match (&args.profile, &names[..]) {
            (Some(name), _) => name.as_str(),
            (None, &[only]) => only,
            (None, []) => bail!("it has no profile"),
            (None, _) => bail!("choose a profile with --profile: {}", names.join(", ")),
        };
        Ok(profiles.device(name)?)
    };
    read().with_context(|| io::label(path))
}
