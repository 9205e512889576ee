//! `cargo codegen size`.

use crate::fixture::*;
use serde_json::{Value, json};

fn named<'a>(rows: &'a Value, name: &str) -> &'a Value {
    rows.as_array()
        .unwrap()
        .iter()
        .find(|row| row["name"] == name)
        .unwrap()
}

fn grow(checkout: &Checkout) {
    let mut new = op(
        "OpISub",
        130,
        "IdResultType; IdResult; IdRef Minuend; IdRef Subtrahend",
    );
    new["class"] = "Arithmetic".into();
    checkout.grammar("grammar/khronos", &Grammar::new().with(new));
}

#[test]
fn the_figures_are_those_of_the_emitted_files() {
    let checkout = Checkout::new();
    let forms = [
        ("delegated", "lines", &[][..]),
        ("shared", "shared_lines", &["--form", "shared"]),
        ("expanded", "expanded_lines", &["--no-delegation"]),
    ];
    for (name, key, form) in forms {
        let report = checkout.json(&[&["size"], form].concat());
        checkout.text(&[&["emit", "--out", "out"], form].concat());
        let files = tree(&checkout.path("out"));
        assert_eq!(files.len(), report["artefacts"].as_array().unwrap().len());
        for (path, code) in &files {
            let row = named(
                &report["artefacts"],
                path.file_stem().unwrap().to_str().unwrap(),
            );
            assert_eq!(
                [&row["lines"], &row["bytes"]],
                [code.lines().count(), code.len()]
            );
        }
        assert_eq!(
            report["total"]["bytes"],
            files.values().map(String::len).sum::<usize>()
        );
        let lines = &named(&report["artefacts"], "deserializers")["lines"];
        assert_eq!(&report["delegation"][key], lines);
        assert_eq!(&named(&report["forms"], name)["lines"], lines);
    }
}

#[test]
fn ops_are_counted_by_body_and_by_family() {
    let checkout = Checkout::new();
    checkout.define("[[ops]]\nnames = ['OpLoad']\nautogen_serialization = false");
    let report = checkout.json(&["size"]);
    assert_eq!(
        report["ops"],
        json!({ "delegated": 4, "specialised": 1, "hand_written": 1 })
    );
    assert_eq!(
        ["arithmetic", "ext_math", "unclassified"].map(|it| &named(&report["families"], it)["ops"]),
        [1, 1, 4]
    );
}

#[test]
fn the_expanded_form_calls_no_generic_function() {
    let checkout = Checkout::new();
    let code = checkout.emit(&["--no-delegation"]);
    assert_has(
        &code,
        &["fn op_i_add(d: &mut Decoder, w: &[u32]) -> Outcome {
                let w = d.value_result(w)?; let w = d.id(w)?;"],
    );
    assert!(!code.contains("process_op_without_grammar_attr"));
    assert_eq!(
        checkout
            .run(&["size", "--no-delegation", "--save"])
            .status
            .code(),
        Some(2)
    );
}

#[test]
fn a_delegated_op_costs_its_row_and_no_more() {
    let lines = |count: u32| {
        let add = |grammar: Grammar, at| grammar.with(op(&format!("OpNew{at}"), 300 + at, "IdRef"));
        let report = Checkout::of(&(0..count).fold(Grammar::new(), add)).json(&["size"]);
        report["delegation"]["lines"].as_i64().unwrap()
    };
    assert_eq!(lines(9) - lines(4), 5);
}

#[test]
fn only_what_was_touched_moves() {
    let checkout = Checkout::new();
    checkout.text(&["size", "--save"]);
    // These renumber sets, kinds and shared constants.
    let set = json!({ "instructions": [op("Call", 1, "IdRef Callee")] });
    let sets = (0..9).map(|at| format!("extinst.a{at}.grammar.json"));
    let grammar = sets.fold(Grammar::new(), |it, name| it.with_file(&name, set.clone()));
    let grammar = grammar.with_kind("Capability", "ValueEnum", &[enumerant("Shader", 1, "")]);
    checkout.grammar("grammar/khronos", &grammar.with_add("IdRef Left"));

    let report = checkout.json(&["size"]);
    for family in ["ext_math", "unclassified"] {
        let row = named(&report["families"], family);
        assert_eq!([&row["lines_change"], &row["bytes_change"]], [0, 0]);
    }
    assert_ne!(named(&report["families"], "arithmetic")["lines_change"], 0);
    let table = checkout.text(&["size", "--format", "markdown"]);
    assert_has(&table, &["| family | ext_a0 | +", "| shared: no generic"]);
}

#[test]
fn check_fails_until_the_baseline_is_saved() {
    let checkout = Checkout::new();
    assert_has(
        &checkout.error(&["size", "--check"]),
        &["size.toml: the baseline is missing: run `cargo codegen size --save`"],
    );
    checkout.text(&["size", "--save"]);
    checkout.write(
        "codegen/size.toml",
        &checkout.read("codegen/size.toml").replace('\n', "\r\n"),
    );
    assert_has(&checkout.text(&["size", "--check"]), &["Nothing moved"]);
    grow(&checkout);
    assert_has(
        &checkout.error(&["size", "--check"]),
        &["the baseline is stale"],
    );

    checkout.write("codegen/size.toml", "format = 2");
    assert_has(
        &checkout.error(&["size"]),
        &["size.toml:1: this generator reads format 1"],
    );
    checkout.text(&["size", "--save"]);
    checkout.text(&["size", "--check"]);
}

#[test]
fn movers_are_measured_against_a_revision() {
    let checkout = Checkout::new();
    let before = checkout.json(&["size", "--save"])["total"]["lines"]
        .as_i64()
        .unwrap();
    for args in [&["init"][..], &["add", "."], &["commit", "-m", "one"]] {
        checkout.git(args);
    }
    grow(&checkout);
    let report = checkout.json(&["size", "--save", "--base", "HEAD"]);
    assert_eq!(
        report["total"]["lines_change"],
        report["total"]["lines"].as_i64().unwrap() - before
    );
    let movers = report["movers"].as_array().unwrap();
    assert!(movers.is_sorted_by_key(|row| -row["lines_change"].as_i64().unwrap().abs()));
    assert_eq!(
        movers
            .iter()
            .filter(|row| row["kind"] == "family")
            .map(|row| &row["name"])
            .collect::<Vec<_>>(),
        ["arithmetic"]
    );
    assert_eq!(named(&report["movers"], "opcodes")["lines_change"], 2);

    let from_below = |format| {
        succeeded(run_in(
            &checkout.path("grammar/ops"),
            &["size", "--base", "HEAD", "--format", format],
        ))
    };
    assert_has(
        &from_below("text"),
        &["Biggest movers against HEAD:", "artefact opcodes +2 lines"],
    );
    assert_has(
        &from_below("markdown"),
        &[
            "### Biggest movers against HEAD",
            "| artefact | opcodes | +2 |",
        ],
    );
    assert_has(
        &checkout.error(&["size", "--base", "nowhere"]),
        &["git show", "nowhere"],
    );
}
