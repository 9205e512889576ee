//! Generates for some of a model's ops. What that adds to generating for none is their code, whichever emitter wrote it.

use crate::{
    checkout,
    definitions::Node,
    emit::{self, Artefact, Options},
    error::Result,
    model::{Model, Op},
};
use std::path::Path;

pub(super) struct Slicer {
    pub model: Model,
    options: Options,
    without_ops: Model,
    /// Every artefact, as it is with no ops at all.
    pub bare: Vec<Artefact>,
}

impl Slicer {
    pub fn new(folder: &Path, files: &[Node], options: Options) -> Result<Self> {
        // Definitions name ops that a slice lacks.
        let model = checkout::load(folder, &checkout::relaxed(files))?;
        let mut without_ops = model.clone();
        without_ops.sets.iter_mut().for_each(|set| set.ops.clear());
        let bare = emit::all(&without_ops, &options, |_| true)?;
        Ok(Self {
            model,
            options,
            without_ops,
            bare,
        })
    }

    /// The chosen artefacts, for these ops alone.
    pub fn emit(&self, ops: &[&Op], is_chosen: impl Fn(&str) -> bool) -> Result<Vec<Artefact>> {
        let mut model = self.without_ops.clone();
        for &op in ops {
            model.sets[op.set].ops.push(op.clone());
        }
        emit::some(&model, &self.options, |emitter| is_chosen(emitter.name))
    }

    pub fn bare_source(&self, name: &str) -> &str {
        self.bare
            .iter()
            .find(|artefact| artefact.name == name)
            .map_or("", |artefact| &artefact.source)
    }
}
