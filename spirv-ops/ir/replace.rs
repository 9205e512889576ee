//! Pointing the uses of one id at another.

use super::{Locate, Module, OpRef, Use, check::reads_alike, invalid};
use crate::{
    Error, Id,
    diagnostic::{Cause, Result},
    spec::{Opcode, Section, Trait},
};
use alloc::{collections::BTreeSet, vec, vec::Vec};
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

    pub(crate) fn redirect(&mut self, old: u32, new: u32) {
        self.redirect_if(Id(old), Id(new), |_| true);
    }

    fn redirect_if(&mut self, old: Id, new: Id, mut is_picked: impl FnMut(&Use) -> bool) -> usize {
        // Only a phi may use its own result.
        let is_own = |op: OpRef| op.result() == Some(new) && op.opcode() != Opcode::Phi;
        let picked = self
            .uses(old)
            .filter(|it| old != new && !is_own(it.op()) && is_picked(it));
        let picked: Vec<_> = picked.map(|it| (it.op().index, it.at)).collect();
        let is_variable = self.def(old.0).is_some_and(|op| op.is(Trait::Variable));
        let mut entry_points = BTreeSet::new();
        for &(op, at) in &picked {
            let user = self.op_at(op);
            if is_variable && user.section() == Some(Section::EntryPoint) {
                entry_points.insert(op);
                continue;
            }
            let is_global = user.is_global() && user.opcode() != Opcode::ExtInstWithForwardRefsKHR;
            self.set_use(op, at, new.0);
            if is_global {
                self.hoist_before(new.0, op);
            }
        }
        for op in entry_points {
            self.replace_in_interface(op, old, new);
        }
        picked.len()
    }

    /// An interface lists only global variables, each once.
    fn replace_in_interface(&mut self, op: u32, old: Id, new: Id) {
        let view = self.op_at(op);
        let last_operand = view.info().map_or(0, |info| info.operands.len() - 1);
        let (head, interface) = view.words.split_at(view.operand_start(last_operand, false));
        let definition = self.def(new.0);
        let belongs = definition.is_some_and(|op| op.is(Trait::Variable) && op.is_global());
        let mut new = Some(new.0).filter(|new| belongs && !interface.contains(new));
        let interface: Vec<u32> = interface
            .iter()
            .filter_map(|&id| if id == old.0 { new.take() } else { Some(id) })
            .collect();
        self.rewrite_resized(op, [head, &interface].concat());
    }
}

/// The ops after `old` that `new` is computed from, and `new` itself, if there are any.
fn ops_between(old: OpRef, new: OpRef) -> HashSet<u32> {
    let module = old.module;
    let mut found = HashSet::new();
    if !may_wrap(old, new) {
        return found;
    }
    let mut needed = HashSet::new();
    needed.extend(new.result());
    let mut index = new.index;
    while index != old.index {
        let op = module.op_at(index);
        if op.result().is_some_and(|id| needed.contains(&id)) {
            found.insert(index);
            op.for_each_use(|id| _ = needed.insert(id));
        }
        index = module.before(index);
    }
    found
}

/// True only if `new` comes after `old`, and false only if it does not or does not depend on it.
///
/// Either fact can be far to seek, so the search through operands and two walks along the module
/// go in step, and the cost is that of the shortest.
fn may_wrap(old: OpRef, new: OpRef) -> bool {
    let module = old.module;
    let mut unvisited = vec![new];
    let mut seen = HashSet::new();
    let mut depends = false;
    let mut ahead = new.index;
    let mut behind = new.index;
    loop {
        if !depends {
            let Some(op) = unvisited.pop() else {
                return false;
            };
            depends = op.index == old.index;
            op.for_each_use(|id| unvisited.extend(module.def(id.0).filter(|_| seen.insert(id))));
        }
        if ahead == old.index || behind == 0 {
            return false;
        }
        behind = module.before(behind);
        if behind == old.index {
            return true;
        }
        if ahead != 0 {
            ahead = module.after(ahead);
        }
    }
}
