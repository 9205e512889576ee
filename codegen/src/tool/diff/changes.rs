//! The rows of a diff.

use crate::compatibility::items::{Group, Item};
use serde_json::{Value, json};

/// What a change does to the library's callers.
pub(super) enum Effect {
    Compatible,
    /// It would break callers, but `update` keeps the old name.
    KeptName,
    /// It would change what callers get, but `update` keeps that as it was.
    KeptOutput,
    /// Callers compile, and get something else. This says what.
    Output(String),
    /// Callers must change. This says how.
    Breaking(String),
}

/// What a change is about.
pub(super) struct Subject {
    /// `op`, `enumerant`, `kind` or `set`.
    what: &'static str,
    pub name: String,
    /// Its name in the old grammar, if it is in that.
    old_name: String,
}

impl Subject {
    pub fn item(group: &Group, item: &Item) -> Self {
        Self {
            what: group.kind.map_or("op", |_| "enumerant"),
            name: group.qualify(item.name),
            old_name: group.qualify(item.name),
        }
    }

    /// The item `new`, which was `old`.
    pub fn successor(group: &Group, old: &Item, new: &Item) -> Self {
        Self {
            old_name: group.qualify(old.name),
            ..Self::item(group, new)
        }
    }

    pub fn group(group: &Group) -> Self {
        let name = match group.kind {
            Some(kind) => group.set.qualify(&kind.name),
            None => group.set.file.clone(),
        };
        Self {
            what: group.kind.map_or("set", |_| "kind"),
            old_name: name.clone(),
            name,
        }
    }
}

pub(super) struct Changes {
    /// Whether `update` can take the new grammar, and so keep anything. It takes no overlay.
    can_keep: bool,
    pub rows: Vec<Value>,
}

impl Changes {
    pub fn new(can_keep: bool) -> Self {
        Self {
            can_keep,
            rows: Vec::new(),
        }
    }

    /// `change` is `added`, `removed`, `renamed` or `changed`.
    pub fn note(&mut self, subject: &Subject, change: &str, effect: Effect, detail: &str) {
        let (effect, advice) = match effect {
            Effect::Compatible => ("compatible", None),
            Effect::KeptName | Effect::KeptOutput if self.can_keep => ("kept", None),
            Effect::KeptName => ("breaking", Some("Stop using the old name.".into())),
            Effect::KeptOutput => ("output", Some("Deduction may pick what is new.".into())),
            Effect::Output(advice) => ("output", Some(advice)),
            Effect::Breaking(advice) => ("breaking", Some(advice)),
        };
        self.rows.push(json!({
            "what": subject.what,
            "name": subject.name,
            "old_name": (change != "added").then_some(&subject.old_name),
            "change": change,
            "effect": effect,
            "detail": detail,
            "advice": advice,
        }));
    }

    pub fn changed(&mut self, subject: &Subject, effect: Effect, detail: &str) {
        self.note(subject, "changed", effect, detail);
    }

    pub fn counts(&self) -> Value {
        let mut counts = json!({});
        for (key, values) in [
            ("change", ["added", "removed", "renamed", "changed"]),
            ("effect", ["breaking", "output", "kept", "compatible"]),
        ] {
            for value in values {
                let rows = self.rows.iter().filter(|row| row[key] == value);
                counts[value] = rows.count().into();
            }
        }
        counts
    }
}
