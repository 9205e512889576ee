//! Choosing the version and the extensions of a triple.

use super::{
    declared::{first_version, need_of_extension},
    need::{Demand, Need},
    tables::Extension,
    target::Target,
    vce::Vce,
};
use crate::{Error, OpRef, diagnostic::Cause, spec::Version};
use alloc::{collections::BTreeMap, string::ToString, vec::Vec};
use core::fmt::Display;

/// The version so far, within its bounds.
pub(super) struct Versions<'a, 'm> {
    pub target: &'a Target,
    pub declared: &'a Vce,
    pub version: Version,
    /// The need that rules out the most versions from below.
    pub cause: Option<Need<'m>>,
    /// The highest version possible, and the need that sets it if the target does not.
    ceiling: Version,
    ceiling_cause: Option<Need<'m>>,
}

/// How a capability or an enumerant is come by, from the best way to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Core,
    DeclaredExtension,
    KhronosExtension,
    SharedExtension,
    VendorExtension,
    FallbackExtension,
    LaterVersion,
    LegacyExtension,
}

impl<'a, 'm> Versions<'a, 'm> {
    pub fn new(target: &'a Target, declared: &'a Vce, needs: &[Need<'m>]) -> Result<Self, Error> {
        let highest = target
            .highest_version()
            .unwrap_or(Version::NEWEST.max(declared.version()));
        let version = if target.lowest_version {
            Version::new(1, 0)
        } else {
            declared.version().min(highest)
        };
        let limiting = needs
            .iter()
            .filter(|need| need.last_version().is_some_and(|last| last < highest));
        let ceiling_cause = limiting.min_by_key(|need| need.last_version()).copied();
        let ceiling = ceiling_cause
            .and_then(|need| need.last_version())
            .unwrap_or(highest);
        if let Some(need) = ceiling_cause.filter(|_| ceiling < version) {
            return Err(misfit(
                need.op,
                format_args!("{need}, and the module is {version}"),
            ));
        }
        Ok(Self {
            target,
            declared,
            version,
            cause: None,
            ceiling,
            ceiling_cause,
        })
    }

    pub fn is_core(&self, need: &Need) -> bool {
        need.version()
            .is_some_and(|version| version <= self.version)
    }

    fn usable_extensions(&self, need: &Need) -> impl Iterator<Item = &'static str> + Clone {
        need.extensions().iter().copied().filter(|name| {
            let version = first_version(name, self.declared);
            self.target.allows_extension(name) && version.is_none_or(|it| it <= self.ceiling)
        })
    }

    pub fn can_meet(&self, need: &Need) -> bool {
        need.version()
            .is_some_and(|version| version <= self.ceiling)
            || self.usable_extensions(need).next().is_some()
    }

    /// The best way to meet a need for a version or an extension.
    pub fn source(&self, need: &Need) -> Source {
        if self.is_core(need) {
            return Source::Core;
        }
        let extensions = self.usable_extensions(need);
        extensions
            .map(|name| self.rank(need, name))
            .min()
            .unwrap_or(Source::LaterVersion)
    }

    fn rank(&self, need: &Need, name: &str) -> Source {
        let extension = Extension::facts(name);
        match name.get(..8) {
            _ if self.declared.has_extension(name) => Source::DeclaredExtension,
            _ if need.stated.is_some_and(|it| it.is_fallback_extension(name)) => {
                Source::FallbackExtension
            }
            _ if extension.legacy && !self.target.lowest_version => Source::LegacyExtension,
            Some("SPV_KHR_") => Source::KhronosExtension,
            Some("SPV_EXT_") => Source::SharedExtension,
            _ => Source::VendorExtension,
        }
    }

    /// Raises the version for the needs that no extension can meet.
    pub fn raise_for(&mut self, needs: &[Need<'m>]) -> Result<(), Error> {
        for need in needs {
            if !matches!(need.demand, Demand::Since(..) | Demand::Beyond(..)) {
                continue;
            }
            if !self.can_meet(need) {
                return Err(self.refuse(need));
            }
            if let Some(version) = need.version()
                && self.usable_extensions(need).next().is_none()
            {
                self.version = self.version.max(version);
                if self.cause.and_then(|cause| cause.version()) < Some(version) {
                    self.cause = Some(*need);
                }
            }
        }
        Ok(())
    }

    /// The error for a need that cannot be met.
    pub fn refuse(&self, need: &Need) -> Error {
        let allowed = need
            .extensions()
            .iter()
            .filter(|name| self.target.allows_extension(name));
        let of_extensions = allowed.filter_map(|name| first_version(name, self.declared));
        let lowest = of_extensions.chain(need.version()).min();
        let is_in_target =
            lowest.is_some_and(|it| self.target.highest_version().is_none_or(|max| it <= max));
        let reason = match (self.ceiling_cause, lowest) {
            (Some(other), _) if is_in_target => alloc::format!(", but {other} (`{}`)", other.op),
            (_, Some(version)) if need.version() != lowest => {
                alloc::format!(", and so SPIR-V {version}, which the target does not allow")
            }
            _ if need.is_beyond_environment() => "".into(),
            _ => ", which the target does not allow".into(),
        };
        misfit(need.op, format_args!("{need}{reason}"))
    }

    /// The extensions for the needs that the version does not meet, each with its cause. The
    /// version rises to what they need themselves.
    pub fn choose_extensions(
        &mut self,
        needs: &[Need<'m>],
    ) -> Result<BTreeMap<&'static str, Need<'m>>, Error> {
        let mut open: Vec<_> = needs.iter().filter(|need| !self.is_core(need)).collect();
        narrowest_first(&mut open, |need| need.extensions().len());
        let mut chosen: BTreeMap<&str, Need> = BTreeMap::new();
        for need in open {
            let usable = self.usable_extensions(need);
            let best = usable
                .clone()
                .min_by_key(|name| (!chosen.contains_key(name), self.rank(need, name)));
            for name in
                usable.filter(|&name| Some(name) == best || self.declared.has_extension(name))
            {
                // The need that stays unmet longest as the version rises is the one to remember.
                let cause = chosen.entry(name).or_insert(*need);
                let lasts_longer = |own| need.version().is_none_or(|other| own < other);
                if cause.version().is_some_and(lasts_longer) {
                    *cause = *need;
                }
            }
        }
        let own_needs = chosen
            .iter()
            .filter_map(|(name, cause)| need_of_extension(cause.op, name, self.declared));
        self.raise_for(&own_needs.collect::<Vec<_>>())?;
        chosen.retain(|_, cause| !self.is_core(cause));
        Ok(chosen)
    }
}

pub(super) fn misfit(op: OpRef, reason: impl Display) -> Error {
    op.error(Cause::Requirement {
        reason: reason.to_string(),
        op: op.to_string(),
    })
}

/// What leaves no choice comes first, and often settles the rest. This takes a pointer, since each
/// closure would have a whole sort compiled for it.
pub(super) fn narrowest_first(needs: &mut [&Need], choices: fn(&Need) -> usize) {
    needs.sort_by_key(|need| choices(need));
}
