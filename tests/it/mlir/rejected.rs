//! Mistakes in text. In each case `§` marks where the caret must stand.

use super::{all_fixtures, in_function, in_module, seeded};
use proptest::{prelude::*, sample::Index};
use spirv_ops::mlir;

#[track_caller]
fn check(wrap: fn(&str) -> String, cases: &[(&str, &str)]) {
    for (marked, message) in cases {
        let marked = wrap(marked);
        let (before, after) = marked.split_once('§').unwrap();
        let errors = mlir::parse(&[before, after].concat())
            .err()
            .unwrap_or_else(|| panic!("accepted: {marked}"));
        let place = (
            before.matches('\n').count() + 1,
            before.rsplit('\n').next().unwrap().chars().count() + 1,
        );
        let error = &errors.errors()[0];
        assert!(error.message().contains(message), "{message}\n{errors}");
        assert_eq!((error.line(), error.column()), place, "{errors}");
    }
}

#[test]
fn around_the_module() {
    check(
        str::to_owned,
        &[
            ("§", "no `spirv.module`"),
            ("§module {}", "no `spirv.module`"),
            ("§hello", "expected `spirv.module`, found `hello`"),
            (
                "spirv.module Logical Simple {}\n§spirv.module Logical Simple {}",
                "a second `spirv.module`",
            ),
            ("module { spirv.module Logical Simple {}§", "expected `}`"),
            ("§spirv.func @f() \"None\"", "outside a `spirv.module`"),
            (
                "§spv.module Logical GLSL450 {}",
                "write `spirv.module` for `spv.module`",
            ),
            (
                "spirv.module Logical Simple requires §#spv.vce<v1.0, [], []> {}",
                "write `#spirv.vce`",
            ),
            ("spirv.module §Logicl Simple {}", "did you mean `Logical`?"),
            (
                "spirv.module Logical Simple requires §#spirv.vce<v1.0, [Shadr], []> {}",
                "unknown Capability `Shadr`",
            ),
            (
                "spirv.module Logical Simple requires §#spirv.vce<v9.0, [], []> {}",
                "unknown version 9.0",
            ),
            (
                "spirv.module Logical Simple {} loc(§#nowhere)",
                "never defined",
            ),
            ("!a = i32\n§!a = f32", "already defined"),
        ],
    );
}

#[test]
fn in_symbols() {
    check(
        in_module,
        &[
            (
                "spirv.SpecConstant @a = true\n§spirv.SpecConstant @a = true",
                "`@a` is already defined",
            ),
            (
                "§spirv.EntryPoint \"Vertex\" @main",
                "`@main` is not defined",
            ),
            (
                "spirv.SpecConstant @a = true\n§spirv.EntryPoint \"Vertex\" @a",
                "cannot refer to a `spirv.SpecConstant`",
            ),
            ("§spirv.GlobalVariable @a : f32", "is a `!spirv.ptr`"),
            (
                "§spirv.GlobalVariable @a initializer(@a) : !spirv.ptr<f32, Private>",
                "in terms of itself",
            ),
            (
                "§spirv.GlobalVariable @a initializer(true) : !spirv.ptr<f32, Private>",
                "does not fit the type `f32`",
            ),
            (
                "spirv.GlobalVariable @a {§flatt} : !spirv.ptr<f32, Input>",
                "`flatt` is neither",
            ),
            (
                "spirv.GlobalVariable @a {§location} : !spirv.ptr<f32, Input>",
                "Location needs the operand",
            ),
            (
                "spirv.GlobalVariable @a bind(0, 1) {§binding = 2} : !spirv.ptr<f32, Input>",
                "given twice",
            ),
            ("§spirv.SpecConstant @\"a\\00\" = true", "holds a NUL"),
            ("spirv.SpecConstant @§\"a = true", "not closed"),
            (
                "§spirv.SpecConstant @a = dense<1> : vector<2xi32>",
                "default value must be",
            ),
            (
                "§spirv.SpecConstantComposite @a (true) : vector<2xi1>",
                "expected 2 constituents",
            ),
            ("§spirv.Return", "only stand in a function"),
            (
                "§spirv.func @f() -> (i32, i32) \"None\"",
                "at most one value",
            ),
            (
                "§spirv.func @f(i32) \"None\" { spirv.Return }",
                "do not match the signature",
            ),
        ],
    );
}

#[test]
fn in_types() {
    check(
        |ty| in_function(&format!("spirv.Undef : {ty}")),
        &[
            ("§!spv.ptr<f32, Input>", "write `!spirv.ptr`"),
            ("§!missing", "unknown type `!missing`"),
            ("§memref<4xf32>", "expected a SPIR-V type"),
            ("!spirv.ptr<f32, §Inpt>", "did you mean `Input`?"),
            ("!spirv.array<§0 x f32>", "at least 1"),
            (
                "§!spirv.struct<(f32 [0], f32)>",
                "every member has an offset",
            ),
            (
                "!spirv.ptr<§!spirv.struct<Other>, Input>",
                "no struct of this name",
            ),
            (
                "!spirv.struct<(!spirv.struct<A, (f32)>, §!spirv.struct<A, (i32)>)>",
                "with other members",
            ),
        ],
    );
}

