//! Scopes and memory semantics as their enums, where SPIR-V wants the ids of constants.

use super::{Builder, handle};
use crate::{
    Value,
    spec::{
        Count, MemorySemantics, OpInfo, OperandKind, Role, Scope,
        words::{Decode, Encode, Words},
    },
};

/// The ops that have a scope or memory semantics, with those taken as [`Scope`] and
/// [`MemorySemantics`]. [`Builder::scoped`] makes it.
#[derive(Debug)]
#[must_use = "it adds nothing until one of its methods is called"]
pub struct Scoped<'b>(&'b mut Builder);

/// # Scopes
impl Builder {
    /// Has the next op take its scopes and memory semantics as their enums.
    ///
    /// ```
    /// # use spirv_ops::{Builder, spec::*};
    /// # let mut b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450);
    /// # let void = b.type_void();
    /// # b.function(void, &[], |b, _| {
    /// let semantics = MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory;
    /// b.scoped().control_barrier(Scope::Workgroup, Scope::Workgroup, semantics);
    /// # });
    /// # b.finish_unchecked().unwrap();
    /// ```
    pub fn scoped(&mut self) -> Scoped<'_> {
        Scoped(self)
    }

    /// The constant for a scope.
    #[track_caller]
    pub fn scope(&mut self, scope: Scope) -> Value {
        self.operand_constant(scope.get())
    }

    /// The constant for memory semantics.
    #[track_caller]
    pub fn semantics(&mut self, semantics: MemorySemantics) -> Value {
        self.operand_constant(semantics.get())
    }

    /// A type from [`Builder::typed`] is meant for the op that takes the constant.
    #[track_caller]
    fn operand_constant(&mut self, number: u32) -> Value {
        let result_type = self.next.result_type.take();
        let constant = self.scalar(number);
        self.next.result_type = result_type;
        constant
    }
}

impl Scoped<'_> {
    /// As [`Builder::op`]. `leading` is how many arguments come before the op's own operands.
    #[track_caller]
    pub(super) fn op<R: for<'w> Decode<'w>>(
        self,
        key: u32,
        leading: usize,
        arguments: &[&dyn Encode],
    ) -> R {
        let operands = OpInfo::keyed(key).map_or(&[][..], OpInfo::operands);
        let mut encoded = Words::new();
        for (index, argument) in arguments.iter().enumerate() {
            argument.encode(&mut encoded);
            let operand = index.checked_sub(leading).and_then(|it| operands.get(it));
            let is_enum = operand.is_some_and(|it| {
                it.count() == Count::One
                    && matches!(it.kind(), OperandKind::Id(Role::Scope | Role::Semantics))
            });
            if is_enum && let Some(word) = encoded.words.last_mut() {
                *word = self.0.operand_constant(*word).0;
            }
        }
        handle(self.0.encoded_op(key, encoded))
    }
}
