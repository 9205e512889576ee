//! `cargo codegen update`. Everything is worked out first, and files are replaced last, all or none.

use super::{
    baseline, diff,
    report::{self, Format},
    size,
};
use crate::{
    checkout::{self, Checkout},
    emit::Options,
    error::{Error, Result, inert},
    files,
    keep::{self, Dropped},
    khronos,
};
use serde_json::json;
use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A SPIRV-Headers checkout, an installed include folder, or a folder of JSON
    path: PathBuf,
    /// What to write to grammar/khronos/VERSION [default: a checkout's tag, else the grammar's revision]
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
}

pub(super) fn run(checkout: &Checkout, args: &Args, format: Format) -> Result<()> {
    let (folder, vendored) = (khronos::locate(&args.path)?, checkout.khronos());
    let mut definitions = diff::written_definitions(checkout)?;
    let relaxed = checkout::relaxed(&definitions);
    let mut data = diff::compare((&vendored, &relaxed), (&folder, &relaxed))?;

    // Definitions may be written ahead for the new grammar. The old model has what earlier updates kept.
    let old = checkout::load(&vendored, &checkout::relaxed(&checkout.definitions()?))?;
    let kept = keep::plan(&old, &folder, &definitions, Dropped::Declare)?;
    definitions.push(kept.definitions(false)?);
    let measured = size::measure(checkout, &folder, &definitions, Options::default())?;

    let mut contents = grammar_files(&folder)?;
    let label = match &args.label {
        Some(label) => inert(label),
        None if contents == grammar_files(&vendored)? && vendored.join("VERSION").exists() => {
            version_file(&vendored)?
        }
        None => describe(&args.path, &folder)?,
    };
    contents.insert("VERSION".into(), format!("{label}\n").into());
    if let Some(licence) = [&args.path, &vendored]
        .map(|it| it.join("LICENSE"))
        .iter()
        .find(|it| it.is_file())
    {
        contents.insert("LICENSE".into(), read(licence)?);
    }

    // A baseline that cannot be read is replaced like any other.
    let base = size::read_baseline(checkout).ok().flatten();
    data["size"] = measured.report(base.as_ref().map(|base| (baseline::FILE, base)));
    data["version"] = label.into();
    data["kept_file"] = json!((!kept.is_empty()).then_some(keep::FILE));
    let text = report::render("update", &data, format)?;

    let replacements = [
        (vendored, New::Folder(contents)),
        (
            checkout.root.join(keep::FILE),
            if kept.is_empty() {
                New::Nothing
            } else {
                New::File(kept.text())
            },
        ),
        (
            checkout.root.join(baseline::FILE),
            New::File(measured.figures.text()),
        ),
    ];
    replace(&checkout.root.join("grammar"), &replacements)?;
    report::print(&text)
}

type Contents = BTreeMap<OsString, Vec<u8>>;

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| Error::in_file(path, error))
}

fn grammar_files(folder: &Path) -> Result<Contents> {
    let is_grammar =
        |path: &PathBuf| path.ends_with(khronos::CORE_FILE) || khronos::set_file(path).is_some();
    let paths = files::list(folder)?.into_iter().filter(is_grammar);
    paths
        .map(|path| {
            Ok((
                path.file_name().unwrap_or_default().to_owned(),
                read(&path)?,
            ))
        })
        .collect()
}

fn version_file(folder: &Path) -> Result<String> {
    Ok(inert(files::read(&folder.join("VERSION"))?.trim()))
}

/// Says which release the JSON in `folder`, found under `path`, is from.
fn describe(path: &Path, folder: &Path) -> Result<String> {
    if folder.join("VERSION").is_file() {
        return version_file(folder);
    }
    if path.join(".git").exists()
        && let Ok(tag) = size::git(path, &["describe", "--tags", "--always"])
    {
        return Ok(format!("SPIRV-Headers {}", inert(tag.trim())));
    }
    let core = khronos::read_json(&folder.join(khronos::CORE_FILE))?;
    let [major, minor, revision] =
        ["major_version", "minor_version", "revision"].map(|it| core[it].as_u64().unwrap_or(0));
    Ok(format!("SPIR-V {major}.{minor} revision {revision}"))
}

enum New {
    Folder(Contents),
    File(String),
    Nothing,
}

/// Stages everything in a scratch folder under `near`, then moves it into place. A failed move undoes the others.
fn replace(near: &Path, replacements: &[(PathBuf, New)]) -> Result<()> {
    let scratch = tempfile::Builder::new()
        .prefix(".update")
        .tempdir_in(near)
        .map_err(|it| Error::in_file(near, it))?;
    let mut moves = Vec::new();
    for (index, (target, new)) in replacements.iter().enumerate() {
        let (staged, backup) = (
            scratch.path().join(format!("new{index}")),
            scratch.path().join(format!("old{index}")),
        );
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
