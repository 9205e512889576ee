//! Layout, resources, built-ins, images and scopes.

use super::{builder, refused, with_main};
use crate::modules::{assert_run, spirv_val_for};
use spirv_ops::{
    Builder, Module, Type,
    analysis::{Environment, LayoutRules},
    builder::{ImageDepth, ImageType},
    ir::Constant,
    match_decoration, match_mode, op,
    spec::*,
    verify,
};

fn for_vulkan(body: impl FnOnce(&mut Builder)) -> Module {
    with_main(body)
        .finish_for(&Environment::VULKAN_1_2.into())
        .unwrap()
}

/// `float, vec3, float[2], mat2, struct { vec2 }, float`.
fn members(b: &mut Builder) -> [Type; 6] {
    let float = b.scalar_type::<f32>();
    let vec2 = b.vector_type::<f32>(2);
    let two = b.scalar(2u32);
    [
        float,
        b.vector_type::<f32>(3),
        b.type_array(float, two),
        b.type_matrix(vec2, 2),
        b.type_struct(&[vec2]),
        float,
    ]
}

#[test]
fn offsets_and_strides_follow_the_rules() {
    for (rules, offsets, array_stride, matrix_stride) in [
        (LayoutRules::Std140, [0, 16, 32, 64, 96, 112], 16, 16),
        (LayoutRules::Std430, [0, 16, 28, 40, 56, 64], 4, 8),
        (LayoutRules::Scalar, [0, 4, 16, 24, 40, 48], 4, 8),
    ] {
        let mut b = builder();
        let plain = members(&mut b);
        let ty = b.struct_with_layout(rules, &plain);
        let module = b.finish_unchecked().unwrap();
        let laid_out: Vec<_> = module.members(ty).collect();
        assert!(laid_out.iter().map(|it| it.offset()).eq(offsets.map(Some)));
        let stride = Decoration::ArrayStride(array_stride);
        assert!(module.decorations(laid_out[2].ty()).eq([stride]));
        let stride = Decoration::MatrixStride(matrix_stride);
        assert!(laid_out[3].decorations().any(|it| it == stride));
        assert!(
            module
                .members(laid_out[4].ty())
                .all(|it| it.offset() == Some(0))
        );
        assert!(module.members(plain[4]).all(|it| it.offset().is_none()));
    }
}

#[test]
fn a_laid_out_struct_keeps_its_names_and_its_matrix_order() {
    let mut b = builder();
    let vec2 = b.vector_type::<f32>(2);
    let matrix = b.type_matrix(vec2, 4);
    let plain = b.type_struct(&[matrix]);
    b.member_name(plain, 0, "wide");
    b.member_decorate(plain, 0, Decoration::RowMajor);
    let ty = b.explicit_layout(LayoutRules::Std430, plain);
    assert_eq!(b.explicit_layout(LayoutRules::Std430, plain), ty);
    assert_eq!(b.explicit_layout(LayoutRules::Std430, vec2), vec2);
    let member = b.module().members(ty).next().unwrap();
    assert_eq!(member.name().as_deref(), Some("wide"));
    let expected = [
        Decoration::Offset(0),
        Decoration::RowMajor,
        Decoration::MatrixStride(16),
    ];
    assert!(member.decorations().eq(expected));
}

#[test]
fn what_has_no_layout_is_refused() {
    let runtime_array_first = |b: &mut Builder| {
        let uint = b.scalar_type::<u32>();
        let array = b.type_runtime_array(uint);
        b.storage_buffer(0, 0, &[array, uint])
    };
    refused(runtime_array_first, "must come last");
    let boolean = |b: &mut Builder| {
        let bool = b.type_bool();
        b.push_constants(&[bool])
    };
    refused(boolean, "size");
}

