//! `cargo codegen diff`.

use crate::fixture::*;
use serde_json::{Value, json};

fn report(new: &Grammar) -> Value {
    Checkout::new()
        .grammar("new", new)
        .json(&["diff", "grammar/khronos", "new"])
}

fn lines(rows: &Value, keys: &[&str]) -> Vec<String> {
    let line = |row: &Value| {
        keys.iter()
            .map(|key| {
                row[key]
                    .as_str()
                    .map_or(row[key].to_string(), str::to_owned)
            })
            .collect::<Vec<_>>()
            .join(" | ")
    };
    rows.as_array().unwrap().iter().map(line).collect()
}

fn changes(report: &Value) -> Vec<String> {
    lines(&report["changes"], &["effect", "change", "name", "detail"])
}

fn add(operands: &str) -> Grammar {
    Grammar::new().with_add(operands)
}

fn storage(enumerants: &[Value]) -> Grammar {
    Grammar::new().with_kind(
        "Storage",
        "ValueEnum",
        &[&[enumerant("Input", 1, "")], enumerants].concat(),
    )
}

#[test]
fn a_grammar_does_not_differ_from_itself() {
    assert_has(
        &Checkout::new().text(&["diff", "grammar/khronos", "grammar/khronos"]),
        &["5 core ops", "No changes."],
    );
}

#[test]
fn each_change_to_an_op_is_reported_with_its_effect() {
    let nop = |key: &str, value| {
        Grammar::new().changing(json!({ "opname": "OpNop", "opcode": 0, key: value }))
    };
    let promoted =
        Grammar::new().changing(json!({ "opname": "OpIdle", "opcode": 0, "aliases": ["OpNop"] }));
    for (new, expected) in [
        (
            Grammar::new().with(op("OpNew", 7, "")),
            "compatible | added | OpNew | opcode 7",
        ),
        (
            promoted,
            "output | renamed | OpIdle | was OpNop, which is now an alias",
        ),
        (
            nop("aliases", json!(["OpIdle"])),
            "compatible | changed | OpNop | gains the alias OpIdle",
        ),
        (
            nop("capabilities", json!(["Shader"])),
            "output | changed | OpNop | needed (SPIR-V 1.0), now (SPIR-V 1.0; Shader)",
        ),
        (
            add("IdRef Left; IdRef Right; IdRef? Carry"),
            "compatible | changed | OpIAdd | gains operand carry (optional value id)",
        ),
        (
            Grammar::new().without("OpNop"),
            "kept | removed | OpNop | opcode 0",
        ),
        (
            Grammar::new().without(MATH),
            "kept | removed | math | with Sqrt",
        ),
        (
            nop("class", json!("Debug")),
            "compatible | changed | OpNop | its class goes from \"\" to \"Debug\"",
        ),
        (
            add("IdRef Left; IdRef Other"),
            "kept | changed | OpIAdd | operand right is renamed other",
        ),
        (
            add("IdRef Mode; IdRef Left; IdRef Right"),
            "breaking | changed | OpIAdd | gains operand mode (value id)",
        ),
        (
            add("IdRef Right"),
            "breaking | changed | OpIAdd | loses operand left (value id)",
        ),
        (
            add("IdRef Right; IdRef Left"),
            "breaking | changed | OpIAdd | its operands change order",
        ),
        (
            add("IdRef Left; IdScope Right"),
            "breaking | changed | OpIAdd | the role of operand right goes from value id to \
            scope id",
        ),
        (
            add("IdRef Left; Storage Right"),
            "breaking | changed | OpIAdd | the kind of operand right goes from value id to Storage",
        ),
        (
            nop("operands", operands("IdResult")),
            "breaking | changed | OpNop | defined nothing, now an id with no type",
        ),
        (
            Grammar::new().without("OpNop").with(op("OpNop", 7, "")),
            "breaking | changed | OpNop | the opcode of OpNop goes from 0 to 7",
        ),
    ] {
        assert_eq!(changes(&report(&new)), [expected]);
    }
}

#[test]
fn a_rename_without_an_alias_is_kept_but_changes_what_is_printed() {
    assert_eq!(
        changes(&report(&Grammar::new().changing(op("OpIdle", 0, "")))),
        [
            "kept | renamed | OpIdle | was OpNop, which is no alias",
            "output | changed | OpIdle | was printed as OpNop",
        ]
    );
}

#[test]
fn an_operand_inserted_among_renamed_ones_is_gained() {
    let new = add("IdRef Left Side; IdRef Mode; IdRef Right Side");
    assert_eq!(
        changes(&report(&new)),
        [
            "kept | changed | OpIAdd | operand left is renamed left_side",
            "kept | changed | OpIAdd | operand right is renamed right_side",
            "breaking | changed | OpIAdd | gains operand mode (value id)",
        ]
    );
}

