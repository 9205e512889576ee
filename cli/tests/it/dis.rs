//! `spirv-ops dis`, and its agreement with `spirv-dis`.

use assert_cmd::Command;
use std::{
    fs,
    path::{Path, PathBuf},
    process::Output,
};

pub const FLOW: &str = include_str!("../../../tests/fixtures/asm/flow.spvasm");

pub fn pipe(program: &str, args: &[&str], input: impl Into<Vec<u8>>) -> Output {
    Command::new(program)
        .args(args)
        .write_stdin(input)
        .output()
        .unwrap()
}

pub fn run(args: &[&str], input: impl Into<Vec<u8>>) -> Output {
    pipe(env!("CARGO_BIN_EXE_spirv-ops"), args, input)
}

#[track_caller]
pub fn success(output: Output) -> Vec<u8> {
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

/// The message of a run that refused its input.
#[track_caller]
pub fn refusal(output: Output) -> String {
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

pub fn assembled(text: &str) -> Vec<u8> {
    success(run(&["as", "-o", "-"], text))
}

#[test]
fn the_flags_reach_the_text() {
    let text = |flags: &str| {
        let args: Vec<_> = ["dis"]
            .into_iter()
            .chain(flags.split_whitespace())
            .collect();
        String::from_utf8(success(run(&args, assembled(FLOW)))).unwrap()
    };
    let nested = include_str!("../../../tests/fixtures/asm/flow.nested.txt");
    assert_eq!(
        text("--no-header --nested-indent --reorder-blocks --comment"),
        nested
    );
    let offsets = include_str!("../../../tests/fixtures/asm/flow.offsets.txt");
    assert_eq!(text("--no-header --raw-id --no-indent --offsets"), offsets);
    assert!(text("").starts_with("; SPIR-V\n; Version: 1.3\n"));
    for (flags, has_color) in [
        ("", false),
        ("--no-color --color", true),
        ("--color --no-color", false),
    ] {
        assert_eq!(text(flags).contains('\x1b'), has_color, "{flags}");
    }
}

#[test]
fn a_cut_binary_gives_its_start_and_then_the_error() {
    let output = run(&["dis"], &assembled(FLOW)[..35]);
    assert!(output.stdout.ends_with(b"OpCapability Shader\n"));
    assert!(refusal(output).contains("<stdin>: at byte 28: OpMemoryModel: insufficient words"));
}

#[test]
fn a_file_is_replaced_only_by_the_whole_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.spvasm");
    let args = ["dis", "-o", path.to_str().unwrap()];
    let binary = assembled(FLOW);
    success(run(&args, &binary[..]));
    refusal(run(&args, &binary[..35]));
    assert_eq!(fs::read(&path).unwrap(), success(run(&["dis"], binary)));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn errors_say_what_to_do() {
    assert!(refusal(run(&["dis"], FLOW)).contains("this is text, not a SPIR-V binary"));
    assert!(refusal(run(&["dis"], [0; 40])).contains("wrong magic number"));
    let unknown = assembled("OpUnknown(999, 1)");
    assert!(
        refusal(run(&["dis"], &unknown[..]))
            .contains("unknown opcode 999; --handle-unknown-opcodes")
    );
    success(run(&["dis", "--handle-unknown-opcodes"], unknown));
}

/// The binaries and assembly texts in and under a folder, named from the repository's root.
fn modules(folder: &str) -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(folder);
    let paths = walkdir::WalkDir::new(root)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| {
            path.extension()
                .is_some_and(|it| it == "spv" || it == "spvasm")
        })
        .collect()
}

