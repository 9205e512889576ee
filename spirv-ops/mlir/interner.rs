//! Holds each type and attribute once, so that equality is a comparison of handles.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};
use core::ops::Index;

use hashbrown::{DefaultHashBuilder, HashMap, HashSet, HashTable};

use super::enums::Enumeration;
use super::fault::{Fault, Result};
use super::growth::Grow;
use super::interned::{Attr, AttrId, Constant, Sign, Struct, Type, TypeId, sign_extend};
use crate::spec::{DecorationKind, StorageClass};

/// Distinct items, numbered in the order of first mention.
struct Pool<T> {
    items: Vec<T>,
    numbers: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            numbers: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }
}

impl<T: Eq + Hash> Pool<T> {
    fn intern(&mut self, item: T) -> u32 {
        let hash = self.hasher.hash_one(&item);
        if let Some(&known) = self
            .numbers
            .find(hash, |&it| self.items[it as usize] == item)
        {
            return known;
        }
        let number = self.items.len() as u32;
        self.items.push_sparingly(item);
        let rehash = |&it: &u32| self.hasher.hash_one(&self.items[it as usize]);
        self.numbers.insert_unique(hash, number, rehash);
        number
    }
}

#[derive(Default)]
pub(super) struct Interner {
    types: Pool<Type>,
    attrs: Pool<Attr>,
    /// The [`Type::Struct`] behind each [`Type::Named`].
    pub bodies: HashMap<TypeId, TypeId>,
    /// Identified structs through which a type may lead back to itself.
    pub recursive: HashSet<TypeId>,
}

impl Index<TypeId> for Interner {
    type Output = Type;
    fn index(&self, id: TypeId) -> &Type {
        &self.types.items[id.0 as usize]
    }
}

impl Index<AttrId> for Interner {
    type Output = Attr;
    fn index(&self, id: AttrId) -> &Attr {
        &self.attrs.items[id.0 as usize]
    }
}

impl Interner {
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

    pub fn array(&mut self, items: Vec<AttrId>) -> AttrId {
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
                let class = Enumeration::storage_class().read(0, self, operands[0]);
                Some((pointee, class.ok()?))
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

    /// A constant that states its type, itself or as `#spirv.constant<value, type, {decorations}>`.
    pub fn typed_constant(&self, attr: AttrId) -> Option<Constant> {
        if let Some(ty) = self.stated_type(attr) {
            return Some(Constant::plain(attr, ty));
        }
        let (value, ty, decorations) = match self.values_of(attr, "constant")?[..] {
            [value, ty] => (value, ty, None),
            [value, ty, decorations] => (value, ty, Some(decorations)),
            _ => return None,
        };
        let Attr::Type(ty) = self[ty] else {
            return None;
        };
        Some(Constant {
            value,
            ty,
            decorations,
        })
    }

    /// The attribute that [`Self::typed_constant`] reads.
    pub fn typed(&mut self, constant: Constant) -> AttrId {
        if constant.decorations.is_none() && self.stated_type(constant.value) == Some(constant.ty) {
            return constant.value;
        }
        let mut parts = alloc::vec![constant.value, self.attr(Attr::Type(constant.ty))];
        parts.extend(constant.decorations);
        self.dialect("constant", &parts)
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
                let members = body.members.iter().map(|member| member.ty);
                pending.extend(members.filter(|&ty| excluded.insert(ty)));
            }
        }
        implied.retain(|&ty| excluded.insert(ty));
        implied
    }
}

impl Enumeration {
    /// `#spirv.kind<Name>`, or the number if it has no name.
    pub fn attr(self, interner: &mut Interner, value: u32) -> AttrId {
        let Some(word) = self.spell(value) else {
            return interner.int(value);
        };
        let word = interner.attr(Attr::Word(word.into()));
        interner.dialect(&self.mnemonic(), &[word])
    }

    /// The value of `#spirv.kind<Name>`, of a bare or quoted name, or of a number.
    pub fn read(self, at: usize, interner: &Interner, attr: AttrId) -> Result<u32> {
        let expected = || Fault::new(at, format!("expected `#spirv.{}<…>`", self.mnemonic()));
        match &interner[attr] {
            Attr::Dialect(name, _) if !name.is_empty() && *name != self.mnemonic() => {
                Err(expected())
            }
            Attr::String(name) => self.parse(at, &String::from_utf8_lossy(name)),
            _ => interner.enumerant(attr).map_or_else(
                || interner.word(attr).ok_or_else(expected),
                |name| self.parse(at, name),
            ),
        }
    }
}
