//! std140, std430 and scalar layout.

use super::{module, named};
use spirv_ops::{
    Module, Type,
    analysis::{
        Constants, LayoutError, LayoutRules, Layouts, MatrixOrder, Specialization, StructLayout,
    },
};

fn with_struct(head: &str, types: &str) -> (Module, Type) {
    let module = module(&format!("OpName %S \"S\"\n{head}"), types);
    let ty = module.ty(named(&module, "S")).unwrap();
    (module, ty)
}

fn lay_out(head: &str, types: &str, rules: LayoutRules) -> Result<StructLayout, LayoutError> {
    let (module, ty) = with_struct(head, types);
    Layouts::new(&module, rules).of_struct(ty)
}

#[test]
fn each_set_of_rules_places_members_as_glsl_does() {
    let types = "
        %floats = OpTypeArray %f32 %three
        %inner = OpTypeStruct %f64 %u8
        %inners = OpTypeArray %inner %two
        %tail = OpTypeRuntimeArray %vec3
        %S = OpTypeStruct %u16 %vec3 %f32 %floats %mat2x3 %mat2x3 %inner %u8 %inners %dvec3 %tail";
    let std140 = [0, 16, 28, 32, 80, 112, 160, 176, 192, 224, 256];
    let std430 = [0, 16, 28, 32, 48, 80, 104, 120, 128, 160, 192];
    let scalar = [0, 4, 16, 20, 32, 56, 80, 89, 96, 128, 152];
    for (rules, offsets, array_strides, matrix_strides) in [
        (LayoutRules::Std140, std140, [16, 16, 16], [16, 16]),
        (LayoutRules::Std430, std430, [4, 16, 16], [16, 8]),
        (LayoutRules::Scalar, scalar, [4, 16, 12], [12, 8]),
    ] {
        let found = lay_out("OpMemberDecorate %S 5 RowMajor", types, rules).unwrap();
        let members = || found.members.iter();
        assert_eq!(members().map(|it| it.offset).collect::<Vec<_>>(), offsets);
        assert!(
            members()
                .filter_map(|it| it.layout.array_stride)
                .eq(array_strides)
        );
        assert!(
            members()
                .filter_map(|it| it.layout.matrix_stride)
                .eq(matrix_strides)
        );
        assert!(found.layout.is_runtime_sized);
    }
}

#[test]
fn lengths_take_their_defaults_or_the_given_values() {
    let types = "
        %n = OpSpecConstant %u32 3
        %length = OpSpecConstantOp %u32 IAdd %n %one
        %S = OpTypeArray %vec2 %length";
    let (module, ty) = with_struct("OpDecorate %n SpecId 1", types);
    let constants = Constants::new(&module, &Specialization::new().with(1, 9u32)).unwrap();
    let mut layouts = Layouts::new(&module, LayoutRules::Std430);
    assert_eq!(layouts.of(ty, MatrixOrder::ColumnMajor).unwrap().size, 32);
    let mut layouts = layouts.with_constants(&constants);
    assert_eq!(layouts.of(ty, MatrixOrder::ColumnMajor).unwrap().size, 80);
    assert_eq!(layouts.of_struct(ty), Err(LayoutError::NotStruct(ty)));
}

#[test]
fn what_has_no_layout_says_why() {
    let error = |types| lay_out("", types, LayoutRules::Std430).unwrap_err();
    let opaque = "%sampler = OpTypeSampler\n%S = OpTypeStruct %sampler";
    assert!(matches!(error(opaque), LayoutError::Unsized(_)));
    assert!(matches!(
        error("%S = OpTypeStruct %S"),
        LayoutError::Unsized(_)
    ));
    let early = "%tail = OpTypeRuntimeArray %f32\n%S = OpTypeStruct %tail %f32";
    assert!(matches!(error(early), LayoutError::RuntimeArrayNotLast(_)));
    let empty = "%none = OpTypeArray %f32 %zero\n%S = OpTypeStruct %none";
    assert!(matches!(error(empty), LayoutError::Length(..)));
    let far = "%n = OpConstant %u32 0x40000000
               %many = OpTypeArray %f32 %n
               %S = OpTypeStruct %many %f32";
    assert!(matches!(error(far), LayoutError::Overflow(_)));
}
