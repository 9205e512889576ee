//! Any text as Khronos assembly. What assembles is disassembled under each layout.

#![no_main]

use spirv_ops::asm::{AssembleOptions, DisassembleOptions, assemble_with, disassemble_with};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let options = AssembleOptions {
        preserve_numeric_ids: text.len() % 2 == 0,
        ..Default::default()
    };
    let Ok(words) = assemble_with(text, &options).map_err(|errors| errors.to_string()) else {
        return;
    };
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let mut layout = DisassembleOptions::default();
    let _ = disassemble_with(&bytes, &layout);
    (
        layout.comments,
        layout.nested_indent,
        layout.reorder_blocks,
        layout.handle_unknown_opcodes,
    ) = (true, true, true, true);
    let _ = disassemble_with(&bytes, &layout);
    let _ = spirv_ops::deserialize(&bytes).map(|module| module.verify());
});
