//! What a type is, as the answers to the commonest questions.

use super::{class::Class, constants::Integer};
use crate::{
    Module, OpRef, Type, Value,
    ir::TypeView,
    match_op, op,
    spec::{FPEncoding, Opcode, StorageClass, Trait},
};
use core::fmt;

/// A type, with the answers to the commonest questions at hand. It needs no snapshot.
///
/// An id that is no type gives a `Ty` of no class, for which every test fails.
#[derive(Clone, Copy)]
pub struct Ty<'m> {
    module: &'m Module,
    id: Type,
    class: Class,
    /// The op that declares it; `OpNop` if it is not known.
    opcode: Opcode,
    is_signed: bool,
    /// Whether its floats have an encoding operand.
    is_encoded: bool,
    /// Of the numbers in a scalar, a vector or a matrix.
    width: Option<u32>,
    count: Option<u32>,
    /// The component, column, element, pointee or image; an image's sampled type.
    inner: Option<Type>,
    storage_class: Option<StorageClass>,
}

impl<'m> Ty<'m> {
    /// The type with this id.
    pub fn new(module: &'m Module, id: Type) -> Self {
        let unknown = Self::unknown(module, id);
        let Some(op) = unknown.op() else {
            return unknown;
        };
        let plain = Self {
            opcode: op.opcode(),
            ..unknown
        };
        // The view of a struct would list its members.
        if op.opcode() == Opcode::TypeStruct {
            return Self {
                class: Class::STRUCT,
                count: Some(member_count(op)),
                ..plain
            };
        }
        let view = TypeView::of(op);
        plain
            .as_scalar(&view)
            .unwrap_or_else(|| plain.as_other(view))
    }

    /// The type of a value.
    pub fn of(module: &'m Module, value: Value) -> Self {
        match module.type_of(value) {
            Some(id) => Self::new(module, id),
            None => Self::unknown(module, Type(value.0)),
        }
    }

    pub(super) fn unknown(module: &'m Module, id: Type) -> Self {
        Self {
            module,
            id,
            class: Class::UNKNOWN,
            opcode: Opcode::Nop,
            is_signed: false,
            is_encoded: false,
            width: None,
            count: None,
            inner: None,
            storage_class: None,
        }
    }

    #[inline]
    fn as_scalar(self, view: &TypeView) -> Option<Self> {
        let scalar = |class| Self {
            class,
            count: Some(1),
            ..self
        };
        Some(match *view {
            TypeView::Int { width, signed } => Self {
                width: Some(width),
                is_signed: signed,
                ..scalar(Class::INT)
            },
            TypeView::Float { width, encoding } => Self {
                width: Some(width),
                is_encoded: encoding.is_some(),
                ..scalar(Class::FLOAT)
            },
            TypeView::Pointer {
                storage_class,
                pointee,
            } => Self {
                inner: pointee,
                storage_class: Some(storage_class),
                ..scalar(Class::POINTER)
            },
            TypeView::Bool => scalar(Class::BOOL),
            _ => return None,
        })
    }

    fn as_other(self, view: TypeView) -> Self {
        let plain = |class| Self { class, ..self };
        let around = |class, inner| Self {
            inner: Some(inner),
            ..plain(class)
        };
        let count_of = |value: Value| Integer::of(self.module, value)?.to::<u32>();
        match view {
            TypeView::Void => plain(Class::VOID),
            TypeView::Vector { component, count } => self.as_vector(component, Some(count)),
            TypeView::Matrix { column, count } => self.as_matrix(column, count),
            TypeView::Array { element, length } => Self {
                count: count_of(length),
                ..around(Class::ARRAY, element)
            },
            TypeView::RuntimeArray { element } => around(Class::RUNTIME_ARRAY, element),
            TypeView::Function { .. } => plain(Class::FUNCTION),
            TypeView::Image(image) => around(Class::IMAGE, image.sampled_type()),
            TypeView::Sampler => plain(Class::SAMPLER),
            TypeView::SampledImage { image } => around(Class::SAMPLED_IMAGE, image),
            TypeView::Other(op) => match_op!(op {
                it: op::TypeVectorIdEXT => {
                    self.as_vector(it.component_type(), count_of(it.component_count()))
                },
                it: op::TypeNodePayloadArrayAMDX => around(Class::RUNTIME_ARRAY, it.payload_type()),
                it: op::TypeCooperativeMatrixKHR => self.as_cooperative(it.component_type()),
                it: op::TypeCooperativeMatrixNV => self.as_cooperative(it.component_type()),
                it: op::TypeTensorARM => around(Class::OPAQUE, it.element_type()),
                _it: op::TypeAccelerationStructureKHR => plain(Class::ACCELERATION_STRUCTURE),
                _it: op::TypeRayQueryKHR => plain(Class::RAY_QUERY),
                _ => plain(Class::OPAQUE),
            }),
            _ => self,
        }
    }

