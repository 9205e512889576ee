//! Patterns for decorations and execution modes, which read as their constructors do.

use super::{
    Enum, EnumKind, List, Parameterized,
    id::{Block, Function, Id, Type, Value},
    words::Decode,
};
use alloc::borrow::Cow;

/// Runs the first arm that fits a [`Decoration`](crate::spec::Decoration), binding its parameters.
///
/// An arm is written as the decoration is, under its name or any alias. It may have a guard.
///
/// ```
/// use spirv_ops::{match_decoration, spec::{BuiltIn, Decoration}};
///
/// let describe = |decoration: Decoration| match_decoration!(decoration {
///     Binding(number) => format!("binding {number}"),
///     BuiltIn(BuiltIn::Position) => "the position".into(),
///     UserSemantic(name) if name != "TEXCOORD" => name.into_owned(),
///     Flat => "flat".into(),
///     _ => "something else".into(),
/// });
/// assert_eq!(describe(Decoration::Binding(3)), "binding 3");
/// assert_eq!(describe(Decoration::UserSemantic("COLOR")), "COLOR");
/// ```
#[macro_export]
macro_rules! match_decoration {
    ($value:ident { $($arms:tt)* }) => {
        $crate::match_enumerant!(Decoration DecorationKind $value { $($arms)* })
    };
}

/// As [`match_decoration!`], for an [`ExecutionMode`](crate::spec::ExecutionMode).
///
/// ```
/// use spirv_ops::{match_mode, spec::ExecutionMode};
///
/// let mode = ExecutionMode::LocalSize(8, 4, 1);
/// assert_eq!(match_mode!(mode { LocalSize(x, y, z) => x * y * z, _ => 1 }), 32);
/// ```
#[macro_export]
macro_rules! match_mode {
    ($value:ident { $($arms:tt)* }) => {
        $crate::match_enumerant!(ExecutionMode ExecutionModeKind $value { $($arms)* })
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! match_enumerant {
    ($full:ident $kind:ident $value:ident {
        $($name:ident $(($($parameter:pat),*))? $(if $guard:expr)? => $arm:expr,)*
        _ => $otherwise:expr $(,)?
    }) => {
        $(if let ::core::option::Option::Some(($($($parameter,)*)?)) =
            $value.arguments_of($crate::spec::$kind::$name, $crate::spec::$full::$name)
            $(&& $guard)?
        {
            $arm
        } else)* {
            $otherwise
        }
    };
}

impl<K: EnumKind> Parameterized<K> {
    /// The parameters, if it is of this kind. The constructor only gives them their types.
    #[doc(hidden)]
    pub fn arguments_of<'w, Arguments, C: Constructor<'w, Arguments>>(
        &'w self,
        kind: Enum<K>,
        _: C,
    ) -> Option<C::Read> {
        (self.kind() == kind).then(|| C::read(&mut self.parameters()))
    }
}

/// A type that a constructor takes.
pub trait Parameter<'w> {
    /// What it is read back as.
    type Read: Decode<'w>;
}

macro_rules! read_as_written {
    ($($ty:ty)*) => {$(
        impl Parameter<'_> for $ty {
            type Read = Self;
        }
    )*};
}

read_as_written!(u32 f32 Id Type Value Block Function);

impl<K> Parameter<'_> for Enum<K> {
    type Read = Self;
}

impl<K: EnumKind> Parameter<'_> for Parameterized<K> {
    type Read = Self;
}

impl<'w> Parameter<'w> for &str {
    type Read = Cow<'w, str>;
}

impl<'w, T: Parameter<'w>> Parameter<'w> for &[T] {
    type Read = List<'w, T::Read>;
}

impl<'w, T: Parameter<'w>> Parameter<'w> for Option<T> {
    type Read = Option<T::Read>;
}

/// The constant or the function that makes an enumerant.
pub trait Constructor<'w, Arguments> {
    /// A tuple of its parameters.
    type Read;

    fn read(words: &mut &'w [u32]) -> Self::Read;
}

impl<K> Constructor<'_, ()> for Parameterized<K> {
    type Read = ();

    fn read(_: &mut &[u32]) {}
}

macro_rules! constructors {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<'w, Make, Made, $first, $($rest),*> Constructor<'w, ($first, $($rest),*)> for Make
        where
            Make: FnOnce($first, $($rest),*) -> Made,
            $first: Parameter<'w>,
            $($rest: Parameter<'w>,)*
        {
            type Read = ($first::Read, $($rest::Read),*);

            fn read(words: &mut &'w [u32]) -> Self::Read {
                (Decode::decode(words), $(<$rest::Read>::decode(words)),*)
            }
        }
        constructors!($($rest)*);
    };
}

constructors!(A B C D E F G H);
