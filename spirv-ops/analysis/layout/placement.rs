//! Whether the structs and arrays of a buffer are aligned, and clear of each other.
//!
//! Follows Vulkan, "Offset and Stride Assignment". A missing offset or stride breaks no rule here.

use super::{
    LayoutRules,
    declared::{DeclaredLayouts, DeclaredMember, MatrixLayout},
};
use crate::{
    Type,
    analysis::{Analyses, Class, Ty},
};
use alloc::{format, string::String, vec::Vec};
use core::{cell::RefCell, fmt};
use hashbrown::HashSet;

/// Under relaxed rules, a vector may not cross a multiple of this without starting at one.
const ROW_BYTES: u64 = 16;

/// The rules for one block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BlockRules {
    alignment: LayoutRules,
    /// Whether a vector is aligned as its components are.
    is_relaxed: bool,
}

impl BlockRules {
    pub fn new(alignment: LayoutRules, is_relaxed: bool) -> Self {
        Self {
            alignment,
            is_relaxed: is_relaxed && alignment != LayoutRules::Scalar,
        }
    }
}

impl fmt::Display for BlockRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_relaxed { "relaxed " } else { "" })?;
        f.write_str(match self.alignment {
            LayoutRules::Std140 => "std140",
            LayoutRules::Std430 => "std430",
            LayoutRules::Scalar => "scalar layout",
        })
    }
}

/// How a member breaks the rules.
#[cfg_attr(
    not(feature = "verify"),
    expect(dead_code, reason = "only the verifier tells why")
)]
pub(crate) struct Misplaced {
    pub member: Option<u32>,
    pub message: String,
}

/// Fails with a message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $message:literal) => {
        if !$condition {
            return Err(format!($message));
        }
    };
}

/// A struct or an array, with all that decides whether it is laid out well.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Placement {
    ty: Type,
    /// How the member that holds an array lays out matrices.
    matrix: MatrixLayout,
    rules: BlockRules,
    /// Its offset in the block, modulo [`ROW_BYTES`]. Only relaxed rules need it.
    phase: u64,
}

/// The placements that have been met, so that each is looked at once.
#[derive(Default)]
pub(crate) struct Placements(RefCell<HashSet<Placement>>);

/// A placement, the first time that it is met.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'m> {
    placement: Placement,
    pub ty: Ty<'m>,
    /// The type to blame: the struct itself, or the one that holds the array.
    pub owner: Ty<'m>,
    /// The member of that struct that holds the array.
    pub member: Option<u32>,
}

impl Placements {
    /// Visits a struct or an array, and those in it.
    pub fn walk<'m>(
        &self,
        facts: &Analyses<'m>,
        layouts: &DeclaredLayouts,
        root: Ty<'m>,
        rules: BlockRules,
        visit: &mut dyn FnMut(Placed<'m>),
    ) {
        let placement = Placement {
            ty: root.id(),
            matrix: MatrixLayout::default(),
            rules,
            phase: 0,
        };
        let mut pending = Vec::new();
        let mut next = root.is(Class::STRUCT | Class::ARRAYS).then_some(Placed {
            placement,
            ty: root,
            owner: root,
            member: None,
        });
        while let Some(part) = next {
            if self.0.borrow_mut().insert(part.placement) {
                part.add_inner_parts(facts, layouts, &mut pending);
                visit(part);
            }
            next = pending.pop();
        }
    }
}

