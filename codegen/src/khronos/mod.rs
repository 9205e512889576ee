//! Reads Khronos grammar JSON into the model, before any definition is applied.
//!
//! Unknown keys are passed over in Khronos' files, and refused in a vendor's. Older grammars, which
//! spell an alias as a repeated opcode or value, are read too.

mod folder;
mod kept;
mod kinds;
mod needs;
mod operands;
mod ops;
mod schema;
mod site;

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
use folder::File;
use kept::{Item, Kept};
use site::{Origin, Site};
use std::collections::BTreeSet;

/// The grammar, with what the `keep_*` tables of the definitions add to it.
pub(crate) fn load(grammar: &Grammar, definitions: &[Node]) -> Result<(Model, Vec<DoubtfulAlias>)> {
    let kept = kept::read(definitions)?;
    let core = &grammar.files[0];
    let Some(version) = core.root.major_version.zip(core.root.minor_version) else {
        return Err(core
            .site
            .error("expected `major_version` and `minor_version`"));
    };
    let mut model = Model {
        version,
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
        model.sets.push(Set {
            file,
            version: entries.version.unwrap_or(1),
            ops,
            place: entries.first.map(|it| it.place.clone()).unwrap_or_default(),
            ..Set::default()
        });
    }
    Ok((model, doubtful))
}

/// All that is said of one set: by the grammar, then by `keep_*` tables, then by the overlay.
#[derive(Default)]
struct SetEntries<'a> {
    /// What declares the set.
    first: Option<&'a Site>,
    version: Option<u32>,
    ops: Vec<(&'a Site, &'a schema::Instruction)>,
    kinds: Vec<(&'a Site, &'a schema::Kind)>,
    enumerants: Vec<(&'a Site, &'a Node, &'a schema::Enumerant)>,
}

impl<'a> SetEntries<'a> {
    fn gather(set: &str, grammar: &'a Grammar, kept: &'a [Kept]) -> Result<Self> {
        let mut entries = Self::default();
        let files = |origin| {
            let all = grammar.files.iter();
            all.filter(move |file| file.set == set && file.site.origin == origin)
        };
        for file in files(Origin::Grammar) {
            entries.add_file(file)?;
        }
        for Kept { site, item, .. } in kept.iter().filter(|kept| kept.set == set) {
            entries.first.get_or_insert(site);
            match item {
                Item::Op(op) => entries.ops.push((site, op)),
                Item::Kind(kind) => entries.kinds.push((site, kind)),
                Item::Enumerant(kind, it) => entries.enumerants.push((site, kind, it)),
            }
        }
        for file in files(Origin::Overlay) {
            entries.add_file(file)?;
        }
        Ok(entries)
    }

    fn add_file(&mut self, File { site, root, .. }: &'a File) -> Result<()> {
        site.check_keys(&root.unread, &[schema::Root::KEYS])?;
        let adds_kinds = site.origin == Origin::Overlay && root.operand_kinds.is_some();
        if root.instructions.is_none() && !adds_kinds {
            return Err(site.error("expected a list of `instructions`"));
        }
        if self.first.is_none() {
            self.first = Some(site);
            self.version = root.version.or(root.revision);
        }
        let ops = root.instructions.iter().flatten();
        self.ops.extend(ops.map(|op| (site, op)));
        let kinds = root.operand_kinds.iter().flatten();
        self.kinds.extend(kinds.map(|kind| (site, kind)));
        Ok(())
    }
}
