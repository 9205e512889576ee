//! What an op does to the memory or the image behind an operand.

use crate::{Id, OpRef, match_op, op, spec::Opcode};
use core::ops::{BitOr, BitOrAssign};

/// What code does with a variable. One that is only asked for its size, or only passed around, is
/// used with no access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Access {
    /// It is loaded from, sampled, fetched from or traced against.
    pub read: bool,
    /// It is stored to.
    pub write: bool,
    /// Some of that is atomic.
    pub atomic: bool,
}

impl Access {
    pub(super) const NONE: Self = Self {
        read: false,
        write: false,
        atomic: false,
    };
    pub(super) const READ: Self = Self {
        read: true,
        ..Self::NONE
    };
    pub(super) const WRITE: Self = Self {
        write: true,
        ..Self::NONE
    };
    /// For what cannot be followed.
    pub(super) const READ_WRITE: Self = Self {
        write: true,
        ..Self::READ
    };

    /// What an op does through an operand that is a pointer or a handle. `is_first` says that it is
    /// the op's first operand.
    #[inline]
    pub(super) fn by(op: OpRef, operand: Id, is_first: bool) -> Self {
        let atomic = |access| Self {
            atomic: true,
            ..access
        };
        let is_atomic = || {
            op.opcode()
                .name()
                .is_some_and(|it| it.starts_with("OpAtomic"))
        };
        match op.opcode() {
            Opcode::Load => Self::READ,
            Opcode::AtomicLoad => atomic(Self::READ),
            Opcode::AtomicStore | Opcode::AtomicFlagClear => atomic(Self::WRITE),
            Opcode::CooperativeVectorOuterProductAccumulateNV
            | Opcode::CooperativeVectorReduceSumAccumulateNV => atomic(Self::READ_WRITE),
            Opcode::ExtInst if second_result(op) == Some(operand) => Self::WRITE,
            opcode if is_first && writes_first_operand(opcode) => Self::WRITE,
            opcode if only_asks(opcode) => Self::NONE,
            _ if is_atomic() => atomic(Self::READ_WRITE),
            _ => Self::READ,
        }
    }
}

fn writes_first_operand(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::Store
            | Opcode::CopyMemory
            | Opcode::CopyMemorySized
            | Opcode::ImageWrite
            | Opcode::TensorWriteARM
            | Opcode::CooperativeMatrixStoreKHR
            | Opcode::CooperativeMatrixStoreNV
            | Opcode::CooperativeMatrixStoreTensorNV
            | Opcode::CooperativeVectorStoreNV
            | Opcode::SubgroupBlockWriteINTEL
            | Opcode::SubgroupImageBlockWriteINTEL
            | Opcode::SubgroupImageMediaBlockWriteINTEL
    )
}

/// Whether the op looks at a descriptor or an address, and not at the contents.
fn only_asks(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::ArrayLength
            | Opcode::UntypedArrayLengthKHR
            | Opcode::ImageQueryFormat
            | Opcode::ImageQueryOrder
            | Opcode::ImageQuerySizeLod
            | Opcode::ImageQuerySize
            | Opcode::ImageQueryLod
            | Opcode::ImageQueryLevels
            | Opcode::ImageQuerySamples
            | Opcode::TensorQuerySizeARM
            | Opcode::PtrEqual
            | Opcode::PtrNotEqual
            | Opcode::PtrDiff
    )
}

/// The pointer that an extended op stores its second result through.
fn second_result(op: OpRef) -> Option<Id> {
    match_op!(op {
        it: op::gl::Modf => Some(it.i().id()),
        it: op::gl::Frexp => Some(it.exp().id()),
        _ => None,
    })
}

impl BitOr for Access {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            read: self.read | other.read,
            write: self.write | other.write,
            atomic: self.atomic | other.atomic,
        }
    }
}

impl BitOrAssign for Access {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
