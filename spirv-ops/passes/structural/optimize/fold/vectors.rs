//! Shuffles, inserts and constructs of vectors. Each component is traced to where it comes from,
//! and the op becomes the one that takes them all from there.

use super::{
    Folded,
    composites::{MAX_STEPS, path_of},
    is_short_vector, source, undefined,
};
use crate::{
    Module, OpRef, Value,
    analysis::{Literal, Ty},
    ir::NewOp,
    match_op, op,
    spec::Opcode,
};
use alloc::vec::Vec;

/// The component of a shuffle that comes from neither vector.
const UNDEFINED: u32 = u32::MAX;

/// Where a component comes from. One that has neither field is undefined.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Lane {
    /// A value that is this component.
    pub scalar: Option<Value>,
    /// A vector that has it, and the index there.
    pub origin: Option<(Value, u32)>,
}

enum Step {
    Found(Lane),
    Follow(Value, u32),
}

/// Traces one component of a vector.
pub(super) fn lane(module: &Module, mut vector: Value, mut index: u32) -> Option<Lane> {
    for _ in 0..MAX_STEPS {
        match source(module, vector).and_then(|maker| step(maker, index)) {
            Some(Step::Found(lane)) => return Some(lane),
            Some(Step::Follow(next, at)) => (vector, index) = (next, at),
            None => {
                let origin = Some((vector, index));
                let lane = Lane {
                    scalar: None,
                    origin,
                };
                return is_short_vector(Ty::of(module, vector)).then_some(lane);
            }
        }
    }
    None
}

fn step(maker: OpRef, index: u32) -> Option<Step> {
    let module = maker.module();
    match_op!(maker {
        _it: op::Undef => Some(Step::Found(Lane::default())),
        shuffle: op::VectorShuffle => match shuffle.components().nth(index as usize)? {
            UNDEFINED => Some(Step::Found(Lane::default())),
            at => among(module, [shuffle.vector_1(), shuffle.vector_2()], at),
        },
        insert: op::CompositeInsert => match path_of(maker) == [index] {
            true => among(module, [insert.object()], 0),
            false => Some(Step::Follow(insert.composite(), index)),
        },
        construct: op::CompositeConstruct => among(module, construct.constituents(), index),
        constant: op::ConstantComposite => Some(Step::Found(Lane {
            scalar: Some(constant.constituents().nth(index as usize)?),
            origin: Some((constant.result(), index)),
        })),
        _ => None,
    })
}

/// One component of scalars and vectors that are laid end to end.
fn among(module: &Module, pieces: impl IntoIterator<Item = Value>, mut index: u32) -> Option<Step> {
    for piece in pieces {
        let ty = Ty::of(module, piece);
        match index.checked_sub(ty.count()?) {
            Some(later) => index = later,
            None if ty.is_vector() => return Some(Step::Follow(piece, index)),
            None => return Some(Step::Found(scalar_lane(module, piece))),
        }
    }
    None
}

fn scalar_lane(module: &Module, scalar: Value) -> Lane {
    let extract = source(module, scalar).and_then(OpRef::cast::<op::CompositeExtract>);
    let extract = extract.filter(|it| is_short_vector(Ty::of(module, it.composite())));
    Lane {
        scalar: Some(scalar),
        origin: extract.and_then(|it| Some((it.composite(), *path_of(*it).first()?))),
    }
}

/// The simplest form of an op that makes a vector, unless it has that.
pub(super) fn rebuild(op: OpRef) -> Option<Folded> {
    let module = op.module();
    let ty = Some(Ty::new(module, op.result_type()?)).filter(|&it| is_short_vector(it))?;
    let trace = |index| match step(op, index)? {
        Step::Found(lane) => Some(lane),
        Step::Follow(vector, at) => lane(module, vector, at),
    };
    let lanes: Vec<Lane> = (0..ty.count()?).map(trace).collect::<Option<_>>()?;
    if lanes.iter().all(|lane| *lane == Lane::default()) {
        return Some(undefined(ty.id()));
    }
    if let Some(bits) = lanes.iter().map(|it| bits_of(module, it)).collect() {
        return Some(Folded::Literal(bits));
    }
    if let Some(vector) = whole_vector(module, &lanes).filter(|it| it.1 == lanes.len()) {
        return Some(Folded::Same(vector.0));
    }
    let new = as_shuffle(op, &lanes).or_else(|| as_construct(module, &lanes))?;
    let new = new.typed(ty.id());
    (new != NewOp::from(op)).then_some(Folded::Op(new))
}

/// The bits of a constant component. An undefined one may as well be zero.
fn bits_of(module: &Module, lane: &Lane) -> Option<u128> {
    let (constant, index) = match (lane.scalar, lane.origin) {
        (Some(scalar), _) => (scalar, 0),
        (None, Some(origin)) => origin,
        (None, None) => return Some(0),
    };
    Literal::of(module, constant)?.bits().nth(index as usize)
}

/// The vector that the first lanes are, with its length.
fn whole_vector(module: &Module, lanes: &[Lane]) -> Option<(Value, usize)> {
    let first = lanes.iter().find(|&&it| it != Lane::default())?;
    let (vector, _) = first.origin?;
    let count = Ty::of(module, vector).count()? as usize;
    let is_in_place = |(index, lane): (u32, &Lane)| {
        lane.origin == Some((vector, index)) || *lane == Lane::default()
    };
    let is_whole = (0..).zip(lanes.get(..count)?).all(is_in_place);
    is_whole.then_some((vector, count))
}

fn as_shuffle(op: OpRef, lanes: &[Lane]) -> Option<NewOp> {
    let mut vectors = Vec::new();
    for lane in lanes.iter().filter(|&&it| it != Lane::default()) {
        let (vector, _) = lane.origin?;
        vectors.extend(Some(vector).filter(|it| !vectors.contains(it)));
    }
    let own = op.cast::<op::VectorShuffle>();
    let own = own.map(|it| (it.vector_1(), it.vector_2()));
    let (first, second) = match vectors[..] {
        [only] => (only, only),
        [first, second] if own == Some((second, first)) => (second, first),
        [first, second] => (first, second),
        _ => return None,
    };
    let offset = Ty::of(op.module(), first).count()?;
    let component = |lane: &Lane| match lane.origin {
        Some((vector, index)) if vector == first => index,
        Some((_, index)) => offset + index,
        None => UNDEFINED,
    };
    let new = NewOp::new(Opcode::VectorShuffle).operand((first, second));
    Some(new.operands(lanes.iter().map(component)))
}

fn as_construct(module: &Module, mut lanes: &[Lane]) -> Option<NewOp> {
    let mut new = NewOp::new(Opcode::CompositeConstruct);
    while let Some(first) = lanes.first() {
        let (piece, count) = whole_vector(module, lanes).or(first.scalar.map(|it| (it, 1)))?;
        new = new.operand(piece);
        lanes = &lanes[count..];
    }
    Some(new)
}
