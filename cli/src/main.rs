//! The `spirv-ops` command. Each subcommand is one thin file over the library's public API.

#![forbid(unsafe_code)]

mod advice;
mod assemble;
mod batch;
mod cfg;
mod check;
mod completions;
mod dis;
mod explain;
mod flags;
mod hex;
mod io;
mod link;
mod needs;
mod opt;
mod output;
mod read;
mod reflect;
mod roundtrip;
mod selection;
mod spelling;
mod tools;
mod translate;
mod vce;
mod verify;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use spirv_ops::spec::{GRAMMAR, OVERLAY};
use std::process::ExitCode;
use tools::Tool;

const AFTER_HELP: &str = "\
Examples:
  spirv-ops roundtrip shaders/
  spirv-ops dis shader.spv
  spirv-ops opt --strip-debug --compact-ids shader.spv -o small.spv

`-` is standard input or output. Exit status: 0 fine, 1 bad input, 2 bad usage.";

/// Reads, writes, checks and transforms SPIR-V modules.
#[derive(Parser)]
#[command(name = "spirv-ops", version = version(), propagate_version = true)]
#[command(after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Roundtrip(roundtrip::Args),
    Opt(opt::Args),
    Reflect(reflect::Args),
    Needs(needs::Args),
    Link(link::Args),
    Translate(translate::Args),
    Verify(verify::Args),
    Vce(vce::Args),
    Dis(dis::Args),
    As(assemble::Args),
    Cfg(cfg::Args),
    Explain(explain::Args),
    InstallLinks(tools::install::Args),
    Completions(completions::Args),
}

/// The command's version, and the grammar that it was built with.
fn version() -> &'static str {
    let overlay = OVERLAY
        .map(|name| format!(", overlay {name}"))
        .unwrap_or_default();
    format!("{} (grammar {GRAMMAR}{overlay})", env!("CARGO_PKG_VERSION")).leak()
}

fn main() -> ExitCode {
    if let Some(tool) = Tool::called() {
        return tool.main();
    }
    run().unwrap_or_else(|error| {
        io::report_error(&error);
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    let cli = Cli::command();
    let line = spelling::command_line(&cli)?;
    match Cli::from_arg_matches(&cli.get_matches_from(line))?.command {
        Command::Roundtrip(args) => roundtrip::run(&args),
        Command::Opt(args) => opt::run(&args),
        Command::Reflect(args) => reflect::run(&args),
        Command::Needs(args) => needs::run(&args),
        Command::Link(args) => link::run(&args),
        Command::Translate(args) => translate::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Vce(args) => vce::run(&args),
        Command::Dis(args) => dis::run(&args),
        Command::As(args) => assemble::run(&args),
        Command::Cfg(args) => cfg::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::InstallLinks(args) => tools::install::run(&args),
        Command::Completions(args) => completions::run(&args),
    }
}

/// Ends as clap does for a mistake that it cannot see itself, with status 2.
fn usage_error(message: &str) -> ! {
    if let Some(tool) = Tool::called() {
        tool.usage_error(message);
    }
    Cli::command()
        .error(clap::error::ErrorKind::ArgumentConflict, message)
        .exit()
}
