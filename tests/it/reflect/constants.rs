//! The evaluator of constants.

use super::{module, named};
use proptest::{prelude::*, test_runner::RngSeed};
use spirv_ops::{
    Module, Value,
    analysis::{
        ConstantProblem::{self, *},
        Constants, Evaluated, SpecValue, Specialization,
    },
    ir::Constant::{self, Bool, Float, Signed, Unsigned},
};

type Outcome = Result<Vec<Constant>, ConstantProblem>;

fn with_result(text: &str) -> (Module, Value) {
    let module = module("OpName %result \"result\"\nOpDecorate %a SpecId 7", text);
    let result = module.value(named(&module, "result")).unwrap();
    (module, result)
}

fn scalars(value: Evaluated) -> Vec<Constant> {
    let parts = value.parts().flat_map(scalars);
    value.scalar().into_iter().chain(parts).collect()
}

/// The scalars in `%result`. `%a` has the spec id 7.
fn evaluate_with(text: &str, given: &Specialization) -> Outcome {
    let (module, result) = with_result(text);
    let constants = Constants::new(&module, given).map_err(|it| it.problem)?;
    constants.get(result).map(scalars).map_err(|it| it.problem)
}

fn evaluate(text: &str) -> Outcome {
    evaluate_with(text, &Specialization::new())
}

/// `operation` is the result's type and the opcode, and `operands` their type and their literals.
fn apply(operation: &str, operands: &str) -> Result<Constant, ConstantProblem> {
    let (ty, literals) = operands.split_once(' ').unwrap();
    let mut text = String::from("%u128 = OpTypeInt 128 0\n");
    let mut ids = String::new();
    for (literal, id) in literals.split(' ').zip(["%a", "%b"]) {
        text += &match literal {
            "True" | "False" => format!("{id} = OpSpecConstant{literal} %bool\n"),
            _ => format!("{id} = OpSpecConstant %{ty} {literal}\n"),
        };
        ids += &format!(" {id}");
    }
    text += &format!("%result = OpSpecConstantOp %{operation}{ids}");
    evaluate(&text).map(|mut scalars| scalars.remove(0))
}

#[test]
fn integers_wrap_and_read_their_sign_from_the_operation() {
    for (operation, operands, expected) in [
        ("u8 IAdd", "u8 200 100", Unsigned(44)),
        ("i8 ISub", "i8 -128 1", Signed(127)),
        ("u64 IMul", "u64 4294967296 4294967297", Unsigned(1 << 32)),
        ("u8 SDiv", "u8 250 2", Unsigned(253)),
        ("i8 UDiv", "i8 -6 2", Signed(125)),
        ("u32 UMod", "u32 7 4", Unsigned(3)),
        ("i32 SRem", "i32 -7 4", Signed(-3)),
        ("i32 SMod", "i32 -7 4", Signed(1)),
        ("i32 SMod", "i32 7 -4", Signed(-1)),
        ("i32 SMod", "i32 -8 4", Signed(0)),
        ("i8 SNegate", "i8 -128", Signed(-128)),
        ("u16 Not", "u16 1", Unsigned(0xfffe)),
        ("u8 ShiftLeftLogical", "u8 129 1", Unsigned(2)),
        ("i8 ShiftRightLogical", "i8 -128 7", Signed(1)),
        ("u8 ShiftRightArithmetic", "u8 128 7", Unsigned(255)),
        ("u8 BitwiseOr", "u8 12 10", Unsigned(14)),
        ("u8 BitwiseXor", "u8 12 10", Unsigned(6)),
        ("u8 BitwiseAnd", "u8 12 10", Unsigned(8)),
        ("u64 UConvert", "i8 -1", Unsigned(255)),
        ("u128 SConvert", "u8 255", Unsigned(u128::MAX)),
        ("i8 SConvert", "i32 384", Signed(-128)),
    ] {
        assert_eq!(
            apply(operation, operands),
            Ok(expected),
            "{operation} of {operands}"
        );
    }
}

