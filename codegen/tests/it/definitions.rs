//! The op definition files, in the project and beside another grammar.

use crate::fixture::*;
use serde_json::{Value, json};

fn flags(name: &str, has_opcode: bool, autogen: bool) -> String {
    format!(
        "[[ops]]\nnames = ['{name}']\n\
        has_opcode = {has_opcode}\nautogen_serialization = {autogen}\n"
    )
}

#[test]
fn the_two_flags_choose_the_body_and_the_row() {
    let checkout = Checkout::new();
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
            "Table::new(&[(21, op_type_int), (61, handwritten::op_load),
                (128, delegate::<VALUE, 2>), (249, delegate::<NOTHING, 1>)]);",
            "MATH_SET: Table<Body, 2, 0> = Table::new(&[(1, delegate::<NOTHING, 1>)]);",
            "process_op_without_grammar_attr as delegate",
            "0 => structure::op_nop(d, w),",
        ],
    );
    assert!(!code.contains("fn op_load") && !code.contains("op_i_add"));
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
        ("\nformat = 1.5".into(), "2: invalid type: floating point"),
        ("\nformat = 2026-01-01".into(), "2: invalid type"),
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
            "1: OpNew: duplicate opcode 0: OpNop has it",
        ),
        (
            "[[keep_ops]]\nopname = 'OpNew'\nopcod = 7".into(),
            "3: unknown key \"opcod\"",
        ),
        (
            "[[ops]]\nnames = ['Op*']\naliases = ['OpX']".into(),
            "3: an entry with `aliases` takes one name",
        ),
        (
            add("has_opcod = true"),
            "3: unknown key \"has_opcod\"; did you mean has_opcode?",
        ),
        (
            add("except = ['OpLaod']"),
            "3: unknown op \"OpLaod\"; did you mean OpLoad?",
        ),
        (
            add("roles = { lfet = 'type' }"),
            "3: unknown operand of OpIAdd \"lfet\"; did you mean left?",
        ),
        (
            add("roles = { left = 'tpye' }"),
            "3: unknown role \"tpye\"; did you mean type?",
        ),
        (
            add("dialect_name = 'OpPlus'"),
            "3: unknown alias of OpIAdd \"OpPlus\"",
        ),
        (
            add("fallbacks = ['Shader']"),
            "3: unknown capability or extension \"Shader\"",
        ),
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
        (
            add("specification = 'https://a) [b](c'"),
            "3: expected a web address",
        ),
        (
            add("specification = 'javascript:a'"),
            "3: expected a web address",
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
    assert_has(&code, &["accessor!(exact:", "accessor!(pointer:"]);
    assert!(!code.contains("loose"));
}

#[test]
fn two_files_that_give_an_operand_different_roles_get_a_warning() {
    let role = |role| format!("[[ops]]\nnames = ['OpBranch']\nroles = {{ target = '{role}' }}");
    let checkout = Checkout::new();
    checkout.define(&role("block"));
    let warnings = |second| {
        checkout.write("grammar/ops/second.toml", &role(second));
        checkout.warnings(&["show", "OpNop"])
    };
    assert_eq!(warnings("block"), "");
    assert_eq!(
        warnings("type"),
        "warning: grammar/ops/second.toml:3: target of OpBranch gets the role type, in place of \
        block from grammar/ops/own.toml:3\n"
    );
}

#[test]
fn show_refuses_what_emit_does_and_suggests_the_name_meant() {
    for (key, advice) in [
        ("types = ['rihgt: ints']", "did you mean right?"),
        (
            "requires = [{ subject = 'it', capabilities = ['Shadre'] }]",
            "did you mean Shader?",
        ),
    ] {
        let checkout = Checkout::new();
        checkout.define(&format!("[[ops]]\nnames = ['OpIAdd']\n{key}"));
        let message = checkout.refusal();
        assert_has(&message, &["grammar/ops/own.toml:3: unknown", advice]);
        assert_eq!(checkout.error(&["show", "OpIAdd"]), message);
        assert_eq!(checkout.error(&["show", "OpNop"]), message);
    }
}

#[test]
fn the_ops_without_type_rules_are_listed() {
    let checkout = Checkout::new();
    checkout.define(
        "[[ops]]\nnames = ['OpIAdd']\ntypes = ['result: ints']\n\
        [[ops]]\nnames = ['OpBranch']\nroles = { target = 'block' }",
    );
    let text = checkout.text(&["unchecked"]);
    assert!(text.starts_with("2 of the 3 ops"), "{text}");
    assert!(text.contains("\n  OpLoad\n  Math.Sqrt\n\n"), "{text}");
    let table = checkout.text(&["unchecked", "--format", "markdown"]);
    assert_has(&table, &["| OpLoad | 61 |"]);
}

#[test]
fn a_view_links_to_where_its_op_is_specified() {
    let mut capability = enumerant("Rays", 2, "");
    capability["extensions"] = json!(["SPV_NV_rays", "SPV_KHR_rays"]);
    let trace = json!({
        "opname": "OpTraceKHR", "opcode": 7, "version": "None", "capabilities": ["Rays"],
    });
    let grammar = Grammar::new().with_kind("Capability", "ValueEnum", &[capability]);
    let checkout = Checkout::of(&grammar.with(trace));
    checkout.define("[[sets]]\nfile = 'math'\nspecification = 'https://a.org/math#{name}'");
    let ops = |ops: &[Value]| json!({ "instructions": ops }).to_string();
    let own = "[[ops]]\nnames = ['OpTold']\nspecification = 'https://acme.com/{name}'
        [[ops]]\nnames = ['OpTraceKHR']\nspecification = '#at-{opcode}'";
    checkout
        .write(
            "acme/a.grammar.json",
            &ops(&[op("OpTold", 8, ""), op("OpUntold", 9, "")]),
        )
        .write(&format!("acme/{MATH}"), &ops(&[op("Cube", 9, "")]))
        .write("acme/a.toml", own);
    assert_has(
        &checkout.emit(&["--grammar", "acme"]),
        &[
            "[`OpLoad`](https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html#OpLoad)",
            "/SPIRV-Registry/extensions/KHR/SPV_KHR_rays.html#at-7)",
            "[`Math.Sqrt`](https://a.org/math#Sqrt)",
            "[`OpTold`](https://acme.com/OpTold)",
            "/// `OpUntold`.",
            "/// `Math.Cube`.",
        ],
    );
}
