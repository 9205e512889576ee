use super::{FLOW, binary, bytes, preserving};
use spirv_ops::{
    Module,
    asm::{assemble, assemble_with},
};

fn mistakes(text: &str) -> Vec<String> {
    let errors = assemble(text).unwrap_err();
    errors
        .errors()
        .iter()
        .map(|it| format!("{}:{} {}", it.line(), it.column(), it.message()))
        .collect()
}

#[test]
fn each_mistake_is_named_once_at_its_place() {
    let glsl = "%s = OpExtInstImport \"GLSL.std.450\"\n%r = OpExtInst %t %s";
    for (text, wanted) in [
        (
            "OpRetrun",
            "1:1 unknown instruction `OpRetrun`; did you mean `OpReturn`?",
        ),
        (
            "%a = OpTypeStruct\nopReturn",
            "2:1 expected an instruction, found `opReturn`; did you mean `OpReturn`?",
        ),
        (
            "OpCapability Shadr",
            "1:14 unknown Capability `Shadr`; did you mean `Shader`?",
        ),
        (
            "OpStore %a %b Aligned|Volatil 4",
            "1:23 unknown MemoryAccess `Volatil`; did you mean `Volatile`?",
        ),
        (
            "OpCapability 1",
            "1:14 expected a name from Capability, or `!` before a number, found `1`",
        ),
        (
            &format!("{glsl} Sqr %x"),
            "2:22 unknown GLSL.std.450 instruction `Sqr`; did you mean `Sqrt`?",
        ),
        (
            &format!("{} Sqrt %x", glsl.replace("450", "45")),
            "2:22 expected a number, since the imported set is unknown",
        ),
        (
            "%r = OpExtInst %t %s Sqrt %x",
            "1:22 the operand before this one must be the result of an OpExtInstImport",
        ),
        (
            "%r = OpSpecConstantOp %t IAd %a",
            "1:26 unknown operation `IAd`; did you mean `IAdd`?",
        ),
        (
            "%r = OpSpecConstantOp %t Store %a",
            "1:26 OpStore cannot be the operation of a specialization constant",
        ),
        (
            "%a = OpLoad %t\nOpNop",
            "1:15 too few operands for OpLoad: expected an id (pointer)",
        ),
        (
            "OpReturn %a",
            "1:10 expected no more operands for OpReturn, found `%a`",
        ),
        (
            "OpBranch next",
            "1:10 expected an id, which starts with `%`, found `next`",
        ),
        (
            "%a.b = OpLabel",
            "1:1 expected an id's name of letters, digits and `_`, found `%a.b`",
        ),
        ("OpLabel", "1:1 expected `%name =` before OpLabel"),
        ("%a = OpNop", "1:1 OpNop has no result"),
        (
            "%a =\n%b = OpLabel",
            "1:1 expected an op after `%a` and `=`",
        ),
        (
            "%a = OpTypeVoid\n%a = OpTypeBool",
            "2:1 `%a` is already defined",
        ),
        (
            "%a = OpTypeFloat 32 BFloat16KHR",
            "1:1 a BFloat16KHR float cannot be 32 bits wide",
        ),
        (
            "OpSwitch %a %b 1 %c",
            "1:16 cannot read `1`: the selector must be an integer",
        ),
        (
            "OpExtension name",
            "1:13 expected a string in double quotes, found `name`",
        ),
        (
            "OpExtension \"open\nOpNop",
            "1:13 this string has no closing quote",
        ),
        ("OpExtension \"a\0\"", "1:13 a string cannot hold a NUL"),
        (
            "OpCapability !1 Shader",
            "1:17 expected a number, a string or an id among raw words, found `Shader`",
        ),
        ("OpUnknown(9 1)", "1:13 expected `,`"),
        (
            "OpUnknown(9, 3) 1",
            "1:10 the word count is 3, and opcode and operands take 2",
        ),
        (
            "%a = OpUnknown(9, 1)",
            "1:1 OpUnknown takes its result as an operand",
        ),
        (
            &format!("%a = OpTypeStruct{}", " %b".repeat(65_534)),
            "1:1 the instruction has 65536 words",
        ),
        ("; a\rOpNop\rOpLabel", "3:1 expected `%name =`"),
        (
            "OpCapability Shader\x1b[0m\nOpBranch \x1b[33m%1",
            "1:14 the text holds a terminal's colour codes",
        ),
        ("", "1:1 the text is empty"),
    ] {
        let found = mistakes(text);
        assert!(
            found.len() == 1 && found[0].starts_with(wanted),
            "{found:?} is not {wanted}"
        );
    }
}

#[test]
fn one_run_finds_several_mistakes_and_none_that_only_follow_from_others() {
    let found = mistakes("%f = OpTypeFlaot 32\nopNop\n%c = OpConstant %f 1.5\nOpBranch\nOpNop");
    assert_eq!(
        found.iter().map(|it| &it[..3]).collect::<Vec<_>>(),
        ["1:6", "2:1", "4:9"]
    );
    assert_eq!(mistakes(&"OpNope\n".repeat(1000)).len(), 50);
}

#[test]
fn the_caret_counts_characters_even_after_bytes_that_are_none() {
    let errors = assemble_with(b"OpName %a \"\xff\xc3\xa9\" x", &preserving())
        .unwrap_err()
        .in_file("a.spvasm");
    let wanted = "a.spvasm:1:16: error: expected no more operands for OpName, found `x`\n\
        OpName %a \"\u{fffd}é\" x\n";
    assert_eq!(errors.to_string(), format!("{wanted}{}^", " ".repeat(15)));
}

#[test]
fn other_formats_are_told_apart() {
    let message = |input: &[u8]| assemble_with(input, &preserving()).unwrap_err().to_string();
    assert!(message(&bytes(&binary(FLOW))).contains("this is a SPIR-V binary"));
}

#[test]
fn what_a_module_refuses_is_placed_in_the_text() {
    let errors =
        Module::from_assembly("%t = OpTypeBool\n%a = OpUndef %t\n  %a = OpUndef %t\nOpNop")
            .unwrap_err();
    let error = &errors.errors()[0];
    assert_eq!(
        (error.line(), error.column(), error.message()),
        (3, 3, "%2 is already defined")
    );
}
