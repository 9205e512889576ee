//! Which ops may make and take logical pointers.

use super::common::{
    class_of, has_variable_pointers, is_logical, limits_pointers, logical_class,
    need_variable_pointers, operands_of,
};
use crate::verify::{pipeline::tables::row_of_op, prelude::*};
use Opcode as O;
use StorageClass as C;

/// What an op does that makes a variable pointer.
fn variable_pointer_action(opcode: Opcode) -> Option<&'static str> {
    Some(match opcode {
        O::Select | O::Phi => "choosing",
        O::Function => "returning",
        O::PtrAccessChain | O::UntypedPtrAccessChainKHR => "stepping",
        O::Load => "loading",
        O::ConstantNull => "a null value of",
        _ => return None,
    })
}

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
    fn logical_pointer_use(cx: &Context, op: OpRef) -> Verdict {
        let is_logical = |&value: &Value| logical_class(cx.type_of(value)).is_some();
        match operands_of(op, Role::Value).find(is_logical) {
            Some(pointer) => Err(fault!(
                "{} cannot take the logical pointer {pointer}",
                op.opcode()
            )),
            None => Ok(()),
        }
    }

    /// Only variables and the ops that derive pointers from them give a logical pointer.
    #[rule(Memory, when(limits_pointers), among(Ops::Where(makes_no_pointer)))]
    fn logical_pointer_source(cx: &Context, op: OpRef) -> Verdict {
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
        when(is_logical),
        on(
            Opcode::Select,
            Opcode::Phi,
            Opcode::Function,
            Opcode::PtrAccessChain,
            Opcode::UntypedPtrAccessChainKHR,
            Opcode::Load,
            Opcode::ConstantNull
        )
    )]
    fn variable_pointer_is_allowed(cx: &Context, op: OpRef) -> Verdict {
        let Some(class) = result_class(cx, op) else {
            return Ok(());
        };
        let is_choice = matches!(op.opcode(), O::Select | O::Phi);
        if limits_pointers(cx) && class != C::PhysicalStorageBuffer {
            let action = variable_pointer_action(op.opcode()).unwrap_or("making");
            return need_variable_pointers(cx, class, action);
        }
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
    fn pointer_argument(cx: &Context, call: op::FunctionCall) -> Verdict {
        for argument in call.arguments() {
            let class = match logical_class(cx.type_of(argument)) {
                None | Some(C::UniformConstant) => continue,
                Some(class) if has_variable_pointers(cx, class) => continue,
                Some(
                    class @ (C::Function
                    | C::Private
                    | C::Workgroup
                    | C::AtomicCounter
                    | C::TileImageEXT
                    | C::ShaderRecordBufferKHR),
                ) => class,
                Some(class) => return need_variable_pointers(cx, class, "passing"),
            };
            ensure!(
                matches!(
                    cx.opcode_of(argument),
                    Some(O::Variable | O::UntypedVariableKHR | O::FunctionParameter)
                ),
                "argument {argument} points into {class}, so it must be a variable or a parameter"
            );
        }
        Ok(())
    }

    /// Compared pointers have one type, unless one that is tested for equality is untyped.
    #[rule(Types)]
    fn compared_pointers_match(cx: &Context, it: Comparison) -> Verdict {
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
    fn pointers_can_be_compared(cx: &Context, it: Comparison) -> Verdict {
        match class_of(cx, it.operand_1) {
            Some(C::PhysicalStorageBuffer) => {
                Err(fault!("buffer addresses are compared as integers"))
            }
            Some(class) if is_logical(cx) => need_variable_pointers(cx, class, "comparing"),
            _ => Ok(()),
        }
    }
);
