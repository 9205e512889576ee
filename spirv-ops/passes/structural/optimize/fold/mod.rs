//! Folding: each op is replaced by a constant, by a value that is there, or by a simpler op.
//!
//! A change puts the ops that it concerns back on a worklist. Branches on constants are left as they
//! are, but phis pass over the edges that those never take, so a chain of them folds in one run.

mod composites;
mod identities;
mod vectors;

use super::{super::common, Body, MAX_ROUNDS, context::Context, values};
use crate::{
    Block, Error, Function, Id, Module, Op, OpRef, Type, Value,
    analysis::{Algebra, Bearing, Cfg, Decorations, Dominators, FloatControls, Literal, Ty},
    ir::NewOp,
    match_op, op,
    spec::{Opcode, Trait},
};
use alloc::{
    collections::{BTreeSet, VecDeque},
    vec,
    vec::Vec,
};
use hashbrown::{HashMap, HashSet};

/// What an op is found to be.
enum Folded {
    /// A value that is there.
    Same(Value),
    /// A scalar or a vector with these bits.
    Literal(Vec<u128>),
    /// Any other constant, or an undefined value.
    Global(NewOp),
    /// A simpler op.
    Op(NewOp),
}

/// Folds all of a function, and tells whether that changed it.
pub(super) fn run(module: &mut Module, context: &Context, body: &Body) -> Result<bool, Error> {
    let mut folder = Folder::new(context, body);
    folder.is_sweeping = true;
    for block in body.cfg.reverse_post_order() {
        let mut op = module.op(block)?;
        while let Some(next) = op.next().filter(|_| !op.is_terminator()) {
            op = next;
            if may_fold(op) {
                let handle = op.handle();
                folder.visit(module, handle)?;
                op = module.op(handle)?;
            }
        }
    }
    folder.is_sweeping = false;
    folder.run(module)?;
    Ok(folder.is_changed)
}

/// Folds some ops of a function and all that follows from them. Returns the way that this decides
/// for each branch.
pub fn from_ops(
    module: &mut Module,
    context: &Context,
    function: Function,
    ops: &[Op],
) -> Result<HashMap<Block, Block>, Error> {
    let cfg = Cfg::new(common::function(module, function)?);
    let body = Body {
        function,
        cfg: &cfg,
        dominators: &Dominators::new(&cfg),
    };
    let mut folder = Folder::new(context, &body);
    for &op in ops {
        folder.revisit(module.op(op)?);
    }
    folder.run(module)?;
    Ok(folder.taken)
}

/// The one block that a conditional branch or a switch can go to, if there is only one.
pub(super) fn taken_target(terminator: OpRef) -> Option<Block> {
    let bits = |value| Literal::of(terminator.module(), value)?.bits().next();
    match_op!(terminator {
        branch: op::BranchConditional => match bits(branch.condition()) {
            Some(0) => Some(branch.false_label()),
            Some(_) => Some(branch.true_label()),
            None => Some(branch.true_label()).filter(|&it| it == branch.false_label()),
        },
        switch: op::Switch => {
            let default = switch.default();
            let Some(selector) = bits(switch.selector()) else {
                return switch.targets().all(|it| it.1 == default).then_some(default);
            };
            let case = switch.targets().find(|&(literal, _)| literal == selector);
            Some(case.map_or(default, |(_, block)| block))
        },
        _ => None,
    })
}

/// The op that defines a value, if a fold may look through it.
fn source(module: &Module, value: Value) -> Option<OpRef<'_>> {
    let op = module.op(value).ok()?;
    (op.is(Trait::Constant) || values::has_only_hints(module, value)).then_some(op)
}

fn may_fold(op: OpRef) -> bool {
    op.is_terminator() || Algebra::of(op).purity.is_some()
}

fn undefined(ty: Type) -> Folded {
    Folded::Global(NewOp::new(Opcode::Undef).typed(ty))
}

struct Folder<'a> {
    context: &'a Context,
    body: &'a Body<'a>,
    controls: FloatControls,
    worklist: VecDeque<Op>,
    /// The ops that are on the worklist.
    listed: HashSet<Op>,
    /// Whether all ops are being visited in an order where only phis come before their operands.
    is_sweeping: bool,
    /// The ops that are replaced, and go at the end.
    erased: BTreeSet<Op>,
    /// The blocks that always go one way.
    taken: HashMap<Block, Block>,
    /// For the blocks that have lost an edge, how many still lead in, back edges aside.
    live_edges: HashMap<Block, usize>,
    is_changed: bool,
}

impl<'a> Folder<'a> {
    fn new(context: &'a Context, body: &'a Body) -> Self {
        Self {
            context,
            body,
            controls: context.float_controls[body.function],
            worklist: VecDeque::new(),
            listed: HashSet::new(),
            is_sweeping: false,
            erased: BTreeSet::new(),
            taken: HashMap::new(),
            live_edges: HashMap::new(),
            is_changed: false,
        }
    }

    fn add(&mut self, op: OpRef) {
        if may_fold(op) && self.listed.insert(op.handle()) {
            self.worklist.push_back(op.handle());
        }
    }

    /// Lists an op unless it is unreachable, where an op may be defined by itself.
    fn revisit(&mut self, op: OpRef) {
        let is_reachable = |block| self.body.dominators.is_reachable(block);
        let is_coming = self.is_sweeping && op.opcode() != Opcode::Phi;
        if !is_coming
            && !self.listed.contains(&op.handle())
            && common::block_of(op).is_ok_and(is_reachable)
        {
            self.add(op);
        }
    }

