//! `cargo codegen update`.

use crate::fixture::*;
use serde_json::json;

const KEPT: &str = "grammar/ops/kept.toml";
const NOTES: &str = "docs/upgrading.md";

#[test]
fn the_json_is_replaced_from_any_layout_and_the_baseline_refreshed() {
    for folder in ["new", "new/spirv/unified1", "new/include/spirv/unified1"] {
        let checkout = Checkout::new();
        checkout
            .write("grammar/khronos/LICENSE", "terms")
            .write(&format!("{folder}/spirv.h"), "");
        let report = checkout
            .grammar(folder, &Grammar::new().with(op("OpNew", 7, "")))
            .text(&["update", "new"]);
        assert_has(
            &report,
            &[
                "added op OpNew: opcode 7",
                "grammar/khronos is now SPIR-V 1.6 revision 3.",
            ],
        );
        let files = tree(&checkout.path("grammar/khronos"));
        assert_eq!(
            files
                .keys()
                .map(|it| it.to_str().unwrap())
                .collect::<Vec<_>>(),
            ["LICENSE", "VERSION", MATH, CORE]
        );
        assert_eq!(
            checkout.read(&format!("grammar/khronos/{CORE}")),
            checkout.read(&format!("{folder}/{CORE}"))
        );
        assert_eq!(checkout.read("grammar/khronos/LICENSE"), "terms");
        assert!(!checkout.path(KEPT).exists());
        checkout.text(&["size", "--check"]);
    }
}

#[test]
fn a_checkout_gives_its_tag_and_its_licence() {
    let checkout = Checkout::new();
    let headers = Checkout::new();
    headers
        .grammar(
            "include/spirv/unified1",
            &Grammar::new().with(op("OpNew", 7, "")),
        )
        .write("LICENSE", "new terms");
    for args in [
        &["init"][..],
        &["commit", "--allow-empty", "-m", "one"],
        &["tag", "sdk-2"],
    ] {
        headers.git(args);
    }
    let path = headers.path("");
    assert_has(
        &checkout.text(&["update", path.to_str().unwrap(), "--format", "markdown"]),
        &["is now SPIRV-Headers sdk-2."],
    );
    assert_eq!(checkout.read("grammar/khronos/LICENSE"), "new terms");
    assert_eq!(
        checkout.json(&["update", "grammar/khronos"])["version"],
        "SPIRV-Headers sdk-2"
    );
    checkout.text(&["update", "grammar/khronos", "--label", "ours"]);
    assert_eq!(checkout.read("grammar/khronos/VERSION"), "ours\n");
}

#[test]
fn a_failure_changes_nothing() {
    for (new, cause) in [
        (
            Grammar::new().with(op("OpNew", 0, "IdRef")),
            "duplicate opcode 0",
        ),
        (
            Grammar::new().with(op("OpNew", 7, "LiteralContextDependentNumber")),
            "hand-written body",
        ),
        (
            Grammar::new().changing(op("OpBranch", 249, "")),
            "own.toml:3: unknown operand of OpBranch",
        ),
        (
            Grammar::new().without(CORE),
            "new: no spirv.core.grammar.json",
        ),
    ] {
        let checkout = Checkout::new();
        checkout
            .define("[[ops]]\nnames = ['OpBranch']\nroles = { target = 'block' }")
            .grammar("new", &new);
        let before = tree(&checkout.path(""));
        assert_has(&checkout.error(&["update", "new"]), &[cause]);
        assert_eq!(tree(&checkout.path("")), before);
    }
}

#[test]
fn a_failure_to_move_the_last_file_undoes_the_others() {
    let checkout = Checkout::new();
    std::fs::remove_dir_all(checkout.path("codegen")).unwrap();
    let before = tree(
        &checkout
            .grammar("new", &Grammar::new().without("OpNop"))
            .path(""),
    );
    assert_has(&checkout.error(&["update", "new"]), &["size.toml"]);
    assert_eq!(tree(&checkout.path("")), before);
}

