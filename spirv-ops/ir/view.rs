//! What all typed views share. The generated part names one view an op, and adds the accessors.

use super::{Op, OpRef};
use crate::{
    Block, Function, Id, Type, Value,
    spec::{
        OperandKind,
        number::{NumberType, extend, literal_bits},
        walk::Context,
        words::Decode,
    },
};
use core::{fmt, marker::PhantomData, ops::Deref};

/// An op whose kind is known, with an accessor an operand. Name it by its alias in [`op`].
///
/// It dereferences to [`OpRef`]. Its type parameters are no part of the API.
pub struct View<'m, R, Shape, const KEY: u32> {
    op: OpRef<'m>,
    kind: PhantomData<fn() -> (R, Shape)>,
}

/// A step on the way through the tree of accessors, which ops with like operands share.
pub struct Then<const NODE: usize, Rest>(PhantomData<Rest>);

/// A typed view: any alias in [`op`].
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

impl<'m, R, Shape, const KEY: u32> sealed::Sealed<'m> for View<'m, R, Shape, KEY> {
    const KEY: u32 = KEY;

    #[inline]
    fn assume(op: OpRef<'m>) -> Self {
        Self {
            op,
            kind: PhantomData,
        }
    }
}

impl<'m, R, Shape, const KEY: u32> OpView<'m> for View<'m, R, Shape, KEY> {
    #[inline]
    fn cast(op: OpRef<'m>) -> Option<Self> {
        op.has_key(KEY).then_some(Self {
            op,
            kind: PhantomData,
        })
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

impl<'m, R, Shape, const KEY: u32> View<'m, R, Shape, KEY> {
    /// The handle to edit it by.
    pub fn handle(&self) -> Op {
        self.op.handle()
    }

    #[inline]
    fn read<T: Decode<'m>>(&self, word: usize) -> T {
        T::decode(&mut self.op.words.get(word..).unwrap_or_default())
    }

    fn read_operand<T: Decode<'m>>(&self, index: usize) -> T {
        self.read(self.op.operand_start(index, KEY >> 16 != 0))
    }

    fn cases(&self, word: usize) -> Cases<'m> {
        let module = self.op.module;
        let number = module
            .type_id_of(self.op.words[1])
            .and_then(|type_id| module.number_type(type_id));
        Cases {
            words: self.read(word),
            number,
        }
    }

    const fn field<T: ?Sized>(index: usize) -> Field<T> {
        Field {
            key: KEY,
            index,
            value: PhantomData,
        }
    }
}

macro_rules! results {
    ($($handle:ident at $word:literal)*) => {$(
        impl<Shape, const KEY: u32> View<'_, $handle, Shape, KEY> {
            /// What the op defines.
            #[inline]
            pub fn result(&self) -> $handle {
                self.read($word)
            }
        }
    )*};
}

results!(Value at 2 Function at 2 Type at 1 Block at 1 Id at 1);

impl<Shape, const KEY: u32> View<'_, Value, Shape, KEY> {
    /// The type of the result.
    #[inline]
    pub fn result_type(&self) -> Type {
        self.read(1)
    }
}

impl<Shape, const KEY: u32> View<'_, Function, Shape, KEY> {
    /// The type that the function returns.
    pub fn result_type(&self) -> Type {
        self.read(1)
    }
}

impl<'m, R, Shape, const KEY: u32> Deref for View<'m, R, Shape, KEY> {
    type Target = OpRef<'m>;

    fn deref(&self) -> &OpRef<'m> {
        &self.op
    }
}

impl<R, Shape, const KEY: u32> Clone for View<'_, R, Shape, KEY> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R, Shape, const KEY: u32> Copy for View<'_, R, Shape, KEY> {}

impl<R, Shape, const KEY: u32> fmt::Debug for View<'_, R, Shape, KEY> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.op, f)
    }
}

impl<R, Shape, const KEY: u32> fmt::Display for View<'_, R, Shape, KEY> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.op, f)
    }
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
    pub(super) use super::{Cases, Field, op};
    pub(super) use crate::{
        Block, Function, Id, Type,
        spec::{self, List},
    };
    pub(super) use alloc::{borrow::Cow, string::String};
}

/// A typed view for every op, under its name without `Op`. Extended sets have a module each.
///
/// Each operand listed has an accessor of that name, and a [`Field`] constant of that name in
/// capitals. An operand marked `?` is an `Option`, and one marked `*` is an iterator.
pub mod op {
    include!(concat!(env!("OUT_DIR"), "/views.rs"));
}
