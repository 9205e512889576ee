//! The upgrade notes: what each grammar update asks of the library's callers, the newest first.

use super::{
    replace::New,
    report::{self, Format},
};
use crate::{checkout::Checkout, error::Result, files};
use serde_json::Value;
use std::path::PathBuf;

pub(super) const FILE: &str = "docs/upgrading.md";

const HEAD: &str = "# Upgrading\n";

/// The notes with a section for this update, if it breaks a caller or changes an output.
pub(super) fn with_section(checkout: &Checkout, update: &Value) -> Result<Option<(PathBuf, New)>> {
    if update["counts"]["breaking"] == 0 && update["counts"]["output"] == 0 {
        return Ok(None);
    }
    let section = report::render("notes", update, Format::Markdown)?;
    let path = checkout.root.join(FILE);
    let old = match path.exists() {
        true => files::read(&path)?,
        false => HEAD.into(),
    };
    let (head, older) = old.split_at(old.find("\n## ").unwrap_or(old.len()));
    let text = format!("{}\n\n{section}{older}", head.trim_end());
    let folder = path.with_file_name("");
    if folder.is_dir() {
        return Ok(Some((path, New::File(text))));
    }
    let name = path.file_name().unwrap_or_default().to_owned();
    Ok(Some((folder, New::Folder([(name, text.into())].into()))))
}
