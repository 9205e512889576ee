//! When two types count as alike. What specialization may still make equal is taken to be equal.

use super::{
    context::{Context, Fact},
    outcome::{Outcome, ensure},
};
use crate::{
    Function, OpRef, Type, Value,
    analysis::{Class, Ty},
    match_op, op,
    spec::{DecorationKind, List},
};
use alloc::vec::Vec;
use core::fmt::Display;
use hashbrown::HashMap;

/// Whether two facts are equal, or one of them is not known.
#[inline]
pub(super) fn agree<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_none_or(|(one, other)| one == other)
}

/// The operands of a cooperative matrix type, where they are plain constants.
#[derive(Clone, Copy, Default)]
pub(super) struct MatrixShape {
    pub scope: Option<u64>,
    pub rows: Option<u64>,
    pub columns: Option<u64>,
    pub usage: Option<u64>,
}

/// What a function type says.
pub(super) struct Signature<'m> {
    pub returned: Ty<'m>,
    pub parameters: List<'m, Type>,
}

/// For each array and struct, the first type that matches it member for member.
struct LogicalTypes(HashMap<Type, Type>);

impl LogicalTypes {
    fn get(&self, ty: Type) -> Type {
        self.0.get(&ty).copied().unwrap_or(ty)
    }
}

impl Fact for LogicalTypes {
    fn new(cx: &Context) -> Self {
        let mut logical = Self(HashMap::new());
        let mut first_of = HashMap::new();
        for ty in cx
            .types()
            .iter()
            .filter(|ty| ty.is(Class::ARRAY | Class::STRUCT))
        {
            let parts = ty.member_ids().chain(ty.inner_id());
            let parts: Vec<_> = parts.map(|part| logical.get(part)).collect();
            let first = *first_of.entry((ty.length(), parts)).or_insert(ty.id());
            logical.0.insert(ty.id(), first);
        }
        logical
    }
}

impl<'m> Context<'m> {
    pub fn signature(&self, function: Function) -> Option<Signature<'m>> {
        let head = self.def(function)?.cast::<op::Function>()?;
        let ty = self.def(head.function_type())?.cast::<op::TypeFunction>()?;
        Some(Signature {
            returned: self.ty(ty.return_type()),
            parameters: ty.parameters(),
        })
    }

    /// Whether they are the same but for the ids and decorations of their arrays and structs.
    pub fn match_logically(&self, one: Ty, other: Ty) -> bool {
        let logical = self.fact::<LogicalTypes>();
        logical.get(one.id()) == logical.get(other.id())
    }

    /// A finding unless `what`, whose type is `found`, has the type `wanted`, which is `source`.
    #[inline]
    pub fn expect_type(&self, what: impl Display, found: Ty, wanted: Ty, source: &str) -> Outcome {
        let is_unknown = || !found.is_known() || !wanted.is_known();
        ensure!(
            found == wanted || is_unknown(),
            "{what} must have {source}, {wanted}, but has {found}"
        );
        Ok(())
    }

    pub fn matrix_shape(&self, ty: &Ty) -> MatrixShape {
        let shape = |scope: Value, rows: Value, columns: Value, usage: Option<Value>| MatrixShape {
            scope: self.integer(scope),
            rows: self.integer(rows),
            columns: self.integer(columns),
            usage: usage.and_then(|usage| self.integer(usage)),
        };
        let Some(op) = ty.op() else {
            return MatrixShape::default();
        };
        match_op!(op {
            it: op::TypeCooperativeMatrixKHR => {
                shape(it.scope(), it.rows(), it.columns(), Some(it.use_()))
            },
            it: op::TypeCooperativeMatrixNV => shape(it.execution(), it.rows(), it.columns(), None),
            _ => MatrixShape::default(),
        })
    }

    /// Whether they have as many components, in the same arrangement.
    #[inline]
    pub fn are_same_shape(&self, one: &Ty, other: &Ty) -> bool {
        if !one.is_cooperative_matrix() && !other.is_cooperative_matrix() {
            return match (one.count(), other.count()) {
                (Some(one), Some(other)) => one == other,
                // No specialization makes a scalar of a vector.
                _ => !one.is(Class::SCALAR) && !other.is(Class::SCALAR),
            };
        }
        one.opcode() == other.opcode() && self.are_same_matrix_shape(one, other)
    }

    fn are_same_matrix_shape(&self, one: &Ty, other: &Ty) -> bool {
        let one = self.matrix_shape(one);
        let other = self.matrix_shape(other);
        agree(one.scope, other.scope)
            && agree(one.rows, other.rows)
            && agree(one.columns, other.columns)
    }

    /// Whether the rows of each cooperative matrix are the columns of the other.
    pub fn are_transposed(&self, one: &Ty, other: &Ty) -> bool {
        let is_same_kind = one.opcode() == other.opcode();
        let one = self.matrix_shape(one);
        let other = self.matrix_shape(other);
        is_same_kind
            && agree(one.scope, other.scope)
            && agree(one.rows, other.columns)
            && agree(one.columns, other.rows)
    }

    /// Whether a decoration makes a conversion swap rows and columns.
    pub fn transposes(&self, op: OpRef) -> bool {
        let kind = DecorationKind::CooperativeMatrixTransposeEXT;
        op.result()
            .is_some_and(|id| self.decorations().has(id, kind))
    }

    /// Whether they are one type. Types whose shape is given by ids may be so with different ids.
    #[inline]
    pub fn are_same_type(&self, one: &Ty, other: &Ty) -> bool {
        one == other || self.may_become_same_type(one, other)
    }

    #[cold]
    fn may_become_same_type(&self, one: &Ty, other: &Ty) -> bool {
        let is_loose = |ty: &Ty| ty.is_cooperative_matrix() || ty.is_cooperative_vector();
        (is_loose(one) || is_loose(other))
            && one.class() == other.class()
            && one.inner_id() == other.inner_id()
            && self.are_same_shape(one, other)
            && agree(self.matrix_shape(one).usage, self.matrix_shape(other).usage)
    }
}
