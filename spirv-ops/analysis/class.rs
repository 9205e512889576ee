//! Classes of types, as sets.

use alloc::{string::String, vec::Vec};

/// A set of classes of types. A known type is of exactly one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(u32);

bitflags::bitflags! {
    impl Class: u32 {
        const _ = !0;
    }
}

include!(concat!(env!("OUT_DIR"), "/classes.rs"));

impl Class {
    /// The class of an id that is no type, or that an unknown op declares.
    pub const UNKNOWN: Self = Self(0);

    /// What a description says in place of listing all of a group's classes.
    const GROUP_NOUNS: &[(Self, &str)] = &[
        (Self::OBJECT, "of a type that has values"),
        (Self::VECTOR, "a vector"),
        (Self::COOPERATIVE, "a cooperative matrix"),
    ];

    /// The classes in words, such as `a float or a vector of floats`.
    #[cold]
    pub fn describe(self) -> String {
        let mut left = self.0;
        let mut nouns = Vec::new();
        for &(Self(bits), noun) in Self::GROUP_NOUNS.iter().chain(Self::NOUNS) {
            if left & bits == bits {
                left &= !bits;
                nouns.push((bits.trailing_zeros(), noun));
            }
        }
        nouns.sort_unstable();
        let nouns: Vec<_> = nouns.into_iter().map(|(_, noun)| noun).collect();
        nouns.join(" or ")
    }
}
