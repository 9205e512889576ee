//! The inputs and outputs of an entry point.

use super::{
    Access, MemberAccess,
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
use alloc::{string::String, vec::Vec};

/// A member counts as one more item for each so many structs around it, as printing it takes that
/// much more room.
const LEVELS_PER_ITEM: usize = 8;

/// A buffer address, as an input or an output holds it.
const ADDRESS: Scalar = Scalar {
    kind: ScalarKind::Unsigned,
    width: 64,
    encoding: None,
};

/// An input or an output, or a member of one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
    /// Its type, without `per_vertex` or `per_primitive`.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub data: DataType,
    /// The outer array, in a stage that sees several vertices at once.
    pub per_vertex: Option<Dimension>,
    /// The outer array of a mesh stage's output for each primitive.
    #[cfg_attr(feature = "serde", serde(rename = "per_primitive_array"))]
    pub per_primitive: Option<Dimension>,
    /// Whether it is one for each primitive, as such an output is and the input that it feeds.
    #[cfg_attr(feature = "serde", serde(rename = "per_primitive"))]
    pub is_per_primitive: bool,
    /// Whether a geometry stage hands this input on, by `PassthroughNV`.
    #[cfg_attr(feature = "serde", serde(rename = "passthrough"))]
    pub is_passthrough: bool,
    /// Its HLSL semantic.
    pub semantic: Option<String>,
    /// Whether it is one for the whole patch.
    #[cfg_attr(feature = "serde", serde(rename = "patch"))]
    pub is_patch: bool,
    /// Whether it is declared `Flat`.
    #[cfg_attr(feature = "serde", serde(rename = "flat"))]
    pub is_flat: bool,
    /// What the entry point does with it or with any part of it. An initializer counts as a write.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub access: Access,
    /// Those of a block or a struct. In an array of them, those of the first.
    #[cfg_attr(feature = "serde", serde(with = "super::stored::list_or_null"))]
    pub members: Vec<InterfaceVariable>,
}

/// What a member takes over from the variable and the structs around it.
#[derive(Clone, Copy, Default)]
struct Around<'u> {
    structure: Option<Type>,
    depth: usize,
    /// What is done with one of them as a whole.
    access: Access,
    /// The uses of the member and of its parts, by path.
    uses: &'u [MemberAccess],
    is_per_primitive: bool,
    is_passthrough: bool,
}

impl InterfaceVariable {
    #[inline]
    pub(super) fn new(
        cx: &Context,
        variable: StageVariable,
        uses: &[MemberAccess],
    ) -> Outcome<Self> {
        cx.charge(1)?;
        let declared = cx.facts.variable(variable.whole.variable);
        let mut around = Around {
            uses,
            ..Around::default()
        };
        around.access.write = declared.is_some_and(|it| it.initializer.is_some());
        let mut described = Self::of_slot(cx, &variable.whole, around)?;
        let array = variable.per_vertex_array.map(|array| cx.dimension(array));
        if described.is_per_primitive {
            described.per_primitive = array.transpose()?;
        } else {
            described.per_vertex = array.transpose()?;
        }
        Ok(described)
    }

    fn of_slot(cx: &Context, slot: &Slot, mut around: Around) -> Outcome<Self> {
        cx.check_depth(around.depth)?;
        let find = |kind| match around.structure.zip(slot.member) {
            Some((structure, member)) => cx.decorations.find_on_member(structure, member, kind),
            None => cx.decorations.find(slot.variable, kind),
        };
        around.is_per_primitive |= find(DecorationKind::PerPrimitiveEXT).is_some()
            || slot.built_in.is_some_and(is_primitive_indices);
        around.is_passthrough |= find(DecorationKind::PassthroughNV).is_some();
        let data = cx.data_type(slot.ty)?;
        let members = match data.shape {
            Shape::Struct => Self::members_of(
                cx,
                Slot {
                    ty: cx.ty(data.element),
                    ..*slot
                },
                around,
            )?,
            _ => Vec::new(),
        };
        let location = slot
            .location
            .or(members.iter().filter_map(|it| it.location).min());
        let location_count = location
            .and_then(|_| cx.locations.count(slot.ty))
            .unwrap_or(0);
        if location_count == u32::MAX || location.is_some_and(|it| it > u32::MAX - location_count) {
            return Err(Cause::Overflow("the last location"));
        }
        let owner = around.structure.map_or(slot.variable.id(), Type::id);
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
            per_primitive: None,
            // Compilers put it on the variable, or on each member of its block.
            is_per_primitive: around.is_per_primitive
                || members.first().is_some_and(|it| it.is_per_primitive),
            is_passthrough: around.is_passthrough,
            semantic: cx.text(find(DecorationKind::UserSemantic))?,
            is_patch: slot.is_patch,
            is_flat: find(DecorationKind::Flat).is_some(),
            access: around.access | around.uses.iter().map(|it| it.access).collect(),
            members,
        })
    }

    fn members_of(cx: &Context, structure: Slot, around: Around) -> Outcome<Vec<Self>> {
        let depth = around.depth;
        let count = structure.ty.count().unwrap_or(0) as usize;
        cx.charge(count * (1 + depth / LEVELS_PER_ITEM))?;
        let split = |uses: &[MemberAccess], index| {
            uses.partition_point(|it| it.path.get(depth).copied() <= index)
        };
        let (whole, mut later) = around.uses.split_at(split(around.uses, None));
        let access = around.access | whole.iter().map(|it| it.access).collect();
        let mut members = Vec::with_capacity(count);
        for member in structure.members(cx.decorations, &cx.locations) {
            let uses;
            (uses, later) = later.split_at(split(later, member.member));
            let around = Around {
                structure: Some(structure.ty.id()),
                depth: depth + 1,
                access,
                uses,
                ..around
            };
            members.push(Self::of_slot(cx, &member, around)?);
        }
        Ok(members)
    }

    /// The scalar and the number of components of each vector that it is made of.
    pub(super) fn vector(&self) -> Option<(Scalar, u32)> {
        vector_in(self.data.shape)
    }
}

/// These are for each primitive without a decoration that says so.
pub(crate) fn is_primitive_indices(built_in: BuiltIn) -> bool {
    matches!(
        built_in,
        BuiltIn::PrimitivePointIndicesEXT
            | BuiltIn::PrimitiveLineIndicesEXT
            | BuiltIn::PrimitiveTriangleIndicesEXT
    )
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
