//! A summary of each type, so that most checks are a few comparisons. What is not known passes every check.

use super::{Checked, Verifier, findings::quote};
use crate::{
    Module, OpRef,
    spec::{Opcode, Trait, number::literal_bits},
};
use alloc::{format, string::String, vec, vec::Vec};
use core::{fmt::Display, hash::BuildHasher};
use hashbrown::DefaultHashBuilder;

/// The classes of types, one bit each. The generator's list says how definitions spell them, in this order.
pub(super) mod class {
    macro_rules! classes {
        ($($name:ident $text:literal,)*) => {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Bit { $($name),* }
            $(pub const $name: u32 = 1 << Bit::$name as u32;)*
            pub const NOUNS: &[&str] = &[$($text),*];
        };
    }

    classes! {
        VOID "void",
        BOOL "a bool",
        INT "an integer",
        FLOAT "a float",
        POINTER "a pointer",
        BOOL_VECTOR "a vector of bools",
        INT_VECTOR "a vector of integers",
        FLOAT_VECTOR "a vector of floats",
        POINTER_VECTOR "a vector of pointers",
        INT_COOPERATIVE "a cooperative matrix of integers",
        FLOAT_COOPERATIVE "a cooperative matrix of floats",
        MATRIX "a matrix",
        ARRAY "an array",
        RUNTIME_ARRAY "a runtime array",
        STRUCT "a struct",
        IMAGE "an image",
        SAMPLER "a sampler",
        SAMPLED_IMAGE "a sampled image",
        ACCELERATION_STRUCTURE "an acceleration structure",
        RAY_QUERY "a ray query",
        FUNCTION "a function type",
        OTHER "an opaque type",
    }

    pub const SCALAR: u32 = BOOL | INT | FLOAT | POINTER;
    pub const VECTOR: u32 = SCALAR * (BOOL_VECTOR / BOOL);
    pub const COOPERATIVE: u32 = INT_COOPERATIVE | FLOAT_COOPERATIVE;
    pub const INTS: u32 = INT | INT_VECTOR;
    pub const FLOATS: u32 = FLOAT | FLOAT_VECTOR;
    pub const OBJECT: u32 = (OTHER * 2 - 1) & !(VOID | FUNCTION);
}

#[derive(Clone, Copy)]
pub(super) struct Ty {
    /// 0 if the type is not known.
    pub id: u32,
    /// One bit of [`class`], or all if it is not known.
    pub class: u32,
    /// The components, columns, elements or members; 1 for a scalar.
    pub count: Option<u32>,
    /// Of the numbers in it; 0 if that is not known.
    pub width: u32,
    /// The component, column, element, pointee or image; an image's sampled type. 0 if there is none.
    pub inner: u32,
    pub is_signed: bool,
    /// Its shape is given by ids, so that types with different ids may be the same after specialization.
    pub is_loose: bool,
    /// Equal for arrays and structs that differ only in their decorations.
    pub shape: u64,
}

impl Ty {
    pub const UNKNOWN: Self = Self {
        id: 0,
        class: u32::MAX,
        count: None,
        width: 0,
        inner: 0,
        is_signed: false,
        is_loose: false,
        shape: 0,
    };

    /// Whether it may be of one of the classes.
    #[inline]
    pub fn is(&self, classes: u32) -> bool {
        self.class & classes != 0
    }

    /// Whether it is known to be of one of the classes.
    #[inline]
    pub fn is_surely(&self, classes: u32) -> bool {
        self.class & !classes == 0
    }

    #[inline]
    pub fn has_width(&self, width: u32) -> bool {
        self.width == width || self.width == 0 || width == 0
    }

    #[inline]
    pub fn has_count(&self, count: Option<u32>) -> bool {
        self.count
            .zip(count)
            .is_none_or(|(own, other)| own == other)
    }

    /// Whether it may be the same type.
    #[inline]
    pub fn matches(&self, other: &Self) -> bool {
        self.id == other.id
            || self.id == 0
            || other.id == 0
            || (self.is_loose || other.is_loose)
                && self.class == other.class
                && self.inner == other.inner
                && self.has_count(other.count)
    }
}

pub(super) struct Types {
    /// For each id, its place in `all`.
    places: Vec<u32>,
    all: Vec<Ty>,
}

