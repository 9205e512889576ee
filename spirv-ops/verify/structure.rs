//! Structured control flow, which shaders must have.
//!
//! Dominance here is structural: a header also counts as branching to its merge block and its continue target. One walk
//! down that tree gives each block its innermost construct, and then each branch is judged in constant time.

use super::{Category, Checked, Report, Verifier, require};
use crate::{
    Module, OpRef,
    analysis::{Cfg, DominatorTree, graph::NONE},
    spec::Opcode,
};
use alloc::{format, vec, vec::Vec};

/// A construct, and the ways out of it. Constructs and blocks are nodes; [`NONE`] stands for none.
#[derive(Clone, Copy)]
struct Construct {
    /// The header, or the continue target.
    start: u32,
    merge: u32,
    /// The header of the nearest loop.
    nearest_loop: u32,
    /// Whether it is in that loop's continue construct.
    is_continuing: bool,
    /// The merge block of the nearest switch within that loop.
    switch_merge: u32,
}

const ROOT: Construct = Construct {
    start: NONE,
    merge: NONE,
    nearest_loop: NONE,
    is_continuing: false,
    switch_merge: NONE,
};

#[derive(Clone, Copy)]
struct Block {
    /// The construct that it is in, but for one that it is the header of.
    outer: Construct,
    inner: Construct,
    /// The first block of the case that it is in.
    case: u32,
    /// For the first block of a case: the case that it falls to, and the one that falls to it.
    falls_to: u32,
    falls_from: u32,
    /// Its place in a post-order walk.
    finish: u32,
    back_edges: u32,
    /// How many merge ops, switches and conditional branches name it.
    mentions: u32,
}

struct Structure<'a, 'm> {
    module: &'m Module,
    cfg: &'a Cfg,
    tree: DominatorTree,
    /// Of the branches alone.
    real: &'a DominatorTree,
    blocks: Vec<Block>,
}

impl<'m> Verifier<'m> {
    pub(super) fn structure(&self, cfg: &Cfg, real: &DominatorTree, report: &mut Report<'m>) {
        let graph = cfg.structural();
        let block = Block {
            outer: ROOT,
            inner: ROOT,
            case: NONE,
            falls_to: NONE,
            falls_from: NONE,
            finish: 0,
            back_edges: 0,
            mentions: 0,
        };
        let (mut blocks, mut finished) = (vec![block; cfg.nodes.len()], 0);
        graph.depth_first(
            0,
            |_, _| {},
            |node| (blocks[node as usize].finish, finished) = (finished, finished + 1),
        );
        let mut structure = Structure {
            module: self.module,
            cfg,
            real,
            tree: DominatorTree::new(&graph, &graph.reversed(), 0),
            blocks,
        };

        let (mut is_nested, mut headers) = (true, vec![NONE; cfg.nodes.len()]);
        for (node, op) in cfg
            .nodes
            .iter()
            .zip(0..)
            .filter_map(|(it, node)| Some((node, it.merge_op?)))
        {
            is_nested &= report.check(
                self.module.op_at(op),
                Category::ControlFlow,
                structure.header(node, &mut headers),
            );
        }
        if !is_nested {
            return;
        }
        structure.nest();
        let reachable = structure.tree.order.clone();
        for &node in &reachable {
            if let Some(op) = structure.terminator(node) {
                report.check(
                    op,
                    Category::ControlFlow,
                    structure.branches(node, op.opcode()),
                );
            }
        }
        for &node in &reachable {
            if let Some(op) = structure
                .terminator(node)
                .filter(|op| op.opcode() == Opcode::Switch)
            {
                report.check(op, Category::ControlFlow, structure.cases(node, op));
            }
            let (own, count) = (
                cfg.nodes[node as usize],
                structure.blocks[node as usize].back_edges,
            );
            if let Some(op) = own
                .merge_op
                .filter(|_| own.continue_target != NONE && count != 1)
            {
                let message = format!("a loop must have one back edge, and this one has {count}");
                report.add(self.module.op_at(op), Category::ControlFlow, message);
            }
        }
    }
}

