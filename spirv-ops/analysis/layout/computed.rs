//! The offsets and strides that a set of rules gives a type.

use super::{LayoutError, LayoutRules, MatrixOrder, rules::Numbers};
use crate::{
    Module, Type,
    analysis::{
        Ty,
        constants::{Constants, Integer},
    },
    spec::DecorationKind,
};
use alloc::{borrow::Cow, vec, vec::Vec};
use hashbrown::HashMap;

/// The layout of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeLayout {
    /// Its size in bytes, with a runtime array counted as empty. Under std140 and std430 that of an
    /// array or a struct takes in the padding at its end.
    pub size: u64,
    /// What its offset must be a multiple of.
    pub alignment: u64,
    /// The `ArrayStride` of an array.
    pub array_stride: Option<u32>,
    /// The `MatrixStride` of a matrix, or of arrays of matrices.
    pub matrix_stride: Option<u32>,
    /// Whether it is a runtime array or ends in one.
    pub is_runtime_sized: bool,
}

/// The layout of a struct and of its members.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StructLayout {
    /// That of the whole.
    pub layout: TypeLayout,
    /// In declared order.
    pub members: Vec<MemberLayout>,
}

/// Where a member of a struct lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemberLayout {
    /// Its `Offset`.
    pub offset: u32,
    /// That of its type.
    pub layout: TypeLayout,
}

/// A struct or an array, and the order of the matrices that an array holds.
type Key = (Type, MatrixOrder);

/// Computes std140, std430 or scalar layout, as GLSL compilers do.
///
/// It ignores the offsets and strides that types have, and heeds `RowMajor` on members. It looks
/// only at the types that it is asked about, so it is cheap to make between edits.
///
/// ```
/// use spirv_ops::analysis::{LayoutRules, Layouts, MatrixOrder};
/// use spirv_ops::{Builder, spec::*};
///
/// let mut b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450);
/// let members = [b.scalar_type::<f32>(), b.vector_type::<f32>(3)];
/// let members = members.map(|ty| (ty, MatrixOrder::ColumnMajor));
/// let std430 = Layouts::new(b.module(), LayoutRules::Std430).arrange(&members)?;
/// assert_eq!(std430.members[1].offset, 16);
/// let scalar = Layouts::new(b.module(), LayoutRules::Scalar).arrange(&members)?;
/// assert_eq!(scalar.members[1].offset, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Layouts<'a> {
    module: &'a Module,
    rules: LayoutRules,
    /// None until a length needs evaluating.
    constants: Option<Cow<'a, Constants<'a>>>,
    aggregates: HashMap<Key, Result<TypeLayout, LayoutError>>,
}

impl<'a> Layouts<'a> {
    /// Lengths that can be specialized take their defaults.
    pub fn new(module: &'a Module, rules: LayoutRules) -> Self {
        Self {
            module,
            rules,
            constants: None,
            aggregates: HashMap::new(),
        }
    }

    /// Takes lengths from these constants of the same module.
    #[must_use]
    pub fn with_constants(self, constants: &'a Constants<'a>) -> Self {
        Self {
            constants: Some(Cow::Borrowed(constants)),
            ..Self::new(self.module, self.rules)
        }
    }

    /// The layout of a type. `order` is for a matrix, or arrays of them.
    ///
    /// # Errors
    ///
    /// If the type or a part of it has no size, or the size overflows.
    pub fn of(&mut self, ty: Type, order: MatrixOrder) -> Result<TypeLayout, LayoutError> {
        self.prepare((ty, order));
        self.prepared((ty, order))
    }

    /// The layout of a struct, with its members' offsets.
    ///
    /// # Errors
    ///
    /// As [`Self::of`], and if the type is no struct.
    pub fn of_struct(&mut self, structure: Type) -> Result<StructLayout, LayoutError> {
        let ty = Ty::new(self.module, structure);
        if !ty.is_struct() {
            return Err(LayoutError::NotStruct(structure));
        }
        self.arrange(&self.parts(ty, MatrixOrder::default()))
    }

    /// The layout of a struct of these members, which need not be declared yet.
    ///
    /// # Errors
    ///
    /// As [`Self::of`].
    pub fn arrange(
        &mut self,
        members: &[(Type, MatrixOrder)],
    ) -> Result<StructLayout, LayoutError> {
        members.iter().for_each(|&member| self.prepare(member));
        self.structure(members)
    }

    /// The layout of an array of this element, which need not be declared yet. A runtime array has
    /// no length.
    ///
    /// # Errors
    ///
    /// As [`Self::of`].
    pub fn of_array(
        &mut self,
        element: Type,
        length: Option<u64>,
        order: MatrixOrder,
    ) -> Result<TypeLayout, LayoutError> {
        self.prepare((element, order));
        self.array((element, order), length)
    }

