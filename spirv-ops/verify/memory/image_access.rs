//! Sampling, fetching, gathering, reading and writing texels, and pointing at them.
//!
//! Follows SPIR-V 3.3.10 "Image Instructions"; Vulkan, "Standalone SPIR-V Validation".

use super::{
    common::{fixed_enum, same, with_view},
    image::{Access, Action, Image, Numeric, Usage},
};
use crate::verify::prelude::*;
use ImageOperandsBits as Bit;

/// How many components the coordinate needs.
fn coordinates(access: &Access) -> Option<u32> {
    let image = access.image;
    Some(match access.action {
        Action::QueryLod => image.plane()?,
        // The layer and the face of a cube share one coordinate.
        Action::Read | Action::Write | Action::Point if image.dim == Dim::Cube => 3,
        _ => image.plane()? + u32::from(image.is_arrayed) + u32::from(access.is_projective()),
    })
}

fn is_zero_vector(cx: &Context, value: Value) -> bool {
    match cx.def(value).and_then(OpRef::cast::<op::ConstantComposite>) {
        Some(vector) => vector
            .constituents()
            .map(|it| cx.integer(it))
            .eq([Some(0); 2]),
        None => cx.opcode_of(value) == Some(Opcode::ConstantNull),
    }
}

fn check_dim(access: &Access) -> Outcome {
    let dim = access.image.dim;
    let is_allowed = match access.action {
        _ if dim.info().is_none() => true,
        _ if access.is_projective() => {
            matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Rect)
        }
        Action::SampleImplicit | Action::SampleExplicit => true,
        Action::Gather if access.op.opcode() == Opcode::ImageGatherQCOM => {
            matches!(dim, Dim::Dim2D | Dim::Rect)
        }
        Action::Gather => matches!(dim, Dim::Dim2D | Dim::Cube | Dim::Rect),
        Action::Fetch => dim != Dim::Cube,
        Action::QueryLod => access.image.has_levels(),
        Action::Read if access.op.opcode() == Opcode::ImageRead => dim != Dim::TileImageDataEXT,
        Action::Read | Action::Write | Action::Point => {
            !matches!(dim, Dim::SubpassData | Dim::TileImageDataEXT)
        }
    };
    ensure!(
        is_allowed,
        "{} cannot take a {dim} image",
        access.op.opcode()
    );
    Ok(())
}

/// An op that points at a texel.
#[derive(Clone, Copy)]
struct TexelPointer<'c> {
    access: Access<'c>,
    result: Ty<'c>,
    sample: Value,
}

impl<'c> Subject<'c> for TexelPointer<'c> {
    const OPS: Ops = ops![ImageTexelPointer, UntypedImageTexelPointerEXT];

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        let parts = with_view!(op, it: ImageTexelPointer | UntypedImageTexelPointerEXT => {
            (cx.ty(it.result_type()), it.sample())
        });
        if let Some((result, sample)) = parts {
            Access::each(cx, op, &mut |access| {
                visit(Self {
                    access,
                    result,
                    sample,
                })
            });
        }
    }
}

/// How many 16-bit floats an atomic on this format works on at once.
fn atomic_halves(cx: &Context, format: ImageFormat) -> Option<u32> {
    match format {
        _ if !cx.has(Capability::AtomicFloat16VectorNV) => None,
        ImageFormat::Rg16f => Some(2),
        ImageFormat::Rgba16f => Some(4),
        _ => None,
    }
}

family!(
    /// An op that reads a texel without a sampler.
    struct Read { image: Value, coordinate: Value } of ImageRead, ImageSparseRead
);

family!(
    /// An op that gathers one component of four texels.
    struct Gather { component: Value } of ImageGather, ImageSparseGather, ImageGatherQCOM
);