#[test]
fn what_is_dropped_is_generated_as_before() {
    let rich = json!({
        "opname": "OpRich", "opcode": 7, "class": "A \"class\"", "aliases": ["OpRichKHR"],
        "version": "1.2", "lastVersion": "1.4",
        "capabilities": ["Shader"], "extensions": ["SPV_x"],
        "operands": operands(
            "IdResultType; IdResult; IdScope; Storage; LiteralString Type; PairIdRefIdRef* Pairs"
        ),
    });
    let checkout = Checkout::of(&Grammar::new().with(rich));
    let before = checkout
        .define("[[ops]]\nnames = ['OpRich', 'Math.Sqrt']\noperand_names = ['own']")
        .emit(&[]);
    let bare = ["OpLoad", "OpTypeInt", "Access", MATH]
        .iter()
        .fold(Grammar::new(), |it, name| it.without(name));
    checkout.grammar(
        "new",
        &bare.with_kind("Storage", "ValueEnum", &[enumerant("Input", 1, "")]),
    );
    // The second update must carry over what the first kept.
    for _ in 0..2 {
        assert_eq!(checkout.json(&["update", "new"])["kept_file"], KEPT);
        assert!(!checkout.path(&format!("grammar/khronos/{MATH}")).exists());
        assert_eq!(checkout.emit(&[]), before);
    }
}

#[test]
fn names_outlive_one_rename_after_another_until_they_return() {
    let checkout = Checkout::new();
    checkout.define("[[ops]]\nnames = ['OpBranch']\nroles = { target = 'block' }");
    let renamed = |name: &str, operand: &str, output: &str| {
        let storage = [enumerant("Input", 1, ""), enumerant(output, 3, "")];
        Grammar::new()
            .changing(op(name, 249, operand))
            .with_kind("Storage", "ValueEnum", &storage)
    };
    checkout
        .grammar("new", &renamed("OpJump", "IdRef To", "Out"))
        .text(&["update", "new"]);
    assert_has(
        &checkout.read(KEPT),
        &[
            r#"names = ["OpJump"] aliases = ["OpBranch"]"#,
            r#"operand_names = { to = "target" }"#,
        ],
    );
    let report = checkout
        .grammar("new", &renamed("OpGo", "IdRef Where", "Sink"))
        .text(&["update", "new"]);
    assert_has(&report, &["OpGo: was OpJump, which is no alias"]);
    assert_has(
        &checkout.emit(&[]),
        &[
            "Go: Self = Self(249);",
            "Jump: Self = Self(249);",
            "Branch: Self = Self(249);",
            "accessor!(target: Block",
            "Output: Self = Self::of(3);",
            "Out: Self = Self::of(3);",
        ],
    );

    let checkout = Checkout::new();
    checkout
        .grammar("new", &Grammar::new().without("OpNop"))
        .text(&["update", "new"]);
    assert!(checkout.path(KEPT).exists());
    checkout
        .grammar("new", &Grammar::new())
        .text(&["update", "new"]);
    assert!(!checkout.path(KEPT).exists());
}

#[test]
fn a_dropped_op_follows_its_renamed_capability() {
    let checkout = Checkout::of(
        &Grammar::new().with(json!({ "opname": "OpOld", "opcode": 7, "capabilities": ["Shader"] })),
    );
    checkout.grammar(
        "new",
        &Grammar::new().with_kind("Capability", "ValueEnum", &[enumerant("Graphics", 1, "")]),
    );
    checkout.text(&["update", "new"]);
    assert_has(
        &checkout.emit(&[]),
        &["/// SPIR-V 1.0; `Graphics`. pub const Old: Self = Self(7);"],
    );
}

