//! Overlays: folders that add to the vendored grammar.

use crate::fixture::*;
use serde_json::{Value, json};

const FILE: &str = "acme/acme.grammar.json";

fn kind(name: &str, category: &str, enumerant: Value) -> Value {
    let kind = json!({ "kind": name, "category": category, "enumerants": [enumerant] });
    json!({ "operand_kinds": [kind] })
}

fn write_overlay(checkout: &Checkout) {
    let mut wave = op("OpWaveACME", 60000, "IdResultType; IdResult; IdRef X; Lane");
    wave["capabilities"] = json!(["WaveACME"]);
    let capability = kind("Capability", "ValueEnum", enumerant("WaveACME", 60000, ""));
    let lane = kind("Lane", "ValueEnum", enumerant("First", 0, ""));
    let set = json!({ "instructions": [op("Fold", 50000, "IdRef x")] });
    for (file, json) in [
        (FILE, json!({ "instructions": [wave] })),
        ("acme/capability.grammar.json", capability),
        ("acme/lane.grammar.json", lane),
        ("acme/extinst.acme.grammar.json", set),
    ] {
        checkout.write(file, &format!("{json:#}"));
    }
    let definitions = "[[ops]]\nnames = ['OpWaveACME']\noperand_names = ['value']";
    checkout.write("acme/acme.toml", definitions);
}

#[test]
fn an_overlay_adds_ops_kinds_enumerants_and_sets() {
    let checkout = Checkout::new();
    write_overlay(&checkout);
    assert_has(
        &checkout.emit(&["--grammar", "acme"]),
        &[
            "IAdd: Self = Self(128);",
            "math_sqrt",
            "WaveACME: Self = Self(60000);",
            "Shader: Self = Self::of(1);",
            "WaveACME: Self = Self::of(60000);",
            "pub type Lane = Enum<kind::Lane>;",
            "accessor!(value:",
            "acme_fold",
            // A high number is one more row, and no longer array.
            "CORE: Table<Body, 250, 1>",
            "ACME_SET: Table<Body, 0, 1>",
            "Places = Table<NonZeroU16, 250, 1>",
        ],
    );
}

#[test]
fn what_is_taken_or_would_change_a_type_is_refused() {
    let ops = |op: Value| json!({ "instructions": [op] });
    let storage = |enumerant| kind("Storage", "ValueEnum", enumerant);
    for (json, message) in [
        (
            ops(op("OpNopKHR", 0, "")),
            "OpNopKHR: duplicate opcode 0: OpNop has it",
        ),
        (ops(op("OpNop", 7, "")), "OpNop: duplicate name OpNop"),
        (
            kind("Capability", "ValueEnum", enumerant("Wave", 1, "")),
            "Capability: Wave: duplicate value 1: Shader has it",
        ),
        (
            storage(enumerant("Input", 9, "")),
            "Storage: Input: duplicate name Input",
        ),
        (
            storage(enumerant("Tile", 9, "IdRef")),
            "Storage: an overlay cannot give parameters",
        ),
        (
            kind("Storage", "BitEnum", enumerant("Tile", 8, "")),
            "Storage: the grammar gives the kind another category",
        ),
        (
            kind("Access", "BitEnum", enumerant("Both", 6, "")),
            "Access: Both: 0x6 is more than one bit",
        ),
        (
            ops(op("OpNew", 7, "Storgae Class")),
            "OpNew: Class: unknown operand kind Storgae; did you mean Storage?",
        ),
        (json!({}), "expected a list of `instructions`"),
    ] {
        let checkout = Checkout::new();
        checkout.write(FILE, &json.to_string());
        let found = checkout.error(&["emit", "--out", "out", "--grammar", "acme"]);
        assert_has(&found, &[&format!("acme.grammar.json: {message}")]);
    }
}

/// Why the build refuses the overlay. `diff` must say the same.
#[track_caller]
fn refusal(checkout: &Checkout) -> String {
    let message = checkout.error(&["emit", "--out", "out", "--grammar", "acme"]);
    assert_eq!(checkout.error(&["diff", "acme"]), message);
    message
}

