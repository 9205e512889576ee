//! Edits change the words that they must, and refuse what would break the module.

use crate::modules::{SHADER, assert_changes, assert_run, id, module};
use spirv_ops::{
    Error, Module, Op, Type, Value,
    diagnostic::Cause,
    ir::{Location, NewOp},
    op,
    spec::*,
};

fn value(module: &Module, number: u32) -> Value {
    module.value(id(number)).unwrap()
}

fn first(module: &Module, opcode: Opcode) -> Op {
    module
        .ops()
        .find(|op| op.opcode() == opcode)
        .unwrap()
        .handle()
}

#[track_caller]
fn edited<T>(
    edit: impl FnOnce(&mut Module) -> Result<T, Error>,
    removed: &[&str],
    added: &[&str],
) -> Module {
    let mut after = module(SHADER);
    edit(&mut after).unwrap_or_else(|error| panic!("{error}"));
    assert_changes(&module(SHADER), &after, removed, added);
    after
}

#[track_caller]
fn refused_in<T>(text: &str, edit: impl FnOnce(&mut Module) -> Result<T, Error>, expected: &str) {
    let mut after = module(text);
    let error = edit(&mut after).err().expect("the edit is refused");
    assert!(error.to_string().contains(expected), "{error}");
    assert_eq!(after.serialize(), module(text).serialize());
}

#[track_caller]
fn refused<T>(edit: impl FnOnce(&mut Module) -> Result<T, Error>, expected: &str) {
    refused_in(SHADER, edit, expected);
}

#[test]
fn erasing_takes_names_and_decorations_along() {
    let gone = [
        "OpMemberName %15 1 \"second\"",
        "OpMemberDecorate %15 0 Offset 0",
        "OpMemberDecorate %15 1 Offset 16",
        "OpMemberDecorate %15 1 RowMajor",
        "OpMemberDecorate %15 1 MatrixStride 16",
        "%15 = OpTypeStruct %6 %17",
    ];
    edited(|m| m.erase(id(15)), &gone, &[]);
    refused(|m| m.erase(id(23)), "%23 is still used by OpFOrdLessThan");
    refused(|m| m.erase(id(25)), "still used");
    refused(|m| m.erase(first(m, Opcode::FunctionEnd)), "whole function");
}

#[test]
fn a_function_is_erased_whole_and_its_handles_go_stale() {
    let mut module = module(SHADER);
    let store = first(&module, Opcode::Store);
    module.erase(first(&module, Opcode::EntryPoint)).unwrap();
    module.erase(first(&module, Opcode::ExecutionMode)).unwrap();
    module.erase(id(20)).unwrap();
    module.erase(id(12)).unwrap();
    assert_run(
        &module,
        &["%3 = OpDecorationGroup", "OpGroupDecorate %3 %13"],
    );
    assert_eq!((module.functions().count(), module.name(id(23))), (0, None));
    let fresh = module.build(|b| b.scalar(9u32)).unwrap();
    assert!(fresh.id().get() > 28);
    assert_eq!(module.op(store).unwrap_err().cause(), &Cause::Erased);
    assert_eq!(module.erase(store).unwrap_err().cause(), &Cause::Erased);
}

#[test]
fn operands_are_set_by_name() {
    edited(
        |m| m.set_operand(id(23), op::FSub::OPERAND_2, value(m, 11)),
        &["%23 = OpFSub %6 %22 %10"],
        &["%23 = OpFSub %6 %22 %11"],
    );
    edited(
        |m| m.set_operand(id(26), op::gl::Sqrt::X, value(m, 22)),
        &["%26 = OpExtInst %6 %1 Sqrt %23"],
        &["%26 = OpExtInst %6 %1 Sqrt %22"],
    );
    let aligned = Some(MemoryAccess::Aligned(4));
    edited(
        |m| m.set_operand(id(22), op::Load::MEMORY_ACCESS, aligned),
        &["%22 = OpLoad %6 %12"],
        &["%22 = OpLoad %6 %12 Aligned 4"],
    );
    let rename =
        |m: &mut Module| m.rename_entry_point(first(m, Opcode::EntryPoint), "a longer name");
    edited(
        rename,
        &["OpEntryPoint Fragment %20 \"main\" %12 %13"],
        &["OpEntryPoint Fragment %20 \"a longer name\" %12 %13"],
    );
    edited(
        |m| m.set_spec_constant(value(m, 14), 4.0),
        &["%14 = OpSpecConstant %6 0.5"],
        &["%14 = OpSpecConstant %6 4"],
    );
}

