//! Giving a function one return, at its end.
//!
//! Structured code cannot jump there, so its body becomes a loop that runs once, and each return a
//! break. A return in a loop of the function's own breaks out of that, to a gate ahead of its merge
//! block, which breaks on.

use super::{
    super::{
        branches::Declared,
        common::{self, branch},
        debug_info::Marker,
    },
    body::is_return,
    budget::Budget,
    carriers::{self, Carrier, Halt},
    debug,
    escapes::{self, Loops},
};
use crate::{
    Block, Error, Function, Module, Op, Type, Value,
    analysis::Cfg,
    ir::{Copier, IdTable, NewOp, Place, TypeView},
    op,
    spec::{LoopControl, Opcode},
};
use alloc::vec::Vec;
use hashbrown::{HashMap, HashSet};

/// Up to this many returns of a loop, each phi after it gets an operand for each.
const FEW_RETURNS: usize = 4;

/// A way out of the function: the block that it has come to, and what it returns.
type Edge = (Block, Option<Value>);

/// Merges the returns. With `is_total`, an `OpUnreachable` counts as one too.
pub(super) fn make(
    module: &mut Module,
    function: Function,
    is_structured: bool,
    is_total: bool,
    carriers: &IdTable<Carrier>,
    budget: &mut Budget,
) -> Result<(), Halt> {
    let view = common::function(module, function)?;
    let is_void = matches!(module.type_view(view.return_type()), Some(TypeView::Void));
    let return_type = Some(view.return_type()).filter(|_| !is_void);
    if return_type.is_some_and(|ty| carriers[ty] == Carrier::None) {
        return Err(Halt::NoCarrier);
    }
    let end = view.ops().last().and_then(|op| op.next());
    let end = end
        .ok_or_else(|| common::wrong_id(function, "a function with a body"))?
        .handle();
    let leaves =
        |op: &crate::OpRef| is_return(*op) || is_total && op.opcode() == Opcode::Unreachable;
    let exits: Vec<Op> = view.ops().filter(leaves).map(|op| op.handle()).collect();

    let cfg = Cfg::new(view);
    let mut exit_blocks = Vec::new();
    for &exit in &exits {
        exit_blocks.push(common::block_of(module.op(exit)?)?);
    }
    let loops = Loops::around(&cfg, exit_blocks.iter().copied().filter(|_| is_structured));
    escapes::repair(module, &cfg, &loops, carriers, budget)?;

    let last = common::new_block(module, end, NewOp::new(Opcode::Return))?;
    let mut merger = Merger {
        carriers,
        budget,
        entry: module.op(cfg.blocks()[0])?.handle(),
        return_type,
        last,
        end: module.op(last)?.handle(),
        edges: HashMap::new(),
    };
    if is_structured {
        merger.wrap_in_loop(module, cfg.blocks()[0])?;
    }
    for (&exit, &block) in exits.iter().zip(&exit_blocks) {
        let op = module.op(exit)?;
        let value = op.cast::<op::ReturnValue>().map(|it| it.value());
        let edges = merger.edges.entry(loops.innermost(block)).or_default();
        edges.push((common::block_of(op)?, value));
    }
    for (header, parent) in loops.inner_first() {
        let declared = Declared::in_block(module, header);
        let declared = declared.ok_or_else(|| common::wrong_id(header, "a loop's header"))?;
        let breaks = cfg.predecessors(declared.merge);
        let breaks = breaks.filter(|&from| loops.holds(header, from));
        let edge = merger.add_gate(module, header, declared, &breaks.collect::<Vec<_>>())?;
        merger.edges.entry(parent).or_default().push(edge);
    }
    Ok(merger.finish(module)?)
}

struct Merger<'a> {
    carriers: &'a IdTable<Carrier>,
    budget: &'a mut Budget,
    /// The label of the function's first block.
    entry: Op,
    /// `None` for void.
    return_type: Option<Type>,
    /// The block of the one return.
    last: Block,
    /// What a new block at the end of the body goes before.
    end: Op,
    /// By the header of the loop that they leave next.
    edges: HashMap<Option<Block>, Vec<Edge>>,
}

