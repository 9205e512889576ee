//! Descriptors, blocks, push constants and workgroups.

use super::{bind, binding, function, module};
use ash::vk;
use spirv_ops::{
    Module,
    analysis::{MatrixOrder, Specialization},
    reflect::{DescriptorType, Format, Reflection, Shape},
    spec::{Decoration, ImageFormat},
};

const SPEC_SIZED: &str = include_str!("../../fixtures/reflect/reflect_spec_sized.spvasm");

fn spec_sized(bones: u32) -> Result<Reflection, String> {
    let module = Module::from_assembly(SPEC_SIZED).unwrap();
    let reflection = module.reflect_with(&Specialization::new().with(4, bones));
    reflection.map_err(|error| error.to_string())
}

#[test]
fn a_size_follows_its_specialization_constant() {
    let defaults = Module::from_assembly(SPEC_SIZED)
        .unwrap()
        .reflect()
        .unwrap();
    assert_eq!(defaults.bindings[0].size, Some(112));
    let given = spec_sized(5).unwrap();
    assert_eq!(given.bindings[0].size, Some(176));
    let constant = &given.spec_constants[0];
    assert_eq!((constant.spec_id, constant.size()), (4, 4));
    assert_eq!(
        [&constant.default, &constant.value].map(|it| it.to_int()),
        [Some(3), Some(5)]
    );
    assert!(spec_sized(0).unwrap_err().contains("has no length"));
}

#[test]
fn sizes_and_counts_that_overflow_or_divide_by_zero_are_errors() {
    let reflect = |lengths: &str, class: &str, held: &str| {
        let head = bind("it", 0)
            + "OpDecorate %inner ArrayStride 16
               OpDecorate %outer ArrayStride 4096
               OpDecorate %block Block
               OpMemberDecorate %block 0 Offset 0";
        let rest = format!(
            "%length = {lengths}
             %inner = OpTypeArray %vec4 %length
             %outer = OpTypeArray %inner %length
             %block = OpTypeStruct %outer
             %sampler = OpTypeSampler
             %row = OpTypeArray %sampler %length
             %samplers = OpTypeArray %row %length
             %pointer = OpTypePointer {class} {held}
             %it = OpVariable %pointer {class}"
        );
        module(&head, &rest).reflect().unwrap_err().to_string()
    };
    let error = reflect("OpSpecConstantOp %u32 UDiv %one %zero", "Uniform", "%block");
    assert!(
        error.contains("\"it\"") && error.ends_with("divides by zero"),
        "{error}"
    );
    let error = reflect("OpConstant %u64 0x10000000000000", "Uniform", "%block");
    assert!(error.ends_with("overflows"), "{error}");
    let error = reflect("OpConstant %u32 0x100000", "PushConstant", "%block");
    assert!(
        error.ends_with("the size of the block overflows 32 bits"),
        "{error}"
    );
    let error = reflect("OpConstant %u32 0x10000", "UniformConstant", "%samplers");
    assert!(
        error.ends_with("the number of descriptors overflows 32 bits"),
        "{error}"
    );
}

