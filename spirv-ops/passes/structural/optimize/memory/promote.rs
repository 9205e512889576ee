//! Promotion to SSA form: local variables become values and phis.
//!
//! As in Cytron et al.'s "Efficiently Computing Static Single Assignment Form", phis may be needed
//! at the iterated dominance frontier of the stores. Each variable is then renamed by itself, in a
//! walk over only the blocks that concern it, and only the phis that something reads are made.

use super::{
    super::{super::common, Body, context::Context, values},
    debug,
    locals::{self, Access, AccessKind, Local},
};
use crate::{
    Block, Error, Id, Module, Op,
    analysis::Frontiers,
    ir::{NewOp, Place},
    op,
    spec::Opcode,
};
use alloc::{vec, vec::Vec};
use core::ops::Range;
use hashbrown::HashMap;

/// How many operands a variable's phis may have in all, and how many more for each access. Past
/// that it is smaller in memory, and many such variables would make the function quadratic.
const FREE_OPERANDS: usize = 96;
const OPERANDS_PER_ACCESS: usize = 16;
/// What one instruction can hold.
const MAX_PHI_OPERANDS: usize = 32_766;

pub fn promote(module: &mut Module, context: &Context, body: &Body) -> Result<bool, Error> {
    let mut locals = locals::survey(module, context, body, |_| true);
    locals.retain(|local| can_promote(module, context, body, local));
    if locals.is_empty() {
        return Ok(false);
    }
    if locals::expand_copies(module, &locals)? {
        return Ok(true);
    }
    let mut frontiers = Frontiers::new(body.dominators);
    let mut edits = Edits::default();
    for local in &locals {
        if let Some(joins) = join_blocks(body, &mut frontiers, local) {
            Renamer::new(module, &mut edits, local).run(body, &joins)?;
        }
    }
    let is_changed = !edits.erased.is_empty();
    edits.apply(module)?;
    Ok(is_changed)
}

fn can_promote(module: &Module, context: &Context, body: &Body, local: &Local) -> bool {
    let stores = || (local.accesses.iter()).filter(|it| it.kind == AccessKind::Store);
    if local.has_dynamic_index {
        return false;
    }
    if !context.holds_handle(local.ty) {
        let is_only_stored_whole = || local.copies.is_empty() && stores().all(Access::is_whole);
        return context.is_small(local.ty) || is_only_stored_whole();
    }
    // A handle can be neither undefined nor chosen by a phi.
    let is_movable = |store: &Access| {
        let stored = module.view::<op::Store>(store.op);
        let stored = stored.and_then(|it| module.op(it.object()));
        stored.is_ok_and(|it| it.opcode() != Opcode::SampledImage)
    };
    local.copies.is_empty()
        && stores().count() == 1
        && opening_store(body, local).is_some_and(is_movable)
}

/// The store to the whole variable that comes before all its loads and other stores on every path.
fn opening_store<'l>(body: &Body, local: &'l Local) -> Option<&'l Access> {
    let mut accesses = (local.accesses.iter()).filter(|it| it.kind != AccessKind::Declare);
    let first = accesses.next()?;
    let is_under = |it: &Access| body.dominators.dominates(first.block, it.block);
    let is_opening = first.kind == AccessKind::Store && first.is_whole() && is_under(first);
    (is_opening && accesses.all(is_under)).then_some(first)
}

/// The blocks that may need a phi for the variable, unless those would be too large.
fn join_blocks(body: &Body, frontiers: &mut Frontiers, local: &Local) -> Option<Vec<Block>> {
    let having = |kind| local.accesses.iter().filter(move |it| it.kind == kind);
    if having(AccessKind::Load).next().is_none() && having(AccessKind::Store).all(Access::is_whole)
    {
        return Some(Vec::new());
    }
    let scope = opening_store(body, local).map_or(body.cfg.blocks()[0], |it| it.block);
    let stores = having(AccessKind::Store).map(|it| it.block);
    let budget = FREE_OPERANDS + OPERANDS_PER_ACCESS * local.accesses.len();
    let joins = frontiers.iterated(stores, scope, budget)?;
    let fits = |&block: &Block| body.cfg.predecessors(block).count() <= MAX_PHI_OPERANDS;
    joins.iter().all(fits).then_some(joins)
}

