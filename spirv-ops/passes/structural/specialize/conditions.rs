//! Which way the branches on specialization constants go.

use super::{super::error::PassError, FoldBranches, SpecializeOptions};
use crate::{
    Block, Function, Id, Module, OpRef, Value,
    analysis::Constants,
    ir::{IdTable, NewOp, Place},
    match_op, op,
    spec::{DecorationKind, Opcode, Trait},
};
use alloc::{borrow::Cow, vec::Vec};
use hashbrown::HashMap;

/// By function, the one successor that some of its blocks have left.
pub(super) type Decided = Vec<(Function, HashMap<Block, Block>)>;

/// A constant that has the value of an id.
#[derive(Clone, Copy)]
struct Known {
    constant: Value,
    /// Whether it depends on a constant whose branches are to be folded.
    is_specialized: bool,
}

/// Decides the branches whose conditions follow from specialization constants.
///
/// Compilers often compare such a constant inside a function. Those ops are restated as
/// `OpSpecConstantOp`s in a copy of the module, where the one evaluator can work them out.
pub(super) fn decide(module: &Module, options: &SpecializeOptions) -> Result<Decided, PassError> {
    let values = &options.values;
    let counts = |constant: Value| match options.fold_branches {
        FoldBranches::Given => {
            let spec_id = module.decoration(constant, DecorationKind::SpecId);
            spec_id.and_then(|it| values.get(it.spec_id()?)).is_some()
        }
        FoldBranches::All => true,
        FoldBranches::None => false,
    };
    let mut restated = Cow::Borrowed(module);
    let mut known = IdTable::<Option<Known>>::new(module);
    for op in module.ops() {
        let Some(result) = op.result().and_then(|id| module.value(id)) else {
            continue;
        };
        if op.is(Trait::Constant) {
            let mut is_specialized = op.is(Trait::Specialization) && counts(result);
            op.for_each_use(|id| is_specialized |= known[id].is_some_and(|it| it.is_specialized));
            known[result] = Some(Known {
                constant: result,
                is_specialized,
            });
        } else if let Some(operation) = restate(op, &known) {
            let restated = restated.to_mut();
            let operation = restated.insert(Place::End, operation);
            let operation = operation.and_then(|op| restated.view::<op::SpecConstantOp>(op));
            known[result] = operation.ok().map(|op| Known {
                constant: op.result(),
                is_specialized: true,
            });
        }
    }
    let constants = Constants::new(&restated, values).map_err(PassError::Constant)?;
    let bits = |value: Value| {
        let known = known[value].filter(|it| it.is_specialized)?;
        constants.get(known.constant).ok()?.bits()
    };
    let mut decided = Decided::new();
    for function in module.functions() {
        let taken =
            |block: crate::ir::BlockRef| Some((block.id(), taken(block.terminator()?, bits)?));
        let taken: HashMap<Block, Block> = function.blocks().filter_map(taken).collect();
        if !taken.is_empty() {
            decided.push((function.id(), taken));
        }
    }
    Ok(decided)
}

/// The op as an operation on constants, if all its operands are known and one is specialized.
fn restate(op: OpRef, known: &IdTable<Option<Known>>) -> Option<NewOp> {
    let ty = op.result_type()?;
    let mut all_known = true;
    let mut any_specialized = false;
    op.for_each_use(|id| {
        all_known &= id == ty.id() || known[id].is_some();
        any_specialized |= known[id].is_some_and(|it| it.is_specialized);
    });
    if !all_known || !any_specialized || op.has_effects() || op.is(Trait::Variable) {
        return None;
    }
    let constant = |id: Id| known[id].map_or(id, |it| it.constant.id());
    let operation = NewOp::new(Opcode::SpecConstantOp)
        .typed(ty)
        .operand(op.opcode());
    Some(
        op.operands()
            .fold(operation, |new, operand| match operand.id() {
                Some(id) => new.operand(constant(id)),
                None => new.operand(operand.words()),
            }),
    )
}

fn taken(terminator: OpRef, bits: impl Fn(Value) -> Option<u128>) -> Option<Block> {
    match_op!(terminator {
        branch: op::BranchConditional => Some(match bits(branch.condition())? {
            0 => branch.false_label(),
            _ => branch.true_label(),
        }),
        switch: op::Switch => {
            let selector = bits(switch.selector())?;
            let case = switch.targets().find(|&(literal, _)| literal == selector);
            Some(case.map_or(switch.default(), |(_, block)| block))
        },
        _ => None,
    })
}
