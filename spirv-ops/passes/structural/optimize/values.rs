//! Making constants, and putting one value in the place of another.

use super::super::common;
use crate::{
    Error, Id, Module, OpRef, Type, Value,
    analysis::{Bearing, Decorations, Integer, Ty},
    ir::{NewOp, TypeView},
    spec::{Decoration, DecorationKind, Opcode, Trait},
};

/// A scalar constant with these bits.
pub fn scalar(module: &Module, ty: Type, bits: u128) -> NewOp {
    let constant = |opcode| NewOp::new(opcode).typed(ty);
    let (width, is_signed) = match module.type_view(ty) {
        Some(TypeView::Int { width, signed, .. }) => (width, signed),
        Some(TypeView::Float { width, .. }) => (width, false),
        _ if bits == 0 => return constant(Opcode::ConstantFalse),
        _ => return constant(Opcode::ConstantTrue),
    };
    // A signed literal repeats its sign up to the end of its last word.
    let is_negative = is_signed && bits.checked_shr(width.wrapping_sub(1)) == Some(1);
    let sign = u128::MAX.checked_shl(width).filter(|_| is_negative);
    let bits = bits | sign.unwrap_or(0);
    let words = (0..width.div_ceil(32)).map(|word| bits.checked_shr(32 * word).unwrap_or(0) as u32);
    constant(Opcode::Constant).operands(words)
}

/// The constant scalar or vector whose components have these bits.
pub fn constant(module: &mut Module, ty: Type, components: &[u128]) -> Result<Id, Error> {
    let component = Ty::new(module, ty).component().id();
    if component == ty {
        return module.intern(scalar(module, ty, components[0]));
    }
    let mut vector = NewOp::new(Opcode::ConstantComposite).typed(ty);
    for &bits in components {
        vector = vector.operand(module.intern(scalar(module, component, bits))?);
    }
    module.intern(vector)
}

/// An unsigned 32-bit constant.
pub fn uint(module: &mut Module, number: u32) -> Result<Id, Error> {
    let ty = NewOp::new(Opcode::TypeInt).operand((32_u32, 0_u32));
    let ty = common::intern_type(module, ty)?;
    constant(module, ty, &[number.into()])
}

/// The index that a plain constant is, if it is below the count.
pub fn index_below(module: &Module, index: Value, count: Option<u32>) -> Option<u32> {
    let index = Integer::of(module, index)?.signed();
    u32::try_from(index).ok().filter(|&it| Some(it) < count)
}

/// Whether nothing is lost if the id's decorations are.
pub fn has_only_hints(module: &Module, id: impl Into<Id>) -> bool {
    Decorations::new(module).bearing(id) <= Bearing::Hint
}

pub fn is_relaxed(module: &Module, id: impl Into<Id>) -> bool {
    Decorations::new(module).has(id, DecorationKind::RelaxedPrecision)
}

pub fn relax_if(module: &mut Module, id: Id, is_relaxed: bool) -> Result<(), Error> {
    match is_relaxed {
        true => module.decorate(id, Decoration::RelaxedPrecision),
        false => Ok(()),
    }
}

pub fn is_plain_constant(op: OpRef) -> bool {
    op.is(Trait::Constant) && !op.is(Trait::Specialization)
}

/// Tells the ops that may not have a value as an operand, even where they never run: no index is a
/// negative constant, and no size a constant below 1.
pub fn refusers(module: &Module, id: Id) -> impl Fn(OpRef) -> bool + use<> {
    let integer = module.value(id).and_then(|it| Integer::of(module, it));
    let is_negative = integer.is_some_and(|it| it.to::<u128>().is_none());
    let is_zero = integer.is_some_and(|it| it.signed() == 0);
    move |user| {
        is_negative && user.is(Trait::Chain)
            || (is_negative || is_zero) && user.opcode() == Opcode::CopyMemorySized
    }
}

/// Has the users of `old` use `new`, which is equal to it, where they may. Tells whether they all
/// do, so that `old` can go.
pub fn forward(module: &mut Module, old: Id, new: Id) -> Result<bool, Error> {
    let source = module.op(new)?;
    let loses_constraint = !source.is(Trait::Constant) && !has_only_hints(module, old);
    // A sampled image may be used only in the block that makes it.
    if loses_constraint || source.opcode() == Opcode::SampledImage {
        return Ok(false);
    }
    let refuses = refusers(module, new);
    let mut is_unused = true;
    module.replace_uses_if(old, new, |it| {
        let stays = refuses(it.op());
        is_unused &= !stays;
        !stays
    })?;
    Ok(is_unused)
}

/// As [`forward`], but where `old` must stay it becomes a copy of `new`.
pub fn forward_or_copy(module: &mut Module, old: Id, new: Id) -> Result<bool, Error> {
    let is_unused = forward(module, old, new)?;
    if !is_unused {
        let copy = NewOp::new(Opcode::CopyObject).typed(type_of(module, old)?);
        module.set_op(old, copy.operand(new))?;
    }
    Ok(is_unused)
}

pub fn type_of(module: &Module, value: Id) -> Result<Type, Error> {
    let ty = module.op(value)?.result_type();
    ty.ok_or_else(|| common::wrong_id(value, "a value"))
}
