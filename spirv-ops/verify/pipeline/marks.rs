//! Which types hold a part with some decoration.

use crate::verify::prelude::*;

/// What is true of a type, or of a part of it at any depth.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    pub has_block: bool,
    pub has_member_location: bool,
    pub has_descriptor: bool,
    /// On its own members, whatever is in those.
    pub has_own_offsets: bool,
    /// A decoration of explicit layout. Pointers into classes without layout are followed.
    pub layout: Option<DecorationKind>,
}

struct AllMarks(IdTable<Marks>);

impl Fact for AllMarks {
    fn new(cx: &Context) -> Self {
        let mut all = IdTable::<Marks>::new(cx.module);
        for ty in cx.types().iter() {
            let mut marks = own_marks(cx, ty);
            let element = ty.inner_id().filter(|_| ty.is(Class::ARRAYS));
            for part in ty.member_ids().chain(element) {
                let part = all[part];
                marks.has_block |= part.has_block;
                marks.has_member_location |= part.has_member_location;
                marks.has_descriptor |= part.has_descriptor;
                marks.layout = marks.layout.or(part.layout);
            }
            match (ty.storage_class(), ty.inner_id()) {
                // A variable pointer has a stride wherever it points.
                (Some(class), _)
                    if class == StorageClass::Workgroup || may_have_layout(cx, class) =>
                {
                    marks.layout = None
                }
                (Some(_), Some(pointee)) => marks.layout = marks.layout.or(all[pointee].layout),
                _ => {}
            }
            all[ty.id()] = marks;
        }
        Self(all)
    }
}

fn own_marks(cx: &Context, ty: Ty) -> Marks {
    let is_layout = |kind: &DecorationKind| {
        matches!(
            *kind,
            DecorationKind::Block
                | DecorationKind::BufferBlock
                | DecorationKind::Offset
                | DecorationKind::OffsetIdEXT
                | DecorationKind::ArrayStride
                | DecorationKind::ArrayStrideIdEXT
                | DecorationKind::MatrixStride
                | DecorationKind::RowMajor
                | DecorationKind::ColMajor
        )
    };
    let location = cx
        .decorations()
        .find_on_any_member(ty.id(), DecorationKind::Location);
    let offset = cx
        .decorations()
        .find_on_any_member(ty.id(), DecorationKind::Offset);
    let mut kinds = cx
        .decorations()
        .with_members(ty.id())
        .map(|applied| applied.kind);
    Marks {
        has_block: cx.is_block(ty),
        has_member_location: location.is_some(),
        has_descriptor: fits_in_heap(ty),
        has_own_offsets: offset.is_some(),
        layout: kinds.find(is_layout),
    }
}

pub(super) fn marks(cx: &Context, ty: Type) -> Marks {
    cx.fact::<AllMarks>().0[ty]
}

/// Whether Vulkan lets the types in a storage class have offsets and strides.
pub(super) fn may_have_layout(cx: &Context, class: StorageClass) -> bool {
    match class {
        StorageClass::UniformConstant => false,
        StorageClass::Workgroup => cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
        StorageClass::Function | StorageClass::Private => !cx.is_at_least(1, 5),
        _ => true,
    }
}

/// Whether a descriptor heap can hold the type.
pub(super) fn fits_in_heap(ty: Ty) -> bool {
    ty.is_descriptor() && !ty.is(Class::SAMPLED_IMAGE)
}
