//! Questions about an image.
//!
//! Follows SPIR-V 3.3.10 "Image Instructions".

use super::{
    common::{class_of, with_view},
    image::{Image, Usage},
};
use crate::verify::prelude::*;

family!(
    /// A question about an image without a sampler.
    struct Query { image: Value } of ImageQuerySize, ImageQuerySizeLod, ImageQueryLevels,
    ImageQuerySamples, ImageQueryFormat, ImageQueryOrder
);

family!(
    /// A question for the size of an image.
    struct SizeQuery { image: Value, result_type: Type } of ImageQuerySize, ImageQuerySizeLod
);

family!(
    /// A question about the levels of an image.
    struct LevelQuery { image: Value } of ImageQuerySizeLod, ImageQueryLevels
);

rules!(
    /// An image is asked only for what it has: levels, samples, or one size.
    #[rule(Types)]
    fn image_suits_query(cx: &Context, query: Query) -> Outcome {
        let Some(image) = Image::of(cx, query.image) else {
            return Ok(());
        };
        let Image {
            dim,
            is_multisampled,
            ..
        } = image;
        let opcode = query.opcode();
        let has_dim = match opcode {
            Opcode::ImageQuerySizeLod | Opcode::ImageQueryLevels => image.has_levels(),
            Opcode::ImageQuerySize => !matches!(dim, Dim::SubpassData | Dim::TileImageDataEXT),
            Opcode::ImageQuerySamples => dim == Dim::Dim2D,
            _ => dim != Dim::TileImageDataEXT,
        };
        ensure!(has_dim, "{opcode} cannot take a {dim} image");
        match opcode {
            Opcode::ImageQuerySizeLod => {
                ensure!(!is_multisampled, "a multisampled image has no levels");
            }
            Opcode::ImageQuerySamples => {
                ensure!(is_multisampled, "the image must be multisampled");
            }
            Opcode::ImageQuerySize => {
                ensure!(
                    !image.has_levels() || is_multisampled || image.usage != Usage::Sampling,
                    "the image has levels, so its size is asked with OpImageQuerySizeLod"
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// A size has a component for each dimension, and one for the layers.
    #[rule(Types)]
    fn size_has_components(cx: &Context, query: SizeQuery) -> Outcome {
        let Some(image) = Image::of(cx, query.image) else {
            return Ok(());
        };
        let Some(plane) = image.plane() else {
            return Ok(());
        };
        let wanted = if image.dim == Dim::Cube { 2 } else { plane } + u32::from(image.is_arrayed);
        let ty = cx.ty(query.result_type);
        ensure!(
            ty.count() == Some(wanted),
            "the result must have {wanted} components, but has {ty}"
        );
        Ok(())
    }

    /// In Vulkan, only an image with Sampled 1 is asked about its levels.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-OpImageQuerySizeLod-04659"))]
    fn levels_of_sampled_image(cx: &Context, query: LevelQuery) -> Outcome {
        ensure!(Image::of(cx, query.image).is_none_or(|it| it.usage == Usage::Sampling));
        Ok(())
    }

    /// A tile attachment cannot be queried.
    #[rule(Types, vuid("VUID-StandaloneSpirv-TileAttachmentQCOM-10697"))]
    fn tile_attachment_is_not_queried(cx: &Context, query: Query) -> Outcome {
        let pointer = cx
            .def(query.image)
            .and_then(|op| with_view!(op, it: Load => it.pointer()));
        ensure!(pointer.and_then(|it| class_of(cx, it)) != Some(StorageClass::TileAttachmentQCOM));
        Ok(())
    }
);
