//! The memory semantics of atomics and barriers.
//!
//! Follows SPIR-V 3.2.24 "Memory Semantics `<id>`"; Vulkan, "Standalone SPIR-V Validation".

use super::{
    common::{fixed_enum, operands_of},
    scopes::check_control_word,
};
use crate::verify::prelude::*;
use MemorySemantics as S;

const ARRIVAL_ORDER: &str = "VUID-StandaloneSpirv-MemorySemantics-13556";
const WAIT_ORDER: &str = "VUID-StandaloneSpirv-MemorySemantics-13557";

const fn any_of(bits: &[MemorySemantics]) -> MemorySemantics {
    match bits {
        [] => S::new(0),
        [first, rest @ ..] => S::new(first.get() | any_of(rest).get()),
    }
}

const ACQUIRING: S = any_of(&[S::Acquire, S::AcquireRelease]);
const RELEASING: S = any_of(&[S::Release, S::AcquireRelease]);
const ORDERS: S = any_of(&[ACQUIRING, RELEASING, S::SequentiallyConsistent]);
/// The kinds of memory that the Vulkan memory model orders.
const STORAGE: S = any_of(&[
    S::UniformMemory,
    S::WorkgroupMemory,
    S::ImageMemory,
    S::OutputMemory,
]);

/// Vulkan's rules hold wherever its memory model does.
fn follows_vulkan(cx: &Context) -> bool {
    cx.is_vulkan() || cx.memory_model() == MemoryModel::Vulkan
}

fn has_semantics(info: &OpInfo) -> bool {
    info.operands()
        .iter()
        .any(|operand| operand.kind() == OperandKind::Id(Role::Semantics))
}

/// One operand that holds memory semantics.
#[derive(Clone, Copy)]
struct SemanticsOperand {
    id: Value,
}

impl<'c> Subject<'c> for SemanticsOperand {
    const OPS: Ops = Ops::Where(has_semantics);

    fn each(_: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        operands_of(op, Role::Semantics).for_each(|id| visit(Self { id }));
    }
}

/// Known semantics of an atomic or a barrier, with one order at most.
#[derive(Clone, Copy)]
struct Ordered<'c> {
    op: OpRef<'c>,
    semantics: S,
}

impl<'c> Subject<'c> for Ordered<'c> {
    const OPS: Ops = Ops::Where(has_semantics);

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        for semantics in operands_of(op, Role::Semantics).filter_map(|id| fixed_enum(cx, id)) {
            if has_one_order(semantics) {
                visit(Self { op, semantics });
            }
        }
    }
}

fn has_one_order(semantics: S) -> bool {
    (semantics & ORDERS).get().count_ones() <= 1
}

family!(
    /// An atomic with one semantics for success and one for failure.
    struct CompareExchange { equal: Value, unequal: Value } of AtomicCompareExchange,
    AtomicCompareExchangeWeak
);

impl CompareExchange<'_> {
    fn semantics(&self, cx: &Context) -> Option<(S, S)> {
        fixed_enum(cx, self.equal).zip(fixed_enum(cx, self.unequal))
    }
}

family!(
    /// One half of a control barrier.
    struct SplitBarrier { semantics: Value } of ControlBarrierArriveEXT, ControlBarrierWaitEXT
);

