//! `spirv-ops cfg`.

use crate::{io, read::ReadArgs};
use anyhow::{Context, Result};
use spirv_ops::{Function, Module, asm::DotOptions};
use std::{path::PathBuf, process::ExitCode};

/// Draw each function's control flow as Graphviz DOT, with selections and loops as clusters
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  spirv-ops cfg shader.spv | dot -Tsvg -o shader.svg\n  \
    spirv-ops cfg --function main --instructions shader.spv -o main.dot"
)]
pub struct Args {
    /// The binary module
    #[arg(default_value = "-", value_name = "IN")]
    input: PathBuf,
    /// Write the graph here
    #[arg(short, long, default_value = "-", value_name = "OUT")]
    output: PathBuf,
    /// Draw one function, given by its name, its entry point's name or its id
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// List each block's instructions
    #[arg(long)]
    instructions: bool,
    /// Give ids as numbers, not as friendly names
    #[arg(long)]
    raw_id: bool,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let module = args.read.module(&args.input)?;
    let mut options = DotOptions::default();
    options.raw_ids = args.raw_id;
    options.instructions = args.instructions;
    if let Some(name) = &args.function {
        let missing = || {
            format!(
                "{}: no function with a body is called {name:?}",
                io::label(&args.input)
            )
        };
        options.function = Some(find(&module, name.trim_start_matches('%')).with_context(missing)?);
    }
    io::write(&args.output, module.to_dot(&options).as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn find(module: &Module, wanted: &str) -> Option<Function> {
    let entry = module
        .entry_points()
        .find(|entry| entry.name() == wanted)
        .map(|entry| entry.entry_point());
    // GLSL compilers put the signature after the name, and friendly names have `_` for such punctuation.
    let is_like = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric(), "_") == wanted;
    let is_name =
        |name: &str| name == wanted || name.split('(').next() == Some(wanted) || is_like(name);
    module
        .functions()
        .filter(|it| it.blocks().next().is_some())
        .map(|it| it.id())
        .find(|&id| {
            entry == Some(id)
                || id.to_string().trim_start_matches('%') == wanted
                || module.name(id).is_some_and(|it| is_name(&it))
        })
}
