//! `spirv-ops opt` into a folder: no file is lost.

use crate::{
    opt::BRANCHING,
    run::{Folder, SHADER, binary},
};

#[track_caller]
fn refused(folder: &Folder, line: &str, cause: &str) {
    let outcome = folder.run(line, b"");
    assert_eq!(outcome.status, 1, "{line}");
    assert!(outcome.stderr.contains(cause), "{line}: {}", outcome.stderr);
}

#[test]
fn one_file_goes_into_a_folder() {
    let folder = Folder::new();
    assert_eq!(folder.run("opt a.spv -o new/", b"").status, 0);
    folder.write("b.spv", SHADER);
    assert_eq!(folder.run("opt b.spv -o new", b"").status, 0);
    assert!(folder.read("new/a.spv") == SHADER && folder.read("new/b.spv") == SHADER);
    assert_eq!(folder.run("opt - -o new", SHADER).status, 2);
}

#[test]
fn the_output_folder_is_not_read_and_loses_nothing() {
    let folder = Folder::new();
    folder.write("in/a.spv", SHADER);
    for _ in 0..2 {
        let outcome = folder.run("opt --strip-debug in -o in/small", b"");
        assert_eq!(outcome.stdout, b"1 of 1 modules written\n");
    }
    let other = binary(BRANCHING);
    folder.write("in/small/a.spv", &other);
    folder.write("in/0.spv", SHADER);
    for output in ["in/small", "./in/../in/small/"] {
        refused(&folder, &format!("opt in -o {output}"), "would be replaced");
    }
    assert!(folder.read("in/small/a.spv") == other && !folder.path("in/small/0.spv").exists());
    assert_eq!(folder.run("opt --strip-debug in -o in", b"").status, 0);
    assert!(folder.read("in/a.spv").len() < SHADER.len());
}

#[test]
fn a_clash_is_refused_before_any_write() {
    let folder = Folder::new();
    folder.write("first.spv", SHADER);
    folder.write("in/a.spv", &binary(BRANCHING));
    refused(&folder, "opt first.spv a.spv in -o out", "both be written");
    refused(&folder, "opt in a.spv -o .", "replace the input a.spv");
    refused(&folder, "opt in a.spv -o out/..", "cannot write");
    assert!(!folder.path("out").exists() && folder.read("a.spv") == SHADER);
    assert_eq!(folder.run("opt a.spv ./a.spv -o out", b"").status, 0);
}

#[cfg(unix)]
#[test]
fn a_clash_is_seen_through_links() {
    use std::os::unix::fs::symlink;
    let folder = Folder::new();
    folder.write("b.spv", &binary(BRANCHING));
    folder.write("out/notes.txt", b"");
    symlink("c.spv", folder.path("out/a.spv")).unwrap();
    symlink("c.spv", folder.path("out/b.spv")).unwrap();
    refused(&folder, "opt a.spv b.spv -o out", "both be written");
    symlink("../a.spv", folder.path("out/c.spv")).unwrap();
    refused(&folder, "opt b.spv a.spv -o out", "replace the input");
    assert_eq!(folder.read("a.spv"), SHADER);
}

#[test]
fn a_value_must_have_a_constant_in_some_input() {
    let folder = Folder::new();
    folder.write("b.spv", &binary(BRANCHING));
    for inputs in ["b.spv", "a.spv b.spv"] {
        let line = format!("opt --specialize --spec 4=false --spec 9=1 {inputs} -o out");
        refused(&folder, &line, "spec id 9");
        assert!(!folder.path("out").exists());
    }
    let outcome = folder.run("opt --specialize --spec 4=false a.spv b.spv -o out", b"");
    assert_eq!(outcome.stdout, b"2 of 2 modules written\n");
}
