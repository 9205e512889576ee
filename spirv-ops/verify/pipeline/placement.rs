//! The parts of a buffer: whether each has its decorations, and lies where the options' rules ask.

use super::decorated::has_stride;
use crate::{
    analysis::{
        DeclaredMember, LayoutRules,
        layout::{BlockRules, Placed, Placements},
    },
    verify::prelude::*,
};

pub(super) const RUNTIME_ARRAY_IS_LAST: &str = "VUID-StandaloneSpirv-OpTypeRuntimeArray-04680";

/// The decoration of layout that a member lacks. A missing stride is the array's to report.
pub(super) fn missing_decoration(
    cx: &Context,
    structure: Ty,
    member: &DeclaredMember,
) -> Option<&'static str> {
    let by_id = || {
        cx.decorations()
            .member_has(structure.id(), member.index, DecorationKind::OffsetIdEXT)
    };
    // Some compilers write -1 for an offset that they did not work out.
    if !member
        .offset
        .map_or_else(by_id, |offset| offset != u32::MAX)
    {
        return Some("an Offset");
    }
    let is_matrix = cx.types().under_arrays(member.ty).is_matrix();
    match (member.matrix.stride, member.matrix.order) {
        (None, _) if is_matrix => Some("a MatrixStride"),
        (_, None) if is_matrix => Some("RowMajor or ColMajor"),
        _ => None,
    }
}

/// The rules that the options choose for a block.
fn rules_for(cx: &Context, class: StorageClass, ty: Ty) -> BlockRules {
    let options = &cx.options;
    let is_scalar = match class {
        StorageClass::Workgroup => options.workgroup_scalar_block_layout,
        _ => options.scalar_block_layout,
    };
    let is_extended = class == StorageClass::Uniform
        && !cx.decorations().has(ty.id(), DecorationKind::BufferBlock)
        && !options.uniform_buffer_standard_layout;
    let alignment = match (is_scalar, is_extended) {
        (true, _) => LayoutRules::Scalar,
        (false, true) => LayoutRules::Std140,
        (false, false) => LayoutRules::Std430,
    };
    let is_relaxed_in_core = cx.is_vulkan() && cx.environment().client_version() > Some((1, 0));
    BlockRules::new(alignment, options.relax_block_layout || is_relaxed_in_core)
}

impl Fact for Placements {
    fn new(_: &Context) -> Self {
        Self::default()
    }
}

pub(super) fn for_each_part<'m>(
    cx: &Context<'m>,
    root: Ty<'m>,
    class: StorageClass,
    visit: &mut dyn FnMut(Placed<'m>),
) {
    if root.is(Class::STRUCT | Class::ARRAYS) {
        let rules = rules_for(cx, class, root);
        cx.fact::<Placements>()
            .walk(cx, cx.layouts(), root, rules, visit);
    }
}

pub(super) fn check_part(cx: &Context, part: &Placed) -> Outcome {
    let ty = part.ty.id();
    if part.ty.is_any_array() && cx.layouts().array_stride(ty).is_none() && !has_stride(cx, ty) {
        let finding = finding!("{ty} is in a buffer, so it needs an ArrayStride");
        return Err(finding.at_type(part.owner, part.member));
    }
    let members = cx.layouts().members(ty);
    let last = members.iter().max_by_key(|it| it.offset).map(|it| it.index);
    for member in members {
        let may_be_unsized = member.offset.is_none() || Some(member.index) == last;
        let finding = match missing_decoration(cx, part.owner, member) {
            Some(missing) => finding!("it is in a buffer, so it needs {missing}"),
            None if may_be_unsized || !cx.ty(member.ty).is_runtime_array() => continue,
            None => finding!("it is a runtime array, but others lie behind it")
                .vuid(RUNTIME_ARRAY_IS_LAST),
        };
        return Err(finding.at_type(part.owner, Some(member.index)));
    }
    let placed = part.check(cx, cx.layouts());
    placed.map_err(|it| finding!("{}", it.message).at_type(part.owner, it.member))
}
