//! Specialization. The random programs cover folding in nested constructs.

use super::{after, count, refusal, shader};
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
        it.specialize(&options(Some(3), FoldBranches::None))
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
        let module = after(&module(), |it| it.specialize(&options(value, folding)));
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
