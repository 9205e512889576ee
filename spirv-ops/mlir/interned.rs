//! Types and attributes as the text spells them. They refer to their parts by handles.

use alloc::string::String;
use alloc::vec::Vec;

use super::float::Float;
use crate::spec::DecorationKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TypeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct AttrId(pub u32);

/// Named attributes in order. A name without a value holds [`Attr::Unit`].
pub(super) type Dict = Vec<(String, AttrId)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sign {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Type {
    /// `none`: void, and the type of an id that is not a value.
    Void,
    Bool,
    Int(u32, Sign),
    Float(Float),
    Vector(u32, TypeId),
    /// The builtin `tensor`, which only gives a `dense` attribute its shape.
    Tensor(Vec<u32>, TypeId),
    Matrix(u32, TypeId),
    /// `length` is an `i32` unless the text says otherwise.
    Array {
        length: AttrId,
        element: TypeId,
        stride: Option<u32>,
    },
    RuntimeArray {
        element: TypeId,
        stride: Option<u32>,
    },
    Pointer {
        pointee: TypeId,
        class: u32,
        stride: Option<u32>,
    },
    /// The sampled type and one value for each of [`IMAGE_FIELDS`].
    Image(TypeId, [u32; 6]),
    SampledImage(TypeId),
    CoopMatrix {
        rows: u32,
        columns: u32,
        element: TypeId,
        scope: u32,
        usage: u32,
    },
    /// No shape is unranked; a dimension of 0 is dynamic.
    ArmTensor(Option<Vec<u32>>, TypeId),
    Struct(Struct),
    /// An identified struct; the interner has its members.
    Named(String),
    Function(Vec<TypeId>, Vec<TypeId>),
    /// `!spirv.Name<operands, {decorations}>` for `OpTypeName`.
    Generic {
        name: String,
        operands: Vec<AttrId>,
        attrs: Dict,
    },
    /// A type of another dialect, named by an alias that the module should not use.
    Foreign,
}

impl Type {
    /// The one type that it is made of, if there is just one.
    pub fn inner(&self) -> Option<TypeId> {
        match *self {
            Self::Vector(_, element)
            | Self::Tensor(_, element)
            | Self::Matrix(_, element)
            | Self::Array { element, .. }
            | Self::RuntimeArray { element, .. }
            | Self::Pointer {
                pointee: element, ..
            }
            | Self::Image(element, _)
            | Self::SampledImage(element)
            | Self::CoopMatrix { element, .. }
            | Self::ArmTensor(_, element) => Some(element),
            _ => None,
        }
    }

    pub fn stride(&self) -> Option<u32> {
        match *self {
            Self::Array { stride, .. }
            | Self::RuntimeArray { stride, .. }
            | Self::Pointer { stride, .. } => stride,
            _ => None,
        }
    }
}

/// The enumerations of an image type's operands.
pub(super) const IMAGE_FIELDS: [&str; 6] = [
    "Dim",
    "ImageDepth",
    "ImageArrayed",
    "ImageSampling",
    "ImageSamplerUse",
    "ImageFormat",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Struct {
    pub members: Vec<Member>,
    pub decorations: Vec<(DecorationKind, AttrId)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Member {
    pub ty: TypeId,
    pub offset: Option<u32>,
    pub decorations: Vec<(DecorationKind, AttrId)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Attr {
    Unit,
    /// The bits of a boolean, integer or float, zero above its width.
    Scalar(u64, TypeId),
    /// Scalars in row-major order; a single one stands for all.
    Dense(Vec<u64>, TypeId),
    /// `array<i32: 1, 2>`.
    Sizes(Vec<u32>),
    String(Vec<u8>),
    Symbol(Vec<u8>),
    Type(TypeId),
    Array(Vec<AttrId>),
    Dict(Dict),
    /// A bare enumerant, or several joined by `|`.
    Word(String),
    /// `#spirv.name<key = value, value>`. Custom syntax leaves the name of an enumeration out.
    Dialect(String, Dict),
    /// An attribute of another dialect, or one that means nothing to a binary.
    Foreign,
}

#[derive(Clone, Copy)]
pub(super) struct Constant {
    /// Without the type, unless the attribute has it anyway.
    pub value: AttrId,
    pub ty: TypeId,
    /// A dictionary.
    pub decorations: Option<AttrId>,
}

impl Constant {
    pub fn plain(value: AttrId, ty: TypeId) -> Self {
        Self {
            value,
            ty,
            decorations: None,
        }
    }
}

/// The low `width` bits of `bits` as a signed number.
pub(super) fn sign_extend(bits: u64, width: u32) -> i64 {
    let unused = 64 - width.clamp(1, 64);
    (bits << unused) as i64 >> unused
}

/// The low `width` bits of `bits`.
pub(super) fn truncate(bits: u64, width: u32) -> u64 {
    bits & (u64::MAX >> (64 - width.clamp(1, 64)))
}
