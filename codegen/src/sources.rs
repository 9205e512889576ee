//! A grammar with its definitions, and the model that they give.

use crate::{
    definitions::{self, Node},
    error::Result,
    khronos::{self, DoubtfulAlias, Grammar},
    model::Model,
    resolve,
};

#[derive(Clone)]
pub(crate) struct Sources {
    pub grammar: Grammar,
    /// The root table of each definition file.
    pub definitions: Vec<Node>,
}

impl Sources {
    pub fn model(&self) -> Result<Model> {
        Ok(self.load()?.0)
    }

    /// The model, with a warning for each repeated value that is no alias in `trusted` either.
    pub fn model_checked_against(&self, trusted: &Model) -> Result<Model> {
        let (mut model, doubtful) = self.load()?;
        for alias in doubtful {
            let name = &model.kinds[alias.kind].name;
            let is_known = trusted.kinds.iter().any(|kind| {
                let has = |name: &String| kind.enumerant(name).is_some();
                kind.name == *name && alias.names.iter().all(has)
            });
            if !is_known {
                model.warnings.push(alias.warning);
            }
        }
        Ok(model)
    }

    fn load(&self) -> Result<(Model, Vec<DoubtfulAlias>)> {
        let (mut model, doubtful) = khronos::load(&self.grammar, &self.definitions)?;
        resolve::apply(&mut model, &self.definitions)?;
        Ok((model, doubtful))
    }

    /// A copy whose definitions may name what the grammar lacks.
    pub fn relaxed(&self) -> Self {
        Self {
            grammar: self.grammar.clone(),
            definitions: definitions::relaxed(&self.definitions),
        }
    }

    pub fn with(mut self, file: Node) -> Self {
        self.definitions.push(file);
        self
    }
}
