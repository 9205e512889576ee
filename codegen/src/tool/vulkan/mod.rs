//! `cargo codegen update --vulkan`: the facts of vk.xml that shaders need, as a definition file.

mod depends;
mod registry;
mod table;

use super::replace::{New, replace};
use crate::{
    checkout::Checkout,
    definitions::{self, Node, Value as Toml},
    emit::{self, Options},
    error::{Error, Result},
    files,
    model::Model,
};
use registry::Registry;
use serde_json::{Value, json};
use std::{collections::BTreeSet, fs, path::Path};
use table::Table;

const FILE: &str = "grammar/ops/vulkan/registry.toml";
/// Where vk.xml lies in a checkout of Vulkan-Docs or Vulkan-Headers, and in an installation.
const FOLDERS: [&str; 4] = ["", "xml", "registry", "share/vulkan/registry"];

pub(super) fn run(checkout: &Checkout, path: &Path) -> Result<Value> {
    let candidates = FOLDERS.map(|folder| path.join(folder).join("vk.xml"));
    let path = candidates
        .iter()
        .find(|it| it.is_file())
        .map_or(path, |it| it);
    let text = files::read(path)?;
    let xml = roxmltree::Document::parse(&text).map_err(|error| Error::in_file(path, error))?;
    let file = checkout.root.join(FILE);
    let old = Table::read(&file)?;
    let mut sources = checkout.sources()?;
    sources.definitions.retain(|it| it.file() != file);

    let mut named = BTreeSet::new();
    sources
        .definitions
        .iter()
        .for_each(|it| add_names(it, &mut named));
    let mut new = (Registry::new(&xml).and_then(|registry| registry.table(named)))
        .map_err(|message| Error::in_file(path, message))?;
    let unlisted = unlisted(&sources.model()?, &new);
    let is_current =
        release_in(&sources.grammar.name).is_some_and(|it| Some(it) <= release_in(&new.release));
    let is_absent = |name: &String| is_current || old.absent.contains(name);
    let not_known: BTreeSet<_>;
    (new.absent, not_known) = unlisted.into_iter().partition(is_absent);

    let text = new.text();
    let model = sources.with(definitions::parse(FILE, &text)?).model()?;
    emit::check(&model, &Options::default())?;
    let folder = file.parent().unwrap_or(&checkout.root);
    fs::create_dir_all(folder).map_err(|error| Error::in_file(folder, error))?;
    replace(&checkout.root.join("grammar"), &[(file, New::File(text))])?;
    Ok(json!({
        "file": FILE,
        "old_release": old.release,
        "release": new.release,
        "changes": new.changes_since(&old),
        "not_known": not_known,
    }))
}

/// The features, extensions and versions that the rows of the definitions ask for.
fn add_names<'n>(node: &'n Node, names: &mut BTreeSet<&'n str>) {
    let own = node.get("enabled_by").and_then(|it| it.list().ok());
    names.extend(own.into_iter().flatten().filter_map(|it| it.str().ok()));
    match &node.value {
        Toml::List(items) => items.iter().for_each(|it| add_names(it, names)),
        Toml::Table(entries) => entries.iter().for_each(|it| add_names(&it.1, names)),
        _ => {}
    }
}

/// The grammar's capabilities and extensions that the table has no way to enable.
fn unlisted(model: &Model, table: &Table) -> BTreeSet<String> {
    let is_listed = |name: &str| table.enabled_by.contains_key(name);
    let of_enumerants = model
        .kinds
        .iter()
        .flat_map(|kind| &kind.enumerants)
        .map(|it| &it.needs);
    let needs = model.ops().map(|op| &op.needs).chain(of_enumerants);
    let mut names: BTreeSet<_> = needs
        .flat_map(|it| &it.extensions)
        .filter(|it| !is_listed(it))
        .collect();
    for capability in model
        .core_kind("Capability")
        .into_iter()
        .flat_map(|it| &it.enumerants)
    {
        let extensions = &capability.needs.extensions;
        if !capability.names().any(is_listed) {
            names.insert(&capability.name);
        } else if !extensions.iter().any(|it| is_listed(it)) {
            // vk.xml leaves out the extensions of a few provisional capabilities.
            names.retain(|name| !extensions.contains(name));
        }
    }
    names.into_iter().cloned().collect()
}

/// The numbers of a release such as `1.4.341`, anywhere in the text.
fn release_in(text: &str) -> Option<[u32; 3]> {
    text.split_whitespace().find_map(|word| {
        let mut numbers = word.split('.').map(|it| it.parse().ok());
        Some([numbers.next()??, numbers.next()??, numbers.next()??])
    })
}
