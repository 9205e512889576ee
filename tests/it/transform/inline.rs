//! Inlining. The random programs cover returns, loop headers and continue constructs.

use super::{after, count, extended, fixture, refusal, shader, valid};
use spirv_ops::{Module, op, passes::InlineOptions, spec::Opcode};
use std::fmt::Write;

fn inlined(module: &Module) -> Module {
    after(module, |it| it.inline_calls(&InlineOptions::default()))
}

/// Functions that each call the one before so many times, and `%main`, which calls the last.
fn chain(length: usize, calls: usize, control: &str) -> Module {
    let mut text = String::new();
    for at in 0..length {
        writeln!(text, "%f{at} = OpFunction %uint {control} %unary").unwrap();
        writeln!(text, "%x{at} = OpFunctionParameter %uint\n%b{at} = OpLabel").unwrap();
        writeln!(text, "%y{at}_0 = OpIAdd %uint %x{at} %one").unwrap();
        let calls = if at == 0 { 0 } else { calls };
        for call in 0..calls {
            let result = format!("%y{at}_{}", call + 1);
            writeln!(
                text,
                "{result} = OpFunctionCall %uint %f{} %y{at}_{call}",
                at - 1
            )
            .unwrap();
        }
        writeln!(text, "OpReturnValue %y{at}_{calls}\nOpFunctionEnd").unwrap();
    }
    writeln!(text, "%main = OpFunction %void None %fn\n%entry = OpLabel").unwrap();
    writeln!(text, "%r = OpFunctionCall %uint %f{} %one", length - 1).unwrap();
    shader("", &(text + "OpReturn\nOpFunctionEnd"))
}

#[test]
fn a_chain_of_calls_becomes_one_block() {
    let module = inlined(&chain(300, 1, "None"));
    let counts = [
        Opcode::Function,
        Opcode::Label,
        Opcode::IAdd,
        Opcode::CopyObject,
    ];
    assert_eq!(counts.map(|it| count(&module, it)), [1, 1, 300, 0]);
}

#[test]
fn dont_inline_is_honoured() {
    let module = chain(3, 1, "DontInline");
    assert_eq!(inlined(&module).serialize(), module.serialize());
}

#[test]
fn growth_past_the_limit_is_refused() {
    assert_eq!(count(&inlined(&chain(5, 2, "None")), Opcode::IAdd), 31);
    let message = refusal(&chain(80, 2, "None"), |it| {
        it.inline_calls(&Default::default())
    });
    assert!(message.contains("above the limit of 4000000"), "{message}");
}

#[test]
fn the_names_of_copies_count_as_growth() {
    let mut module = chain(3, 2, "None");
    let options = InlineOptions {
        max_growth: 1000,
        ..Default::default()
    };
    after(&module, |it| it.inline_calls(&options));
    let sum = module.ops_of::<op::IAdd>().next().unwrap().result();
    module.set_name(sum, &*"x".repeat(2000)).unwrap();
    let message = refusal(&module, |it| it.inline_calls(&options));
    assert!(
        message.ends_with("words, above the limit of 1000"),
        "{message}"
    );
}

#[test]
fn a_discard_stays_out_of_a_continue_construct() {
    let module = inlined(&fixture("inline_kill_continue"));
    let callees = module
        .ops_of::<op::FunctionCall>()
        .map(|it| module.name(it.function()));
    assert_eq!(callees.collect::<Vec<_>>(), [Some("give_up".into())]);
}

#[test]
fn scopes_say_where_they_were_inlined() {
    let module = inlined(&fixture("debug_info"));
    let line = |id| {
        module
            .constant(module.value(id).unwrap())
            .unwrap()
            .to_int::<u32>()
    };
    let operand = |id, name: &str| {
        module
            .op(id)
            .unwrap()
            .operands()
            .find(|it| it.name() == name)?
            .id()
    };
    let lines = |scope| {
        let chain =
            std::iter::successors(operand(scope, "inlined_at"), |&at| operand(at, "inlined"));
        chain
            .map(|at| line(operand(at, "line").unwrap()).unwrap())
            .collect::<Vec<_>>()
    };
    let is_scope = |op: &spirv_ops::OpRef| {
        op.extended_info()
            .is_some_and(|it| it.name() == "DebugScope")
    };
    let scopes: Vec<_> = module
        .ops()
        .filter(is_scope)
        .map(|op| lines(op.result().unwrap()))
        .collect();
    assert_eq!(scopes, [vec![], vec![10], vec![20, 10], vec![10], vec![]]);
    let definitions = extended(&module)
        .into_iter()
        .filter(|&it| it == "DebugFunctionDefinition");
    assert_eq!(definitions.count(), 2);
}

