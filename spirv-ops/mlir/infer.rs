//! The types that a custom form leaves out.

use alloc::vec::Vec;

use super::interned::{Attr, Type, TypeId};
use super::interner::Interner;
use super::op::Op;
use super::syntax::{Derive, Family, Rule, Slot};

/// What a stated type should have been.
type Wanted = &'static str;

/// The types that a custom form states, and then those that follow from them.
#[derive(Default)]
pub(super) struct OpTypes {
    /// In the end, only a pointer whose definition must tell has none.
    pub operands: Vec<Option<TypeId>>,
    pub results: Vec<TypeId>,
    pub pointee: Option<TypeId>,
    /// The storage class written before an operand.
    pub classes: Vec<(usize, u32)>,
}

impl OpTypes {
    pub fn clear(&mut self) {
        self.operands.clear();
        self.results.clear();
        self.pointee = None;
        self.classes.clear();
    }

    /// Fills the gaps by the family's rules.
    pub fn infer(
        &mut self,
        family: &Family,
        op: &Op,
        interner: &mut Interner,
    ) -> Result<(), Wanted> {
        for &Rule(target, derive) in family.rules {
            let Some(ty) = self.derive(target, derive, op, interner)? else {
                continue;
            };
            let (skip, take) = match target {
                Slot::Operand(index) => (index, 1),
                Slot::Operands(index) => (index, usize::MAX),
                Slot::Result | Slot::Results | Slot::Pointee => {
                    self.results.push(ty);
                    continue;
                }
            };
            for operand in self.operands.iter_mut().skip(skip).take(take) {
                operand.get_or_insert(ty);
            }
        }
        Ok(())
    }

    pub fn class_of(&self, operand: usize) -> Option<u32> {
        let written = self.classes.iter().find(|&&(at, _)| at == operand);
        written.map(|&(_, class)| class)
    }

    fn stated(&self, slot: Slot) -> Result<TypeId, Wanted> {
        let ty = match slot {
            Slot::Operand(index) | Slot::Operands(index) => {
                self.operands.get(index).copied().flatten()
            }
            Slot::Result | Slot::Results => self.results.first().copied(),
            Slot::Pointee => self.pointee,
        };
        ty.ok_or("an operand")
    }

    fn derive(
        &self,
        target: Slot,
        derive: Derive,
        op: &Op,
        interner: &mut Interner,
    ) -> Result<Option<TypeId>, Wanted> {
        Ok(Some(match derive {
            Derive::I1 => interner.ty(Type::Bool),
            Derive::I32 => interner.i32(),
            Derive::Same(source) => self.stated(source)?,
            Derive::Bool(source) => {
                let bool = interner.ty(Type::Bool);
                match interner[self.stated(source)?] {
                    Type::Vector(length, _) => interner.ty(Type::Vector(length, bool)),
                    _ => bool,
                }
            }
            Derive::Element(source) => interner
                .element(self.stated(source)?, 0)
                .ok_or("a composite type")?,
            Derive::Indexed(source) => indexed(self.stated(source)?, op, interner)?,
            Derive::Pointee(source) => match interner[self.stated(source)?] {
                Type::Pointer { pointee, .. } => pointee,
                _ => return Err("a pointer type"),
            },
            Derive::Pointer(source) => {
                let Slot::Operand(index) = target else {
                    return Err("a storage class before the pointer");
                };
                let Some(class) = self.class_of(index) else {
                    return Ok(None);
                };
                let pointee = self.stated(source)?;
                interner.ty(Type::Pointer {
                    pointee,
                    class,
                    stride: None,
                })
            }
        }))
    }
}

/// The part of `ty` that the op's `indices` select.
fn indexed(mut ty: TypeId, op: &Op, interner: &mut Interner) -> Result<TypeId, Wanted> {
    let Some(Attr::Array(indices)) = op.attr("indices").map(|it| interner[it].clone()) else {
        return Err("a list of indices");
    };
    for index in indices {
        // MLIR takes a tensor of any rank for a list of its scalars.
        if let Type::ArmTensor(_, scalar) = interner[ty] {
            return Ok(scalar);
        }
        let index = interner.word(index).ok_or("integer indices")? as usize;
        let is_inside = interner.length(ty).is_none_or(|length| index < length)
            || matches!(interner[ty], Type::CoopMatrix { .. });
        let element = interner.element(ty, index).filter(|_| is_inside);
        ty = element.ok_or("indices within the composite type")?;
    }
    Ok(ty)
}
