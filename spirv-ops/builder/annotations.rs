//! Names and decorations, which replace each other as in `Module::decorate`.

use super::Builder;
use crate::{
    Type,
    diagnostic::Result,
    ir::invalid,
    spec::{OpInfo, OperandKind, Role, Section},
};

impl Builder {
    /// Stores the instruction if it is a name or a decoration of one target, and tells whether it is.
    pub(super) fn annotate(&mut self, info: &OpInfo, words: &[u32]) -> Result<bool> {
        let member = match info.operands().first().map(|operand| operand.kind()) {
            Some(OperandKind::Id(Role::Target)) => None,
            Some(OperandKind::Id(Role::MemberTarget)) => Some(words[2]),
            _ => return Ok(false),
        };
        if info.section == Section::Annotation {
            self.refuse_shared(Type(words[1]))?;
        }
        let overwritten = self
            .module
            .annotate((words[1], member), info.section, words);
        self.overwritten.extend(overwritten);
        Ok(true)
    }

    /// A decoration on a type that several callers hold would reach them all.
    fn refuse_shared(&self, ty: Type) -> Result<()> {
        if self.shared.contains(&ty) {
            let advice = "`layout_array` and its like make a type of its own";
            return Err(
                invalid(format_args!("{ty} was given out more than once; {advice}")).into(),
            );
        }
        Ok(())
    }
}
