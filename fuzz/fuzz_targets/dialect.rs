//! Any text as MLIR's dialect. What parses is serialized, read back and printed.

#![no_main]

use spirv_ops::mlir;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(module) = mlir::parse(text).map_err(|errors| errors.to_string()) else {
        return;
    };
    spirv_ops::deserialize(&module.serialize().unwrap()).unwrap();
    let _ = mlir::print(&module);
});
