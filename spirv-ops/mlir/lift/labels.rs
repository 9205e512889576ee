//! The numbers of the text's blocks, which a branch needs before its block is written.

use alloc::vec::Vec;

use super::blocks::Blocks;
use super::layout::Layout;
use super::steps::{Label, Step, Steps, target};
use crate::mlir::growth::Grow;

/// How many sorts of [`Label`] belong to a region.
const PER_REGION: usize = 4;

#[derive(Default)]
pub(super) struct Labels {
    /// How many blocks the binary has. Their slots come before those of the regions.
    nodes: usize,
    /// By slot, each block's number within its region.
    numbers: Vec<u32>,
    /// Each block's slot with the number of one that branches to it, sorted.
    edges: Vec<(u32, u32)>,
}

impl Labels {
    pub fn new(blocks: &Blocks, layout: &Layout) -> Self {
        let nodes = layout.places.len();
        if nodes == 1 {
            return Self::default();
        }
        let regions = layout.all_regions().len();
        let mut labels = Self {
            nodes,
            numbers: alloc::vec![0; nodes + PER_REGION * regions],
            edges: Vec::new(),
        };
        let mut latest = alloc::vec![0; regions];
        for (scope, step) in Steps::new(blocks, layout) {
            let number = &mut latest[scope.index()];
            match step {
                Step::Label(label, _) => {
                    *number += 1;
                    let slot = labels.slot(label);
                    labels.numbers[slot as usize] = *number;
                }
                Step::Jump(to, ..) => labels.add_edge(*number, to),
                Step::Open(region, _) if layout[region].continue_target.is_some() => {
                    labels.add_edge(0, Label::Header(region));
                }
                Step::End(node) => {
                    let targets = blocks.cfg.forward.targets(node).iter();
                    for to in targets.filter_map(|&to| target(layout, scope, to)) {
                        labels.add_edge(*number, to);
                    }
                }
                Step::Open(..) | Step::Code(_) | Step::Close(_) => {}
            }
        }
        labels.edges.sort_unstable();
        labels
    }

    fn slot(&self, label: Label) -> u32 {
        let (region, sort) = match label {
            Label::Own(node) => return node.index() as u32,
            Label::Split(region) => (region, 0),
            Label::Header(region) => (region, 1),
            Label::Latch(region) => (region, 2),
            Label::Merge(region) => (region, 3),
        };
        (self.nodes + PER_REGION * region.index() + sort) as u32
    }

    fn add_edge(&mut self, from: u32, to: Label) {
        let slot = self.slot(to);
        self.edges.push_sparingly((slot, from));
    }

    pub fn number(&self, label: Label) -> u32 {
        let number = self.numbers.get(self.slot(label) as usize);
        number.copied().unwrap_or_default()
    }

    /// The numbers of the blocks that branch to this one.
    pub fn sources(&self, label: Label) -> Vec<u32> {
        let slot = self.slot(label);
        let own = &self.edges[self.edges.partition_point(|&(to, _)| to < slot)..];
        let own = own.iter().take_while(|&&(to, _)| to == slot);
        own.map(|&(_, from)| from).collect()
    }
}
