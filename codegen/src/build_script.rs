//! The library's build script.

use crate::{
    checkout::{Checkout, Input},
    emit::{self, Form, Options},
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
    let out = out_folder()?;
    println!("cargo::rerun-if-env-changed={FORM_VARIABLE}");
    // Cargo runs a build script in its package's folder.
    let input = input(Path::new(""))?;
    for warning in &input.model.warnings {
        println!("cargo::warning={warning}");
    }
    let grammar = &input.grammar;
    let overlay = grammar.overlay_name.as_deref().unwrap_or_default();
    println!("cargo::rustc-env=SPIRV_OPS_GRAMMAR_NAME={}", grammar.name);
    println!("cargo::rustc-env=SPIRV_OPS_OVERLAY_NAME={overlay}");

    let options = Options::of(form());
    let is_wanted = |emitter: &emit::Emitter| emitter.feature.is_none_or(has_feature);
    let artefacts = emit::run(&input.model, &options, &is_wanted)?;
    artefacts.iter().try_for_each(|it| it.write(&out))
}

pub(crate) fn run_for_op_tests(library: &Path) -> Result<()> {
    let out = out_folder()?;
    emit::op_tests::artefact(&input(library)?.model)?.write(&out)
}

fn out_folder() -> Result<PathBuf> {
    path_variable("OUT_DIR").ok_or_else(|| Error::new("OUT_DIR", "not set: run this through cargo"))
}

/// Reads what the library is built from, and tells cargo to watch it.
fn input(library: &Path) -> Result<Input> {
    let watch = |path: &Path| println!("cargo::rerun-if-changed={}", inert(path.display()));
    println!("cargo::rerun-if-env-changed={GRAMMAR_VARIABLE}");
    watch(&library.join("grammar"));
    let folder = path_variable(GRAMMAR_VARIABLE);
    let folder = folder
        .map(|path| grammar_folder(library, &path))
        .transpose()?;
    if let Some(folder) = &folder {
        watch(&folder.path);
    }
    let root = library.to_owned();
    Checkout { root }.input(folder.as_ref())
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
fn grammar_folder(library: &Path, path: &Path) -> Result<Folder> {
    let mut full = path.to_owned();
    let mut advice = "";
    if path.is_relative() {
        println!("cargo::rerun-if-env-changed=PWD");
        advice = "; if that is not the folder meant, give an absolute path";
        let own = env::current_dir().ok().map(|it| it.join(library));
        let starts = [path_variable("PWD"), own];
        let paths: Vec<_> = starts.iter().flatten().map(|it| it.join(path)).collect();
        let found = paths.iter().find(|path| path.exists());
        full = found.or(paths.first()).cloned().unwrap_or(full);
    }
    Folder::locate(&full).map_err(|error| Error::new(GRAMMAR_VARIABLE, format!("{error}{advice}")))
}
