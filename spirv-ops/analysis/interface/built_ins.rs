//! The types that Vulkan gives to built-ins.

use crate::spec::BuiltIn;
use core::fmt::{self, Display};

include!(concat!(env!("OUT_DIR"), "/shapes.rs"));

/// The type of a built-in.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Scalar(Scalar),
    Vector(u32, &'static Shape),
    Matrix(u32, &'static Shape),
    Array(Option<u32>, &'static Shape),
}

#[derive(Clone, Copy)]
pub(crate) enum Scalar {
    Bool,
    /// Of 32 bits, with either signedness.
    Int,
    AnyInt,
    /// Of 32 bits.
    Float,
}

impl Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(Scalar::Bool) => f.write_str("bool"),
            Self::Scalar(Scalar::Int) => f.write_str("32-bit int"),
            Self::Scalar(Scalar::AnyInt) => f.write_str("int"),
            Self::Scalar(Scalar::Float) => f.write_str("32-bit float"),
            Self::Vector(count, component) => write!(f, "vector of {count} x {component}"),
            Self::Matrix(count, column) => write!(f, "matrix of {count} x {column}"),
            Self::Array(Some(length), element) => write!(f, "array of {length} x {element}"),
            Self::Array(None, element) => write!(f, "array of {element}"),
        }
    }
}