/// Copies a struct from a uniform buffer, through a local variable, to a storage buffer.
fn copying(lowest: Version) -> Module {
    let b = with_main(|b| {
        let members = members(b);
        let plain = b.type_struct(&members);
        let zero = b.scalar(0u32);
        let source = b.uniform_buffer(0, 0, &[plain]);
        let target = b.storage_buffer(0, 1, &[plain]);
        let [source, target] = [source, target].map(|buffer| b.access_chain(buffer, &[zero]));
        let local = b.local(plain);
        for (from, to) in [(source, local), (local, target)] {
            let value = b.load(from);
            let ty = b.pointee_of(to);
            let value = b.convert_layout(ty, value);
            b.store(to, value);
        }
    });
    b.at_least(lowest)
        .finish_for(&Environment::VULKAN_1_2.into())
        .unwrap()
}

#[test]
fn a_value_changes_its_layout_without_raising_the_version() {
    let module = copying(Version::new(1, 0));
    assert_eq!(module.header().version(), Version::new(1, 0));
    assert_eq!(module.ops_of::<op::CompositeConstruct>().count(), 6);
}

#[test]
fn scalar_layout_needs_its_option() {
    let built = || {
        with_main(|b| {
            let members = members(b);
            let block = b.block_type(LayoutRules::Scalar, &[members[1], members[1]]);
            b.resource(0, 0, StorageClass::StorageBuffer, block);
        })
    };
    let target = Environment::VULKAN_1_2.into();
    assert!(built().finish_for(&target).is_err());
    let options = verify::Options {
        scalar_block_layout: true,
        ..Default::default()
    };
    built().finish_with(&target, &options).unwrap();
}

#[test]
fn the_target_and_the_options_share_one_environment() {
    let finish = |build: fn() -> Builder, target: Environment, options: Environment| {
        let finished = build().finish_with(&target.into(), &options.into());
        finished.map_err(|error| error.to_string())
    };
    let without_size = || {
        let mut b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450);
        let void = b.type_void();
        let main = b.function(void, &[], |_, _| {});
        b.entry_point(ExecutionModel::GLCompute, main, "main", &[]);
        b
    };
    let newest = || with_main(|_| {}).at_least(Version::new(1, 6));
    let (any, vulkan) = (Environment::UNIVERSAL, Environment::VULKAN_1_1);
    finish(without_size, any, any).unwrap();
    for (target, options) in [(vulkan, any), (any, vulkan), (vulkan, vulkan)] {
        let error = finish(without_size, target, options).unwrap_err();
        assert!(error.contains("LocalSize"), "{error}");
        let module = finish(newest, target, options).unwrap();
        assert_eq!(module.header().version(), Version::new(1, 3));
    }
    assert_eq!(
        finish(newest, vulkan, Environment::VULKAN_1_2).unwrap_err(),
        "the target is for vulkan1.1, but the options are for vulkan1.2"
    );
}

fn with_built_ins() -> Module {
    for_vulkan(|b| {
        for built_in in [BuiltIn::FragCoord, BuiltIn::SampleId, BuiltIn::PrimitiveId] {
            let variable = b.built_in_input(built_in);
            assert_eq!(b.built_in_input(built_in), variable);
            b.load(variable);
        }
        let int = b.scalar_type::<i32>();
        let size = b.typed(int).built_in_input(BuiltIn::SubgroupSize);
        assert_eq!(b.pointee_of(size), int);
        b.load(size);
    })
}

#[test]
fn a_built_in_is_one_call() {
    let module = with_built_ins();
    let is_flat = |variable| {
        module
            .decorations(variable)
            .any(|it| it == Decoration::Flat)
    };
    assert!(
        module
            .global_variables()
            .map(is_flat)
            .eq([false, true, true, true])
    );
    assert!(
        module
            .capabilities()
            .any(|it| it == Capability::GroupNonUniform)
    );
    assert_eq!(module.ops_of::<op::Extension>().count(), 0);
    refused(|b| b.built_in_input(BuiltIn::ClipDistance), "`typed`");
}

fn with_addresses() -> Module {
    for_vulkan(|b| {
        let uint = b.scalar_type::<u32>();
        let pointer = b.type_pointer(StorageClass::PhysicalStorageBuffer, uint);
        b.push_constants(&[uint, pointer]);
    })
}

