//! The parts of a type that op definitions can name, as in `pointer.pointee`.

use super::{class::Class, ty::Ty};
use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Whole,
    Pointee,
    /// The scalar in a vector or a matrix. Any other type is its own.
    Component,
    Column,
    Element,
    /// The image type of a sampled image.
    Image,
    /// The sampled type of an image or a sampled image, unless it is void.
    Sampled,
    /// The second member of a sparse op's result. Any type but a struct is its own.
    Texel,
    Member(u32),
}

impl Part {
    /// This part of a type, if it has one. `decode` is [`Ty::new`], or a snapshot of it.
    #[inline]
    pub fn of<'m>(self, ty: Ty<'m>, decode: impl Fn(Type) -> Ty<'m>) -> Option<Ty<'m>> {
        let inner = |ty: Ty, classes| ty.inner_id().filter(|_| ty.is(classes)).map(&decode);
        match self {
            Self::Pointee => inner(ty, Class::POINTER),
            Self::Component => {
                let column = inner(ty, Class::MATRIX).unwrap_or(ty);
                inner(column, Class::VECTOR | Class::COOPERATIVE).or(Some(column))
            }
            Self::Column => inner(ty, Class::MATRIX),
            Self::Element => inner(ty, Class::ARRAYS | Class::OPAQUE),
            Self::Image => inner(ty, Class::SAMPLED_IMAGE),
            Self::Sampled => {
                let image = inner(ty, Class::SAMPLED_IMAGE).unwrap_or(ty);
                inner(image, Class::IMAGE).filter(|sampled| !sampled.is_void())
            }
            Self::Texel if ty.is_struct() => ty.member_id(1).map(&decode),
            Self::Member(index) => ty.member_id(index).map(&decode),
            Self::Whole | Self::Texel => Some(ty),
        }
    }
}