#[test]
fn operands_that_would_corrupt_are_refused() {
    refused(
        |m| m.set_operand(id(23), op::Load::POINTER, value(m, 11)),
        "one of OpLoad",
    );
    refused(
        |m| m.set_operand(id(6), op::TypeFloat::WIDTH, 64),
        "laid out by",
    );
    refused(
        |m| m.set_operand(id(10), op::Constant::VALUE, [1, 2]),
        "trailing words",
    );
    refused(
        |m| m.set_result_type(id(10), m.ty(id(7)).unwrap()),
        "not an integer or float type",
    );
    refused(
        |m| m.rename_entry_point(first(m, Opcode::EntryPoint), "a\0b"),
        "NUL",
    );
    refused(|m| m.set_name(id(20), &*"x".repeat(300_000)), "65,535");
    refused(
        |m| m.set_spec_constant(value(m, 14), true),
        "that can hold Bool(true)",
    );
    refused(
        |m| m.set_spec_constant(value(m, 10), 1.0),
        "not a specialization constant",
    );
    refused(|m| m.decorate(id(99), Decoration::Flat), "%99");
    refused(
        |m| m.decorate_member(m.ty(id(15)).unwrap(), 2, Decoration::Flat),
        "no member 2",
    );
    let copy = "%1 = OpTypeBool\n%2 = OpUndef %1\nOpCopyMemory %2 %2";
    let second = |m: &mut Module| {
        m.set_operand(
            first(m, Opcode::CopyMemory),
            op::CopyMemory::SOURCE_MEMORY_ACCESS,
            Some(MemoryAccess::Volatile),
        )
    };
    refused_in(copy, second, "an optional operand before");
}

#[test]
fn a_global_is_moved_ahead_of_its_new_user() {
    let mut module = module(
        "%1 = OpTypeInt 32 0\n%2 = OpConstant %1 2\n%3 = OpTypeArray %1 %2\n%4 = OpTypeBool",
    );
    let length = module.build(|b| b.scalar(5i32)).unwrap();
    module
        .set_operand(id(3), op::TypeArray::LENGTH, length)
        .unwrap();
    assert_run(
        &module,
        &[
            "%5 = OpTypeInt 32 1",
            "%6 = OpConstant %5 5",
            "%3 = OpTypeArray %1 %6",
            "%4 = OpTypeBool",
        ],
    );
}

#[test]
fn all_uses_are_replaced_by_a_value_of_the_same_type() {
    let old = [
        "%24 = OpFOrdLessThan %7 %23 %14",
        "%26 = OpExtInst %6 %1 Sqrt %23",
    ];
    let new = [
        "%24 = OpFOrdLessThan %7 %22 %14",
        "%26 = OpExtInst %6 %1 Sqrt %22",
    ];
    edited(
        |m| m.replace_all_uses(value(m, 23), value(m, 22)),
        &old,
        &new,
    );
    // The new value may be made from the old one.
    edited(|m| m.replace_all_uses(value(m, 22), value(m, 23)), &[], &[]);
    refused(
        |m| m.replace_all_uses(value(m, 23), value(m, 24)),
        "types differ",
    );
}

