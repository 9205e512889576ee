//! MLIR dialect text.
//!
//! Each fixture is exactly what its own module prints as. Those in `dialect/` use only MLIR 22's
//! syntax; those in `additions/` use ours too.

mod flow;
mod forms;
mod growth;
mod limits;
mod reading;
mod rejected;
mod tools;
mod writing;

use crate::properties::seeded;
use spirv_ops::{
    Module,
    mlir::{self, ParseOptions, PrintOptions},
    spec::Opcode,
};
use std::{fs, path::PathBuf};

fn fixtures(folder: &str) -> Vec<(PathBuf, String)> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures/mlir")
        .join(folder);
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut found: Vec<_> = paths
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect();
    assert!(!found.is_empty());
    found.sort();
    found
}

fn all_fixtures() -> Vec<(PathBuf, String)> {
    [fixtures("dialect"), fixtures("additions")].concat()
}

#[track_caller]
fn parse(text: &str) -> Module {
    mlir::parse(text).unwrap_or_else(|errors| panic!("{errors}"))
}

fn assemble(source: &str) -> Module {
    spirv_ops::deserialize_words(&spirv_ops::asm::assemble(source).unwrap()).unwrap()
}

#[track_caller]
fn reprint(text: &str) -> String {
    mlir::print(&parse(text)).unwrap()
}

fn print_generic(module: &Module) -> String {
    let options = PrintOptions {
        generic: true,
        ..Default::default()
    };
    mlir::print_with(module, &options).unwrap()
}

/// A module of these ops, which start on line 2.
fn in_module(ops: &str) -> String {
    let requirements = "#spirv.vce<v1.0, [Shader, Linkage], []>";
    format!("spirv.module Logical GLSL450 requires {requirements} {{\n{ops}\n}}\n")
}

/// A function of these ops, which start on line 3, and a return.
fn in_function(ops: &str) -> String {
    in_module(&format!(
        "spirv.func @f(%i: i32, %x: f32, %c: i1) \"None\" {{\n{ops}\nspirv.Return\n}}"
    ))
}

fn instructions(module: &Module) -> Vec<(Opcode, Vec<u32>)> {
    let words = module.serialize_words().unwrap();
    let mut rest = &words[5..];
    let mut all = Vec::new();
    while let Some(first) = rest.first() {
        let own;
        (own, rest) = rest.split_at((first >> 16) as usize);
        all.push((Opcode::new(own[0] as u16), own[1..].to_vec()));
    }
    all
}

/// The words after the first of each instruction with this opcode.
fn all_of(module: &Module, opcode: Opcode) -> Vec<Vec<u32>> {
    instructions(module)
        .into_iter()
        .filter(|(own, _)| *own == opcode)
        .map(|(_, words)| words)
        .collect()
}

#[test]
fn fixtures_print_as_they_are_written() {
    for (path, text) in all_fixtures() {
        assert_eq!(reprint(&text), text, "{path:?}");
    }
}

#[test]
fn the_generic_form_says_the_same() {
    for (path, text) in all_fixtures() {
        let generic = print_generic(&parse(&text));
        assert!(
            generic
                .lines()
                .all(|line| !line.trim_start().starts_with("spirv.") && !line.contains("= spirv.")),
            "{generic}"
        );
        assert_eq!(reprint(&generic), text, "{path:?}");
    }
}

#[test]
fn locating_every_op_changes_nothing_else() {
    let options = ParseOptions {
        lines: true,
        source_name: Some("a.mlir".into()),
        ..Default::default()
    };
    for (path, text) in all_fixtures() {
        let module = mlir::parse_with(&text, &options).unwrap();
        assert!(!all_of(&module, Opcode::Line).is_empty());
        assert_eq!(mlir::print(&module).unwrap(), text, "{path:?}");
    }
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    for (path, text) in all_fixtures() {
        let saved = format!(
            "\u{feff}{}",
            text.replace("  ", "\t").replace('\n', " // note\r\n\r\n")
        );
        assert_eq!(reprint(saved.trim_end()), text, "{path:?}");
        assert_eq!(reprint(&saved.replace('\n', "")), text, "{path:?}");
    }
}
