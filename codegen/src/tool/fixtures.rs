//! Finds the tests that an update may have outdated, so that it can say what to edit.

use crate::{checkout::Checkout, error::Result, files, model::short_name};
use serde_json::{Value, json};
use std::{collections::BTreeSet, path::Path};

const FOLDERS: [&str; 2] = ["tests", "cli/tests"];

/// For each file, the first line that names each thing whose change reaches callers.
pub(super) fn to_review(checkout: &Checkout, diff: &Value) -> Result<Vec<Value>> {
    let mut names = BTreeSet::new();
    for change in diff["changes"].as_array().into_iter().flatten() {
        if change["effect"] == "output" || change["effect"] == "breaking" {
            let name = change["old_name"].as_str().unwrap_or_default();
            let name = name.rsplit('.').next().unwrap_or(name);
            names.extend([name, short_name(name)]);
        }
    }
    names.remove("");
    let mut rows = Vec::new();
    for folder in FOLDERS.map(Path::new) {
        if !names.is_empty() && checkout.root.join(folder).is_dir() {
            search(&checkout.root, folder, &names, &mut rows)?;
        }
    }
    Ok(rows)
}

fn search(root: &Path, folder: &Path, names: &BTreeSet<&str>, rows: &mut Vec<Value>) -> Result<()> {
    for path in files::list(&root.join(folder))? {
        let shown = folder.join(path.file_name().unwrap_or_default());
        if path.is_dir() && !path.is_symlink() {
            search(root, &shown, names, rows)?;
        }
        // What is no text states no expected output.
        let text = files::read(&path).unwrap_or_default();
        let mut left = names.clone();
        for (line, number) in text.lines().zip(1..) {
            for word in line.split(|letter: char| !letter.is_alphanumeric() && letter != '_') {
                if left.remove(word) {
                    let place = format!("{}:{number}", shown.display());
                    rows.push(json!({ "place": place, "name": word }));
                }
            }
        }
    }
    Ok(())
}
