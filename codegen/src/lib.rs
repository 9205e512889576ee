//! Generates the op set of `spirv-ops` from the Khronos grammar and the op definition files.
//!
//! The JSON is loaded, the definitions are applied to give one model, and one emitter an artefact turns that model
//! into Rust source. This crate serves the library's build script; its version moves with the library's.

#![forbid(unsafe_code)]
#![deny(missing_docs)]
// Emitters for the verifier, assembly and dialect text use the rest of the model.
#![allow(dead_code)]

mod definitions;
mod emit;
mod error;
mod files;
mod handwritten;
mod khronos;
mod model;
mod names;
mod resolve;

use error::{Error, Result};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

/// Where the generator reads from.
struct Inputs {
    /// The library's package folder.
    root: PathBuf,
    /// A folder of Khronos JSON and op definitions to use in place of the vendored JSON.
    grammar: Option<PathBuf>,
}

impl Inputs {
    fn model(&self) -> Result<model::Model> {
        let vendored = self.root.join("grammar/khronos");
        let mut model = khronos::load(self.grammar.as_ref().unwrap_or(&vendored))?;
        let mut files = definitions::load(&self.root.join("grammar/ops"), self.grammar.is_some())?;
        if let Some(folder) = &self.grammar {
            files.extend(definitions::load(folder, false)?);
        }
        resolve::apply(&mut model, &files)?;
        handwritten::check(&model, &self.root.join("spirv-ops/binary"))?;
        Ok(model)
    }
}

/// The whole of the library's `build.rs`: generates into `OUT_DIR`, or prints why it cannot.
#[must_use]
pub fn build_script() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<()> {
    let out = env::var_os("OUT_DIR").ok_or_else(|| Error::new("OUT_DIR", "not set: run this through cargo"))?;
    let grammar = env::var_os("SPIRV_OPS_GRAMMAR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    println!("cargo::rerun-if-env-changed=SPIRV_OPS_GRAMMAR");
    println!("cargo::rerun-if-changed=grammar");
    if let Some(folder) = &grammar {
        println!("cargo::rerun-if-changed={}", folder.display());
    }
    // Cargo runs a build script in its package's folder.
    let model = Inputs { root: PathBuf::new(), grammar }.model()?;
    let is_wanted = |feature: &str| env::var_os(format!("CARGO_FEATURE_{}", feature.to_uppercase())).is_some();
    for artefact in emit::all(&model, &emit::Options::default(), is_wanted)? {
        let path = Path::new(&out).join(format!("{}.rs", artefact.name));
        fs::write(&path, artefact.source).map_err(|error| Error::in_file(&path, error))?;
    }
    Ok(())
}