#[test]
fn buffer_addresses_choose_the_addressing_model() {
    assert_run(
        &with_addresses(),
        &["OpMemoryModel PhysicalStorageBuffer64 GLSL450"],
    );
}

#[test]
fn an_image_type_is_described_by_names() {
    let mut b = builder();
    let float = b.scalar_type::<f32>();
    let shadows = ImageType::sampled(float, Dim::Cube)
        .depth(ImageDepth::Yes)
        .arrayed(true);
    let by_numbers = b.type_image(float, Dim::Cube, 1, 1, 0, 1, ImageFormat::Unknown);
    assert_eq!(b.image_type(shadows), by_numbers);
    let target = ImageType::storage(float, Dim::Dim2D, ImageFormat::R32f).multisampled(true);
    let by_numbers = b.type_image(float, Dim::Dim2D, 0, 0, 1, 2, ImageFormat::R32f);
    assert_eq!(b.image_type(target), by_numbers);
    assert_eq!(b.error(), None);
}

#[test]
fn scopes_are_taken_as_their_enums_or_as_values() {
    let b = with_main(|b| {
        let int = b.scalar_type::<i32>();
        let counter = b.global(StorageClass::Workgroup, int);
        let one = b.scalar(1i32);
        let ordered = MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory;
        let old = b
            .typed(int)
            .atomic_i_add(counter, Scope::Workgroup, ordered, one);
        assert_eq!(b.type_of(old), int);
        let subgroup = b.scope(Scope::Subgroup);
        b.read_clock_khr(int, subgroup);
    });
    let module = b.finish_unchecked().unwrap();
    let add: op::AtomicIAdd = module.ops_of().next().unwrap();
    let clock: op::ReadClockKHR = module.ops_of().next().unwrap();
    let constants = [add.memory(), add.semantics(), clock.scope()].map(|it| module.constant(it));
    assert_eq!(
        constants,
        [2, 0x108, 3].map(|it| Some(Constant::Unsigned(it)))
    );
}

#[test]
fn decorations_and_modes_are_matched_as_they_are_written() {
    let describe = |decoration: &Decoration| {
        match_decoration!(decoration {
            Binding(0) => "the first".into(),
            Binding(number) if number < 9 => format!("binding {number}"),
            HlslSemanticGOOGLE(name) => name.into_owned(),
            LinkageAttributes(name, LinkageType::Import) => format!("from {name}"),
            Location(..) => "located".into(),
            Flat => "flat".into(),
            _ => String::new(),
        })
    };
    for (decoration, expected) in [
        (Decoration::Binding(0), "the first"),
        (Decoration::Binding(3), "binding 3"),
        (Decoration::Binding(9), ""),
        (Decoration::DescriptorSet(3), ""),
        (Decoration::UserSemantic("COLOR"), "COLOR"),
        (
            Decoration::LinkageAttributes("far", LinkageType::Import),
            "from far",
        ),
        (
            Decoration::LinkageAttributes("far", LinkageType::Export),
            "",
        ),
        (Decoration::Location(1), "located"),
        (Decoration::Flat, "flat"),
    ] {
        assert_eq!(describe(&decoration), expected);
    }
    let mode = ExecutionMode::LocalSize(1, 2, 3);
    let size = match_mode!(mode { LocalSize(x, y, z) => Some([x, y, z]), _ => None });
    assert_eq!(size, Some([1, 2, 3]));
}

#[test]
fn a_view_is_named_after_its_own_op() {
    let name = std::any::type_name::<op::FSub>();
    assert!(
        name.contains("op::FSub") && !name.contains("IAdd"),
        "{name}"
    );
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_accepts_the_resources() {
    let [old, new] = [0, 5].map(|minor| copying(Version::new(1, minor)));
    for module in [old, new, with_built_ins(), with_addresses()] {
        assert_eq!(
            spirv_val_for(&module.serialize().unwrap(), "vulkan1.2"),
            Ok(())
        );
    }
}
