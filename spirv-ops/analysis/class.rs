//! Classes of types, as sets.

use alloc::{string::String, vec::Vec};

/// A set of classes of types. A known type is of exactly one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Class(u32);

impl Class {
    /// The class of an id that is no type, or that an unknown op declares.
    pub const UNKNOWN: Self = Self(0);

    pub const VOID: Self = Self(1);
    pub const BOOL: Self = Self(1 << 1);
    pub const INT: Self = Self(1 << 2);
    pub const FLOAT: Self = Self(1 << 3);
    pub const POINTER: Self = Self(1 << 4);
    pub const BOOL_VECTOR: Self = Self(1 << 5);
    pub const INT_VECTOR: Self = Self(1 << 6);
    pub const FLOAT_VECTOR: Self = Self(1 << 7);
    pub const POINTER_VECTOR: Self = Self(1 << 8);
    pub const INT_COOPERATIVE: Self = Self(1 << 9);
    pub const FLOAT_COOPERATIVE: Self = Self(1 << 10);
    pub const MATRIX: Self = Self(1 << 11);
    pub const ARRAY: Self = Self(1 << 12);
    pub const RUNTIME_ARRAY: Self = Self(1 << 13);
    pub const STRUCT: Self = Self(1 << 14);
    pub const IMAGE: Self = Self(1 << 15);
    pub const SAMPLER: Self = Self(1 << 16);
    pub const SAMPLED_IMAGE: Self = Self(1 << 17);
    pub const ACCELERATION_STRUCTURE: Self = Self(1 << 18);
    pub const RAY_QUERY: Self = Self(1 << 19);
    pub const FUNCTION: Self = Self(1 << 20);
    /// Any other type, such as an event, a pipe or a tensor.
    pub const OPAQUE: Self = Self(1 << 21);

    pub const BOOLS: Self = Self::BOOL.or(Self::BOOL_VECTOR);
    pub const INTS: Self = Self::INT.or(Self::INT_VECTOR);
    pub const FLOATS: Self = Self::FLOAT.or(Self::FLOAT_VECTOR);
    pub const POINTERS: Self = Self::POINTER.or(Self::POINTER_VECTOR);
    pub const SCALAR: Self = Self::BOOL.or(Self::INT).or(Self::FLOAT).or(Self::POINTER);
    pub const VECTOR: Self = Self::BOOL_VECTOR
        .or(Self::INT_VECTOR)
        .or(Self::FLOAT_VECTOR)
        .or(Self::POINTER_VECTOR);
    pub const COOPERATIVE: Self = Self::INT_COOPERATIVE.or(Self::FLOAT_COOPERATIVE);
    pub const ARRAYS: Self = Self::ARRAY.or(Self::RUNTIME_ARRAY);
    pub const COMPOSITE: Self = Self::VECTOR
        .or(Self::COOPERATIVE)
        .or(Self::MATRIX)
        .or(Self::ARRAYS)
        .or(Self::STRUCT);
    /// Every type that has values.
    pub const OBJECT: Self = Self((Self::OPAQUE.0 * 2 - 1) & !(Self::VOID.0 | Self::FUNCTION.0));

    /// Groups come before their members, so that a description takes the shorter wording.
    const NOUNS: &[(Self, &str)] = &[
        (Self::VOID, "void"),
        (Self::OBJECT, "of a type that has values"),
        (Self::BOOL, "a bool"),
        (Self::INT, "an integer"),
        (Self::FLOAT, "a float"),
        (Self::POINTER, "a pointer"),
        (Self::VECTOR, "a vector"),
        (Self::BOOL_VECTOR, "a vector of bools"),
        (Self::INT_VECTOR, "a vector of integers"),
        (Self::FLOAT_VECTOR, "a vector of floats"),
        (Self::POINTER_VECTOR, "a vector of pointers"),
        (Self::COOPERATIVE, "a cooperative matrix"),
        (Self::INT_COOPERATIVE, "a cooperative matrix of integers"),
        (Self::FLOAT_COOPERATIVE, "a cooperative matrix of floats"),
        (Self::MATRIX, "a matrix"),
        (Self::ARRAY, "an array"),
        (Self::RUNTIME_ARRAY, "a runtime array"),
        (Self::STRUCT, "a struct"),
        (Self::IMAGE, "an image"),
        (Self::SAMPLER, "a sampler"),
        (Self::SAMPLED_IMAGE, "a sampled image"),
        (Self::ACCELERATION_STRUCTURE, "an acceleration structure"),
        (Self::RAY_QUERY, "a ray query"),
        (Self::FUNCTION, "a function type"),
        (Self::OPAQUE, "an opaque type"),
    ];

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The classes in words, such as `a float or a vector of floats`.
    #[cold]
    pub fn describe(self) -> String {
        let mut left = self.0;
        let mut nouns = Vec::new();
        for &(Self(bits), noun) in Self::NOUNS {
            if left & bits == bits {
                left &= !bits;
                nouns.push(noun);
            }
        }
        nouns.join(" or ")
    }
}

impl core::ops::BitOr for Class {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}
