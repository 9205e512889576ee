//! Reading Khronos JSON: its traps, its older spellings, and what is refused.

use crate::fixture::*;
use serde_json::json;

fn emit(grammar: &Grammar) -> String {
    Checkout::of(grammar).emit(&[])
}

fn refusal(grammar: &Grammar) -> String {
    without_json_lines(&Checkout::of(grammar).refusal())
}

#[test]
fn an_enumerant_may_start_with_a_digit() {
    let code = emit(&Grammar::new().with_kind("Dim", "ValueEnum", &[enumerant("2D", 1, "")]));
    assert_has(
        &code,
        &["pub const Dim2D: Self = Self::of(1);", r#"item("2D", 1,"#],
    );
}

#[test]
fn a_mask_without_a_zero_entry_gets_none() {
    let code = emit(&Grammar::new().with_kind(
        "Flags",
        "BitEnum",
        &[json!({ "enumerant": "Fast", "value": "0x0010" })],
    ));
    assert_has(
        &code,
        &[
            "impl Flags { /// SPIR-V 1.0. pub const None: Self = Self::of(0);",
            "Fast: Self = Self::of(16);",
        ],
    );
}

#[test]
fn a_parameter_may_repeat() {
    let code = emit(&Grammar::new().with_kind(
        "Mode",
        "ValueEnum",
        &[enumerant("Banks", 1, "LiteralInteger* Bits")],
    ));
    assert_has(
        &code,
        &[
            "pub fn Banks(bits: &[u32])",
            "Option<List<'m, u32>>",
            r#"many("bits", K::Integer)"#,
        ],
    );
}

#[test]
fn an_operand_after_a_parameterised_mask_has_no_fixed_place() {
    let code = emit(&Grammar::new().with(op("OpCopy", 63, "IdRef From; Access; IdRef Size")));
    assert_has(
        &code,
        &[
            "let w = d.enumerant::<kind::Access>(w)?; let w = d.id(w)?; d.end(w)",
            "accessor!(from: Value = word(1), FROM = 0);",
            "accessor!(size: Value = operand(2), SIZE = 2);",
        ],
    );
}

#[test]
fn operand_labels_may_be_quoted_and_hold_newlines() {
    let code = emit(&Grammar::new().with(op(
        "OpCall",
        57,
        "IdRef 'Type'; IdRef 'Type'; IdRef* 'Argument 0', +\n'Argument 1', +\n...",
    )));
    assert_has(
        &code,
        &[
            "accessor!(type_:",
            "accessor!(type_2:",
            "accessor!(argument_0: List<'m, Value> = word(3), ARGUMENT_0: [Value] = 2);",
        ],
    );
}

#[test]
fn sets_may_give_one_name_to_different_kinds() {
    let set = |value| {
        let public = enumerant("Public", value, "");
        let kind = json!({ "kind": "Flags", "category": "BitEnum", "enumerants": [public] });
        json!({ "operand_kinds": [kind], "instructions": [op("Member", 1, "Flags")] })
    };
    let code = emit(
        &Grammar::new()
            .with_file("extinst.one.grammar.json", set(1))
            .with_file("extinst.two.grammar.json", set(2)),
    );
    assert_has(
        &code,
        &[
            "enumerant::<kind::OneFlags>",
            "enumerant::<kind::TwoFlags>",
            "spec::one::Flags",
            "spec::two::Flags",
        ],
    );
    assert_has(
        &code,
        &["Public: Self = Self::of(1);", "Public: Self = Self::of(2);"],
    );
}

#[test]
fn an_extended_op_may_take_literals() {
    let code = emit(&Grammar::new().with_file(
        MATH,
        json!({ "instructions": [op("vloadn", 171, "IdRef p; LiteralInteger n")] }),
    ));
    let body = "fn math_vloadn(d: &mut Decoder, w: &[u32]) -> Outcome {
        let w = d.id(w)?; let w = d.literal(w)?;";
    assert_has(&code, &[body, "accessor!(n: u32 = word(6), N = 1);"]);
}

#[test]
fn nested_ops_and_wide_literals_need_a_hand_written_body() {
    for kind in [
        "LiteralSpecConstantOpInteger",
        "LiteralContextDependentNumber",
        "PairLiteralIntegerIdRef*",
    ] {
        let checkout = Checkout::of(&Grammar::new().with(op(
            "OpOdd",
            43,
            &format!("IdResultType; IdResult; {kind} Value"),
        )));
        assert_has(
            &checkout.refusal(),
            &[
                "OpOdd: operand value depends on other ops",
                "autogen_serialization = false",
            ],
        );
        checkout.define("[[ops]]\nnames = ['OpOdd']\nautogen_serialization = false");
        assert_has(&checkout.emit(&[]), &["(43, handwritten::op_odd)"]);
    }
}

#[test]
fn ops_of_one_shape_share_a_specialised_body() {
    let code = emit(&Grammar::new().with(op(
        "OpFetch",
        62,
        "IdResultType; IdResult; IdRef Image; Access?",
    )));
    assert_has(&code, &["(61, op_load), (62, op_load)"]);
}

#[test]
fn repeated_opcodes_and_values_read_as_aliases_do() {
    let mut new_op = op("OpKillNV", 300, "IdRef Why");
    new_op["aliases"] = json!(["OpKillKHR"]);
    let mut new_value = enumerant("Ray", 1, "");
    new_value["aliases"] = json!(["RayKHR"]);
    let new = Grammar::new()
        .with(new_op)
        .with_kind("Stage", "ValueEnum", &[new_value]);
    let old = Grammar::new()
        .with(op("OpKillNV", 300, "IdRef 'Why'"))
        .with(op("OpKillKHR", 300, "IdRef 'Why'"));
    let code = emit(&old.with_kind(
        "Stage",
        "ValueEnum",
        &[enumerant("Ray", 1, ""), enumerant("RayKHR", 1, "")],
    ));
    assert_has(
        &code,
        &[
            "pub const KillKHR: Self = Self(300);",
            "pub const RayKHR: Self = Self::of(1);",
        ],
    );
    assert_eq!(code, emit(&new));
}

#[test]
fn two_names_for_an_opcode_are_one_op_if_they_share_an_extension() {
    let trace = |name| json!({ "opname": name, "opcode": 300, "extensions": ["SPV_NV_rays"] });
    let grammar = Grammar::new().with(trace("OpTraceNV"));
    let code = emit(&grammar.with(trace("OpTraceRayKHR")));
    assert_has(&code, &[r#".aka(&["OpTraceRayKHR"])"#]);
}

#[test]
fn unknown_keys_and_the_order_of_entries_change_nothing() {
    let mut grammar = Grammar::new();
    grammar.0.get_mut(CORE).unwrap()["novel"] = json!({ "a": [1.5, null] });
    grammar.list("instructions").reverse();
    grammar.list("instructions")[0]["provisional"] = true.into();
    grammar.list("instructions")[0]["operands"][0]["doc"] = "text".into();
    grammar.list("operand_kinds")[1]["enumerants"]
        .as_array_mut()
        .unwrap()
        .reverse();
    assert_eq!(emit(&grammar), emit(&Grammar::new()));
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let checkout = Checkout::new();
    let clean = checkout
        .define("\n[[ops]]\n\tnames = ['OpIAdd']\noperand_names = ['a']\n")
        .emit(&[]);
    for file in [
        &format!("grammar/khronos/{CORE}"),
        &format!("grammar/khronos/{MATH}"),
        "grammar/ops/own.toml",
    ] {
        checkout.write(
            file,
            &format!("\u{feff}{}", checkout.read(file).replace('\n', "\r\n")),
        );
    }
    assert_eq!(checkout.emit(&[]), clean);
}

#[test]
fn broken_json_is_refused_with_its_file_and_line() {
    for (text, cause) in [
        ("{\n\"instructions\": [,]}", ":2: expected value"),
        ("", ":1: EOF while parsing"),
        ("[]", ":1: invalid type: sequence, expected a grammar"),
        ("{}", "a list of `instructions`"),
    ] {
        assert_has(
            &Checkout::new()
                .write(&format!("grammar/khronos/{MATH}"), text)
                .refusal(),
            &[MATH, cause],
        );
    }
}

#[test]
fn a_bad_op_is_refused_with_its_file_and_its_name_or_line() {
    let needing = |key: &str, value| json!({ "opname": "OpNew", "opcode": 7, key: value });
    for (entry, message) in [
        (
            op("OpNew", 128, ""),
            "OpNew: duplicate opcode 128: OpIAdd has it",
        ),
        (
            op("OpNopX", 0, ""),
            "OpNopX: duplicate opcode 0: OpNop has it",
        ),
        (
            op("OpNopKHR", 0, "IdRef"),
            "OpNopKHR: duplicate opcode 0: OpNop has it",
        ),
        (
            op("OpNop", 7, ""),
            "OpNop: duplicate name OpNop at opcode 7",
        ),
        (
            op("OpNew", 7, "Mystery Thing"),
            "OpNew: Thing: unknown operand kind Mystery",
        ),
        (
            op("OpNew", 65536, ""),
            "expected a 16-bit number, not 65536",
        ),
        (
            op("OpNew", 7, "IdResultType"),
            "OpNew: a result type needs a result after it",
        ),
        (
            needing("capabilities", json!(["Shadr"])),
            "OpNew: unknown capability Shadr; did you mean Shader?",
        ),
        (needing("version", json!("soon")), "a version must be like"),
        (
            needing("operands", json!([{ "kind": "IdRef", "quantifier": "+" }])),
            "unknown variant `+`",
        ),
        (
            json!(7),
            "invalid type: integer `7`, expected an instruction",
        ),
    ] {
        assert_has(
            &refusal(&Grammar::new().with(entry)),
            &[&format!("{CORE}: {message}")],
        );
    }
}

#[test]
fn a_bad_enumerant_is_refused_with_its_file_and_name() {
    for (second, message) in [
        (enumerant("A", 2, ""), "A: duplicate name A"),
        (enumerant("B", 1, "IdRef"), "B: duplicate value 1: A has it"),
        (enumerant("B", 2, "Access"), "B: a parameter must be"),
    ] {
        let grammar =
            Grammar::new().with_kind("Mode", "ValueEnum", &[enumerant("A", 1, ""), second]);
        assert_has(&refusal(&grammar), &[&format!("{CORE}: Mode: {message}")]);
    }
}

#[test]
fn names_that_are_one_in_rust_are_refused() {
    assert_has(
        &refusal(&Grammar::new().with(op("OpI_Add", 7, ""))),
        &["OpIAdd", "OpI_Add"],
    );
    let twice = op("OpNew", 7, "IdRef Result; IdRef Result Operand");
    assert_has(
        &refusal(&Grammar::new().with(twice)),
        &["OpNew: two operands both become `result_operand`"],
    );
    let kind = [enumerant("2D", 1, ""), enumerant("Dim2D", 2, "")];
    assert_has(
        &refusal(&Grammar::new().with_kind("Dim", "ValueEnum", &kind)),
        &[CORE, "both become `Dim2D`"],
    );
}

const HOSTILE: &str = "x\"); } */ fn evil() {} //\n\u{1b}[2J";

#[test]
fn a_name_that_is_no_word_is_refused_and_shown_as_text() {
    for key in ["opname", "aliases", "extensions", "capabilities"] {
        let mut entry = op("OpNew", 7, "");
        entry[key] = if key == "opname" {
            json!(HOSTILE)
        } else {
            json!([HOSTILE])
        };
        let message = refusal(&Grammar::new().with(entry));
        assert_has(&message, &[CORE, "is no name of letters"]);
        assert!(!message.trim_end().contains(char::is_control), "{message}");
    }
}

#[test]
fn free_text_stays_text_in_the_generated_code() {
    let operands =
        json!([{ "kind": "IdRef", "name": HOSTILE }, { "kind": "IdRef", "name": "self" }]);
    let grammar = Grammar::new()
        .with(json!({ "opname": "OpSelf", "opcode": 7, "class": HOSTILE, "operands": operands }));
    let checkout = Checkout::of(&grammar.with_file(
        "extinst.1 fn };.grammar.json",
        json!({ "instructions": [op("fn", 1, "")] }),
    ));
    let code = checkout
        .define(&format!(
            "[[sets]]\nfile = 'math'\nimport = {}",
            json!(HOSTILE)
        ))
        .emit(&[]);
    assert_has(
        &code,
        &[
            "accessor!(x_fn_evil:",
            "accessor!(self_:",
            "pub const Self_:",
            r#"import: "1 fn };","#,
        ],
    );
    let lines: Vec<_> = code
        .lines()
        .filter(|line| line.contains("fn evil"))
        .map(str::trim)
        .collect();
    assert_eq!(lines, [format!("import: {HOSTILE:?},")]);
}
