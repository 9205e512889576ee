use super::{FLOW, NAMES, binary, bytes, options, preserving, raw, text};
use spirv_ops::{
    Module,
    asm::{assemble, disassemble, disassemble_to, disassemble_with, disassemble_words},
    diagnostic::Cause,
};
use std::ops::ControlFlow;

/// The text up to the error, and the error's cause.
fn until_error(bytes: &[u8]) -> (String, Cause) {
    let mut text = Vec::new();
    let outcome = disassemble_to(
        bytes,
        &options(|it| (it.indent, it.reorder_blocks) = (false, true)),
        |lines| {
            text.extend_from_slice(lines);
            ControlFlow::Continue(())
        },
    );
    (
        String::from_utf8(text).unwrap(),
        outcome.unwrap_err().cause().clone(),
    )
}

#[test]
fn friendly_names_are_those_of_spirv_dis() {
    assert_eq!(
        text(&binary(NAMES), |_| {}),
        include_str!("../../fixtures/asm/names.txt")
    );
}

#[test]
fn the_layouts_are_those_of_spirv_dis() {
    let nested = text(&binary(FLOW), |it| {
        (it.nested_indent, it.reorder_blocks, it.comments) = (true, true, true)
    });
    assert_eq!(nested, include_str!("../../fixtures/asm/flow.nested.txt"));
    let offsets = text(&binary(FLOW), |it| {
        (it.raw_ids, it.indent, it.offsets) = (true, false, true)
    });
    assert_eq!(offsets, include_str!("../../fixtures/asm/flow.offsets.txt"));
}

#[test]
fn the_header_names_the_generator() {
    let header = |generator| disassemble_words(&[0x0723_0203, 0x1_0300, generator, 9, 0]).unwrap();
    let wanted =
        "; SPIR-V\n; Version: 1.3\n; Generator: Google spiregg; 2\n; Bound: 9\n; Schema: 0\n";
    assert_eq!(header(0xe_0002), wanted);
    assert!(header(0xffff_0000).contains("; Generator: Unknown(65535); 0\n"));
}

#[test]
fn colour_codes_take_no_room_before_a_comment() {
    let colored = text(&binary("%1 = OpString \"a\""), |it| {
        (it.color, it.offsets, it.indent) = (true, true, false)
    });
    let line = "\x1b[34m%1\x1b[0m = OpString \"\x1b[32ma\x1b[0m\"\x1b[0m";
    assert_eq!(
        colored,
        format!("{line}{}; \x1b[1;30m0x00000014\x1b[0m\n", " ".repeat(35))
    );
}

#[test]
fn one_long_line_pushes_later_comments_only_so_far() {
    let listing = text(
        &binary(&format!("OpExtension \"{}\"\nOpNop", "a".repeat(400))),
        |it| it.offsets = true,
    );
    assert_eq!(
        listing
            .lines()
            .map(|line| line.find(';').unwrap())
            .collect::<Vec<_>>(),
        [432, 256]
    );
}

#[test]
fn control_characters_are_replaced_only_on_request() {
    let words = binary("OpExtension \"\x1b[2J\ta\r\n\"");
    assert!(text(&words, |_| {}).contains("\"\x1b[2J\ta\r\n\""));
    assert!(
        text(&words, |it| it.replace_control_characters = true).contains("\"\u{fffd}[2J\ta\n\"")
    );
}

#[test]
fn byte_order_does_not_change_the_text() {
    let words = binary(NAMES);
    let swapped: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    assert_eq!(
        disassemble(&swapped).unwrap(),
        disassemble_words(&words).unwrap()
    );
}

#[test]
fn a_cut_binary_gives_what_was_read_and_then_the_error() {
    let whole = bytes(&binary("%1 = OpLabel\nOpNop\nOpBranch %1"));
    let read = "%1 = OpLabel\nOpNop\n".to_owned();
    assert_eq!(
        until_error(&whole[..36]),
        (
            read.clone(),
            Cause::InsufficientWords { needed: 2, left: 1 }
        )
    );
    assert_eq!(
        until_error(&whole[..33]),
        (read, Cause::PartialWord { bytes: 33 })
    );
    assert_eq!(
        until_error(&whole[..7]),
        (String::new(), Cause::NoHeader { bytes: 7 })
    );
}

