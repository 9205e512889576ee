//! Whether the structs and arrays of a buffer are aligned, and clear of each other.

use super::decorated::has_stride;
use crate::{
    analysis::{DeclaredMember, LayoutRules, MatrixLayout},
    verify::prelude::*,
};
use core::{cell::RefCell, fmt};
use hashbrown::HashSet;

/// Under relaxed rules, a vector may not cross a multiple of this without starting at one.
const ROW_BYTES: u64 = 16;

pub(super) const RUNTIME_ARRAY_IS_LAST: &str = "VUID-StandaloneSpirv-OpTypeRuntimeArray-04680";

/// The decoration of layout that a member lacks. A missing stride is the array's to report.
pub(super) fn missing_decoration(
    cx: &Context,
    structure: Ty,
    member: &DeclaredMember,
) -> Option<&'static str> {
    let by_id = || {
        cx.decorations()
            .member_has(structure.id(), member.index, DecorationKind::OffsetIdEXT)
    };
    // Some compilers write -1 for an offset that they did not work out.
    if !member
        .offset
        .map_or_else(by_id, |offset| offset != u32::MAX)
    {
        return Some("an Offset");
    }
    let is_matrix = cx.types().under_arrays(member.ty).is_matrix();
    match (member.matrix.stride, member.matrix.order) {
        (None, _) if is_matrix => Some("a MatrixStride"),
        (_, None) if is_matrix => Some("RowMajor or ColMajor"),
        _ => None,
    }
}

/// The rules that the options choose for a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Rules {
    alignment: LayoutRules,
    /// Whether a vector is aligned as its components are.
    is_relaxed: bool,
}

impl Rules {
    fn new(cx: &Context, class: StorageClass, ty: Ty) -> Self {
        let options = &cx.options;
        let is_scalar = match class {
            StorageClass::Workgroup => options.workgroup_scalar_block_layout,
            _ => options.scalar_block_layout,
        };
        let is_extended = class == StorageClass::Uniform
            && !cx.decorations().has(ty.id(), DecorationKind::BufferBlock)
            && !options.uniform_buffer_standard_layout;
        let is_relaxed_in_core = cx.is_vulkan() && cx.environment().client_version() > Some((1, 0));
        Self {
            alignment: match (is_scalar, is_extended) {
                (true, _) => LayoutRules::Scalar,
                (false, true) => LayoutRules::Std140,
                (false, false) => LayoutRules::Std430,
            },
            is_relaxed: !is_scalar && (options.relax_block_layout || is_relaxed_in_core),
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_relaxed { "relaxed " } else { "" })?;
        f.write_str(match self.alignment {
            LayoutRules::Std140 => "std140",
            LayoutRules::Std430 => "std430",
            LayoutRules::Scalar => "scalar layout",
        })
    }
}

/// A struct or an array, with all that decides whether it is laid out well.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Placement {
    ty: Type,
    /// How the member that holds an array lays out matrices.
    matrix: MatrixLayout,
    rules: Rules,
    /// Its offset in the block, modulo [`ROW_BYTES`]. Only relaxed rules need it.
    phase: u64,
}

#[derive(Default)]
struct MetPlacements(RefCell<HashSet<Placement>>);

impl Fact for MetPlacements {
    fn new(_: &Context) -> Self {
        Self::default()
    }
}

/// A placement, the first time that it is met.
#[derive(Clone, Copy)]
pub(super) struct Part<'m> {
    placement: Placement,
    /// The type to blame: the struct itself, or the one that holds the array.
    pub owner: Ty<'m>,
    /// The member of that struct that holds the array.
    member: Option<u32>,
}

pub(super) fn for_each_part<'m>(
    cx: &Context<'m>,
    root: Ty<'m>,
    class: StorageClass,
    visit: &mut dyn FnMut(Part<'m>),
) {
    if !root.is(Class::STRUCT | Class::ARRAYS) {
        return;
    }
    let placement = Placement {
        ty: root.id(),
        matrix: MatrixLayout::default(),
        rules: Rules::new(cx, class, root),
        phase: 0,
    };
    let met = cx.fact::<MetPlacements>();
    let mut pending = Vec::new();
    let mut next = Some(Part {
        placement,
        owner: root,
        member: None,
    });
    while let Some(part) = next {
        if met.0.borrow_mut().insert(part.placement) {
            part.add_inner_parts(cx, &mut pending);
            visit(part);
        }
        next = pending.pop();
    }
}

