//! `cargo codegen diff`: what changed between two grammars, and what that means for callers.

mod changes;
mod hints;
mod items;
mod signature;

use super::{defaults, mentions, source::warn};
use crate::{
    checkout::Checkout,
    compatibility::{self, Dropped, Rename, items::groups},
    definitions::{self, Node},
    emit::{self, Options},
    error::Result,
    khronos::{Folder, Grammar},
    model::Model,
    sources::Sources,
};
use changes::Changes;
use serde_json::{Value, json};
use std::path::Path;

/// A grammar with its definitions, and the folder that it is from.
pub(super) struct Side {
    pub folder: Folder,
    pub sources: Sources,
    /// Whether it is the library's own grammar.
    pub is_vendored: bool,
}

pub(super) fn run(library: &Checkout, old: Option<&Path>, new: &Path) -> Result<Value> {
    let old = Folder::locate(old.unwrap_or(&library.khronos()))?;
    let new = Folder::locate(new)?;
    if new.is_overlay {
        // The comparison passes over what a grammar lacks, so it would hide a vendor's mistakes.
        emit::check(&library.input(Some(&new))?.model, &Options::default())?;
    }
    let mut own = library.sources()?;
    let trusted = own.relaxed().model()?;
    // An overlay may use what updates kept. Between whole grammars, that would hide changes.
    if !old.is_overlay && !new.is_overlay {
        drop_kept(library, &mut own.definitions);
    }
    let side = |folder: Folder| -> Result<Side> {
        let grammar = match folder.is_overlay {
            true => own.grammar.clone().with_overlay(&folder.path)?,
            false => Grammar::read(&folder.path)?,
        };
        let all = [own.definitions.clone(), definitions::load(&folder.path)?].concat();
        let definitions = definitions::relaxed(&all);
        let sources = Sources {
            grammar,
            definitions,
        };
        let is_vendored = folder.path.canonicalize().ok() == library.khronos().canonicalize().ok();
        Ok(Side {
            folder,
            sources,
            is_vendored,
        })
    };
    compare(library, &side(old)?, &side(new)?, &trusted, &[])
}

/// Leaves the definitions that `update` did not write.
pub(super) fn drop_kept(checkout: &Checkout, definitions: &mut Vec<Node>) {
    definitions.retain(|file| file.file() != checkout.root.join(compatibility::FILE));
}

/// `vendored` is what the library is built from now, with all that updates have kept.
pub(super) fn compare(
    library: &Checkout,
    before: &Side,
    after: &Side,
    vendored: &Model,
    answers: &[Rename],
) -> Result<Value> {
    let old = before.sources.model()?;
    // With the old names in place, definitions reach both sides alike.
    let plan = compatibility::plan(&old, &after.sources, Dropped::LetGo, answers)?;
    let kept = plan.definitions()?.relaxed();
    let new = after.sources.clone().with(kept);
    let new = new.model_checked_against(vendored)?;
    warn(&new);

    let mut changes = Changes::new(!after.folder.is_overlay);
    let mut hints = Vec::new();
    let mut defaults = Vec::new();
    let old_groups = groups(&old);
    let new_groups = groups(&new);
    for group in &old_groups {
        items::compare(&mut changes, &plan, group, group.among(&new_groups));
    }
    if before.is_vendored {
        for group in &groups(vendored) {
            items::lose_kept(&mut changes, group, &old_groups, &new_groups);
        }
    }
    for group in &new_groups {
        let before = group.among(&old_groups);
        if before.is_none() {
            items::add_group(&mut changes, group);
        }
        hints.extend(hints::of_new(group, before));
        let new_ops = group.new_since(before).filter_map(|item| item.op);
        defaults.extend(new_ops.map(|op| defaults::of(&new, op)));
    }
    let mut data = json!({
        "old": summary(&before.folder.path, &old),
        "new": summary(&after.folder.path, &new),
        "counts": changes.counts(),
        "changes": changes.rows,
        "hints": hints,
        "defaults": defaults,
    });
    data["grown_kinds"] = mentions::of_grown_kinds(library, &data)?.into();
    Ok(data)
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
