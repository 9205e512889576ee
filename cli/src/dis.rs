//! `spirv-ops dis`.

use crate::{io, read::LimitArgs};
use anyhow::{Result, anyhow};
use spirv_ops::{
    Error,
    asm::{DisassembleOptions, disassemble_into},
    diagnostic::Cause,
};
use std::{path::PathBuf, process::ExitCode};

/// Disassemble a binary into Khronos assembly, as spirv-dis does
#[derive(clap::Args)]
#[command(
    args_override_self = true,
    after_help = "Examples:\n  spirv-ops dis shader.spv\n  \
    spirv-ops dis --nested-indent --comment shader.spv -o shader.spvasm"
)]
pub struct Args {
    /// The binary module
    #[arg(default_value = "-", value_name = "IN")]
    input: PathBuf,
    /// Write the text here
    #[arg(short, long, default_value = "-", value_name = "OUT")]
    output: PathBuf,
    /// Give ids as numbers, not as friendly names
    #[arg(long)]
    raw_id: bool,
    /// Start each line at the left edge
    #[arg(long)]
    no_indent: bool,
    /// Leave out the comments that give the header
    #[arg(long)]
    no_header: bool,
    /// Give each instruction's offset in bytes
    #[arg(long)]
    offsets: bool,
    /// Add headings, and comments with each id's decorations
    #[arg(long)]
    comment: bool,
    /// Indent blocks by the structured control flow
    #[arg(long)]
    nested_indent: bool,
    /// Order blocks by the structured control flow
    #[arg(long)]
    reorder_blocks: bool,
    /// Colour the text; the default on a terminal, unless NO_COLOR is set
    #[arg(long, overrides_with = "no_color")]
    color: bool,
    /// Do not colour the text
    #[arg(long)]
    no_color: bool,
    /// Write unknown and malformed instructions as OpUnknown, and go on
    #[arg(long)]
    handle_unknown_opcodes: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

impl Args {
    fn options(&self, is_terminal: bool) -> DisassembleOptions {
        let is_refused =
            self.no_color || std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        DisassembleOptions {
            raw_ids: self.raw_id,
            indent: !self.no_indent,
            header: !self.no_header,
            offsets: self.offsets,
            comments: self.comment,
            nested_indent: self.nested_indent,
            reorder_blocks: self.reorder_blocks,
            color: self.color || (is_terminal && !is_refused),
            replace_control_characters: is_terminal,
            handle_unknown_opcodes: self.handle_unknown_opcodes,
            limits: self.limits.limits(),
        }
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let bytes = args.limits.binary(&args.input)?;
    let output = io::Output::new(&args.output)?;
    let options = args.options(output.is_terminal());
    output.stream(|out| match disassemble_into(&bytes, &options, out) {
        Ok(()) => Ok(Ok(())),
        Err(error) => {
            let error = with_advice(error.downcast()?);
            Ok(Err(error.context(io::label(&args.input))))
        }
    })?;
    Ok(ExitCode::SUCCESS)
}

fn with_advice(error: Error) -> anyhow::Error {
    match error.cause() {
        Cause::NoHeader { .. }
        | Cause::WrongMagic { .. }
        | Cause::PartialWord { .. }
        | Cause::ZeroWordCount
        | Cause::InsufficientWords { .. }
        | Cause::Limit { .. } => error.into(),
        _ => anyhow!("{error}; --handle-unknown-opcodes writes the instruction as numbers"),
    }
}
