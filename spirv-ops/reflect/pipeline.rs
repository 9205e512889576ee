//! Several stages, merged into one pipeline layout.

use super::{
    Access, Heap,
    bindings::{Binding, BufferBlock},
    entry_points::EntryPoint,
    linkage, payloads,
    problem::Problem,
    reflection::Reflection,
    vulkan::{DescriptorType, Stages},
};
use alloc::{
    collections::{BTreeMap, btree_map::Entry},
    vec::Vec,
};
use core::ops::Range;
use hashbrown::HashSet;

/// The offset and the size of a push constant range are multiples of this.
const RANGE_ALIGNMENT: u32 = 4;

/// The descriptor set layouts and push constant ranges that some stages need together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PipelineLayout {
    /// The bindings that the stages use or list, by set and binding.
    pub bindings: Vec<LayoutBinding>,
    /// No stage is in more than one.
    pub push_constant_ranges: Vec<PushConstantRange>,
    /// The stages that take something from the resource heap.
    pub resource_heap: Stages,
    /// Those that take something from the sampler heap.
    pub sampler_heap: Stages,
    /// Where bindings conflict, the layout holds the first.
    pub problems: Vec<Problem>,
}

/// A `VkDescriptorSetLayoutBinding`, with its set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub access: Access,
    /// For a buffer, the size of its largest block.
    pub size: Option<u64>,
}

/// A `VkPushConstantRange`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
        Self::of(&Vec::from_iter(stages), Keep::StaticallyUsed)
    }

    /// As [`Self::new`], but each stage counts for every binding and all push constants that its
    /// module declares. Variants of a shader then share a layout, whatever each one uses.
    pub fn with_declared<'r>(
        stages: impl IntoIterator<Item = (&'r Reflection, &'r EntryPoint)>,
    ) -> Self {
        Self::of(&Vec::from_iter(stages), Keep::Declared)
    }

    /// Only what goes into a `VkPipelineLayout`: no accesses, sizes of buffers, heaps or problems.
    /// Pipelines whose keys are equal can share one.
    #[must_use]
    pub fn key(&self) -> Self {
        let bare = |binding: &LayoutBinding| LayoutBinding {
            access: Access::default(),
            size: None,
            ..*binding
        };
        Self {
            bindings: self.bindings.iter().map(bare).collect(),
            push_constant_ranges: self.push_constant_ranges.clone(),
            ..Self::default()
        }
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

    fn of(stages: &[(&Reflection, &EntryPoint)], keep: Keep) -> Self {
        let mut problems = Vec::new();
        let bindings = merge_bindings(stages, keep, &mut problems);
        let entries: Vec<_> = stages.iter().map(|&(_, entry)| entry).collect();
        linkage::check(&entries, &mut problems);
        payloads::check(&entries, &mut problems);
        let using = |heap| {
            let users = entries
                .iter()
                .filter(|entry| entry.heaps.iter().any(|it| it.heap == heap));
            users.map(|entry| entry.stage).collect()
        };
        Self {
            bindings,
            push_constant_ranges: merge_push_constants(stages, keep),
            resource_heap: using(Heap::Resource),
            sampler_heap: using(Heap::Sampler),
            problems,
        }
    }
}

/// Which of a module's resources a stage brings into the layout.
#[derive(Clone, Copy, PartialEq)]
enum Keep {
    StaticallyUsed,
    Declared,
}

impl Keep {
    /// The modules whose every resource is kept, each once and with all its stages.
    fn whole_modules<'r>(
        self,
        stages: &[(&'r Reflection, &EntryPoint)],
    ) -> Vec<(&'r Reflection, Stages)> {
        let runs = stages.chunk_by(|a, b| core::ptr::eq(a.0, b.0));
        let runs = runs.filter(|_| self == Self::Declared);
        runs.map(|run| (run[0].0, run.iter().map(|it| it.1.stage).collect()))
            .collect()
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
    keep: Keep,
    problems: &mut Vec<Problem>,
) -> Vec<LayoutBinding> {
    let used = stages.iter().flat_map(|(reflection, entry)| {
        let uses = entry.bindings.iter().chain(&entry.listed_bindings);
        uses.filter_map(|used| {
            LayoutBinding::new(
                reflection.bindings.get(used.index)?,
                entry.stage,
                used.access,
            )
        })
    });
    let declared = keep
        .whole_modules(stages)
        .into_iter()
        .flat_map(|(reflection, stages)| {
            let bindings = reflection.bindings.iter();
            bindings.filter_map(move |it| LayoutBinding::new(it, stages, Access::default()))
        });
    let mut merged = BTreeMap::new();
    for own in used.chain(declared) {
        match merged.entry((own.set, own.binding)) {
            Entry::Vacant(place) => _ = place.insert(own),
            Entry::Occupied(mut known) => problems.extend(known.get_mut().merge(own).err()),
        }
    }
    let mut told = HashSet::new();
    problems.retain(|&problem| told.insert(problem));
    merged.into_values().collect()
}

fn merge_push_constants(
    stages: &[(&Reflection, &EntryPoint)],
    keep: Keep,
) -> Vec<PushConstantRange> {
    let mut blocks: Vec<(&BufferBlock, Stages)> = Vec::new();
    for (reflection, entry) in stages {
        let uses = entry
            .push_constants
            .iter()
            .chain(&entry.listed_push_constants);
        let used = uses.filter_map(|used| reflection.push_constants.get(used.index));
        blocks.extend(used.map(|block| (block, entry.stage)));
    }
    for (reflection, stages) in keep.whole_modules(stages) {
        blocks.extend(
            reflection
                .push_constants
                .iter()
                .map(|block| (block, stages)),
        );
    }
    let mut by_stage = BTreeMap::<Stages, Range<u32>>::new();
    for (block, stages) in blocks.into_iter().filter(|it| it.0.size != 0) {
        let start = block.offset - block.offset % RANGE_ALIGNMENT;
        let end = block.offset.saturating_add(block.size);
        let end = end.checked_next_multiple_of(RANGE_ALIGNMENT).unwrap_or(end);
        for stage in stages {
            let range = by_stage.entry(stage).or_insert(start..end);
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
