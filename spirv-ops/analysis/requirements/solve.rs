//! Chooses a triple: first the capabilities, then the version, then the extensions.

use super::{
    capabilities,
    declared::{companion_of_capability, need_of_capability, need_of_extension},
    need::Need,
    scan::Requirements,
    tables::{Extension, is_droppable},
    target::Target,
    vce::{Declared, Vce, declarations},
    versions::{Versions, misfit},
};
use crate::{
    Error, Module, OpRef, op,
    spec::{Capability, MemoryModel, Opcode},
};
use alloc::{borrow::Cow, collections::BTreeMap, vec::Vec};

/// The triple that a module needs, and the reason for each part of it.
#[derive(Clone, Debug)]
pub struct Deduction<'m> {
    vce: Vce,
    version: Option<Need<'m>>,
    capabilities: BTreeMap<Capability, Need<'m>>,
    extensions: BTreeMap<&'static str, Need<'m>>,
}

impl<'m> Deduction<'m> {
    /// The triple.
    pub fn vce(&self) -> &Vce {
        &self.vce
    }

    /// The need that rules out the most versions from below, if any does.
    pub fn version_cause(&self) -> Option<Need<'m>> {
        self.version
    }

    /// The need that the capability meets; none for one that is only kept as declared.
    pub fn capability_cause(&self, capability: Capability) -> Option<Need<'m>> {
        self.capabilities.get(&capability).copied()
    }

    /// The need that the extension meets; none for one that is only kept as declared.
    pub fn extension_cause(&self, name: &str) -> Option<Need<'m>> {
        self.extensions.get(name).copied()
    }
}

/// The declarations that stay whether or not a need for them is found, each with its op.
#[derive(Default)]
struct Kept<'m> {
    capabilities: BTreeMap<Capability, OpRef<'m>>,
    extensions: BTreeMap<Cow<'m, str>, OpRef<'m>>,
}

impl<'m> Requirements<'m> {
    /// Chooses a triple within the target that meets every need. It holds what the module declares,
    /// unless that is proven unused.
    ///
    /// - Where a need has alternatives, the order is: what is declared or already enabled; what is
    ///   core in the version; a KHR, then an EXT, then a vendor's extension; a later version; and
    ///   last the subgroup extensions from before SPIR-V 1.3. Alternatives that a grammar update
    ///   added come after the older ones, so an update changes no triple.
    /// - The version rises where no allowed extension can stand in, and to the first version of
    ///   each extension that is added, but not for one that a valid module declares already. It
    ///   never rises past the last version of something that the module uses, such as
    ///   `BufferBlock`. Where it crosses 1.4, the interfaces of entry points are rewritten to suit;
    ///   they may gain a million variables in all.
    /// - A capability that another implies is added only if it brings an extension. `Shader` and
    ///   `Int64` are exceptions, since Khronos revises what implies them.
    /// - A declaration is dropped only if the definitions mark it `droppable`, and never from a
    ///   module with unknown words.
    /// - A shader that only loads, stores and converts 8- or 16-bit numbers gets the capability of
    ///   each storage class, and not `Int8`, `Int16` or `Float16`. As in spirv-val, naming such a
    ///   value counts as computing with it.
    /// - What only one client needs, such as `SubgroupVoteKHR` for the `Subgroup` scope in Vulkan
    ///   1.0, is added for that client. With no environment it is kept if it is declared.
    ///
    /// # Errors
    ///
    /// Names the first op that does not fit the target, that no version shares with the others, or
    /// that needs a capability which the rest of the module rules out.
    pub fn deduce(&self, target: &Target) -> Result<Deduction<'m>, Error> {
        let declared = self.module.vce();
        let kept = self.kept(target)?;
        let mut needs = self.needs_for(target, &declared);
        let mut versions = Versions::new(target, &declared, &needs)?;
        if versions.version < declared.version() {
            self.module.refuse_opaque("lowering the version")?;
        }
        let of_extensions = kept.extensions.iter();
        needs
            .extend(of_extensions.filter_map(|(name, &op)| need_of_extension(op, name, &declared)));
        // What raises the version in any case makes the capabilities of that version cheaper.
        versions.raise_for(&needs)?;

        let staying: Vec<_> = kept.capabilities.keys().copied().collect();
        let mut chosen = capabilities::choose(&versions, &needs, &staying)?;
        let known = needs.len();
        for (capability, op) in kept.with(&chosen) {
            needs.extend(companion_of_capability(op, capability, target.environment));
        }
        if needs.len() > known {
            chosen = capabilities::choose(&versions, &needs, &staying)?;
        }
        refuse_conflicts(self.module, &declared, &chosen)?;
        let capabilities = kept.with(&chosen);
        for (&capability, &op) in &capabilities {
            needs.extend(need_of_capability(op, capability, target.environment));
        }
        versions.raise_for(&needs)?;