    fn run(&mut self, module: &mut Module) -> Result<(), Error> {
        while let Some(handle) = self.worklist.pop_front() {
            self.listed.remove(&handle);
            if !self.erased.contains(&handle) {
                self.visit(module, handle)?;
            }
        }
        module.erase_all(core::mem::take(&mut self.erased))
    }

    fn visit(&mut self, module: &mut Module, handle: Op) -> Result<(), Error> {
        for _ in 0..MAX_ROUNDS {
            let op = module.op(handle)?;
            let (Some(result), Some(ty)) = (op.result(), op.result_type()) else {
                return self.follow_branch(module, handle);
            };
            let new = match self.fold(op, result, ty) {
                None => break,
                Some(Folded::Same(value)) => value.id(),
                Some(Folded::Literal(components)) => values::constant(module, ty, &components)?,
                Some(Folded::Global(new)) => module.intern(new)?,
                Some(Folded::Op(new)) => {
                    module.set_op(handle, new)?;
                    self.is_changed = true;
                    module.uses(result).for_each(|it| self.revisit(it.op()));
                    continue;
                }
            };
            return self.replace(module, result, new);
        }
        Ok(())
    }

    fn fold(&self, op: OpRef, result: Id, ty: Type) -> Option<Folded> {
        let module = op.module();
        let folded = match Literal::result_of(op, self.controls) {
            Some(literal) => Folded::Literal(literal.bits().collect()),
            None => match op.cast::<op::Phi>() {
                Some(phi) => self.phi(phi)?,
                None => composites::fold(op).or_else(|| identities::fold(op, self.controls))?,
            },
        };
        let is_constant = match folded {
            Folded::Same(value) if module.type_of(value) != Some(ty) => return None,
            Folded::Same(value) => module.op(value).is_ok_and(values::is_plain_constant),
            Folded::Literal(_) | Folded::Global(_) if !self.context.allows_constant(ty) => {
                return None;
            }
            Folded::Literal(_) | Folded::Global(_) => true,
            Folded::Op(_) => false,
        };
        // No constraint has a hold on a constant.
        let allowed = match is_constant {
            true => Bearing::Constraint,
            false => Bearing::Hint,
        };
        (Decorations::new(module).bearing(result) <= allowed).then_some(folded)
    }

    fn replace(&mut self, module: &mut Module, result: Id, new: Id) -> Result<(), Error> {
        let users: Vec<Op> = module.uses(result).map(|it| it.op().handle()).collect();
        if values::forward(module, result, new)? {
            self.erased.insert(module.op(result)?.handle());
        } else if module.uses(result).count() == users.len() {
            return Ok(());
        }
        self.is_changed = true;
        for user in users {
            self.revisit(module.op(user)?);
        }
        Ok(())
    }

    /// The one value that a phi takes, but for itself and for undefined ones.
    fn phi(&self, phi: op::Phi) -> Option<Folded> {
        let module = phi.module();
        let block = phi.parent_block()?.id();
        let mut only = None;
        let mut undefined = None;
        for (value, from) in phi.incoming() {
            if value == phi.result() || Some(value) == only || self.is_dead_edge(from, block) {
                continue;
            }
            if module.op(value).ok()?.opcode() == Opcode::Undef {
                undefined = Some(value);
            } else if only.replace(value).is_some() {
                return None;
            }
        }
        let value = only.or(undefined)?;
        let dominates = |home: Block| home != block && self.body.dominators.dominates(home, block);
        let home = module.op(value).ok()?.parent_block();
        let is_available = home.is_none_or(|home| dominates(home.id()));
        is_available.then_some(Folded::Same(value))
    }

    fn is_dead(&self, block: Block) -> bool {
        self.live_edges.get(&block) == Some(&0) || !self.body.dominators.is_reachable(block)
    }

    fn is_dead_edge(&self, from: Block, to: Block) -> bool {
        self.is_dead(from) || self.taken.get(&from).is_some_and(|&it| it != to)
    }

    fn follow_branch(&mut self, module: &mut Module, handle: Op) -> Result<(), Error> {
        let op = module.op(handle)?;
        let Some(target) = taken_target(op) else {
            if let Some(new) = identities::without_negation(op) {
                module.set_op(handle, new)?;
                self.is_changed = true;
            }
            return Ok(());
        };
        let block = common::block_of(op)?;
        if self.taken.insert(block, target).is_none() && !self.is_dead(block) {
            let others = self.body.cfg.successors(block).filter(|&it| it != target);
            self.cut_edges(module, others.map(|to| (block, to)).collect());
        }
        Ok(())
    }

    /// Takes note of edges that are never taken, and of those that only they lead to.
    fn cut_edges(&mut self, module: &Module, mut edges: Vec<(Block, Block)>) {
        let Body {
            cfg, dominators, ..
        } = self.body;
        let mut targets = vec![];
        while let Some((from, to)) = edges.pop() {
            targets.push(to);
            let leads_in =
                |&it: &Block| dominators.is_reachable(it) && !dominators.dominates(to, it);
            if !leads_in(&from) {
                continue;
            }
            let count = || cfg.predecessors(to).filter(leads_in).count();
            let live = self.live_edges.entry(to).or_insert_with(count);
            *live -= 1;
            if *live == 0 {
                let taken = self.taken.get(&to);
                let is_live = |next: &Block| taken.is_none_or(|it| it == next);
                edges.extend(cfg.successors(to).filter(is_live).map(|next| (to, next)));
            }
        }
        for phi in targets.into_iter().flat_map(|it| common::phis(module, it)) {
            self.add(*phi);
        }
    }
}

/// Whether a value is a vector that has literal indexes, and few of them.
fn is_short_vector(ty: Ty) -> bool {
    ty.opcode() == Opcode::TypeVector && ty.count() <= Some(16)
}