#[test]
#[ignore = "needs SPIRV-Tools and ../shared"]
fn the_layout_flags_give_the_text_of_spirv_dis() {
    let corpus = modules("../shared/corpus")
        .into_iter()
        .filter(|path| !path.parent().unwrap().ends_with("opaque"));
    let mut compared = 0;
    for path in corpus.step_by(9).chain(modules("tests/fixtures/asm")) {
        let mut binary = fs::read(&path).unwrap();
        if path.extension().unwrap() == "spvasm" {
            binary = pipe("spirv-as", &["-", "-o", "-"], binary).stdout;
        }
        let all = [
            "--nested-indent",
            "--reorder-blocks",
            "--comment",
            "--offsets",
            "--color",
        ];
        for flags in [&all[..1], &all[1..2], &all] {
            let wanted = pipe("spirv-dis", &[flags, &["-"]].concat(), &binary[..]);
            if wanted.status.success() {
                let text = success(run(&[&["dis"], flags].concat(), &binary[..]));
                assert!(
                    text == wanted.stdout,
                    "{} differs with {flags:?}",
                    path.display()
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 400, "only {compared} texts were compared");
}

#[test]
#[ignore = "needs ../shared"]
fn opaque_modules_survive_their_text() {
    let instructions = |binary: &[u8]| {
        let binary = spirv_ops::binary::Binary::new(binary).unwrap();
        binary
            .instructions()
            .map(|it| it.unwrap().words().to_vec())
            .collect::<Vec<_>>()
    };
    let paths = modules("../shared/corpus/opaque");
    assert!(!paths.is_empty());
    for path in paths {
        let binary = fs::read(&path).unwrap();
        let text = success(run(
            &["dis", "--raw-id", "--handle-unknown-opcodes"],
            &binary[..],
        ));
        let again = success(run(&["as", "--preserve-numeric-ids", "-o", "-"], text));
        assert_eq!(
            instructions(&again),
            instructions(&binary),
            "{}",
            path.display()
        );
    }
}

#[test]
fn switches_take_true_and_false() {
    let text = |flags: &[&str]| success(run(&[&["dis"], flags].concat(), assembled(FLOW)));
    assert_eq!(text(&["--raw-id=true"]), text(&["--raw-id", "-"]));
    assert_eq!(text(&["--raw-id=false"]), text(&[]));
    assert_ne!(text(&["--raw-id=true"]), text(&[]));
    assert!(success(run(&["dis", "--version"], "")).starts_with(b"spirv-ops"));
}

#[test]
fn a_binary_may_be_written_out_as_numbers() {
    let binary = assembled(FLOW);
    let (words, _) = binary.as_chunks::<4>();
    let words = |spell: fn(u32) -> String| -> String {
        words
            .iter()
            .map(|&it| spell(u32::from_le_bytes(it)))
            .collect()
    };
    let bytes = |spell: fn(&u8) -> String| -> String { binary.iter().map(spell).collect() };
    let hexadecimal = words(|it| format!("{it:#x}u, /* a word */\r\n"));
    for text in [
        words(|it| format!("{it:08x} ")),
        words(|it| format!("{:08X}\n", it.swap_bytes())),
        words(|it| format!("{it},")),
        bytes(|it| format!("{it:02x}")),
        bytes(|it| format!("x{it:x}\t")),
        format!("const A: &[u8] = &[{}];", bytes(|it| format!("{it}, "))),
        format!("\u{feff}// {{\n#pragma once\nconst uint32_t a[] = {{{hexadecimal}}};\nint n = 3;"),
    ] {
        let again = success(run(&["roundtrip", "-", "-o", "-"], &text[..]));
        assert!(again == binary, "{text}");
    }
    assert_eq!(
        success(run(&["dis"], &hexadecimal[..])),
        success(run(&["dis"], binary))
    );
    for (text, wanted) in [
        (
            "0x07230203,\n0x1zz",
            "line 2: expected a word of 32 bits, found `0x1zz`",
        ),
        ("03 02 23 07 01", "5 bytes"),
        ("{0x07230203}\n{0x07230203}", "line 2: a second module"),
    ] {
        assert!(refusal(run(&["dis"], text)).contains(wanted), "{text}");
    }
}
