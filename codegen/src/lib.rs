//! Generates the op set of `spirv-ops` from the Khronos grammar and the op definition files.
//!
//! The JSON is loaded, the definitions are applied to give one model, and one emitter an artefact
//! turns that model into Rust source. This crate serves the library's build script and, with the
//! `tool` feature, is the `cargo codegen` command. Its version moves with the library's.

#![forbid(unsafe_code)]
#![deny(missing_docs)]
#![cfg_attr(
    not(feature = "tool"),
    allow(dead_code, reason = "the command uses parts of the generator")
)]

mod build_script;
mod checkout;
mod compatibility;
mod definitions;
mod emit;
mod error;
mod files;
mod khronos;
mod model;
mod names;
mod resolve;
mod sources;
mod spelling;
#[cfg(feature = "tool")]
mod tool;
mod vocabulary;

use std::{path::Path, process::ExitCode};

/// The whole of the library's `build.rs`: generates into `OUT_DIR`, or prints why it cannot.
#[must_use]
pub fn build_script() -> ExitCode {
    exit_code(build_script::run())
}

/// The whole of the `build.rs` of `tests/every_op`: generates a test for each op of the library in
/// that folder.
#[doc(hidden)]
#[must_use]
pub fn op_tests_build_script(library: &Path) -> ExitCode {
    exit_code(build_script::run_for_op_tests(library))
}

/// The whole of the `cargo codegen` binary.
#[cfg(feature = "tool")]
#[must_use]
pub fn command() -> ExitCode {
    exit_code(tool::run())
}

fn exit_code(outcome: error::Result<()>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
