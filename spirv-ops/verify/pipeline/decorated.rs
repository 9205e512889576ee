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
    const OPS: Ops = ops![
        Decorate,
        DecorateId,
        DecorateString,
        MemberDecorate,
        MemberDecorateString,
        MemberDecorateIdEXT,
        GroupDecorate,
        GroupMemberDecorate,
    ];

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
            for applied in cx.decorations.of(group).take(MAX_GROUP_SIZE) {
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
        Variable::of(cx.def(self.target)?)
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

/// The kinds of decoration that the module may use. Kinds share bits.
struct UsedKinds(u128);

fn bit(kind: DecorationKind) -> u128 {
    1 << (kind.get() % u128::BITS)
}

impl Fact for UsedKinds {
    fn new(cx: &Context) -> Self {
        let decorations = cx.module.globals().filter_map(Applied::of);
        Self(decorations.fold(0, |kinds, applied| kinds | bit(applied.kind)))
    }
}

/// `false` only if the module has none of these, so that their rules need not run.
pub(super) fn may_use(cx: &Context, kinds: &[DecorationKind]) -> bool {
    let used = cx.fact::<UsedKinds>().0;
    kinds.iter().any(|&kind| used & bit(kind) != 0)
}

/// Whether the type is a struct with `Block` or `BufferBlock`.
pub(super) fn is_block(cx: &Context, ty: Ty) -> bool {
    cx.decorations.has(ty.id(), DecorationKind::Block)
        || cx.decorations.has(ty.id(), DecorationKind::BufferBlock)
}

pub(super) fn has_stride(cx: &Context, array: Type) -> bool {
    cx.decorations.has(array, DecorationKind::ArrayStride)
        || cx.decorations.has(array, DecorationKind::ArrayStrideIdEXT)
}
