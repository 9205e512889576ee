//! Typed and untyped variables as one.

use crate::{OpRef, Type, Value, match_op, op, spec::StorageClass};

/// An `OpVariable` or an `OpUntypedVariableKHR`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable<'m> {
    pub op: OpRef<'m>,
    pub result: Value,
    pub pointer_type: Type,
    pub storage_class: StorageClass,
    /// The type of what it stores. An untyped variable may leave that open.
    pub data_type: Option<Type>,
    pub initializer: Option<Value>,
}

impl<'m> Variable<'m> {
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