#[test]
fn a_group_member_is_changed_alone() {
    let grouped = ["OpGroupDecorate %3 %12 %13"];
    let left = "OpGroupDecorate %3 %12";
    edited(
        |m| m.decorate(id(13), Decoration::Location(5)),
        &grouped,
        &[
            left,
            "OpDecorate %13 RelaxedPrecision",
            "OpDecorate %13 Location 5",
        ],
    );
    edited(
        |m| Ok(m.remove_decoration(id(13), DecorationKind::RelaxedPrecision)),
        &grouped,
        &[left, "OpDecorate %13 Location 0"],
    );
    edited(|m| m.decorate(id(13), Decoration::Location(0)), &[], &[]);
    let whole = edited(
        |m| m.decorate(id(3), Decoration::Flat),
        &[],
        &["OpDecorate %3 Flat"],
    );
    assert_run(&whole, &["OpDecorate %3 Flat", "%3 = OpDecorationGroup"]);
}

#[test]
fn names_and_decorations_are_set_in_place_or_in_their_section() {
    edited(
        |m| m.decorate(id(14), Decoration::SpecId(9)),
        &["OpDecorate %14 SpecId 3"],
        &["OpDecorate %14 SpecId 9"],
    );
    edited(
        |m| m.set_name(id(23), None),
        &["OpName %23 \"difference\""],
        &[],
    );
    let named = edited(
        |m| m.set_name(id(12), "input"),
        &[],
        &["OpName %12 \"input\""],
    );
    assert_run(
        &named,
        &["OpName %12 \"input\"", "OpDecorate %23 NoContraction"],
    );
    let text = "OpDecorateString %12 UserSemantic \"A\"";
    assert_run(
        &edited(
            |m| m.decorate(id(12), Decoration::UserSemantic("A")),
            &[],
            &[text],
        ),
        &[text, "%4 = OpTypeVoid"],
    );
    let row_major = |m: &mut Module| {
        Ok(m.remove_member_decoration(m.ty(id(15)).unwrap(), 1, DecorationKind::RowMajor))
    };
    edited(row_major, &["OpMemberDecorate %15 1 RowMajor"], &[]);
}

#[test]
fn a_location_is_set_for_one_op() {
    let mut module = module(SHADER);
    module
        .set_location(id(23), Some(Location::new("b.frag", 1, 2)))
        .unwrap();
    module
        .set_location(first(&module, Opcode::BranchConditional), None)
        .unwrap();
    let run = [
        "OpLine %29 1 2",
        "%23 = OpFSub %6 %22 %10",
        "OpLine %2 7 3",
        "%24 = OpFOrdLessThan %7 %23 %14",
        "OpNoLine",
        "OpSelectionMerge %27 None",
    ];
    assert_run(&module, &run);
}

#[test]
fn ops_move_to_where_they_can_stand() {
    let mut module = module(SHADER);
    module.move_after(id(26), id(23)).unwrap();
    assert_eq!(
        module.op(id(26)).unwrap().parent_block().unwrap().id().id(),
        id(21)
    );
    module.move_after(id(25), id(27)).unwrap();
    assert_run(
        &module,
        &["OpReturn", "%25 = OpLabel", "OpBranch %27", "OpFunctionEnd"],
    );
    refused(|m| m.move_before(id(10), id(22)), "cannot stand");
    refused(|m| m.move_before(id(22), id(10)), "cannot stand");
    refused(|m| m.move_before(id(22), id(25)), "cannot stand");
    refused(|m| m.move_before(id(25), id(23)), "cannot stand");
    refused(
        |m| m.move_before(first(m, Opcode::Return), id(23)),
        "cannot stand",
    );
}

#[test]
fn a_replacement_takes_names_decorations_and_location() {
    let mut module = module(SHADER);
    let left = value(&module, 22);
    let right = value(&module, 10);
    let replace = module.replace_with(id(23), |b| {
        let negated = b.f_negate(right);
        b.f_add(left, negated)
    });
    assert_run(
        &module,
        &[
            "OpLine %2 7 3",
            "%29 = OpFNegate %6 %10",
            "%30 = OpFAdd %6 %22 %29",
            "%24 = OpFOrdLessThan %7 %30 %14",
        ],
    );
    let sum = replace.unwrap();
    assert_eq!(module.name(sum).unwrap(), "difference");
    assert!(module.decorations(sum).eq([Decoration::NoContraction]));
}

