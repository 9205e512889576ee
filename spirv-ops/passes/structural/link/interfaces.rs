//! The variables of entry points, now that their callees are known.

use super::{
    super::{common, error::PassError},
    shared_variables::{self, Origins},
};
use crate::{
    Module, Value,
    analysis::{Analyses, EntryPoint, Variable},
    spec::{BuiltIn, Capability, DecorationKind, ExecutionModel, StorageClass},
};
use alloc::vec::Vec;

/// Has each entry point list the variables that it uses, and those that count even if it does not.
pub(super) fn settle(linked: &mut Module, origins: &Origins) -> Result<(), PassError> {
    if !linked.globals().any(|op| EntryPoint::of(op).is_some()) {
        return Ok(());
    }
    linked.update_interfaces()?;
    let facts = Analyses::new(linked);
    let version = linked.header().version();
    let uses = facts.global_uses(|it| {
        it.belongs_in_interface(version)
            || origins.are_several() && shared_variables::has_slot(&facts, it)
    });
    let mut narrowed = Vec::new();
    let mut merges = shared_variables::Merges::default();
    for entry in facts.entry_points().all() {
        let used = uses.of(entry.function);
        let counts = |value| {
            facts
                .variable(value)
                .is_some_and(|it| counts_unused(&facts, entry.model, &it))
        };
        let stays = |variable: Value| used.binary_search(&variable).is_ok() || counts(variable);
        narrowed.extend(common::narrowed(entry, stays));
        if origins.are_several() {
            let unused = entry.interface().filter(|&it| counts(it));
            merges.add(&facts, origins, entry, used.iter().copied().chain(unused))?;
        }
    }
    drop(facts);
    for (entry, new) in narrowed {
        linked.set_op(entry, new)?;
    }
    Ok(merges.apply(linked)?)
}

/// Whether listing the variable means something by itself.
fn counts_unused(facts: &Analyses, stage: ExecutionModel, variable: &Variable) -> bool {
    let find = |kind| facts.decorations().find(variable.result, kind);
    match variable.storage_class {
        StorageClass::Output => {
            // The next stage may have an input that must be matched.
            let is_varying = stage != ExecutionModel::Fragment
                && shared_variables::built_in(facts, variable).is_none();
            is_varying
                || variable.initializer.is_some()
                || find(DecorationKind::XfbBuffer).is_some()
        }
        // These have a fragment shader run once for each sample.
        StorageClass::Input => {
            let built_in = shared_variables::built_in(facts, variable);
            matches!(built_in, Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
                || find(DecorationKind::Sample).is_some()
        }
        // `OpTraceNV` and its like name these by their locations.
        StorageClass::RayPayloadKHR | StorageClass::CallableDataKHR => {
            facts.vce().enables(Capability::RayTracingNV)
        }
        _ => false,
    }
}
