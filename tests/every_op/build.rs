//! Generates a test for each op into `OUT_DIR`.

use std::{path::Path, process::ExitCode};

fn main() -> ExitCode {
    spirv_ops_codegen::op_tests_build_script(Path::new("../.."))
}
