//! Image types, described by names in place of numbers.

use super::{Builder, options};
use crate::{
    Type,
    spec::{AccessQualifier, Dim, ImageFormat},
};

/// Whether an image holds depths: the `Depth` operand of `OpTypeImage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageDepth {
    /// It does not.
    No = 0,
    /// It does.
    Yes = 1,
    /// The type does not say.
    Unknown = 2,
}

/// The `Sampled` operand of `OpTypeImage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Usage {
    KnownAtRunTime = 0,
    Sampled = 1,
    Storage = 2,
}

/// What [`Builder::image_type`] declares.
///
/// ```
/// # use spirv_ops::{Builder, builder::{ImageDepth, ImageType}, spec::*};
/// # let mut b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450);
/// let float = b.scalar_type::<f32>();
/// let shadow_maps = ImageType::sampled(float, Dim::Dim2D).arrayed(true).depth(ImageDepth::Yes);
/// let shadow_maps = b.image_type(shadow_maps);
/// let target = b.image_type(ImageType::storage(float, Dim::Dim2D, ImageFormat::Rgba8));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct ImageType {
    sampled_type: Type,
    dim: Dim,
    depth: ImageDepth,
    is_arrayed: bool,
    is_multisampled: bool,
    usage: Usage,
    format: ImageFormat,
    access: Option<AccessQualifier>,
}

impl ImageType {
    /// An image that is read through a sampler, or fetched from.
    pub fn sampled(sampled_type: Type, dim: Dim) -> Self {
        Self {
            sampled_type,
            dim,
            depth: ImageDepth::No,
            is_arrayed: false,
            is_multisampled: false,
            usage: Usage::Sampled,
            format: ImageFormat::Unknown,
            access: None,
        }
    }

    /// An image that is read and written without a sampler, or a subpass input.
    pub fn storage(sampled_type: Type, dim: Dim, format: ImageFormat) -> Self {
        Self {
            usage: Usage::Storage,
            format,
            ..Self::sampled(sampled_type, dim)
        }
    }

    /// An OpenCL image. Its sampled type is `void`.
    pub fn kernel(void: Type, dim: Dim, access: AccessQualifier) -> Self {
        Self {
            usage: Usage::KnownAtRunTime,
            access: Some(access),
            ..Self::sampled(void, dim)
        }
    }

    /// Sets whether it holds depths. At first it does not.
    pub fn depth(self, depth: ImageDepth) -> Self {
        Self { depth, ..self }
    }

    /// Sets whether it has layers. At first it has none.
    pub fn arrayed(self, is_arrayed: bool) -> Self {
        Self { is_arrayed, ..self }
    }

    /// Sets whether a texel has several samples. At first it has one.
    pub fn multisampled(self, is_multisampled: bool) -> Self {
        Self {
            is_multisampled,
            ..self
        }
    }

    /// Sets the format of its texels.
    pub fn format(self, format: ImageFormat) -> Self {
        Self { format, ..self }
    }
}

/// # Images
impl Builder {
    /// `OpTypeImage`, from a description.
    #[track_caller]
    pub fn image_type(&mut self, image: ImageType) -> Type {
        let mut options = options::TypeImage::new();
        if let Some(access) = image.access {
            options = options.access_qualifier(access);
        }
        self.type_image_with(
            image.sampled_type,
            image.dim,
            image.depth as u32,
            image.is_arrayed.into(),
            image.is_multisampled.into(),
            image.usage as u32,
            image.format,
            options,
        )
    }
}
