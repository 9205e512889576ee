//! Group and subgroup ops, beyond what their rows of types say.
//!
//! Follows SPIR-V 3.3.21 "Group and Subgroup Instructions", 3.3.24 "Non-Uniform Instructions".

use super::common::{class_of, same};
use crate::verify::prelude::*;
use GroupOperation as G;
use StorageClass as C;

family!(
    /// A reduction or a scan over the active invocations.
    struct Reduction { operation: GroupOperation, cluster_size: Option<Value> } of
    GroupNonUniformIAdd, GroupNonUniformFAdd, GroupNonUniformIMul, GroupNonUniformFMul,
    GroupNonUniformSMin, GroupNonUniformUMin, GroupNonUniformFMin, GroupNonUniformSMax,
    GroupNonUniformUMax, GroupNonUniformFMax, GroupNonUniformBitwiseAnd, GroupNonUniformBitwiseOr,
    GroupNonUniformBitwiseXor, GroupNonUniformLogicalAnd, GroupNonUniformLogicalOr,
    GroupNonUniformLogicalXor
);

family!(
    /// A non-uniform op that moves, compares or computes with a value that may be a float.
    struct Exchange { value: Value } of GroupNonUniformRotateKHR, GroupNonUniformBroadcast,
    GroupNonUniformBroadcastFirst, GroupNonUniformShuffle, GroupNonUniformShuffleXor,
    GroupNonUniformShuffleUp, GroupNonUniformShuffleDown, GroupNonUniformQuadBroadcast,
    GroupNonUniformQuadSwap, GroupNonUniformAllEqual, GroupNonUniformFAdd, GroupNonUniformFMul,
    GroupNonUniformFMin, GroupNonUniformFMax
);

rules!(
    /// A clustered reduction has a constant unsigned cluster size, and a partitioned one a ballot.
    #[rule(Types)]
    fn reduction_last_operand(cx: &Context, it: Reduction) -> Outcome {
        let operation = it.operation;
        let is_partitioned = matches!(
            operation,
            G::PartitionedReduceNV | G::PartitionedInclusiveScanNV | G::PartitionedExclusiveScanNV
        );
        let Some(last) = it.cluster_size else {
            ensure!(!is_partitioned, "{operation} needs a ballot");
            ensure!(
                operation != G::ClusteredReduce,
                "{operation} needs a cluster size"
            );
            return Ok(());
        };
        let ty = cx.type_of(last);
        if is_partitioned {
            ensure!(
                ty.is(Class::INT_VECTOR) && ty.count() == Some(4),
                "ballot {last} must be 4 integers, but has {ty}"
            );
        } else {
            ensure!(
                ty.is_int() && ty.is_unsigned(),
                "cluster size {last} must be an unsigned integer, but has {ty}"
            );
            ensure!(
                cx.is_constant(last),
                "cluster size {last} must be a constant"
            );
        }
        Ok(())
    }

    /// The cluster size of a rotation is a power of two.
    #[rule(Types)]
    fn rotation_cluster_size(cx: &Context, rotate: op::GroupNonUniformRotateKHR) -> Outcome {
        ensure!(
            rotate
                .cluster_size()
                .and_then(|it| cx.integer(it))
                .is_none_or(u64::is_power_of_two)
        );
        Ok(())
    }

    /// Non-uniform ops take no floats but those of IEEE 754.
    #[rule(Types)]
    fn non_uniform_float_encoding(cx: &Context, it: Exchange) -> Outcome {
        let ty = cx.type_of(it.value);
        ensure!(ty.encoding().is_none(), "{} cannot take {ty}", it.opcode());
        Ok(())
    }

    /// In Vulkan, the bits of a ballot are counted by a plain reduction or scan.
    #[rule(
        Types,
        vulkan("VUID-StandaloneSpirv-OpGroupNonUniformBallotBitCount-04685")
    )]
    fn bit_count_operation(_cx: &Context, it: op::GroupNonUniformBallotBitCount) -> Outcome {
        ensure!(matches!(
            it.operation(),
            G::Reduce | G::InclusiveScan | G::ExclusiveScan
        ));
        Ok(())
    }

    /// An asynchronous copy moves numbers of one type between Workgroup and CrossWorkgroup memory.
    #[rule(Types)]
    fn async_copy_pointers(cx: &Context, copy: op::GroupAsyncCopy) -> Outcome {
        let classes = class_of(cx, copy.destination()).zip(class_of(cx, copy.source()));
        ensure!(
            matches!(
                classes,
                Some((C::Workgroup, C::CrossWorkgroup) | (C::CrossWorkgroup, C::Workgroup))
            ),
            "one pointer must be into Workgroup and the other into CrossWorkgroup"
        );
        let pointees = cx
            .pointee_of(copy.destination())
            .zip(cx.pointee_of(copy.source()));
        ensure!(
            pointees.is_some_and(|(to, from)| to.is(Class::INTS | Class::FLOATS) && same(to, from)),
            "both pointers must point at one scalar or vector type of numbers"
        );
        Ok(())
    }

    /// The count and the stride of an asynchronous copy are as wide as an address.
    #[rule(Types)]
    fn async_copy_sizes(cx: &Context, copy: op::GroupAsyncCopy) -> Outcome {
        let width = if cx.addressing() == AddressingModel::Physical64 {
            64
        } else {
            32
        };
        for size in [copy.num_elements(), copy.stride()] {
            ensure!(
                cx.type_of(size).has_width(width),
                "{size} must be {width} bits wide"
            );
        }
        Ok(())
    }
);
