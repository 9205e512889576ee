//! Dropping the entry points that were not asked for.

use super::super::{debug_info, error::PassError};
use crate::{
    Id, Module, Op, OpRef,
    analysis::{Analyses, EntryPoint, Mode},
    ir::IdTable,
    op,
    spec::ExecutionModeKind,
};
use alloc::{string::String, vec::Vec};
use hashbrown::HashSet;

/// Erases the entry points of other names, with their modes and their reflection.
pub(super) fn keep_only(module: &mut Module, names: &[String]) -> Result<(), PassError> {
    let others = other_entry_points(module, names)?;
    Ok(module.erase_all(others)?)
}

fn other_entry_points(module: &Module, names: &[String]) -> Result<Vec<Op>, PassError> {
    let facts = Analyses::new(module);
    let entries = facts.entry_points();
    let known = || entries.all().iter().map(|entry| &*entry.name);
    if let Some(name) = names.iter().find(|name| known().all(|it| it != *name)) {
        let name = name.clone();
        let known = known().map(Into::into).collect();
        return Err(PassError::UnknownEntryPoint { name, known });
    }
    let stays = |entry: &&EntryPoint| {
        // These run around whichever kernel is launched.
        let has = |mode| entries.has_mode(entry.function, mode);
        has(ExecutionModeKind::Initializer)
            || has(ExecutionModeKind::Finalizer)
            || names.iter().any(|name| *name == entry.name)
    };
    let (kept, dropped): (Vec<_>, Vec<_>) = entries.all().iter().partition(stays);
    let mut erased: Vec<Op> = dropped.iter().map(|entry| entry.op.handle()).collect();

    let functions: HashSet<_> = kept.iter().map(|entry| entry.function).collect();
    let modes = module.globals().filter_map(Mode::of);
    let modes = modes.filter(|mode| !functions.contains(&mode.function));
    erased.extend(modes.map(|mode| mode.op.handle()));
    erased.extend(stale_reflection(module, &kept));
    Ok(erased)
}

/// Each `Kernel` of clspv's reflection that is none of these entry points, and all that names it.
fn stale_reflection(module: &Module, kept: &[&EntryPoint]) -> Vec<Op> {
    let kept: HashSet<(Id, &str)> = kept
        .iter()
        .map(|it| (it.function.id(), &*it.name))
        .collect();
    let is_kept = |kernel: OpRef| {
        let name = module
            .view::<op::String>(debug_info::operand(kernel, "name")?)
            .ok()?;
        Some(kept.contains(&(debug_info::operand(kernel, "kernel")?, &*name.string())))
    };
    let mut is_stale = IdTable::<bool>::new(module);
    let mut stale = Vec::new();
    for op in module.ops_of::<op::ExtInst>() {
        let is_stale_kernel =
            op.cast::<op::clspv::Kernel>().is_some() && is_kept(*op) == Some(false);
        if is_stale_kernel || op.arguments().any(|id| is_stale[id]) {
            is_stale[op.result()] = true;
            stale.push(op.handle());
        }
    }
    stale
}
