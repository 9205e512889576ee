//! The project's own grammar and definitions: determinism, the size budgets, and real updates.

use crate::fixture::*;
use serde_json::Value;
use std::{collections::BTreeMap, sync::LazyLock};

fn json(args: &[&str]) -> Value {
    serde_json::from_str(&succeeded(run_in(
        root(),
        &[args, &["--format", "json"]].concat(),
    )))
    .unwrap()
}

fn emit(args: &[&str]) -> BTreeMap<String, String> {
    let out = tempfile::tempdir().unwrap();
    json(&[&["emit", "--out", out.path().to_str().unwrap()], args].concat());
    tree(out.path())
        .into_iter()
        .map(|(path, code)| (path.file_stem().unwrap().to_str().unwrap().into(), code))
        .collect()
}

static CODE: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| emit(&[]));
static SHARED: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| emit(&["--form", "shared"]));
static EXPANDED: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| emit(&["--no-delegation"]));

fn lines(name: &str) -> usize {
    CODE[name].lines().count()
}

#[test]
fn two_runs_differ_only_where_they_are_asked_to() {
    let differing: Vec<_> = CODE
        .keys()
        .filter(|name| CODE[*name] != EXPANDED[*name])
        .collect();
    assert_eq!(differing, ["deserializers"]);
}

#[test]
fn the_code_is_within_its_budgets() {
    let codec: usize = ["opcodes", "enums", "tables", "deserializers"]
        .map(lines)
        .iter()
        .sum();
    assert!(codec <= 20_000, "{codec}");
    let total: usize = CODE.keys().map(|name| lines(name)).sum();
    assert!(total <= 70_000, "{total}");
    let delegated = lines("deserializers");
    for other in [&SHARED, &EXPANDED].map(|form| &form["deserializers"]) {
        assert!(delegated < other.lines().count());
        assert!(CODE["deserializers"].len() < other.len());
    }
    let counts = &json(&["diff", "grammar/khronos", "grammar/khronos"])["new"];
    assert!(
        delegated as u64
            <= 10
                * (counts["core_ops"].as_u64().unwrap() + counts["extended_ops"].as_u64().unwrap())
    );
    assert!(CODE.values().all(|code| !code.contains("macro_rules")));
}

#[test]
fn show_covers_every_artefact_that_names_the_op() {
    let report = json(&["show", "OpFRem"]);
    let shown = report["artefacts"].as_array().unwrap();
    let names_it = |code: &str| {
        let mut words = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.any(|word| ["OpFRem", "FRem", "f_rem"].contains(&word))
    };
    for (name, _) in CODE.iter().filter(|(_, code)| names_it(code)) {
        assert!(
            shown
                .iter()
                .any(|artefact| artefact["name"] == format!("{name}.rs")),
            "{name}"
        );
    }
}

#[test]
fn show_leaves_out_the_rows_of_enumerants_and_the_definitions_give_no_warning() {
    let output = run_in(root(), &["show", "OpLoad"]);
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let text = succeeded(output);
    assert!(text.contains("op(\"OpLoad\""), "{text}");
    assert!(!text.contains("item("), "{text}");
}

const OLDER: &str = "../shared/grammars/vulkan-sdk-1.3.268.0";

#[test]
#[ignore = "needs ../shared/grammars"]
fn the_older_grammar_is_read_and_compared() {
    assert_has(
        &succeeded(run_in(root(), &["diff", OLDER, "grammar/khronos"])),
        &[
            "removed op OpInitializeNodePayloadsAMDX: opcode 5090 now belongs to
                OpNodePayloadArrayLengthAMDX",
            "removed enumerant StorageClass.NodeOutputPayloadAMDX",
            "renamed op OpEnqueueNodePayloadsAMDX: was OpFinalizeNodePayloadsAMDX",
            "OpArbitraryFloatCastToIntALTERA: gains operand to_sign",
            "OpArbitraryFloatCastToIntALTERA: operand rounding_mode is renamed rounding",
            "OpVariableLengthArrayINTEL: operand lenght is renamed length",
            "OpAbortKHR: likely a terminator",
        ],
    );
    assert!(emit(&["--grammar", OLDER])["opcodes"].contains("SDotKHR"));
}

#[test]
#[ignore = "runs every emitter on the whole grammar several times"]
fn an_update_to_the_vendored_grammar_keeps_what_earlier_ones_kept() {
    let checkout = Checkout::of_project();
    let kept = checkout.read("grammar/ops/kept.toml");
    checkout.json(&["update", root().join("grammar/khronos").to_str().unwrap()]);
    assert_eq!(checkout.read("grammar/ops/kept.toml"), kept);
}