#[test]
fn each_kind_of_resource_has_vulkans_descriptor_type() {
    use vk::DescriptorType as Vk;
    let image = |rest| format!("OpTypeImage %f32 {rest} Unknown");
    for (class, declaration, expected) in [
        ("UniformConstant", "OpTypeSampler".into(), Vk::SAMPLER),
        (
            "UniformConstant",
            "OpTypeSampledImage %image".into(),
            Vk::COMBINED_IMAGE_SAMPLER,
        ),
        ("UniformConstant", image("3D 0 0 0 1"), Vk::SAMPLED_IMAGE),
        ("UniformConstant", image("2D 0 0 0 2"), Vk::STORAGE_IMAGE),
        (
            "UniformConstant",
            image("Buffer 0 0 0 1"),
            Vk::UNIFORM_TEXEL_BUFFER,
        ),
        (
            "UniformConstant",
            image("Buffer 0 0 0 2"),
            Vk::STORAGE_TEXEL_BUFFER,
        ),
        (
            "UniformConstant",
            image("SubpassData 0 0 0 2"),
            Vk::INPUT_ATTACHMENT,
        ),
        (
            "UniformConstant",
            "OpTypeAccelerationStructureKHR".into(),
            Vk::ACCELERATION_STRUCTURE_KHR,
        ),
        (
            "Uniform",
            "OpTypeArray %block %two".into(),
            Vk::UNIFORM_BUFFER,
        ),
        (
            "Uniform",
            "OpTypeArray %old %two".into(),
            Vk::STORAGE_BUFFER,
        ),
        (
            "StorageBuffer",
            "OpTypeArray %block %two".into(),
            Vk::STORAGE_BUFFER,
        ),
    ] {
        let head = bind("it", 0) + "OpDecorate %block Block\nOpDecorate %old BufferBlock";
        let rest = format!(
            "%image = OpTypeImage %f32 2D 0 0 0 1 Unknown
             %block = OpTypeStruct
             %old = OpTypeStruct
             %held = {declaration}
             %pointer = OpTypePointer {class} %held
             %it = OpVariable %pointer {class}"
        );
        let found = module(&head, &rest).reflect().unwrap().bindings[0].descriptor_type;
        assert_eq!(
            found.map(DescriptorType::as_raw),
            Some(expected.as_raw()),
            "{declaration}"
        );
    }
}

#[test]
fn every_image_format_has_vulkans_number_for_its_name() {
    for number in 1..=ImageFormat::R64i.get() {
        let format = Format::of_image(ImageFormat::new(number)).unwrap();
        let name = format!("{:?}", vk::Format::from_raw(format.as_raw()));
        assert_eq!(format.to_string().to_uppercase(), name);
    }
    assert_eq!(Format::of_image(ImageFormat::Unknown), None);
    let format = Format::of_image(ImageFormat::Rg16Snorm).unwrap();
    assert_eq!(
        (format.as_raw(), format.size()),
        (vk::Format::R16G16_SNORM.as_raw(), 4)
    );
}

#[test]
fn groups_aliases_counters_and_untyped_variables_are_seen() {
    let head = bind("many", 1)
        + &bind("untyped", 1)
        + &bind("counter", 2)
        + r#"OpName %grouped "grouped"
        OpDecorate %group DescriptorSet 3
        OpDecorate %group Binding 4
        %group = OpDecorationGroup
        OpGroupDecorate %group %grouped
        OpDecorate %at8 Offset 8
        %at8 = OpDecorationGroup
        OpGroupMemberDecorate %at8 %block 0
        OpDecorate %block Block
        OpMemberDecorate %block 0 NonWritable
        OpDecorateId %grouped CounterBuffer %counter
        OpDecorateString %grouped UserTypeGOOGLE "rwstructuredbuffer""#;
    let mut module = module(
        &head,
        "%block = OpTypeStruct %u32
         %blocks = OpTypeRuntimeArray %block
         %to_block = OpTypePointer StorageBuffer %block
         %to_blocks = OpTypePointer StorageBuffer %blocks
         %to_any = OpTypeUntypedPointerKHR StorageBuffer
         %grouped = OpVariable %to_block StorageBuffer
         %counter = OpVariable %to_block StorageBuffer
         %many = OpVariable %to_blocks StorageBuffer
         %untyped = OpUntypedVariableKHR %to_any StorageBuffer %block",
    );
    let reflection = module.reflect().unwrap();
    let grouped = binding(&reflection, "grouped");
    assert_eq!(
        (grouped.set, grouped.binding, grouped.size),
        (3, 4, Some(12))
    );
    assert_eq!(
        grouped.counter,
        Some(binding(&reflection, "counter").variable)
    );
    assert_eq!(grouped.user_type.as_deref(), Some("rwstructuredbuffer"));
    assert!(grouped.is_read_only && !grouped.is_aliased);
    let aliases = reflection
        .bindings_at(0, 1)
        .iter()
        .map(|it| (it.count, it.size, it.is_aliased));
    assert!(aliases.eq([(None, Some(12), true), (Some(1), Some(12), true)]));

    let many = binding(&reflection, "many").variable;
    module.decorate(many, Decoration::Binding(9)).unwrap();
    assert_eq!(
        module.reflect().unwrap().bindings_at(0, 9)[0].variable,
        many
    );
}

