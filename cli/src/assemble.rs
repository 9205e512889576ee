//! `spirv-ops as`.

use crate::{io, read::LimitArgs};
use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use spirv_ops::{
    asm::{AssembleOptions, assemble_with},
    spec::Version,
};
use std::{path::PathBuf, process::ExitCode};

/// The environments of `spirv-as`, under the minor version of SPIR-V that each takes.
const ENVIRONMENTS: [&str; 7] = [
    "spv1.0 vulkan1.0 opencl1.2 opencl1.2embedded opencl2.0 opencl2.0embedded opencl2.1 opencl2.1embedded \
     opengl4.0 opengl4.1 opengl4.2 opengl4.3 opengl4.5",
    "spv1.1",
    "spv1.2 opencl2.2 opencl2.2embedded",
    "spv1.3 vulkan1.1",
    "spv1.4 vulkan1.1spv1.4",
    "spv1.5 vulkan1.2",
    "spv1.6 vulkan1.3 vulkan1.4",
];

fn environments() -> impl Iterator<Item = (&'static str, Version)> {
    let of_version = |(names, minor): (&'static str, u8)| {
        names.split(' ').map(move |it| (it, Version::new(1, minor)))
    };
    ENVIRONMENTS.into_iter().zip(0..).flat_map(of_version)
}

fn environment_parser() -> impl TypedValueParser<Value = Version> {
    let version_of = |name: String| {
        environments()
            .find(|it| it.0 == name)
            .map(|it| it.1)
            .ok_or("unknown environment")
    };
    PossibleValuesParser::new(environments().map(|it| it.0)).try_map(version_of)
}

/// Assemble Khronos assembly into a binary, as spirv-as does
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  spirv-ops as shader.spvasm -o shader.spv\n  \
    spirv-ops dis --raw-id in.spv | spirv-ops as --preserve-numeric-ids -o out.spv"
)]
pub struct Args {
    /// The assembly text
    #[arg(default_value = "-", value_name = "IN")]
    input: PathBuf,
    /// Write the binary here
    #[arg(short, long, default_value = "out.spv", value_name = "OUT")]
    output: PathBuf,
    /// Sets the version of SPIR-V [default: that of the text's `; Version:` comment, or else the newest]
    #[arg(long, value_name = "ENV", value_parser = environment_parser())]
    target_env: Option<Version>,
    /// Keep ids that are written as numbers; other ids fill the gaps
    #[arg(long)]
    preserve_numeric_ids: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut options = AssembleOptions::default();
    options.version = args.target_env;
    options.preserve_numeric_ids = args.preserve_numeric_ids;
    let text = args.limits.bytes(&args.input)?;
    let words =
        assemble_with(&text, &options).map_err(|errors| errors.in_file(io::label(&args.input)))?;
    io::write_binary(&args.output, bytemuck::cast_slice(&words))?;
    Ok(ExitCode::SUCCESS)
}