#[test]
fn in_ops() {
    check(
        in_function,
        &[
            ("§spv.IAdd %i, %i : i32", "write `spirv.IAdd`"),
            (
                "§arith.addi %i, %i : i32",
                "not an op of the `spirv` dialect",
            ),
            ("§spirv.Addd %i, %i : i32", "unknown op"),
            ("§spirv.DPdx %x : f32", "only the generic form"),
            ("spirv.IAdd %i, §%j : i32", "`%j` is not defined"),
            ("spirv.IAdd %i, §%x : i32", "`i32` here, but `f32` earlier"),
            ("§%i = spirv.IAdd %i, %i : i32", "already defined"),
            ("%a = §spirv.IAdd %a, %i : i32", "used before it is defined"),
            ("§%a, %b = spirv.IAdd %i, %i : i32", "but 2 are named"),
            ("§spirv.IAdd %i : i32", "lacks its operand"),
            ("§spirv.IAdd %i, %i, %i : i32", "too many operands"),
            ("spirv.IAdd %i, %i §i32", "expected `:`"),
            ("spirv.Constant §256 : i8", "out of range"),
            ("spirv.Constant §-1 : ui32", "out of range"),
            ("spirv.Constant §1 : f32", "decimal point"),
            (
                "spirv.Constant dense<§[1, 2, 3]> : vector<2xi32>",
                "expected 2 elements",
            ),
            (
                "§spirv.Constant [1 : i32] : !spirv.array<2 x i32>",
                "does not fit",
            ),
            ("§spirv.Undef : !spirv.Samplr", "unknown type"),
            (
                "§spirv.Undef : !spirv.struct<A, (!spirv.struct<A>)>",
                "only through a pointer",
            ),
            (
                "%p = spirv.Variable : !spirv.ptr<f32, Function>
                spirv.Load \"Function\" %p {§alignment = 4 : i32} : f32",
                "`alignment` needs the attribute `memory_access`",
            ),
            ("spirv.Not %i§\u{a0}: i32", "found the space U+00A0"),
            ("spirv.Not %i : i32 {§note}", "`note` is neither"),
            (
                "%v = spirv.Undef : vector<2xi1>
                §spirv.CompositeExtract %v[2 : i32] : vector<2xi1>",
                "indices within",
            ),
            (
                "spirv.MemoryBarrier §<Devise>, <None>",
                "did you mean `Device`?",
            ),
            (
                "§spirv.FunctionCall @f(%i) : (i32) -> ()",
                "not a function of this type",
            ),
            (
                "§spirv.mlir.addressof @f : !spirv.ptr<f32, Input>",
                "cannot refer to a `spirv.func`",
            ),
            (
                "§spirv.SpecConstantOperation wraps \"spirv.Not\"(%i) : (i32) -> i32",
                "must be constants",
            ),
            ("§\"spirv.Label\"() : () -> ()", "not written as an op"),
        ],
    );
}

#[test]
fn in_control_flow() {
    check(
        in_function,
        &[
            ("spirv.Branch §^nowhere\n^b:", "no block `^nowhere`"),
            ("spirv.Branch ^b\n^b: spirv.Return\n§^b:", "already defined"),
            (
                "§spirv.Branch ^b(%x : f32)\n^b(%v: i32):",
                "arguments do not match",
            ),
            ("§spirv.Not %i : i32\n^b:", "must end with a terminator"),
            ("§spirv.Return", "must be the last op"),
            (
                "§spirv.ReturnValue %i : i32\n^b:",
                "what the signature says",
            ),
            ("§spirv.mlir.merge\n^b:", "stands alone"),
            (
                "§spirv.mlir.selection { spirv.Return }",
                "needs a header block",
            ),
            (
                "§spirv.mlir.selection -> i32 { spirv.Branch ^m ^m: spirv.mlir.merge }",
                "results do not match",
            ),
            (
                "§spirv.mlir.loop { spirv.Branch ^h ^h: spirv.Branch ^m ^m: spirv.mlir.merge }",
                "branch to its second",
            ),
            (
                "spirv.mlir.selection { spirv.Branch §^out ^m: spirv.mlir.merge }
                spirv.Return\n^out:",
                "no block `^out`",
            ),
            (
                "spirv.mlir.selection { %v = spirv.Not %i : i32
                spirv.Branch ^m ^m: spirv.mlir.merge }\nspirv.Not §%v : i32",
                "not defined",
            ),
        ],
    );
}

#[test]
fn an_error_shows_the_line_and_a_caret() {
    let errors = mlir::parse(&in_function("  spirv.Not %j : i32"))
        .unwrap_err()
        .in_file("a.mlir");
    assert_eq!(
        errors.to_string(),
        "a.mlir:3:13: error: `%j` is not defined here\n  spirv.Not %j : i32\n            ^"
    );
}

proptest! {
    #![proptest_config(seeded(400))]

    /// Whatever is still accepted, from text or as a binary, gives text that reads again or a
    /// plain error.
    #[test]
    fn damage_is_survived(fixture: Index, at: Index, from: Index) {
        let mut fixtures = all_fixtures();
        fixtures.retain(|(_, text)| text.len() < 10_000);
        let text = &fixture.get(&fixtures).1;
        let mut tokens: Vec<_> = text.split_inclusive([' ', '<', '(', '[', '\n']).collect();
        let place = at.index(tokens.len());
        tokens[place] = *from.get(&tokens);
        if let Ok(module) = mlir::parse(&tokens.concat())
            && let Ok(printed) = mlir::print(&module)
        {
            prop_assert!(mlir::parse(&printed).is_ok(), "{printed}");
        }
        let mut words = mlir::parse(text).unwrap().serialize_words().unwrap();
        let place = at.index(words.len());
        words[place] = *from.get(&words);
        if let Ok(module) = spirv_ops::deserialize_words(&words) {
            prop_assert!(mlir::print(&module).map_or(true, |printed| printed.is_ascii()));
        }
    }
}
