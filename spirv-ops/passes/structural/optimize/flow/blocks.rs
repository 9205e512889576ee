//! Merging each block into the one before it, where that is the only way in.

use super::super::{
    super::{
        branches::Declared,
        common,
        debug_info::{self, Marker},
    },
    Body,
    context::Context,
    values,
};
use crate::{
    Block, Error, Module, Op, OpRef,
    analysis::Regions,
    ir::{NewOp, Place},
    spec::{Opcode, Trait},
};
use alloc::vec::Vec;
use core::cell::OnceCell;
use hashbrown::{HashMap, HashSet};

pub fn merge(module: &mut Module, _: &Context, body: &Body) -> Result<bool, Error> {
    let runs = Structure::new(module, body).runs();
    for (head, tail) in &runs {
        join(module, *head, tail)?;
    }
    module.erase_all(runs.iter().flat_map(|(_, tail)| tail).copied())?;
    Ok(!runs.is_empty())
}

struct Structure<'a> {
    /// The opcode of each block's terminator.
    ends: HashMap<Block, Opcode>,
    body: &'a Body<'a>,
    headers: HashMap<Block, Declared>,
    /// The header of each merge block and continue target, or `None` if it has several.
    owners: HashMap<Block, Option<Block>>,
    regions: OnceCell<Regions<'a>>,
}

impl<'a> Structure<'a> {
    fn new(module: &Module, body: &'a Body) -> Self {
        let headers: HashMap<_, _> = Declared::all(module, body.cfg).collect();
        let mut owners = HashMap::new();
        for (&header, declared) in &headers {
            for block in declared.continue_target.into_iter().chain([declared.merge]) {
                let owner = owners.entry(block).and_modify(|it| *it = None);
                owner.or_insert(Some(header));
            }
        }
        let end = |(block, op)| Some((block, module.op(op).ok()?.opcode()));
        Self {
            ends: body.cfg.terminators().filter_map(end).collect(),
            body,
            headers,
            owners,
            regions: OnceCell::new(),
        }
    }

    /// Each block that takes in others, with those in order.
    fn runs(&self) -> Vec<(Block, Vec<Block>)> {
        let mut runs = Vec::new();
        let mut taken_in = HashSet::new();
        for head in self.body.cfg.reverse_post_order() {
            if taken_in.contains(&head) {
                continue;
            }
            let mut tail = Vec::new();
            let mut is_named = self.owners.contains_key(&head);
            while let Some(next) = self.only_next(tail.last().copied().unwrap_or(head))
                && self.can_take_in(head, is_named, next)
            {
                is_named |= self.owners.contains_key(&next);
                tail.push(next);
            }
            if !tail.is_empty() {
                taken_in.extend(tail.iter().copied());
                runs.push((head, tail));
            }
        }
        runs
    }

    /// The block that this one always goes to, and that nothing else does.
    fn only_next(&self, block: Block) -> Option<Block> {
        let cfg = self.body.cfg;
        let next = cfg.successors(block).next();
        let next = next.filter(|&it| cfg.predecessors(it).eq([block]))?;
        (self.ends.get(&block) == Some(&Opcode::Branch)).then_some(next)
    }

    /// `is_named` tells whether the head is, by now, a merge block or a continue target.
    fn can_take_in(&self, head: Block, is_named: bool, next: Block) -> bool {
        let is_loop_header = self.headers.contains_key(&head);
        let can_end_header = !self.headers.contains_key(&next)
            && matches!(
                self.ends.get(&next),
                Some(&(Opcode::Branch | Opcode::BranchConditional))
            );
        if is_loop_header && !can_end_header {
            return false;
        }
        let Some(&owner) = self.owners.get(&next) else {
            return true;
        };
        // The head takes over the role, so it must be directly in that construct.
        let regions = self.regions.get_or_init(|| Regions::new(self.body.cfg));
        let around = regions.innermost(head).and_then(|it| it.header());
        let Some(owner) = owner.filter(|&it| !is_named && around == Some(it)) else {
            return false;
        };
        match self.headers[&owner].continue_target {
            // A header can be its own continue target only as the whole loop.
            Some(target) if target == next && is_loop_header => {
                self.body.cfg.successors(next).any(|it| it == head)
            }
            Some(target) => target == next,
            // Invocations that leave a loop or a switch apart come together at its merge block.
            None => self.ends.get(&owner) == Some(&Opcode::BranchConditional),
        }
    }
}

/// Moves the ops of the tail to the head, and leaves each of those blocks unused.
fn join(module: &mut Module, head: Block, tail: &[Block]) -> Result<(), Error> {
    let end = common::terminator(module, head)?.handle();
    let loop_merge = Declared::in_block(module, head).map(|it| it.op);
    let anchor = loop_merge.unwrap_or(end);
    let mut in_force = Markers::default();
    ops_of(module, head).for_each(|op| in_force.note(op));
    for &block in tail {
        resolve_phis(module, block)?;
        for reset in in_force.resets_before(ops_of(module, block)) {
            module.insert(Place::Before(anchor), reset)?;
        }
        let own_end = common::terminator(module, block)?;
        let new_end = NewOp::from(own_end);
        let own_end = own_end.handle();
        let ops = ops_of(module, block).inspect(|&op| in_force.note(op));
        let ops = ops.take_while(|op| !op.is_terminator());
        for op in ops.map(|op| op.handle()).collect::<Vec<Op>>() {
            module.move_before(op, anchor)?;
        }
        module.set_op(end, new_end)?;
        module.set_op(own_end, NewOp::new(Opcode::Unreachable))?;
        module.replace_uses_if(block, head, |_| true)?;
    }
    Ok(())
}

fn ops_of(module: &Module, block: Block) -> impl Iterator<Item = OpRef<'_>> {
    module.block(block).into_iter().flat_map(|it| it.ops())
}

/// A block with one way in needs no phis.
fn resolve_phis(module: &mut Module, block: Block) -> Result<(), Error> {
    let phis = common::phis(module, block).into_iter();
    let phis = phis.filter_map(|phi| Some((phi.result().id(), phi.incoming().next()?.0.id())));
    let mut erased = Vec::new();
    for (phi, value) in phis.collect::<Vec<_>>() {
        if values::forward_or_copy(module, phi, value)? {
            erased.push(phi);
        }
    }
    module.erase_all(erased)
}

/// For each kind of line and scope that is in force, the op that ends it. The end of a block did
/// that before.
#[derive(Default)]
struct Markers([Option<NewOp>; Marker::COUNT]);

impl Markers {
    fn note(&mut self, op: OpRef) {
        if let Some(marker) = Marker::of(op) {
            self.0[marker as usize] = match debug_info::name(op) {
                Some("DebugLine") => debug_info::sibling(op, "DebugNoLine"),
                Some("DebugScope") => debug_info::sibling(op, "DebugNoScope"),
                _ => (op.opcode() == Opcode::Line).then(|| NewOp::new(Opcode::NoLine)),
            };
        }
    }

    /// Ends those that a block's ops do not start with one of their own.
    fn resets_before<'m>(&mut self, ops: impl Iterator<Item = OpRef<'m>>) -> Vec<NewOp> {
        let opening = ops.take_while(|&op| op.is(Trait::Location) || op.is_debug_info());
        for marker in opening.filter_map(Marker::of) {
            self.0[marker as usize] = None;
        }
        self.0.iter_mut().filter_map(Option::take).collect()
    }
}
