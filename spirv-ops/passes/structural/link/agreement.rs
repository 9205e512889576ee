//! What modules must agree in to be linked.

use super::{super::error::PassError, options::LinkOptions, workgroup_size};
use crate::{Module, op, spec::Version};
use alloc::{format, string::String};
use hashbrown::HashMap;

/// Returns the version of the result.
pub(super) fn check(modules: &[&Module], options: &LinkOptions) -> Result<Version, PassError> {
    let version = common_version(modules, options)?;
    check_memory_models(modules)?;
    check_entry_points(modules)?;
    workgroup_size::check(modules)?;
    Ok(version)
}

pub(super) fn refusal(reason: String) -> PassError {
    PassError::Link { reason }
}

fn common_version(modules: &[&Module], options: &LinkOptions) -> Result<Version, PassError> {
    let versions = modules.iter().map(|module| module.header().version());
    let Some(first) = versions.clone().next() else {
        return Err(refusal("there is no module to link".into()));
    };
    match versions.clone().enumerate().find(|&(_, own)| own != first) {
        Some((index, other)) if !options.use_highest_version => Err(PassError::MixedVersions {
            first,
            index,
            other,
        }),
        _ => Ok(versions.max().unwrap_or(first)),
    }
}

fn check_memory_models(modules: &[&Module]) -> Result<(), PassError> {
    let models = |module: &Module| match module.ops_of::<op::MemoryModel>().next() {
        Some(it) => format!("{} {}", it.addressing_model(), it.memory_model()),
        None => "none".into(),
    };
    let first = models(modules[0]);
    for (number, module) in (1..).zip(modules) {
        let own = models(module);
        if own != first {
            return Err(refusal(format!(
                "the memory model of module 1 is {first}, and that of module {number} is {own}"
            )));
        }
    }
    Ok(())
}

fn check_entry_points(modules: &[&Module]) -> Result<(), PassError> {
    let mut owners = HashMap::new();
    for (number, module) in (1..).zip(modules) {
        for entry in module.entry_points() {
            let model = entry.execution_model();
            let name = entry.name();
            let bytes = entry.operands().find_map(|it| it.bytes());
            if let Some(other) = owners.insert((model, bytes), number) {
                return Err(refusal(format!(
                    "modules {other} and {number} both have the {model} entry point {name:?}"
                )));
            }
        }
    }
    Ok(())
}
