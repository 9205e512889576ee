//! Lowering types, each once and before its first use.

use alloc::format;
use alloc::vec::Vec;

use super::lowerer::{Decorations, Lowerer};
use crate::mlir::fault::Result;
use crate::mlir::instruction;
use crate::mlir::interned::{AttrId, Dict, Sign, Type, TypeId};
use crate::spec::{DecorationKind, Opcode, Trait};

/// An instruction without its result.
pub(super) type Declaration = (Opcode, Vec<u32>, Decorations);

impl Lowerer<'_> {
    pub(super) fn void(&mut self) -> Result<u32> {
        let void = self.interner.ty(Type::Void);
        self.ty(void)
    }

    pub(super) fn ty(&mut self, ty: TypeId) -> Result<u32> {
        if let Some(&id) = self.types.ids.get(&ty) {
            return Ok(id);
        }
        self.types.nesting += 1;
        let id = self.nested(|this| this.new_type(ty))?;
        self.types.ids.insert(ty, id);
        while self.types.nesting == 1
            && let Some((pointer, id)) = self.types.promised.pop_front()
        {
            let (opcode, operands, decorations) = self.declaration(pointer)?;
            self.declare(id, opcode, &operands, &decorations)?;
        }
        self.types.nesting -= 1;
        Ok(id)
    }

    fn new_type(&mut self, ty: TypeId) -> Result<u32> {
        if let Some((pointee, class)) = self.interner.pointer(ty)
            && self.interner.recursive.contains(&pointee)
            && !self.types.ids.contains_key(&pointee)
        {
            if !self.types.open.is_empty() {
                let id = self.fresh();
                self.types.promised.push_back((ty, id));
                return self
                    .emit(Opcode::TypeForwardPointer, &[&[id, class]])
                    .map(|()| id);
            }
            // The struct may hold this very pointer.
            self.ty(pointee)?;
            if let Some(&id) = self.types.ids.get(&ty) {
                return Ok(id);
            }
        }
        if let Type::Named(name) = &self.interner[ty] {
            return self.identified_struct(ty, &name.clone());
        }
        let (opcode, operands, decorations) = self.declaration(ty)?;
        if let Some((_, class)) = self.interner.pointer(ty)
            && self.types.forward.contains(&ty)
        {
            let id = self.fresh();
            self.emit(Opcode::TypeForwardPointer, &[&[id, class]])?;
            self.declare(id, opcode, &operands, &decorations)?;
            return Ok(id);
        }
        self.intern(opcode, &operands, &decorations)
    }

    fn identified_struct(&mut self, ty: TypeId, name: &str) -> Result<u32> {
        if !self.types.open.insert(ty) {
            return Err(self.fault(format!(
                "`{name}` can hold itself only through a pointer to an identified struct"
            )));
        }
        let (opcode, operands, decorations) = self.struct_declaration(ty)?;
        self.types.open.remove(&ty);
        let id = self.fresh();
        self.declare(id, opcode, &operands, &decorations)?;
        self.name(id, name.as_bytes()).map(|()| id)
    }

    pub(super) fn type_ids(&mut self, types: &[TypeId]) -> Result<Vec<u32>> {
        types.iter().map(|&ty| self.ty(ty)).collect()
    }

    fn declaration(&mut self, ty: TypeId) -> Result<Declaration> {
        let spelled = self.interner[ty].clone();
        let element = match spelled {
            Type::Struct(_) | Type::Named(_) => return self.struct_declaration(ty),
            Type::Generic {
                name,
                operands,
                attrs,
            } => return self.generic_declaration(&name, &operands, &attrs),
            Type::Function(inputs, results) => return self.function_declaration(&inputs, &results),
            _ => spelled.inner().map_or(Ok(0), |inner| self.ty(inner))?,
        };
        self.simple_declaration(&spelled, element)
    }

    fn function_declaration(
        &mut self,
        inputs: &[TypeId],
        results: &[TypeId],
    ) -> Result<Declaration> {
        let mut operands = match *results {
            [] => alloc::vec![self.void()?],
            [result] => alloc::vec![self.ty(result)?],
            _ => return Err(self.fault("a function returns at most one value")),
        };
        operands.extend(self.type_ids(inputs)?);
        Ok((Opcode::TypeFunction, operands, Decorations::default()))
    }

    /// A type made of at most one other, whose id is `element`.
    fn simple_declaration(&mut self, ty: &Type, element: u32) -> Result<Declaration> {
        let element_and = |rest: &[u32]| [&[element], rest].concat();
        let (opcode, operands) = match *ty {
            Type::Void => (Opcode::TypeVoid, Vec::new()),
            Type::Bool => (Opcode::TypeBool, Vec::new()),
            Type::Int(width, Sign::Signed) => (Opcode::TypeInt, [width, 1].into()),
            Type::Int(width, _) => (Opcode::TypeInt, [width, 0].into()),
            Type::Float(format) => {
                let mut operands = alloc::vec![format.width];
                operands.extend(format.encoding.map(|it| it.get()));
                (Opcode::TypeFloat, operands)
            }
            Type::Vector(length, _) => (Opcode::TypeVector, [element, length].into()),
            Type::Matrix(columns, _) => (Opcode::TypeMatrix, [element, columns].into()),
            Type::Array { length, .. } => {
                let length = self.types.lengths.get(&length).copied().unwrap_or(length);
                (Opcode::TypeArray, [element, self.operand(length)?].into())
            }
            Type::RuntimeArray { .. } => (Opcode::TypeRuntimeArray, [element].into()),
            Type::Pointer { class, .. } => (Opcode::TypePointer, [class, element].into()),
            Type::Image(_, fields) => (Opcode::TypeImage, element_and(&fields)),
            Type::SampledImage(_) => (Opcode::TypeSampledImage, [element].into()),
            Type::CoopMatrix {
                rows,
                columns,
                scope,
                usage,
                ..
            } => {
                let mut operands = alloc::vec![element];
                for value in [scope, rows, columns, usage] {
                    operands.push(self.int(value)?);
                }
                (Opcode::TypeCooperativeMatrixKHR, operands)
            }
            Type::ArmTensor(ref shape, _) => (
                Opcode::TypeTensorARM,
                self.tensor_operands(element, shape.as_deref())?,
            ),
            _ => return Err(self.fault("a type here is not a SPIR-V type")),
        };
        let mut decorations = Decorations::default();
        if let Some(stride) = ty.stride() {
            let words = [DecorationKind::ArrayStride.get(), stride];
            decorations.list.push((Opcode::Decorate, words.into()));
        }
        Ok((opcode, operands, decorations))
    }

    fn tensor_operands(&mut self, element: u32, shape: Option<&[u32]>) -> Result<Vec<u32>> {
        let Some(shape) = shape else {
            return Ok([element].into());
        };
        let mut operands = alloc::vec![element, self.int(shape.len() as u32)?];
        if !shape.is_empty() && !shape.contains(&0) {
            let length = self.interner.int(shape.len() as u32);
            let element = self.interner.i32();
            let ty = self.interner.ty(Type::Array {
                length,
                element,
                stride: None,
            });
            let shape = self.interner.ints(shape);
            operands.push(self.constant(shape, ty)?);
        } else if shape.iter().any(|&length| length != 0) {
            return Err(self.fault("a tensor's dimensions are either all known or all dynamic"));
        }
        Ok(operands)
    }

    fn struct_declaration(&mut self, ty: TypeId) -> Result<Declaration> {
        let body = self.interner.body(ty).cloned().unwrap_or_default();
        let members = body
            .members
            .iter()
            .map(|member| self.ty(member.ty))
            .collect::<Result<_>>()?;
        let mut decorations = Decorations::default();
        for (index, member) in (0..).zip(&body.members) {
            let offset = member
                .offset
                .map(|offset| (DecorationKind::Offset, self.interner.int(offset)));
            for &(kind, value) in offset.iter().chain(&member.decorations) {
                self.decoration(&mut decorations, Some(index), kind, value)?;
            }
        }
        for &(kind, value) in &body.decorations {
            self.decoration(&mut decorations, None, kind, value)?;
        }
        Ok((Opcode::TypeStruct, members, decorations))
    }

    fn generic_declaration(
        &mut self,
        name: &str,
        operands: &[AttrId],
        attrs: &Dict,
    ) -> Result<Declaration> {
        let info = instruction::named(&format!("Type{name}"))
            .filter(|info| info.is(Trait::Type) && info.has_result());
        let info = info.ok_or_else(|| self.fault(format!("unknown type `!spirv.{name}`")))?;
        let operands = self.listed_operands(info, operands)?;
        let is_distinct = |(name, _): &&(_, _)| name == "distinct";
        let mut decorations =
            self.dict_decorations(attrs.iter().filter(|entry| !is_distinct(entry)))?;
        decorations.distinct = attrs.iter().find(is_distinct).map(|entry| entry.1);
        Ok((Opcode::new(info.opcode), operands, decorations))
    }
}
