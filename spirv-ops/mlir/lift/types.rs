//! Lifting types.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::lifter::Lifter;
use super::survey::info;
use super::symbols::LONGEST_NAME;
use crate::analysis::{Applied, Ty};
use crate::mlir::fault::Result;
use crate::mlir::float::Float;
use crate::mlir::instruction::{plain_decorator, short_name};
use crate::mlir::interned::{Attr, AttrId, Member, Sign, Struct, Type, TypeId};
use crate::spec::{DecorationKind, Opcode, Trait};
use crate::{self as ir, OpRef, Value, match_op, op};

/// The one literal of a decoration that MLIR's types have a place for.
fn literal(applied: &Applied, kind: DecorationKind) -> Option<u32> {
    let is_plain = plain_decorator(applied.op.opcode()) == Opcode::Decorate;
    applied
        .literal()
        .filter(|_| applied.kind == kind && is_plain)
}

impl<'s> Lifter<'s> {
    #[inline]
    pub(super) fn ty(&mut self, id: ir::Type) -> Result<TypeId> {
        match self.types.lifted[id] {
            Some(ty) => Ok(ty),
            None => self.new_type(id),
        }
    }

    pub(super) fn type_attr(&mut self, id: ir::Type) -> Result<AttrId> {
        let ty = self.ty(id)?;
        Ok(self.interner.attr(Attr::Type(ty)))
    }

    pub(super) fn all_types(&mut self, ids: impl Iterator<Item = ir::Type>) -> Result<Vec<TypeId>> {
        ids.map(|id| self.ty(id)).collect()
    }

    fn new_type(&mut self, id: ir::Type) -> Result<TypeId> {
        let op = self.definition(id)?;
        if !op.is(Trait::Type) {
            return Err(self.fault(format!("%{} in place of a type", id.0)));
        }
        let ty = self.nested(|this| match op.opcode() {
            Opcode::TypeStruct => this.struct_type(id),
            _ => this.other_type(id, op),
        })?;
        self.types.lifted[id] = Some(ty);
        self.types.count += 1;
        Ok(ty)
    }

    fn other_type(&mut self, id: ir::Type, op: OpRef<'s>) -> Result<TypeId> {
        let ty = match self.dialect_type(id, op)? {
            Some(spelled) => self.interner.ty(spelled),
            None => self.generic_type(id, op, None)?,
        };
        if !self.types.taken.insert(ty) && self.survey.must_differ.contains(&id.id()) {
            return self.generic_type(id, op, Some(self.types.count));
        }
        Ok(ty)
    }

    fn generic_type(
        &mut self,
        id: ir::Type,
        op: OpRef<'s>,
        distinct: Option<u32>,
    ) -> Result<TypeId> {
        let name = short_name(info(op)?)
            .strip_prefix("Type")
            .unwrap_or_default()
            .into();
        let operands = self.listed(op, 0)?;
        let mut attrs = self.decorations(id.into())?;
        attrs.extend(distinct.map(|number| ("distinct".into(), self.interner.int(number))));
        Ok(self.interner.ty(Type::Generic {
            name,
            operands,
            attrs,
        }))
    }

    /// The type in MLIR's syntax, if that holds all of it.
    fn dialect_type(&mut self, id: ir::Type, op: OpRef<'s>) -> Result<Option<Type>> {
        let decorations = self.survey.decorations_of(id);
        let stride = decorations
            .first()
            .and_then(|it| literal(it, DecorationKind::ArrayStride));
        if decorations.len() > usize::from(stride.is_some()) {
            return Ok(None);
        }
        Ok(Some(match_op!(op {
            it: op::TypeArray => {
                let element = self.ty(it.element_type())?;
                Type::Array { element, length: self.length(it.length())?, stride }
            },
            it: op::TypeRuntimeArray => {
                Type::RuntimeArray { element: self.ty(it.element_type())?, stride }
            },
            it: op::TypePointer => {
                let class = it.storage_class().get();
                Type::Pointer { pointee: self.ty(it.pointee())?, class, stride }
            },
            _ => return if stride.is_some() { Ok(None) } else { self.undecorated_type(id, op) },
        })))
    }

