//! Variable pointers. These needs are only deduced: the verifier checks the same facts in rules
//! that its options relax.

use crate::{
    OpRef, Value,
    analysis::{
        Holds, Variable,
        requirements::{
            context::{Context, Rule},
            need::{Requirement, needs},
        },
    },
    op,
    spec::{Capability as C, DecorationKind, Opcode, StorageClass, Trait},
};

const TO_BUFFER: Requirement = needs("a variable pointer to a storage buffer")
    .any_of(&[C::VariablePointersStorageBuffer, C::VariablePointers]);
const TO_WORKGROUP: Requirement =
    needs("a variable pointer to workgroup memory").any_of(&[C::VariablePointers]);
const ANY: Requirement =
    needs("a variable pointer").any_of(&[C::VariablePointersStorageBuffer, C::VariablePointers]);

pub(super) fn rule(cx: &Context, opcode: Opcode) -> Option<Rule> {
    if !cx.is_deducing() || !cx.facts.has_logical_pointers() {
        return None;
    }
    Some(match opcode {
        Opcode::Select | Opcode::Phi => choice,
        Opcode::FunctionCall => call,
        Opcode::PtrEqual | Opcode::PtrNotEqual | Opcode::PtrDiff => comparison,
        _ if opcode.is(Trait::VariablePointer) => made,
        _ if opcode.is(Trait::Variable) => variable,
        _ => return None,
    })
}

fn add_pointer<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>, class: Option<StorageClass>) {
    match class {
        Some(StorageClass::StorageBuffer) => cx.add(op, TO_BUFFER),
        Some(StorageClass::Workgroup) => cx.add(op, TO_WORKGROUP),
        _ => {}
    }
}

fn made<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    add_pointer(cx, op, cx.facts.variable_pointer_made_by(op));
}

fn choice<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some((class, result)) = cx.facts.variable_pointer_made_by(op).zip(op.result()) else {
        return;
    };
    add_pointer(cx, op, Some(class));
    cx.add(op, ANY);
    if class == StorageClass::StorageBuffer
        && cx
            .facts
            .pointer(Value(result.0))
            .several_buffers()
            .is_some()
    {
        let between = needs("choosing between storage buffers");
        cx.add(op, between.any_of(&[C::VariablePointers]));
    }
}

fn call<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    for argument in op
        .cast::<op::FunctionCall>()
        .iter()
        .flat_map(|it| it.arguments())
    {
        add_pointer(cx, op, cx.facts.variable_pointer_passed_as(argument));
    }
}

fn comparison<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let first = op.operands().find_map(|operand| operand.id());
    if let Some(class) = first.and_then(|id| cx.facts.type_or_type_of(id).logical_class()) {
        add_pointer(cx, op, Some(class));
        cx.add(op, ANY);
    }
}

fn variable<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(variable) = Variable::of(op) else {
        return;
    };
    let Some(data) = variable.data_type else {
        return;
    };
    let held = cx.facts.types().holds(data);
    if held.intersects(Holds::BUFFER_POINTER) {
        cx.add(op, TO_BUFFER);
    }
    if held.intersects(Holds::WORKGROUP_POINTER) {
        cx.add(op, TO_WORKGROUP);
    }
    if variable.storage_class == StorageClass::Workgroup
        && cx.facts.is_block_with(data, DecorationKind::Block)
    {
        cx.add(
            op,
            needs("a workgroup block").any_of(&[C::WorkgroupMemoryExplicitLayoutKHR]),
        );
    }
}
