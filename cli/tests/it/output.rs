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
    let version = concat!("spirv-ops ", env!("CARGO_PKG_VERSION"), " (grammar ");
    assert!(text("--version").starts_with(&format!("{version}{}", spirv_ops::spec::GRAMMAR)));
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

#[cfg(unix)]
mod files {
    use super::*;
    use std::{
        fs::{File, Permissions},
        os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink},
        process::Command,
    };

    fn command(folder: &Folder, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spirv-ops"));
        command.current_dir(folder.path("")).args(line.split(' '));
        command
    }

    #[test]
    fn dev_stdout_adds_to_a_redirected_log() {
        let folder = Folder::new();
        folder.write("log", b"before\n");
        let log = File::options().append(true).open(folder.path("log"));
        let mut command = command(&folder, "dis a.spv -o /dev/stdout");
        assert!(command.stdout(log.unwrap()).status().unwrap().success());
        assert!(folder.read("log").starts_with(b"before\n; SPIR-V\n"));
    }

    #[test]
    fn a_read_only_file_is_refused() {
        let folder = Folder::new();
        folder.write("b.spv", b"old");
        fs::set_permissions(folder.path("b.spv"), Permissions::from_mode(0o444)).unwrap();
        let outcome = folder.run("roundtrip a.spv -o b.spv", b"");
        assert!(outcome.status == 1 && outcome.stderr.contains("read-only"));
        assert_eq!(folder.read("b.spv"), b"old");
    }

    #[test]
    fn a_write_that_fails_midway_leaves_a_file_and_its_other_names() {
        let folder = Folder::new();
        fs::hard_link(folder.path("a.spv"), folder.path("b.spv")).unwrap();
        for line in [
            "opt --strip-debug",
            "link",
            "dis",
            "cfg --instructions",
            "translate --deserialize-spirv",
        ] {
            let script = format!("trap '' XFSZ; ulimit -f 1; \"$0\" {line} a.spv -o a.spv");
            let output = Command::new("sh")
                .current_dir(folder.path(""))
                .args(["-c", &script, env!("CARGO_BIN_EXE_spirv-ops")])
                .output()
                .unwrap();
            assert!(
                output.stderr.starts_with(b"error: cannot write a.spv"),
                "{line}"
            );
            assert!(folder.read("a.spv") == SHADER && folder.read("b.spv") == SHADER);
            assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_full_disk_under_standard_output_is_an_error() {
        let folder = Folder::new();
        for line in [
            "dis",
            "opt -o -",
            "link -o -",
            "verify",
            "reflect",
            "vce",
            "cfg",
        ] {
            let full = File::options().write(true).open("/dev/full").unwrap();
            let output = command(&folder, line).arg("a.spv").stdout(full).output();
            assert_eq!(output.unwrap().status.code(), Some(1), "{line}");
        }
    }

    #[test]
    fn a_link_and_the_owner_stay_and_another_hard_link_keeps_its_content() {
        let folder = Folder::new();
        symlink("new.spv", folder.path("dangling.spv")).unwrap();
        folder.write("first.spv", &[7; 5000]);
        fs::hard_link(folder.path("first.spv"), folder.path("second.spv")).unwrap();
        folder.write("owned.spv", b"old");
        // Only root can give a file away. For others, it is their own that must stay.
        let _ = chown(folder.path("owned.spv"), Some(1234), Some(1234));
        let owner = || fs::metadata(folder.path("owned.spv")).unwrap().uid();
        let before = owner();
        for name in ["dangling", "first", "owned"] {
            folder.run(&format!("roundtrip a.spv -o {name}.spv"), b"");
        }
        assert!(folder.path("dangling.spv").is_symlink() && owner() == before);
        assert_eq!(folder.read("second.spv"), [7; 5000]);
        for name in ["new.spv", "first.spv", "owned.spv"] {
            assert_eq!(folder.read(name), SHADER, "{name}");
        }
    }

    #[test]
    fn linked_folders_are_read_once_and_only_regular_files_are_opened() {
        let folder = Folder::new();
        folder.write("elsewhere/b.spv", SHADER);
        folder.write("top/c.spv", SHADER);
        symlink("../elsewhere", folder.path("top/one")).unwrap();
        symlink("../elsewhere", folder.path("top/two")).unwrap();
        symlink(".", folder.path("top/circle")).unwrap();
        assert!(
            folder
                .run("roundtrip top", b"")
                .stdout
                .starts_with(b"2 of 2")
        );

        let made = Command::new("mkfifo")
            .arg(folder.path("top/x.spv"))
            .status();
        assert!(made.unwrap().success());
        symlink("gone", folder.path("top/y.spv")).unwrap();
        let outcome = folder.run("roundtrip top", b"");
        assert!(outcome.status == 1 && outcome.stdout.starts_with(b"2 of 4"));
        assert!(outcome.stderr.contains("x.spv: not a regular file"));
    }

    /// The master side of a new pseudo-terminal is a terminal too.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_binary_is_not_written_to_a_terminal() {
        let terminal = File::options().write(true).open("/dev/ptmx").unwrap();
        let folder = Folder::new();
        let mut command = command(&folder, "roundtrip a.spv -o -");
        let output = command.stdout(terminal).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("name a file with -o"));
    }
}