impl Merger<'_> {
    fn wrap_in_loop(&mut self, module: &mut Module, entry: Block) -> Result<(), Error> {
        let opening = debug::end_of_opening(module, entry)?;
        let ops = module
            .block(entry)
            .into_iter()
            .flat_map(|block| block.ops());
        let scopes = ops.take_while(|op| op.handle() != opening);
        let scope = scopes
            .filter(|&op| Marker::of(op) == Some(Marker::DebugScope))
            .last();
        let scope = scope.map(|op| op.handle());
        let first = module.op(opening)?.next().map_or(opening, |op| op.handle());
        let body = module.split_block(first)?;
        Copier::within().ops(module, scope.as_slice(), Place::Before(first))?;

        let header = common::new_block(module, module.op(body)?.handle(), branch(body))?;
        module.set_op(common::terminator(module, entry)?.handle(), branch(header))?;
        let continue_target = common::new_block(module, self.end, branch(header))?;
        self.end = module.op(continue_target)?.handle();
        let merge = NewOp::new(Opcode::LoopMerge)
            .operand((self.last, continue_target))
            .operand(LoopControl::None);
        module.insert(Place::After(module.op(header)?.handle()), merge)?;
        Ok(())
    }

    /// Gives a loop a new merge block, which its returns and its `breaks` both come to.
    fn add_gate(
        &mut self,
        module: &mut Module,
        header: Block,
        declared: Declared,
        breaks: &[Block],
    ) -> Result<Edge, Halt> {
        let merge = declared.merge;
        let edges = self.edges.remove(&Some(header)).unwrap_or_default();
        let before = match breaks {
            [] => self.end,
            _ => module.op(merge)?.handle(),
        };
        // Where a return goes on to is filled in with the loop around this one.
        let gate = common::new_block(module, before, NewOp::new(Opcode::Unreachable))?;
        let breaking: HashSet<Block> = breaks.iter().copied().collect();
        module.replace_uses_if(merge, gate, |it| {
            let user = it.op();
            let is_break = common::block_of(user).is_ok_and(|block| breaking.contains(&block));
            user.handle() == declared.op || user.is_terminator() && is_break
        })?;
        let value = self.join(module, gate, &edges, breaks)?;
        if breaks.is_empty() {
            return Ok((gate, value));
        }
        self.move_phis(module, merge, gate, &breaking, &edges)?;

        let bool_type = common::intern_type(module, NewOp::new(Opcode::TypeBool))?;
        let yes = module.intern(NewOp::new(Opcode::ConstantTrue).typed(bool_type))?;
        let no = module.intern(NewOp::new(Opcode::ConstantFalse).typed(bool_type))?;
        let has_returned = NewOp::new(Opcode::Phi)
            .typed(bool_type)
            .operands(edges.iter().map(|&(from, _)| (yes, from)))
            .operands(breaks.iter().map(|&from| (no, from)));
        let end = common::terminator(module, gate)?.handle();
        let has_returned = common::define(
            module,
            Place::After(module.op(gate)?.handle()),
            has_returned,
        )?;
        let choice = NewOp::new(Opcode::BranchConditional).operand(has_returned);
        module.set_op(end, choice.operand((merge, merge)))?;
        Ok((gate, value))
    }

    /// Leads the edges to a block that `others` also come to, and gives what is returned there.
    fn join(
        &self,
        module: &mut Module,
        block: Block,
        edges: &[Edge],
        others: &[Block],
    ) -> Result<Option<Value>, Error> {
        for &(from, _) in edges {
            let end = common::terminator(module, from)?;
            match end
                .cast::<op::BranchConditional>()
                .map(|gate| gate.handle())
            {
                Some(gate) => module.set_operand(gate, op::BranchConditional::TRUE_LABEL, block)?,
                None => module.set_op(end.handle(), branch(block))?,
            }
        }
        let Some(ty) = self.return_type.filter(|_| !edges.is_empty()) else {
            return Ok(None);
        };
        let mut phi = NewOp::new(Opcode::Phi).typed(ty);
        let others = others.iter().map(|&from| (from, None));
        for (from, value) in edges.iter().copied().chain(others) {
            let value = value.map_or_else(|| common::undef(module, ty), Ok)?;
            phi = phi.operand((value, from));
        }
        let phi = common::define(module, Place::After(module.op(block)?.handle()), phi)?;
        common::value(module, phi).map(Some)
    }

    fn finish(mut self, module: &mut Module) -> Result<(), Error> {
        let edges = self.edges.remove(&None).unwrap_or_default();
        let value = self.join(module, self.last, &edges, &[])?;
        let Some(ty) = self.return_type else {
            return Ok(());
        };
        let value = value.map_or_else(|| common::undef(module, ty), Ok)?;
        let end = common::terminator(module, self.last)?.handle();
        module.set_op(end, NewOp::new(Opcode::ReturnValue).operand(value))
    }

    /// Has the phis of a merge block take from the gate what they took from the loop.
    fn move_phis(
        &mut self,
        module: &mut Module,
        merge: Block,
        gate: Block,
        breaks: &HashSet<Block>,
        edges: &[Edge],
    ) -> Result<(), Halt> {
        let phis: Vec<Op> = common::phis(module, merge)
            .iter()
            .map(|it| it.handle())
            .collect();
        let gate_label = module.op(gate)?.handle();
        let gate_end = common::terminator(module, gate)?.handle();
        // Where the variables of all phis are set.
        let mut ends = HashMap::new();
        for &from in breaks {
            ends.insert(
                from,
                common::place_before(common::terminator(module, from)?),
            );
        }
        for phi in phis {
            let view = module.view::<op::Phi>(phi)?;
            let ty = view.result_type();
            let (moved, kept): (Vec<_>, Vec<_>) =
                view.incoming().partition(|(_, from)| breaks.contains(from));
            let inner = if edges.len() > FEW_RETURNS && self.carriers[ty] == Carrier::Variable {
                let variable = carriers::new_variable(module, self.entry, ty)?;
                for (value, from) in moved {
                    let store = NewOp::new(Opcode::Store).operand((variable, value));
                    module.insert(ends[&from], store)?;
                }
                let load = NewOp::new(Opcode::Load).typed(ty).operand(variable);
                common::define(module, Place::Before(gate_end), load)?
            } else {
                self.budget.spend(2 * edges.len())?;
                let undef = common::undef(module, ty)?;
                let inner = NewOp::new(Opcode::Phi)
                    .typed(ty)
                    .operands(moved)
                    .operands(edges.iter().map(|&(from, _)| (undef, from)));
                common::define(module, Place::After(gate_label), inner)?
            };
            let outer = NewOp::new(Opcode::Phi).typed(ty).operand((inner, gate));
            module.set_op(phi, outer.operands(kept))?;
        }
        Ok(())
    }
}
