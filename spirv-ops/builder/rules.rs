//! The functions that op definitions name in `result_type`, as in `chain(indexes)`.
//!
//! Each gives the result type, or `None` if the operands have none.

use super::{Builder, infer::Operands};
use crate::{
    Id, Type, Value,
    analysis::{Class, Part, Ty, constants::Integer},
};

pub(super) fn void(b: &mut Builder, _: Operands) -> Option<Type> {
    Some(b.type_void())
}

pub(super) fn bool(b: &mut Builder, _: Operands) -> Option<Type> {
    Some(b.type_bool())
}

pub(super) fn uint(b: &mut Builder, _: Operands) -> Option<Type> {
    Some(b.scalar_type::<u32>())
}

pub(super) fn float(b: &mut Builder, _: Operands) -> Option<Type> {
    Some(b.scalar_type::<f32>())
}

pub(super) fn uint4(b: &mut Builder, _: Operands) -> Option<Type> {
    Some(b.vector_type::<u32>(4))
}

pub(super) fn float2(b: &mut Builder, _: Operands) -> Option<Type> {
    Some(b.vector_type::<f32>(2))
}

pub(super) fn float4(b: &mut Builder, _: Operands) -> Option<Type> {
    Some(b.vector_type::<f32>(4))
}

/// Booleans, as many as the operand has components.
pub(super) fn bools(b: &mut Builder, operand: Operands) -> Option<Type> {
    Some(match parts(operand.ty(b)?) {
        Some((_, count)) => b.vector_type::<bool>(count),
        None => b.type_bool(),
    })
}

/// A struct of the operand's type, twice.
pub(super) fn pair(b: &mut Builder, operand: Operands) -> Option<Type> {
    let member = operand.ty(b)?.id();
    Some(b.layout_struct(&[(member, &[]), (member, &[])], &[]))
}

/// What the function returns.
pub(super) fn call(b: &mut Builder, function: Operands) -> Option<Type> {
    let function = Id(*function.rest().first()?);
    Some(b.module.function(function)?.return_type())
}

/// A pointer to what the indexes select behind the first operand.
pub(super) fn chain(b: &mut Builder, indexes: Operands) -> Option<Type> {
    let base = indexes.first().ty(b)?;
    let mut selected = base.pointee()?;
    for &index in indexes.rest() {
        let index = Integer::of(&b.module, Value(index)).and_then(Integer::to);
        selected = constituent(selected, index)?;
    }
    if indexes.rest().is_empty() {
        return Some(base.id());
    }
    let class = base.storage_class()?;
    let pointee = selected.id();
    Some(b.pointer_to(class, pointee))
}

/// What the literals after the composite select in it.
pub(super) fn extract(b: &mut Builder, composite: Operands) -> Option<Type> {
    let mut selected = composite.ty(b)?;
    for &index in composite.next().rest() {
        selected = constituent(selected, Some(index))?;
    }
    Some(selected.id())
}

/// A vector with one of the first operand's components for each literal.
pub(super) fn shuffle(b: &mut Builder, literals: Operands) -> Option<Type> {
    let (component, _) = parts(literals.first().ty(b)?)?;
    Some(b.type_vector(component, literals.rest().len() as u32))
}

/// The linear-algebra product with the next operand.
pub(super) fn product(b: &mut Builder, left: Operands) -> Option<Type> {
    let right = left.next().ty(b)?;
    let left = left.ty(b)?;
    let (part, _) = parts(left)?;
    let (_, columns) = parts(right)?;
    Some(match (left.is_matrix(), right.is_matrix()) {
        (true, true) => b.type_matrix(part, columns),
        (true, false) => part,
        (false, _) => b.type_vector(part, columns),
    })
}

/// The outer product with the next operand.
pub(super) fn outer(b: &mut Builder, left: Operands) -> Option<Type> {
    let column = left.ty(b)?.id();
    let (_, columns) = parts(left.next().ty(b)?)?;
    Some(b.type_matrix(column, columns))
}

pub(super) fn transposed(b: &mut Builder, matrix: Operands) -> Option<Type> {
    let matrix = matrix.ty(b)?;
    let columns = matrix.count()?;
    let (component, rows) = parts(matrix.column()?)?;
    let row = b.type_vector(component, columns);
    Some(b.type_matrix(row, rows))
}

/// The sampled-image type of an image.
pub(super) fn sampled(b: &mut Builder, image: Operands) -> Option<Type> {
    let image = image.ty(b)?.id();
    Some(b.type_sampled_image(image))
}

/// Four of the image's sampled type. OpenCL's images have none.
pub(super) fn texel(b: &mut Builder, image: Operands) -> Option<Type> {
    let sampled = image.part(b, Part::Sampled)?;
    Some(b.type_vector(sampled, 4))
}

/// A vector's component or a matrix's column. Any other type is its own.
#[allow(dead_code, reason = "older definition files name it")]
pub(super) fn component(b: &mut Builder, operand: Operands) -> Option<Type> {
    let ty = operand.ty(b)?;
    Some(parts(ty).map_or(ty.id(), |(part, _)| part))
}

#[allow(dead_code, reason = "older definition files name it")]
pub(super) fn image(b: &mut Builder, image: Operands) -> Option<Type> {
    Some(image.ty(b)?.image()?.result())
}

#[allow(dead_code, reason = "older definition files name it")]
pub(super) fn depth(b: &mut Builder, image: Operands) -> Option<Type> {
    Some(image.ty(b)?.sampled_type()?.id())
}

/// A vector's component or a matrix's column, and how many it has.
fn parts(ty: Ty) -> Option<(Type, u32)> {
    let part = ty
        .inner_id()
        .filter(|_| ty.is(Class::VECTOR | Class::MATRIX))?;
    Some((part, ty.count()?))
}

/// The type one level down. A vendor's composite is taken to name its part first.
fn constituent(composite: Ty, index: Option<u32>) -> Option<Ty> {
    if !composite.is(Class::OPAQUE) {
        return composite.constituent(index);
    }
    let declaration = composite.op()?;
    let module = declaration.module();
    let first = declaration.operands().next()?.id()?;
    Some(Ty::new(module, Type(first.0))).filter(Ty::is_known)
}