#[test]
fn a_value_that_existed_takes_no_decorations() {
    let mut module = module(SHADER);
    let load = value(&module, 22);
    module.replace_with(id(23), |_| load).unwrap();
    assert_eq!(
        (module.name(load), module.decorations(load).count()),
        (None, 0)
    );
    assert_run(&module, &["%24 = OpFOrdLessThan %7 %22 %14"]);
}

#[test]
fn phis_branches_and_constants_can_be_replaced() {
    let mut module = module(SHADER);
    let one = value(&module, 10);
    let merge = module.block(id(27)).unwrap().id();
    let condition = value(&module, 24);
    let then = module.block(id(25)).unwrap().id();
    module
        .replace_with(first(&module, Opcode::BranchConditional), |b| {
            let inverse = b.logical_not(condition);
            b.branch_conditional(inverse, merge, then, &[]);
        })
        .unwrap();
    assert_run(
        &module,
        &[
            "%29 = OpLogicalNot %7 %24",
            "OpSelectionMerge %27 None",
            "OpBranchConditional %29 %27 %25",
        ],
    );
    module.replace_with(id(28), |b| b.f_negate(one)).unwrap();
    assert_run(
        &module,
        &["%27 = OpLabel", "%30 = OpFNegate %6 %10", "OpStore %13 %30"],
    );
    let frozen = module.replace_with(id(14), |b| b.scalar(0.25f32)).unwrap();
    assert_eq!(module.decorations(frozen).count(), 0);
    assert_eq!(module.replace_with(one, |b| b.scalar(1.0f32)), Ok(one));
    assert_run(&module, &["%10 = OpConstant %6 1"]);
}

#[test]
fn a_selection_merge_goes_with_its_last_choice() {
    let merge = module(SHADER).block(id(27)).unwrap().id();
    let skip =
        |m: &mut Module| m.replace_with(first(m, Opcode::BranchConditional), |b| b.branch(merge));
    let mut after = module(SHADER);
    skip(&mut after).unwrap();
    assert_run(
        &after,
        &[
            "%24 = OpFOrdLessThan %7 %23 %14",
            "OpBranch %27",
            "%25 = OpLabel",
        ],
    );
}

#[test]
fn control_flow_in_a_replacement_splits_the_block() {
    let mut module = module(SHADER);
    let load = value(&module, 22);
    let one = value(&module, 10);
    let chosen = module.replace_with(id(23), |b| {
        let is_small = b.f_ord_less_than(load, one);
        b.if_else(is_small, |_| one, |b| b.f_negate(load))
    });
    let chosen = module.op(chosen.unwrap()).unwrap();
    let phi = module.op(id(28)).unwrap().cast::<op::Phi>().unwrap();
    assert_eq!(
        phi.incoming().next().unwrap().1,
        chosen.parent_block().unwrap().id()
    );
    assert_eq!(
        module.op(id(24)).unwrap().location(),
        Some(Location::new("a.frag", 7, 3))
    );
    module.verify().unwrap();
}

#[test]
fn a_failed_replacement_changes_nothing() {
    refused(
        |m| m.replace_with(id(23), |b| b.scalar(1u8)),
        "types differ",
    );
    refused(|m| m.replace_with(id(23), |_| ()), "still used");
    let old = value(&module(SHADER), 23);
    refused(
        |m| m.replace_with(old, |b| b.f_negate(old)),
        "still used by OpFNegate",
    );
    refused(
        |m| m.insert_before(id(23), |b| b.return_()),
        "goes on after this terminator",
    );
    refused(|m| m.build(|b| b.f_negate(old)), "no insertion point");
    refused(
        |m| {
            m.insert_after(old, |b| {
                b.memory_model(AddressingModel::Physical32, MemoryModel::OpenCL);
                b.name(old, "\0");
            })
        },
        "NUL",
    );
}

