//! Exact algebraic identities, and ops that do nothing.

use super::{Folded, source};
use crate::{
    Id, Module, OpRef, Type, Value,
    analysis::{Algebra, Chain, Class, Element, FloatControls, Literal, Ty},
    ir::NewOp,
    match_op, op,
    spec::Opcode,
};
use alloc::vec::Vec;

/// The most indexes that joining two chains may give. More would be quadratic.
const MAX_INDEXES: usize = 16;

pub(super) fn fold(op: OpRef, controls: FloatControls) -> Option<Folded> {
    match_op!(op {
        copy: op::CopyObject => Some(Folded::Same(copy.operand())),
        cast: op::Bitcast => bitcast(cast),
        choice: op::Select => select(choice),
        _ => match Chain::of(op) {
            Some(chain) => access_chain(chain),
            None => by_laws(op, controls),
        },
    })
}

fn by_laws(op: OpRef, controls: FloatControls) -> Option<Folded> {
    let module = op.module();
    let algebra = Algebra::of(op);
    let has_laws = algebra.is_involution || algebra.neutral.or(algebra.with_itself).is_some();
    if !has_laws {
        return None;
    }
    let ty = op.result_type()?;
    let folded = match (operand(op, 0)?, operand(op, 1)) {
        (only, None) => {
            let inner = source(module, only).filter(|it| it.opcode() == op.opcode());
            Folded::Same(operand(inner.filter(|_| algebra.is_involution)?, 0)?)
        }
        (left, Some(right)) => {
            let swapped = || with_second(module, ty, algebra, right, left);
            let swapped = || algebra.is_commutative.then(swapped)?;
            with_second(module, ty, algebra, left, right).or_else(swapped)?
        }
    };
    let ty = Ty::new(module, ty);
    let is_unusual = ty.component().is_float() && !(controls.is_empty() && ty.is_ieee());
    match folded {
        _ if is_unusual => None,
        // Integer ops may change the signedness.
        Folded::Same(value) if ty.is(Class::INTS) => Some(as_type(module, value, ty)),
        _ => Some(folded),
    }
}

/// An operand of an op that has laws, and so only values.
fn operand(op: OpRef, at: usize) -> Option<Value> {
    let first = if op.opcode() == Opcode::ExtInst { 5 } else { 3 };
    op.module().value(Id::new(*op.words().get(first + at)?))
}

/// What follows from the second operand of an op with these laws.
fn with_second(
    module: &Module,
    ty: Type,
    algebra: Algebra,
    first: Value,
    second: Value,
) -> Option<Folded> {
    let constant = |element: Element| {
        let literal = Literal::splat(module, ty, element)?;
        Some(Folded::Literal(literal.bits().collect()))
    };
    if first == second {
        return match algebra.is_idempotent {
            true => Some(Folded::Same(first)),
            false => constant(algebra.with_itself?),
        };
    }
    let literal = Literal::of(module, second)?;
    match algebra.neutral.is_some_and(|it| literal.is(it)) {
        true => Some(Folded::Same(first)),
        false => constant(algebra.absorbing.filter(|&it| literal.is(it))?),
    }
}

fn as_type(module: &Module, value: Value, ty: Ty) -> Folded {
    match module.type_of(value) == Some(ty.id()) {
        true => Folded::Same(value),
        false => Folded::Op(NewOp::new(Opcode::Bitcast).typed(ty.id()).operand(value)),
    }
}

fn bitcast(cast: op::Bitcast) -> Option<Folded> {
    let module = cast.module();
    if module.type_of(cast.operand()) == Some(cast.result_type()) {
        return Some(Folded::Same(cast.operand()));
    }
    let inner = source(module, cast.operand())?.cast::<op::Bitcast>()?;
    let ty = Ty::new(module, cast.result_type());
    let types = [
        ty,
        Ty::of(module, cast.operand()),
        Ty::of(module, inner.operand()),
    ];
    let is_number = |ty: &Ty| ty.is(Class::INTS | Class::FLOATS) && ty.is_ieee();
    (types.iter().all(is_number)).then(|| as_type(module, inner.operand(), ty))
}

fn select(select: op::Select) -> Option<Folded> {
    let is = |value, element| Literal::of(select.module(), value).is_some_and(|it| it.is(element));
    let (condition, yes, no) = (select.condition(), select.object_1(), select.object_2());
    if yes == no || is(condition, Element::AllBits) {
        return Some(Folded::Same(yes));
    }
    if is(condition, Element::Zero) {
        return Some(Folded::Same(no));
    }
    let new = |opcode| NewOp::new(opcode).typed(select.result_type());
    if let Some(positive) = negated(select.module(), condition) {
        let operands = [positive, no, yes];
        return Some(Folded::Op(new(Opcode::Select).operands(operands)));
    }
    let is_logical = select.module().type_of(condition) == Some(select.result_type());
    (is_logical && is(yes, Element::AllBits) && is(no, Element::Zero))
        .then_some(Folded::Same(condition))
}

/// A branch on a negation, as one on its operand.
pub(super) fn without_negation(terminator: OpRef) -> Option<NewOp> {
    let branch = terminator.cast::<op::BranchConditional>()?;
    let positive = negated(branch.module(), branch.condition())?;
    let weights: Vec<u32> = branch.branch_weights().collect();
    let new = NewOp::new(Opcode::BranchConditional).operand(positive);
    let new = new.operand((branch.false_label(), branch.true_label()));
    Some(new.operands(weights.into_iter().rev()))
}

fn negated(module: &Module, condition: Value) -> Option<Value> {
    Some(
        source(module, condition)?
            .cast::<op::LogicalNot>()?
            .operand(),
    )
}

/// A chain without indexes is its base, and one on another chain can start where that does.
fn access_chain(chain: Chain) -> Option<Folded> {
    let is_simple = |it: &Chain| it.base_type.is_none() && it.element.is_none();
    if !is_simple(&chain) {
        return None;
    }
    if chain.indexes.is_empty() {
        return Some(Folded::Same(chain.base));
    }
    let module = chain.op.module();
    let inner = Chain::of(source(module, chain.base)?).filter(is_simple)?;
    let opcode = match inner.op.opcode() == chain.op.opcode() {
        true => chain.op.opcode(),
        false => Opcode::AccessChain,
    };
    let indexes = inner.indexes.chain(chain.indexes);
    let is_short = indexes.clone().nth(MAX_INDEXES).is_none();
    let new = NewOp::new(opcode).typed(chain.op.result_type()?);
    is_short.then(|| Folded::Op(new.operand(inner.base).operands(indexes)))
}
