//! Extracts, inserts and constructs of structs, arrays and matrices.

use super::{super::values, Folded, is_short_vector, source, undefined, vectors};
use crate::{
    Id, Module, OpRef, Type, Value,
    analysis::{Class, Element, Literal, Ty},
    ir::NewOp,
    match_op, op,
    spec::Opcode,
};
use alloc::{vec, vec::Vec};

/// How many ops one fold looks through, and how many parts it gathers. More would be quadratic.
pub(super) const MAX_STEPS: usize = 64;

pub(super) fn fold(op: OpRef) -> Option<Folded> {
    let module = op.module();
    match_op!(op {
        it: op::CompositeExtract => extract(it),
        it: op::CompositeInsert => vectors::rebuild(op).or_else(|| insert(it)),
        it: op::CompositeConstruct => vectors::rebuild(op).or_else(|| construct(it)),
        _it: op::VectorShuffle => vectors::rebuild(op),
        it: op::VectorExtractDynamic => {
            let count = Ty::of(module, it.vector()).count();
            let index = values::index_below(module, it.index(), count)?;
            Some(new_extract(it.result_type(), it.vector(), &[index]))
        },
        it: op::VectorInsertDynamic => {
            let count = Ty::of(module, it.vector()).count();
            let index = values::index_below(module, it.index(), count)?;
            Some(new_insert(it.result_type(), it.component(), it.vector(), &[index]))
        },
        it: op::CopyLogical => {
            let inner = source(module, it.operand())?.cast::<op::CopyLogical>()?;
            Some(Folded::Same(inner.operand()))
        },
        _ => None,
    })
}

fn new_extract(ty: Type, whole: Value, path: &[u32]) -> Folded {
    let new = NewOp::new(Opcode::CompositeExtract).typed(ty);
    Folded::Op(new.operand((whole, path)))
}

fn new_insert(ty: Type, part: Value, whole: Value, path: &[u32]) -> Folded {
    let new = NewOp::new(Opcode::CompositeInsert).typed(ty);
    Folded::Op(new.operand((part, whole)).operand(path))
}

/// The indexes of an `OpCompositeExtract` or an `OpCompositeInsert`.
pub(super) fn path_of<'m>(op: OpRef<'m>) -> &'m [u32] {
    let is_insert = op.opcode() == Opcode::CompositeInsert;
    &op.words()[4 + usize::from(is_insert)..]
}

/// One operand of an op that lists the parts of a composite, each by itself.
pub(super) fn listed_part(op: OpRef, index: u32) -> Option<Value> {
    let (Opcode::CompositeConstruct | Opcode::ConstantComposite | Opcode::SpecConstantComposite) =
        op.opcode()
    else {
        return None;
    };
    let module = op.module();
    let parts = &op.words()[3..];
    let is_complete = Ty::new(module, op.result_type()?).count()? as usize == parts.len();
    let part = parts.get(index as usize).filter(|_| is_complete)?;
    module.value(Id::new(*part))
}

/// Follows a part back to where it was put in.
fn extract(op: op::CompositeExtract) -> Option<Folded> {
    let module = op.module();
    let ty = Ty::new(module, op.result_type());
    let mut whole = op.composite();
    let mut path = path_of(*op);
    for _ in 0..MAX_STEPS {
        let Some((&first, rest)) = path.split_first() else {
            return Some(Folded::Same(whole));
        };
        let maker = source(module, whole);
        match maker.map(|it| it.opcode()) {
            Some(Opcode::Undef) => return Some(undefined(ty.id())),
            Some(Opcode::ConstantNull) => return Some(zero(module, ty.id())),
            _ => {}
        }
        let step = maker.and_then(|maker| {
            match_op!(maker {
                insert: op::CompositeInsert => match path.strip_prefix(path_of(maker)) {
                    Some(inside) => Some((insert.object(), inside)),
                    None => (!path_of(maker).starts_with(path)).then(|| (insert.composite(), path)),
                },
                // Only structs and arrays have other types in such a copy.
                copy: op::CopyLogical => {
                    (!ty.is(Class::STRUCT | Class::ARRAYS)).then(|| (copy.operand(), path))
                },
                _ => Some((listed_part(maker, first)?, rest)),
            })
        });
        if let Some(next) = step {
            (whole, path) = next;
            continue;
        }
        if is_short_vector(Ty::of(module, whole)) {
            let lane = vectors::lane(module, whole, first)?;
            return match (lane.scalar, lane.origin) {
                (Some(scalar), _) => Some(Folded::Same(scalar)),
                (None, Some(origin)) if origin == (op.composite(), first) => None,
                (None, Some((vector, index))) => Some(new_extract(ty.id(), vector, &[index])),
                (None, None) => Some(undefined(ty.id())),
            };
        }
        return (whole != op.composite()).then(|| new_extract(ty.id(), whole, path));
    }
    None
}

