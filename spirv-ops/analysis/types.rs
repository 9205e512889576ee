//! All the types of a module, with the facts that take a walk through a type's parts.

use super::{class::Class, ty::Ty};
use crate::{
    Module, Type, Value,
    ir::IdTable,
    spec::{FPEncoding, StorageClass, Trait},
};
use alloc::{vec, vec::Vec};

/// What a value of a type contains, at any depth, but not behind a pointer or in an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Holds(u32);

impl Holds {
    pub const NOTHING: Self = Self(0);
    pub const BOOL: Self = Self(1);
    /// An integer of any width.
    pub const INT: Self = Self(1 << 1);
    pub const INT8: Self = Self(1 << 2);
    pub const INT16: Self = Self(1 << 3);
    pub const INT64: Self = Self(1 << 4);
    /// A float of any width and encoding.
    pub const FLOAT: Self = Self(1 << 5);
    pub const FLOAT8: Self = Self(1 << 6);
    /// A 16-bit IEEE float.
    pub const HALF: Self = Self(1 << 7);
    pub const BFLOAT16: Self = Self(1 << 8);
    pub const DOUBLE: Self = Self(1 << 9);
    pub const MATRIX: Self = Self(1 << 10);
    pub const COOPERATIVE_MATRIX: Self = Self(1 << 11);
    pub const COOPERATIVE_VECTOR: Self = Self(1 << 12);
    pub const RUNTIME_ARRAY: Self = Self(1 << 13);
    /// An array whose length is no plain constant.
    pub const SPECIALIZED_ARRAY: Self = Self(1 << 14);
    /// A pointer into any storage class but `PhysicalStorageBuffer`.
    pub const LOGICAL_POINTER: Self = Self(1 << 15);
    pub const PHYSICAL_POINTER: Self = Self(1 << 16);
    /// A pointer into `StorageBuffer`.
    pub const BUFFER_POINTER: Self = Self(1 << 17);
    pub const WORKGROUP_POINTER: Self = Self(1 << 18);
    pub const UNTYPED_POINTER: Self = Self(1 << 19);
    /// An image, a sampler or a sampled image.
    pub const IMAGE_OR_SAMPLER: Self = Self(1 << 20);
    /// Those, or any other type without a bit pattern.
    pub const OPAQUE: Self = Self(1 << 21);
    /// Something that is no known type.
    pub const UNKNOWN: Self = Self(1 << 22);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// What the type is by itself, its parts aside.
    fn of(ty: Ty) -> Self {
        match ty.class() {
            Class::UNKNOWN => Self::UNKNOWN,
            Class::BOOL => Self::BOOL,
            Class::INT => Self::INT | Self::of_int(ty),
            Class::FLOAT => Self::FLOAT | Self::of_float(ty),
            Class::POINTER if ty.is_untyped_pointer() => {
                Self::UNTYPED_POINTER | Self::of_pointer(ty)
            }
            Class::POINTER => Self::of_pointer(ty),
            Class::MATRIX => Self::MATRIX,
            Class::RUNTIME_ARRAY => Self::RUNTIME_ARRAY,
            Class::ARRAY if ty.count().is_none() => Self::SPECIALIZED_ARRAY,
            Class::IMAGE | Class::SAMPLER | Class::SAMPLED_IMAGE => {
                Self::IMAGE_OR_SAMPLER | Self::OPAQUE
            }
            Class::ACCELERATION_STRUCTURE | Class::RAY_QUERY | Class::OPAQUE => Self::OPAQUE,
            _ if ty.is_cooperative_matrix() => Self::COOPERATIVE_MATRIX,
            _ if ty.is_cooperative_vector() => Self::COOPERATIVE_VECTOR,
            _ => Self::NOTHING,
        }
    }

    fn of_int(ty: Ty) -> Self {
        match ty.width() {
            Some(8) => Self::INT8,
            Some(16) => Self::INT16,
            Some(64) => Self::INT64,
            _ => Self::NOTHING,
        }
    }

    fn of_float(ty: Ty) -> Self {
        match (ty.width(), ty.encoding()) {
            (Some(8), _) => Self::FLOAT8,
            (Some(16), None) => Self::HALF,
            (_, Some(FPEncoding::BFloat16KHR)) => Self::BFLOAT16,
            (Some(64), _) => Self::DOUBLE,
            _ => Self::NOTHING,
        }
    }

    fn of_pointer(ty: Ty) -> Self {
        match ty.storage_class() {
            Some(StorageClass::PhysicalStorageBuffer) => Self::PHYSICAL_POINTER,
            Some(StorageClass::StorageBuffer) => Self::LOGICAL_POINTER | Self::BUFFER_POINTER,
            Some(StorageClass::Workgroup) => Self::LOGICAL_POINTER | Self::WORKGROUP_POINTER,
            _ => Self::LOGICAL_POINTER,
        }
    }
}

