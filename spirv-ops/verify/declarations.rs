//! The ops outside functions.

use super::{Category, Checked, Report, Verifier, ids::Site, require, types::class};
use crate::{
    OpRef,
    spec::{Capability, Role, Trait},
};
use alloc::format;
use hashbrown::HashMap;

impl<'m> Verifier<'m> {
    /// The ops before the first function.
    pub(super) fn declarations(&self, report: &mut Report<'m>) {
        let mut unique = HashMap::new();
        let allows_repeats = self
            .declared
            .has_extension("SPV_VALIDATOR_ignore_type_decl_unique");
        for op in self.module.globals() {
            let Some(info) = op.info() else { continue };
            self.op(op, info, Site::GLOBAL, report);
            if !info.is(Trait::Type) || allows_repeats {
                continue;
            }
            let (words, ty) = (op.words(), self.types.get(op.words()[1]));
            let may_repeat =
                class::POINTER | class::ARRAY | class::RUNTIME_ARRAY | class::STRUCT | class::OTHER;
            if !ty.is(may_repeat)
                && let first = *unique.entry((op.opcode(), &words[2..])).or_insert(words[1])
                && first != words[1]
            {
                report.add(
                    op,
                    Category::Types,
                    format!("this type is already declared as %{first}"),
                );
            }
        }
    }

    pub(super) fn int_type(&self, words: &[u32]) -> Checked {
        require!(words[3] <= 1, "signedness must be 0 or 1");
        require!(
            words[3] == 0 || !self.declared.enables(Capability::Kernel),
            "integers have no signedness in a kernel"
        );
        Ok(())
    }

    pub(super) fn array_type(&self, words: &[u32]) -> Checked {
        let Some(length) = self.integer(words[3]) else {
            return Ok(());
        };
        let ty = self.type_of(words[3]);
        let is_negative = ty.is_signed && length >> (ty.width.clamp(1, 64) - 1) != 0;
        require!(length != 0 && !is_negative, "the length must be at least 1");
        Ok(())
    }

    /// The members that a name or a decoration describes.
    pub(super) fn member_indexes(&self, op: OpRef) -> Checked {
        let (words, mut outcome) = (op.words(), Ok(()));
        op.for_each_id(|at, role| {
            if let (Role::MemberTarget, Some(&member), Ok(())) = (role, words.get(at + 1), &outcome)
            {
                outcome = self.has_member(words[at], member);
            }
        });
        outcome
    }

    fn has_member(&self, id: u32, member: u32) -> Checked {
        let ty = self.types.get(id);
        require!(
            ty.is(class::STRUCT),
            "%{id} has no members: it is {}",
            self.show(ty)
        );
        require!(
            ty.count.is_none_or(|count| member < count),
            "{} has no member {member}",
            self.show(ty)
        );
        Ok(())
    }
}
