//! The `keep_*` entries of the definition files. Each is an entry of the Khronos JSON, written in TOML.

use super::items::{Group, Item};
use crate::{
    definitions::{Node, Value},
    error::Result,
    khronos::kind_name,
    model::{Defines, Operand},
};
use serde_json::Value as Json;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Table {
    Ops,
    Kinds,
    Enumerants,
}

const SHARED_KEYS: &[&str] = &[
    "aliases",
    "version",
    "lastVersion",
    "capabilities",
    "extensions",
];

/// An op, a kind or an enumerant to add to a grammar that lacks it.
pub(crate) struct Declared<'a> {
    pub table: Table,
    /// As [`Set::file`](crate::model::Set::file).
    pub set: &'a str,
    pub json: Json,
    pub node: &'a Node,
}

pub(crate) fn declared(files: &[Node]) -> Result<Vec<Declared<'_>>> {
    let tables = [
        (
            Table::Ops,
            "keep_ops",
            [
                &["set", "opname", "opcode", "class", "operands"],
                SHARED_KEYS,
            ]
            .concat(),
        ),
        (Table::Kinds, "keep_kinds", vec!["set", "kind", "category"]),
        (
            Table::Enumerants,
            "keep_enumerants",
            [
                &["set", "kind", "enumerant", "value", "parameters"],
                SHARED_KEYS,
            ]
            .concat(),
        ),
    ];
    let mut found = Vec::new();
    for (table, name, keys) in tables {
        for list in files.iter().filter_map(|file| file.get(name)) {
            for node in list.list()? {
                node.only_keys(&keys)?;
                for operands in ["operands", "parameters"]
                    .iter()
                    .filter_map(|key| node.get(key))
                {
                    operands
                        .list()?
                        .iter()
                        .try_for_each(|it| it.only_keys(&["kind", "name", "quantifier"]))?;
                }
                found.push(Declared {
                    table,
                    set: node.get("set").map_or(Ok(""), Node::str)?,
                    json: json(node),
                    node,
                });
            }
        }
    }
    Ok(found)
}

fn json(node: &Node) -> Json {
    match &node.value {
        Value::Bool(value) => (*value).into(),
        Value::Integer(value) => (*value).into(),
        Value::String(value) => value.as_str().into(),
        Value::List(items) => items.iter().map(json).collect(),
        Value::Table(entries) => entries.iter().fold(
            Json::Object(Default::default()),
            |mut object, (key, value)| {
                object[key] = json(value);
                object
            },
        ),
    }
}

/// A TOML string. JSON's escapes are TOML's too.
pub(super) fn quoted(text: &str) -> String {
    Json::from(text).to_string()
}

pub(super) fn list(names: &[impl AsRef<str>]) -> String {
    format!(
        "[{}]",
        names
            .iter()
            .map(|name| quoted(name.as_ref()))
            .collect::<Vec<_>>()
            .join(", ")
    )
}

fn header(table: &str, group: &Group) -> Vec<String> {
    let mut lines = vec![format!("[[{table}]]")];
    lines
        .extend((!group.set.file.is_empty()).then(|| format!("set = {}", quoted(&group.set.file))));
    lines.extend(
        group
            .kind
            .map(|kind| format!("kind = {}", quoted(&kind.name))),
    );
    lines
}

/// The entry that declares an enum or a mask, without its enumerants.
pub(super) fn write_kind(group: &Group, is_mask: bool) -> String {
    let category = if is_mask { "BitEnum" } else { "ValueEnum" };
    format!(
        "{}\ncategory = \"{category}\"",
        header("keep_kinds", group).join("\n")
    )
}

/// The entry that declares an op or an enumerant. `capabilities` are its own, as the new grammar's JSON names them.
pub(super) fn write_item(group: &Group, item: &Item, capabilities: &[String]) -> String {
    let [table, name, number, operands] = match item.op {
        Some(_) => ["keep_ops", "opname", "opcode", "operands"],
        None => ["keep_enumerants", "enumerant", "value", "parameters"],
    };
    let mut lines = header(table, group);
    lines.extend([
        format!("{name} = {}", quoted(item.name)),
        format!("{number} = {}", item.number),
    ]);
    let mut rows = Vec::new();
    if let Some(op) = item.op.filter(|op| op.set == 0) {
        lines.push(format!("class = {}", quoted(&op.class)));
        rows.extend(
            op.defines
                .has_result_type()
                .then(|| "kind = \"IdResultType\"".to_owned()),
        );
        rows.extend((op.defines != Defines::Nothing).then(|| "kind = \"IdResult\"".to_owned()));
    }
    rows.extend(
        item.operands
            .iter()
            .map(|operand| write_operand(group, operand)),
    );
    if !rows.is_empty() {
        lines.push(format!("{operands} = ["));
        lines.extend(rows.iter().map(|row| format!("    {{ {row} }},")));
        lines.push("]".into());
    }
    let needs = item.needs;
    lines.push(needs.version.map_or("version = \"None\"".into(), |(a, b)| {
        format!("version = \"{a}.{b}\"")
    }));
    lines.extend(
        needs
            .last_version
            .map(|(a, b)| format!("lastVersion = \"{a}.{b}\"")),
    );
    let lists = [
        ("aliases", item.aliases),
        ("capabilities", capabilities),
        ("extensions", &needs.extensions),
    ];
    lines.extend(
        lists
            .iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(key, names)| format!("{key} = {}", list(names))),
    );
    lines.join("\n")
}

fn write_operand(group: &Group, operand: &Operand) -> String {
    let row = format!(
        "kind = {}, name = {}",
        quoted(kind_name(group.model, operand)),
        quoted(&operand.name)
    );
    match operand.count.quantifier() {
        "" => row,
        quantifier => format!("{row}, quantifier = \"{quantifier}\""),
    }
}
