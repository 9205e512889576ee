//! What an op or an enumerant needs: a version, capabilities and extensions.

use super::{
    schema::{self, Word},
    site::{Origin, Site},
};
use crate::{
    error::Result,
    model::{Enumerant, Model, Needs},
    spelling::suggestion,
};

pub(super) fn read(model: &Model, site: &Site, written: &schema::Needs) -> Result<Needs> {
    let words = |words: &[Word]| words.iter().map(|word| word.0.clone()).collect();
    let needs = Needs {
        version: match written.version {
            Some(version) => version.0,
            None => written.extensions.is_empty().then_some((1, 0)),
        },
        last_version: written.last_version.and_then(|version| version.0),
        capabilities: words(&written.capabilities),
        extensions: words(&written.extensions),
        fallbacks: Vec::new(),
    };
    if site.origin == Origin::Overlay {
        check_versions(model, site, &needs)?;
    }
    Ok(needs)
}

fn check_versions(model: &Model, site: &Site, needs: &Needs) -> Result<()> {
    for (major, minor) in needs.version.into_iter().chain(needs.last_version) {
        if !((1, 0)..=model.version).contains(&(major, minor)) {
            return Err(site.error(format!("the grammar has no SPIR-V {major}.{minor}")));
        }
    }
    if needs.last_version.is_some() && needs.last_version < needs.version {
        return Err(site.error("`lastVersion` is before `version`"));
    }
    Ok(())
}

/// Adds what an alias needs to what its op or enumerant does.
pub(super) fn merge(needs: &mut Needs, other: Needs) {
    let merge = |own: &mut Vec<String>, more: Vec<String>| {
        for name in more {
            if !own.contains(&name) {
                own.push(name);
            }
        }
    };
    merge(&mut needs.capabilities, other.capabilities);
    merge(&mut needs.extensions, other.extensions);
}

/// What to say if one of the capabilities is not in the grammar.
pub(super) fn unknown_capability(model: &Model, needs: &Needs) -> Option<String> {
    let kind = model.core_kind("Capability");
    let is_known = |name: &str| kind.is_some_and(|kind| kind.enumerant(name).is_some());
    let name = needs.capabilities.iter().find(|name| !is_known(name))?;
    let all = kind.iter().flat_map(|kind| &kind.enumerants);
    let advice = suggestion(name, &mut all.flat_map(Enumerant::names));
    Some(format!("unknown capability {name}{advice}"))
}
