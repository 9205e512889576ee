//! The library's package folder, and the models that its grammar and definitions give.

use crate::{
    definitions::{self, Node},
    error::Result,
    handwritten,
    keep::{self, Dropped},
    khronos,
    model::Model,
    resolve,
};
use std::path::{Path, PathBuf};

pub(crate) struct Checkout {
    pub root: PathBuf,
}

impl Checkout {
    /// The vendored JSON.
    pub fn khronos(&self) -> PathBuf {
        self.root.join("grammar/khronos")
    }

    /// The root tables of the project's definition files.
    pub fn definitions(&self) -> Result<Vec<Node>> {
        definitions::load(&self.root.join("grammar/ops"), false)
    }

    /// What the library is built from. `grammar` is a folder of JSON and definitions to use in place of the vendored JSON.
    pub fn model(&self, grammar: Option<&Path>) -> Result<Model> {
        let (folder, files) = self.sources(grammar)?;
        self.checked(&folder, &files)
    }

    /// The folder of JSON and the definitions for [`Self::model`].
    pub fn sources(&self, grammar: Option<&Path>) -> Result<(PathBuf, Vec<Node>)> {
        let own = self.definitions()?;
        let Some(folder) = grammar else {
            return Ok((self.khronos(), own));
        };
        let mut files = relaxed(&own);
        files.extend(definitions::load(folder, false)?);
        // The definitions and the library's code use the vendored grammar's names.
        let library = self.root.join("spirv-ops");
        let kept = keep::plan(
            &load(&self.khronos(), &own)?,
            folder,
            &files,
            Dropped::DeclareFor(&library),
        )?;
        files.push(kept.definitions(true)?);
        Ok((folder.to_owned(), files))
    }

    /// A model whose hand-written bodies are all there.
    pub fn checked(&self, folder: &Path, files: &[Node]) -> Result<Model> {
        let model = load(folder, files)?;
        handwritten::check(&model, &self.root.join("spirv-ops/binary"))?;
        Ok(model)
    }
}

/// A folder of JSON with these definitions applied.
pub(crate) fn load(folder: &Path, files: &[Node]) -> Result<Model> {
    let mut model = khronos::load(folder, &keep::declared(files)?)?;
    resolve::apply(&mut model, files)?;
    Ok(model)
}

/// The definitions, for a grammar that they were not written for.
pub(crate) fn relaxed(files: &[Node]) -> Vec<Node> {
    files.iter().map(Node::relaxed).collect()
}
