//! Decorations as subjects, with the targets that groups pass them to.

use crate::verify::prelude::*;
use core::ops::Deref;

/// How many decorations of a group are held against each of its targets. It keeps the work linear,
/// and only a group that repeats itself has more.
const MAX_GROUP_SIZE: usize = 64;

/// A decoration on something other than a group.
#[derive(Clone, Copy)]
pub(super) struct Decorated<'c>(Applied<'c>);

impl<'c> Subject<'c> for Decorated<'c> {
    const OPS: Ops = Ops::Where(|info| {
        let is_target =
            |it: &OperandInfo| matches!(it.kind, OperandKind::Id(role) if role.is_target());
        info.section == Section::Annotation && info.operands.iter().any(is_target)
    });

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        let mut visit_target = |applied: Applied<'c>| {
            if cx.opcode_of(applied.target) != Some(Opcode::DecorationGroup) {
                visit(Self(applied));
            }
        };
        if let Some(applied) = Applied::of(op) {
            return visit_target(applied);
        }
        let mut pass_on = |group: Id, target: Id, member: Option<u32>| {
            for applied in cx.decorations().of(group).take(MAX_GROUP_SIZE) {
                visit_target(Applied {
                    target,
                    member,
                    ..applied
                });
            }
        };
        if let Some(group) = op.cast::<op::GroupDecorate>() {
            for target in group.targets() {
                pass_on(group.decoration_group(), target, None);
            }
        } else if let Some(group) = op.cast::<op::GroupMemberDecorate>() {
            for (structure, member) in group.targets() {
                pass_on(group.decoration_group(), structure.id(), Some(member));
            }
        }
    }
}

impl<'c> Deref for Decorated<'c> {
    type Target = Applied<'c>;

    fn deref(&self) -> &Applied<'c> {
        &self.0
    }
}

impl Decorated<'_> {
    pub fn is_from_group(&self) -> bool {
        Applied::of(self.op).is_some_and(|written| written.target != self.target)
    }

    /// The variable that it decorates.
    pub fn variable<'m>(&self, cx: &Context<'m>) -> Option<Variable<'m>> {
        cx.variable(self.target)
    }

    /// The type of the member, of what the pointer points at, or of the value that it decorates.
    pub fn data_type<'m>(&self, cx: &Context<'m>) -> Option<Ty<'m>> {
        let ty = cx.type_of(self.target);
        match (self.member, self.variable(cx)) {
            (Some(member), _) => ty.member(member),
            (None, Some(variable)) => Some(cx.ty(variable.data_type?)),
            (None, None) => ty.pointee().or(Some(ty)),
        }
    }
}

pub(super) fn has_stride(cx: &Context, array: Type) -> bool {
    cx.decorations().has(array, DecorationKind::ArrayStride)
        || cx
            .decorations()
            .has(array, DecorationKind::ArrayStrideIdEXT)
}
