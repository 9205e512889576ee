//! The linker, on binaries that follow each other in the input. A single one is linked to itself.

#![no_main]

use spirv_ops::{Module, passes::LinkOptions};

const MAGIC: [u8; 4] = 0x0723_0203u32.to_le_bytes();

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (words, _) = bytes.as_chunks::<4>();
    let binaries = words.chunk_by(|_, next| *next != MAGIC);
    let read = binaries.map(|binary| spirv_ops::deserialize(binary.as_flattened()));
    let modules: Vec<Module> = read.flatten().collect();
    let Some(first) = modules.first() else {
        return;
    };
    let inputs: Vec<_> = modules.iter().cycle().take(modules.len().max(2)).collect();
    let choice = first.header().generator();
    let options = LinkOptions {
        create_library: choice & 1 == 0,
        allow_partial_linkage: choice & 2 == 0,
        allow_pointer_mismatch: choice & 4 != 0,
        use_highest_version: choice & 8 == 0,
        ..Default::default()
    };
    if let Ok(linked) = Module::link(&inputs, &options) {
        spirv_ops::deserialize(&linked.serialize().unwrap()).unwrap();
        linked.verify().unwrap();
    }
});
