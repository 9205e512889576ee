//! Which sets, kinds, ops and enumerants came, went, or changed their names or numbers.

use super::{
    changes::{Changes, Effect, Subject},
    signature,
};
use crate::{
    compatibility::{
        Plan,
        items::{Group, Item},
    },
    model::Kind,
};

pub(super) fn add_group(changes: &mut Changes, group: &Group) {
    whole_group(changes, group, "added", Effect::Compatible);
}

fn whole_group(changes: &mut Changes, group: &Group, change: &str, effect: Effect) {
    let names: Vec<_> = group.items.iter().map(|item| item.name).collect();
    let detail = format!("with {}", names.join(", "));
    changes.note(&Subject::group(group), change, effect, &detail);
}

/// `new` is the same set or kind as `old`, if the new grammar has it.
pub(super) fn compare(changes: &mut Changes, plan: &Plan, old: &Group, new: Option<&Group>) {
    let Some(new) = new else {
        return whole_group(changes, old, "removed", Effect::KeptName);
    };
    compare_heads(changes, old, new);
    for item in &old.items {
        match new.namesake(item) {
            Some(successor) => {
                compare_names(changes, plan, item, new, successor);
                signature::compare(changes, plan, (old, item), (new, successor));
            }
            None => remove(changes, old, item, new.numbered(item.number)),
        }
    }
    for item in new.items.iter().filter(|it| old.namesake(it).is_none()) {
        let subject = Subject::item(new, item);
        let detail = format!("{} {}", number_word(new), item.number);
        changes.note(&subject, "added", Effect::Compatible, &detail);
    }
}

/// Of what earlier updates kept, which `old` lacks, that whose number `new` gives to another.
pub(super) fn lose_kept(changes: &mut Changes, kept: &Group, old: &[Group], new: &[Group]) {
    let Some(new) = kept.among(new) else {
        return;
    };
    let old = kept.among(old);
    for item in &kept.items {
        if old.is_none_or(|old| old.namesake(item).is_none())
            && new.successor(kept.model, item).is_none()
            && let Some(heir) = new.numbered(item.number)
        {
            remove(changes, kept, item, Some(heir));
        }
    }
}

fn number_word(group: &Group) -> &'static str {
    group.kind.map_or("opcode", |_| "value")
}

fn describe_kind(kind: &Kind) -> &'static str {
    match (kind.is_mask, kind.has_parameters()) {
        (false, false) => "a plain enum",
        (false, true) => "an enum with parameters",
        (true, false) => "a plain mask",
        (true, true) => "a mask with parameters",
    }
}

fn compare_heads(changes: &mut Changes, old: &Group, new: &Group) {
    let subject = Subject::group(new);
    let Some((old_kind, new_kind)) = old.kind.zip(new.kind) else {
        let before = &old.set.module;
        let after = &new.set.module;
        if before != after {
            let advice = format!("Write {after} for {before}, in paths and in method names.");
            let detail = format!("module {before} becomes {after}");
            changes.changed(&subject, Effect::Breaking(advice), &detail);
        }
        return;
    };
    let before = describe_kind(old_kind);
    let after = describe_kind(new_kind);
    if before != after {
        let advice = match (old_kind.has_parameters(), new_kind.has_parameters()) {
            (false, true) => "Its values are no longer Copy: compare and match their kind().",
            (true, false) => "Compare and match its values themselves, not their kind().",
            _ => "Check each place that combines or tests its values.",
        };
        let detail = format!("{before} becomes {after}, so its Rust type changes");
        changes.changed(&subject, Effect::Breaking(advice.into()), &detail);
    }
}

/// `heir` has the item's number now.
fn remove(changes: &mut Changes, group: &Group, item: &Item, heir: Option<&Item>) {
    let mut detail = format!("{} {}", number_word(group), item.number);
    let mut effect = Effect::KeptName;
    if let Some(heir) = heir {
        detail += &format!(" now belongs to {}, whose operands differ", heir.name);
        effect = Effect::Breaking("Stop using it, and build again the modules that do.".into());
    }
    changes.note(&Subject::item(group, item), "removed", effect, &detail);
}

fn compare_names(changes: &mut Changes, plan: &Plan, old: &Item, group: &Group, new: &Item) {
    let subject = Subject::successor(group, old, new);
    let is_lost = |name: &str| {
        let mut kept = plan.aliases.iter();
        kept.any(|(owner, alias)| *owner == subject.name && alias == name)
    };
    if old.name != new.name {
        let printed = format!(
            "Assembly and name() say {}; dialect text is as before.",
            new.name
        );
        if is_lost(old.name) {
            let detail = format!("was {}, which is no alias", old.name);
            changes.note(&subject, "renamed", Effect::KeptName, &detail);
            let detail = format!("was printed as {}", old.name);
            changes.changed(&subject, Effect::Output(printed), &detail);
        } else {
            let detail = format!("was {}, which is now an alias", old.name);
            changes.note(&subject, "renamed", Effect::Output(printed), &detail);
        }
    }
    for alias in old.aliases.iter().filter(|alias| is_lost(alias)) {
        let detail = format!("loses the alias {alias}");
        changes.changed(&subject, Effect::KeptName, &detail);
    }
    for name in old.names() {
        if let Some(now) = group.named(name).filter(|now| now.number != old.number) {
            let detail = format!(
                "the {} of {name} goes from {} to {}",
                number_word(group),
                old.number,
                now.number
            );
            let advice = "Build again the modules that use it, and replace the number in code.";
            changes.changed(&subject, Effect::Breaking(advice.into()), &detail);
        }
    }
    for alias in new.aliases {
        if old.names().all(|name| name != alias) && !is_lost(alias) {
            let detail = format!("gains the alias {alias}");
            changes.changed(&subject, Effect::Compatible, &detail);
        }
    }
}
