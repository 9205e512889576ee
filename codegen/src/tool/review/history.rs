//! The way from a revision's generated code to the working tree's. The generator, the grammar and
//! the definitions are swapped one at a time, so that each change has a cause.

use super::base::Base;
use crate::{
    checkout::Checkout,
    compatibility,
    emit::{self, Options},
    error::Result,
    files,
    model::Model,
    sources::Sources,
    tool::diff::drop_kept,
};
use std::collections::{BTreeMap, BTreeSet};

/// The source of each artefact, by its name.
pub(super) type Code = BTreeMap<String, String>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    Emitter,
    Grammar,
    Definition,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Emitter => "emitter",
            Self::Grammar => "grammar",
            Self::Definition => "definition",
        }
    }
}

pub(super) struct History {
    /// The code at the start, and after each step.
    pub codes: Vec<Code>,
    /// What each step swaps: several things, if the mix between them does not generate.
    causes: Vec<Vec<Cause>>,
    /// That of the revision, if today's generator can read it.
    pub old_model: Option<Model>,
    pub new_model: Model,
}

pub(super) struct Step<'a> {
    causes: &'a [Cause],
    /// Before and after.
    pub code: [&'a Code; 2],
}

impl Step<'_> {
    pub fn has(&self, cause: Cause) -> bool {
        self.causes.contains(&cause)
    }

    pub fn cause(&self) -> String {
        let names: Vec<_> = self.causes.iter().map(|cause| cause.name()).collect();
        names.join(" or ")
    }
}

impl History {
    pub fn new(checkout: &Checkout, base: &Base) -> Result<Self> {
        let new_model = checkout.sources()?.model()?;
        let old_model = base.checkout.sources().and_then(|it| it.model());
        let old_code = old_model.as_ref().map_err(Clone::clone).and_then(generate);
        let mut stages = Vec::new();
        let start = if base.has_own_generator {
            stages.push((Cause::Emitter, old_code.ok()));
            base.generate()?
        } else {
            old_code?
        };
        if json_files(checkout)? != json_files(&base.checkout)? {
            stages.push((Cause::Grammar, updated_code(checkout, base).ok()));
        }
        stages.push((Cause::Definition, Some(generate(&new_model)?)));

        let mut history = Self {
            codes: vec![start],
            causes: Vec::new(),
            old_model: old_model.ok(),
            new_model,
        };
        let mut causes = Vec::new();
        for (cause, code) in stages {
            causes.push(cause);
            if let Some(code) = code {
                history.codes.push(code);
                history.causes.push(std::mem::take(&mut causes));
            }
        }
        Ok(history)
    }

    pub fn has(&self, cause: Cause) -> bool {
        self.steps().any(|step| step.has(cause))
    }

    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        let pairs = self.causes.iter().zip(self.codes.windows(2));
        pairs.map(|(causes, code)| Step {
            causes,
            code: [&code[0], &code[1]],
        })
    }

    /// The code of the revision, and that of the working tree.
    pub fn ends(&self) -> [&Code; 2] {
        [&self.codes[0], &self.codes[self.causes.len()]]
    }

    /// The artefacts that differ between the two ends.
    pub fn changed_files(&self) -> BTreeSet<&String> {
        let [before, after] = self.ends();
        let names = before.keys().chain(after.keys());
        names
            .filter(|&it| before.get(it) != after.get(it))
            .collect()
    }
}

fn generate(model: &Model) -> Result<Code> {
    let artefacts = emit::run(model, &Options::default(), &|_| true)?.into_iter();
    Ok(artefacts.map(|it| (it.name.into(), it.source)).collect())
}

/// The code of the revision's definitions after an update to the working tree's grammar.
fn updated_code(checkout: &Checkout, base: &Base) -> Result<Code> {
    let Sources {
        grammar,
        definitions,
    } = checkout.sources()?;
    let mut old = base.checkout.sources()?.definitions;
    drop_kept(&base.checkout, &mut old);
    let kept = checkout.root.join(compatibility::FILE);
    old.extend(definitions.into_iter().filter(|file| file.file() == kept));
    let sources = Sources {
        grammar,
        definitions: old,
    };
    generate(&sources.relaxed().model()?)
}

fn json_files(checkout: &Checkout) -> Result<Vec<String>> {
    let mut paths = files::list(&checkout.khronos())?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
    paths.iter().map(|path| files::read(path)).collect()
}
