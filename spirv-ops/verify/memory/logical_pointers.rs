//! Which ops may make and take logical pointers.
//!
//! Follows SPIR-V 2.16.1 "Universal Validation Rules".

use super::common::{class_of, limits_pointers, need_variable_pointers, operands_of};
use crate::verify::{pipeline::tables::row_of_op, prelude::*};
use Opcode as O;
use StorageClass as C;

/// Whether the op takes logical pointers, or another rule says when it does.
fn takes_pointers(info: &OpInfo) -> bool {
    let row = row_of_op(info);
    row.takes_pointers
        || row.gives_pointer
        || info.set().is_some()
        || info.section < Section::Global
}

/// Whether the op has a result that is never a logical pointer.
fn makes_no_pointer(info: &OpInfo) -> bool {
    info.has_result_type() && !row_of_op(info).gives_pointer
}

fn result_class(cx: &Context, op: OpRef) -> Option<StorageClass> {
    cx.ty(op.result_type()?).storage_class()
}

family!(
    /// An op that compares or subtracts two pointers.
    struct Comparison { operand_1: Value, operand_2: Value } of PtrEqual, PtrNotEqual, PtrDiff
);

rules!(
    /// Only the ops that work on memory take a logical pointer.
    #[rule(
        Memory,
        when(limits_pointers),
        among(Ops::Where(|info| !takes_pointers(info))),
        taking(Class::POINTER)
    )]
    fn logical_pointer_use(cx: &Context, op: OpRef) -> Outcome {
        let is_logical = |&value: &Value| cx.type_of(value).logical_class().is_some();
        match operands_of(op, Role::Value).find(is_logical) {
            Some(pointer) => Err(finding!(
                "{} cannot take the logical pointer {pointer}",
                op.opcode()
            )),
            None => Ok(()),
        }
    }

    /// Only variables and the ops that derive pointers from them give a logical pointer.
    #[rule(Memory, when(limits_pointers), among(Ops::Where(makes_no_pointer)))]
    fn logical_pointer_source(cx: &Context, op: OpRef) -> Outcome {
        ensure!(
            matches!(result_class(cx, op), None | Some(C::PhysicalStorageBuffer)),
            "{} cannot give a logical pointer",
            op.opcode()
        );
        Ok(())
    }

    /// A logical pointer that is chosen, returned, stepped, loaded or null is a variable pointer,
    /// which points into a storage buffer or workgroup memory and needs a capability.
    #[rule(
        Memory,
        when(|cx| cx.has_logical_pointers()),
        among(Ops::With(Trait::VariablePointer))
    )]
    fn variable_pointer_is_allowed(cx: &Context, op: OpRef) -> Outcome {
        if result_class(cx, op).is_none() {
            return Ok(());
        }
        if let Some(class) = cx
            .variable_pointer_made_by(op)
            .filter(|_| limits_pointers(cx))
        {
            return need_variable_pointers(
                cx,
                class,
                format_args!("the result of {}", op.opcode()),
            );
        }
        let is_choice = matches!(op.opcode(), O::Select | O::Phi);
        ensure!(
            !is_choice
                || cx.addressing() != AddressingModel::Logical
                || cx.has(Capability::VariablePointersStorageBuffer),
            "choosing a pointer needs capability VariablePointersStorageBuffer"
        );
        Ok(())
    }

    /// A logical pointer is passed to a function only in some storage classes, and as a whole
    /// variable or parameter unless it is a variable pointer.
    #[rule(Memory, when(limits_pointers), taking(Class::POINTER))]
    fn pointer_argument(cx: &Context, call: op::FunctionCall) -> Outcome {
        for argument in call.arguments() {
            if let Some(class) = cx.variable_pointer_passed_as(argument) {
                need_variable_pointers(cx, class, format_args!("the argument {argument}"))?;
            }
        }
        Ok(())
    }

    /// Compared pointers have one type, unless one that is tested for equality is untyped.
    #[rule(Types)]
    fn compared_pointers_match(cx: &Context, it: Comparison) -> Outcome {
        let first = cx.type_of(it.operand_1);
        let second = cx.type_of(it.operand_2);
        let is_untyped = first.is_untyped_pointer() || second.is_untyped_pointer();
        ensure!(
            first == second || is_untyped && it.opcode() != O::PtrDiff,
            "the operands must have one type, but have {first} and {second}"
        );
        Ok(())
    }

    /// Of logical pointers, only variable pointers are compared, and buffer addresses never are.
    #[rule(Memory)]
    fn pointers_can_be_compared(cx: &Context, it: Comparison) -> Outcome {
        match class_of(cx, it.operand_1) {
            Some(C::PhysicalStorageBuffer) => {
                Err(finding!("buffer addresses are compared as integers"))
            }
            Some(class) if cx.has_logical_pointers() => {
                need_variable_pointers(cx, class, "a compared pointer")
            }
            _ => Ok(()),
        }
    }
);
