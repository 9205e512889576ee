//! Descriptors, push constants and shader records.

use super::{
    context::{Context, Outcome},
    data::{DataType, Scalar, Struct},
    describe::{TypeCollector, scalar_of},
    error::Cause,
    vulkan::DescriptorType,
};
use crate::{
    Type, Value,
    analysis::{Class, Ty, Variable},
    spec::{DecorationKind, Dim, ImageFormat, Opcode, StorageClass},
};
use alloc::string::String;
use hashbrown::HashMap;

/// A variable with a `Binding`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Binding {
    /// The variable.
    pub variable: Value,
    /// Its debug name. A GLSL block without an instance name has only that of its struct.
    pub name: Option<String>,
    /// Its `DescriptorSet`, or 0 where it has none, as in OpenGL.
    pub set: u32,
    /// Its `Binding`.
    pub binding: u32,
    /// None for what Vulkan has no descriptor for, such as an atomic counter of OpenGL.
    pub descriptor_type: Option<DescriptorType>,
    /// The product of the array lengths: 1 for no array, and none for a runtime array.
    pub count: Option<u32>,
    /// What the variable holds. An untyped variable may leave that open.
    #[cfg_attr(
        feature = "serde",
        serde(flatten, serialize_with = "super::stored::data_or_nulls")
    )]
    pub data: Option<DataType>,
    /// For a buffer, the [`size`](super::Struct::size) of its block.
    pub size: Option<u64>,
    /// For an image, a texel buffer or an input attachment.
    pub image: Option<Image>,
    /// For an input attachment.
    pub input_attachment_index: Option<u32>,
    /// Whether it, or each member of its block, is declared `NonWritable`.
    #[cfg_attr(feature = "serde", serde(rename = "read_only"))]
    pub is_read_only: bool,
    /// Whether it, or each member of its block, is declared `NonReadable`.
    #[cfg_attr(feature = "serde", serde(rename = "write_only"))]
    pub is_write_only: bool,
    /// Whether another variable has the same set and binding.
    #[cfg_attr(feature = "serde", serde(rename = "aliased"))]
    pub is_aliased: bool,
    /// The variable that holds the counter of an HLSL structured buffer.
    pub counter: Option<Value>,
    /// Its type in the source language, from `UserTypeGOOGLE`.
    pub user_type: Option<String>,
}

/// The properties of an image type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Image {
    /// The `OpTypeImage`.
    #[cfg_attr(feature = "serde", serde(rename = "type_id"))]
    pub ty: Type,
    /// Its dimensions.
    pub dim: Dim,
    /// Whether it is a depth image, if the module says.
    #[cfg_attr(feature = "serde", serde(rename = "depth"))]
    pub is_depth: Option<bool>,
    /// Whether it has layers.
    #[cfg_attr(feature = "serde", serde(rename = "arrayed"))]
    pub is_arrayed: bool,
    /// Whether it has several samples for each texel.
    #[cfg_attr(feature = "serde", serde(rename = "multisampled"))]
    pub is_multisampled: bool,
    /// [`Format::of_image`](super::Format::of_image) gives Vulkan's.
    #[cfg_attr(feature = "serde", serde(with = "super::stored::image_format"))]
    pub format: ImageFormat,
    /// The components that reading it gives.
    pub sampled_type: Option<Scalar>,
}

/// A block that has no descriptor: push constants, or a shader record.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct BufferBlock {
    /// The variable.
    pub variable: Value,
    /// Its debug name.
    pub name: Option<String>,
    /// What it holds.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub data: DataType,
    /// The lowest offset of a member.
    pub offset: u32,
    /// From there to the end; 0 for a struct that is no `Block` and has no layout.
    pub size: u32,
}

/// What a block's members have in common.
#[derive(Clone, Copy, Default)]
struct BlockSummary {
    start: u32,
    /// None if the struct has no layout.
    end: Option<u64>,
    is_read_only: bool,
    is_write_only: bool,
}

/// Describes variables, and keeps the types that they lead to.
pub(super) struct Resources<'c, 'm> {
    cx: &'c Context<'m>,
    pub collector: TypeCollector,
    summaries: HashMap<Type, BlockSummary>,
}

/// Above this many members, the summary of a block is kept for the next variable of its type.
const WIDE_BLOCK: usize = 32;

impl<'c, 'm> Resources<'c, 'm> {
    pub fn new(cx: &'c Context<'m>) -> Self {
        Self {
            cx,
            collector: TypeCollector::default(),
            summaries: HashMap::new(),
        }
    }

    pub fn binding(&mut self, variable: &Variable, binding: u32) -> Outcome<Binding> {
        let cx = self.cx;
        let find = |kind| cx.decorations.find(variable.result, kind);
        let literal = |kind| cx.decorations.literal(variable.result, kind);
        let whole = variable.data_type.map(|ty| cx.ty(ty));
        let data = whole.map(|ty| cx.data_type(ty)).transpose()?;
        let under_arrays = data.as_ref().filter(|it| !it.dimensions.is_empty());
        let element = under_arrays.map(|data| cx.ty(data.element)).or(whole);
        let descriptor_type = descriptor_type(cx, variable.storage_class, element);
        let block = element.filter(|ty| ty.is_struct() && descriptor_type.is_some());
        let summary = block.map(|ty| self.add_block(ty.id())).transpose()?;
        let summary = summary.unwrap_or_default();
        Ok(Binding {
            variable: variable.result,
            name: cx.name(variable.result, None)?,
            set: literal(DecorationKind::DescriptorSet).unwrap_or(0),
            binding,
            descriptor_type,
            count: data.as_ref().map_or(Ok(Some(1)), descriptor_count)?,
            data,
            size: summary.end,
            image: element.and_then(|ty| describe_image(cx, ty)),
            input_attachment_index: literal(DecorationKind::InputAttachmentIndex),
            is_read_only: summary.is_read_only || find(DecorationKind::NonWritable).is_some(),
            is_write_only: summary.is_write_only || find(DecorationKind::NonReadable).is_some(),
            is_aliased: false,
            counter: find(DecorationKind::CounterBuffer).and_then(|it| it.parameter()),
            user_type: cx.text(find(DecorationKind::UserTypeGOOGLE))?,
        })
    }

