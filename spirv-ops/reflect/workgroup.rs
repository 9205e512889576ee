//! The size of a workgroup, and the memory that it shares.

use super::context::{Context, Outcome};
use crate::{
    OpRef, Type, Value,
    analysis::{
        ConstantError, ConstantProblem, LayoutError, LayoutRules, Layouts, MatrixOrder, Mode,
    },
    op,
    spec::{DecorationKind, Trait},
};
use alloc::{vec, vec::Vec};
use hashbrown::HashSet;

/// With more subsets of its variables than this, workgroup memory is an upper bound.
const MAX_SUBSETS: usize = 1 << 12;

/// The number of invocations in a workgroup.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct WorkgroupSize {
    /// Along x, y and z.
    #[cfg_attr(feature = "serde", serde(rename = "workgroup_size"))]
    pub size: [u32; 3],
    /// For each of the three, the spec ids that it depends on, from low to high.
    #[cfg_attr(feature = "serde", serde(rename = "workgroup_size_spec_ids"))]
    pub spec_ids: [Vec<u32>; 3],
}

impl WorkgroupSize {
    /// From `LocalSize` or `LocalSizeId`.
    pub(super) fn of_modes(cx: &Context, modes: &[Mode]) -> Outcome<Option<Self>> {
        for mode in modes {
            if let Some(size) = mode.value.local_size() {
                return Ok(Some(Self {
                    size: size.into(),
                    ..Self::default()
                }));
            }
            if let Some(axes) = mode.value.local_size_id() {
                let mut found = Self::default();
                for (axis, value) in <[Value; 3]>::from(axes).into_iter().enumerate() {
                    found.size[axis] = cx.constants.integer(value)?;
                    found.spec_ids[axis] = spec_ids_behind(cx, value)?;
                }
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// From the constant that is the `WorkgroupSize` built-in.
    pub(super) fn of_constant(cx: &Context, value: Value) -> Outcome<Self> {
        let problem = ConstantProblem::OutOfRange;
        let mut parts = cx.constants.get(value)?.parts();
        let composite = cx
            .module
            .def(value.0)
            .and_then(OpRef::cast::<op::SpecConstantComposite>);
        let mut found = Self::default();
        for axis in 0..3 {
            let size = parts.next().and_then(|part| part.scalar()?.to_int());
            found.size[axis] = size.ok_or(ConstantError { value, problem })?;
            let source = composite.and_then(|it| it.constituents().nth(axis));
            found.spec_ids[axis] = spec_ids_behind(cx, source.unwrap_or(value))?;
        }
        Ok(found)
    }
}

fn spec_ids_behind(cx: &Context, value: Value) -> Outcome<Vec<u32>> {
    if let Some(known) = cx.spec_ids.borrow().get(&value) {
        cx.charge_words(known.len())?;
        return Ok(known.clone());
    }
    let mut spec_ids = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = vec![value.id()];
    while let Some(id) = pending.pop() {
        cx.charge(1)?;
        if let Some(op) = cx
            .module
            .def(id.0)
            .filter(|op| op.is(Trait::Specialization))
            && seen.insert(id)
        {
            spec_ids.extend(cx.decorations.literal(id, DecorationKind::SpecId));
            pending.extend(op.operands().filter_map(|operand| operand.id()));
        }
    }
    spec_ids.sort_unstable();
    spec_ids.dedup();
    cx.spec_ids.borrow_mut().insert(value, spec_ids.clone());
    Ok(spec_ids)
}

/// Counts workgroup memory as Vulkan does against `maxComputeSharedMemorySize`.
pub(super) struct WorkgroupMemory<'c, 'm> {
    cx: &'c Context<'m>,
    layouts: Layouts<'c>,
}

impl<'c, 'm> WorkgroupMemory<'c, 'm> {
    pub fn new(cx: &'c Context<'m>) -> Self {
        let layouts = Layouts::new(cx.module, LayoutRules::Std430).with_constants(cx.constants);
        Self { cx, layouts }
    }

    /// Blocks lie over each other, and other variables follow each other under std430, in the worst
    /// order. None if one of the types has no size that is the same on every device.
    pub fn bytes(&mut self, types: &[Type]) -> Outcome<Option<u64>> {
        let mut largest_block = 0;
        let mut pieces = Vec::new();
        let mut most = 0u64;
        for &ty in types {
            if self.cx.decorations.has(ty, DecorationKind::Block)
                && !self.cx.layouts.members(ty).is_empty()
            {
                largest_block = largest_block.max(self.cx.layouts.size(ty, Default::default())?);
                continue;
            }
            let layout = match self.layouts.of(ty, MatrixOrder::ColumnMajor) {
                Err(LayoutError::Unsized(_)) => return Ok(None),
                layout => layout?,
            };
            let padded = layout.size.checked_add(layout.alignment);
            most = (padded.and_then(|it| most.checked_add(it))).ok_or(LayoutError::Overflow(ty))?;
            pieces.push(Piece {
                alignment: layout.alignment,
                size: layout.size,
            });
        }
        Ok(Some(longest_packing(pieces).max(largest_block)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    alignment: u64,
    size: u64,
}

/// Where the last piece ends, in the order that leaves the most padding.
///
/// A later start never gives an earlier end, so it is enough to know the latest end of each subset.
/// Pieces that pad alike are counted, and not told apart.
fn longest_packing(mut pieces: Vec<Piece>) -> u64 {
    let Some(widest) = pieces.iter().map(|it| it.alignment).max() else {
        return 0;
    };
    let bulk: u64 = pieces.iter().map(|it| it.size - it.size % widest).sum();
    pieces.iter_mut().for_each(|it| it.size %= widest);
    pieces.sort_unstable();
    let kinds: Vec<_> = pieces.chunk_by(Piece::eq).collect();
    let subsets = (kinds.iter()).fold(1usize, |all, kind| all.saturating_mul(kind.len() + 1));
    if subsets > MAX_SUBSETS {
        return bulk + bound_on_packing(&pieces);
    }
    // A subset's index has a digit for each kind, which counts its pieces.
    let mut ends = vec![0u64; subsets];
    for subset in 1..subsets {
        let mut unit = 1;
        for kind in &kinds {
            if subset / unit % (kind.len() + 1) != 0 {
                let start = ends[subset - unit].next_multiple_of(kind[0].alignment);
                ends[subset] = ends[subset].max(start + kind[0].size);
            }
            unit *= kind.len() + 1;
        }
    }
    bulk + ends[subsets - 1]
}

/// As if every piece had the most padding that it can have.
fn bound_on_packing(pieces: &[Piece]) -> u64 {
    let bits = (pieces.iter()).fold(0, |bits, it| bits | it.alignment | it.size);
    let grain = 1 << bits.trailing_zeros();
    pieces.iter().map(|it| it.size + it.alignment - grain).sum()
}