#[test]
fn comparisons_and_logic_have_their_truth_tables() {
    let integers = ["u8 255 1", "u8 1 1", "u8 1 255"];
    let truths = ["bool False False", "bool False True", "bool True True"];
    for (opcode, operands, expected) in [
        ("IEqual", integers, [false, true, false]),
        ("INotEqual", integers, [true, false, true]),
        ("ULessThan", integers, [false, false, true]),
        ("ULessThanEqual", integers, [false, true, true]),
        ("UGreaterThan", integers, [true, false, false]),
        ("UGreaterThanEqual", integers, [true, true, false]),
        ("SLessThan", integers, [true, false, false]),
        ("SLessThanEqual", integers, [true, true, false]),
        ("SGreaterThan", integers, [false, false, true]),
        ("SGreaterThanEqual", integers, [false, true, true]),
        ("LogicalOr", truths, [false, true, true]),
        ("LogicalAnd", truths, [false, false, true]),
        ("LogicalEqual", truths, [true, false, true]),
        ("LogicalNotEqual", truths, [false, true, false]),
    ] {
        let found = operands.map(|it| apply(&format!("bool {opcode}"), it).unwrap());
        assert_eq!(found, expected.map(Bool), "{opcode}");
    }
    assert_eq!(apply("bool LogicalNot", "bool True"), Ok(Bool(false)));
}

#[test]
fn floats_round_to_their_own_width() {
    for (operation, operands, expected) in [
        ("f16 FAdd", "f16 2048 1", Float(2048.0)),
        ("f16 FMul", "f16 300 -300", Float(f64::NEG_INFINITY)),
        ("f64 FSub", "f64 1 0.25", Float(0.75)),
        ("f32 FDiv", "f32 1 3", Float((1.0f32 / 3.0).into())),
        ("f32 FRem", "f32 -7 4", Float(-3.0)),
        ("f32 FMod", "f32 -7 4", Float(1.0)),
        ("f16 FNegate", "f16 1.5", Float(-1.5)),
        ("f32 FConvert", "f64 0.1", Float(0.1f32.into())),
        ("f32 QuantizeToF16", "f32 2049", Float(2048.0)),
        ("f32 QuantizeToF16", "f32 0.00001", Float(0.0)),
        ("f32 QuantizeToF16", "f32 70000", Float(f64::INFINITY)),
        ("i8 ConvertFToS", "f32 -128.9", Signed(-128)),
        ("u8 ConvertFToU", "f32 255.9", Unsigned(255)),
        ("f32 ConvertSToF", "u8 255", Float(-1.0)),
        // Through an f64 this would be a tie, and round down.
        (
            "f32 ConvertUToF",
            "u64 0x8000008000000001",
            Float((0x8000_0100_0000_0000u64) as f64),
        ),
        ("u32 Bitcast", "f32 1", Unsigned(0x3f80_0000)),
    ] {
        assert_eq!(
            apply(operation, operands),
            Ok(expected),
            "{operation} of {operands}"
        );
    }
}

#[test]
fn what_has_no_value_says_why() {
    for (operation, operands, expected) in [
        ("u32 UDiv", "u32 1 0", DivisionByZero),
        ("u32 UMod", "u32 1 0", DivisionByZero),
        ("i32 SMod", "i32 1 0", DivisionByZero),
        ("f32 FDiv", "f32 1 0", DivisionByZero),
        ("i8 SDiv", "i8 -128 -1", Overflow),
        ("u8 ConvertFToU", "f32 256", Overflow),
        ("i8 ConvertFToS", "f32 -129", Overflow),
        ("u8 ShiftLeftLogical", "u8 1 8", ShiftTooFar),
        ("u32 IAdd", "f32 1 1", Malformed),
        ("u64 Bitcast", "u32 1", Malformed),
        ("u64 ConvertPtrToU", "u32 0", NotKnown),
    ] {
        assert_eq!(
            apply(operation, operands),
            Err(expected),
            "{operation} of {operands}"
        );
    }
    let cycle = "%a = OpSpecConstant %u32 1\n%result = OpSpecConstantOp %u32 IAdd %a %result";
    assert_eq!(evaluate(cycle), Err(NotConstant));
}