rules!(
    /// A coordinate has a component for each dimension, for the layer, and for a projection.
    #[rule(Types)]
    fn coordinate_has_components(cx: &Context, access: Access) -> Outcome {
        let coordinate = access.coordinate;
        let ty = cx.type_of(coordinate);
        let Some((count, wanted)) = ty.count().zip(coordinates(&access)) else {
            return Ok(());
        };
        ensure!(
            count >= wanted,
            "coordinate {coordinate} must have at least {wanted} components, but has {ty}"
        );
        ensure!(
            count == wanted || access.op.opcode() != Opcode::ImageTexelPointer,
            "coordinate {coordinate} must have {wanted} components, but has {ty}"
        );
        Ok(())
    }

    /// Each image op takes only some dimensionalities, and either sampled or storage images.
    #[rule(Types)]
    fn image_suits_op(cx: &Context, access: Access) -> Outcome {
        check_dim(&access)?;
        let image = access.image;
        match access.action {
            Action::SampleImplicit | Action::SampleExplicit | Action::Gather => {
                ensure!(
                    !image.is_multisampled,
                    "a multisampled image cannot be sampled"
                );
                ensure!(
                    !image.is_arrayed || !access.is_projective(),
                    "an arrayed image cannot be sampled with a projection"
                );
                ensure!(
                    !cx.ty(image.sampled_type).is_void() || !access.compares_depth(),
                    "the sampled type of an image whose depth is compared cannot be void"
                );
            }
            Action::Fetch => {
                ensure!(
                    image.usage == Usage::Sampling,
                    "only an image with Sampled 1 can be fetched from"
                );
            }
            Action::Read | Action::Write => {
                ensure!(
                    image.usage != Usage::Sampling,
                    "an image with Sampled 1 cannot be read or written"
                );
            }
            Action::QueryLod | Action::Point => {}
        }
        Ok(())
    }

    /// In Vulkan, the depth of a 3D image cannot be compared.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-OpImage-04777"))]
    fn depth_comparison_is_not_3d(_cx: &Context, access: Access) -> Outcome {
        ensure!(access.image.dim != Dim::Dim3D || !access.compares_depth());
        Ok(())
    }

    /// In Vulkan, an access is signed exactly if the image's integer format is.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-Image-04965"))]
    fn access_matches_format_sign(cx: &Context, access: Access) -> Outcome {
        let format = access.image.format;
        let sampled = cx.ty(access.image.sampled_type);
        if !sampled.is_int() || matches!(access.action, Action::QueryLod | Action::Point) {
            return Ok(());
        }
        let is_signed =
            access.has(Bit::SignExtend) || sampled.is_signed() && !access.has(Bit::ZeroExtend);
        let (wrong, sign) = if is_signed {
            (Numeric::Unsigned, "signed")
        } else {
            (Numeric::Signed, "unsigned")
        };
        ensure!(
            Numeric::of(format) != Some(wrong),
            "the access is {sign}, but the format {format} is not"
        );
        Ok(())
    }

    /// In Vulkan, the component to gather is a constant.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-OpImageGather-04664"))]
    fn gathered_component_is_constant(cx: &Context, gather: Gather) -> Outcome {
        ensure!(cx.is_constant(gather.component));
        Ok(())
    }

    /// The mode of OpImageGatherQCOM is one of the GatherModes.
    #[rule(Types)]
    fn gather_mode_exists(cx: &Context, gather: op::ImageGatherQCOM) -> Outcome {
        let mode = fixed_enum(cx, gather.mode());
        ensure!(mode.is_none_or(|mode: GatherModes| mode.info().is_some()));
        Ok(())
    }

    /// In Vulkan, a read gives four components.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-Result-04780"))]
    fn vulkan_read_has_four_components(cx: &Context, access: Access) -> Outcome {
        ensure!(
            access.action != Action::Read
                || access.texel(cx).is_none_or(|it| it.count() == Some(4))
        );
        Ok(())
    }

    /// In OpenCL, a read gives one float of a depth image and four components of any other.
    #[rule(Types, opencl)]
    fn opencl_read_result(cx: &Context, access: Access) -> Outcome {
        let Some(texel) = access.texel(cx).filter(|_| access.action == Action::Read) else {
            return Ok(());
        };
        ensure!(if access.image.is_depth {
            texel.is_float()
        } else {
            texel.count() == Some(4)
        });
        Ok(())
    }

    /// A subpass input is read at the constant coordinate (0, 0).
    #[rule(Types, vuid("VUID-StandaloneSpirv-SubpassData-04660"))]
    fn subpass_read(cx: &Context, read: Read) -> Outcome {
        if Image::of(cx, read.image).is_none_or(|image| image.dim != Dim::SubpassData) {
            return Ok(());
        }
        ensure!(
            is_zero_vector(cx, read.coordinate),
            "coordinate {} of a subpass input must be the constant (0, 0)",
            read.coordinate
        );
        Ok(())
    }

    /// A texel pointer points into the storage class Image, at the image's sampled type.
    #[rule(Types)]
    fn texel_pointer_type(cx: &Context, pointer: TexelPointer) -> Outcome {
        let TexelPointer { access, result, .. } = pointer;
        ensure!(
            result.storage_class() == Some(StorageClass::Image),
            "the result must point into Image, but has {result}"
        );
        let Some(texel) = result.pointee() else {
            return Ok(());
        };
        let sampled = cx.ty(access.image.sampled_type);
        let is_halves = texel.is(Class::FLOAT_VECTOR) && texel.has_width(16) && sampled.is_float();
        ensure!(
            same(texel, sampled)
                || is_halves && texel.count() == atomic_halves(cx, access.image.format),
            "the pointee of the result must be the image's sampled type, {sampled}, but is {texel}"
        );
        Ok(())
    }

    /// A texel pointer takes its image through a pointer that is untyped exactly if the op is.
    #[rule(
        Types,
        on(Opcode::ImageTexelPointer, Opcode::UntypedImageTexelPointerEXT)
    )]
    fn texel_pointer_image(cx: &Context, op: OpRef) -> Outcome {
        let image =
            with_view!(op, it: ImageTexelPointer | UntypedImageTexelPointerEXT => it.image());
        let is_untyped = op.opcode() == Opcode::UntypedImageTexelPointerEXT;
        ensure!(image.is_none_or(|it| cx.type_of(it).is_untyped_pointer() == is_untyped));
        Ok(())
    }

    /// The sample of a texel pointer is the constant 0, unless the image is multisampled.
    #[rule(Types)]
    fn texel_pointer_sample(cx: &Context, pointer: TexelPointer) -> Outcome {
        ensure!(
            pointer.access.image.is_multisampled || cx.integer(pointer.sample) == Some(0),
            "the sample must be 0 for an image that is not multisampled"
        );
        Ok(())
    }

    /// In Vulkan, a texel pointer is into an image whose format has atomics.
    #[rule(
        Types,
        vulkan(
            "VUID-StandaloneSpirv-OpImageTexelPointer-04658",
            "VUID-StandaloneSpirv-OpUntypedImageTexelPointerEXT-11416"
        )
    )]
    fn texel_pointer_format(cx: &Context, pointer: TexelPointer) -> Outcome {
        use ImageFormat as F;
        let format = pointer.access.image.format;
        if matches!(format, F::R32f | F::R32i | F::R32ui | F::R64i | F::R64ui)
            || atomic_halves(cx, format).is_some()
        {
            return Ok(());
        }
        let vuid = match pointer.access.op.opcode() {
            Opcode::ImageTexelPointer => "VUID-StandaloneSpirv-OpImageTexelPointer-04658",
            _ => "VUID-StandaloneSpirv-OpUntypedImageTexelPointerEXT-11416",
        };
        Err(finding!("the format {format} has no atomics").vuid(vuid))
    }

    /// A colour attachment is read from a tile image.
    #[rule(Types)]
    fn attachment_is_tile_image(cx: &Context, read: op::ColorAttachmentReadEXT) -> Outcome {
        ensure!(Image::of(cx, read.attachment()).is_none_or(|it| it.dim == Dim::TileImageDataEXT));
        Ok(())
    }

    /// The sparse ops with a projection are reserved.
    #[rule(
        Types,
        on(
            Opcode::ImageSparseSampleProjImplicitLod,
            Opcode::ImageSparseSampleProjExplicitLod,
            Opcode::ImageSparseSampleProjDrefImplicitLod,
            Opcode::ImageSparseSampleProjDrefExplicitLod
        )
    )]
    fn sparse_projection_is_reserved(_cx: &Context, op: OpRef) -> Outcome {
        Err(finding!("{} is reserved and cannot be used", op.opcode()))
    }
);
