//! Dominators, by the algorithm of Lengauer and Tarjan, which stays near linear on any graph.

use super::{
    Cfg,
    graph::{Graph, NONE},
};
use crate::Block;
use alloc::{vec, vec::Vec};

/// Which blocks lie on every path from the entry to a block.
#[derive(Clone, Debug)]
pub struct Dominators<'c> {
    cfg: &'c Cfg,
    pub(crate) tree: DominatorTree,
}

impl<'c> Dominators<'c> {
    /// The dominators of a function's blocks.
    pub fn new(cfg: &'c Cfg) -> Self {
        Self {
            cfg,
            tree: DominatorTree::new(&cfg.forward, &cfg.backward, 0),
        }
    }

    /// Whether some path leads from the entry to the block.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.cfg
            .number(block)
            .is_some_and(|node| self.tree.is_reachable(node))
    }

    /// The nearest dominator but for the block itself. The entry and unreachable blocks have none.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.tree
            .parent(self.cfg.number(block)?)
            .map(|node| self.cfg.block(node))
    }

    /// Whether `block` is reachable, and only through `dominator`. A reachable block dominates itself.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.cfg
            .number(dominator)
            .zip(self.cfg.number(block))
            .is_some_and(|(a, b)| self.tree.dominates(a, b))
    }
}

/// The dominator tree of any graph.
#[derive(Clone, Debug)]
pub(crate) struct DominatorTree {
    parents: Vec<u32>,
    /// For each node, the positions that its subtree takes in a walk of the tree; empty if it is unreachable.
    spans: Vec<(u32, u32)>,
    /// The reachable nodes, each after its dominators.
    pub order: Vec<u32>,
}

impl DominatorTree {
    pub fn new(forward: &Graph, backward: &Graph, root: u32) -> Self {
        // Below, nodes go by their number in the depth-first walk.
        let (mut order, mut numbers, mut links) =
            (Vec::new(), vec![NONE; forward.len()], Vec::new());
        let enter = |node: u32, from: u32| {
            numbers[node as usize] = order.len() as u32;
            links.push(Link::new(
                order.len() as u32,
                numbers.get(from as usize).copied().unwrap_or(NONE),
            ));
            order.push(node);
        };
        forward.depth_first(root, enter, |_| {});
        let mut forest = Forest {
            links,
            path: Vec::new(),
        };
        for node in (1..order.len() as u32).rev() {
            let sources = backward
                .targets(order[node as usize])
                .iter()
                .map(|&source| numbers[source as usize]);
            forest.settle(node, sources.filter(|&source| source != NONE));
        }

        let mut links = forest.links;
        let (mut parents, mut sizes) = (vec![NONE; forward.len()], vec![1; order.len()]);
        for node in 1..order.len() {
            if links[node].dominator != links[node].semi {
                links[node].dominator = links[links[node].dominator as usize].dominator;
            }
            parents[order[node] as usize] = order[links[node].dominator as usize];
        }
        for node in (1..order.len()).rev() {
            sizes[links[node].dominator as usize] += sizes[node];
        }
        let (mut spans, mut next_child) = (vec![(0, 0); forward.len()], vec![0; order.len()]);
        for (node, link) in links.iter().enumerate() {
            let start = next_child
                .get(link.dominator as usize)
                .copied()
                .unwrap_or(0);
            if let Some(next) = next_child.get_mut(link.dominator as usize) {
                *next += sizes[node];
            }
            next_child[node] = start + 1;
            spans[order[node] as usize] = (start, start + sizes[node]);
        }
        Self {
            parents,
            spans,
            order,
        }
    }

    #[inline]
    pub fn is_reachable(&self, node: u32) -> bool {
        self.spans[node as usize].1 != 0
    }

    pub fn parent(&self, node: u32) -> Option<u32> {
        Some(self.parents[node as usize]).filter(|&parent| parent != NONE)
    }

    #[inline]
    pub fn dominates(&self, dominator: u32, node: u32) -> bool {
        let (start, end) = self.spans[dominator as usize];
        self.is_reachable(node) && (start..end).contains(&self.spans[node as usize].0)
    }
}

#[derive(Clone, Copy)]
struct Link {
    /// In the depth-first tree.
    parent: u32,
    semi: u32,
    dominator: u32,
    /// In the forest of settled nodes, which is compressed as it is searched.
    ancestor: u32,
    /// The node with the lowest semidominator on the way up to `ancestor`.
    best: u32,
    /// The first node whose semidominator this is, and the next that shares this one's.
    first_waiting: u32,
    next_waiting: u32,
}

impl Link {
    fn new(node: u32, parent: u32) -> Self {
        Self {
            parent,
            semi: node,
            dominator: NONE,
            ancestor: NONE,
            best: node,
            first_waiting: NONE,
            next_waiting: NONE,
        }
    }
}

struct Forest {
    links: Vec<Link>,
    path: Vec<u32>,
}

impl Forest {
    fn at(&mut self, node: u32) -> &mut Link {
        &mut self.links[node as usize]
    }

    fn settle(&mut self, node: u32, sources: impl Iterator<Item = u32>) {
        let mut semi = node;
        for source in sources {
            let best = self.best_above(source);
            semi = semi.min(self.at(best).semi);
        }
        let (parent, next_waiting) = (
            self.at(node).parent,
            core::mem::replace(&mut self.at(semi).first_waiting, node),
        );
        *self.at(node) = Link {
            semi,
            next_waiting,
            ancestor: parent,
            ..*self.at(node)
        };
        let mut waiting = core::mem::replace(&mut self.at(parent).first_waiting, NONE);
        while waiting != NONE {
            let best = self.best_above(waiting);
            self.at(waiting).dominator = if self.at(best).semi < self.at(waiting).semi {
                best
            } else {
                parent
            };
            waiting = self.at(waiting).next_waiting;
        }
    }

    fn best_above(&mut self, node: u32) -> u32 {
        let mut top = node;
        while let Some(above) = self.links.get(self.links[top as usize].ancestor as usize)
            && above.ancestor != NONE
        {
            self.path.push(top);
            top = self.links[top as usize].ancestor;
        }
        while let Some(below) = self.path.pop() {
            let (above, own_best) = (*self.at(top), self.at(below).best);
            if self.at(above.best).semi < self.at(own_best).semi {
                self.at(below).best = above.best;
            }
            self.at(below).ancestor = above.ancestor;
            top = below;
        }
        self.at(node).best
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection, prelude::*, test_runner::RngSeed};

    const NODES: u32 = 12;

    fn reached_without(edges: &[(u32, u32)], avoided: u32) -> Vec<u32> {
        let mut reached = Vec::new();
        let graph = Graph::new(
            NODES as usize,
            edges.iter().copied().filter(|&(_, to)| to != avoided),
        );
        graph.depth_first(
            if avoided == 0 { NONE } else { 0 },
            |node, _| reached.push(node),
            |_| {},
        );
        reached
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_node_dominates_what_is_lost_without_it(edges in collection::vec((0..NODES, 0..NODES), 0..30)) {
            let graph = Graph::new(NODES as usize, edges.iter().copied());
            let (tree, reachable) = (DominatorTree::new(&graph, &graph.reversed(), 0), reached_without(&edges, NONE));
            for dominator in 0..NODES {
                let left = reached_without(&edges, dominator);
                for node in 0..NODES {
                    prop_assert_eq!(tree.dominates(dominator, node), reachable.contains(&node) && !left.contains(&node));
                }
            }
        }
    }
}
