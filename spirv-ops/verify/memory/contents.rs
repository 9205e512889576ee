//! What a type contains, beyond what [`Holds`] tells.

use crate::verify::prelude::*;

/// A summary of one type with all its parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    pub has_block: bool,
    /// A bool outside any struct of built-ins.
    pub has_user_bool: bool,
    /// A logical pointer of a storage class that has no variable pointers.
    pub fixed_pointer: Option<StorageClass>,
    pub has_long_vector: bool,
    pub has_specialized_vector: bool,
    /// In bytes.
    pub largest_scalar: u32,
}

struct AllContents(IdTable<Contents>);

impl Fact for AllContents {
    fn new(cx: &Context) -> Self {
        let mut table = IdTable::<Contents>::new(cx.module);
        for ty in cx.types().iter() {
            let inner = ty.inner_id().filter(|_| ty.is(Class::COMPOSITE));
            let parts = ty.member_ids().chain(inner).map(|part| table[part]);
            let mut contents = parts.fold(Contents::own(cx, ty), Contents::with);
            if contents.has_user_bool && ty.is_struct() {
                let mut decorations = cx.decorations().with_members(ty.id());
                contents.has_user_bool = decorations.all(|it| it.kind != DecorationKind::BuiltIn);
            }
            table[ty.id()] = contents;
        }
        Self(table)
    }
}

impl Contents {
    pub fn of(cx: &Context, ty: Ty) -> Self {
        cx.fact::<AllContents>().0[ty.id()]
    }

    fn own(cx: &Context, ty: Ty) -> Self {
        use StorageClass as C;
        let width = if ty.is_pointer() {
            cx.pointer_width()
        } else {
            ty.width()
        };
        let can_vary = |class| {
            matches!(
                class,
                C::StorageBuffer | C::Workgroup | C::PhysicalStorageBuffer
            )
        };
        Self {
            has_block: cx.is_block(ty),
            has_user_bool: ty.is_bool(),
            fixed_pointer: ty.storage_class().filter(|&class| !can_vary(class)),
            has_long_vector: ty.is_vector() && ty.count().is_some_and(|count| count > 4),
            has_specialized_vector: ty.is_vector() && ty.count().is_none(),
            largest_scalar: width.unwrap_or(0) / 8,
        }
    }

    fn with(self, part: Self) -> Self {
        Self {
            has_block: self.has_block || part.has_block,
            has_user_bool: self.has_user_bool || part.has_user_bool,
            fixed_pointer: self.fixed_pointer.or(part.fixed_pointer),
            has_long_vector: self.has_long_vector || part.has_long_vector,
            has_specialized_vector: self.has_specialized_vector || part.has_specialized_vector,
            largest_scalar: self.largest_scalar.max(part.largest_scalar),
        }
    }
}
