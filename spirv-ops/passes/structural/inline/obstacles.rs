//! The functions whose calls must stay, since a copy of the body would mean something else.

use super::super::common;
use crate::{
    Id, OpRef, Value,
    analysis::{Analyses, FloatControls},
    ir::{FunctionRef, IdTable},
    op,
    spec::{
        Capability, DecorationKind as Kind, FunctionControl, FunctionParameterAttribute, Opcode,
        StorageClass,
    },
};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// No real id has more. Reading those of a wide group for each of its targets would be quadratic.
const MAX_DECORATIONS: usize = 64;

/// By function, whether none of its calls is inlined.
pub(super) fn pinned(facts: &Analyses) -> IdTable<bool> {
    let module = facts.module;
    let functions = facts.calls().functions().iter();
    let functions = functions.filter_map(|&it| module.function(it));
    let mut is_pinned = IdTable::<bool>::new(module);
    let mut demands = HashMap::new();
    for function in functions.clone() {
        if !can_be_copied(facts, function) {
            is_pinned[function.id()] = true;
            continue;
        }
        let own = parameter_demands(facts, function);
        if !own.is_empty() {
            demands.insert(function.id(), own);
        }
    }
    for caller in functions {
        let controls = FloatControls::of_decorations(facts.decorations(), caller.id());
        for call in caller.ops().filter_map(OpRef::cast::<op::FunctionCall>) {
            let is_met = |&(at, kind): &(usize, Kind)| {
                let argument = call.arguments().nth(at);
                argument.is_some_and(|it| is_declared_with(facts, it, kind))
            };
            let mut demands = demands.get(&call.function()).into_iter().flatten();
            is_pinned[call.function()] |=
                !controls.is_empty() || !is_plain(facts, call.result()) || !demands.all(is_met);
        }
    }
    is_pinned
}

/// Whether inlining keeps what the decoration says, or may lose it. One that nobody has described
/// may say anything.
fn survives(kind: Kind) -> bool {
    match kind {
        // The arguments' own declarations say what they may alias.
        Kind::Aliased => true,
        // These are about no op that inlining removes.
        Kind::NoContraction | Kind::FPFastMathMode => true,
        Kind::LinkageAttributes | Kind::ReferencedIndirectlyINTEL => true,
        // `Caller` sees to these.
        Kind::NonUniform | Kind::FuncParamAttr => true,
        _ => common::is_hint(kind),
    }
}

fn has_few_decorations(facts: &Analyses, id: impl Into<Id>) -> bool {
    facts.decorations().of(id).nth(MAX_DECORATIONS).is_none()
}

fn is_plain(facts: &Analyses, id: impl Into<Id> + Copy) -> bool {
    has_few_decorations(facts, id) && facts.decorations().of(id).all(|it| survives(it.kind))
}

fn can_be_copied(facts: &Analyses, function: FunctionRef) -> bool {
    let control = function.op().function_control();
    !control.contains(FunctionControl::DontInline)
        && function.blocks().next().is_some()
        && !facts.calls().is_recursive(function.id())
        && !common::is_replaceable(facts.module, function.id())
        && is_plain(facts, function.id())
        && function
            .parameters()
            .all(|it| has_few_decorations(facts, it) && can_be_passed(facts, it))
        && !has_alias_scopes(facts, function)
}

/// Whether a parameter points at a value that the function gets a copy of.
pub(super) fn is_by_value(facts: &Analyses, parameter: Value) -> bool {
    let by_value = Some(FunctionParameterAttribute::ByVal);
    let mut decorations = facts.decorations().of(parameter);
    decorations.any(|it| it.kind == Kind::FuncParamAttr && it.parameter() == by_value)
}

/// Such a copy is a local variable, so the pointer must be one that can point at that.
fn can_be_passed(facts: &Analyses, parameter: Value) -> bool {
    if !is_by_value(facts, parameter) {
        return true;
    }
    let ty = facts.type_of(parameter);
    let class = ty.storage_class().filter(|_| !ty.is_untyped_pointer());
    matches!(class, Some(StorageClass::Function | StorageClass::Generic))
}

/// What accesses promise about their scopes holds within one call, and not between two copies.
fn has_alias_scopes(facts: &Analyses, function: FunctionRef) -> bool {
    let is_scope_list = |id| {
        facts
            .def(id)
            .is_some_and(|it| it.opcode() == Opcode::AliasScopeListDeclINTEL)
    };
    let has_scopes = |op: OpRef| {
        let mut found = op
            .result()
            .is_some_and(|id| facts.decorations().has(id, Kind::NoAliasINTEL));
        op.for_each_use(|id| found |= is_scope_list(id));
        found
    };
    facts.vce().enables(Capability::MemoryAccessAliasingINTEL) && function.ops().any(has_scopes)
}

/// The decorations, such as `Volatile`, that are lost unless the argument at that place has them too.
fn parameter_demands(facts: &Analyses, function: FunctionRef) -> Vec<(usize, Kind)> {
    let mut demands = Vec::new();
    for (at, parameter) in function.parameters().enumerate() {
        let kinds = facts.decorations().of(parameter).map(|it| it.kind);
        demands.extend(kinds.filter(|&kind| !survives(kind)).map(|kind| (at, kind)));
    }
    demands.sort_unstable();
    demands.dedup();
    demands
}

/// Whether the variable or the parameter that a pointer or a loaded descriptor is from has it.
fn is_declared_with(facts: &Analyses, argument: Value, kind: Kind) -> bool {
    let mut root = facts.pointer(argument).root();
    if facts.type_of(argument).is_descriptor()
        && let Some(load) = facts.def(root).and_then(OpRef::cast::<op::Load>)
    {
        root = facts.pointer(load.pointer()).root();
    }
    facts.decorations().has(root, kind)
}
