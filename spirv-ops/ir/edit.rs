//! Erasing ops and changing their operands. An edit that fails changes nothing.

use super::{Field, Locate, Module, OpRef, check::reads_alike, invalid};
use crate::{
    Id, Type,
    diagnostic::{Cause, Error, Result},
    op,
    spec::{
        OpInfo, Opcode, Section, Trait,
        walk::Context,
        words::{Encode, Words},
    },
};
use alloc::{collections::BTreeSet, vec::Vec};
use core::borrow::Borrow;
use hashbrown::HashSet;

impl Module {
    /// Erases an op with its names and decorations. A label takes its block along, and a function its body.
    ///
    /// # Errors
    ///
    /// While something that stays uses what it defines.
    pub fn erase(&mut self, what: impl Locate) -> Result<(), Error> {
        let unit = self.op(what)?.unit()?;
        let inside: HashSet<u32> = unit.iter().copied().collect();
        let mut defined = Vec::new();
        for op in unit.iter().map(|&op| self.op_at(op)) {
            defined.extend(op.result().map(Id::get));
            if op.info().is_none() {
                defined.extend(
                    op.words[1..]
                        .iter()
                        .filter(|&&word| self.def(word).is_none()),
                );
            }
        }
        for &id in &defined {
            // That two unknown ops hold a word that nothing defines does not make it an id.
            let counts = |op: &OpRef| {
                !inside.contains(&op.index) && (op.info().is_some() || self.def(id).is_some())
            };
            if let Some(user) = self.uses(Id(id)).map(|it| it.op()).find(counts) {
                return Err(self.op_at(unit[0]).error(still_used(id, user)));
            }
        }
        defined.into_iter().for_each(|id| self.drop_notes(id));
        // Last first, so that no op is left for a moment in the block or the function before.
        unit.into_iter().rev().for_each(|op| self.remove(op));
        Ok(())
    }

    /// Sets one operand: `module.set_operand(load, op::Load::POINTER, other)`.
    ///
    /// Outside functions, a definition that the op now needs is moved ahead of it.
    ///
    /// # Errors
    ///
    /// If the op has no such operand, or the result would be malformed.
    pub fn set_operand<T: Encode + ?Sized>(
        &mut self,
        what: impl Locate,
        field: Field<T>,
        value: impl Borrow<T>,
    ) -> Result<(), Error> {
        self.set_field(
            self.op(what)?.index,
            field.key,
            field.index,
            &value.borrow(),
        )
    }

    fn set_field(&mut self, op: u32, key: u32, index: usize, value: &dyn Encode) -> Result<()> {
        let op = self.op_at(op);
        if !op.has_key(key) {
            let owner = OpInfo::keyed(key).map_or("another op", OpInfo::name);
            return Err(op.error(invalid(format_args!("the operand is one of {owner}"))));
        }
        let start_of = |index| op.operand_start(index, key >> 16 != 0);
        let (start, end) = (start_of(index), start_of(index + 1));
        let mut out = Words::of(&[&&op.words[..start]]);
        out.case_type = op
            .words
            .get(1)
            .and_then(|&id| self.number_type(self.type_id_of(id)?));
        // An optional operand is left out before this one if that would start where the op ends, too.
        let is_optional = |index| {
            OpInfo::keyed(key).is_some_and(|op| op.operands.get(index).is_some_and(is_optional))
        };
        out.has_gap = index
            .checked_sub(1)
            .is_some_and(|it| is_optional(it) && start_of(it) == op.words.len());
        value.encode(&mut out);
        op.words[end..].encode(&mut out);
        self.change(op.index, out)
    }

    /// Sets the type of an op's result.
    ///
    /// # Errors
    ///
    /// If the op has no typed result, or holds or selects a literal of another width.
    pub fn set_result_type(&mut self, what: impl Locate, ty: Type) -> Result<(), Error> {
        let op = self.op(what)?;
        op.check_result_type(ty)?;
        let words = Words::of(&[&op.opcode(), &ty, &op.result(), &op.operand_words()]);
        self.change(op.index, words)
    }

    /// Gives an entry point another name. Its function's debug name stays.
    ///
    /// # Errors
    ///
    /// If it is no entry point, the name holds a NUL, or another entry point of its model has the name.
    pub fn rename_entry_point(&mut self, entry_point: super::Op, name: &str) -> Result<(), Error> {
        let own = self.op(entry_point)?;
        let clashes = |other: op::EntryPoint| {
            other.index != own.index
                && own.words.get(1) == Some(&other.words[1])
                && other.name() == name
        };
        if self.entry_points().any(clashes) {
            return Err(own.error(invalid(format_args!(
                "another entry point is named {name:?}"
            ))));
        }
        self.set_operand(entry_point, op::EntryPoint::NAME, name)
    }

