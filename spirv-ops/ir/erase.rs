//! Erasing ops, with their names and decorations.

use super::{IdTable, Locate, Module, OpRef};
use crate::{
    Error, Id,
    diagnostic::{Cause, Result},
    spec::{Section, Trait},
};
use alloc::{vec, vec::Vec};
use hashbrown::HashSet;

/// From one op in this many on, a pass over the module is cheaper than the indexes.
const BULK_RATIO: usize = 32;
/// The same if they are there, and would likely be made again.
const INDEXED_BULK_RATIO: usize = 2;
/// Up to this many ops are likely one step of many, which will want the indexes anyway.
const FEW_OPS: usize = 32;

impl Module {
    /// Erases an op with its names and decorations. A label takes its block along, and a function
    /// its body. A variable is taken off the entry points that list it.
    ///
    /// # Errors
    ///
    /// While something that stays uses what it defines.
    pub fn erase(&mut self, what: impl Locate) -> Result<(), Error> {
        self.erase_all([what])
    }

    /// Erases several ops at once, as [`Module::erase`] does one. They may use each other.
    ///
    /// # Errors
    ///
    /// While something that stays uses what one of them defines. Then none is erased.
    pub fn erase_all(&mut self, all: impl IntoIterator<Item = impl Locate>) -> Result<(), Error> {
        let mut ops = Vec::new();
        for what in all {
            self.op(what)?.extend_with_unit(&mut ops)?;
        }
        let is_worth_a_pass =
            self.is_bulk(&ops) || ops.len() > FEW_OPS && self.spares_index_of_uses();
        if is_worth_a_pass && !self.has_opaque {
            self.erase_many(&ops)
        } else {
            self.erase_few(&ops)
        }
    }

    fn is_bulk(&self, ops: &[u32]) -> bool {
        let ratio = match self.has_index_of_uses() {
            true => INDEXED_BULK_RATIO,
            false => BULK_RATIO,
        };
        ops.len() * ratio > self.op_capacity()
    }

    fn erase_few(&mut self, ops: &[u32]) -> Result<()> {
        let leaving: HashSet<u32> = ops.iter().copied().collect();
        let is_gone = |id: Id| self.def(id.0).is_some_and(|op| leaving.contains(&op.index));
        let mut defined = Vec::new();
        let mut listings = Vec::new();
        for op in ops.iter().map(|&op| self.op_at(op)) {
            let first = defined.len();
            defined.extend(op.result());
            if op.info().is_none() {
                let words = op.operand_words().iter().copied();
                defined.extend(words.filter(|&word| self.def(word).is_none()).map(Id));
            }
            for &id in &defined[first..] {
                // That two unknown ops hold a word that nothing defines does not make it an id.
                let counts = |user: &OpRef| user.info().is_some() || self.def(id.0).is_some();
                let stays =
                    |user: &OpRef| !leaving.contains(&user.index) && !user.describes_only(is_gone);
                for it in self
                    .uses(id)
                    .filter(|it| stays(&it.op()) && counts(&it.op()))
                {
                    if !self.is_listing(it.op(), id) {
                        return Err(op.error(still_used(id, it.op())));
                    }
                    listings.push((it.op().index, it.at));
                }
            }
        }
        self.relist(listings, None);
        for id in defined {
            self.drop_annotations(id);
        }
        self.remove_all(ops);
        Ok(())
    }

    fn erase_many(&mut self, ops: &[u32]) -> Result<()> {
        let mut is_leaving = vec![false; self.op_capacity()];
        let mut is_gone = IdTable::<bool>::new(self);
        for &op in ops {
            is_leaving[op as usize] = true;
            if let Some(id) = self.op_at(op).result() {
                is_gone[id] = true;
            }
        }
        let mut listings = Vec::new();
        for user in self.ops().filter(|op| !is_leaving[op.index as usize]) {
            let mut needed = None;
            user.for_each_id(|at, role| match Id(user.words[at]) {
                id if role.is_target() || !is_gone[id] => {}
                id if self.is_listing(user, id) => listings.push((user.index, at)),
                id => needed = needed.or(Some(id)),
            });
            if let Some(id) = needed.filter(|_| !user.describes_only(|id| is_gone[id])) {
                return Err(self.op(id)?.error(still_used(id, user)));
            }
        }
        if self.is_bulk(ops) {
            self.forget_indexes();
        }
        self.relist(listings, None);
        self.remove_all(ops);
        self.drop_annotations_of(|id| is_gone[id]);
        Ok(())
    }

    /// Whether an op that uses the id is an entry point, and has it in its interface.
    pub(super) fn is_listing(&self, user: OpRef, id: Id) -> bool {
        user.section() == Some(Section::EntryPoint)
            && self.def(id.0).is_some_and(|op| op.is(Trait::Variable))
    }

    fn remove_all(&mut self, ops: &[u32]) {
        for &op in ops {
            if self.is_live(op) {
                self.remove(op);
            }
        }
    }
}

impl OpRef<'_> {
    /// Whether it is a decoration that goes with the ids that `is_gone`.
    fn describes_only(&self, is_gone: impl Fn(Id) -> bool) -> bool {
        if self.section() != Some(Section::Annotation) || self.result().is_some() {
            return false;
        }
        let mut all_gone = None;
        self.for_each_target(|id| all_gone = Some(all_gone != Some(false) && is_gone(id)));
        all_gone == Some(true)
    }
}

pub(super) fn still_used(id: Id, user: OpRef) -> Cause {
    Cause::StillUsed {
        id: id.0,
        user: user.opcode().name().unwrap_or("an unknown op, or may be"),
    }
}
