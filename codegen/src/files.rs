//! Reading and writing files, with errors that name them.

use crate::error::{Error, Result};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// The file's text, without a byte order mark.
pub(crate) fn read(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).map_err(|error| Error::in_file(path, error))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// What the folder holds, sorted so that the output does not depend on the file system.
pub(crate) fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| Error::in_file(folder, error))?;
    paths.sort();
    Ok(paths)
}

pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).map_err(|error| Error::in_file(path, error))
}

/// The path that an environment variable holds, if it holds anything.
pub(crate) fn path_variable(name: &str) -> Option<PathBuf> {
    let value = std::env::var_os(name)?;
    (!value.is_empty()).then(|| value.into())
}
