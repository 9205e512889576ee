//! `cargo codegen diff`: what changed between two grammars, and what that means for the library's callers.

use super::hints::{self, Hint};
use crate::{
    checkout::{self, Checkout},
    definitions::{self, Node},
    emit::rust::describe_needs,
    error::Result,
    keep::{
        self, Dropped, Kept,
        items::{self, Group, Item},
    },
    khronos::{self, kind_name},
    model::{Count, Defines, Kind, Model, Operand, OperandKind, Role},
    resolve::role_name,
};
use serde_json::{Value, json};
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Compatible,
    /// It would break callers, but `update` writes a definition that keeps the old name.
    Kept,
    Breaking,
}

pub(super) fn run(checkout: &Checkout, old: &Path, new: &Path) -> Result<Value> {
    let own = checkout::relaxed(&written_definitions(checkout)?);
    let side = |path: &Path| -> Result<_> {
        let folder = khronos::locate(path)?;
        let files = [own.clone(), definitions::load(&folder, true)?].concat();
        Ok((folder, files))
    };
    let (old, new) = (side(old)?, side(new)?);
    compare((&old.0, &old.1), (&new.0, &new.1))
}

/// The project's definitions, less those that `update` wrote: they would hide what Khronos did.
pub(super) fn written_definitions(checkout: &Checkout) -> Result<Vec<Node>> {
    let mut files = checkout.definitions()?;
    files.retain(|file| !file.is_from(&checkout.root.join(keep::FILE)));
    Ok(files)
}

/// Each side is a folder of JSON and its definitions.
pub(super) fn compare(before: (&Path, &[Node]), after: (&Path, &[Node])) -> Result<Value> {
    let old = checkout::load(before.0, before.1)?;
    // With the old names in place, definitions reach both sides alike.
    let kept = keep::plan(&old, after.0, after.1, Dropped::LetGo)?;
    let new = checkout::load(after.0, &[after.1, &[kept.definitions(true)?]].concat())?;

    let mut diff = Diff {
        kept,
        changes: Vec::new(),
        hints: Vec::new(),
    };
    let (old_groups, new_groups) = (items::groups(&old), items::groups(&new));
    for group in &old_groups {
        match group.among(&new_groups) {
            Some(now) => diff.group(group, now),
            None => diff.whole_group(group, "removed", Effect::Kept),
        }
    }
    for group in new_groups
        .iter()
        .filter(|group| group.among(&old_groups).is_none())
    {
        diff.whole_group(group, "added", Effect::Compatible);
        if group.kind.is_none() {
            diff.hint(&group.set.file, vec![hints::of_set(group.set)]);
        }
        group
            .items
            .iter()
            .for_each(|item| diff.hint(&group.qualify(item.name), hints::of_item(item)));
    }

    let count = |key: &str, value: &str| {
        diff.changes
            .iter()
            .filter(|change| change[key] == value)
            .count()
    };
    let counts: Value = (["added", "removed", "renamed", "changed"]
        .map(|it| (it, count("change", it)))
        .into_iter())
    .chain(["breaking", "kept", "compatible"].map(|it| (it, count("effect", it))))
    .collect();
    Ok(json!({
        "old": summary(before.0, &old),
        "new": summary(after.0, &new),
        "counts": counts,
        "changes": diff.changes,
        "hints": diff.hints,
    }))
}

fn summary(folder: &Path, model: &Model) -> Value {
    json!({
        "path": folder.display().to_string(),
        "core_ops": model.sets[0].ops.len(),
        "extended_sets": model.sets.len() - 1,
        "extended_ops": model.ops().filter(|op| op.set != 0).count(),
        "enumerants": model.kinds.iter().map(|kind| kind.enumerants.len()).sum::<usize>(),
    })
}

struct Diff {
    kept: Kept,
    changes: Vec<Value>,
    hints: Vec<Value>,
}

/// What a change is about: `op`, `enumerant`, `kind` or `set`, and its name.
type Subject = (&'static str, String);

fn subject(group: &Group, item: &Item) -> Subject {
    (
        if group.kind.is_some() {
            "enumerant"
        } else {
            "op"
        },
        group.qualify(item.name),
    )
}

fn group_subject(group: &Group) -> Subject {
    group.kind.map_or(("set", group.set.file.clone()), |kind| {
        ("kind", group.set.qualify(&kind.name))
    })
}

fn number_word(group: &Group) -> &'static str {
    if group.kind.is_some() {
        "value"
    } else {
        "opcode"
    }
}

