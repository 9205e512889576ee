//! The structural passes. A valid module stays valid, and one that is refused stays as it was.

#![no_main]

use spirv_ops::{Module, passes::PassError};

const SPECIALIZE: usize = 0;
const PASSES: [fn(&mut Module) -> Result<(), PassError>; 4] = [
    |module| module.specialize(&Default::default()),
    |module| module.inline_calls(&Default::default()),
    |module| module.remove_dead_code(&Default::default()),
    |module| module.optimize(&Default::default()),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut module) = spirv_ops::deserialize(bytes) else {
        return;
    };
    for (place, pass) in PASSES.into_iter().enumerate() {
        let before = module.serialize().unwrap();
        match pass(&mut module) {
            Ok(()) => module.verify().unwrap(),
            // A default can make no valid module, as an array length of 0 does.
            Err(PassError::InvalidOutput(findings)) if place != SPECIALIZE => panic!("{findings}"),
            Err(_) => assert!(module.serialize().unwrap() == before),
        }
    }
});
