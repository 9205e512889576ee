//! Compiles a small imperative language to a Vulkan compute shader. `backend.rs` is the part that
//! uses the builder, and `programs/` shows the language.
//!
//! `cargo run --example compiler -- examples/compiler/programs/histogram.txt OUT.spv`

pub mod ast;
pub mod backend;
#[allow(dead_code, reason = "the tests hold shaders against it")]
pub mod interpreter;
pub mod parser;

use std::{env, error::Error, fs, process::ExitCode};

fn run() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [input, output] = &arguments[..] else {
        return Err("usage: compiler PROGRAM OUT.spv".into());
    };
    let program = parser::parse(&fs::read_to_string(input)?)?;
    Ok(fs::write(output, backend::compile(&program)?.serialize()?)?)
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
