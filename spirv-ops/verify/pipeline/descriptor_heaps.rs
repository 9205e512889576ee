//! Descriptors that lie in heaps.
//!
//! Follows SPV_EXT_descriptor_heap; Vulkan, "Standalone SPIR-V Validation".

use super::marks::{fits_in_heap, marks};
use crate::{analysis::Heap, verify::prelude::*};

const SAMPLER: &str = "VUID-StandaloneSpirv-Result-11336";
const IMAGE: &str = "VUID-StandaloneSpirv-Result-11337";
const ACCELERATION_STRUCTURE: &str = "VUID-StandaloneSpirv-Result-11339";

rules!(
    /// `ArrayStrideIdEXT` gives an array that holds descriptors a 32-bit stride other than 0.
    #[rule(Decorations, among(ops![DecorateId]))]
    fn descriptor_stride(cx: &Context, applied: Applied) -> Outcome {
        let (DecorationKind::ArrayStrideIdEXT, Some(stride)) = (applied.kind, applied.parameter())
        else {
            return Ok(());
        };
        check_is_int(cx, stride)?;
        ensure!(cx.integer(stride) != Some(0), "the stride {stride} is 0");
        let array = applied.target;
        let element = cx.type_of(array).element();
        ensure!(
            element.is_none_or(|ty| marks(cx, ty.id()).has_descriptor),
            "the elements of {array} hold no descriptors"
        );
        Ok(())
    }

    /// `OpMemberDecorateIdEXT` gives a 32-bit `OffsetIdEXT` in a struct that holds descriptors.
    #[rule(Decorations, among(ops![MemberDecorateIdEXT]))]
    fn descriptor_offset(cx: &Context, applied: Applied) -> Outcome {
        let (DecorationKind::OffsetIdEXT, Some(offset)) = (applied.kind, applied.parameter())
        else {
            return Err(finding!(
                "OpMemberDecorateIdEXT cannot give {}",
                applied.kind
            ));
        };
        check_is_int(cx, offset)?;
        let structure = cx.type_of(applied.target).id();
        ensure!(
            marks(cx, structure).has_descriptor,
            "{structure} holds no descriptors"
        );
        Ok(())
    }

    /// `OpConstantSizeOfEXT` gives the size of a descriptor type, as an int of 32 or 64 bits.
    #[rule(Types)]
    fn size_is_of_descriptor(cx: &Context, size: op::ConstantSizeOfEXT) -> Outcome {
        let result = cx.ty(size.result_type());
        ensure!(
            result.is_int_of(32) || result.is_int_of(64),
            "{result} is no int of 32 or 64 bits"
        );
        let measured = size.operands().find_map(|operand| operand.id());
        ensure!(
            measured
                .and_then(|id| cx.module.ty(id))
                .is_some_and(|ty| fits_in_heap(cx.ty(ty)))
        );
        Ok(())
    }

    /// The descriptor of a buffer is for `Uniform` or `StorageBuffer`.
    #[rule(Types)]
    fn buffer_descriptor_class(_: &Context, buffer: op::TypeBufferEXT) -> Outcome {
        ensure!(is_buffer(buffer.storage_class()));
        Ok(())
    }

    /// `OpBufferPointerEXT` makes a `Uniform` or `StorageBuffer` pointer from the resource heap.
    #[rule(Memory, vuid_table(|| vec![POINTER_LAYOUT]))]
    fn buffer_pointer_is_from_heap(cx: &Context, pointer: op::BufferPointerEXT) -> Outcome {
        let result = cx.ty(pointer.result_type());
        if !result.storage_class().is_some_and(is_buffer) {
            let finding = finding!("{result} is no pointer into Uniform or StorageBuffer");
            return Err(finding.vuid(marks(cx, result.id()).layout.map(|_| POINTER_LAYOUT)));
        }
        let buffer = pointer.buffer();
        let is_from_heap = heap_of(cx, buffer) == Some(Heap::Resource);
        ensure!(
            is_from_heap,
            "{buffer} does not point into the ResourceHeapEXT"
        );
        Ok(())
    }

    /// Samplers are loaded from the sampler heap, and other descriptors from the resource heap.
    #[rule(
        Memory,
        vulkan(SAMPLER, IMAGE, ACCELERATION_STRUCTURE),
        when(has_heaps)
    )]
    fn descriptor_is_from_its_heap(cx: &Context, load: op::Load) -> Outcome {
        let loaded = cx.ty(load.result_type());
        let (heap, vuid) = match loaded.class() {
            Class::SAMPLER => (Heap::Sampler, SAMPLER),
            Class::IMAGE => (Heap::Resource, IMAGE),
            Class::ACCELERATION_STRUCTURE => (Heap::Resource, ACCELERATION_STRUCTURE),
            _ => return Ok(()),
        };
        if !is_in_heap(cx, load.pointer()) || heap_of(cx, load.pointer()) == Some(heap) {
            return Ok(());
        }
        Err(finding!("{loaded} must be loaded from the {heap:?}HeapEXT").vuid(vuid))
    }
);

const POINTER_LAYOUT: &str = "VUID-StandaloneSpirv-Result-11346";

fn has_heaps(cx: &Context) -> bool {
    cx.has(Capability::DescriptorHeapEXT)
}

fn is_buffer(class: StorageClass) -> bool {
    matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer)
}

fn check_is_int(cx: &Context, value: Value) -> Outcome {
    let is_int = cx
        .module
        .type_of(value)
        .is_some_and(|ty| cx.ty(ty).is_int_of(32));
    ensure!(is_int, "{value} is not a 32-bit int");
    Ok(())
}

/// The heap that a pointer points into.
fn heap_of(cx: &Context, pointer: Value) -> Option<Heap> {
    cx.heap(cx.pointer(pointer).root())
}

/// Whether the pointer leads into a heap, or into a buffer whose descriptor is in one.
pub(super) fn is_in_heap(cx: &Context, pointer: Value) -> bool {
    let is_buffer = || cx.opcode_of(cx.pointer(pointer).root()) == Some(Opcode::BufferPointerEXT);
    has_heaps(cx) && (heap_of(cx, pointer).is_some() || is_buffer())
}
