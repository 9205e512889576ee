//! What descriptors and push constants need, and the limits on them.

use super::{finder::Finder, rows};
use crate::{
    reflect::{
        Binding,
        DescriptorType::{self, *},
        EntryPoint, PipelineLayout, Stages,
    },
    spec::ImageFormat,
};
use alloc::vec::Vec;

const STORAGE: &[DescriptorType] = &[StorageBuffer, StorageImage, StorageTexelBuffer];

/// The descriptors that count against each limit for a stage.
const LIMITS: [(&str, &[DescriptorType]); 8] = [
    (
        "maxPerStageDescriptorSamplers",
        &[Sampler, CombinedImageSampler],
    ),
    ("maxPerStageDescriptorUniformBuffers", &[UniformBuffer]),
    ("maxPerStageDescriptorStorageBuffers", &[StorageBuffer]),
    (
        "maxPerStageDescriptorSampledImages",
        &[CombinedImageSampler, SampledImage, UniformTexelBuffer],
    ),
    (
        "maxPerStageDescriptorStorageImages",
        &[StorageImage, StorageTexelBuffer],
    ),
    ("maxPerStageDescriptorInputAttachments", &[InputAttachment]),
    (
        "maxPerStageDescriptorAccelerationStructures",
        &[AccelerationStructure],
    ),
    ("maxPerStageDescriptorSetStorageTensors", &[Tensor]),
];

const RESOURCES: &[DescriptorType] = &[
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
];

fn is_among(ty: Option<DescriptorType>, types: &[DescriptorType]) -> bool {
    ty.is_some_and(|it| types.contains(&it))
}

impl Finder<'_, '_> {
    /// These rules are about every variable, used or not.
    pub(super) fn add_images(&mut self) {
        for binding in &self.reflection.bindings {
            let is_formatless = is_among(binding.descriptor_type, STORAGE)
                && binding
                    .image
                    .is_some_and(|it| it.format == ImageFormat::Unknown);
            let is_attachment = binding.descriptor_type == Some(InputAttachment);
            for (holds, rule) in [
                (
                    is_formatless && !binding.is_read_only,
                    rows::WRITE_WITHOUT_FORMAT,
                ),
                (
                    is_formatless && !binding.is_write_only,
                    rows::READ_WITHOUT_FORMAT,
                ),
                (
                    is_attachment && binding.input_attachment_index.is_none(),
                    rows::ATTACHMENT_WITHOUT_INDEX,
                ),
                (self.is_unsized_uniform(binding), rows::UNSIZED_UNIFORM),
            ] {
                if holds {
                    self.add_rule(rule, self.facts.def(binding.variable));
                }
            }
        }
    }

    fn is_unsized_uniform(&self, binding: &Binding) -> bool {
        let block = binding
            .data
            .as_ref()
            .filter(|_| binding.descriptor_type == Some(UniformBuffer));
        let last = block.and_then(|it| self.reflection.members(it).last());
        last.and_then(|it| it.data.dimensions.first())
            .is_some_and(|it| it.length.is_none())
    }

    pub(super) fn add_resources(&mut self, entry: &EntryPoint) {
        self.add_stores(entry);
        let op = self.op_of(entry);
        let layout = PipelineLayout::new([(self.reflection, entry)]);
        // A runtime array has at least one.
        let count = |types: &[DescriptorType]| -> u64 {
            let own = layout
                .bindings
                .iter()
                .filter(|it| types.contains(&it.descriptor_type));
            own.map(|it| u64::from(it.count.unwrap_or(1))).sum()
        };
        self.add_limit(
            "maxBoundDescriptorSets",
            layout.set_count().into(),
            "its sets",
            op,
        );
        for (limit, types) in LIMITS {
            self.add_limit(limit, count(types), "its descriptors", op);
        }
        let outputs = entry
            .outputs
            .iter()
            .filter(|it| entry.stage == Stages::FRAGMENT && it.index == 0);
        let mut locations: Vec<_> = outputs
            .filter_map(|it| Some((it.location?, it.location_count)))
            .collect();
        locations.sort_unstable();
        locations.dedup_by_key(|it| it.0);
        let attachments: u64 = locations.iter().map(|it| u64::from(it.1)).sum();
        self.add_limit(
            "maxPerStageResources",
            count(RESOURCES) + attachments,
            "its resources",
            op,
        );
        if entry.stage == Stages::FRAGMENT {
            let written = count(&[StorageBuffer, StorageImage]) + attachments;
            self.add_limit(
                "maxFragmentCombinedOutputResources",
                written,
                "its storage and attachments",
                op,
            );
        }
        let limit = if entry.heaps.is_empty() {
            "maxPushConstantsSize"
        } else {
            "maxPushDataSize"
        };
        for used in entry
            .push_constants
            .iter()
            .chain(&entry.listed_push_constants)
        {
            let end = (u64::from(used.offset) + u64::from(used.size)).next_multiple_of(4);
            self.add_limit(limit, end, "push constants", self.facts.def(used.variable));
        }
    }

    /// Vulkan goes by `NonWritable`, and not by what is written. A heap has no variable to decorate.
    fn add_stores(&mut self, entry: &EntryPoint) {
        let rule = match entry.stage {
            Stages::FRAGMENT => rows::FRAGMENT_STORES,
            Stages::VERTEX
            | Stages::TESSELLATION_CONTROL
            | Stages::TESSELLATION_EVALUATION
            | Stages::GEOMETRY => rows::VERTEX_STORES,
            _ => return,
        };
        for used in entry.bindings.iter().chain(&entry.listed_bindings) {
            let binding = self.reflection.bindings.get(used.index);
            if binding.is_some_and(|it| is_among(it.descriptor_type, STORAGE) && !it.is_read_only) {
                self.add_rule(rule, self.facts.def(used.variable));
            }
        }
        if entry
            .heaps
            .iter()
            .any(|it| is_among(it.descriptor_type, STORAGE) && it.access.write)
        {
            self.add_rule(rule, self.op_of(entry));
        }
    }
}
