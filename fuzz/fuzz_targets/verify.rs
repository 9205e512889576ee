//! The verifier and deduction, in any environment. The header's generator word picks the options.

#![no_main]

use spirv_ops::{
    analysis::{Environment, Target},
    verify::{Category, Options},
};

fn options(choice: u32) -> Options {
    let mut names = Environment::names();
    let name = names.nth((choice & 31) as usize);
    let environment = name.map_or(Environment::UNIVERSAL, |it| it.parse().unwrap());
    let is_set = |bit: u32| choice >> (8 + bit) & 1 != 0;
    let mut options = Options::from(environment);
    options.pedantic = is_set(0);
    options.relax_logical_pointer = is_set(1);
    options.relax_block_layout = is_set(2);
    options.scalar_block_layout = is_set(3);
    options.relax_struct_store = is_set(4);
    options.before_hlsl_legalization = is_set(5);
    options.allow_unknown = is_set(6);
    options
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut module) = spirv_ops::deserialize(bytes) else {
        return;
    };
    let options = options(module.header().generator());
    let findings = module.findings(&options);
    for finding in &findings {
        assert!(!finding.to_string().contains(['\x1b', '\r']));
    }
    let target = Target::from(options.environment);
    if findings.is_empty() && module.update_vce(&target).is_ok() {
        for finding in module.findings(&options) {
            assert!(finding.category() != Category::Requirements, "{finding}");
        }
    }
});