        let extensions = versions.choose_extensions(&needs)?;
        let vce = Vce::new(versions.version)
            .with_capabilities(capabilities.into_keys())
            .with_extensions(extensions.keys().copied())
            .with_extensions(kept.extensions.into_keys());
        Ok(Deduction {
            vce,
            version: versions.cause,
            capabilities: chosen,
            extensions,
        })
    }

    /// The needs that count for the target.
    fn needs_for(&self, target: &Target, declared: &Vce) -> Vec<Need<'m>> {
        let is_declared = |need: &Need| {
            need.capabilities()
                .iter()
                .any(|&it| declared.has_capability(it))
        };
        let is_waived = |need: &Need| {
            let stays = |name: &&str| declared.has_extension(name) && target.allows_extension(name);
            need.waivers.iter().any(stays) && !is_declared(need)
        };
        // With no client named, what a module declares may be for any.
        let is_wanted = |need: &Need| {
            let stays =
                |&it: &Capability| declared.has_capability(it) && target.allows_capability(it);
            target.environment.is_universal() && need.capabilities().iter().any(stays)
        };
        let of_clients = self.client_needs.iter();
        let of_clients =
            of_clients.filter(|(need, has_it)| has_it(target.environment) || is_wanted(need));
        let all = self.needs().iter().chain(of_clients.map(|(need, _)| need));
        all.filter(|need| !is_waived(need)).copied().collect()
    }

    fn kept(&self, target: &Target) -> Result<Kept<'m>, Error> {
        let is_conditional =
            |op: OpRef| !matches!(op.opcode(), Opcode::Capability | Opcode::Extension);
        let keeps_all = self.has_unknowns
            || target.keeps_declared
            || declarations(self.module).any(|(op, _)| is_conditional(op));
        let refusal = |op, what: core::fmt::Arguments| {
            Err(misfit(
                op,
                format_args!("{what} may be in use, and the target does not allow it"),
            ))
        };
        let mut kept = Kept::default();
        for (op, declared) in declarations(self.module) {
            match declared {
                Declared::Capability(capability) if keeps_all || !is_droppable(capability) => {
                    if !target.allows_capability(capability) {
                        return refusal(op, format_args!("capability {capability}"));
                    }
                    kept.capabilities.entry(capability).or_insert(op);
                }
                Declared::Extension(name) if keeps_all || !Extension::facts(&name).droppable => {
                    if !target.allows_extension(&name) {
                        return refusal(op, format_args!("extension {name:?}"));
                    }
                    kept.extensions.entry(name).or_insert(op);
                }
                _ => {}
            }
        }
        Ok(kept)
    }
}

impl<'m> Kept<'m> {
    /// The kept capabilities and the chosen ones, each with an op to blame.
    fn with(&self, chosen: &BTreeMap<Capability, Need<'m>>) -> BTreeMap<Capability, OpRef<'m>> {
        let mut all = self.capabilities.clone();
        all.extend(
            chosen
                .iter()
                .map(|(&capability, need)| (capability, need.op)),
        );
        all
    }
}

/// Refuses to add a capability that would make the module invalid in another way.
fn refuse_conflicts(
    module: &Module,
    declared: &Vce,
    chosen: &BTreeMap<Capability, Need>,
) -> Result<(), Error> {
    let model = module.globals().find_map(OpRef::cast::<op::MemoryModel>);
    let model = model.map(|it| it.memory_model());
    let is_signed = |op: OpRef| {
        op.cast::<op::TypeInt>()
            .is_some_and(|int| int.signedness() != 0)
    };
    for (&capability, need) in chosen {
        let implied = Vce::new(declared.version()).with_capabilities([capability]);
        let adds = |it| implied.enables(it) && !declared.enables(it);
        let conflict = if adds(Capability::VulkanMemoryModel) && model != Some(MemoryModel::Vulkan)
        {
            "that needs the Vulkan memory model"
        } else if adds(Capability::Kernel)
            && model != Some(MemoryModel::OpenCL)
            && module.globals().any(is_signed)
        {
            "a kernel has no signed integer types"
        } else {
            continue;
        };
        return Err(misfit(need.op, format_args!("{need}, and {conflict}")));
    }
    Ok(())
}
