//! Lifting types.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::Lifter;
use super::source::{Instruction, Note, Source};
use super::symbols::{LONGEST_NAME, Names};
use crate::mlir::ast::Op;
use crate::mlir::fault::Result;
use crate::mlir::float::Float;
use crate::mlir::terms::{Attr, AttrId, Member, Sign, Struct, Type, TypeId};
use crate::spec::number::NumberType;
use crate::spec::walk::Context;
use crate::spec::words::string_bytes;
use crate::spec::{DecorationKind, Opcode, Trait};

#[derive(Default)]
pub(super) struct State {
    lifted: HashMap<u32, TypeId>,
    /// The spellings that some id already has.
    taken: HashSet<TypeId>,
    names: Names,
    /// Structs behind forward pointers whose members are still to be lifted.
    unfinished: Vec<(u32, TypeId)>,
    /// Structs without members that are a `Block`, which MLIR can only leave implied.
    empty_blocks: Vec<TypeId>,
    /// The type of constant that a bare array length stands for.
    length_types: HashMap<u32, u32>,
    /// Those in use that are not `i32`.
    odd_lengths: BTreeMap<u32, AttrId>,
}

/// The value and the type of an undecorated integer constant that is positive in any 32-bit type.
fn small_constant(source: &Source<'_>, id: u32) -> Option<(u32, u32)> {
    let constant = source
        .definition(id)
        .filter(|it| it.opcode() == Opcode::Constant && source.notes(id).is_empty())?;
    let (ty, (&value, high)) = (constant.result_type()?, constant.operands().split_first()?);
    let is_integer = matches!(
        source.number_type(ty)?,
        NumberType::Int { width: 2..=64, .. }
    ) && source.notes(ty).is_empty();
    (is_integer && i32::try_from(value).is_ok() && high.iter().all(|&word| word == 0))
        .then_some((value, ty))
}

fn is_i32(source: &Source<'_>, ty: u32) -> bool {
    source.number_type(ty)
        == Some(NumberType::Int {
            width: 32,
            signed: false,
        })
}

/// The value of a constant that lowering would make from a bare number.
pub(super) fn plain_i32(source: &Source<'_>, id: u32) -> Option<u32> {
    small_constant(source, id)
        .filter(|&(_, ty)| is_i32(source, ty))
        .map(|(value, _)| value)
}

/// The one literal of a decoration that MLIR's types have a place for.
fn literal(note: &Note<'_>, kind: DecorationKind) -> Option<u32> {
    note.parameters
        .first()
        .copied()
        .filter(|_| note.kind == kind && note.opcode == Opcode::Decorate)
}

impl State {
    pub fn new(source: &Source<'_>) -> Self {
        let mut state = Self::default();
        for array in source
            .instructions
            .iter()
            .filter(|it| it.opcode() == Opcode::TypeArray)
        {
            if let Some((value, ty)) = small_constant(source, array.operands()[1])
                && (is_i32(source, ty) || !state.length_types.contains_key(&value))
            {
                state.length_types.insert(value, ty);
            }
        }
        state
    }

    pub fn is_lifted(&self, id: u32) -> bool {
        self.lifted.contains_key(&id)
    }
}

