//! Where a result type comes from. Op definitions choose a rule with `result_type`.

use super::Builder;
use crate::{
    Type, Value,
    analysis::{Part, Ty},
    diagnostic::Result,
    ir::invalid,
    spec::Role,
};

/// How an op gets its result type.
#[derive(Clone, Copy)]
pub(super) enum Infer {
    /// The op has none.
    Untyped,
    /// The op has none, and is never interned.
    Distinct,
    Given(Type),
    By(Rule),
}

/// How a result type follows from an operand, which is given by its index.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// It is a part of the operand's type.
    Place(usize, Part),
    /// One of [`rules`](super::rules) works it out.
    Call(fn(&mut Builder, Operands) -> Option<Type>, usize),
}

/// An op's operands, seen from the one that a rule names.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a> {
    words: &'a [u32],
    named: usize,
}

impl<'a> Operands<'a> {
    /// The same operands, seen from the first.
    pub(super) fn first(self) -> Self {
        Self { named: 0, ..self }
    }

    /// The same operands, seen from the next.
    pub(super) fn next(self) -> Self {
        let named = self.named + 1;
        Self { named, ..self }
    }

    /// The words from the named operand on.
    pub(super) fn rest(self) -> &'a [u32] {
        self.words.get(self.named..).unwrap_or_default()
    }

    /// The type of the named operand.
    pub(super) fn ty(self, b: &Builder) -> Option<Ty<'_>> {
        let id = b.module.type_of(Value(*self.rest().first()?))?;
        Some(Ty::new(&b.module, id))
    }

    /// A part of that type.
    pub(super) fn part(self, b: &Builder, part: Part) -> Option<Type> {
        part.of(&self.ty(b)?)
    }
}

impl Builder {
    pub(super) fn infer(&mut self, infer: Infer, words: &[u32]) -> Result<Type> {
        let inferred = match infer {
            Infer::Untyped | Infer::Distinct => None,
            Infer::Given(ty) => Some(ty),
            Infer::By(Rule::Place(named, part)) => Operands { words, named }.part(self, part),
            Infer::By(Rule::Call(rule, named)) => rule(self, Operands { words, named }),
        };
        if let Some(ty) = inferred {
            return Ok(ty);
        }
        if let Some(&id) = words.first() {
            self.module.check_role(id, Role::Any)?;
        }
        let reason = "no result type follows from these operands; \
            one has the wrong type, or an index is out of range";
        Err(invalid(reason).into())
    }
}
