//! `spirv-ops translate`.

use assert_cmd::{Command, assert::Assert};
use std::fs;

const TEXT: &str = r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main
}
"#;

fn translate(flags: &[&str], input: impl Into<Vec<u8>>) -> Assert {
    Command::new(env!("CARGO_BIN_EXE_spirv-ops"))
        .arg("translate")
        .args(flags)
        .write_stdin(input)
        .assert()
}

fn output(flags: &[&str], input: impl Into<Vec<u8>>) -> Vec<u8> {
    translate(flags, input)
        .success()
        .stderr("")
        .get_output()
        .stdout
        .clone()
}

fn text(flags: &[&str], input: impl Into<Vec<u8>>) -> String {
    String::from_utf8(output(flags, input)).unwrap()
}

fn complaint(flags: &[&str], input: impl Into<Vec<u8>>) -> String {
    String::from_utf8(translate(flags, input).code(1).get_output().stderr.clone()).unwrap()
}

#[test]
fn text_goes_to_a_binary_and_back() {
    let binary = output(
        &["--no-implicit-module", "--serialize-spirv", "-", "-o", "-"],
        TEXT,
    );
    assert_eq!(binary[..4], 0x0723_0203_u32.to_ne_bytes());
    assert_eq!(text(&["--deserialize-spirv"], binary), TEXT);
    assert_eq!(
        text(&["--test-spirv-roundtrip"], format!("module {{ {TEXT} }}")),
        TEXT
    );
}

#[test]
fn the_generic_form_is_printed_on_request() {
    let generic = text(&["--test-spirv-roundtrip", "--mlir-print-op-generic"], TEXT);
    assert!(
        generic.contains("\"spirv.Return\"() : () -> ()"),
        "{generic}"
    );
}

#[test]
fn only_the_debug_round_trip_and_emit_lines_keep_locations() {
    let located = "spirv.Return loc(\"<stdin>\":3:5)";
    assert!(
        text(
            &["--test-spirv-roundtrip-debug", "--mlir-print-debuginfo"],
            TEXT
        )
        .contains(located)
    );
    assert!(
        text(&["--test-spirv-roundtrip", "--mlir-print-debuginfo"], TEXT)
            .contains("spirv.Return loc(unknown)")
    );
    let binary = output(&["--serialize-spirv", "--emit-lines"], TEXT);
    assert!(text(&["--deserialize-spirv", "--mlir-print-debuginfo"], binary).contains(located));
}

#[test]
fn split_input_gives_split_output() {
    let two = format!("{TEXT}\n// -----\n\n{TEXT}");
    assert_eq!(
        text(&["--test-spirv-roundtrip", "--split-input-file"], &*two),
        two
    );
    assert!(
        complaint(&["--test-spirv-roundtrip"], two)
            .starts_with("<stdin>:10:1: error: a second `spirv.module`")
    );
}

#[test]
fn a_bad_part_is_reported_and_the_others_are_shown() {
    let input = format!("spv.module\n// -----\n{TEXT}");
    let message = "<stdin>:1:1: error: the dialect's prefix is now `spirv`: write `spirv.module` for `spv.module`";
    let done = translate(&["--test-spirv-roundtrip", "--split-input-file"], input);
    done.code(1)
        .stdout(TEXT)
        .stderr(format!("{message}\nspv.module\n^\n"));
}

#[test]
fn a_failure_leaves_the_output_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.spv");
    fs::write(&path, "before").unwrap();
    let flags = [
        "--serialize-spirv",
        "--split-input-file",
        "-o",
        path.to_str().unwrap(),
    ];
    complaint(&flags, format!("{TEXT}// -----\noops"));
    assert_eq!(fs::read(&path).unwrap(), b"before");
    translate(&flags, TEXT).success();
    assert_eq!(
        fs::read(&path).unwrap(),
        output(&["--serialize-spirv"], TEXT)
    );
}

#[test]
fn the_wrong_kind_of_input_is_named() {
    assert!(complaint(&["--deserialize-spirv"], TEXT).contains("not a SPIR-V binary"));
    let binary = output(&["--serialize-spirv"], TEXT);
    assert!(
        complaint(&["--serialize-spirv"], binary).contains("--deserialize-spirv reads binaries")
    );
}

#[test]
fn exactly_one_translation_is_needed() {
    translate(&[], "").code(2);
    translate(&["--serialize-spirv", "--deserialize-spirv"], "").code(2);
}
