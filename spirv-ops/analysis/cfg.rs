//! The control-flow graph.

use super::graph::{Graph, Node, NodeMap};
use crate::{
    Block, Op, OpRef,
    ir::FunctionRef,
    op,
    spec::{Opcode, Trait},
};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// Which blocks of a function branch to which. A branch to something that is no block of the
/// function is left out.
#[derive(Clone, Debug)]
pub struct Cfg {
    /// In the function's order.
    pub(crate) outlines: NodeMap<Outline>,
    pub(crate) forward: Graph,
    pub(crate) backward: Graph,
    blocks: Vec<Block>,
    nodes: HashMap<Block, Node>,
}

/// What matters to control flow in one block.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outline {
    pub merge_op: Option<Op>,
    pub terminator: Option<Op>,
    pub merge: Option<Node>,
    pub continue_target: Option<Node>,
    pub ends_in_switch: bool,
}

/// A block with its merge op and its terminator.
#[derive(Clone, Copy)]
pub(crate) struct BlockEnds<'m> {
    pub block: Block,
    pub merge_op: Option<OpRef<'m>>,
    pub terminator: Option<OpRef<'m>>,
}

impl<'m> BlockEnds<'m> {
    /// Takes note of the next op of a function.
    #[inline]
    pub fn gather(blocks: &mut Vec<Self>, op: OpRef<'m>) {
        if let Some(label) = op.cast::<op::Label>() {
            blocks.push(Self {
                block: label.result(),
                merge_op: None,
                terminator: None,
            });
        } else if let (Some(block), Some(info)) = (blocks.last_mut(), op.info()) {
            if info.is(Trait::Terminator) {
                block.terminator.get_or_insert(op);
            } else if info.is(Trait::Merge) {
                block.merge_op = Some(op);
            }
        }
    }
}

impl Cfg {
    /// The graph of a function.
    pub fn new(function: FunctionRef<'_>) -> Self {
        let mut blocks = Vec::new();
        function
            .ops()
            .for_each(|op| BlockEnds::gather(&mut blocks, op));
        Self::of_blocks(&blocks)
    }

    pub(crate) fn of_blocks(ends: &[BlockEnds]) -> Self {
        let blocks: Vec<_> = ends.iter().map(|ends| ends.block).collect();
        let nodes: HashMap<_, _> = blocks
            .iter()
            .copied()
            .zip((0..ends.len()).map(Node::new))
            .collect();
        let node_of = |block: Block| nodes.get(&block).copied();
        let mut outlines = NodeMap::filled(Outline::default(), ends.len());
        let mut latest_source = NodeMap::filled(None, ends.len());
        let mut edges = Vec::with_capacity(2 * ends.len());
        for (from, ends) in outlines.nodes().zip(ends) {
            let outline = &mut outlines[from];
            if let Some(terminator) = ends.terminator {
                outline.terminator = Some(terminator.handle());
                outline.ends_in_switch = terminator.opcode() == Opcode::Switch;
                terminator.for_each_block(|block| {
                    let is_new = |&to: &Node| latest_source[to].replace(from) != Some(from);
                    edges.extend(node_of(block).filter(is_new).map(|to| (from, to)));
                });
            }
            if let Some(merge_op) = ends.merge_op {
                outline.merge_op = Some(merge_op.handle());
                let mut fields = [&mut outline.merge, &mut outline.continue_target].into_iter();
                merge_op.for_each_block(|block| {
                    if let Some(field) = fields.next() {
                        *field = node_of(block);
                    }
                });
            }
        }
        let forward = Graph::new(ends.len(), &edges);
        edges
            .iter_mut()
            .for_each(|(from, to)| core::mem::swap(from, to));
        let backward = Graph::new(ends.len(), &edges);
        Self {
            outlines,
            forward,
            backward,
            blocks,
            nodes,
        }
    }

    /// The blocks in the function's order, the entry first.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The blocks that this one branches to, each once.
    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        self.neighbours(&self.forward, block)
    }

    /// The blocks that branch to this one, each once.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        self.neighbours(&self.backward, block)
    }

    /// Each block with the op that ends it, in the function's order.
    pub fn terminators(&self) -> impl Iterator<Item = (Block, Op)> {
        let outlines = self.blocks.iter().zip(self.outlines.values());
        outlines.filter_map(|(&block, outline)| Some((block, outline.terminator?)))
    }

    /// Each header of a selection or a loop with its merge op, in the function's order.
    pub fn headers(&self) -> impl Iterator<Item = (Block, Op)> {
        let outlines = self.blocks.iter().zip(self.outlines.values());
        outlines.filter_map(|(&block, outline)| Some((block, outline.merge_op?)))
    }

    /// The reachable blocks, each before those that it branches to, but for back edges.
    pub fn reverse_post_order(&self) -> Vec<Block> {
        let order = self.forward.post_order(&[Node::FIRST]);
        order
            .into_iter()
            .rev()
            .map(|node| self.block(node))
            .collect()
    }

    /// The blocks in an order that a function may have them in: each after its dominators, and a
    /// construct ahead of its merge block. Those that neither a branch nor a merge op leads to are
    /// left out.
    pub fn structured_order(&self) -> Vec<Block> {
        // What a walk takes first ends up last.
        let mut edges = Vec::new();
        for from in self.outlines.nodes() {
            let outline = &self.outlines[from];
            let declared = outline.merge.into_iter().chain(outline.continue_target);
            let targets = self.forward.targets(from).iter().rev().copied();
            edges.extend(declared.chain(targets).map(|to| (from, to)));
        }
        let order = Graph::new(self.outlines.len(), &edges).post_order(&[Node::FIRST]);
        order.into_iter().rev().map(|it| self.block(it)).collect()
    }

    fn neighbours<'a>(
        &'a self,
        graph: &'a Graph,
        block: Block,
    ) -> impl Iterator<Item = Block> + Clone {
        let nodes = self.node(block).map_or(&[][..], |node| graph.targets(node));
        nodes.iter().map(|&node| self.block(node))
    }

    #[inline]
    pub(crate) fn node(&self, block: Block) -> Option<Node> {
        self.nodes.get(&block).copied()
    }

    #[inline]
    pub(crate) fn block(&self, node: Node) -> Block {
        self.blocks[node.index()]
    }

    /// The branches, and an edge from each header to its merge block and its continue target.
    pub(crate) fn structural(&self) -> Graph {
        let mut edges: Vec<_> = self.forward.edges().collect();
        for from in self.outlines.nodes() {
            let outline = &self.outlines[from];
            let declared = outline.merge.into_iter().chain(outline.continue_target);
            edges.extend(declared.map(|to| (from, to)));
        }
        Graph::new(self.outlines.len(), &edges)
    }
}
