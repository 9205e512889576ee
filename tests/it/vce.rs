//! Requirements. A case in a fixture is `== TRIPLE`, and the lines that it adds to a small module.

use crate::verify::{assemble, spirv_val};
use proptest::{prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner};
use spirv_ops::{
    Module,
    analysis::{Environment, Requirements, Target, Vce},
    spec::{Capability, Version},
    verify::{Category, Options},
};

const FIXTURES: [&str; 3] = [
    include_str!("../fixtures/vce/numbers.cases"),
    include_str!("../fixtures/vce/images.cases"),
    include_str!("../fixtures/vce/features.cases"),
];

const GLOBALS: &str = "%void = OpTypeVoid
    %bool = OpTypeBool
    %u32 = OpTypeInt 32 0
    %f32 = OpTypeFloat 32
    %u2 = OpTypeVector %u32 2
    %f4 = OpTypeVector %f32 4
    %action = OpTypeFunction %void
    %yes = OpConstantTrue %bool
    %zero = OpConstant %u32 0
    %one = OpConstant %u32 1
    %three = OpConstant %u32 3
    %x = OpConstant %f32 1
    %origin = OpConstantNull %u2";

/// Indented lines go into `%main`, and the others into their sections. A memory model or an entry
/// point replaces the default.
fn module(case: &str) -> Module {
    let part = |wanted: &dyn Fn(&str) -> bool, default: &str| {
        let lines: Vec<_> = case.lines().filter(|line| wanted(line)).collect();
        if lines.is_empty() {
            default.to_owned()
        } else {
            lines.join("\n")
        }
    };
    let is_import = |line: &str| line.contains("OpExtInstImport");
    let parts = [
        part(
            &|line| {
                line.starts_with(';')
                    || line.starts_with("OpCapability")
                    || line.starts_with("OpExtension")
                    || is_import(line)
            },
            "",
        ),
        part(
            &|line| line.starts_with("OpMemoryModel"),
            "OpMemoryModel Logical GLSL450",
        ),
        part(
            &|line| line.starts_with("OpEntryPoint"),
            "OpEntryPoint GLCompute %main \"main\"",
        ),
        part(
            &|line| line.starts_with("OpExecutionMode") || line.contains("Decorate "),
            "",
        ),
        GLOBALS.to_owned(),
        part(&|line| line.starts_with('%') && !is_import(line), ""),
        "%main = OpFunction %void None %action\n%entry = OpLabel".to_owned(),
        part(&|line| line.starts_with(' '), ""),
        "OpReturn\nOpFunctionEnd".to_owned(),
    ];
    assemble(&parts.join("\n"))
}

/// Each case's triple and text.
fn texts() -> impl Iterator<Item = (&'static str, &'static str)> {
    let cases = FIXTURES
        .iter()
        .flat_map(|fixture| fixture.split("\n== ").skip(1));
    cases.map(|case| case.split_once('\n').unwrap())
}

/// Each case's triple, and its module after the pass.
fn cases() -> Vec<(&'static str, Module)> {
    let updated = |(wanted, case)| {
        let mut module = module(case);
        module
            .update_vce(&Target::default())
            .unwrap_or_else(|error| panic!("{wanted}: {error}"));
        (wanted, module)
    };
    texts().map(updated).collect()
}

