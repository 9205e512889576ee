//! How the selections, loops and continue constructs of a function nest.
//!
//! Dominance here is structural: a header also counts as branching to its merge block and its
//! continue target, so those have their place even if no branch reaches them. One walk down that
//! tree gives each block its innermost construct.

use super::{
    cfg::Cfg,
    dominators::DominatorTree,
    graph::{Node, NodeMap},
};
use alloc::{vec, vec::Vec};
use core::ops::Index;

/// A construct's place in [`Constructs`]. Each comes after the one around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ConstructIndex(u32);

impl ConstructIndex {
    /// The function itself.
    pub const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ConstructKind {
    Function,
    If,
    Switch,
    Loop,
    /// From a loop's continue target on. A loop whose header is that target has none.
    Continue,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Construct {
    pub kind: ConstructKind,
    /// The header, the continue target, or the function's first block.
    pub start: Node,
    pub merge: Option<Node>,
    pub parent: Option<ConstructIndex>,
    /// How many selections and loops it is in, itself among them.
    pub depth: u32,
    /// The header of the nearest loop, which may be this one.
    pub nearest_loop: Option<Node>,
    /// Whether it is in that loop's continue construct.
    pub is_continuing: bool,
    /// The merge block of the nearest switch within that loop.
    pub switch_merge: Option<Node>,
}

/// Where a block stands. One that nothing leads to belongs to the function.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Nesting {
    /// The innermost construct that holds it. A header is in its own; a merge block is not.
    pub inner: ConstructIndex,
    /// The same, but for a construct that it is the header of.
    pub outer: ConstructIndex,
    /// The first block of the nearest case that it is in.
    pub case: Option<Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Constructs {
    /// The branches, with the edges that merge ops declare.
    #[cfg(feature = "verify")]
    pub graph: super::graph::Graph,
    /// Of that graph.
    pub dominators: DominatorTree,
    pub nesting: NodeMap<Nesting>,
    all: Vec<Construct>,
}

impl Constructs {
    pub fn new(cfg: &Cfg) -> Self {
        let graph = cfg.structural();
        let dominators = DominatorTree::new(&graph, &graph.reversed(), Node::FIRST);
        let function = Construct {
            kind: ConstructKind::Function,
            start: Node::FIRST,
            merge: None,
            parent: None,
            depth: 0,
            nearest_loop: None,
            is_continuing: false,
            switch_merge: None,
        };
        let mut constructs = Self {
            nesting: NodeMap::filled(Nesting::default(), graph.len()),
            #[cfg(feature = "verify")]
            graph,
            dominators,
            all: vec![function],
        };
        for at in 0..constructs.dominators.order.len() {
            let node = constructs.dominators.order[at];
            let (outer, case) = constructs.surroundings(cfg, node);
            let inner = constructs.headed_by(cfg, node, outer).unwrap_or(outer);
            constructs.nesting[node] = Nesting { inner, outer, case };
        }
        constructs
    }

    /// The construct and the case that a block is in, which follow from its dominator's.
    fn surroundings(&mut self, cfg: &Cfg, node: Node) -> (ConstructIndex, Option<Node>) {
        let Some(dominator) = self.dominators.parent(node) else {
            return (ConstructIndex::ROOT, None);
        };
        let header = &cfg.outlines[dominator];
        let above = self.nesting[dominator];
        if header.merge == Some(node) {
            (above.outer, above.case)
        } else if header.continue_target == Some(node) {
            let continuing = Construct {
                kind: ConstructKind::Continue,
                start: node,
                merge: None,
                parent: Some(above.inner),
                is_continuing: true,
                ..self[above.inner]
            };
            (self.add(continuing), above.case)
        } else if header.merge.is_some() && header.ends_in_switch {
            (above.inner, Some(node))
        } else {
            (above.inner, above.case)
        }
    }

    fn headed_by(
        &mut self,
        cfg: &Cfg,
        node: Node,
        outer: ConstructIndex,
    ) -> Option<ConstructIndex> {
        let outline = &cfg.outlines[node];
        let mut construct = Construct {
            kind: ConstructKind::If,
            start: node,
            merge: Some(outline.merge?),
            parent: Some(outer),
            depth: self[outer].depth + 1,
            ..self[outer]
        };
        if outline.continue_target.is_some() {
            construct.kind = ConstructKind::Loop;
            construct.nearest_loop = Some(node);
            construct.is_continuing = false;
            construct.switch_merge = None;
        } else if outline.ends_in_switch {
            construct.kind = ConstructKind::Switch;
            construct.switch_merge = outline.merge;
        }
        Some(self.add(construct))
    }

    fn add(&mut self, construct: Construct) -> ConstructIndex {
        self.all.push(construct);
        ConstructIndex(self.all.len() as u32 - 1)
    }

    /// How many constructs there are, the function among them.
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// The innermost construct that holds a block.
    #[cfg(feature = "verify")]
    pub fn innermost(&self, node: Node) -> &Construct {
        &self[self.nesting[node].inner]
    }

    /// The loop of a continue construct. Any other construct is its own region.
    pub fn region(&self, index: ConstructIndex) -> ConstructIndex {
        let construct = &self[index];
        let is_continue = construct.kind == ConstructKind::Continue;
        construct.parent.filter(|_| is_continue).unwrap_or(index)
    }
}

impl Index<ConstructIndex> for Constructs {
    type Output = Construct;

    fn index(&self, index: ConstructIndex) -> &Construct {
        &self.all[index.index()]
    }
}
