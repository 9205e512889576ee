//! The assembly files of a folder of `tests/`, each of which is a case with its expectations.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// Each `SUBJECT/NAME.spvasm` whose path holds the value of the environment variable, with its text.
pub fn read(folder: &str, filter_variable: &str) -> Vec<(PathBuf, String)> {
    let filter = std::env::var(filter_variable).unwrap_or_default();
    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(folder);
    // A name with another dot is a further input, or the expected output.
    let is_case = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.split_once('.').is_some_and(|it| it.1 == "spvasm")
    };
    let paths = entries(&root).flat_map(|folder| entries(&folder));
    let mut paths: Vec<_> = paths.filter(is_case).collect();
    paths.retain(|path| path.to_string_lossy().contains(&filter));
    paths.sort();
    assert!(!paths.is_empty(), "no file matches {filter:?}");
    let read = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    paths.into_iter().map(read).collect()
}
