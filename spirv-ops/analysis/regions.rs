//! The tree of selection and loop regions: the public face of the nesting of constructs.
//!
//! A region holds the blocks that its header dominates and its merge block does not.

use super::{
    cfg::Cfg,
    constructs::{Construct, ConstructIndex, ConstructKind, Constructs},
    graph::Node,
};
use crate::Block;
use alloc::{vec, vec::Vec};

/// The structured control flow of a function.
#[derive(Clone, Debug)]
pub struct Regions<'c> {
    cfg: &'c Cfg,
    constructs: Constructs,
    /// For each construct. What a continue construct holds is listed with its loop.
    contents: Vec<Contents>,
}

#[derive(Clone, Debug, Default)]
struct Contents {
    children: Vec<ConstructIndex>,
    nodes: Vec<Node>,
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
        let constructs = Constructs::new(cfg);
        let mut contents = vec![Contents::default(); constructs.len()];
        for node in cfg.outlines.nodes() {
            let nesting = constructs.nesting[node];
            contents[constructs.region(nesting.inner).index()]
                .nodes
                .push(node);
            if nesting.inner != nesting.outer {
                let parent = constructs.region(nesting.outer);
                contents[parent.index()].children.push(nesting.inner);
            }
        }
        Self {
            cfg,
            constructs,
            contents,
        }
    }

    /// The function as a region.
    pub fn root(&self) -> Region<'_> {
        self.region(ConstructIndex::ROOT)
    }

    /// The innermost region that holds the block. A header is in its own region, and a merge block
    /// is not.
    pub fn innermost(&self, block: Block) -> Option<Region<'_>> {
        let node = self.cfg.node(block)?;
        Some(self.region(self.constructs.nesting[node].inner))
    }

    fn region(&self, index: ConstructIndex) -> Region<'_> {
        Region {
            regions: self,
            index: self.constructs.region(index),
        }
    }
}

/// A node in the tree of [`Regions`].
#[derive(Clone, Copy)]
pub struct Region<'r> {
    regions: &'r Regions<'r>,
    index: ConstructIndex,
}

impl<'r> Region<'r> {
    /// What it is.
    pub fn kind(&self) -> RegionKind {
        match self.construct().kind {
            ConstructKind::Function => RegionKind::Function,
            ConstructKind::If | ConstructKind::Switch => RegionKind::Selection,
            ConstructKind::Loop | ConstructKind::Continue => RegionKind::Loop,
        }
    }

    /// The block that declares it. The root has none.
    pub fn header(&self) -> Option<Block> {
        Some(self.regions.cfg.block(self.header_node()?))
    }

    /// The block where control goes on after it. The root has none.
    pub fn merge(&self) -> Option<Block> {
        Some(self.regions.cfg.block(self.construct().merge?))
    }

    /// A loop's continue target.
    pub fn continue_target(&self) -> Option<Block> {
        let cfg = self.regions.cfg;
        Some(cfg.block(cfg.outlines[self.header_node()?].continue_target?))
    }

    /// Whether it is a switch or lies in one, with no loop between. A break then leaves that switch.
    pub fn is_in_switch(&self) -> bool {
        self.construct().switch_merge.is_some()
    }

    /// The region around it.
    pub fn parent(&self) -> Option<Self> {
        Some(self.regions.region(self.construct().parent?))
    }

    /// How many regions are around it, the root among them.
    pub fn depth(&self) -> usize {
        self.construct().depth as usize
    }

    /// The regions directly in it, in the order of their headers.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + use<'r> {
        let regions = self.regions;
        self.contents()
            .children
            .iter()
            .map(|&index| regions.region(index))
    }

    /// The blocks in it and in no child, in the function's order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<'r> {
        let cfg = self.regions.cfg;
        self.contents().nodes.iter().map(|&node| cfg.block(node))
    }

    fn construct(&self) -> &'r Construct {
        &self.regions.constructs[self.index]
    }

    fn contents(&self) -> &'r Contents {
        &self.regions.contents[self.index.index()]
    }

    fn header_node(&self) -> Option<Node> {
        (self.index != ConstructIndex::ROOT).then(|| self.construct().start)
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
