//! Describing types, and all the structs and pointers that buffers lead to.

use super::{
    context::{Context, Outcome},
    data::{DataType, Dimension, Member, Scalar, ScalarKind, Shape, Struct},
    error::Cause,
};
use crate::{
    OpRef, Type,
    analysis::{Class, DeclaredMember, Ty},
    op,
    spec::{DecorationKind, StorageClass, Trait},
};
use alloc::{
    collections::{BTreeMap, btree_map::Entry},
    vec::Vec,
};

impl Context<'_> {
    #[inline]
    pub fn data_type(&self, whole: Ty) -> Outcome<DataType> {
        let mut ty = whole;
        let mut dimensions = Vec::new();
        while let Some(element) = ty.inner_id().filter(|_| ty.is(Class::ARRAYS)) {
            // An array that holds itself ends here too.
            self.charge(1)?;
            dimensions.push(self.dimension(ty)?);
            ty = self.ty(element);
        }
        Ok(DataType {
            ty: whole.id(),
            dimensions,
            element: ty.id(),
            shape: self.shape(ty)?,
            name: if ty.is_struct() {
                self.name(ty.id(), None)?
            } else {
                None
            },
        })
    }

    pub fn dimension(&self, array: Ty) -> Outcome<Dimension> {
        let constant = array.length();
        let length = constant.map(|length| self.constants.array_length(array, length));
        let can_be_specialized = |op: OpRef| op.is(Trait::Specialization);
        let spec_constant =
            constant.filter(|length| self.module.def(length.0).is_some_and(can_be_specialized));
        Ok(Dimension {
            length: length.transpose()?,
            stride: self.layouts.array_stride(array.id()),
            is_specialized: spec_constant.is_some(),
            spec_constant,
        })
    }

    #[inline]
    fn shape(&self, ty: Ty) -> Outcome<Shape> {
        let column = ty.column().unwrap_or(ty);
        let Some(scalar) = scalar_of(column) else {
            return Ok(match ty.class() {
                Class::STRUCT => Shape::Struct,
                Class::POINTER => Shape::Pointer,
                _ => Shape::Opaque,
            });
        };
        let count = match column.count() {
            Some(count) => count,
            None => self.specialized_count(column)?,
        };
        Ok(match ty.count().filter(|_| ty.is_matrix()) {
            Some(columns) => Shape::Matrix {
                scalar,
                columns,
                rows: count,
            },
            None if ty.is_vector() => Shape::Vector { scalar, count },
            None => Shape::Scalar(scalar),
        })
    }

    fn specialized_count(&self, vector: Ty) -> Outcome<u32> {
        let vector = vector.cast::<op::TypeVectorIdEXT>();
        Ok(vector.map_or(Ok(1), |it| self.constants.integer(it.component_count()))?)
    }
}

/// A scalar, or the component of a vector.
#[inline]
pub(super) fn scalar_of(ty: Ty) -> Option<Scalar> {
    let kind = match ty.class() {
        Class::BOOL | Class::BOOL_VECTOR => ScalarKind::Bool,
        Class::INT | Class::INT_VECTOR if ty.is_signed() => ScalarKind::Signed,
        Class::INT | Class::INT_VECTOR => ScalarKind::Unsigned,
        Class::FLOAT | Class::FLOAT_VECTOR => ScalarKind::Float,
        _ => return None,
    };
    let width = ty.width().unwrap_or(32);
    Some(Scalar {
        kind,
        width,
        encoding: (width < 32).then(|| ty.encoding()).flatten(),
    })
}

/// Gathers each struct and each buffer address that a buffer leads to, once.
#[derive(Default)]
pub(super) struct TypeCollector {
    pub structs: BTreeMap<Type, Struct>,
    /// By the type of the pointer.
    pub pointees: BTreeMap<Type, DataType>,
    /// Structs that were left out, since they have no layout and no block depends on it.
    pub left_out: BTreeMap<Type, Cause>,
}

impl TypeCollector {
    /// Adds a struct and all that it leads to.
    pub fn add(&mut self, cx: &Context, root: Type) -> Outcome<()> {
        let has = |kind| cx.decorations.has(root, kind);
        let is_block = has(DecorationKind::Block) || has(DecorationKind::BufferBlock);
        let mut pending = Vec::new();
        let mut next = Some((root, is_block));
        while let Some((id, needs_layout)) = next {
            let ty = cx.ty(id);
            if ty.is_struct() {
                let members = self.add_struct(cx, id, needs_layout)?;
                let inner = members.iter().filter_map(|it| leads_on(&it.data));
                pending.extend(inner.map(|it| (it, needs_layout)));
            } else if ty.storage_class() == Some(StorageClass::PhysicalStorageBuffer)
                && let Some(pointee) = ty.inner_id()
                && let Entry::Vacant(place) = self.pointees.entry(id)
            {
                let pointee = place.insert(cx.data_type(cx.ty(pointee))?);
                pending.extend(leads_on(pointee).map(|it| (it, false)));
            }
            next = pending.pop();
        }
        Ok(())
    }

    /// The members, if the struct is new.
    fn add_struct(&mut self, cx: &Context, id: Type, needs_layout: bool) -> Outcome<&[Member]> {
        let Entry::Vacant(place) = self.structs.entry(id) else {
            return Ok(&[]);
        };
        let known = self.left_out.get(&id).copied();
        match known.map_or_else(|| describe_struct(cx, id), Err) {
            Ok(structure) => Ok(&place.insert(structure).members),
            Err(cause) if cause.is_missing_layout() && !needs_layout => {
                self.left_out.insert(id, cause);
                Ok(&[])
            }
            Err(cause) => Err(cause),
        }
    }
}

fn leads_on(data: &DataType) -> Option<Type> {
    matches!(data.shape, Shape::Struct | Shape::Pointer).then_some(data.element)
}

fn describe_struct(cx: &Context, ty: Type) -> Outcome<Struct> {
    let declared = cx.layouts.members(ty);
    if declared.is_empty() && cx.ty(ty).count() != Some(0) {
        return Err(Cause::NoOffset(ty, 0));
    }
    let mut members = Vec::with_capacity(declared.len());
    for member in declared {
        members.push(describe_member(cx, ty, member)?);
    }
    Ok(Struct {
        ty,
        name: cx.name(ty, None)?,
        size: cx.layouts.size(ty, Default::default())?,
        members,
    })
}

#[inline]
fn describe_member(cx: &Context, structure: Type, member: &DeclaredMember) -> Outcome<Member> {
    let index = member.index;
    let data = cx.data_type(cx.ty(member.ty))?;
    if data.dimensions.iter().any(|it| it.stride.is_none()) {
        return Err(Cause::NoArrayStride(member.ty));
    }
    let is_matrix = matches!(data.shape, Shape::Matrix { .. });
    let stride = member
        .matrix
        .stride
        .ok_or(Cause::NoMatrixStride(structure, index));
    let has = |kind| cx.decorations.member_has(structure, index, kind);
    Ok(Member {
        name: cx.name(structure, Some(index))?,
        offset: member.offset.ok_or(Cause::NoOffset(structure, index))?,
        size: cx.layouts.member_size(member)?,
        data,
        matrix_stride: is_matrix.then_some(stride).transpose()?,
        matrix_order: is_matrix.then(|| member.matrix.order.unwrap_or_default()),
        is_read_only: has(DecorationKind::NonWritable),
        is_write_only: has(DecorationKind::NonReadable),
    })
}
