//! Works out the definitions that keep an old grammar's names and output in a new one.

mod align;
mod entries;
pub(crate) mod items;
mod restore;

pub(crate) use restore::restore;

use crate::{
    definitions::quoted,
    definitions::{self, Node},
    error::Result,
    model::Model,
    sources::Sources,
};
use entries::list;
use items::{Group, Item, capability_name};

/// The definition file that `cargo codegen update` writes, from the root of the checkout.
pub(crate) const FILE: &str = "grammar/ops/kept.toml";

/// What to do with an op or an enumerant that the new grammar has under no name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dropped {
    Declare,
    LetGo,
}

/// An operand's name in the old grammar and in the new.
#[derive(Clone, PartialEq)]
pub(crate) struct Rename {
    /// The [`Group::qualify`] of the op's or the enumerant's new name.
    pub owner: String,
    pub old: String,
    /// Empty if the operand is gone.
    pub new: String,
}

/// An op or an enumerant whose operands can be aligned in more than one way.
pub(crate) struct Doubt {
    pub owner: String,
    pub place: String,
    pub candidates: Vec<Rename>,
}

impl Doubt {
    /// Whether the model still lacks one of the old names.
    pub fn is_open_in(&self, model: &Model) -> bool {
        let lacks_name = |item: &Item| {
            let has = |name: &String| item.operands.iter().any(|it| it.name == *name);
            !self.candidates.iter().all(|it| has(&it.old))
        };
        items::groups(model).iter().any(|group| {
            let mut items = group.items.iter();
            items.any(|item| group.qualify(item.name) == self.owner && lacks_name(item))
        })
    }

    pub fn question(&self) -> String {
        let describe = |it: &Rename| format!("{} became {}", it.old, it.new);
        let candidates: Vec<_> = self.candidates.iter().map(describe).collect();
        let candidates = candidates.join(", or ");
        format!("cannot tell whether operand {candidates}")
    }
}

/// Definitions, and what they do.
#[derive(Default)]
pub(crate) struct Plan {
    entries: Vec<String>,
    /// Names that only these definitions give, each after its owner as in [`Rename`].
    pub aliases: Vec<(String, String)>,
    /// The operands that keep their old name.
    pub renames: Vec<Rename>,
    pub doubts: Vec<Doubt>,
}

