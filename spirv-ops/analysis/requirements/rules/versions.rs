//! What later versions let an op do, also inside `OpSpecConstantOp`.

use crate::{
    OpRef,
    analysis::{
        Applied, Class, Ty, Variable,
        environment::Environment,
        requirements::{
            context::{Context, Rule},
            need::{Requirement, needs},
        },
    },
    op,
    spec::{Capability as C, DecorationKind, Opcode, StorageClass},
};

pub(super) fn rule(opcode: Opcode) -> Option<Rule> {
    Some(match opcode {
        Opcode::Select | Opcode::Bitcast => operation,
        Opcode::SpecConstantOp => specialized_operation,
        Opcode::Decorate => non_writable,
        Opcode::TypePointer => laid_out_local,
        _ => return None,
    })
}

fn operation<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    if let Some(requirement) = of_operation(cx, op, op.opcode()) {
        cx.add(op, requirement);
    }
}

/// What the op needs for the types that it is used with, if it does this operation.
fn of_operation(cx: &Context, op: OpRef, operation: Opcode) -> Option<Requirement> {
    let result = cx.facts.types().get(op.result_type()?);
    let first = || {
        Some(
            cx.facts
                .type_or_type_of(op.operands().find_map(|it| it.id())?),
        )
    };
    let is_vector = |ty: Ty| ty.opcode() == Opcode::TypeVector;
    let pointer_cast = needs("a cast between a pointer and a vector")
        .since(1, 5)
        .via(&["SPV_KHR_physical_storage_buffer"]);
    Some(match operation {
        Opcode::Select if result.is(Class::STRUCT | Class::ARRAY | Class::MATRIX) => {
            needs("selecting a composite").since(1, 4)
        }
        Opcode::Select if result.is(Class::IMAGE | Class::SAMPLER | Class::SAMPLED_IMAGE) => {
            needs("selecting an image or a sampler").any_of(&[C::BindlessTextureNV])
        }
        Opcode::Select if result.is_vector() && first()?.is_bool() => {
            needs("selecting a vector by one condition").since(1, 4)
        }
        Opcode::Bitcast if result.is_pointer() && is_vector(first()?) => pointer_cast,
        Opcode::Bitcast if is_vector(result) && first()?.is_pointer() => pointer_cast,
        _ => return None,
    })
}

fn specialized_operation<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(constant) = op.cast::<op::SpecConstantOp>() else {
        return;
    };
    let operation = constant.operation();
    if let Some(requirement) = of_operation(cx, op, operation) {
        cx.add(op, requirement.deduced_only());
    }
    let specialized = needs("this operation in a specialization constant");
    let is_kernel = cx.is_verified_with(C::Kernel) || cx.is_deducing() && cx.is_kernel();
    let requirement = match operation {
        Opcode::QuantizeToF16 => specialized.any_of(&[C::Shader]),
        Opcode::UConvert if !is_kernel => needs("UConvert in a specialization constant")
            .since(1, 4)
            .waived_by(&["SPV_AMD_gpu_shader_int16"]),
        _ if KERNEL_OPERATIONS.contains(&operation) => specialized.any_of(&[C::Kernel]),
        _ => return,
    };
    cx.add(op, requirement);
}

/// What only a kernel may specialize.
const KERNEL_OPERATIONS: &[Opcode] = &[
    Opcode::ConvertFToS,
    Opcode::ConvertSToF,
    Opcode::ConvertFToU,
    Opcode::ConvertUToF,
    Opcode::ConvertPtrToU,
    Opcode::ConvertUToPtr,
    Opcode::GenericCastToPtr,
    Opcode::PtrCastToGeneric,
    Opcode::Bitcast,
    Opcode::FNegate,
    Opcode::FAdd,
    Opcode::FSub,
    Opcode::FMul,
    Opcode::FDiv,
    Opcode::FRem,
    Opcode::FMod,
    Opcode::AccessChain,
    Opcode::InBoundsAccessChain,
    Opcode::PtrAccessChain,
    Opcode::InBoundsPtrAccessChain,
];

fn is_local(class: StorageClass) -> bool {
    matches!(class, StorageClass::Function | StorageClass::Private)
}

fn non_writable<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    if let Some(applied) = Applied::of(op)
        && applied.kind == DecorationKind::NonWritable
        && let Some(variable) = cx.facts.module.def(applied.target.0).and_then(Variable::of)
        && is_local(variable.storage_class)
    {
        cx.add(
            op,
            needs("NonWritable on a private or local variable").since(1, 4),
        );
    }
}

/// The verifier has a rule of its own for this, so that it only stops the version from rising.
fn laid_out_local<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(pointer) = op.cast::<op::TypePointer>() else {
        return;
    };
    if !cx.is_deducing() || !is_local(pointer.storage_class()) {
        return;
    }
    let decorations = cx.facts.decorations();
    let element = cx.facts.types().under_arrays(pointer.pointee()).id();
    let is_array = element != pointer.pointee();
    if is_array && decorations.has(pointer.pointee(), DecorationKind::ArrayStride)
        || decorations.member_has(element, 0, DecorationKind::Offset)
    {
        let layout = needs("in Vulkan, explicit layout of a private or local variable").until(1, 4);
        cx.add(op, layout.only_in(Environment::is_vulkan));
    }
}
