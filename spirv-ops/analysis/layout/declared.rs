//! Sizes as `Offset`, `ArrayStride` and `MatrixStride` make them, and the alignments that they
//! must keep.

use super::{
    DescriptorLayout, DescriptorLayouts, LayoutError, LayoutRules, MatrixOrder, rules::Numbers,
};
use crate::{
    Module, OpRef, Type, Value,
    analysis::{
        Analyses, Applied, Class, Decorations, Ty,
        constants::{Constants, Integer},
    },
    op,
    spec::DecorationKind,
};
use alloc::vec::Vec;
use core::{cell::OnceCell, ops::Range};
use hashbrown::HashMap;

/// How a member lays out the matrices in it, under any number of arrays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct MatrixLayout {
    /// None if the member has neither `RowMajor` nor `ColMajor`, which counts as column-major.
    pub order: Option<MatrixOrder>,
    pub stride: Option<u32>,
}

/// A member of a struct, as its decorations place it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DeclaredMember {
    pub index: u32,
    pub ty: Type,
    pub offset: Option<u32>,
    pub matrix: MatrixLayout,
    /// That of a type that is no struct or array.
    leaf_size: Option<u64>,
}

/// What is under all the arrays of a type.
#[derive(Clone, Copy)]
enum Core {
    Numbers(Numbers),
    Struct {
        scalar_alignment: u64,
        base_alignment: u64,
        extent: u64,
    },
    Opaque(DescriptorLayout),
}

/// What is known of a struct or an array, whatever member it is the type of.
#[derive(Clone)]
struct Aggregate {
    core: Core,
    /// Where the last element under all its arrays starts. None if one of them has no fixed length.
    last_element: Option<u64>,
    size: Result<u64, LayoutError>,
    array_stride: Option<u32>,
    members: Range<usize>,
}

/// A snapshot of the declared layout of every type. A missing offset or stride counts as 0.
pub(crate) struct DeclaredLayouts<'a> {
    module: &'a Module,
    constants: Option<&'a Constants<'a>>,
    descriptors: DescriptorLayouts,
    aggregates: HashMap<Type, Aggregate>,
    members: Vec<DeclaredMember>,
    /// The size of an image or a sampler, where `OpSamplerImageAddressingModeNV` gives them one.
    handle_bytes: OnceCell<Option<u64>>,
}

impl<'a> DeclaredLayouts<'a> {
    /// An array whose length can be specialized is empty, as a runtime array is.
    #[cfg(feature = "verify")]
    pub fn new(facts: &Analyses<'a>, descriptors: DescriptorLayouts) -> Self {
        Self::of_types(facts, None, descriptors, |_| true)
    }

    /// It takes only the arrays that have a stride, and the structs whose first member has an offset.
    #[cfg(feature = "reflect")]
    pub fn of_placed(facts: &Analyses<'a>, constants: &'a Constants<'a>) -> Self {
        let decorations = facts.decorations();
        let is_placed = |ty: &Ty| {
            decorations.member_has(ty.id(), 0, DecorationKind::Offset)
                || decorations.has(ty.id(), DecorationKind::ArrayStride)
                || decorations.member_has(ty.id(), 0, DecorationKind::OffsetIdEXT)
                || decorations.has(ty.id(), DecorationKind::ArrayStrideIdEXT)
        };
        Self::of_types(
            facts,
            Some(constants),
            DescriptorLayouts::default(),
            is_placed,
        )
    }

    fn of_types(
        facts: &Analyses<'a>,
        constants: Option<&'a Constants<'a>>,
        descriptors: DescriptorLayouts,
        is_wanted: impl Fn(&Ty) -> bool,
    ) -> Self {
        let mut layouts = Self {
            module: facts.module,
            constants,
            descriptors,
            aggregates: HashMap::new(),
            members: Vec::new(),
            handle_bytes: OnceCell::new(),
        };
        // A type stands after its parts, so one pass in order needs no recursion.
        for ty in facts.types().iter() {
            if ty.is(Class::STRUCT | Class::ARRAYS) && is_wanted(&ty) {
                layouts.add(ty, facts.decorations());
            }
        }
        layouts
    }

    /// The members of a struct, in declared order.
    pub fn members(&self, structure: Type) -> &[DeclaredMember] {
        let aggregate = self.aggregates.get(&structure);
        aggregate.map_or(&[], |it| &self.members[it.members.clone()])
    }

    pub fn array_stride(&self, array: Type) -> Option<u32> {
        self.aggregates.get(&array)?.array_stride
    }

    /// Vulkan's extended, base or scalar alignment. It is at least 1.
    pub fn alignment(&self, ty: Type, matrix: MatrixLayout, rules: LayoutRules) -> u64 {
        match self.aggregates.get(&ty) {
            Some(aggregate) => rules.around(aggregate.core.alignment(matrix, rules)),
            None => self.leaf(ty).alignment(matrix, rules),
        }
    }

