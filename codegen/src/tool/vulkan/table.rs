//! The definition file that is made from vk.xml.

use crate::{
    definitions::quoted,
    error::{Error, Result},
    files,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

const NOTICE: &str = "# What vk.xml says. `cargo codegen update --vulkan` rewrites this file, and docs/definitions.md has the keys.\n";
const SECTIONS: [&str; 3] = ["enabled_by", "structs", "dependencies"];
const LINE_WIDTH: usize = 100;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Table {
    pub release: String,
    /// The capabilities and extensions of SPIR-V that Vulkan does not have.
    pub absent: BTreeSet<String>,
    /// For each that it has, the alternatives.
    pub enabled_by: BTreeMap<String, Vec<String>>,
    pub structs: BTreeMap<String, FeatureStruct>,
    /// For a Vulkan extension, each other one that it needs, with the last version where it does.
    pub dependencies: BTreeMap<String, BTreeMap<String, String>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FeatureStruct {
    pub s_type: i32,
    /// How many features it has in all.
    pub members: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub extensions: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub aliases: BTreeSet<String>,
    /// The place of each that shaders may need.
    pub features: BTreeMap<String, usize>,
}

#[derive(Deserialize)]
struct File {
    vulkan: Table,
}

impl Table {
    /// An empty table, if there is no file.
    pub fn read(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let file = toml::from_str::<File>(&files::read(path)?);
        Ok(file
            .map_err(|error| Error::in_file(path, error.message()))?
            .vulkan)
    }

    /// An entry a line, so that a diff shows what changed.
    pub fn text(&self) -> String {
        let mut text = format!(
            "{NOTICE}\n[vulkan]\nrelease = {}\nabsent = [",
            quoted(&self.release)
        );
        let mut width = LINE_WIDTH;
        for name in self.absent.iter().map(|it| format!(" {},", quoted(it))) {
            if width + name.len() > LINE_WIDTH {
                text += "\n   ";
                width = 3;
            }
            width += name.len();
            text += &name;
        }
        text += "\n]\n";
        let all = json!(self);
        for section in SECTIONS {
            text += &format!("\n[vulkan.{section}]\n");
            text.extend(entries(&all[section]).map(|line| line + "\n"));
        }
        text
    }

    pub fn changes_since(&self, old: &Self) -> Vec<Value> {
        let [old, new] = [old, self].map(Self::by_name);
        let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
        let changed = names
            .into_iter()
            .filter(|&name| old.get(name) != new.get(name));
        let row = |name| {
            let change = match (old.get(name), new.get(name)) {
                (None, _) => "added",
                (_, None) => "removed",
                _ => "changed",
            };
            json!({ "change": change, "name": name, "old": old.get(name), "new": new.get(name) })
        };
        changed.map(row).collect()
    }

    fn by_name(&self) -> BTreeMap<String, String> {
        let all = json!(self);
        let listed = SECTIONS
            .iter()
            .filter_map(|&it| all[it].as_object())
            .flatten();
        let listed = listed.map(|(name, value)| (name.clone(), inline(value)));
        let absent = self
            .absent
            .iter()
            .map(|name| (name.clone(), "absent".into()));
        absent.chain(listed).collect()
    }
}

fn entries(table: &Value) -> impl Iterator<Item = String> {
    let entries = table.as_object().into_iter().flatten();
    entries.map(|(key, value)| {
        let is_bare = crate::names::is_word(key);
        format!(
            "{} = {}",
            if is_bare { key.clone() } else { quoted(key) },
            inline(value)
        )
    })
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", ")),
        Value::Object(_) => format!("{{ {} }}", Vec::from_iter(entries(value)).join(", ")),
        _ => value.to_string(),
    }
}
