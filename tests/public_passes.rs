//! Compiles the structural passes as part of this crate, where only the library's public API is in
//! reach, and runs one.

#![cfg(feature = "transform")]

extern crate alloc;

use spirv_ops::*;

#[allow(dead_code, unused_imports, reason = "that they compile is the point")]
#[path = "../spirv-ops/passes"]
mod outside {
    mod forward_references;
    mod same_type_copies;
    mod structural;

    #[test]
    fn a_pass_compiled_outside_does_what_the_method_does() {
        let shader = include_bytes!("../examples/shaders/tint.spv");
        let mut inside = spirv_ops::deserialize(shader).unwrap();
        inside.build(|b| b.scalar(12_345_u32)).unwrap();
        let mut outside = inside.clone();
        inside.remove_dead_code(&Default::default()).unwrap();
        structural::dce::run(&mut outside, &Default::default()).unwrap();
        assert_eq!(inside.serialize(), outside.serialize());
    }
}
