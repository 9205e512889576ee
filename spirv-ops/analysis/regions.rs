//! The tree of selection and loop regions.
//!
//! A region holds the blocks that its header dominates and its merge block does not. Dominance here is structural: a
//! header counts as branching to its merge block and its continue target, so those have their place even if no branch
//! reaches them.

use super::{Cfg, DominatorTree, graph::NONE};
use crate::Block;
use alloc::{vec, vec::Vec};

/// The structured control flow of a function.
#[derive(Clone, Debug)]
pub struct Regions<'c> {
    cfg: &'c Cfg,
    /// The function itself, then each region after its parent.
    entries: Vec<Entry>,
    /// For each node, its innermost entry.
    innermost: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
struct Entry {
    header: u32,
    parent: u32,
    depth: usize,
    children: Vec<u32>,
    nodes: Vec<u32>,
}

/// What a region is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RegionKind {
    /// The whole function, at the root of the tree.
    Function,
    /// An `if` or a `switch`.
    Selection,
    /// A loop.
    Loop,
}

impl<'c> Regions<'c> {
    /// The regions of a function. Blocks that nothing leads to belong to the root.
    pub fn new(cfg: &'c Cfg) -> Self {
        let graph = cfg.structural();
        let tree = DominatorTree::new(&graph, &graph.reversed(), 0);
        let (mut entries, mut innermost) = (vec![Entry::default()], vec![0; cfg.nodes.len()]);
        for &node in &tree.order {
            let mut region = 0;
            if let Some(dominator) = tree.parent(node) {
                region = innermost[dominator as usize];
                if cfg.nodes[dominator as usize].merge == node {
                    region = entries[region as usize].parent;
                }
            }
            if cfg.nodes[node as usize].merge != NONE {
                let depth = entries[region as usize].depth + 1;
                entries.push(Entry {
                    header: node,
                    parent: region,
                    depth,
                    ..Entry::default()
                });
                region = entries.len() as u32 - 1;
            }
            innermost[node as usize] = region;
        }
        for (&region, node) in innermost.iter().zip(0..) {
            let entry = &mut entries[region as usize];
            entry.nodes.push(node);
            if region != 0 && entry.header == node {
                let parent = entry.parent;
                entries[parent as usize].children.push(region);
            }
        }
        Self {
            cfg,
            entries,
            innermost,
        }
    }

    /// The function as a region.
    pub fn root(&self) -> Region<'_> {
        self.region(0)
    }

    /// The innermost region that holds the block. A header is in its own region, and a merge block is not.
    pub fn innermost(&self, block: Block) -> Option<Region<'_>> {
        Some(self.region(self.innermost[self.cfg.number(block)? as usize]))
    }

    fn region(&self, index: u32) -> Region<'_> {
        Region {
            regions: self,
            index,
        }
    }
}

/// A node in the tree of [`Regions`].
#[derive(Clone, Copy)]
pub struct Region<'r> {
    regions: &'r Regions<'r>,
    index: u32,
}

impl<'r> Region<'r> {
    /// What it is.
    pub fn kind(&self) -> RegionKind {
        match (self.index, self.continue_target()) {
            (0, _) => RegionKind::Function,
            (_, None) => RegionKind::Selection,
            (_, Some(_)) => RegionKind::Loop,
        }
    }

    /// The block that declares it. The root has none.
    pub fn header(&self) -> Option<Block> {
        self.named(|_| self.entry().header)
    }

    /// The block where control goes on after it. The root has none.
    pub fn merge(&self) -> Option<Block> {
        self.named(|header| header.merge)
    }

    /// A loop's continue target.
    pub fn continue_target(&self) -> Option<Block> {
        self.named(|header| header.continue_target)
    }

    /// The region around it.
    pub fn parent(&self) -> Option<Self> {
        (self.index != 0).then(|| self.regions.region(self.entry().parent))
    }

    /// How many regions are around it, the root among them.
    pub fn depth(&self) -> usize {
        self.entry().depth
    }

    /// The regions directly in it, in the order of their headers.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + use<'r> {
        let regions = self.regions;
        self.entry()
            .children
            .iter()
            .map(|&index| regions.region(index))
    }

    /// The blocks in it and in no child, in the function's order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<'r> {
        let cfg = self.regions.cfg;
        self.entry().nodes.iter().map(|&node| cfg.block(node))
    }

    fn entry(&self) -> &'r Entry {
        &self.regions.entries[self.index as usize]
    }

    fn named(&self, pick: impl Fn(&super::cfg::Node) -> u32) -> Option<Block> {
        let cfg = self.regions.cfg;
        let node = (self.index != 0).then(|| pick(&cfg.nodes[self.entry().header as usize]))?;
        (node != NONE).then(|| cfg.block(node))
    }
}

impl PartialEq for Region<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && core::ptr::eq(self.regions, other.regions)
    }
}

impl Eq for Region<'_> {}

impl core::fmt::Debug for Region<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Region")
            .field("kind", &self.kind())
            .field("header", &self.header())
            .finish_non_exhaustive()
    }
}
