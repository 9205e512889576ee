//! What the types of numbers need: to be declared, in atomics and in dot products.

use crate::{
    OpRef,
    analysis::{
        Ty,
        requirements::{
            context::{Context, Rule},
            need::{Capabilities, needs},
        },
    },
    op,
    spec::{Capability as C, Opcode, StorageClass},
};

pub(super) fn rule(cx: &Context, opcode: Opcode) -> Option<Rule> {
    Some(match opcode {
        Opcode::TypeInt => integer_type,
        Opcode::TypeFloat => float_type,
        Opcode::TypeVector => vector_type,
        Opcode::CompositeConstruct if cx.is_deducing() => construction,
        Opcode::SDot
        | Opcode::UDot
        | Opcode::SUDot
        | Opcode::SDotAccSat
        | Opcode::UDotAccSat
        | Opcode::SUDotAccSat => integer_dot_product,
        _ if opcode.name()?.starts_with("OpAtomic") => atomic,
        _ => return None,
    })
}

fn integer_type<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(int) = op.cast::<op::TypeInt>() else {
        return;
    };
    let requirement = match int.width() {
        32 => return,
        64 => needs("a 64-bit integer").any_of(&[C::Int64]),
        16 => needs("a 16-bit integer").any_of(&[
            C::Int16,
            C::StorageBuffer16BitAccess,
            C::UniformAndStorageBuffer16BitAccess,
            C::StoragePushConstant16,
            C::StorageInputOutput16,
            C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
        ]),
        8 => needs("an 8-bit integer").any_of(&[
            C::Int8,
            C::StorageBuffer8BitAccess,
            C::UniformAndStorageBuffer8BitAccess,
            C::StoragePushConstant8,
            C::WorkgroupMemoryExplicitLayout8BitAccessKHR,
        ]),
        4 => {
            needs("a 4-bit integer").any_of(&[C::Int4TypeINTEL, C::ArbitraryPrecisionIntegersINTEL])
        }
        _ => needs("an integer of this width").any_of(&[C::ArbitraryPrecisionIntegersINTEL]),
    };
    cx.add(op, requirement);
}

fn float_type<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(float) = op.cast::<op::TypeFloat>() else {
        return;
    };
    match (float.width(), float.floating_point_encoding()) {
        (64, None) => cx.add(op, needs("a 64-bit float").any_of(&[C::Float64])),
        (16, None) => {
            let half = needs("a 16-bit float").any_of(&[
                C::Float16,
                C::Float16Buffer,
                C::StorageBuffer16BitAccess,
                C::UniformAndStorageBuffer16BitAccess,
                C::StoragePushConstant16,
                C::StorageInputOutput16,
                C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
            ]);
            let waivers = &[
                "SPV_AMD_gpu_shader_half_float",
                "SPV_AMD_gpu_shader_half_float_fetch",
            ];
            cx.add(op, half.waived_by(waivers));
            if cx.is_kernel() {
                let half = needs("a 16-bit float in a kernel");
                cx.add(
                    op,
                    half.any_of(&[C::Float16Buffer, C::Float16]).deduced_only(),
                );
            }
        }
        _ => {}
    }
}

fn vector_type<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(vector) = op.cast::<op::TypeVector>() else {
        return;
    };
    if cx.facts.types().get(vector.component_type()).is_pointer() {
        cx.add(
            op,
            needs("a vector of pointers").any_of(&[C::MaskedGatherScatterINTEL]),
        );
    }
    // spirv-val does not know that this one allows any length, so it is kept but never chosen.
    let has_any_length = cx.facts.declared.contains(&C::VectorAnyINTEL);
    let any: Capabilities = match vector.component_count() {
        2..=4 => return,
        8 | 16 => &[C::VectorAnyINTEL, C::Vector16, C::LongVectorEXT],
        _ => &[C::VectorAnyINTEL, C::LongVectorEXT],
    };
    let any = if has_any_length { any } else { &any[1..] };
    cx.add(op, needs("a vector of this length").any_of(any));
}

fn construction<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    if let Some(construct) = op.cast::<op::CompositeConstruct>()
        && construct.constituents().nth(1).is_none()
        && cx.facts.types().get(construct.result_type()).opcode() == Opcode::TypeVector
    {
        cx.add(
            op,
            needs("a vector of one constituent").any_of(&[C::LongVectorEXT]),
        );
    }
}

/// The type of the op's first operand.
fn first_operand<'m>(cx: &Context<'_, 'm>, op: OpRef<'m>) -> Option<Ty<'m>> {
    Some(cx.facts.type_or_type_of(op.operands().next()?.id()?))
}

fn integer_dot_product<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(factor) = first_operand(cx, op) else {
        return;
    };
    let requirement = if factor.is_int() {
        needs("a dot product of packed integers").any_of(&[C::DotProductInput4x8BitPacked])
    } else if factor.count() == Some(4) && factor.has_width(8) {
        needs("a dot product of four bytes")
            .any_of(&[C::DotProductInput4x8Bit, C::DotProductInputAll])
    } else {
        needs("a dot product of these vectors").any_of(&[C::DotProductInputAll])
    };
    cx.add(op, requirement);
}

fn atomic<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let stored = op
        .cast::<op::AtomicStore>()
        .map(|store| cx.type_of(store.value()));
    let Some(data) = stored.or_else(|| cx.result_type(op)) else {
        return;
    };
    if data.is_int_of(64) {
        cx.add(op, needs("a 64-bit atomic").any_of(&[C::Int64Atomics]));
    }
    if let Some(capabilities) = float_atomic(op.opcode(), data) {
        cx.add(op, needs("an atomic on these floats").any_of(capabilities));
    }
    let counts = matches!(
        op.opcode(),
        Opcode::AtomicLoad
            | Opcode::AtomicStore
            | Opcode::AtomicIIncrement
            | Opcode::AtomicIDecrement
    );
    let class = || first_operand(cx, op)?.storage_class();
    if cx.is_deducing() && !counts && class() == Some(StorageClass::AtomicCounter) {
        let operation = needs("this operation on an atomic counter");
        cx.add(op, operation.any_of(&[C::AtomicStorageOps]).deduced_only());
    }
}

fn float_atomic(opcode: Opcode, data: Ty) -> Option<Capabilities> {
    let adds = opcode == Opcode::AtomicFAddEXT;
    let compares = matches!(opcode, Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT);
    let takes_vectors = adds || compares || opcode == Opcode::AtomicExchange;
    data.component().is_float().then_some(())?;
    Some(match (data.width()?, data.count()?) {
        (16, 2 | 4) if takes_vectors => &[C::AtomicFloat16VectorNV],
        (16, 1) if adds => &[C::AtomicFloat16AddEXT],
        (32, 1) if adds => &[C::AtomicFloat32AddEXT],
        (64, 1) if adds => &[C::AtomicFloat64AddEXT],
        (16, 1) if compares => &[C::AtomicFloat16MinMaxEXT],
        (32, 1) if compares => &[C::AtomicFloat32MinMaxEXT],
        (64, 1) if compares => &[C::AtomicFloat64MinMaxEXT],
        _ => return None,
    })
}