impl<'m> Part<'m> {
    fn add_inner_parts(self, cx: &Context<'m>, parts: &mut Vec<Self>) {
        let Placement {
            ty,
            matrix,
            rules,
            phase,
        } = self.placement;
        let mut add = |inner: Ty<'m>, member, matrix, offset: u64| {
            let phase = if rules.is_relaxed {
                (phase + offset) % ROW_BYTES
            } else {
                0
            };
            let (owner, member, matrix) = match inner.class() {
                Class::STRUCT => (inner, None, MatrixLayout::default()),
                Class::ARRAY | Class::RUNTIME_ARRAY => (self.owner, member, matrix),
                _ => return,
            };
            let placement = Placement {
                ty: inner.id(),
                matrix,
                rules,
                phase,
            };
            parts.push(Self {
                placement,
                owner,
                member,
            });
        };
        for member in cx.layouts().members(ty) {
            add(
                cx.ty(member.ty),
                Some(member.index),
                member.matrix,
                member.offset.unwrap_or(0).into(),
            );
        }
        if let Some(element) = cx.inner(cx.ty(ty)) {
            let stride = u64::from(cx.layouts().array_stride(ty).unwrap_or(0));
            let length = cx.ty(ty).count().map_or(1, u64::from);
            // The phases of the elements repeat.
            let period = ROW_BYTES >> stride.trailing_zeros().min(ROW_BYTES.ilog2());
            (0..length.clamp(1, period))
                .for_each(|index| add(element, self.member, matrix, index * stride));
        }
    }

    pub fn check(&self, cx: &Context) -> Outcome {
        match cx.inner(cx.ty(self.placement.ty)) {
            Some(element) => self
                .check_array(cx, element)
                .map_err(|finding| finding.at_type(self.owner, self.member)),
            None => self.check_struct(cx),
        }
    }

    fn check_array(&self, cx: &Context, element: Ty) -> Outcome {
        let Placement {
            ty, matrix, rules, ..
        } = self.placement;
        let layouts = cx.layouts();
        let size = layouts.extent(element.id(), matrix);
        let Some(stride) = layouts.array_stride(ty).map(u64::from) else {
            ensure!(
                has_stride(cx, ty),
                "{ty} is in a buffer, so it needs an ArrayStride"
            );
            return Ok(());
        };
        let alignment = layouts.alignment(ty, matrix, rules.alignment);
        ensure!(stride != 0, "{ty} has a stride of 0");
        ensure!(
            stride % alignment == 0,
            "{ty} has a stride of {stride}, but {rules} needs a multiple of {alignment}"
        );
        ensure!(
            size <= stride,
            "{ty} has a stride of {stride}, but its elements take {size} bytes"
        );
        Ok(())
    }

    fn check_struct(&self, cx: &Context) -> Outcome {
        let mut members = cx.layouts().members(self.placement.ty).to_vec();
        members.sort_by_key(|member| member.offset);
        let mut end = 0;
        for (member, place) in members.iter().zip(1..) {
            end = self
                .check_member(cx, member, end, place == members.len())
                .map_err(|finding| finding.at_type(self.owner, Some(member.index)))?;
        }
        Ok(())
    }

    /// Takes where the member before ends, and gives where this one does, with the padding that
    /// nothing may use.
    fn check_member(
        &self,
        cx: &Context,
        member: &DeclaredMember,
        start: u64,
        is_last: bool,
    ) -> Result<u64, RawFinding> {
        let rules = self.placement.rules;
        let layouts = cx.layouts();
        if let Some(missing) = missing_decoration(cx, self.owner, member) {
            return Err(finding!("it is in a buffer, so it needs {missing}"));
        }
        let Some(offset) = member.offset.map(u64::from) else {
            return Ok(start);
        };
        let ty = cx.ty(member.ty);
        if ty.is_runtime_array() && !is_last {
            let finding = finding!("it is a runtime array, but others lie behind it");
            return Err(finding.vuid(RUNTIME_ARRAY_IS_LAST));
        }
        self.check_alignment(cx, member, offset)?;
        ensure!(
            start <= offset,
            "it is at offset {offset}, but in {rules} the member before reaches {start}"
        );
        let end = offset.saturating_add(layouts.extent(member.ty, member.matrix));
        if !ty.is(Class::STRUCT | Class::ARRAY) || rules.alignment == LayoutRules::Scalar {
            return Ok(end);
        }
        let alignment = layouts.alignment(member.ty, member.matrix, rules.alignment);
        Ok(end.checked_next_multiple_of(alignment).unwrap_or(end))
    }

    fn check_alignment(&self, cx: &Context, member: &DeclaredMember, offset: u64) -> Outcome {
        let Placement { rules, phase, .. } = self.placement;
        let DeclaredMember { ty, matrix, .. } = *member;
        let layouts = cx.layouts();
        let is_relaxed = rules.is_relaxed && cx.ty(ty).is_vector();
        let own_rules = if is_relaxed {
            LayoutRules::Scalar
        } else {
            rules.alignment
        };
        let alignment = layouts.alignment(ty, matrix, own_rules);
        ensure!(
            offset.is_multiple_of(alignment),
            "it is at offset {offset}, but {rules} needs a multiple of {alignment}"
        );
        if is_relaxed {
            let start = (phase + offset) % ROW_BYTES;
            ensure!(
                start == 0 || start + layouts.extent(ty, matrix) <= ROW_BYTES,
                "it is a vector at offset {offset}, and straddles a 16-byte boundary"
            );
        }
        let element = cx.types().under_arrays(ty);
        if let Some(stride) = matrix.stride.map(u64::from).filter(|_| element.is_matrix()) {
            ensure!(
                stride % alignment == 0,
                "its matrix stride is {stride}, but {rules} needs a multiple of {alignment}"
            );
            let bytes = layouts
                .matrix_vector_bytes(element, matrix.order)
                .unwrap_or(0);
            ensure!(
                bytes <= stride,
                "its matrix stride is {stride}, but each vector takes {bytes} bytes"
            );
        }
        Ok(())
    }
}
