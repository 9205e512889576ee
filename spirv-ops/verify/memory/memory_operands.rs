//! The memory operands of loads, stores and copies.
//!
//! Follows SPIR-V 3.2.25 "Memory Operands"; Vulkan, "Standalone SPIR-V Validation".

use super::{
    common::{class_of, limits_pointers, module_has, with_view},
    contents::Contents,
    mask::Mask,
};
use crate::verify::prelude::*;
use MemoryAccessBits as Bit;
use StorageClass as C;

/// An op that reads or writes memory through pointers and takes memory operands.
#[derive(Clone, Copy)]
struct Transfer<'c> {
    op: OpRef<'c>,
    source: Option<Value>,
    target: Option<Value>,
}

impl<'c> Subject<'c> for Transfer<'c> {
    const OPS: Ops = ops![
        Load,
        Store,
        CopyMemory,
        CopyMemorySized,
        CooperativeMatrixLoadKHR,
        CooperativeMatrixLoadNV,
        CooperativeMatrixLoadTensorNV,
        CooperativeVectorLoadNV,
        CooperativeMatrixStoreKHR,
        CooperativeMatrixStoreNV,
        CooperativeMatrixStoreTensorNV,
        CooperativeVectorStoreNV,
        PredicatedLoadINTEL,
        PredicatedStoreINTEL
    ];

    #[inline]
    fn each(_: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        let read = with_view!(op, it: Load | CooperativeMatrixLoadKHR | CooperativeMatrixLoadNV
            | CooperativeMatrixLoadTensorNV | CooperativeVectorLoadNV | PredicatedLoadINTEL
            => it.pointer());
        let written = with_view!(op, it: Store | CooperativeMatrixStoreKHR
            | CooperativeMatrixStoreNV | CooperativeMatrixStoreTensorNV
            | CooperativeVectorStoreNV | PredicatedStoreINTEL
            => it.pointer());
        let source = with_view!(op, it: CopyMemory | CopyMemorySized => it.source());
        let target = with_view!(op, it: CopyMemory | CopyMemorySized => it.target());
        visit(Self {
            op,
            source: read.or(source),
            target: written.or(target),
        });
    }
}

impl<'c> Transfer<'c> {
    fn is_copy(&self) -> bool {
        self.source.is_some() && self.target.is_some()
    }

    fn pointers(&self) -> impl Iterator<Item = Value> + use<> {
        self.source.into_iter().chain(self.target)
    }

    /// The first memory operands, and those of a copy's source if it has its own.
    fn masks(&self) -> [Option<Mask<'c, kind::MemoryAccess>>; 2] {
        let first = Mask::of(self.op);
        let second = first
            .as_ref()
            .filter(|_| self.is_copy())
            .and_then(Mask::next);
        [first, second]
    }

    /// Those of its pointers that are buffer addresses.
    fn addresses(&self, cx: &'c Context) -> impl Iterator<Item = Value> {
        self.pointers()
            .filter(|&it| class_of(cx, it) == Some(C::PhysicalStorageBuffer))
    }
}

fn is_shared(class: StorageClass) -> bool {
    matches!(
        class,
        C::Uniform
            | C::Workgroup
            | C::CrossWorkgroup
            | C::Generic
            | C::Image
            | C::StorageBuffer
            | C::PhysicalStorageBuffer
    )
}

/// `reads` and `writes` tell which sides of the transfer the mask is for.
fn check_mask(
    cx: &Context,
    transfer: Transfer,
    mask: &Mask<kind::MemoryAccess>,
    reads: bool,
    writes: bool,
) -> Outcome {
    if let Some(alignment) = mask.literal(Bit::Aligned) {
        ensure!(
            alignment.is_power_of_two(),
            "the alignment {alignment} is no power of two"
        );
    }
    ensure!(
        writes || !mask.has(Bit::MakePointerAvailable),
        "MakePointerAvailable is only for memory that is written"
    );
    ensure!(
        reads || !mask.has(Bit::MakePointerVisible),
        "MakePointerVisible is only for memory that is read"
    );
    if !mask.has(Bit::NonPrivatePointer) {
        ensure!(
            !mask.has(Bit::MakePointerAvailable | Bit::MakePointerVisible),
            "MakePointerAvailable and MakePointerVisible need NonPrivatePointer"
        );
        return Ok(());
    }
    for class in transfer.pointers().filter_map(|it| class_of(cx, it)) {
        ensure!(
            is_shared(class),
            "NonPrivatePointer is not for the storage class {class}"
        );
    }
    Ok(())
}

