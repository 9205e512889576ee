//! Which ops someone has seen, and what a pattern may say about the others.
//!
//! A pattern was written for the ops that there were. A later op may fit it by name and yet behave
//! otherwise, so it gets only the keys that say how it is written.

use crate::{
    definitions::Node,
    error::Result,
    model::{Model, Op},
};
use std::{collections::BTreeSet, path::Path, sync::Arc};

/// The top-level key that lists ops.
pub(super) const TABLE: &str = "seen";

/// The keys that shape an op's API and its texts. No pass and no rule draws a conclusion from them.
pub(crate) const SPELLING_KEYS: &[&str] = &[
    "names",
    "section",
    "roles",
    "operand_names",
    "result_type",
    "result_type_from",
    "specification",
    "heading",
    "friendly_name",
    "syntax",
    "infer",
    "bind",
    "vendor",
    "wrappable",
];

/// Marks the ops that no list names, and takes from them what the patterns of a list's folder gave.
/// A folder without a list, such as an overlay, was written for its own ops.
pub(super) fn withhold_patterns(model: &mut Model, files: &[Node]) -> Result<()> {
    let mut seen = BTreeSet::new();
    let mut folders: Vec<&Path> = Vec::new();
    for list in files.iter().filter_map(|file| file.get(TABLE)) {
        folders.extend(list.file().parent());
        for name in list.list()? {
            seen.insert(name.str()?);
        }
    }
    let is_guess = |entry: &Node| folders.iter().any(|it| entry.file().starts_with(it));
    for set in &mut model.sets {
        let mut ops = std::mem::take(&mut set.ops);
        for op in &mut ops {
            let is_seen = op.names().any(|name| seen.contains(&*set.qualify(name)));
            op.is_foreign = !is_seen;
            if op.is_foreign {
                withhold(op, is_guess);
            }
        }
        set.ops = ops;
    }
    Ok(())
}

fn withhold(op: &mut Op, is_guess: impl Fn(&Node) -> bool) {
    for entry in &mut op.definitions.by_pattern {
        if is_guess(entry) {
            op.withheld.push(entry.clone());
            *entry = Arc::new(entry.with_only(SPELLING_KEYS));
        }
    }
}

/// What is named like a constant must be one, or it could not stand among them. It is `distinct`,
/// so that none is taken for another.
pub(super) fn guessed_traits(op: &Op) -> Result<Vec<&'static str>> {
    let mut traits = Vec::new();
    for list in op.withheld.iter().filter_map(|entry| entry.get("traits")) {
        for node in list.list()? {
            match node.str()? {
                "constant" => traits.extend(["constant", "distinct"]),
                "specialization" => traits.push("specialization"),
                _ => {}
            }
        }
    }
    Ok(traits)
}
