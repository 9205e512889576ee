//! Folding branches whose way is known, and removing the blocks that nothing reaches.

use super::common::{self, branch};
use crate::{
    Block, Error, Function, Module, Op, OpRef, Value,
    analysis::{Cfg, Dominators, Regions},
    ir::NewOp,
    match_op, op,
    spec::Opcode,
};
use alloc::{vec, vec::Vec};
use hashbrown::{HashMap, HashSet};

/// The blocks that a header's merge op names.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub op: Op,
    pub merge: Block,
    pub continue_target: Option<Block>,
}

impl Declared {
    pub fn by(op: OpRef) -> Option<Self> {
        let (merge, continue_target) = match_op!(op {
            it: op::SelectionMerge => (it.merge_block(), None),
            it: op::LoopMerge => (it.merge_block(), Some(it.continue_target())),
            _ => return None,
        });
        Some(Self {
            op: op.handle(),
            merge,
            continue_target,
        })
    }

    pub fn in_block(module: &Module, block: Block) -> Option<Self> {
        Self::by(module.block(block)?.merge()?)
    }

    /// Each header of a function, in its order.
    pub fn all(module: &Module, cfg: &Cfg) -> impl Iterator<Item = (Block, Self)> {
        let declared = |(header, op)| Some((header, Self::by(module.op(op).ok()?)?));
        cfg.headers().filter_map(declared)
    }
}

/// The blocks in continue constructs. A loop of one block counts as having none.
pub(super) fn continue_blocks(module: &Module, cfg: &Cfg) -> HashSet<Block> {
    let headers: HashMap<Block, Declared> = Declared::all(module, cfg).collect();
    let mut found = HashSet::new();
    for &header in cfg.blocks() {
        let Some(own) = headers.get(&header) else {
            continue;
        };
        let is_one_block = cfg.successors(header).any(|it| it == header);
        let mut open: Vec<Block> = own.continue_target.into_iter().collect();
        while let Some(block) = open.pop().filter(|_| !is_one_block) {
            if found.insert(block) {
                let inner = headers.get(&block).into_iter();
                let inner = inner.flat_map(|it| it.continue_target.into_iter().chain([it.merge]));
                let next = cfg.successors(block).chain(inner);
                open.extend(next.filter(|&next| next != header && next != own.merge));
            }
        }
    }
    found
}

/// Removes a function's unreachable blocks. A merge block or a continue target that a header still
/// names stays, emptied.
///
/// Does nothing and returns false if a loop would be left without its way back to the header.
pub(super) fn prune(module: &mut Module, function: Function) -> Result<bool, Error> {
    let view = common::function(module, function)?;
    if view.blocks().nth(1).is_none() {
        return Ok(true);
    }
    match Edits::new(module, &Cfg::new(view), &HashMap::new())? {
        Some(edits) => edits.apply(module).map(|()| true),
        None => Ok(false),
    }
}

/// Has each block of `taken` branch to the block given for it, where the structure allows that, and
/// then prunes the function. Tells whether it changed anything.
pub(super) fn fold(
    module: &mut Module,
    function: Function,
    cfg: &Cfg,
    taken: &HashMap<Block, Block>,
) -> Result<bool, Error> {
    let Some(edits) = Edits::new(module, cfg, taken)?.filter(|it| !it.is_empty()) else {
        return Ok(false);
    };
    edits.apply(module)?;
    restore_order(module, function)?;
    Ok(true)
}

/// With fewer edges, a block may be dominated by one that stands after it.
fn restore_order(module: &mut Module, function: Function) -> Result<(), Error> {
    let cfg = Cfg::new(common::function(module, function)?);
    let dominators = Dominators::new(&cfg);
    let mut earlier = HashSet::new();
    let is_in_order = cfg.blocks().iter().all(|&block| {
        earlier.insert(block);
        let dominator = dominators.immediate_dominator(block);
        dominator.is_none_or(|it| earlier.contains(&it))
    });
    if !is_in_order {
        for pair in cfg.structured_order().windows(2) {
            module.move_after(pair[1], pair[0])?;
        }
    }
    Ok(())
}

/// A value of a phi, or `None` if it is undefined, and the block that it comes from.
type Incoming = (Option<Value>, Block);

