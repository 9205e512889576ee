//! What can take a value of each type to a block that its definition does not dominate.

use super::super::{common, error::PassError};
use crate::{
    Error, Id, Module, Op, Type,
    analysis::{Analyses, Class, Holds, Ty},
    ir::{IdTable, NewOp, Place},
    spec::{Decoration, Opcode, StorageClass},
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Carrier {
    /// A local variable, or a phi.
    #[default]
    Variable,
    /// Only a phi, since no local variable may have the type.
    Phi,
    /// A phi, which makes it a variable pointer.
    PointerPhi,
    /// Nothing: the value must be made again.
    None,
}

/// Why a function was not given a single exit.
pub(super) enum Halt {
    /// A value can neither be carried nor made again, so the calls stay.
    NoCarrier,
    Failed(PassError),
}

impl From<PassError> for Halt {
    fn from(error: PassError) -> Self {
        Self::Failed(error)
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error.into())
    }
}

/// The carrier of each type.
pub(super) fn by_type(module: &Module) -> IdTable<Carrier> {
    let facts = Analyses::new(module);
    let storage_only = facts.storage_only_numbers();
    let mut carriers = IdTable::<Carrier>::new(module);
    for ty in facts.types().iter() {
        let holds = |any| facts.holds(ty, any);
        // Offsets and strides are for buffers alone.
        let may_have_layout = || {
            let mut parts = ty.member_ids().chain(ty.inner_id());
            let mut decorations = facts.decorations().with_members(ty.id());
            decorations.next().is_some() || parts.any(|part| carriers[part] == Carrier::Phi)
        };
        let carrier = if ty.is_void() || holds(Holds::DESCRIPTOR | storage_only) {
            Carrier::None
        } else if holds(Holds::LOGICAL_POINTER) && facts.has_logical_pointers() {
            if ty.is_pointer() {
                Carrier::PointerPhi
            } else {
                Carrier::None
            }
        } else if ty.is(Class::COMPOSITE) && (holds(Holds::PHYSICAL_POINTER) || may_have_layout()) {
            Carrier::Phi
        } else {
            Carrier::Variable
        };
        carriers[ty.id()] = carrier;
    }
    carriers
}

/// A variable for values of the type, after the label of a function's first block.
pub(super) fn new_variable(module: &mut Module, entry: Op, ty: Type) -> Result<Id, Error> {
    let pointer = NewOp::new(Opcode::TypePointer).operand((StorageClass::Function, ty));
    let pointer = common::intern_type(module, pointer)?;
    let variable = NewOp::new(Opcode::Variable).typed(pointer);
    let variable = variable.operand(StorageClass::Function);
    let variable = common::define(module, Place::After(entry), variable)?;
    if Ty::new(module, ty).storage_class() == Some(StorageClass::PhysicalStorageBuffer) {
        module.decorate(variable, Decoration::AliasedPointer)?;
    }
    Ok(variable)
}
