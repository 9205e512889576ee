//! Khronos assembly in both directions. The `.txt` fixtures are what `spirv-dis` writes.

mod assemble;
mod disassemble;
mod dot;
mod errors;
mod hostile;
mod literals;

use spirv_ops::asm::{AssembleOptions, DisassembleOptions, assemble_with, disassemble_with};

const FLOW: &str = include_str!("../../fixtures/asm/flow.spvasm");
const NAMES: &str = include_str!("../../fixtures/asm/names.spvasm");

fn preserving() -> AssembleOptions {
    AssembleOptions {
        preserve_numeric_ids: true,
        ..Default::default()
    }
}

/// The whole binary, with numeric ids kept.
fn binary(text: &str) -> Vec<u32> {
    assemble_with(text, &preserving()).unwrap_or_else(|errors| panic!("{errors}"))
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Options for text without a header, changed further by `change`.
fn options(change: impl FnOnce(&mut DisassembleOptions)) -> DisassembleOptions {
    let mut options = DisassembleOptions {
        header: false,
        ..Default::default()
    };
    change(&mut options);
    options
}

fn text(words: &[u32], change: impl FnOnce(&mut DisassembleOptions)) -> String {
    disassemble_with(&bytes(words), &options(change)).unwrap()
}

/// Options for the text that keeps the most.
fn raw(options: &mut DisassembleOptions) {
    (
        options.raw_ids,
        options.indent,
        options.handle_unknown_opcodes,
    ) = (true, false, true);
}
