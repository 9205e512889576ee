//! The library's package folder, and the models that its grammar and definitions give.

use crate::{
    compatibility::{self, Dropped},
    definitions::{self, Node},
    error::{Error, Result},
    khronos::{Folder, Grammar},
    model::Model,
    sources::Sources,
};
use std::path::{Path, PathBuf};

pub(crate) struct Checkout {
    pub root: PathBuf,
}

/// What the library is built from.
pub(crate) struct Input {
    pub model: Model,
    pub grammar: Grammar,
}

impl Checkout {
    /// The vendored JSON.
    pub fn khronos(&self) -> PathBuf {
        self.root.join("grammar/khronos")
    }

    /// The vendored JSON and the project's definitions.
    pub fn sources(&self) -> Result<Sources> {
        Ok(Sources {
            grammar: Grammar::read(&self.khronos())?,
            definitions: definitions::load(&self.root.join("grammar/ops"))?,
        })
    }

    /// `folder` is an overlay on the vendored grammar, or a whole one to use in its place.
    pub fn input(&self, folder: Option<&Folder>) -> Result<Input> {
        let own = self.sources()?;
        let Some(folder) = folder else {
            return Ok(Input {
                model: own.model()?,
                grammar: own.grammar,
            });
        };
        let mut definitions = definitions::relaxed(&own.definitions);
        definitions.extend(outside_definitions(&folder.path)?);
        if folder.is_overlay {
            let sources = Sources {
                grammar: own.grammar.with_overlay(&folder.path)?,
                definitions,
            };
            return Ok(Input {
                model: sources.model()?,
                grammar: sources.grammar,
            });
        }
        let sources = Sources {
            grammar: Grammar::read(&folder.path)?,
            definitions,
        };
        replace(&own.model()?, sources, &folder.path)
    }
}

/// The definitions and the library's code use the vendored grammar's names, so all of those stay.
fn replace(vendored: &Model, sources: Sources, folder: &Path) -> Result<Input> {
    let plan = compatibility::plan(vendored, &sources, Dropped::Declare, &[])?;
    let sources = sources.with(plan.definitions()?.relaxed());
    let mut model = sources.model_checked_against(vendored)?;
    compatibility::restore(vendored, &mut model);
    if !sources.grammar.has_extended_sets() && vendored.sets.len() > 1 {
        let message = "no extinst.*.grammar.json here, so the vendored extended sets are used";
        model.warnings.push(Error::in_file(folder, message));
    }
    for doubt in &plan.doubts {
        if !doubt.is_open_in(&model) {
            continue;
        }
        let question = doubt.question();
        let message = format!("{}: {question}; say so with `operand_names`", doubt.owner);
        model.warnings.push(Error::new(&doubt.place, message));
    }
    Ok(Input {
        model,
        grammar: sources.grammar,
    })
}

/// The definitions beside a grammar. They cannot promise code, since that would be the library's.
fn outside_definitions(folder: &Path) -> Result<Vec<Node>> {
    let files = definitions::load(folder)?;
    for list in files.iter().filter_map(|file| file.get("ops")) {
        for entry in list.list()? {
            if let Some(flag) = entry.get("autogen_serialization")
                && !flag.bool()?
                && entry.get("instruction").map_or(Ok(true), Node::bool)?
            {
                let message = "a hand-written body is part of the library, so this belongs in its \
                    grammar/ops";
                return Err(flag.error(message));
            }
        }
    }
    Ok(files)
}