#[test]
fn a_vendors_json_is_read_strictly() {
    let op = |rest: &str| {
        format!(r#"{{ "instructions": [{{ "opname": "OpNew", "opcode": 7,{rest} }}] }}"#)
    };
    let taking = |listed| op(&format!(r#""operands": {}"#, operands(listed)));
    let kind = |rest: &str| format!(r#"{{ "operand_kinds": [{{ {rest} }}] }}"#);
    let tile = |rest: &str| {
        let enumerant = format!(r#"{{ "enumerant": "Tile", "value": 8, {rest} }}"#);
        kind(&format!(r#""kind": "Access", "enumerants": [{enumerant}]"#))
    };
    #[rustfmt::skip]
    let cases = [
        (r#"{ "instruction": [] }"#.into(), r#" unknown key "instruction"; did you mean instructions?"#),
        (op(r#""extension": ["SPV_A"]"#), r#" OpNew: unknown key "extension"; did you mean extensions?"#),
        (op(r#""operand": []"#), r#" OpNew: unknown key "operand"; did you mean operands?"#),
        (op(r#""capability": "Shader""#), r#" OpNew: unknown key "capability"; did you mean capabilities?"#),
        (op(r#""operands": [{ "kind": "IdRef", "quantifer": "?" }]"#), r#" OpNew: IdRef: unknown key "quantifer""#),
        (op(r#""operands": [{ "kind": "IdResult", "nam": "" }]"#), r#" OpNew: IdResult: unknown key "nam""#),
        (op("\n\"opcode\": 8"), "2: duplicate field `opcode`"),
        (op(r#""extensions": [], "extensions": []"#), "1: duplicate field `extensions`"),
        (op(r#""extensions": "SPV_A""#), r#"1: invalid type: string "SPV_A", expected a sequence"#),
        (op(r#""class": 3"#), "1: invalid type: integer `3`"),
        (op(r#""version": "1.9""#), " OpNew: the grammar has no SPIR-V 1.9"),
        (op(r#""version": "1.3", "lastVersion": "1.2""#), " OpNew: `lastVersion` is before `version`"),
        (taking("IdRef? A; IdRef B"), " OpNew: B: a required operand cannot follow an optional one"),
        (taking("IdRef* A; IdRef? B"), " OpNew: B: no operand can follow one that repeats"),
        (taking("IdResult?"), " OpNew: IdResult: it takes no quantifier"),
        (kind(r#""kind": "Storage", "enumerant": []"#), r#" Storage: unknown key "enumerant""#),
        (kind(r#""kind": "Storag""#), " Storag: a new kind needs a `category`; did you mean Storage?"),
        (kind(r#""kind": "Lane", "category": "BitEnun""#), r#" Lane: unknown category "BitEnun""#),
        (tile(r#""parameter": []"#), r#" Access: Tile: unknown key "parameter""#),
        (tile(&format!(r#""parameters": {}"#, operands("IdRef? A; IdRef B"))), " Access: Tile: B: a required"),
    ];
    for (text, message) in cases {
        let found = refusal(Checkout::new().write(FILE, &text));
        assert_has(&found, &[&format!("acme.grammar.json:{message}")]);
    }
}

#[test]
fn a_vendors_json_may_have_every_key_that_khronos_writes() {
    let op = json!({ "opname": "OpNew", "opcode": 7, "provisional": true, "doc": "Is new." });
    let pair = json!({ "kind": "PairIdRefIdRef", "category": "Composite", "bases": ["IdRef"] });
    let root = json!({
        "copyright": ["ACME"], "magic_number": "0x07230203", "revision": 2,
        "instruction_printing_class": [], "instructions": [op], "operand_kinds": [pair],
    });
    let checkout = Checkout::new();
    checkout.write(FILE, &root.to_string());
    assert_has(&checkout.text(&["diff", "acme"]), &["added op OpNew"]);
}

#[test]
fn a_json_file_that_is_not_read_gets_a_warning() {
    let checkout = Checkout::new();
    write_overlay(&checkout);
    checkout.write("acme/more.json", "{}");
    let warnings = checkout.warnings(&["diff", "acme"]);
    assert_has(&warnings, &["acme/more.json: not read"]);
}

#[test]
fn diff_refuses_the_definitions_that_the_build_does() {
    for (rest, message) in [
        ("names = ['OpWaveAMCE']", "2: unknown op"),
        (
            "names = ['OpWaveACME']\nroles = { y = 'type' }",
            "3: unknown operand",
        ),
        (
            "names = ['OpWaveACME']\ntypes = ['x: itns']",
            "3: unknown class of types",
        ),
        (
            "names = ['OpWaveACME']\nautogen_serialization = false",
            "3: a hand-written body",
        ),
    ] {
        let checkout = Checkout::new();
        write_overlay(&checkout);
        checkout.write("acme/acme.toml", &format!("[[ops]]\n{rest}"));
        assert_has(&refusal(&checkout), &[&format!("acme.toml:{message}")]);
    }
}

#[test]
fn an_overlay_can_neither_promise_a_body_nor_be_vendored() {
    let checkout = Checkout::new();
    write_overlay(&checkout);
    assert_has(&checkout.error(&["update", "acme"]), &["takes no overlay"]);
    let definitions = "[[ops]]\nnames = ['OpWaveACME']\nautogen_serialization = false";
    checkout.write("acme/acme.toml", definitions);
    assert_has(
        &checkout.error(&["show", "OpNop", "--grammar", "acme"]),
        &["acme.toml:3: a hand-written body is part of the library"],
    );
}

#[test]
fn between_two_overlays_nothing_is_kept() {
    let checkout = Checkout::new();
    write_overlay(&checkout);
    checkout.write("next/a.grammar.json", r#"{ "instructions": [] }"#);
    assert_has(
        &checkout.text(&["diff", "acme", "next"]),
        &["Breaks callers: removed op OpWaveACME", "0 kept"],
    );
}

#[test]
fn the_command_finds_the_library_from_a_crate_that_depends_on_it() {
    let manifest = |name: &str, rest: &str| {
        let version = env!("CARGO_PKG_VERSION");
        format!("[package]\nname = '{name}'\nversion = '{version}'\n[lib]\npath = 'lib.rs'\n{rest}")
    };
    let library = Checkout::new();
    library.write("Cargo.toml", &manifest("spirv-ops", "[workspace]"));
    let vendor = Checkout::new();
    std::fs::remove_dir_all(vendor.path("grammar")).unwrap();
    write_overlay(&vendor);
    let path = library.path("");
    let dependency = format!("[workspace]\n[dependencies]\nspirv-ops = {{ path = {path:?} }}");
    vendor.write("Cargo.toml", &manifest("acme", &dependency));

    let shown = vendor.text(&["show", "OpWaveACME", "--grammar", "acme"]);
    assert_has(&shown, &["opcode 60000", "acme.toml:1"]);
    assert_has(&vendor.emit(&["--grammar", "acme"]), &["IAdd", "WaveACME"]);
    assert_has(
        &vendor.text(&["diff", "acme"]),
        &["4 added, 0 removed", "added op OpWaveACME: opcode 60000"],
    );
    assert_has(&vendor.error(&["size"]), &["not in a checkout"]);
}
