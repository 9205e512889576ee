//! Dead code removal.

use super::{after, count, extended, fixture, refusal, shader, valid};
use spirv_ops::{Module, passes::DceOptions, spec::Opcode};

fn trimmed(module: &Module) -> Module {
    after(module, |it| it.remove_dead_code(&DceOptions::default()))
}

fn main_with(globals: &str, body: &str) -> Module {
    let functions = format!(
        "{globals}
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %v = OpVariable %local Function
        %p = OpAccessChain %slot %out %zero
        %x = OpLoad %uint %p
        %c = OpIEqual %bool %x %one
        {body}
        OpReturn
        OpFunctionEnd"
    );
    shader(
        "OpName %v \"v\"\nOpDecorate %x RelaxedPrecision",
        &functions,
    )
}

#[test]
fn what_nothing_needs_goes_with_its_annotations() {
    let module = trimmed(&main_with("", "OpStore %v %x"));
    assert_eq!(module.ops().count(), 10, "{module:?}");
    assert_eq!(module.entry_points().next().unwrap().interface().count(), 0);
}

#[test]
fn stores_stay_only_for_a_variable_that_is_read() {
    let module = main_with("", "OpStore %v %x\n%y = OpLoad %uint %v\nOpStore %p %y");
    assert_eq!(count(&trimmed(&module), Opcode::Store), 2);
}

#[test]
fn volatile_and_atomic_accesses_stay() {
    let body = "%y = OpLoad %uint %p Volatile\nOpStore %v %one Volatile
        %z = OpAtomicIAdd %uint %p %one %zero %one";
    let module = trimmed(&main_with("", body));
    let counts = [Opcode::Load, Opcode::Store, Opcode::AtomicIAdd].map(|it| count(&module, it));
    assert_eq!(counts, [1, 1, 1]);
}

#[test]
fn a_break_stays_exactly_while_its_loop_does() {
    let with_body = |body: &str| {
        let body = format!(
            "OpBranch %head
            %head = OpLabel
            OpLoopMerge %exit %latch None
            OpBranch %test
            %test = OpLabel
            OpSelectionMerge %latch_way None
            OpBranchConditional %c %leave %latch_way
            %leave = OpLabel
            OpBranch %exit
            %latch_way = OpLabel
            {body}
            OpBranch %latch
            %latch = OpLabel
            OpBranch %head
            %exit = OpLabel"
        );
        let module = trimmed(&main_with("", &body));
        [Opcode::LoopMerge, Opcode::SelectionMerge].map(|it| count(&module, it))
    };
    assert_eq!(with_body("OpStore %v %one"), [0, 0]);
    assert_eq!(with_body("OpStore %p %one"), [1, 1]);
}

#[test]
fn a_call_stays_only_for_its_result_or_its_effects() {
    let callee = |body: &str| {
        let callee = format!(
            "%f = OpFunction %uint None %unary
            %a = OpFunctionParameter %uint
            %f0 = OpLabel
            %q = OpAccessChain %slot %out %zero
            {body}
            OpReturnValue %a
            OpFunctionEnd"
        );
        let module = main_with(&callee, "%y = OpFunctionCall %uint %f %x");
        trimmed(&module).functions().count()
    };
    assert_eq!(callee(""), 1);
    assert_eq!(callee("OpStore %q %a"), 2);
}

#[test]
fn options_drop_entry_points_and_keep_bindings() {
    let module = valid(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %a "a" %in
        OpEntryPoint GLCompute %b "b"
        OpExecutionMode %b LocalSize 1 1 1
        OpDecorate %in Location 0
        OpDecorate %sampler DescriptorSet 0
        OpDecorate %sampler Binding 0
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %float = OpTypeFloat 32
        %input = OpTypePointer Input %float
        %in = OpVariable %input Input
        %sampler_type = OpTypeSampler
        %uniform = OpTypePointer UniformConstant %sampler_type
        %sampler = OpVariable %uniform UniformConstant
        %a = OpFunction %void None %fn
        %a0 = OpLabel
        OpReturn
        OpFunctionEnd
        %b = OpFunction %void None %fn
        %b0 = OpLabel
        OpReturn
        OpFunctionEnd"#,
    );
    let mut options = DceOptions::default();
    let left = |options: &DceOptions| {
        let module = after(&module, |it| it.remove_dead_code(options));
        (
            module.functions().count(),
            module.global_variables().count(),
        )
    };
    assert_eq!(left(&options), (2, 1));
    options.keep_bindings = true;
    assert_eq!(left(&options), (2, 2));
    options.entry_points = vec!["a".into()];
    assert_eq!(left(&options), (1, 2));
    options.entry_points = vec!["b".into()];
    assert_eq!(left(&options), (1, 1));
    options.entry_points = vec!["c".into()];
    let message = refusal(&module, |it| it.remove_dead_code(&options));
    assert_eq!(
        message,
        r#"no entry point is named "c"; there are ["a", "b"]"#
    );
}

#[test]
fn debug_information_keeps_nothing_alive_and_goes_with_its_subject() {
    let module = trimmed(&fixture("debug_info"));
    assert_eq!(module.functions().count(), 3);
    assert_eq!(count(&module, Opcode::String), 2);
    let names = extended(&module);
    assert_eq!(names.iter().filter(|&&it| it == "DebugFunction").count(), 3);
    assert!(!names.contains(&"DebugDeclare") && !names.contains(&"DebugLocalVariable"));
}