#[test]
fn what_an_opaque_word_may_use_is_left_alone() {
    let text =
        "%1 = OpTypeInt 32 0\n%2 = OpConstant %1 1\n%3 = OpConstant %1 2\n!0x0003ea60 !2 !40";
    refused_in(text, |m| m.erase(id(2)), "an unknown op");
    refused_in(
        text,
        |m| m.replace_all_uses(id(2), id(3)),
        "must understand every id",
    );
    let mut words = crate::modules::words(text);
    words[3] = 41;
    assert_eq!(
        spirv_ops::deserialize_words(&words)
            .unwrap()
            .build(|b| b.type_bool())
            .unwrap()
            .id(),
        id(41)
    );
}

#[test]
fn the_module_and_the_builder_agree_on_what_adds_up() {
    let semantics = ["A", "B", "A"].map(Decoration::UserSemantic);
    let given = [&semantics[..], &[7, 8].map(Decoration::Location)].concat();
    let (mut edited, mut built) = (module(SHADER), module(SHADER));
    for decoration in given {
        edited.decorate(id(12), decoration.clone()).unwrap();
        built.build(|b| b.decorate(id(12), decoration)).unwrap();
    }
    assert_eq!(edited.serialize(), built.serialize());
    let of_kind = |kind| {
        edited
            .decorations(id(12))
            .filter(move |it| it.kind() == kind)
    };
    assert!(of_kind(DecorationKind::UserSemantic).eq(semantics[..2].to_vec()));
    assert!(of_kind(DecorationKind::Location).eq([Decoration::Location(8)]));
}

#[test]
fn erasing_a_variable_takes_it_off_the_entry_points() {
    let gone = [
        "OpEntryPoint Fragment %20 \"main\" %12 %13",
        "OpGroupDecorate %3 %12 %13",
        "%13 = OpVariable %9 Output",
        "OpStore %13 %28",
    ];
    let added = [
        "OpEntryPoint Fragment %20 \"main\" %12",
        "OpGroupDecorate %3 %12",
    ];
    let store = |m: &Module| first(m, Opcode::Store);
    edited(
        |m| m.erase(store(m)).and_then(|()| m.erase(id(13))),
        &gone,
        &added,
    );
    edited(
        |m| m.erase_all([m.op(id(13))?.handle(), store(m)]),
        &gone,
        &added,
    );
    refused(|m| m.erase(id(13)), "%13 is still used by OpStore");
    refused(|m| m.erase(id(20)), "%20 is still used by OpEntryPoint");
}

#[test]
fn a_function_type_follows_its_parameters_and_its_result() {
    let text = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450
        %1 = OpTypeFloat 32\n%2 = OpTypeInt 32 0\n%3 = OpTypeFunction %1 %1\n%4 = OpConstant %2 7
        %10 = OpFunction %1 None %3\n%11 = OpFunctionParameter %1
        %12 = OpLabel\nOpReturnValue %11\nOpFunctionEnd
        %20 = OpFunction %1 None %3\n%21 = OpFunctionParameter %1
        %22 = OpLabel\n%23 = OpFunctionCall %1 %10 %4\nOpReturnValue %21\nOpFunctionEnd";
    type Edit = fn(&mut Module, u32, Type) -> Result<(), Error>;
    let directly: Edit = |module, op, ty| module.set_result_type(id(op), ty);
    let as_a_new_op: Edit =
        |module, op, ty| module.set_op(id(op), NewOp::from(module.op(id(op))?).typed(ty));
    for retype in [directly, as_a_new_op] {
        let mut module = module(text);
        let int = module.ty(id(2)).unwrap();
        retype(&mut module, 11, int).unwrap();
        assert_run(
            &module,
            &["%24 = OpTypeFunction %1 %2", "%10 = OpFunction %1 None %24"],
        );
        retype(&mut module, 10, int).unwrap();
        assert_run(
            &module,
            &["%25 = OpTypeFunction %2 %2", "%10 = OpFunction %2 None %25"],
        );
        assert_eq!(module.type_of(value(&module, 23)), Some(int));
        module.verify().unwrap();
    }
}
