//! Whatever is printed is read again, and is linear in the module.

use super::{all_of, in_function, parse, seeded};
use proptest::prelude::*;
use spirv_ops::{
    Module,
    mlir::{self, ParseOptions, PrintOptions},
    spec::Opcode,
};
use std::process::Command;

/// Each bit of `flags` turns one option on.
fn options(flags: u8) -> PrintOptions {
    PrintOptions {
        generic: flags & 1 != 0,
        locations: flags & 2 != 0,
        local_scope: flags & 4 != 0,
        unstructured: flags & 8 != 0,
    }
}

#[track_caller]
fn parse_with_lines(text: &str) -> Module {
    let options = ParseOptions {
        lines: true,
        ..Default::default()
    };
    mlir::parse_with(text, &options).unwrap_or_else(|errors| panic!("{errors}"))
}

fn repeated(count: usize, item: &str) -> String {
    vec![item; count].join(", ")
}

/// Checks that four times the size gives at most five times the text, and returns the larger
/// module before and after the trip.
#[track_caller]
fn linear(size: usize, text: impl Fn(usize) -> String) -> [Module; 2] {
    let small = parse_with_lines(&text(size));
    let large = parse_with_lines(&text(4 * size));
    let printed = mlir::print_with(&large, &options(2)).unwrap();
    assert!(printed.len() < 5 * mlir::print_with(&small, &options(2)).unwrap().len());
    [large, parse_with_lines(&printed)]
}

#[test]
fn many_edges_to_many_phis_are_linear() {
    let [before, after] = linear(100, |size| {
        let args = format!("{} : {}", repeated(size, "%i"), repeated(size, "i32"));
        let cases: String = (0..size).map(|case| format!(", {case}: ^m")).collect();
        let phis: Vec<_> = (0..size).map(|phi| format!("%p{phi}: i32")).collect();
        let phis = phis.join(", ");
        in_function(&format!(
            "spirv.Switch %i : i32, [default: ^m({args}){cases}]\n^m({phis}):"
        ))
    });
    assert_eq!(all_of(&after, Opcode::Phi), all_of(&before, Opcode::Phi));
    assert_eq!(all_of(&after, Opcode::Phi).len(), 400);
}

#[test]
fn many_values_that_leave_many_regions_are_linear() {
    let [before, after] = linear(100, |size| {
        let merge =
            |at| format!("\"spirv.SelectionMerge\"()[^m{at}] {{selection_control = 0}} : () -> ()");
        let open = |at| {
            format!(
                "{}\nspirv.BranchConditional %c, ^b{at}, ^b{at}\n^b{at}:\n",
                merge(at)
            )
        };
        let mut ops: String = (0..size).map(open).collect();
        ops.extend((0..size).map(|at| format!("%v{at} = spirv.Not %i : i32\n")));
        ops.extend(
            (0..size)
                .rev()
                .map(|at| format!("spirv.Branch ^m{at}\n^m{at}:\n")),
        );
        ops.extend((0..size).map(|at| format!("spirv.Not %v{at} : i32\n")));
        in_function(&ops)
    });
    let merges = |module| all_of(module, Opcode::SelectionMerge).len();
    assert_eq!(merges(&after), merges(&before));
}

#[test]
fn a_long_file_name_on_many_lines_is_linear() {
    let [before, after] = linear(600, |size| {
        let op = |line| format!("spirv.Not %i : i32 loc(fused<#f>[\"\":{line}:1])\n");
        let ops: String = (0..size / 10).map(op).collect();
        format!(
            "#f = {{spirv.file = \"{}\"}}\n{}",
            "f".repeat(size),
            in_function(&ops)
        )
    });
    assert_eq!(
        all_of(&after, Opcode::String),
        all_of(&before, Opcode::String)
    );
    assert!(all_of(&after, Opcode::String)[0].len() > 600);
    assert_eq!(all_of(&after, Opcode::Line).len(), 240);
}

