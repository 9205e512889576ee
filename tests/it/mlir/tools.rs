//! Against MLIR itself, the validator and a driver.

use super::{all_of, assemble, fixtures, parse, print_generic, reprint};
use crate::vulkan;
use spirv_ops::{mlir, spec::Opcode};
use std::{
    collections::HashSet,
    fs,
    io::Write,
    process::{Command, Stdio},
};

/// What a command line writes for this input.
fn run(line: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    let mut child = command
        .args(words)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect(line);
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_ref())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{line}");
    output.stdout
}

/// The lines of a text without plain branches, plain labels and the numbers of blocks. MLIR's
/// serializer starts a new block for every selection.
fn without_jumps(text: &str) -> Vec<String> {
    let lines = text.lines().map(|line| {
        let code = line.split("//").next().unwrap().trim();
        let unnumbered = |piece: &str| piece.trim_start_matches(char::is_numeric).to_owned();
        Vec::from_iter(code.split("^bb").map(unnumbered)).join("^")
    });
    lines
        .filter(|line| line != "spirv.Branch ^" && line != "^:")
        .collect()
}

#[test]
#[ignore = "needs mlir-translate-22 and mlir-opt-22"]
fn mlir_reads_both_forms_as_the_same_module_and_we_read_both_of_its() {
    for (path, text) in fixtures("dialect") {
        for form in [text.clone(), print_generic(&parse(&text))] {
            let binary = run(
                "mlir-translate-22 --no-implicit-module --serialize-spirv",
                &form,
            );
            let printed = mlir::print(&spirv_ops::deserialize(&binary).unwrap()).unwrap();
            assert_eq!(without_jumps(&printed), without_jumps(&text), "{path:?}");
        }
        for line in [
            "mlir-opt-22 --mlir-print-debuginfo",
            "mlir-opt-22 --mlir-print-op-generic",
        ] {
            assert_eq!(
                reprint(str::from_utf8(&run(line, &text)).unwrap()),
                text,
                "{path:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn mlir_reads_structs_that_point_at_each_other() {
    let text = include_str!("../../fixtures/mlir/additions/mutual.mlir");
    assert_eq!(
        reprint(str::from_utf8(&run("mlir-opt-22", text)).unwrap()),
        text
    );
}

#[test]
#[ignore = "needs spirv-val"]
fn additions_give_valid_modules() {
    for (_, text) in fixtures("additions") {
        run("spirv-val -", parse(&text).serialize().unwrap());
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn rare_modules_stay_valid() {
    for (_, source) in fixtures("binaries") {
        let before = assemble(&source);
        run("spirv-val -", before.serialize().unwrap());
        let after = parse(&mlir::print(&before).unwrap());
        run("spirv-val -", after.serialize().unwrap());
    }
}

#[test]
#[ignore = "needs glslang, spirv-opt, spirv-val and a Vulkan driver"]
fn kernels_compute_the_same_after_the_trip_through_text() {
    let input: Vec<u32> = (0..64).collect();
    let scratch = format!("{}/mlir_kernel.spv", env!("CARGO_TARGET_TMPDIR"));
    for (path, _) in fixtures("kernels") {
        assert!(
            Command::new("glslang")
                .args(["--quiet", "-V", "-o", &scratch])
                .arg(&path)
                .status()
                .unwrap()
                .success()
        );
        let compiled = fs::read(&scratch).unwrap();
        // The optimizer makes phis of variables, and inlines calls as constructs that do not nest.
        let optimized = [
            run("spirv-opt --ssa-rewrite - -o -", &compiled),
            run("spirv-opt -O - -o -", &compiled),
        ];
        for binary in optimized.iter().chain([&compiled]) {
            let before = spirv_ops::deserialize(binary).unwrap();
            assert_eq!(all_of(&before, Opcode::Phi).len() > 3, *binary != compiled);
            let wanted = vulkan::run(&before.serialize_words().unwrap(), &input, 64);
            assert!(
                wanted.iter().collect::<HashSet<_>>().len() > 20,
                "{wanted:?}"
            );
            for text in [mlir::print(&before).unwrap(), print_generic(&before)] {
                let after = parse(&text);
                run(
                    "spirv-val --target-env vulkan1.0 -",
                    after.serialize().unwrap(),
                );
                assert_eq!(
                    vulkan::run(&after.serialize_words().unwrap(), &input, 64),
                    wanted,
                    "{path:?}\n{text}"
                );
            }
        }
    }
}
