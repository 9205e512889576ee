//! All the types of a module, with the facts that take a walk through a type's parts.

use super::{class::Class, ty::Ty};
use crate::{
    Module, Type, Value,
    ir::IdTable,
    spec::{FPEncoding, StorageClass, Trait},
};
use alloc::{vec, vec::Vec};

bitflags::bitflags! {
    /// What a value of a type contains, at any depth, but not behind a pointer or in an image.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Holds: u32 {
        /// A Boolean.
        const BOOL = 1;
        /// An integer of any width.
        const INT = 1 << 1;
        /// An 8-bit integer.
        const INT8 = 1 << 2;
        /// A 16-bit integer.
        const INT16 = 1 << 3;
        /// A 64-bit integer.
        const INT64 = 1 << 4;
        /// A float of any width and encoding.
        const FLOAT = 1 << 5;
        /// An 8-bit float.
        const FLOAT8 = 1 << 6;
        /// A 16-bit IEEE float.
        const HALF = 1 << 7;
        /// A 16-bit brain float.
        const BFLOAT16 = 1 << 8;
        /// A 64-bit float.
        const DOUBLE = 1 << 9;
        /// A matrix.
        const MATRIX = 1 << 10;
        /// A cooperative matrix.
        const COOPERATIVE_MATRIX = 1 << 11;
        /// A vector whose length is an id.
        const COOPERATIVE_VECTOR = 1 << 12;
        /// A runtime array.
        const RUNTIME_ARRAY = 1 << 13;
        /// An array whose length is no plain constant.
        const SPECIALIZED_ARRAY = 1 << 14;
        /// A pointer into any storage class but `PhysicalStorageBuffer`.
        const LOGICAL_POINTER = 1 << 15;
        /// A pointer into `PhysicalStorageBuffer`.
        const PHYSICAL_POINTER = 1 << 16;
        /// A pointer into `StorageBuffer`.
        const BUFFER_POINTER = 1 << 17;
        /// A pointer into `Workgroup`.
        const WORKGROUP_POINTER = 1 << 18;
        /// A pointer without a pointee.
        const UNTYPED_POINTER = 1 << 19;
        /// An image, a sampler or a sampled image.
        const IMAGE_OR_SAMPLER = 1 << 20;
        /// Those, or any other type without a bit pattern.
        const OPAQUE = 1 << 21;
        /// Something that is no known type.
        const UNKNOWN = 1 << 22;
        /// A type with the trait `descriptor`.
        const DESCRIPTOR = 1 << 23;
        /// A float in one of the OCP microscaling formats.
        const MICROSCALING = 1 << 24;
        /// A float of fewer than 8 bits.
        const SUB_BYTE_FLOAT = 1 << 25;
    }
}

impl Holds {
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
                Self::IMAGE_OR_SAMPLER | Self::DESCRIPTOR | Self::OPAQUE
            }
            _ if ty.is_descriptor() => Self::DESCRIPTOR | Self::OPAQUE,
            Class::ACCELERATION_STRUCTURE | Class::RAY_QUERY | Class::OPAQUE => Self::OPAQUE,
            _ if ty.is_cooperative_matrix() => Self::COOPERATIVE_MATRIX,
            _ if ty.is_cooperative_vector() => Self::COOPERATIVE_VECTOR,
            _ => Self::empty(),
        }
    }

    fn of_int(ty: Ty) -> Self {
        match ty.width() {
            Some(8) => Self::INT8,
            Some(16) => Self::INT16,
            Some(64) => Self::INT64,
            _ => Self::empty(),
        }
    }

    fn of_float(ty: Ty) -> Self {
        match (ty.width(), ty.encoding()) {
            (Some(..8), Some(_)) => Self::SUB_BYTE_FLOAT | Self::MICROSCALING,
            (_, Some(FPEncoding::Float8UnsignedE8M0EXT | FPEncoding::MXInt8EXT)) => {
                Self::FLOAT8 | Self::MICROSCALING
            }
            (Some(8), _) => Self::FLOAT8,
            (Some(16), None) => Self::HALF,
            (_, Some(FPEncoding::BFloat16KHR)) => Self::BFLOAT16,
            (Some(64), _) => Self::DOUBLE,
            _ => Self::empty(),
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
pub struct Types<'m> {
    module: &'m Module,
    indexes: IdTable<TypeIndex>,
    entries: Vec<Entry<'m>>,
    held_anywhere: Holds,
}

impl<'m> Types<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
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
            held_anywhere: Holds::empty(),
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
            entry.holds |= self.holds_so_far(part);
            entry.struct_depth = entry.struct_depth.max(self.entry(part).struct_depth);
        }
        entry.struct_depth += u32::from(ty.is_struct());
        if let Some(element) = inner.filter(|_| ty.is(Class::ARRAYS)) {
            entry.under_arrays = self.entry(element).under_arrays;
        }
        self.held_anywhere |= entry.holds;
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
    pub(crate) fn index(&self, id: Type) -> TypeIndex {
        self.indexes[id]
    }

    #[inline]
    pub(crate) fn at(&self, index: TypeIndex) -> &Ty<'m> {
        &self.entries[index.0 as usize].ty
    }

    /// What a type is.
    #[inline]
    pub fn get(&self, id: Type) -> Ty<'m> {
        self.entry(id).ty
    }

    /// Whether the type is, or holds, something that is no known type.
    #[cfg(feature = "verify")]
    #[inline]
    pub(crate) fn is_obscure(&self, index: TypeIndex) -> bool {
        self.entries[index.0 as usize]
            .holds
            .intersects(Holds::UNKNOWN)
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
