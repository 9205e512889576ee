//! `spirv-ops opt`.

use crate::{
    client::SCALAR_LAYOUT,
    run::{Folder, SHADER, binary},
};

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
                .run(&format!("opt --skip-validation {flags} - -o -"), &input)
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

pub const BRANCHING: &str = r#"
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

#[test]
fn structural_passes_take_their_settings() {
    let count = |flags: &str, name: &str| {
        let line = format!("opt {flags} - -o -");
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
    let outcome = folder.run("opt --strip-debug in -o out", b"");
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

#[test]
fn the_verifier_guards_opt_and_link_with_its_flags_and_its_words() {
    let folder = Folder::new();
    folder.write("b.spv", &binary(SCALAR_LAYOUT));
    let findings = folder
        .run("verify --target-env vulkan1.3 b.spv", b"")
        .stderr;
    for command in ["opt --dce --keep-bindings", "link"] {
        let line = format!("{command} --target-env vulkan1.3 b.spv -o a.spv");
        let outcome = folder.run(&line, b"");
        let said = outcome.stderr.replace("<linked>", "b.spv");
        assert!(
            outcome.status == 1 && said.contains("is not valid"),
            "{said}"
        );
        assert!(command == "link" || said.starts_with(&findings), "{said}");
        assert_eq!(folder.read("a.spv"), SHADER);
        for flag in ["--scalar-block-layout=true", "--skip-validation"] {
            assert_eq!(folder.run(&format!("{line} -o - {flag}"), b"").status, 0);
        }
    }
}

const NUMBERS: &str = "
    OpCapability Shader
    OpCapability Linkage
    OpMemoryModel Logical GLSL450
    OpDecorate %length SpecId 0
    OpDecorate %scale SpecId 1
    OpDecorate %flag SpecId 2
    %int = OpTypeInt 32 1
    %float = OpTypeFloat 32
    %bool = OpTypeBool
    %length = OpSpecConstant %int 1
    %scale = OpSpecConstant %float 1
    %flag = OpSpecConstantFalse %bool
    %array = OpTypeArray %float %length";

#[test]
fn a_result_that_is_not_valid_is_not_written() {
    for (flags, subject) in [
        ("", "the result is"),
        (" --skip-validation --verify", "the result is"),
        (
            " --validate-after-all --dce",
            "the result of --specialize is",
        ),
    ] {
        let line = format!("opt --specialize --spec 0=0 - -o -{flags}");
        let outcome = Folder::new().run(&line, &binary(NUMBERS));
        assert_eq!((outcome.status, &*outcome.stdout), (1, &b""[..]));
        assert!(outcome.stderr.contains(subject), "{}", outcome.stderr);
    }
}

#[test]
fn defaults_are_set_as_spirv_opt_spells_them() {
    use spirv_ops::ir::Constant;
    let set = |pairs: &str| {
        let line = format!("opt --set-spec-const-default-value {pairs} - -o -");
        Folder::new().run(&line, &binary(NUMBERS))
    };
    let module = spirv_ops::deserialize(&set("0:0x10\t1:0x1.8p1\t2:true\t9:1").stdout).unwrap();
    let defaults: Vec<_> = module.spec_constants().map(|it| it.default).collect();
    assert_eq!(defaults, [16.into(), 3.0.into(), Constant::Bool(true)]);
    for pairs in ["0:1.5", "0:4294967296", "2:7", "0=1", "1:"] {
        assert_eq!(set(pairs).status, 1, "{pairs}");
    }
}

#[test]
fn the_names_of_spirv_opt_remove_a_binding_only_where_it_would() {
    let folder = Folder::new();
    folder.write(
        "flags",
        b"# A comment\r\n--strip-debug\t--eliminate-dead-code-aggressive\r\n",
    );
    for (flags, has_binding) in [
        ("--eliminate-dead-const", true),
        ("--eliminate-dead-functions", true),
        ("--eliminate-dead-variables", false),
        ("-Oconfig=flags", false),
        ("-Oconfig=flags --preserve-bindings", true),
        ("-Oconfig=flags --preserve-interface", true),
    ] {
        let outcome = folder.run(&format!("opt {flags} - -o -"), &binary(SCALAR_LAYOUT));
        let text = String::from_utf8(folder.run("dis", &outcome.stdout).stdout).unwrap();
        assert!(text.contains("OpReturn") && !text.contains("77"), "{flags}");
        assert_eq!(text.contains("Binding"), has_binding, "{flags}");
    }
}

/// A function with work for each pass.
const WASTEFUL: &str = r#"
    OpCapability Shader
    OpExtension "SPV_GOOGLE_hlsl_functionality1"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main" %in %out
    OpName %open "OPEN"
    OpDecorate %open SpecId 0
    OpDecorate %in Location 0
    OpDecorate %out Location 0
    OpDecorateString %out UserSemantic "COLOR"
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %one = OpConstant %uint 1
    %open = OpSpecConstant %uint 1
    %closed = OpSpecConstantOp %uint ISub %one %one
    %pair = OpTypeStruct %uint %uint
    %to_pair = OpTypePointer Function %pair
    %to_uint = OpTypePointer Function %uint
    %input = OpTypePointer Input %uint
    %output = OpTypePointer Output %uint
    %in = OpVariable %input Input
    %out = OpVariable %output Output
    %main = OpFunction %void None %fn
    %entry = OpLabel
    %whole = OpVariable %to_pair Function
    %scalar = OpVariable %to_uint Function
    %two = OpIAdd %uint %one %one
    OpStore %scalar %two
    %part = OpAccessChain %to_uint %whole %one
    OpStore %part %closed
    %x = OpLoad %uint %in
    %first = OpIMul %uint %x %open
    %second = OpIMul %uint %x %open
    OpBranch %next
    %next = OpLabel
    %y = OpLoad %uint %scalar
    %z = OpLoad %uint %part
    %low = OpBitFieldInsert %uint %first %second %y %z
    OpStore %out %low
    OpReturn
    %unreached = OpLabel
    OpUnreachable
    OpFunctionEnd"#;

fn text_after(flags: &str) -> String {
    let folder = Folder::new();
    let outcome = folder.run(&format!("opt {flags} - -o -"), &binary(WASTEFUL));
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""), "{flags}");
    String::from_utf8(folder.run("dis", &outcome.stdout).stdout).unwrap()
}

#[test]
fn each_name_of_spirv_opt_does_that_pass_s_job() {
    let before = text_after("--verify");
    for (flag, lessened) in [
        ("-Os", "OpVariable"),
        ("--scalar-replacement", "OpAccessChain"),
        ("--scalar-replacement=100", "OpAccessChain"),
        ("--ssa-rewrite", "OpLoad"),
        ("--eliminate-local-single-store", "OpLoad"),
        ("--ccp", "OpIAdd"),
        ("--redundancy-elimination", "OpIMul"),
        ("--merge-blocks", "OpBranch"),
        ("--cfg-cleanup", "OpUnreachable"),
        ("--strip-reflect", "UserSemantic"),
        ("--fold-spec-const-op-composite", "OpSpecConstantOp"),
        ("--freeze-spec-const", "SpecId"),
    ] {
        let after = text_after(flag);
        let count = |text: &str| text.matches(lessened).count();
        assert!(count(&after) < count(&before), "{flag}: {after}");
        assert_eq!(after.contains("SpecId"), lessened != "SpecId", "{flag}");
    }
}

#[test]
fn a_value_by_name_outlives_the_name() {
    let text = text_after("--strip-debug --specialize --spec OPEN=77");
    assert!(text.contains("OpConstant %uint 77"), "{text}");
}
