//! `spirv-ops verify`.

use assert_cmd::Command;
use serde_json::Value;
use spirv_ops::Module;
use std::fs;

/// A compute shader with these declarations and this body.
pub fn shader(declarations: &str, body: &str) -> Vec<u8> {
    let text = format!(
        "{declarations}\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"
        %file = OpString \"\u{1b}[2J.comp\"\n%void = OpTypeVoid\n%u64 = OpTypeInt 64 0\n%one = OpConstant %u64 1
        %action = OpTypeFunction %void\n%main = OpFunction %void None %action\n%entry = OpLabel\n{body}\nOpReturn\nOpFunctionEnd"
    );
    Module::from_assembly(&text).unwrap().serialize().unwrap()
}

/// The exit status, standard output and standard error.
pub fn run(arguments: &[&str], input: &[u8]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_spirv-ops"))
        .args(arguments)
        .write_stdin(input)
        .output()
        .unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    (
        output.status.code().unwrap(),
        text(&output.stdout),
        text(&output.stderr),
    )
}

const DECLARED: &str = "OpCapability Shader\nOpCapability Int64";
const WRONG: &str = "OpLine %file 7 2\n%x = OpFNegate %u64 %one";

#[test]
fn a_valid_module_passes() {
    assert_eq!(
        run(&["verify", "-"], &shader(DECLARED, "")),
        (0, "1 of 1 modules passed\n".into(), String::new())
    );
}

#[test]
fn every_finding_is_printed_with_its_place_as_plain_text() {
    let (status, _, errors) = run(&["verify", "-"], &shader("OpCapability Shader", WRONG));
    assert_eq!(status, 1);
    assert!(
        errors.starts_with(
            "error: <stdin>: a 64-bit integer needs capability Int64\n  %4 = OpTypeInt 64 0\n"
        ),
        "{errors}"
    );
    assert!(
        errors.ends_with(
            "  %8 = OpFNegate %4 %5\n  in function %1 \"main\"\n  at \\u{1b}[2J.comp:7:2\n"
        ),
        "{errors}"
    );
}

#[test]
fn a_folder_gives_one_json_object_a_module() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("a.spv", shader(DECLARED, "")),
        ("b.spv", shader(DECLARED, WRONG)),
        ("c.spv", vec![0; 3]),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let (status, output, _) = run(&["verify", "--json", folder.path().to_str().unwrap()], &[]);
    let report: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(
        (status, &report[0]["valid"], &report[1]["valid"]),
        (1, &true.into(), &false.into())
    );
    let finding = &report[1]["findings"][0];
    assert_eq!(
        (&finding["category"], &finding["location"]["line"]),
        (&"types".into(), &7.into())
    );
    assert!(
        report[2]["error"]
            .as_str()
            .unwrap()
            .contains("too few for the 5-word header")
    );
}
