//! Typed and untyped variables as one.

use crate::{OpRef, Type, Value, match_op, op, spec::StorageClass};

/// An `OpVariable` or an `OpUntypedVariableKHR`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Variable<'m> {
    /// Its declaration.
    pub op: OpRef<'m>,
    /// The pointer to it.
    pub result: Value,
    /// The type of that pointer.
    pub pointer_type: Type,
    /// Where it is stored.
    pub storage_class: StorageClass,
    /// The type of what it stores. An untyped variable may leave that open.
    pub data_type: Option<Type>,
    /// What it starts with.
    pub initializer: Option<Value>,
}

impl<'m> Variable<'m> {
    /// The op as a variable, if it is one.
    pub fn of(op: OpRef<'m>) -> Option<Self> {
        Some(match_op!(op {
            it: op::Variable => Self {
                op,
                result: it.result(),
                pointer_type: it.result_type(),
                storage_class: it.storage_class(),
                data_type: op.module().pointee(it.result_type()),
                initializer: it.initializer(),
            },
            it: op::UntypedVariableKHR => Self {
                op,
                result: it.result(),
                pointer_type: it.result_type(),
                storage_class: it.storage_class(),
                data_type: it.data_type(),
                initializer: it.initializer(),
            },
            _ => return None,
        }))
    }
}
