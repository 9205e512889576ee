//! Variable pointers. These needs are only deduced: the verifier has rules of its own for them,
//! which its options relax.

use crate::{
    OpRef,
    analysis::{
        Holds, Ty, Variable,
        requirements::{
            context::{Context, Rule},
            facts::are_several,
            need::{Requirement, needs},
        },
    },
    spec::{Capability as C, DecorationKind, Opcode, StorageClass},
};

const ANY: Requirement =
    needs("a variable pointer").any_of(&[C::VariablePointersStorageBuffer, C::VariablePointers]);
const TO_BUFFER: Requirement = needs("a variable pointer to a storage buffer")
    .any_of(&[C::VariablePointersStorageBuffer, C::VariablePointers]);
const TO_WORKGROUP: Requirement =
    needs("a variable pointer to workgroup memory").any_of(&[C::VariablePointers]);

pub(super) fn rule(cx: &Context, opcode: Opcode) -> Option<Rule> {
    if !cx.is_deducing() || !cx.facts.has_logical_pointers() {
        return None;
    }
    Some(match opcode {
        Opcode::Select | Opcode::Phi => choice,
        Opcode::Function
        | Opcode::PtrAccessChain
        | Opcode::UntypedPtrAccessChainKHR
        | Opcode::Load
        | Opcode::ConstantNull
        | Opcode::Undef => result,
        Opcode::FunctionCall => call,
        Opcode::FunctionParameter => parameter,
        Opcode::PtrEqual | Opcode::PtrNotEqual | Opcode::PtrDiff => comparison,
        Opcode::Variable | Opcode::UntypedVariableKHR => variable,
        _ => return None,
    })
}

fn add_pointer<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>, pointer: Ty<'m>) {
    match pointer.storage_class() {
        Some(StorageClass::StorageBuffer) => cx.add(op, TO_BUFFER),
        Some(StorageClass::Workgroup) => cx.add(op, TO_WORKGROUP),
        _ => {}
    }
}

fn result<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    if let Some(ty) = cx.result_type(op) {
        add_pointer(cx, op, ty);
    }
}

fn choice<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(class) = cx.result_type(op).and_then(|ty| ty.storage_class()) else {
        return;
    };
    result(cx, op);
    if class != StorageClass::PhysicalStorageBuffer {
        cx.add(op, ANY);
    }
    let is_buffer = |root: &OpRef| {
        root.handle() != op.handle()
            && !matches!(root.opcode(), Opcode::ConstantNull | Opcode::Undef)
    };
    if class == StorageClass::StorageBuffer
        && are_several(cx.facts.pointer_roots(op).filter(is_buffer))
    {
        cx.add(
            op,
            needs("choosing between storage buffers").any_of(&[C::VariablePointers]),
        );
    }
}

fn call<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    result(cx, op);
    if op
        .cast()
        .is_some_and(|call| cx.facts.passes_part_of_workgroup(call))
    {
        cx.add(
            op,
            needs("passing part of a workgroup variable").any_of(&[C::VariablePointers]),
        );
    }
}

fn parameter<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let class = cx.result_type(op).and_then(|ty| ty.storage_class());
    if class == Some(StorageClass::StorageBuffer) {
        cx.add(op, TO_BUFFER);
    }
}

fn comparison<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    if let Some(first) = op.operands().find_map(|operand| operand.id()) {
        let pointer = cx.facts.type_or_type_of(first);
        add_pointer(cx, op, pointer);
        if pointer.storage_class() != Some(StorageClass::PhysicalStorageBuffer) {
            cx.add(op, ANY);
        }
    }
}

fn variable<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(variable) = Variable::of(op) else {
        return;
    };
    let Some(data) = variable.data_type else {
        return;
    };
    let held = cx.facts.types.holds(data);
    if held.meets(Holds::BUFFER_POINTER) {
        cx.add(op, TO_BUFFER);
    }
    if held.meets(Holds::WORKGROUP_POINTER) {
        cx.add(op, TO_WORKGROUP);
    }
    if variable.storage_class == StorageClass::Workgroup
        && cx.facts.is_block(data, DecorationKind::Block)
    {
        cx.add(
            op,
            needs("a workgroup block").any_of(&[C::WorkgroupMemoryExplicitLayoutKHR]),
        );
    }
}
