//! `Private` variables that only one entry point's function uses become its local variables.
//!
//! Any other function may run twice in an invocation, and the variable keep its value in between.

use super::{
    super::{super::common, values},
    debug, locals,
};
use crate::{
    Error, Function, Module, Op, OpRef, Value,
    analysis::{Chain, EntryPoint, Integer},
    ir::NewOp,
    match_op, op,
    spec::{Opcode, Section, StorageClass},
};
use alloc::{collections::BTreeMap, vec, vec::Vec};
use hashbrown::HashSet;

/// A variable that can move.
struct Private {
    variable: Value,
    /// The variable and the chains into it.
    pointers: Vec<Value>,
    /// Its `DebugGlobalVariable`s.
    descriptions: Vec<Op>,
}

/// Tells whether any variable moved.
pub fn localize_privates(module: &mut Module) -> Result<bool, Error> {
    let variables = module.globals().filter_map(OpRef::cast::<op::Variable>);
    let mut by_function: BTreeMap<Function, Vec<Private>> = BTreeMap::new();
    for variable in variables.filter(|it| it.storage_class() == StorageClass::Private) {
        if let Some((function, private)) = only_user(module, variable.result()) {
            by_function.entry(function).or_default().push(private);
        }
    }
    by_function.retain(|&function, _| runs_once(module, function));
    let moved = by_function.values().flatten().map(|it| it.variable);
    let moved: HashSet<Value> = moved.collect();
    if moved.is_empty() {
        return Ok(false);
    }
    unlist(module, &moved)?;
    for (function, privates) in by_function {
        move_into(module, function, &privates)?;
    }
    Ok(true)
}

fn runs_once(module: &Module, function: Function) -> bool {
    let mut is_entry_point = false;
    for user in module.uses(function).map(|it| it.op()) {
        match user.section() {
            Some(Section::EntryPoint) => is_entry_point = true,
            Some(Section::ExecutionMode) => {}
            _ if user.is_debug_info() => {}
            _ => return false,
        }
    }
    is_entry_point && common::linkage(module, function).is_none()
}

/// The one function that uses a variable, if it only loads, stores, copies and indexes it. A table
/// that is searched by a dynamic index gains nothing by moving.
fn only_user(module: &Module, variable: Value) -> Option<(Function, Private)> {
    let mut private = Private {
        variable,
        pointers: vec![variable],
        descriptions: Vec::new(),
    };
    let mut function = None;
    let mut next = 0;
    while let Some(&pointer) = private.pointers.get(next) {
        next += 1;
        for user in module.uses(pointer).map(|it| it.op()) {
            if user.section() == Some(Section::EntryPoint) {
                continue;
            }
            if debug::can_become_local(user) {
                private.descriptions.push(user.handle());
                continue;
            }
            let parent = user.parent_function()?.id();
            let is_known = match_op!(user {
                _load: op::Load => true,
                store: op::Store => store.object() != pointer,
                _copy: op::CopyMemory => true,
                _ => {
                    let mut chain = Chain::of(user).filter(|it| it.base_type.is_none())?;
                    private.pointers.push(module.value(user.result()?)?);
                    let first = chain.indexes.next().filter(|_| pointer == variable);
                    chain.element.is_none()
                        && module.pointee(user.result_type()?).is_some()
                        && first.is_none_or(|it| Integer::of(module, it).is_some())
                },
            });
            if !is_known || *function.get_or_insert(parent) != parent {
                return None;
            }
        }
    }
    let function = function.filter(|_| values::has_only_hints(module, variable))?;
    Some((function, private))
}

fn unlist(module: &mut Module, moved: &HashSet<Value>) -> Result<(), Error> {
    let entries = module.globals().filter_map(EntryPoint::of);
    let narrowed = entries.filter_map(|entry| common::narrowed(&entry, |it| !moved.contains(&it)));
    for (entry, new) in narrowed.collect::<Vec<_>>() {
        module.set_op(entry, new)?;
    }
    Ok(())
}

fn move_into(module: &mut Module, function: Function, privates: &[Private]) -> Result<(), Error> {
    let entry = common::function(module, function)?.blocks().next();
    let entry = entry.ok_or_else(|| common::wrong_id(function, "a function with a body"))?;
    let entry = entry.id();
    for private in privates.iter().rev() {
        module.move_after(private.variable, entry)?;
        for &pointer in &private.pointers {
            retype(module, pointer)?;
        }
    }
    let start = locals::after_variables(module, entry)?;
    for private in privates {
        for &description in &private.descriptions {
            debug::make_local(module, description, private.variable, start)?;
        }
    }
    Ok(())
}

/// Has a variable or a chain point into the storage class `Function`.
fn retype(module: &mut Module, pointer: Value) -> Result<(), Error> {
    let pointee = module.pointee(values::type_of(module, pointer.id())?);
    let pointee = pointee.ok_or_else(|| common::wrong_id(pointer, "a typed pointer"))?;
    let ty = NewOp::new(Opcode::TypePointer).operand((StorageClass::Function, pointee));
    let ty = common::intern_type(module, ty)?;
    let old = module.op(pointer)?;
    let new = match old.cast::<op::Variable>() {
        Some(variable) => NewOp::new(Opcode::Variable)
            .operand(StorageClass::Function)
            .operands(variable.initializer()),
        None => NewOp::from(old),
    };
    module.set_op(pointer, new.typed(ty))
}