#[derive(Default)]
struct Edits {
    /// Terminators, with what they become.
    terminators: Vec<(Op, NewOp)>,
    /// Phis, with the operands that they keep.
    phis: Vec<(Op, Vec<Incoming>)>,
    erased: Vec<Op>,
}

/// A function's control flow as it will be.
struct Flow<'a> {
    module: &'a Module,
    cfg: &'a Cfg,
    /// The blocks that now have one successor.
    folded: HashMap<Block, Block>,
    /// The headers whose merge op goes.
    dissolved: HashSet<Block>,
    reached: HashSet<Block>,
    /// The unreachable blocks that stay, each with the header that it must branch back to, if any.
    stubs: HashMap<Block, Option<Block>>,
}

impl<'a> Flow<'a> {
    fn new(module: &'a Module, cfg: &'a Cfg, taken: &HashMap<Block, Block>) -> Self {
        let mut flow = Self {
            module,
            cfg,
            folded: HashMap::new(),
            dissolved: HashSet::new(),
            reached: HashSet::new(),
            stubs: HashMap::new(),
        };
        if !taken.is_empty() {
            flow.choose_folds(taken);
        }
        let mut open = vec![cfg.blocks()[0]];
        while let Some(block) = open.pop() {
            if flow.reached.insert(block) {
                open.extend(
                    cfg.successors(block)
                        .filter(|&next| flow.keeps_edge(block, next)),
                );
            }
        }
        flow
    }

    fn choose_folds(&mut self, taken: &HashMap<Block, Block>) {
        let cfg = self.cfg;
        let dominators = Dominators::new(cfg);
        let regions = Regions::new(cfg);
        // Once the case is none, that branch would be a choice without a merge block.
        let is_fallen_into_by_choice = |header: Block, case: Block| {
            let mut sources = cfg.predecessors(case).filter(|&it| it != header);
            sources.any(|it| cfg.successors(it).nth(1).is_some() && !dominators.dominates(case, it))
        };
        for &block in cfg.blocks() {
            let Some(&target) = taken.get(&block) else {
                continue;
            };
            let is_back_edge = |next| next != target && dominators.dominates(next, block);
            if cfg.successors(block).any(is_back_edge) {
                continue;
            }
            let selection = Declared::in_block(self.module, block);
            if let Some(selection) = selection.filter(|it| it.continue_target.is_none()) {
                // Any other way to the merge block is a break, and needs the construct.
                let is_plain = |from: Block| {
                    let header = regions.innermost(from).and_then(|region| region.header());
                    from == block
                        || dominators.dominates(selection.merge, from)
                        || header == Some(block) && cfg.successors(from).nth(1).is_none()
                };
                let end = common::terminator(self.module, block);
                let is_switch = end.is_ok_and(|op| op.opcode() == Opcode::Switch);
                let mut cases = cfg.successors(block).filter(|&it| it != selection.merge);
                if is_switch && cases.any(|case| is_fallen_into_by_choice(block, case)) {
                    continue;
                }
                if cfg.predecessors(selection.merge).all(is_plain) {
                    self.dissolved.insert(block);
                } else if !is_switch {
                    continue;
                }
            }
            self.folded.insert(block, target);
        }
    }

    fn keeps_edge(&self, from: Block, to: Block) -> bool {
        self.folded.get(&from).is_none_or(|&target| target == to)
    }

    fn is_edge(&self, from: Block, to: Block) -> bool {
        self.reached.contains(&from) && self.keeps_edge(from, to)
    }

    /// Whether a block does nothing but branch to one that is reached.
    fn only_leads_on(&self, block: Block) -> bool {
        let first = self.module.block(block).and_then(|it| it.ops().next());
        let branch = first.and_then(OpRef::cast::<op::Branch>);
        branch.is_some_and(|it| self.reached.contains(&it.target_label()))
    }

    /// Finds the stubs, and tells whether every loop stays whole.
    fn find_stubs(&mut self) -> bool {
        let cfg = self.cfg;
        let dominators = Dominators::new(cfg);
        let in_continue = continue_blocks(self.module, cfg);
        for (header, declared) in Declared::all(self.module, cfg) {
            if !self.reached.contains(&header) || self.dissolved.contains(&header) {
                continue;
            }
            if !self.reached.contains(&declared.merge) {
                // Every path through a continue construct must come to its end, taken or not.
                if !in_continue.contains(&declared.merge) {
                    self.stubs.entry(declared.merge).or_insert(None);
                } else if self.only_leads_on(declared.merge) {
                    self.reached.insert(declared.merge);
                } else {
                    return false;
                }
            }
            let is_back_edge =
                |from| self.is_edge(from, header) && dominators.dominates(header, from);
            match declared.continue_target {
                Some(target) if !self.reached.contains(&target) => {
                    self.stubs.insert(target, Some(header));
                }
                Some(_) if !cfg.predecessors(header).any(is_back_edge) => return false,
                _ => {}
            }
        }
        true
    }
}

