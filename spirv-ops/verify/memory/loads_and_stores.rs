//! Loads, stores and copies.
//!
//! Follows SPIR-V 3.3.8 "Memory Instructions"; Vulkan, "Standalone SPIR-V Validation".

use super::common::{class_of, descriptor_of, module_has, same, variable_data};
use crate::verify::prelude::*;
use StorageClass as C;
use core::cell::RefCell;
use hashbrown::{HashMap, HashSet};

/// Whether two structs have the same members at the same offsets, so that `relax_struct_store`
/// lets one be stored as the other.
fn have_same_layout(cx: &Context, a: Ty, b: Ty) -> bool {
    let known = cx.fact::<Compared>();
    let mut known = known.0.borrow_mut();
    *known
        .entry((a.id(), b.id()))
        .or_insert_with(|| compare_layouts(cx, a, b))
}

/// The answers so far, since many stores may have the same two wide structs.
struct Compared(RefCell<HashMap<(Type, Type), bool>>);

impl Fact for Compared {
    fn new(_: &Context) -> Self {
        Self(RefCell::default())
    }
}

fn compare_layouts(cx: &Context, a: Ty, b: Ty) -> bool {
    let mut pending = vec![(a.id(), b.id())];
    let mut seen = HashSet::new();
    while let Some((a, b)) = pending.pop() {
        if a == b || !seen.insert((a, b)) {
            continue;
        }
        let [a, b] = [a, b].map(|id| cx.ty(id));
        if !a.is_struct() || !b.is_struct() || a.count() != b.count() {
            return false;
        }
        for (member, pair) in (0..).zip(a.member_ids().zip(b.member_ids())) {
            let offset = |ty: Ty| {
                cx.decorations()
                    .member_literal(ty.id(), member, DecorationKind::Offset)
            };
            if offset(a).zip(offset(b)).is_some_and(|(a, b)| a != b) {
                return false;
            }
            pending.push(pair);
        }
    }
    true
}

rules!(
    /// A runtime array cannot be loaded.
    #[rule(Memory, when(|cx| module_has(cx, Holds::RUNTIME_ARRAY)))]
    fn load_has_size(cx: &Context, load: op::Load) -> Outcome {
        let loaded = load.result_type();
        ensure!(
            !cx.types().holds(loaded).intersects(Holds::RUNTIME_ARRAY)
                || cx.options.before_hlsl_legalization,
            "{} holds a runtime array, so it cannot be loaded",
            cx.ty(loaded)
        );
        Ok(())
    }

    /// A stored object has the type that the pointer points at.
    #[rule(Types)]
    fn store_matches_pointee(cx: &Context, store: op::Store) -> Outcome {
        let Some(wanted) = cx.pointee_of(store.pointer()) else {
            return Ok(());
        };
        let found = cx.type_of(store.object());
        ensure!(
            same(found, wanted)
                || cx.options.relax_struct_store && have_same_layout(cx, found, wanted),
            "object {} must have the type of the pointee of pointer {}, {wanted}, but has {found}",
            store.object(),
            store.pointer()
        );
        Ok(())
    }

    /// Nothing is stored into read-only memory.
    #[rule(Types)]
    fn store_is_writable(cx: &Context, store: op::Store) -> Outcome {
        let pointer = store.pointer();
        let Some(class) = class_of(cx, pointer) else {
            return Ok(());
        };
        ensure!(
            !matches!(
                class,
                C::UniformConstant | C::Input | C::PushConstant | C::ShaderRecordBufferKHR
            ),
            "{pointer} points into the storage class {class}, which is read-only"
        );
        Ok(())
    }

    /// In Vulkan, a uniform buffer is read-only.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-Uniform-06925"))]
    fn uniform_buffer_is_not_written(cx: &Context, store: op::Store) -> Outcome {
        if class_of(cx, store.pointer()) != Some(C::Uniform) {
            return Ok(());
        }
        let root = cx.pointer(store.pointer()).root();
        let block = variable_data(cx, root).map(descriptor_of);
        ensure!(
            block.is_none_or(|it| !cx.decorations().has(it.id(), DecorationKind::Block)),
            "{root} is a uniform buffer, which is read-only"
        );
        Ok(())
    }

    /// In Vulkan, images, samplers and other descriptors cannot be stored.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-OpTypeImage-06924"))]
    fn handle_is_not_stored(cx: &Context, store: op::Store) -> Outcome {
        let ty = cx.type_of(store.object());
        ensure!(
            !cx.holds(ty, Holds::DESCRIPTOR) || cx.options.before_hlsl_legalization,
            "{ty} cannot be stored in Vulkan"
        );
        Ok(())
    }

    /// A copy without a size takes it from a pointee that is not void.
    #[rule(Memory)]
    fn copy_has_type(cx: &Context, copy: op::CopyMemory) -> Outcome {
        let copied = cx
            .pointee_of(copy.target())
            .or_else(|| cx.pointee_of(copy.source()));
        ensure!(
            copied.is_some(),
            "the target or the source must be a typed pointer"
        );
        ensure!(
            copied.is_some_and(|it| !it.is_void()),
            "void cannot be copied"
        );
        Ok(())
    }

    /// The size of a copy is positive.
    #[rule(Memory)]
    fn copy_size_is_positive(cx: &Context, copy: op::CopyMemorySized) -> Outcome {
        let size = Integer::of(cx.module, copy.size())
            .and_then(Integer::to::<i128>)
            .unwrap_or(1);
        ensure!(
            size > 0,
            "size {} must be positive, but is {size}",
            copy.size()
        );
        Ok(())
    }
);
