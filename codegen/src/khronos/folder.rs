//! Folders of grammar JSON: finding them, and reading their files.

use super::{
    schema::Root,
    site::{Origin, Site},
};
use crate::{
    definitions,
    error::{Error, Result, inert},
    files,
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub(crate) const CORE_FILE: &str = "spirv.core.grammar.json";
const SUFFIX: &str = ".grammar.json";

/// Where SPIRV-Headers and its installed copies keep the JSON. Early releases go by version.
const LAYOUTS: [&str; 7] = [
    "unified1",
    "spirv/unified1",
    "include/spirv/unified1",
    "include/spirv/1.3",
    "include/spirv/1.2",
    "include/spirv/1.1",
    "include/spirv/1.0",
];

/// A folder that `SPIRV_OPS_GRAMMAR` or `--grammar` may name.
pub(crate) struct Folder {
    pub path: PathBuf,
    /// Whether it adds to the vendored grammar, as it has no core of its own.
    pub is_overlay: bool,
}

impl Folder {
    /// The whole grammar that the path is or holds, or failing that the overlay that it is.
    pub fn locate(path: &Path) -> Result<Self> {
        let listed = files::list(path)?;
        let mut candidates = vec![path.to_owned()];
        candidates.extend(LAYOUTS.map(|layout| path.join(layout)));
        if let Some(path) = candidates
            .into_iter()
            .find(|it| it.join(CORE_FILE).exists())
        {
            return Ok(Self {
                path,
                is_overlay: false,
            });
        }
        let is_input = |it: &PathBuf| set_of(it).is_some() || definitions::is_definition_file(it);
        if !listed.iter().any(is_input) {
            let message = format!(
                "no {CORE_FILE} here or in include/spirv/unified1, and no *{SUFFIX} of an overlay"
            );
            return Err(Error::in_file(path, message));
        }
        Ok(Self {
            path: path.to_owned(),
            is_overlay: true,
        })
    }
}

/// The set that a grammar file is about: the middle of `extinst.*`, or nothing for the core.
fn set_of(path: &Path) -> Option<&str> {
    let stem = path.file_name()?.to_str()?.strip_suffix(SUFFIX)?;
    Some(stem.strip_prefix("extinst.").unwrap_or(""))
}

/// Whether a whole grammar has files of this name.
pub(crate) fn is_khronos_file(path: &Path) -> bool {
    path.ends_with(CORE_FILE) || set_of(path).is_some_and(|set| !set.is_empty())
}

#[derive(Clone)]
pub(super) struct File {
    /// As [`Set::file`](crate::model::Set::file).
    pub set: String,
    pub site: Site,
    pub root: Arc<Root>,
}

impl File {
    fn read(path: &Path, origin: Origin) -> Result<Self> {
        let root = serde_json::from_str(&files::read(path)?);
        Ok(Self {
            set: set_of(path).unwrap_or_default().to_owned(),
            site: Site::new(origin, path.display().to_string()),
            root: Arc::new(root.map_err(|error| located(path, &error))?),
        })
    }
}

/// The error with its line after the file's name, where editors look for it.
fn located(path: &Path, error: &serde_json::Error) -> Error {
    let text = error.to_string();
    let message = text.rsplit_once(" at line ").map_or(&*text, |it| it.0);
    Error::new(format!("{}:{}", path.display(), error.line()), message)
}

/// The JSON of a whole grammar, and of any overlay on it.
#[derive(Clone)]
pub(crate) struct Grammar {
    /// The core comes first.
    pub(super) files: Vec<File>,
    /// Which release it is.
    pub name: String,
    pub overlay_name: Option<String>,
    pub warnings: Vec<Error>,
}

impl Grammar {
    pub fn read(folder: &Path) -> Result<Self> {
        let core = File::read(&folder.join(CORE_FILE), Origin::Grammar)?;
        let mut grammar = Self {
            name: version_file(folder)?.unwrap_or_else(|| revision(&core.root)),
            files: vec![core],
            overlay_name: None,
            warnings: Vec::new(),
        };
        for path in files::list(folder)? {
            match set_of(&path) {
                None => {}
                Some(_) if path.ends_with(CORE_FILE) => {}
                Some("") => {
                    let message = format!("not read: an overlay's folder has no {CORE_FILE}");
                    grammar.warnings.push(Error::in_file(&path, message));
                }
                Some(_) => grammar.files.push(File::read(&path, Origin::Grammar)?),
            }
        }
        Ok(grammar)
    }

    pub fn with_overlay(mut self, folder: &Path) -> Result<Self> {
        let mut names = Vec::new();
        for path in files::list(folder)? {
            if set_of(&path).is_some() {
                self.files.push(File::read(&path, Origin::Overlay)?);
            } else if !definitions::is_definition_file(&path) {
                if path.extension().is_some_and(|it| it == "json") {
                    let message = format!("not read: its name does not end in {SUFFIX}");
                    self.warnings.push(Error::in_file(&path, message));
                }
                continue;
            }
            names.extend(path.file_name().map(|name| inert(name.display())));
        }
        self.overlay_name = Some(version_file(folder)?.unwrap_or_else(|| names.join(", ")));
        Ok(self)
    }

    pub fn has_extended_sets(&self) -> bool {
        self.files.iter().any(|file| !file.set.is_empty())
    }
}

/// What the folder's `VERSION` says, if it has one.
pub(crate) fn version_file(folder: &Path) -> Result<Option<String>> {
    let path = folder.join("VERSION");
    if !path.is_file() {
        return Ok(None);
    }
    Ok(Some(inert(files::read(&path)?.trim())))
}

fn revision(core: &Root) -> String {
    format!(
        "SPIR-V {}.{} revision {}",
        core.major_version.unwrap_or(0),
        core.minor_version.unwrap_or(0),
        core.revision.unwrap_or(0)
    )
}
