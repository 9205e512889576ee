//! `spirv-ops completions`.

use crate::{Cli, io};
use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use std::process::ExitCode;

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    spirv-ops completions bash > ~/.local/share/bash-completion/completions/spirv-ops")]
pub struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "spirv-ops", &mut script);
    io::print(script)?;
    Ok(ExitCode::SUCCESS)
}
