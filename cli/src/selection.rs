//! `--entry` and `--spec`: which entry points of many modules are meant, and under which values.

use anyhow::{Result, ensure};
use spirv_ops::{
    Module,
    analysis::{SpecKey, SpecValue},
    reflect::Reflection,
};

#[derive(clap::Args)]
pub struct SelectionArgs {
    /// Give the specialization constant with this id or name a value; may be repeated
    #[arg(long, value_name = "ID=VALUE")]
    spec: Vec<SpecValue>,
    /// Keep only the entry points of this name; may be repeated
    #[arg(long, value_name = "NAME")]
    entry: Vec<String>,
}

/// What the flags select in one module.
pub struct Selected {
    pub reflection: Reflection,
    /// The ids and names of `--spec` that the module has a constant for.
    keys: Vec<SpecKey>,
}

impl SelectionArgs {
    pub fn reflect(&self, module: &Module) -> Result<Selected> {
        let mut reflection = module.reflect_with(&self.spec.iter().cloned().collect())?;
        if !self.entry.is_empty() {
            let entry_points = &mut reflection.entry_points;
            entry_points.retain(|it| self.entry.contains(&it.name));
        }
        let own = self.spec.iter().filter(|it| it.is_for(module));
        Ok(Selected {
            reflection,
            keys: own.map(|it| it.key.clone()).collect(),
        })
    }

    /// Whether `--entry` names nothing in the module.
    pub fn leaves_out(&self, selected: &Selected) -> bool {
        !self.entry.is_empty() && selected.reflection.entry_points.is_empty()
    }

    /// Refuses a name or a value that suits none of the modules.
    pub fn check(&self, modules: &[&Selected]) -> Result<()> {
        for name in &self.entry {
            let has_it = |it: &&Selected| it.reflection.entry_point(name).is_some();
            ensure!(
                modules.iter().any(has_it),
                "no module has an entry point named \"{name}\""
            );
        }
        refuse_unused_values(&self.spec, modules.iter().flat_map(|it| &it.keys))
    }
}

/// Among many modules, some are bound to lack a constant. If all do, the value is a slip.
pub fn refuse_unused_values<'k>(
    values: &[SpecValue],
    used: impl Iterator<Item = &'k SpecKey> + Clone,
) -> Result<()> {
    for given in values {
        ensure!(
            used.clone().any(|key| *key == given.key),
            "--spec: no input has a constant with {}",
            given.key
        );
    }
    Ok(())
}
