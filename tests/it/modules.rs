//! Making modules from text, and looking at them.

use spirv_ops::{
    Id, Module,
    asm::{AssembleOptions, assemble_with},
};
use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

/// The binary of assembly text, with `%7` as id 7.
pub fn words(text: &str) -> Vec<u32> {
    let options = AssembleOptions {
        preserve_numeric_ids: true,
        ..Default::default()
    };
    assemble_with(text, &options).unwrap_or_else(|errors| panic!("{errors}"))
}

pub fn module(text: &str) -> Module {
    spirv_ops::deserialize_words(&words(text)).unwrap_or_else(|error| panic!("{error}"))
}

pub fn id(number: u32) -> Id {
    Id::new(number)
}

/// Each op's text, after a trip through the binary.
pub fn lines(module: &Module) -> Vec<String> {
    let reread = spirv_ops::deserialize(&module.serialize().unwrap())
        .unwrap_or_else(|error| panic!("{error}"));
    reread.ops().map(|op| op.to_string()).collect()
}

/// Asserts which lines an edit removed and which it added, and that the others kept their order.
#[track_caller]
pub fn assert_changes(before: &Module, after: &Module, removed: &[&str], added: &[&str]) {
    let without = |mut lines: Vec<String>, gone: &[&str]| {
        for line in gone {
            let at = lines
                .iter()
                .rposition(|own| own == line)
                .unwrap_or_else(|| panic!("no `{line}` in {lines:#?}"));
            lines.remove(at);
        }
        lines
    };
    assert_eq!(
        without(lines(before), removed),
        without(lines(after), added)
    );
}

/// Asserts that these lines follow each other.
#[track_caller]
pub fn assert_run(module: &Module, run: &[&str]) {
    let lines = lines(module);
    assert!(
        lines.windows(run.len()).any(|window| window == run),
        "{lines:#?}"
    );
}

/// Every binary of the shared corpus.
pub fn corpus() -> Vec<(PathBuf, Vec<u8>)> {
    let mut folders = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus")];
    let mut found = Vec::new();
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(&folder)
            .expect("the shared corpus")
            .map(|entry| entry.unwrap().path())
        {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "spv") {
                found.push((path.clone(), fs::read(path).unwrap()));
            }
        }
    }
    assert!(found.len() > 1000);
    found
}

/// What spirv-val has against the binary.
pub fn spirv_val(binary: &[u8]) -> Result<(), String> {
    spirv_val_for(binary, "spv1.6")
}

/// What spirv-val has against the binary in a target environment.
pub fn spirv_val_for(binary: &[u8], environment: &str) -> Result<(), String> {
    let mut command = Command::new("spirv-val");
    let mut child = command
        .args(["--target-env", environment, "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("spirv-val on PATH");
    child.stdin.take().unwrap().write_all(binary).unwrap();
    let output = child.wait_with_output().unwrap();
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}

/// A valid shader with names, a decoration group, locations, a branch and a phi.
pub const SHADER: &str = r#"
    OpCapability Shader
    %1 = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %20 "main" %12 %13
    OpExecutionMode %20 OriginUpperLeft
    %2 = OpString "a.frag"
    OpName %20 "main"
    OpName %23 "difference"
    OpMemberName %15 1 "second"
    OpDecorate %23 NoContraction
    OpDecorate %14 SpecId 3
    OpDecorate %3 RelaxedPrecision
    OpDecorate %3 Location 0
    %3 = OpDecorationGroup
    OpGroupDecorate %3 %12 %13
    OpMemberDecorate %15 0 Offset 0
    OpMemberDecorate %15 1 Offset 16
    OpMemberDecorate %15 1 RowMajor
    OpMemberDecorate %15 1 MatrixStride 16
    %4 = OpTypeVoid
    %5 = OpTypeFunction %4
    %6 = OpTypeFloat 32
    %7 = OpTypeBool
    %8 = OpTypePointer Input %6
    %9 = OpTypePointer Output %6
    %10 = OpConstant %6 1
    %11 = OpConstant %6 2
    %12 = OpVariable %8 Input
    %13 = OpVariable %9 Output
    %14 = OpSpecConstant %6 0.5
    %16 = OpTypeVector %6 2
    %17 = OpTypeMatrix %16 2
    %15 = OpTypeStruct %6 %17
    %20 = OpFunction %4 None %5
    %21 = OpLabel
    %22 = OpLoad %6 %12
    OpLine %2 7 3
    %23 = OpFSub %6 %22 %10
    %24 = OpFOrdLessThan %7 %23 %14
    OpSelectionMerge %27 None
    OpBranchConditional %24 %25 %27
    %25 = OpLabel
    %26 = OpExtInst %6 %1 Sqrt %23
    OpBranch %27
    %27 = OpLabel
    %28 = OpPhi %6 %11 %21 %26 %25
    OpStore %13 %28
    OpReturn
    OpFunctionEnd
"#;
