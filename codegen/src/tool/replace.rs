//! Replaces several files and folders, all or none.

use crate::error::{Error, Result};
use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
};

/// The files of a folder, by name.
pub(super) type Contents = BTreeMap<OsString, Vec<u8>>;

pub(super) enum New {
    Folder(Contents),
    File(String),
    Nothing,
}

/// Stages everything in a scratch folder under `near`, then moves it into place. A failed move
/// undoes the others.
pub(super) fn replace(near: &Path, replacements: &[(PathBuf, New)]) -> Result<()> {
    let scratch = tempfile::Builder::new()
        .prefix(".update")
        .tempdir_in(near)
        .map_err(|it| Error::in_file(near, it))?;
    let mut moves = Vec::new();
    for (index, (target, new)) in replacements.iter().enumerate() {
        let staged = scratch.path().join(format!("new{index}"));
        let backup = scratch.path().join(format!("old{index}"));
        stage(&staged, new).map_err(|error| Error::in_file(target, error))?;
        moves.extend(target.exists().then(|| (target.clone(), backup, target)));
        moves.extend(staged.exists().then(|| (staged, target.clone(), target)));
    }
    for (done, (from, to, target)) in moves.iter().enumerate() {
        let Err(error) = fs::rename(from, to) else {
            continue;
        };
        if moves[..done]
            .iter()
            .rev()
            .all(|(from, to, _)| fs::rename(to, from).is_ok())
        {
            return Err(Error::in_file(target, error));
        }
        return Err(Error::in_file(
            target,
            format!("{error}; the old files are in {}", scratch.keep().display()),
        ));
    }
    Ok(())
}

fn stage(path: &Path, new: &New) -> io::Result<()> {
    match new {
        New::Folder(contents) => {
            fs::create_dir(path)?;
            contents
                .iter()
                .try_for_each(|(name, bytes)| fs::write(path.join(name), bytes))
        }
        New::File(text) => fs::write(path, text),
        New::Nothing => Ok(()),
    }
}