    pub fn block(&mut self, variable: &Variable, ty: Type) -> Outcome<BufferBlock> {
        let data = self.cx.data_type(self.cx.ty(ty))?;
        let summary = self.add_block(data.element)?;
        let offset = summary.start;
        let end = summary.end.unwrap_or(0);
        let end = u32::try_from(end).map_err(|_| Cause::Overflow("the size of the block"))?;
        Ok(BufferBlock {
            variable: variable.result,
            name: self.cx.name(variable.result, None)?,
            data,
            offset,
            size: end - offset,
        })
    }

    fn add_block(&mut self, block: Type) -> Outcome<BlockSummary> {
        self.collector.add(self.cx, block)?;
        let Some(Struct { members, size, .. }) = self.collector.structs.get(&block) else {
            return Ok(BlockSummary::default());
        };
        let summarize = || BlockSummary {
            start: members.iter().map(|it| it.offset).min().unwrap_or(0),
            end: Some(*size),
            is_read_only: !members.is_empty() && members.iter().all(|it| it.is_read_only),
            is_write_only: !members.is_empty() && members.iter().all(|it| it.is_write_only),
        };
        if members.len() > WIDE_BLOCK {
            return Ok(*self.summaries.entry(block).or_insert_with(summarize));
        }
        Ok(summarize())
    }
}

fn descriptor_count(data: &DataType) -> Outcome<Option<u32>> {
    let mut count = 1u64;
    for dimension in &data.dimensions {
        let Some(length) = dimension.length else {
            return Ok(None);
        };
        count = count.saturating_mul(length);
    }
    let count = u32::try_from(count).map_err(|_| Cause::Overflow("the number of descriptors"))?;
    Ok(Some(count))
}

pub(super) fn descriptor_type(
    cx: &Context,
    class: StorageClass,
    ty: Option<Ty>,
) -> Option<DescriptorType> {
    let has = |kind| ty.is_some_and(|ty| cx.decorations.has(ty.id(), kind));
    let is_block = ty.is_none_or(|ty| !ty.is_struct()) || has(DecorationKind::Block);
    match class {
        StorageClass::Uniform | StorageClass::StorageBuffer if has(DecorationKind::BufferBlock) => {
            Some(DescriptorType::StorageBuffer)
        }
        StorageClass::StorageBuffer if is_block => Some(DescriptorType::StorageBuffer),
        StorageClass::Uniform if is_block => Some(DescriptorType::UniformBuffer),
        StorageClass::UniformConstant | StorageClass::TileAttachmentQCOM => handle_type(ty?),
        _ => None,
    }
}

fn handle_type(ty: Ty) -> Option<DescriptorType> {
    let Some(image) = ty.image() else {
        return match ty.opcode() {
            Opcode::TypeSampler => Some(DescriptorType::Sampler),
            Opcode::TypeAccelerationStructureKHR => Some(DescriptorType::AccelerationStructure),
            Opcode::TypeTensorARM => Some(DescriptorType::Tensor),
            _ => None,
        };
    };
    let is_storage = image.sampled() == 2;
    Some(match image.dim() {
        Dim::SubpassData => DescriptorType::InputAttachment,
        Dim::Buffer if is_storage => DescriptorType::StorageTexelBuffer,
        Dim::Buffer => DescriptorType::UniformTexelBuffer,
        _ if ty.is(Class::SAMPLED_IMAGE) => DescriptorType::CombinedImageSampler,
        _ if is_storage => DescriptorType::StorageImage,
        _ => DescriptorType::SampledImage,
    })
}

pub(super) fn describe_image(cx: &Context, ty: Ty) -> Option<Image> {
    let image = ty.image()?;
    Some(Image {
        ty: image.result(),
        dim: image.dim(),
        is_depth: (image.depth() <= 1).then_some(image.depth() == 1),
        is_arrayed: image.arrayed() != 0,
        is_multisampled: image.ms() != 0,
        format: image.image_format(),
        sampled_type: scalar_of(cx.ty(image.sampled_type())),
    })
}

/// Sorts by set and binding, and relates the bindings to each other.
pub(super) fn arrange(bindings: &mut [Binding]) {
    bindings.sort_by_key(|it| (it.set, it.binding));
    for same in bindings.chunk_by_mut(|a, b| (a.set, a.binding) == (b.set, b.binding)) {
        let is_aliased = same.len() > 1;
        same.iter_mut().for_each(|it| it.is_aliased = is_aliased);
    }
    find_counters_by_name(bindings);
}

/// Without the decoration, only a name ties a counter to its buffer: DXC's `counter.var.name`, or
/// glslang's `name@count`.
fn find_counters_by_name(bindings: &mut [Binding]) {
    let counted = |counter: &Binding| {
        let name = counter.name.as_deref()?;
        let buffer = name
            .strip_prefix("counter.var.")
            .or(name.strip_suffix("@count"))?;
        Some((String::from(buffer), counter.variable))
    };
    let counters: HashMap<_, _> = bindings.iter().filter_map(counted).collect();
    for buffer in bindings.iter_mut().filter(|it| it.counter.is_none()) {
        buffer.counter = buffer
            .name
            .as_ref()
            .and_then(|it| counters.get(it))
            .copied();
    }
}
