//! Types, constants and variables that take more than one op or depend on a width.

use super::{Builder, infer::Infer};
use crate::{
    Id, Type, Value,
    ir::{Constant, Layout, invalid},
    spec::{
        Decoration, Opcode, SetInfo, StorageClass,
        walk::Context,
        words::{Encode, Words},
    },
};
use alloc::{format, vec::Vec};

/// A Rust type that has a SPIR-V scalar type: `bool`, the integers up to 64 bits, `f32` and `f64`.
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

impl Builder {
    /// The type for a Rust scalar: `b.scalar_type::<f32>()`.
    pub fn scalar_type<T: Scalar>(&mut self) -> Type {
        T::build_type(self)
    }

    /// The type of a vector of Rust scalars.
    pub fn vector_type<T: Scalar>(&mut self, count: u32) -> Type {
        let component = self.scalar_type::<T>();
        self.type_vector(component, count)
    }

    /// The constant for a Rust scalar: `b.scalar(1.5f32)`.
    pub fn scalar<T: Scalar>(&mut self, value: T) -> Value {
        let ty = self.scalar_type::<T>();
        self.constant(ty, value)
    }

    /// A constant of any type. Floats are rounded to the type; an integer that does not fit is an error.
    pub fn constant(&mut self, ty: Type, value: impl Into<Constant>) -> Value {
        self.any_constant(ty, &value.into(), false)
    }

    /// A scalar specialization constant with its `SpecId`.
    pub fn spec_constant(&mut self, ty: Type, default: impl Into<Constant>, spec_id: u32) -> Value {
        let value = self.any_constant(ty, &default.into(), true);
        self.decorate(value, Decoration::SpecId(spec_id));
        value
    }

    fn any_constant(&mut self, ty: Type, value: &Constant, is_spec: bool) -> Value {
        let is_bool = self
            .module
            .def(ty.0)
            .is_some_and(|op| op.opcode() == Opcode::TypeBool);
        let (opcodes, operands) = match value {
            Constant::Bool(true) => (
                [Opcode::ConstantTrue, Opcode::SpecConstantTrue],
                is_bool.then(Vec::new),
            ),
            Constant::Bool(false) => (
                [Opcode::ConstantFalse, Opcode::SpecConstantFalse],
                is_bool.then(Vec::new),
            ),
            Constant::Null => ([Opcode::ConstantNull; 2], (!is_spec).then(Vec::new)),
            Constant::Composite(parts) => (
                [Opcode::ConstantComposite, Opcode::SpecConstantComposite],
                Some(Words::of(&[parts]).words),
            ),
            _ => (
                [Opcode::Constant, Opcode::SpecConstant],
                self.module
                    .number_type(ty.0)
                    .and_then(|it| value.literal(it)),
            ),
        };
        if operands.is_none() {
            self.fail(format_args!("type {ty} cannot hold {value:?}"));
        }
        self.core_op(
            opcodes[usize::from(is_spec)],
            Infer::Given(ty),
            &[&operands.unwrap_or_default()],
        )
    }

    /// A specialization constant computed by an op from `operands` and then `literals`.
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
    pub fn undef(&mut self, ty: Type) -> Value {
        self.core_op(Opcode::Undef, Infer::Given(ty), &[])
    }

    /// A variable of the current function that holds a `ty`. It is placed at the start of the function.
    pub fn local(&mut self, ty: Type) -> Value {
        self.global(StorageClass::Function, ty)
    }

    /// A variable that holds a `ty`.
    pub fn global(&mut self, storage_class: StorageClass, ty: Type) -> Value {
        let pointer = self.pointer_to(storage_class, ty);
        self.variable(pointer, storage_class)
    }

    /// A pointer type for the builder's own use, which does not stop the caller from decorating theirs.
    pub(super) fn pointer_to(&mut self, storage_class: StorageClass, pointee: Type) -> Type {
        let was_shared = core::mem::take(&mut self.shared);
        let pointer = self.type_pointer(storage_class, pointee);
        self.shared = was_shared;
        pointer
    }

    /// A struct with decorations on its members and on itself. Equal ones are one type; other layouts are other types.
    pub fn layout_struct(
        &mut self,
        members: &[(Type, &[Decoration])],
        decorations: &[Decoration],
    ) -> Type {
        let types: Vec<Type> = members.iter().map(|(ty, _)| *ty).collect();
        let of_members = members
            .iter()
            .zip(0..)
            .flat_map(|((_, own), at)| own.iter().map(move |it| (Some(at), it)));
        self.laid_out(
            Opcode::TypeStruct,
            &types,
            of_members
                .chain(decorations.iter().map(|it| (None, it)))
                .collect(),
        )
    }

