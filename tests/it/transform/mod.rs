//! The structural primitives, and the passes that are written with them.

mod copy;
mod dce;
mod files;
mod inline;
mod link;
mod primitives;
mod programs;
mod random;
mod specialize;

use crate::modules;
use spirv_ops::{
    Module,
    analysis::Environment,
    passes::{PassError, SpecializeOptions},
    spec::Opcode,
    verify::Options,
};

/// A compute shader with these annotations, globals and functions. It must define `%main`.
fn shader(annotations: &str, rest: &str) -> Module {
    valid(&format!(
        "OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main \"main\" %out
        OpExecutionMode %main LocalSize 1 1 1
        {annotations}
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %out DescriptorSet 0
        OpDecorate %out Binding 0
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %one = OpConstant %uint 1
        %unary = OpTypeFunction %uint %uint
        %local = OpTypePointer Function %uint
        %block = OpTypeStruct %uint
        %block_pointer = OpTypePointer StorageBuffer %block
        %slot = OpTypePointer StorageBuffer %uint
        %out = OpVariable %block_pointer StorageBuffer
        {rest}"
    ))
}

#[track_caller]
fn valid(text: &str) -> Module {
    let module = modules::module(text);
    assert_valid(&module);
    module
}

#[track_caller]
fn assert_valid(module: &Module) {
    let reread = spirv_ops::deserialize(&module.serialize().unwrap()).unwrap();
    if let Err(findings) = reread.verify() {
        panic!("{findings}\n{}", modules::lines(module).join("\n"));
    }
}

/// What a pass makes of a module, which must be valid and at rest.
#[track_caller]
fn after(module: &Module, pass: impl Fn(&mut Module) -> Result<(), PassError>) -> Module {
    let mut module = module.clone();
    pass(&mut module).unwrap_or_else(|error| panic!("{error}"));
    assert_valid(&module);
    let mut again = spirv_ops::deserialize(&module.serialize().unwrap()).unwrap();
    pass(&mut again).unwrap();
    assert_eq!(modules::lines(&again), modules::lines(&module));
    module
}

/// Specializes with those of the values that the module still has a constant for.
fn specialize(module: &mut Module, options: &SpecializeOptions) -> Result<(), PassError> {
    let values = options.values.values().filter(|it| it.is_for(module));
    module.specialize(&SpecializeOptions {
        values: values.cloned().collect(),
        ..options.clone()
    })
}

/// Why a pass refuses a module, which it must leave as it was.
#[track_caller]
fn refusal(module: &Module, pass: impl Fn(&mut Module) -> Result<(), PassError>) -> String {
    let mut edited = module.clone();
    let error = pass(&mut edited).unwrap_err();
    assert_eq!(edited.serialize(), module.serialize());
    error.to_string()
}

fn count(module: &Module, opcode: Opcode) -> usize {
    module.ops().filter(|op| op.opcode() == opcode).count()
}

/// The names of the extended ops, in order.
fn extended(module: &Module) -> Vec<&'static str> {
    let ops = module.ops().filter_map(|op| op.extended_info());
    ops.map(|info| info.name()).collect()
}

fn fixture(name: &str) -> Module {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/transform");
    let text = std::fs::read_to_string(format!("{folder}/{name}.spvasm")).unwrap();
    valid(&text)
}

#[test]
fn passes_refuse_invalid_and_opaque_modules_and_leave_them() {
    type Pass = fn(&mut Module) -> Result<(), PassError>;
    let passes: [Pass; 6] = [
        |module| module.optimize(&Default::default()),
        |module| module.fold(&Default::default()),
        |module| module.remove_dead_code(&Default::default()),
        |module| module.inline_calls(&Default::default()),
        |module| module.specialize(&Default::default()),
        |module| Module::link(&[module], &Default::default()).map(drop),
    ];
    let invalid = modules::module(&modules::SHADER.replace("OpFSub %6", "OpFSub %7"));
    let mut words = modules::words(modules::SHADER);
    words.extend([2 << 16 | 60_000, 10]);
    let opaque = spirv_ops::deserialize_words(&words).unwrap();
    for pass in passes {
        assert!(refusal(&invalid, pass).contains("the module is not valid"));
        assert!(refusal(&opaque, pass).contains("must understand every id"));
    }
}

#[test]
fn a_pass_takes_any_layout_unless_a_client_is_named() {
    let module = modules::module(
        "OpCapability Shader
        OpCapability PhysicalStorageBufferAddresses
        OpMemoryModel PhysicalStorageBuffer64 GLSL450
        OpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %points ArrayStride 12
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %float = OpTypeFloat 32
        %vec3 = OpTypeVector %float 3
        %points = OpTypeRuntimeArray %vec3
        %block = OpTypeStruct %points
        %address = OpTypePointer PhysicalStorageBuffer %block
        %point = OpTypePointer PhysicalStorageBuffer %vec3
        %start = OpUndef %address
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %first = OpAccessChain %point %start %zero %zero
        %value = OpLoad %vec3 %first Aligned 4
        OpReturn
        OpFunctionEnd",
    );
    let run = |verify| module.clone().run_verified(&verify, |_| Ok(()));
    let mut vulkan = Options::from(Environment::VULKAN_1_3);
    run(Options::default()).unwrap();
    assert!(matches!(
        run(vulkan.clone()),
        Err(PassError::InvalidInput(_))
    ));
    vulkan.scalar_block_layout = true;
    run(vulkan).unwrap();
}