rules!(
    /// Memory semantics are a 32-bit integer, and a constant in a shader.
    #[rule(Ids)]
    fn semantics_are_valid(cx: &Context, it: SemanticsOperand) -> Outcome {
        check_control_word(cx, "semantics", it.id, false)
    }

    /// Memory semantics have one order at most.
    #[rule(Ids, vuid("VUID-StandaloneSpirv-MemorySemantics-10865"))]
    fn semantics_have_one_order(cx: &Context, it: SemanticsOperand) -> Outcome {
        let id = it.id;
        ensure!(
            fixed_enum(cx, id).is_none_or(has_one_order),
            "semantics {id} names more than one memory ordering"
        );
        Ok(())
    }

    /// The Vulkan memory model has no sequential consistency.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-MemorySemantics-10866"))]
    fn no_sequential_consistency(cx: &Context, it: Ordered) -> Outcome {
        ensure!(!follows_vulkan(cx) || !it.semantics.intersects(S::SequentiallyConsistent));
        Ok(())
    }

    /// An atomic that only writes cannot acquire.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-MemorySemantics-10867"))]
    fn atomic_store_does_not_acquire(_cx: &Context, it: Ordered) -> Outcome {
        let only_writes = matches!(
            it.op.opcode(),
            Opcode::AtomicStore | Opcode::AtomicFlagClear
        );
        ensure!(!only_writes || !it.semantics.intersects(ACQUIRING));
        Ok(())
    }

    /// An atomic load cannot release.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-MemorySemantics-10868"))]
    fn atomic_load_does_not_release(_cx: &Context, it: Ordered) -> Outcome {
        ensure!(it.op.opcode() != Opcode::AtomicLoad || !it.semantics.intersects(RELEASING));
        Ok(())
    }

    /// For Vulkan, semantics have both an order and a kind of memory or neither, and those of a
    /// memory barrier have both.
    #[rule(
        Memory,
        vuid(
            "VUID-StandaloneSpirv-MemorySemantics-10869",
            "VUID-StandaloneSpirv-MemorySemantics-10870",
            "VUID-StandaloneSpirv-MemorySemantics-10871"
        )
    )]
    fn order_goes_with_storage(cx: &Context, it: Ordered) -> Outcome {
        let semantics = it.semantics;
        let (problem, vuid) = match (semantics.intersects(ORDERS), semantics.intersects(STORAGE)) {
            _ if !follows_vulkan(cx) => return Ok(()),
            (false, _) if it.op.opcode() == Opcode::MemoryBarrier => (
                "of a memory barrier need an order",
                "VUID-StandaloneSpirv-MemorySemantics-10869",
            ),
            (true, false) => (
                "order no uniform, workgroup, image or output memory",
                "VUID-StandaloneSpirv-MemorySemantics-10870",
            ),
            (false, true) => (
                "name memory but no order",
                "VUID-StandaloneSpirv-MemorySemantics-10871",
            ),
            _ => return Ok(()),
        };
        Err(finding!("the semantics {semantics} {problem}").vuid(vuid))
    }

    /// MakeAvailable needs an order that releases.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-MemorySemantics-10872"))]
    fn make_available_releases(_cx: &Context, it: Ordered) -> Outcome {
        ensure!(!it.semantics.intersects(S::MakeAvailable) || it.semantics.intersects(RELEASING));
        Ok(())
    }

    /// MakeVisible needs an order that acquires.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-MemorySemantics-10873"))]
    fn make_visible_acquires(_cx: &Context, it: Ordered) -> Outcome {
        ensure!(!it.semantics.intersects(S::MakeVisible) || it.semantics.intersects(ACQUIRING));
        Ok(())
    }

    /// The semantics of a barrier cannot be Volatile.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-MemorySemantics-13551"))]
    fn barrier_is_not_volatile(_cx: &Context, it: Ordered) -> Outcome {
        ensure!(it.op.is(Trait::Atomic) || !it.semantics.intersects(S::Volatile));
        Ok(())
    }

    /// For Vulkan, semantics at the scope of one invocation are relaxed.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-None-04641"))]
    fn invocation_scope_is_relaxed(cx: &Context, it: Ordered) -> Outcome {
        if follows_vulkan(cx) && it.semantics.intersects(ORDERS) {
            // The memory scope comes after any execution scope.
            let scope = operands_of(it.op, Role::Scope)
                .last()
                .and_then(|id| fixed_enum(cx, id));
            ensure!(scope != Some(Scope::Invocation));
        }
        Ok(())
    }

    /// A compare-exchange that fails writes nothing, so it cannot release.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-UnequalMemorySemantics-10875"))]
    fn unequal_does_not_release(cx: &Context, it: CompareExchange) -> Outcome {
        ensure!(fixed_enum(cx, it.unequal).is_none_or(|unequal| !unequal.intersects(RELEASING)));
        Ok(())
    }

    /// The order of a compare-exchange is no stronger when it fails than when it succeeds.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-UnequalMemorySemantics-10876"))]
    fn unequal_order_is_no_stronger(cx: &Context, it: CompareExchange) -> Outcome {
        let Some((equal, unequal)) = it.semantics(cx) else {
            return Ok(());
        };
        ensure!(!unequal.without(equal).intersects(S::SequentiallyConsistent));
        ensure!(!unequal.intersects(S::Acquire) || equal.intersects(ORDERS));
        Ok(())
    }

    /// For Vulkan, a compare-exchange that fails orders and makes visible nothing more than one
    /// that succeeds, and both or neither are Volatile.
    #[rule(
        Memory,
        vuid(
            "VUID-StandaloneSpirv-UnequalMemorySemantics-10877",
            "VUID-StandaloneSpirv-UnequalMemorySemantics-10878",
            "VUID-StandaloneSpirv-UnequalMemorySemantics-10879"
        )
    )]
    fn unequal_adds_nothing(cx: &Context, it: CompareExchange) -> Outcome {
        let Some((equal, unequal)) = it.semantics(cx).filter(|_| follows_vulkan(cx)) else {
            return Ok(());
        };
        let added = unequal.without(equal);
        let differences = [
            (
                added & STORAGE,
                "VUID-StandaloneSpirv-UnequalMemorySemantics-10877",
            ),
            (
                added & S::MakeVisible,
                "VUID-StandaloneSpirv-UnequalMemorySemantics-10878",
            ),
            (
                (added | equal.without(unequal)) & S::Volatile,
                "VUID-StandaloneSpirv-UnequalMemorySemantics-10879",
            ),
        ];
        match differences.into_iter().find(|(bits, _)| bits.get() != 0) {
            Some((bits, vuid)) => {
                Err(finding!("the equal and the unequal semantics differ in {bits}").vuid(vuid))
            }
            None => Ok(()),
        }
    }

    /// In Vulkan, arriving at a split barrier only releases, and waiting only acquires.
    #[rule(Memory, vulkan(ARRIVAL_ORDER, WAIT_ORDER))]
    fn split_barrier_semantics(cx: &Context, barrier: SplitBarrier) -> Outcome {
        let Some(semantics): Option<S> = fixed_enum(cx, barrier.semantics) else {
            return Ok(());
        };
        let (order, vuid) = match barrier.opcode() {
            Opcode::ControlBarrierArriveEXT => (S::Release, ARRIVAL_ORDER),
            _ => (S::Acquire, WAIT_ORDER),
        };
        if semantics.intersects(ORDERS.without(order)) {
            return Err(finding!("{} can have no order but {order}", barrier.opcode()).vuid(vuid));
        }
        Ok(())
    }
);