impl<'m> Structure<'_, 'm> {
    fn terminator(&self, node: u32) -> Option<OpRef<'m>> {
        self.cfg.nodes[node as usize]
            .terminator
            .map(|op| self.module.op_at(op))
    }

    fn ends_in(&self, node: u32, opcode: Opcode) -> bool {
        self.terminator(node)
            .is_some_and(|op| op.opcode() == opcode)
    }

    /// `headers` holds the header of each merge block so far.
    fn header(&self, node: u32, headers: &mut [u32]) -> Checked {
        let (own, name) = (self.cfg.nodes[node as usize], |node| self.cfg.block(node));
        if own.merge == NONE {
            return Ok(());
        }
        require!(own.merge != node, "a header cannot be its own merge block");
        require!(
            own.merge != own.continue_target,
            "the merge block cannot also be the continue target"
        );
        let other = core::mem::replace(&mut headers[own.merge as usize], node);
        require!(
            other == NONE,
            "{} is already the merge block of {}",
            name(own.merge),
            name(other)
        );
        for (target, what) in [
            (own.merge, "merge block"),
            (own.continue_target, "continue target"),
        ] {
            let is_inside = target == NONE
                || !self.tree.is_reachable(node)
                || self.tree.dominates(node, target);
            require!(
                is_inside,
                "the {what} {} can be reached without passing this header",
                name(target)
            );
        }
        Ok(())
    }

    fn nest(&mut self) {
        for &node in &self.tree.order {
            let (mut outer, mut case) = (ROOT, NONE);
            if let Some(parent) = self.tree.parent(node) {
                let (header, above) = (
                    self.cfg.nodes[parent as usize],
                    self.blocks[parent as usize],
                );
                (outer, case) = (above.inner, above.case);
                if header.merge == node {
                    outer = above.outer;
                } else if header.continue_target == node {
                    outer = Construct {
                        start: node,
                        is_continuing: true,
                        merge: NONE,
                        ..above.inner
                    };
                } else if header.merge != NONE && self.ends_in(parent, Opcode::Switch) {
                    case = node;
                }
            }
            let (own, is_switch) = (
                self.cfg.nodes[node as usize],
                self.ends_in(node, Opcode::Switch),
            );
            let inner = match (own.merge, own.continue_target) {
                (NONE, _) => outer,
                (merge, NONE) => Construct {
                    start: node,
                    merge,
                    switch_merge: if is_switch { merge } else { outer.switch_merge },
                    ..outer
                },
                (merge, _) => Construct {
                    start: node,
                    merge,
                    nearest_loop: node,
                    ..ROOT
                },
            };
            self.blocks[node as usize] = Block {
                outer,
                inner,
                case,
                ..self.blocks[node as usize]
            };
            let chosen = Some(self.cfg.forward.targets(node))
                .filter(|_| !self.ends_in(node, Opcode::Branch));
            for &target in [own.merge, own.continue_target]
                .iter()
                .filter(|&&it| it != NONE)
                .chain(chosen.unwrap_or_default())
            {
                self.blocks[target as usize].mentions += 1;
            }
        }
    }

    fn branches(&mut self, node: u32, opcode: Opcode) -> Checked {
        let (own, targets) = (
            self.cfg.nodes[node as usize],
            self.cfg.forward.targets(node),
        );
        // Every edge is looked at, so that back edges are counted even after a fault.
        targets
            .iter()
            .map(|&target| self.edge(node, target))
            .fold(Ok(()), Result::and)?;
        let is_selection = own.merge_op.is_some() && own.continue_target == NONE;
        match opcode {
            Opcode::Switch => require!(
                own.merge_op.is_some(),
                "OpSwitch must follow an OpSelectionMerge"
            ),
            Opcode::BranchConditional => {
                let is_fork = targets.len() == 2
                    && targets
                        .iter()
                        .all(|&it| self.blocks[it as usize].mentions == 1);
                require!(
                    is_selection || !is_fork,
                    "a branch that neither breaks nor continues must follow an OpSelectionMerge"
                );
            }
            Opcode::Branch | Opcode::Unreachable => {}
            _ => require!(
                !self.blocks[node as usize].inner.is_continuing,
                "a continue construct can only be left from its back edge"
            ),
        }
        Ok(())
    }

    fn edge(&mut self, from: u32, to: u32) -> Checked {
        let (cfg, source, target) = (
            self.cfg,
            self.blocks[from as usize],
            self.blocks[to as usize],
        );
        let (construct, name) = (source.inner, cfg.block(to));
        if target.finish >= source.finish {
            let continue_target = cfg.nodes[to as usize].continue_target;
            require!(
                continue_target != NONE && self.tree.dominates(to, from),
                "the branch back to {name} does not go to the header of its loop"
            );
            self.blocks[to as usize].back_edges += 1;
            let is_continuing =
                construct.nearest_loop == to && (construct.is_continuing || continue_target == to);
            require!(
                is_continuing,
                "the branch back to {name} must come from the loop's continue construct"
            );
            let is_nested =
                construct.merge != NONE && construct.start != from && construct.start != to;
            require!(
                !is_nested,
                "the branch back to {name} leaves a selection before its merge block"
            );
            return Ok(());
        }
        if let Some(header) = cfg.nodes.get(construct.nearest_loop as usize) {
            if to == header.merge {
                let is_latch = || cfg.forward.targets(from).contains(&construct.nearest_loop);
                require!(
                    !construct.is_continuing || is_latch(),
                    "a continue construct can only be left from its back edge"
                );
                return Ok(());
            }
            if to == header.continue_target {
                return Ok(());
            }
        }
        if to == construct.merge || to == construct.switch_merge {
            return Ok(());
        }
        require!(
            target.outer.start == construct.start && target.outer.merge == construct.merge,
            "the branch to {name} leaves or enters a construct, and is no merge, break or continue"
        );
        if target.case == to
            && source.case != to
            && from != construct.start
            && self.real.is_reachable(from)
        {
            return self.fall_through(source.case, to);
        }
        Ok(())
    }

    /// Every case belongs to its switch, and comes just before the one that it falls through to.
    fn cases(&self, node: u32, switch: OpRef) -> Checked {
        let (cfg, merge, mut targets) = (self.cfg, self.cfg.nodes[node as usize].merge, Vec::new());
        switch.for_each_block(|block| targets.extend(cfg.number(block)));
        let Some((&default, cases)) = targets.split_first().filter(|_| merge != NONE) else {
            return Ok(());
        };
        for &target in targets.iter().filter(|&&target| target != merge) {
            require!(
                self.tree.dominates(node, target),
                "the case {} can be reached without passing this switch",
                cfg.block(target)
            );
        }
        let falls_to = |case: u32| {
            if case == merge {
                NONE
            } else {
                self.blocks[case as usize].falls_to
            }
        };
        let is_default_listed = cases.contains(&default);
        for (at, &case) in cases.iter().enumerate() {
            let next = cases.get(at + 1).copied();
            let wanted = Some(falls_to(case))
                .filter(|&to| to != default || is_default_listed)
                .unwrap_or(falls_to(default));
            require!(
                wanted == NONE || next == Some(case) || next == Some(wanted),
                "the case {} falls through to {}, which must be listed next",
                cfg.block(case),
                cfg.block(wanted)
            );
        }
        Ok(())
    }

    fn fall_through(&mut self, from: u32, to: u32) -> Checked {
        let (cfg, name) = (self.cfg, self.cfg.block(to));
        let is_case = self
            .tree
            .parent(to)
            .is_some_and(|header| cfg.backward.targets(to).binary_search(&header).is_ok());
        require!(
            is_case && from != NONE,
            "{name} is shared by several cases, and is neither a case nor the merge block"
        );
        let earlier = core::mem::replace(&mut self.blocks[from as usize].falls_to, to);
        require!(
            earlier == NONE || earlier == to,
            "the case falls through to both {} and {name}",
            cfg.block(earlier)
        );
        let earlier = core::mem::replace(&mut self.blocks[to as usize].falls_from, from);
        require!(
            earlier == NONE || earlier == from,
            "more than one case falls through to {name}"
        );
        Ok(())
    }
}
