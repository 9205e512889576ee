//! Inputs and outputs.

use super::{function, module};
use ash::vk;
use spirv_ops::{
    reflect::{EntryPoint, InterfaceVariable},
    spec::BuiltIn,
};

/// An entry point with the one variable `%it`, of the type `%held`.
fn entry(model: &str, class: &str, decorations: &str, types: &str) -> EntryPoint {
    let head = format!("OpEntryPoint {model} %main \"main\" %it\n{decorations}");
    let rest = format!(
        "{types}\n%pointer = OpTypePointer {class} %held\n%it = OpVariable %pointer {class}{}",
        function("main", "")
    );
    module(&head, &rest)
        .reflect()
        .unwrap()
        .entry_points
        .remove(0)
}

fn variable(model: &str, class: &str, decorations: &str, types: &str) -> InterfaceVariable {
    let entry = entry(model, class, decorations, types);
    entry
        .inputs
        .into_iter()
        .chain(entry.outputs)
        .next()
        .unwrap()
}

#[test]
fn only_some_stages_have_an_array_for_each_vertex() {
    let patch = "OpDecorate %it Patch";
    for (model, class, decoration, is_arrayed) in [
        ("Vertex", "Input", "", false),
        ("TessellationControl", "Input", "", true),
        ("TessellationControl", "Output", "", true),
        ("TessellationControl", "Output", patch, false),
        (
            "TessellationControl",
            "Output",
            "OpDecorate %it BuiltIn TessLevelOuter",
            false,
        ),
        ("TessellationEvaluation", "Input", "", true),
        ("TessellationEvaluation", "Output", "", false),
        ("Geometry", "Input", "", true),
        ("Geometry", "Output", "", false),
        ("MeshEXT", "Output", "", true),
        ("Fragment", "Input", "", false),
        ("Fragment", "Input", "OpDecorate %it PerVertexKHR", true),
    ] {
        let decorations = format!("OpDecorate %it Location 1\n{decoration}");
        let found = variable(
            model,
            class,
            &decorations,
            "%held = OpTypeArray %vec4 %three",
        );
        let expected = if is_arrayed { (Some(3), 1) } else { (None, 3) };
        let vertices = found.per_vertex.and_then(|it| it.length);
        assert_eq!(
            (vertices, found.location_count),
            expected,
            "{model} {class} {decoration}"
        );
    }
}

#[test]
fn members_follow_each_other_from_the_last_location_given() {
    let decorations = r#"
        OpDecorate %held Block
        OpMemberDecorate %held 0 Location 4
        OpMemberDecorate %held 3 Location 2
        OpMemberDecorate %held 3 Component 2
        OpMemberDecorateString %held 3 UserSemantic "TEXCOORD0"
        OpMemberDecorate %held 4 BuiltIn Position"#;
    let types = "%held = OpTypeStruct %dvec3 %mat2x3 %f16 %vec2 %vec4";
    let block = variable("Vertex", "Output", decorations, types);
    let places = block
        .members
        .iter()
        .map(|it| (it.location, it.location_count, it.component));
    let expected = [
        (Some(4), 2, 0),
        (Some(6), 2, 0),
        (Some(8), 1, 0),
        (Some(2), 1, 2),
        (None, 0, 0),
    ];
    assert_eq!(places.collect::<Vec<_>>(), expected);
    assert_eq!(block.location, Some(2));
    assert_eq!(block.members[3].semantic.as_deref(), Some("TEXCOORD0"));
    assert_eq!(block.members[4].built_in, Some(BuiltIn::Position));
}

#[test]
fn vertex_attributes_spell_out_matrices_arrays_and_structs() {
    let types = "%inner = OpTypeStruct %dvec3 %mat2x3 %i8\n%held = OpTypeArray %inner %two";
    let entry = entry("Vertex", "Input", "OpDecorate %it Location 3", types);
    let attributes = entry.vertex_attributes();
    let found = attributes.map(|it| (it.location, vk::Format::from_raw(it.format.as_raw())));
    let element = |first| {
        [
            (first, vk::Format::R64G64B64_SFLOAT),
            (first + 2, vk::Format::R32G32B32_SFLOAT),
            (first + 3, vk::Format::R32G32B32_SFLOAT),
            (first + 4, vk::Format::R8_SINT),
        ]
    };
    assert_eq!(found.collect::<Vec<_>>(), [element(3), element(8)].concat());
}