    /// Checks an op's new words, and stores them.
    fn change(&mut self, op: u32, words: Words) -> Result<()> {
        let old = self.op_at(op);
        let words = words.into_instruction().map_err(|cause| old.error(cause))?;
        let is_used = || {
            old.result()
                .is_some_and(|id| self.uses(id).next().is_some())
        };
        let same_type = |at: usize| self.def(old.words[at]).zip(self.def(words[at]));
        let changes_parameters = old.opcode() == Opcode::Function
            && same_type(4).is_some_and(|(a, b)| !reads_alike(a.words, b.words));
        if changes_parameters || !reads_alike(old.words, &words) && is_used() {
            return Err(old.error(invalid("other ops are laid out by what this would change")));
        }
        let old_words = old.words.to_vec();
        self.check_instruction(&words, |_| false)?;
        self.rewrite(op, &words);
        if self.op_at(op).is_global() {
            let (kept, mut added): (HashSet<_>, Vec<_>) =
                (old_words.into_iter().skip(1).collect(), Vec::new());
            self.op_at(op)
                .for_each_id(|at, _| added.extend(Some(words[at]).filter(|id| !kept.contains(id))));
            added
                .into_iter()
                .for_each(|id| _ = self.hoist_before(id, op));
        }
        Ok(())
    }

    /// Makes every use of `old` a use of `new`, but for those in `new`'s own op. Names and decorations stay on `old`.
    ///
    /// Outside functions, `new` is moved ahead of the ops that now need it.
    ///
    /// # Errors
    ///
    /// If the two differ in kind or in type, or an opaque word may be a use.
    pub fn replace_all_uses<H: Locate + Into<Id>>(&mut self, old: H, new: H) -> Result<(), Error> {
        self.check_replacement(self.op(old)?, self.op(new)?)?;
        self.redirect(old.into().0, new.into().0);
        Ok(())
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
        match self
            .uses(id)
            .find(|it| self.has_opaque && it.operand_name() == "opaque")
        {
            Some(opaque) => Err(opaque.op().error(Cause::Opaque {
                action: "replacing an id",
            })),
            None => Ok(()),
        }
    }

    pub(crate) fn redirect(&mut self, old: u32, new: u32) {
        let own = self
            .def(new)
            .filter(|op| op.opcode() != Opcode::Phi)
            .map(|op| op.index);
        let uses = self.uses(Id(old)).map(|it| (it.op().index, it.at));
        let uses: Vec<_> = uses
            .filter(|&(op, _)| old != new && Some(op) != own)
            .collect();
        let is_global_variable = self
            .def(new)
            .is_some_and(|op| op.is(Trait::Variable) && op.is_global());
        let mut entry_points = BTreeSet::new();
        for (op, at) in uses {
            let user = self.op_at(op);
            if user.section() == Some(Section::EntryPoint)
                && self.def(old).is_some_and(|op| op.is(Trait::Variable))
            {
                entry_points.insert(op);
                continue;
            }
            let is_global = user.is_global() && user.opcode() != Opcode::ExtInstWithForwardRefsKHR;
            self.set_use(op, at, new);
            if is_global {
                self.hoist_before(new, op);
            }
        }
        for op in entry_points {
            self.replace_in_interface(op, old, is_global_variable.then_some(new));
        }
    }

    /// An interface lists only global variables, each once.
    fn replace_in_interface(&mut self, op: u32, old: u32, new: Option<u32>) {
        let view = self.op_at(op);
        let (head, interface) = view
            .words
            .split_at(view.operand_start(view.info().map_or(0, |it| it.operands.len() - 1), false));
        let mut new = new.filter(|new| !interface.contains(new));
        let interface: Vec<u32> = interface
            .iter()
            .filter_map(|&id| if id == old { new.take() } else { Some(id) })
            .collect();
        self.shrink(op, [head, &interface].concat());
    }

    /// Rewrites an op with words that are no more than it has, and whose length is not yet in the first.
    pub(super) fn shrink(&mut self, op: u32, mut words: Vec<u32>) {
        words[0] = (words.len() as u32) << 16 | words[0] & 0xffff;
        self.rewrite(op, &words);
    }
}

fn is_optional(operand: &crate::spec::OperandInfo) -> bool {
    operand.count == crate::spec::Count::Optional
}

pub(super) fn still_used(id: u32, user: OpRef) -> Cause {
    Cause::StillUsed {
        id,
        user: user.opcode().name().unwrap_or("an unknown op, or may be"),
    }
}
