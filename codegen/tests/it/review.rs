//! `cargo codegen review`.

use crate::fixture::*;
use serde_json::{Value, json};

const REVIEW: [&str; 3] = ["review", "--base", "HEAD"];
const RULE: &str = "[[ops]]\nnames = ['OpIAdd']\ntypes = ['result: ints', 'left: ints']\n";

fn commit(checkout: &Checkout) {
    for args in [&["init"][..], &["add", "."], &["commit", "-m", "one"]] {
        checkout.git(args);
    }
}

fn committed() -> Checkout {
    let checkout = Checkout::new();
    commit(checkout.define(RULE));
    checkout
}

/// Each row as `cause subject: detail`.
fn rows(list: &Value) -> Vec<String> {
    let row = |it: &Value| {
        let [cause, subject, detail] =
            ["cause", "subject", "detail"].map(|key| it[key].as_str().unwrap());
        format!("{cause} {subject}: {detail}")
    };
    list.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn a_change_that_generates_the_same_code_is_one_line() {
    let checkout = committed();
    checkout.define(&format!("# Rules.\n{RULE}"));
    assert_eq!(
        checkout.text(&REVIEW),
        "The generated code is as at HEAD.\n"
    );
    assert_has(
        &checkout.error(&["review", "--base", "nowhere"]),
        &["git rev-parse", "nowhere"],
    );
}

#[test]
fn a_changed_type_rule_changes_output_though_no_size_moves() {
    let checkout = committed();
    checkout.define(&RULE.replace("left: ints", "left: void"));
    let report = checkout.json(&REVIEW);
    assert_eq!(report["breaks"], json!([]));
    assert_eq!(
        rows(&report["outputs"]),
        [r#"definition OpIAdd: types loses "left: ints" and gains "left: void""#]
    );
    assert_eq!(report["sizes"], json!([]));
    let text = succeeded(run_in(&checkout.path("grammar/ops"), &REVIEW));
    assert_has(
        &text,
        &[
            "--- a/constraints.rs +++ b/constraints.rs @@",
            "Class::VOID",
        ],
    );
}

#[test]
fn a_renamed_accessor_and_another_signature_break_callers() {
    let checkout = committed();
    checkout.define(&format!(
        "{RULE}operand_names = {{ right = 'addend' }}\nresult_type = 'first'"
    ));
    let report = checkout.json(&REVIEW);
    assert_has(
        &rows(&report["breaks"]).join("\n"),
        &[
            "definition op::IAdd::right: is gone; op::IAdd::addend is new",
            "definition Builder::i_add: was fn(&mut self, Type, Value, Value) -> Value,
                now fn(&mut self, Value, Value) -> Value",
        ],
    );
    let sizes = report["sizes"].as_array().unwrap();
    assert!(sizes.iter().any(|row| row["name"] == "views"));
    assert!(sizes.iter().all(|row| row["name"] != "opcodes"));
}

#[test]
fn an_update_is_the_cause_of_its_own_changes_only() {
    let checkout = committed();
    let newer = Grammar::new()
        .changing(op("OpJump", 249, "IdRef Destination"))
        .changing(op("OpNop", 0, "IdRef Why"));
    checkout.grammar("newer", &newer).text(&["update", "newer"]);
    checkout.define(&format!("{RULE}effects = false"));
    let report = checkout.json(&REVIEW);
    let breaks = rows(&report["breaks"]);
    assert_eq!(breaks.len(), 2, "{breaks:?}");
    assert!(breaks[0].starts_with("grammar OpNop: gains operand why"));
    assert!(breaks[1].starts_with("grammar Builder::nop: was fn(&mut self)"));
    let outputs = rows(&report["outputs"]);
    assert_eq!(outputs.len(), 2, "{outputs:?}");
    assert!(outputs[0].starts_with("grammar OpJump: was printed as OpBranch"));
    assert_eq!(outputs[1], "definition OpIAdd: effects gains false");
}

#[test]
fn the_generator_of_the_base_is_built_if_it_differs() {
    let checkout = Checkout::new();
    checkout.text(&["emit", "--out", "old"]);
    let edit = |file, old, new| checkout.write(file, &checkout.read(file).replace(old, new));
    edit("old/builders.rs", "fn nop(", "fn no_op(");
    edit("old/opcodes.rs", "///", "/// Once:");
    let manifest = "[package]\nname = 'spirv-ops-codegen'\nedition = '2024'\n[features]\ntool = []";
    let main = r#"fn main() {
        let out = std::path::PathBuf::from(std::env::args().last().unwrap());
        for file in std::fs::read_dir("old").unwrap().flatten() {
            std::fs::copy(file.path(), out.join(file.file_name())).unwrap();
        }
    }"#;
    checkout.write("Cargo.toml", "[workspace]\nmembers = ['codegen']");
    commit(
        checkout
            .write("codegen/Cargo.toml", manifest)
            .write("codegen/src/main.rs", main),
    );
    checkout.write("codegen/src/main.rs", "");
    let report = checkout.json(&REVIEW);
    assert_eq!(
        rows(&report["breaks"]),
        ["emitter Builder::no_op: is gone; Builder::nop is new"]
    );
    assert_eq!(
        rows(&report["outputs"]),
        ["emitter builders.rs: its code changes, so read the diff"]
    );
}

#[test]
fn markdown_has_the_verdict_then_the_sizes_then_the_diff_folded_and_cut() {
    let checkout = committed();
    checkout.define(&format!("{RULE}operand_names = {{ right = 'addend' }}"));
    let text =
        checkout.text(&[&REVIEW[..], &["--format", "markdown", "--diff-lines", "5"]].concat());
    let parts = [
        "**2 breaking**",
        "| definition | op::IAdd::right |",
        "### Sizes that moved",
        "<details>",
        "```diff\n--- a/",
        "Cut after 5 of",
        "</details>",
    ];
    let places = parts.map(|part| {
        text.find(part)
            .unwrap_or_else(|| panic!("no {part} in {text}"))
    });
    assert!(places.is_sorted(), "{text}");
    assert_eq!(text.split("```").nth(1).unwrap().lines().count(), 1 + 5);
}