impl core::ops::BitOr for Holds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}

impl core::ops::BitAnd for Holds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// A type's place in [`Types`]. The default stands for every unknown type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TypeIndex(u32);

#[derive(Clone, Copy)]
struct Entry<'m> {
    ty: Ty<'m>,
    holds: Holds,
    under_arrays: TypeIndex,
    struct_depth: u32,
}

/// A snapshot of the types of a module.
pub(crate) struct Types<'m> {
    module: &'m Module,
    indexes: IdTable<TypeIndex>,
    entries: Vec<Entry<'m>>,
    held_anywhere: Holds,
}

impl<'m> Types<'m> {
    pub fn new(module: &'m Module) -> Self {
        let unknown = Entry {
            ty: Ty::unknown(module, Type(0)),
            holds: Holds::UNKNOWN,
            under_arrays: TypeIndex::default(),
            struct_depth: 0,
        };
        let mut types = Self {
            module,
            indexes: IdTable::new(module),
            entries: vec![unknown],
            held_anywhere: Holds::NOTHING,
        };
        let declarations = module.globals().filter(|op| op.is(Trait::Type));
        for id in declarations.filter_map(|op| op.result()) {
            types.add(Ty::new(module, Type(id.0)));
        }
        types
    }

    fn add(&mut self, ty: Ty<'m>) {
        let index = TypeIndex(self.entries.len() as u32);
        let mut entry = Entry {
            ty,
            holds: Holds::of(ty),
            under_arrays: index,
            struct_depth: 0,
        };
        let inner = ty.inner_id().filter(|_| ty.is(Class::COMPOSITE));
        for part in ty.member_ids().chain(inner) {
            entry.holds = entry.holds | self.holds_so_far(part);
            entry.struct_depth = entry.struct_depth.max(self.entry(part).struct_depth);
        }
        entry.struct_depth += u32::from(ty.is_struct());
        if let Some(element) = inner.filter(|_| ty.is(Class::ARRAYS)) {
            entry.under_arrays = self.entry(element).under_arrays;
        }
        self.held_anywhere = self.held_anywhere | entry.holds;
        self.indexes[ty.id()] = index;
        self.entries.push(entry);
    }

    /// Only a pointer may be used before its declaration, and a pointer has no parts.
    fn holds_so_far(&self, id: Type) -> Holds {
        if self.index(id) != TypeIndex::default() {
            return self.holds(id);
        }
        let later = Ty::new(self.module, id);
        if later.is_pointer() {
            Holds::of(later)
        } else {
            Holds::UNKNOWN
        }
    }

    #[inline]
    fn entry(&self, id: Type) -> &Entry<'m> {
        &self.entries[self.index(id).0 as usize]
    }

    #[inline]
    pub fn index(&self, id: Type) -> TypeIndex {
        self.indexes[id]
    }

    #[inline]
    pub fn at(&self, index: TypeIndex) -> &Ty<'m> {
        &self.entries[index.0 as usize].ty
    }

    #[inline]
    pub fn get(&self, id: Type) -> Ty<'m> {
        self.entry(id).ty
    }

    /// Whether the type is, or holds, something that is no known type.
    #[inline]
    pub fn is_obscure(&self, index: TypeIndex) -> bool {
        self.entries[index.0 as usize].holds.meets(Holds::UNKNOWN)
    }

    /// The type of a value.
    #[inline]
    pub fn of(&self, value: Value) -> Ty<'m> {
        let index = self.module.type_of(value).map(|id| self.index(id));
        *self.at(index.unwrap_or_default())
    }

    /// Every type, in the module's order.
    pub fn iter(&self) -> impl Iterator<Item = Ty<'m>> {
        self.entries.iter().skip(1).map(|entry| entry.ty)
    }

    /// What a value of the type contains.
    #[inline]
    pub fn holds(&self, id: Type) -> Holds {
        self.entry(id).holds
    }

    /// All that any type of the module holds.
    #[inline]
    pub fn held_anywhere(&self) -> Holds {
        self.held_anywhere
    }

    /// The type under all levels of arrays and runtime arrays. Any other type is its own.
    pub fn under_arrays(&self, id: Type) -> Ty<'m> {
        *self.at(self.entry(id).under_arrays)
    }

    /// How many structs nest in it, itself among them.
    pub fn struct_depth(&self, id: Type) -> u32 {
        self.entry(id).struct_depth
    }
}
