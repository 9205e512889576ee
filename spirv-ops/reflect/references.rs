//! Which types have values that may lead to a global variable.

use crate::{
    Module, Type,
    analysis::Ty,
    op,
    spec::{Opcode, StorageClass},
};
use hashbrown::HashSet;

/// Tells *references*, which are logical pointers, handles and what holds them, from plain data.
pub(super) struct References<'m> {
    module: &'m Module,
    /// The structs and arrays that hold some. Most modules have none.
    aggregates: HashSet<Type>,
}

impl<'m> References<'m> {
    pub fn new(module: &'m Module, aggregates: &[Type]) -> Self {
        let mut references = Self {
            module,
            aggregates: HashSet::new(),
        };
        for &id in aggregates {
            let ty = Ty::new(module, id);
            let is_held = |part| references.are_in(part);
            if ty.inner_id().is_some_and(is_held) || ty.member_ids().any(is_held) {
                references.aggregates.insert(id);
            }
        }
        references
    }

    /// Whether the type is a reference or holds one.
    #[inline]
    pub fn are_in(&self, ty: Type) -> bool {
        let Some(op) = self.module.def(ty.0) else {
            return false;
        };
        let is_logical = |class| class != StorageClass::PhysicalStorageBuffer;
        if let Some(pointer) = op.cast::<op::TypePointer>() {
            return is_logical(pointer.storage_class());
        }
        match op.opcode() {
            Opcode::TypeImage
            | Opcode::TypeSampler
            | Opcode::TypeSampledImage
            | Opcode::TypeAccelerationStructureKHR
            | Opcode::TypeTensorARM => true,
            Opcode::TypeStruct | Opcode::TypeArray | Opcode::TypeRuntimeArray => {
                self.aggregates.contains(&ty)
            }
            _ => {
                let untyped = op.cast::<op::TypeUntypedPointerKHR>();
                untyped.is_some_and(|pointer| is_logical(pointer.storage_class()))
            }
        }
    }

    /// The same, but for a pointer to a function's own plain data, which leads nowhere.
    #[inline]
    pub fn is_worth_following(&self, ty: Type) -> bool {
        let pointer = self
            .module
            .def(ty.0)
            .and_then(|op| op.cast::<op::TypePointer>());
        let local = pointer.filter(|it| it.storage_class() == StorageClass::Function);
        self.are_in(local.map_or(ty, |it| it.pointee()))
    }
}