#[test]
fn kernels_keep_recursion_and_copy_what_is_passed_by_value() {
    let module = inlined(&valid(
        r#"OpCapability Kernel
        OpCapability Addresses
        OpMemoryModel Physical32 OpenCL
        OpEntryPoint Kernel %main "main"
        OpDecorate %p FuncParamAttr ByVal
        %void = OpTypeVoid
        %bool = OpTypeBool
        %yes = OpConstantTrue %bool
        %uint = OpTypeInt 32 0
        %one = OpConstant %uint 1
        %local = OpTypePointer Function %uint
        %fn = OpTypeFunction %void
        %taking = OpTypeFunction %uint %local
        %again = OpFunction %void None %fn
        %a0 = OpLabel
        %a1 = OpFunctionCall %void %again
        OpReturn
        OpFunctionEnd
        %f = OpFunction %uint None %taking
        %p = OpFunctionParameter %local
        %f0 = OpLabel
        OpBranchConditional %yes %f1 %f2
        %f1 = OpLabel
        OpStore %p %one
        OpReturnValue %one
        %f2 = OpLabel
        %x = OpLoad %uint %p
        %y = OpFunctionCall %void %again
        OpReturnValue %x
        OpFunctionEnd
        %main = OpFunction %void None %fn
        %m0 = OpLabel
        %v = OpVariable %local Function
        %r = OpFunctionCall %uint %f %v
        OpReturn
        OpFunctionEnd"#,
    ));
    let counts = [
        Opcode::FunctionCall,
        Opcode::CopyMemory,
        Opcode::Phi,
        Opcode::LoopMerge,
    ];
    assert_eq!(counts.map(|it| count(&module, it)), [2, 1, 1, 0]);
}

#[test]
fn a_sampled_image_stays_in_the_block_of_its_users() {
    let module = inlined(&valid(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %texture %sampler
        OpExecutionMode %main OriginUpperLeft
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %float = OpTypeFloat 32
        %vec4 = OpTypeVector %float 4
        %origin = OpConstantNull %vec4
        %image = OpTypeImage %float 2D 0 0 0 1 Unknown
        %filter = OpTypeSampler
        %both = OpTypeSampledImage %image
        %image_pointer = OpTypePointer UniformConstant %image
        %filter_pointer = OpTypePointer UniformConstant %filter
        %texture = OpVariable %image_pointer UniformConstant
        %sampler = OpVariable %filter_pointer UniformConstant
        %taking = OpTypeFunction %vec4 %image %filter
        %f = OpFunction %vec4 None %taking
        %given_image = OpFunctionParameter %image
        %given_filter = OpFunctionParameter %filter
        %f0 = OpLabel
        OpBranch %f1
        %f1 = OpLabel
        %given = OpSampledImage %both %given_image %given_filter
        %inner = OpImageSampleImplicitLod %vec4 %given %origin
        OpReturnValue %inner
        OpFunctionEnd
        %main = OpFunction %void None %fn
        %m0 = OpLabel
        %t = OpLoad %image %texture
        %s = OpLoad %filter %sampler
        %ts = OpSampledImage %both %t %s
        %r = OpFunctionCall %vec4 %f %t %s
        %outer = OpImageSampleImplicitLod %vec4 %ts %r
        OpReturn
        OpFunctionEnd"#,
    ));
    for sample in module.ops_of::<op::ImageSampleImplicitLod>() {
        let block = |op: spirv_ops::OpRef| op.parent_block().unwrap().id();
        assert_eq!(
            block(module.op(sample.sampled_image()).unwrap()),
            block(*sample)
        );
    }
}
