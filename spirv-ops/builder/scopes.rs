//! Scopes and memory semantics as their enums, where SPIR-V wants the ids of constants.

use super::Builder;
use crate::{
    Value,
    spec::{Enum, MemorySemantics, Scope},
};

/// An operand that is the id of a constant: the enum `E`, or the [`Value`] itself.
///
/// ```
/// # use spirv_ops::{Builder, spec::*};
/// # let mut b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450);
/// # let void = b.type_void();
/// # b.function(void, &[], |b, _| {
/// let workgroup = b.scope(Scope::Workgroup);
/// let semantics = MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory;
/// b.control_barrier(Scope::Workgroup, workgroup, semantics);
/// # });
/// # b.finish_unchecked().unwrap();
/// ```
pub trait OrValue<E> {
    /// The id, for which an enum becomes a constant.
    #[track_caller]
    fn value(self, builder: &mut Builder) -> Value;
}

impl<E> OrValue<E> for Value {
    fn value(self, _: &mut Builder) -> Value {
        self
    }
}

impl<K> OrValue<Self> for Enum<K> {
    fn value(self, builder: &mut Builder) -> Value {
        // A type from `Builder::typed` is meant for the op that takes the constant.
        let result_type = builder.next.result_type.take();
        let constant = builder.scalar(self.get());
        builder.next.result_type = result_type;
        constant
    }
}

/// # Scopes
impl Builder {
    /// The constant for a scope.
    #[track_caller]
    pub fn scope(&mut self, scope: Scope) -> Value {
        scope.value(self)
    }

    /// The constant for memory semantics.
    #[track_caller]
    pub fn semantics(&mut self, semantics: MemorySemantics) -> Value {
        semantics.value(self)
    }
}
