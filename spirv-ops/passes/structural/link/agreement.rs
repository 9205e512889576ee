//! What modules must agree in to be linked.

use super::{super::error::PassError, options::LinkOptions};
use crate::{
    Module,
    analysis::Constants,
    op,
    spec::{BuiltIn, Version},
};
use alloc::{format, string::String, vec::Vec};
use hashbrown::HashMap;

/// Returns the version of the result.
pub(super) fn check(modules: &[&Module], options: &LinkOptions) -> Result<Version, PassError> {
    let version = common_version(modules, options)?;
    check_memory_models(modules)?;
    check_entry_points(modules)?;
    check_workgroup_sizes(modules)?;
    Ok(version)
}

fn refusal(reason: String) -> PassError {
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
            if let Some(other) = owners.insert((model, name.clone()), number) {
                return Err(refusal(format!(
                    "modules {other} and {number} both have the {model} entry point {name:?}"
                )));
            }
        }
    }
    Ok(())
}

/// A `WorkgroupSize` constant overrides the size of every entry point, also those of other modules.
fn check_workgroup_sizes(modules: &[&Module]) -> Result<(), PassError> {
    let overrides: Vec<_> = modules
        .iter()
        .map(|module| workgroup_size(module))
        .collect();
    let mut numbered = (1..).zip(&overrides);
    let Some((owner, size)) = numbered.find_map(|(number, size)| Some((number, size.as_ref()?)))
    else {
        return Ok(());
    };
    for ((number, module), own) in (1..).zip(modules).zip(&overrides) {
        let modes = module
            .globals()
            .filter_map(|op| op.cast::<op::ExecutionMode>()?.mode().local_size());
        let mut sizes = modes.map(|(x, y, z)| [x, y, z].map(u128::from).to_vec());
        let other = own.clone().or_else(|| sizes.find(|other| other != size));
        if let Some(other) = other.filter(|other| other != size) {
            return Err(refusal(format!(
                "the WorkgroupSize constant of module {owner}, {size:?}, would override the size \
                 {other:?} of module {number}"
            )));
        }
    }
    Ok(())
}

fn workgroup_size(module: &Module) -> Option<Vec<u128>> {
    let decorations = module.globals().filter_map(|op| op.cast::<op::Decorate>());
    let sizes = decorations.filter(|it| it.decoration().built_in() == Some(BuiltIn::WorkgroupSize));
    let constant = sizes.last().and_then(|it| module.value(it.target()))?;
    let constants = Constants::with_defaults(module);
    constants
        .get(constant)
        .ok()?
        .parts()
        .map(|part| part.bits())
        .collect()
}
