//! The `keep_*` tables of the definition files: entries of the Khronos JSON, written in TOML.

use super::entry::{Entry, Origin};
use crate::{definitions::Node, error::Result};

pub(crate) const TABLES: [&str; 3] = [OPS, KINDS, ENUMERANTS];
pub(super) const OPS: &str = "keep_ops";
pub(super) const KINDS: &str = "keep_kinds";
pub(super) const ENUMERANTS: &str = "keep_enumerants";

const ITEM_KEYS: &[&str] = &[
    "set",
    "aliases",
    "version",
    "lastVersion",
    "capabilities",
    "extensions",
];

/// An op, a kind or an enumerant to add to a grammar that lacks it.
pub(super) struct Kept<'a> {
    pub table: &'static str,
    /// As [`Set::file`](crate::model::Set::file).
    pub set: &'a str,
    pub entry: Entry<'a>,
}

pub(super) fn read(files: &[Node]) -> Result<Vec<Kept<'_>>> {
    let mut found = Vec::new();
    for table in TABLES {
        for list in files.iter().filter_map(|file| file.get(table)) {
            for node in list.list()? {
                check_keys(table, node)?;
                found.push(Kept {
                    table,
                    set: node.get("set").map_or(Ok(""), Node::str)?,
                    entry: Entry::new(node, Origin::Kept),
                });
            }
        }
    }
    Ok(found)
}

fn check_keys(table: &str, node: &Node) -> Result<()> {
    let keys = match table {
        OPS => [&["opname", "opcode", "class", "operands"], ITEM_KEYS].concat(),
        ENUMERANTS => [&["kind", "enumerant", "value", "parameters"], ITEM_KEYS].concat(),
        _ => vec!["set", "kind", "category"],
    };
    node.only_keys(&keys)?;
    if let Some(operands) = node.get("operands").or(node.get("parameters")) {
        for operand in operands.list()? {
            operand.only_keys(&["kind", "name", "quantifier"])?;
        }
    }
    Ok(())
}
