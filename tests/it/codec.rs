//! What the deserializer accepts and refuses, and that the serializer gives it back.

use crate::modules::{SHADER, id, module, words};
use spirv_ops::{
    Error, Limits, Module,
    binary::{Binary, Deserializer},
    deserialize, deserialize_words,
    diagnostic::{Cause, Handling, Severity},
    spec::Opcode,
};
use std::cell::RefCell;

const HEADER: [u32; 5] = [0x0723_0203, 0x0001_0000, 0, 100, 0];
const TYPES: &str =
    "%1 = OpTypeVoid\n%2 = OpTypeFunction %1\n%3 = OpTypeInt 32 0\n%4 = OpConstant %3 7\n";

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// `TYPES`, and then one instruction given by its words.
fn ending_in(opcode: Opcode, operands: &[u32]) -> Vec<u32> {
    [
        &words(TYPES)[..],
        &[(operands.len() as u32 + 1) << 16 | u32::from(opcode.get())],
        operands,
    ]
    .concat()
}

fn in_function(body: &str) -> Vec<u32> {
    words(&format!(
        "{TYPES}%5 = OpFunction %1 None %2\n{body}\nOpFunctionEnd"
    ))
}

#[track_caller]
fn refused(words: &[u32], expected: &str) -> Error {
    let error = deserialize_words(words).unwrap_err();
    assert!(error.to_string().contains(expected), "{error}");
    error
}

#[track_caller]
fn survives(words: &[u32]) -> Module {
    let module = deserialize_words(words).unwrap();
    assert_eq!(module.serialize().unwrap(), bytes(words));
    module
}

/// Kept with this warning, and refused in strict mode.
#[track_caller]
fn opaque(words: &[u32], expected: &str) -> Module {
    let module = survives(words);
    assert!(
        module.warnings()[0].to_string().contains(expected),
        "{:?}",
        module.warnings()
    );
    let error = Deserializer::new()
        .strict(true)
        .deserialize_words(words)
        .unwrap_err();
    assert_eq!(&error, module.warnings()[0].error());
    module
}

#[test]
fn what_is_no_module_is_refused() {
    refused(&[], "5-word header");
    refused(&HEADER[..4], "5-word header");
    refused(&[1, 2, 3, 4, 5], "magic number");
    refused(&[&HEADER[..], &[0]].concat(), "word count");
    refused(
        &[&HEADER[..], &[3 << 16 | 17, 1]].concat(),
        "insufficient words",
    );
    let error = deserialize(&[&bytes(&HEADER)[..], &[0, 0]].concat()).unwrap_err();
    assert_eq!(
        (error.cause(), error.offset()),
        (&Cause::PartialWord { bytes: 22 }, Some(20))
    );
}

#[test]
fn an_error_gives_the_offset_the_op_and_the_cause() {
    let error = refused(&ending_in(Opcode::TypeInt, &[9, 32]), "signedness");
    assert_eq!(error.offset(), Some(words(TYPES).len() * 4));
    assert_eq!(
        (error.op(), error.cause()),
        (
            Some("OpTypeInt"),
            &Cause::MissingOperand { name: "signedness" }
        )
    );
}

#[test]
fn operand_counts_are_checked() {
    refused(&ending_in(Opcode::MemberName, &[3]), "too few operands");
    refused(&ending_in(Opcode::MemberName, &[3, 0]), "missing name");
    refused(
        &ending_in(Opcode::MemberName, &[3, 0, 0x61, 0]),
        "trailing words",
    );
    refused(
        &ending_in(Opcode::Name, &[3, 0x6161_6161]),
        "no terminating NUL",
    );
    refused(
        &ending_in(Opcode::IAdd, &[3, 9, 4]),
        "too few operands: missing operand_2",
    );
    refused(
        &ending_in(Opcode::IAdd, &[3, 9, 4, 4, 4]),
        "too many operands",
    );
    refused(&ending_in(Opcode::Undef, &[3]), "OpUndef: too few operands");
    refused(
        &ending_in(Opcode::Undef, &[3, 9, 4]),
        "OpUndef: too many operands",
    );
    refused(
        &ending_in(Opcode::Decorate, &[4, 33]),
        "missing binding_point",
    );
    refused(&ending_in(Opcode::Phi, &[3, 9, 4]), "too few operands");
    refused(
        &ending_in(Opcode::Constant, &[3, 9, 1, 2]),
        "trailing words",
    );
    refused(
        &ending_in(Opcode::SpecConstantOp, &[3, 9, 128, 4]),
        "too few operands",
    );
    refused(
        &words(&format!(
            "%8 = OpExtInstImport \"GLSL.std.450\"\n{TYPES}!0x0005000c !3 !9 !8 !31"
        )),
        "missing x",
    );
}

