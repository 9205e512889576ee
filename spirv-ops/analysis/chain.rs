//! Access chains of every kind as one.

use super::{Analyses, Class, Ty};
use crate::{
    OpRef, Type, Value,
    spec::{List, OperandKind, Role, Trait, words::Decode},
};

/// An op with the trait `chain`: a typed or an untyped access chain.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chain<'m> {
    /// The op.
    pub op: OpRef<'m>,
    /// The pointer that it starts from.
    pub base: Value,
    /// What an untyped chain takes its base to point at.
    pub base_type: Option<Type>,
    /// The index that steps over whole objects, before any other.
    pub element: Option<Value>,
    /// The indexes into the composite.
    pub indexes: List<'m, Value>,
}

impl<'m> Chain<'m> {
    /// The op as a chain, if it is one.
    #[inline]
    pub fn of(op: OpRef<'m>) -> Option<Self> {
        let operands = op.info().filter(|info| info.is(Trait::Chain))?.operands;
        let is_untyped = operands.first()?.kind == OperandKind::Id(Role::Type);
        let has_element = operands.len() > 2 + usize::from(is_untyped);
        let words = &mut op.operand_words();
        Some(Self {
            op,
            base_type: is_untyped.then(|| Type::decode(words)),
            base: Value::decode(words),
            element: has_element.then(|| Value::decode(words)),
            indexes: List::decode(words),
        })
    }

    /// The type that the first index goes into.
    #[inline]
    pub fn start<'t>(&self, facts: &Analyses<'t>) -> Option<Ty<'t>> {
        match self.base_type {
            Some(ty) => Some(facts.ty(ty)),
            None => facts.pointee_of(self.base),
        }
    }

    /// That type, and the one after each index for as long as the indexes are right.
    pub fn path<'a, 't>(
        &self,
        facts: &'a Analyses<'t>,
    ) -> impl Iterator<Item = Ty<'t>> + use<'a, 'm, 't> {
        let mut indexes = self.indexes.clone();
        let next = move |&ty: &Ty| facts.indexed(ty, indexes.next()?);
        core::iter::successors(self.start(facts), next)
    }

    /// Each struct that it goes into, with the member that it selects there.
    pub fn members(&self, facts: &Analyses) -> impl Iterator<Item = (Type, u32)> {
        let steps = self.path(facts).zip(self.indexes.clone());
        let structs = steps.filter(|(ty, _)| ty.is_struct());
        structs.filter_map(|(ty, index)| Some((ty.id(), facts.integer(index)?.try_into().ok()?)))
    }
}

impl<'m> Analyses<'m> {
    /// The type that one index of a chain selects in a composite.
    #[inline]
    pub fn indexed(&self, ty: Ty, index: Value) -> Option<Ty<'m>> {
        let part = if ty.is_struct() {
            ty.member_id(u32::try_from(self.integer(index)?).ok()?)
        } else {
            ty.inner_id().filter(|_| ty.is(Class::COMPOSITE))
        };
        Some(self.ty(part?))
    }
}
