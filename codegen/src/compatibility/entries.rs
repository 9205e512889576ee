//! The text of the definitions that keep names alive.

use super::items::{Group, Item};
use crate::{
    definitions::quoted,
    khronos::kind_name,
    model::{Defines, Operand},
};

pub(super) fn list(names: &[impl AsRef<str>]) -> String {
    let names: Vec<_> = names.iter().map(|name| quoted(name.as_ref())).collect();
    format!("[{}]", names.join(", "))
}

/// An entry that gives one op or enumerant these `key = value` lines.
pub(super) fn define(group: &Group, item: &Item, keys: &[String]) -> String {
    let head = match group.kind {
        Some(kind) => format!(
            "[[enumerants]]\nkind = {}\nnames = {}",
            quoted(&group.set.qualify(&kind.name)),
            list(&[item.name])
        ),
        None => format!("[[ops]]\nnames = {}", list(&[group.qualify(item.name)])),
    };
    format!("{head}\n{}", keys.join("\n"))
}

fn header(table: &str, group: &Group) -> Vec<String> {
    let mut lines = vec![format!("[[{table}]]")];
    if !group.set.file.is_empty() {
        lines.push(format!("set = {}", quoted(&group.set.file)));
    }
    if let Some(kind) = group.kind {
        lines.push(format!("kind = {}", quoted(&kind.name)));
    }
    lines
}

/// The entry that declares an enum or a mask, without its enumerants.
pub(super) fn declare_kind(group: &Group, is_mask: bool) -> String {
    let category = if is_mask { "BitEnum" } else { "ValueEnum" };
    let mut lines = header("keep_kinds", group);
    lines.push(format!("category = \"{category}\""));
    lines.join("\n")
}

/// The entry that declares an op or an enumerant, with its capabilities as the new JSON names them.
pub(super) fn declare_item(group: &Group, item: &Item, capabilities: &[String]) -> String {
    let [table, name, number, operands] = match item.op {
        Some(_) => ["keep_ops", "opname", "opcode", "operands"],
        None => ["keep_enumerants", "enumerant", "value", "parameters"],
    };
    let mut lines = header(table, group);
    lines.push(format!("{name} = {}", quoted(item.name)));
    lines.push(format!("{number} = {}", item.number));
    let mut rows = Vec::new();
    if let Some(op) = item.op.filter(|op| op.set == 0) {
        lines.push(format!("class = {}", quoted(&op.class)));
        if op.defines.has_result_type() {
            rows.push("kind = \"IdResultType\"".to_owned());
        }
        if op.defines != Defines::Nothing {
            rows.push("kind = \"IdResult\"".to_owned());
        }
    }
    rows.extend(item.operands.iter().map(|it| operand_row(group, it)));
    if !rows.is_empty() {
        lines.push(format!("{operands} = ["));
        lines.extend(rows.iter().map(|row| format!("    {{ {row} }},")));
        lines.push("]".into());
    }
    lines.push(match item.needs.version {
        Some((major, minor)) => format!("version = \"{major}.{minor}\""),
        None => "version = \"None\"".into(),
    });
    if let Some((major, minor)) = item.needs.last_version {
        lines.push(format!("lastVersion = \"{major}.{minor}\""));
    }
    for (key, names) in [
        ("aliases", item.aliases),
        ("capabilities", capabilities),
        ("extensions", &item.needs.extensions),
    ] {
        if !names.is_empty() {
            lines.push(format!("{key} = {}", list(names)));
        }
    }
    lines.join("\n")
}

fn operand_row(group: &Group, operand: &Operand) -> String {
    let kind = quoted(kind_name(group.model, operand));
    let row = format!("kind = {kind}, name = {}", quoted(&operand.name));
    match operand.count.quantifier() {
        "" => row,
        quantifier => format!("{row}, quantifier = \"{quantifier}\""),
    }
}