    /// Looks one level down only, so that a type which holds itself cannot recurse.
    fn scalar(self, id: Type) -> Self {
        let unknown = Self::unknown(self.module, id);
        let op = unknown.op().filter(|op| op.opcode() != Opcode::TypeStruct);
        let scalar = op.and_then(|op| unknown.as_scalar(&TypeView::of(op)));
        scalar.unwrap_or(unknown)
    }

    fn holding(self, class: Class, inner: Type, scalar: Self) -> Self {
        Self {
            class,
            inner: Some(inner),
            width: scalar.width,
            is_signed: scalar.is_signed,
            is_encoded: scalar.is_encoded,
            ..self
        }
    }

    fn as_vector(self, component: Type, count: Option<u32>) -> Self {
        let scalar = self.scalar(component);
        let class = match scalar.class {
            Class::BOOL => Class::BOOL_VECTOR,
            Class::INT => Class::INT_VECTOR,
            Class::FLOAT => Class::FLOAT_VECTOR,
            Class::POINTER => Class::POINTER_VECTOR,
            _ => Class::UNKNOWN,
        };
        Self {
            count,
            ..self.holding(class, component, scalar)
        }
    }

    fn as_matrix(self, column: Type, count: u32) -> Self {
        let vector = self
            .module
            .def(column.0)
            .and_then(OpRef::cast::<op::TypeVector>);
        let scalar = self.scalar(vector.map_or(column, |it| it.component_type()));
        Self {
            count: Some(count),
            ..self.holding(Class::MATRIX, column, scalar)
        }
    }

    fn as_cooperative(self, component: Type) -> Self {
        let scalar = self.scalar(component);
        let class = match scalar.class {
            Class::INT => Class::INT_COOPERATIVE,
            Class::FLOAT => Class::FLOAT_COOPERATIVE,
            _ => Class::UNKNOWN,
        };
        self.holding(class, component, scalar)
    }

    /// Its handle.
    #[inline]
    pub fn id(&self) -> Type {
        self.id
    }