impl Types {
    pub fn new(module: &Module) -> Self {
        let mut types = Self {
            places: vec![0; module.id_capacity()],
            all: vec![Ty::UNKNOWN],
        };
        let hasher = DefaultHashBuilder::default();
        for op in module
            .globals()
            .filter(|op| op.is(Trait::Type) && !is_continued(*op))
        {
            let mut ty = types.summarise(op);
            ty.shape = types.shape(op, &ty, &hasher);
            types.places[op.words()[1] as usize] = types.all.len() as u32;
            types.all.push(ty);
        }
        types
    }

    fn shape(&self, op: OpRef, ty: &Ty, hasher: &DefaultHashBuilder) -> u64 {
        let parts = match ty.class {
            class::ARRAY => &op.words()[2..3],
            class::STRUCT => &op.words()[2..],
            _ => return 0,
        };
        let part = |&id: &u32| {
            Some(self.get(id).shape)
                .filter(|&shape| shape != 0)
                .unwrap_or(id.into())
        };
        parts
            .iter()
            .map(part)
            .fold(hasher.hash_one((ty.class, ty.count)), |all, own| {
                hasher.hash_one((all, own))
            })
    }

    fn summarise(&self, op: OpRef) -> Ty {
        let word = |at: usize| op.words().get(at).copied().unwrap_or(0);
        let plain = |class| Ty {
            id: word(1),
            class,
            ..Ty::UNKNOWN
        };
        let scalar = |class, width| Ty {
            count: Some(1),
            width,
            ..plain(class)
        };
        let inner = self.get(word(2));
        let of_inner = |class, count| Ty {
            count,
            inner: word(2),
            width: inner.width,
            is_signed: inner.is_signed,
            ..plain(class)
        };
        let length = || integer(op.module(), word(3)).and_then(|length| u32::try_from(length).ok());
        let vector = || inner.class * (class::BOOL_VECTOR / class::BOOL);
        match op.opcode() {
            Opcode::TypeVoid => plain(class::VOID),
            Opcode::TypeBool => scalar(class::BOOL, 0),
            Opcode::TypeInt => Ty {
                is_signed: word(3) != 0,
                ..scalar(class::INT, word(2))
            },
            Opcode::TypeFloat => scalar(class::FLOAT, word(2)),
            Opcode::TypePointer | Opcode::TypeUntypedPointerKHR => Ty {
                inner: word(3),
                ..scalar(class::POINTER, 0)
            },
            Opcode::TypeVector if inner.is_surely(class::SCALAR) => {
                of_inner(vector(), Some(word(3)))
            }
            Opcode::TypeVectorIdEXT if inner.is_surely(class::SCALAR) => Ty {
                is_loose: true,
                ..of_inner(vector(), length())
            },
            Opcode::TypeCooperativeMatrixKHR | Opcode::TypeCooperativeMatrixNV
                if inner.is_surely(class::INT | class::FLOAT) =>
            {
                Ty {
                    is_loose: true,
                    ..of_inner(inner.class * (class::INT_COOPERATIVE / class::INT), None)
                }
            }
            Opcode::TypeMatrix => of_inner(class::MATRIX, Some(word(3))),
            Opcode::TypeArray => of_inner(class::ARRAY, length()),
            Opcode::TypeRuntimeArray | Opcode::TypeNodePayloadArrayAMDX => {
                of_inner(class::RUNTIME_ARRAY, None)
            }
            Opcode::TypeStruct => Ty {
                count: Some(op.words().len() as u32 - 2),
                ..plain(class::STRUCT)
            },
            Opcode::TypeImage => of_inner(class::IMAGE, None),
            Opcode::TypeSampler => plain(class::SAMPLER),
            Opcode::TypeSampledImage => of_inner(class::SAMPLED_IMAGE, None),
            Opcode::TypeAccelerationStructureKHR => plain(class::ACCELERATION_STRUCTURE),
            Opcode::TypeRayQueryKHR => plain(class::RAY_QUERY),
            Opcode::TypeFunction => plain(class::FUNCTION),
            Opcode::TypeVector => Ty::UNKNOWN,
            // An extension's type may be allowed wherever that extension says.
            _ if op.info().is_some_and(|info| info.needs.version.is_none()) => Ty {
                id: word(1),
                ..Ty::UNKNOWN
            },
            _ => plain(class::OTHER),
        }
    }

