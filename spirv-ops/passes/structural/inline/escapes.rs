//! Values that are made in a loop with a return, and used after it.
//!
//! Once that return is a break, control can leave the loop without having made them. They go
//! through a variable where their type allows one. Phis do too, but take one for each value in each
//! loop around it. What neither can carry is made again.

use super::{
    super::common,
    budget::Budget,
    carriers::{self, Carrier, Halt},
};
use crate::{
    Block, Error, Id, Module, Op, OpRef, Type,
    analysis::{Cfg, Decorations, RegionKind, Regions, Ty},
    ir::{Copier, IdTable, NewOp, Place},
    op,
    spec::{Decoration, DecorationKind, Opcode, StorageClass, Trait},
};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;

struct Loop {
    header: Block,
    merge: Block,
    parent: Option<usize>,
    /// Where the loops in it end, in a list that has each loop before those in it.
    end: usize,
    has_exit: bool,
}

/// The loops of a function that have a return in them.
#[derive(Default)]
pub(super) struct Loops {
    loops: Vec<Loop>,
    /// By block.
    innermost: HashMap<Block, usize>,
}

impl Loops {
    pub fn around(cfg: &Cfg, exits: impl Iterator<Item = Block>) -> Self {
        let regions = Regions::new(cfg);
        let mut all = Self::default();
        let mut open = vec![(regions.root(), None)];
        while let Some((region, mut index)) = open.pop() {
            if let (RegionKind::Loop, Some(header), Some(merge)) =
                (region.kind(), region.header(), region.merge())
            {
                let parent = index.replace(all.loops.len());
                let end = all.loops.len() + 1;
                all.loops.push(Loop {
                    header,
                    merge,
                    parent,
                    end,
                    has_exit: false,
                });
            }
            all.innermost
                .extend(region.blocks().filter_map(|block| Some((block, index?))));
            open.extend(region.children().map(|child| (child, index)));
        }
        for exit in exits {
            if let Some(&index) = all.innermost.get(&exit) {
                all.loops[index].has_exit = true;
            }
        }
        for index in (0..all.loops.len()).rev() {
            if let Loop {
                parent: Some(parent),
                end,
                has_exit,
                ..
            } = all.loops[index]
            {
                let parent = &mut all.loops[parent];
                parent.end = parent.end.max(end);
                parent.has_exit |= has_exit;
            }
        }
        // From here on, a block belongs to the innermost loop with a return.
        let mut nearest: Vec<Option<usize>> = Vec::new();
        for (index, own) in all.loops.iter().enumerate() {
            let outer = own.parent.and_then(|parent| nearest[parent]);
            nearest.push(own.has_exit.then_some(index).or(outer));
        }
        let blocks = all.innermost.drain();
        all.innermost = blocks
            .filter_map(|(block, index)| Some((block, nearest[index]?)))
            .collect();
        all
    }

    /// The header of the innermost one around a block.
    pub fn innermost(&self, block: Block) -> Option<Block> {
        Some(self.loops[*self.innermost.get(&block)?].header)
    }

    /// Each one's header with that of the loop around it.
    pub fn inner_first(&self) -> impl Iterator<Item = (Block, Option<Block>)> {
        let loops = self.loops.iter().rev().filter(|it| it.has_exit);
        loops.map(|it| (it.header, it.parent.map(|parent| self.loops[parent].header)))
    }

    /// Whether a block is in the loop that has this header, or in one that this loop holds.
    pub fn holds(&self, header: Block, block: Block) -> bool {
        let places = self.innermost.get(&header).zip(self.innermost.get(&block));
        places.is_some_and(|(&own, inner)| (own..self.loops[own].end).contains(inner))
    }

    /// The innermost loop that an op's result has left when it is used in this block.
    fn left_by(&self, definition: OpRef, user: Block) -> Option<&Loop> {
        definition.result_type()?;
        let home = &self.loops[*self.innermost.get(&definition.parent_block()?.id())?];
        (!self.holds(home.header, user)).then_some(home)
    }
}

pub(super) fn repair(
    module: &mut Module,
    cfg: &Cfg,
    loops: &Loops,
    carriers: &IdTable<Carrier>,
    budget: &mut Budget,
) -> Result<(), Halt> {
    if loops.innermost.is_empty() {
        return Ok(());
    }
    let blocks = cfg.blocks().iter().filter_map(|&block| module.block(block));
    let users = blocks.flat_map(|block| block.ops()).map(|op| op.handle());
    let mut repair = Repair {
        cfg,
        loops,
        carriers,
        budget,
        variables: HashMap::new(),
        phis: HashMap::new(),
        users: users.collect(),
    };
    while let Some(user) = repair.users.pop() {
        repair.mend(module, user)?;
    }
    Ok(())
}

struct Repair<'a> {
    cfg: &'a Cfg,
    loops: &'a Loops,
    carriers: &'a IdTable<Carrier>,
    budget: &'a mut Budget,
    /// By the value that each holds.
    variables: HashMap<Id, Id>,
    /// By the value that each takes out of its innermost loop.
    phis: HashMap<Id, Id>,
    /// The ops that are still to be looked at.
    users: Vec<Op>,
}

