//! What an op gets before someone has seen it, and what the reports say about it.

use crate::fixture::*;
use serde_json::{Value, json};

const DEFINITIONS: &str =
    "seen = ['OpNop', 'OpTypeInt', 'OpLoad', 'OpIAdd', 'OpBranch', 'Math.Sqrt']
[[ops]]
names = ['OpLoad*', 'Math.*']
effects = false
spec_operation = true
result_type = 'first'";

fn load(name: &str) -> Value {
    op(name, 300, "IdResultType; IdResult; IdRef Pointer")
}

/// The artefacts that have code for the op.
fn artefacts(checkout: &Checkout, op: &str, args: &[&str]) -> String {
    let report = checkout.json(&[&["show", op], args].concat());
    let all = report["artefacts"].as_array().unwrap().iter();
    all.map(|it| it["name"].as_str().unwrap()).collect()
}

fn is_removable(checkout: &Checkout, op: &str, args: &[&str]) -> bool {
    artefacts(checkout, op, args).contains("effects.rs")
}

#[test]
fn a_pattern_gives_facts_to_a_new_op_once_it_is_seen() {
    let checkout = Checkout::new();
    let math = json!({ "instructions": [op("Sqrt", 1, "IdRef x"), op("Tick", 2, "IdRef x")] });
    let newer = Grammar::new()
        .with(load("OpLoadNext"))
        .with_file(MATH, math);
    checkout.define(DEFINITIONS).grammar("newer", &newer);
    let assert_safe = |args: &[&str]| {
        assert!(is_removable(&checkout, "OpLoad", args));
        assert!(!is_removable(&checkout, "Math.Tick", args));
        assert!(!is_removable(&checkout, "OpLoadNext", args));
        assert!(!artefacts(&checkout, "OpLoadNext", args).contains("constraints.rs"));
        assert_has(
            &checkout.text(&[&["show", "OpLoadNext"], args].concat()),
            &[
                "takes_pointers: true",
                "gives_pointer: true",
                "fn load_next(&mut self, pointer: Value)",
            ],
        );
    };
    assert_safe(&["--grammar", "newer"]);
    checkout.text(&["update", "newer"]);
    assert_safe(&[]);
    assert_has(&checkout.text(&["unchecked"]), &["OpLoadNext (not seen)"]);

    checkout.define(&DEFINITIONS.replace("'OpNop'", "'OpNop', 'OpLoadNext'"));
    assert!(is_removable(&checkout, "OpLoadNext", &[]));
    assert!(
        !checkout
            .text(&["show", "OpLoadNext"])
            .contains("takes_pointers")
    );
}

#[test]
fn an_overlay_gets_its_own_patterns_and_not_the_projects() {
    let checkout = Checkout::new();
    let json = json!({ "instructions": [load("OpLoadACME")] });
    checkout
        .define(DEFINITIONS)
        .write("acme/acme.grammar.json", &json.to_string());
    assert!(!is_removable(
        &checkout,
        "OpLoadACME",
        &["--grammar", "acme"]
    ));
    checkout.write(
        "acme/acme.toml",
        "[[ops]]\nnames = ['Op*ACME']\neffects = false",
    );
    assert!(is_removable(
        &checkout,
        "OpLoadACME",
        &["--grammar", "acme"]
    ));
}

#[test]
fn what_is_named_like_a_constant_is_one_that_no_other_stands_for() {
    let checkout = Checkout::of(&Grammar::new().with(load("OpConstantNext")));
    checkout.define("seen = []\n[[ops]]\nnames = ['OpConstant*']\ntraits = ['constant', 'debug']");
    let code = checkout.text(&["show", "OpConstantNext"]);
    assert_has(&code, &["T::Constant", "T::Distinct"]);
    assert!(!code.contains("T::Debug"), "{code}");
}

#[test]
fn the_report_lists_each_default_and_the_pattern_that_would_replace_it() {
    let checkout = Checkout::new();
    checkout.define(&format!(
        "{DEFINITIONS}\n[[ops]]\nnames = ['OpLoadNext']\ntypes = ['result: int']"
    ));
    checkout.grammar("newer", &Grammar::new().with(load("OpLoadNext")));
    let report = checkout.json(&["diff", "newer"]);
    let facts = report["defaults"][0]["facts"].as_array().unwrap();
    let has = |key: &str| facts.iter().any(|fact| fact["key"] == key);
    assert!(
        [
            "effects",
            "spec_operation",
            "takes_pointers",
            "stages",
            "requires"
        ]
        .into_iter()
        .all(has)
    );
    assert!(!has("types") && !has("result_type"));
    assert_has(
        &checkout.text(&["diff", "newer"]).replace('\\', "/"),
        &[
            "OpLoadNext (not seen) effects it has effects, so no pass removes it
            once it is seen, it gets grammar/ops/own.toml:4",
        ],
    );
    assert_has(
        &checkout.text(&["update", "newer", "--format", "markdown"]),
        &["| OpLoadNext (not seen) | effects | it has effects"],
    );
}

#[test]
fn the_report_names_the_rows_and_the_rust_that_a_new_value_concerns() {
    let encodings = |names: &[&str]| {
        let all: Vec<_> = (0..)
            .zip(names)
            .map(|(at, it)| enumerant(it, at, ""))
            .collect();
        Grammar::new().with_kind("FPEncoding", "ValueEnum", &all)
    };
    let checkout = Checkout::of(&encodings(&["Old"]));
    let row = "[[enumerants]]\nkind = 'FPEncoding'\nnames = ['Old']
        float = { name = 'f4', width = 4, exponent = 2, fraction = 1, form = 'finite' }";
    let source = "use spec::FPEncoding as E;
        // FPEncoding::Old
        match FPEncoding::new(word) {
            E::Old => Storage::Input,
            _ if it == FPEncoding::Old => WIDE::Old,
            _ => WIDE::Old,
        }";
    checkout.define(row).write("spirv-ops/width.rs", source);
    checkout.grammar("newer", &encodings(&["Old", "New"]));
    let report = checkout.json(&["diff", "newer"]);
    assert_eq!(
        report["grown_kinds"][0]["places"][0]["lines"],
        json!([4, 5])
    );
    assert_has(
        &checkout.text(&["diff", "newer"]),
        &[
            "FPEncoding.New: most values of FPEncoding have a row: set `float`",
            "FPEncoding gains New",
            "width.rs:4, 5",
        ],
    );

    checkout.define(&row.replace("width = 4", "width = 5"));
    assert_has(
        &checkout.refusal(),
        &["own.toml:4: these fields make no finite float of 5 bits"],
    );
}