/// What `new` needs added to have the names of `old`. `answers` settle doubts about operands.
pub(crate) fn plan(
    old: &Model,
    new: &Sources,
    dropped: Dropped,
    answers: &[Rename],
) -> Result<Plan> {
    let mut plan = Plan::default();
    let sources = new.relaxed();
    let mut model = sources.model()?;
    plan.keep_items(old, &model, dropped);
    if !plan.is_empty() {
        // Definitions that use the old names apply only now, and some of them name operands.
        model = sources.with(plan.definitions()?.relaxed()).model()?;
    }
    let old_groups = items::groups(old);
    for group in items::groups(&model) {
        let Some(before) = group.among(&old_groups) else {
            continue;
        };
        for item in &group.items {
            if let Some(predecessor) = before.namesake(item) {
                plan.keep_details((before, predecessor), (&group, item), answers);
            }
        }
    }
    Ok(plan)
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The text of a definition file.
    pub fn text(&self) -> String {
        let notice =
            "# Names that Khronos dropped or changed. `cargo codegen update` rewrites this file.";
        format!("{notice}\n\nformat = 1\n\n{}\n", self.entries.join("\n\n"))
    }

    pub fn definitions(&self) -> Result<Node> {
        definitions::parse("<kept names>", &self.text())
    }

    fn keep_items(&mut self, old: &Model, new: &Model, dropped: Dropped) {
        let old_groups = items::groups(old);
        let new_groups = items::groups(new);
        for group in &old_groups {
            let now = group.among(&new_groups);
            if let (None, Some(kind), Dropped::Declare) = (now, group.kind, dropped) {
                self.entries
                    .push(entries::declare_kind(group, kind.is_mask));
            }
            for item in &group.items {
                if let Some(now) = now
                    && let Some(successor) = now.successor(old, item)
                {
                    self.keep_aliases(item, now, successor);
                } else if dropped == Dropped::Declare
                    && now.is_none_or(|now| now.numbered(item.number).is_none())
                {
                    let capabilities = capabilities_now(item, &old_groups, &new_groups);
                    let entry = entries::declare_item(group, item, &capabilities);
                    self.entries.push(entry);
                }
            }
        }
    }

    fn keep_aliases(&mut self, old: &Item, group: &Group, new: &Item) {
        let is_lost = |name: &&str| group.named(name).is_none();
        let lost: Vec<_> = old.names().filter(is_lost).collect();
        if lost.is_empty() {
            return;
        }
        let key = format!("aliases = {}", list(&lost));
        self.entries.push(entries::define(group, new, &[key]));
        for name in lost {
            self.aliases.push((group.qualify(new.name), name.into()));
        }
    }

    /// Keeps the item's accessors, its name in dialect text, and what deduction picks for it.
    fn keep_details(
        &mut self,
        (old_group, old): (&Group, &Item),
        (group, new): (&Group, &Item),
        answers: &[Rename],
    ) {
        let owner = group.qualify(new.name);
        let own_answers = answers.iter().filter(|answer| answer.owner == owner);
        let settled: Vec<_> = own_answers.map(|it| (&*it.old, &*it.new)).collect();
        let before = (old_group.model, old.operands);
        let alignment = align::align(before, (group.model, new.operands), &settled);
        let rename = |(old, new): &align::Pair| Rename {
            owner: owner.clone(),
            old: (*old).to_owned(),
            new: (*new).to_owned(),
        };
        self.renames.extend(alignment.renamed.iter().map(rename));
        if !alignment.doubtful.is_empty() {
            self.doubts.push(Doubt {
                owner: owner.clone(),
                place: new.place.to_owned(),
                candidates: alignment.doubtful.iter().map(rename).collect(),
            });
        }

        let mut keys = Vec::new();
        if !alignment.renamed.is_empty() {
            let pin = |(old, new): &align::Pair| format!("{new} = {}", quoted(old));
            let pins: Vec<_> = alignment.renamed.iter().map(pin).collect();
            keys.push(format!("operand_names = {{ {} }}", pins.join(", ")));
        }
        // A definition that names one already has the last word.
        let is_unnamed = new.dialect_name == new.name;
        if is_unnamed && new.aliases.iter().any(|alias| alias == old.dialect_name) {
            keys.push(format!("dialect_name = {}", quoted(old.dialect_name)));
        }
        let fallbacks = fallbacks(old, group.model, new);
        if !fallbacks.is_empty() {
            keys.push(format!("fallbacks = {}", list(&fallbacks)));
        }
        if !keys.is_empty() {
            self.entries.push(entries::define(group, new, &keys));
        }
    }
}

/// The capabilities of a dropped item, as the new grammar's JSON or a kept entry names them.
fn capabilities_now(item: &Item, old_groups: &[Group], new_groups: &[Group]) -> Vec<String> {
    let is_capability = |group: &&Group| group.kind.is_some_and(|kind| kind.name == "Capability");
    let Some(old) = old_groups.iter().find(is_capability) else {
        return Vec::new();
    };
    let new = old.among(new_groups);
    let mut names = Vec::new();
    for capability in item.needs.capabilities.iter().flat_map(|it| old.named(it)) {
        match new.and_then(|new| new.successor(old.model, capability)) {
            Some(successor) => names.push(successor.name.to_owned()),
            None if new.is_some_and(|new| new.numbered(capability.number).is_some()) => {}
            None => names.push(capability.name.to_owned()),
        }
    }
    names
}

/// The alternatives that `new` lists beside those which deduction picked from before.
fn fallbacks<'a>(old: &Item, model: &Model, new: &Item<'a>) -> Vec<&'a String> {
    let mut found = Vec::new();
    for (before, after) in [
        (&old.needs.capabilities, &new.needs.capabilities),
        (&old.needs.extensions, &new.needs.extensions),
    ] {
        if after.len() < 2 {
            continue;
        }
        let was_picked = |name: &&String| {
            let name = capability_name(model, name);
            let mut picked = before.iter().filter(|it| !old.needs.fallbacks.contains(it));
            picked.any(|it| capability_name(model, it) == name)
        };
        if after.iter().any(|name| was_picked(&name)) {
            found.extend(after.iter().filter(|name| !was_picked(name)));
        }
    }
    found.retain(|name| !new.needs.fallbacks.contains(name));
    found
}
