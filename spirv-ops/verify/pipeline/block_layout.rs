//! Explicit layout: offsets and strides in buffers.
//!
//! Follows SPIR-V 2.18.1 "Memory Layout"; Vulkan, "Offset and Stride Assignment".

use super::{
    decorated::has_stride,
    descriptor_heaps::is_in_heap,
    placement::{RUNTIME_ARRAY_IS_LAST, check_part, for_each_part, missing_decoration},
    resources::{Viewed, buffer_struct},
};
use crate::{analysis::layout::Placed, verify::prelude::*};
use core::cell::RefCell;
use hashbrown::HashSet;

rules!(
    /// In a buffer, members have offsets, arrays have strides, and matrices a stride and an order.
    #[rule(Decorations, when(needs_decorations))]
    fn block_has_layout(cx: &Context, structure: StructInBlock) -> Outcome {
        let Some((member, missing)) = first_omission(cx, structure.0) else {
            return Ok(());
        };
        let finding = finding!("it is in a buffer, so it needs {missing}");
        Err(finding.at_type(structure.0, Some(member)))
    }

    /// An array that is the message of an abort has a stride.
    #[rule(Decorations, when(needs_decorations))]
    fn abort_message_has_stride(cx: &Context, abort: op::AbortKHR) -> Outcome {
        let ty = cx.ty(abort.message_type());
        ensure!(!ty.is_any_array() || has_stride(cx, ty.id()));
        Ok(())
    }

    /// The offsets and strides in a buffer are aligned as Vulkan asks, and nothing overlaps.
    #[rule(
        Decorations,
        vulkan(),
        vuid_table(|| vec![RUNTIME_ARRAY_IS_LAST]),
        when(|cx| !cx.options.skip_block_layout)
    )]
    fn block_layout(cx: &Context, part: InVariable) -> Outcome {
        // What is missing has been reported, and would only make the rest look wrong.
        if cx
            .fact::<IncompleteStructs>()
            .0
            .contains(&part.0.owner.id())
        {
            return Ok(());
        }
        check_part(cx, &part.0)
    }

    /// What a buffer address, an untyped pointer or a heap's buffer pointer points at is laid out
    /// as a buffer is.
    #[rule(Decorations, vulkan(), when(has_pointee_layouts))]
    fn pointee_layout(cx: &Context, part: BehindPointer) -> Outcome {
        check_part(cx, &part.0)
    }
);

/// SPIR-V leaves layout to the client.
fn needs_decorations(cx: &Context) -> bool {
    (cx.is_vulkan() || cx.environment().is_opengl()) && !cx.options.skip_block_layout
}

fn has_pointee_layouts(cx: &Context) -> bool {
    let has_pointers = cx.has(Capability::PhysicalStorageBufferAddresses)
        || cx.has(Capability::UntypedPointersKHR);
    has_pointers && !cx.options.skip_block_layout
}

fn has_layout(cx: &Context, class: StorageClass) -> bool {
    match class {
        StorageClass::Uniform
        | StorageClass::StorageBuffer
        | StorageClass::PushConstant
        | StorageClass::PhysicalStorageBuffer => true,
        StorageClass::Workgroup => cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
        _ => false,
    }
}

/// The block of a variable whose storage class has explicit layout.
fn block_of<'m>(cx: &Context<'m>, op: OpRef) -> Option<(Ty<'m>, StorageClass)> {
    let variable = Variable::of(op)?;
    let class = variable.storage_class;
    let block = has_layout(cx, class).then(|| buffer_struct(cx, &variable))??;
    let is_laid_out = match class {
        StorageClass::Uniform => cx.is_block(block),
        _ => cx.decorations().has(block.id(), DecorationKind::Block),
    };
    is_laid_out.then_some((block, class))
}

/// A struct in a variable's block or in the message of an abort, the first time that it is met.
struct StructInBlock<'c>(Ty<'c>);

#[derive(Default)]
struct MetStructs(RefCell<HashSet<Type>>);

impl Fact for MetStructs {
    fn new(_: &Context) -> Self {
        Self::default()
    }
}

impl<'c> Subject<'c> for StructInBlock<'c> {
    const OPS: Ops = ops![Variable, UntypedVariableKHR, AbortKHR];

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        let block = match op.cast::<op::AbortKHR>() {
            Some(abort) => {
                Some(cx.types().under_arrays(abort.message_type())).filter(Ty::is_struct)
            }
            None => block_of(cx, op).map(|(block, _)| block),
        };
        let Some(block) = block else {
            return;
        };
        let met = cx.fact::<MetStructs>();
        let mut pending = vec![block];
        while let Some(structure) = pending.pop() {
            if met.0.borrow_mut().insert(structure.id()) {
                let members = structure.member_ids().map(|ty| cx.types().under_arrays(ty));
                pending.extend(members.filter(Ty::is_struct));
                visit(Self(structure));
            }
        }
    }
}

/// The structs that lack a decoration of layout, whether or not they are in a buffer.
struct IncompleteStructs(HashSet<Type>);

impl Fact for IncompleteStructs {
    fn new(cx: &Context) -> Self {
        let structs = cx.types().iter().filter(|ty| ty.is_struct());
        let incomplete = structs.filter(|&ty| first_omission(cx, ty).is_some());
        Self(incomplete.map(|ty| ty.id()).collect())
    }
}

/// The first member that lacks a decoration of layout, and what it lacks.
fn first_omission(cx: &Context, structure: Ty) -> Option<(u32, &'static str)> {
    cx.layouts()
        .members(structure.id())
        .iter()
        .find_map(|member| {
            let lacks_stride = cx.ty(member.ty).is_any_array() && !has_stride(cx, member.ty);
            let stride = lacks_stride.then_some("an ArrayStride on its type");
            Some((
                member.index,
                missing_decoration(cx, structure, member).or(stride)?,
            ))
        })
}

struct InVariable<'c>(Placed<'c>);

impl<'c> Subject<'c> for InVariable<'c> {
    const OPS: Ops = Variable::OPS;

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        if let Some((block, class)) = block_of(cx, op) {
            for_each_part(cx, block, class, &mut |part| visit(Self(part)));
        }
    }
}

struct BehindPointer<'c>(Placed<'c>);

impl<'c> Subject<'c> for BehindPointer<'c> {
    const OPS: Ops = Ops::Where(|info| info.has_result_type() || info.name() == "OpStore");

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        if let Some((ty, class)) = laid_out_by(cx, op) {
            for_each_part(cx, ty, class, &mut |part| visit(Self(part)));
        }
    }
}

/// The type that an op gives to memory which no typed variable declares.
fn laid_out_by<'m>(cx: &Context<'m>, op: OpRef) -> Option<(Ty<'m>, StorageClass)> {
    let result = op.result_type().map(|ty| cx.ty(ty));
    if let Some(pointer) = result
        && let (Some(class), Some(pointee)) = (pointer.storage_class(), pointer.inner_id())
        && (class == StorageClass::PhysicalStorageBuffer || op.opcode() == Opcode::BufferPointerEXT)
    {
        return Some((cx.ty(pointee), class));
    }
    let Viewed { pointer, class, ty } = Viewed::untyped(cx, op)?;
    let ty = cx.ty(ty);
    // An array of blocks is one of descriptors, and has no stride.
    let block = ty.element().filter(|_| cx.is_block_array(ty));
    (has_layout(cx, class) || is_in_heap(cx, pointer)).then_some((block.unwrap_or(ty), class))
}
