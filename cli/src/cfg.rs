//! `spirv-ops cfg`.

use crate::{io, read::ReadArgs};
use anyhow::{Result, ensure};
use spirv_ops::asm::DotOptions;
use std::{path::PathBuf, process::ExitCode};

/// Draw each function's control flow as Graphviz DOT, with selections and loops as clusters
#[derive(clap::Args)]
#[command(
    args_override_self = true,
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
    /// Draw the functions of this name or entry point; `%NAME` is one id, as the graph shows it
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
    let mut options = DotOptions {
        raw_ids: args.raw_id,
        instructions: args.instructions,
        ..Default::default()
    };
    if let Some(name) = &args.function {
        options.functions = module.functions_called(name, &options);
        ensure!(
            !options.functions.is_empty(),
            "{}: no function with a body is called {name:?}",
            io::label(&args.input)
        );
    }
    io::write(&args.output, module.to_dot(&options).as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
