//! Reflection, and the analyses of constants and layout that it stands on.

mod access;
mod bindings;
mod constants;
mod interface;
mod layout;
mod limits;
mod pipeline;
#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../../examples/reflected_pipeline.rs"]
mod reflected_pipeline;
mod stored;
mod uses;
mod validated;

use spirv_ops::{
    Id, Module,
    reflect::{Binding, Reflection},
};

const TYPES: &str = "
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %bool = OpTypeBool
    %u8 = OpTypeInt 8 0
    %i8 = OpTypeInt 8 1
    %u16 = OpTypeInt 16 0
    %u32 = OpTypeInt 32 0
    %i32 = OpTypeInt 32 1
    %u64 = OpTypeInt 64 0
    %i64 = OpTypeInt 64 1
    %f16 = OpTypeFloat 16
    %f32 = OpTypeFloat 32
    %f64 = OpTypeFloat 64
    %vec2 = OpTypeVector %f32 2
    %vec3 = OpTypeVector %f32 3
    %vec4 = OpTypeVector %f32 4
    %dvec3 = OpTypeVector %f64 3
    %uvec2 = OpTypeVector %u32 2
    %uvec3 = OpTypeVector %u32 3
    %mat2x3 = OpTypeMatrix %vec3 2
    %zero = OpConstant %u32 0
    %one = OpConstant %u32 1
    %two = OpConstant %u32 2
    %three = OpConstant %u32 3
    %true = OpConstantTrue %bool
";

/// A module of entry points and annotations, the usual types, and then the rest.
fn module(head: &str, rest: &str) -> Module {
    let text = format!("OpCapability Shader\nOpMemoryModel Logical GLSL450\n{head}{TYPES}{rest}");
    Module::from_assembly(&text).unwrap_or_else(|errors| panic!("{errors}"))
}

fn function(name: &str, body: &str) -> String {
    format!(
        "\n%{name} = OpFunction %void None %fn\n%{name}_start = OpLabel\n{body}\n\
         OpReturn\nOpFunctionEnd\n"
    )
}

/// Names a variable for its id, and binds it in set 0.
fn bind(name: &str, binding: u32) -> String {
    format!(
        "\nOpName %{name} \"{name}\"\nOpDecorate %{name} DescriptorSet 0\n\
         OpDecorate %{name} Binding {binding}\n"
    )
}

fn named(module: &Module, name: &str) -> Id {
    let mut ids = module.ops().filter_map(|op| op.result());
    ids.find(|&id| module.name(id).as_deref() == Some(name))
        .unwrap()
}

fn binding<'r>(reflection: &'r Reflection, name: &str) -> &'r Binding {
    let mut bindings = reflection.bindings.iter();
    bindings
        .find(|it| it.name.as_deref() == Some(name))
        .unwrap()
}

#[test]
#[ignore = "needs lavapipe"]
fn a_pipeline_made_from_reflection_alone_runs() {
    let results = reflected_pipeline::weigh(&[1, 2, 3, 4, 5], &[10, 100, 1000], 7);
    assert_eq!(results.unwrap(), [17, 207, 3007, 47, 507]);
}
