//! What declaring a capability or an extension needs in turn.

use super::{
    need::{Demand, Need, Subject},
    tables::{Extension, availability},
    vce::Vce,
};
use crate::{
    OpRef,
    analysis::environment::Environment,
    spec::{Capability, Version},
};

/// The version or extension that brings the capability to the environment.
pub(super) fn need_of_capability(
    op: OpRef<'_>,
    capability: Capability,
    environment: Environment,
) -> Option<Need<'_>> {
    let info = capability.info()?;
    let extensions = info.needs().extensions();
    let demand = if has_capability(environment, capability) {
        Demand::since(info.needs().version(), extensions)?
    } else {
        Demand::Beyond(environment, extensions)
    };
    Some(Need {
        stated: Some(info.needs()),
        ..Need::new(op, Subject::Named("capability", info.name()), demand)
    })
}

/// The capability that the environment wants beside this one.
pub(super) fn companion_of_capability(
    op: OpRef<'_>,
    capability: Capability,
    environment: Environment,
) -> Option<Need<'_>> {
    let companions = availability(capability).opencl_with;
    let subject = Subject::Named("in OpenCL, capability", capability.info()?.name());
    (environment.is_opencl() && !companions.is_empty())
        .then(|| Need::new(op, subject, Demand::Capability(companions)))
}

/// The first version that the extension can be declared in. A module that has it in an earlier one,
/// as compilers write and drivers take, needs no later one for it.
pub(super) fn first_version(name: &str, declared: &Vce) -> Option<Version> {
    let extension = Extension::named(name)?;
    let first = extension.version?;
    let is_taken_early = !extension.enforced && declared.has_extension(name);
    Some(if is_taken_early {
        first.min(declared.version())
    } else {
        first
    })
}

/// The need for the extension's [`first_version`].
pub(super) fn need_of_extension<'m>(op: OpRef<'m>, name: &str, declared: &Vce) -> Option<Need<'m>> {
    let extension = Extension::named(name)?;
    let demand = Demand::since(first_version(name, declared), &[])?;
    Some(Need::new(
        op,
        Subject::Named("extension", extension.name),
        demand,
    ))
}

/// Whether the environment has the capability with no extension, if only as an option.
fn has_capability(environment: Environment, capability: Capability) -> bool {
    let available = availability(capability);
    let since = |first: Option<(u8, u8)>| first.is_some() && first <= environment.client_version();
    if environment.is_vulkan() {
        since(available.vulkan)
    } else if environment.is_opencl() {
        since(available.opencl) && (available.opencl_embedded || !environment.is_embedded())
    } else {
        true
    }
}
