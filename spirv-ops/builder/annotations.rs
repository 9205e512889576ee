//! A second name or decoration of one kind replaces the first.

use super::{Builder, methods::REPEATING_DECORATIONS};
use crate::{
    Id, Op, OpRef, Type,
    diagnostic::Result,
    ir::invalid,
    spec::{DecorationKind, OpInfo, OperandKind, Role, Section, words::Decode},
};
use alloc::vec::Vec;

impl Builder {
    /// Writes a name or a decoration over the one that it replaces. Tells whether there was one.
    pub(super) fn replace_annotation(
        &mut self,
        info: &OpInfo,
        instruction: &[u32],
    ) -> Result<bool> {
        let is_of_member = match info.operands().first().map(|operand| operand.kind()) {
            Some(OperandKind::Id(Role::Target)) => false,
            Some(OperandKind::Id(Role::MemberTarget)) => true,
            _ => return Ok(false),
        };
        let mut operands = &instruction[1..];
        let target = Id::decode(&mut operands);
        let member = is_of_member.then(|| u32::decode(&mut operands));
        let kind = (info.section == Section::Annotation).then(|| u32::decode(&mut operands));
        if let Some(kind) = kind {
            self.refuse_shared(Type(target.0))?;
            let is_known = DecorationKind::new(kind).info().is_some();
            if !is_known || REPEATING_DECORATIONS.contains(&kind) {
                return Ok(false);
            }
        }

        let is_replaced = |op: &OpRef| {
            let own_kind = op.payload(is_of_member).first().copied();
            op.applied_group().is_none() && (kind.is_none() || own_kind == kind)
        };
        let annotations = self.module.annotations(target.0, member, info.section);
        let replaced: Vec<Op> = annotations
            .filter(is_replaced)
            .map(|op| op.handle())
            .collect();
        if let Some((&first, others)) = replaced.split_first() {
            self.overwrite(first, instruction);
            others.iter().for_each(|op| self.module.remove(op.0));
            return Ok(true);
        }
        // One of the kind may still come through a group.
        match (kind.map(DecorationKind::new), member) {
            (Some(kind), None) => self.module.remove_decoration(target, kind),
            (Some(kind), Some(member)) => {
                self.module
                    .remove_member_decoration(Type(target.0), member, kind)
            }
            (None, _) => false,
        };
        Ok(false)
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
