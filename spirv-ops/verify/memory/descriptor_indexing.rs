//! Computed indexes into arrays of descriptors.

use super::{
    chain::{Chain, variable_data},
    common::{class_of, descriptor_of},
    image::{Image, Usage},
};
use crate::verify::prelude::*;
use Capability as Cap;

/// What indexing one kind of descriptor needs.
struct Indexing {
    dynamic: Capability,
    /// It allows more, and so stands in for the other.
    non_uniform: Capability,
    vuid: &'static str,
}

const UNIFORM_BUFFER: Indexing = Indexing {
    dynamic: Cap::UniformBufferArrayDynamicIndexing,
    non_uniform: Cap::UniformBufferArrayNonUniformIndexing,
    vuid: "VUID-StandaloneSpirv-UniformBufferArrayDynamicIndexing-10127",
};
const SAMPLED_IMAGE: Indexing = Indexing {
    dynamic: Cap::SampledImageArrayDynamicIndexing,
    non_uniform: Cap::SampledImageArrayNonUniformIndexing,
    vuid: "VUID-StandaloneSpirv-SampledImageArrayDynamicIndexing-10128",
};
const STORAGE_BUFFER: Indexing = Indexing {
    dynamic: Cap::StorageBufferArrayDynamicIndexing,
    non_uniform: Cap::StorageBufferArrayNonUniformIndexing,
    vuid: "VUID-StandaloneSpirv-StorageBufferArrayDynamicIndexing-10129",
};
const STORAGE_IMAGE: Indexing = Indexing {
    dynamic: Cap::StorageImageArrayDynamicIndexing,
    non_uniform: Cap::StorageImageArrayNonUniformIndexing,
    vuid: "VUID-StandaloneSpirv-StorageImageArrayDynamicIndexing-10130",
};
const INPUT_ATTACHMENT: Indexing = Indexing {
    dynamic: Cap::InputAttachmentArrayDynamicIndexing,
    non_uniform: Cap::InputAttachmentArrayNonUniformIndexing,
    vuid: "VUID-StandaloneSpirv-InputAttachmentArrayDynamicIndexing-10131",
};
const UNIFORM_TEXEL_BUFFER: Indexing = Indexing {
    dynamic: Cap::UniformTexelBufferArrayDynamicIndexing,
    non_uniform: Cap::UniformTexelBufferArrayNonUniformIndexing,
    vuid: "VUID-StandaloneSpirv-UniformTexelBufferArrayDynamicIndexing-10132",
};
const STORAGE_TEXEL_BUFFER: Indexing = Indexing {
    dynamic: Cap::StorageTexelBufferArrayDynamicIndexing,
    non_uniform: Cap::StorageTexelBufferArrayNonUniformIndexing,
    vuid: "VUID-StandaloneSpirv-StorageTexelBufferArrayDynamicIndexing-10133",
};

fn vuids() -> Vec<&'static str> {
    let kinds = [
        UNIFORM_BUFFER,
        SAMPLED_IMAGE,
        STORAGE_BUFFER,
        STORAGE_IMAGE,
        INPUT_ATTACHMENT,
        UNIFORM_TEXEL_BUFFER,
        STORAGE_TEXEL_BUFFER,
    ];
    kinds.map(|kind| kind.vuid).into()
}

fn indexing(cx: &Context, class: StorageClass, descriptor: Ty) -> Option<Indexing> {
    let is_buffer_block = || {
        cx.decorations
            .has(descriptor.id(), DecorationKind::BufferBlock)
    };
    Some(match class {
        StorageClass::Uniform if !is_buffer_block() => UNIFORM_BUFFER,
        StorageClass::Uniform | StorageClass::StorageBuffer => STORAGE_BUFFER,
        StorageClass::UniformConstant if descriptor.is(Class::SAMPLER) => SAMPLED_IMAGE,
        StorageClass::UniformConstant => {
            let image = Image::from(descriptor.image()?);
            match (image.dim, image.usage) {
                (Dim::SubpassData, _) => INPUT_ATTACHMENT,
                (Dim::Buffer, Usage::Storage) => STORAGE_TEXEL_BUFFER,
                (Dim::Buffer, _) => UNIFORM_TEXEL_BUFFER,
                (_, Usage::Storage) => STORAGE_IMAGE,
                _ => SAMPLED_IMAGE,
            }
        }
        _ => return None,
    })
}

rules!(
    /// In Vulkan, a computed index into an array of descriptors needs the capability for its kind.
    #[rule(Requirements, vulkan(), vuid_table(vuids), pedantic)]
    fn descriptor_index_is_allowed(cx: &Context, chain: Chain) -> Verdict {
        if let Some(index) = chain
            .indexes
            .clone()
            .next()
            .filter(|&it| !cx.is_constant(it))
            && let Some(array) = variable_data(cx, chain.base).filter(|it| it.is(Class::ARRAYS))
            && let Some(class) = class_of(cx, chain.base)
            && let Some(needs) = indexing(cx, class, descriptor_of(array))
            && !cx.has(needs.dynamic)
            && !cx.has(needs.non_uniform)
        {
            let fault = fault!(
                "the computed index {index} needs capability {}",
                needs.dynamic
            );
            return Err(fault.vuid(needs.vuid));
        }
        Ok(())
    }
);
