//! Inputs and outputs, spelled out as the scalars and vectors that lie in their locations.

use super::{
    context::{Context, Outcome},
    data::{Scalar, Shape},
    error::Cause,
    format::Format,
    interface::InterfaceVariable,
};
use crate::Value;
use alloc::vec::Vec;

/// How many vectors one side of a stage may have. No device has a hundredth as many locations.
pub(super) const MAX_VECTORS: usize = 1 << 16;
/// Each has 32 bits, so a number of 64 bits takes two.
const COMPONENTS: u32 = 4;

/// What a `VkVertexInputAttributeDescription` takes from the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct VertexAttribute {
    /// The input; of several in one location, that in the lowest component.
    pub variable: Value,
    /// Its location.
    pub location: u32,
    /// The format that needs no conversion, and reaches the last component that is declared.
    pub format: Format,
}

/// A scalar, a vector or the column of a matrix.
#[derive(Clone, Copy)]
pub(super) struct Vector<'r> {
    /// The variable or the member that it is in.
    pub leaf: &'r InterfaceVariable,
    pub location: u32,
    pub scalar: Scalar,
    /// One past its last component, counted on into the next location.
    end: u32,
}

impl Vector<'_> {
    /// The location and the number of each of its components.
    pub fn components(self) -> impl Iterator<Item = (u32, u32)> {
        let place = move |it| {
            (
                self.location.saturating_add(it / COMPONENTS),
                it % COMPONENTS,
            )
        };
        (self.leaf.component..self.end).map(place)
    }
}

/// Variable by variable. None if there are more than [`MAX_VECTORS`].
pub(super) fn spell_out(variables: &[InterfaceVariable]) -> Option<Vec<Vector<'_>>> {
    let mut vectors = Vec::with_capacity(variables.len());
    variables.iter().try_for_each(|it| add(it, &mut vectors))?;
    Some(vectors)
}

fn add<'r>(part: &'r InterfaceVariable, vectors: &mut Vec<Vector<'r>>) -> Option<()> {
    let start = vectors.len();
    if let Some((location, (scalar, count))) = part.location.zip(part.vector()) {
        let components = count.saturating_mul(scalar.width.div_ceil(32));
        vectors.push(Vector {
            leaf: part,
            location,
            scalar,
            end: part
                .component
                .saturating_add(components)
                .min(2 * COMPONENTS),
        });
    }
    part.members.iter().try_for_each(|it| add(it, vectors))?;
    let first = start..vectors.len();
    let repeats = if first.is_empty() { 1 } else { repeats(part) };
    if first.len().checked_mul(repeats as usize)? > MAX_VECTORS.checked_sub(start)? {
        return None;
    }
    for repeat in 1..repeats {
        let shift = repeat * (part.location_count / repeats);
        for at in first.clone() {
            vectors.push(Vector {
                location: vectors[at].location.saturating_add(shift),
                ..vectors[at]
            });
        }
    }
    Some(())
}

/// How many vectors or structs lie one after the other in its locations.
fn repeats(part: &InterfaceVariable) -> u32 {
    let columns = match part.data.shape {
        Shape::Matrix { columns, .. } => columns.into(),
        _ => 1,
    };
    let lengths = part.data.dimensions.iter().map(|it| it.length.unwrap_or(0));
    let repeats = lengths.fold(columns, u64::saturating_mul);
    repeats.min(part.location_count.into()).max(1) as u32
}

/// No two have one location (VUID-VkPipelineVertexInputStateCreateInfo-pVertexAttributeDescriptions-00617).
pub(super) fn attributes(
    cx: &Context,
    inputs: &[InterfaceVariable],
) -> Outcome<Vec<VertexAttribute>> {
    let mut vectors = spell_out(inputs).ok_or(Cause::TooLarge(MAX_VECTORS))?;
    cx.charge(vectors.len())?;
    vectors.sort_by_key(|it| (it.location, it.leaf.component));
    vectors.dedup_by(|next, kept| {
        // Three doubles leave room for a fourth in their second location.
        let start = (next.location - kept.location).saturating_mul(COMPONENTS);
        let is_shared = start < kept.end;
        if is_shared {
            kept.end = kept.end.max(start + next.end);
        }
        is_shared
    });
    let attribute = |it: Vector| {
        let count = it.end.div_ceil(it.scalar.width.div_ceil(32).max(1));
        Some(VertexAttribute {
            variable: it.leaf.variable,
            location: it.location,
            format: Format::of_vector(it.scalar, count)?,
        })
    };
    Ok(vectors.into_iter().filter_map(attribute).collect())
}
