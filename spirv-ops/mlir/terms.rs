//! Types and attributes as the text spells them, interned so that equality is a comparison of
//! handles and shared parts are held once.

use alloc::string::String;
use alloc::vec::Vec;
use core::hash::Hash;
use core::ops::Index;

use hashbrown::{HashMap, HashSet};

use super::enums::Enumeration;
use super::float::Float;
use crate::spec::{DecorationKind, StorageClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TypeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct AttrId(u32);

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
    /// An identified struct; [`Terms::body`] has its members.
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
    /// A file name, line and column; `None` is `unknown`.
    Location(Option<(AttrId, u32, u32)>),
    /// A location alias used before its definition.
    Forward(String),
    /// An attribute of another dialect, or one that means nothing to a binary.
    Foreign,
}

struct Interner<T> {
    items: Vec<T>,
    index: HashMap<T, u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            index: HashMap::new(),
        }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    fn intern(&mut self, item: T) -> u32 {
        *self.index.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as u32 - 1
        })
    }
}

#[derive(Default)]
pub(super) struct Terms {
    types: Interner<Type>,
    attrs: Interner<Attr>,
    /// The [`Type::Struct`] behind each [`Type::Named`].
    pub bodies: HashMap<TypeId, TypeId>,
    /// Identified structs through which a type may lead back to itself.
    pub recursive: HashSet<TypeId>,
    /// What each [`Attr::Forward`] turned out to be.
    pub forwards: HashMap<AttrId, AttrId>,
}

impl Index<TypeId> for Terms {
    type Output = Type;
    fn index(&self, id: TypeId) -> &Type {
        &self.types.items[id.0 as usize]
    }
}

impl Index<AttrId> for Terms {
    type Output = Attr;
    fn index(&self, id: AttrId) -> &Attr {
        &self.attrs.items[id.0 as usize]
    }
}

impl Terms {
    pub fn ty(&mut self, ty: Type) -> TypeId {
        TypeId(self.types.intern(ty))
    }

    pub fn attr(&mut self, attr: Attr) -> AttrId {
        AttrId(self.attrs.intern(attr))
    }

    /// Every type, in the order of first mention.
    pub fn types(&self) -> impl ExactSizeIterator<Item = TypeId> + use<> {
        (0..self.types.items.len() as u32).map(TypeId)
    }

    pub fn i32(&mut self) -> TypeId {
        self.ty(Type::Int(32, Sign::Signless))
    }

    pub fn int(&mut self, value: u32) -> AttrId {
        let ty = self.i32();
        self.attr(Attr::Scalar(value.into(), ty))
    }

    pub fn ints(&mut self, values: &[u32]) -> AttrId {
        let items = values.iter().map(|&value| self.int(value)).collect();
        self.attr(Attr::Array(items))
    }

    pub fn string(&mut self, text: impl Into<Vec<u8>>) -> AttrId {
        self.attr(Attr::String(text.into()))
    }

    /// `#spirv.name<values>`.
    pub fn dialect(&mut self, name: &str, values: &[AttrId]) -> AttrId {
        let values = values.iter().map(|&value| (String::new(), value)).collect();
        self.attr(Attr::Dialect(name.into(), values))
    }

    /// The values of `attr` if it is `#spirv.name<…>`.
    pub fn values_of(&self, attr: AttrId, name: &str) -> Option<Vec<AttrId>> {
        match &self[attr] {
            Attr::Dialect(found, values) if found == name => {
                Some(values.iter().map(|entry| entry.1).collect())
            }
            _ => None,
        }
    }

    /// The items of an array, or else the attribute itself.
    pub fn items(&self, attr: AttrId) -> Vec<AttrId> {
        match &self[attr] {
            Attr::Array(items) => items.clone(),
            _ => alloc::vec![attr],
        }
    }

    /// An integer that fits a word, as unsigned or as two's complement.
    pub fn word(&self, attr: AttrId) -> Option<u32> {
        let Attr::Scalar(bits, ty) = self[attr] else {
            return None;
        };
        let Type::Int(width, _) = self[ty] else {
            return None;
        };
        let signed = i32::try_from(sign_extend(bits, width)).ok();
        u32::try_from(bits)
            .ok()
            .or(signed.map(|value| value as u32))
    }

    /// The enumerant that `attr` names, bare or as `#spirv.kind<Name>`.
    pub fn enumerant(&self, attr: AttrId) -> Option<&str> {
        let attr = match &self[attr] {
            Attr::Dialect(_, values) if values.len() == 1 => values[0].1,
            _ => attr,
        };
        match &self[attr] {
            Attr::Word(word) => Some(word),
            _ => None,
        }
    }

    pub fn body(&self, ty: TypeId) -> Option<&Struct> {
        match &self[self.bodies.get(&ty).copied().unwrap_or(ty)] {
            Type::Struct(body) => Some(body),
            _ => None,
        }
    }

