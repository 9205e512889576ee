//! Cooperative matrices and vectors on their way from and to memory.
//!
//! Follows SPV_KHR_cooperative_matrix; SPV_NV_cooperative_matrix2; SPV_NV_cooperative_vector.

use super::{
    common::{class_of, fixed_enum, with_view},
    mask::Mask,
};
use crate::verify::prelude::*;
use CooperativeMatrixLayout as Layout;
use StorageClass as C;
use TensorAddressingOperandsBits as Addressing;

/// A load or a store of a cooperative matrix.
#[derive(Clone, Copy)]
struct MatrixTransfer<'c> {
    op: OpRef<'c>,
    pointer: Value,
    matrix: Ty<'c>,
}

impl<'c> Subject<'c> for MatrixTransfer<'c> {
    const OPS: Ops = ops![
        CooperativeMatrixLoadKHR,
        CooperativeMatrixLoadNV,
        CooperativeMatrixLoadTensorNV,
        CooperativeMatrixStoreKHR,
        CooperativeMatrixStoreNV,
        CooperativeMatrixStoreTensorNV
    ];

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        let load = with_view!(op, it: CooperativeMatrixLoadKHR | CooperativeMatrixLoadNV
            | CooperativeMatrixLoadTensorNV => (it.pointer(), cx.ty(it.result_type())));
        let store = with_view!(op, it: CooperativeMatrixStoreKHR | CooperativeMatrixStoreNV
            | CooperativeMatrixStoreTensorNV => (it.pointer(), cx.type_of(it.object())));
        if let Some((pointer, matrix)) = load.or(store) {
            visit(Self {
                op,
                pointer,
                matrix,
            });
        }
    }
}

impl MatrixTransfer<'_> {
    /// The memory layout and the stride of the ops that have a layout.
    fn layout(&self) -> Option<(Value, Option<Value>)> {
        with_view!(self.op, it: CooperativeMatrixLoadKHR | CooperativeMatrixStoreKHR => {
            (it.memory_layout(), it.stride())
        })
    }

    /// The tensor addressing operands of the ops that go through a tensor layout.
    fn addressing(&self) -> Option<Mask<'_, kind::TensorAddressingOperands>> {
        let is_tensor = matches!(
            self.op.opcode(),
            Opcode::CooperativeMatrixLoadTensorNV | Opcode::CooperativeMatrixStoreTensorNV
        );
        Mask::<kind::MemoryAccess>::of(self.op)
            .filter(|_| is_tensor)?
            .next()
    }
}

/// A pointer to the array that a cooperative vector op reads or writes.
#[derive(Clone, Copy)]
struct VectorMemory(Value);

impl<'c> Subject<'c> for VectorMemory {
    const OPS: Ops = ops![
        CooperativeVectorLoadNV,
        CooperativeVectorStoreNV,
        CooperativeVectorReduceSumAccumulateNV,
        CooperativeVectorOuterProductAccumulateNV,
        CooperativeVectorMatrixMulNV,
        CooperativeVectorMatrixMulAddNV
    ];

    fn each(_: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        let pointer = with_view!(op, it: CooperativeVectorLoadNV | CooperativeVectorStoreNV
            | CooperativeVectorReduceSumAccumulateNV
            | CooperativeVectorOuterProductAccumulateNV => it.pointer());
        let matrix = with_view!(op, it: CooperativeVectorMatrixMulNV
            | CooperativeVectorMatrixMulAddNV => it.matrix());
        let bias = with_view!(op, it: CooperativeVectorMatrixMulAddNV => it.bias());
        [pointer, matrix, bias]
            .into_iter()
            .flatten()
            .map(Self)
            .for_each(visit);
    }
}

family!(
    /// The product of a matrix in memory and a cooperative vector.
    struct Product {
        result_type: Type,
        input: Value,
        input_interpretation: Value,
        m: Value,
        k: Value,
    } of CooperativeVectorMatrixMulNV, CooperativeVectorMatrixMulAddNV
);