    /// An array with an `ArrayStride`. Equal ones are one type; other strides are other types.
    pub fn layout_array(&mut self, element: Type, length: Value, stride: u32) -> Type {
        self.laid_out(
            Opcode::TypeArray,
            &(element, length),
            [(None, &Decoration::ArrayStride(stride))].into(),
        )
    }

    /// A runtime array with an `ArrayStride`.
    pub fn layout_runtime_array(&mut self, element: Type, stride: u32) -> Type {
        self.laid_out(
            Opcode::TypeRuntimeArray,
            &element,
            [(None, &Decoration::ArrayStride(stride))].into(),
        )
    }

    /// A pointer with an `ArrayStride`.
    pub fn layout_pointer(
        &mut self,
        storage_class: StorageClass,
        pointee: Type,
        stride: u32,
    ) -> Type {
        self.laid_out(
            Opcode::TypePointer,
            &(storage_class, pointee),
            [(None, &Decoration::ArrayStride(stride))].into(),
        )
    }

    fn laid_out(
        &mut self,
        opcode: Opcode,
        operands: &dyn Encode,
        decorations: Vec<(Option<u32>, &Decoration)>,
    ) -> Type {
        let mut layout: Layout = decorations
            .iter()
            .map(|(member, it)| (*member, Words::of(&[it]).words))
            .collect();
        layout.sort_unstable();
        let key = (
            Words::of(&[&opcode, &0u32, operands])
                .into_instruction()
                .unwrap_or_else(|_| [0].into()),
            layout,
        );
        let module = &self.module;
        let older = module
            .twins(&key.0)
            .take_while(|op| op.index() < self.first_own_op)
            .map(|op| op.words()[1]);
        let found = self
            .layouts
            .get(&key)
            .copied()
            .into_iter()
            .chain(older)
            .find(|&id| module.layout_of(id) == key.1);
        if let Some(id) = found {
            self.hoist(id);
            return Type(id);
        }
        let ty: Type = self.core_op(opcode, Infer::Distinct, &[operands]);
        for (member, decoration) in decorations {
            match member {
                Some(member) => self.member_decorate(ty, member, decoration.clone()),
                None => self.decorate(ty, decoration.clone()),
            }
        }
        self.layouts.insert(key, ty.0);
        ty
    }

    /// A pointer type whose pointee comes later, through [`Builder::define_pointer`]: the way to a recursive struct.
    pub fn forward_pointer(&mut self, storage_class: StorageClass) -> Type {
        let pointer = Type(self.promise());
        self.type_forward_pointer(pointer, storage_class);
        pointer
    }

    /// Gives a pointer from [`Builder::forward_pointer`] its pointee.
    pub fn define_pointer(&mut self, pointer: Type, pointee: Type) {
        self.attempt(|b| {
            let declared = b
                .module
                .uses(pointer)
                .find_map(|it| it.op().cast::<crate::op::TypeForwardPointer>());
            let class = declared
                .map(|op| op.storage_class())
                .filter(|_| b.promised.remove(&pointer.0));
            let class = class.ok_or_else(|| {
                invalid(format_args!(
                    "{pointer} is not a pointer that awaits its pointee"
                ))
            })?;
            b.add(
                Words::of(&[&Opcode::TypePointer, &pointer, &class, &pointee])
                    .into_instruction()?,
                false,
            )
        });
    }

    /// A fresh id that may be used before it is defined.
    pub(super) fn promise(&mut self) -> u32 {
        self.attempt(|b| b.module.fresh_id().inspect(|&id| _ = b.promised.insert(id)))
    }

    /// Imports an extended set. The methods for extended ops do this themselves.
    pub fn ext_inst_import(&mut self, name: &str) -> Id {
        self.core_op(Opcode::ExtInstImport, Infer::Untyped, &[&name])
    }

    /// An extended op by its number, for non-semantic sets that the grammar does not know.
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

    /// As [`Builder::ext_inst`], for an op that [`Module::set_operand`](crate::Module::set_operand) will point ahead.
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

    pub(super) fn import_of(&mut self, set: &SetInfo) -> u32 {
        let is_this = |id: &u32| {
            self.module
                .import(*id)
                .and_then(|it| it.set)
                .is_some_and(|it| it.number == set.number)
        };
        let imported = self.module.import_ids().find(is_this);
        imported.unwrap_or_else(|| match set.version {
            Some(version) => self.ext_inst_import(&format!("{}.{version}", set.import)).0,
            None => self.ext_inst_import(set.import).0,
        })
    }
}
