//! Descriptor heaps, and what is fetched from them.

use super::{
    operands::Access,
    sources::{Half, Sources},
    uses::TooManyUses,
};
use crate::{
    Id, OpRef, Type, Value,
    analysis::{Analyses, Holds},
    match_op, op,
    spec::{BuiltIn, DecorationKind, StorageClass},
};
use alloc::vec::Vec;

/// One of the two descriptor heaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Heap {
    /// `ResourceHeapEXT`.
    Resource,
    /// `SamplerHeapEXT`.
    Sampler,
}

/// What is done with all that is fetched from a heap as one type, or with one member of that.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct HeapAccess {
    /// Where it is fetched from.
    pub heap: Heap,
    /// For a buffer, its storage class.
    pub buffer: Option<StorageClass>,
    /// The type in a buffer, if any op tells it. Otherwise that of a descriptor, or of plain data.
    pub ty: Option<Type>,
    /// In a buffer, as in [`MemberAccess`](super::MemberAccess).
    pub path: Vec<u32>,
    /// What is done with it.
    pub access: Access,
}

/// Something other than a buffer that is taken from a heap.
pub(super) type Fetch = (Heap, Type, Access);

impl Analyses<'_> {
    /// The heap that a variable stands for.
    pub fn heap(&self, variable: Value) -> Option<Heap> {
        let built_in = self.decorations().find(variable, DecorationKind::BuiltIn)?;
        match built_in.parameter()? {
            BuiltIn::ResourceHeapEXT => Some(Heap::Resource),
            BuiltIn::SamplerHeapEXT => Some(Heap::Sampler),
            _ => None,
        }
    }
}

/// Each with its function.
pub(super) fn fetches(
    facts: &Analyses,
    sources: &mut Sources,
) -> Result<Vec<(Id, Fetch)>, TooManyUses> {
    let mut fetches = Vec::new();
    for function in facts.module.functions() {
        for (pointer, ty, result) in function.ops().filter_map(|op| fetched_by(facts, op)) {
            if facts.type_of(pointer).storage_class() != Some(StorageClass::UniformConstant) {
                continue;
            }
            let mut access = facts.pointer(result).access();
            access.read |= !facts.holds(facts.ty(ty), Holds::DESCRIPTOR);
            let variables = sources.of(pointer, Half::Image, |_| false)?;
            let heaps = variables.into_iter().filter_map(|it| facts.heap(it));
            fetches.extend(heaps.map(|heap| (function.id().id(), (heap, ty, access))));
        }
    }
    Ok(fetches)
}

/// The pointer that an op fetches through, the type that it finds there, and its result.
fn fetched_by(facts: &Analyses, op: OpRef) -> Option<(Value, Type, Value)> {
    Some(match_op!(op {
        it: op::Load => (it.pointer(), it.result_type(), it.result()),
        it: op::UntypedImageTexelPointerEXT => (it.image(), it.image_type(), it.result()),
        it: op::ImageTexelPointer => (it.image(), facts.pointee_of(it.image())?.id(), it.result()),
        _ => return None,
    }))
}