#[test]
fn stages_have_vulkans_bits() {
    use vk::ShaderStageFlags as Vk;
    for (model, expected) in [
        ("Vertex", Vk::VERTEX),
        ("TessellationControl", Vk::TESSELLATION_CONTROL),
        ("TessellationEvaluation", Vk::TESSELLATION_EVALUATION),
        ("Geometry", Vk::GEOMETRY),
        ("Fragment", Vk::FRAGMENT),
        ("GLCompute", Vk::COMPUTE),
        ("TaskEXT", Vk::TASK_EXT),
        ("MeshNV", Vk::MESH_NV),
        ("RayGenerationKHR", Vk::RAYGEN_KHR),
        ("AnyHitKHR", Vk::ANY_HIT_KHR),
        ("ClosestHitKHR", Vk::CLOSEST_HIT_KHR),
        ("MissKHR", Vk::MISS_KHR),
        ("IntersectionKHR", Vk::INTERSECTION_KHR),
        ("CallableKHR", Vk::CALLABLE_KHR),
        ("Kernel", Vk::empty()),
    ] {
        let stage = entry(model, "Input", "", "%held = OpTypeStruct").stage;
        assert_eq!(stage.as_raw(), expected.as_raw(), "{model}");
    }
}

#[test]
fn inputs_that_share_a_location_give_one_attribute() {
    use vk::Format as F;
    for (inputs, expected) in [
        (
            &[("vec2", 0, 2), ("vec2", 0, 0)][..],
            &[(0, F::R32G32B32A32_SFLOAT)][..],
        ),
        (
            &[("u32", 4, 2), ("f32", 1, 0)],
            &[(1, F::R32_SFLOAT), (4, F::R32G32B32_UINT)],
        ),
        (&[("f64", 0, 2)], &[(0, F::R64G64_SFLOAT)]),
        (
            &[("dvec3", 0, 0), ("f64", 1, 2)],
            &[(0, F::R64G64B64A64_SFLOAT)],
        ),
        (
            &[("mat2x3", 0, 0), ("f32", 1, 3)],
            &[(0, F::R32G32B32_SFLOAT), (1, F::R32G32B32A32_SFLOAT)],
        ),
    ] {
        let mut head = String::from("OpEntryPoint Vertex %main \"main\"");
        head.extend((0..inputs.len()).map(|at| format!(" %in{at}")));
        let mut rest = String::new();
        for (at, (ty, location, component)) in inputs.iter().enumerate() {
            head += &format!("\nOpDecorate %in{at} Location {location}");
            head += &format!("\nOpDecorate %in{at} Component {component}");
            rest += &format!(
                "%to{at} = OpTypePointer Input %{ty}\n%in{at} = OpVariable %to{at} Input\n"
            );
        }
        let reflection = module(&head, &(rest + &function("main", "")))
            .reflect()
            .unwrap();
        let found = reflection.entry_points[0].vertex_attributes();
        let found = found.map(|it| (it.location, F::from_raw(it.format.as_raw())));
        assert_eq!(Vec::from_iter(found), expected);
    }
}

#[test]
fn each_member_has_its_own_access() {
    let rest = "%inner = OpTypeStruct %u32 %u32
        %block = OpTypeStruct %u32 %inner %u32
        %to_block = OpTypePointer Output %block
        %to_u32 = OpTypePointer Output %u32
        %it = OpVariable %to_block Output";
    let body = "%p = OpAccessChain %to_u32 %it %one %one\nOpStore %p %one";
    let head = "OpEntryPoint Vertex %main \"main\" %it";
    let reflection = module(head, &(rest.to_owned() + &function("main", body)))
        .reflect()
        .unwrap();
    let block = &reflection.entry_points[0].outputs[0];
    let written =
        |it: &InterfaceVariable| Vec::from_iter(it.members.iter().map(|it| it.access.write));
    assert!(block.access.write);
    assert_eq!(written(block), [false, true, false]);
    assert_eq!(written(&block.members[1]), [false, true]);
}

#[test]
fn an_array_for_each_primitive_is_not_for_each_vertex() {
    let types = "%block = OpTypeStruct %u32\n%held = OpTypeArray %block %three";
    for decoration in [
        "OpDecorate %it PerPrimitiveEXT",
        "OpMemberDecorate %block 0 PerPrimitiveEXT",
        "OpDecorate %it BuiltIn PrimitivePointIndicesEXT",
    ] {
        let found = variable("MeshEXT", "Output", decoration, types);
        assert_eq!(found.per_primitive.unwrap().length, Some(3));
        assert!(found.is_per_primitive && found.per_vertex.is_none());
    }
}

#[test]
fn workgroup_memory_is_that_of_the_worst_order() {
    for (types, expected) in [
        (&["vec4", "f32"][..], 32),
        (&["vec4", "vec4", "f32", "f32"], 64),
        (&["vec3", "f32"], 28),
        (&["dvec3", "vec2", "u8"], 64),
        (&["u32", "u32"], 8),
    ] {
        let mut head = String::from("OpEntryPoint GLCompute %main \"main\"");
        let mut rest = String::new();
        for (at, ty) in types.iter().enumerate() {
            head += &format!(" %it{at}");
            rest += &format!(
                "%to{at} = OpTypePointer Workgroup %{ty}\n%it{at} = OpVariable %to{at} Workgroup\n"
            );
        }
        let reflection = module(&head, &(rest + &function("main", "")))
            .reflect()
            .unwrap();
        assert_eq!(
            reflection.entry_points[0].workgroup_memory,
            Some(expected),
            "{types:?}"
        );
    }
}
