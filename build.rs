//! Generates the op set from `grammar/` into `OUT_DIR`.

use std::process::ExitCode;

fn main() -> ExitCode {
    spirv_ops_codegen::build_script()
}