#[test]
fn ids_are_checked() {
    refused(
        &ending_in(Opcode::IAdd, &[50, 9, 4, 4]),
        "unknown type id %50",
    );
    refused(
        &ending_in(Opcode::IAdd, &[3, 9, 4, 50]),
        "unknown value id %50",
    );
    refused(&ending_in(Opcode::IAdd, &[4, 9, 4, 4]), "%4 is not a type");
    refused(
        &ending_in(Opcode::IAdd, &[3, 4, 4, 4]),
        "%4 is already defined",
    );
    refused(&ending_in(Opcode::IAdd, &[3, 0, 4, 4]), "0 is not an id");
    refused(&ending_in(Opcode::IAdd, &[3, 9, 4, 0]), "0 is not an id");
    refused(
        &ending_in(Opcode::Load, &[3, 9, 4, 0x10, 50]),
        "unknown value id %50",
    );
    refused(
        &ending_in(Opcode::Constant, &[1, 9, 0]),
        "not an integer or float type",
    );
    refused(
        &ending_in(Opcode::ExtInst, &[3, 9, 4, 1]),
        "not an imported instruction set",
    );
    refused(
        &ending_in(Opcode::SpecConstantOp, &[3, 9, 52, 52]),
        "cannot be the operation",
    );
}

#[test]
fn functions_and_blocks_must_be_delimited() {
    refused(
        &words(&format!(
            "{TYPES}%5 = OpFunction %1 None %2\n%6 = OpLabel\nOpReturn"
        )),
        "OpFunctionEnd",
    );
    refused(
        &in_function("%6 = OpFunction %1 None %2"),
        "missing OpFunctionEnd",
    );
    let one_parameter = format!("{TYPES}%7 = OpTypeFunction %1 %3\n%5 = OpFunction %1 None %7\n");
    refused(
        &words(&format!(
            "{one_parameter}%6 = OpLabel\nOpReturn\nOpFunctionEnd"
        )),
        "OpFunctionParameter",
    );
    refused(
        &in_function("%6 = OpFunctionParameter %3"),
        "no further parameter",
    );
    refused(&in_function("OpReturn"), "OpLabel");
    refused(
        &in_function("%6 = OpLabel\nOpReturn\nOpReturn"),
        "must start with OpLabel",
    );
    refused(
        &in_function("!0x000100f8"),
        "OpLabel: too few operands: missing result",
    );
    refused(&ending_in(Opcode::Label, &[9]), "outside a function");
    refused(
        &ending_in(Opcode::Function, &[1, 9, 0, 3]),
        "not a function type",
    );
}

#[test]
fn odd_but_sound_modules_survive() {
    assert_eq!(survives(&HEADER).ops().count(), 0);
    let early = survives(&words(
        "OpMemberName %2 0 \"x\"\n%1 = OpTypeBool\n%2 = OpTypeStruct %1",
    ));
    assert_eq!(early.member_name(early.ty(id(2)).unwrap(), 0).unwrap(), "x");
    for bound in [0, u32::MAX] {
        let mut words = words(SHADER);
        words[3] = bound;
        assert_eq!(survives(&words).header().bound(), bound);
    }
    // Bytes after the NUL, and bytes that are not UTF-8.
    assert_eq!(
        survives(&ending_in(Opcode::Name, &[4, 0xffff_00c3]))
            .name(id(4))
            .unwrap(),
        "\u{fffd}"
    );
    survives(&words(&format!(
        "%9 = OpString \"f\"\n{TYPES}%5 = OpFunction %1 None %2\nOpLine %9 1 1\n\
        %6 = OpLabel\nOpReturn\nOpNoLine\nOpFunctionEnd"
    )));
}

