//! Descriptors that lie in heaps.

use super::marks::{is_descriptor, marks};
use crate::verify::prelude::*;

const SAMPLER: &str = "VUID-StandaloneSpirv-Result-11336";
const IMAGE: &str = "VUID-StandaloneSpirv-Result-11337";
const ACCELERATION_STRUCTURE: &str = "VUID-StandaloneSpirv-Result-11339";

rules!(
    /// `ArrayStrideIdEXT` gives an array of descriptors a stride that is a 32-bit int other than 0.
    #[rule(Decorations, among(ops![DecorateId]))]
    fn descriptor_stride(cx: &Context, applied: Applied) -> Verdict {
        let (DecorationKind::ArrayStrideIdEXT, Some(stride)) = (applied.kind, applied.parameter())
        else {
            return Ok(());
        };
        check_is_int(cx, stride)?;
        ensure!(cx.integer(stride) != Some(0), "the stride {stride} is 0");
        let array = applied.target;
        let element = cx.type_of(array).element();
        ensure!(
            element.is_none_or(is_descriptor),
            "the elements of {array} are not descriptors"
        );
        Ok(())
    }

    /// `OpMemberDecorateIdEXT` gives a 32-bit `OffsetIdEXT` in a struct that holds descriptors.
    #[rule(Decorations, among(ops![MemberDecorateIdEXT]))]
    fn descriptor_offset(cx: &Context, applied: Applied) -> Verdict {
        let (DecorationKind::OffsetIdEXT, Some(offset)) = (applied.kind, applied.parameter())
        else {
            return Err(fault!("OpMemberDecorateIdEXT cannot give {}", applied.kind));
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
    fn size_is_of_descriptor(cx: &Context, size: op::ConstantSizeOfEXT) -> Verdict {
        let result = cx.ty(size.result_type());
        ensure!(
            result.is_int_of(32) || result.is_int_of(64),
            "{result} is no int of 32 or 64 bits"
        );
        let measured = size.operands().find_map(|operand| operand.id());
        ensure!(
            measured
                .and_then(|id| cx.module.ty(id))
                .is_some_and(|ty| is_descriptor(cx.ty(ty)))
        );
        Ok(())
    }

    /// The descriptor of a buffer is for `Uniform` or `StorageBuffer`.
    #[rule(Types)]
    fn buffer_descriptor_class(_: &Context, buffer: op::TypeBufferEXT) -> Verdict {
        ensure!(is_buffer(buffer.storage_class()));
        Ok(())
    }

    /// `OpBufferPointerEXT` makes a `Uniform` or `StorageBuffer` pointer from the resource heap.
    #[rule(Memory, vuid_table(|| vec![POINTER_LAYOUT]))]
    fn buffer_pointer_is_from_heap(cx: &Context, pointer: op::BufferPointerEXT) -> Verdict {
        let result = cx.ty(pointer.result_type());
        if !result.storage_class().is_some_and(is_buffer) {
            let fault = fault!("{result} is no pointer into Uniform or StorageBuffer");
            return Err(fault.vuid(marks(cx, result.id()).layout.map(|_| POINTER_LAYOUT)));
        }
        let buffer = pointer.buffer();
        let is_from_heap = origin(cx, buffer) == Origin::Heap(BuiltIn::ResourceHeapEXT);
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
    fn descriptor_is_from_its_heap(cx: &Context, load: op::Load) -> Verdict {
        let loaded = cx.ty(load.result_type());
        let (heap, vuid) = match loaded.class() {
            Class::SAMPLER => (BuiltIn::SamplerHeapEXT, SAMPLER),
            Class::IMAGE => (BuiltIn::ResourceHeapEXT, IMAGE),
            Class::ACCELERATION_STRUCTURE => (BuiltIn::ResourceHeapEXT, ACCELERATION_STRUCTURE),
            _ => return Ok(()),
        };
        let origin = origin(cx, load.pointer());
        if origin == Origin::Elsewhere || origin == Origin::Heap(heap) {
            return Ok(());
        }
        Err(fault!("{loaded} must be loaded from the {heap}").vuid(vuid))
    }
);

const POINTER_LAYOUT: &str = "VUID-StandaloneSpirv-Result-11346";

fn has_heaps(cx: &Context) -> bool {
    cx.has(Capability::DescriptorHeapEXT)
}

fn is_buffer(class: StorageClass) -> bool {
    matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer)
}

fn check_is_int(cx: &Context, value: Value) -> Verdict {
    let is_int = cx
        .module
        .type_of(value)
        .is_some_and(|ty| cx.ty(ty).is_int_of(32));
    ensure!(is_int, "{value} is not a 32-bit int");
    Ok(())
}

/// What an untyped pointer is derived from.
#[derive(Clone, Copy, Default, PartialEq)]
enum Origin {
    #[default]
    Elsewhere,
    Heap(BuiltIn),
    /// A buffer whose descriptor is in a heap.
    Buffer,
}

struct Origins(IdTable<Origin>);

impl Fact for Origins {
    fn new(cx: &Context) -> Self {
        let mut origins = IdTable::new(cx.module);
        for op in cx.module.ops() {
            let origin = match_op!(op {
                it: op::UntypedVariableKHR => origin_of_variable(cx, it.result()),
                _it: op::BufferPointerEXT => Origin::Buffer,
                it: op::UntypedAccessChainKHR => origins[it.base()],
                it: op::UntypedInBoundsAccessChainKHR => origins[it.base()],
                it: op::UntypedPtrAccessChainKHR => origins[it.base()],
                it: op::UntypedInBoundsPtrAccessChainKHR => origins[it.base()],
                it: op::CopyObject => origins[it.operand()],
                _ => continue,
            });
            if let Some(result) = op.result() {
                origins[result] = origin;
            }
        }
        Self(origins)
    }
}

fn origin_of_variable(cx: &Context, variable: Value) -> Origin {
    match cx
        .decorations
        .literal(variable, DecorationKind::BuiltIn)
        .map(BuiltIn::new)
    {
        Some(heap @ (BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT)) => Origin::Heap(heap),
        _ => Origin::Elsewhere,
    }
}

fn origin(cx: &Context, pointer: Value) -> Origin {
    cx.fact::<Origins>().0[pointer]
}

/// Whether the pointer is derived from a descriptor heap.
pub(super) fn is_in_heap(cx: &Context, pointer: Value) -> bool {
    has_heaps(cx) && origin(cx, pointer) != Origin::Elsewhere
}
