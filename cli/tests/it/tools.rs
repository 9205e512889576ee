//! The command under the names of SPIRV-Tools, and `install-links`.

use crate::{
    client::SCALAR_LAYOUT,
    run::{Folder, SHADER, binary},
};

const TOOLS: [&str; 6] = ["val", "opt", "link", "as", "dis", "cfg"];

fn invalid() -> Vec<u8> {
    binary(&SCALAR_LAYOUT.replace("OpReturn", "%a = OpNot %void %unused\nOpReturn"))
}

#[test]
fn each_tool_has_its_version_help_and_status_for_bad_usage() {
    let folder = Folder::with_links();
    for tool in TOOLS {
        let run = |flags| folder.run_tool(&format!("spirv-{tool} {flags}"), b"");
        let version = String::from_utf8(run("--version").stdout).unwrap();
        assert!(version.starts_with("SPIRV-Tools v20") && version.contains("spirv-ops"));
        let help = String::from_utf8(run("-h").stdout).unwrap();
        assert!(help.contains(&format!("Usage: spirv-{tool} ")), "{help}");
        let refusal = run("--what a.spv");
        assert!(refusal.status == 1 && refusal.stderr.contains("--what"));
    }
}

#[test]
fn the_tools_have_their_defaults_and_are_silent() {
    let folder = Folder::with_links();
    let output = |line: &str, input: &[u8]| {
        let outcome = folder.run_tool(line, input);
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""), "{line}");
        outcome.stdout
    };
    assert_eq!(output("spirv-val", SHADER), b"");
    assert_eq!(output("spirv-val .", b""), b"");
    assert_eq!(output("spirv-opt -o -", SHADER), SHADER);
    assert!(output("spirv-cfg a.spv", b"").starts_with(b"digraph"));
    let text = output("spirv-dis --raw-id=true --no-header=false", SHADER);
    assert_eq!(output("spirv-as --target-env vulkan1.2spv1.4", &text), b"");
    assert_eq!(folder.read("out.spv")[4..8], 0x1_0500u32.to_ne_bytes());
    folder.write("b.spv", &binary(SCALAR_LAYOUT));
    output(
        "spirv-link --verify-ids=true --target-env vulkan1.3spv1.6 b.spv",
        b"",
    );
    assert_eq!(output("spirv-val out.spv", b""), b"");
}

#[test]
fn refusals_have_the_form_and_the_status_of_the_originals() {
    let folder = Folder::with_links();
    folder.write("in/bad.spv", &invalid());
    folder.write("cut.spv", &SHADER[..40]);
    folder.write(
        "unknown.spv",
        &[SHADER, &(1 << 16 | 60000u32).to_le_bytes()].concat(),
    );
    for (line, status, start) in [
        ("spirv-val in/bad.spv", 1, "error: line 21: "),
        ("spirv-val in", 1, "error: in/bad.spv:21: "),
        ("spirv-val unknown.spv", 1, "error: line "),
        ("spirv-val a.spv a.spv", 1, "error: line 0: "),
        ("spirv-opt in/bad.spv -o out.spv", 1, "error: line 21: "),
        ("spirv-opt a.spv cut.spv -o out.spv", 1, "error: line 0: "),
        ("spirv-opt a.spv", 1, "error: line 0: "),
        ("spirv-link a.spv a.spv", 1, "error: "),
        ("spirv-as", 251, "error: 1: 1: "),
        ("spirv-as missing", 1, "error: missing: "),
        ("spirv-dis cut.spv", 252, "error: cut.spv: "),
        ("spirv-cfg cut.spv", 252, "error: cut.spv: "),
    ] {
        let outcome = folder.run_tool(line, b"OpNpo");
        assert_eq!(outcome.status, status, "{line}");
        assert!(
            outcome.stderr.starts_with(start),
            "{line}: {}",
            outcome.stderr
        );
        assert!(!folder.path("out.spv").exists(), "{line}");
    }
}

#[test]
fn links_replace_no_file_that_is_not_ours() {
    let folder = Folder::new();
    folder.write("bin/spirv-dis", b"theirs");
    let outcome = folder.run("install-links bin", b"");
    assert!(outcome.status == 1 && outcome.stderr.contains("spirv-dis"));
    assert_eq!(folder.read("bin/spirv-dis"), b"theirs");
    assert!(!folder.path("bin/spirv-val").exists());
}

#[cfg(unix)]
#[test]
fn links_of_an_earlier_installation_are_renewed() {
    use std::{fs, os::unix::fs::symlink};
    let folder = Folder::with_links();
    for (target, status) in [("gone/spirv-val", 1), ("gone/spirv-ops", 0)] {
        fs::remove_file(folder.path("bin/spirv-val")).unwrap();
        symlink(target, folder.path("bin/spirv-val")).unwrap();
        assert_eq!(folder.run("install-links bin", b"").status, status);
    }
    assert_eq!(folder.run_tool("spirv-val a.spv", b"").status, 0);
}
