//! `cargo codegen`: one module a subcommand. Each gathers a report's data, which `report` renders.

mod added;
mod defaults;
mod diff;
mod emit;
mod mentions;
mod notes;
mod programs;
mod replace;
mod report;
mod review;
mod show;
mod size;
mod slice;
mod source;
mod unchecked;
mod update;
mod vulkan;

use crate::error::Result;
use clap::{Parser, Subcommand};
use report::Format;
use source::{GrammarOption, Source};
use std::path::PathBuf;

const AFTER_HELP: &str = "\
Examples:
  cargo codegen show OpIAdd
  cargo codegen diff grammar/khronos ../SPIRV-Headers
  cargo codegen update ../SPIRV-Headers
  cargo codegen update --vulkan ../Vulkan-Headers
  cargo codegen review --base origin/main --format markdown

A grammar is a folder of Khronos JSON, a SPIRV-Headers checkout or an installed include folder.
A folder with no spirv.core.grammar.json is an overlay on the vendored grammar.
Exit status: 0 fine, 1 bad input, a refused update or a stale baseline, 2 bad usage.";

/// Generates the op set of spirv-ops, updates its grammar, and reports what that did to the API
/// and the code size.
#[derive(Parser)]
#[command(name = "cargo codegen", bin_name = "cargo codegen", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How to write the report
    #[arg(long, global = true, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Subcommand)]
enum Command {
    /// Write the sources that build.rs makes
    Emit(emit::Args),
    /// Print all that is generated for one op
    Show {
        /// A name, an alias or an opcode: OpIAdd, GL.Sqrt, 128
        op: String,
        #[command(flatten)]
        source: Source,
    },
    /// Compare two grammars: what changed, what would break callers, what may need a definition
    #[command(allow_missing_positional = true)]
    Diff {
        /// The grammar before [default: the vendored one]
        old: Option<PathBuf>,
        /// The grammar after
        new: PathBuf,
    },
    /// Replace grammar/khronos, keep old names alive, write the upgrade notes and print the diff
    Update(update::Args),
    /// Report on a change: what breaks callers or changes output, the sizes, and the diff of the code
    Review(review::Args),
    /// Measure the generated code, against the committed baseline or that of another revision
    Size(size::Args),
    /// List the ops that have no type rules, and those that nobody has seen
    Unchecked(GrammarOption),
}

pub(crate) fn run() -> Result<()> {
    let Cli { command, format } = Cli::parse();
    let print = |name, data| report::print(&report::render(name, &data, format)?);
    match &command {
        Command::Emit(args) => print("emit", emit::run(&source::library()?, args)?),
        Command::Show { op, source } => print("show", show::run(&source::library()?, source, op)?),
        Command::Diff { old, new } => {
            print("diff", diff::run(&source::library()?, old.as_deref(), new)?)
        }
        Command::Unchecked(grammar) => {
            print("unchecked", unchecked::run(&source::library()?, grammar)?)
        }
        Command::Update(update::Args {
            vulkan: Some(path), ..
        }) => print("vulkan", vulkan::run(&source::checkout()?, path)?),
        Command::Update(args) => update::run(&source::checkout()?, args, format),
        Command::Review(args) => print("review", review::run(&source::checkout()?, args)?),
        Command::Size(args) => size::run(&source::checkout()?, args, format),
    }
}
