//! The names that op definitions give to the parts of a type, as in `pointer.pointee`.

use super::Ty;
use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Whole,
    Pointee,
    Component,
    Column,
    Element,
    /// The image type of a sampled image.
    Image,
    /// The sampled type, unless it is void.
    Sampled,
    /// The second member of a sparse op's result. Any type but a struct is its own.
    Texel,
    Member(u32),
}

impl Part {
    /// This part of a type, if it has one.
    #[inline]
    pub fn of(self, ty: &Ty) -> Option<Type> {
        match self {
            Self::Pointee => ty.inner_id().filter(|_| ty.is_pointer()),
            Self::Component => Some(ty.component().id()),
            Self::Column => Some(ty.column()?.id()),
            Self::Element => Some(ty.element()?.id()),
            Self::Image => Some(ty.image()?.result()).filter(|&image| image != ty.id()),
            Self::Sampled => Some(ty.sampled_type().filter(|it| !it.is_void())?.id()),
            Self::Texel if ty.is_struct() => ty.member_id(1),
            Self::Member(index) => ty.member_id(index),
            Self::Whole | Self::Texel => Some(ty.id()),
        }
    }
}
