//! Several stages together.

use super::{bind, function, module};
use spirv_ops::reflect::{DescriptorType, PipelineLayout, Problem, Reflection, Stages};

/// A stage that loads from or stores to `%it`, which is of the type `%held`.
fn stage(model: &str, class: &str, decorations: &str, held: &str) -> Reflection {
    let head = format!("OpEntryPoint {model} %main \"main\" %it\n{decorations}");
    let body = match class {
        "Output" => "%value = OpUndef %held\nOpStore %it %value",
        _ => "%value = OpLoad %held %it",
    };
    let rest = format!(
        "%sampler = OpTypeSampler
         %held = {held}
         %pointer = OpTypePointer {class} %held
         %it = OpVariable %pointer {class}{}",
        function("main", body)
    );
    module(&head, &rest).reflect().unwrap()
}

fn merge(stages: &[Reflection]) -> PipelineLayout {
    PipelineLayout::new(stages.iter().map(|it| (it, &it.entry_points[0])))
}

#[test]
fn bindings_merge_unless_no_descriptor_serves_both() {
    let using = |model, held| stage(model, "UniformConstant", &bind("it", 2), held);
    let samplers = using("Vertex", "OpTypeArray %sampler %three");
    let texture = using("Fragment", "OpTypeImage %f32 2D 0 0 0 1 Unknown");
    let storage = using("Fragment", "OpTypeImage %f32 2D 0 0 0 2 R32f");
    let layout = merge(&[samplers.clone(), texture]);
    let [merged] = layout.set(0) else { panic!() };
    assert_eq!(merged.descriptor_type, DescriptorType::CombinedImageSampler);
    assert_eq!(
        (merged.count, merged.stages),
        (Some(3), Stages::VERTEX | Stages::FRAGMENT)
    );
    assert_eq!((layout.set_count(), layout.problems.len()), (1, 0));
    assert_eq!(
        merge(&[samplers, storage]).problems[0].to_string(),
        "set 0, binding 2 has conflicting types: sampler in vertex, and storage_image in fragment"
    );
}

#[test]
fn stages_with_the_same_push_constants_share_a_range() {
    let pushing = |model, offset| {
        let layout = format!("OpDecorate %held Block\nOpMemberDecorate %held 0 Offset {offset}");
        stage(model, "PushConstant", &layout, "OpTypeStruct %u16")
    };
    let layout = merge(&[
        pushing("Fragment", 18),
        pushing("Vertex", 0),
        pushing("Geometry", 0),
    ]);
    let ranges = layout
        .push_constant_ranges
        .iter()
        .map(|it| (it.stages, it.offset, it.size));
    assert!(ranges.eq([
        (Stages::VERTEX | Stages::GEOMETRY, 0, 4),
        (Stages::FRAGMENT, 16, 4)
    ]));
}

#[test]
fn each_component_of_an_input_must_be_written_with_its_type() {
    let at = |location: u32| format!("OpDecorate %it Location {location}\n");
    let vertex = stage("Vertex", "Output", &at(1), "OpTypeArray %vec3 %two");
    let problems = |model, place: &str, held| {
        merge(&[stage(model, "Input", place, held), vertex.clone()]).problems
    };
    assert_eq!(problems("Fragment", &at(2), "OpTypeStruct %vec2"), []);
    assert_eq!(problems("Geometry", &at(2), "OpTypeArray %vec3 %three"), []);
    let last = at(1) + "OpDecorate %it Component 3";
    assert!(matches!(
        problems("Fragment", &last, "OpTypeArray %f32 %one")[..],
        [Problem::UnwrittenInput {
            location: 1,
            component: 3,
            ..
        }]
    ));
    assert!(matches!(
        problems("Fragment", &at(1), "OpTypeArray %vec3 %three")[..],
        [Problem::UnwrittenInput { location: 3, .. }]
    ));
    assert!(matches!(
        problems("Fragment", &at(2), "OpTypeStruct %u32")[..],
        [Problem::InputMismatch { location: 2, .. }]
    ));
    assert!(matches!(
        problems("Vertex", &at(0), "OpTypeStruct %u32")[..],
        [Problem::RepeatedStage { .. }]
    ));
}

#[test]
fn an_output_that_is_never_stored_to_is_not_written() {
    let head = "OpEntryPoint Vertex %main \"main\" %it\nOpDecorate %it Location 0";
    let rest = "%pointer = OpTypePointer Output %f32\n%it = OpVariable %pointer Output";
    let fragment = stage(
        "Fragment",
        "Input",
        "OpDecorate %it Location 0",
        "OpTypeStruct %f32",
    );
    let problems = |body| {
        let vertex = module(head, &(rest.to_owned() + &function("main", body)));
        merge(&[vertex.reflect().unwrap(), fragment.clone()])
            .problems
            .len()
    };
    assert_eq!(problems(""), 1);
    assert_eq!(problems("%value = OpUndef %f32\nOpStore %it %value"), 0);
}
