//! Small questions that several subjects ask.

use crate::{analysis::variable_pointer_capability, verify::prelude::*};

/// Evaluates one expression on whichever of several views fits the op.
macro_rules! with_view {
    ($op:expr, $view:ident: $($name:ident)|+ => $value:expr) => {
        $(if let Some($view) = OpRef::cast::<op::$name>($op) { Some($value) } else)+ { None }
    };
}

pub(super) use with_view;

/// The scope, memory semantics or other enum in a constant that cannot be specialized.
pub(super) fn fixed_enum<K>(cx: &Context, value: Value) -> Option<Enum<K>> {
    Integer::of(cx.module, value)?.unsigned().map(Enum::new)
}

/// Whether two types are one, as far as can be told.
#[inline]
pub(super) fn same(a: Ty, b: Ty) -> bool {
    a == b || !a.is_known() || !b.is_known()
}

/// The storage class that a value points into.
#[inline]
pub(super) fn class_of(cx: &Context, pointer: Value) -> Option<StorageClass> {
    cx.type_of(pointer).storage_class()
}

/// The data type of a value that is a variable.
pub(super) fn variable_data<'c>(cx: &'c Context, value: Value) -> Option<Ty<'c>> {
    Some(cx.ty(cx.variable(value)?.data_type?))
}

/// The id operands of one role. This walks the operands, which is too slow for common ops.
pub(super) fn operands_of(op: OpRef<'_>, role: Role) -> impl Iterator<Item = Value> {
    let operands = op
        .operands()
        .filter(move |it| it.kind() == OperandKind::Id(role));
    operands.filter_map(|it| it.id()).map(|id| Value(id.0))
}

/// Whether it is a descriptor that a variable can be bound to. That of a buffer lies only in heaps.
pub(super) fn is_bindable(ty: Ty) -> bool {
    ty.is_descriptor() && ty.opcode() != Opcode::TypeBufferEXT
}

/// The element of an array of descriptors. Any other type is its own.
pub(super) fn descriptor_of(ty: Ty<'_>) -> Ty<'_> {
    ty.element().filter(|_| ty.is(Class::ARRAYS)).unwrap_or(ty)
}

/// Whether any type of the module holds one of these things.
pub(super) fn module_has(cx: &Context, any: Holds) -> bool {
    cx.types().held_anywhere().intersects(any)
}

/// Whether the limits on logical pointers apply.
#[inline]
pub(super) fn limits_pointers(cx: &Context) -> bool {
    cx.has_logical_pointers() && !cx.options.relax_logical_pointer
}

pub(super) fn has_variable_pointers(cx: &Context, class: StorageClass) -> bool {
    variable_pointer_capability(class).is_some_and(|capability| cx.has(capability))
}

/// `what` can only be a variable pointer, such as `a compared pointer`.
pub(super) fn need_variable_pointers(
    cx: &Context,
    class: StorageClass,
    what: impl core::fmt::Display,
) -> Outcome {
    let Some(capability) = variable_pointer_capability(class) else {
        return Err(finding!(
            "{what} would be a variable pointer, and {class} has none"
        ));
    };
    ensure!(
        cx.has(capability),
        "{what} is a variable pointer into {class}, which needs capability {capability}"
    );
    Ok(())
}