    fn undecorated_type(&mut self, id: ir::Type, op: OpRef<'s>) -> Result<Option<Type>> {
        Ok(match_op!(op {
            _void: op::TypeVoid => Some(Type::Void),
            _bool: op::TypeBool => Some(Type::Bool),
            it: op::TypeInt => {
                let sign = [Sign::Signless, Sign::Signed].get(it.signedness() as usize);
                sign.filter(|_| it.width() >= 2).map(|&sign| Type::Int(it.width(), sign))
            },
            it: op::TypeFloat => {
                let encoding = Ty::new(self.survey.module, id).encoding();
                let is_it = |own: &Float| own.width == it.width() && own.encoding == encoding;
                Float::all().find(is_it).map(Type::Float)
            },
            it: op::TypeVector => {
                let component = self.ty(it.component_type())?;
                (it.component_count() > 0).then(|| Type::Vector(it.component_count(), component))
            },
            it: op::TypeMatrix => {
                let column = self.ty(it.column_type())?;
                (it.column_count() > 0).then(|| Type::Matrix(it.column_count(), column))
            },
            it: op::TypeImage => self.image_type(it)?,
            it: op::TypeSampledImage => Some(Type::SampledImage(self.ty(it.image_type())?)),
            it: op::TypeFunction => Some(self.function_type(it)?),
            it: op::TypeCooperativeMatrixKHR => self.cooperative_matrix(it)?,
            it: op::TypeTensorARM => self.tensor(it)?,
            _ => None,
        }))
    }

    fn image_type(&mut self, image: op::TypeImage) -> Result<Option<Type>> {
        let fields = [
            image.dim().get(),
            image.depth(),
            image.arrayed(),
            image.ms(),
            image.sampled(),
            image.image_format().get(),
        ];
        let sampled = self.ty(image.sampled_type())?;
        Ok(image
            .access_qualifier()
            .is_none()
            .then_some(Type::Image(sampled, fields)))
    }

    fn function_type(&mut self, function: op::TypeFunction) -> Result<Type> {
        let mut results = alloc::vec![self.ty(function.return_type())?];
        results.retain(|&ty| self.interner[ty] != Type::Void);
        Ok(Type::Function(
            self.all_types(function.parameters())?,
            results,
        ))
    }

    fn cooperative_matrix(&mut self, matrix: op::TypeCooperativeMatrixKHR) -> Result<Option<Type>> {
        let element = self.ty(matrix.component_type())?;
        let fields = [
            matrix.scope(),
            matrix.rows(),
            matrix.columns(),
            matrix.use_(),
        ];
        Ok(match fields.map(|value| self.survey.plain_i32(value)) {
            [
                Some(scope),
                Some(rows @ 1..),
                Some(columns @ 1..),
                Some(usage),
            ] => Some(Type::CoopMatrix {
                rows,
                columns,
                element,
                scope,
                usage,
            }),
            _ => None,
        })
    }

    fn tensor(&mut self, tensor: op::TypeTensorARM) -> Result<Option<Type>> {
        let element = self.ty(tensor.element_type())?;
        let Some(rank) = tensor.rank() else {
            return Ok(Some(Type::ArmTensor(None, element)));
        };
        let shape = match (self.survey.plain_i32(rank), tensor.shape()) {
            (Some(rank @ 1..=64), None) => Some(alloc::vec![0; rank as usize]),
            (Some(rank @ 1..=64), Some(shape)) => self.tensor_shape(rank, shape)?,
            _ => None,
        };
        Ok(shape.map(|shape| Type::ArmTensor(Some(shape), element)))
    }

    fn tensor_shape(&mut self, rank: u32, shape: Value) -> Result<Option<Vec<u32>>> {
        let Some(list) = self.definition(shape)?.cast::<op::ConstantComposite>() else {
            return Ok(None);
        };
        let length = self.interner.int(rank);
        let element = self.interner.i32();
        let ty = self.ty(list.result_type())?;
        let is_plain = self.interner[ty]
            == Type::Array {
                length,
                element,
                stride: None,
            }
            && !self.survey.is_decorated(shape);
        let extent = |value| self.survey.plain_i32(value).filter(|&extent| extent > 0);
        let extents: Option<Vec<_>> = list.constituents().map(extent).collect();
        Ok(extents.filter(|extents| is_plain && extents.len() == rank as usize))
    }

