//! `spirv-ops vce` and `spirv-ops opt --update-vce`.

use crate::verify::{run, shader};
use serde_json::{Value, json};

const DECLARED: &str = "OpCapability Shader\nOpCapability Float64";

#[test]
fn declared_is_shown_against_needed_with_causes() {
    let wanted = "\
declared: 1.6 [Shader, Float64] []
needed:   1.6 [Shader, Int64] []

needed   capability  Shader  MemoryModel GLSL450: OpMemoryModel Logical GLSL450
unused   capability  Float64
missing  capability  Int64   a 64-bit integer: %4 = OpTypeInt 64 0
";
    assert_eq!(
        run(&["vce", "-"], &shader(DECLARED, "")),
        (0, wanted.into(), String::new())
    );
}

#[test]
fn json_has_the_same_facts() {
    let (_, output, _) = run(
        &["vce", "--json", "--lowest-version", "-"],
        &shader(DECLARED, ""),
    );
    let report: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(
        report["needed"],
        json!({ "version": "1.0", "capabilities": ["Shader", "Int64"], "extensions": [] })
    );
    assert_eq!(
        report["capabilities"][2]["cause"]["op"],
        "%4 = OpTypeInt 64 0"
    );
}

#[test]
fn update_vce_writes_the_triple_or_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.spv");
    let update = |flags: &[&str]| {
        run(
            &[
                &["opt", "--update-vce", "-", "-o", path.to_str().unwrap()],
                flags,
            ]
            .concat(),
            &shader(DECLARED, ""),
        )
    };
    let (status, _, errors) = update(&["--capabilities", "Shader"]);
    assert!(
        status == 1 && errors.contains("%4 = OpTypeInt 64 0") && !path.exists(),
        "{errors}"
    );
    assert_eq!(
        update(&[
            "--max-version",
            "1.3",
            "--capabilities",
            "Shader,Int64",
            "--extensions",
            ""
        ])
        .0,
        0
    );
    let module = spirv_ops::deserialize(&std::fs::read(&path).unwrap()).unwrap();
    assert_eq!(module.vce().to_string(), "1.3 [Shader, Int64] []");
}

#[test]
fn a_misspelt_target_is_bad_usage() {
    let (status, _, errors) = run(&["vce", "--capabilities", "Shadr", "-"], &[]);
    assert!(
        status == 2 && errors.contains("did you mean Shader?"),
        "{errors}"
    );
    assert_eq!(run(&["vce", "--max-version", "2.0", "-"], &[]).0, 2);
}
