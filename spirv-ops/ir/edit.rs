//! Changing the operands of ops. An edit that fails changes nothing.

use super::{Field, Locate, Module, OpRef, check::reads_alike, invalid};
use crate::{
    Type,
    diagnostic::{Error, Result},
    op,
    spec::{
        OpInfo,
        walk::Context,
        words::{Encode, Words},
    },
};
use alloc::vec::Vec;
use core::borrow::Borrow;
use hashbrown::HashSet;

impl Module {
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
        let start = start_of(index);
        let end = start_of(index + 1);
        let mut out = Words::of(&[&&op.words[..start]]);
        out.case_type = op
            .words
            .get(1)
            .and_then(|&id| self.number_type(self.type_id_of(id)?));
        // An optional operand is left out before this one if that would start where the op ends,
        // too.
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
    /// For a function or a parameter, the function's type follows, and so do the result types of its
    /// calls. The arguments and the returned values are yours to change.
    ///
    /// # Errors
    ///
    /// If the op has no typed result, or holds or selects a literal of another width.
    pub fn set_result_type(&mut self, what: impl Locate, ty: Type) -> Result<(), Error> {
        let op = self.op(what)?;
        op.check_result_type(ty)?;
        let words = Words::of(&[&op.opcode(), &ty, &op.result(), &op.operand_words()]);
        let op = op.index;
        self.transaction(|module| {
            module.change(op, words)?;
            module.follow_result_type(op)
        })
    }

    /// Gives an entry point another name. Its function's debug name stays.
    ///
    /// # Errors
    ///
    /// If it is no entry point, the name holds a NUL, or another entry point of its model has the
    /// name.
    pub fn rename_entry_point(&mut self, entry_point: super::Op, name: &str) -> Result<(), Error> {
        let own = self.op(entry_point)?;
        let model = own.cast::<op::EntryPoint>().map(|it| it.execution_model());
        let clashes = |other: op::EntryPoint| {
            other.index != own.index
                && model == Some(other.execution_model())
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
        let signature = |op: OpRef| {
            let ty = self.def(op.cast::<op::Function>()?.function_type().0)?;
            Some(ty.words)
        };
        let signatures = signature(old).zip(signature(old.with_words(&words)));
        let changes_parameters = signatures.is_some_and(|(old, new)| !reads_alike(old, new));
        if changes_parameters || !reads_alike(old.words, &words) && old.is_used() {
            return Err(old.error(invalid("other ops are laid out by what this would change")));
        }
        let old_words = old.words.to_vec();
        self.check_instruction(&words, |_| false)?;
        self.rewrite(op, &words);
        if self.op_at(op).is_global() {
            let kept: HashSet<u32> = old_words.into_iter().skip(1).collect();
            let mut added = Vec::new();
            self.op_at(op)
                .for_each_id(|at, _| added.extend(Some(words[at]).filter(|id| !kept.contains(id))));
            added.into_iter().for_each(|id| self.hoist_before(id, op));
        }
        Ok(())
    }

    /// Rewrites an op with words that fit an instruction, and whose length is not yet in the first.
    pub(super) fn rewrite_resized(&mut self, op: u32, mut words: Vec<u32>) {
        words[0] = (words.len() as u32) << 16 | words[0] & 0xffff;
        self.rewrite(op, &words);
    }
}

fn is_optional(operand: &crate::spec::OperandInfo) -> bool {
    operand.count == crate::spec::Count::Optional
}
