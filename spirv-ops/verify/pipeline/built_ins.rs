//! How built-ins are declared.
//!
//! Follows SPIR-V 3.2.20 "BuiltIn"; Vulkan, "Built-In Variables".

use super::{
    decorated::Decorated,
    tables::{Aspect, BuiltInRow, built_in_row, built_in_vuids},
    variables::{Listed, listed_in},
};
use crate::{
    analysis::interface::{Scalar, Shape, built_in_shape},
    verify::prelude::*,
};
use hashbrown::HashSet;

/// No struct has more built-ins than this without repeating one.
const MAX_BUILT_IN_MEMBERS: u32 = 256;

const SIZE_IS_CONSTANT: &str = "VUID-WorkgroupSize-WorkgroupSize-04426";
const REPEATED_CULL: &str = "VUID-CullPrimitiveEXT-CullPrimitiveEXT-10591";
const REPEATED_INPUT: &str = "VUID-StandaloneSpirv-OpEntryPoint-09658";
const REPEATED_OUTPUT: &str = "VUID-StandaloneSpirv-OpEntryPoint-09659";

/// A variable, a member or a constant that is a built-in.
#[derive(Clone, Copy)]
pub(super) struct Declared<'m> {
    pub built_in: BuiltIn,
    pub row: &'static BuiltInRow,
    /// For a member, the struct.
    pub target: Id,
    pub member: Option<u32>,
    pub ty: Option<Ty<'m>>,
}

impl<'m> Declared<'m> {
    fn new(applied: &Applied, ty: Option<Ty<'m>>) -> Option<Self> {
        let built_in = applied.parameter()?;
        Some(Self {
            built_in,
            row: built_in_row(built_in),
            target: applied.target,
            member: applied.member,
            ty,
        })
    }

    /// The built-in that a variable is, or those in its struct.
    pub fn all_in<'a>(
        cx: &'a Context<'m>,
        variable: &Variable,
    ) -> impl Iterator<Item = Self> + use<'a, 'm> {
        let own = cx
            .decorations()
            .find(variable.result, DecorationKind::BuiltIn);
        let own = own.and_then(|own| Self::new(&own, variable.data_type.map(|ty| cx.ty(ty))));
        let members = built_in_struct(cx, variable)
            .into_iter()
            .flat_map(move |structure| {
                let members = structure.member_ids().zip(0..MAX_BUILT_IN_MEMBERS);
                members.filter_map(move |(ty, index)| {
                    let kind = DecorationKind::BuiltIn;
                    let applied = cx
                        .decorations()
                        .find_on_member(structure.id(), index, kind)?;
                    Self::new(&applied, Some(cx.ty(ty)))
                })
            });
        own.into_iter().chain(members)
    }

    /// Whether it has a decoration. For a member, one on any member of its struct counts.
    pub fn has(&self, cx: &Context, kind: DecorationKind) -> bool {
        let Some(member) = self.member else {
            return cx.decorations().has(self.target, kind);
        };
        let structure = Type(self.target.0);
        cx.decorations().member_has(structure, member, kind)
            || cx
                .decorations()
                .find_on_any_member(structure, kind)
                .is_some()
    }

    pub fn check_storage_class(&self, class: StorageClass) -> Outcome {
        let classes = self.row.storage_classes;
        if classes.allows(class) {
            return Ok(());
        }
        let finding = finding!("{} must be in {classes}, not {class}", self.built_in);
        Err(finding.vuid(self.row.vuid(Aspect::Class)))
    }

    pub fn check_shape(&self, may_be_arrayed: bool) -> Outcome {
        let (Some(shape), Some(ty)) = (built_in_shape(self.built_in), self.ty) else {
            return Ok(());
        };
        let may_be_arrayed = may_be_arrayed && self.member.is_none();
        if fits(ty, shape) || may_be_arrayed && is_array_of(ty, shape) {
            return Ok(());
        }
        let finding = finding!("{} must have the type {shape}, not {ty}", self.built_in);
        Err(finding.vuid(self.row.vuid(Aspect::Shape)))
    }

    pub fn check_decoration(&self, cx: &Context) -> Outcome {
        let Some(kind) = self.row.decoration.filter(|&kind| !self.has(cx, kind)) else {
            return Ok(());
        };
        let finding = finding!("{} must also be decorated with {kind}", self.built_in);
        Err(finding.vuid(self.row.vuid(Aspect::Decoration)))
    }
}

impl<'c> Subject<'c> for Declared<'c> {
    const OPS: Ops = Decorated::OPS;

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        Decorated::each(cx, op, &mut |decorated| {
            if decorated.kind == DecorationKind::BuiltIn
                && let Some(declared) = Self::new(&decorated, decorated.data_type(cx))
            {
                visit(declared);
            }
        });
    }
}

