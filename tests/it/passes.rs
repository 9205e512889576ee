//! What each pass does and leaves.

use crate::modules::{SHADER, assert_changes, assert_run, id, lines, module};

#[track_caller]
fn canonicalized(text: &str, removed: &[&str], added: &[&str]) -> spirv_ops::Module {
    let mut after = module(text);
    after.canonicalize().unwrap();
    assert_changes(&module(text), &after, removed, added);
    let once = after.serialize();
    after.canonicalize().unwrap();
    assert_eq!(after.serialize(), once);
    after
}

fn function(globals: &str, body: &str) -> String {
    format!(
        "{globals}
        %90 = OpTypeVoid
        %91 = OpTypeFunction %90
        %92 = OpFunction %90 None %91
        %93 = OpLabel
        {body}
        OpReturn
        OpFunctionEnd"
    )
}

#[test]
fn undefs_become_one_a_type_at_module_level() {
    let text = function(
        "OpName %5 \"unused\"\n%1 = OpTypeBool\n%2 = OpTypeFloat 32",
        "%3 = OpUndef %1\n%4 = OpUndef %1\n%5 = OpUndef %2\n%6 = OpLogicalAnd %1 %3 %4",
    );
    assert_eq!(
        module(&text)
            .op(id(3))
            .unwrap()
            .parent_function()
            .unwrap()
            .id()
            .id(),
        id(92)
    );
    let removed = [
        "OpName %5 \"unused\"",
        "%3 = OpUndef %1",
        "%4 = OpUndef %1",
        "%5 = OpUndef %2",
        "%6 = OpLogicalAnd %1 %3 %4",
    ];
    let after = canonicalized(
        &text,
        &removed,
        &["%3 = OpUndef %1", "%6 = OpLogicalAnd %1 %3 %3"],
    );
    assert_run(
        &after,
        &["%3 = OpUndef %1", "%92 = OpFunction %90 None %91"],
    );
}

#[test]
fn duplicates_merge_through_what_they_hold() {
    let text = "OpName %5 \"b\"
        %1 = OpTypeInt 32 0
        %2 = OpConstant %1 4
        %3 = OpConstant %1 4
        %4 = OpTypeArray %1 %2
        %5 = OpTypeArray %1 %3
        %6 = OpTypePointer Private %5";
    let removed = [
        "OpName %5 \"b\"",
        "%3 = OpConstant %1 4",
        "%5 = OpTypeArray %1 %3",
        "%6 = OpTypePointer Private %5",
    ];
    canonicalized(
        text,
        &removed,
        &["OpName %4 \"b\"", "%6 = OpTypePointer Private %4"],
    );
}

#[test]
fn a_merged_type_leaves_its_group() {
    let text = "OpDecorate %9 ArrayStride 4
        %9 = OpDecorationGroup
        OpGroupDecorate %9 %2 %3
        %1 = OpTypeInt 32 0
        %2 = OpTypeRuntimeArray %1\n%3 = OpTypeRuntimeArray %1\n%4 = OpTypeRuntimeArray %1";
    canonicalized(
        text,
        &["OpGroupDecorate %9 %2 %3", "%3 = OpTypeRuntimeArray %1"],
        &["OpGroupDecorate %9 %2"],
    );
}

#[test]
fn what_differs_in_layout_name_or_identity_stays_apart() {
    let text = "OpName %4 \"A\"
        OpName %5 \"B\"
        OpMemberDecorate %2 0 Offset 0
        OpMemberDecorate %3 0 Offset 4
        %1 = OpTypeInt 32 0
        %2 = OpTypeStruct %1
        %3 = OpTypeStruct %1
        %4 = OpTypeStruct %1
        %5 = OpTypeStruct %1
        %6 = OpSpecConstant %1 1\n%7 = OpSpecConstant %1 1
        %8 = OpTypePipeStorage
        %9 = OpConstantPipeStorage %8 4 4 1
        %10 = OpConstantPipeStorage %8 4 4 1
        OpTypeForwardPointer %12 CrossWorkgroup
        %11 = OpTypePointer CrossWorkgroup %1
        %12 = OpTypePointer CrossWorkgroup %1";
    canonicalized(text, &[], &[]);
}