    /// Lays out the arrays and structs in a type from the inside out, without recursion.
    fn prepare(&mut self, root: Key) {
        enum Step {
            Enter(Key),
            Leave(Key, Vec<Key>),
        }
        let mut steps = vec![Step::Enter(root)];
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(key @ (id, order)) => {
                    let ty = Ty::new(self.module, id);
                    self.evaluate_length_of(ty);
                    // The error stands until the type is left, for a type that holds itself.
                    let unfinished = Err(LayoutError::Unsized(id));
                    if is_aggregate(ty) && self.aggregates.try_insert(key, unfinished).is_ok() {
                        let parts = self.parts(ty, order);
                        steps.push(Step::Leave(key, parts.clone()));
                        steps.extend(parts.into_iter().map(Step::Enter));
                    }
                }
                Step::Leave(key @ (id, _), parts) => {
                    let layout = self.aggregate(Ty::new(self.module, id), &parts);
                    self.aggregates.insert(key, layout);
                }
            }
        }
    }

    /// Evaluates the module's constants once a type has a length that is not spelt out.
    fn evaluate_length_of(&mut self, ty: Ty) {
        let is_computed = |length| Integer::or_default(self.module, length).is_none();
        let is_needed =
            ty.length().is_some_and(is_computed) || (ty.is_vector() && ty.count().is_none());
        if is_needed && self.constants.is_none() {
            self.constants = Some(Cow::Owned(Constants::with_defaults(self.module)));
        }
    }

    fn parts(&self, ty: Ty, order: MatrixOrder) -> Vec<Key> {
        if let Some(element) = ty.inner_id() {
            return vec![(element, order)];
        }
        let part = |(member, index): (Ty, u32)| {
            let decorations = || self.module.member_decorations(ty.id(), index);
            let is_row_major = (member.is_matrix() || member.element().is_some())
                && decorations().any(|it| it.kind() == DecorationKind::RowMajor);
            if is_row_major {
                (member.id(), MatrixOrder::RowMajor)
            } else {
                (member.id(), MatrixOrder::ColumnMajor)
            }
        };
        ty.members().zip(0..).map(part).collect()
    }

    fn prepared(&self, key @ (id, order): Key) -> Result<TypeLayout, LayoutError> {
        if let Some(&layout) = self.aggregates.get(&key) {
            return layout;
        }
        let numbers = Numbers::of(Ty::new(self.module, id), self.constants.as_deref());
        let numbers = numbers.ok_or(LayoutError::Unsized(id))?;
        let mut layout = TypeLayout::new(
            numbers.vector_bytes(order),
            numbers.alignment(self.rules, order),
        );
        if let Some(vectors) = numbers.vectors(order) {
            let stride = layout.stride().ok_or(LayoutError::Overflow(id))?;
            layout.matrix_stride = Some(stride);
            layout.size = vectors * u64::from(stride);
        }
        Ok(layout)
    }

    fn aggregate(&self, ty: Ty, parts: &[Key]) -> Result<TypeLayout, LayoutError> {
        if ty.is_struct() {
            return Ok(self.structure(parts)?.layout);
        }
        let literals = Constants::of_literals(self.module);
        let constants = self.constants.as_deref().unwrap_or(&literals);
        let length = ty.length().map(|length| constants.array_length(ty, length));
        self.array(parts[0], length.transpose()?)
    }

    fn array(&self, key @ (id, _): Key, length: Option<u64>) -> Result<TypeLayout, LayoutError> {
        let mut element = self.prepared(key)?;
        if element.is_runtime_sized {
            return Err(LayoutError::RuntimeArrayNotLast(id));
        }
        element.alignment = self.rules.around(element.alignment);
        let stride = element.stride().ok_or(LayoutError::Overflow(id))?;
        let padded = length.unwrap_or(0).checked_mul(stride.into());
        let padded = padded.ok_or(LayoutError::Overflow(id))?;
        let size = match self.rules {
            LayoutRules::Scalar => padded.saturating_sub(u64::from(stride) - element.size),
            _ => padded,
        };
        Ok(TypeLayout {
            size,
            array_stride: Some(stride),
            is_runtime_sized: length.is_none(),
            ..element
        })
    }

    fn structure(&self, parts: &[Key]) -> Result<StructLayout, LayoutError> {
        let mut whole = TypeLayout::new(0, self.rules.around(1));
        let mut members = Vec::with_capacity(parts.len());
        for (index, &key @ (id, _)) in parts.iter().enumerate() {
            let layout = self.prepared(key)?;
            let is_last = index + 1 == parts.len();
            if layout.is_runtime_sized && !is_last {
                return Err(LayoutError::RuntimeArrayNotLast(id));
            }
            whole.alignment = whole.alignment.max(self.rules.around(layout.alignment));
            whole.is_runtime_sized = layout.is_runtime_sized;
            let is_padded = is_last && self.rules != LayoutRules::Scalar;
            let end_alignment = if is_padded { whole.alignment } else { 1 };
            let place = || {
                let offset = whole.size.checked_next_multiple_of(layout.alignment)?;
                let end = offset.checked_add(layout.size)?;
                let end = end.checked_next_multiple_of(end_alignment)?;
                Some((u32::try_from(offset).ok()?, end))
            };
            let (offset, end) = place().ok_or(LayoutError::Overflow(id))?;
            whole.size = end;
            members.push(MemberLayout { offset, layout });
        }
        Ok(StructLayout {
            layout: whole,
            members,
        })
    }
}

fn is_aggregate(ty: Ty) -> bool {
    ty.is_struct() || ty.is_array() || ty.is_runtime_array()
}

impl TypeLayout {
    fn new(size: u64, alignment: u64) -> Self {
        Self {
            size,
            alignment,
            array_stride: None,
            matrix_stride: None,
            is_runtime_sized: false,
        }
    }

    /// The distance from one to the next.
    fn stride(&self) -> Option<u32> {
        u32::try_from(self.size.checked_next_multiple_of(self.alignment)?).ok()
    }
}
