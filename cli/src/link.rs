//! `spirv-ops link`.

use anyhow::Result;
use std::process::ExitCode;

/// Link modules into one
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<ExitCode> {
    anyhow::bail!("not built yet")
}
