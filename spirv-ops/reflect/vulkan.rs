//! Descriptor types and stages, with Vulkan's values.

use crate::spec::ExecutionModel;
use core::fmt;

/// A `VkDescriptorType`. Whether a buffer is dynamic is the application's choice, and not the
/// shader's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
#[repr(i32)]
#[allow(missing_docs, reason = "they are named as Vulkan names them")]
pub enum DescriptorType {
    Sampler = 0,
    CombinedImageSampler = 1,
    SampledImage = 2,
    StorageImage = 3,
    UniformTexelBuffer = 4,
    StorageTexelBuffer = 5,
    UniformBuffer = 6,
    StorageBuffer = 7,
    InputAttachment = 10,
    AccelerationStructure = 1_000_150_000,
    Tensor = 1_000_460_000,
}

impl DescriptorType {
    /// Vulkan's value.
    pub const fn as_raw(self) -> i32 {
        self as i32
    }

    /// Vulkan's name in lower case, without prefix or suffix: `uniform_buffer`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Sampler => "sampler",
            Self::CombinedImageSampler => "combined_image_sampler",
            Self::SampledImage => "sampled_image",
            Self::StorageImage => "storage_image",
            Self::UniformTexelBuffer => "uniform_texel_buffer",
            Self::StorageTexelBuffer => "storage_texel_buffer",
            Self::UniformBuffer => "uniform_buffer",
            Self::StorageBuffer => "storage_buffer",
            Self::InputAttachment => "input_attachment",
            Self::AccelerationStructure => "acceleration_structure",
            Self::Tensor => "tensor",
        }
    }
}

impl fmt::Display for DescriptorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

macro_rules! stages {
    ($($constant:ident = $bit:literal, $name:literal, $($model:ident)|+;)*) => {
        bitflags::bitflags! {
            /// A set of shader stages: `VkShaderStageFlags`.
            #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct Stages: u32 {$(
                #[doc = concat!("The `", $name, "` stage.")]
                const $constant = $bit;
            )*}
        }

        impl Stages {
            const NAMES: &[(Self, &str)] = &[$((Self::$constant, $name)),*];

            /// The name of one stage's bit, without the suffix of an extension.
            pub(crate) fn bit_name(self) -> Option<&'static str> {
                match self {
                    $(Self::$constant => Some(concat!("VK_SHADER_STAGE_", stringify!($constant), "_BIT")),)*
                    _ => None,
                }
            }

            /// The stage of an execution model. A kernel has none.
            pub fn of(model: ExecutionModel) -> Self {
                match model {
                    $($(ExecutionModel::$model)|+ => Self::$constant,)*
                    _ => Self::empty(),
                }
            }
        }
    };
}

stages! {
    VERTEX = 0x1, "vertex", Vertex;
    TESSELLATION_CONTROL = 0x2, "tessellation_control", TessellationControl;
    TESSELLATION_EVALUATION = 0x4, "tessellation_evaluation", TessellationEvaluation;
    GEOMETRY = 0x8, "geometry", Geometry;
    TASK = 0x40, "task", TaskEXT | TaskNV;
    MESH = 0x80, "mesh", MeshEXT | MeshNV;
    FRAGMENT = 0x10, "fragment", Fragment;
    COMPUTE = 0x20, "compute", GLCompute;
    RAYGEN = 0x100, "raygen", RayGenerationKHR;
    ANY_HIT = 0x200, "any_hit", AnyHitKHR;
    CLOSEST_HIT = 0x400, "closest_hit", ClosestHitKHR;
    MISS = 0x800, "miss", MissKHR;
    INTERSECTION = 0x1000, "intersection", IntersectionKHR;
    CALLABLE = 0x2000, "callable", CallableKHR;
}

impl Stages {
    /// Vulkan's bits.
    pub const fn as_raw(self) -> u32 {
        self.bits()
    }

    /// Vulkan's name for each stage, in lower case and without prefix or suffix.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let held = Self::NAMES.iter().filter(move |(it, _)| self.contains(*it));
        held.map(|&(_, name)| name)
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = self.names();
        f.write_str(names.next().unwrap_or("none"))?;
        names.try_for_each(|name| write!(f, "+{name}"))
    }
}

impl fmt::Debug for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
