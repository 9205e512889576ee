//! The revision that a review compares with: its files, and what its own generator makes of them.

use super::history::Code;
use crate::{
    build_script::GRAMMAR_VARIABLE,
    checkout::Checkout,
    error::{Error, Result},
    files,
    tool::programs::{self, git},
};
use std::{
    fs,
    path::{self, PathBuf},
    process::Command,
};

/// What the generated code depends on, but for the grammar and the definitions.
const GENERATOR: [&str; 4] = [
    "codegen/src",
    ":!codegen/src/tool",
    "codegen/Cargo.toml",
    "Cargo.lock",
];

pub(super) struct Base {
    pub checkout: Checkout,
    /// It stays in `target`, so that a second review builds only what has changed.
    pub scratch: PathBuf,
    /// Whether the working tree has another generator.
    pub has_own_generator: bool,
    revision: String,
}

impl Base {
    pub fn export(checkout: &Checkout, revision: &str) -> Result<Self> {
        let run = |args: &[&str]| git(&checkout.root, args);
        let top = format!("{revision}^{{tree}}");
        let top = run(&["rev-parse", "--verify", "--end-of-options", &top])?;
        // The checkout may be a folder of a larger repository.
        let tree = run(&["rev-parse", &format!("{}:./", top.trim())])?;
        let changed = run(&[&["diff", "--name-only", top.trim(), "--"], &GENERATOR[..]].concat())?;

        let scratch = checkout.root.join("target/codegen-review");
        let scratch = path::absolute(&scratch).map_err(|error| Error::in_file(&scratch, error))?;
        let root = scratch.join("tree");
        fs::create_dir_all(&root).map_err(|error| Error::in_file(&root, error))?;
        let mut export = Command::new("git");
        export.arg("-C").arg(&checkout.root);
        export.env("GIT_INDEX_FILE", scratch.join("index"));
        export.env("GIT_WORK_TREE", &root);
        export.args(["read-tree", "--reset", "-u", tree.trim()]);
        programs::output(&mut export, "git read-tree")?;
        Ok(Self {
            checkout: Checkout { root },
            scratch,
            has_own_generator: !changed.is_empty(),
            revision: revision.into(),
        })
    }

    /// Builds the revision's generator and runs it.
    pub fn generate(&self) -> Result<Code> {
        let out = tempfile::tempdir().map_err(|error| Error::new("a temporary folder", error))?;
        let mut cargo = programs::cargo();
        cargo.current_dir(&self.checkout.root);
        cargo.env("CARGO_TARGET_DIR", self.scratch.join("target"));
        cargo.env_remove(GRAMMAR_VARIABLE);
        cargo.args([
            "run",
            "--quiet",
            "--package",
            "spirv-ops-codegen",
            "--features",
            "tool",
        ]);
        cargo.args(["--", "emit", "--out"]).arg(out.path());
        programs::output(&mut cargo, &format!("the generator of {}", self.revision))?;
        let mut code = Code::new();
        for path in files::list(out.path())? {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            code.insert(name.into_owned(), files::read(&path)?);
        }
        Ok(code)
    }
}
