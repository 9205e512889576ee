//! Image operands: which ops and images take each, and their types.
//!
//! Follows SPIR-V 3.2.13 "Image Operands"; Vulkan, "Standalone SPIR-V Validation".

use super::{
    image::{Access, Action, Usage},
    mask::Mask,
};
use crate::verify::prelude::*;
use ImageOperandsBits as Bit;

/// An image op that has image operands.
#[derive(Clone, Copy)]
struct WithOperands<'c> {
    access: Access<'c>,
    bits: Bit,
}

impl<'c> Subject<'c> for WithOperands<'c> {
    const OPS: Ops = Access::OPS;

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        if let Some(mask) = Mask::of(op) {
            Access::each(cx, op, &mut |access| {
                visit(Self {
                    access,
                    bits: mask.bits,
                })
            });
        }
    }
}

impl WithOperands<'_> {
    fn has(&self, bits: Bit) -> bool {
        (self.bits & bits).get() != 0
    }

    fn each_bit(&self) -> impl Iterator<Item = Bit> {
        Bit::kind_info().parts(self.bits.get()).map(Bit::new)
    }
}

fn op_takes(it: WithOperands, bit: Bit) -> bool {
    use Action as A;
    let action = it.access.action;
    // A level in a gather, a read or a write needs a capability, which the requirements ask for.
    let is_plain_gather = || action == A::Gather && !it.access.compares_depth();
    match bit {
        Bit::Bias => action == A::SampleImplicit || is_plain_gather(),
        Bit::Lod => !matches!(action, A::SampleImplicit | A::Gather) || is_plain_gather(),
        Bit::Grad => action == A::SampleExplicit,
        Bit::ConstOffsets => action == A::Gather,
        Bit::Sample => matches!(action, A::Fetch | A::Read | A::Write),
        Bit::MinLod => action == A::SampleImplicit || it.has(Bit::Grad),
        Bit::MakeTexelAvailable => action == A::Write,
        Bit::MakeTexelVisible => action == A::Read,
        _ => true,
    }
}

/// The class and the number of components of a parameter, whose numbers all have 32 bits.
fn parameter_shape(access: &Access, bit: Bit) -> Option<(Class, u32)> {
    let samples = matches!(
        access.action,
        Action::SampleImplicit | Action::SampleExplicit | Action::Gather
    );
    Some(match bit {
        Bit::Bias | Bit::MinLod => (Class::FLOAT, 1),
        Bit::Lod if samples => (Class::FLOAT, 1),
        Bit::Lod | Bit::Sample => (Class::INT, 1),
        Bit::Grad => (Class::FLOATS, access.image.plane()?),
        Bit::ConstOffset | Bit::Offset => (Class::INTS, access.image.plane()?),
        Bit::ConstOffsets | Bit::Offsets => (Class::INT_VECTOR, 2),
        _ => return None,
    })
}

fn check_parameter(cx: &Context, access: &Access, bit: Bit, id: Value) -> Outcome {
    let Some((class, count)) = parameter_shape(access, bit) else {
        return Ok(());
    };
    let mut ty = cx.type_of(id);
    if matches!(bit, Bit::ConstOffsets | Bit::Offsets) {
        ensure!(
            ty.is_array() && ty.count() == Some(4),
            "{bit} {id} must be an array of 4 offsets, but has {ty}"
        );
        ty = ty.element().unwrap_or(ty);
    }
    ensure!(
        ty.is(class),
        "{bit} {id} must be {}, but has {ty}",
        class.describe()
    );
    ensure!(
        ty.has_width(32),
        "{bit} {id} must be 32 bits wide, but has {ty}"
    );
    ensure!(
        ty.count() == Some(count),
        "{bit} {id} must have {count} components, but has {ty}"
    );
    ensure!(
        !matches!(bit, Bit::ConstOffset | Bit::ConstOffsets) || cx.is_constant(id),
        "{bit} {id} must be a constant"
    );
    Ok(())
}

