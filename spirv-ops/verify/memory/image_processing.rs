//! The textures of Qualcomm's weighted sampling and block matching.
//!
//! Follows SPV_QCOM_image_processing; SPV_QCOM_image_processing2.

use super::common::{operands_of, with_view};
use crate::verify::prelude::*;
use DecorationKind as D;

/// The variables that the two halves of a sampled image were loaded from.
struct Sources {
    texture: Option<Value>,
    sampler: Option<Value>,
}

impl Sources {
    fn of(cx: &Context, value: Value) -> Self {
        let loaded_from = |value| Some(cx.def(value)?.cast::<op::Load>()?.pointer());
        match cx.def(value).and_then(OpRef::cast::<op::SampledImage>) {
            Some(it) => Self {
                texture: loaded_from(it.image()),
                sampler: loaded_from(it.sampler()),
            },
            None => Self {
                texture: loaded_from(value),
                sampler: loaded_from(value),
            },
        }
    }
}

fn need(cx: &Context, operand: Value, variable: Option<Value>, kind: DecorationKind) -> Outcome {
    ensure!(
        variable.is_some_and(|it| cx.decorations().has(it, kind)),
        "{operand} must be loaded from a variable decorated with {kind}"
    );
    Ok(())
}

/// The image that an ordinary image op works on.
#[derive(Clone, Copy)]
struct OrdinaryUse(Value);

impl<'c> Subject<'c> for OrdinaryUse {
    const OPS: Ops = Ops::Where(|info| {
        let takes_image = info
            .operands()
            .first()
            .is_some_and(|it| matches!(it.name(), "image" | "sampled_image"));
        takes_image && info.name().starts_with("OpImage")
    });

    fn each(_: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        if let Some(image) = operands_of(op, Role::Value).next() {
            visit(Self(image));
        }
    }
}

fn processes_images(cx: &Context) -> bool {
    cx.has(Capability::TextureSampleWeightedQCOM)
        || cx.has(Capability::TextureBlockMatchQCOM)
        || cx.has(Capability::TextureBlockMatch2QCOM)
}

rules!(
    /// The weights of a weighted sample come from a variable decorated with WeightTextureQCOM.
    #[rule(Images)]
    fn weights_are_decorated(cx: &Context, sample: op::ImageSampleWeightedQCOM) -> Outcome {
        let weights = sample.weights();
        need(
            cx,
            weights,
            Sources::of(cx, weights).texture,
            D::WeightTextureQCOM,
        )
    }

    /// The images of a block match, and the samplers of one in a window, are decorated for it.
    #[rule(
        Images,
        on(
            Opcode::ImageBlockMatchSSDQCOM,
            Opcode::ImageBlockMatchSADQCOM,
            Opcode::ImageBlockMatchWindowSSDQCOM,
            Opcode::ImageBlockMatchWindowSADQCOM,
            Opcode::ImageBlockMatchGatherSSDQCOM,
            Opcode::ImageBlockMatchGatherSADQCOM
        )
    )]
    fn matched_blocks_are_decorated(cx: &Context, op: OpRef) -> Outcome {
        let plain = with_view!(op, it: ImageBlockMatchSSDQCOM | ImageBlockMatchSADQCOM => {
            [it.target(), it.reference()]
        });
        let window = with_view!(op, it: ImageBlockMatchWindowSSDQCOM
            | ImageBlockMatchWindowSADQCOM => {
            [it.target_sampled_image(), it.reference_sampled_image()]
        });
        let gather = with_view!(op, it: ImageBlockMatchGatherSSDQCOM
            | ImageBlockMatchGatherSADQCOM => {
            [it.target_sampled_image(), it.reference_sampled_image()]
        });
        for image in plain.or(window).or(gather).into_iter().flatten() {
            let sources = Sources::of(cx, image);
            need(cx, image, sources.texture, D::BlockMatchTextureQCOM)?;
            if window.is_some() {
                need(cx, image, sources.sampler, D::BlockMatchSamplerQCOM)?;
            }
        }
        Ok(())
    }

    /// A texture that is decorated for image processing is used for nothing else.
    #[rule(Images, when(processes_images))]
    fn processing_texture_is_exclusive(cx: &Context, image: OrdinaryUse) -> Outcome {
        let Some(texture) = Sources::of(cx, image.0).texture else {
            return Ok(());
        };
        for kind in [
            D::WeightTextureQCOM,
            D::BlockMatchTextureQCOM,
            D::BlockMatchSamplerQCOM,
        ] {
            ensure!(
                !cx.decorations().has(texture, kind),
                "{texture} is decorated with {kind}, so this op cannot use it"
            );
        }
        Ok(())
    }
);
