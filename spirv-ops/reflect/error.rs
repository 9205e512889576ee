//! Why a module cannot be reflected.

use crate::{
    Id, Type,
    analysis::{ConstantError, LayoutError, TooManyUses},
    diagnostic::Escaped,
};
use alloc::{boxed::Box, string::String};
use core::fmt;

/// What stopped reflection, and at which variable, constant or entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Details {
    subject: Id,
    name: Option<String>,
    cause: Cause,
}

impl Error {
    pub(super) fn new(subject: Id, name: Option<String>, cause: Cause) -> Self {
        Self(Box::new(Details {
            subject,
            name,
            cause,
        }))
    }

    /// The variable, the type, the constant or the entry point's function that was being described.
    pub fn subject(&self) -> Id {
        self.0.subject
    }

    /// What went wrong.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.subject)?;
        if let Some(name) = &self.0.name {
            write!(f, " \"{}\"", Escaped(name))?;
        }
        write!(f, ": {}", self.0.cause)
    }
}

impl core::error::Error for Error {}

/// The cause of an [`Error`]. Only those of [warnings](super::Reflection::warnings) can be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Cause {
    /// A constant has no value, or cannot take the one given.
    #[cfg_attr(feature = "serde", serde(skip))]
    Constant(ConstantError),
    /// A type has no size.
    #[cfg_attr(feature = "serde", serde(skip))]
    Layout(LayoutError),
    /// This member of a struct in a buffer has no `Offset`.
    NoOffset(Type, u32),
    /// This array in a buffer has no `ArrayStride`.
    NoArrayStride(Type),
    /// This member of a struct in a buffer holds matrices and has no `MatrixStride`.
    NoMatrixStride(Type, u32),
    /// This number does not fit in the 32 bits that Vulkan gives it.
    #[cfg_attr(feature = "serde", serde(skip))]
    Overflow(#[cfg_attr(feature = "serde", serde(skip))] &'static str),
    /// The types of an input, an output or a payload nest deeper than `Limits::max_type_nesting`.
    TooDeep(usize),
    /// The answer would have more items than this, which is out of all proportion to the module.
    TooLarge(usize),
    /// The entry points use too much between them.
    #[cfg_attr(feature = "serde", serde(skip))]
    TooManyUses(TooManyUses),
    /// Constants of different sizes have this spec id, so that no map entry suits them all.
    SpecSizesDiffer(u32),
}

impl Cause {
    pub(super) fn is_missing_layout(self) -> bool {
        matches!(
            self,
            Self::NoOffset(..) | Self::NoArrayStride(_) | Self::NoMatrixStride(..)
        )
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(error) => error.fmt(f),
            Self::Layout(error) => error.fmt(f),
            Self::NoOffset(ty, member) => write!(f, "member {member} of {ty} has no Offset"),
            Self::NoArrayStride(ty) => write!(f, "the array {ty} has no ArrayStride"),
            Self::NoMatrixStride(ty, member) => {
                write!(f, "member {member} of {ty} has no MatrixStride")
            }
            Self::Overflow(what) => write!(f, "{what} overflows 32 bits"),
            Self::TooManyUses(error) => error.fmt(f),
            Self::SpecSizesDiffer(id) => {
                write!(f, "constants of different sizes have the spec id {id}")
            }
            Self::TooDeep(limit) => write!(f, "the nesting of types is above the limit of {limit}"),
            Self::TooLarge(limit) => {
                write!(
                    f,
                    "the size of the answer is above the limit of {limit} items"
                )
            }
        }
    }
}

impl From<ConstantError> for Cause {
    fn from(error: ConstantError) -> Self {
        Self::Constant(error)
    }
}

impl From<LayoutError> for Cause {
    fn from(error: LayoutError) -> Self {
        Self::Layout(error)
    }
}
