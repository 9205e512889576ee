//! The decorations that buffers and other resources need, and where layout has no place.
//!
//! Follows Vulkan, "Shader Resource Interface" and "Fragment Tile Image Interface".

use super::{
    decorated::has_stride,
    descriptor_heaps::is_in_heap,
    marks::{marks, may_have_layout},
    variables::listed_in,
};
use crate::verify::prelude::*;
use hashbrown::HashSet;

const BLOCK: &str = "VUID-StandaloneSpirv-PushConstant-06675";
const TILE_LOCATION: &str = "VUID-StandaloneSpirv-TileImageEXT-08723";
const UNIFORM_BLOCK: &str = "VUID-StandaloneSpirv-Uniform-06676";

/// A type that an op gives to the memory behind a pointer.
pub(super) struct Viewed {
    pub pointer: Value,
    pub class: StorageClass,
    pub ty: Type,
}

impl Viewed {
    /// What an op reads, writes or indexes through an untyped pointer.
    pub fn untyped(cx: &Context, op: OpRef) -> Option<Self> {
        let (pointer, ty) = match_op!(op {
            it: op::Load => (it.pointer(), it.result_type()),
            it: op::Store => (it.pointer(), cx.type_of(it.object()).id()),
            it: op::UntypedAccessChainKHR => (it.base(), it.base_type()),
            it: op::UntypedInBoundsAccessChainKHR => (it.base(), it.base_type()),
            it: op::UntypedPtrAccessChainKHR => (it.base(), it.base_type()),
            it: op::UntypedInBoundsPtrAccessChainKHR => (it.base(), it.base_type()),
            it: op::UntypedArrayLengthKHR => (it.pointer(), it.structure()),
            _ => return None,
        });
        let pointer_type = cx.type_of(pointer);
        let is_access = matches!(op.opcode(), Opcode::Load | Opcode::Store);
        if is_access && !pointer_type.is_untyped_pointer() {
            return None;
        }
        Some(Self {
            pointer,
            class: pointer_type.storage_class()?,
            ty,
        })
    }
}

impl<'c> Subject<'c> for Viewed {
    const OPS: Ops = ops![
        Load,
        Store,
        UntypedAccessChainKHR,
        UntypedInBoundsAccessChainKHR,
        UntypedPtrAccessChainKHR,
        UntypedInBoundsPtrAccessChainKHR,
        UntypedArrayLengthKHR,
    ];

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        if let Some(viewed) = Self::untyped(cx, op) {
            visit(viewed);
        }
    }
}

