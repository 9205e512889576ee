//! `spirv-ops translate`.

use crate::{io, read::ReadArgs};
use anyhow::{Context, Result};
use spirv_ops::{
    Module,
    mlir::{self, ParseOptions, PrintOptions},
};
use std::{path::PathBuf, process::ExitCode};

/// After this many parts of a split input have failed, the rest are not read.
const MAX_FAILED_PARTS: usize = 50;

const EXAMPLES: &str = "\
Examples:
  spirv-ops translate --deserialize-spirv shader.spv
  spirv-ops translate --serialize-spirv kernel.mlir -o kernel.spv
  spirv-ops translate --test-spirv-roundtrip --split-input-file cases.mlir";

/// Translate between binary modules and MLIR's spirv dialect, with mlir-translate's flags
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A binary module for --deserialize-spirv, and text otherwise
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    /// Where to write the result
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    translation: Translation,
    /// Translate each part of the text between `// -----` lines by itself
    #[arg(long)]
    split_input_file: bool,
    /// Accepted for mlir-translate's sake: a spirv.module is found with or without a builtin module around it
    #[arg(long)]
    no_implicit_module: bool,
    /// Print each op's loc(…), from OpLine
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Print every op in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Emit OpLine from locations
    #[arg(long, conflicts_with = "deserialize_spirv")]
    emit_lines: bool,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Translation {
    /// Binary to text
    #[arg(long)]
    deserialize_spirv: bool,
    /// Text to binary
    #[arg(long)]
    serialize_spirv: bool,
    /// Text to binary and back to text
    #[arg(long)]
    test_spirv_roundtrip: bool,
    /// The same, carrying locations through OpLine
    #[arg(long)]
    test_spirv_roundtrip_debug: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    if args.translation.deserialize_spirv {
        io::write(&args.output, &args.text(&args.read.module(&args.input)?)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let (bytes, name) = (args.read.limits.bytes(&args.input)?, io::label(&args.input));
    let text = str::from_utf8(&bytes)
        .with_context(|| format!("{name}: not UTF-8 text; --deserialize-spirv reads binaries"))?;
    let mut options = ParseOptions::default();
    options.lines = args.emit_lines || args.translation.test_spirv_roundtrip_debug;
    options.source_name = Some(name.clone());
    options.limits = args.read.limits.limits();
    let modules: Box<dyn Iterator<Item = _>> = match args.split_input_file {
        true => Box::new(mlir::parse_split(text, &options)),
        false => Box::new([mlir::parse_with(text, &options)].into_iter()),
    };
    let (mut parts, mut failed) = (Vec::new(), 0);
    for module in modules {
        let module = module.map_err(|errors| errors.in_file(&name).into());
        match module.and_then(|it| {
            if args.translation.serialize_spirv {
                Ok(it.serialize()?)
            } else {
                args.text(&it)
            }
        }) {
            Ok(part) => parts.push(part),
            Err(error) => {
                io::report_error(&error);
                failed += 1;
            }
        }
        if failed == MAX_FAILED_PARTS {
            break;
        }
    }
    // The good parts of a split input are still shown, but no file is left with only some of them.
    if failed == 0 || io::is_stdio(&args.output) {
        let marker = if args.translation.serialize_spirv {
            String::new()
        } else {
            format!("\n{}\n\n", mlir::SPLIT_MARKER)
        };
        io::write(&args.output, &parts.join(marker.as_bytes()))?;
    }
    Ok(if failed == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

impl Args {
    fn text(&self, module: &Module) -> Result<Vec<u8>> {
        let mut options = PrintOptions::default();
        options.generic = self.mlir_print_op_generic;
        options.locations = self.mlir_print_debuginfo;
        Ok(mlir::print_with(module, &options)
            .with_context(|| io::label(&self.input))?
            .into_bytes())
    }
}
