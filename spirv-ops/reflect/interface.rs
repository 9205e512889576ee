//! The inputs and outputs of an entry point.

use super::{
    Access,
    context::{Context, Outcome},
    data::{DataType, Dimension, Scalar, ScalarKind, Shape},
    error::Cause,
    format::Format,
};
use crate::{
    Type, Value,
    analysis::interface::{Slot, StageVariable},
    spec::{BuiltIn, DecorationKind},
};
use alloc::{string::String, vec, vec::Vec};

/// However high `Limits::max_type_nesting` is set, the tree of members must fit on the stack.
const MAX_NESTING: usize = 255;

/// A buffer address, as an input or an output holds it.
const ADDRESS: Scalar = Scalar {
    kind: ScalarKind::Unsigned,
    width: 64,
    encoding: None,
};

/// An input or an output, or a member of one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InterfaceVariable {
    /// The variable that it is, or is in.
    pub variable: Value,
    /// Its debug name.
    pub name: Option<String>,
    /// Its first location: its own, the lowest of its members', or that after the member before.
    pub location: Option<u32>,
    /// How many locations it takes; 0 if it has none.
    pub location_count: u32,
    /// Its first component in each location.
    pub component: u32,
    /// The `Index` of a fragment output, for dual-source blending.
    pub index: u32,
    /// Which built-in it is.
    pub built_in: Option<BuiltIn>,
    /// That of a scalar, a vector or a matrix's column, under any arrays.
    pub format: Option<Format>,
    /// Its type, without `per_vertex`.
    pub data: DataType,
    /// The outer array, in a stage that sees several vertices or primitives at once.
    pub per_vertex: Option<Dimension>,
    /// Its HLSL semantic.
    pub semantic: Option<String>,
    /// Whether it is one for the whole patch.
    pub is_patch: bool,
    /// Whether it is declared `Flat`.
    pub is_flat: bool,
    /// What the entry point does with the variable as a whole. An initializer counts as a write.
    pub access: Access,
    /// Those of a block or a struct. In an array of them, those of the first.
    pub members: Vec<InterfaceVariable>,
}

/// What a `VkVertexInputAttributeDescription` takes from the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VertexAttribute {
    /// The input.
    pub variable: Value,
    /// Its location.
    pub location: u32,
    /// The format that needs no conversion.
    pub format: Format,
}

impl InterfaceVariable {
    #[inline]
    pub(super) fn new(cx: &Context, variable: StageVariable, access: Access) -> Outcome<Self> {
        cx.charge(1)?;
        let per_vertex = variable.per_vertex_array.map(|array| cx.dimension(array));
        let mut described = Self::of_slot(cx, &variable.whole, None, access, 0)?;
        described.per_vertex = per_vertex.transpose()?;
        Ok(described)
    }

    fn of_slot(
        cx: &Context,
        slot: &Slot,
        structure: Option<Type>,
        access: Access,
        depth: usize,
    ) -> Outcome<Self> {
        let limit = cx.module.limits().max_type_nesting.min(MAX_NESTING);
        if depth > limit {
            return Err(Cause::TooDeep(limit));
        }
        let data = cx.data_type(slot.ty)?;
        let mut members = Vec::new();
        if data.shape == Shape::Struct {
            let ty = cx.ty(data.element);
            let count = ty.count().unwrap_or(0) as usize;
            cx.charge(count)?;
            members.reserve_exact(count);
            for member in (Slot { ty, ..*slot }).members(cx.decorations, &cx.locations) {
                members.push(Self::of_slot(
                    cx,
                    &member,
                    Some(ty.id()),
                    access,
                    depth + 1,
                )?);
            }
        }
        let location = slot
            .location
            .or(members.iter().filter_map(|it| it.location).min());
        let location_count = location
            .and_then(|_| cx.locations.count(slot.ty))
            .unwrap_or(0);
        if location_count == u32::MAX || location.is_some_and(|it| it > u32::MAX - location_count) {
            return Err(Cause::Overflow("the last location"));
        }
        let find = |kind| match structure.zip(slot.member) {
            Some((structure, member)) => cx.decorations.find_on_member(structure, member, kind),
            None => cx.decorations.find(slot.variable, kind),
        };
        let owner = structure.map_or(slot.variable.id(), Type::id);
        Ok(Self {
            variable: slot.variable,
            name: cx.name(owner, slot.member)?,
            location,
            location_count,
            component: slot.component.unwrap_or(0),
            index: slot.index.unwrap_or(0),
            built_in: slot.built_in,
            format: vector_in(data.shape).and_then(|(it, count)| Format::of_vector(it, count)),
            data,
            per_vertex: None,
            semantic: cx.text(find(DecorationKind::UserSemantic))?,
            is_patch: slot.is_patch,
            is_flat: find(DecorationKind::Flat).is_some(),
            access,
            members,
        })
    }

    /// The scalar and the number of components of each vector that it is made of.
    pub(super) fn vector(&self) -> Option<(Scalar, u32)> {
        vector_in(self.data.shape)
    }

    /// Itself or, for a struct, what is in it at any depth. An array of structs stays whole.
    pub(super) fn leaves(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        core::iter::from_fn(move || {
            loop {
                let next = pending.pop()?;
                if next.members.is_empty() || !next.data.dimensions.is_empty() {
                    return Some(next);
                }
                pending.extend(next.members.iter().rev());
            }
        })
    }

    /// One for each scalar, vector or column in it.
    pub(super) fn attributes(&self) -> impl Iterator<Item = VertexAttribute> {
        // Each piece of work is a part, and how far its array element lies from the first.
        let mut pending = vec![(self, 0..self.repeats(), 0u32)];
        core::iter::from_fn(move || {
            loop {
                let (part, repeats, shift) = pending.last_mut()?;
                let part = *part;
                let Some(repeat) = repeats.next() else {
                    pending.pop();
                    continue;
                };
                let shift = shift.saturating_add(repeat * (part.location_count / repeats.end));
                if let Some((location, format)) = part.location.zip(part.format) {
                    return Some(VertexAttribute {
                        variable: part.variable,
                        location: location.saturating_add(shift),
                        format,
                    });
                }
                pending.extend(
                    part.members
                        .iter()
                        .rev()
                        .map(|it| (it, 0..it.repeats(), shift)),
                );
            }
        })
    }

    /// How many vectors or structs lie one after the other in its locations.
    fn repeats(&self) -> u32 {
        let columns = match self.data.shape {
            Shape::Matrix { columns, .. } => columns.into(),
            _ => 1,
        };
        let lengths = self.data.dimensions.iter().map(|it| it.length.unwrap_or(0));
        let repeats = lengths.fold(columns, u64::saturating_mul);
        repeats.min(self.location_count.into()) as u32
    }
}

fn vector_in(shape: Shape) -> Option<(Scalar, u32)> {
    match shape {
        Shape::Scalar(scalar) => Some((scalar, 1)),
        Shape::Vector { scalar, count } => Some((scalar, count)),
        Shape::Matrix { scalar, rows, .. } => Some((scalar, rows)),
        Shape::Pointer => Some((ADDRESS, 1)),
        Shape::Struct | Shape::Opaque => None,
    }
}