#[test]
fn a_selection_guards_a_division() {
    let text = "
        %a = OpSpecConstant %u32 0
        %quotient = OpSpecConstantOp %u32 UDiv %three %a
        %is_zero = OpSpecConstantOp %bool IEqual %a %zero
        %result = OpSpecConstantOp %u32 Select %is_zero %two %quotient";
    assert_eq!(evaluate(text), Ok(vec![Unsigned(2)]));
    let given = Specialization::new().with(7, 1u32);
    assert_eq!(evaluate_with(text, &given), Ok(vec![Unsigned(3)]));
}

#[test]
fn composites_are_taken_apart_and_put_together() {
    let parts = "
        %bvec2 = OpTypeVector %bool 2
        %pair = OpTypeArray %uvec2 %two
        %record = OpTypeStruct %u32 %pair
        %a = OpSpecConstant %u32 5
        %v = OpSpecConstantComposite %uvec2 %a %two
        %w = OpConstantCompositeReplicateEXT %uvec2 %three
        %null = OpConstantNull %record
        %less = OpSpecConstantOp %bvec2 ULessThan %v %w
        %deep = OpSpecConstantOp %record CompositeInsert %a %null 1 0 1
        %result = OpSpecConstantOp";
    for (operation, expected) in [
        ("%uvec2 IMul %v %w", Ok(&[15, 6][..])),
        ("%uvec2 Select %less %v %w", Ok(&[3, 2])),
        ("%uvec3 VectorShuffle %v %w 3 0 0xffffffff", Ok(&[3, 5, 0])),
        ("%uvec2 CompositeInsert %one %w 0", Ok(&[1, 3])),
        ("%uvec2 CompositeExtract %deep 1 0", Ok(&[0, 5])),
        ("%u32 CompositeExtract %null 1 1 1", Ok(&[0])),
        ("%u64 Bitcast %v", Ok(&[2 << 32 | 5])),
        ("%u32 CompositeExtract %w 2", Err(IndexOutOfRange)),
        ("%uvec3 IAdd %v %w", Err(Malformed)),
    ] {
        let expected = expected.map(|it| it.iter().copied().map(Unsigned).collect());
        assert_eq!(
            evaluate(&format!("{parts} {operation}")),
            expected,
            "{operation}"
        );
    }
}

#[test]
fn a_given_value_must_suit_its_type() {
    let give = |declaration: &str, value: &str| {
        let text = format!(
            "%a = {declaration}
             %holder = OpTypeStruct %u32
             %result = OpSpecConstantComposite %holder %a"
        );
        let given = format!("7={value}").parse::<SpecValue>().unwrap();
        evaluate_with(&text, &[given].into_iter().collect())
            .ok()
            .map(|mut it| it.remove(0))
    };
    assert_eq!(give("OpSpecConstant %u8 1", "0xff"), Some(Unsigned(255)));
    assert_eq!(give("OpSpecConstant %i8 1", "-128"), Some(Signed(-128)));
    assert_eq!(give("OpSpecConstant %f16 1", "3"), Some(Float(3.0)));
    assert_eq!(give("OpSpecConstant %f32 1", "-2.5e1"), Some(Float(-25.0)));
    assert_eq!(give("OpSpecConstantTrue %bool", "0"), Some(Bool(false)));
    assert_eq!(give("OpSpecConstantFalse %bool", "true"), Some(Bool(true)));
    for unfit in ["256", "-1", "1.5", "true"] {
        assert_eq!(give("OpSpecConstant %u8 1", unfit), None, "{unfit}");
    }
    assert_eq!(give("OpSpecConstant %f16 1", "70000"), None);
    assert_eq!(give("OpSpecConstantTrue %bool", "2"), None);
    for text in [
        "4", "=5", "4x=5", "4=010", "4=-0", "4=", "4=five", "4=--1", "4=0x", "4=1e999",
    ] {
        assert!(text.parse::<SpecValue>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn conversions_and_products_are_those_of_the_hardware(a: i64, b: f32, c: f32) {
        let float = |value: f32| Ok(Float(value.into()));
        prop_assert_eq!(apply("f32 ConvertSToF", &format!("i64 {a}")), float(a as f32));
        prop_assert_eq!(apply("f32 FMul", &format!("f32 {b:e} {c:e}")), float(b * c));
        prop_assert_eq!(apply("f32 FAdd", &format!("f32 {b:e} {c:e}")), float(b + c));
    }
}