#[test]
fn literals_are_as_wide_as_their_type() {
    for (ty, count) in [
        ("Int 8 1", 1),
        ("Int 33 0", 2),
        ("Int 128 0", 4),
        ("Float 16 BFloat16KHR", 1),
        ("Float 8 Float8E4M3EXT", 1),
        ("Float 64", 2),
    ] {
        let constant = |count: usize| {
            [
                &words(&format!("%1 = OpType{ty}"))[..],
                &[(3 + count as u32) << 16 | 43, 1, 2],
                &vec![1; count],
            ]
            .concat()
        };
        survives(&constant(count));
        refused(&constant(count - 1), "too few operands");
        refused(&constant(count + 1), "trailing words");
    }
    let switch = |case: &str| {
        format!(
            "%7 = OpTypeInt 64 0\n%6 = OpLabel\n{case}\n%9 = OpLabel\n%8 = OpUndef %7\nOpReturn"
        )
    };
    // The selector is defined after the switch.
    survives(&in_function(&format!(
        "%10 = OpLabel\n{}",
        switch("!0x000600fb !8 !9 !1 !2 !9")
    )));
    refused(
        &in_function(&format!(
            "%10 = OpLabel\n{}",
            switch("!0x000500fb !8 !9 !1 !9")
        )),
        "OpSwitch: too few",
    );
}

#[test]
fn any_alignment_and_either_byte_order_are_read() {
    let little = words(SHADER);
    let shifted = [&[0][..], &bytes(&little)].concat();
    assert_eq!(
        deserialize(&shifted[1..])
            .unwrap()
            .serialize_words()
            .unwrap(),
        little
    );
    let big: Vec<u8> = little.iter().flat_map(|word| word.to_be_bytes()).collect();
    let mut module = deserialize(&big).unwrap();
    assert_eq!(
        (
            module.serialize().unwrap(),
            module.serialize_words().unwrap()
        ),
        (big, little)
    );
    module.set_name(id(20), "renamed").unwrap();
    let edited = deserialize(&module.serialize().unwrap()).unwrap();
    assert!(edited.header().is_big_endian());
    assert_eq!(edited.name(id(20)).unwrap(), "renamed");
}

#[test]
fn an_unknown_op_may_define_a_value_or_a_type_or_end_a_block() {
    let value = opaque(
        &in_function("%6 = OpLabel\n!0x0003ea60 !3 !7\n%8 = OpIAdd %3 %7 %7\nOpReturn"),
        "unknown opcode 60000",
    );
    assert!(
        value.warnings()[1]
            .to_string()
            .contains("unknown value id %7")
    );
    let ty = opaque(
        &words("!0x0002ea60 !1\n%2 = OpUndef %1\n!0x0005002b !1 !3 !7 !7"),
        "unknown opcode 60000",
    );
    assert!(ty.warnings()[1].to_string().contains("unknown type id %1"));
    let end = opaque(
        &in_function("%6 = OpLabel\n!0x0001ea60\n%7 = OpLabel\n!0x0001ea60"),
        "unknown opcode 60000",
    );
    assert_eq!(end.functions().next().unwrap().blocks().count(), 2);
    refused(
        &in_function("%6 = OpLabel\n!0x0001ea60\n%8 = OpIAdd %3 %7 %7\nOpReturn"),
        "unknown value id %7",
    );
}

