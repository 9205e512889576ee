//! Building against a whole grammar that is not the vendored one.

use crate::fixture::*;
use serde_json::json;

const OTHER: [&str; 2] = ["--grammar", "other"];

fn warnings(checkout: &Checkout) -> String {
    checkout.warnings(&["show", "OpNop", "--grammar", "other"])
}

#[test]
fn it_brings_its_own_definitions_which_are_checked_in_full() {
    let checkout = Checkout::new();
    let halt = op("OpHaltACME", 9000, "IdRef Next");
    checkout.grammar("other", &Grammar::new().with(halt)).write(
        "other/acme.toml",
        "[[ops]]\nnames = ['OpHaltACME']\ntraits = ['terminator']\nroles = { next = 'block' }",
    );
    assert_has(
        &checkout.emit(&OTHER),
        &["(9000, delegate::<BLOCK_END, 1>)", "accessor!(next: Block"],
    );

    checkout.write("other/acme.toml", "[[ops]]\nnames = ['OpHaltACNE']");
    assert_has(
        &checkout.error(&["emit", "--out", "out", "--grammar", "other"]),
        &["acme.toml:2: unknown op"],
    );
    assert_has(
        &checkout.error(&["emit", "--out", "out", "--grammar", "codegen"]),
        &["codegen: no", CORE],
    );
}

#[test]
fn all_that_it_lacks_is_added() {
    let mut needy = op("OpLoadEXT", 62, "IdResultType; IdResult; Storage");
    needy["capabilities"] = json!(["Shader"]);
    let checkout = Checkout::of(&Grammar::new().with(needy));
    let older = Grammar::new()
        .without("OpNop")
        .without("Storage")
        .with_kind("Capability", "ValueEnum", &[])
        .with_add("IdRef Only")
        .changing(op("OpLoad", 61, "IdResultType; IdResult; IdRef Pointer"));
    checkout.grammar("other", &older);
    assert_eq!(warnings(&checkout), "");
    let lines = |code: String| {
        let is_public = |line: &&str| line.trim_start().starts_with("pub ");
        let mut lines: Vec<_> = code.lines().filter(is_public).map(str::to_owned).collect();
        lines.sort();
        lines
    };
    assert_eq!(lines(checkout.emit(&OTHER)), lines(checkout.emit(&[])));
}

#[test]
fn a_name_whose_number_went_to_another_still_compiles_and_is_never_read() {
    let access = [
        enumerant("Volatile", 1, ""),
        enumerant("Scoped", 2, "IdRef"),
    ];
    let other = Grammar::new()
        .changing(op("OpOther", 249, "LiteralString"))
        .with_kind("Access", "BitEnum", &access);
    let code = Checkout::new().grammar("other", &other).emit(&OTHER);
    assert_has(
        &code,
        &[
            "Other: Self = Self(249);",
            "Branch: Self = Self(65535);",
            "accessor!(target:",
            "pub fn Aligned(bytes: u32)",
        ],
    );
    assert!(!code.contains("\"OpBranch\"") && !code.contains("\"Aligned\""));
}

#[test]
fn it_keeps_the_names_that_definitions_and_callers_use() {
    let checkout = Checkout::new();
    checkout.define("[[ops]]\nnames = ['OpBranch']\nroles = { target = 'block' }");
    let access = [
        enumerant("Volatile", 1, ""),
        enumerant("Align", 2, "LiteralInteger N"),
    ];
    let newer = Grammar::new()
        .changing(op("OpJump", 249, "IdRef Destination"))
        .with_kind("Access", "BitEnum", &access);
    assert_has(
        &checkout.grammar("other", &newer).emit(&OTHER),
        &[
            "pub const Jump: Self = Self(249);",
            "pub const Branch: Self = Self(249);",
            "accessor!(target: Block",
            "pub fn Aligned(bytes: u32)",
        ],
    );
}

#[test]
fn one_without_extended_sets_gets_a_warning() {
    let checkout = Checkout::new();
    checkout.grammar("other", &Grammar::new().without(MATH));
    assert_has(&warnings(&checkout), &["other: no extinst.*.grammar.json"]);
    assert_has(&checkout.emit(&OTHER), &["math_sqrt"]);
}

#[test]
fn a_value_that_is_taken_gets_a_warning_unless_it_is_a_known_alias() {
    let mut shader = enumerant("Shader", 1, "");
    shader["aliases"] = json!(["Graphics"]);
    let checkout = Checkout::of(&Grammar::new().with_kind("Capability", "ValueEnum", &[shader]));
    let repeating = |name: &str| {
        let all = [enumerant("Shader", 1, ""), enumerant(name, 1, "")];
        let other = Grammar::new().with_kind("Capability", "ValueEnum", &all);
        without_json_lines(&warnings(checkout.grammar("other", &other)))
    };
    assert_eq!(repeating("Graphics"), "");
    let warning = format!("{CORE}: Capability: WaveACME: duplicate value 1: Shader has it");
    assert_has(&repeating("WaveACME"), &[&warning]);
}