    /// The width of a scalar that [`Attr::Scalar`] can hold.
    pub fn width(&self, ty: TypeId) -> Option<u32> {
        match self[ty] {
            Type::Bool => Some(1),
            Type::Int(width @ ..=64, _) => Some(width),
            Type::Float(format) => Some(format.width),
            _ => None,
        }
    }

    /// The dimensions and scalar of a type that `dense` can have.
    pub fn shape(&self, ty: TypeId) -> Option<(Vec<u32>, TypeId)> {
        match self[ty] {
            Type::Vector(length, element) => Some((alloc::vec![length], element)),
            Type::CoopMatrix {
                rows,
                columns,
                element,
                ..
            } => Some((alloc::vec![rows, columns], element)),
            Type::Tensor(ref shape, element) | Type::ArmTensor(Some(ref shape), element) => {
                Some((shape.clone(), element))
            }
            _ => None,
        }
    }

    /// The type of a composite's part.
    pub fn element(&mut self, ty: TypeId, index: usize) -> Option<TypeId> {
        match self[ty] {
            Type::ArmTensor(Some(ref shape), element) if shape.len() > 1 => {
                let row = Type::ArmTensor(Some(shape[1..].to_vec()), element);
                Some(self.ty(row))
            }
            Type::Vector(_, element)
            | Type::Matrix(_, element)
            | Type::Array { element, .. }
            | Type::RuntimeArray { element, .. }
            | Type::SampledImage(element)
            | Type::CoopMatrix { element, .. }
            | Type::ArmTensor(_, element) => Some(element),
            _ => Some(self.body(ty)?.members.get(index)?.ty),
        }
    }

    /// Whether it is a struct, a matrix or an array.
    pub fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(
            self[ty],
            Type::Struct(_) | Type::Named(_) | Type::Matrix(..) | Type::Array { .. }
        )
    }

    /// How many parts a composite constant of the type lists.
    pub fn length(&self, ty: TypeId) -> Option<usize> {
        match self[ty] {
            Type::Vector(length, _) | Type::Matrix(length, _) => Some(length as usize),
            Type::Array { length, .. } => self.word(length).map(|length| length as usize),
            Type::ArmTensor(Some(ref shape), _) => shape.first().map(|&length| length as usize),
            Type::CoopMatrix { .. } => Some(1),
            _ => self.body(ty).map(|body| body.members.len()),
        }
    }

    /// The pointee and storage class of a pointer, however it is spelled.
    pub fn pointer(&self, ty: TypeId) -> Option<(TypeId, u32)> {
        match &self[ty] {
            &Type::Pointer { pointee, class, .. } => Some((pointee, class)),
            Type::Generic { name, operands, .. } if name == "Pointer" => {
                let Attr::Type(pointee) = self[*operands.get(1)?] else {
                    return None;
                };
                Some((
                    pointee,
                    Enumeration::named("StorageClass")
                        .read(0, self, operands[0])
                        .ok()?,
                ))
            }
            _ => None,
        }
    }

    /// The type that a constant's attribute states by itself.
    pub fn stated_type(&self, attr: AttrId) -> Option<TypeId> {
        match self[attr] {
            Attr::Scalar(_, ty) => Some(ty),
            Attr::Dense(_, ty) if !matches!(self[ty], Type::Tensor(..)) => Some(ty),
            _ => None,
        }
    }

    /// The structs that are a `Block` without saying so: as in MLIR, those behind a pointer into a
    /// buffer. One that lies inside another block is left out, because blocks cannot nest.
    pub fn implied_blocks(&self) -> Vec<TypeId> {
        const BUFFERS: [StorageClass; 4] = [
            StorageClass::Uniform,
            StorageClass::StorageBuffer,
            StorageClass::PushConstant,
            StorageClass::PhysicalStorageBuffer,
        ];
        let is_block = |ty| {
            let marks = |(kind, _): &(DecorationKind, _)| {
                [DecorationKind::Block, DecorationKind::BufferBlock].contains(kind)
            };
            self.body(ty).map(|body| body.decorations.iter().any(marks))
        };
        let mut implied = Vec::new();
        let mut pending = Vec::new();
        for ty in self.types() {
            match self.pointer(ty) {
                Some((pointee, class)) if BUFFERS.contains(&StorageClass::new(class)) => {
                    implied.extend((is_block(pointee) == Some(false)).then_some(pointee));
                }
                _ => pending.extend((is_block(ty) == Some(true)).then_some(ty)),
            }
        }
        pending.extend(&implied);
        let mut excluded = HashSet::new();
        while let Some(ty) = pending.pop() {
            if let Type::Array { element, .. } | Type::RuntimeArray { element, .. } = self[ty] {
                pending.extend(excluded.insert(element).then_some(element));
            } else if let Some(body) = self.body(ty) {
                pending.extend(
                    body.members
                        .iter()
                        .map(|member| member.ty)
                        .filter(|&ty| excluded.insert(ty)),
                );
            }
        }
        implied.retain(|&ty| excluded.insert(ty));
        implied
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
