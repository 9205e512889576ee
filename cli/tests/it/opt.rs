//! `spirv-ops opt`.

use crate::run::{Folder, SHADER};

fn bound(binary: &[u8]) -> u32 {
    spirv_ops::deserialize(binary).unwrap().header().bound()
}

#[test]
fn passes_run_in_the_order_of_their_flags() {
    let text = "%1 = OpString \"a\"\n%2 = OpTypeBool";
    let input = spirv_ops::Module::from_assembly(text)
        .unwrap()
        .serialize()
        .unwrap();
    let run = |flags: &str| {
        bound(
            &Folder::new()
                .run(&format!("opt {flags} - -o -"), &input)
                .stdout,
        )
    };
    assert_eq!(run("--strip-debug --compact-ids"), 2);
    assert_eq!(run("--compact-ids --strip-debug"), 3);
    assert_eq!(run("--compact-ids --strip-debug --compact-ids"), 2);
}

#[test]
fn with_no_pass_the_module_is_unchanged() {
    assert_eq!(Folder::new().run("opt a.spv -o -", b"").stdout, SHADER);
}

#[test]
fn a_target_without_its_pass_is_bad_usage() {
    assert_eq!(
        Folder::new()
            .run("opt --max-version 1.3 a.spv -o -", b"")
            .status,
        2
    );
}

const BRANCHING: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main"
    OpEntryPoint Fragment %main "other"
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %flag SpecId 4
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %bool = OpTypeBool
    %flag = OpSpecConstantTrue %bool
    %discard = OpFunction %void None %fn
    %start = OpLabel
    OpKill
    OpFunctionEnd
    %main = OpFunction %void None %fn
    %entry = OpLabel
    OpSelectionMerge %merge None
    OpBranchConditional %flag %then %merge
    %then = OpLabel
    %call = OpFunctionCall %void %discard
    OpBranch %merge
    %merge = OpLabel
    OpReturn
    OpFunctionEnd"#;

fn binary(text: &str) -> Vec<u8> {
    let module = spirv_ops::Module::from_assembly(text).unwrap();
    module.serialize().unwrap()
}

#[test]
fn structural_passes_take_their_settings() {
    let count = |flags: &str, name: &str| {
        let line = format!("opt --verify {flags} - -o -");
        let outcome = Folder::new().run(&line, &binary(BRANCHING));
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
        let module = spirv_ops::deserialize(&outcome.stdout).unwrap();
        module
            .ops()
            .filter(|op| op.opcode().name() == Some(name))
            .count()
    };
    assert_eq!(count("--inline", "OpFunctionCall"), 0);
    assert_eq!(count("--specialize --dce", "OpKill"), 1);
    assert_eq!(count("--specialize --spec 4=false --dce", "OpKill"), 0);
    assert_eq!(count("--specialize", "OpBranchConditional"), 1);
    assert_eq!(
        count("--specialize --fold-branches all", "OpBranchConditional"),
        0
    );
    assert_eq!(count("--dce --entry other", "OpEntryPoint"), 1);
}

#[test]
fn a_setting_without_its_pass_is_bad_usage() {
    for flags in [
        "--entry main",
        "--keep-bindings",
        "--spec 0=1",
        "--max-growth 5",
    ] {
        let outcome = Folder::new().run(&format!("opt {flags} a.spv -o -"), b"");
        assert_eq!(outcome.status, 2, "{flags}");
    }
}

#[test]
fn a_folder_is_written_file_by_file() {
    let folder = Folder::new();
    folder.write("in/deep/good.spv", SHADER);
    folder.write(
        "in/bad.spv",
        &binary(&BRANCHING.replace("%flag %then", "%void %then")),
    );
    let outcome = folder.run("opt --strip-debug --verify in -o out", b"");
    assert_eq!(
        (outcome.status, &*outcome.stdout),
        (1, &b"1 of 2 modules written\n"[..])
    );
    assert!(
        outcome.stderr.contains("bad.spv: the input is not valid"),
        "{}",
        outcome.stderr
    );
    assert!(folder.read("out/deep/good.spv").len() < SHADER.len());
    assert!(!folder.path("out/bad.spv").exists());
    assert_eq!(folder.run("opt in -o a.spv", b"").status, 2);
}
