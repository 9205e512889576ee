//! `spirv-ops roundtrip`.

use crate::run::{Folder, SHADER};

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let folder = Folder::new();
    folder.write("deep/b.spv", SHADER);
    folder.write("bad.spv", &SHADER[..40]);
    folder.write("notes.txt", b"no module");
    let outcome = folder.run("roundtrip . missing.spv", b"");
    assert_eq!(outcome.status, 1);
    assert!(outcome.stdout.starts_with(b"2 of 4 modules"));
    let errors: Vec<_> = outcome.stderr.lines().collect();
    assert!(
        errors[0].contains("bad.spv: at byte 28: OpExtInstImport: insufficient words"),
        "{errors:?}"
    );
    assert!(
        errors[1].contains("missing.spv") && errors.len() == 2,
        "{errors:?}"
    );
}

#[test]
fn the_output_holds_the_module_and_nothing_else() {
    let unknown = [SHADER, &(1 << 16 | 60000u32).to_le_bytes()].concat();
    let outcome = Folder::new().run("roundtrip - -o -", &unknown);
    assert_eq!((outcome.status, &outcome.stdout), (0, &unknown));
    assert!(
        outcome.stderr.starts_with("warning: <stdin>: at byte"),
        "{}",
        outcome.stderr
    );
    assert_eq!(
        Folder::new().run("roundtrip --strict -", &unknown).status,
        1
    );
}

#[test]
fn bad_usage_has_status_2() {
    for line in [
        "roundtrip",
        "roundtrip a.spv a.spv -o b.spv",
        "roundtrip . -o b.spv",
        "roundtrip --what a.spv",
    ] {
        assert_eq!(Folder::new().run(line, b"").status, 2, "{line}");
    }
}

#[test]
fn an_empty_folder_and_an_input_past_the_limit_are_errors() {
    let folder = Folder::new();
    folder.write("empty/notes.txt", b"");
    for (line, expected) in [
        ("empty", "no .spv file"),
        ("--max-bytes 100 a.spv", "limit of 100"),
        ("--max-bytes 100 -", "limit of 100"),
        ("--max-id 5 a.spv", "limit of 5; --max-id raises it"),
    ] {
        let outcome = folder.run(&format!("roundtrip {line}"), SHADER);
        assert!(
            outcome.status == 1 && outcome.stderr.contains(expected),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_file_name_cannot_drive_the_terminal() {
    let outcome = Folder::new().run("roundtrip \u{1b}[2J.spv", b"");
    assert!(outcome.stderr.contains("\\u{1b}[2J.spv") && !outcome.stderr.contains('\u{1b}'));
}