    /// How far the type reaches, for telling whether members overlap. The padding after an array's
    /// last element and a row-major matrix's last row is left out, and a struct ends with the
    /// member at the highest offset. It saturates.
    pub fn extent(&self, ty: Type, matrix: MatrixLayout) -> u64 {
        match self.aggregates.get(&ty) {
            Some(aggregate) => aggregate.last_element.map_or(0, |start| {
                start.saturating_add(aggregate.core.extent(matrix))
            }),
            None => self.leaf(ty).extent(matrix),
        }
    }

    /// The bytes of each column or row of a matrix, whichever lie together.
    pub fn matrix_vector_bytes(&self, matrix: Ty, order: Option<MatrixOrder>) -> Option<u64> {
        Some(Numbers::of(matrix, None)?.vector_bytes(order.unwrap_or_default()))
    }

    /// The size that reflection reports: arrays and matrices take whole strides, and a struct ends
    /// with the member at the highest offset.
    pub fn size(&self, ty: Type, matrix: MatrixLayout) -> Result<u64, LayoutError> {
        match self.aggregates.get(&ty) {
            Some(aggregate) => aggregate.size,
            None => Ok(self.leaf(ty).size(matrix)),
        }
    }

    /// The same of a member.
    #[inline]
    pub fn member_size(&self, member: &DeclaredMember) -> Result<u64, LayoutError> {
        member
            .leaf_size
            .map_or_else(|| self.size(member.ty, member.matrix), Ok)
    }

    fn leaf(&self, ty: Type) -> Core {
        let ty = Ty::new(self.module, ty);
        let numbers = if ty.is(Class::IMAGE | Class::SAMPLER | Class::SAMPLED_IMAGE) {
            self.handle_bytes().map(Numbers::scalar)
        } else {
            Numbers::of(ty, self.constants)
        };
        numbers.map_or_else(|| Core::Opaque(self.descriptors.of(ty)), Core::Numbers)
    }

    fn handle_bytes(&self) -> Option<u64> {
        *self.handle_bytes.get_or_init(|| {
            let mode = self
                .module
                .globals()
                .find_map(OpRef::cast::<op::SamplerImageAddressingModeNV>)?;
            Some((mode.bit_width() / 8).max(1).into())
        })
    }

    fn add(&mut self, ty: Ty, decorations: Decorations) {
        let aggregate = match ty.inner_id() {
            Some(element) => self.array(ty, element, decorations),
            None => self.structure(ty, decorations),
        };
        self.aggregates.insert(ty.id(), aggregate);
    }

    /// The number that a decoration gives, by a literal or by a constant.
    #[inline]
    fn number(&self, applied: Applied) -> Option<u32> {
        let (DecorationKind::OffsetIdEXT | DecorationKind::ArrayStrideIdEXT) = applied.kind else {
            return applied.literal();
        };
        let value = applied.parameter()?;
        match self.constants {
            Some(constants) => constants.integer(value).ok(),
            None => self
                .descriptor_size(value)
                .or_else(|| Integer::of(self.module, value)?.to()),
        }
    }

    /// The value of an `OpConstantSizeOfEXT`, if the descriptor's layout is known.
    fn descriptor_size(&self, value: Value) -> Option<u32> {
        let size_of = self.module.def(value.0)?.cast::<op::ConstantSizeOfEXT>()?;
        let measured = size_of.operands().find_map(|operand| operand.id())?;
        let layout = self.descriptors.of(Ty::new(self.module, Type(measured.0)));
        layout
            .size
            .checked_next_multiple_of(layout.alignment)
            .filter(|&size| size != 0)
    }

    fn length(&self, array: Ty) -> Result<Option<u64>, LayoutError> {
        match (array.length(), self.constants) {
            (Some(length), Some(constants)) => constants.array_length(array, length).map(Some),
            (Some(length), None) => Ok(Integer::of(self.module, length).and_then(Integer::to)),
            (None, _) => Ok(None),
        }
    }

    fn array(&self, array: Ty, element: Type, decorations: Decorations) -> Aggregate {
        let stride = decorations.find(array.id(), DecorationKind::ArrayStride);
        let stride =
            stride.or_else(|| decorations.find(array.id(), DecorationKind::ArrayStrideIdEXT));
        let array_stride = stride.and_then(|it| self.number(it));
        let stride = u64::from(array_stride.unwrap_or(0));
        let length = self.length(array);
        let inner = self.aggregates.get(&element);
        let last_element = || {
            let own = length.ok()??.checked_sub(1)?.saturating_mul(stride);
            Some(own.saturating_add(inner.and_then(|it| it.last_element).unwrap_or(0)))
        };
        let size = || {
            inner.map_or(Ok(0), |it| it.size)?;
            let size = length?.unwrap_or(0).checked_mul(stride);
            size.ok_or(LayoutError::Overflow(array.id()))
        };
        Aggregate {
            core: inner.map_or_else(|| self.leaf(element), |it| it.core),
            last_element: last_element(),
            size: size(),
            array_stride,
            members: 0..0,
        }
    }

