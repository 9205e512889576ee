//! The selections and loops of structured functions, each known by its merge op.

use super::{
    super::{branches::Declared, debug_info::Marker},
    graph::{Graph, Node},
};
use crate::{
    Block, Function, Id, Module,
    analysis::{Cfg, Region, Regions},
    ir::IdTable,
    op,
    spec::Opcode,
};
use alloc::{vec, vec::Vec};
use core::ops::Index;

/// Where a block stands among the constructs.
#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    /// The construct around its label.
    pub outer: Option<Node>,
    /// The construct around its terminator, which is its own if it is a header.
    pub inner: Option<Node>,
    /// The construct that it is the merge block of.
    pub merges: Option<Node>,
    /// The loop that it is the continue target of.
    pub continues: Option<Node>,
    /// Whether it is a header whose merge block no branch leads to.
    pub never_merges: bool,
    /// Whether no path leads from it out of the function.
    pub is_endless: bool,
}

pub(super) struct Constructs {
    /// By block, its place in `nestings`. The first there is that of a block in no construct.
    places: IdTable<u32>,
    nestings: Vec<Nesting>,
}

impl Index<Id> for Constructs {
    type Output = Nesting;

    fn index(&self, block: Id) -> &Nesting {
        &self.nestings[self.places[block] as usize]
    }
}

impl Constructs {
    pub fn new(module: &Module) -> Self {
        Self {
            places: IdTable::new(module),
            nestings: vec![Nesting::default()],
        }
    }

    fn at(&mut self, block: Block) -> &mut Nesting {
        &mut self.nestings[self.places[block] as usize]
    }

    pub fn add(&mut self, graph: &Graph, function: Function) {
        let function = graph.facts.module.function(function);
        let Some(function) = function.filter(|it| it.blocks().nth(1).is_some()) else {
            return;
        };
        let cfg = Cfg::new(function);
        let regions = Regions::new(&cfg);
        for &block in cfg.blocks() {
            self.places[block] = self.nestings.len() as u32;
            self.nestings.push(Nesting::default());
        }
        let mut has_loops = false;
        for &block in cfg.blocks() {
            let merge_op = |region: Option<Region>| Some(declared(graph, region?.header()?)?.0);
            let inner = regions.innermost(block);
            let mut outer = inner;
            if let Some((node, declared)) = declared(graph, block) {
                outer = inner.and_then(|it| it.parent());
                self.at(block).never_merges = cfg.predecessors(declared.merge).next().is_none();
                self.at(declared.merge).merges = Some(node);
                if let Some(target) = declared.continue_target {
                    self.at(target).continues = Some(node);
                    has_loops = true;
                }
            }
            self.at(block).outer = merge_op(outer);
            self.at(block).inner = merge_op(inner);
        }
        if has_loops {
            self.find_endless_blocks(graph, &cfg);
        }
    }

    /// Walks back from the blocks that leave the function.
    fn find_endless_blocks(&mut self, graph: &Graph, cfg: &Cfg) {
        let mut open = Vec::new();
        for &block in cfg.blocks() {
            let leaves = cfg.successors(block).next().is_none();
            self.at(block).is_endless = !leaves;
            open.extend(leaves.then_some(block));
        }
        while let Some(block) = open.pop() {
            for from in cfg.predecessors(block) {
                if self.at(from).is_endless && only_way(graph, from).is_none_or(|it| it == block) {
                    self.at(from).is_endless = false;
                    open.push(from);
                }
            }
        }
    }
}

/// A header's merge op.
fn declared(graph: &Graph, block: Block) -> Option<(Node, Declared)> {
    let earlier = &graph.ops[..graph.terminators[block]?.index()];
    let last = earlier.iter().rposition(|&op| Marker::of(op).is_none())?;
    Some((Node(last as u32), Declared::by(earlier[last])?))
}

/// Where a block goes if it branches on a constant, as `while (true)` does.
fn only_way(graph: &Graph, block: Block) -> Option<Block> {
    let branch: op::BranchConditional = graph.ops[graph.terminators[block]?.index()].cast()?;
    match graph.facts.def(branch.condition())?.opcode() {
        Opcode::ConstantTrue => Some(branch.true_label()),
        Opcode::ConstantFalse | Opcode::ConstantNull => Some(branch.false_label()),
        _ => None,
    }
}
