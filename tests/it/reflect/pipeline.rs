//! Several stages together.

use super::{bind, function, module};
use spirv_ops::reflect::{DescriptorType, PipelineLayout, Problem, Reflection, Stages};
use std::collections::HashSet;

/// A stage that loads from or stores to `%it`, which is of the type `%held`.
fn stage(model: &str, class: &str, decorations: &str, held: &str) -> Reflection {
    let body = match class {
        "Output" => "%value = OpUndef %held\nOpStore %it %value",
        _ => "%value = OpLoad %held %it",
    };
    stage_doing(model, class, decorations, held, body)
}

fn stage_doing(model: &str, class: &str, decorations: &str, held: &str, body: &str) -> Reflection {
    let head = format!("OpEntryPoint {model} %main \"main\" %it\n{decorations}");
    let rest = format!(
        "%sampler = OpTypeSampler
         %floats = OpTypeStruct %f32 %f32
         %mixed = OpTypeStruct %f32 %u32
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

#[test]
fn a_varying_that_nothing_reads_need_only_be_declared() {
    let idle = |model, class, location| {
        let place = format!("OpDecorate %it Location {location}");
        stage_doing(model, class, &place, "OpTypeStruct %vec3", "")
    };
    let problems = |location| {
        merge(&[
            idle("Vertex", "Output", 0),
            idle("Fragment", "Input", location),
        ])
        .problems
    };
    assert_eq!(problems(0), []);
    assert!(matches!(problems(1)[..], [Problem::UnwrittenInput { .. }]));
}

#[test]
fn mismatches_are_found_in_every_location() {
    const FIRST: &str = "OpDecorate %it Location 0\n";
    let problems = |output, input| {
        merge(&[
            stage("Vertex", "Output", FIRST, output),
            stage("Fragment", "Input", FIRST, input),
        ])
        .problems
    };
    assert_eq!(
        problems("OpTypeArray %mixed %two", "OpTypeArray %mixed %two"),
        []
    );
    assert!(matches!(
        problems("OpTypeArray %floats %two", "OpTypeArray %mixed %two")[..],
        [Problem::InputMismatch { location: 1, .. }]
    ));
    assert!(matches!(
        problems("OpTypeStruct %dvec3", "OpTypeVector %f64 4")[..],
        [Problem::UnwrittenInput {
            location: 1,
            component: 2,
            ..
        }]
    ));
    let per_primitive = FIRST.to_owned() + "OpDecorate %it PerPrimitiveEXT";
    let from_mesh = |decorations| {
        let mesh = stage(
            "MeshEXT",
            "Output",
            &per_primitive,
            "OpTypeArray %floats %three",
        );
        merge(&[
            mesh,
            stage("Fragment", "Input", decorations, "OpTypeStruct %f32"),
        ])
        .problems
    };
    assert_eq!(from_mesh(&per_primitive), []);
    assert!(matches!(
        from_mesh(FIRST)[..],
        [Problem::PerPrimitiveMismatch { .. }]
    ));
}

#[test]
fn payloads_need_a_stage_that_provides_their_structure() {
    const FLOATS: &str = "OpTypeStruct %f32 %f32";
    let with = |model, class, held| stage(model, class, "", held);
    let misfits = |stages: &[Reflection]| {
        let problems = merge(stages).problems.into_iter();
        Vec::from_iter(problems.map(|it| match it {
            Problem::PayloadMismatch { entry, .. } => entry,
            other => panic!("{other}"),
        }))
    };
    let rays = [
        with("RayGenerationKHR", "RayPayloadKHR", FLOATS),
        with("MissKHR", "IncomingRayPayloadKHR", "OpTypeStruct %floats"),
        with("MissKHR", "IncomingRayPayloadKHR", "OpTypeStruct %mixed"),
        with("CallableKHR", "IncomingCallableDataKHR", FLOATS),
        with("ClosestHitKHR", "HitAttributeKHR", "OpTypeStruct %vec2"),
        with("AnyHitKHR", "HitAttributeKHR", FLOATS),
        with("IntersectionKHR", "HitAttributeKHR", FLOATS),
    ];
    assert_eq!(misfits(&rays), [2, 3]);
    assert_eq!(misfits(&rays[1..6]), [4]);

    const TASK: &str = "TaskPayloadWorkgroupEXT";
    let task = |held, body| stage_doing("TaskEXT", TASK, "", held, body);
    let emit = "OpEmitMeshTasksEXT %one %one %one %it\n%after = OpLabel";
    let mesh = with("MeshEXT", TASK, FLOATS);
    assert_eq!(mesh.entry_points[0].payloads[0].size, Some(8));
    assert_eq!(misfits(&[task(FLOATS, emit), mesh.clone()]), [0; 0]);
    assert_eq!(misfits(&[task(FLOATS, ""), mesh.clone()]), [1]);
    assert_eq!(misfits(&[task("OpTypeStruct %f32", emit), mesh]), [1]);
}

#[test]
fn a_layout_holds_what_is_listed_and_may_hold_what_is_declared() {
    let decorations = bind("it", 2);
    let using = |body| {
        stage_doing(
            "Fragment",
            "UniformConstant",
            &decorations,
            "OpTypeAccelerationStructureKHR",
            body,
        )
    };
    let listed = using("");
    assert_eq!(listed.entry_points[0].bindings, []);
    let traced = using(
        "%scene = OpLoad %held %it\nOpTraceRayKHR %scene %one %one %one %one %one %one %one %one %one %one",
    );
    let mut declared = listed.clone();
    declared.entry_points[0].listed_bindings.clear();
    assert_eq!(merge(&[declared.clone()]).bindings, []);

    let kept = PipelineLayout::with_declared([(&declared, &declared.entry_points[0])]);
    let layouts = [merge(&[listed]), merge(&[traced]), kept];
    assert_eq!(layouts[0].bindings.len(), 1);
    assert_eq!(HashSet::<_>::from_iter(&layouts).len(), 2);
    assert_eq!(
        HashSet::<_>::from_iter(layouts.iter().map(PipelineLayout::key)).len(),
        1
    );
}