impl Diff {
    fn note(&mut self, (what, name): &Subject, change: &str, effect: Effect, detail: String) {
        let effect = match effect {
            Effect::Compatible => "compatible",
            Effect::Kept => "kept",
            Effect::Breaking => "breaking",
        };
        self.changes.push(json!({ "what": what, "name": name, "change": change, "effect": effect, "detail": detail }));
    }

    fn hint(&mut self, name: &str, hints: Vec<Hint>) {
        self.hints.extend(
            hints
                .iter()
                .map(|hint| json!({ "name": name, "hint": hint.text, "covered": hint.is_covered })),
        );
    }

    fn whole_group(&mut self, group: &Group, change: &str, effect: Effect) {
        let names: Vec<_> = group.items.iter().map(|item| item.name).collect();
        self.note(
            &group_subject(group),
            change,
            effect,
            format!("with {}", names.join(", ")),
        );
    }

    fn group(&mut self, old: &Group, new: &Group) {
        let own = group_subject(new);
        if let Some((before, after)) = old.kind.map(describe_kind).zip(new.kind.map(describe_kind))
            && before != after
        {
            self.note(
                &own,
                "changed",
                Effect::Breaking,
                format!("{before} becomes {after}, so its Rust type changes"),
            );
        }
        if old.kind.is_none() && old.set.module != new.set.module {
            let detail = format!("module {} becomes {}", old.set.module, new.set.module);
            self.note(&own, "changed", Effect::Breaking, detail);
        }
        let word = number_word(old);
        for item in &old.items {
            let (gone, number) = (subject(old, item), item.number);
            match (
                item.names().find_map(|name| new.named(name)),
                new.numbered(number),
            ) {
                (Some(successor), _) => {
                    self.names(item, new, successor);
                    self.signature(old, item, new, successor);
                }
                (None, None) => {
                    self.note(&gone, "removed", Effect::Kept, format!("{word} {number}"))
                }
                (None, Some(other)) => {
                    let detail = format!(
                        "{word} {number} now belongs to {}, whose operands differ",
                        other.name
                    );
                    self.note(&gone, "removed", Effect::Breaking, detail);
                }
            }
        }
        for item in new
            .items
            .iter()
            .filter(|item| item.names().all(|name| old.named(name).is_none()))
        {
            self.note(
                &subject(new, item),
                "added",
                Effect::Compatible,
                format!("{word} {}", item.number),
            );
            self.hint(&new.qualify(item.name), hints::of_item(item));
        }
    }

    fn names(&mut self, old: &Item, group: &Group, new: &Item) {
        let own = subject(group, new);
        let lost: Vec<_> = self
            .kept
            .aliases
            .iter()
            .filter(|(owner, _)| *owner == own.1)
            .map(|(_, name)| name.clone())
            .collect();
        for name in old.names() {
            let is_lost = lost.iter().any(|lost| lost == name);
            match (name == old.name, is_lost) {
                (true, true) => self.note(
                    &own,
                    "renamed",
                    Effect::Kept,
                    format!("was {name}, which is no alias"),
                ),
                (false, true) => self.note(
                    &own,
                    "changed",
                    Effect::Kept,
                    format!("loses the alias {name}"),
                ),
                (true, false) if name != new.name => {
                    self.note(
                        &own,
                        "renamed",
                        Effect::Compatible,
                        format!("was {name}, which is now an alias"),
                    );
                }
                _ => {}
            }
            if let Some(now) = group.named(name).filter(|now| now.number != old.number) {
                let detail = format!(
                    "the {} of {name} goes from {} to {}",
                    number_word(group),
                    old.number,
                    now.number
                );
                self.note(&own, "changed", Effect::Breaking, detail);
            }
        }
        for alias in new
            .aliases
            .iter()
            .filter(|alias| old.names().all(|name| name != *alias) && !lost.contains(alias))
        {
            self.note(
                &own,
                "changed",
                Effect::Compatible,
                format!("gains the alias {alias}"),
            );
        }
        for [_, before, after] in self
            .kept
            .pins
            .extract_if(.., |[owner, ..]| *owner == own.1)
            .collect::<Vec<_>>()
        {
            self.note(
                &own,
                "changed",
                Effect::Kept,
                format!("operand {before} is renamed {after}"),
            );
        }
    }

