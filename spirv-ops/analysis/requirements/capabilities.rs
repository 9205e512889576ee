//! Choosing the capabilities of a triple.

use super::{
    declared::need_of_capability,
    need::Need,
    vce::Vce,
    versions::{Source, Versions, narrowest_first},
};
use crate::{Error, OpRef, spec::Capability};
use alloc::{collections::BTreeMap, vec::Vec};

/// Enabling one of these changes which rules hold for the whole module.
const DIALECTS: [Capability; 4] = [
    Capability::Kernel,
    Capability::Shader,
    Capability::Addresses,
    Capability::VulkanMemoryModel,
];

/// Why one capability is worse than another that meets the same need, by weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    is_not_enabled: bool,
    changes_dialect: bool,
    is_not_declared: bool,
    is_fallback: bool,
    source: Source,
}

struct Choice<'a, 'm> {
    versions: &'a Versions<'a, 'm>,
    chosen: BTreeMap<Capability, Need<'m>>,
    /// What is chosen or kept.
    enabled: Vce,
}

/// The capabilities that meet the needs beside those that are kept anyway, each with its cause.
pub(super) fn choose<'m>(
    versions: &Versions<'_, 'm>,
    needs: &[Need<'m>],
    kept: &[Capability],
) -> Result<BTreeMap<Capability, Need<'m>>, Error> {
    let mut choice = Choice {
        versions,
        chosen: BTreeMap::new(),
        enabled: closure(versions, kept.iter().copied()),
    };
    let mut needs: Vec<_> = needs
        .iter()
        .filter(|need| !need.capabilities().is_empty())
        .collect();
    narrowest_first(&mut needs, |need| need.capabilities().len());
    for need in needs {
        choice.meet(need)?;
    }
    choice.drop_implied(kept);
    Ok(choice.chosen)
}

fn closure(versions: &Versions, capabilities: impl IntoIterator<Item = Capability>) -> Vce {
    Vce::new(versions.version).with_capabilities(capabilities)
}

impl<'m> Choice<'_, 'm> {
    fn own_need(&self, op: OpRef<'m>, capability: Capability) -> Option<Need<'m>> {
        need_of_capability(op, capability, self.versions.target.environment)
    }

    fn take(&mut self, capability: Capability, need: &Need<'m>) {
        self.chosen.entry(capability).or_insert(*need);
        self.enabled.add_capability(capability);
    }

    fn meet(&mut self, need: &Need<'m>) -> Result<(), Error> {
        let versions = self.versions;
        let alternatives = need.capabilities().iter().copied();
        let allowed = alternatives
            .clone()
            .filter(|&it| versions.target.allows_capability(it));
        let is_possible = |&it: &Capability| {
            self.own_need(need.op, it)
                .is_none_or(|own| versions.can_meet(&own))
        };
        let possible: Vec<_> = allowed.clone().filter(is_possible).collect();
        for &capability in &possible {
            if versions.declared.has_capability(capability) {
                self.take(capability, need);
            }
        }
        let is_there = |it| {
            self.enabled.has_capability(it)
                || self.enabled.enables(it) && self.may_stay_implied(need.op, it)
        };
        if alternatives.clone().any(is_there) {
            return Ok(());
        }
        match possible.into_iter().min_by_key(|&it| self.cost(need, it)) {
            Some(best) => self.take(best, need),
            // What implies it was allowed, and that is enough.
            None if need.is_met_by(&self.enabled) => {}
            None => {
                let own = allowed.filter_map(|it| self.own_need(need.op, it)).next();
                return Err(versions.refuse(&own.unwrap_or(*need)));
            }
        }
        Ok(())
    }

    fn cost(&self, need: &Need<'m>, capability: Capability) -> Cost {
        let implied = closure(self.versions, [capability]);
        let own = self.own_need(need.op, capability);
        Cost {
            is_not_enabled: !self.enabled.enables(capability),
            changes_dialect: DIALECTS
                .iter()
                .any(|&it| implied.enables(it) && !self.enabled.enables(it)),
            is_not_declared: !self.versions.declared.enables(capability),
            is_fallback: need
                .stated
                .is_some_and(|it| it.is_fallback_capability(capability)),
            source: own.map_or(Source::Core, |own| self.versions.source(&own)),
        }
    }

    /// Not if declaring it is how the module comes by its extension. And Khronos revises what
    /// implies `Shader` and `Int64`, so that a consumer with another grammar would refuse a module
    /// that newly leaves them implied.
    fn may_stay_implied(&self, op: OpRef<'m>, capability: Capability) -> bool {
        let is_surely_implied = match capability {
            Capability::Shader => false,
            Capability::Int64 => self.enabled.enables(Capability::Int64Atomics),
            _ => true,
        };
        let own = self.own_need(op, capability);
        (is_surely_implied || self.versions.declared.enables(capability))
            && own.is_none_or(|own| self.versions.is_core(&own))
    }

    fn drop_implied(&mut self, kept: &[Capability]) {
        for (capability, cause) in self.chosen.clone() {
            let others = self
                .chosen
                .keys()
                .chain(kept)
                .filter(|&&it| it != capability);
            if self.may_stay_implied(cause.op, capability)
                && !self.versions.declared.has_capability(capability)
                && closure(self.versions, others.copied()).enables(capability)
            {
                self.chosen.remove(&capability);
            }
        }
    }
}
