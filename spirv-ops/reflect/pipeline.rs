//! Several stages, merged into one pipeline layout.

use super::{
    Access,
    bindings::Binding,
    entry_points::EntryPoint,
    linkage,
    problem::Problem,
    reflection::Reflection,
    vulkan::{DescriptorType, Stages},
};
use alloc::{
    collections::{BTreeMap, btree_map::Entry},
    vec::Vec,
};
use core::ops::Range;

/// The offset and the size of a push constant range are multiples of this.
const RANGE_ALIGNMENT: u32 = 4;

/// The descriptor set layouts and push constant ranges that some stages need together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PipelineLayout {
    /// The bindings that the stages use, by set and binding.
    pub bindings: Vec<LayoutBinding>,
    /// No stage is in more than one.
    pub push_constant_ranges: Vec<PushConstantRange>,
    /// Where bindings conflict, the layout holds the first.
    pub problems: Vec<Problem>,
}

/// A `VkDescriptorSetLayoutBinding`, with its set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayoutBinding {
    /// The set.
    pub set: u32,
    /// The binding.
    pub binding: u32,
    /// An image and a sampler that share a binding make a combined image sampler.
    pub descriptor_type: DescriptorType,
    /// The highest count of any variable; none if one is a runtime array.
    pub count: Option<u32>,
    /// The stages that use it.
    pub stages: Stages,
    /// What they do with it.
    pub access: Access,
    /// For a buffer, the size of its largest block.
    pub size: Option<u64>,
}

/// A `VkPushConstantRange`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PushConstantRange {
    /// The stages that use it.
    pub stages: Stages,
    /// In bytes.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
}

impl PipelineLayout {
    /// Merges entry points, each with the reflection of its module, in any order.
    pub fn new<'r>(stages: impl IntoIterator<Item = (&'r Reflection, &'r EntryPoint)>) -> Self {
        let stages: Vec<_> = stages.into_iter().collect();
        Self::of(&stages)
    }

    /// How many descriptor set layouts the pipeline layout takes. Some may be empty.
    pub fn set_count(&self) -> u32 {
        self.bindings
            .last()
            .map_or(0, |it| it.set.saturating_add(1))
    }

    /// The bindings of one set.
    pub fn set(&self, set: u32) -> &[LayoutBinding] {
        let start = self.bindings.partition_point(|it| it.set < set);
        let end = self.bindings.partition_point(|it| it.set <= set);
        self.bindings.get(start..end).unwrap_or_default()
    }

    fn of(stages: &[(&Reflection, &EntryPoint)]) -> Self {
        let mut problems = Vec::new();
        let bindings = merge_bindings(stages, &mut problems);
        let entries: Vec<_> = stages.iter().map(|&(_, entry)| entry).collect();
        linkage::check(&entries, &mut problems);
        Self {
            bindings,
            push_constant_ranges: merge_push_constants(stages),
            problems,
        }
    }
}

impl LayoutBinding {
    fn new(binding: &Binding, stages: Stages, access: Access) -> Option<Self> {
        Some(Self {
            set: binding.set,
            binding: binding.binding,
            descriptor_type: binding.descriptor_type?,
            count: binding.count,
            stages,
            access,
            size: binding.size,
        })
    }

    fn merge(&mut self, other: Self) -> Result<(), Problem> {
        let conflict = Problem::BindingConflict {
            set: self.set,
            binding: self.binding,
            first: (self.stages, self.descriptor_type),
            second: (other.stages, other.descriptor_type),
        };
        self.descriptor_type =
            serving_both(self.descriptor_type, other.descriptor_type).ok_or(conflict)?;
        self.count = self.count.zip(other.count).map(|(a, b)| a.max(b));
        self.stages |= other.stages;
        self.access |= other.access;
        self.size = self.size.max(other.size);
        Ok(())
    }
}

fn serving_both(first: DescriptorType, second: DescriptorType) -> Option<DescriptorType> {
    use DescriptorType::{CombinedImageSampler, SampledImage, Sampler};
    let is_part = |it| matches!(it, Sampler | SampledImage | CombinedImageSampler);
    if first == second {
        Some(first)
    } else {
        (is_part(first) && is_part(second)).then_some(CombinedImageSampler)
    }
}

fn merge_bindings(
    stages: &[(&Reflection, &EntryPoint)],
    problems: &mut Vec<Problem>,
) -> Vec<LayoutBinding> {
    let mut merged = BTreeMap::new();
    for (reflection, entry) in stages {
        for used in &entry.bindings {
            let binding = reflection.bindings.get(used.index);
            let Some(own) = binding.and_then(|it| LayoutBinding::new(it, entry.stage, used.access))
            else {
                continue;
            };
            match merged.entry((own.set, own.binding)) {
                Entry::Vacant(place) => _ = place.insert(own),
                Entry::Occupied(mut known) => problems.extend(known.get_mut().merge(own).err()),
            }
        }
    }
    problems.dedup();
    merged.into_values().collect()
}

fn merge_push_constants(stages: &[(&Reflection, &EntryPoint)]) -> Vec<PushConstantRange> {
    let mut by_stage = BTreeMap::<Stages, Range<u32>>::new();
    for (reflection, entry) in stages {
        let blocks = entry.push_constants.iter();
        let blocks = blocks.filter_map(|used| reflection.push_constants.get(used.index));
        for block in blocks.filter(|block| block.size != 0) {
            let start = block.offset - block.offset % RANGE_ALIGNMENT;
            let end = block.offset.saturating_add(block.size);
            let end = end.checked_next_multiple_of(RANGE_ALIGNMENT).unwrap_or(end);
            let range = by_stage.entry(entry.stage).or_insert(start..end);
            *range = range.start.min(start)..range.end.max(end);
        }
    }
    let mut by_range = BTreeMap::<(u32, u32), Stages>::new();
    for (stage, range) in by_stage {
        *by_range.entry((range.start, range.end)).or_default() |= stage;
    }
    let range = |((offset, end), stages)| PushConstantRange {
        stages,
        offset,
        size: end - offset,
    };
    by_range.into_iter().map(range).collect()
}