    #[inline]
    fn member(
        &self,
        structure: Type,
        index: u32,
        ty: Type,
        decorations: Decorations,
    ) -> DeclaredMember {
        let mut offset = None;
        let mut matrix = MatrixLayout::default();
        for applied in decorations.of_member(structure, index) {
            match applied.kind {
                DecorationKind::Offset | DecorationKind::OffsetIdEXT => {
                    offset = self.number(applied);
                }
                DecorationKind::MatrixStride => matrix.stride = applied.literal(),
                DecorationKind::RowMajor => matrix.order = Some(MatrixOrder::RowMajor),
                DecorationKind::ColMajor => matrix.order = Some(MatrixOrder::ColumnMajor),
                _ => {}
            }
        }
        DeclaredMember {
            index,
            ty,
            offset,
            matrix,
            leaf_size: None,
        }
    }

    fn structure(&mut self, structure: Ty, decorations: Decorations) -> Aggregate {
        let start = self.members.len();
        self.members
            .reserve(structure.count().unwrap_or(0) as usize);
        let mut scalar_alignment = 1;
        let mut base_alignment = 1;
        for (ty, index) in structure.member_ids().zip(0..) {
            let mut member = self.member(structure.id(), index, ty, decorations);
            let inner = self.aggregates.get(&ty);
            let core = inner.map_or_else(|| self.leaf(ty), |it| it.core);
            member.leaf_size = inner.is_none().then(|| core.size(member.matrix));
            scalar_alignment = core
                .alignment(member.matrix, LayoutRules::Scalar)
                .max(scalar_alignment);
            base_alignment = core
                .alignment(member.matrix, LayoutRules::Std430)
                .max(base_alignment);
            self.members.push(member);
        }
        let members = &self.members[start..];
        let last = members.iter().max_by_key(|member| member.offset);
        let extent = last.map_or(0, |last| {
            last.start()
                .saturating_add(self.extent(last.ty, last.matrix))
        });
        Aggregate {
            core: Core::Struct {
                scalar_alignment,
                base_alignment,
                extent,
            },
            last_element: Some(0),
            size: self.struct_size(structure.id(), members),
            array_stride: None,
            members: start..self.members.len(),
        }
    }

    fn struct_size(&self, ty: Type, members: &[DeclaredMember]) -> Result<u64, LayoutError> {
        let Some(highest) = members.iter().max_by_key(|member| member.offset) else {
            return Ok(0);
        };
        let end = self.member_size(highest)?.checked_add(highest.start());
        end.ok_or(LayoutError::Overflow(ty))
    }
}

impl DeclaredMember {
    fn start(&self) -> u64 {
        self.offset.unwrap_or(0).into()
    }
}

impl Core {
    #[inline]
    fn alignment(self, matrix: MatrixLayout, rules: LayoutRules) -> u64 {
        match self {
            Self::Numbers(numbers) => numbers.alignment(rules, matrix.order.unwrap_or_default()),
            Self::Struct {
                scalar_alignment, ..
            } if rules == LayoutRules::Scalar => scalar_alignment,
            Self::Struct { base_alignment, .. } => base_alignment,
            Self::Opaque(descriptor) => descriptor.alignment.into(),
        }
    }

    fn size(self, matrix: MatrixLayout) -> u64 {
        let Self::Numbers(numbers) = self else {
            return 0;
        };
        let order = matrix.order.unwrap_or_default();
        match numbers.vectors(order) {
            Some(vectors) => vectors * u64::from(matrix.stride.unwrap_or(0)),
            None => numbers.vector_bytes(order),
        }
    }

    fn extent(self, matrix: MatrixLayout) -> u64 {
        match (self, matrix.order) {
            (Self::Struct { extent, .. }, _) => extent,
            (Self::Opaque(descriptor), _) => descriptor.size.into(),
            (Self::Numbers(numbers), Some(order @ MatrixOrder::RowMajor)) => {
                let rows_before_last = numbers.vectors(order).unwrap_or(1).saturating_sub(1);
                let last_row = rows_before_last * u64::from(matrix.stride.unwrap_or(0));
                last_row.saturating_add(numbers.vector_bytes(order))
            }
            _ => self.size(matrix),
        }
    }
}
