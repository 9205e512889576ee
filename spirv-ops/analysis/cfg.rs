//! The control-flow graph.

use super::graph::{Graph, NONE};
use crate::{
    Block,
    ir::FunctionRef,
    spec::{Opcode, Trait},
};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;

/// Which blocks of a function branch to which. A branch to something that is no block of the function is left out.
#[derive(Clone, Debug)]
pub struct Cfg {
    /// In the function's order; a block's place here is its node in the graphs.
    pub(crate) nodes: Vec<Node>,
    numbers: HashMap<u32, u32>,
    pub(crate) forward: Graph,
    pub(crate) backward: Graph,
    blocks: Vec<Block>,
}

/// A block's ops that matter to control flow, as op indexes, and the nodes that its merge op names.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub label: u32,
    pub merge_op: Option<u32>,
    pub terminator: Option<u32>,
    /// [`NONE`] if there is none.
    pub merge: u32,
    /// [`NONE`] if there is none.
    pub continue_target: u32,
}

impl Cfg {
    /// The graph of a function.
    pub fn new(function: FunctionRef<'_>) -> Self {
        let module = function.op().module();
        let (mut nodes, mut blocks) = (Vec::new(), Vec::new());
        for op in function.ops() {
            if op.opcode() == Opcode::Label {
                let label = op.index();
                nodes.push(Node {
                    label,
                    merge_op: None,
                    terminator: None,
                    merge: NONE,
                    continue_target: NONE,
                });
                blocks.push(Block(op.words()[1]));
            } else if let (Some(node), Some(info)) = (nodes.last_mut(), op.info()) {
                if info.is(Trait::Terminator) {
                    node.terminator.get_or_insert(op.index());
                } else if info.is(Trait::Merge) {
                    node.merge_op = Some(op.index());
                }
            }
        }
        let numbers: HashMap<u32, u32> = blocks.iter().map(|block| block.0).zip(0..).collect();
        let number = |block: Block| numbers.get(&block.0).copied();
        let (mut edges, mut last_source) = (Vec::new(), vec![NONE; nodes.len()]);
        for (node, from) in nodes.iter_mut().zip(0..) {
            if let Some(op) = node.terminator {
                module.op_at(op).for_each_block(|block| {
                    let is_new =
                        |&to: &u32| core::mem::replace(&mut last_source[to as usize], from) != from;
                    edges.extend(number(block).filter(is_new).map(|to| (from, to)));
                });
            }
            if let Some(op) = node.merge_op {
                let mut fields = [&mut node.merge, &mut node.continue_target].into_iter();
                module.op_at(op).for_each_block(|block| {
                    fields
                        .next()
                        .into_iter()
                        .for_each(|field| *field = number(block).unwrap_or(NONE));
                });
            }
        }
        let forward = Graph::new(nodes.len(), edges.iter().copied());
        let backward = Graph::new(nodes.len(), edges.iter().map(|&(from, to)| (to, from)));
        Self {
            nodes,
            numbers,
            forward,
            backward,
            blocks,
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

    /// The reachable blocks, each before those that it branches to, but for back edges.
    pub fn reverse_post_order(&self) -> Vec<Block> {
        let mut order = Vec::new();
        self.forward
            .depth_first(0, |_, _| {}, |node| order.push(self.block(node)));
        order.reverse();
        order
    }

    fn neighbours<'a>(
        &'a self,
        graph: &'a Graph,
        block: Block,
    ) -> impl Iterator<Item = Block> + Clone {
        self.number(block)
            .map_or(&[][..], |node| graph.targets(node))
            .iter()
            .map(|&node| self.block(node))
    }

    /// A block's node.
    #[inline]
    pub(crate) fn number(&self, block: Block) -> Option<u32> {
        self.numbers.get(&block.0).copied()
    }

    #[inline]
    pub(crate) fn block(&self, node: u32) -> Block {
        self.blocks[node as usize]
    }

    /// The branches, and an edge from each header to its merge block and its continue target.
    pub(crate) fn structural(&self) -> Graph {
        let declared = self
            .nodes
            .iter()
            .zip(0..)
            .flat_map(|(it, from)| [(from, it.merge), (from, it.continue_target)]);
        Graph::new(
            self.nodes.len(),
            self.forward
                .edges()
                .chain(declared.filter(|&(_, to)| to != NONE)),
        )
    }
}
