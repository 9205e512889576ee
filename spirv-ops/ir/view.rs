//! What all typed views share. The generated part has a struct an op, and calls the macros here.

use super::OpRef;
use crate::{
    Block,
    spec::{
        OperandKind,
        number::{NumberType, extend, literal_bits},
    },
};
use core::{fmt, marker::PhantomData};

/// A typed view: any struct in [`op`].
pub trait OpView<'m>: Copy + sealed::Sealed<'m> {
    /// The view of the op, if it is of this kind.
    fn cast(op: OpRef<'m>) -> Option<Self>;
}

pub(crate) mod sealed {
    pub trait Sealed<'m> {
        /// The [`OpInfo::key`](crate::spec::OpInfo::key) of the op.
        const KEY: u32;

        /// The view of an op that is known to have its operands.
        fn assume(op: super::OpRef<'m>) -> Self;
    }
}

#[diagnostic::do_not_recommend]
impl<'m, V: Copy + sealed::Sealed<'m>> OpView<'m> for V {
    #[inline]
    fn cast(op: OpRef<'m>) -> Option<Self> {
        op.has_key(V::KEY).then_some(V::assume(op))
    }
}

impl OpRef<'_> {
    /// Whether it is the core or extended op with this [`OpInfo::key`](crate::spec::OpInfo::key).
    #[inline]
    pub(crate) fn has_key(&self, key: u32) -> bool {
        match key >> 16 {
            0 => self.words[0] & 0xffff == key,
            _ => self.extended_info().is_some_and(|info| info.key() == key),
        }
    }

    /// Where an operand starts, or would. `is_extended` counts an extended op's own operands.
    pub(crate) fn operand_start(&self, index: usize, is_extended: bool) -> usize {
        let is_reached = |own: u8| usize::from(own) >= index;
        let mut slots = self.slots().filter(|slot| !is_extended || slot.at > 4);
        let found = slots
            .find(|slot| slot.index.is_some_and(is_reached) && slot.kind != OperandKind::Opaque);
        found.map_or(self.words.len(), |slot| slot.at)
    }
}

/// The traits of a view. Each is compiled for every op, so they do as little as they can.
macro_rules! view {
    ($($view:ident)::+, $key:literal) => {
        impl<'m> Sealed<'m> for $($view)::+<'m> {
            const KEY: u32 = $key;

            #[inline]
            fn assume(op: OpRef<'m>) -> Self {
                Self(op)
            }
        }

        impl<'m> Deref for $($view)::+<'m> {
            type Target = OpRef<'m>;

            #[inline]
            fn deref(&self) -> &OpRef<'m> {
                &self.0
            }
        }

        impl Clone for $($view)::+<'_> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl Copy for $($view)::+<'_> {}

        impl fmt::Debug for $($view)::+<'_> {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                show(self.0, f)
            }
        }

        impl fmt::Display for $($view)::+<'_> {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                show(self.0, f)
            }
        }
    };
}

/// The accessor of a view's result, and of its type if it has one.
macro_rules! result {
    ($handle:ident) => {
        /// What the op defines.
        #[inline]
        pub fn result(&self) -> $handle {
            word(self.0, 1)
        }
    };
    ($handle:ident, Type) => {
        /// What the op defines.
        #[inline]
        pub fn result(&self) -> $handle {
            word(self.0, 2)
        }

        /// The type of the result; of a function, the type that it returns.
        #[inline]
        pub fn result_type(&self) -> Type {
            word(self.0, 1)
        }
    };
}

/// The accessor of an operand, which calls a function of [`prelude`], and its [`Field`].
macro_rules! accessor {
    ($name:ident: $ty:ty = $read:ident($at:literal), $field:ident = $index:literal) => {
        accessor!($name: $ty = $read($at), $field: $ty = $index);
    };
    ($name:ident: $ty:ty = $read:ident($at:literal) $(, $field:ident: $set:ty = $index:literal)?) => {
        #[inline]
        pub fn $name(&self) -> $ty {
            $read(self.0, $at)
        }

        $(pub const $field: Field<$set> = Field {
            key: <Self as Sealed>::KEY,
            index: $index,
            value: PhantomData,
        };)?
    };
}

