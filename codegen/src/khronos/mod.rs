//! Reads Khronos grammar JSON into the model, before any definition is applied.
//!
//! Unknown keys are passed over. Older grammars, which spell an alias as a repeated opcode or
//! value, are read too.

mod entry;
mod folder;
mod kept;
mod kinds;
mod operands;
mod ops;

#[cfg(feature = "tool")]
pub(crate) use folder::{CORE_FILE, is_khronos_file, version_file};
pub(crate) use folder::{Folder, Grammar};
pub(crate) use kept::TABLES as KEPT_TABLES;
pub(crate) use kinds::DoubtfulAlias;
pub(crate) use operands::kind_name;

use crate::{
    definitions::Node,
    error::Result,
    model::{Model, Set},
};
use entry::{Entry, Origin};
use std::collections::BTreeSet;

/// The grammar, with what the `keep_*` tables of the definitions add to it.
pub(crate) fn load(grammar: &Grammar, definitions: &[Node]) -> Result<(Model, Vec<DoubtfulAlias>)> {
    let kept = kept::read(definitions)?;
    let core = Entry::new(&grammar.files[0].root, Origin::Grammar);
    let mut model = Model {
        version: (core.number("major_version")?, core.number("minor_version")?),
        warnings: grammar.warnings.clone(),
        ..Model::default()
    };
    let mut doubtful = Vec::new();
    let mut sets = BTreeSet::new();
    sets.extend(grammar.files.iter().map(|file| file.set.clone()));
    sets.extend(kept.iter().map(|kept| kept.set.to_owned()));
    for file in sets {
        let entries = SetEntries::gather(&file, grammar, &kept)?;
        kinds::Reader::new(&mut model, &mut doubtful).read(&entries.kinds, &entries.enumerants)?;
        let ops = ops::read(&model, &entries.ops)?;
        let first = entries.first;
        let number = |key| u32::try_from(first?.get(key)?.integer().ok()?).ok();
        model.sets.push(Set {
            file,
            version: number("version").or(number("revision")).unwrap_or(1),
            ops,
            place: first.map(Node::place).unwrap_or_default(),
            ..Set::default()
        });
    }
    Ok((model, doubtful))
}

/// All that is said of one set: by the grammar, then by `keep_*` tables, then by the overlay.
#[derive(Default)]
struct SetEntries<'a> {
    /// What declares the set.
    first: Option<&'a Node>,
    ops: Vec<Entry<'a>>,
    kinds: Vec<Entry<'a>>,
    enumerants: Vec<Entry<'a>>,
}

impl<'a> SetEntries<'a> {
    fn gather(set: &str, grammar: &'a Grammar, kept: &[kept::Kept<'a>]) -> Result<Self> {
        let mut entries = Self::default();
        let files = || grammar.files.iter().filter(|file| file.set == set);
        for file in files().filter(|file| !file.is_overlay) {
            entries.add_file(Entry::new(&file.root, Origin::Grammar))?;
        }
        for kept in kept.iter().filter(|kept| kept.set == set) {
            entries.first.get_or_insert(kept.entry.node);
            let list = match kept.table {
                kept::OPS => &mut entries.ops,
                kept::KINDS => &mut entries.kinds,
                _ => &mut entries.enumerants,
            };
            list.push(kept.entry.clone());
        }
        for file in files().filter(|file| file.is_overlay) {
            entries.add_file(Entry::new(&file.root, Origin::Overlay))?;
        }
        Ok(entries)
    }

    fn add_file(&mut self, root: Entry<'a>) -> Result<()> {
        let has = |key| root.node.get(key).is_some();
        let adds_kinds = root.origin == Origin::Overlay && has("operand_kinds");
        if !has("instructions") && !adds_kinds {
            return Err(root.error("expected a list of `instructions`"));
        }
        self.first.get_or_insert(root.node);
        self.ops.extend(root.children("instructions", "opname")?);
        self.kinds.extend(root.children("operand_kinds", "kind")?);
        Ok(())
    }
}
