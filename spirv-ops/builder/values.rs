//! Scalars, constants, variables and imports.

use super::{Builder, NO_ID, infer::Infer};
use crate::{
    Id, Type, Value,
    analysis::Ty,
    ir::Constant,
    spec::{Decoration, Opcode, SetInfo, StorageClass, walk::Context, words::Words},
};
use alloc::{format, vec::Vec};

/// A Rust type that has a SPIR-V scalar type: `bool`, integers up to 64 bits, `f32` and `f64`.
pub trait Scalar: Into<Constant> + sealed::Scalar {}

mod sealed {
    pub trait Scalar {
        fn build_type(builder: &mut super::Builder) -> super::Type;
    }
}

macro_rules! scalars {
    ($($($rust:ty)* => |$b:ident| $build:expr;)*) => {$($(
        impl Scalar for $rust {}

        impl sealed::Scalar for $rust {
            #[track_caller]
            fn build_type($b: &mut Builder) -> Type {
                $build
            }
        }
    )*)*};
}

scalars! {
    bool => |b| b.type_bool();
    u8 u16 u32 u64 => |b| b.type_int(Self::BITS, 0);
    i8 i16 i32 i64 => |b| b.type_int(Self::BITS, 1);
    f32 f64 => |b| b.type_float(size_of::<Self>() as u32 * 8);
}

/// # Types, constants and variables
impl Builder {
    /// The type for a Rust scalar: `b.scalar_type::<f32>()`.
    #[track_caller]
    pub fn scalar_type<T: Scalar>(&mut self) -> Type {
        T::build_type(self)
    }

    /// The type of a vector of Rust scalars.
    #[track_caller]
    pub fn vector_type<T: Scalar>(&mut self, count: u32) -> Type {
        let component = self.scalar_type::<T>();
        self.type_vector(component, count)
    }

    /// The constant for a Rust scalar: `b.scalar(1.5f32)`.
    #[track_caller]
    pub fn scalar<T: Scalar>(&mut self, value: T) -> Value {
        let ty = self.scalar_type::<T>();
        self.constant(ty, value)
    }

    /// A constant of any type. A float is rounded to the type, and an integer must fit it.
    #[track_caller]
    pub fn constant(&mut self, ty: Type, value: impl Into<Constant>) -> Value {
        self.any_constant(ty, &value.into(), false)
    }

    /// A scalar specialization constant with its `SpecId`.
    #[track_caller]
    pub fn spec_constant(&mut self, ty: Type, default: impl Into<Constant>, spec_id: u32) -> Value {
        let value = self.any_constant(ty, &default.into(), true);
        self.decorate(value, Decoration::SpecId(spec_id));
        value
    }

    #[track_caller]
    fn any_constant(&mut self, ty: Type, value: &Constant, is_spec: bool) -> Value {
        let is_bool = Ty::new(&self.module, ty).is_bool();
        let (plain, specialized, operands) = match value {
            Constant::Bool(true) => (
                Opcode::ConstantTrue,
                Opcode::SpecConstantTrue,
                is_bool.then(Vec::new),
            ),
            Constant::Bool(false) => (
                Opcode::ConstantFalse,
                Opcode::SpecConstantFalse,
                is_bool.then(Vec::new),
            ),
            Constant::Null => (
                Opcode::ConstantNull,
                Opcode::ConstantNull,
                (!is_spec).then(Vec::new),
            ),
            Constant::Composite(parts) => {
                let parts = Some(Words::of(&[parts]).words);
                (
                    Opcode::ConstantComposite,
                    Opcode::SpecConstantComposite,
                    parts,
                )
            }
            _ => {
                let literal = self
                    .module
                    .number_type(ty.0)
                    .and_then(|it| value.literal(it));
                (Opcode::Constant, Opcode::SpecConstant, literal)
            }
        };
        if operands.is_none() {
            self.fail(format_args!("type {ty} cannot hold {value:?}"));
        }
        let opcode = if is_spec { specialized } else { plain };
        self.core_op(opcode, Infer::Given(ty), &[&operands.unwrap_or_default()])
    }

    /// A specialization constant computed by an op from `operands` and then `literals`.
    #[track_caller]
    pub fn spec_constant_op(
        &mut self,
        ty: Type,
        operation: Opcode,
        operands: &[Value],
        literals: &[u32],
    ) -> Value {
        self.core_op(
            Opcode::SpecConstantOp,
            Infer::Given(ty),
            &[&operation, &operands, &literals],
        )
    }

    /// An undefined value for use in any function. The module gets one `OpUndef` a type.
    #[track_caller]
    pub fn undef(&mut self, ty: Type) -> Value {
        self.core_op(Opcode::Undef, Infer::Given(ty), &[])
    }

    /// A variable of the current function that holds a `ty`. It goes at the function's start.
    #[track_caller]
    pub fn local(&mut self, ty: Type) -> Value {
        self.global(StorageClass::Function, ty)
    }

    /// A variable that holds a `ty`.
    #[track_caller]
    pub fn global(&mut self, storage_class: StorageClass, ty: Type) -> Value {
        let pointer = self.pointer_to(storage_class, ty);
        self.variable(pointer, storage_class)
    }

    /// The type that a pointer points at.
    #[track_caller]
    pub fn pointee_of(&mut self, pointer: Value) -> Type {
        let pointee = Ty::of(&self.module, pointer).pointee().map(|ty| ty.id());
        if pointee.is_none() {
            self.fail(format_args!("{pointer} is no typed pointer"));
        }
        pointee.unwrap_or(Type(NO_ID))
    }

    /// Imports an extended set. The methods for extended ops do this themselves.
    #[track_caller]
    pub fn ext_inst_import(&mut self, name: &str) -> Id {
        self.core_op(Opcode::ExtInstImport, Infer::Untyped, &[&name])
    }

    /// An extended op by its number, for non-semantic sets that the grammar does not know.
    #[track_caller]
    pub fn ext_inst(
        &mut self,
        result_type: Type,
        set: Id,
        instruction: u32,
        arguments: &[Id],
    ) -> Value {
        self.core_op(
            Opcode::ExtInst,
            Infer::Given(result_type),
            &[&set, &instruction, &arguments],
        )
    }

    /// As [`Builder::ext_inst`], for an op that
    /// [`Module::set_operand`](crate::Module::set_operand) will point ahead.
    #[track_caller]
    pub fn ext_inst_with_forward_refs_khr(
        &mut self,
        result_type: Type,
        set: Id,
        instruction: u32,
        arguments: &[Id],
    ) -> Value {
        self.core_op(
            Opcode::ExtInstWithForwardRefsKHR,
            Infer::Given(result_type),
            &[&set, &instruction, &arguments],
        )
    }

    pub(super) fn import_of(&mut self, set: &SetInfo) -> Id {
        let is_this = |&id: &u32| {
            let imported = self.module.import(id).and_then(|it| it.set);
            imported.is_some_and(|it| it.number == set.number)
        };
        let imported = self.module.import_ids().find(is_this);
        match (imported, set.version) {
            (Some(id), _) => Id(id),
            (None, Some(version)) => self.ext_inst_import(&format!("{}.{version}", set.import)),
            (None, None) => self.ext_inst_import(set.import),
        }
    }
}