impl Edits {
    fn new(
        module: &Module,
        cfg: &Cfg,
        taken: &HashMap<Block, Block>,
    ) -> Result<Option<Self>, Error> {
        let mut flow = Flow::new(module, cfg, taken);
        let mut edits = Self::default();
        if flow.folded.is_empty() && flow.reached.len() == cfg.blocks().len() {
            return Ok(Some(edits));
        }
        if !flow.find_stubs() {
            return Ok(None);
        }
        for block in cfg.blocks().iter().filter_map(|&it| module.block(it)) {
            let id = block.id();
            if flow.reached.contains(&id) {
                edits.fold_terminator(&flow, id)?;
                edits.trim_phis(&flow, id);
            } else if let Some(header) = flow.stubs.get(&id) {
                let end = common::terminator(module, id)?;
                let stub = header.map_or(NewOp::new(Opcode::Unreachable), branch);
                edits.set_terminator(end, stub);
                let others = block.ops().take_while(|op| !op.is_terminator());
                edits.erased.extend(others.map(|op| op.handle()));
            } else {
                edits.erased.push(block.label().handle());
            }
        }
        Ok(Some(edits))
    }

    fn is_empty(&self) -> bool {
        self.terminators.is_empty() && self.phis.is_empty() && self.erased.is_empty()
    }

    fn set_terminator(&mut self, old: OpRef, new: NewOp) {
        if NewOp::from(old) != new {
            self.terminators.push((old.handle(), new));
        }
    }

    fn fold_terminator(&mut self, flow: &Flow, block: Block) -> Result<(), Error> {
        let Some(&target) = flow.folded.get(&block) else {
            return Ok(());
        };
        let end = common::terminator(flow.module, block)?;
        let mut new = branch(target);
        if let Some(declared) = Declared::in_block(flow.module, block) {
            if flow.dissolved.contains(&block) {
                self.erased.push(declared.op);
            } else if let Some(switch) = end.cast::<op::Switch>() {
                new = NewOp::new(Opcode::Switch).operand((switch.selector(), target));
            }
        }
        self.set_terminator(end, new);
        Ok(())
    }

    fn trim_phis(&mut self, flow: &Flow, block: Block) {
        let module = flow.module;
        let phis = common::phis(module, block);
        if phis.is_empty() {
            return;
        }
        let stub = Declared::in_block(module, block).and_then(|it| it.continue_target);
        let stub = stub.filter(|target| flow.stubs.contains_key(target));
        let stays = |value: Value| {
            let home = module.op(value).ok().and_then(|op| op.parent_block());
            home.is_none_or(|home| flow.reached.contains(&home.id()))
        };
        for phi in phis {
            let kept = phi
                .incoming()
                .filter(|&(_, from)| flow.is_edge(from, block));
            let mut incoming: Vec<_> = kept.map(|(value, from)| (Some(value), from)).collect();
            if let Some(stub) = stub {
                let old = phi
                    .incoming()
                    .find(|&(value, from)| from == stub && stays(value));
                incoming.push((old.map(|(value, _)| value), stub));
            }
            let is_defined = incoming.iter().all(|(value, _)| value.is_some());
            if !is_defined || incoming.len() != phi.incoming().count() {
                self.phis.push((phi.handle(), incoming));
            }
        }
    }

    fn apply(self, module: &mut Module) -> Result<(), Error> {
        for (op, new) in self.terminators {
            module.set_op(op, new)?;
        }
        for (phi, incoming) in self.phis {
            let ty = module.view::<op::Phi>(phi)?.result_type();
            let mut new = NewOp::new(Opcode::Phi).typed(ty);
            for (value, from) in incoming {
                let value = value.map_or_else(|| common::undef(module, ty), Ok)?;
                new = new.operand((value, from));
            }
            module.set_op(phi, new)?;
        }
        module.erase_all(self.erased)
    }
}