rules!(
    /// Each image operand is for certain ops, and some exclude or need each other.
    #[rule(Types)]
    fn image_operand_suits_op(_cx: &Context, it: WithOperands) -> Outcome {
        for bit in it.each_bit() {
            ensure!(
                op_takes(it, bit),
                "{} cannot take the image operand {bit}",
                it.access.op.opcode()
            );
        }
        let offsets = it.bits & (Bit::Offset | Bit::ConstOffset | Bit::ConstOffsets | Bit::Offsets);
        ensure!(
            offsets.get().count_ones() <= 1,
            "the image operands {offsets} exclude each other"
        );
        ensure!(
            !it.bits.contains(Bit::Lod | Bit::Grad),
            "the image operands Lod and Grad exclude each other"
        );
        ensure!(
            it.has(Bit::NonPrivateTexel)
                || !it.has(Bit::MakeTexelAvailable | Bit::MakeTexelVisible),
            "MakeTexelAvailable and MakeTexelVisible need NonPrivateTexel"
        );
        Ok(())
    }

    /// A level of detail needs an image that can have levels, and a cube has no offsets.
    #[rule(Types)]
    fn image_operand_suits_image(_cx: &Context, it: WithOperands) -> Outcome {
        let image = it.access.image;
        let levels = it.bits & (Bit::Bias | Bit::Lod | Bit::MinLod);
        if it.has(levels) {
            ensure!(
                image.has_levels(),
                "a {} image has no levels for {levels}",
                image.dim
            );
            ensure!(
                !image.is_multisampled,
                "a multisampled image has no levels for {levels}"
            );
        }
        ensure!(
            image.dim != Dim::Cube || !it.has(Bit::Offset | Bit::ConstOffset | Bit::ConstOffsets),
            "a Cube image takes no offset"
        );
        ensure!(
            image.is_multisampled || !it.has(Bit::Sample),
            "only a multisampled image takes the operand Sample"
        );
        Ok(())
    }

    /// A texel of a multisampled image is addressed with the image operand Sample.
    #[rule(Types)]
    fn multisampled_access_has_sample(_cx: &Context, access: Access) -> Outcome {
        let addresses = matches!(access.action, Action::Fetch | Action::Read | Action::Write);
        ensure!(!access.image.is_multisampled || !addresses || access.has(Bit::Sample));
        Ok(())
    }

    /// The parameter of an image operand has the type that the op and the image call for.
    #[rule(Types)]
    fn image_operand_type(cx: &Context, it: WithOperands) -> Outcome {
        let mut parameters = it
            .access
            .operands()
            .into_iter()
            .flat_map(|mask| mask.values());
        parameters.try_for_each(|(bit, id)| check_parameter(cx, &it.access, bit, id))
    }

    /// SignExtend is for a result of integers, and ZeroExtend for one of unsigned integers.
    #[rule(Types)]
    fn extended_texel_is_integer(cx: &Context, it: WithOperands) -> Outcome {
        let result = it.access.op.result_type().map(|ty| cx.ty(ty));
        let Some(result) = result.filter(|ty| !ty.is_struct()) else {
            return Ok(());
        };
        ensure!(
            !it.has(Bit::SignExtend) || result.is(Class::INTS),
            "SignExtend needs integers, but the result has {result}"
        );
        ensure!(
            !it.has(Bit::ZeroExtend) || result.is_unsigned(),
            "ZeroExtend needs unsigned integers, but the result has {result}"
        );
        Ok(())
    }

    /// In Vulkan, only a gather takes the image operand Offset.
    #[rule(Types, vulkan("VUID-RuntimeSpirv-Offset-10213"))]
    fn offset_is_for_gather(cx: &Context, it: WithOperands) -> Outcome {
        let is_allowed =
            cx.options.allow_offset_texture_operand || cx.options.before_hlsl_legalization;
        ensure!(is_allowed || !it.has(Bit::Offset) || it.access.action == Action::Gather);
        Ok(())
    }

    /// In Vulkan, only an image with Sampled 1 takes an offset.
    #[rule(Types, vulkan("VUID-StandaloneSpirv-Offset-04865"), pedantic)]
    fn offset_is_for_sampled_image(_cx: &Context, it: WithOperands) -> Outcome {
        ensure!(
            it.access.image.usage == Usage::Sampling
                || !it.has(Bit::Offset | Bit::ConstOffset | Bit::ConstOffsets)
        );
        Ok(())
    }

    /// In OpenCL, a write takes no image operands, and a read or a sample no ConstOffset.
    #[rule(Types, opencl)]
    fn opencl_image_operands(_cx: &Context, it: WithOperands) -> Outcome {
        let action = it.access.action;
        ensure!(
            action != Action::Write,
            "a write takes no image operands in OpenCL"
        );
        ensure!(
            !it.has(Bit::ConstOffset) || !matches!(action, Action::Read | Action::SampleExplicit),
            "OpenCL has no image operand ConstOffset"
        );
        Ok(())
    }
);
