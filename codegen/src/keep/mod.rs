//! Works out the definitions that keep an old grammar's names alive in a new one.

mod declared;
pub(crate) mod items;
mod named;

pub(crate) use declared::{Declared, Table, declared};

use crate::{
    checkout,
    definitions::{self, Node},
    error::Result,
    model::Model,
};
use declared::{list, quoted};
use items::{Group, Item};
use std::path::Path;

/// The definition file that `cargo codegen update` writes, from the root of the checkout.
pub(crate) const FILE: &str = "grammar/ops/kept.toml";

/// What to do with an op or an enumerant that the new grammar has under no name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dropped<'a> {
    Declare,
    /// Declares only what the Rust source in this folder names, and what that needs in turn.
    DeclareFor(&'a Path),
    LetGo,
}

/// Definitions, and what they do. Each row starts with the [`Group::qualify`] of the new name.
#[derive(Default)]
pub(crate) struct Kept {
    entries: Vec<String>,
    /// Names that only these definitions give.
    pub aliases: Vec<(String, String)>,
    /// Each operand's pinned name, and its name in the new grammar.
    pub pins: Vec<[String; 3]>,
}

/// What `files` need added to give the grammar in `folder` the names of `old`.
pub(crate) fn plan(old: &Model, folder: &Path, files: &[Node], dropped: Dropped) -> Result<Kept> {
    let (mut kept, mut files) = (Kept::default(), checkout::relaxed(files));
    let mut new = checkout::load(folder, &files)?;
    let named = if let Dropped::DeclareFor(source) = dropped {
        named::lacking(old, &new, source)?
    } else {
        Vec::new()
    };
    kept.keep_items(old, &new, |name| {
        dropped == Dropped::Declare || named.iter().any(|own| own == name)
    });
    if !kept.is_empty() {
        // Definitions that use the old names apply only now, and some of them pin operands.
        files.push(kept.definitions(true)?);
        new = checkout::load(folder, &files)?;
    }
    kept.pin_operands(old, &new);
    Ok(kept)
}

impl Kept {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The text of a definition file.
    pub fn text(&self) -> String {
        let notice =
            "# Names that Khronos dropped or changed. `cargo codegen update` rewrites this file.";
        format!("{notice}\n\nformat = 1\n\n{}\n", self.entries.join("\n\n"))
    }

    pub fn definitions(&self, lenient: bool) -> Result<Node> {
        definitions::parse("<kept names>", &self.text(), lenient)
    }

    /// `is_declared` is asked about the qualified name of each kind, op and enumerant that `new` lacks.
    fn keep_items(&mut self, old: &Model, new: &Model, is_declared: impl Fn(&str) -> bool) {
        let (old_groups, new_groups) = (items::groups(old), items::groups(new));
        let capabilities = old_groups
            .iter()
            .find(|it| it.kind.is_some_and(|kind| kind.name == "Capability"));
        let capability_now = |name: &String| {
            let successor = capabilities
                .and_then(|all| all.among(&new_groups)?.successor(old, all.named(name)?));
            successor.map_or(name.clone(), |successor| successor.name.to_owned())
        };
        for group in &old_groups {
            let now = group.among(&new_groups);
            if let (None, Some(kind)) = (now, group.kind)
                && is_declared(&group.set.qualify(&kind.name))
            {
                self.entries.push(declared::write_kind(group, kind.is_mask));
            }
            for item in &group.items {
                if let Some(now) = now
                    && let Some(successor) = now.successor(old, item)
                {
                    let lost: Vec<_> = item
                        .names()
                        .filter(|name| now.named(name).is_none())
                        .collect();
                    if !lost.is_empty() {
                        self.entries
                            .push(entry(now, successor, "aliases", &list(&lost)));
                        self.aliases.extend(
                            lost.iter()
                                .map(|&name| (now.qualify(successor.name), name.into())),
                        );
                    }
                } else if is_declared(&group.qualify(item.name))
                    && now.is_none_or(|now| now.numbered(item.number).is_none())
                {
                    let capabilities: Vec<_> =
                        item.needs.capabilities.iter().map(capability_now).collect();
                    self.entries
                        .push(declared::write_item(group, item, &capabilities));
                }
            }
        }
    }

    fn pin_operands(&mut self, old: &Model, new: &Model) {
        let new_groups = items::groups(new);
        for group in items::groups(old) {
            let Some(now) = group.among(&new_groups) else {
                continue;
            };
            for item in &group.items {
                let Some(successor) = now.named(item.name) else {
                    continue;
                };
                let renamed =
                    items::renamed_operands((old, item.operands), (new, successor.operands));
                let name = now.qualify(successor.name);
                // Where two items became one, the first names the operands.
                if renamed.is_empty() || self.pins.iter().any(|[owner, ..]| *owner == name) {
                    continue;
                }
                let pins: Vec<_> = renamed
                    .iter()
                    .map(|(old, new)| format!("{new} = {}", quoted(old)))
                    .collect();
                self.entries.push(entry(
                    now,
                    successor,
                    "operand_names",
                    &format!("{{ {} }}", pins.join(", ")),
                ));
                self.pins.extend(
                    renamed
                        .iter()
                        .map(|&(old, new)| [name.clone(), old.into(), new.into()]),
                );
            }
        }
    }
}

/// An entry that gives one op or enumerant one key.
fn entry(group: &Group, item: &Item, key: &str, value: &str) -> String {
    let (table, name) = match group.kind {
        Some(kind) => (
            format!(
                "[[enumerants]]\nkind = {}",
                quoted(&group.set.qualify(&kind.name))
            ),
            item.name.into(),
        ),
        None => ("[[ops]]".into(), group.qualify(item.name)),
    };
    format!("{table}\nnames = {}\n{key} = {value}", list(&[name]))
}
