//! `spirv-ops reflect`.

use anyhow::Result;
use std::process::ExitCode;

/// Describe what a pipeline needs to know of modules
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<ExitCode> {
    anyhow::bail!("not built yet")
}
