//! `spirv-ops verify`.

use assert_cmd::Command;
use serde_json::Value;
use spirv_ops::Module;
use std::fs;

/// A compute shader with these declarations and this body.
pub fn shader(declarations: &str, body: &str) -> Vec<u8> {
    let text = format!(
        "{declarations}\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"
        %file = OpString \"\u{1b}[2J.comp\"\n%void = OpTypeVoid
         %u64 = OpTypeInt 64 0\n%one = OpConstant %u64 1
        %action = OpTypeFunction %void\n%main = OpFunction %void None %action
         %entry = OpLabel\n{body}\nOpReturn\nOpFunctionEnd"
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
        errors.ends_with("  %8 = OpFNegate %4 %5\n  in function %1 \"main\"\n  rule type_kind\n  in module <stdin>\n"), "{errors}" );
    assert!(
        errors.contains("\n\\u{1b}[2J.comp:7:2: error: the result must be"),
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

#[test]
fn an_environment_adds_rules_whose_vuids_are_explained() {
    const VUID: &str = "VUID-StandaloneSpirv-None-10685";
    let unsized_workgroup = shader(DECLARED, "");
    let flags = ["verify", "--target-env", "vulkan1.3", "--json"];
    let (status, json, _) = run(&flags, &unsized_workgroup);
    assert_eq!(status, 1);
    let finding = &serde_json::from_str::<Value>(&json).unwrap()[0]["findings"][0];
    assert_eq!(finding["rule"], "workgroup_size_is_given");
    assert_eq!(finding["vuid"], VUID);
    for query in [VUID, "10685", "workgroup_size_is_given"] {
        let (status, text, _) = run(&["explain", query], b"");
        assert_eq!(status, 0);
        assert!(text.starts_with("workgroup_size_is_given\n"), "{text}");
        assert!(text.contains(VUID), "{text}");
    }
    assert_eq!(
        run(&["explain", "VUID-StandaloneSpirv-None-00000"], b"").0,
        1
    );
}

#[test]
fn a_limit_is_set_by_the_flag_that_its_finding_names() {
    let (status, _, errors) = run(&["verify", "--max-id-bound", "3"], &shader(DECLARED, ""));
    assert_eq!(status, 1);
    assert!(
        errors.contains("the limit of 3") && errors.contains("--max-id-bound relaxes it"),
        "{errors}"
    );
}

#[test]
fn no_input_and_an_unknown_environment_are_bad_usage() {
    assert_eq!(run(&["verify"], b"").0, 2);
    assert_eq!(run(&["verify", "--target-env", "vulkan9", "-"], b"").0, 2);
}

#[test]
fn unknown_words_fail_unless_they_are_allowed() {
    let mut bytes = shader(DECLARED, "");
    bytes.extend((1 << 16 | 60000u32).to_le_bytes());
    for environment in [&[][..], &["--target-env", "spv1.6"]] {
        let verify = |flags: &[&str]| run(&[&["verify"], environment, flags].concat(), &bytes);
        let (status, _, errors) = verify(&[]);
        assert_eq!(status, 1);
        assert!(
            errors.contains("overlay") && errors.contains("--allow-unknown"),
            "{errors}"
        );
        assert_eq!(verify(&["--allow-unknown"]).0, 0);
    }
}

#[test]
fn sarif_places_each_result_in_the_source_or_else_in_the_module() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("a b.spv"),
        shader("OpCapability Shader", WRONG),
    )
    .unwrap();
    fs::write(folder.path().join("c.spv"), [0; 3]).unwrap();
    let (status, output, _) = run(
        &[
            "verify",
            "--format",
            "sarif",
            folder.path().to_str().unwrap(),
        ],
        &[],
    );
    let log: Value = serde_json::from_str(&output).unwrap();
    assert_eq!((status, &log["version"]), (1, &"2.1.0".into()));
    let results = log["runs"][0]["results"].as_array().unwrap();
    let ids: Vec<_> = results.iter().map(|result| &result["ruleId"]).collect();
    assert_eq!(
        ids,
        ["capability_is_declared", "type_kind", "module_is_readable"]
    );
    assert_eq!(
        log["runs"][0]["tool"]["driver"]["rules"][2]["id"],
        "type_kind"
    );
    let place = |at: usize| &results[at]["locations"][0]["physicalLocation"];
    let module = place(0)["artifactLocation"]["uri"].as_str().unwrap();
    assert!(
        module.starts_with("file:///") && module.ends_with("/a%20b.spv"),
        "{module}"
    );
    assert_eq!(
        *place(1),
        serde_json::json!({
            "artifactLocation": { "uri": "%1B%5B2J.comp" },
            "region": { "startLine": 7, "startColumn": 2 },
        })
    );
}

#[test]
fn a_descriptor_layout_is_a_size_and_an_alignment() {
    let status = |layout| {
        run(
            &["verify", "--image-descriptor-layout", layout],
            &shader(DECLARED, ""),
        )
        .0
    };
    assert_eq!(["32:16", "32", "32:0"].map(status), [0, 2, 2]);
}