fn check_shared(cx: &Context, pointer: Value) -> Outcome {
    ensure!(
        matches!(
            class_of(cx, pointer),
            Some(C::Workgroup | C::StorageBuffer | C::PhysicalStorageBuffer)
        ),
        "{pointer} must point into Workgroup, StorageBuffer or PhysicalStorageBuffer"
    );
    Ok(())
}

fn is_numbers(ty: Ty) -> bool {
    ty.is(Class::INTS | Class::FLOATS)
}

/// A block is 4 rows of 16 bytes, and the stride says how many blocks are interleaved.
fn check_blocks(cx: &Context, matrix: Ty, layout: Layout, stride: Value) -> Outcome {
    ensure!(
        cx.is_constant(stride),
        "the stride of {layout} must be a constant"
    );
    let Some((stride, ty)) = cx
        .integer(stride)
        .zip(matrix.cast::<op::TypeCooperativeMatrixKHR>())
    else {
        return Ok(());
    };
    ensure!(
        matches!(stride, 1 | 2 | 4),
        "the stride of {layout} must be 1, 2 or 4, but is {stride}"
    );
    let per_row = u64::from(128 / matrix.width().unwrap_or(128).clamp(1, 128));
    let (rows, columns) = match layout {
        Layout::RowBlockedInterleavedARM => (4, per_row * stride),
        _ => (4 * stride, per_row),
    };
    for (name, count, unit) in [
        ("rows", ty.rows(), rows),
        ("columns", ty.columns(), columns),
    ] {
        ensure!(
            cx.integer(count).is_none_or(|count| count % unit == 0),
            "with {layout} and stride {stride}, the {name} must be a multiple of {unit}"
        );
    }
    Ok(())
}

/// `bit` says whether the function decodes one component or a vector of them.
fn check_decoder(
    cx: &Context,
    load: op::CooperativeMatrixLoadTensorNV,
    bit: Addressing,
    decoder: Value,
) -> Outcome {
    let Some(signature) = cx.signature(Function(decoder.0)) else {
        return Err(finding!("{bit} {decoder} must be a function"));
    };
    let component = cx.ty(load.result_type()).component();
    let returned = signature.returned;
    if bit == Addressing::DecodeFunc {
        ensure!(
            returned == component,
            "{bit} {decoder} must return {component}"
        );
    } else {
        let has_length = matches!(returned.count(), None | Some(2 | 4 | 8));
        ensure!(
            returned.is_vector() && returned.component() == component && has_length,
            "{bit} {decoder} must return a vector of 2, 4 or 8 of {component}"
        );
    }
    let mut parameters = signature.parameters.map(|ty| cx.ty(ty));
    ensure!(
        parameters.next().and_then(|it| it.storage_class()) == Some(C::PhysicalStorageBuffer),
        "the first parameter of {bit} {decoder} must be a buffer address"
    );
    let layout = cx
        .type_of(load.tensor_layout())
        .cast::<op::TypeTensorLayoutNV>();
    let dimensions = layout.and_then(|it| cx.integer(it.dim()));
    let is_coordinate = |ty: &Ty| ty.is_array() && agree(ty.count().map(u64::from), dimensions);
    ensure!(
        parameters.take(2).filter(is_coordinate).count() == 2,
        "the next two parameters of {bit} {decoder} must be arrays with an element for each \
         dimension of the tensor layout"
    );
    Ok(())
}