impl<'m> Placed<'m> {
    fn add_inner_parts(
        self,
        facts: &Analyses<'m>,
        layouts: &DeclaredLayouts,
        parts: &mut Vec<Self>,
    ) {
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
                ty: inner,
                owner,
                member,
            });
        };
        for member in layouts.members(ty) {
            let offset = member.offset.unwrap_or(0).into();
            add(
                facts.ty(member.ty),
                Some(member.index),
                member.matrix,
                offset,
            );
        }
        if let Some(element) = self.ty.inner_id() {
            let stride = u64::from(layouts.array_stride(ty).unwrap_or(0));
            let length = self.ty.count().map_or(1, u64::from);
            // The phases of the elements repeat.
            let period = ROW_BYTES >> stride.trailing_zeros().min(ROW_BYTES.ilog2());
            for index in 0..length.clamp(1, period) {
                add(facts.ty(element), self.member, matrix, index * stride);
            }
        }
    }

    /// The first thing that is wrong in it, apart from the structs and arrays that it holds.
    pub fn check(&self, facts: &Analyses, layouts: &DeclaredLayouts) -> Result<(), Misplaced> {
        let at = |member| move |message| Misplaced { member, message };
        if let Some(element) = self.ty.inner_id() {
            return self.check_array(layouts, element).map_err(at(self.member));
        }
        let members = layouts.members(self.placement.ty).iter();
        let mut members: Vec<_> = members
            .filter_map(|it| Some((u64::from(it.offset?), it)))
            .collect();
        members.sort_by_key(|it| it.0);
        let mut end = 0;
        for (offset, member) in members {
            let checked = self.check_member(facts, layouts, member, offset, end);
            end = checked.map_err(at(Some(member.index)))?;
        }
        Ok(())
    }

    fn check_array(&self, layouts: &DeclaredLayouts, element: Type) -> Result<(), String> {
        let Placement {
            ty, matrix, rules, ..
        } = self.placement;
        let Some(stride) = layouts.array_stride(ty).map(u64::from) else {
            return Ok(());
        };
        let size = layouts.extent(element, matrix);
        let alignment = layouts.alignment(ty, matrix, rules.alignment);
        require!(stride != 0, "{ty} has a stride of 0");
        require!(
            stride.is_multiple_of(alignment),
            "{ty} has a stride of {stride}, but {rules} needs a multiple of {alignment}"
        );
        require!(
            size <= stride,
            "{ty} has a stride of {stride}, but its elements take {size} bytes"
        );
        Ok(())
    }

    /// Takes where the member before ends, and gives where this one does, with the padding that
    /// nothing may use.
    fn check_member(
        &self,
        facts: &Analyses,
        layouts: &DeclaredLayouts,
        member: &DeclaredMember,
        offset: u64,
        start: u64,
    ) -> Result<u64, String> {
        let rules = self.placement.rules;
        self.check_alignment(facts, layouts, member, offset)?;
        require!(
            start <= offset,
            "it is at offset {offset}, but in {rules} the member before reaches {start}"
        );
        let end = offset.saturating_add(layouts.extent(member.ty, member.matrix));
        if !facts.ty(member.ty).is(Class::STRUCT | Class::ARRAY)
            || rules.alignment == LayoutRules::Scalar
        {
            return Ok(end);
        }
        let alignment = layouts.alignment(member.ty, member.matrix, rules.alignment);
        Ok(end.checked_next_multiple_of(alignment).unwrap_or(end))
    }

    fn check_alignment(
        &self,
        facts: &Analyses,
        layouts: &DeclaredLayouts,
        member: &DeclaredMember,
        offset: u64,
    ) -> Result<(), String> {
        let Placement { rules, phase, .. } = self.placement;
        let DeclaredMember { ty, matrix, .. } = *member;
        let is_relaxed = rules.is_relaxed && facts.ty(ty).is_vector();
        let own_rules = if is_relaxed {
            LayoutRules::Scalar
        } else {
            rules.alignment
        };
        let alignment = layouts.alignment(ty, matrix, own_rules);
        require!(
            offset.is_multiple_of(alignment),
            "it is at offset {offset}, but {rules} needs a multiple of {alignment}"
        );
        if is_relaxed {
            let start = (phase + offset) % ROW_BYTES;
            require!(
                start == 0 || start + layouts.extent(ty, matrix) <= ROW_BYTES,
                "it is a vector at offset {offset}, and straddles a 16-byte boundary"
            );
        }
        let element = facts.types().under_arrays(ty);
        if let Some(stride) = matrix.stride.map(u64::from).filter(|_| element.is_matrix()) {
            require!(
                stride.is_multiple_of(alignment),
                "its matrix stride is {stride}, but {rules} needs a multiple of {alignment}"
            );
            let bytes = layouts
                .matrix_vector_bytes(element, matrix.order)
                .unwrap_or(0);
            require!(
                bytes <= stride,
                "its matrix stride is {stride}, but each vector takes {bytes} bytes"
            );
        }
        Ok(())
    }
}