rules!(
    /// A built-in is a variable or a member, but a shader's `WorkgroupSize` is a constant.
    #[rule(Interfaces, vuid_table(|| vec![SIZE_IS_CONSTANT]), when(may_have_built_ins))]
    fn built_in_target(cx: &Context, declared: Declared) -> Outcome {
        let Declared {
            built_in, target, ..
        } = declared;
        let is_size = built_in == BuiltIn::WorkgroupSize && cx.has(Capability::Shader);
        if declared.member.is_some() {
            let is_allowed = !cx.is_vulkan() || declared.row.on_members;
            ensure!(is_allowed, "{built_in} cannot be a member of a struct");
        } else if is_size && !cx.is_constant(target) {
            return Err(finding!("{target} must be a constant").vuid(SIZE_IS_CONSTANT));
        } else if !is_size {
            let is_variable = cx.def(target).and_then(Variable::of).is_some();
            ensure!(is_variable, "{target} must be a variable to be {built_in}");
        }
        Ok(())
    }

    /// The members of a struct are all built-ins or none, and then no other struct holds it.
    #[rule(Interfaces, when(may_have_built_ins))]
    fn built_in_members_are_all(cx: &Context, structure: op::TypeStruct) -> Outcome {
        let id = structure.result();
        let is_built_in = |ty, member| {
            cx.decorations()
                .member_has(ty, member, DecorationKind::BuiltIn)
        };
        let is_first_built_in = is_built_in(id, 0);
        for (ty, member) in cx.ty(id).member_ids().zip(0..) {
            ensure!(
                is_built_in(id, member) == is_first_built_in,
                "of members 0 and {member}, only one is a built-in"
            );
            ensure!(
                !is_built_in(ty, 0),
                "{ty} has built-ins, so it cannot be a member"
            );
        }
        Ok(())
    }

    /// Vulkan forbids some built-ins.
    #[rule(Interfaces, vulkan())]
    fn built_in_is_in_vulkan(_: &Context, declared: Declared) -> Outcome {
        ensure!(
            declared.row.in_vulkan,
            "Vulkan does not allow {}",
            declared.built_in
        );
        Ok(())
    }

    /// A built-in is one of those that Vulkan lists.
    #[rule(Interfaces, vulkan("VUID-StandaloneSpirv-BuiltIn-04668"), pedantic)]
    fn built_in_is_listed(_: &Context, declared: Declared) -> Outcome {
        let built_in = declared.built_in;
        let is_listed = declared.row.is_listed() || built_in.info().is_none();
        ensure!(is_listed, "Vulkan does not define {built_in}");
        Ok(())
    }

    /// A built-in is in one of its storage classes.
    #[rule(Interfaces, vulkan(), vuid_table(|| strict_vuids(&[Aspect::Class])))]
    fn built_in_storage_class(cx: &Context, variable: Variable) -> Outcome {
        let mut strict = Declared::all_in(cx, &variable).filter(|it| !it.row.pedantic);
        strict.try_for_each(|declared| declared.check_storage_class(variable.storage_class))
    }

    /// A buffer address does not point at built-ins.
    #[rule(Interfaces, vulkan(), when(may_have_built_ins))]
    fn built_in_is_not_addressed(cx: &Context, pointer: op::TypePointer) -> Outcome {
        let pointee = cx.types().under_arrays(pointer.pointee()).id();
        let is_address = pointer.storage_class() == StorageClass::PhysicalStorageBuffer;
        ensure!(
            !is_address
                || !cx
                    .decorations()
                    .member_has(pointee, 0, DecorationKind::BuiltIn)
        );
        Ok(())
    }

    /// A built-in has the type that Vulkan gives it.
    #[rule(
        Interfaces,
        vulkan(),
        vuid_table(|| built_in_vuids(&[Aspect::Shape], has_one_shape))
    )]
    fn built_in_type(_: &Context, declared: Declared) -> Outcome {
        if has_one_shape(declared.row) {
            declared.check_shape(false)
        } else {
            Ok(())
        }
    }

    /// A built-in has the other decorations that it needs.
    #[rule(Interfaces, vulkan(), vuid_table(|| strict_vuids(&[Aspect::Decoration])))]
    fn built_in_has_decoration(cx: &Context, declared: Declared) -> Outcome {
        if declared.row.pedantic {
            Ok(())
        } else {
            declared.check_decoration(cx)
        }
    }

    /// An interface has each built-in once as an input and once as an output.
    #[rule(Interfaces, vulkan(REPEATED_INPUT, REPEATED_OUTPUT, REPEATED_CULL))]
    fn built_in_is_listed_once(cx: &Context, entry: EntryPoint) -> Outcome {
        let sides = [
            (StorageClass::Input, REPEATED_INPUT),
            (StorageClass::Output, REPEATED_OUTPUT),
        ];
        for (class, vuid) in sides {
            let variables = listed_in(cx, &entry, class);
            let mut all = variables.iter().flat_map(|it| Declared::all_in(cx, it));
            let mut seen = HashSet::new();
            if let Some(Declared {
                built_in, target, ..
            }) = all.find(|it| !seen.insert(it.built_in))
            {
                let is_cull = built_in == BuiltIn::CullPrimitiveEXT;
                let vuid = if is_cull { REPEATED_CULL } else { vuid };
                return Err(finding!("{target} makes {built_in} an {class} again").vuid(vuid));
            }
        }
        Ok(())
    }

    /// A built-in variable has no `Location` or `Component`.
    #[rule(Interfaces, vulkan("VUID-StandaloneSpirv-Location-04915"))]
    fn built_in_has_no_location(cx: &Context, listed: Listed) -> Outcome {
        let is_placed =
            listed.has(cx, DecorationKind::Location) || listed.has(cx, DecorationKind::Component);
        if is_placed && Declared::all_in(cx, &listed.variable).next().is_some() {
            return Err(listed.blame(finding!()));
        }
        Ok(())
    }

    /// A struct of built-ins in an interface is a `Block`.
    #[rule(Interfaces, vuid("VUID-StandaloneSpirv-Location-04919"))]
    fn built_in_struct_is_block(cx: &Context, listed: Listed) -> Outcome {
        let structure = lone_built_in_struct(cx, &listed.variable);
        if structure.is_some_and(|ty| !cx.decorations().has(ty, DecorationKind::Block)) {
            return Err(listed.blame(finding!()));
        }
        Ok(())
    }

    /// An interface has at most one struct of built-ins as an input, and one as an output.
    #[rule(Interfaces, when(may_have_built_ins))]
    fn one_built_in_block(cx: &Context, entry: EntryPoint) -> Outcome {
        for class in [StorageClass::Input, StorageClass::Output] {
            let mut blocks = listed_in(cx, &entry, class);
            blocks.retain(|variable| lone_built_in_struct(cx, variable).is_some());
            if let [first, second, ..] = blocks[..] {
                let first = first.result;
                return Err(finding!(
                    "{first} and {} are both structs of built-ins",
                    second.result
                ));
            }
        }
        Ok(())
    }
);