#[test]
fn a_pin_by_position_needs_no_second_one() {
    let checkout = Checkout::new();
    checkout.define("[[ops]]\nnames = ['OpIAdd']\noperand_names = ['a']");
    let new = Grammar::new().changing(op(
        "OpIAdd",
        128,
        "IdResultType; IdResult; IdRef X; IdRef Y",
    ));
    checkout.grammar("new", &new).text(&["update", "new"]);
    assert_has(
        &checkout.read(KEPT),
        &[r#"operand_names = { y = "right" }"#],
    );
    assert_has(&checkout.emit(&[]), &["accessor!(a:", "accessor!(right:"]);
}

#[test]
fn a_definition_may_be_written_ahead_for_the_new_grammar() {
    let checkout = Checkout::new();
    checkout.define("[[ops]]\nnames = ['OpStop']\ntraits = ['terminator']");
    checkout
        .grammar("new", &Grammar::new().with(op("OpStop", 7, "")))
        .text(&["update", "new"]);
    assert_has(&checkout.emit(&[]), &["(7, delegate::<BLOCK_END, 0>)"]);
}

#[test]
fn dialect_names_and_deduced_needs_outlive_two_promotions() {
    let promoted = |names: &[&str], extensions: &[&str]| {
        let split = json!({
            "enumerant": names[0], "aliases": names[1..], "value": 2, "extensions": extensions,
        });
        Grammar::new().with_kind("Capability", "ValueEnum", &[split])
    };
    let checkout = Checkout::of(&promoted(&["SplitINTEL"], &["SPV_INTEL"]));
    let ext = promoted(&["SplitEXT", "SplitINTEL"], &["SPV_EXT", "SPV_INTEL"]);
    checkout.write(
        "tests/a/b.txt",
        "SplitINTELLIGENT\n[SplitINTEL]\nSplitINTEL",
    );
    let report = checkout.grammar("new", &ext).text(&["update", "new"]);
    assert!(report.ends_with("b.txt:2: SplitINTEL\n"), "{report}");
    let printed = "say SplitEXT; dialect text is as before.";
    assert_has(&report, &[printed, "deduction picks as before"]);
    assert_has(&checkout.read(NOTES), &["Output that changes", printed]);

    let names = ["SplitKHR", "SplitEXT", "SplitINTEL"];
    let khr = promoted(&names, &["SPV_KHR", "SPV_EXT", "SPV_INTEL"]);
    checkout.grammar("new", &khr).text(&["update", "new"]);
    let keys = r#"dialect_name = "SplitINTEL" fallbacks = ["SPV_KHR", "SPV_EXT"]"#;
    assert_has(&checkout.read(KEPT), &[keys]);
    let row = r#".ranking_last(&["SPV_KHR", "SPV_EXT"])"#;
    assert_has(&checkout.emit(&[]), &[row]);
}

#[test]
fn each_break_goes_to_the_notes_with_what_to_change() {
    let checkout = Checkout::new();
    checkout.grammar("new", &Grammar::new().with(op("OpNew", 7, "")));
    checkout.text(&["update", "new", "--label", "one", "--deny-breaking"]);
    assert!(!checkout.path(NOTES).exists());

    checkout.grammar("new", &Grammar::new().with_add("IdRef Left"));
    let report = checkout.text(&["update", "new", "--label", "two"]);
    assert_has(&report, &["docs/upgrading.md tells callers"]);
    checkout.grammar("new", &Grammar::new().with_add("IdRef Mode; IdRef Left"));
    checkout.text(&["update", "new", "--label", "three"]);
    let table = "### Code that must change | Name | Change | What to do | |---|---|---|";
    let notes = format!(
        "# Upgrading
        ## From two to three {table}
        | OpIAdd | gains operand mode (value id)
        | Pass mode: Builder::i_add takes, in order: mode, left. |
        ## From one to two {table}
        | OpIAdd | loses operand right (value id)
        | Stop passing right to Builder::i_add, or reading it. |"
    );
    assert_has(&checkout.read(NOTES), &[&notes]);
}

#[test]
fn deny_breaking_prints_the_diff_and_changes_nothing() {
    let checkout = Checkout::new();
    checkout.grammar("new", &Grammar::new().with_add("IdRef Left"));
    let before = tree(&checkout.path(""));
    let output = checkout.run(&["update", "new", "--deny-breaking"]);
    assert_eq!(output.status.code(), Some(1));
    let report = String::from_utf8(output.stdout).unwrap();
    assert_has(&report, &["loses operand right"]);
    assert_eq!(tree(&checkout.path("")), before);
}

#[test]
fn a_doubt_about_operands_stops_the_update_until_it_is_answered() {
    let checkout = Checkout::new();
    let new = Grammar::new().with_add("IdRef Left; IdRef Scale; IdRef Addend");
    let before = tree(&checkout.grammar("new", &new).path(""));
    assert_has(
        &checkout.error(&["update", "new"]),
        &[
            "OpIAdd: cannot tell whether operand right became scale, or right became addend.",
            "--operand OpIAdd.right=scale",
        ],
    );
    let message = checkout.error(&["update", "new", "--operand", "OpIAdd.rigt=addend"]);
    assert_has(&message, &["OpIAdd has no operand rigt"]);
    assert_eq!(tree(&checkout.path("")), before);

    checkout.text(&["update", "new", "--operand", "OpIAdd.right=addend"]);
    // The answer is remembered.
    checkout.text(&["update", "new"]);
    let pin = r#"operand_names = { addend = "right" }"#;
    assert_has(&checkout.read(KEPT), &[pin]);
}

#[test]
fn a_kept_op_that_loses_its_opcode_is_a_break() {
    let checkout = Checkout::new();
    let without = Grammar::new().without("OpNop");
    checkout.grammar("new", &without).text(&["update", "new"]);
    checkout.grammar("new", &without.with(op("OpOther", 0, "IdRef")));
    checkout.text(&["update", "new"]);
    let row = "| OpNop | opcode 0 now belongs to OpOther";
    assert_has(&checkout.read(NOTES), &[row]);
}