impl<'m> Lifter<'_, 'm> {
    pub(super) fn ty(&mut self, id: u32) -> Result<TypeId> {
        if let Some(&ty) = self.types.lifted.get(&id) {
            return Ok(ty);
        }
        let instruction = self.definition(id)?;
        if !instruction.info.is(Trait::Type) {
            return Err(self.fault(format!("%{id} in place of a type")));
        }
        let ty = self.nested(|this| match instruction.opcode() {
            Opcode::TypeStruct => this.struct_type(id),
            _ => this.other_type(id, instruction),
        })?;
        self.types.lifted.insert(id, ty);
        Ok(ty)
    }

    pub(super) fn all_types(&mut self, ids: &[u32]) -> Result<Vec<TypeId>> {
        ids.iter().map(|&id| self.ty(id)).collect()
    }

    fn other_type(&mut self, id: u32, instruction: Instruction<'m>) -> Result<TypeId> {
        let spelled = self
            .dialect_type(id, instruction)?
            .map(|ty| self.terms().ty(ty));
        let ty = spelled.map_or_else(|| self.generic_type(id, instruction, None), Ok)?;
        if !self.types.taken.insert(ty) && self.source.must_differ.contains(&id) {
            return self.generic_type(id, instruction, Some(self.types.lifted.len() as u32));
        }
        Ok(ty)
    }

    fn generic_type(
        &mut self,
        id: u32,
        instruction: Instruction<'m>,
        distinct: Option<u32>,
    ) -> Result<TypeId> {
        let name = instruction
            .info
            .name()
            .strip_prefix("OpType")
            .unwrap_or_default()
            .into();
        let operands = self.listed(instruction, self.source.slots(instruction).collect())?;
        let mut attrs = self.decorations(id)?;
        attrs.extend(distinct.map(|number| ("distinct".into(), self.terms().int(number))));
        Ok(self.terms().ty(Type::Generic {
            name,
            operands,
            attrs,
        }))
    }

    /// The type in MLIR's syntax, if that holds all of it.
    fn dialect_type(&mut self, id: u32, instruction: Instruction<'m>) -> Result<Option<Type>> {
        let stride = match self.source.notes(id) {
            [] => None,
            [only] if literal(only, DecorationKind::ArrayStride).is_some() => {
                literal(only, DecorationKind::ArrayStride)
            }
            _ => return Ok(None),
        };
        Ok(Some(match (instruction.opcode(), instruction.operands()) {
            (Opcode::TypeArray, &[element, length]) => Type::Array {
                element: self.ty(element)?,
                length: self.length(length)?,
                stride,
            },
            (Opcode::TypeRuntimeArray, &[element]) => Type::RuntimeArray {
                element: self.ty(element)?,
                stride,
            },
            (Opcode::TypePointer, &[class, pointee]) => Type::Pointer {
                pointee: self.ty(pointee)?,
                class,
                stride,
            },
            _ if stride.is_some() => return Ok(None),
            (opcode, operands) => return self.undecorated_type(opcode, operands),
        }))
    }

    fn undecorated_type(&mut self, opcode: Opcode, operands: &[u32]) -> Result<Option<Type>> {
        Ok(Some(match (opcode, operands) {
            (Opcode::TypeVoid, _) => Type::Void,
            (Opcode::TypeBool, _) => Type::Bool,
            (Opcode::TypeInt, &[width @ (2..), 0]) => Type::Int(width, Sign::Signless),
            (Opcode::TypeInt, &[width @ (2..), 1]) => Type::Int(width, Sign::Signed),
            (Opcode::TypeFloat, [width, encoding @ ..]) => {
                let is_it = |it: &Float| {
                    it.width == *width && it.encoding.map(|it| it.get()).as_slice() == encoding
                };
                return Ok(Float::ALL.into_iter().find(is_it).map(Type::Float));
            }
            (Opcode::TypeVector, &[element, length @ (1..)]) => {
                Type::Vector(length, self.ty(element)?)
            }
            (Opcode::TypeMatrix, &[column, columns @ (1..)]) => {
                Type::Matrix(columns, self.ty(column)?)
            }
            (Opcode::TypeImage, &[sampled, a, b, c, d, e, f]) => {
                Type::Image(self.ty(sampled)?, [a, b, c, d, e, f])
            }
            (Opcode::TypeSampledImage, &[image]) => Type::SampledImage(self.ty(image)?),
            (Opcode::TypeFunction, [result, inputs @ ..]) => {
                let result =
                    Some(self.ty(*result)?).filter(|&ty| self.tables.terms[ty] != Type::Void);
                Type::Function(self.all_types(inputs)?, result.into_iter().collect())
            }
            (Opcode::TypeCooperativeMatrixKHR, &[element, scope, rows, columns, usage]) => {
                let [
                    Some(scope),
                    Some(rows @ 1..),
                    Some(columns @ 1..),
                    Some(usage),
                ] = [scope, rows, columns, usage].map(|id| plain_i32(self.source, id))
                else {
                    return Ok(None);
                };
                Type::CoopMatrix {
                    rows,
                    columns,
                    element: self.ty(element)?,
                    scope,
                    usage,
                }
            }
            (Opcode::TypeTensorARM, &[element]) => Type::ArmTensor(None, self.ty(element)?),
            (Opcode::TypeTensorARM, [element, rank, shape @ ..]) => {
                match self.tensor_shape(*rank, shape)? {
                    Some(shape) => Type::ArmTensor(Some(shape), self.ty(*element)?),
                    None => return Ok(None),
                }
            }
            _ => return Ok(None),
        }))
    }

    fn tensor_shape(&mut self, rank: u32, shape: &[u32]) -> Result<Option<Vec<u32>>> {
        let Some(rank @ 1..=64) = plain_i32(self.source, rank) else {
            return Ok(None);
        };
        let &[shape] = shape else {
            return Ok(Some(alloc::vec![0; rank as usize]));
        };
        let list = self.definition(shape)?;
        let (length, element) = (self.terms().int(rank), self.terms().i32());
        let is_plain = list.opcode() == Opcode::ConstantComposite
            && self.source.notes(shape).is_empty()
            && self.ty(list.words[1])?
                == self.terms().ty(Type::Array {
                    length,
                    element,
                    stride: None,
                });
        let lengths = list
            .operands()
            .iter()
            .map(|&id| plain_i32(self.source, id).filter(|&length| length > 0));
        Ok(lengths
            .collect::<Option<Vec<_>>>()
            .filter(|lengths| is_plain && lengths.len() == rank as usize))
    }

    /// MLIR's lengths have no type, so the module op lists those whose constant is not an `i32`.
    fn length(&mut self, id: u32) -> Result<AttrId> {
        let exact = self.operand(id)?;
        match small_constant(self.source, id) {
            Some((value, ty)) if self.types.length_types.get(&value) == Some(&ty) => {
                let bare = self.terms().int(value);
                self.types
                    .odd_lengths
                    .extend((bare != exact).then_some((value, exact)));
                Ok(bare)
            }
            _ => Ok(exact),
        }
    }

    pub(super) fn note_array_lengths(&mut self, module: &mut Op) {
        if !self.types.odd_lengths.is_empty() {
            module.annotate(
                "array_lengths",
                self.array(self.types.odd_lengths.values().copied().collect()),
            );
        }
    }

    /// Lists the structs that are a `Block` without saying so, if a reader would take others for one.
    pub(super) fn note_blocks(&mut self, module: &mut Op) {
        let (terms, blocks) = (&mut self.tables.terms, &self.types.empty_blocks);
        if HashSet::<_>::from_iter(terms.implied_blocks()) != blocks.iter().copied().collect() {
            let list = blocks
                .iter()
                .map(|&ty| terms.attr(Attr::Type(ty)))
                .collect();
            module.annotate("implied_blocks", self.array(list));
        }
    }

    /// The debug name as an identifier, or a made-up one where the struct must have a name.
    fn struct_name(&mut self, id: u32) -> Option<String> {
        let name = self
            .source
            .names
            .get(&id)
            .map(|name| string_bytes(name))
            .unwrap_or_default();
        let letter = |&byte: &u8| {
            if byte.is_ascii_alphanumeric() || b"$.".contains(&byte) {
                byte
            } else {
                b'_'
            }
        };
        let mut name: Vec<u8> = name.iter().take(LONGEST_NAME).map(letter).collect();
        if name
            .first()
            .is_some_and(|&first| !first.is_ascii_alphabetic() && first != b'_')
        {
            name.insert(0, b'_');
        }
        let name = match name.is_empty() {
            false => self.types.names.unique(name),
            true if self.source.forward.contains(&id) || self.source.must_differ.contains(&id) => {
                self.types.names.made_up("struct")
            }
            true => return None,
        };
        String::from_utf8(name).ok()
    }

    fn struct_type(&mut self, id: u32) -> Result<TypeId> {
        let Some(name) = self.struct_name(id) else {
            return self.struct_body(id);
        };
        let ty = self.terms().ty(Type::Named(name));
        let is_empty = self.definition(id)?.operands().is_empty();
        if is_empty && matches!(self.source.notes(id), [only] if only.kind == DecorationKind::Block)
        {
            let body = self.terms().ty(Type::Struct(Struct::default()));
            self.terms().bodies.insert(ty, body);
            self.types.empty_blocks.push(ty);
        } else if self.source.forward.contains(&id) {
            self.terms().recursive.insert(ty);
            self.types.unfinished.push((id, ty));
        } else {
            let body = self.struct_body(id)?;
            self.terms().bodies.insert(ty, body);
        }
        Ok(ty)
    }

    pub(super) fn finish_structs(&mut self) -> Result<()> {
        while let Some((id, ty)) = self.types.unfinished.pop() {
            let body = self.struct_body(id)?;
            self.terms().bodies.insert(ty, body);
        }
        Ok(())
    }

    fn struct_body(&mut self, id: u32) -> Result<TypeId> {
        let types = self.all_types(self.definition(id)?.operands())?;
        let members = types
            .into_iter()
            .map(|ty| Member {
                ty,
                offset: None,
                decorations: Vec::new(),
            })
            .collect();
        let mut body = Struct {
            members,
            decorations: Vec::new(),
        };
        self.decorate_struct(&mut body, id)?;
        Ok(self.terms().ty(Type::Struct(body)))
    }

    fn decorate_struct(&mut self, body: &mut Struct, id: u32) -> Result<()> {
        let notes = self.source.notes(id);
        let offsets = notes
            .iter()
            .filter(|note| literal(note, DecorationKind::Offset).is_some());
        let has_offsets = offsets
            .filter_map(|note| note.member)
            .eq(0..body.members.len() as u32);
        for note in notes {
            let Some(index) = note.member else {
                body.decorations.push((note.kind, self.note_value(note)?));
                continue;
            };
            let member = body.members.get_mut(index as usize);
            let member = member
                .ok_or_else(|| self.fault(format!("a decoration of a member that %{id} lacks")))?;
            match literal(note, DecorationKind::Offset).filter(|_| has_offsets) {
                Some(offset) => member.offset = Some(offset),
                None => member.decorations.push((note.kind, self.note_value(note)?)),
            }
        }
        Ok(())
    }
}
