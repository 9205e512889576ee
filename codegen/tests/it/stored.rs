//! Files that the first release wrote or read, which must stay readable.

use crate::fixture::*;

/// `.ci/grammar` builds the library with these too.
#[test]
fn definitions_of_format_1_keep_their_meaning() {
    let out = tempfile::tempdir().unwrap();
    let folder = "codegen/tests/fixtures/format-1";
    let path = out.path().to_str().unwrap();
    let output = run_in(root(), &["emit", "--out", path, "--grammar", folder]);
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    succeeded(output);
    assert_has(
        &tree(out.path()).into_values().collect::<String>(),
        &[
            "MeasureACME: Self = Self(60000);",
            "TilingACME: Self = Self::of(60000);",
            "ByRows: Self = Self::of(0);",
            r#"one("measured", TYPE)"#,
            "(60001, delegate::<BLOCK_END, 1>)",
            r#"import: "ACME.notes", prefix: "Notes", version: Some(1), debug: true"#,
            "pub fn notes_old_note_acme(",
            "pub fn TileACME(tile: Type)",
            "pub fn blend_acme(&mut self, a: Value, b: Value) -> Value",
            "\"ACME.Blend\"",
            "\"a fetch of tiles\"",
            "\"gl_TileIDACME_TileIdACME\"",
        ],
    );
}

#[test]
fn a_baseline_without_single_ops_is_compared_with() {
    let checkout = Checkout::new();
    let baseline = include_str!("../fixtures/size-format-1.toml");
    let report = checkout
        .write("codegen/size.toml", baseline)
        .json(&["size"]);
    let total = |key: &str| report["total"][key].as_i64().unwrap();
    assert_eq!(total("lines") - total("lines_change"), 66_090);
    assert_eq!(total("bytes") - total("bytes_change"), 2_386_907);
    assert!(report["moved_ops"].is_null());
    assert_has(&checkout.text(&["size"]), &["family reserved -8140 lines"]);
}

#[test]
fn the_older_spelling_of_a_result_type_generates_what_todays_does() {
    let listed = "IdResultType; IdResult; IdRef Image; IdRef B; LiteralString C; IdRef D; IdRef E";
    let checkout = Checkout::of(&Grammar::new().with(op("OpMix", 7, listed)));
    let emit = |rest: &str| {
        checkout
            .define(&format!("[[ops]]\nnames = ['OpMix']\n{rest}"))
            .emit(&[])
    };
    for (older, todays, rule) in [
        ("'same'", "first", "Place(0, Part::Whole)"),
        ("'image'", "image(first)", "Call(rules::image, 0)"),
        (
            "'pointee'\nresult_type_from = 1",
            "b.pointee",
            "Place(1, Part::Pointee)",
        ),
        ("'same'\nresult_type_from = 4", "e", "Place(4, Part::Whole)"),
        (
            "'bools'\n[[ops]]\nnames = ['OpM*']\nresult_type_from = 3",
            "bools(d)",
            "Call(rules::bools, 3)",
        ),
    ] {
        let code = emit(&format!("result_type = {older}"));
        assert_has(&code, &[&format!("7 => {rule}")]);
        assert_eq!(code, emit(&format!("result_type = '{todays}'")));
    }
    checkout.define("[[ops]]\nnames = ['OpMix']\nresult_type = 'same'\nresult_type_from = 5");
    assert_has(
        &checkout.refusal(),
        &["own.toml:4: OpMix has no such operand"],
    );
}

#[test]
fn a_baseline_with_single_ops_is_compared_with_and_saved_without_them() {
    let checkout = Checkout::new();
    let baseline = include_str!("../fixtures/size-format-1-with-ops.toml");
    checkout.write("codegen/size.toml", baseline);
    assert_has(
        &checkout.text(&["size", "--save"]),
        &[
            "Ops that moved:",
            "changed OpIAdd",
            "removed GL.Sqrt -",
            "added Math.Sqrt +",
        ],
    );
    assert!(!checkout.read("codegen/size.toml").contains("OpIAdd"));
    checkout.text(&["size", "--check"]);
}
