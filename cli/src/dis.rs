//! `spirv-ops dis`.

use crate::{io, read::LimitArgs};
use anyhow::{Context, Result, anyhow};
use spirv_ops::{
    Error,
    asm::{DisassembleOptions, disassemble_to},
    diagnostic::Cause,
};
use std::{io::IsTerminal, ops::ControlFlow, path::PathBuf, process::ExitCode};

/// Disassemble a binary into Khronos assembly, as spirv-dis does
#[derive(clap::Args)]
#[command(
    args_override_self = true,
    after_help = "Examples:\n  spirv-ops dis shader.spv\n  spirv-ops dis --nested-indent --comment shader.spv -o shader.spvasm"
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
    fn options(&self) -> DisassembleOptions {
        let is_terminal = io::is_stdio(&self.output) && std::io::stdout().is_terminal();
        let is_refused =
            self.no_color || std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let mut options = DisassembleOptions::default();
        options.raw_ids = self.raw_id;
        options.indent = !self.no_indent;
        options.header = !self.no_header;
        options.offsets = self.offsets;
        options.comments = self.comment;
        options.nested_indent = self.nested_indent;
        options.reorder_blocks = self.reorder_blocks;
        options.color = self.color || (is_terminal && !is_refused);
        options.replace_control_characters = is_terminal;
        options.handle_unknown_opcodes = self.handle_unknown_opcodes;
        options.limits = self.limits.limits();
        options
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let bytes = args.limits.bytes(&args.input)?;
    io::stream(&args.output, |out| {
        let mut written = Ok(());
        let outcome = disassemble_to(&bytes, &args.options(), |lines| {
            written = out.write_all(lines);
            if written.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        written.map(|()| {
            outcome
                .map_err(|error| explain(error, &bytes))
                .with_context(|| io::label(&args.input))
        })
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Adds what the user can do about it.
fn explain(error: Error, bytes: &[u8]) -> anyhow::Error {
    let is_text = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace();
    match error.cause() {
        Cause::NoHeader { bytes: 1.. } | Cause::WrongMagic { .. }
            if bytes.iter().take(256).all(is_text) =>
        {
            anyhow!("this is text, not a SPIR-V binary; `as` turns assembly text into a binary")
        }
        Cause::NoHeader { .. }
        | Cause::WrongMagic { .. }
        | Cause::PartialWord { .. }
        | Cause::ZeroWordCount
        | Cause::InsufficientWords { .. }
        | Cause::Limit { .. } => error.into(),
        _ => anyhow!("{error}; --handle-unknown-opcodes writes the instruction as numbers"),
    }
}