#[test]
fn unknown_enumerants_bits_and_sets_are_kept() {
    opaque(
        &ending_in(Opcode::Capability, &[60001]),
        "unknown Capability 60001",
    );
    let decorated = opaque(
        &ending_in(Opcode::Decorate, &[4, 60002, 77, 78]),
        "unknown Decoration 60002",
    );
    assert_eq!(
        decorated.decorations(id(4)).next().unwrap().parameters(),
        [77, 78]
    );
    opaque(
        &ending_in(Opcode::Load, &[3, 9, 4, 0x8000_0002, 4, 77]),
        "unknown MemoryAccess bits 0x80000000",
    );
    opaque(
        &ending_in(Opcode::SpecConstantOp, &[3, 9, 60003, 77]),
        "unknown opcode 60003",
    );
    let call = |set: &str, id: u32| {
        words(&format!(
            "%8 = OpExtInstImport \"{set}\"\n{TYPES}!0x0006000c !3 !9 !8 !999 !{id}"
        ))
    };
    opaque(
        &call("Acme.ops", 77),
        "unknown extended instruction set \"Acme.ops\"",
    );
    opaque(
        &call("GLSL.std.450", 77),
        "unknown instruction 999 of GLSL.std.450",
    );
    assert!(
        opaque(&call("NonSemantic.Acme", 4), "NonSemantic.Acme")
            .ops()
            .all(|op| !op.is_opaque())
    );
    refused(&call("NonSemantic.Acme", 77), "%77");
}

#[test]
fn handlers_are_a_stack() {
    let words = [
        &ending_in(Opcode::Capability, &[60001])[..],
        &[1 << 16 | 60000],
    ]
    .concat();
    let log = RefCell::new(Vec::new());
    let mut reader = Deserializer::new();
    reader.push_handler(|diagnostic| {
        log.borrow_mut().push(("older", diagnostic.severity()));
        Handling::PassOn
    });
    reader.push_handler(|diagnostic| {
        log.borrow_mut().push(("newer", diagnostic.severity()));
        if diagnostic.error().op().is_some() {
            Handling::Handled
        } else {
            Handling::PassOn
        }
    });
    assert_eq!(
        reader.deserialize_words(&words).unwrap().warnings().len(),
        1
    );
    assert_eq!(
        log.take(),
        ["newer", "newer", "older"].map(|name| (name, Severity::Warning))
    );
    assert!(reader.pop_handler() && reader.deserialize(&[]).is_err());
    assert_eq!(log.take(), [("older", Severity::Error)]);
}

#[test]
fn limits_can_be_lowered_and_raised() {
    let high = ending_in(Opcode::TypeBool, &[4_194_304]);
    refused(&high, "an id is above the limit of 4194303");
    let mut limits = Limits::default();
    limits.max_id += 1;
    assert!(
        Deserializer::new()
            .limits(limits)
            .deserialize_words(&high)
            .is_ok()
    );
    limits.max_module_bytes = 20;
    let error = Deserializer::new()
        .limits(limits)
        .deserialize_words(&high)
        .unwrap_err();
    assert!(matches!(error.cause(), Cause::Limit { limit: 20, .. }));
}

#[test]
fn scanning_borrows_the_input() {
    let mut words = words(SHADER);
    words.push(0);
    let binary = Binary::from_words(&words).unwrap();
    let mut scanned: Vec<_> = binary.instructions().collect();
    assert_eq!(
        scanned.pop().unwrap().unwrap_err().cause(),
        &Cause::ZeroWordCount
    );
    assert_eq!(scanned.len(), module(SHADER).ops().count());
    assert!(
        scanned
            .into_iter()
            .flatten()
            .all(|it| it.words().as_ptr() == words[it.offset() / 4..].as_ptr())
    );
}

#[test]
fn a_module_can_cross_threads() {
    let module = module(SHADER);
    let name = || module.name(id(20)).map(|name| name.into_owned());
    let copy = module.clone();
    assert_eq!(
        std::thread::scope(|scope| scope.spawn(name).join().unwrap()).unwrap(),
        "main"
    );
    assert_eq!(
        std::thread::spawn(move || copy.ops().count())
            .join()
            .unwrap(),
        module.ops().count()
    );
}

#[test]
fn a_module_that_ends_where_a_parameter_is_due_says_so() {
    let text = "%f = OpTypeFloat 32\n%fn = OpTypeFunction %f %f\n%main = OpFunction %f None %fn";
    let words = spirv_ops::asm::assemble(text).unwrap();
    let error = spirv_ops::deserialize_words(&words)
        .unwrap_err()
        .to_string();
    assert!(error.contains("missing OpFunctionParameter"), "{error}");
}
