//! Types as something to `match` on.

use super::{Module, OpRef};
use crate::{
    Type, Value, match_op, op,
    spec::{Decoration, FPEncoding, List, Opcode, StorageClass, Trait, words::Decode},
};
use alloc::{borrow::Cow, vec::Vec};

/// One level of a type. Inner types are handles, so a recursive struct leads back to itself through
/// its pointer.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "fields are named as the specification names them"
)]
pub enum TypeView<'m> {
    Void,
    Bool,
    #[non_exhaustive]
    Int {
        width: u32,
        signed: bool,
    },
    #[non_exhaustive]
    Float {
        width: u32,
        encoding: Option<FPEncoding>,
    },
    #[non_exhaustive]
    Vector {
        component: Type,
        count: u32,
    },
    #[non_exhaustive]
    Matrix {
        column: Type,
        count: u32,
    },
    /// The length is a constant or a specialization constant.
    #[non_exhaustive]
    Array {
        element: Type,
        length: Value,
    },
    #[non_exhaustive]
    RuntimeArray {
        element: Type,
    },
    /// [`Module::members`] gives the members' names and layout.
    #[non_exhaustive]
    Struct {
        members: Vec<Type>,
    },
    /// An untyped pointer has no pointee.
    #[non_exhaustive]
    Pointer {
        storage_class: StorageClass,
        pointee: Option<Type>,
    },
    #[non_exhaustive]
    Function {
        result: Type,
        parameters: List<'m, Type>,
    },
    Image(op::TypeImage<'m>),
    Sampler,
    #[non_exhaustive]
    SampledImage {
        image: Type,
    },
    /// Any other type: cast the op to its view.
    Other(OpRef<'m>),
}

/// A member of a struct.
#[derive(Clone, Copy)]
pub struct Member<'m> {
    module: &'m Module,
    structure: Type,
    index: u32,
    ty: Type,
}

impl<'m> Member<'m> {
    /// Its place in the struct.
    pub fn index(&self) -> u32 {
        self.index
    }

    /// Its type.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// Its debug name.
    pub fn name(&self) -> Option<Cow<'m, str>> {
        self.module.member_name(self.structure, self.index)
    }

    /// Its `Offset`, in bytes.
    pub fn offset(&self) -> Option<u32> {
        self.decorations()
            .find_map(|decoration| decoration.offset())
    }

    /// All its decorations.
    pub fn decorations(&self) -> impl Iterator<Item = Decoration> + use<'m> {
        self.module
            .decorations_of(self.structure.0, Some(self.index))
    }
}

impl core::fmt::Debug for Member<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Member")
            .field("index", &self.index)
            .field("ty", &self.ty)
            .finish_non_exhaustive()
    }
}

impl<'m> TypeView<'m> {
    /// The one place that decodes a type's declaration.
    #[inline]
    pub(crate) fn of(op: OpRef<'m>) -> Self {
        match_op!(op {
            it: op::TypeInt => Self::Int { width: it.width(), signed: it.signedness() != 0 },
            it: op::TypeFloat => Self::Float {
                width: it.width(),
                // Older grammars have no accessor for it.
                encoding: it.operand_words().get(1).copied().map(FPEncoding::new),
            },
            it: op::TypeVector => Self::Vector {
                component: it.component_type(),
                count: it.component_count(),
            },
            it: op::TypeMatrix => Self::Matrix {
                column: it.column_type(),
                count: it.column_count(),
            },
            it: op::TypeArray => Self::Array {
                element: it.element_type(),
                length: it.length(),
            },
            it: op::TypeRuntimeArray => Self::RuntimeArray { element: it.element_type() },
            it: op::TypePointer => Self::Pointer {
                storage_class: it.storage_class(),
                pointee: Some(it.pointee()),
            },
            it: op::TypeUntypedPointerKHR => Self::Pointer {
                storage_class: it.storage_class(),
                pointee: None,
            },
            it: op::TypeFunction => Self::Function {
                result: it.return_type(),
                parameters: it.parameters(),
            },
            it: op::TypeImage => Self::Image(it),
            it: op::TypeSampledImage => Self::SampledImage { image: it.image_type() },
            _ => match op.opcode() {
                Opcode::TypeVoid => Self::Void,
                Opcode::TypeBool => Self::Bool,
                Opcode::TypeSampler => Self::Sampler,
                Opcode::TypeStruct => Self::Struct {
                    members: op.continued_ids().map(Type).collect(),
                },
                _ => Self::Other(op),
            },
        })
    }
}

impl Module {
    /// What a type is, unless it was erased or an unknown op defines it.
    pub fn type_view(&self, ty: Type) -> Option<TypeView<'_>> {
        let op = self.def(ty.0).filter(|op| op.is(Trait::Type));
        op.map(TypeView::of)
    }

    /// The members of a struct. Any other type has none.
    pub fn members(&self, structure: Type) -> impl Iterator<Item = Member<'_>> {
        let op = self
            .def(structure.0)
            .filter(|op| op.opcode() == Opcode::TypeStruct);
        let types = op.into_iter().flat_map(|op| op.continued_ids());
        types.zip(0..).map(move |(ty, index)| Member {
            module: self,
            structure,
            index,
            ty: Type(ty),
        })
    }

    /// What a pointer type points at.
    pub fn pointee(&self, pointer: Type) -> Option<Type> {
        Some(self.def(pointer.0)?.cast::<op::TypePointer>()?.pointee())
    }
}

impl<'m> OpRef<'m> {
    /// The ops after it that carry more of its operands.
    pub fn continuations(&self) -> impl Iterator<Item = OpRef<'m>> + use<'m> {
        self.module
            .ops_from(self.module.after(self.index))
            .take_while(|op| op.is(Trait::Continued))
    }

    /// The members of a struct or the parts of a composite constant, with those of its
    /// continuations.
    pub(crate) fn continued_ids(&self) -> impl Iterator<Item = u32> + use<'m> {
        let own = |op: OpRef<'m>| List::<u32>::decode(&mut op.operand_words());
        own(*self).chain(self.continuations().flat_map(own))
    }
}
