//! The sizes of descriptors in a heap, which only the device knows.

use crate::{analysis::Ty, spec::Opcode};

/// The size and the alignment of one kind of descriptor, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescriptorLayout {
    /// Such as the device's `imageDescriptorSize`.
    pub size: u32,
    /// Such as the device's `imageDescriptorAlignment`.
    pub alignment: u32,
}

/// A descriptor that fits anywhere, which stands for one that is not known.
impl Default for DescriptorLayout {
    fn default() -> Self {
        Self {
            size: 0,
            alignment: 1,
        }
    }
}

/// How a device lays descriptors out in a heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DescriptorLayouts {
    /// Of buffers and acceleration structures.
    pub buffer: DescriptorLayout,
    /// Of images.
    pub image: DescriptorLayout,
    /// Of samplers.
    pub sampler: DescriptorLayout,
    /// Of tensors.
    pub tensor: DescriptorLayout,
}

/// The descriptors that a device lays out alike.
#[derive(Clone, Copy)]
pub(crate) enum DescriptorKind {
    Buffer,
    Image,
    Sampler,
    Tensor,
}

impl DescriptorKind {
    pub fn of(ty: Ty) -> Option<Self> {
        match ty.opcode() {
            Opcode::TypeBufferEXT | Opcode::TypeAccelerationStructureKHR => Some(Self::Buffer),
            Opcode::TypeImage => Some(Self::Image),
            Opcode::TypeSampler => Some(Self::Sampler),
            Opcode::TypeTensorARM => Some(Self::Tensor),
            _ => None,
        }
    }
}

impl DescriptorLayouts {
    pub(super) fn of(&self, ty: Ty) -> DescriptorLayout {
        let DescriptorLayout { size, alignment } = match DescriptorKind::of(ty) {
            Some(DescriptorKind::Buffer) => self.buffer,
            Some(DescriptorKind::Image) => self.image,
            Some(DescriptorKind::Sampler) => self.sampler,
            Some(DescriptorKind::Tensor) => self.tensor,
            None => DescriptorLayout::default(),
        };
        DescriptorLayout {
            size,
            alignment: alignment.max(1),
        }
    }
}
