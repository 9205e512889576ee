//! Values that are made in a loop with a return, and used after it.
//!
//! Once that return is a break, control can leave the loop without having made them. They go
//! through a variable, or are made again where no variable can hold them. Phis would do too, but
//! would take one for each value in each loop around it.

use super::{super::common, body::is_handle};
use crate::{
    Block, Error, Function, Id, Module, Op, OpRef, Type,
    analysis::{Cfg, RegionKind, Regions},
    ir::{Copier, NewOp, Place, TypeView},
    op,
    spec::{Decoration, Opcode, StorageClass},
};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;

struct Loop {
    header: Block,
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
            if let (RegionKind::Loop, Some(header)) = (region.kind(), region.header()) {
                let parent = index.replace(all.loops.len());
                let end = all.loops.len() + 1;
                all.loops.push(Loop {
                    header,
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

    /// Whether an op's result has left one of the loops when it is used in this block.
    fn escapes(&self, definition: OpRef, user: Block) -> bool {
        let home = definition.parent_block();
        let Some(&home) = home.and_then(|block| self.innermost.get(&block.id())) else {
            return false;
        };
        let inside = home..self.loops[home].end;
        definition.result_type().is_some()
            && !self
                .innermost
                .get(&user)
                .is_some_and(|it| inside.contains(it))
    }
}

pub(super) fn repair(module: &mut Module, function: Function, loops: &Loops) -> Result<(), Error> {
    let view = common::function(module, function)?;
    let Some(entry) = view.blocks().next().filter(|_| !loops.innermost.is_empty()) else {
        return Ok(());
    };
    let mut repair = Repair {
        loops,
        entry: entry.label().handle(),
        variables: HashMap::new(),
        users: view
            .blocks()
            .flat_map(|block| block.ops())
            .map(|op| op.handle())
            .collect(),
    };
    while let Some(user) = repair.users.pop() {
        repair.mend(module, user)?;
    }
    Ok(())
}

struct Repair<'l> {
    loops: &'l Loops,
    entry: Op,
    /// By the value that each holds.
    variables: HashMap<Id, Id>,
    /// The ops that are still to be looked at.
    users: Vec<Op>,
}

impl Repair<'_> {
    fn mend(&mut self, module: &mut Module, user: Op) -> Result<(), Error> {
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
            if self.loops.escapes(module.op(*id)?, *block) {
                let reader = match is_phi {
                    true => common::terminator(module, *block)?,
                    false => module.op(user)?,
                };
                *id = self.fetch(module, *id, common::place_before(reader))?;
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

    /// The value, got anew at a place.
    fn fetch(&mut self, module: &mut Module, value: Id, place: Place) -> Result<Id, Error> {
        let op = module.op(value)?;
        let ty = op
            .result_type()
            .ok_or_else(|| common::wrong_id(value, "a value"))?;
        let can_repeat = match module.type_view(ty) {
            _ if op.opcode() == Opcode::Phi || op.opcode() == Opcode::FunctionCall => false,
            Some(TypeView::Pointer { .. }) => op.opcode() != Opcode::Load && !op.has_effects(),
            _ => is_handle(module, ty),
        };
        if can_repeat {
            let original = op.handle();
            let mut copier = Copier::within();
            self.users.extend(copier.ops(module, &[original], place)?);
            return Ok(copier.get(value).unwrap_or(value));
        }
        let variable = match self.variables.get(&value) {
            Some(&variable) => variable,
            None => self.spill(module, value, ty)?,
        };
        common::define(
            module,
            place,
            NewOp::new(Opcode::Load).typed(ty).operand(variable),
        )
    }

    /// A new variable, which the value is stored in as soon as it is made.
    fn spill(&mut self, module: &mut Module, value: Id, ty: Type) -> Result<Id, Error> {
        let pointer = NewOp::new(Opcode::TypePointer).operand((StorageClass::Function, ty));
        let pointer = common::intern_type(module, pointer)?;
        let variable = NewOp::new(Opcode::Variable).typed(pointer);
        let variable = variable.operand(StorageClass::Function);
        let variable = common::define(module, Place::After(self.entry), variable)?;
        let held = module
            .view::<op::TypePointer>(ty)
            .map(|it| it.storage_class());
        if held == Ok(StorageClass::PhysicalStorageBuffer) {
            module.decorate(variable, Decoration::AliasedPointer)?;
        }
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