    fn signature(&mut self, old_group: &Group, old: &Item, group: &Group, new: &Item) {
        let own = subject(group, new);
        let mut changed = |effect, detail| self.note(&own, "changed", effect, detail);
        if let Some((before, after)) = old
            .op
            .zip(new.op)
            .filter(|(before, after)| before.defines != after.defines)
        {
            changed(
                Effect::Breaking,
                format!(
                    "defined {}, now {}",
                    result(before.defines),
                    result(after.defines)
                ),
            );
        }
        let find = |operands: &[Operand], name: &str| {
            operands.iter().position(|operand| operand.name == name)
        };
        let mut places = Vec::new();
        for operand in old.operands {
            let (name, before) = (&operand.name, describe_operand(old_group.model, operand));
            let Some(at) = find(new.operands, name) else {
                changed(Effect::Breaking, format!("loses operand {name} ({before})"));
                continue;
            };
            places.push(at);
            let after = describe_operand(group.model, &new.operands[at]);
            if before != after {
                let is_role = matches!((operand.kind, new.operands[at].kind), (OperandKind::Id(a), OperandKind::Id(b)) if a != b);
                let what = if is_role { "role" } else { "kind" };
                changed(
                    Effect::Breaking,
                    format!("the {what} of operand {name} goes from {before} to {after}"),
                );
            }
        }
        if !places.is_sorted() {
            changed(Effect::Breaking, "its operands change order".into());
        }
        for (at, operand) in new
            .operands
            .iter()
            .enumerate()
            .filter(|(_, it)| find(old.operands, &it.name).is_none())
        {
            // Only an op's optional operands are not positional.
            let is_free = new.op.is_some()
                && operand.count == Count::Optional
                && places.iter().all(|&it| it < at);
            let detail = format!(
                "gains operand {} ({})",
                operand.name,
                describe_operand(group.model, operand)
            );
            changed(
                if is_free {
                    Effect::Compatible
                } else {
                    Effect::Breaking
                },
                detail,
            );
        }
        let needs = |item: &Item| {
            let mut needs = item.needs.clone();
            // A capability that was only renamed is the same need.
            for name in &mut needs.capabilities {
                if let Some(now) = group
                    .model
                    .core_kind("Capability")
                    .and_then(|kind| kind.enumerant(name))
                {
                    name.clone_from(&now.name);
                }
            }
            for names in [&mut needs.capabilities, &mut needs.extensions] {
                names.sort();
                names.dedup();
            }
            describe_needs(&needs)
                .trim_end_matches('.')
                .replace('`', "")
                .replace("In no", "no")
        };
        if old.needs != new.needs && needs(old) != needs(new) {
            changed(
                Effect::Compatible,
                format!("needed ({}), now ({})", needs(old), needs(new)),
            );
        }
    }
}

fn describe_kind(kind: &Kind) -> &'static str {
    match (kind.is_mask, kind.has_parameters()) {
        (false, false) => "a plain enum",
        (false, true) => "an enum with parameters",
        (true, false) => "a plain mask",
        (true, true) => "a mask with parameters",
    }
}

fn result(defines: Defines) -> &'static str {
    match defines {
        Defines::Nothing => "nothing",
        Defines::Value => "a value",
        Defines::Function => "a function",
        Defines::Type => "a type",
        Defines::Block => "a block",
        Defines::Id => "an id with no type",
    }
}

/// `optional type id`, `LiteralInteger`.
fn describe_operand(model: &Model, operand: &Operand) -> String {
    let id = |role: Role| format!("{} id", role_name(role));
    let kind = match (operand.kind, operand.second) {
        (OperandKind::Id(role), None) => id(role),
        (_, Some(OperandKind::Id(role))) | (OperandKind::Id(role), _) => {
            format!("{} of {}", kind_name(model, operand), id(role))
        }
        _ => kind_name(model, operand).to_owned(),
    };
    match operand.count {
        Count::One => kind,
        Count::Optional => format!("optional {kind}"),
        Count::Any => format!("repeated {kind}"),
    }
}