#[test]
fn a_reused_opcode_is_no_rename() {
    assert_eq!(
        changes(&report(&Grammar::new().changing(op("OpOther", 0, "IdRef")))),
        [
            "breaking | removed | OpNop | opcode 0 now belongs to OpOther, whose operands differ",
            "compatible | added | OpOther | opcode 0",
        ]
    );
}

#[test]
fn changes_to_enumerants_are_reported() {
    assert_eq!(
        changes(&report(&storage(&[]))),
        ["kept | removed | Storage.Output | value 3"]
    );
    assert_eq!(
        changes(&report(&storage(&[
            enumerant("Output", 3, ""),
            enumerant("Node", 4, "IdRef")
        ]))),
        [
            "breaking | changed | Storage | a plain enum becomes an enum with parameters, so \
            its Rust type changes",
            "compatible | added | Storage.Node | value 4",
        ]
    );
    let access = [
        enumerant("Volatile", 1, "IdRef? When"),
        enumerant("Aligned", 2, "LiteralInteger Bytes"),
    ];
    assert_eq!(
        changes(&report(
            &Grammar::new().with_kind("Access", "BitEnum", &access)
        )),
        ["breaking | changed | Access.Volatile | gains operand when (optional value id)"]
    );
}

#[test]
fn a_role_from_a_definition_beside_the_grammar_counts() {
    let checkout = Checkout::new();
    checkout.grammar("new", &Grammar::new()).write(
        "new/a.toml",
        "[[ops]]\nnames = ['OpBranch']\nroles = { target = 'block' }",
    );
    assert_eq!(
        changes(&checkout.json(&["diff", "grammar/khronos", "new"])),
        [
            "breaking | changed | OpBranch | the role of operand target goes from value id to \
            block id"
        ]
    );
}

#[test]
fn new_things_that_may_need_a_definition_are_pointed_out() {
    let new = Grammar::new()
        .with(op("OpTypeBoxEXT", 1, "IdResult; IdRef Element Type"))
        .with(op("OpTerminateWaveEXT", 2, ""))
        .with(op("OpConstantPiEXT", 3, "IdResultType; IdResult"))
        .with(op("OpPlainEXT", 4, "IdResultType; IdResult; IdRef Value"))
        .with_file("extinst.more.grammar.json", json!({ "instructions": [] }));
    let checkout = Checkout::new();
    checkout
        .grammar("new", &new)
        .define("[[ops]]\nnames = ['OpConstant*']\ntraits = ['constant']");
    assert_eq!(
        lines(
            &checkout.json(&["diff", "grammar/khronos", "new"])["hints"],
            &["name", "hint", "covered"]
        ),
        [
            "OpTypeBoxEXT | likely a type: check `traits`, and `roles` for operands that are \
            types | false",
            "OpTypeBoxEXT | operand element_type is likely a type: set `roles` | false",
            "OpTypeBoxEXT | needs type rules: set `types` | false",
            "OpTerminateWaveEXT | likely a terminator: set `traits` | false",
            "OpConstantPiEXT | likely a constant: set `traits` | true",
            "OpConstantPiEXT | needs type rules: set `types` | false",
            "OpPlainEXT | needs type rules: set `types` | false",
            "more | its JSON does not say what it is imported as: set `import`, `prefix` and \
            `module` | false",
        ]
    );
}

#[test]
fn text_and_markdown_hold_the_same_changes() {
    let checkout = Checkout::new();
    checkout.grammar("new", &add("IdRef Left").with(op("OpKillEXT", 7, "")));
    assert_has(
        &checkout.text(&["diff", "grammar/khronos", "new"]),
        &[
            "1 added, 0 removed, 0 renamed, 1 changed; 1 breaking",
            "Breaks callers: changed op OpIAdd: loses operand right",
            "Breaks no caller: added op OpKillEXT: opcode 7",
            "May need a definition: OpKillEXT: likely a terminator",
        ],
    );
    assert_has(
        &checkout.text(&["diff", "grammar/khronos", "new", "--format", "markdown"]),
        &[
            "### Breaks callers | Change | What | Name | Detail | |---|---|---|---|
            | changed | op | OpIAdd | loses operand right",
            "| added | op | OpKillEXT | opcode 7 |",
        ],
    );
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text_in_every_format() {
    let checkout = Checkout::new();
    let name = "a|<b>[c](d)_\n\u{1b}";
    checkout.grammar(
        "new",
        &Grammar::new().with_file(
            &format!("extinst.{name}.grammar.json"),
            json!({ "instructions": [] }),
        ),
    );
    let text = |format| checkout.text(&["diff", "grammar/khronos", "new", "--format", format]);
    assert_has(&text("text"), &[r"set a|<b>[c](d)_\n\u{1b}:"]);
    assert_has(
        &text("markdown"),
        &[r"| set | a\|\<b\>\[c\](d)\_\\n\\u{1b} |"],
    );
    assert_eq!(
        checkout.json(&["diff", "grammar/khronos", "new"])["changes"][0]["name"],
        name
    );
}