fn zero(module: &Module, ty: Type) -> Folded {
    match Literal::splat(module, ty, Element::Zero) {
        Some(literal) => Folded::Literal(literal.bits().collect()),
        None => Folded::Global(NewOp::new(Opcode::ConstantNull).typed(ty)),
    }
}

fn insert(op: op::CompositeInsert) -> Option<Folded> {
    let module = op.module();
    let path = path_of(*op);
    if extracted_from(module, op.object(), path) == Some(op.composite()) {
        return Some(Folded::Same(op.composite()));
    }
    if let Some(parts) = all_parts(op) {
        let new = NewOp::new(Opcode::CompositeConstruct).typed(op.result_type());
        return Some(Folded::Op(new.operands(parts)));
    }
    let earlier = source(module, op.composite())?.cast::<op::CompositeInsert>()?;
    let is_overwritten = path_of(*earlier).starts_with(path);
    is_overwritten.then(|| new_insert(op.result_type(), op.object(), earlier.composite(), path))
}

/// The parts of an insert's result, if it and the ops before it name them all.
fn all_parts(last: op::CompositeInsert) -> Option<Vec<Value>> {
    let module = last.module();
    let ty = Ty::new(module, last.result_type());
    let count = ty.count().filter(|&it| it as usize <= MAX_STEPS)?;
    let mut parts = vec![None; count as usize];
    let mut maker = Some(*last).filter(|_| !ty.is_vector());
    for _ in 0..MAX_STEPS {
        let Some(insert) = maker?.cast::<op::CompositeInsert>() else {
            let known = |(index, part): (u32, Option<Value>)| part.or(listed_part(maker?, index));
            return (0..).zip(parts).map(known).collect();
        };
        let (&index, deeper) = path_of(*insert).split_first()?;
        let part = parts.get_mut(index as usize)?;
        *part = Some(part.or(deeper.is_empty().then(|| insert.object()))?);
        if !parts.contains(&None) {
            return parts.into_iter().collect();
        }
        maker = source(module, insert.composite());
    }
    None
}

/// The composite that a value was extracted from by this path.
fn extracted_from(module: &Module, part: Value, path: &[u32]) -> Option<Value> {
    let extract = source(module, part)?.cast::<op::CompositeExtract>()?;
    (path_of(*extract) == path).then(|| extract.composite())
}

fn construct(op: op::CompositeConstruct) -> Option<Folded> {
    let module = op.module();
    let first = listed_part(*op, 0)?;
    let is_constant = |part| module.op(part).is_ok_and(values::is_plain_constant);
    if op.constituents().all(is_constant) {
        let new = NewOp::new(Opcode::ConstantComposite).typed(op.result_type());
        return Some(Folded::Global(new.operands(op.constituents())));
    }
    // It may only put together what was taken apart.
    let extract = source(module, first)?.cast::<op::CompositeExtract>()?;
    let whole = extract.composite();
    let (_, outer) = path_of(*extract).split_last()?;
    let is_in_place = |(index, part): (u32, Value)| {
        extracted_from(module, part, &[outer, &[index]].concat()) == Some(whole)
    };
    let step = |ty: Ty<'_>, &index| Some(Ty::new(module, ty.constituent(Some(index))?.id()));
    let ty = outer.iter().try_fold(Ty::of(module, whole), step)?;
    let is_same = ty.id() == op.result_type() && (0..).zip(op.constituents()).all(is_in_place);
    is_same.then(|| match outer {
        [] => Folded::Same(whole),
        _ => new_extract(ty.id(), whole, outer),
    })
}