    /// The opcode of its declaration.
    #[inline]
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// Its declaration.
    pub fn op(&self) -> Option<OpRef<'m>> {
        self.module.def(self.id.0).filter(|op| op.is(Trait::Type))
    }

    /// The view of its declaration, if that is of this kind.
    pub fn cast<V: crate::ir::OpView<'m>>(&self) -> Option<V> {
        self.module.def(self.id.0)?.cast()
    }

    /// Its one class.
    #[inline]
    pub fn class(&self) -> Class {
        self.class
    }

    /// Whether it is of one of the classes.
    #[inline]
    pub fn is(&self, classes: Class) -> bool {
        self.class.intersects(classes)
    }

    /// Whether it is a type that the grammar describes.
    #[inline]
    pub fn is_known(&self) -> bool {
        self.class != Class::UNKNOWN
    }

    /// Whether it is an integer scalar of this width.
    pub fn is_int_of(&self, width: u32) -> bool {
        self.is_int() && self.has_width(width)
    }

    /// Whether it is a float scalar of this width.
    pub fn is_float_of(&self, width: u32) -> bool {
        self.is_float() && self.has_width(width)
    }

    /// Whether it is a signed integer, or a vector or a cooperative matrix of them.
    #[inline]
    pub fn is_signed(&self) -> bool {
        self.is_signed
    }

    /// Whether it is an unsigned integer, or a vector or a cooperative matrix of them.
    pub fn is_unsigned(&self) -> bool {
        self.is(Class::INTS | Class::INT_COOPERATIVE) && !self.is_signed
    }

    /// Whether it is a vector whose length is an id, as that of a cooperative vector is.
    pub fn is_cooperative_vector(&self) -> bool {
        self.opcode == Opcode::TypeVectorIdEXT
    }

    /// Whether it is a pointer without a pointee.
    pub fn is_untyped_pointer(&self) -> bool {
        self.opcode == Opcode::TypeUntypedPointerKHR
    }

    /// The bits of each number in a scalar, a vector, a matrix or a cooperative matrix.
    #[inline]
    pub fn width(&self) -> Option<u32> {
        self.width
    }

    /// Whether its numbers have this many bits.
    #[inline]
    pub fn has_width(&self, width: u32) -> bool {
        self.width == Some(width)
    }

    /// Whether it has no floats of another encoding than IEEE 754's.
    #[inline]
    pub fn is_ieee(&self) -> bool {
        !self.is_encoded
    }

    /// The encoding of its floats, unless that is IEEE 754's.
    pub fn encoding(&self) -> Option<FPEncoding> {
        let float = self.component().cast::<op::TypeFloat>()?;
        float.floating_point_encoding()
    }

    /// How many components, columns, elements or members it has; 1 for a scalar. A length that
    /// can be specialized gives none.
    #[inline]
    pub fn count(&self) -> Option<u32> {
        self.count
    }

    /// The id that gives the length of an array.
    pub fn length(&self) -> Option<Value> {
        Some(self.cast::<op::TypeArray>()?.length())
    }

    /// The storage class of a pointer.
    #[inline]
    pub fn storage_class(&self) -> Option<StorageClass> {
        self.storage_class
    }

    /// The storage class of a pointer that is no buffer address.
    #[inline]
    pub fn logical_class(&self) -> Option<StorageClass> {
        self.storage_class
            .filter(|&class| class != StorageClass::PhysicalStorageBuffer)
    }

    /// Whether its values are handles of resources: images, samplers and their like.
    pub fn is_descriptor(&self) -> bool {
        self.opcode.is(Trait::Descriptor)
    }

    /// The id of its component, column, element, pointee or image, or of an image's sampled type.
    #[inline]
    pub fn inner_id(&self) -> Option<Type> {
        self.inner
    }

    fn inner_of(&self, classes: Class) -> Option<Self> {
        let inner = self.inner.filter(|_| self.is(classes))?;
        Some(Self::new(self.module, inner))
    }

    /// The scalar in a vector, a matrix or a cooperative matrix. Any other type is its own.
    pub fn component(&self) -> Self {
        let column = self.column().unwrap_or(*self);
        column
            .inner_of(Class::VECTOR | Class::COOPERATIVE)
            .unwrap_or(column)
    }

    /// The column of a matrix.
    pub fn column(&self) -> Option<Self> {
        self.inner_of(Class::MATRIX)
    }

    /// The element of an array, a runtime array or a tensor.
    pub fn element(&self) -> Option<Self> {
        self.inner_of(Class::ARRAYS | Class::OPAQUE)
    }

    /// What a typed pointer points at.
    pub fn pointee(&self) -> Option<Self> {
        self.inner_of(Class::POINTER)
    }

    /// The image type of an image or a sampled image.
    pub fn image(&self) -> Option<op::TypeImage<'m>> {
        self.inner_of(Class::SAMPLED_IMAGE).unwrap_or(*self).cast()
    }

    /// The sampled type of an image or a sampled image.
    pub fn sampled_type(&self) -> Option<Self> {
        Some(Self::new(self.module, self.image()?.sampled_type()))
    }

    /// The ids of a struct's members, with those of its continuations.
    pub fn member_ids(&self) -> impl Iterator<Item = Type> + use<'m> {
        let structure = self.op().filter(|_| self.is_struct());
        structure
            .into_iter()
            .flat_map(|op| op.continued_ids())
            .map(Type)
    }

    /// The members of a struct.
    pub fn members(&self) -> impl Iterator<Item = Self> + use<'m> {
        let module = self.module;
        self.member_ids().map(move |id| Self::new(module, id))
    }

    /// The id of one member of a struct, found without passing the others.
    pub fn member_id(&self, index: u32) -> Option<Type> {
        let structure = self.op().filter(|_| self.is_struct())?;
        let mut index = index as usize;
        for part in core::iter::once(structure).chain(structure.continuations()) {
            let own = part.operand_words();
            match own.get(index) {
                Some(&member) => return Some(Type(member)),
                None => index -= own.len(),
            }
        }
        None
    }

    /// One member of a struct.
    pub fn member(&self, index: u32) -> Option<Self> {
        Some(Self::new(self.module, self.member_id(index)?))
    }

    /// The type one level down in a composite. Only a struct needs the index.
    pub fn constituent(&self, index: Option<u32>) -> Option<Self> {
        match self.class {
            Class::STRUCT => self.member(index?),
            _ => self.inner_of(Class::COMPOSITE),
        }
    }
}

macro_rules! class_tests {
    ($($name:ident: $class:ident,)*) => {
        impl Ty<'_> {$(
            #[doc = concat!("Whether it is of [`Class::", stringify!($class), "`].")]
            #[inline]
            pub fn $name(&self) -> bool {
                self.is(Class::$class)
            }
        )*}
    };
}

class_tests! {
    is_void: VOID,
    is_bool: BOOL,
    is_int: INT,
    is_float: FLOAT,
    is_pointer: POINTER,
    is_vector: VECTOR,
    is_matrix: MATRIX,
    is_array: ARRAY,
    is_runtime_array: RUNTIME_ARRAY,
    is_any_array: ARRAYS,
    is_struct: STRUCT,
    is_cooperative_matrix: COOPERATIVE,
}

fn member_count(structure: OpRef) -> u32 {
    let parts = core::iter::once(structure).chain(structure.continuations());
    parts.map(|part| part.operand_words().len() as u32).sum()
}

/// Types are equal if their ids are.
impl PartialEq for Ty<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Ty<'_> {}

/// Its declaration between backticks, for a message.
impl fmt::Display for Ty<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.op() {
            Some(op) => write!(f, "`{}`", super::quote::quote(op)),
            None => f.write_str("an unknown type"),
        }
    }
}

impl fmt::Debug for Ty<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
