//! Which way a pipe goes, and what its packets are read from and written to.
//!
//! Follows SPIR-V 3.3.23 "Pipe Instructions".

use super::common::class_of;
use crate::verify::prelude::*;

family!(
    /// An op on the reading end of a pipe.
    struct Reading { pipe: Value } of ReadPipe, ReservedReadPipe, ReserveReadPipePackets,
    GroupReserveReadPipePackets, CommitReadPipe, GroupCommitReadPipe
);

family!(
    /// An op on the writing end of a pipe.
    struct Writing { pipe: Value } of WritePipe, ReservedWritePipe, ReserveWritePipePackets,
    GroupReserveWritePipePackets, CommitWritePipe, GroupCommitWritePipe
);

family!(
    /// A question about either end of a pipe.
    struct Counting { pipe: Value } of GetNumPipePackets, GetMaxPipePackets
);

family!(
    /// An op that moves one packet.
    struct Packet { pointer: Value } of ReadPipe, WritePipe, ReservedReadPipe, ReservedWritePipe
);

fn qualifier(cx: &Context, pipe: Value) -> Option<AccessQualifier> {
    Some(cx.type_of(pipe).cast::<op::TypePipe>()?.qualifier())
}

rules!(
    /// A pipe that is read is ReadOnly.
    #[rule(Types)]
    fn read_pipe_is_read_only(cx: &Context, it: Reading) -> Outcome {
        ensure!(qualifier(cx, it.pipe) == Some(AccessQualifier::ReadOnly));
        Ok(())
    }

    /// A pipe that is written is WriteOnly.
    #[rule(Types)]
    fn written_pipe_is_write_only(cx: &Context, it: Writing) -> Outcome {
        ensure!(qualifier(cx, it.pipe) == Some(AccessQualifier::WriteOnly));
        Ok(())
    }

    /// A pipe whose packets are counted is ReadOnly or WriteOnly.
    #[rule(Types)]
    fn counted_pipe_has_one_end(cx: &Context, it: Counting) -> Outcome {
        ensure!(matches!(
            qualifier(cx, it.pipe),
            Some(AccessQualifier::ReadOnly | AccessQualifier::WriteOnly)
        ));
        Ok(())
    }

    /// A packet is behind a Generic pointer.
    #[rule(Types)]
    fn packet_pointer_is_generic(cx: &Context, it: Packet) -> Outcome {
        ensure!(class_of(cx, it.pointer) == Some(StorageClass::Generic));
        Ok(())
    }
);
