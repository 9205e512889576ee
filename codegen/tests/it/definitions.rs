//! The op definition files, in the project and beside another grammar.

use crate::fixture::*;

fn flags(name: &str, has_opcode: bool, autogen: bool) -> String {
    format!(
        "[[ops]]\nnames = ['{name}']\nhas_opcode = {has_opcode}\nautogen_serialization = {autogen}\n"
    )
}

#[test]
fn the_two_flags_choose_the_body_and_the_row() {
    let checkout = Checkout::new();
    checkout
        .write("spirv-ops/binary/handwritten.rs", "fn op_load(")
        .write("spirv-ops/binary/structure.rs", "fn op_nop(");
    let all = [
        ("OpIAdd", true, true),
        ("OpLoad", true, false),
        ("Math.Sqrt", false, true),
        ("OpNop", false, false),
    ];
    let code = checkout
        .define(&all.map(|(name, a, b)| flags(name, a, b)).concat())
        .emit(&[]);
    assert_has(
        &code,
        &[
            "CORE: Table<250> = table(&[(21, op_type_int), (61, handwritten::op_load), (128, op_i_add), (249, op_branch)]);",
            "MATH_SET: Table<2> = table(&[(1, math_sqrt)]);",
            "const op_i_add: Body = process_op_without_grammar_attr::<VALUE, 2>;",
            "const math_sqrt: Body = process_op_without_grammar_attr::<NOTHING, 1>;",
        ],
    );
    assert!(!code.contains("fn op_load") && !code.contains("op_nop"));
}

#[test]
fn a_missing_hand_written_body_names_the_op() {
    for (has_opcode, file) in [(true, "handwritten.rs"), (false, "structure.rs")] {
        let message = Checkout::new()
            .define(&flags("OpLoad", has_opcode, false))
            .refusal();
        assert_has(
            &message,
            &[
                "own.toml:4: OpLoad has no hand-written body: expected `fn op_load`",
                file,
            ],
        );
    }
}

#[test]
fn a_bad_definition_is_refused_with_its_file_and_line() {
    let add = |rest: &str| format!("[[ops]]\nnames = ['OpIAdd']\n{rest}");
    for (toml, message) in [
        (
            "[[ops]]\nnames = [\n'OpIAdd',\n'OpMissing']".into(),
            "4: unknown op \"OpMissing\"",
        ),
        (
            "[[ops]]\r\nnames = ['OpMissing*']".into(),
            "2: unknown op \"OpMissing*\"",
        ),
        ("\n[[opps]]".into(), "2: unknown key \"opps\""),
        (
            "[[ops]]\nsection = 'global'".into(),
            "1: missing key `names`",
        ),
        ("format = 2".into(), "1: this generator reads format 1"),
        ("\n[[ops".into(), "2: "),
        (
            "[[sets]]\nfile = 'missing'".into(),
            "2: unknown extended set file \"missing\"",
        ),
        (
            "[[sets]]\nfile = 'math'\nmodule = 'a b'".into(),
            "3: `module` must be a name",
        ),
        (
            "[[enumerants]]\nkind = 'Missing'\nnames = []".into(),
            "2: unknown operand kind \"Missing\"",
        ),
        (
            "[[enumerants]]\nkind = 'Storage'\nnames = ['Missing']".into(),
            "3: unknown enumerant \"Missing\"",
        ),
        (
            "[[keep_ops]]\nopname = 'OpNew'\nopcode = 0".into(),
            "1: duplicate opcode 0: OpNop has it",
        ),
        (
            "[[keep_ops]]\nopname = 'OpNew'\nopcod = 7".into(),
            "3: unknown key \"opcod\"",
        ),
        (
            "[[ops]]\nnames = ['Op*']\naliases = ['OpX']".into(),
            "3: an entry with `aliases` takes one name",
        ),
        (add("has_opcod = true"), "3: unknown key \"has_opcod\""),
        (add("has_opcode = 'yes'"), "3: expected true or false"),
        (add("has_opcode = false"), "3: OpIAdd is in no extended set"),
        (flags("Math.Sqrt", true, true), "3: Sqrt is an extended op"),
        (add("traits = ['shiny']"), "3: unknown trait \"shiny\""),
        (add("traits = ['type']"), "3: OpIAdd is no type"),
        (
            add("roles = { middle = 'type' }"),
            "3: unknown operand of OpIAdd \"middle\"",
        ),
        (
            add("operand_names = ['right']"),
            "3: OpIAdd has two operands named right",
        ),
        (
            add("operand_names = ['a() {}']"),
            "3: \"a() {}\" is not a snake_case name",
        ),
        (
            add("operand_names = { middle = 'a' }"),
            "3: unknown operand of OpIAdd \"middle\"",
        ),
        (add("aliases = ['OpNop']"), "3: OpNop already names OpNop"),
        (add("aliases = ['Op X']"), "3: an alias must be a name"),
        (
            add("section = 'global'\n").repeat(2),
            "6: `section` is already given at grammar/ops/own.toml:3",
        ),
    ] {
        assert_has(
            &Checkout::new().define(&toml).refusal(),
            &[&format!("error: grammar/ops/own.toml:{message}")],
        );
    }
}

