//! What the definitions say differently of the ops, enumerants and sets that both sides have.

use super::{
    Finding,
    history::{Cause, History},
};
use crate::{
    compatibility::{self, items::groups},
    definitions::{Definitions, Node, Value, quoted},
    model::Model,
};
use std::collections::{BTreeMap, BTreeSet};

/// The keys that say what an entry is about.
const SELECTORS: [&str; 4] = ["names", "except", "kind", "file"];

/// How many names a finding spells out.
const NAMES: usize = 8;

/// Each key's values; those of a list one by one.
type Facts = BTreeMap<String, BTreeSet<String>>;

pub(super) fn changed(history: &History) -> Vec<Finding> {
    let step = history.steps().find(|step| step.has(Cause::Definition));
    let (Some(old), Some(step)) = (&history.old_model, step) else {
        return Vec::new();
    };
    if step.code[0] == step.code[1] {
        return Vec::new();
    }
    // What an update keeps is in the rows of the grammar.
    let kept = history.has(Cause::Grammar).then_some(compatibility::FILE);
    let is_wanted = |entry: &Node| kept.is_none_or(|kept| !entry.file().ends_with(kept));
    let mut subjects = BTreeMap::<_, Vec<_>>::new();
    for (name, [before, after]) in pairs(old, &history.new_model, &is_wanted) {
        let keys: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        for key in keys
            .into_iter()
            .filter(|&it| before.get(it) != after.get(it))
        {
            let detail = describe(key, [&before, &after]);
            subjects.entry(detail).or_default().push(name.clone());
        }
    }
    let finding = |(detail, names): (String, Vec<String>)| Finding {
        cause: Cause::Definition.name().into(),
        subject: list(&names),
        detail,
    };
    subjects.into_iter().map(finding).collect()
}

fn pairs(old: &Model, new: &Model, is_wanted: &dyn Fn(&Node) -> bool) -> Vec<(String, [Facts; 2])> {
    let of = |definitions| facts(definitions, is_wanted);
    let mut pairs = vec![("the top level".to_owned(), [old, new].map(tables))];
    let old_groups = groups(old);
    for group in groups(new) {
        let Some(old_group) = group.among(&old_groups) else {
            continue;
        };
        if group.kind.is_none() {
            let sides = [old_group.set, group.set].map(|set| of(&set.definitions));
            pairs.push((group.set.file.clone(), sides));
        }
        for item in &group.items {
            let Some(old_item) = old_group.namesake(item) else {
                continue;
            };
            let sides = [old_item, item].map(|item| {
                let mut facts = of(item.definitions);
                if item.op.is_some_and(|op| op.is_foreign) {
                    facts.insert("seen".into(), ["false".into()].into());
                }
                facts
            });
            pairs.push((group.qualify(item.name), sides));
        }
    }
    pairs
}

fn facts(definitions: &Definitions, is_wanted: &dyn Fn(&Node) -> bool) -> Facts {
    let mut facts = Facts::new();
    let entries = definitions.by_pattern.iter().chain(&definitions.by_name);
    for entry in entries.filter(|entry| is_wanted(entry)) {
        let rows = entry.table().into_iter().flatten();
        for (key, node) in rows.filter(|(key, _)| !SELECTORS.contains(&key.as_str())) {
            add(&mut facts, key, node);
        }
    }
    facts
}

fn tables(model: &Model) -> Facts {
    let mut facts = Facts::new();
    for (key, node) in &model.tables {
        add(&mut facts, key, node);
    }
    facts
}

fn add(facts: &mut Facts, key: &str, node: &Node) {
    let values = node.list().unwrap_or(std::slice::from_ref(node));
    let own = facts.entry(key.into()).or_default();
    own.extend(values.iter().map(spell));
}

/// The value as TOML.
fn spell(node: &Node) -> String {
    match &node.value {
        Value::Bool(value) => value.to_string(),
        Value::Integer(value) => value.to_string(),
        Value::String(value) => quoted(value),
        Value::List(items) => {
            let items: Vec<_> = items.iter().map(spell).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Table(rows) => {
            let rows = rows
                .iter()
                .map(|(key, it)| format!("{key} = {}", spell(it)));
            format!("{{ {} }}", rows.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Such as `types loses "result: ints" and gains "result: int"`.
fn describe(key: &str, sides: [&Facts; 2]) -> String {
    let [before, after] = sides.map(|facts| facts.get(key).cloned().unwrap_or_default());
    let mut parts = Vec::new();
    for (verb, values) in [("loses", &before - &after), ("gains", &after - &before)] {
        if !values.is_empty() {
            parts.push(format!("{verb} {}", list(&Vec::from_iter(values))));
        }
    }
    if parts.is_empty() {
        parts.push("gains or loses an empty list".into());
    }
    format!("{key} {}", parts.join(" and "))
}

fn list(names: &[String]) -> String {
    match names.split_at_checked(NAMES) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
