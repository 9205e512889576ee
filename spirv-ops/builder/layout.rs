//! Types that get their offsets and strides from a set of layout rules.

use super::Builder;
use crate::{
    Type, Value,
    analysis::{Class, LayoutRules, Layouts, MatrixOrder, MemberLayout, Ty},
    diagnostic::Result,
    ir::invalid,
    spec::{Decoration, DecorationKind, Version},
};
use alloc::{vec, vec::Vec};
use hashbrown::HashSet;

/// A type, and the order of the matrices that it holds under arrays.
type Part = (Type, MatrixOrder);

/// What decides the laid-out form of a type.
pub(super) type Key = (Part, LayoutRules);

/// How to declare the laid-out form of an array or a struct.
enum Plan {
    Array {
        element: Part,
        length: Option<Value>,
        stride: u32,
    },
    Struct(Vec<(Part, MemberLayout)>),
}

/// The most ops that [`Builder::convert_layout`] writes in order to do without `OpCopyLogical`.
const MAX_CONVERTED_PARTS: usize = 256;

/// # Explicit layout
impl Builder {
    /// A new struct whose offsets and strides follow from its members' types.
    ///
    /// Arrays and structs among the members are replaced by their [`Builder::explicit_layout`].
    /// Matrices are column-major.
    #[track_caller]
    pub fn struct_with_layout(&mut self, rules: LayoutRules, members: &[Type]) -> Type {
        let parts: Vec<Part> = members
            .iter()
            .map(|&ty| (ty, MatrixOrder::default()))
            .collect();
        let arranged: Option<Vec<_>> = self.attempt(|b| {
            let arranged = Layouts::new(&b.module, rules).arrange(&parts);
            let arranged = arranged.map_err(invalid)?;
            b.lay_out(&parts, rules)?;
            Ok(parts.into_iter().zip(arranged.members).collect())
        });
        self.declare_struct(&arranged.unwrap_or_default(), rules)
    }

    /// [`Builder::struct_with_layout`], decorated `Block`: the type of a buffer.
    #[track_caller]
    pub fn block_type(&mut self, rules: LayoutRules, members: &[Type]) -> Type {
        let block = self.struct_with_layout(rules, members);
        self.decorate(block, Decoration::Block);
        block
    }

    /// The type as it lies in a buffer: with offsets and strides, at every depth.
    ///
    /// Vulkan allows those only in buffers, so an array or a struct becomes another type, which is
    /// the same at each call. A struct keeps its names and other decorations, among them
    /// `RowMajor`. Any other type is returned as it is.
    #[track_caller]
    pub fn explicit_layout(&mut self, rules: LayoutRules, ty: Type) -> Type {
        let part = (ty, MatrixOrder::default());
        self.attempt(|b| b.lay_out(&[part], rules));
        self.laid_out(part, rules)
    }

    /// The value as a `ty`, which differs from its own type in layout alone, if at all.
    ///
    /// It takes an array or a struct between a buffer and other memory. That is `OpCopyLogical`
    /// from SPIR-V 1.4. In an older module small values are copied part by part.
    #[track_caller]
    pub fn convert_layout(&mut self, ty: Type, value: Value) -> Value {
        let from = self.type_of(value);
        if from == ty {
            return value;
        }
        let is_old = self.module.header().version() < Version::new(1, 4);
        if is_old && is_small(Ty::new(&self.module, from), Ty::new(&self.module, ty)) {
            self.copy_by_parts(ty, value)
        } else {
            self.copy_logical(ty, value)
        }
    }

    #[track_caller]
    fn copy_by_parts(&mut self, ty: Type, value: Value) -> Value {
        if self.error.is_some() || self.type_of(value) == ty {
            return value;
        }
        let part_types: Vec<Type> = constituents(Ty::new(&self.module, ty))
            .map(|it| it.id())
            .collect();
        let mut parts = Vec::new();
        for (part_type, index) in part_types.into_iter().zip(0..) {
            let part = self.composite_extract(value, &[index]);
            parts.push(self.copy_by_parts(part_type, part));
        }
        self.composite_construct(ty, &parts)
    }

    fn laid_out(&self, part: Part, rules: LayoutRules) -> Type {
        *self.explicit_layouts.get(&(part, rules)).unwrap_or(&part.0)
    }

    /// Declares the laid-out forms of the arrays and structs in these types.
    fn lay_out(&mut self, roots: &[Part], rules: LayoutRules) -> Result<()> {
        for (part, plan) in self.plan_layout(roots, rules)? {
            let ty = match plan {
                Plan::Array {
                    element,
                    length,
                    stride,
                } => {
                    let element = self.laid_out(element, rules);
                    match length {
                        Some(length) => self.layout_array(element, length, stride),
                        None => self.layout_runtime_array(element, stride),
                    }
                }
                Plan::Struct(members) => {
                    let structure = self.declare_struct(&members, rules);
                    self.copy_annotations(part.0, structure, members.len() as u32);
                    structure
                }
            };
            self.explicit_layouts.insert((part, rules), ty);
        }
        Ok(())
    }