    #[inline]
    pub fn get(&self, id: u32) -> &Ty {
        &self.all[self
            .places
            .get(id as usize)
            .map_or(0, |&place| place as usize)]
    }
}

/// Whether the next op carries more of this one's operands.
pub(super) fn is_continued(op: OpRef) -> bool {
    op.next().is_some_and(|next| {
        next.is(Trait::Continued) || next.opcode() == Opcode::CompositeConstructContinuedINTEL
    })
}

/// The bits of an integer constant that cannot be specialized.
pub(super) fn integer(module: &Module, id: u32) -> Option<u64> {
    let op = module.def(id)?;
    let is_integer = module.def(op.result_type()?.0)?.opcode() == Opcode::TypeInt;
    match op.opcode() {
        Opcode::Constant if is_integer => u64::try_from(literal_bits(&op.words()[3..])).ok(),
        Opcode::ConstantNull if is_integer => Some(0),
        _ => None,
    }
}

impl<'m> Verifier<'m> {
    /// The type of a value, or a type itself.
    #[inline]
    pub(super) fn type_of(&self, id: u32) -> &Ty {
        self.types.get(self.ids.get(id).ty)
    }

    #[inline]
    pub(super) fn inner(&self, ty: &Ty) -> &Ty {
        self.types.get(ty.inner)
    }

    /// The scalar in a vector or a matrix. Any other type is its own.
    pub(super) fn component<'a>(&'a self, ty: &'a Ty) -> &'a Ty {
        let column = if ty.is(class::MATRIX) {
            self.inner(ty)
        } else {
            ty
        };
        if column.is(class::VECTOR | class::COOPERATIVE) {
            self.inner(column)
        } else {
            column
        }
    }

    /// The words of the instruction that declares it; none if it is not known.
    pub(super) fn words_of(&self, ty: &Ty) -> &'m [u32] {
        self.module.def(ty.id).map_or(&[], |op| op.words())
    }

    pub(super) fn member(&self, ty: &Ty, index: usize) -> &Ty {
        let members = self
            .words_of(ty)
            .get(2..)
            .filter(|_| ty.is_surely(class::STRUCT));
        self.types.get(
            members
                .and_then(|members| members.get(index))
                .copied()
                .unwrap_or(0),
        )
    }

    /// Its declaration, for a message.
    #[cold]
    pub(super) fn show(&self, ty: &Ty) -> String {
        self.module
            .def(ty.id)
            .map_or("an unknown type".into(), |op| format!("`{}`", quote(op)))
    }

    #[inline]
    pub(super) fn expect_type(
        &self,
        what: impl Display,
        found: &Ty,
        wanted: &Ty,
        source: impl Display,
    ) -> Checked {
        if found.matches(wanted) {
            return Ok(());
        }
        Err(format!(
            "{what} must have {source}, {}, but has {}",
            self.show(wanted),
            self.show(found)
        ))
    }

    #[inline]
    pub(super) fn expect_class(&self, what: impl Display, found: &Ty, classes: u32) -> Checked {
        if found.is(classes) {
            Ok(())
        } else {
            Err(format!(
                "{what} must be {}, but has {}",
                nouns(classes),
                self.show(found)
            ))
        }
    }
}

/// The classes in words.
#[cold]
pub(super) fn nouns(classes: u32) -> String {
    let groups = [
        (class::OBJECT, "of a type that has values"),
        (class::VECTOR, "a vector"),
        (class::COOPERATIVE, "a cooperative matrix"),
    ];
    let singles = class::NOUNS
        .iter()
        .zip(0..)
        .map(|(noun, bit)| (1 << bit, *noun));
    let (mut left, mut found) = (classes, Vec::new());
    for (bits, noun) in groups.into_iter().chain(singles) {
        if left & bits == bits {
            left &= !bits;
            found.push((bits.trailing_zeros(), noun));
        }
    }
    found.sort_unstable();
    found
        .iter()
        .map(|(_, noun)| *noun)
        .collect::<Vec<_>>()
        .join(" or ")
}
