//! The verifier. Each fixture is a valid module with one-line mistakes beside its instructions.

use spirv_ops::{
    Module,
    analysis::Environment,
    op,
    verify::{Category, Options},
};
use std::{
    fmt::Write as _,
    io::Write as _,
    process::{Command, Stdio},
};

const FIXTURES: [&str; 5] = [
    include_str!("../fixtures/verify/values.spvasm"),
    include_str!("../fixtures/verify/control_flow.spvasm"),
    include_str!("../fixtures/verify/images.spvasm"),
    include_str!("../fixtures/verify/kernel.spvasm"),
    include_str!("../fixtures/verify/extensions.spvasm"),
];

/// The module, with the version that its `; Version: 1.N` comment gives, or else 1.0.
pub fn assemble(text: &str) -> Module {
    let mut module = Module::from_assembly(text).unwrap_or_else(|errors| panic!("{errors}"));
    let minor = text
        .split_once("; Version: 1.")
        .map_or(0, |(_, rest)| rest[..1].parse().unwrap());
    module.set_version(spirv_ops::spec::Version::new(1, minor));
    module
}

/// What spirv-val says against the module.
pub fn spirv_val(module: &Module) -> Option<String> {
    let mut child = Command::new("spirv-val")
        .arg("-")
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&module.serialize().unwrap())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

/// Each mistake: its line, the module that has it, and what must be said of it.
fn mistakes() -> Vec<(&'static str, Module, &'static str)> {
    let mut found = Vec::new();
    for fixture in FIXTURES {
        let lines: Vec<_> = fixture.lines().collect();
        for (at, line) in lines.iter().enumerate() {
            let Some((replacement, message)) =
                line.strip_prefix(";!").and_then(|it| it.split_once("=> "))
            else {
                continue;
            };
            let mut changed = lines.clone();
            let replacement = replacement.replace(" / ", "\n");
            changed[lines[..at]
                .iter()
                .rposition(|line| !line.starts_with(';'))
                .unwrap()] = &replacement;
            found.push((*line, assemble(&changed.join("\n")), message));
        }
    }
    assert!(found.len() > 100);
    found
}

#[test]
fn valid_modules_pass() {
    FIXTURES
        .iter()
        .for_each(|fixture| assemble(fixture).verify().unwrap());
}

