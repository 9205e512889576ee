//! The rules by which a result type follows from the operands. Op definitions choose one with `result_type`.

use super::Builder;
use crate::{
    Type, Value,
    diagnostic::Result,
    ir::{TypeView, invalid},
    op,
    spec::{Opcode, Role},
};

/// Where a result type comes from. A number is the operand that the rule starts from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Infer {
    /// The op has none.
    Untyped,
    /// The op has none, and is never interned.
    Distinct,
    Given(Type),
    Void(usize),
    Bool(usize),
    Uint(usize),
    Float(usize),
    Uint4(usize),
    Float2(usize),
    Float4(usize),
    /// The operand's type.
    Same(usize),
    /// Booleans, as many as the operand has components.
    Bools(usize),
    Component(usize),
    Pointee(usize),
    /// A struct of the operand's type, twice.
    Pair(usize),
    /// What the function returns.
    Call(usize),
    /// A pointer to what the ids from this operand on select in the first.
    Chain(usize),
    /// What the literals after the operand select in it.
    Extract(usize),
    /// A vector with a component for each literal from this operand on.
    Shuffle(usize),
    /// The linear-algebra product with the next operand.
    Product(usize),
    Outer(usize),
    Transposed(usize),
    /// The sampled-image type of an image.
    Sampled(usize),
    /// The image type of a sampled image.
    Image(usize),
    /// Four of the image's sampled type.
    Texel(usize),
    /// One of the image's sampled type.
    Depth(usize),
}

impl Builder {
    pub(super) fn infer(&mut self, rule: Infer, operands: &[u32]) -> Result<u32> {
        if let Some(ty) = self.apply(rule, operands) {
            return Ok(ty.0);
        }
        if let Some(&id) = operands.first() {
            self.module.check_role(id, Role::Any)?;
        }
        Err(invalid("no result type follows from these operands; one has the wrong type, or an index is out of range")
            .into())
    }

    fn apply(&mut self, rule: Infer, operands: &[u32]) -> Option<Type> {
        let module = &self.module;
        let type_of = |at: usize| module.type_of(Value(*operands.get(at)?));
        Some(match rule {
            Infer::Untyped | Infer::Distinct => return None,
            Infer::Given(ty) => ty,
            Infer::Void(_) => self.type_void(),
            Infer::Bool(_) => self.type_bool(),
            Infer::Uint(_) => self.scalar_type::<u32>(),
            Infer::Float(_) => self.scalar_type::<f32>(),
            Infer::Uint4(_) => self.vector_type::<u32>(4),
            Infer::Float2(_) => self.vector_type::<f32>(2),
            Infer::Float4(_) => self.vector_type::<f32>(4),
            Infer::Same(at) => type_of(at)?,
            Infer::Bools(at) => match self.parts(type_of(at)?) {
                Some((_, count)) => self.vector_type::<bool>(count),
                None => self.type_bool(),
            },
            Infer::Component(at) => {
                type_of(at).map(|ty| self.parts(ty).map_or(ty, |(component, _)| component))?
            }
            Infer::Pointee(at) => module.pointee(type_of(at)?)?,
            Infer::Pair(at) => type_of(at)
                .map(|ty| [(ty, &[][..]); 2])
                .map(|pair| self.layout_struct(&pair, &[]))?,
            Infer::Call(at) => module
                .function(crate::Id(*operands.get(at)?))?
                .return_type(),
            Infer::Chain(at) => {
                let base = module.def(type_of(0)?.0)?.cast::<op::TypePointer>()?;
                let mut indexes = operands
                    .get(at..)?
                    .iter()
                    .map(|&id| module.constant_index(id));
                let (class, pointee) = (
                    base.storage_class(),
                    indexes.try_fold(base.pointee(), |ty, it| self.inner(ty, it))?,
                );
                if pointee == base.pointee() {
                    base.result()
                } else {
                    self.pointer_to(class, pointee)
                }
            }
            Infer::Extract(at) => operands[at + 1..]
                .iter()
                .try_fold(type_of(at)?, |ty, &index| {
                    self.inner(ty, Some(index.into()))
                })?,
            Infer::Shuffle(at) => {
                self.type_vector(self.parts(type_of(0)?)?.0, operands.get(at..)?.len() as u32)
            }
            Infer::Product(at) => {
                let (left, right) = (self.parts(type_of(at)?)?, self.parts(type_of(at + 1)?)?);
                match (self.parts(left.0), self.parts(right.0)) {
                    (Some(_), Some(_)) => self.type_matrix(left.0, right.1),
                    (Some(_), None) => left.0,
                    (None, _) => self.type_vector(left.0, right.1),
                }
            }
            Infer::Outer(at) => self.type_matrix(type_of(at)?, self.parts(type_of(at + 1)?)?.1),
            Infer::Transposed(at) => {
                let (column, columns) = self.parts(type_of(at)?)?;
                let (component, rows) = self.parts(column)?;
                let row = self.type_vector(component, columns);
                self.type_matrix(row, rows)
            }
            Infer::Sampled(at) => self.type_sampled_image(type_of(at)?),
            Infer::Image(at) => self.image_of(type_of(at)?)?.result(),
            Infer::Depth(at) => self.image_of(type_of(at)?)?.sampled_type(),
            Infer::Texel(at) => {
                let sampled = self.image_of(type_of(at)?)?.sampled_type();
                // OpenCL's images have no sampled type.
                module
                    .def(sampled.0)
                    .filter(|op| op.opcode() != Opcode::TypeVoid)?;
                self.type_vector(sampled, 4)
            }
        })
    }

    /// A vector's component or a matrix's column, and how many it has.
    fn parts(&self, ty: Type) -> Option<(Type, u32)> {
        match self.module.type_view(ty)? {
            TypeView::Vector {
                component: part,
                count,
            }
            | TypeView::Matrix {
                column: part,
                count,
            } => Some((part, count)),
            _ => None,
        }
    }

    /// The type of a composite's part. Only a struct needs to know which.
    fn inner(&self, composite: Type, index: Option<u64>) -> Option<Type> {
        let op = self.module.def(composite.0)?;
        if op.opcode() == Opcode::TypeStruct {
            return op.continued_ids().nth(index?.try_into().ok()?).map(Type);
        }
        // Every other composite, cooperative matrices too, names its part first.
        let first = op
            .operands()
            .next()
            .filter(|it| it.kind() == crate::spec::OperandKind::Id(Role::Type))?;
        let is_composite = !matches!(
            op.opcode(),
            Opcode::TypeImage | Opcode::TypeSampledImage | Opcode::TypeFunction
        );
        is_composite.then(|| Type(first.words()[0]))
    }

    fn image_of(&self, ty: Type) -> Option<op::TypeImage<'_>> {
        let op = self.module.def(ty.0)?;
        op.cast().or_else(|| {
            self.module
                .def(op.cast::<op::TypeSampledImage>()?.image_type().0)?
                .cast()
        })
    }
}
