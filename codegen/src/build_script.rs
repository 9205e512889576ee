//! The library's build script.

use crate::{
    checkout::Checkout,
    emit::{self, Form, Options, layout},
    error::{Error, Result, inert},
    files::path_variable,
    khronos::Folder,
};
use std::{
    env,
    path::{Path, PathBuf},
};

pub(crate) const GRAMMAR_VARIABLE: &str = "SPIRV_OPS_GRAMMAR";
pub(crate) const FORM_VARIABLE: &str = "SPIRV_OPS_NO_DELEGATION";

pub(crate) fn run() -> Result<()> {
    let out = path_variable("OUT_DIR")
        .ok_or_else(|| Error::new("OUT_DIR", "not set: run this through cargo"))?;
    println!("cargo::rerun-if-env-changed={GRAMMAR_VARIABLE}");
    println!("cargo::rerun-if-env-changed={FORM_VARIABLE}");
    println!("cargo::rerun-if-changed=grammar");
    let folder = path_variable(GRAMMAR_VARIABLE);
    let folder = folder.map(|path| grammar_folder(&path)).transpose()?;
    if let Some(folder) = &folder {
        println!("cargo::rerun-if-changed={}", inert(folder.path.display()));
    }
    // Cargo runs a build script in its package's folder.
    let checkout = Checkout {
        root: PathBuf::new(),
    };
    let input = checkout.input(folder.as_ref())?;
    for warning in &input.model.warnings {
        println!("cargo::warning={warning}");
    }
    let grammar = &input.grammar;
    let overlay = grammar.overlay_name.as_deref().unwrap_or_default();
    println!("cargo::rustc-env=SPIRV_OPS_GRAMMAR_NAME={}", grammar.name);
    println!("cargo::rustc-env=SPIRV_OPS_OVERLAY_NAME={overlay}");

    // The published package has no tests.
    if Path::new("tests/every_op.rs").exists() {
        emit::op_tests::artefact(&input.model)?.write(&out)?;
    }
    let options = Options::of(form());
    let is_wanted = |emitter: &emit::Emitter| emitter.feature.is_none_or(has_feature);
    let artefacts = emit::run(&input.model, &options, layout::plain, &is_wanted)?;
    artefacts.iter().try_for_each(|it| it.write(&out))
}

fn has_feature(feature: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{}", feature.to_uppercase())).is_some()
}

fn form() -> Form {
    match env::var_os(FORM_VARIABLE) {
        None => Form::Delegated,
        Some(value) if value.is_empty() || value == "0" => Form::Delegated,
        Some(value) if value == Form::Shared.name() => Form::Shared,
        Some(_) => Form::Expanded,
    }
}

/// Cargo does not tell a build script where it was started, but a shell does, in `PWD`.
fn grammar_folder(path: &Path) -> Result<Folder> {
    let mut full = path.to_owned();
    let mut advice = "";
    if path.is_relative() {
        println!("cargo::rerun-if-env-changed=PWD");
        advice = "; if that is not the folder meant, give an absolute path";
        let starts = [path_variable("PWD"), env::current_dir().ok()];
        let paths: Vec<_> = starts.iter().flatten().map(|it| it.join(path)).collect();
        let found = paths.iter().find(|path| path.exists());
        full = found.or(paths.first()).cloned().unwrap_or(full);
    }
    Folder::locate(&full).map_err(|error| Error::new(GRAMMAR_VARIABLE, format!("{error}{advice}")))
}
