//! The `keep_*` tables of the definition files: entries of the Khronos JSON, written in TOML.

use super::{
    schema::{Enumerant, Instruction, Kind, Needs, Operand},
    site::{Origin, Site},
};
use crate::{
    definitions::{Node, Value},
    error::Result,
};
use serde::de::DeserializeOwned;

pub(crate) const TABLES: [&str; 3] = [OPS, KINDS, ENUMERANTS];
const OPS: &str = "keep_ops";
const KINDS: &str = "keep_kinds";
const ENUMERANTS: &str = "keep_enumerants";

/// An op, a kind or an enumerant to add to a grammar that lacks it.
pub(super) struct Kept<'a> {
    /// As [`Set::file`](crate::model::Set::file).
    pub set: &'a str,
    pub site: Site,
    pub item: Item<'a>,
}

pub(super) enum Item<'a> {
    Op(Instruction),
    Kind(Kind),
    /// With the name of its kind.
    Enumerant(&'a Node, Enumerant),
}

pub(super) fn read(files: &[Node]) -> Result<Vec<Kept<'_>>> {
    let mut found = Vec::new();
    for table in TABLES {
        for list in files.iter().filter_map(|file| file.get(table)) {
            for node in list.list()? {
                let item = match table {
                    OPS => Item::Op(entry(node, &[Instruction::KEYS, Needs::KEYS])?),
                    KINDS => Item::Kind(entry(node, &[&["kind", "category"]])?),
                    _ => {
                        let enumerant = entry(node, &[&["kind"], Enumerant::KEYS, Needs::KEYS])?;
                        Item::Enumerant(node.require("kind")?, enumerant)
                    }
                };
                let mut site = Site::new(Origin::Kept, node.place());
                site.lenient = node.lenient;
                let set = node.get("set").map_or(Ok(""), Node::str)?;
                found.push(Kept { set, site, item });
            }
        }
    }
    Ok(found)
}

fn entry<T: DeserializeOwned>(node: &Node, keys: &[&[&str]]) -> Result<T> {
    node.only_keys(&[&keys.concat()[..], &["set"]].concat())?;
    if let Some(operands) = node.get("operands").or(node.get("parameters")) {
        for operand in operands.list()? {
            operand.only_keys(Operand::KEYS)?;
        }
    }
    serde_json::from_value(as_json(node)).map_err(|error| node.error(error))
}

fn as_json(node: &Node) -> serde_json::Value {
    match &node.value {
        Value::Bool(value) => (*value).into(),
        Value::Integer(value) => (*value).into(),
        Value::String(value) => value.as_str().into(),
        Value::List(items) => items.iter().map(as_json).collect(),
        Value::Table(entries) => entries.iter().map(|(key, it)| (key, as_json(it))).collect(),
    }
}