/// Names an operand for [`Module::set_operand`](crate::Module::set_operand): `op::Load::POINTER`.
pub struct Field<T: ?Sized> {
    pub(super) key: u32,
    pub(super) index: usize,
    value: PhantomData<fn(&T)>,
}

impl<T: ?Sized> Clone for Field<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Field<T> {}

impl<T: ?Sized> fmt::Debug for Field<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Field")
            .field("index", &self.index)
            .finish_non_exhaustive()
    }
}

/// The cases of a switch: each value, as the selector's bits, and its block.
#[derive(Clone, Debug)]
pub struct Cases<'m> {
    words: &'m [u32],
    number: Option<NumberType>,
}

impl Iterator for Cases<'_> {
    type Item = (u128, Block);

    fn next(&mut self) -> Option<Self::Item> {
        let number = self.number?;
        let (&block, literal) = self.words.split_off(..=number.words())?.split_last()?;
        Some((
            extend(literal_bits(literal), number.width(), false),
            Block(block),
        ))
    }
}

/// Runs the first arm whose view fits the op, with the view bound. Extended ops work alike.
///
/// ```
/// use spirv_ops::{OpRef, Value, match_op, op};
///
/// fn address(instruction: OpRef) -> Option<Value> {
///     match_op!(instruction {
///         load: op::Load => Some(load.pointer()),
///         store: op::Store => Some(store.pointer()),
///         modf: op::gl::Modf => Some(modf.i()),
///         _ => None,
///     })
/// }
/// ```
#[macro_export]
macro_rules! match_op {
    ($op:ident { $($name:ident: $view:ty => $arm:expr,)* _ => $otherwise:expr $(,)? }) => {
        $(if let ::core::option::Option::Some($name) = $crate::OpRef::cast::<$view>($op) {
            $arm
        } else)* {
            $otherwise
        }
    };
}

/// What the generated accessors name.
mod prelude {
    pub(super) use super::{Cases, Field, op, sealed::Sealed};
    pub(super) use crate::{
        Block, Function, Id, OpRef, Type, Value,
        spec::{self, List},
    };
    pub(super) use alloc::{borrow::Cow, string::String};
    pub(super) use core::{fmt, marker::PhantomData, ops::Deref};

    use crate::spec::{walk::Context, words::Decode};

    /// The operand that starts at this word.
    #[inline]
    pub(super) fn word<'m, T: Decode<'m>>(op: OpRef<'m>, at: usize) -> T {
        T::decode(&mut op.words.get(at..).unwrap_or_default())
    }

    /// An operand whose place depends on those before it.
    pub(super) fn operand<'m, T: Decode<'m>>(op: OpRef<'m>, index: usize) -> T {
        word(op, op.operand_start(index, false))
    }

    /// [`operand`], among an extended op's own.
    #[allow(dead_code, reason = "whether any op has one depends on the grammar")]
    pub(super) fn extended_operand<'m, T: Decode<'m>>(op: OpRef<'m>, index: usize) -> T {
        word(op, op.operand_start(index, true))
    }

    pub(super) fn cases(op: OpRef<'_>, at: usize) -> Cases<'_> {
        let selector = op.module.type_id_of(op.words[1]);
        Cases {
            words: word(op, at),
            number: selector.and_then(|type_id| op.module.number_type(type_id)),
        }
    }

    pub(super) fn show(op: OpRef<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&op, f)
    }
}

/// A typed view for every op, under its name without `Op`. Extended sets have a module each.
///
/// Each operand listed has an accessor of that name, and a [`Field`] constant of that name in
/// capitals. An operand marked `?` is an `Option`, and one marked `*` is an iterator. A view
/// dereferences to [`OpRef`], and its page links to the op's specification.
pub mod op {
    include!(concat!(env!("OUT_DIR"), "/views.rs"));
}
