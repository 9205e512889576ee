//! Iterated dominance frontiers: the blocks where the definitions of a variable meet.
//!
//! The frontiers themselves can be quadratic in size, so they are never listed. As in Sreedhar and
//! Gao's "A Linear Time Algorithm for Placing φ-Nodes", the frontier of a block is where the edges
//! lead that leave its subtree of the dominator tree. Here the edges of a subtree are one run, and
//! a tree of minima finds those that leave it without passing the others.

use super::{
    Dominators,
    graph::{Node, NodeMap},
};
use crate::Block;
use alloc::{vec, vec::Vec};
use core::{mem, ops::Range};

/// Answers many questions about the frontiers of one function, each in time that follows its
/// answer.
#[derive(Clone, Debug)]
pub struct Frontiers<'d> {
    dominators: &'d Dominators<'d>,
    /// The edges that are not in the dominator tree, by the positions of their sources.
    edges: Vec<Edge>,
    /// A binary tree with a leaf for each edge in its second half. Each node holds the lowest
    /// [`Edge::reach`] under it, with that edge's index.
    lowest: Vec<(u32, u32)>,
    is_found: NodeMap<bool>,
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    /// The position of its source in the preorder of the dominator tree.
    source: u32,
    /// That of its target's immediate dominator. It leaves the subtrees that start after this.
    reach: u32,
    target: Node,
}

const NO_EDGE: (u32, u32) = (u32::MAX, 0);

impl<'d> Frontiers<'d> {
    /// It takes one pass over the edges.
    pub fn new(dominators: &'d Dominators<'d>) -> Self {
        let tree = &dominators.tree;
        let graph = &dominators.cfg.forward;
        let joining = |(from, target): (Node, Node)| {
            let above = tree.parent(target).filter(|&it| it != from)?;
            tree.is_reachable(from).then(|| Edge {
                source: tree.span(from).start,
                reach: tree.span(above).start,
                target,
            })
        };
        let mut edges: Vec<Edge> = graph.edges().filter_map(joining).collect();
        edges.sort_by_key(|edge| edge.source);
        let mut lowest = vec![NO_EDGE; edges.len()];
        lowest.extend(edges.iter().map(|edge| edge.reach).zip(0..));
        for node in (1..edges.len()).rev() {
            lowest[node] = lowest[2 * node].min(lowest[2 * node + 1]);
        }
        Self {
            dominators,
            edges,
            lowest,
            is_found: NodeMap::filled(false, graph.len()),
        }
    }

    /// The iterated frontier of some blocks, as far as `within` strictly dominates it. `within`
    /// must dominate them all.
    ///
    /// Gives `None` as soon as more than `max_edges` edges lead into the blocks found.
    pub fn iterated(
        &mut self,
        blocks: impl IntoIterator<Item = Block>,
        within: Block,
        max_edges: usize,
    ) -> Option<Vec<Block>> {
        let Dominators { cfg, tree } = self.dominators;
        let floor = tree.span(cfg.node(within)?).start;
        let mut open: Vec<Node> = blocks.into_iter().filter_map(|it| cfg.node(it)).collect();
        let mut found = Vec::new();
        let mut taken = Vec::new();
        let mut cost = 0;
        while let Some(span) = open.pop().map(|node| tree.span(node)) {
            while span.start > floor
                && cost <= max_edges
                && let Some(at) = self.edge_leaving(&span)
            {
                self.set_leaf(at, NO_EDGE);
                taken.push(at);
                let Edge { reach, target, .. } = self.edges[at];
                if reach < floor {
                    cost += 1;
                } else if !mem::replace(&mut self.is_found[target], true) {
                    cost += cfg.backward.targets(target).len();
                    found.push(target);
                    open.push(target);
                }
            }
        }
        for at in taken {
            self.set_leaf(at, (self.edges[at].reach, at as u32));
            self.is_found[self.edges[at].target] = false;
        }
        (cost <= max_edges).then(|| found.into_iter().map(|it| cfg.block(it)).collect())
    }

    fn edge_leaving(&self, subtree: &Range<u32>) -> Option<usize> {
        let leaf = |place| self.edges.len() + self.edges.partition_point(|it| it.source < place);
        let mut nodes = leaf(subtree.start)..leaf(subtree.end);
        let mut lowest = NO_EDGE;
        while !nodes.is_empty() {
            lowest = lowest.min(self.lowest[nodes.start]);
            lowest = lowest.min(self.lowest[nodes.end - 1]);
            nodes = nodes.start.div_ceil(2)..nodes.end / 2;
        }
        (lowest.0 < subtree.start).then_some(lowest.1 as usize)
    }

    fn set_leaf(&mut self, edge: usize, value: (u32, u32)) {
        let mut node = self.edges.len() + edge;
        self.lowest[node] = value;
        while node > 1 {
            node /= 2;
            self.lowest[node] = self.lowest[2 * node].min(self.lowest[2 * node + 1]);
        }
    }
}
