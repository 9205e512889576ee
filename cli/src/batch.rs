//! Running one job over files and folders, in parallel.

use crate::io;
use anyhow::{Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Runs the job on each file named and each `.spv` file under a folder named. The outcomes keep that order.
pub fn run<T: Send>(
    paths: &[PathBuf],
    job: impl Fn(&Path) -> Result<T> + Sync,
) -> Vec<(PathBuf, Result<T>)> {
    let inputs: Vec<_> = paths.iter().flat_map(|path| expand(path)).collect();
    let run = |(path, found): (PathBuf, Result<()>)| {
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

fn expand(path: &Path) -> Vec<(PathBuf, Result<()>)> {
    if io::is_stdio(path) || !path.is_dir() {
        return vec![(path.to_owned(), Ok(()))];
    }
    let is_module = |file: &Path| {
        file.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("spv"))
            && !file.is_dir()
    };
    let entries = WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .filter_map(|entry| match entry {
            Ok(entry) => is_module(entry.path()).then(|| (entry.into_path(), Ok(()))),
            Err(error) => Some((
                error.path().unwrap_or(path).to_owned(),
                Err(anyhow!("{error}")),
            )),
        });
    let found: Vec<_> = entries.collect();
    if found.is_empty() {
        vec![(path.to_owned(), no_modules(path))]
    } else {
        found
    }
}

fn no_modules(folder: &Path) -> Result<()> {
    bail!("{}: the folder holds no .spv file", io::label(folder))
}
