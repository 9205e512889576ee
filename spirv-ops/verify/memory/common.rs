//! Small questions that several subjects ask.

use crate::verify::prelude::*;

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

/// What a typed pointer points at.
#[inline]
pub(super) fn pointee_of<'c>(cx: &'c Context, pointer: Value) -> Option<Ty<'c>> {
    let ty = cx.type_of(pointer);
    Some(cx.ty(ty.inner_id().filter(|_| ty.is_pointer())?))
}

/// The id operands of one role. This walks the operands, which is too slow for common ops.
pub(super) fn operands_of(op: OpRef<'_>, role: Role) -> impl Iterator<Item = Value> {
    let operands = op
        .operands()
        .filter(move |it| it.kind() == OperandKind::Id(role));
    operands.filter_map(|it| it.id()).map(|id| Value(id.0))
}

/// The images, samplers and acceleration structures.
pub(super) const HANDLES: Class = Class::IMAGE
    .or(Class::SAMPLER)
    .or(Class::SAMPLED_IMAGE)
    .or(Class::ACCELERATION_STRUCTURE);

/// Whether it is one of the [`HANDLES`], or a tensor.
pub(super) fn is_descriptor(ty: Ty) -> bool {
    ty.is(HANDLES) || ty.opcode() == Opcode::TypeTensorARM
}

/// The element of an array of descriptors. Any other type is its own.
pub(super) fn descriptor_of(ty: Ty<'_>) -> Ty<'_> {
    ty.element().filter(|_| ty.is(Class::ARRAYS)).unwrap_or(ty)
}

/// Whether it is a struct decorated with `Block` or `BufferBlock`.
pub(super) fn is_block(cx: &Context, ty: Ty) -> bool {
    let has = |kind| cx.decorations.has(ty.id(), kind);
    ty.is_struct() && (has(DecorationKind::Block) || has(DecorationKind::BufferBlock))
}

/// Whether any type of the module holds one of these things.
pub(super) fn module_has(cx: &Context, any: Holds) -> bool {
    cx.types.held_anywhere().meets(any)
}

/// Whether pointers are abstract, buffer addresses aside.
#[inline]
pub(super) fn is_logical(cx: &Context) -> bool {
    matches!(
        cx.addressing(),
        AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64
    )
}

/// Whether the limits on logical pointers apply.
#[inline]
pub(super) fn limits_pointers(cx: &Context) -> bool {
    is_logical(cx) && !cx.options.relax_logical_pointer
}

/// The storage class of a pointer type that is no buffer address.
#[inline]
pub(super) fn logical_class(ty: Ty) -> Option<StorageClass> {
    ty.storage_class()
        .filter(|&class| class != StorageClass::PhysicalStorageBuffer)
}

/// The capability that allows variable pointers into a storage class, if one does.
fn variable_pointer_capability(class: StorageClass) -> Option<Capability> {
    match class {
        StorageClass::StorageBuffer => Some(Capability::VariablePointersStorageBuffer),
        StorageClass::Workgroup => Some(Capability::VariablePointers),
        _ => None,
    }
}

pub(super) fn has_variable_pointers(cx: &Context, class: StorageClass) -> bool {
    variable_pointer_capability(class).is_some_and(|capability| cx.has(capability))
}

/// `action` is what only a variable pointer allows, such as `comparing`.
pub(super) fn need_variable_pointers(cx: &Context, class: StorageClass, action: &str) -> Verdict {
    let Some(capability) = variable_pointer_capability(class) else {
        return Err(fault!(
            "logical addressing does not allow {action} a pointer into {class}"
        ));
    };
    ensure!(
        cx.has(capability),
        "{action} a pointer into {class} needs capability {capability}"
    );
    Ok(())
}
