//! `spirv-ops as`.

use crate::dis::{FLOW, assembled, refusal, run, success};
use assert_cmd::Command;
use std::fs;

fn word(binary: &[u8], at: usize) -> u32 {
    u32::from_ne_bytes(binary.as_chunks().0[at])
}

#[test]
fn the_environment_sets_the_version() {
    for (name, version) in [
        ("spv1.1", 0x1_0100),
        ("vulkan1.2", 0x1_0500),
        ("opengl4.0", 0x1_0000),
    ] {
        assert_eq!(
            word(
                &success(run(&["as", "--target-env", name, "-o", "-"], FLOW)),
                1
            ),
            version
        );
    }
    assert_eq!(
        run(&["as", "--target-env", "vulkan9", "-o", "-"], "")
            .status
            .code(),
        Some(2)
    );
}

#[test]
fn numeric_ids_are_kept_on_request() {
    assert_eq!(word(&assembled("%7 = OpLabel"), 6), 1);
    assert_eq!(
        word(
            &success(run(
                &["as", "--preserve-numeric-ids", "-o", "-"],
                "%7 = OpLabel"
            )),
            6
        ),
        7
    );
}

#[test]
fn the_output_is_out_spv_and_a_mistake_leaves_it_alone() {
    let folder = tempfile::tempdir().unwrap();
    let assemble = |text: &str| {
        fs::write(folder.path().join("a.spvasm"), text).unwrap();
        Command::new(env!("CARGO_BIN_EXE_spirv-ops"))
            .current_dir(&folder)
            .args(["as", "a.spvasm"])
            .output()
            .unwrap()
    };
    success(assemble(FLOW));
    let wanted =
        "a.spvasm:2:2: error: unknown instruction `OpNpo`; did you mean `OpNop`?\n OpNpo\n ^\n";
    assert_eq!(refusal(assemble("OpNop\r\n OpNpo\r\n")), wanted);
    assert_eq!(
        fs::read(folder.path().join("out.spv")).unwrap(),
        assembled(FLOW)
    );
}

#[test]
fn a_binary_is_told_apart() {
    assert!(refusal(run(&["as", "-o", "-"], assembled(FLOW))).contains("this is a SPIR-V binary"));
}
