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

impl DescriptorLayouts {
    pub(super) fn of(&self, ty: Ty) -> DescriptorLayout {
        let DescriptorLayout { size, alignment } = match ty.opcode() {
            Opcode::TypeBufferEXT | Opcode::TypeAccelerationStructureKHR => self.buffer,
            Opcode::TypeImage => self.image,
            Opcode::TypeSampler => self.sampler,
            Opcode::TypeTensorARM => self.tensor,
            _ => DescriptorLayout::default(),
        };
        DescriptorLayout {
            size,
            alignment: alignment.max(1),
        }
    }
}
