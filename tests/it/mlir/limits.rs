//! Deep nesting and shared parts, on a test thread's small stack.

use super::{all_of, in_function, in_module, parse, print_generic, reprint};
use spirv_ops::{
    Limits,
    mlir::{self, ParseOptions},
    spec::Opcode,
};

fn selections(depth: usize) -> String {
    let open = "spirv.mlir.selection { spirv.BranchConditional %c, ^a, ^m ^a: ".repeat(depth);
    in_function(&(open + &"spirv.Branch ^m ^m: spirv.mlir.merge }\n".repeat(depth)))
}

fn variable(ty: &str) -> String {
    in_module(&format!(
        "spirv.GlobalVariable @g : !spirv.ptr<{ty}, Private>"
    ))
}

/// `!t0` to `!t{count}`, each made from the name of the one before.
fn aliases(count: usize, make: impl Fn(&str) -> String) -> String {
    (0..count).fold("!t0 = f32\n".to_owned(), |all, at| {
        all + &format!("!t{} = {}\n", at + 1, make(&format!("!t{at}")))
    })
}

fn refusal(text: &str) -> String {
    mlir::parse(text).unwrap_err().errors()[0]
        .message()
        .to_owned()
}

#[test]
fn regions_nest_to_the_limit_and_no_further() {
    let limit = Limits::default().max_region_nesting;
    let module = parse(&selections(limit));
    for text in [mlir::print(&module).unwrap(), print_generic(&module)] {
        assert_eq!(all_of(&parse(&text), Opcode::SelectionMerge).len(), limit);
    }
    assert_eq!(
        refusal(&selections(limit + 1)),
        "regions nested deeper than the limit of 1023"
    );
}

#[test]
fn constructs_past_the_limit_are_printed_flat() {
    let mut module = parse(&selections(10));
    let limits = Limits {
        max_region_nesting: 4,
        ..Default::default()
    };
    module.set_limits(limits);
    let options = ParseOptions {
        limits,
        ..Default::default()
    };
    let again = mlir::parse_with(&mlir::print(&module).unwrap(), &options).unwrap();
    assert_eq!(all_of(&again, Opcode::SelectionMerge).len(), 10);
}

#[test]
fn types_nest_to_the_limit_and_no_further() {
    let kinds: [fn(&str) -> String; 3] = [
        |inner| format!("!spirv.array<2 x {inner}>"),
        |inner| format!("!spirv.struct<({inner})>"),
        |inner| format!("!spirv.Pointer<\"Private\", {inner}, {{alignment = 4}}>"),
    ];
    for make in kinds {
        let text = reprint(&(aliases(250, make) + &variable("!t250")));
        assert_eq!(reprint(&text), text);
        assert!(refusal(&(aliases(300, make) + &variable("!t300"))).ends_with("limit of 255"));
    }
    let deepest = reprint(&variable(&format!(
        "{}f32{}",
        "!spirv.array<1 x ".repeat(254),
        ">".repeat(254)
    )));
    assert_eq!(all_of(&parse(&deepest), Opcode::TypeArray).len(), 254);
    for open in [
        "!spirv.array<1 x ",
        "(",
        "!spirv.Array<[",
        "!spirv.struct<(f32 [Location={a = ",
    ] {
        assert!(
            refusal(&variable(&open.repeat(10_000))).ends_with("limit of 255"),
            "{open}"
        );
    }
}

#[test]
fn shared_parts_do_not_multiply() {
    let types = aliases(60, |inner| format!("!spirv.struct<({inner}, {inner})>"));
    let values: String = (0..60)
        .map(|at| format!("#v{} = [#v{at}, #v{at}]\n", at + 1))
        .collect();
    let ops = "%k = spirv.Constant #v60 : !t60\nspirv.CompositeExtract %k[0 : i32] : !t60";
    let text = reprint(&format!(
        "{types}#v0 = 1.0 : f32\n{values}{}",
        in_function(ops)
    ));
    assert!(text.len() < 50_000, "{}", text.len());
    assert_eq!(all_of(&parse(&text), Opcode::ConstantComposite).len(), 60);
}

#[test]
fn structs_that_all_point_at_each_other_stay_small() {
    let pointers: Vec<_> = (0..30)
        .map(|at| format!("!spirv.ptr<!spirv.struct<S{at}>, CrossWorkgroup>"))
        .collect();
    let structs: String = (0..30)
        .map(|at| format!("!s{at} = !spirv.struct<S{at}, ({})>\n", pointers.join(", ")))
        .collect();
    let text = reprint(&(structs + &variable("!s0")));
    assert!(text.len() < 100_000, "{}", text.len());
    assert_eq!(all_of(&parse(&text), Opcode::TypeStruct).len(), 30);
}

#[test]
fn a_splat_cannot_outgrow_the_limits() {
    let splat = |length| {
        format!("spirv.Constant dense<1> : tensor<{length}xi32> : !spirv.array<{length} x i32>\n")
    };
    assert!(
        refusal(&in_function(&splat(4_000_000_000_u32))).contains("does not fit an instruction")
    );
    let mut options = ParseOptions::default();
    options.limits.max_module_bytes = 100_000;
    let errors = mlir::parse_with(
        &in_function(&(20_000..20_100).map(splat).collect::<String>()),
        &options,
    )
    .unwrap_err();
    assert!(
        errors.errors()[0].line() < 6 && errors.to_string().contains("limit of 100000"),
        "{errors}"
    );
}
