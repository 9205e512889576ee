//! Ids, and the handles that say what an id stands for.

use super::words::{Decode, Encode, Words};
use core::fmt;

/// Any result id. The numbers are those of the binary.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub(crate) u32);

impl Id {
    /// The id with this number. [`Module::value`](crate::Module::value) and its like give a handle.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The number.
    pub const fn get(self) -> u32 {
        self.0
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// The id behind the handle.
            pub const fn id(self) -> Id {
                Id(self.0)
            }
        }

        impl From<$name> for Id {
            fn from(handle: $name) -> Self {
                handle.id()
            }
        }

        one_word!($name);
    )*};
}

macro_rules! one_word {
    ($name:ident) => {
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "%{}", self.0)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(self, f)
            }
        }

        impl Encode for $name {
            fn encode(&self, out: &mut Words) {
                out.words.push(self.0);
            }
        }

        impl Decode<'_> for $name {
            #[inline]
            fn decode(words: &mut &[u32]) -> Self {
                Self(u32::decode(words))
            }
        }
    };
}

one_word!(Id);
handles! {
    /// The id of a type.
    Type
    /// The id of something that has a type: a constant, a variable, a parameter or an op's result.
    Value
    /// The id of a block, which its `OpLabel` defines.
    Block
    /// The id of a function.
    Function
}
