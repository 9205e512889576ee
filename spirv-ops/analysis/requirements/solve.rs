//! Chooses a triple: first the capabilities, then the version, then the extensions.

use super::{
    Demand, Need, Requirements, Target, Vce, extension_needs,
    rules::{can_drop_capability, can_drop_extension},
    vce::{Declared, declarations},
};
use crate::{
    Error, OpRef,
    diagnostic::Cause,
    spec::{Capability, Opcode, Version},
};
use alloc::{
    collections::BTreeMap,
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::fmt::Display;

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

    /// The need that the capability meets. There is none for one that is only kept because it was declared.
    pub fn capability_cause(&self, capability: Capability) -> Option<Need<'m>> {
        self.capabilities.get(&capability).copied()
    }

    /// The need that the extension meets. There is none for one that is only kept because it was declared.
    pub fn extension_cause(&self, name: &str) -> Option<Need<'m>> {
        self.extensions.get(name).copied()
    }
}

struct Solver<'a, 'm> {
    target: &'a Target,
    declared: Vce,
    /// The version so far, and the need that set it or that comes nearest.
    version: Version,
    version_cause: Option<(Version, Need<'m>)>,
    /// The highest version possible, and the need that sets it if the target does not.
    ceiling: Version,
    ceiling_cause: Option<Need<'m>>,
}

pub(super) fn deduce<'m>(
    requirements: &Requirements<'m>,
    target: &Target,
) -> Result<Deduction<'m>, Error> {
    let (module, declared) = (requirements.module, requirements.module.vce());
    let is_waived = |need: &Need| {
        need.waivers
            .iter()
            .any(|it| declared.has_extension(it) && target.allows_extension(it))
            && !need
                .capabilities()
                .iter()
                .any(|&it| declared.has_capability(it))
    };
    let mut needs: Vec<Need> = requirements
        .needs
        .iter()
        .filter(|need| !is_waived(need))
        .copied()
        .collect();
    let keeps_all = requirements.has_unknowns
        || target.keeps_declared
        || declarations(module)
            .any(|(op, _)| !matches!(op.opcode(), Opcode::Capability | Opcode::Extension));

    let mut ceiling = target
        .highest_version()
        .unwrap_or(Version::NEWEST.max(declared.version()));
    let start = if target.lowest_version {
        Version::new(1, 0)
    } else {
        declared.version().min(ceiling)
    };
    if start < declared.version() {
        module.refuse_opaque("lowering the version")?;
    }
    let ceiling_cause = needs
        .iter()
        .filter(|need| need.last_version().is_some_and(|last| last < ceiling));
    let ceiling_cause = ceiling_cause
        .min_by_key(|need| need.last_version())
        .copied();
    if let Some((need, last)) = ceiling_cause.and_then(|need| Some((need, need.last_version()?))) {
        if last < start {
            return Err(misfit(
                need.op,
                format_args!("{need}, and the module is {start}"),
            ));
        }
        ceiling = last;
    }
    let mut solver = Solver {
        target,
        declared,
        version: start,
        version_cause: None,
        ceiling,
        ceiling_cause,
    };

    let (mut kept, mut kept_extensions) = (BTreeMap::new(), Vec::new());
    for (op, declared) in declarations(module) {
        match declared {
            Declared::Capability(it) if keeps_all || !can_drop_capability(it) => {
                drop(kept.entry(it).or_insert(op))
            }
            Declared::Extension(name) if keeps_all || !can_drop_extension(&name) => {
                kept_extensions.push((op, name))
            }
            _ => {}
        }
    }
    // What raises the version in any case also makes the capabilities of that version the cheaper ones.
    solver.settle_version(&needs)?;
    let capabilities = solver.choose_capabilities(&needs, &kept)?;
    let mut all = kept;
    all.extend(
        capabilities
            .iter()
            .map(|(&capability, need)| (capability, need.op)),
    );
    for (&capability, &op) in &all {
        if !target.allows_capability(capability) {
            return Err(misfit(
                op,
                format_args!(
                    "capability {capability} may be in use, and the target does not allow it"
                ),
            ));
        }
        needs.extend(Need::of_capability(op, capability));
    }
    needs.extend(
        kept_extensions
            .iter()
            .filter_map(|(op, name)| Need::of_extension(*op, name)),
    );
    solver.settle_version(&needs)?;
    let mut extensions = solver.choose_extensions(&needs);
    solver.settle_version(
        &extensions
            .iter()
            .filter_map(|(name, it)| Need::of_extension(it.op, name))
            .collect::<Vec<_>>(),
    )?;
    extensions.retain(|_, need| !solver.is_core(need));
    if let Some((op, name)) = kept_extensions
        .iter()
        .find(|(_, name)| !target.allows_extension(name))
    {
        return Err(misfit(
            *op,
            format_args!("extension {name:?} may be in use, and the target does not allow it"),
        ));
    }

    let names = extensions
        .keys()
        .map(|&name| String::from(name))
        .chain(kept_extensions.into_iter().map(|it| it.1.into()));
    let vce = Vce::new(solver.version)
        .with_capabilities(all.into_keys())
        .with_extensions(names);
    Ok(Deduction {
        vce,
        version: solver.version_cause.map(|(_, need)| need),
        capabilities,
        extensions,
    })
}