    /// MLIR's lengths have no type, so the module op lists those whose constant is not an `i32`.
    fn length(&mut self, length: Value) -> Result<AttrId> {
        let exact = self.operand(length.into())?;
        match self.survey.small_constant(length) {
            Some((value, ty)) if self.types.length_types.get(&value) == Some(&ty.id()) => {
                let bare = self.interner.int(value);
                self.types
                    .odd_lengths
                    .extend((bare != exact).then_some((value, exact)));
                Ok(bare)
            }
            _ => Ok(exact),
        }
    }

    /// The debug name as an identifier, or a made-up one where the struct `needs` a name.
    fn struct_name(&mut self, id: ir::Type, needs: bool) -> Option<String> {
        let name = match self.survey.name(id.into()) {
            Some(mut name) => {
                name.truncate(LONGEST_NAME);
                let is_odd =
                    |byte: &&mut u8| !byte.is_ascii_alphanumeric() && !b"$.".contains(byte);
                name.iter_mut().filter(is_odd).for_each(|byte| *byte = b'_');
                if !name[0].is_ascii_alphabetic() && name[0] != b'_' {
                    name.insert(0, b'_');
                }
                self.types.names.unique(name)
            }
            None if needs => self.types.names.made_up("struct"),
            None => return None,
        };
        String::from_utf8(name).ok()
    }

    fn struct_type(&mut self, id: ir::Type) -> Result<TypeId> {
        let survey = self.survey;
        let is_block = |applied: Applied| applied.kind == DecorationKind::Block;
        let is_empty_block = Ty::new(survey.module, id).member_ids().next().is_none()
            && matches!(survey.decorations_of(id)[..], [only] if is_block(only));
        let is_recursive = survey.behind_forward.contains(&id.id());
        let needs_name = is_recursive
            || survey.must_differ.contains(&id.id())
            || is_empty_block && self.types.has_bare_struct;
        let named = self
            .struct_name(id, needs_name)
            .map(|it| self.interner.ty(Type::Named(it)));
        let body = match named {
            _ if is_empty_block => self.interner.ty(Type::Struct(Struct::default())),
            Some(ty) if is_recursive => {
                self.interner.recursive.insert(ty);
                self.types.unfinished.push((id, ty));
                return Ok(ty);
            }
            _ => self.struct_body(id)?,
        };
        self.interner.bodies.extend(named.map(|ty| (ty, body)));
        let ty = named.unwrap_or(body);
        self.types.empty_blocks.extend(is_empty_block.then_some(ty));
        Ok(ty)
    }

    pub(super) fn finish_structs(&mut self) -> Result<()> {
        while let Some((id, ty)) = self.types.unfinished.pop() {
            let body = self.struct_body(id)?;
            self.interner.bodies.insert(ty, body);
        }
        Ok(())
    }

    fn struct_body(&mut self, id: ir::Type) -> Result<TypeId> {
        let types = self.all_types(Ty::new(self.survey.module, id).member_ids())?;
        let member = |ty| Member {
            ty,
            offset: None,
            decorations: Vec::new(),
        };
        let mut body = Struct {
            members: types.into_iter().map(member).collect(),
            decorations: Vec::new(),
        };
        let decorations = self.survey.decorations_of(id);
        let offsets = decorations
            .iter()
            .filter(|it| literal(it, DecorationKind::Offset).is_some());
        let has_offsets = offsets
            .filter_map(|it| it.member)
            .eq(0..body.members.len() as u32);
        for applied in &decorations {
            let Some(index) = applied.member else {
                body.decorations
                    .push((applied.kind, self.decoration_value(applied)?));
                continue;
            };
            let Some(member) = body.members.get_mut(index as usize) else {
                return Err(self.fault(format!("a decoration of a member that %{} lacks", id.0)));
            };
            match literal(applied, DecorationKind::Offset).filter(|_| has_offsets) {
                Some(offset) => member.offset = Some(offset),
                None => member
                    .decorations
                    .push((applied.kind, self.decoration_value(applied)?)),
            }
        }
        Ok(self.interner.ty(Type::Struct(body)))
    }
}
