//! The block layout that a module really needs, and the limits on what it lays out.

use super::{Demand, Enable, finder::Finder, rows};
use crate::{
    OpRef, Type,
    analysis::{
        Chain, DeclaredLayouts, LayoutRules, Variable,
        layout::{BlockRules, DescriptorKind, Placed, Placements},
    },
    op,
    spec::{DecorationKind, Opcode, StorageClass},
};
use alloc::vec::Vec;

/// The blocks of a module, each with the op that puts it in memory.
#[derive(Default)]
struct Blocks<'m> {
    uniform: Vec<(Type, OpRef<'m>)>,
    workgroup: Vec<(Type, OpRef<'m>)>,
    others: Vec<(Type, OpRef<'m>)>,
}

impl<'m> Finder<'_, 'm> {
    pub(super) fn add_layouts(&mut self) {
        use LayoutRules::{Scalar, Std140, Std430};
        let facts = self.facts;
        let layouts = DeclaredLayouts::of_placed(facts, self.constants);
        self.add_descriptor_offsets(&layouts);
        self.add_node_payloads(&layouts);
        let misfit = |blocks: &[(Type, OpRef<'m>)], rules, is_relaxed| {
            let (met, rules) = (Placements::default(), BlockRules::new(rules, is_relaxed));
            let is_misplaced = |block| {
                let mut found = false;
                let mut check = |part: Placed<'m>| found |= part.check(facts, &layouts).is_err();
                met.walk(facts, &layouts, facts.ty(block), rules, &mut check);
                found
            };
            blocks.iter().find(|it| is_misplaced(it.0)).map(|it| it.1)
        };
        let blocks = self.blocks();
        let in_buffers = |uniform_rules, is_relaxed| {
            misfit(&blocks.uniform, uniform_rules, is_relaxed)
                .or_else(|| misfit(&blocks.others, Std430, is_relaxed))
        };
        let strict = in_buffers(Std140, false);
        let causes = match strict.and_then(|_| in_buffers(Std140, true)) {
            None => [strict, None, None],
            Some(relaxed) => match in_buffers(Std430, true) {
                None => [in_buffers(Std430, false), Some(relaxed), None],
                // What fits no layout is for the verifier to report.
                loosest => [
                    None,
                    None,
                    loosest.filter(|_| {
                        [&blocks.uniform, &blocks.others]
                            .iter()
                            .all(|it| misfit(it, Scalar, false).is_none())
                    }),
                ],
            },
        };
        let shared = misfit(&blocks.workgroup, Std430, true);
        let rules = [
            rows::RELAXED_LAYOUT,
            rows::STANDARD_LAYOUT,
            rows::SCALAR_LAYOUT,
        ];
        for (rule, cause) in rules
            .into_iter()
            .zip(causes)
            .chain([(rows::SCALAR_WORKGROUP_LAYOUT, shared)])
        {
            if cause.is_some() {
                self.add_rule(rule, cause);
            }
        }
    }

    /// An alignment is a power of two, so it divides an offset if it is at most its lowest bit.
    fn add_descriptor_offsets(&mut self, layouts: &DeclaredLayouts) {
        let types = self.facts.types();
        for structure in types.iter() {
            for member in layouts.members(structure.id()) {
                let kind = DescriptorKind::of(types.under_arrays(member.ty));
                let Some((kind, offset @ 1..)) = kind.zip(member.offset) else {
                    continue;
                };
                let limit = match kind {
                    DescriptorKind::Buffer => "bufferDescriptorAlignment",
                    DescriptorKind::Image => "imageDescriptorAlignment",
                    DescriptorKind::Sampler => "samplerDescriptorAlignment",
                    DescriptorKind::Tensor => "tensorDescriptorAlignment",
                };
                let demand = Demand::AtMost(1 << offset.trailing_zeros());
                let subject = "the offset of a descriptor";
                self.add(
                    &[Enable::Property(limit, demand)],
                    subject,
                    "",
                    structure.op(),
                );
            }
        }
    }

    fn add_node_payloads(&mut self, layouts: &DeclaredLayouts) {
        let globals = self.facts.module.globals();
        for array in globals.filter_map(OpRef::cast::<op::TypeNodePayloadArrayAMDX>) {
            let size = layouts.size(array.payload_type(), Default::default());
            let limit = "maxExecutionGraphShaderPayloadSize";
            self.add_limit(limit, size.unwrap_or(0), "a node's payload", Some(*array));
        }
    }

    fn blocks(&self) -> Blocks<'m> {
        let mut blocks = Blocks::default();
        for op in self.facts.module.ops() {
            let Some((class, ty)) = self.placed_by(op) else {
                continue;
            };
            // An array of blocks is one of descriptors.
            let element = self.facts.types().under_arrays(ty);
            let is_block = self.facts.is_block(element);
            let ty = if is_block { element.id() } else { ty };
            let is_storage = self
                .facts
                .decorations()
                .has(ty, DecorationKind::BufferBlock);
            let list = match class {
                StorageClass::Uniform if !is_storage => &mut blocks.uniform,
                StorageClass::Workgroup if is_block => &mut blocks.workgroup,
                StorageClass::Uniform
                | StorageClass::StorageBuffer
                | StorageClass::PushConstant
                | StorageClass::ShaderRecordBufferKHR
                | StorageClass::PhysicalStorageBuffer => &mut blocks.others,
                _ => continue,
            };
            list.push((ty, op));
        }
        blocks
    }

    /// The type that an op gives to some memory, and where that is.
    fn placed_by(&self, op: OpRef) -> Option<(StorageClass, Type)> {
        if let Some(variable) = Variable::of(op) {
            return Some((variable.storage_class, variable.data_type?));
        }
        if let Some(chain) = Chain::of(op) {
            return self
                .facts
                .type_of(chain.base)
                .storage_class()
                .zip(chain.base_type);
        }
        let pointer = match op.cast::<op::TypePointer>() {
            Some(it) if it.storage_class() == StorageClass::PhysicalStorageBuffer => it.result(),
            _ => op
                .result_type()
                .filter(|_| op.opcode() == Opcode::BufferPointerEXT)?,
        };
        let pointer = self.facts.ty(pointer);
        pointer.storage_class().zip(pointer.inner_id())
    }
}