#[test]
fn each_mistake_is_named() {
    let missed = mistakes()
        .into_iter()
        .filter_map(|(line, module, message)| match module.verify() {
            Err(findings)
                if findings
                    .iter()
                    .any(|finding| finding.message().contains(message)) =>
            {
                None
            }
            other => Some(format!("{line}\n{other:?}\n")),
        });
    let missed: String = missed.collect();
    assert!(missed.is_empty(), "{missed}");
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_agrees_on_the_fixtures() {
    FIXTURES
        .iter()
        .for_each(|fixture| assert_eq!(spirv_val(&assemble(fixture)), None));
    let accepted: Vec<_> = mistakes()
        .into_iter()
        .filter(|it| spirv_val(&it.1).is_none())
        .map(|it| it.0)
        .collect();
    assert_eq!(accepted, [""; 0]);
}

const HEAD: &str = "OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main \"main\"
    %file = OpString \"a\\\"b.comp\"
    %void = OpTypeVoid
    %bool = OpTypeBool
    %u32 = OpTypeInt 32 0
    %yes = OpConstantTrue %bool
    %one = OpConstant %u32 1
    %action = OpTypeFunction %void
    %main = OpFunction %void None %action
    %entry = OpLabel\n";

fn with_body(body: &str) -> Module {
    assemble(&format!("{HEAD}{body}\nOpFunctionEnd"))
}

#[test]
fn every_finding_is_reported_in_order_with_its_place() {
    let module =
        with_body("%a = OpNot %u32 %yes\nOpLine %file 12 3\n%b = OpDPdxFine %u32 %one\nOpReturn");
    let findings = module.verify().unwrap_err();
    let categories: Vec<_> = findings.iter().map(|finding| finding.category()).collect();
    assert_eq!(
        categories,
        [Category::Types, Category::Types, Category::Requirements]
    );
    assert_eq!(
        findings[0].op(),
        module.ops_of::<op::Not>().next().map(|op| op.handle())
    );
    assert_eq!(findings[0].location(), None);
    assert_eq!(
        findings[2].to_string(),
        "a\"b.comp:12:3: error: OpDPdxFine needs capability DerivativeControl\n  \
         %11 = OpDPdxFine %5 %7\n  in function %1 \"main\""
    );
}

#[test]
fn an_id_at_the_bound_is_reported() {
    let mut bytes = with_body("OpReturn").serialize().unwrap();
    bytes[12] -= 1;
    let findings = spirv_ops::deserialize(&bytes)
        .unwrap()
        .verify()
        .unwrap_err();
    assert_eq!(
        findings[0].message(),
        "%9 is not below the header's bound, 9"
    );
}

#[test]
fn erasing_any_op_that_can_be_erased_causes_no_panic() {
    let mut rejected = 0;
    for module in FIXTURES.map(assemble) {
        for op in module.ops() {
            let mut edited = module.clone();
            if edited.erase(op.handle()).is_ok() {
                let is_rejected = edited.verify().is_err();
                assert!(is_rejected || !op.is_terminator(), "{op}");
                rejected += usize::from(is_rejected);
                let _ = edited.update_vce(&Default::default());
            }
        }
    }
    assert!(rejected > 10, "{rejected}");
}

#[test]
fn an_unknown_op_is_an_error_or_else_may_define_ids_and_end_blocks() {
    // Opcode 60000 takes the place of OpUndef and of OpReturn.
    let mut bytes = with_body("%a = OpUndef %u32\n%b = OpNot %u32 %a\nOpReturn")
        .serialize()
        .unwrap();
    for word in bytes
        .as_chunks_mut::<4>()
        .0
        .iter_mut()
        .filter(|word| matches!(word, [1, 0, 3, 0] | [253, 0, 1, 0]))
    {
        word[..2].copy_from_slice(&60000u16.to_le_bytes());
    }
    let module = spirv_ops::deserialize(&bytes).unwrap();
    assert_eq!(module.ops().filter(|op| op.info().is_none()).count(), 2);
    let findings = module.verify().unwrap_err();
    assert_eq!(findings.len(), 2);
    assert!(
        findings[0]
            .message()
            .starts_with("unknown opcode 60000, which cannot be checked")
    );
    let options = Options {
        allow_unknown: true,
        ..Environment::UNIVERSAL.into()
    };
    module.verify_with(&options).unwrap();
}

#[test]
fn deep_nesting_and_wide_switches_pass() {
    const SIZE: usize = 5000;
    let mut body = String::new();
    for at in 0..SIZE {
        writeln!(
            body,
            "OpSelectionMerge %m{at} None\nOpBranchConditional %yes %t{at} %m{at}\n%t{at} = OpLabel"
        )
        .unwrap();
    }
    let each = |line: fn(usize) -> String| (0..SIZE).map(line).collect::<String>();
    body += &format!(
        "OpSelectionMerge %end None\nOpSwitch %one %c0{}\n",
        each(|at| format!(" {at} %c{at}"))
    );
    body += &each(|at| format!("%c{at} = OpLabel\nOpBranch %end\n"));
    body += &format!(
        "%end = OpLabel\n%phi = OpPhi %u32{}\n",
        each(|at| format!(" %one %c{at}"))
    );
    body += &each(|at| format!("OpBranch %m{0}\n%m{0} = OpLabel\n", SIZE - 1 - at));
    let module = with_body(&format!("{body}OpReturn"));
    let findings = module.verify().unwrap_err();
    assert_eq!(findings.len(), 1);
    assert_eq!(findings[0].rule().id(), "limit_control_flow_depth");
    let mut options = Options::default();
    options.limits.max_control_flow_nesting_depth = 2 * SIZE as u32;
    module.verify_with(&options).unwrap();
}

#[test]
fn a_long_op_is_cut_short_in_its_finding() {
    let module = with_body(&format!(
        "%v = OpCompositeConstruct %u32{}\nOpReturn",
        " %one".repeat(5000)
    ));
    let findings = module.verify().unwrap_err();
    assert!(
        findings[0]
            .assembly()
            .is_some_and(|text| text.len() < 500 && text.ends_with("..."))
    );
}

/// Whatever deserializes can be verified and have its requirements deduced.
#[test]
fn changing_any_word_causes_no_panic() {
    let mut rejected = 0;
    for fixture in FIXTURES {
        let bytes = assemble(fixture).serialize().unwrap();
        for at in (20..bytes.len()).step_by(4) {
            for step in [1, 7, 255] {
                let mut changed = bytes.clone();
                changed[at] = changed[at].wrapping_add(step);
                if let Ok(mut module) = spirv_ops::deserialize(&changed) {
                    rejected += usize::from(module.verify().is_err());
                    let _ = module.update_vce(&Default::default());
                }
            }
        }
    }
    assert!(rejected > 1000, "{rejected}");
}

const STAGED: &str = r#"OpCapability Shader
    OpExtension "SPV_KHR_non_semantic_info"
    %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "place"
    %file = OpString "place.vert"
    OpName %slope "slope"
    OpName %height "height"
    %void = OpTypeVoid
    %u32 = OpTypeInt 32 0
    %f32 = OpTypeFloat 32
    %seven = OpConstant %u32 7
    %height = OpConstant %f32 1
    %action = OpTypeFunction %void
    %source = OpExtInst %void %debug DebugSource %file
    %main = OpFunction %void None %action
    %first = OpLabel
    %call = OpFunctionCall %void %slope
    OpReturn
    OpFunctionEnd
    %slope = OpFunction %void None %action
    %second = OpLabel
    %line = OpExtInst %void %debug DebugLine %source %seven %seven %seven %seven
    %x = OpDPdx %f32 %height
    OpReturn
    OpFunctionEnd"#;

#[test]
fn a_finding_names_its_ids_its_line_and_the_calls_that_lead_to_it() {
    let findings = assemble(STAGED).verify().unwrap_err();
    let [finding] = &findings[..] else {
        panic!("{findings}")
    };
    assert_eq!(finding.category(), Category::Stages);
    assert_eq!(finding.entry_point(), Some("place"));
    let path: Vec<_> = finding.call_path().map(|(_, name)| name).collect();
    assert_eq!(path, [Some("place"), Some("slope")]);
    let names: Vec<_> = finding.names().map(|(_, name)| name).collect();
    assert_eq!(names, ["height"]);
    let location = finding.location().unwrap();
    assert_eq!((&*location.file, location.line), ("place.vert", 7));
}

#[test]
fn an_environment_adds_its_rules_and_their_vuids() {
    let recursive = assemble(&STAGED.replace(
        "%x = OpDPdx %f32 %height",
        "%x = OpFunctionCall %void %slope",
    ));
    recursive.verify().unwrap();
    let findings = recursive
        .verify_with(&Environment::VULKAN_1_0.into())
        .unwrap_err();
    assert_eq!(findings[0].vuid(), Some("VUID-StandaloneSpirv-None-04634"));
}

#[test]
fn findings_past_the_limit_are_counted() {
    let body: String = (0..1003)
        .map(|at| format!("%x{at} = OpNot %u32 %yes\n"))
        .collect();
    let findings = with_body(&format!("{body}OpReturn")).verify().unwrap_err();
    assert_eq!(findings.len(), 1000);
    assert_eq!((findings[998].unlisted(), findings[999].unlisted()), (0, 3));
    assert!(
        findings
            .to_string()
            .ends_with("3 more are past the limit of 1000, and are not listed")
    );
}

/// Entry points that each call every function of a chain, in which each stores to its own variable.
fn ladder(entries: usize, rungs: usize, listed: impl Fn(usize) -> bool) -> Module {
    let each = |count, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let interface: String = (0..rungs)
        .filter(|&at| listed(at))
        .map(|at| format!(" %v{at}"))
        .collect();
    let function = |name: String, body: &str| {
        format!(
            "%{name} = OpFunction %void None %action\n%{name}_ = OpLabel\n{body}OpReturn\nOpFunctionEnd\n"
        )
    };
    let call = |name: String, rung| format!("%{name} = OpFunctionCall %void %f{rung}\n");
    let rung = |at: usize| {
        let below = at.checked_sub(1).map(|below| call(format!("c{at}"), below));
        function(
            format!("f{at}"),
            &format!("OpStore %v{at} %yes\n{}", below.unwrap_or_default()),
        )
    };
    let calls = |entry| each(rungs, &|at| call(format!("c{entry}_{at}"), at));
    let entry = |at| {
        function(
            format!("e{at}"),
            &if at < 2 {
                calls(at)
            } else {
                call(format!("last{at}"), rungs - 1)
            },
        )
    };
    let parts = [
        "; Version: 1.4\nOpCapability Shader\nOpMemoryModel Logical GLSL450\n".into(),
        each(entries, &|at| {
            format!("OpEntryPoint Vertex %e{at} \"e{at}\"{interface}\n")
        }),
        "%void = OpTypeVoid\n%action = OpTypeFunction %void\n%bool = OpTypeBool
         %yes = OpConstantTrue %bool\n%pointer = OpTypePointer Private %bool\n"
            .into(),
        each(rungs, &|at| {
            format!("%v{at} = OpVariable %pointer Private\n")
        }),
        each(rungs, &rung),
        each(entries, &entry),
    ];
    assemble(&parts.concat())
}

#[test]
fn variables_are_followed_through_shared_functions_up_to_a_limit() {
    ladder(3, 600, |_| true).verify().unwrap();
    for unlisted in [0, 599] {
        let findings = ladder(3, 600, |at| at != unlisted).verify().unwrap_err();
        assert_eq!(findings.len(), 3);
    }
    let findings = ladder(600, 600, |_| false).verify().unwrap_err();
    assert!(findings[0].message().starts_with("the interface lacks"));
    assert!(findings[599].message().ends_with("the limit of 262144"));
}

/// Its member has neither a name nor a line but in debug information.
const DESCRIBED_BLOCK: &str = r#"OpCapability Shader
    OpExtension "SPV_KHR_non_semantic_info"
    %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main"
    %file = OpString "scene.vert"
    %name = OpString "any"
    %power = OpString "power"
    OpDecorate %Scene Block
    OpMemberDecorate %Scene 0 Offset 0
    OpMemberDecorate %Light 0 Offset 2
    OpDecorate %scene DescriptorSet 0
    %void = OpTypeVoid
    %u32 = OpTypeInt 32 0
    %n0 = OpConstant %u32 0
    %n3 = OpConstant %u32 3
    %n5 = OpConstant %u32 5
    %n9 = OpConstant %u32 9
    %Light = OpTypeStruct %u32
    %Scene = OpTypeStruct %Light
    %pointer = OpTypePointer Uniform %Scene
    %scene = OpVariable %pointer Uniform
    %source = OpExtInst %void %debug DebugSource %file
    %unit = OpExtInst %void %debug DebugCompilationUnit %n3 %n3 %source %n3
    %none = OpExtInst %void %debug DebugInfoNone
    %inner = OpExtInst %void %debug DebugTypeMember %power %none %source %n3 %n5 %n0 %n0 %n0
    %light = OpExtInst %void %debug DebugTypeComposite %name %n0 %source %n0 %n0 %unit %name %n0 %n0 %inner
    %outer = OpExtInst %void %debug DebugTypeMember %name %light %source %n5 %n5 %n0 %n0 %n0
    %block = OpExtInst %void %debug DebugTypeComposite %name %n0 %source %n0 %n0 %unit %name %n0 %n0 %outer
    %global = OpExtInst %void %debug DebugGlobalVariable %name %block %source %n9 %n0 %unit %name %scene %n0
    %action = OpTypeFunction %void
    %main = OpFunction %void None %action
    %entry = OpLabel
    OpReturn
    OpFunctionEnd"#;

#[test]
fn members_and_variables_have_the_lines_of_their_debug_declarations() {
    let findings = assemble(DESCRIBED_BLOCK)
        .verify_with(&Environment::VULKAN_1_0.into())
        .unwrap_err();
    let text = findings.to_string();
    let heads: Vec<_> = text.lines().filter(|line| !line.starts_with(' ')).collect();
    assert_eq!(
        heads,
        [
            "scene.vert:3:5: error: member 0 \"power\": it is at offset 2, but std140 needs a multiple of 4",
            "scene.vert:9:0: error: %8 needs a Binding",
        ]
    );
    assert_eq!(findings[0].member(), Some((0, Some("power"))));
}
