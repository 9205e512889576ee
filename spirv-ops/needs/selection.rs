//! What to enable when a device is created.

use super::{Device, Enable, Feature, FeatureStruct, Need, Needs, Verdict};
use crate::analysis::vulkan;
use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec,
    vec::Vec,
};

/// The extensions and the features for a `VkDeviceCreateInfo`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Selection {
    /// With those that bring the features, and all that they depend on.
    pub extensions: BTreeSet<&'static str>,
    /// [`Self::structs`] puts them in their structs.
    pub features: BTreeSet<Feature>,
}

impl Selection {
    /// The structs to chain, each with the value of every feature in it.
    pub fn structs(&self) -> Vec<(&'static FeatureStruct, Vec<bool>)> {
        // A version's struct may not be chained beside those that it repeats, so it is only taken
        // for a feature that has no other.
        let taken: BTreeSet<_> = self.features.iter().map(|it| it.structure().name).collect();
        let mut structs = BTreeMap::new();
        for feature in &self.features {
            let place = feature
                .places()
                .filter(|it| taken.contains(it.0.name))
                .last();
            if let Some((owner, place)) = place {
                let (_, members) = structs
                    .entry(owner.name)
                    .or_insert((owner, vec![false; owner.members]));
                members[place] = true;
            }
        }
        structs.into_values().collect()
    }
}

impl Device {
    /// No more than it takes to meet the needs.
    ///
    /// # Errors
    ///
    /// The needs that nothing on this device enables. Properties and limits need no enabling, so
    /// they are not among them: [`Self::meets`] judges those.
    pub fn select<'n>(&self, needs: &'n Needs) -> Result<Selection, Vec<&'n Need>> {
        let mut needs: Vec<_> = needs.iter().filter(|it| it.is_known).collect();
        // What has no alternative may meet other needs too.
        needs.sort_by_key(|it| it.any_of.len());
        let mut selection = Selection::default();
        let mut lacking = Vec::new();
        for need in needs {
            let mut offered = need
                .any_of
                .iter()
                .copied()
                .filter(|&it| self.has(it) == Verdict::Met);
            if offered.clone().any(|it| self.is_enabled(it, &selection)) {
                continue;
            }
            match offered.next() {
                Some(enable) => self.enable(enable, &mut selection),
                None if need
                    .any_of
                    .iter()
                    .any(|it| matches!(it, Enable::Property(..))) => {}
                None => lacking.push(need),
            }
        }
        if lacking.is_empty() {
            Ok(selection)
        } else {
            Err(lacking)
        }
    }

    /// Adds something that the device has to a selection, with the extensions that it takes.
    pub fn enable(&self, enable: Enable, selection: &mut Selection) {
        let extension = match enable {
            Enable::Extension(name) => Some(name),
            Enable::Feature(feature) if !self.is_unrestricted(feature) => {
                selection.features.insert(feature);
                let structure = feature.structure();
                self.extension_for(structure)
                    .filter(|_| !self.is_core(structure))
            }
            _ => None,
        };
        if let Some(name) = extension {
            selection.extensions.insert(name);
            selection
                .extensions
                .extend(vulkan::dependencies(name, self.version));
        }
    }

    fn is_enabled(&self, enable: Enable, selection: &Selection) -> bool {
        match enable {
            Enable::Extension(name) => selection.extensions.contains(name),
            Enable::Feature(feature) => selection.features.contains(&feature),
            _ => true,
        }
    }
}
