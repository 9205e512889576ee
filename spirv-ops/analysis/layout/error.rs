//! Why a type has no layout.

use crate::{Type, analysis::constants::ConstantError};
use core::fmt;

/// Why a type has no layout. Each case names the innermost type at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LayoutError {
    /// It has no size in memory, as an image has none, or it holds itself.
    Unsized(Type),
    /// It is not the struct that was expected.
    NotStruct(Type),
    /// A runtime array, or a struct that ends in one, with something after it.
    RuntimeArrayNotLast(Type),
    /// Its size does not fit in 64 bits, or one of its offsets or strides not in 32.
    Overflow(Type),
    /// The length of this array has no value, or none above zero.
    Length(Type, ConstantError),
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsized(ty) => write!(f, "the type {ty} has no size in memory"),
            Self::NotStruct(ty) => write!(f, "the type {ty} is not a struct"),
            Self::RuntimeArrayNotLast(ty) => {
                write!(f, "the type {ty} has no fixed size, so it must come last")
            }
            Self::Overflow(ty) => write!(f, "the size of the type {ty} overflows"),
            Self::Length(ty, error) => write!(f, "the type {ty} has no length: {error}"),
        }
    }
}

impl core::error::Error for LayoutError {}
