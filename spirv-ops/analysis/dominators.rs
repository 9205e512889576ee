//! Dominators, by the algorithm of Lengauer and Tarjan, which stays near linear on any graph.

use super::{
    cfg::Cfg,
    graph::{Graph, Node, NodeMap, Step},
};
use crate::Block;
use alloc::{vec, vec::Vec};
use core::ops::Range;

/// Which blocks lie on every path from the entry to a block.
#[derive(Clone, Debug)]
pub struct Dominators<'c> {
    pub(super) cfg: &'c Cfg,
    pub(crate) tree: DominatorTree,
}

impl<'c> Dominators<'c> {
    /// The dominators of a function's blocks.
    pub fn new(cfg: &'c Cfg) -> Self {
        let tree = DominatorTree::new(&cfg.forward, &cfg.backward, Node::FIRST);
        Self { cfg, tree }
    }

    /// Whether some path leads from the entry to the block.
    pub fn is_reachable(&self, block: Block) -> bool {
        let node = self.cfg.node(block);
        node.is_some_and(|node| self.tree.is_reachable(node))
    }

    /// The nearest dominator but for the block itself. The entry and unreachable blocks have none.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        let parent = self.tree.parent(self.cfg.node(block)?)?;
        Some(self.cfg.block(parent))
    }

    /// Whether `block` is reachable, and only through `dominator`. A reachable block dominates
    /// itself.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let nodes = self.cfg.node(dominator).zip(self.cfg.node(block));
        nodes.is_some_and(|(dominator, node)| self.tree.dominates(dominator, node))
    }

    /// The reachable blocks in a walk of the tree: each is followed by all that it dominates.
    pub fn preorder(&self) -> Vec<Block> {
        let Some(&entry) = self.cfg.blocks().first() else {
            return Vec::new();
        };
        let mut blocks = vec![entry; self.tree.order.len()];
        for &node in &self.tree.order {
            blocks[self.tree.span(node).start as usize] = self.cfg.block(node);
        }
        blocks
    }

    /// The positions in [`Self::preorder`] of a block and of those that it dominates. An
    /// unreachable block has none.
    pub fn subtree(&self, block: Block) -> Range<u32> {
        let node = self.cfg.node(block);
        node.map_or(0..0, |node| self.tree.span(node))
    }
}

/// The dominator tree of any graph.
#[derive(Clone, Debug)]
pub(crate) struct DominatorTree {
    nodes: NodeMap<TreeNode>,
    /// The reachable nodes, each after its dominators.
    pub order: Vec<Node>,
}

#[derive(Clone, Debug, Default)]
struct TreeNode {
    parent: Option<Node>,
    /// The positions that its subtree takes in a walk of the tree; empty if it is unreachable.
    span: Range<u32>,
}

impl DominatorTree {
    pub fn new(forward: &Graph, backward: &Graph, root: Node) -> Self {
        // The forest numbers its nodes in the order of a depth-first walk.
        let mut order = Vec::with_capacity(forward.len());
        let mut numbers = NodeMap::filled(None, forward.len());
        let mut forest = Forest {
            links: NodeMap::with_capacity(forward.len()),
            path: Vec::new(),
        };
        forward.depth_first(&[root], |step| {
            let Step::Enter { node, from } = step else {
                return;
            };
            let number = Node::new(order.len());
            let parent = from.and_then(|from| numbers[from]).unwrap_or(number);
            forest.links.push(Link::new(number, parent));
            numbers[node] = Some(number);
            order.push(node);
        });
        let below_root = (1..order.len()).map(Node::new);
        for number in below_root.clone().rev() {
            let sources = backward.targets(order[number.index()]);
            forest.settle(number, sources.iter().filter_map(|&source| numbers[source]));
        }
        let mut links = forest.links;
        let mut nodes = NodeMap::filled(TreeNode::default(), forward.len());
        for number in below_root {
            if links[number].dominator != links[number].semi {
                links[number].dominator = links[links[number].dominator].dominator;
            }
            nodes[order[number.index()]].parent = Some(order[links[number].dominator.index()]);
        }
        let mut tree = Self { nodes, order };
        tree.number_subtrees();
        tree
    }

    fn number_subtrees(&mut self) {
        let mut sizes = NodeMap::filled(1, self.nodes.len());
        for &node in self.order.iter().rev() {
            if let Some(parent) = self.nodes[node].parent {
                sizes[parent] += sizes[node];
            }
        }
        // Children are placed from the end of their parent's span, which leaves its start free.
        for &node in &self.order {
            let size = sizes[node];
            let start = self.nodes[node].parent.map_or(0, |parent| {
                sizes[parent] -= size;
                self.nodes[parent].span.start + sizes[parent]
            });
            self.nodes[node].span = start..start + size;
        }
    }

