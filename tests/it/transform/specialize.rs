//! Specialization. The random programs cover folding in nested constructs.

use super::{after, count, refusal, shader, specialize};
use crate::modules::{id, lines};
use spirv_ops::{
    Module,
    analysis::Specialization,
    passes::{FoldBranches, SpecializeOptions},
    spec::Opcode,
};

fn module() -> Module {
    shader(
        "OpDecorate %100 SpecId 7",
        "%100 = OpSpecConstant %uint 2
        %101 = OpSpecConstantOp %uint IMul %100 %100
        %pair = OpTypeVector %uint 2
        %102 = OpSpecConstantComposite %pair %100 %101
        %103 = OpSpecConstantOp %pair IAdd %102 %102
        %array = OpTypeArray %uint %101
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %is_small = OpULessThan %bool %101 %100
        OpSelectionMerge %merge None
        OpBranchConditional %is_small %then %merge
        %then = OpLabel
        %p = OpAccessChain %slot %out %zero
        OpStore %p %one
        OpBranch %merge
        %merge = OpLabel
        OpReturn
        OpFunctionEnd",
    )
}

fn options(value: Option<u32>, fold_branches: FoldBranches) -> SpecializeOptions {
    SpecializeOptions {
        values: value
            .into_iter()
            .fold(Specialization::new(), |all, it| all.with(7, it)),
        fold_branches,
        ..Default::default()
    }
}

#[test]
fn constants_and_operations_become_plain() {
    let module = after(&module(), |it| {
        specialize(it, &options(Some(3), FoldBranches::None))
    });
    assert!(!lines(&module).concat().contains("Spec"));
    let number = |value| module.constant(value).unwrap().to_int::<u32>().unwrap();
    assert_eq!(number(module.value(id(101)).unwrap()), 9);
    let sum = module
        .view::<spirv_ops::op::ConstantComposite>(id(103))
        .unwrap();
    assert_eq!(sum.constituents().map(number).collect::<Vec<_>>(), [6, 18]);
}

#[test]
fn the_options_say_which_branches_fold() {
    let stores = |value, folding| {
        let module = after(&module(), |it| specialize(it, &options(value, folding)));
        count(&module, Opcode::Store)
    };
    assert_eq!(stores(Some(3), FoldBranches::Given), 0);
    assert_eq!(stores(None, FoldBranches::Given), 1);
    assert_eq!(stores(None, FoldBranches::All), 0);
    assert_eq!(stores(Some(3), FoldBranches::None), 1);
}

#[test]
fn values_that_do_not_fit_are_refused() {
    let mut options = options(Some(0), FoldBranches::Given);
    let message = refusal(&module(), |it| it.specialize(&options));
    assert!(
        message.starts_with("the result would not be valid"),
        "{message}"
    );
    options.values = Specialization::new().with(7, 1.5_f32);
    assert!(refusal(&module(), |it| it.specialize(&options)).contains("spec id 7"));
}

/// `count` specialization constants, each the operation on the one before, on a table of `count`.
fn chain_on_a_table(count: usize, operation: impl Fn(&str) -> String) -> Module {
    let mut text = format!(
        "%length = OpConstant %uint {count}
        %table = OpTypeArray %uint %length
        %flag = OpSpecConstantTrue %bool
        %step0 = OpConstantComposite %table {}\n",
        "%zero ".repeat(count)
    );
    for step in 0..count {
        let operation = operation(&format!("%step{step}"));
        text += &format!("%step{} = OpSpecConstantOp %table {operation}\n", step + 1);
    }
    text += "%main = OpFunction %void None %fn\n%entry = OpLabel\nOpReturn\nOpFunctionEnd";
    shader("", &text)
}

#[test]
fn large_constants_are_shared_or_refused() {
    let selections = chain_on_a_table(600, |last| format!("Select %flag {last} {last}"));
    let frozen = after(&selections, |it| it.specialize(&Default::default()));
    assert_eq!(count(&frozen, Opcode::SpecConstantOp), 0);
    assert_eq!(count(&frozen, Opcode::ConstantComposite), 1);

    let inserts = chain_on_a_table(600, |last| format!("CompositeInsert %one {last} 0"));
    let message = refusal(&inserts, |it| it.specialize(&Default::default()));
    assert!(message.contains("above the limit"), "{message}");
}

#[test]
fn an_id_and_a_name_must_not_disagree() {
    let mut module = module();
    module.set_name(id(100), "SIZE").unwrap();
    let mut options = options(Some(3), FoldBranches::Given);
    options.values = options.values.with_name("SIZE", 4_u32);
    assert!(refusal(&module, |it| it.specialize(&options)).contains("two values"));
}