#[test]
fn a_logical_copy_between_merged_types_becomes_a_plain_one() {
    let text = function(
        "%1 = OpTypeStruct\n%2 = OpTypeStruct\n%3 = OpConstantNull %1",
        "%4 = OpCopyLogical %2 %3",
    );
    canonicalized(
        &text,
        &["%2 = OpTypeStruct", "%4 = OpCopyLogical %2 %3"],
        &["%4 = OpCopyObject %1 %3"],
    );
}

#[test]
fn stripping_keeps_what_other_ops_need() {
    let globals = "%1 = OpExtInstImport \"NonSemantic.DebugPrintf\"
        %2 = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"
        %3 = OpString \"%d\"
        %4 = OpString \"a.comp\"
        OpSource GLSL 450 %4
        OpName %92 \"main\"
        OpModuleProcessed \"x\"";
    let text = function(
        globals,
        "OpLine %4 1 1\n%5 = OpExtInst %90 %2 DebugSource %4\n%6 = OpExtInst %90 %1 1 %3",
    );
    let mut module = module(&text);
    module.strip_debug();
    let opcodes: Vec<_> = module
        .ops()
        .map(|op| op.opcode().to_string()[2..].to_owned())
        .collect();
    assert_eq!(
        opcodes.join(" "),
        "ExtInstImport String TypeVoid TypeFunction Function Label ExtInst Return FunctionEnd"
    );
    assert_run(&module, &["%3 = OpString \"%d\""]);
}

#[test]
fn compacting_renumbers_ids_and_nothing_else() {
    let mut sparse =
        module("OpDecorate %900 SpecId 900\n%70 = OpTypeInt 32 0\n%900 = OpSpecConstant %70 70");
    sparse.set_module_name(Some("kept"));
    let (dense, map) = sparse.compact_ids().unwrap();
    assert_eq!(
        lines(&dense),
        [
            "OpDecorate %1 SpecId 900",
            "%2 = OpTypeInt 32 0",
            "%1 = OpSpecConstant %2 70"
        ]
    );
    assert_eq!(
        (dense.header().bound(), dense.module_name()),
        (3, Some("kept"))
    );
    assert_eq!(
        [900, 70, 5].map(|old| map.get(id(old))),
        [Some(id(1)), Some(id(2)), None]
    );
}

#[test]
fn passes_that_need_every_id_refuse_opaque_words() {
    let mut opaque = module(&SHADER.replace("%4 = OpTypeVoid", "!0x0002ea60 !2\n%4 = OpTypeVoid"));
    assert!(
        opaque
            .canonicalize()
            .unwrap_err()
            .to_string()
            .contains("must understand every id")
    );
    opaque.strip_debug();
    assert_run(
        &opaque,
        &["%2 = OpString \"a.frag\"", "OpDecorate %23 NoContraction"],
    );
    assert!(opaque.compact_ids().is_err());
}

/// Reading the survivor's names again for each duplicate would take minutes.
#[test]
fn a_constant_with_many_names_takes_in_many_duplicates() {
    let constants: String = (0..50_000)
        .map(|at| format!("%c{at} = OpConstant %u32 7\n"))
        .collect();
    let source = format!(
        "{}%u32 = OpTypeInt 32 0\n{constants}",
        "OpName %c0 \"x\"\n".repeat(50_000)
    );
    let mut module = module(&source);
    module.canonicalize().unwrap();
    assert_eq!(module.ops_of::<spirv_ops::op::Constant>().count(), 1);
    assert_eq!(module.ops_of::<spirv_ops::op::Name>().count(), 50_000);
}