#[test]
fn what_is_unknown_or_malformed_is_an_error_or_else_op_unknown() {
    for (source, cause) in [
        ("OpUnknown(999, 2) 5", Cause::UnknownOpcode { opcode: 999 }),
        (
            "OpUnknown(17, 2) 60001",
            Cause::UnknownEnumerant {
                kind: "Capability",
                value: 60001,
            },
        ),
        (
            "OpUnknown(249, 1)",
            Cause::MissingOperand {
                name: "target_label",
            },
        ),
        ("OpUnknown(249, 3) 1 2", Cause::TrailingWords),
        ("OpUnknown(10, 2) 1633771873", Cause::UnterminatedString),
    ] {
        let words = binary(&format!("OpNop\n{source}"));
        assert_eq!(until_error(&bytes(&words)), ("OpNop\n".to_owned(), cause));
        assert_eq!(
            text(&words, raw),
            format!("OpNop\n{source}  ; note: ID bound may be incorrect after reassembly\n")
        );
    }
}

#[test]
fn a_module_that_deserialize_refuses_is_no_obstacle() {
    let source = "OpReturnValue %0\n%1 = OpLabel\n%1 = OpLabel\nOpBranch %4000000000\n";
    assert_eq!(
        text(&binary(source), |it| (it.indent, it.reorder_blocks) =
            (false, true)),
        source
    );
}

#[test]
fn the_sink_can_break_off() {
    let input = bytes(&assemble(&"OpNop\n".repeat(20_000)).unwrap());
    let mut calls = 0;
    let outcome = disassemble_to(&input, &options(|_| {}), |_| {
        calls += 1;
        ControlFlow::Break(())
    });
    assert_eq!((outcome, calls), (Ok(()), 1));
}

#[test]
fn a_binary_above_the_limit_is_refused() {
    let error = disassemble_with(
        &bytes(&binary(FLOW)),
        &options(|it| it.limits.max_module_bytes = 100),
    )
    .unwrap_err();
    assert!(matches!(error.cause(), Cause::Limit { limit: 100, .. }));
}

#[test]
fn display_of_an_op_is_its_line_of_assembly() {
    let module = Module::from_assembly(FLOW).unwrap();
    let lines: String = module.ops().map(|op| format!("{op}\n")).collect();
    assert_eq!(lines, text(&binary(FLOW), raw));

    let odd = "OpName %1 \"a\\\"b\"\nOpDecorate %1 !60001 !7\nOpUnknown(999, 2) 5\n\
        %1 = OpTypeFloat 16\n%2 = OpConstant %1 0x1.8p+0\n\
        %3 = OpSpecConstantOp %1 FNegate %2\n";
    let module = Module::from_assembly_with(odd, &preserving()).unwrap();
    assert_eq!(
        module.ops().map(|op| format!("{op}\n")).collect::<String>(),
        odd
    );
}

#[test]
fn a_suffix_is_never_given_twice() {
    let offered = [
        "x", "x", "x_0", "x_2", "x", "x", "x_0", "x_0_0", "x_03", "x_3",
    ];
    let source: String = offered
        .iter()
        .zip(1..)
        .map(|(name, id)| format!("OpName %{id} \"{name}\"\n"))
        .collect();
    let text = text(&binary(&source), |it| {
        (it.header, it.indent) = (false, false)
    });
    let given: Vec<_> = text
        .lines()
        .filter_map(|line| line.split(' ').nth(1))
        .collect();
    assert_eq!(
        given,
        [
            "%x", "%x_0", "%x_0_0", "%x_2", "%x_1", "%x_3", "%x_0_1", "%x_0_0_0", "%x_03", "%x_3_0"
        ]
    );
}

#[test]
fn equal_words_are_written_as_their_own_type_or_set_has_them() {
    let source = r#"%1 = OpExtInstImport "GLSL.std.450"
%2 = OpExtInstImport "OpenCL.std"
%3 = OpTypeFloat 32
%4 = OpTypeInt 32 0
%5 = OpConstant %3 1
%6 = OpConstant %4 1065353216
%7 = OpExtInst %3 %1 Round %5
%8 = OpExtInst %3 %2 acosh %5
"#;
    assert_eq!(
        text(&binary(source), |it| (it.header, it.indent, it.raw_ids) =
            (false, false, true)),
        source
    );
}
