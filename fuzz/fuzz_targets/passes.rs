//! The structural passes. A valid module stays valid, and one that is refused stays as it was.

#![no_main]

use spirv_ops::{Module, passes::PassError};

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
    for pass in PASSES {
        let before = module.serialize().unwrap();
        match pass(&mut module) {
            Ok(()) => module.verify().unwrap(),
            Err(PassError::InvalidOutput(findings)) => panic!("{findings}"),
            Err(_) => assert!(module.serialize().unwrap() == before),
        }
    }
});
