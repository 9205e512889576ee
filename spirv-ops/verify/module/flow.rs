//! The control flow of any function: the order of its blocks, and its phis.
//!
//! Follows SPIR-V 2.2.5 "Control Flow", 2.16.1 "Universal Validation Rules".

use super::structure;
use crate::{
    Op,
    analysis::{BlockEnds, Cfg, DominatorTree, Node, NodeMap},
    verify::{definitions::Site, prelude::*},
};

cited_rules!(
    /// Nothing may branch to the first block.
    #[rule(ControlFlow)]
    const FIRST_BLOCK: &str = "first_block_is_no_target";

    /// Each block comes after the blocks that dominate it.
    #[rule(ControlFlow)]
    const BLOCK_ORDER: &str = "block_follows_dominator";

    /// A phi names each predecessor of its block once.
    #[rule(ControlFlow)]
    const PHI_PARENTS: &str = "phi_names_predecessors";

    /// Each value of a phi is available at the end of its predecessor.
    #[rule(ControlFlow)]
    const PHI_VALUES: &str = "phi_value_dominates_parent";
);

/// The control flow of a function that has any.
pub(in crate::verify) struct Flow {
    cfg: Cfg,
    pub dominators: DominatorTree,
    /// For each block, the latest phi that awaits it as a predecessor.
    awaited_by: NodeMap<Option<Op>>,
}

impl Flow {
    /// Checks the blocks of the function that starts here. A function with an unknown op, which may
    /// be a branch, is not checked.
    pub fn check(cx: &Context, head: OpRef, report: &mut Report) -> Option<Self> {
        let blocks = blocks_after(head)?;
        let branches = [Opcode::Branch, Opcode::BranchConditional, Opcode::Switch];
        let mut terminators = blocks.iter().filter_map(|ends| ends.terminator);
        if blocks.len() <= 1 && !terminators.any(|op| branches.contains(&op.opcode())) {
            return None;
        }
        let cfg = Cfg::of_blocks(&blocks);
        let flow = Self {
            dominators: DominatorTree::new(&cfg.forward, &cfg.backward, Node::FIRST),
            awaited_by: NodeMap::filled(None, blocks.len()),
            cfg,
        };
        flow.check_order(cx, &blocks, report);
        let function = head.cast::<op::Function>()?.result();
        structure::check(cx, function, &flow.cfg, &blocks, &flow.dominators, report);
        Some(flow)
    }

    fn check_order(&self, cx: &Context, blocks: &[BlockEnds], report: &mut Report) {
        for source in self.cfg.backward.targets(Node::FIRST) {
            if let Some(terminator) = blocks[source.index()].terminator {
                report.add(terminator, finding!().of(FIRST_BLOCK));
            }
        }
        for node in self.cfg.outlines.nodes() {
            if let Some(dominator) = self.dominators.parent(node).filter(|&it| it > node)
                && let Some(label) = cx.def(self.cfg.block(node))
            {
                let dominator = self.cfg.block(dominator);
                let finding = finding!("the block comes before {dominator}, which dominates it");
                report.add(label, finding.of(BLOCK_ORDER));
            }
        }
    }

    pub fn check_phi(&mut self, cx: &Context, phi: op::Phi, site: Site, block: Node) -> Outcome {
        let predecessors = self.cfg.backward.targets(block);
        let named = phi.incoming().count();
        require!(
            named == predecessors.len(),
            PHI_PARENTS,
            "OpPhi must name each predecessor once: it names {named}, and the block has {}",
            predecessors.len()
        );
        for &predecessor in predecessors {
            self.awaited_by[predecessor] = Some(phi.handle());
        }
        let block_of = |id: Id| {
            let there = cx.definitions.get(id)?.site;
            there.block.filter(|_| there.function == site.function)
        };
        for (value, parent) in phi.incoming() {
            let Some(from) = block_of(parent.id()) else {
                continue;
            };
            require!(
                self.awaited_by[from].take() == Some(phi.handle()),
                PHI_PARENTS,
                "{parent} is not a predecessor of the block, or is named twice"
            );
            let tree = &self.dominators;
            let is_available = block_of(value.id()).is_none_or(|it| tree.dominates(it, from));
            require!(
                is_available || !tree.is_reachable(from),
                PHI_VALUES,
                "{value} is defined in a block that does not dominate {parent}"
            );
        }
        Ok(())
    }
}

/// The blocks of a function, unless it has an unknown op or no end.
fn blocks_after(head: OpRef<'_>) -> Option<Vec<BlockEnds<'_>>> {
    let mut blocks = Vec::new();
    for op in head.module().ops_from(head.index()).skip(1) {
        match op.opcode() {
            Opcode::FunctionEnd => return Some(blocks),
            Opcode::Function => break,
            _ if op.info().is_none() => break,
            _ => BlockEnds::gather(&mut blocks, op),
        }
    }
    None
}