/// What waits until every variable is renamed.
#[derive(Default)]
struct Edits {
    /// Loads with their values, each under a key that sorts it after those that dominate it.
    loads: Vec<((u32, u64), Id, Id)>,
    /// `DebugValue`s for the starts of blocks.
    entry_values: Vec<(Block, NewOp)>,
    erased: Vec<Op>,
}

impl Edits {
    fn apply(mut self, module: &mut Module) -> Result<(), Error> {
        debug::insert_at_starts(module, self.entry_values)?;
        // In this order a load's value is final, so each use is changed once.
        self.loads.sort_unstable();
        let mut replaced: HashMap<Id, Id> = HashMap::with_capacity(self.loads.len());
        for (_, load, value) in self.loads {
            let value = replaced.get(&value).copied().unwrap_or(value);
            if values::forward_or_copy(module, load, value)? {
                replaced.insert(load, value);
                self.erased.push(module.op(load)?.handle());
            }
        }
        module.erase_all(self.erased)
    }
}

/// What a variable holds.
#[derive(Clone, Copy)]
enum Content {
    Undefined,
    Value(Id),
    /// By its place in [`Renamer::phis`].
    Phi(usize),
}

struct Phi {
    block: Block,
    incoming: Vec<(Content, Block)>,
    /// It has one once something reads it.
    result: Option<Id>,
    /// The `DebugDeclare` in force.
    declare: Option<Op>,
}

/// Something that concerns the variable in a block. A block has them in this order.
enum Event<'l> {
    Phi(usize),
    Access(&'l Access),
    /// The block hands its content to this phi.
    Exit(usize, Block),
}

#[derive(Clone, Copy)]
struct State {
    content: Content,
    /// The first and the latest `DebugDeclare` that dominate this place. Inlining a function that
    /// takes the variable's address adds one.
    declares: [Option<Op>; 2],
}

struct Renamer<'a> {
    module: &'a mut Module,
    edits: &'a mut Edits,
    local: &'a Local,
    phis: Vec<Phi>,
    /// The phis that are read, and not made yet.
    wanted: Vec<usize>,
}

impl<'a> Renamer<'a> {
    fn new(module: &'a mut Module, edits: &'a mut Edits, local: &'a Local) -> Self {
        Self {
            module,
            edits,
            local,
            phis: Vec::new(),
            wanted: Vec::new(),
        }
    }

    fn run(mut self, body: &Body, joins: &[Block]) -> Result<(), Error> {
        let local = self.local;
        let initializer = local.initializer.map(|it| Content::Value(it.id()));
        let initial = State {
            content: initializer.unwrap_or(Content::Undefined),
            declares: [None; 2],
        };
        // The states at the ends of the dominators so far, each with the end of its subtree.
        let mut stack: Vec<(u32, State)> = Vec::new();
        for (subtree, event) in self.events(body, joins) {
            while stack.last().is_some_and(|it| it.0 <= subtree.start) {
                stack.pop();
            }
            let mut state = stack.last().map_or(initial, |it| it.1);
            match event {
                Event::Phi(phi) => {
                    state.content = Content::Phi(phi);
                    self.phis[phi].declare = state.declares[0];
                }
                Event::Access(access) => self.rewrite(access, subtree.start, &mut state)?,
                Event::Exit(phi, from) => self.phis[phi].incoming.push((state.content, from)),
            }
            stack.push((subtree.end, state));
        }
        self.make_phis()?;
        let erased = &mut self.edits.erased;
        erased.extend(local.selections.iter().map(|it| it.0));
        erased.extend(local.deeper_chains.iter().chain(&local.remarks));
        erased.push(self.module.op(local.variable)?.handle());
        Ok(())
    }