/// Whether the op may make a pointer that is loaded or stored through under `Logical` addressing.
fn makes_accessible_pointer(cx: &Context, opcode: Opcode) -> bool {
    use Opcode as O;
    match opcode {
        O::Variable
        | O::AccessChain
        | O::InBoundsAccessChain
        | O::FunctionParameter
        | O::CopyObject
        | O::UntypedVariableKHR
        | O::UntypedAccessChainKHR
        | O::UntypedInBoundsAccessChainKHR
        | O::ImageTexelPointer
        | O::UntypedImageTexelPointerEXT
        | O::BufferPointerEXT
        | O::RawAccessChainNV
        | O::AllocateNodePayloadsAMDX => true,
        // Under the usual limits, these are reported where they are made.
        O::Select
        | O::Phi
        | O::FunctionCall
        | O::PtrAccessChain
        | O::UntypedPtrAccessChainKHR
        | O::Load
        | O::ConstantNull => {
            limits_pointers(cx) || cx.has(Capability::VariablePointersStorageBuffer)
        }
        _ => opcode.info().is_none(),
    }
}

rules!(
    /// Memory operands give an alignment that is a power of two, and make only shared memory
    /// available after a write or visible before a read.
    #[rule(Memory)]
    fn memory_operands_fit(cx: &Context, transfer: Transfer) -> Outcome {
        match transfer.masks() {
            [Some(both), None] => check_mask(
                cx,
                transfer,
                &both,
                transfer.source.is_some(),
                transfer.target.is_some(),
            ),
            [Some(target), Some(source)] => {
                check_mask(cx, transfer, &target, false, true)?;
                check_mask(cx, transfer, &source, true, false)
            }
            _ => Ok(()),
        }
    }

    /// An access through a buffer address states its alignment, which is at least that of the
    /// largest scalar.
    #[rule(
        Memory,
        when(|cx| module_has(cx, Holds::PHYSICAL_POINTER)),
        vuid(
            "VUID-StandaloneSpirv-PhysicalStorageBuffer64-04708",
            "VUID-StandaloneSpirv-PhysicalStorageBuffer64-06314"
        )
    )]
    fn buffer_address_is_aligned(cx: &Context, transfer: Transfer) -> Outcome {
        let is_plain = transfer.is_copy()
            || matches!(
                transfer.op.opcode(),
                Opcode::Load
                    | Opcode::Store
                    | Opcode::PredicatedLoadINTEL
                    | Opcode::PredicatedStoreINTEL
            );
        for pointer in transfer.addresses(cx) {
            let masks = transfer.masks();
            ensure!(
                masks[0].is_some() || !is_plain,
                "an access through the buffer address {pointer} must be Aligned"
            );
            let data = cx
                .pointee_of(pointer)
                .or(transfer.op.result_type().map(|ty| cx.ty(ty)));
            let needed = data.map_or(0, |ty| Contents::of(cx, ty).largest_scalar);
            for mask in masks.iter().flatten() {
                let Some(alignment) = mask.literal(Bit::Aligned) else {
                    return Err(finding!(
                        "an access through the buffer address {pointer} must be Aligned"
                    ));
                };
                if alignment < needed {
                    let finding = finding!(
                        "the alignment {alignment} is less than a scalar of {needed} bytes"
                    );
                    return Err(finding.vuid("VUID-StandaloneSpirv-PhysicalStorageBuffer64-06314"));
                }
            }
        }
        Ok(())
    }

    /// Under Logical addressing, memory is reached only through variables and what derives from
    /// them, and never through a buffer address.
    #[rule(Memory, when(|cx| cx.addressing() == AddressingModel::Logical))]
    fn logical_access(cx: &Context, transfer: Transfer) -> Outcome {
        for pointer in transfer.pointers() {
            ensure!(
                class_of(cx, pointer) != Some(C::PhysicalStorageBuffer),
                "the buffer address {pointer} needs the addressing model PhysicalStorageBuffer64"
            );
            ensure!(
                transfer.is_copy()
                    || cx
                        .opcode_of(pointer)
                        .is_none_or(|it| makes_accessible_pointer(cx, it)),
                "{pointer} is no logical pointer"
            );
        }
        Ok(())
    }

    /// A predicated load or store is not Volatile.
    #[rule(Memory, among(ops![PredicatedLoadINTEL, PredicatedStoreINTEL]))]
    fn predicated_access_is_not_volatile(_: &Context, op: OpRef) -> Outcome {
        ensure!(Mask::of(op).is_none_or(|mask| !mask.has(Bit::Volatile)));
        Ok(())
    }
);
