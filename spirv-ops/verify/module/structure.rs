//! Structured control flow, which shaders must have. With each block's construct known, each
//! branch is judged in constant time.
//!
//! Follows SPIR-V 2.11 "Structured Control Flow"; SPV_KHR_maximal_reconvergence.

use crate::{
    analysis::{BlockEnds, Cfg, ConstructKind, Constructs, DominatorTree, Node, NodeMap},
    verify::prelude::*,
};

cited_rules!(
    /// A merge block belongs to one header, and is neither that header nor its continue target.
    #[rule(ControlFlow)]
    const MERGE_BLOCK: &str = "merge_block_is_distinct";

    /// A header dominates its merge block, its continue target and its cases.
    #[rule(ControlFlow)]
    const HEADER_DOMINATES: &str = "header_dominates_construct";

    /// A branch that neither breaks nor continues must follow an OpSelectionMerge.
    #[rule(ControlFlow)]
    const SELECTION: &str = "selection_is_structured";

    /// A loop has one back edge, from its continue construct to its header.
    #[rule(ControlFlow)]
    const BACK_EDGE: &str = "back_edge";

    /// A continue construct can only be left from its back edge.
    #[rule(ControlFlow)]
    const CONTINUE_EXIT: &str = "continue_construct_exit";

    /// A construct is entered at its header, and left by a merge, a break or a continue.
    #[rule(ControlFlow)]
    const EXIT: &str = "construct_exit";

    /// A case falls through to at most one other, which is listed next and has no other such case.
    #[rule(ControlFlow)]
    const FALL_THROUGH: &str = "case_fall_through";

    /// Selections and loops nest no deeper than the universal limit.
    #[rule(Limits)]
    const DEPTH: &str = "limit_control_flow_depth";

    /// Under MaximallyReconvergesKHR, paths meet only at merge blocks, loop headers, continue
    /// targets and cases.
    #[rule(ControlFlow)]
    const RECONVERGENCE: &str = "maximal_reconvergence";
);

/// What the walk learns about one block.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// For the first block of a case, the case that it falls to.
    falls_to: Option<Node>,
    /// For the first block of a case, the case that falls to it.
    falls_from: Option<Node>,
    /// The header that it is the merge block of.
    header: Option<Node>,
    /// Its place in a post-order walk.
    finish: usize,
    back_edges: u32,
    /// Whether a merge op, a switch or a conditional branch before this point names it.
    is_named: bool,
}

struct Structure<'a, 'm> {
    cfg: &'a Cfg,
    ends: &'a [BlockEnds<'m>],
    constructs: &'a Constructs,
    /// Of the branches alone.
    dominators: &'a DominatorTree,
    tallies: NodeMap<Tally>,
}

pub(super) fn check(
    cx: &Context,
    function: Function,
    cfg: &Cfg,
    ends: &[BlockEnds],
    dominators: &DominatorTree,
    report: &mut Report,
) {
    let is_shader = cx.has(Capability::Shader);
    if !is_shader && ends.iter().all(|ends| ends.merge_op.is_none()) {
        return;
    }
    let constructs = Constructs::new(cfg);
    let mut structure = Structure {
        cfg,
        ends,
        constructs: &constructs,
        dominators,
        tallies: NodeMap::filled(Tally::default(), ends.len()),
    };
    let mut is_nested = true;
    for node in cfg.outlines.nodes() {
        if let Some(merge_op) = structure.ends(node).merge_op {
            is_nested &= report.check(merge_op, structure.header(node, is_shader));
            report.check(merge_op, structure.depth(cx, node));
        }
    }
    if is_nested && is_shader {
        structure.check_branches(report);
        structure.check_reconvergence(cx, function, report);
    }
}