rules!(
    /// A resource has a `DescriptorSet` and a `Binding`.
    #[rule(Interfaces, vulkan("VUID-StandaloneSpirv-UniformConstant-06677"))]
    fn resource_has_binding(cx: &Context, variable: Variable) -> Outcome {
        if !is_resource(&variable) {
            return Ok(());
        }
        let id = variable.result;
        let kinds = [DecorationKind::DescriptorSet, DecorationKind::Binding];
        let Some(missing) = kinds.iter().find(|&&kind| !cx.decorations().has(id, kind)) else {
            return Ok(());
        };
        let will_be_removed =
            cx.options.before_hlsl_legalization && !cx.fact::<Live>().0.contains(&id.id());
        ensure!(
            will_be_removed || is_in_heap(cx, id),
            "{id} needs a {missing}"
        );
        Ok(())
    }

    /// A buffer holds a struct with `Block`, or in `Uniform` one with `BufferBlock`.
    #[rule(Interfaces, vulkan(BLOCK, UNIFORM_BLOCK))]
    fn buffer_is_block(cx: &Context, variable: Variable) -> Outcome {
        let class = variable.storage_class;
        if !matches!(
            class,
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant
        ) {
            return Ok(());
        }
        let Some(ty) = buffer_struct(cx, &variable) else {
            return Ok(());
        };
        let id = ty.id();
        if class != StorageClass::Uniform {
            ensure!(
                cx.decorations().has(id, DecorationKind::Block),
                "in {class}, {id} needs Block"
            );
        } else if !cx.is_block(ty) {
            return Err(finding!("in {class}, {id} needs Block or BufferBlock").vuid(UNIFORM_BLOCK));
        }
        Ok(())
    }

    /// A `TileImageEXT` variable holds images of dimension `TileImageDataEXT`, and in Vulkan has a
    /// location.
    #[rule(
        Interfaces,
        vuid("VUID-StandaloneSpirv-None-08724", TILE_LOCATION),
        when(has_tile_images)
    )]
    fn tile_image_variable(cx: &Context, variable: Variable) -> Outcome {
        let (StorageClass::TileImageEXT, Some(ty)) = (variable.storage_class, variable.data_type)
        else {
            return Ok(());
        };
        let image = cx.types().under_arrays(ty).cast::<op::TypeImage>();
        let is_tile = image.is_some_and(|image| image.dim() == Dim::TileImageDataEXT);
        ensure!(is_tile, "{ty} is no tile image");
        if cx.is_vulkan()
            && !cx
                .decorations()
                .has(variable.result, DecorationKind::Location)
        {
            return Err(finding!("a tile image needs a Location").vuid(TILE_LOCATION));
        }
        Ok(())
    }

    /// No two tile images of an entry point share a location, and an array takes one an element.
    #[rule(Interfaces, vulkan(TILE_LOCATION), when(has_tile_images))]
    fn tile_locations_do_not_overlap(cx: &Context, entry: EntryPoint) -> Outcome {
        let run_of = |variable: Variable| {
            let id = variable.result;
            let first = cx.decorations().literal(id, DecorationKind::Location)?;
            let count = cx.ty(variable.data_type?).count().unwrap_or(1);
            Some((first, first.saturating_add(count), id))
        };
        let variables = listed_in(cx, &entry, StorageClass::TileImageEXT);
        let mut runs: Vec<_> = variables.into_iter().filter_map(run_of).collect();
        runs.sort_unstable();
        for (&(_, end, first), &(start, _, second)) in runs.iter().zip(runs.iter().skip(1)) {
            ensure!(
                end <= start,
                "{first} and {second} both take location {start}"
            );
        }
        Ok(())
    }

    /// A `Block` or a `BufferBlock` holds no other.
    #[rule(Decorations)]
    fn blocks_do_not_nest(cx: &Context, structure: op::TypeStruct) -> Outcome {
        let ty = cx.ty(structure.result());
        if cx.types().struct_depth(ty.id()) > 1 && cx.is_block(ty) {
            for (member, index) in ty.member_ids().zip(0u32..) {
                ensure!(
                    !marks(cx, member).has_block,
                    "member {index} of a block holds a block"
                );
            }
        }
        Ok(())
    }

    /// An array of blocks is one of descriptors, and has no stride.
    #[rule(Decorations, shader, among(ops![TypeArray, TypeRuntimeArray]))]
    fn block_array_has_no_stride(cx: &Context, op: OpRef) -> Outcome {
        let Some(array) = op.result().map(|id| cx.type_of(id)) else {
            return Ok(());
        };
        if cx.inner(array).is_some_and(|element| cx.is_block(element)) {
            ensure!(!has_stride(cx, array.id()));
        }
        Ok(())
    }

    /// A variable's type has offsets, strides and `Block` only in a storage class with a layout,
    /// and in `Workgroup` only if it is a block.
    #[rule(Decorations, vulkan("VUID-StandaloneSpirv-None-10684"))]
    fn layout_is_only_in_buffers(cx: &Context, variable: Variable) -> Outcome {
        let Some(ty) = variable.data_type else {
            return Ok(());
        };
        let class = variable.storage_class;
        check_lacks_layout(
            cx,
            Viewed {
                pointer: variable.result,
                class,
                ty,
            },
        )?;
        if class == StorageClass::Workgroup
            && !cx.decorations().has(ty, DecorationKind::Block)
            && let Some(kind) = marks(cx, ty).layout
        {
            return Err(finding!(
                "in {class} only a Block has a layout, but {ty} or a part of it has {kind}"
            ));
        }
        Ok(())
    }

    /// An untyped pointer is used with offsets and strides only in a storage class with a layout.
    #[rule(
        Decorations,
        vulkan("VUID-StandaloneSpirv-None-10684"),
        when(|cx| cx.has(Capability::UntypedPointersKHR))
    )]
    fn untyped_layout_is_only_in_buffers(cx: &Context, viewed: Viewed) -> Outcome {
        check_lacks_layout(cx, viewed)
    }
);

fn has_tile_images(cx: &Context) -> bool {
    cx.has(Capability::TileImageColorReadAccessEXT)
}

fn is_resource(variable: &Variable) -> bool {
    matches!(
        variable.storage_class,
        StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer
    )
}

/// The struct of a buffer, or of each buffer in an array.
pub(super) fn buffer_struct<'m>(cx: &Context<'m>, variable: &Variable) -> Option<Ty<'m>> {
    let ty = cx.ty(variable.data_type?);
    let has_descriptors = variable.storage_class != StorageClass::Workgroup;
    let element = cx
        .inner(ty)
        .filter(|_| has_descriptors && ty.is(Class::ARRAYS));
    Some(element.unwrap_or(ty)).filter(Ty::is_struct)
}

fn check_lacks_layout(cx: &Context, Viewed { pointer, class, ty }: Viewed) -> Outcome {
    if !may_have_layout(cx, class)
        && let Some(kind) = marks(cx, ty).layout
    {
        ensure!(
            is_in_heap(cx, pointer),
            "{class} has no layout, but {ty} or a part of it has {kind}"
        );
    }
    Ok(())
}

/// The functions and the globals that some entry point reaches.
struct Live(HashSet<Id>);

impl Fact for Live {
    fn new(cx: &Context) -> Self {
        Self(
            cx.calls()
                .reachable(&cx.entry_points().functions())
                .collect(),
        )
    }
}