rules!(
    /// A cooperative matrix lies in workgroup memory or a storage buffer.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-Pointer-08973"))]
    fn cooperative_matrix_storage(cx: &Context, it: MatrixTransfer) -> Outcome {
        // The Khronos ops leave this to the environment.
        if it.layout().is_some() && !cx.is_vulkan() {
            return Ok(());
        }
        check_shared(cx, it.pointer)
    }

    /// A cooperative matrix is loaded and stored through a pointer to numbers. Only the Khronos
    /// ops take an untyped one.
    #[rule(Types)]
    fn cooperative_matrix_pointee(cx: &Context, it: MatrixTransfer) -> Outcome {
        let pointer = it.pointer;
        match cx.pointee_of(pointer) {
            None => {
                ensure!(it.layout().is_some(), "{pointer} must be a typed pointer");
            }
            Some(ty) => {
                ensure!(
                    is_numbers(ty) || it.addressing().is_some(),
                    "{pointer} must point at a scalar or a vector of numbers, but points at {ty}"
                );
            }
        }
        Ok(())
    }

    /// The memory layout of a cooperative matrix has a stride that suits it.
    #[rule(Memory)]
    fn cooperative_matrix_stride(cx: &Context, it: MatrixTransfer) -> Outcome {
        let Some((layout, stride)) = it.layout() else {
            return Ok(());
        };
        let Some(layout) = fixed_enum(cx, layout).filter(|it: &Layout| it.info().is_some()) else {
            return Ok(());
        };
        let Some(stride) = stride else {
            return Err(finding!("the layout {layout} needs a stride"));
        };
        match layout {
            Layout::RowBlockedInterleavedARM | Layout::ColumnBlockedInterleavedARM => {
                check_blocks(cx, it.matrix, layout, stride)
            }
            _ => Ok(()),
        }
    }

    /// A tensor is addressed through a tensor view, and only a load has functions that decode it.
    #[rule(Types)]
    fn tensor_addressing(cx: &Context, it: MatrixTransfer) -> Outcome {
        let Some(mask) = it.addressing() else {
            return Ok(());
        };
        for (bit, id) in mask.values() {
            if bit == Addressing::TensorView {
                ensure!(
                    cx.type_of(id).opcode() == Opcode::TypeTensorViewNV,
                    "{id} must be a tensor view"
                );
            } else if matches!(bit, Addressing::DecodeFunc | Addressing::DecodeVectorFunc) {
                let Some(load) = it.op.cast() else {
                    return Err(finding!("a store takes no {bit}"));
                };
                ensure!(
                    mask.has(Addressing::DecodeFunc),
                    "{bit} needs a DecodeFunc too"
                );
                check_decoder(cx, load, bit, id)?;
            }
        }
        Ok(())
    }

    /// A cooperative vector op works on an array of numbers in workgroup memory or a storage
    /// buffer.
    #[rule(Memory)]
    fn cooperative_vector_memory(cx: &Context, memory: VectorMemory) -> Outcome {
        let VectorMemory(pointer) = memory;
        check_shared(cx, pointer)?;
        let array = cx.pointee_of(pointer).filter(|it| it.is(Class::ARRAYS));
        ensure!(
            array.and_then(|it| it.element()).is_some_and(is_numbers),
            "{pointer} must point at an array of scalars or vectors of numbers"
        );
        Ok(())
    }

    /// A matrix of M rows and K columns takes K components, unless they are packed, and gives M
    /// 32-bit numbers or 16-bit floats.
    #[rule(Types)]
    fn cooperative_product_shape(cx: &Context, it: Product) -> Outcome {
        let result = cx.ty(it.result_type);
        let input = cx.type_of(it.input);
        ensure!(
            is_numbers(result) && result.has_width(32) || result.component().is_float_of(16),
            "the result must hold 32-bit numbers or 16-bit floats, but has {result}"
        );
        let has = |ty: Ty, count| {
            ty.count()
                .map(u64::from)
                .zip(cx.integer(count))
                .is_none_or(|(a, b)| a == b)
        };
        ensure!(
            has(result, it.m),
            "the result must have M components, but has {result}"
        );
        let may_be_packed = matches!(
            fixed_enum(cx, it.input_interpretation),
            None | Some(ComponentType::SignedInt8PackedNV | ComponentType::UnsignedInt8PackedNV)
        );
        ensure!(
            may_be_packed || has(input, it.k),
            "input {} must have K components, but has {input}",
            it.input
        );
        Ok(())
    }
);