const LIST_HEAD: &str = "
    OpDecorate %push Block
    OpMemberDecorate %push 0 Offset 64
    OpMemberDecorate %push 0 RowMajor
    OpMemberDecorate %push 0 MatrixStride 8
    OpMemberDecorate %push 1 Offset 16
    OpMemberDecorate %node 0 Offset 0
    OpMemberDecorate %node 1 Offset 8";
const LIST: &str = "
    OpTypeForwardPointer %link PhysicalStorageBuffer
    %node = OpTypeStruct %link %u32
    %link = OpTypePointer PhysicalStorageBuffer %node
    %push = OpTypeStruct %mat2x3 %link
    %pointer = OpTypePointer PushConstant %push
    %it = OpVariable %pointer PushConstant";

#[test]
fn push_constants_span_their_members_and_a_cycle_of_pointers_ends() {
    let reflection = module(LIST_HEAD, LIST).reflect().unwrap();
    let block = &reflection.push_constants[0];
    assert_eq!((block.offset, block.size), (16, 72));
    let [matrix, link] = reflection.members(&block.data) else {
        panic!()
    };
    assert_eq!((matrix.size, matrix.matrix_stride), (24, Some(8)));
    assert_eq!(matrix.matrix_order, Some(MatrixOrder::RowMajor));
    assert_eq!((link.size, link.data.shape), (8, Shape::Pointer));
    let node = reflection.pointee(link.data.element).unwrap();
    assert_eq!(reflection.members(node)[0].data, link.data);
    assert_eq!(reflection.structure(node.element).unwrap().size, 12);
}

#[test]
fn a_missing_offset_is_an_error_in_a_block_and_a_warning_elsewhere() {
    let without = |line| module(&LIST_HEAD.replace(line, ""), LIST).reflect();
    let error = without("OpMemberDecorate %push 1 Offset 16")
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("member 1 of") && error.ends_with("has no Offset"),
        "{error}"
    );
    let partial = without("OpMemberDecorate %node 1 Offset 8").unwrap();
    assert_eq!(
        (partial.push_constants[0].size, partial.warnings.len()),
        (72, 1)
    );
}

const WORKGROUP: &str = "
    %n = OpSpecConstant %u32 8
    %m = OpSpecConstant %u32 2
    %product = OpSpecConstantOp %u32 IMul %n %m
    %size = OpSpecConstantComposite %uvec3 %one %n %product
    %tile = OpTypeArray %vec3 %n
    %to_tile = OpTypePointer Workgroup %tile
    %to_bool = OpTypePointer Workgroup %bool
    %flag = OpVariable %to_bool Workgroup
    %used = OpVariable %to_tile Workgroup
    %unused = OpVariable %to_tile Workgroup";

#[test]
fn a_workgroup_has_its_size_its_spec_ids_and_the_memory_that_it_uses() {
    let by_ids = "OpExecutionModeId %main LocalSizeId %product %two %m";
    let by_constant =
        "OpExecutionMode %main LocalSize 9 9 9\nOpDecorate %size BuiltIn WorkgroupSize";
    for (mode, size, spec_ids) in [
        (
            "OpExecutionMode %main LocalSize 4 5 6",
            [4, 5, 6],
            [&[][..], &[], &[]],
        ),
        (by_ids, [20, 2, 2], [&[1, 5], &[], &[1]]),
        (by_constant, [1, 10, 20], [&[], &[5], &[1, 5]]),
    ] {
        let head = format!(
            "OpEntryPoint GLCompute %main \"main\"\n{mode}
             OpDecorate %n SpecId 5
             OpDecorate %m SpecId 1"
        );
        let main = function("main", "OpStore %flag %true\n%all = OpLoad %tile %used");
        let module = module(&head, &(WORKGROUP.to_owned() + &main));
        let reflection = module
            .reflect_with(&Specialization::new().with(5, 10u32))
            .unwrap();
        let entry = &reflection.entry_points[0];
        let found = entry.workgroup_size.as_ref().unwrap();
        assert_eq!(found.size, size);
        assert_eq!(found.spec_ids, spec_ids);
        assert_eq!(entry.workgroup_memory, Some(16 + 160));
    }
}