#[test]
fn each_case_gets_its_triple() {
    let cases = cases();
    let wrong: Vec<_> = cases
        .iter()
        .map(|(wanted, module)| (*wanted, module.vce().to_string()))
        .filter(|it| it.0 != it.1)
        .collect();
    assert!(cases.len() > 30 && wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_updated_module_verifies_and_a_second_run_changes_nothing() {
    for (wanted, mut module) in cases() {
        module
            .verify()
            .unwrap_or_else(|findings| panic!("{wanted}: {findings}"));
        let once = module.serialize().unwrap();
        module.update_vce(&Target::default()).unwrap();
        assert!(
            module.serialize().unwrap() == once,
            "{wanted} became {}",
            module.vce()
        );
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_accepts_every_updated_module() {
    let refused: Vec<_> = cases()
        .iter()
        .filter_map(|(wanted, module)| Some((*wanted, spirv_val(module)?)))
        .collect();
    assert!(refused.is_empty(), "{refused:#?}");
}

const SUBGROUP_SIZE: &str =
    "OpDecorate %v BuiltIn SubgroupSize\n%p = OpTypePointer Input %u32\n%v = OpVariable %p Input";
const BUFFER: &str = "OpDecorate %S Block\nOpMemberDecorate %S 0 Offset 0\n%S = OpTypeStruct %u32
%p = OpTypePointer StorageBuffer %S\n%v = OpVariable %p StorageBuffer\n  %s = OpLoad %S %v";
const NO_EXTENSIONS: [&str; 0] = [];

fn within(case: &str, target: Target) -> String {
    let mut module = module(case);
    let before = module.serialize().unwrap();
    match module.update_vce(&target) {
        Ok(vce) => {
            let options = spirv_ops::verify::Options {
                allow_unknown: true,
                ..Default::default()
            };
            module.verify_with(&options).unwrap();
            vce.to_string()
        }
        Err(error) => {
            assert!(module.serialize().unwrap() == before);
            error.to_string()
        }
    }
}

#[test]
fn the_target_decides_among_alternatives() {
    let any = Target::default;
    assert_eq!(
        within(SUBGROUP_SIZE, any()),
        "1.3 [Shader, GroupNonUniform] []"
    );
    for old in [Environment::VULKAN_1_0.into(), any().lowest_version(true)] {
        assert_eq!(
            within(SUBGROUP_SIZE, old),
            "1.0 [Shader, SubgroupBallotKHR] [SPV_KHR_shader_ballot]"
        );
    }
    assert_eq!(
        within(SUBGROUP_SIZE, any().extensions(NO_EXTENSIONS)),
        "1.3 [Shader, GroupNonUniform] []"
    );
    let implied = any().capabilities([Capability::Geometry, Capability::GroupNonUniformVote]);
    assert_eq!(
        within(SUBGROUP_SIZE, implied),
        "1.3 [Shader, GroupNonUniform] []"
    );
    assert_eq!(
        within(BUFFER, any().extensions(["SPV_KHR_variable_pointers"])),
        "1.0 [Shader] [SPV_KHR_variable_pointers]"
    );
}

#[test]
fn what_does_not_fit_is_named_and_nothing_changes() {
    let plain =
        || Target::from(Vce::new(Version::new(1, 0)).with_capabilities([Capability::Shader]));
    for (case, wanted) in [
        (
            "%f64 = OpTypeFloat 64",
            "OpTypeFloat: a 64-bit float needs capability Float64, which the target does not",
        ),
        (
            BUFFER,
            "OpTypePointer: StorageClass StorageBuffer needs SPIR-V 1.3 or extension",
        ),
        (
            "OpExtension \"SPV_ACME_anything\"",
            "OpExtension: extension \"SPV_ACME_anything\" may be in use",
        ),
    ] {
        let error = within(case, plain());
        assert!(error.starts_with(wanted), "{error}");
    }
}

#[test]
fn the_version_is_not_raised_past_what_the_module_uses() {
    let case = "OpDecorate %S BufferBlock\n%S = OpTypeStruct %u32
  %r = OpSelect %u2 %yes %origin %origin";
    let error = within(case, Target::default());
    assert!(
        error.contains("needs SPIR-V 1.4, but Decoration BufferBlock needs SPIR-V 1.3 or earlier"),
        "{error}"
    );
}

#[test]
fn the_version_falls_only_on_request_and_the_interface_follows() {
    let case = format!("; Version: 1.5\nOpEntryPoint GLCompute %main \"main\" %v\n{BUFFER}");
    let any = Target::default;
    assert_eq!(within(&case, any()), "1.5 [Shader] []");
    assert_eq!(
        within(&case, any().max_version(Version::new(1, 4))),
        "1.4 [Shader] []"
    );
    assert_eq!(
        within(&case, any().lowest_version(true).extensions(NO_EXTENSIONS)),
        "1.3 [Shader] []"
    );
    assert_eq!(
        within(&case, any().lowest_version(true)),
        "1.0 [Shader] [SPV_KHR_storage_buffer_storage_class]"
    );
}

#[test]
fn nothing_is_dropped_beside_an_unknown_capability() {
    assert_eq!(
        within(
            "OpCapability Float64\nOpCapability !60001",
            Target::default()
        ),
        "1.0 [Shader, Float64, 60001] []"
    );
}

#[test]
fn each_need_has_its_op() {
    let module = module("%u64 = OpTypeInt 64 0\n  %r = OpFmaKHR %f32 %x %x %x");
    let requirements = Requirements::new(&module);
    let need = requirements
        .needs()
        .iter()
        .find(|need| need.capabilities() == [Capability::Int64])
        .unwrap();
    assert_eq!(need.to_string(), "a 64-bit integer needs capability Int64");
    assert!(need.op().to_string().ends_with("OpTypeInt 64 0") && !need.is_met_by(&module.vce()));
    let deduction = requirements.deduce(&Target::default()).unwrap();
    assert!(
        requirements
            .needs()
            .iter()
            .all(|need| need.is_met_by(deduction.vce()))
    );
    assert_eq!(
        deduction
            .extension_cause("SPV_KHR_fma")
            .unwrap()
            .op()
            .opcode()
            .name(),
        Some("OpFmaKHR")
    );
}

#[test]
fn the_environment_bounds_the_capabilities() {
    let byte = "%u8 = OpTypeInt 8 0\n%c = OpConstant %u8 1";
    assert_eq!(
        within(byte, Environment::VULKAN_1_0.into()),
        "1.0 [Shader, Int8] []"
    );
    let demote = "; Version: 1.6\nOpEntryPoint Fragment %main \"main\"
OpExecutionMode %main OriginUpperLeft\n  OpDemoteToHelperInvocation";
    assert_eq!(
        within(demote, Environment::VULKAN_1_2.into()),
        "1.5 [Shader, DemoteToHelperInvocation] [SPV_EXT_demote_to_helper_invocation]"
    );
    let controls = "; Version: 1.6\nOpCapability FloatControls2";
    assert!(within(controls, Environment::VULKAN_1_3.into()).contains("SPV_KHR_float_controls2"));
    let error = within("OpCapability Addresses", Environment::VULKAN_1_2.into());
    assert!(
        error.contains("capability Addresses is not allowed in vulkan1.2"),
        "{error}"
    );
}

#[test]
fn an_extension_holds_the_version_up() {
    let case = "; Version: 1.4\nOpCapability RayTracingKHR\nOpExtension \"SPV_KHR_ray_tracing\"";
    assert!(within(case, Target::default().lowest_version(true)).starts_with("1.4 "));
    let error = within(case, Target::default().max_version(Version::new(1, 3)));
    assert!(
        error.contains("SPV_KHR_ray_tracing needs SPIR-V 1.4"),
        "{error}"
    );
    // Compilers declare it in earlier versions, and spirv-val lets them.
    let early = case.replace("; Version: 1.4", "OpExecutionMode %main LocalSize 1 1 1");
    module(&early).verify().unwrap();
}

#[test]
fn what_vulkan_1_0_needs_is_added_for_it_and_kept_for_no_client() {
    let barrier = "%order = OpConstant %u32 0x48\n  OpMemoryBarrier %three %order";
    let vote = "1.0 [Shader, SubgroupVoteKHR] [SPV_KHR_subgroup_vote]";
    assert_eq!(within(barrier, Target::default()), "1.0 [Shader] []");
    assert_eq!(within(barrier, Environment::VULKAN_1_0.into()), vote);
    let declared = format!("OpCapability SubgroupVoteKHR\n{barrier}");
    assert_eq!(within(&declared, Target::default()), vote);
}

#[test]
fn declarations_stay_on_request() {
    let keeping = Target::default().keep_declared(true);
    assert_eq!(
        within("OpCapability Float64", keeping),
        "1.0 [Shader, Float64] []"
    );
}

#[test]
fn a_capability_that_would_break_the_module_is_refused() {
    let family = "%family = OpConstant %u32 5\n  OpMemoryBarrier %family %zero";
    assert!(within(family, Target::default()).contains("needs the Vulkan memory model"));
    let sum = "%i32 = OpTypeInt 32 1\n%sum = OpSpecConstantOp %f32 FAdd %x %x";
    assert!(within(sum, Target::default()).contains("a kernel has no signed integer types"));
}

fn any_target() -> impl Strategy<Value = (Environment, Target)> {
    let environments: Vec<Environment> =
        Environment::names().map(|it| it.parse().unwrap()).collect();
    let environment = prop_oneof![Just(Environment::UNIVERSAL), select(environments)];
    let flags = any::<[bool; 3]>();
    (environment, 0..=12u8, flags).prop_map(|(environment, minor, [lowest, keeps, extends])| {
        let mut target = Target::from(environment)
            .lowest_version(lowest)
            .keep_declared(keeps);
        if minor <= Version::NEWEST.minor {
            target = target.max_version(Version::new(1, minor));
        }
        if !extends {
            target = target.extensions(NO_EXTENSIONS);
        }
        (environment, target)
    })
}

/// Every case from every version, updated for seeded targets. Those that are refused are left out.
fn updated_for_many_targets(targets_per_case: usize) -> Vec<(Environment, Target, Module)> {
    let mut runner = TestRunner::deterministic();
    let mut updated = Vec::new();
    for (_, case) in texts() {
        for _ in 0..targets_per_case {
            let choice = (any_target(), 0..=Version::NEWEST.minor).new_tree(&mut runner);
            let ((environment, target), minor) = choice.unwrap().current();
            let mut module = module(case);
            if module.update_vce(&Target::default()).is_err() {
                continue;
            }
            // Raising the version by hand would leave the interfaces behind.
            let version = module.header().version();
            if (version.minor < 4) == (minor < 4) {
                module.set_version(version.max(Version::new(1, minor)));
            }
            if module.update_vce(&target).is_ok() {
                updated.push((environment, target, module));
            }
        }
    }
    assert!(updated.len() > texts().count() * targets_per_case / 5);
    updated
}

#[test]
fn whatever_is_declared_verifies() {
    for (environment, target, mut module) in updated_for_many_targets(16) {
        let text = module.to_assembly().unwrap();
        module
            .verify()
            .unwrap_or_else(|findings| panic!("{findings}\n{target:?}\n{text}"));
        // The cases break other rules of the clients.
        let findings = module.findings(&Options::from(environment));
        let unmet = findings
            .iter()
            .find(|it| it.category() == Category::Requirements);
        assert!(unmet.is_none(), "{unmet:?} in {environment}\n{text}");
        let declared = module.vce();
        assert!(declared.version() <= environment.max_version());
        assert_eq!(
            module.update_vce(&target).unwrap(),
            declared,
            "{target:?}\n{text}"
        );
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_accepts_whatever_is_declared() {
    for (_, target, module) in updated_for_many_targets(4) {
        assert_eq!(
            spirv_val(&module),
            None,
            "{target:?}\n{}",
            module.to_assembly().unwrap()
        );
    }
}