#[test]
fn a_name_beats_a_pattern_and_except_leaves_an_op_out() {
    let toml = "[[ops]]\nnames = ['OpIAdd']\noperand_names = ['exact']\n\
        [[ops]]\nnames = ['Op*d']\nexcept = ['OpLoad']\noperand_names = ['loose']";
    let code = Checkout::new().define(toml).emit(&[]);
    assert_has(&code, &["pub fn exact(", "pub fn pointer("]);
    assert!(!code.contains("loose"));
}

#[test]
fn another_grammar_brings_its_own_definitions_and_ours_may_miss() {
    let checkout = Checkout::new();
    checkout.define("[[ops]]\nnames = ['OpBranch']\ntraits = ['terminator']");
    checkout.grammar(
        "vendor",
        &Grammar::new()
            .without("OpBranch")
            .with(op("OpHaltACME", 9000, "IdRef Next")),
    );
    checkout.write(
        "vendor/acme.toml",
        "[[ops]]\nnames = ['OpHaltACME']\ntraits = ['terminator']\nroles = { next = 'block' }",
    );
    let code = checkout.emit(&["--grammar", "vendor"]);
    assert_has(
        &code,
        &[
            "op_halt_acme: Body = process_op_without_grammar_attr::<BLOCK_END, 1>;",
            "fn next(&self) -> Block",
        ],
    );
    assert!(!code.contains("OpBranch"));

    checkout.write("vendor/acme.toml", "[[ops]]\nnames = ['OpHaltACNE']");
    assert_has(
        &checkout.error(&["emit", "--out", "out", "--grammar", "vendor"]),
        &["acme.toml:2: unknown op"],
    );
    assert_has(
        &checkout.error(&["emit", "--out", "out", "--grammar", "codegen"]),
        &["codegen: no", CORE],
    );
}

#[test]
fn what_the_library_names_is_added_to_a_grammar_that_lacks_it() {
    let mut needy = op("OpLoadEXT", 62, "IdResultType; IdResult; Storage");
    needy["capabilities"] = serde_json::json!(["Shader"]);
    let checkout = Checkout::of(&Grammar::new().with(needy));
    let older = Grammar::new()
        .without("OpNop")
        .without("Storage")
        .with_kind("Capability", "ValueEnum", &[]);
    checkout.grammar("older", &older).write(
        "spirv-ops/ir/uses.rs",
        "match opcode { Opcode::LoadEXT => Nop }",
    );
    let code = checkout.emit(&["--grammar", "older"]);
    assert_has(
        &code,
        &[
            "LoadEXT: Self = Self(62);",
            "Shader: Self = Self::of(1);",
            "Output: Self = Self::of(3);",
        ],
    );
    assert!(!code.contains("OpNop"));
}

#[test]
fn another_grammar_keeps_the_names_that_definitions_and_callers_use() {
    let checkout = Checkout::new();
    checkout.define("[[ops]]\nnames = ['OpBranch']\nroles = { target = 'block' }");
    let newer = Grammar::new().changing(op("OpJump", 249, "IdRef Destination"));
    let newer = newer.with_kind(
        "Access",
        "BitEnum",
        &[
            enumerant("Volatile", 1, ""),
            enumerant("Align", 2, "LiteralInteger N"),
        ],
    );
    assert_has(
        &checkout
            .grammar("newer", &newer)
            .emit(&["--grammar", "newer"]),
        &[
            "pub const Jump: Self = Self(249);",
            "pub const Branch: Self = Self(249);",
            "pub fn target(&self) -> Block",
            "pub fn Aligned(bytes: u32)",
        ],
    );
}