impl<'m> Structure<'_, 'm> {
    fn ends(&self, node: Node) -> &BlockEnds<'m> {
        &self.ends[node.index()]
    }

    fn header(&mut self, node: Node, is_shader: bool) -> Outcome {
        let outline = self.cfg.outlines[node];
        let Some(merge) = outline.merge else {
            return Ok(());
        };
        require!(
            merge != node,
            MERGE_BLOCK,
            "a header cannot be its own merge block"
        );
        require!(
            outline.merge != outline.continue_target,
            MERGE_BLOCK,
            "the merge block cannot also be the continue target"
        );
        if let Some(other) = self.tallies[merge].header.replace(node) {
            let merge = self.cfg.block(merge);
            let other = self.cfg.block(other);
            return Err(finding!("{merge} is already the merge block of {other}").of(MERGE_BLOCK));
        }
        let tree = &self.constructs.dominators;
        if !is_shader || !tree.is_reachable(node) {
            return Ok(());
        }
        let declared = [
            (outline.merge, "merge block"),
            (outline.continue_target, "continue target"),
        ];
        for (target, what) in declared {
            let Some(target) = target else { continue };
            require!(
                tree.dominates(node, target),
                HEADER_DOMINATES,
                "the {what} {} can be reached without passing this header",
                self.cfg.block(target)
            );
        }
        Ok(())
    }

    /// Only the first header past the limit is blamed.
    fn depth(&self, cx: &Context, node: Node) -> Outcome {
        let limit = cx.options.limits.max_control_flow_nesting_depth;
        require!(
            u64::from(self.constructs.innermost(node).depth) != u64::from(limit) + 1,
            DEPTH,
            "control flow nests deeper than the limit of {limit}"
        );
        Ok(())
    }

    fn check_branches(&mut self, report: &mut Report) {
        let reachable = &self.constructs.dominators.order;
        let post_order = self.constructs.graph.post_order(&[Node::FIRST]);
        for (finish, &node) in post_order.iter().enumerate() {
            self.tallies[node].finish = finish;
        }
        let mut is_sound = true;
        for &node in post_order.iter().rev() {
            if let Some(terminator) = self.ends(node).terminator {
                let is_fork = self.name_targets(node, terminator.opcode());
                is_sound &= report.check(
                    terminator,
                    self.branches(node, terminator.opcode(), is_fork),
                );
            }
        }
        for &node in reachable {
            let ends = *self.ends(node);
            if let Some(switch) = ends.terminator.and_then(OpRef::cast::<op::Switch>) {
                report.check(*switch, self.cases(node, switch));
            }
            let count = self.tallies[node].back_edges;
            let is_loop = self.cfg.outlines[node].continue_target.is_some();
            if let Some(merge_op) = ends.merge_op.filter(|_| is_loop && count != 1 && is_sound) {
                let finding = finding!("a loop must have one back edge, and this one has {count}");
                report.add(merge_op, finding.of(BACK_EDGE));
            }
        }
    }

    /// Whether the block chooses between two others that nothing has named yet, so that neither is
    /// a way out of a construct.
    fn name_targets(&mut self, node: Node, opcode: Opcode) -> bool {
        let outline = self.cfg.outlines[node];
        for &declared in outline.merge.iter().chain(&outline.continue_target) {
            self.tallies[declared].is_named = true;
        }
        if opcode == Opcode::Branch {
            return false;
        }
        let mut new_targets = 0;
        for &target in self.cfg.forward.targets(node) {
            new_targets += u32::from(!core::mem::replace(
                &mut self.tallies[target].is_named,
                true,
            ));
        }
        new_targets == 2
    }

    fn branches(&mut self, node: Node, opcode: Opcode, is_fork: bool) -> Outcome {
        let outline = self.cfg.outlines[node];
        let targets = self.cfg.forward.targets(node);
        for &target in targets {
            self.edge(node, target)?;
        }
        let has_merge = outline.merge_op.is_some();
        match opcode {
            Opcode::Switch => {
                require!(
                    has_merge,
                    SELECTION,
                    "OpSwitch must follow an OpSelectionMerge"
                );
            }
            Opcode::BranchConditional => {
                let is_selection = has_merge && outline.continue_target.is_none();
                require!(is_selection || !is_fork, SELECTION);
            }
            Opcode::Branch | Opcode::Unreachable => {}
            _ => {
                require!(
                    !self.constructs.innermost(node).is_continuing,
                    CONTINUE_EXIT
                );
            }
        }
        Ok(())
    }

    fn edge(&mut self, from: Node, to: Node) -> Outcome {
        if self.tallies[to].finish >= self.tallies[from].finish {
            return self.back_edge(from, to);
        }
        let construct = self.constructs.innermost(from);
        if let Some(header) = construct.nearest_loop {
            let outline = &self.cfg.outlines[header];
            if outline.merge == Some(to) {
                let is_latch = || self.cfg.forward.targets(from).contains(&header);
                require!(!construct.is_continuing || is_latch(), CONTINUE_EXIT);
                return Ok(());
            }
            if outline.continue_target == Some(to) {
                return Ok(());
            }
        }
        if construct.merge == Some(to) || construct.switch_merge == Some(to) {
            return Ok(());
        }
        let source = self.constructs.nesting[from];
        let target = self.constructs.nesting[to];
        require!(
            target.outer == source.inner,
            EXIT,
            "the branch to {} leaves or enters a construct, and is no merge, break or continue",
            self.cfg.block(to)
        );
        let enters_case = target.case == Some(to) && source.case != Some(to);
        if enters_case && from != construct.start && self.dominators.is_reachable(from) {
            return self.fall_through(source.case, to);
        }
        Ok(())
    }

    fn back_edge(&mut self, from: Node, to: Node) -> Outcome {
        let construct = self.constructs.innermost(from);
        let continue_target = self.cfg.outlines[to].continue_target;
        let header = self.cfg.block(to);
        require!(
            continue_target.is_some() && self.constructs.dominators.dominates(to, from),
            BACK_EDGE,
            "the branch back to {header} does not go to the header of its loop"
        );
        self.tallies[to].back_edges += 1;
        // A header that is its own continue target has an edge to its merge block, so no later
        // block is on every way out.
        let is_continuing = construct.is_continuing || continue_target == Some(from);
        require!(
            construct.nearest_loop == Some(to) && is_continuing,
            BACK_EDGE,
            "the branch back to {header} must come from the loop's continue construct"
        );
        let is_selection = matches!(construct.kind, ConstructKind::If | ConstructKind::Switch);
        require!(
            !is_selection || construct.start == from,
            BACK_EDGE,
            "the branch back to {header} leaves a selection before its merge block"
        );
        Ok(())
    }

    /// Every case belongs to its switch, and comes just before the one that it falls through to.
    fn cases(&self, node: Node, switch: op::Switch) -> Outcome {
        let cfg = self.cfg;
        let (Some(merge), Some(default)) = (cfg.outlines[node].merge, cfg.node(switch.default()))
        else {
            return Ok(());
        };
        for &target in cfg
            .forward
            .targets(node)
            .iter()
            .filter(|&&target| target != merge)
        {
            require!(
                self.constructs.dominators.dominates(node, target),
                HEADER_DOMINATES,
                "the case {} can be reached without passing this switch",
                cfg.block(target)
            );
        }
        let cases: Vec<_> = switch
            .targets()
            .filter_map(|(_, block)| cfg.node(block))
            .collect();
        let falls_to = |case: Node| self.tallies[case].falls_to.filter(|_| case != merge);
        let is_default_listed = cases.contains(&default);
        for (at, &case) in cases.iter().enumerate() {
            // A default that is not listed is passed through.
            let wanted = match falls_to(case) {
                Some(next) if next == default && !is_default_listed => falls_to(default),
                next => next,
            };
            let Some(wanted) = wanted else { continue };
            let next = cases.get(at + 1).copied();
            require!(
                next == Some(case) || next == Some(wanted),
                FALL_THROUGH,
                "the case {} falls through to {}, which must be listed next",
                cfg.block(case),
                cfg.block(wanted)
            );
        }
        Ok(())
    }

    fn fall_through(&mut self, from: Option<Node>, to: Node) -> Outcome {
        let target = self.cfg.block(to);
        let header = self.constructs.dominators.parent(to);
        let is_case =
            header.is_some_and(|it| self.cfg.backward.targets(to).binary_search(&it).is_ok());
        let Some(from) = from.filter(|_| is_case) else {
            let finding = finding!(
                "{target} is shared by several cases, and is neither a case nor the merge block"
            );
            return Err(finding.of(EXIT));
        };
        if let Some(earlier) = self.tallies[from]
            .falls_to
            .replace(to)
            .filter(|&it| it != to)
        {
            let earlier = self.cfg.block(earlier);
            return Err(
                finding!("the case falls through to both {earlier} and {target}").of(FALL_THROUGH),
            );
        }
        let earlier = self.tallies[to].falls_from.replace(from);
        require!(
            earlier.is_none_or(|earlier| earlier == from),
            FALL_THROUGH,
            "more than one case falls through to {target}"
        );
        Ok(())
    }

    fn check_reconvergence(&self, cx: &Context, function: Function, report: &mut Report) {
        let reconverging = Entries::WithMode(ExecutionModeKind::MaximallyReconvergesKHR);
        if !cx.has_extension("SPV_KHR_maximal_reconvergence") {
            return;
        }
        let Some(entry) = cx.entry_reaching(function, reconverging) else {
            return;
        };
        let mut add = |op: Option<OpRef>, finding: RawFinding| {
            op.inspect(|&op| report.add(op, finding.reached_from(entry.clone()).of(RECONVERGENCE)));
        };
        let mut may_join = NodeMap::filled(false, self.ends.len());
        for node in self.cfg.outlines.nodes() {
            let outline = self.cfg.outlines[node];
            let cases = if outline.ends_in_switch {
                self.cfg.forward.targets(node)
            } else {
                &[]
            };
            for &target in outline
                .merge
                .iter()
                .chain(&outline.continue_target)
                .chain(cases)
            {
                may_join[target] = true;
            }
            may_join[node] |= outline.continue_target.is_some();
            let terminator = self.ends(node).terminator;
            let branch = terminator.and_then(OpRef::cast::<op::BranchConditional>);
            if branch.is_some_and(|branch| branch.true_label() == branch.false_label()) {
                add(
                    terminator,
                    finding!("under MaximallyReconvergesKHR the two labels must differ"),
                );
            }
        }
        for node in self.cfg.outlines.nodes().filter(|&node| !may_join[node]) {
            if self.cfg.backward.targets(node).len() > 1 {
                add(cx.def(self.cfg.block(node)), finding!());
            }
        }
    }
}
