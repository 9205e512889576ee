//! Variables and access chains.

use super::{
    Checked, Verifier, require,
    types::{Ty, class},
};
use crate::{
    OpRef,
    spec::{Opcode, OperandKind, Role, StorageClass},
};

impl Verifier<'_> {
    pub(super) fn storage_class(&self, ty: &Ty) -> Option<StorageClass> {
        ty.is_surely(class::POINTER)
            .then(|| StorageClass::new(self.words_of(ty)[2]))
    }

    pub(super) fn variable(&self, op: OpRef, is_local: bool) -> Checked {
        let (words, is_typed) = (op.words(), op.opcode() == Opcode::Variable);
        let (pointer, own) = (self.type_of(words[1]), StorageClass::new(words[3]));
        require!(
            self.storage_class(pointer).is_none_or(|class| class == own),
            "the storage class must be that of {}",
            self.show(pointer)
        );
        require!(
            is_local || own != StorageClass::Function,
            "a variable outside functions cannot have the storage class Function"
        );
        require!(
            !is_local || own == StorageClass::Function,
            "a variable in a function must have the storage class Function"
        );
        require!(
            own != StorageClass::Generic,
            "a variable cannot have the storage class Generic"
        );
        let Some(&initializer) = words.get(if is_typed { 4 } else { 5 }) else {
            return Ok(());
        };
        let is_static = self.ids.get(initializer).function == 0;
        require!(
            is_static,
            "initializer %{initializer} must be a constant or a global variable"
        );
        let wanted = if is_typed {
            self.inner(pointer)
        } else {
            self.type_of(words[4])
        };
        self.expect_type(
            format_args!("initializer %{initializer}"),
            self.type_of(initializer),
            wanted,
            "the variable's type",
        )
    }

    pub(super) fn write(&self, pointer: u32) -> Checked {
        match self.storage_class(self.type_of(pointer)) {
            Some(
                class @ (StorageClass::UniformConstant
                | StorageClass::Input
                | StorageClass::PushConstant),
            ) => Err(alloc::format!(
                "%{pointer} points into the storage class {class}, which is read-only"
            )),
            _ => Ok(()),
        }
    }

    /// An untyped chain starts with its base type, and every chain ends with its indexes.
    pub(super) fn access_chain(&self, op: OpRef) -> Checked {
        let (words, operands) = (op.words(), op.info().map_or(&[][..], |info| info.operands));
        let is_untyped = operands
            .first()
            .is_some_and(|first| first.kind == OperandKind::Id(Role::Type));
        let mut ty = if is_untyped {
            self.type_of(words[3])
        } else {
            self.inner(self.type_of(words[3]))
        };
        for &index in words.get(2 + operands.len()..).unwrap_or_default() {
            let is_known = self.ids.get(index).order != 0;
            if !ty.is_surely(class::STRUCT) {
                ty = self.constituent(ty, None)?;
            } else if is_known {
                ty = self.constituent(ty, self.integer(index))?;
            } else {
                return Ok(());
            }
        }
        self.expect_type(
            "the pointee of the result",
            self.inner(self.type_of(words[1])),
            ty,
            "the type that the indexes lead to",
        )
    }

    pub(super) fn array_length(&self, words: &[u32]) -> Checked {
        let &[_, _, _, structure, ref rest @ ..] = words else {
            return Ok(());
        };
        let (ty, member) = match *rest {
            [member] => (self.inner(self.type_of(structure)), member),
            [_, member] => (self.type_of(structure), member),
            _ => return Ok(()),
        };
        self.expect_class("the structure", ty, class::STRUCT)?;
        require!(
            ty.has_count(Some(member.wrapping_add(1))),
            "member {member} is not the last of {}",
            self.show(ty)
        );
        self.expect_class(
            format_args!("member {member}"),
            self.member(ty, member as usize),
            class::RUNTIME_ARRAY,
        )
    }
}
