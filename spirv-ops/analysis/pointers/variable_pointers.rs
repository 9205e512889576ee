//! What takes a variable pointer under logical addressing. The verifier checks these facts, and
//! deduction declares capabilities by them.

use crate::{
    OpRef, Value,
    analysis::Analyses,
    spec::{Capability, Opcode, StorageClass, Trait},
};

/// The capability that allows variable pointers into a storage class, if one does.
pub fn variable_pointer_capability(class: StorageClass) -> Option<Capability> {
    match class {
        StorageClass::StorageBuffer => Some(Capability::VariablePointersStorageBuffer),
        StorageClass::Workgroup => Some(Capability::VariablePointers),
        _ => None,
    }
}

impl Analyses<'_> {
    /// The storage class of the variable pointer that an op makes: by choosing, returning, stepping
    /// or loading a logical pointer, or as a null.
    #[inline]
    pub fn variable_pointer_made_by(&self, op: OpRef) -> Option<StorageClass> {
        let ty = op.result_type().filter(|_| op.is(Trait::VariablePointer))?;
        self.ty(ty).logical_class()
    }

    /// The storage class of an argument that a call can take only as a variable pointer.
    pub fn variable_pointer_passed_as(&self, argument: Value) -> Option<StorageClass> {
        let is_whole =
            |op: OpRef| op.is(Trait::Variable) || op.opcode() == Opcode::FunctionParameter;
        match self.type_of(argument).logical_class()? {
            StorageClass::UniformConstant => None,
            class if is_passed_whole(class) && self.def(argument).is_some_and(is_whole) => None,
            class => Some(class),
        }
    }
}

/// Whether a whole variable of the storage class can be an argument without any capability.
fn is_passed_whole(class: StorageClass) -> bool {
    matches!(
        class,
        StorageClass::Function
            | StorageClass::Private
            | StorageClass::Workgroup
            | StorageClass::AtomicCounter
            | StorageClass::TileImageEXT
            | StorageClass::ShaderRecordBufferKHR
    )
}
