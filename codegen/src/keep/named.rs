//! What the library's own code names and another grammar lacks. Without it, the library would not compile.

use super::items;
use crate::{
    error::Result,
    files,
    model::{Model, OperandKind, short_name},
};
use std::path::Path;

/// The core kinds, ops and enumerants of `old` to add to `new`, by qualified name.
pub(super) fn lacking(old: &Model, new: &Model, source: &Path) -> Result<Vec<String>> {
    let (old_groups, new_groups) = (items::groups(old), items::groups(new));
    let mut lacking = Vec::new();
    for group in old_groups.iter().filter(|group| group.set.file.is_empty()) {
        let now = group.among(&new_groups);
        let items = group
            .items
            .iter()
            .filter(|item| now.and_then(|now| now.successor(old, item)).is_none());
        lacking.extend(items.map(|item| (group, item, now.is_none())));
    }
    if lacking.is_empty() {
        return Ok(Vec::new());
    }
    let (mut words, mut found) = (Vec::new(), Vec::new());
    read_paths(source, &mut words)?;
    loop {
        let is_named = |name: &str| {
            words
                .binary_search_by(|word: &String| word.as_str().cmp(name))
                .is_ok()
        };
        let wanted = lacking
            .iter()
            .position(|(group, item, is_kind_lacking)| match group.kind {
                // A kind comes whole or not at all.
                Some(kind) if *is_kind_lacking => is_named(&kind.name),
                Some(kind) => item.names().any(|name| is_named(&kind.constant_name(name))),
                None => item.names().any(|name| is_named(short_name(name))),
            });
        let Some((group, item, _)) = wanted.map(|at| lacking.swap_remove(at)) else {
            return Ok(found);
        };
        found.push(group.qualify(item.name));
        found.extend(group.kind.map(|kind| kind.name.clone()));
        item.needs
            .capabilities
            .iter()
            .for_each(|name| add(&mut words, name));
        for operand in item.operands {
            if let OperandKind::Enum(index) = operand.kind {
                add(&mut words, &old.kinds[index].name);
            }
        }
    }
}

/// Collects each capitalised word that follows `::` in the Rust files in and under the folder.
fn read_paths(folder: &Path, words: &mut Vec<String>) -> Result<()> {
    for path in files::list(folder)? {
        if path.is_dir() {
            read_paths(&path, words)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            for rest in files::read(&path)?
                .split("::")
                .skip(1)
                .filter(|rest| rest.starts_with(char::is_uppercase))
            {
                add(
                    words,
                    rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                        .next()
                        .unwrap_or_default(),
                );
            }
        }
    }
    Ok(())
}

/// Keeps the list sorted.
fn add(words: &mut Vec<String>, word: &str) {
    if let Err(at) = words.binary_search_by(|known| known.as_str().cmp(word)) {
        words.insert(at, word.to_owned());
    }
}
