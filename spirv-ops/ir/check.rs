//! What an edit must hold to, so that the module still serializes to something that deserializes.

use super::{Module, OpRef};
use crate::{
    diagnostic::{Cause, Error, Result},
    spec::{Opcode, OperandKind, Role, Trait, number::NumberType, walk::Walker},
};
use alloc::string::ToString;
use core::fmt::Display;

/// The cause for an edit or a build step that cannot be done.
pub(crate) fn invalid(reason: impl Display) -> Cause {
    Cause::InvalidEdit {
        reason: reason.to_string(),
    }
}

impl Module {
    /// Checks an instruction's operands before it is stored. `is_promised` tells the ids that will be defined later.
    pub(crate) fn check_instruction(
        &mut self,
        words: &[u32],
        is_promised: impl Fn(u32) -> bool,
    ) -> Result<()> {
        let error = |cause| Error::from(cause).in_op(Opcode::of(words[0]).name());
        self.reserve(words.len())?;
        let (mut walker, mut is_opaque) = (Walker::new(words, self), false);
        for slot in walker.by_ref() {
            is_opaque |= slot.kind == OperandKind::Opaque;
            let role = match slot.kind {
                OperandKind::ResultType => Role::Type,
                OperandKind::Id(role) => role,
                _ => continue,
            };
            if !is_promised(words[slot.at]) {
                self.check_role(words[slot.at], role).map_err(error)?;
            }
        }
        match walker.problem {
            None | Some(Cause::UnknownEnumerant { .. } | Cause::UnknownMaskBits { .. }) => {}
            Some(cause) => return Err(error(cause)),
        }
        self.has_opaque |= is_opaque;
        Ok(())
    }

    pub(crate) fn check_role(&self, id: u32, role: Role) -> Result<(), Cause> {
        if self.def(id).is_none() {
            // Only an unknown op can define an id without the table knowing, and then it holds the id.
            let is_held =
                self.has_opaque && self.uses(crate::Id(id)).any(|it| it.op().info().is_none());
            return if is_held {
                Ok(())
            } else {
                Err(Cause::UndefinedId {
                    id,
                    role: role.noun(),
                })
            };
        }
        let expected = match role {
            Role::Type | Role::MemberTarget => "a type",
            Role::Block => "a block",
            Role::Function => "a function",
            _ => "a value",
        };
        if self.fits_role(id, role) {
            Ok(())
        } else {
            Err(Cause::WrongId { id, expected })
        }
    }

    /// The last op up to this one that is not a location; 0 if there is none.
    pub(crate) fn skip_locations_back(&self, mut op: u32) -> u32 {
        while op != 0 && self.op_at(op).is(Trait::Location) {
            op = self.before(op);
        }
        op
    }

    /// Whether an op put after this one would be in a block, and before its terminator.
    pub(crate) fn is_in_open_block(&self, anchor: u32) -> bool {
        let mut back = core::iter::successors(self.ops_from(anchor).next(), OpRef::previous);
        self.parents_after(anchor).block != 0
            && back
                .find(|op| !op.is_bystander())
                .is_some_and(|op| !op.is_terminator())
    }

    /// Whether the block ends after this op, but for locations and the like.
    pub(crate) fn is_block_end(&self, anchor: u32) -> bool {
        let next = self
            .ops_from(self.after(anchor))
            .find(|op| !op.is_bystander());
        next.is_none_or(|op| matches!(op.opcode(), Opcode::Label | Opcode::FunctionEnd))
    }
}

impl OpRef<'_> {
    /// Whether it may stand between blocks.
    pub(crate) fn is_bystander(&self) -> bool {
        self.is(Trait::Location) || self.import().is_some_and(|import| import.is_advisory())
    }
}

/// Whether the ops that use what `old` defines would be read the same way if `new` defined it.
pub(super) fn reads_alike(old: &[u32], new: &[u32]) -> bool {
    let number =
        |words| NumberType::declared_by(words).map(|it| (it.words(), core::mem::discriminant(&it)));
    match Opcode::of(old[0]) {
        Opcode::TypeFunction => old[0] == new[0],
        Opcode::ExtInstImport => old[0] == new[0] && old[2..] == new[2..],
        _ => number(old).is_none() || number(old) == number(new),
    }
}