impl<'m> Solver<'_, 'm> {
    fn is_core(&self, need: &Need) -> bool {
        need.version()
            .is_some_and(|version| version <= self.version)
    }

    fn can_use_extension(&self, name: &str) -> bool {
        self.target.allows_extension(name)
            && extension_needs(name).is_none_or(|(_, version)| version <= self.ceiling)
    }

    fn can_meet(&self, need: &Need) -> bool {
        need.version()
            .is_some_and(|version| version <= self.ceiling)
            || need
                .extensions()
                .iter()
                .any(|name| self.can_use_extension(name))
    }

    /// Raises the version for the needs that no extension can meet.
    fn settle_version(&mut self, needs: &[Need<'m>]) -> Result<(), Error> {
        for need in needs
            .iter()
            .filter(|need| matches!(need.demand, Demand::Since(..)))
        {
            if !self.can_meet(need) {
                return Err(self.refuse(need));
            }
            if let Some(version) = need.version().filter(|_| {
                !need
                    .extensions()
                    .iter()
                    .any(|it| self.can_use_extension(it))
            }) {
                self.version = self.version.max(version);
                if self.version_cause.is_none_or(|(own, _)| own < version) {
                    self.version_cause = Some((version, *need));
                }
            }
        }
        Ok(())
    }

    fn refuse(&self, need: &Need) -> Error {
        let is_in_target = |version| {
            self.target
                .highest_version()
                .is_none_or(|max| version <= max)
        };
        let by_extension = need
            .extensions()
            .iter()
            .filter(|name| self.target.allows_extension(name));
        let mut versions = need
            .version()
            .into_iter()
            .chain(by_extension.filter_map(|it| Some(extension_needs(it)?.1)));
        match self.ceiling_cause.filter(|_| versions.any(is_in_target)) {
            Some(other) => misfit(
                need.op,
                format_args!("{need}, but {other} (`{}`)", other.op),
            ),
            None => misfit(
                need.op,
                format_args!("{need}, which the target does not allow"),
            ),
        }
    }

    /// Not if declaring it is how the module comes by its extension. Nor `Shader`, unless the module already leaves it
    /// implied: Khronos revises what implies it, and a consumer with another grammar would refuse the module.
    fn may_stay_implied(&self, op: OpRef<'m>, capability: Capability) -> bool {
        (capability != Capability::Shader || self.declared.enables(capability))
            && Need::of_capability(op, capability).is_none_or(|own| self.is_core(&own))
    }

    fn choose_capabilities(
        &self,
        needs: &[Need<'m>],
        kept: &BTreeMap<Capability, OpRef>,
    ) -> Result<BTreeMap<Capability, Need<'m>>, Error> {
        let mut needs: Vec<_> = needs
            .iter()
            .filter(|need| !need.capabilities().is_empty())
            .collect();
        // What leaves no choice comes first, and often settles the rest.
        narrowest_first(&mut needs, |need| need.capabilities().len());
        let (mut chosen, mut enabled) = (
            BTreeMap::new(),
            Vce::new(self.version).with_capabilities(kept.keys().copied()),
        );
        for need in needs {
            let own_need = |capability| Need::of_capability(need.op, capability);
            let allowed = need
                .capabilities()
                .iter()
                .copied()
                .filter(|&it| self.target.allows_capability(it));
            let possible = allowed
                .clone()
                .filter(|&it| own_need(it).is_none_or(|own| self.can_meet(&own)));
            for capability in possible
                .clone()
                .filter(|&it| self.declared.has_capability(it))
            {
                chosen.entry(capability).or_insert(*need);
                enabled.add_capability(capability);
            }
            let is_implied = |it| enabled.enables(it) && self.may_stay_implied(need.op, it);
            if need
                .capabilities()
                .iter()
                .any(|&it| enabled.has_capability(it) || is_implied(it))
            {
                continue;
            }
            let cost = |&capability: &Capability| {
                let implied = Vce::new(self.version).with_capabilities([capability]);
                let dialects = [
                    Capability::Kernel,
                    Capability::Shader,
                    Capability::Addresses,
                ];
                let changes_dialect = dialects
                    .iter()
                    .any(|&it| implied.enables(it) && !enabled.enables(it));
                let own = own_need(capability).filter(|own| !self.is_core(own));
                let extension = own.map(|own| {
                    own.extensions()
                        .iter()
                        .filter(|it| self.can_use_extension(it))
                });
                let extension = extension
                    .map(|names| names.map(|name| self.rank(name)).min().unwrap_or(u8::MAX));
                (
                    !enabled.enables(capability),
                    changes_dialect,
                    !self.declared.enables(capability),
                    extension,
                )
            };
            let Some(best) = possible.min_by_key(cost) else {
                return Err(self.refuse(&allowed.filter_map(own_need).next().unwrap_or(*need)));
            };
            chosen.insert(best, *need);
            enabled.add_capability(best);
        }
        for capability in chosen.keys().copied().collect::<Vec<_>>() {
            let others = chosen
                .keys()
                .chain(kept.keys())
                .copied()
                .filter(|&other| other != capability);
            if self.may_stay_implied(chosen[&capability].op, capability)
                && !self.declared.has_capability(capability)
                && Vce::new(self.version)
                    .with_capabilities(others)
                    .enables(capability)
            {
                chosen.remove(&capability);
            }
        }
        Ok(chosen)
    }

    fn choose_extensions(&self, needs: &[Need<'m>]) -> BTreeMap<&'static str, Need<'m>> {
        let mut needs: Vec<_> = needs
            .iter()
            .filter(|need| !need.extensions().is_empty() && !self.is_core(need))
            .collect();
        narrowest_first(&mut needs, |need| need.extensions().len());
        let mut chosen: BTreeMap<&str, Need> = BTreeMap::new();
        for need in needs {
            let possible = need
                .extensions()
                .iter()
                .copied()
                .filter(|name| self.can_use_extension(name));
            let best = possible
                .clone()
                .min_by_key(|name| (!chosen.contains_key(name), self.rank(name)));
            for name in
                possible.filter(|&name| Some(name) == best || self.declared.has_extension(name))
            {
                // The need that stays unmet longest as the version rises is the one to remember.
                let cause = chosen.entry(name).or_insert(*need);
                if cause
                    .version()
                    .is_some_and(|own| need.version().is_none_or(|other| own < other))
                {
                    *cause = *need;
                }
            }
        }
        chosen
    }

    /// What is declared comes first, and then what more vendors share.
    fn rank(&self, extension: &str) -> u8 {
        match extension.get(..8) {
            _ if self.declared.has_extension(extension) => 0,
            Some("SPV_KHR_") => 1,
            Some("SPV_EXT_") => 2,
            _ => 3,
        }
    }
}

fn misfit(op: OpRef, reason: impl Display) -> Error {
    op.error(Cause::Requirement {
        reason: reason.to_string(),
        op: format!("{op}"),
    })
}

/// Takes a pointer, since each closure would have a whole sort compiled for it.
fn narrowest_first(needs: &mut [&Need], choices: fn(&Need) -> usize) {
    needs.sort_by_key(|need| choices(need));
}
