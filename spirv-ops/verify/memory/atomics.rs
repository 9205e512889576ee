//! What atomic ops may work on.
//!
//! Follows SPIR-V 3.3.18 "Atomic Instructions"; Vulkan, "Standalone SPIR-V Validation".

use super::common::class_of;
use crate::{analysis::Environment, verify::prelude::*};
use StorageClass as C;

family!(
    /// An atomic op.
    struct Atomic { pointer: Value } of AtomicLoad, AtomicStore, AtomicExchange,
    AtomicCompareExchange, AtomicCompareExchangeWeak, AtomicIIncrement, AtomicIDecrement,
    AtomicIAdd, AtomicISub, AtomicSMin, AtomicUMin, AtomicSMax, AtomicUMax, AtomicAnd, AtomicOr,
    AtomicXor, AtomicFAddEXT, AtomicFMinEXT, AtomicFMaxEXT, AtomicFlagTestAndSet, AtomicFlagClear
);

fn has_atomics(cx: &Context, class: StorageClass) -> bool {
    match class {
        C::Function => !cx.has(Capability::Shader),
        C::Uniform
        | C::StorageBuffer
        | C::Workgroup
        | C::CrossWorkgroup
        | C::Generic
        | C::AtomicCounter
        | C::Image
        | C::PhysicalStorageBuffer
        | C::TaskPayloadWorkgroupEXT => true,
        _ => class.info().is_none(),
    }
}

fn vulkan_has_atomics(class: StorageClass) -> bool {
    matches!(
        class,
        C::Uniform
            | C::StorageBuffer
            | C::Workgroup
            | C::Image
            | C::PhysicalStorageBuffer
            | C::TaskPayloadWorkgroupEXT
    )
}

rules!(
    /// Atomics work only in the storage classes that the environment allows for them.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-None-04686"))]
    fn atomic_storage_class(cx: &Context, atomic: Atomic) -> Outcome {
        let Some(class) = class_of(cx, atomic.pointer) else {
            return Ok(());
        };
        ensure!(
            has_atomics(cx, class),
            "the storage class {class} has no atomics"
        );
        let environment = cx.environment();
        let is_allowed = match class {
            _ if environment.is_vulkan() => vulkan_has_atomics(class),
            _ if !environment.is_opencl() => true,
            C::Generic => environment != Environment::OPENCL_1_2,
            _ => matches!(class, C::Function | C::Workgroup | C::CrossWorkgroup),
        };
        ensure!(
            is_allowed,
            "the storage class {class} has no atomics in {environment}"
        );
        ensure!(
            class != C::PhysicalStorageBuffer || cx.addressing() != AddressingModel::Logical,
            "the buffer address {} needs the addressing model PhysicalStorageBuffer64",
            atomic.pointer
        );
        Ok(())
    }

    /// An atomic works on an integer, an IEEE float, or a vector of two or four 16-bit floats. A
    /// flag is behind a typed pointer.
    #[rule(Types)]
    fn atomic_data_type(cx: &Context, atomic: Atomic) -> Outcome {
        if matches!(
            atomic.opcode(),
            Opcode::AtomicFlagTestAndSet | Opcode::AtomicFlagClear
        ) {
            ensure!(
                cx.pointee_of(atomic.pointer).is_some(),
                "the pointer to a flag must be typed"
            );
        }
        let Some(data) = atomic.result_type().map(|ty| cx.ty(ty)) else {
            return Ok(());
        };
        ensure!(data.encoding().is_none(), "there are no atomics on {data}");
        ensure!(
            !data.is_vector() || data.has_width(16) && matches!(data.count(), Some(2 | 4)),
            "an atomic vector must have two or four 16-bit floats, but is {data}"
        );
        Ok(())
    }
);
