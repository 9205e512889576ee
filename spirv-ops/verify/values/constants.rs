//! Constants and specialization constants.
//!
//! Follows SPIR-V 3.3.7 "Constant-Creation Instructions".

use crate::verify::{prelude::*, rows::SPEC_OPERATIONS};
use hashbrown::HashSet;

family!(
    struct Literal { result_type: Type, value: &'c [u32] } of Constant, SpecConstant
);

family!(
    struct Data { result_type: Type, data: List<'c, u32> } of ConstantDataKHR, SpecConstantDataKHR
);

/// The types that have a null value.
struct Nullable(HashSet<Type>);

impl Fact for Nullable {
    fn new(cx: &Context) -> Self {
        let mut nullable = HashSet::new();
        for ty in cx.types().iter() {
            // A member may be a pointer that is declared later.
            let has_null = |id: Type| nullable.contains(&id) || has_own_null(cx.ty(id));
            let is_shaped_tensor = ty
                .cast::<op::TypeTensorARM>()
                .is_some_and(|it| it.shape().is_some());
            let is_made_of_parts =
                ty.is(Class::COMPOSITE) && !ty.is_runtime_array() || is_shaped_tensor;
            if has_own_null(ty)
                || is_made_of_parts && ty.member_ids().chain(ty.inner_id()).all(has_null)
            {
                nullable.insert(ty.id());
            }
        }
        Self(nullable)
    }
}

fn has_own_null(ty: Ty) -> bool {
    match ty.opcode() {
        Opcode::TypeEvent | Opcode::TypeDeviceEvent | Opcode::TypeReserveId | Opcode::TypeQueue => {
            true
        }
        _ => {
            ty.is(Class::SCALAR) && ty.storage_class() != Some(StorageClass::PhysicalStorageBuffer)
        }
    }
}

rules!(
    /// The unused high bits of a literal are 0, or copies of the sign of a signed integer.
    #[rule(Types)]
    fn literal_is_extended(cx: &Context, literal: Literal) -> Outcome {
        let ty = cx.ty(literal.result_type);
        let (Some(width), Some(&last)) = (ty.width(), literal.value.last()) else {
            return Ok(());
        };
        let spare = (u32::BITS - width % u32::BITS) % u32::BITS;
        let extended = match ty.is_signed() {
            true => ((last << spare).cast_signed() >> spare).cast_unsigned(),
            false => last << spare >> spare,
        };
        ensure!(last == extended);
        Ok(())
    }

    /// A composite constant is made of constants, and of specialization constants only if it is
    /// one.
    #[rule(
        Types,
        on(
            Opcode::ConstantComposite,
            Opcode::SpecConstantComposite,
            Opcode::ConstantCompositeReplicateEXT,
            Opcode::SpecConstantCompositeReplicateEXT
        )
    )]
    fn constituents_are_constant(cx: &Context, composite: OpRef) -> Outcome {
        let is_specialized = composite.is(Trait::Specialization);
        for part in composite.continued_ids().map(Id::new) {
            let is_undefined =
                matches!(cx.opcode_of(part), Some(Opcode::Undef | Opcode::PoisonKHR));
            ensure!(
                is_undefined || cx.is_constant(part),
                "constituent {part} must be a constant"
            );
            ensure!(
                is_specialized || !cx.is_spec_constant(part),
                "constituent {part} is a specialization constant, so the composite must be one too"
            );
        }
        Ok(())
    }

    /// OpConstantNull has a type with a null value.
    #[rule(Types)]
    fn null_exists(cx: &Context, null: op::ConstantNull) -> Outcome {
        let ty = cx.ty(null.result_type());
        let has_null = has_own_null(ty) || cx.fact::<Nullable>().0.contains(&ty.id());
        ensure!(has_null, "{ty} has no null value");
        Ok(())
    }

    /// OpSpecConstantOp holds one of the ops that the specification lists for it.
    #[rule(Types)]
    fn spec_operation_is_listed(_: &Context, constant: op::SpecConstantOp) -> Outcome {
        let opcode = constant.operation();
        let is_listed = opcode.info().is_none() || SPEC_OPERATIONS.contains(&opcode);
        ensure!(is_listed, "{opcode} cannot be a specialization constant");
        Ok(())
    }

    /// Constant data has as many words as its array needs.
    #[rule(Types)]
    fn constant_data_size(cx: &Context, data: Data) -> Outcome {
        let array = cx.ty(data.result_type);
        let given = data.data.count() as u64;
        ensure!(given != 0, "there must be at least one word of data");
        let width = array.element().and_then(|element| element.width());
        if let Some((count, width)) = array.count().zip(width) {
            let wanted = (u64::from(count) * u64::from(width)).div_ceil(u32::BITS.into());
            ensure!(
                given == wanted,
                "{array} takes {wanted} words, and is given {given}"
            );
        }
        Ok(())
    }

    /// Constant data is packed, so its array has no ArrayStride.
    #[rule(Types)]
    fn constant_data_has_no_stride(cx: &Context, data: Data) -> Outcome {
        ensure!(
            !cx.decorations()
                .has(data.result_type, DecorationKind::ArrayStride)
        );
        Ok(())
    }

    /// A constant function pointer points at the type of its function.
    #[rule(Types)]
    fn function_pointer_type(cx: &Context, pointer: op::ConstantFunctionPointerINTEL) -> Outcome {
        let head = cx
            .def(pointer.function())
            .and_then(OpRef::cast::<op::Function>);
        let pointee = cx.ty(pointer.result_type()).inner_id();
        ensure!(agree(pointee, head.map(|head| head.function_type())));
        Ok(())
    }
);