    #[inline]
    pub fn is_reachable(&self, node: Node) -> bool {
        !self.nodes[node].span.is_empty()
    }

    #[inline]
    pub fn span(&self, node: Node) -> Range<u32> {
        self.nodes[node].span.clone()
    }

    #[inline]
    pub fn parent(&self, node: Node) -> Option<Node> {
        self.nodes[node].parent
    }

    #[inline]
    pub fn dominates(&self, dominator: Node, node: Node) -> bool {
        let position = self.nodes[node].span.start;
        self.is_reachable(node) && self.nodes[dominator].span.contains(&position)
    }
}

#[derive(Clone, Copy)]
struct Link {
    /// In the depth-first tree. The root is its own.
    parent: Node,
    semi: Node,
    dominator: Node,
    /// In the forest of settled nodes, which is compressed as it is searched.
    ancestor: Option<Node>,
    /// The node with the lowest semidominator on the way up to `ancestor`.
    best: Node,
    /// The first node whose semidominator this is.
    first_waiting: Option<Node>,
    /// The next node that shares this one's semidominator.
    next_waiting: Option<Node>,
}

impl Link {
    fn new(node: Node, parent: Node) -> Self {
        Self {
            parent,
            semi: node,
            dominator: parent,
            ancestor: None,
            best: node,
            first_waiting: None,
            next_waiting: None,
        }
    }
}

struct Forest {
    links: NodeMap<Link>,
    path: Vec<Node>,
}

impl Forest {
    fn settle(&mut self, node: Node, sources: impl Iterator<Item = Node>) {
        let mut semi = node;
        for source in sources {
            let best = self.best_above(source);
            semi = semi.min(self.links[best].semi);
        }
        let parent = self.links[node].parent;
        self.links[node].next_waiting = self.links[semi].first_waiting.replace(node);
        self.links[node].semi = semi;
        self.links[node].ancestor = Some(parent);
        let mut next = self.links[parent].first_waiting.take();
        while let Some(waiting) = next {
            let best = self.best_above(waiting);
            let is_bypassed = self.links[best].semi < self.links[waiting].semi;
            self.links[waiting].dominator = if is_bypassed { best } else { parent };
            next = self.links[waiting].next_waiting;
        }
    }

    fn best_above(&mut self, node: Node) -> Node {
        let mut top = node;
        while let Some(above) = self.links[top].ancestor
            && self.links[above].ancestor.is_some()
        {
            self.path.push(top);
            top = above;
        }
        while let Some(below) = self.path.pop() {
            let above = self.links[top];
            if self.links[above.best].semi < self.links[self.links[below].best].semi {
                self.links[below].best = above.best;
            }
            self.links[below].ancestor = above.ancestor;
            top = below;
        }
        self.links[node].best
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection, prelude::*, test_runner::RngSeed};

    const NODES: usize = 12;

    fn edges() -> impl Strategy<Value = Vec<(Node, Node)>> {
        let node = || (0..NODES).prop_map(Node::new);
        collection::vec((node(), node()), 0..30)
    }

    fn reached_without(edges: &[(Node, Node)], avoided: Node) -> Vec<Node> {
        if avoided == Node::FIRST {
            return Vec::new();
        }
        let left: Vec<_> = edges
            .iter()
            .copied()
            .filter(|&(_, to)| to != avoided)
            .collect();
        Graph::new(NODES, &left).post_order(&[Node::FIRST])
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_node_dominates_what_is_lost_without_it(edges in edges()) {
            let graph = Graph::new(NODES, &edges);
            let tree = DominatorTree::new(&graph, &graph.reversed(), Node::FIRST);
            let reachable = graph.post_order(&[Node::FIRST]);
            for dominator in graph.nodes() {
                let left = reached_without(&edges, dominator);
                for node in graph.nodes() {
                    let is_lost = reachable.contains(&node) && !left.contains(&node);
                    prop_assert_eq!(tree.dominates(dominator, node), is_lost);
                }
            }
        }

        #[test]
        fn a_node_is_on_a_cycle_if_its_targets_lead_to_it(edges in edges()) {
            let graph = Graph::new(NODES, &edges);
            let cycles = graph.cycles();
            for node in graph.nodes() {
                let reached = graph.post_order(graph.targets(node));
                prop_assert_eq!(cycles[node], reached.contains(&node));
            }
        }
    }
}
