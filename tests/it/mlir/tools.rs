//! Against MLIR itself, the validator and a driver.

use super::{fixtures, parse, print_generic, reprint};
use spirv_ops::mlir;
use std::{
    io::Write,
    process::{Command, Stdio},
};

/// What a command line writes for this input.
fn run(line: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    let mut child = command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect(line);
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{line}");
    output.stdout
}

#[test]
#[ignore = "needs mlir-translate-22 and mlir-opt-22"]
fn mlir_reads_both_forms_as_the_same_module_and_we_read_both_of_its() {
    for (path, text) in fixtures("dialect") {
        for form in [text.clone(), print_generic(&parse(&text))] {
            let binary = run("mlir-translate-22 --no-implicit-module --serialize-spirv", &form);
            assert_eq!(mlir::print(&spirv_ops::deserialize(&binary).unwrap()).unwrap(), text, "{path:?}");
        }
        for line in ["mlir-opt-22 --mlir-print-debuginfo", "mlir-opt-22 --mlir-print-op-generic"] {
            assert_eq!(reprint(str::from_utf8(&run(line, &text)).unwrap()), text, "{path:?}");
        }
    }
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn mlir_reads_structs_that_point_at_each_other() {
    let text = include_str!("../../fixtures/mlir/additions/mutual.mlir");
    assert_eq!(reprint(str::from_utf8(&run("mlir-opt-22", text)).unwrap()), text);
}

#[test]
#[ignore = "needs spirv-val"]
fn additions_give_valid_modules() {
    for (_, text) in fixtures("additions") {
        run("spirv-val -", parse(&text).serialize().unwrap());
    }
}
