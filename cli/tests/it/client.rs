//! The `spirv-tools` crate, through which rust-gpu calls SPIRV-Tools, on our links.

use crate::run::Folder;
use spirv_tools::{
    TargetEnv,
    assembler::{self, Assembler, DisassembleOptions},
    opt::{self, Optimizer, Options, Passes},
    val::{self, Validator, ValidatorLimits, ValidatorOptions},
};
use std::{env, process::Command};

const VULKAN: Option<TargetEnv> = Some(TargetEnv::Vulkan_1_2);

/// Only the scalar layout allows the vector at offset 4.
pub const SCALAR_LAYOUT: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %buffer
    OpExecutionMode %main LocalSize 1 1 1
    OpName %main "main"
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpMemberDecorate %block 1 Offset 4
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %v4uint = OpTypeVector %uint 4
    %unused = OpConstant %uint 77
    %block = OpTypeStruct %uint %v4uint
    %pointer = OpTypePointer StorageBuffer %block
    %buffer = OpVariable %pointer StorageBuffer
    %main = OpFunction %void None %fn
    %entry = OpLabel
    OpReturn
    OpFunctionEnd"#;

/// The crate finds its tools in `PATH`, so this test runs itself again with only our links there.
#[test]
fn the_spirv_tools_crate_works_through_the_links() {
    const MARK: &str = "SPIRV_OPS_LINKS_ARE_IN_PATH";
    if env::var_os(MARK).is_some() {
        builds_a_shader();
        return gets_our_errors();
    }
    let folder = Folder::with_links();
    let again = Command::new(env::current_exe().unwrap())
        .arg("the_spirv_tools_crate_works_through_the_links")
        .env("PATH", folder.path("bin"))
        .env(MARK, "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&again.stdout);
    assert!(said.contains("ok. 1 passed"), "{said}");
}

fn relaxed() -> ValidatorOptions {
    ValidatorOptions {
        relax_struct_store: true,
        relax_logical_pointer: true,
        relax_block_layout: Some(true),
        uniform_buffer_standard_layout: true,
        scalar_block_layout: true,
        max_limits: vec![(ValidatorLimits::StructMembers, 2)],
        ..Default::default()
    }
}

fn builds_a_shader() {
    let assembler = assembler::create(VULKAN);
    let binary = assembler.assemble(SCALAR_LAYOUT, Default::default());
    let mut optimizer = opt::create(VULKAN);
    optimizer
        .register_performance_passes()
        .register_size_passes()
        .register_pass(Passes::AggressiveDCE)
        .register_pass(Passes::EliminateDeadConstant)
        .register_pass(Passes::StripDebugInfo);
    let options = Options {
        validator_options: Some(relaxed()),
        max_id_bound: Some(5_000_000),
        preserve_bindings: true,
        preserve_spec_constants: true,
    };
    let optimized = optimizer.optimize(binary.unwrap(), &mut |_| (), Some(options));
    let optimized = optimized.unwrap();
    let validator = val::create(VULKAN);
    validator.validate(&optimized, Some(relaxed())).unwrap();
    let text = assembler.disassemble(&optimized, DisassembleOptions::default());
    let text = text.unwrap().unwrap();
    assert!(
        text.contains("Version: 1.5") && text.contains("Binding 0"),
        "{text}"
    );
    assert!(!text.contains("77") && !text.contains("OpName"), "{text}");
}

fn gets_our_errors() {
    let assemble = |text| assembler::create(VULKAN).assemble(text, Default::default());
    let mistake = assemble("OpNop\n OpNpo").unwrap_err().diagnostic.unwrap();
    assert_eq!(
        mistake.message,
        "error: 2: 2: unknown instruction `OpNpo`; did you mean `OpNop`?"
    );

    let binary = assemble(SCALAR_LAYOUT).unwrap();
    let module = spirv_ops::deserialize(binary.as_bytes()).unwrap();
    let rules = spirv_ops::analysis::Environment::VULKAN_1_2.into();
    let finding = &module.verify_with(&rules).unwrap_err()[0];
    let mut optimizer = opt::create(VULKAN);
    for error in [
        val::create(VULKAN).validate(&binary, None).unwrap_err(),
        optimizer.optimize(&binary, &mut |_| (), None).unwrap_err(),
    ] {
        let diagnostic = error.diagnostic.unwrap();
        assert_eq!(diagnostic.message, finding.message());
        assert!(diagnostic.notes.contains(finding.rule().id()));
        let op = module.ops().nth(diagnostic.index - 1).unwrap();
        assert_eq!(Some(op.handle()), finding.op());
    }

    optimizer.register_pass(Passes::LoopUnswitch);
    let refusal = optimizer.optimize(&binary, &mut |_| (), None).unwrap_err();
    let message = refusal.diagnostic.unwrap().message;
    assert!(message.contains("has no --loop-unswitch"), "{message}");
}
