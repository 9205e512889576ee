//! `cargo codegen`: one file a subcommand. Each gathers a report's data, which `report` renders.

mod baseline;
mod diff;
mod hints;
mod outline;
mod report;
mod show;
mod size;
mod slice;
mod update;

use crate::{
    GRAMMAR_VARIABLE,
    checkout::Checkout,
    emit::{self, Options},
    error::{Error, Result},
    khronos,
};
use clap::{Args, Parser, Subcommand};
use report::Format;
use serde_json::{Value, json};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

const AFTER_HELP: &str = "\
Examples:
  cargo codegen show OpIAdd
  cargo codegen diff grammar/khronos ../SPIRV-Headers
  cargo codegen update ../SPIRV-Headers
  cargo codegen size --base origin/main --format markdown

A grammar is a folder of Khronos JSON, a SPIRV-Headers checkout or an installed include folder.
Exit status: 0 fine, 1 bad input or a stale baseline, 2 bad usage.";

/// Generates the op set of spirv-ops, updates its grammar, and reports what that did to the API and the code size.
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
    /// Write the formatted sources, exactly as build.rs makes them
    Emit {
        /// The folder to write to
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        #[command(flatten)]
        source: Source,
    },
    /// Print all that is generated for one op
    Show {
        /// A name, an alias or an opcode: OpIAdd, GL.Sqrt, 128
        op: String,
        #[command(flatten)]
        source: Source,
    },
    /// Compare two grammars: what changed, what would break callers, what may need a definition
    Diff {
        /// The grammar before
        old: PathBuf,
        /// The grammar after
        new: PathBuf,
    },
    /// Replace grammar/khronos, keep old names alive, refresh the size baseline and print the diff
    Update(update::Args),
    /// Measure the generated code, against the committed baseline or that of another revision
    Size(size::Args),
}

/// What to generate.
#[derive(Args)]
struct Source {
    /// A grammar, with any op definitions beside it [default: $SPIRV_OPS_GRAMMAR, else grammar/khronos]
    #[arg(long, value_name = "DIR")]
    grammar: Option<PathBuf>,
    /// Give each attribute-free op a body of its own, in place of the call to the generic function
    #[arg(long)]
    no_delegation: bool,
}

impl Source {
    fn folder(&self) -> Result<Option<PathBuf>> {
        let path = self
            .grammar
            .clone()
            .or_else(|| crate::path_variable(GRAMMAR_VARIABLE));
        path.map(|path| khronos::locate(&path)).transpose()
    }

    fn options(&self) -> Options {
        Options {
            no_delegation: self.no_delegation,
        }
    }
}

/// The whole of the `cargo codegen` binary.
#[must_use]
pub fn command() -> ExitCode {
    crate::exit_code(run(&Cli::parse()))
}

fn run(cli: &Cli) -> Result<()> {
    let checkout = find_checkout()?;
    let print = |name, data: Value| report::print(&report::render(name, &data, cli.format)?);
    match &cli.command {
        Command::Emit { out, source } => print("emit", emit(&checkout, source, out)?),
        Command::Show { op, source } => print("show", show::run(&checkout, source, op)?),
        Command::Diff { old, new } => print("diff", diff::run(&checkout, old, new)?),
        Command::Update(args) => update::run(&checkout, args, cli.format),
        Command::Size(args) => size::run(&checkout, args, cli.format),
    }
}

/// The nearest folder, from the current one upward, that has op definitions. Its path is relative, to keep errors short.
fn find_checkout() -> Result<Checkout> {
    let current = env::current_dir().map_err(|error| Error::new("the current folder", error))?;
    let depth = current
        .ancestors()
        .position(|folder| folder.join("grammar/ops").is_dir());
    let depth = depth.ok_or_else(|| {
        Error::in_file(
            &current,
            "not in a checkout of spirv-ops: no grammar/ops found",
        )
    })?;
    Ok(Checkout {
        root: std::iter::repeat_n("..", depth).collect(),
    })
}

fn emit(checkout: &Checkout, source: &Source, out: &Path) -> Result<Value> {
    let artefacts = emit::all(
        &checkout.model(source.folder()?.as_deref())?,
        &source.options(),
        |_| true,
    )?;
    fs::create_dir_all(out).map_err(|error| Error::in_file(out, error))?;
    let mut files = Vec::new();
    for artefact in &artefacts {
        artefact.write(out)?;
        let size = baseline::Size::of(&artefact.source);
        files.push(
            json!({ "name": artefact.file_name(), "lines": size.lines, "bytes": size.bytes }),
        );
    }
    Ok(json!({ "out": out.display().to_string(), "files": files }))
}
