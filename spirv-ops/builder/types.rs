//! Types that come with decorations, and pointers that are used before they are defined.

use super::{Builder, NO_ID, infer::Infer};
use crate::{
    Id, Type, Value,
    ir::{Layout, invalid},
    op,
    spec::{
        Decoration, Opcode, StorageClass,
        words::{Encode, Words},
    },
};
use alloc::vec::Vec;

/// # Types with offsets and strides of your own
impl Builder {
    /// A struct with decorations on its members and on itself.
    ///
    /// Equal ones are one type; other layouts are other types. [`Builder::struct_with_layout`]
    /// works the offsets out.
    #[track_caller]
    pub fn layout_struct(
        &mut self,
        members: &[(Type, &[Decoration])],
        decorations: &[Decoration],
    ) -> Type {
        let mut types = Vec::new();
        let mut all = Vec::new();
        for (&(ty, own), index) in members.iter().zip(0..) {
            types.push(ty);
            all.extend(own.iter().map(|decoration| (Some(index), decoration)));
        }
        all.extend(decorations.iter().map(|decoration| (None, decoration)));
        self.decorated_type(Opcode::TypeStruct, &types, &all)
    }

    /// An array with an `ArrayStride`. Equal ones are one type; other strides are other types.
    #[track_caller]
    pub fn layout_array(&mut self, element: Type, length: Value, stride: u32) -> Type {
        self.strided_type(Opcode::TypeArray, &(element, length), stride)
    }

    /// A runtime array with an `ArrayStride`.
    #[track_caller]
    pub fn layout_runtime_array(&mut self, element: Type, stride: u32) -> Type {
        self.strided_type(Opcode::TypeRuntimeArray, &element, stride)
    }

    /// A pointer with an `ArrayStride`.
    #[track_caller]
    pub fn layout_pointer(
        &mut self,
        storage_class: StorageClass,
        pointee: Type,
        stride: u32,
    ) -> Type {
        self.strided_type(Opcode::TypePointer, &(storage_class, pointee), stride)
    }

    /// A pointer type whose pointee comes later, through [`Builder::define_pointer`].
    ///
    /// It is the way to a recursive struct.
    #[track_caller]
    pub fn forward_pointer(&mut self, storage_class: StorageClass) -> Type {
        let pointer = Type(self.promise().0);
        self.type_forward_pointer(pointer, storage_class);
        pointer
    }

    /// Gives a pointer from [`Builder::forward_pointer`] its pointee.
    #[track_caller]
    pub fn define_pointer(&mut self, pointer: Type, pointee: Type) {
        self.attempt(|b| {
            let users = b.module.uses(pointer).map(|it| it.op());
            let mut declarations = users.filter_map(|op| op.cast::<op::TypeForwardPointer>());
            let class = declarations.next().map(|op| op.storage_class());
            drop(declarations);
            let Some(class) = class.filter(|_| b.promised.remove(&pointer.0)) else {
                let reason = "is not a pointer that awaits its pointee";
                return Err(invalid(format_args!("{pointer} {reason}")).into());
            };
            let words = Words::of(&[&Opcode::TypePointer, &pointer, &class, &pointee]);
            b.add(words.into_instruction()?, false)
        });
    }

    /// A fresh id that may be used before it is defined.
    #[track_caller]
    pub(super) fn promise(&mut self) -> Id {
        let id = self.attempt(|b| b.module.fresh_id());
        self.promised.extend(id);
        Id(id.unwrap_or(NO_ID))
    }

    /// A pointer type for the builder's own use. The caller may still decorate an equal one.
    #[track_caller]
    pub(super) fn pointer_to(&mut self, storage_class: StorageClass, pointee: Type) -> Type {
        let shared = core::mem::take(&mut self.shared);
        let pointer = self.type_pointer(storage_class, pointee);
        self.shared = shared;
        pointer
    }

    #[track_caller]
    fn strided_type(&mut self, opcode: Opcode, operands: &dyn Encode, stride: u32) -> Type {
        self.decorated_type(
            opcode,
            operands,
            &[(None, &Decoration::ArrayStride(stride))],
        )
    }

    /// A type that is interned by its operands and its decorations, each with its member if any.
    #[track_caller]
    fn decorated_type(
        &mut self,
        opcode: Opcode,
        operands: &dyn Encode,
        decorations: &[(Option<u32>, &Decoration)],
    ) -> Type {
        let mut layout: Layout = decorations
            .iter()
            .map(|&(member, decoration)| (member, Words::of(&[decoration]).words))
            .collect();
        layout.sort_unstable();
        let instruction = Words::of(&[&opcode, &NO_ID, operands]).into_instruction();
        let key = instruction.ok().map(|instruction| (instruction, layout));
        if let Some(ty) = key.as_ref().and_then(|key| self.find_decorated_type(key)) {
            self.hoist(ty.id());
            return ty;
        }
        let ty: Type = self.core_op(opcode, Infer::Distinct, &[operands]);
        for &(member, decoration) in decorations {
            match member {
                Some(member) => self.member_decorate(ty, member, decoration.clone()),
                None => self.decorate(ty, decoration.clone()),
            }
        }
        self.decorated_types.extend(key.map(|key| (key, ty)));
        ty
    }

    fn find_decorated_type(&self, key: &(Vec<u32>, Layout)) -> Option<Type> {
        let (instruction, layout) = key;
        let equal = self.module.twins(instruction);
        let older = equal.take_while(|op| !self.owns_op(op.handle()));
        let older = older.filter_map(|op| Some(Type(op.result()?.0)));
        let own = self.decorated_types.get(key).copied();
        own.into_iter()
            .chain(older)
            .find(|ty| self.module.layout_of(ty.0) == *layout)
    }
}
