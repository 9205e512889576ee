//! `spirv-ops as`.

use crate::{flags, io, read::LimitArgs};
use anyhow::Result;
use spirv_ops::{
    analysis::Environment,
    asm::{AssembleOptions, assemble_with},
};
use std::{path::PathBuf, process::ExitCode};

/// Assemble Khronos assembly into a binary, as spirv-as does
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  spirv-ops as shader.spvasm -o shader.spv\n  \
    spirv-ops dis --raw-id in.spv | spirv-ops as --preserve-numeric-ids -o out.spv"
)]
#[command(args_override_self = true)]
pub struct Args {
    /// The assembly text
    #[arg(default_value = "-", value_name = "IN")]
    input: PathBuf,
    /// Write the binary here
    #[arg(short, long, default_value = "out.spv", value_name = "OUT")]
    output: PathBuf,
    /// Sets the version of SPIR-V [default: the text's `; Version:` comment, or else the newest]
    #[arg(long, value_name = "ENV", value_parser = flags::environment())]
    target_env: Option<Environment>,
    /// Keep ids that are written as numbers; other ids fill the gaps
    #[arg(long)]
    preserve_numeric_ids: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let options = AssembleOptions {
        version: args.target_env.map(Environment::max_version),
        preserve_numeric_ids: args.preserve_numeric_ids,
        ..Default::default()
    };
    let text = args.limits.bytes(&args.input)?;
    let words =
        assemble_with(&text, &options).map_err(|errors| errors.in_file(io::label(&args.input)))?;
    io::write_binary(&args.output, bytemuck::cast_slice(&words))?;
    Ok(ExitCode::SUCCESS)
}
