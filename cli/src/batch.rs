//! Running one job over files and folders, in parallel.

use crate::io;
use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use std::{
    collections::HashSet,
    fmt::Display,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};
use walkdir::{DirEntry, WalkDir};

/// A path that was named or found, and why it cannot be read if that is known.
pub type Found = (PathBuf, Result<()>);

/// Runs the job on each file named and each `.spv` file under a folder named, in that order.
pub fn run<T: Send>(
    paths: &[PathBuf],
    job: impl Fn(&Path) -> Result<T> + Sync,
) -> Vec<(PathBuf, Result<T>)> {
    each(paths.iter().flat_map(|path| expand(path)).collect(), job)
}

/// [`run`] for files that are found already.
pub fn each<T: Send>(
    inputs: Vec<Found>,
    job: impl Fn(&Path) -> Result<T> + Sync,
) -> Vec<(PathBuf, Result<T>)> {
    let run = |(path, found): Found| {
        let outcome = found.and_then(|()| job(&path));
        (path, outcome)
    };
    // One file needs neither threads nor a progress bar.
    if inputs.len() == 1 {
        return inputs.into_iter().map(run).collect();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(inputs.len() as u64).with_style(style);
    let outcomes = inputs
        .into_par_iter()
        .map(run)
        .inspect(|_| bar.inc(1))
        .collect();
    bar.finish_and_clear();
    outcomes
}

pub fn is_folder(path: &Path) -> bool {
    !io::is_stdio(path) && path.is_dir()
}

/// A file that is named is opened whatever it is. In a folder, only regular files are.
pub fn expand(path: &Path) -> Vec<Found> {
    if !is_folder(path) {
        return vec![(path.to_owned(), Ok(()))];
    }
    let mut visited = HashSet::new();
    let is_new = |entry: &DirEntry| {
        !entry.file_type().is_dir()
            || fs::canonicalize(entry.path()).map_or(true, |folder| visited.insert(folder))
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    let mut found = Vec::new();
    for entry in walk.into_iter().filter_entry(is_new) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() || !is_module(entry.path()) => {}
            Ok(entry) if entry.file_type().is_file() => found.push((entry.into_path(), Ok(()))),
            Ok(entry) => found.push(refusal(entry.path(), "not a regular file")),
            Err(error) => {
                let place = error.path().unwrap_or(path);
                // Only a link to a folder that is being read has no I/O error.
                let Some(cause) = error.io_error() else {
                    continue;
                };
                if cause.kind() == ErrorKind::NotFound && !is_module(place) {
                    io::report(format_args!(
                        "warning: {}: the link is broken",
                        io::label(place)
                    ));
                } else {
                    found.push(refusal(place, cause));
                }
            }
        }
    }
    if found.is_empty() {
        found.push(refusal(path, "the folder holds no .spv file"));
    }
    found
}

fn is_module(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("spv"))
}

fn refusal(path: &Path, reason: impl Display) -> Found {
    (
        path.to_owned(),
        Err(anyhow!("{}: {reason}", io::label(path))),
    )
}
