//! What entry points take from descriptor heaps.

use super::{
    Access, Heap,
    bindings::{Image, Resources, describe_image, descriptor_type},
    context::{Context, Outcome},
    data::DataType,
    vulkan::DescriptorType,
};
use crate::{analysis::HeapAccess, spec::StorageClass};
use alloc::vec::Vec;

/// All that an entry point takes from a heap as one type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct HeapUse {
    /// Which heap.
    pub heap: Heap,
    /// None for plain data, which is read from the heap's own memory.
    pub descriptor_type: Option<DescriptorType>,
    /// The descriptor, the data, or what a buffer holds. Untyped pointers may leave that open.
    #[cfg_attr(
        feature = "serde",
        serde(flatten, serialize_with = "super::stored::data_or_nulls")
    )]
    pub data: Option<DataType>,
    /// For a struct, its [`size`](super::Struct::size).
    pub size: Option<u64>,
    /// For an image, a texel buffer or an input attachment.
    pub image: Option<Image>,
    /// What is done with it.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub access: Access,
    /// For a buffer, the members that are used.
    pub used_members: Vec<MemberUse>,
}

/// A member of a buffer from a heap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct MemberUse {
    /// As in a [`MemberAccess`](super::MemberAccess).
    pub path: Vec<u32>,
    /// What is done with it.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub access: Access,
}

pub(super) fn describe(
    cx: &Context,
    types: &mut Resources,
    accesses: &[HeapAccess],
) -> Outcome<Vec<HeapUse>> {
    cx.charge(accesses.len())?;
    let by_type = accesses.chunk_by(HeapAccess::is_of_same_type);
    by_type
        .map(|accesses| describe_type(cx, types, accesses))
        .collect()
}

fn describe_type(cx: &Context, types: &mut Resources, accesses: &[HeapAccess]) -> Outcome<HeapUse> {
    let HeapAccess {
        heap, buffer, ty, ..
    } = accesses[0];
    let data = ty.map(|ty| cx.data_type(cx.ty(ty))).transpose()?;
    let element = data.as_ref().map(|it| cx.ty(it.element));
    let mut size = None;
    if let Some(element) = element {
        types.collector.add(cx, element.id())?;
        size = types.collector.structs.get(&element.id()).map(|it| it.size);
    }
    let class = buffer.unwrap_or(StorageClass::UniformConstant);
    // An untyped pointer may take a buffer for a struct that is no block.
    let descriptor_type =
        descriptor_type(cx, class, element).or_else(|| descriptor_type(cx, class, None));
    let members = accesses
        .iter()
        .filter(|_| buffer.is_some())
        .map(|it| MemberUse {
            path: it.path.clone(),
            access: it.access,
        });
    Ok(HeapUse {
        heap,
        descriptor_type,
        data,
        size,
        image: element.and_then(|ty| describe_image(cx, ty)),
        access: accesses.iter().map(|it| it.access).collect(),
        used_members: members.collect(),
    })
}
