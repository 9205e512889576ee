//! `spirv-ops translate`.

use crate::dis::{FLOW, run, success};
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
    let message = "<stdin>:1:1: error: the dialect's prefix is now `spirv`: \
        write `spirv.module` for `spv.module`";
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
fn a_translation_is_needed_and_a_round_trip_stands_alone() {
    translate(&[], "").code(2);
    translate(&["--serialize-spirv", "--test-spirv-roundtrip"], "").code(2);
}

#[test]
fn flags_take_one_dash_and_switches_take_a_value() {
    let flags = [
        "-no-implicit-module",
        "-test-spirv-roundtrip",
        "-verify-diagnostics",
        "-allow-unregistered-dialect",
        "-mlir-print-local-scope",
        "-mlir-print-op-generic=false",
        "-spirv-structurize-control-flow",
    ];
    assert_eq!(text(&flags, TEXT), TEXT);
}

#[test]
fn both_translations_go_there_and_back() {
    let both = ["-serialize-spirv", "-deserialize-spirv"];
    let binary = output(&["--serialize-spirv"], TEXT);
    assert_eq!(text(&both, TEXT), TEXT);
    assert_eq!(output(&both, binary.clone()), binary);
}

#[test]
fn the_markers_can_be_chosen() {
    let flags = [
        "-test-spirv-roundtrip",
        "-split-input-file=CUT",
        "-output-split-marker=// +",
    ];
    assert_eq!(
        text(&flags, format!("{TEXT}CUT\n{TEXT}")),
        format!("{TEXT}// +\n{TEXT}")
    );
}

#[test]
fn each_part_is_saved_for_validation() {
    let folder = tempfile::tempdir().unwrap();
    let prefix = format!(
        "-spirv-save-validation-files-with-prefix={}/m",
        folder.path().display()
    );
    let flags = ["-serialize-spirv", "-split-input-file", &prefix];
    let both = output(&flags, format!("{TEXT}// -----\n{TEXT}"));
    let saved = ["m000000.spv", "m000001.spv"].map(|it| fs::read(folder.path().join(it)).unwrap());
    assert_eq!(saved.concat(), both);
}

#[test]
fn announced_errors_must_come_and_no_others() {
    let flags = [
        "-test-spirv-roundtrip",
        "-split-input-file",
        "-verify-diagnostics",
    ];
    let input = |comment: &str| format!("{TEXT}// -----\n// expected-{comment}\noops\n");
    for comment in [
        "error@+1 {{found `oops`}}",
        "error-re @below {{expected {{.*}}oops}}",
    ] {
        assert_eq!(text(&flags, input(comment)), TEXT);
    }
    for comment in [
        "error {{found `oops`}}",
        "error@below {{other}}",
        "note@below {{oops}}",
    ] {
        let complaint = complaint(&flags, input(comment));
        assert!(
            complaint.contains("<stdin>:9:1: error: expected `spirv.module`"),
            "{complaint}"
        );
        assert!(complaint.contains("was not produced"), "{complaint}");
    }
}

#[test]
fn control_flow_can_stay_unstructured() {
    let selection = "%c = spirv.Constant true
        spirv.mlir.selection { spirv.BranchConditional %c, ^m, ^m\n^m: spirv.mlir.merge }
        spirv.Return";
    let flags = [
        "-test-spirv-roundtrip",
        "-spirv-structurize-control-flow=false",
    ];
    let flat = text(&flags, TEXT.replace("spirv.Return", selection));
    assert!(
        flat.contains("BranchConditional") && !flat.contains("election"),
        "{flat}"
    );
}

#[test]
fn text_reads_the_same_with_any_byte_order_mark() {
    let words = |binary: Vec<u8>| binary.iter().map(|it| format!("{it:02x} ")).collect();
    let hex: String = words(output(&["--serialize-spirv"], TEXT));
    for (args, text) in [
        (&["translate", "--serialize-spirv"][..], TEXT),
        (&["as", "-o", "-"], FLOW),
        (&["dis"], &hex),
    ] {
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
        for input in [
            marked.clone().into_bytes(),
            wide(u16::to_le_bytes),
            wide(u16::to_be_bytes),
        ] {
            assert_eq!(success(run(args, input)), success(run(args, text)));
        }
    }
    let said = complaint(&["--serialize-spirv"], b"\n// caf\xe9");
    assert!(said.contains("<stdin>:2: not UTF-8"), "{said}");
}

#[test]
fn a_nesting_limit_names_its_flag() {
    let deep = "spirv.Undef : !spirv.array<1 x !spirv.array<1 x f32>>";
    let flags = ["--serialize-spirv", "--max-type-nesting=1"];
    let complaint = complaint(&flags, TEXT.replace("spirv.Return", deep));
    assert!(
        complaint.contains("--max-type-nesting raises"),
        "{complaint}"
    );
}

#[test]
fn a_limit_that_no_flag_raises_names_none() {
    let endless = format!("spirv.Undef : {}", "(".repeat(40_000));
    let flags = ["--serialize-spirv", "--max-type-nesting=50000"];
    let complaint = complaint(&flags, TEXT.replace("spirv.Return", &endless));
    assert!(complaint.contains("limit of 32767"), "{complaint}");
    assert!(!complaint.contains("raises"), "{complaint}");
}