    /// The arrays and structs that have no laid-out form yet, each after those that it holds.
    fn plan_layout(&self, roots: &[Part], rules: LayoutRules) -> Result<Vec<(Part, Plan)>> {
        let mut layouts = Layouts::new(&self.module, rules);
        let mut plans = Vec::new();
        let mut seen = HashSet::new();
        let mut pending: Vec<_> = roots.iter().rev().map(|&part| (part, None)).collect();
        while let Some((part @ (id, order), plan)) = pending.pop() {
            if let Some(plan) = plan {
                plans.push((part, plan));
                continue;
            }
            let layout = layouts.of(id, order).map_err(invalid)?;
            if self.explicit_layouts.contains_key(&(part, rules)) || !seen.insert(part) {
                continue;
            }
            let ty = Ty::new(&self.module, id);
            if ty.is(Class::BOOL | Class::BOOL_VECTOR) {
                return Err(invalid("a boolean has no size in a buffer; store an integer").into());
            }
            if let Some((element, stride)) = ty.element().zip(layout.array_stride) {
                let element = part_of(element, order);
                let length = ty.length();
                pending.push((
                    part,
                    Some(Plan::Array {
                        element,
                        length,
                        stride,
                    }),
                ));
                pending.push((element, None));
            } else if ty.is_struct() {
                let members = ty.members().zip(0..);
                let parts = members.map(|(it, index)| part_of(it, self.order_of(id, index)));
                let parts: Vec<Part> = parts.collect();
                let arranged = layouts.of_struct(id).map_err(invalid)?;
                let members = parts.iter().copied().zip(arranged.members);
                pending.push((part, Some(Plan::Struct(members.collect()))));
                pending.extend(parts.into_iter().rev().map(|part| (part, None)));
            }
        }
        Ok(plans)
    }

    fn order_of(&self, structure: Type, member: u32) -> MatrixOrder {
        let mut decorations = self.module.member_decorations(structure, member);
        if decorations.any(|it| it == Decoration::RowMajor) {
            MatrixOrder::RowMajor
        } else {
            MatrixOrder::ColumnMajor
        }
    }

    #[track_caller]
    fn declare_struct(&mut self, members: &[(Part, MemberLayout)], rules: LayoutRules) -> Type {
        let types = members.iter().map(|&(part, _)| self.laid_out(part, rules));
        let structure = self.type_struct(&types.collect::<Vec<_>>());
        for (&((_, order), member), index) in members.iter().zip(0..) {
            self.member_decorate(structure, index, Decoration::Offset(member.offset));
            if let Some(stride) = member.layout.matrix_stride {
                let order = match order {
                    MatrixOrder::RowMajor => Decoration::RowMajor,
                    MatrixOrder::ColumnMajor => Decoration::ColMajor,
                };
                self.member_decorate(structure, index, order);
                self.member_decorate(structure, index, Decoration::MatrixStride(stride));
            }
        }
        structure
    }

    /// Gives a struct the names of another, and those decorations that do not place a member.
    fn copy_annotations(&mut self, from: Type, to: Type, members: u32) {
        const PLACING: [DecorationKind; 2] = [DecorationKind::Offset, DecorationKind::MatrixStride];
        if let Some(name) = self.module.name(from).map(|name| name.into_owned()) {
            self.name(to, &name);
        }
        for decoration in self.module.decorations(from).collect::<Vec<_>>() {
            self.decorate(to, decoration);
        }
        for index in 0..members {
            if let Some(name) = self
                .module
                .member_name(from, index)
                .map(|it| it.into_owned())
            {
                self.member_name(to, index, &name);
            }
            let decorations = self.module.member_decorations(from, index);
            let kept = decorations.filter(|it| !PLACING.contains(&it.kind()));
            for decoration in kept.collect::<Vec<_>>() {
                self.member_decorate(to, index, decoration);
            }
        }
    }
}

/// A struct's members say the order of their matrices themselves.
fn part_of(ty: Ty, order: MatrixOrder) -> Part {
    (
        ty.id(),
        if ty.is_struct() {
            MatrixOrder::default()
        } else {
            order
        },
    )
}

/// The type of each element or member.
fn constituents(ty: Ty) -> impl Iterator<Item = Ty> {
    (0..ty.count().unwrap_or(0)).filter_map(move |index| ty.constituent(Some(index)))
}

/// Whether the types match, and differ in few enough parts to copy one by one.
fn is_small<'m>(from: Ty<'m>, to: Ty<'m>) -> bool {
    let mut pending = vec![(from, to)];
    let mut parts = 0;
    while let Some((from, to)) = pending.pop() {
        if from == to {
            continue;
        }
        let is_alike = to.is(Class::ARRAY | Class::STRUCT) && from.class() == to.class();
        match to
            .count()
            .filter(|_| is_alike && from.count() == to.count())
        {
            Some(count) if parts + count as usize <= MAX_CONVERTED_PARTS => parts += count as usize,
            _ => return false,
        }
        pending.extend(constituents(from).zip(constituents(to)));
    }
    true
}
