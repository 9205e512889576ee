//! Generates the op set of `spirv-ops` from the Khronos grammar and the op definition files.
//!
//! The JSON is loaded, the definitions are applied to give one model, and one emitter an artefact turns that model
//! into Rust source. This crate serves the library's build script and, with the `tool` feature, is the
//! `cargo codegen` command. Its version moves with the library's.

#![forbid(unsafe_code)]
#![deny(missing_docs)]
#![cfg_attr(
    not(feature = "tool"),
    allow(dead_code, reason = "the command uses parts of the generator")
)]

mod checkout;
mod definitions;
mod emit;
mod error;
mod files;
mod handwritten;
mod keep;
mod khronos;
mod model;
mod names;
mod resolve;
#[cfg(feature = "tool")]
mod tool;

#[cfg(feature = "tool")]
pub use tool::command;

use checkout::Checkout;
use error::{Error, Result};
use std::{
    env,
    path::{Path, PathBuf},
    process::ExitCode,
};

const GRAMMAR_VARIABLE: &str = "SPIRV_OPS_GRAMMAR";
const NO_DELEGATION_VARIABLE: &str = "SPIRV_OPS_NO_DELEGATION";

/// The whole of the library's `build.rs`: generates into `OUT_DIR`, or prints why it cannot.
#[must_use]
pub fn build_script() -> ExitCode {
    exit_code(build())
}

fn exit_code(outcome: Result<()>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

fn build() -> Result<()> {
    let out = path_variable("OUT_DIR")
        .ok_or_else(|| Error::new("OUT_DIR", "not set: run this through cargo"))?;
    println!("cargo::rerun-if-env-changed={GRAMMAR_VARIABLE}");
    println!("cargo::rerun-if-env-changed={NO_DELEGATION_VARIABLE}");
    println!("cargo::rerun-if-changed=grammar");
    let grammar = path_variable(GRAMMAR_VARIABLE)
        .map(|path| grammar_folder(&path))
        .transpose()?;
    if let Some(folder) = &grammar {
        println!("cargo::rerun-if-changed={}", error::inert(folder.display()));
    }
    // Cargo runs a build script in its package's folder.
    let model = Checkout {
        root: PathBuf::new(),
    }
    .model(grammar.as_deref())?;
    // The published package has no tests.
    if Path::new("tests/every_op.rs").exists() {
        emit::op_tests::artefact(&model)?.write(&out)?;
    }
    let no_delegation =
        env::var_os(NO_DELEGATION_VARIABLE).is_some_and(|value| !value.is_empty() && value != "0");
    let is_wanted =
        |feature: &str| env::var_os(format!("CARGO_FEATURE_{}", feature.to_uppercase())).is_some();
    emit::all(&model, &emit::Options { no_delegation }, is_wanted)?
        .iter()
        .try_for_each(|it| it.write(&out))
}

/// Cargo does not tell a build script where it was started, but a shell does, in `PWD`.
fn grammar_folder(path: &Path) -> Result<PathBuf> {
    let (mut full, mut advice) = (path.to_owned(), "");
    if path.is_relative() {
        println!("cargo::rerun-if-env-changed=PWD");
        advice = "; if that is not the folder meant, give an absolute path";
        let mut starts = path_variable("PWD")
            .into_iter()
            .chain(env::current_dir().ok())
            .map(|start| start.join(path));
        full = starts
            .clone()
            .find(|it| it.exists())
            .or_else(|| starts.next())
            .unwrap_or(full);
    }
    khronos::locate(&full).map_err(|error| Error::new(GRAMMAR_VARIABLE, format!("{error}{advice}")))
}
