//! Pointing the uses of one id at another.

use super::{Locate, Module, OpRef, Use, check::reads_alike, invalid};
use crate::{
    Error, Id,
    diagnostic::{Cause, Result},
    limits::LONG_LIST,
    spec::{Opcode, Trait},
};
use alloc::{vec, vec::Vec};
use hashbrown::HashSet;

impl Module {
    /// Makes every use of `old` a use of `new`, but for those that `new` is computed from: so a
    /// wrapper around `old` can take its place. Names and decorations stay on `old`.
    ///
    /// Outside functions, `new` is moved ahead of the ops that now need it.
    ///
    /// # Errors
    ///
    /// If the two differ in kind or in type, or an opaque word may be a use.
    pub fn replace_all_uses<H: Locate + Into<Id>>(&mut self, old: H, new: H) -> Result<(), Error> {
        self.check_replacement(self.op(old)?, self.op(new)?)?;
        let wrapper = ops_between(self.op(old)?, self.op(new)?);
        self.redirect_if(old.into(), new.into(), |it| {
            !wrapper.contains(&it.op().index)
        });
        Ok(())
    }

    /// Makes the uses of `old` that the predicate picks uses of `new`, and tells how many it did.
    /// Whether `new` dominates them is left to the verifier.
    ///
    /// # Errors
    ///
    /// As [`Module::replace_all_uses`].
    pub fn replace_uses_if<H: Locate + Into<Id>>(
        &mut self,
        old: H,
        new: H,
        is_picked: impl FnMut(&Use<'_>) -> bool,
    ) -> Result<usize, Error> {
        self.check_replacement(self.op(old)?, self.op(new)?)?;
        Ok(self.redirect_if(old.into(), new.into(), is_picked))
    }

    pub(crate) fn check_replacement(&self, old: OpRef, new: OpRef) -> Result<()> {
        let (Some(id), Some(new_id)) = (old.result(), new.result()) else {
            return Err(old.error(invalid("the op defines nothing to replace")));
        };
        let kind = |op: OpRef| (op.info().map(|info| info.defines), op.result_type());
        if kind(old) != kind(new) || !reads_alike(old.words, new.words) {
            return Err(old.error(invalid(format_args!(
                "{new_id} cannot stand for {id}: their types differ"
            ))));
        }
        if self.has_opaque
            && let Some(opaque) = self.uses(id).find(|it| it.operand_name() == "opaque")
        {
            let action = "replacing an id";
            return Err(opaque.op().error(Cause::Opaque { action }));
        }
        Ok(())
    }

    #[cfg(feature = "builder")]
    pub(crate) fn redirect(&mut self, old: u32, new: u32) {
        self.redirect_if(Id(old), Id(new), |_| true);
    }

    fn redirect_if(&mut self, old: Id, new: Id, mut is_picked: impl FnMut(&Use) -> bool) -> usize {
        // Only a phi may use its own result.
        let is_own = |op: OpRef| op.result() == Some(new) && op.opcode() != Opcode::Phi;
        let picked = self
            .uses(old)
            .filter(|it| old != new && !is_own(it.op()) && is_picked(it));
        let places = picked.map(|it| (it.op().index, it.at));
        let is_listing = |&(op, _): &(u32, usize)| self.is_listing(self.op_at(op), old);
        let (listings, others): (Vec<_>, Vec<_>) = places.partition(is_listing);
        let count = listings.len() + others.len();
        self.relist(listings, Some(new));
        for &(op, at) in &others {
            self.set_use(op, at, new.0);
        }
        let needs_it_first = |&op: &u32| {
            let user = self.op_at(op);
            user.is_global() && user.opcode() != Opcode::ExtInstWithForwardRefsKHR
        };
        let globals = others.iter().map(|&(op, _)| op).filter(needs_it_first);
        if let Some(first) = globals.min_by_key(|&op| self.rank(op)) {
            self.hoist_before(new.0, first);
        }
        count
    }

    /// Puts another variable, or none, at these words of entry points. An interface lists only
    /// global variables, each once.
    pub(super) fn relist(&mut self, mut places: Vec<(u32, usize)>, new: Option<Id>) {
        let is_global_variable = |op: OpRef| op.is(Trait::Variable) && op.is_global();
        let new = new.filter(|id| self.def(id.0).is_some_and(is_global_variable));
        // Last first, as taking a variable off moves those after it.
        places.sort_unstable();
        places.dedup();
        for (op, at) in places.into_iter().rev() {
            match new.filter(|&id| !self.lists(op, id)) {
                Some(new) => self.set_use(op, at, new.0),
                None => self.unlist(op, at),
            }
        }
    }

    fn lists(&self, entry_point: u32, variable: Id) -> bool {
        let op = self.op_at(entry_point);
        let last_operand = op.info().map_or(0, |info| info.operands.len() - 1);
        let interface = &op.words[op.operand_start(last_operand, false)..];
        // Either list tells, so the shorter one ends the search.
        let mut both = self.uses(variable).zip(interface);
        both.any(|(it, &id)| it.op().index == entry_point || id == variable.0)
    }

    /// Keeps the order of an interface, unless very many variables would have to move.
    fn unlist(&mut self, op: u32, at: usize) {
        let words = self.op_at(op).words;
        let moved = match &words[at + 1..] {
            rest if rest.len() > LONG_LIST => &rest[rest.len() - 1..],
            rest => rest,
        };
        for (at, id) in (at..).zip(moved.to_vec()) {
            self.set_use(op, at, id);
        }
        self.pop_use(op);
    }
}

/// The ops that `new` is computed from, and `new` itself, back to the first use after `old`.
fn ops_between(old: OpRef, new: OpRef) -> HashSet<u32> {
    let module = old.module;
    let rank = |op: OpRef| module.rank(op.index);
    let uses = old.result().into_iter().flat_map(|id| module.uses(id));
    let later = uses.map(|it| rank(it.op())).filter(|&it| it > rank(old));
    let first_use = later.min().unwrap_or(u64::MAX);
    let mut found = HashSet::new();
    let mut unvisited = vec![new];
    while let Some(op) = unvisited.pop() {
        if rank(op) >= first_use && found.insert(op.index) {
            // What a phi takes from further on is of an earlier round of its loop.
            let is_earlier = |&it: &OpRef| rank(it) < rank(op);
            op.for_each_use(|id| unvisited.extend(module.def(id.0).filter(is_earlier)));
        }
    }
    found
}