fn may_have_built_ins(cx: &Context) -> bool {
    cx.decorations().may_use(&[DecorationKind::BuiltIn])
}

pub(super) fn strict_vuids(aspects: &[Aspect]) -> Vec<&'static str> {
    built_in_vuids(aspects, |row| !row.pedantic)
}

/// Whether the type is the same in every stage, so that it can be checked without a use.
fn has_one_shape(row: &BuiltInRow) -> bool {
    !row.pedantic && row.arrayed_in.is_empty()
}

/// The struct of built-ins that a variable holds, under any arrays.
pub(super) fn built_in_struct<'m>(cx: &Context<'m>, variable: &Variable) -> Option<Ty<'m>> {
    let ty = cx.types().under_arrays(variable.data_type?);
    let has_built_ins = ty.is_struct()
        && cx
            .decorations()
            .member_has(ty.id(), 0, DecorationKind::BuiltIn);
    has_built_ins.then_some(ty)
}

/// The same, if there are no arrays.
fn lone_built_in_struct(cx: &Context, variable: &Variable) -> Option<Type> {
    variable
        .data_type
        .filter(|&ty| built_in_struct(cx, variable).is_some_and(|it| it.id() == ty))
}

pub(super) fn is_array_of(ty: Ty, element: Shape) -> bool {
    ty.is_array() && ty.element().is_some_and(|own| fits(own, element))
}

pub(super) fn fits(ty: Ty, shape: Shape) -> bool {
    match shape {
        Shape::Scalar(Scalar::Bool) => ty.is_bool(),
        Shape::Scalar(Scalar::Int) => ty.is_int_of(32),
        Shape::Scalar(Scalar::AnyInt) => ty.is_int(),
        Shape::Scalar(Scalar::Float) => ty.is_float_of(32),
        Shape::Vector(count, &component) => {
            ty.is_vector() && ty.count() == Some(count) && fits(ty.component(), component)
        }
        Shape::Matrix(count, &column) => {
            ty.count() == Some(count) && ty.column().is_some_and(|own| fits(own, column))
        }
        Shape::Array(length, &element) => {
            is_array_of(ty, element) && length.is_none_or(|length| ty.count() == Some(length))
        }
    }
}
