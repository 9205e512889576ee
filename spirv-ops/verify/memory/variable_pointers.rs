//! What variable pointers may point at.
//!
//! Follows SPIR-V 2.16.1 "Universal Validation Rules".

use super::common::{has_variable_pointers, limits_pointers, with_view};
use crate::verify::prelude::*;

fn limits_variable_pointers(cx: &Context) -> bool {
    limits_pointers(cx) && cx.has(Capability::VariablePointersStorageBuffer)
}

/// Whether pointers of this type may be variable pointers.
#[inline]
fn may_vary(cx: &Context, pointer: Ty) -> bool {
    pointer
        .storage_class()
        .is_some_and(|class| has_variable_pointers(cx, class))
}

/// A variable pointer where it arises. A typed pointer that derives from it can do nothing worse.
#[derive(Clone, Copy)]
struct Varying<'c> {
    op: OpRef<'c>,
    ty: Ty<'c>,
    pointer: Value,
}

impl<'c> Subject<'c> for Varying<'c> {
    const OPS: Ops = Ops::Where(|info| {
        let is_untyped_chain =
            info.is(Trait::Chain) && info.operands[0].kind == OperandKind::Id(Role::Type);
        let is_call = info.key() == Opcode::FunctionCall.get().into();
        info.is(Trait::VariablePointer) || is_untyped_chain || is_call
    });

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        if let Some(pointer) = op.result().and_then(|id| cx.module.value(id))
            && is_variable_pointer(cx, pointer)
        {
            let ty = cx.type_of(pointer);
            visit(Self { op, ty, pointer });
        }
    }
}

fn is_variable_pointer(cx: &Context, pointer: Value) -> bool {
    may_vary(cx, cx.type_of(pointer)) && cx.pointer(pointer).varies()
}

rules!(
    /// A variable pointer points neither at an array of blocks nor at or into a matrix, and without
    /// capability VariablePointers it stays within one buffer.
    #[rule(Memory, when(limits_variable_pointers))]
    fn variable_pointer_target(cx: &Context, varying: Varying) -> Outcome {
        let Varying { op, ty, pointer } = varying;
        let pointer = cx.pointer(pointer);
        if let Some([first, second]) = pointer.several_buffers() {
            ensure!(
                !matches!(op.opcode(), Opcode::Select | Opcode::Phi)
                    || cx.has(Capability::VariablePointers),
                "choosing between {first} and {second} needs capability VariablePointers"
            );
        }
        let pointee = ty.pointee();
        ensure!(
            !pointee.map_or(pointer.is_at_block_array(), |it| cx.is_block_array(it)),
            "a variable pointer cannot point at an array of blocks"
        );
        ensure!(
            pointee.is_none_or(|it| !cx.holds(it, Holds::MATRIX)),
            "a variable pointer cannot point at something that holds a matrix"
        );
        ensure!(
            !pointer.is_into_matrix() || pointee.is_some_and(|it| !it.is(Class::FLOATS)),
            "a variable pointer cannot point at or into a matrix"
        );
        Ok(())
    }

    /// No matrix is loaded or stored through an untyped variable pointer.
    #[rule(
        Memory,
        when(limits_variable_pointers),
        on(Opcode::Load, Opcode::Store)
    )]
    fn untyped_variable_pointer_access(cx: &Context, op: OpRef) -> Outcome {
        let (pointer, data) = match_op!(op {
            load: op::Load => (load.pointer(), cx.ty(load.result_type())),
            store: op::Store => (store.pointer(), cx.type_of(store.object())),
            _ => return Ok(()),
        });
        ensure!(
            !cx.type_of(pointer).is_untyped_pointer()
                || !cx.holds(data, Holds::MATRIX)
                || !is_variable_pointer(cx, pointer),
            "{data} holds a matrix, so it cannot be reached through the variable pointer {pointer}"
        );
        Ok(())
    }

    /// The length of an array is not asked through a variable pointer.
    #[rule(
        Memory,
        when(limits_variable_pointers),
        on(Opcode::ArrayLength, Opcode::UntypedArrayLengthKHR)
    )]
    fn length_through_variable_pointer(cx: &Context, op: OpRef) -> Outcome {
        let typed = with_view!(op, it: ArrayLength => it.structure());
        let pointer = typed.or(with_view!(op, it: UntypedArrayLengthKHR => it.pointer()));
        ensure!(pointer.is_none_or(|it| !is_variable_pointer(cx, it)));
        Ok(())
    }
);
