//! `spirv-ops roundtrip`.

use crate::{
    batch, io,
    read::{ReadArgs, warnings},
};
use anyhow::{Context, Result, ensure};
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    time::Instant,
};

/// Read modules into the IR, write them back, and check that no byte changed
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  spirv-ops roundtrip shaders/ extra.spv\n  \
    spirv-ops roundtrip in.spv -o out.spv")]
pub struct Args {
    /// Binary modules, or folders to search for .spv files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the serialized module here; takes one input
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    if let Some(output) = &args.output {
        let [input] = &args.paths[..] else {
            crate::usage_error("-o takes one input file")
        };
        if batch::is_folder(input) {
            crate::usage_error("-o takes one input file, not a folder");
        }
        io::write_binary(output, &args.read.module(input)?.serialize()?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let start = Instant::now();
    let outcomes = batch::run(&args.paths, |path| check(path, &args.read));
    let mut same = 0;
    let mut bytes = 0;
    for (_, outcome) in &outcomes {
        match outcome {
            Ok((size, warnings)) => {
                warnings.iter().for_each(io::report);
                same += 1;
                bytes += size;
            }
            Err(error) => io::report_error(error),
        }
    }
    let total = outcomes.len();
    let elapsed = start.elapsed();
    io::print(format!(
        "{same} of {total} modules came back byte for byte ({bytes} bytes in {elapsed:.1?})\n"
    ))?;
    Ok(if same == total {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// The module's size and its warnings.
fn check(path: &Path, read: &ReadArgs) -> Result<(usize, Vec<String>)> {
    let bytes = read.limits.binary(path)?;
    let module = read.deserialize(path, &bytes)?;
    let written = module.serialize().with_context(|| io::label(path))?;
    ensure!(
        written == bytes,
        "{}: the serialized module differs",
        io::label(path)
    );
    Ok((bytes.len(), warnings(path, &module).collect()))
}
