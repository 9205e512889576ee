//! What one op does with each of its operands that is a pointer or a descriptor.

use crate::{
    OpRef, Type, Value,
    analysis::{Analyses, Holds},
    spec::{OpInfo, Role, Trait},
};
use core::ops::{BitOr, BitOrAssign};

include!(concat!(env!("OUT_DIR"), "/accesses.rs"));

/// The keys `reads`, `writes` and `queries` of one op, with a bit for each operand.
#[derive(Default)]
struct Row {
    reads: u32,
    writes: u32,
    queries: u32,
}

/// What code does with memory or an image. One that is only asked for its size, or only passed
/// around, is used with no access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
    /// For what cannot be followed.
    pub(super) const READ_WRITE: Self = Self {
        read: true,
        write: true,
        atomic: false,
    };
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

/// All that any of them does.
impl FromIterator<Self> for Access {
    fn from_iter<I: IntoIterator<Item = Self>>(accesses: I) -> Self {
        accesses.into_iter().fold(Self::default(), BitOr::bitor)
    }
}

/// What an op does with a *reference*: a pointer, a descriptor, or a composite that holds one.
#[derive(Clone, Copy)]
pub(super) enum Usage {
    Access(Access),
    /// The result leads into the same memory.
    Derive,
    /// It goes where the definitions do not tell.
    Escape,
}

impl Analyses<'_> {
    /// Visits each pointer and descriptor among an op's operands, with what the op does through it.
    /// One that it hands on, as a call does, counts as read and written.
    pub fn for_each_access(&self, op: OpRef, mut visit: impl FnMut(Value, Access)) {
        self.for_each_reference(op, |value, usage| match usage {
            Usage::Access(access) => visit(value, access),
            Usage::Derive => visit(value, Access::default()),
            Usage::Escape => visit(value, Access::READ_WRITE),
        });
    }

    #[inline]
    pub(super) fn is_reference(&self, ty: Option<Type>) -> bool {
        let references = Holds::LOGICAL_POINTER | Holds::PHYSICAL_POINTER | Holds::DESCRIPTOR;
        ty.is_some_and(|ty| self.types().holds(ty).intersects(references))
    }

    #[inline]
    pub(super) fn for_each_reference(&self, op: OpRef, mut visit: impl FnMut(Value, Usage)) {
        let is_reference = |&value: &Value| self.is_reference(self.module.type_of(value));
        if op.import().is_some_and(|set| set.is_advisory()) {
            return;
        }
        let known = op.extended_info().or(op.info());
        let Some(info) = known.filter(|_| !(self.module.may_be_opaque() && op.is_opaque())) else {
            let words = op.words().iter().skip(1).map(|&word| Value(word));
            return (words.filter(is_reference)).for_each(|value| visit(value, Usage::Escape));
        };
        let start = op.words().len() - op.operand_words().len();
        // An extended op's own operands follow its set and its number.
        let start = start + if info.set().is_some() { 2 } else { 0 };
        op.for_each_id(|at, role| {
            let value = Value(op.words()[at]);
            if matches!(role, Role::Value | Role::Any) && is_reference(&value) {
                visit(value, self.usage(op, info, at.saturating_sub(start), value));
            }
        });
    }

    fn usage(&self, op: OpRef, info: &OpInfo, word: usize, value: Value) -> Usage {
        // Operands before a reference take a word each, and only the last operand repeats.
        let operand = word.min(info.operands.len().saturating_sub(1));
        let bit = 1u32.checked_shl(operand as u32).unwrap_or(0);
        let row = row(info.key());
        if (row.reads | row.writes | row.queries) & bit != 0 {
            Usage::Access(Access {
                read: row.reads & bit != 0,
                write: row.writes & bit != 0,
                atomic: info.is(Trait::Atomic),
            })
        } else if info.has_effects() {
            Usage::Escape
        } else if self.is_reference(op.result_type()) {
            Usage::Derive
        } else if self.type_of(value).is_descriptor() {
            Usage::Access(Access {
                read: true,
                ..Access::default()
            })
        } else {
            Usage::Escape
        }
    }
}
