//! `cargo codegen show`, and what all subcommands share.

use crate::fixture::*;

#[test]
fn an_op_is_shown_without_the_others() {
    let checkout = Checkout::new();
    let text = checkout
        .define("\n[[ops]]\nnames = ['OpLoad']\noperand_names = ['address']")
        .text(&["show", "OpLoad"]);
    assert_has(
        &text,
        &[
            "// Deserializer: op_load, specialised // Defined at grammar/ops/own.toml:2",
            "pub const Load: Self = Self(61);",
            "(61, op_load)",
            "fn op_load(",
            r#"one("address", VALUE)"#,
            "accessor!(address:",
        ],
    );
    assert!(
        ["IAdd", "Sqrt", "Volatile", "enums.rs"]
            .iter()
            .all(|other| !text.contains(other)),
        "{text}"
    );
    for name in ["Load", "61"] {
        assert_eq!(checkout.text(&["show", name]), text);
    }
    assert_has(
        &checkout.text(&["show", "Math.Sqrt", "--format", "markdown"]),
        &["### views.rs ```rust", "pub struct Sqrt<'m>"],
    );
    assert_eq!(checkout.json(&["show", "OpIAdd"])["body"], "delegated");
}

#[test]
fn an_unknown_op_gets_a_suggestion() {
    let checkout = Checkout::new();
    for (typo, meant) in [
        ("OpLaod", "OpLoad"),
        ("iadd", "OpIAdd"),
        ("Sqrt", "Math.Sqrt"),
    ] {
        assert_eq!(
            checkout.error(&["show", typo]),
            format!("error: {typo}: the grammar has no such op; did you mean {meant}?\n")
        );
    }
    assert_eq!(
        checkout.error(&["show", "7777"]),
        "error: 7777: the grammar has no such op\n"
    );
}

#[test]
fn emit_reports_its_files_or_why_it_cannot_write_them() {
    let checkout = Checkout::new();
    let report = checkout.text(&["emit", "--out", "a/b", "--format", "markdown"]);
    let lines = checkout.read("a/b/opcodes.rs").lines().count();
    assert_has(&report, &[&format!("| opcodes.rs | {lines} |")]);
    assert_has(
        &checkout.error(&["emit", "--out", "codegen/Cargo.toml"]),
        &["error: codegen/Cargo.toml: "],
    );
}

#[test]
fn outside_a_checkout_it_says_so() {
    let output = run_in(tempfile::tempdir().unwrap().path(), &["size"]);
    assert_eq!(output.status.code(), Some(1));
    assert_has(
        &String::from_utf8_lossy(&output.stderr),
        &["not in a checkout of spirv-ops"],
    );
}
