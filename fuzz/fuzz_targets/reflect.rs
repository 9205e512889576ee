//! Reflection of any module that can be read, valid or not.

#![no_main]

use spirv_ops::reflect::PipelineLayout;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = spirv_ops::deserialize(bytes) else {
        return;
    };
    match module.reflect() {
        Ok(reflection) => {
            let stages = reflection.entry_points.iter().map(|it| (&reflection, it));
            std::hint::black_box(PipelineLayout::new(stages));
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
