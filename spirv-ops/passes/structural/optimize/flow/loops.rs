//! Loops that never go round, as inlining makes of early returns and macros of `do … while (false)`.
//!
//! One whose body just runs to its end is no construct at all. One with breaks becomes a switch that
//! has only a default.

use super::super::{
    super::{branches::Declared, common},
    Body,
    context::Context,
    fold, values,
};
use crate::{
    Block, Error, Module,
    analysis::{Region, Regions},
    ir::NewOp,
    op,
    spec::{Opcode, SelectionControl},
};
use alloc::vec::Vec;

struct SingleTrip {
    header: Block,
    declared: Declared,
    /// The block of the back edge.
    latch: Block,
    /// The first block of the body, if breaks need a switch around that.
    switch_target: Option<Block>,
}

pub fn remove_single_trips(module: &mut Module, _: &Context, body: &Body) -> Result<bool, Error> {
    let with_latch = |(header, declared)| {
        let latch = idle_latch(module, body, header, declared)?;
        Some(SingleTrip {
            header,
            declared,
            latch,
            switch_target: None,
        })
    };
    let loops: Vec<_> = Declared::all(module, body.cfg)
        .filter_map(with_latch)
        .collect();
    if loops.is_empty() {
        return Ok(false);
    }
    let regions = Regions::new(body.cfg);
    let find = |single: SingleTrip| single.with_exits(module, body, &regions);
    let found: Vec<SingleTrip> = loops.into_iter().filter_map(find).collect();
    let mut stubs = Vec::new();
    for single in &found {
        single.apply(module)?;
        match body.dominators.is_reachable(single.latch) {
            true => {
                let end = common::terminator(module, single.latch)?.handle();
                module.set_op(end, common::branch(single.declared.merge))?;
            }
            false => stubs.push(single.latch),
        }
    }
    module.erase_all(stubs)?;
    Ok(!found.is_empty())
}

/// The block of a loop's back edge, if that is never taken.
fn idle_latch(module: &Module, body: &Body, header: Block, declared: Declared) -> Option<Block> {
    let Body {
        cfg, dominators, ..
    } = body;
    let continue_target = declared.continue_target?;
    if !dominators.is_reachable(continue_target) {
        let is_stub = cfg.predecessors(continue_target).next().is_none()
            && cfg.successors(continue_target).eq([header]);
        return (is_stub && dominators.is_reachable(header)).then_some(continue_target);
    }
    let mut sources = cfg.predecessors(header);
    let latch = sources.find(|&it| dominators.dominates(header, it))?;
    let way = fold::taken_target(common::terminator(module, latch).ok()?)?;
    (way == declared.merge).then_some(latch)
}

impl SingleTrip {
    /// Finds what its breaks need, unless they or a `continue` need the loop.
    fn with_exits(mut self, module: &Module, body: &Body, regions: &Regions) -> Option<Self> {
        let Body {
            cfg, dominators, ..
        } = body;
        let Self { header, latch, .. } = self;
        if latch == header {
            return Some(self);
        }
        let region = |block| regions.innermost(block);
        // Whether a block is in no inner construct, and has no other way to go.
        let is_plain = |block: Block| {
            region(block).and_then(|it| it.header()) == Some(header)
                && cfg.successors(block).nth(1).is_none()
        };
        let merge = self.declared.merge;
        let breaks = || {
            let sources = cfg.predecessors(merge);
            sources.filter(|&it| it != latch && !dominators.dominates(merge, it))
        };
        let start = common::terminator(module, header).ok()?;
        let start = start.cast::<op::Branch>()?.target_label();
        self.switch_target = (!breaks().all(is_plain)).then_some(start);
        let continue_target = self.declared.continue_target.filter(|&it| it != header)?;
        let has_no_continue = cfg.predecessors(continue_target).all(is_plain);
        // From within a switch, a break would leave only that.
        let is_in_switch = |block| region(block).is_some_and(|it: Region| it.is_in_switch());
        (has_no_continue && !breaks().any(is_in_switch)).then_some(self)
    }

    /// Does all but take the back edge away.
    fn apply(&self, module: &mut Module) -> Result<(), Error> {
        let mut phis = Vec::new();
        for phi in common::phis(module, self.header) {
            let kept = phi.incoming().filter(|it| it.1 != self.latch);
            let new = NewOp::new(Opcode::Phi).typed(phi.result_type());
            phis.push((phi.handle(), new.operands(kept)));
        }
        for (phi, new) in phis {
            module.set_op(phi, new)?;
        }
        let Some(target) = self.switch_target else {
            return module.erase(self.declared.op);
        };
        let merge = NewOp::new(Opcode::SelectionMerge);
        let merge = merge.operand((self.declared.merge, SelectionControl::None));
        module.set_op(self.declared.op, merge)?;
        let switch = NewOp::new(Opcode::Switch).operand((values::uint(module, 0)?, target));
        module.set_op(common::terminator(module, self.header)?.handle(), switch)
    }
}
