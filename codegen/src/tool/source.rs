//! Where the library is, and the options that say what to generate.

use super::programs;
use crate::{
    build_script::GRAMMAR_VARIABLE,
    checkout::Checkout,
    emit::{Form, Options},
    error::{Error, Result},
    files::path_variable,
    khronos::Folder,
    model::Model,
};
use clap::{ValueEnum, builder::PossibleValue};
use serde_json::Value;
use std::{
    env,
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
pub(super) struct Source {
    #[command(flatten)]
    pub grammar: GrammarOption,
    #[command(flatten)]
    pub form: FormOption,
}

#[derive(clap::Args)]
pub(super) struct GrammarOption {
    /// An overlay or a whole grammar, with any op definitions [default: $SPIRV_OPS_GRAMMAR]
    #[arg(long, value_name = "DIR")]
    grammar: Option<PathBuf>,
}

impl GrammarOption {
    pub fn model(&self, library: &Checkout) -> Result<Model> {
        let path = self.grammar.clone().or(path_variable(GRAMMAR_VARIABLE));
        model(library, path.as_deref())
    }
}

/// What the library would be built from. Warnings go to standard error.
pub(super) fn model(library: &Checkout, grammar: Option<&Path>) -> Result<Model> {
    let folder = grammar.map(Folder::locate).transpose()?;
    let model = library.input(folder.as_ref())?.model;
    warn(&model);
    Ok(model)
}

pub(super) fn warn(model: &Model) {
    for warning in &model.warnings {
        eprintln!("warning: {warning}");
    }
}

#[derive(clap::Args)]
pub(super) struct FormOption {
    /// How to write the deserializers
    #[arg(long, value_enum, default_value = "delegated")]
    form: Form,
    /// Short for --form expanded
    #[arg(long, conflicts_with = "form")]
    no_delegation: bool,
}

impl FormOption {
    pub fn options(&self) -> Options {
        match self.no_delegation {
            true => Options::of(Form::Expanded),
            false => Options::of(self.form),
        }
    }
}

impl ValueEnum for Form {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).help(meaning(*self)))
    }
}

pub(super) fn meaning(form: Form) -> &'static str {
    match form {
        Form::Delegated => "the generic function, and equal bodies shared",
        Form::Shared => "no generic function, equal bodies shared",
        Form::Expanded => "a body for every op",
    }
}

fn current_folder() -> Result<PathBuf> {
    env::current_dir().map_err(|error| Error::new("the current folder", error))
}

/// The nearest folder, from the current one upward, that has the grammar and its definitions.
pub(super) fn checkout() -> Result<Checkout> {
    let current = current_folder()?;
    let is_root =
        |it: &Path| it.join("grammar/ops").is_dir() && it.join("grammar/khronos").is_dir();
    let Some(depth) = current.ancestors().position(is_root) else {
        let message = "not in a checkout of spirv-ops: no grammar/ops found";
        return Err(Error::in_file(&current, message));
    };
    // A relative path keeps errors short.
    Ok(Checkout {
        root: std::iter::repeat_n("..", depth).collect(),
    })
}

/// The checkout, or else the copy of the library that the current crate depends on.
pub(super) fn library() -> Result<Checkout> {
    if let Ok(checkout) = checkout() {
        return Ok(checkout);
    }
    let current = current_folder()?;
    let elsewhere = || {
        let message = "not in a checkout of spirv-ops, nor in a crate that depends on it";
        Error::in_file(&current, message)
    };
    if !current.ancestors().any(|it| it.join("Cargo.toml").exists()) {
        return Err(elsewhere());
    }
    let arguments = ["metadata", "--format-version=1", "--all-features"];
    let text = programs::output(programs::cargo().args(arguments), "cargo metadata")?;
    let metadata: Value =
        serde_json::from_str(&text).map_err(|error| Error::new("cargo metadata", error))?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let mut copies: Vec<_> = packages.filter(|it| it["name"] == "spirv-ops").collect();
    let found = copies.first().ok_or_else(elsewhere)?["version"].clone();
    let own = env!("CARGO_PKG_VERSION");
    copies.retain(|package| package["version"] == own);
    let Some(manifest) = copies.first().and_then(|it| it["manifest_path"].as_str()) else {
        let message = format!("the crate uses spirv-ops {found}, and this generator is {own}");
        return Err(Error::in_file(&current, message));
    };
    Ok(Checkout {
        root: Path::new(manifest).with_file_name(""),
    })
}
