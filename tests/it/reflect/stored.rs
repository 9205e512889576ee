//! Answers that are compared, and stored.

use super::{module, uses::with_heaps};
use spirv_ops::{
    Module,
    analysis::Specialization,
    reflect::{Cause, PipelineLayout, Reflection},
};

const STAGES: &str = include_str!("../../fixtures/reflect/stages.spvasm");

fn with_constants() -> Module {
    let head = "
        OpName %named \"named\"
        OpDecorate %first SpecId 0
        OpDecorate %named SpecId 0
        OpDecorate %nan SpecId 1
        OpDecorate %small SpecId 2
        OpDecorate %truth SpecId 3
        OpDecorate %wide SpecId 3";
    let constants = "
        %first = OpSpecConstant %u32 1
        %named = OpSpecConstant %u32 64
        %nan = OpSpecConstant %f32 !0x7fc00001
        %small = OpSpecConstant %i8 -2
        %truth = OpSpecConstantTrue %bool
        %wide = OpSpecConstant %f64 0.1";
    module(head, constants)
}

fn assert_is_kept(reflection: &Reflection) {
    let text = serde_json::to_string(reflection).unwrap();
    let again: Reflection = serde_json::from_str(&text).unwrap();
    assert_eq!(again, *reflection);
    assert_eq!(serde_json::to_string(&again).unwrap(), text);
    let layout = PipelineLayout::new(again.entry_points.iter().map(|it| (&again, it)));
    let text = serde_json::to_string(&layout).unwrap();
    assert_eq!(
        serde_json::from_str::<PipelineLayout>(&text).unwrap(),
        layout
    );
}

#[test]
fn each_spec_id_is_one_map_entry() {
    let reflection = with_constants()
        .reflect_with(&Specialization::new().with(0, 7u32))
        .unwrap();
    let constants = &reflection.spec_constants;
    let expected: [&[u8]; 4] = [
        &7u32.to_ne_bytes(),
        &0x7fc0_0001u32.to_ne_bytes(),
        &[254],
        &1u32.to_ne_bytes(),
    ];
    assert_eq!(
        Vec::from_iter(constants.iter().map(|it| it.bytes())),
        expected
    );
    assert_eq!(
        (constants[0].name.as_deref(), constants[0].others.len()),
        (Some("named"), 1)
    );
    assert_eq!(*reflection.warnings[0].cause(), Cause::SpecSizesDiffer(3));
}

#[test]
fn equal_modules_give_equal_answers_that_can_be_stored() {
    let stages = || Module::from_assembly(STAGES).unwrap();
    let weigh =
        || spirv_ops::deserialize(include_bytes!("../../../examples/shaders/weigh.spv")).unwrap();
    for make in [with_constants, with_heaps, stages, weigh] {
        let reflection = make().reflect().unwrap();
        assert_eq!(reflection, make().reflect().unwrap());
        assert_is_kept(&reflection);
    }
    let renamed = Module::from_assembly(&STAGES.replace("\"shade\"", "\"tone\"")).unwrap();
    assert_ne!(renamed.reflect(), stages().reflect());
}

#[test]
fn a_stored_handle_is_of_no_module() {
    let module = Module::from_assembly(STAGES).unwrap();
    let reflection = module.reflect().unwrap();
    let stored: Reflection = serde_json::from_value(serde_json::json!(reflection)).unwrap();
    assert!(module.op(reflection.entry_points[0].op).is_ok());
    assert!(module.op(stored.entry_points[0].op).is_err());
}

#[test]
#[ignore = "needs the shared corpus"]
fn the_answers_for_the_corpus_can_be_stored() {
    let modules = crate::modules::corpus().into_iter();
    let answers =
        modules.filter_map(|(_, bytes)| spirv_ops::deserialize(&bytes).ok()?.reflect().ok());
    assert!(answers.step_by(3).inspect(assert_is_kept).count() > 300);
}
