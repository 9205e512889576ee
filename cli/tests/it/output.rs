//! How every command writes, and what it says of itself.

use crate::run::{Folder, SHADER};
use std::fs;

#[test]
fn the_output_may_be_the_input() {
    let folder = Folder::new();
    assert_eq!(
        folder.run("opt --strip-debug a.spv -o a.spv", b"").status,
        0
    );
    assert!(folder.read("a.spv").len() < SHADER.len());
    assert_eq!(folder.run("verify a.spv", b"").status, 0);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let folder = Folder::new();
    for line in [
        "roundtrip - -o a.spv",
        "opt --canonicalize - -o a.spv",
        "as - -o a.spv",
        "translate --serialize-spirv - -o a.spv",
    ] {
        assert_eq!(folder.run(line, b"no module").status, 1, "{line}");
        assert_eq!(folder.read("a.spv"), SHADER, "{line}");
    }
    assert!(
        folder
            .run("roundtrip a.spv -o nowhere/b.spv", b"")
            .stderr
            .contains("cannot write nowhere/b.spv")
    );
}

#[cfg(unix)]
#[test]
fn a_device_is_written_to_and_a_link_is_followed() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    let folder = Folder::new();
    assert_eq!(folder.run("roundtrip a.spv -o /dev/null", b"").status, 0);
    assert!(
        fs::metadata("/dev/null")
            .unwrap()
            .file_type()
            .is_char_device()
    );

    folder.write("real.spv", b"old");
    fs::set_permissions(folder.path("real.spv"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.spv", folder.path("link.spv")).unwrap();
    assert_eq!(folder.run("roundtrip a.spv -o link.spv", b"").status, 0);
    assert!(folder.path("link.spv").is_symlink() && folder.read("real.spv") == SHADER);
    assert_eq!(
        fs::metadata(folder.path("real.spv"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new();
    for line in [
        "dis a.spv",
        "roundtrip a.spv",
        "opt a.spv -o -",
        "vce a.spv",
        "verify --json a.spv",
        "cfg a.spv",
        "translate --deserialize-spirv a.spv",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_spirv-ops"));
        let output = command
            .current_dir(folder.path(""))
            .args(line.split(' '))
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), &output.stderr[..]),
            (Some(0), &b""[..]),
            "{line}"
        );
    }
}

#[test]
fn it_tells_its_version_shows_examples_and_completes() {
    let text = |line: &str| String::from_utf8(Folder::new().run(line, b"").stdout).unwrap();
    assert_eq!(
        text("--version").trim(),
        concat!("spirv-ops ", env!("CARGO_PKG_VERSION"))
    );
    for command in [
        "roundtrip",
        "dis",
        "as",
        "cfg",
        "verify",
        "vce",
        "opt",
        "translate",
        "completions",
    ] {
        assert!(
            text(&format!("{command} --help")).contains(&format!("spirv-ops {command} ")),
            "{command}"
        );
        assert!(
            text(&format!("{command} --help")).contains("Example"),
            "{command}"
        );
    }
    assert!(text("completions bash").contains("--strip-debug"));
}
