//! Decorations that ask more of their target than a table can say.
//!
//! Follows SPIR-V 3.2.19 "Decoration", 2.16.2 "Validation Rules for Shader Capabilities".

use super::{decorated::Decorated, modes::check_transform, tables::decoration_row};
use crate::verify::prelude::*;

const ACCESS: &[DecorationKind] = &[DecorationKind::NonWritable, DecorationKind::NonReadable];
const COHERENCE: &[DecorationKind] = &[DecorationKind::Coherent, DecorationKind::Volatile];
const UNIFORMITY: &[DecorationKind] = &[DecorationKind::Uniform, DecorationKind::UniformId];

rules!(
    /// `NonWritable` and `NonReadable` are on buffers, storage images and tensors.
    #[rule(Decorations, when(|cx| cx.decorations().may_use(ACCESS)))]
    fn access_decoration_target(cx: &Context, decorated: Decorated) -> Outcome {
        let Applied { kind, target, .. } = *decorated;
        if !ACCESS.contains(&kind) || decorated.member.is_some() {
            return Ok(());
        }
        let opcode = cx
            .opcode_of(target)
            .filter(|&it| decoration_row(kind).targets.allows(it));
        let (Some(opcode), Some(class)) = (opcode, cx.type_of(target).storage_class()) else {
            return Ok(());
        };
        let forbids_writes = kind == DecorationKind::NonWritable;
        let is_allowed = match (opcode, class) {
            (Opcode::RawAccessChainNV, _) | (_, StorageClass::TileAttachmentQCOM) => true,
            (Opcode::BufferPointerEXT, _) => !forbids_writes || class != StorageClass::Uniform,
            (Opcode::Variable, StorageClass::Function | StorageClass::Private) => forbids_writes,
            _ => decorated
                .data_type(cx)
                .is_none_or(|ty| is_resource(cx, class, ty)),
        };
        ensure!(
            is_allowed,
            "{target} is no buffer, storage image or tensor that can be {kind}"
        );
        Ok(())
    }

    /// The Vulkan memory model has operands in place of `Coherent` and `Volatile`.
    #[rule(
        Decorations,
        when(|cx| cx.memory_model() == MemoryModel::Vulkan && cx.decorations().may_use(COHERENCE))
    )]
    fn coherence_is_not_decorated(_: &Context, applied: Applied) -> Outcome {
        let kind = applied.kind;
        ensure!(
            !COHERENCE.contains(&kind),
            "the Vulkan memory model does not allow {kind}"
        );
        Ok(())
    }

    /// `Uniform` and `UniformId` are on values whose type is not void.
    #[rule(Decorations, when(|cx| cx.decorations().may_use(UNIFORMITY)))]
    fn uniform_decorates_object(cx: &Context, decorated: Decorated) -> Outcome {
        if UNIFORMITY.contains(&decorated.kind) && decorated.member.is_none() {
            let ty = cx.def(decorated.target).and_then(|op| op.result_type());
            ensure!(ty.is_some_and(|ty| !cx.ty(ty).is_void()));
        }
        Ok(())
    }

    /// `RelaxedPrecision` is not on a type, though it may be on a member.
    #[rule(Decorations, when(|cx| cx.decorations().may_use(&[DecorationKind::RelaxedPrecision])))]
    fn relaxed_precision_target(cx: &Context, decorated: Decorated) -> Outcome {
        if decorated.kind == DecorationKind::RelaxedPrecision && decorated.member.is_none() {
            ensure!(cx.module.ty(decorated.target).is_none());
        }
        Ok(())
    }

    /// The fast-math flag `AllowTransform` comes with `AllowContract` and `AllowReassoc`.
    #[rule(Decorations, when(|cx| cx.decorations().may_use(&[DecorationKind::FPFastMathMode])))]
    fn fast_math_transform(_: &Context, applied: Applied) -> Outcome {
        match (applied.kind, applied.parameter()) {
            (DecorationKind::FPFastMathMode, Some(flags)) => check_transform(flags),
            _ => Ok(()),
        }
    }

    /// `FPRoundingMode` is on `OpFConvert`, in a kernel on any conversion of floats, and with
    /// `RoundedDivideSqrtINTEL` on divisions and square roots.
    #[rule(Decorations, when(may_round))]
    fn rounding_mode_target(cx: &Context, decorated: Decorated) -> Outcome {
        let Applied {
            kind,
            target,
            member,
            ..
        } = *decorated;
        let is_rounding = kind == DecorationKind::FPRoundingMode && member.is_none();
        let Some(op) = cx.def(target).filter(|_| is_rounding) else {
            return Ok(());
        };
        let is_root = op.cast::<op::gl::Sqrt>().is_some() || op.cast::<op::cl::Sqrt>().is_some();
        let is_allowed = match op.opcode() {
            Opcode::FConvert => true,
            Opcode::ConvertFToU
            | Opcode::ConvertFToS
            | Opcode::ConvertSToF
            | Opcode::ConvertUToF => !cx.has(Capability::Shader),
            opcode => {
                (is_root || opcode == Opcode::FDiv) && cx.has(Capability::RoundedDivideSqrtINTEL)
            }
        };
        ensure!(
            is_allowed,
            "{target} is an {}, which cannot have {kind} here",
            op.opcode()
        );
        Ok(())
    }

    /// Vulkan's rounding modes are `RTE` and `RTZ`.
    #[rule(
        Decorations,
        vulkan("VUID-StandaloneSpirv-FPRoundingMode-04675"),
        when(may_round)
    )]
    fn rounding_mode_is_in_vulkan(_: &Context, applied: Applied) -> Outcome {
        if applied.kind == DecorationKind::FPRoundingMode {
            ensure!(matches!(
                applied.parameter(),
                Some(FPRoundingMode::RTE | FPRoundingMode::RTZ)
            ));
        }
        Ok(())
    }

    /// A shader only converts a value with `FPRoundingMode`, or stores it as 16-bit floats.
    #[rule(Decorations, shader, when(may_round))]
    fn rounded_value_is_stored(cx: &Context, op: OpRef) -> Outcome {
        let is_advisory = op.import().is_some_and(|import| import.is_advisory());
        if !cx.is_in_function() || op.opcode() == Opcode::FConvert || is_advisory {
            return Ok(());
        }
        let is_rounded = |&id: &Id| {
            cx.opcode_of(id) == Some(Opcode::FConvert)
                && cx.decorations().has(id, DecorationKind::FPRoundingMode)
        };
        let Some(id) = op.operands().filter_map(|it| it.id()).find(is_rounded) else {
            return Ok(());
        };
        let Some(store) = op.cast::<op::Store>() else {
            return Err(finding!(
                "{id} has an FPRoundingMode, so it can only be stored or converted"
            ));
        };
        ensure!(
            cx.type_of(id).has_width(16),
            "{id} has an FPRoundingMode, but not 16 bits"
        );
        let class = cx.type_of(store.pointer()).storage_class();
        ensure!(
            class.is_none_or(is_shared_with_host),
            "{id} has an FPRoundingMode, so it can only be stored to a buffer or an interface"
        );
        Ok(())
    }

    /// `UTFEncodedKHR` is on an array of 8-bit integers.
    #[rule(Decorations, when(|cx| cx.has(Capability::ConstantDataKHR)))]
    fn encoded_text_is_bytes(cx: &Context, decorated: Decorated) -> Outcome {
        if decorated.kind == DecorationKind::UTFEncodedKHR {
            let element = cx.type_of(decorated.target).element();
            ensure!(element.is_none_or(|element| element.is_int_of(8)));
        }
        Ok(())
    }
);

fn may_round(cx: &Context) -> bool {
    cx.decorations().may_use(&[DecorationKind::FPRoundingMode])
}

fn is_shared_with_host(class: StorageClass) -> bool {
    matches!(
        class,
        StorageClass::StorageBuffer
            | StorageClass::PhysicalStorageBuffer
            | StorageClass::Uniform
            | StorageClass::PushConstant
            | StorageClass::Input
            | StorageClass::Output
    )
}

/// Whether the type is a buffer, a storage image or a tensor, or an array of them.
fn is_resource(cx: &Context, class: StorageClass, ty: Ty) -> bool {
    let ty = cx.types().under_arrays(ty.id());
    match class {
        StorageClass::Uniform | StorageClass::StorageBuffer => {
            cx.is_block(ty) || ty.is_untyped_pointer()
        }
        StorageClass::UniformConstant => {
            let image = ty.cast::<op::TypeImage>();
            image.is_some_and(|image| image.sampled() == 2) || ty.opcode() == Opcode::TypeTensorARM
        }
        _ => false,
    }
}
