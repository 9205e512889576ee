//! Types, as reflection describes them.

use crate::{Type, Value, analysis::MatrixOrder, spec::FPEncoding};
use alloc::{string::String, vec::Vec};
use core::fmt;

/// A type: any number of arrays around an element.
///
/// The members of a struct and the target of a pointer are not inside it, so a type that points to
/// itself ends. [`Reflection::structure`](super::Reflection::structure) and
/// [`Reflection::pointee`](super::Reflection::pointee) give them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct DataType {
    /// The whole type.
    #[cfg_attr(feature = "serde", serde(rename = "whole_type_id"))]
    pub ty: Type,
    /// Its arrays, the outermost first.
    #[cfg_attr(feature = "serde", serde(rename = "array"))]
    pub dimensions: Vec<Dimension>,
    /// The type under the arrays.
    #[cfg_attr(feature = "serde", serde(rename = "type_id"))]
    pub element: Type,
    /// What that is.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub shape: Shape,
    /// Its debug name, if it is a struct.
    #[cfg_attr(feature = "serde", serde(rename = "type_name"))]
    pub name: Option<String>,
}

/// What a buffer address points to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Pointee {
    /// The type of the address.
    pub pointer: Type,
    /// The type behind it.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub data: DataType,
}

/// One level of array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Dimension {
    /// A runtime array has none.
    pub length: Option<u64>,
    /// Its `ArrayStride`, which every array in a buffer has.
    pub stride: Option<u32>,
    /// Whether the length can be specialized.
    #[cfg_attr(feature = "serde", serde(rename = "specialized"))]
    pub is_specialized: bool,
    /// If so, the constant that gives it.
    pub spec_constant: Option<Value>,
}

/// What a type is under its arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum Shape {
    /// A Boolean or a number.
    Scalar(Scalar),
    /// A vector.
    Vector { scalar: Scalar, count: u32 },
    /// A matrix.
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
    },
    /// A struct.
    Struct,
    /// A pointer, such as a buffer address.
    Pointer,
    /// An image, a sampler or any other type without parts.
    Opaque,
}

impl Shape {
    /// The scalar, or that in a vector or a matrix.
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector { scalar, .. } | Self::Matrix { scalar, .. } => {
                Some(scalar)
            }
            _ => None,
        }
    }
}

/// `f32`, `vec3<f32>`, `mat4x3<f32>` for four columns and three rows, `struct`, `pointer` or
/// `opaque`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Vector { scalar, count } => write!(f, "vec{count}<{scalar}>"),
            Self::Matrix {
                scalar,
                columns,
                rows,
            } => write!(f, "mat{columns}x{rows}<{scalar}>"),
            Self::Struct => f.write_str("struct"),
            Self::Pointer => f.write_str("pointer"),
            Self::Opaque => f.write_str("opaque"),
        }
    }
}

/// A Boolean or a number type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Scalar {
    /// How its bits are read.
    pub kind: ScalarKind,
    /// In bits. A Boolean has 32, as a `VkBool32` has.
    pub width: u32,
    /// That of a float which is not IEEE 754's.
    pub encoding: Option<FPEncoding>,
}

/// How the bits of a [`Scalar`] are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum ScalarKind {
    Bool,
    Signed,
    Unsigned,
    Float,
}

/// `bool`, `i32`, `u8`, `f16`, `bf16`, `f8e4m3`.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.width;
        match (self.kind, self.encoding) {
            (ScalarKind::Bool, _) => f.write_str("bool"),
            (ScalarKind::Signed, _) => write!(f, "i{width}"),
            (ScalarKind::Unsigned, _) => write!(f, "u{width}"),
            (_, None) => write!(f, "f{width}"),
            (_, Some(encoding)) => match encoding.type_name() {
                Some(name) => f.write_str(name),
                None => write!(f, "f{width}<{encoding}>"),
            },
        }
    }
}

/// A struct in a buffer or in push constants.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Struct {
    /// Its type.
    #[cfg_attr(feature = "serde", serde(rename = "type_id"))]
    pub ty: Type,
    /// Its debug name.
    pub name: Option<String>,
    /// Where the member at the highest offset ends, with a runtime array counted as empty.
    pub size: u64,
    /// In declared order.
    pub members: Vec<Member>,
}

/// A member of a [`Struct`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Member {
    /// Its debug name.
    pub name: Option<String>,
    /// In bytes, from the start of its own struct.
    pub offset: u32,
    /// In bytes. An array or a matrix takes whole strides, and a runtime array none.
    pub size: u64,
    /// Its type.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub data: DataType,
    /// For matrices, the distance between columns, or between rows if they are row-major.
    pub matrix_stride: Option<u32>,
    /// For matrices.
    pub matrix_order: Option<MatrixOrder>,
    /// Whether it is declared `NonWritable`.
    #[cfg_attr(feature = "serde", serde(rename = "read_only"))]
    pub is_read_only: bool,
    /// Whether it is declared `NonReadable`.
    #[cfg_attr(feature = "serde", serde(rename = "write_only"))]
    pub is_write_only: bool,
}
