//! `spirv-val`. Unlike `verify`, it says nothing of a valid module.

use super::{line, report};
use crate::{batch, check, io, read::ReadArgs, verify::flags::RuleArgs};
use anyhow::Result;
use std::{path::PathBuf, process::ExitCode, slice};

/// Check a module against the rules of SPIR-V and of Vulkan, OpenCL or OpenGL
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// A binary module, or a folder to search for .spv files
    #[arg(default_value = "-")]
    path: PathBuf,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let options = args.rules.options();
    let read = args.read.allowing(&options);
    let outcomes = batch::run(slice::from_ref(&args.path), |path| {
        let module = read.deserialize(path, &read.limits.bytes(path)?)?;
        check::valid(&module, &options, &io::label(path), "the module")
    });
    let mut status = ExitCode::SUCCESS;
    for (path, outcome) in outcomes {
        let Err(error) = outcome else { continue };
        if path == args.path {
            report(&error, line);
        } else {
            report(&error, |number| format!("{}:{number}: ", io::label(&path)));
        }
        status = ExitCode::FAILURE;
    }
    Ok(status)
}