#[test]
fn raised_limits_need_no_large_stack() {
    const DEPTH: usize = 5000;
    let limits = spirv_ops::Limits {
        max_type_nesting: usize::MAX,
        max_region_nesting: usize::MAX,
        ..Default::default()
    };
    let options = ParseOptions {
        limits,
        ..Default::default()
    };
    let ty = format!(
        "{}f32{}",
        "!spirv.array<1 x ".repeat(DEPTH),
        ">".repeat(DEPTH)
    );
    let open = "spirv.mlir.selection { spirv.BranchConditional %c, ^a, ^m ^a: ".repeat(DEPTH);
    let close = "spirv.Branch ^m ^m: spirv.mlir.merge }\n".repeat(DEPTH);
    let text = in_function(&format!(
        "spirv.Variable : !spirv.ptr<{ty}, Function>\n{open}{close}"
    ));
    let module = mlir::parse_with(&text, &options).unwrap();
    let again = mlir::parse_with(&mlir::print(&module).unwrap(), &options).unwrap();
    let counts = [Opcode::TypeArray, Opcode::SelectionMerge].map(|it| all_of(&again, it).len());
    assert_eq!(counts, [DEPTH; 2]);
    let endless = in_function(&format!("spirv.Undef : {}", "(".repeat(1 << 20)));
    let errors = mlir::parse_with(&endless, &options).unwrap_err();
    assert!(errors.errors()[0].message().ends_with("limit of 32767"));
}

#[test]
fn the_text_is_streamed_and_the_writers_failure_is_told_apart() {
    let module = parse(&in_function(&"spirv.Not %i : i32\n".repeat(5000)));
    let mut text = String::new();
    mlir::print_to(&module, &options(0), &mut text).unwrap();
    assert_eq!(text, mlir::print(&module).unwrap());
    let error = mlir::print_into(&module, &options(0), &mut [0; 100][..]).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::WriteZero);
}

proptest! {
    #![proptest_config(seeded(48))]

    /// The lengths lie around those at which an alias is made.
    #[test]
    fn long_attributes_are_read_again(
        indices in 40..80usize,
        path in 490..520usize,
        flags in 0..16u8,
    ) {
        let ty = format!("{}i32{}", "!spirv.array<1 x ".repeat(indices), ">".repeat(indices));
        let list = format!("[{}]", repeated(indices, "0 : i32"));
        let place = format!("loc(\"{}\":1:1)", "p".repeat(path));
        let ops = format!(
            "%k = spirv.Constant {list} : !spirv.array<{indices} x i32>
            spirv.CompositeExtract %k[0 : i32] : !spirv.array<{indices} x i32>
            spirv.CompositeExtract %u{list} : {ty} {place}\n"
        );
        let ops = ops.clone() + &ops.replace("%k", "%l");
        let module = parse_with_lines(&in_function(&format!("%u = spirv.Undef : {ty}\n{ops}")));
        let again = parse_with_lines(&mlir::print_with(&module, &options(flags)).unwrap());
        // Ids may differ, so each op is told by its indices.
        let indices_of = |module| {
            let extracts = all_of(module, Opcode::CompositeExtract).into_iter();
            Vec::from_iter(extracts.map(|words| words[3..].to_vec()))
        };
        prop_assert_eq!(indices_of(&again), indices_of(&module));
        let keeps_path = all_of(&again, Opcode::String).iter().any(|it| it.len() > path / 4);
        prop_assert_eq!(keeps_path, options(flags).locations);
    }
}

#[test]
#[ignore = "needs ../shared/shapes"]
fn every_shape_is_read_again_under_every_flag() {
    let shapes = |args: &[&str]| {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/shapes");
        Command::new(script).args(args).output().unwrap().stdout
    };
    let list = String::from_utf8(shapes(&["--list"])).unwrap();
    assert!(list.lines().count() > 40);
    for name in list.lines().filter_map(|line| line.split(' ').next()) {
        let size = if name.starts_with("long_") {
            "600"
        } else {
            "40"
        };
        let module = spirv_ops::deserialize(&shapes(&[name, size])).unwrap();
        for flags in 0..16 {
            let text = mlir::print_with(&module, &options(flags)).expect(name);
            let again = parse_with_lines(&text);
            for opcode in [Opcode::Function, Opcode::Phi, Opcode::Load, Opcode::Store] {
                let count = |module| all_of(module, opcode).len();
                assert!(count(&again) >= count(&module), "{name} {flags} {opcode}");
            }
        }
    }
}
