//! What the builder derives, and the mistakes that it refuses.

mod compiler;
mod flow;
mod mistakes;
mod resources;

use crate::modules::{assert_run, lines, spirv_val};
use spirv_ops::{
    Builder, Module, Value, analysis::Target, builder::options, ir::TypeView, op, spec::*,
};

fn builder() -> Builder {
    Builder::new(AddressingModel::Logical, MemoryModel::GLSL450)
}

fn with_main(body: impl FnOnce(&mut Builder)) -> Builder {
    let mut b = builder();
    let void = b.type_void();
    let main = b.function(void, &[], |b, _| body(b));
    b.entry_point(ExecutionModel::Fragment, main, "main", &[]);
    b.execution_mode(main, ExecutionMode::OriginUpperLeft);
    b
}

#[track_caller]
fn shader(body: impl FnOnce(&mut Builder)) -> Module {
    with_main(body)
        .finish()
        .unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn refused<T>(body: impl FnOnce(&mut Builder) -> T, expected: &str) {
    let error = with_main(|b| drop(body(b)))
        .finish()
        .expect_err("the mistake is found")
        .to_string();
    assert!(error.contains(expected), "{error}");
}

/// A type's op, with the types in it spelt out.
fn spell(module: &Module, ty: spirv_ops::Id) -> String {
    let op = module.op(ty).unwrap();
    let operands = op.operands().map(|it| {
        it.id()
            .map_or(it.words()[0].to_string(), |id| spell(module, id))
    });
    format!(
        "{}({})",
        &op.opcode().to_string()["OpType".len()..],
        operands.collect::<Vec<_>>().join(" ")
    )
}

fn inferred() -> Module {
    shader(|b| {
        let float = b.scalar_type::<f32>();
        let vec2 = b.vector_type::<f32>(2);
        let vec3 = b.vector_type::<f32>(3);
        let zero = b.scalar(0u32);
        let wide = b.type_matrix(vec2, 3);
        let image = b.type_image(float, Dim::Dim2D, 0, 0, 0, 1, ImageFormat::Unknown);
        let pair = b.type_struct(&[wide, float]);
        let sampler = b.type_sampler();
        let [matrix, v2, v3] = [wide, vec2, vec3].map(|ty| b.undef(ty));
        let [image, sampler] =
            [image, sampler].map(|ty| b.global(StorageClass::UniformConstant, ty));
        let local = b.local(pair);
        let image = b.load(image);
        let sampler = b.load(sampler);
        let sampled = b.sampled_image(image, sampler);
        let transposed = b.transpose(matrix);
        let bias = b.scalar(1.0f32);
        let bias = options::ImageSampleImplicitLod::new().image_operands(ImageOperands::Bias(bias));
        let cases: [(Value, &str); 13] = [
            (b.f_ord_equal(v2, v2), "Vector(Bool() 2)"),
            (b.dot(v3, v3), "Float(32)"),
            (transposed, "Matrix(Vector(Float(32) 3) 2)"),
            (b.matrix_times_vector(matrix, v3), "Vector(Float(32) 2)"),
            (b.vector_times_matrix(v2, matrix), "Vector(Float(32) 3)"),
            (
                b.matrix_times_matrix(matrix, transposed),
                "Matrix(Vector(Float(32) 2) 2)",
            ),
            (b.outer_product(v3, v2), "Matrix(Vector(Float(32) 3) 2)"),
            (
                b.vector_shuffle(v2, v3, &[0, 4, 1, 1]),
                "Vector(Float(32) 4)",
            ),
            (b.composite_extract(matrix, &[2]), "Vector(Float(32) 2)"),
            (
                b.access_chain(local, &[zero, zero]),
                "Pointer(7 Vector(Float(32) 2))",
            ),
            (b.i_add_carry(zero, zero), "Struct(Int(32 0) Int(32 0))"),
            (
                b.image_sample_implicit_lod_with(sampled, v2, bias),
                "Vector(Float(32) 4)",
            ),
            (b.gl_pack_half2x16(v2), "Int(32 0)"),
        ];
        for (value, expected) in cases {
            assert_eq!(b.error(), None);
            assert_eq!(
                spell(b.module(), b.module().type_of(value).unwrap().id()),
                expected
            );
        }
    })
}

#[test]
fn result_types_are_inferred() {
    assert_eq!(inferred().ops_of::<op::ExtInstImport>().count(), 1);
}

#[test]
fn types_and_constants_are_interned_by_layout() {
    let mut b = builder();
    let float = b.scalar_type::<f32>();
    assert_eq!(
        (b.type_float(32), b.scalar(1.0f32)),
        (float, b.constant(float, 1.0))
    );
    assert_ne!(b.scalar(0.0f32), b.scalar(-0.0f32));
    assert_ne!(
        b.spec_constant(float, 1.0, 0),
        b.spec_constant(float, 1.0, 1)
    );
    let mut at = |offset| b.layout_struct(&[(float, &[Decoration::Offset(offset)])], &[]);
    let first = at(0);
    let other = at(4);
    let again = at(0);
    assert!(first == again && first != other);
    assert_ne!(b.type_struct(&[float]), b.type_struct(&[float]));
    assert_ne!(
        b.layout_runtime_array(float, 4),
        b.type_runtime_array(float)
    );
    let mut module = b.finish_unchecked().unwrap();
    assert_eq!(
        module.build(|b| b.layout_struct(&[(float, &[Decoration::Offset(4)])], &[])),
        Ok(other)
    );
}

fn scattered() -> Module {
    shader(|b| {
        let float = b.scalar_type::<f32>();
        let yes = b.scalar(true);
        let void = b.type_void();
        let output = b.global(StorageClass::Output, float);
        let unused = b.global(StorageClass::Input, float);
        b.if_then(yes, |b| {
            let local = b.local(float);
            let undef = b.undef(float);
            b.store(local, undef);
            b.name(unused, "unused");
            let helper = b.function(void, &[], |b, _| {
                let undef = b.undef(float);
                b.store(output, undef);
            });
            b.function_call(helper, &[]);
        });
        let imported = b.declare_function(FunctionControl::None, void, &[]);
        b.decorate(
            imported,
            Decoration::LinkageAttributes("far", LinkageType::Import),
        );
    })
}

#[test]
fn each_op_lands_in_its_place() {
    let module = scattered();
    let functions: Vec<_> = module.functions().collect();
    assert_eq!(
        functions
            .iter()
            .map(|it| it.blocks().count())
            .collect::<Vec<_>>(),
        [0, 3, 1]
    );
    assert_eq!(
        functions[1].ops().nth(1).unwrap().opcode(),
        Opcode::Variable
    );
    let undefs: Vec<op::Undef> = module.ops_of().collect();
    assert!(undefs.len() == 1 && undefs[0].parent_function().is_none());
    assert!(
        module
            .entry_points()
            .next()
            .unwrap()
            .interface()
            .eq(module.global_variables().take(1))
    );
    assert!(
        module
            .capabilities()
            .eq([Capability::Shader, Capability::Linkage])
    );
}

#[test]
fn the_name_does_not_reach_the_binary() {
    let plain = shader(|_| ());
    let mut named = with_main(|_| ()).named("first").finish().unwrap();
    assert_eq!(named.module_name(), Some("first"));
    named.set_module_name(Some("later"));
    assert_eq!(
        (named.module_name(), named.serialize()),
        (Some("later"), plain.serialize())
    );
}

#[test]
fn a_struct_can_point_at_itself() {
    let mut b = builder();
    let pointer = b.forward_pointer(StorageClass::PhysicalStorageBuffer);
    let node = b.type_struct(&[pointer]);
    b.define_pointer(pointer, node);
    let module = b.finish_unchecked().unwrap();
    let Some(TypeView::Pointer { pointee, .. }) = module.type_view(pointer) else {
        panic!("{pointer} is a pointer");
    };
    assert_eq!(pointee, Some(node));
    assert_eq!(lines(&module).len(), 4);
}

fn early_exits() -> Module {
    shader(|b| {
        let uint = b.scalar_type::<u32>();
        let zero = b.scalar(0u32);
        let yes = b.scalar(true);
        let leave = |b: &mut Builder| b.return_value(zero);
        b.function(uint, &[], |b, _| {
            b.if_else(yes, |b| b.if_else(yes, leave, leave), leave)
        });
        b.while_loop(
            zero,
            |_, _| yes,
            |b, value| {
                b.break_loop(value);
                value
            },
        );
    })
}

#[test]
fn blocks_that_nothing_reaches_are_closed() {
    assert_eq!(early_exits().ops_of::<op::Unreachable>().count(), 2);
}

#[test]
fn ids_in_a_mode_choose_the_op_for_them() {
    let mut b = builder();
    let void = b.type_void();
    let one = b.scalar(1u32);
    let main = b.function(void, &[], |_, _| ());
    b.entry_point(ExecutionModel::GLCompute, main, "main", &[]);
    b.execution_mode(main, ExecutionMode::LocalSizeId(one, one, one));
    let module = b.finish().unwrap();
    assert_run(
        &module,
        &[&format!(
            "OpExecutionModeId {main} LocalSizeId {one} {one} {one}"
        )],
    );
    assert_eq!(module.header().version(), Version::new(1, 2));
}

#[test]
fn a_target_names_the_op_that_does_not_fit() {
    let target = Target::default().capabilities([Capability::Shader]);
    let error = with_main(|b| _ = b.scalar(1.0f64))
        .finish_for(&target)
        .unwrap_err();
    assert!(error.to_string().contains("OpTypeFloat"), "{error}");
}

#[test]
fn what_the_format_cannot_hold_is_an_error() {
    refused(|b| b.string("a\0b"), "NUL");
    refused(
        |b| {
            let one = b.scalar(1u32);
            b.decorate(one, Decoration::UserSemantic("\0"))
        },
        "NUL",
    );
    refused(
        |b| {
            let float = b.scalar_type::<f32>();
            b.type_struct(&vec![float; 65_534])
        },
        "65536 words",
    );
    refused(
        |b| {
            let byte = b.scalar_type::<u8>();
            b.constant(byte, 256)
        },
        "cannot hold",
    );
    refused(
        |b| {
            let byte = b.scalar(1u8);
            b.switch_cases(byte, &[&[-1]], |_, _| ())
        },
        "cannot hold the case -1",
    );
    let second_only = options::CopyMemory::new().source_memory_access(MemoryAccess::Volatile);
    refused(
        |b| {
            let one = b.scalar(1u32);
            b.copy_memory_with(one, one, second_only)
        },
        "an optional operand before",
    );
}

#[test]
fn mistakes_in_structure_are_errors() {
    refused(
        |b| {
            b.return_();
            b.nop()
        },
        "cannot follow its terminator",
    );
    refused(
        |b| {
            let lost = b.new_block();
            b.branch(lost)
        },
        "never began",
    );
    refused(
        |b| {
            let next = b.new_block();
            b.begin_block(next)
        },
        "after a terminator",
    );
    refused(|b| b.break_loop(()), "no loop");
    refused(
        |b| {
            let uint = b.scalar_type::<u32>();
            b.function(uint, &[], |_, _| ())
        },
        "without returning",
    );
    refused(
        |b| {
            let yes = b.scalar(true);
            b.if_else(yes, |b| b.scalar(1u32), |b| b.scalar(1i32))
        },
        "different types",
    );
    refused(
        |b| {
            let one = b.scalar(1u32);
            b.load(one)
        },
        "OpLoad: no result type follows",
    );
    let mut other = builder();
    let foreign = (0..50u32)
        .map(|number| other.scalar(number))
        .last()
        .unwrap();
    refused(|b| b.not(foreign), "nothing defines it");
    refused(
        |b| {
            let float = b.scalar_type::<f32>();
            let [array, _] = [(); 2].map(|()| b.type_runtime_array(float));
            b.decorate(array, Decoration::ArrayStride(4));
        },
        "more than once",
    );
}

#[test]
fn finish_verifies() {
    refused(
        |b| {
            let [one, half] = [b.scalar(1u32), b.scalar(0.5f32)];
            b.i_add(one, half)
        },
        "OpIAdd",
    );
    refused(
        |b| {
            let one = b.scalar(1u32);
            b.return_value(one)
        },
        "OpReturnValue",
    );
    refused(
        |b| {
            let one = b.scalar(1u32);
            b.if_then(one, |_| ())
        },
        "OpBranchConditional",
    );
    refused(
        |b| {
            let float = b.scalar_type::<f32>();
            let one = b.scalar(1u32);
            let local = b.local(float);
            b.store(local, one);
        },
        "OpStore",
    );
    refused(
        |b| {
            let yes = b.scalar(true);
            let mut escaped = None;
            b.if_then(yes, |b| escaped = Some(b.logical_not(yes)));
            b.logical_not(escaped.unwrap())
        },
        "dominate",
    );
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_accepts_what_is_built() {
    for module in [
        inferred(),
        scattered(),
        early_exits(),
        crate::driver::tangle(),
    ] {
        assert_eq!(spirv_val(&module.serialize().unwrap()), Ok(()));
    }
}