impl Repair<'_> {
    fn mend(&mut self, module: &mut Module, user: Op) -> Result<(), Halt> {
        let op = module.op(user)?;
        // Each id that is an operand, with the block that it is needed in.
        let mut needs: Vec<(Id, Block)> = Vec::new();
        let is_phi = op.opcode() == Opcode::Phi;
        if let Some(phi) = op.cast::<op::Phi>() {
            needs.extend(
                phi.incoming()
                    .flat_map(|(value, from)| [(value.id(), from), (from.id(), from)]),
            );
        } else {
            let block = common::block_of(op)?;
            needs.extend(op.operands().filter_map(|it| Some((it.id()?, block))));
        }
        let mut is_changed = false;
        for (id, block) in &mut needs {
            if self.loops.left_by(module.op(*id)?, *block).is_some() {
                let reader = match is_phi {
                    true => common::terminator(module, *block)?,
                    false => module.op(user)?,
                };
                *id = self.fetch(module, *id, *block, common::place_before(reader))?;
                is_changed = true;
            }
        }
        if is_changed {
            let mut ids = needs.into_iter().map(|(id, _)| id);
            let new = common::with_ids(module.op(user)?, |old| ids.next().unwrap_or(old));
            module.set_op(user, new)?;
        }
        Ok(())
    }

    /// The value, got anew at a place in a block.
    fn fetch(
        &mut self,
        module: &mut Module,
        value: Id,
        block: Block,
        place: Place,
    ) -> Result<Id, Halt> {
        let op = module.op(value)?;
        let ty = op.result_type();
        let ty = ty.ok_or_else(|| common::wrong_id(value, "a value"))?;
        let decorations = Decorations::new(module);
        let is_non_uniform = decorations.has(value, DecorationKind::NonUniform);
        let is_variable_pointer =
            op.is(Trait::VariablePointer) || op.opcode() == Opcode::FunctionCall;
        // A shader's conversion with a rounding mode must go straight to its store.
        let carrier = match self.carriers[ty] {
            _ if decorations.has(value, DecorationKind::FPRoundingMode) => Carrier::None,
            Carrier::PointerPhi if !is_variable_pointer => Carrier::None,
            carrier => carrier,
        };
        let fetched = match carrier {
            Carrier::None => return self.repeat(module, value, place),
            Carrier::Phi | Carrier::PointerPhi => self.through_phis(module, value, ty, block)?,
            Carrier::Variable => {
                let load = NewOp::new(Opcode::Load).typed(ty);
                let load = load.operand(self.variable_of(module, value, ty)?);
                common::define(module, place, load)?
            }
        };
        if is_non_uniform {
            module.decorate(fetched, Decoration::NonUniform)?;
        }
        Ok(fetched)
    }

    fn repeat(&mut self, module: &mut Module, value: Id, place: Place) -> Result<Id, Halt> {
        let op = module.op(value)?;
        let reads_what_may_change = op.cast::<op::Load>().is_some_and(|load| {
            Ty::of(module, load.pointer()).storage_class() != Some(StorageClass::UniformConstant)
        });
        if op.opcode() == Opcode::Phi || op.has_effects() || reads_what_may_change {
            return Err(Halt::NoCarrier);
        }
        self.budget.spend(op.words().len())?;
        let original = op.handle();
        let mut copier = Copier::within();
        self.users.extend(copier.ops(module, &[original], place)?);
        Ok(copier.get(value).unwrap_or(value))
    }

    /// The last of the phis that take the value out of each loop on its way to the block.
    fn through_phis(
        &mut self,
        module: &mut Module,
        mut value: Id,
        ty: Type,
        block: Block,
    ) -> Result<Id, Halt> {
        while let Some(left) = self.loops.left_by(module.op(value)?, block) {
            if let Some(&phi) = self.phis.get(&value) {
                value = phi;
                continue;
            }
            let phi = module.reserve_id()?;
            // A merge block that is a header itself also has a back edge.
            let source = |from| {
                if self.loops.holds(left.header, from) {
                    value
                } else {
                    phi
                }
            };
            let predecessors = self.cfg.predecessors(left.merge);
            self.budget.spend(3 + 2 * predecessors.clone().count())?;
            let new = NewOp::new(Opcode::Phi).typed(ty).defining(phi);
            let new = new.operands(predecessors.map(|from| (source(from), from)));
            module.insert(Place::After(module.op(left.merge)?.handle()), new)?;
            self.phis.insert(value, phi);
            value = phi;
        }
        Ok(value)
    }

    /// A variable that the value is stored in as soon as it is made.
    fn variable_of(&mut self, module: &mut Module, value: Id, ty: Type) -> Result<Id, Error> {
        if let Some(&variable) = self.variables.get(&value) {
            return Ok(variable);
        }
        let entry = module.op(self.cfg.blocks()[0])?.handle();
        let variable = carriers::new_variable(module, entry, ty)?;
        // A store cannot stand among phis, and the end of the block is as good.
        let op = module.op(value)?;
        let place = match op.opcode() {
            Opcode::Phi => common::place_before(common::terminator(module, common::block_of(op)?)?),
            _ => Place::After(op.handle()),
        };
        module.insert(place, NewOp::new(Opcode::Store).operand((variable, value)))?;
        self.variables.insert(value, variable);
        Ok(variable)
    }
}