    /// In the order of a walk down the dominator tree. Those of unreachable blocks come first, and
    /// have no bearing on any other, as their subtrees are empty.
    fn events(&mut self, body: &Body, joins: &[Block]) -> Vec<(Range<u32>, Event<'a>)> {
        let subtree = |block| body.dominators.subtree(block);
        let mut events = Vec::new();
        for (phi, &block) in joins.iter().enumerate() {
            events.push((subtree(block), Event::Phi(phi)));
            self.phis.push(Phi {
                block,
                incoming: vec![],
                result: None,
                declare: None,
            });
        }
        let accesses = self.local.accesses.iter();
        events.extend(accesses.map(|it| (subtree(it.block), Event::Access(it))));
        for (phi, &block) in joins.iter().enumerate() {
            let sources = body.cfg.predecessors(block);
            events.extend(sources.map(|from| (subtree(from), Event::Exit(phi, from))));
        }
        events.sort_by_key(|(subtree, _)| (subtree.start, subtree.end));
        events
    }

    fn value(&mut self, content: Content) -> Result<Id, Error> {
        match content {
            Content::Undefined => Ok(common::undef(self.module, self.local.ty)?.id()),
            Content::Value(value) => Ok(value),
            Content::Phi(phi) => match self.phis[phi].result {
                Some(result) => Ok(result),
                None => {
                    self.wanted.push(phi);
                    Ok(*self.phis[phi].result.insert(self.module.reserve_id()?))
                }
            },
        }
    }

    fn rewrite(&mut self, access: &Access, position: u32, state: &mut State) -> Result<(), Error> {
        let path = access.path.as_deref().unwrap_or_default();
        match access.kind {
            AccessKind::Load => {
                let whole = self.value(state.content)?;
                let load = self.module.view::<op::Load>(access.op)?;
                if path.is_empty() {
                    let key = (position, access.position);
                    self.edits.loads.push((key, load.result().id(), whole));
                    return Ok(());
                }
                let extract = NewOp::new(Opcode::CompositeExtract).typed(load.result_type());
                return self
                    .module
                    .set_op(access.op, extract.operand((whole, path)));
            }
            AccessKind::Store => {
                let stored = self.stored_by(access.op, path, state.content)?;
                state.content = Content::Value(stored);
                for declare in state.declares.into_iter().flatten() {
                    self.describe(declare, stored, access.op)?;
                }
            }
            AccessKind::Declare => {
                state.declares[usize::from(state.declares[0].is_some())] = Some(access.op);
                if let Content::Value(value) = state.content {
                    self.describe(access.op, value, access.op)?;
                }
            }
        }
        self.edits.erased.push(access.op);
        Ok(())
    }

    /// What the whole variable holds after a store.
    fn stored_by(&mut self, store: Op, path: &[u32], before: Content) -> Result<Id, Error> {
        let object = self.module.view::<op::Store>(store)?.object().id();
        if path.is_empty() {
            return Ok(object);
        }
        let insert = NewOp::new(Opcode::CompositeInsert).typed(self.local.ty);
        let insert = insert.operand((object, self.value(before)?)).operand(path);
        let whole = common::define(self.module, Place::Before(store), insert)?;
        self.inherit_precision(whole)?;
        Ok(whole)
    }

    fn describe(&mut self, declare: Op, value: Id, before: Op) -> Result<(), Error> {
        if let Some(new) = debug::value_for(self.module.op(declare)?, value) {
            self.module.insert(Place::Before(before), new)?;
        }
        Ok(())
    }

    fn inherit_precision(&mut self, value: Id) -> Result<(), Error> {
        let is_relaxed = values::is_relaxed(self.module, self.local.variable);
        values::relax_if(self.module, value, is_relaxed)
    }

    fn make_phis(&mut self) -> Result<(), Error> {
        while let Some(phi) = self.wanted.pop() {
            let result = self.value(Content::Phi(phi))?;
            let mut new = NewOp::new(Opcode::Phi).typed(self.local.ty);
            for (content, from) in core::mem::take(&mut self.phis[phi].incoming) {
                new = new.operand((self.value(content)?, from));
            }
            let Phi { block, declare, .. } = self.phis[phi];
            let label = self.module.op(block)?.handle();
            self.module
                .insert(Place::After(label), new.defining(result))?;
            self.inherit_precision(result)?;
            if let Some(declare) = declare {
                let value = debug::value_for(self.module.op(declare)?, result);
                self.edits.entry_values.extend(value.map(|it| (block, it)));
            }
        }
        Ok(())
    }
}
