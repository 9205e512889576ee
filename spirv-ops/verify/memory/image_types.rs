//! Image types, and images combined with samplers.
//!
//! Follows SPIR-V 3.3.6 "Type-Declaration Instructions", 3.3.10 "Image Instructions"; Vulkan,
//! "Standalone SPIR-V Validation".

use super::{
    common::{is_bindable, operands_of},
    image::{Image, Numeric, Usage},
};
use crate::verify::prelude::*;

fn is_core_in_function(info: &OpInfo) -> bool {
    info.set().is_none() && info.section >= Section::Global
}

fn takes_combined_image(cx: &Context, opcode: Opcode) -> bool {
    match opcode {
        Opcode::CopyObject | Opcode::ExtInst | Opcode::ConvertSampledImageToUNV => true,
        Opcode::Store => cx.has(Capability::BindlessTextureNV),
        _ => opcode
            .name()
            .is_some_and(|name| name.starts_with("OpImage")),
    }
}

rules!(
    /// Depth and Sampled of an image type are 0, 1 or 2, and Arrayed and MS are 0 or 1.
    #[rule(Types)]
    fn image_type_ranges(_cx: &Context, image: op::TypeImage) -> Outcome {
        let operands = [
            ("Depth", image.depth(), 2),
            ("Arrayed", image.arrayed(), 1),
            ("MS", image.ms(), 1),
            ("Sampled", image.sampled(), 2),
        ];
        for (name, value, highest) in operands {
            ensure!(
                value <= highest,
                "{name} is {value}, but cannot be more than {highest}"
            );
        }
        Ok(())
    }

    /// A subpass input is a storage image of unknown format, and in Vulkan it is not arrayed.
    #[rule(Types, vuid("VUID-StandaloneSpirv-OpTypeImage-06214"))]
    fn subpass_image_type(cx: &Context, image: op::TypeImage) -> Outcome {
        let image = Image::from(image);
        if image.dim == Dim::SubpassData {
            ensure!(
                image.usage == Usage::Storage,
                "a subpass input must have Sampled 2"
            );
            ensure!(
                image.format == ImageFormat::Unknown,
                "a subpass input must have the format Unknown"
            );
            ensure!(
                !image.is_arrayed || !cx.is_vulkan(),
                "a subpass input cannot be arrayed in Vulkan"
            );
        }
        Ok(())
    }

    /// A tile image is a storage image of numbers in an unknown format, with Depth and Arrayed 0.
    #[rule(Types)]
    fn tile_image_type(cx: &Context, image: op::TypeImage) -> Outcome {
        let image = Image::from(image);
        if image.dim == Dim::TileImageDataEXT {
            ensure!(
                !cx.ty(image.sampled_type).is_void(),
                "the sampled type of a tile image cannot be void"
            );
            ensure!(
                image.usage == Usage::Storage,
                "a tile image must have Sampled 2"
            );
            ensure!(
                image.format == ImageFormat::Unknown,
                "a tile image must have the format Unknown"
            );
            ensure!(
                !image.is_depth && !image.is_arrayed,
                "a tile image must have Depth 0 and Arrayed 0"
            );
        }
        Ok(())
    }

    /// In Vulkan, a sampled type is a 32-bit float, or a 32- or 64-bit integer.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-OpTypeImage-04656"))]
    fn vulkan_sampled_type(cx: &Context, image: op::TypeImage) -> Outcome {
        let ty = cx.ty(image.sampled_type());
        ensure!(
            ty.has_width(32) || ty.is_int_of(64),
            "Vulkan has no images of {ty}"
        );
        Ok(())
    }

    /// In Vulkan, an image type says whether it is sampled.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-OpTypeImage-04657"))]
    fn vulkan_image_usage(_cx: &Context, image: op::TypeImage) -> Outcome {
        ensure!(image.sampled() != 0, "Sampled must be 1 or 2 in Vulkan");
        Ok(())
    }

    /// Vulkan has no rectangle images.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-OpTypeImage-09638"))]
    fn vulkan_image_dim(_cx: &Context, image: op::TypeImage) -> Outcome {
        ensure!(image.dim() != Dim::Rect);
        Ok(())
    }

    /// In Vulkan, the format of an image agrees with its sampled type in kind and width.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-Image-04965"))]
    fn format_matches_sampled_type(cx: &Context, image: op::TypeImage) -> Outcome {
        let format = image.image_format();
        let Some(numeric) = Numeric::of(format) else {
            return Ok(());
        };
        let ty = cx.ty(image.sampled_type());
        let is_wide = matches!(format, ImageFormat::R64i | ImageFormat::R64ui);
        ensure!(
            ty.is_int() == (numeric != Numeric::Float) && ty.is_int_of(64) == is_wide,
            "the format {format} does not hold {ty}"
        );
        Ok(())
    }

    /// In OpenCL, an image type is void, has an access qualifier, has MS and Sampled 0, and is
    /// arrayed only if it is 1D or 2D.
    #[rule(Types, opencl)]
    fn opencl_image_type(cx: &Context, declared: op::TypeImage) -> Outcome {
        let image = Image::from(declared);
        let dim = image.dim;
        ensure!(
            cx.ty(image.sampled_type).is_void(),
            "the sampled type must be void in OpenCL"
        );
        ensure!(
            !image.is_arrayed || matches!(dim, Dim::Dim1D | Dim::Dim2D),
            "OpenCL has no arrays of {dim} images"
        );
        ensure!(!image.is_multisampled, "MS must be 0 in OpenCL");
        ensure!(declared.sampled() == 0, "Sampled must be 0 in OpenCL");
        ensure!(
            declared.access_qualifier().is_some(),
            "an image needs an access qualifier in OpenCL"
        );
        Ok(())
    }

    /// The image of a sampled image type is no storage image.
    #[rule(Types, vuid("VUID-StandaloneSpirv-OpTypeImage-04657"))]
    fn sampled_image_type(cx: &Context, ty: op::TypeSampledImage) -> Outcome {
        let image = cx.ty(ty.image_type()).image().map(Image::from);
        ensure!(
            image.is_none_or(|it| it.usage != Usage::Storage),
            "a storage image cannot be combined with a sampler"
        );
        Ok(())
    }

    /// In Vulkan, no image, sampler, acceleration structure or tensor is undefined.
    #[rule(Images, vulkan("VUID-StandaloneSpirv-OpUndef-12464"), pedantic)]
    fn handle_is_not_undefined(cx: &Context, undefined: op::Undef) -> Outcome {
        ensure!(!is_bindable(cx.ty(undefined.result_type())));
        Ok(())
    }

    /// OpSampledImage takes no storage image.
    #[rule(Types, vuid("VUID-StandaloneSpirv-OpTypeSampledImage-06671"))]
    fn combined_image_is_sampled(cx: &Context, combine: op::SampledImage) -> Outcome {
        ensure!(
            Image::of(cx, combine.image()).is_none_or(|it| it.usage != Usage::Storage),
            "a storage image cannot be combined with a sampler"
        );
        Ok(())
    }

    /// OpSampledImage takes an image of the result's image type, but for Depth.
    #[rule(Types)]
    fn sampled_image_matches(cx: &Context, combine: op::SampledImage) -> Outcome {
        let found = cx.type_of(combine.image());
        let Some((own, wanted)) = found.image().zip(cx.ty(combine.result_type()).image()) else {
            return Ok(());
        };
        let shape = |it: op::TypeImage| {
            let layout = (it.dim(), it.arrayed(), it.ms(), it.image_format());
            (
                it.sampled_type(),
                layout,
                it.sampled(),
                it.access_qualifier(),
            )
        };
        ensure!(
            shape(own) == shape(wanted) || Image::from(own).usage == Usage::Storage,
            "the image must have the image type of the result, {}, but has {found}",
            cx.ty(wanted.result())
        );
        Ok(())
    }

    /// The result of OpSampledImage goes straight to an image op in the same block.
    #[rule(
        Ids,
        among(Ops::Where(is_core_in_function)),
        taking(Class::SAMPLED_IMAGE)
    )]
    fn sampled_image_use(cx: &Context, op: OpRef) -> Outcome {
        if op.opcode() == Opcode::Phi && cx.options.before_hlsl_legalization {
            return Ok(());
        }
        let is_combined = |&value: &Value| cx.opcode_of(value) == Some(Opcode::SampledImage);
        for value in operands_of(op, Role::Value).filter(is_combined) {
            let opcode = op.opcode();
            ensure!(
                takes_combined_image(cx, opcode),
                "{value} comes from an OpSampledImage, so {opcode} cannot take it"
            );
            ensure!(
                cx.is_in_current_block(value),
                "{value} comes from an OpSampledImage in another block"
            );
        }
        Ok(())
    }
);
