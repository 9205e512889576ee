//! What an edit must hold to, so that the module still serializes to something that deserializes.

use super::{Module, OpRef};
use crate::{
    Type,
    diagnostic::{Cause, Error, Result},
    op,
    spec::{Opcode, OperandKind, Role, Section, Trait, number::NumberType, walk::Walker},
};
use alloc::string::ToString;
use core::{fmt::Display, iter::successors};

/// The cause for an edit or a build step that cannot be done.
pub(crate) fn invalid(reason: impl Display) -> Cause {
    Cause::InvalidEdit {
        reason: reason.to_string(),
    }
}

impl Module {
    /// Checks an instruction's operands before it is stored. `is_promised` tells the ids that will
    /// be defined later.
    pub(crate) fn check_instruction(
        &mut self,
        words: &[u32],
        is_promised: impl Fn(u32) -> bool,
    ) -> Result<()> {
        let error = |cause| Error::from(cause).in_op(Opcode::of(words[0]).name());
        self.reserve(words.len())?;
        let mut walker = Walker::new(words, self);
        let mut is_opaque = false;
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

    /// Checks an instruction's operands, where any id may still be defined later.
    pub(super) fn check_form(&mut self, words: &[u32]) -> Result<()> {
        if Opcode::of(words[0]).info().is_none() {
            self.has_opaque = true;
            return self.reserve(words.len());
        }
        self.check_instruction(words, |_| true)
    }

    pub(crate) fn check_role(&self, id: u32, role: Role) -> Result<(), Cause> {
        if self.def(id).is_none() {
            // Only an unknown op can define an id without the table knowing, and then it holds the
            // id.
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
    pub(super) fn skip_locations_back(&self, mut op: u32) -> u32 {
        while op != 0 && self.op_at(op).is(Trait::Location) {
            op = self.before(op);
        }
        op
    }

    /// Whether an op put after this one would be in a block, and before its terminator.
    pub(crate) fn is_in_open_block(&self, anchor: u32) -> bool {
        if self.label_after(anchor).is_none() {
            return false;
        }
        // Erasing leaves runs of locations behind, which are not to be walked at every edit.
        let last = match self.op_at(anchor) {
            op if op.is_bystander() => self.last_exit(anchor),
            op => Some(op),
        };
        !last.is_some_and(|op| op.is_terminator())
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
    /// Checks what [`Module::check_form`] left open: the ids that the op uses, and its place.
    pub(super) fn check_complete(&self) -> Result<()> {
        let mut checked = Ok(());
        self.for_each_id(|at, role| {
            if checked.is_ok() {
                checked = self.module.check_role(self.words[at], role);
            }
        });
        checked
            .and_then(|()| self.check_literals())
            .and_then(|()| self.check_place())
            .map_err(|cause| self.error(cause))
    }

    /// Literals are as wide as a type says, and a copy may have been given another type.
    fn check_literals(&self) -> Result<(), Cause> {
        if !matches!(
            self.opcode(),
            Opcode::Constant | Opcode::SpecConstant | Opcode::Switch
        ) {
            return Ok(());
        }
        let mut walker = self.slots();
        walker.by_ref().count();
        walker.problem.map_or(Ok(()), Err)
    }

    fn check_place(&self) -> Result<(), Cause> {
        let module = self.module;
        let previous = module.before(self.index);
        let function = module.function_after(previous);
        let is_frame = |op: &OpRef| matches!(op.opcode(), Opcode::Function | Opcode::FunctionEnd);
        let following = || module.ops_from(module.after(self.index));
        let fits = match self.opcode() {
            _ if self.info().is_none() || self.is(Trait::Location) => true,
            _ if function.is_none() => self.fits_outside_functions(),
            Opcode::Function => false,
            Opcode::FunctionParameter => {
                if following()
                    .next()
                    .is_none_or(|op| op.opcode() != self.opcode())
                {
                    function.map_or(Ok(()), |it| it.check_signature())?;
                }
                module.label_after(previous).is_none()
            }
            Opcode::FunctionEnd => following()
                .find(is_frame)
                .is_none_or(|op| op.opcode() == Opcode::Function),
            Opcode::Label => following()
                .find(|op| !op.is_bystander())
                .is_some_and(|op| op.opcode() != Opcode::FunctionParameter),
            _ if self.is_bystander() => true,
            _ if self.section() != Some(Section::Function) && !self.is(Trait::Local) => false,
            _ => {
                module.is_in_open_block(previous)
                    && (!self.is_terminator() || module.is_block_end(self.index))
            }
        };
        if !fits {
            return Err(invalid("the op cannot stand at that place"));
        }
        if let Some(function) = self.cast::<op::Function>() {
            if module.op_at(self.last_inside()).opcode() != Opcode::FunctionEnd {
                let function = function.result().0;
                return Err(Cause::MissingFunctionEnd { function });
            }
            self.check_signature()?;
        }
        Ok(())
    }

    fn fits_outside_functions(&self) -> bool {
        let is_placed = |op: &OpRef| !op.is(Trait::Location);
        let before = successors(self.previous(), OpRef::previous).find(is_placed);
        let after = successors(self.next(), OpRef::next).find(is_placed);
        let section = |op: Option<OpRef>| op.and_then(|op| op.section());
        let is_in_graph = || {
            let mut earlier = successors(before, OpRef::previous);
            let frame =
                earlier.find(|op| op.section() >= Some(Section::Function) && !op.is_value());
            section(frame) == Some(Section::Graph) || section(before) == Some(Section::Graph)
        };
        match self.opcode() {
            // What follows is its own body.
            Opcode::Function => section(before) <= Some(Section::Function),
            _ => self.fits_between(section(before), section(after)) || is_in_graph(),
        }
    }

    fn is_value(&self) -> bool {
        self.result_type().is_some() && self.section() != Some(Section::Graph)
    }

    /// Checks that an `OpFunction` has as many parameters as its type.
    fn check_signature(&self) -> Result<(), Cause> {
        let Some(function) = self.result().and_then(|id| self.module.function(id)) else {
            return Ok(());
        };
        let ty = function.op().function_type();
        let Some(ty) = self
            .module
            .def(ty.0)
            .and_then(OpRef::cast::<op::TypeFunction>)
        else {
            let expected = "a function type";
            return Err(Cause::WrongId { id: ty.0, expected });
        };
        let wanted = ty.parameters().count();
        match wanted.checked_sub(function.parameters().count()) {
            Some(0) => Ok(()),
            Some(missing) => Err(Cause::MissingParameter { missing }),
            None => Err(Cause::ExtraParameter),
        }
    }

    /// Checks that the ops which use the result would be read the same way with another type.
    pub(super) fn check_result_type(&self, new: Type) -> Result<()> {
        let module = self.module;
        let (Some(old), Some(result)) = (self.result_type(), self.result()) else {
            return Err(self.error(invalid("the op has no result type")));
        };
        let is_alike = module.def(old.0).is_none_or(|old| {
            let new = module.def(new.0);
            new.is_some_and(|new| reads_alike(old.words, new.words))
        });
        if !is_alike
            && module
                .uses(result)
                .any(|it| it.op().opcode() == Opcode::Switch)
        {
            return Err(self.error(invalid("a switch has cases as wide as the old type")));
        }
        Ok(())
    }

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
