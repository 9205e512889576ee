//! Execution scopes and memory scopes.
//!
//! Follows SPIR-V 3.2.26 "Scope `<id>`"; Vulkan, "Standalone SPIR-V Validation".

use super::{
    common::fixed_enum,
    mask::{Mask, is_kind},
};
use crate::{analysis::Environment, ir::Operand, verify::prelude::*};
use ExecutionModel as Stage;

/// What a scope is for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Execution,
    Memory,
    Clock,
    /// Of a cooperative type, a group op of kernels or a vendor's op. It may be specialized.
    Other,
}

/// One scope operand.
#[derive(Clone, Copy)]
struct Scoped<'c> {
    op: OpRef<'c>,
    id: Value,
    purpose: Purpose,
    /// Its value, unless that is computed or can be specialized.
    scope: Option<Scope>,
}

impl Scoped<'_> {
    fn scope_for(&self, purpose: Purpose) -> Option<Scope> {
        self.scope
            .filter(|scope| self.purpose == purpose && scope.info().is_some())
    }
}

fn is_non_uniform(op: OpRef) -> bool {
    op.info()
        .is_some_and(|info| info.name().starts_with("OpGroupNonUniform"))
}

fn purpose_of(op: OpRef, operand: &Operand) -> Purpose {
    match op.opcode() {
        Opcode::ReadClockKHR => Purpose::Clock,
        Opcode::DecorateId => Purpose::Execution,

        _ if op.is(Trait::Type) => Purpose::Other,
        _ if operand.name() != "execution" => Purpose::Memory,
        Opcode::ControlBarrier => Purpose::Execution,
        _ if is_non_uniform(op) || SplitBarrier::of(op).is_some() => Purpose::Execution,
        _ => Purpose::Other,
    }
}

fn may_have_scope(info: &OpInfo) -> bool {
    let may_be_scope =
        |kind| kind == OperandKind::Id(Role::Scope) || is_kind::<kind::MemoryAccess>(kind);
    info.operands()
        .iter()
        .any(|operand| may_be_scope(operand.kind()))
        || matches!(
            info.name(),
            "OpImageRead" | "OpImageSparseRead" | "OpImageWrite" | "OpDecorateId"
        )
}

impl<'c> Subject<'c> for Scoped<'c> {
    const OPS: Ops = Ops::Where(may_have_scope);

    #[inline]
    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        let scoped = MemoryAccessBits::MakePointerAvailable | MemoryAccessBits::MakePointerVisible;
        // Most of these ops are plain loads and stores, whose operands are not worth a walk.
        if matches!(op.opcode(), Opcode::Load | Opcode::Store)
            && Mask::of(op).is_none_or(|it| !it.has(scoped))
        {
            return;
        }
        for operand in op
            .operands()
            .filter(|it| it.kind() == OperandKind::Id(Role::Scope))
        {
            let Some(id) = operand.id().map(|id| Value(id.0)) else {
                continue;
            };
            visit(Self {
                op,
                id,
                purpose: purpose_of(op, &operand),
                scope: fixed_enum(cx, id),
            });
        }
    }
}

/// What scopes and memory semantics share: they are 32-bit integers, and constants in a shader.
pub(super) fn check_control_word(
    cx: &Context,
    what: &str,
    id: Value,
    may_be_specialized: bool,
) -> Outcome {
    let ty = cx.type_of(id);
    ensure!(
        ty.is_int_of(32) || !ty.is_known(),
        "{what} {id} must be a 32-bit integer"
    );
    if cx.has(Capability::Shader) {
        ensure!(
            cx.is_constant(id),
            "{what} {id} must be a constant in a shader"
        );
        ensure!(
            may_be_specialized
                || cx.has(Capability::CooperativeMatrixNV)
                || !cx.is_spec_constant(id),
            "{what} {id} cannot be a specialization constant in a shader"
        );
    }
    Ok(())
}

fn has_workgroups(stage: Stage) -> bool {
    matches!(
        stage,
        Stage::GLCompute
            | Stage::TessellationControl
            | Stage::TaskNV
            | Stage::MeshNV
            | Stage::TaskEXT
            | Stage::MeshEXT
    )
}

fn traces_rays(stage: Stage) -> bool {
    matches!(
        stage,
        Stage::RayGenerationKHR
            | Stage::IntersectionKHR
            | Stage::AnyHitKHR
            | Stage::ClosestHitKHR
            | Stage::MissKHR
            | Stage::CallableKHR
    )
}

/// Reports an entry point of a forbidden stage that reaches the op.
fn forbid_stages(
    cx: &Context,
    it: Scoped,
    vuid: &'static str,
    is_forbidden: fn(Stage) -> bool,
) -> Outcome {
    let (Some(entry), Some(scope)) = (cx.stage_reaching(it.op, is_forbidden), it.scope) else {
        return Ok(());
    };
    let purpose = if it.purpose == Purpose::Memory {
        "memory"
    } else {
        "execution"
    };
    let finding = finding!("the {purpose} scope {scope} is not available in this stage");
    Err(finding.vuid(vuid).reached_from(entry))
}

rules!(
    /// A scope is a 32-bit integer that names a scope, and a constant in a shader.
    #[rule(Ids)]
    fn scope_is_valid(cx: &Context, it: Scoped) -> Outcome {
        check_control_word(cx, "scope", it.id, it.purpose == Purpose::Other)?;
        ensure!(
            it.scope.is_none_or(|scope| scope.info().is_some()) || cx.module.may_be_opaque(),
            "{} is no scope",
            it.id
        );
        Ok(())
    }

    /// A non-uniform group op works on a subgroup, but outside Vulkan a rotation may on a workgroup.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-None-04642"))]
    fn non_uniform_scope(cx: &Context, it: Executed) -> Outcome {
        let Executed(it, scope) = it;
        let has_choice = it.op.opcode() == Opcode::GroupNonUniformRotateKHR
            && (!cx.is_vulkan() || cx.environment() == Environment::VULKAN_1_0);
        ensure!(
            scope == Scope::Subgroup
                || scope == Scope::Workgroup && has_choice
                || !is_non_uniform(it.op),
            "{} cannot have the scope {scope}",
            it.op.opcode()
        );
        Ok(())
    }

    /// In Vulkan, an execution scope is Subgroup, or Workgroup in a stage that has workgroups.
    #[rule(
        Memory,
        vulkan(
            "VUID-StandaloneSpirv-None-04636",
            "VUID-StandaloneSpirv-None-04637",
            "VUID-StandaloneSpirv-OpControlBarrier-04682"
        )
    )]
    fn vulkan_execution_scope(cx: &Context, it: Executed) -> Outcome {
        let Executed(it, scope) = it;
        let has_own_rule = is_non_uniform(it.op) || SplitBarrier::of(it.op).is_some();
        ensure!(
            matches!(scope, Scope::Subgroup | Scope::Workgroup) || has_own_rule,
            "Vulkan has no execution scope {scope}"
        );
        if scope != Scope::Workgroup {
            return Ok(());
        }
        let vuid = match it.op.opcode() {
            Opcode::ControlBarrier => "VUID-StandaloneSpirv-OpControlBarrier-04682",
            _ => "VUID-StandaloneSpirv-None-04637",
        };
        forbid_stages(cx, it, vuid, |stage| !has_workgroups(stage))
    }

    /// In Vulkan, a memory scope is one that the version and the stage have, and never CrossDevice.
    #[rule(
        Memory,
        vulkan(
            "VUID-StandaloneSpirv-None-04638",
            "VUID-StandaloneSpirv-SubgroupVoteKHR-07951",
            "VUID-StandaloneSpirv-None-04640",
            "VUID-StandaloneSpirv-None-07321",
            "VUID-StandaloneSpirv-ExecutionModel-07320"
        )
    )]
    fn vulkan_memory_scope(cx: &Context, it: Scoped) -> Outcome {
        match it.scope_for(Purpose::Memory) {
            Some(Scope::CrossDevice) => Err(finding!("Vulkan has no memory scope CrossDevice")),
            Some(Scope::Subgroup) if cx.environment() == Environment::VULKAN_1_0 => {
                if cx.has(Capability::SubgroupBallotKHR) || cx.has(Capability::SubgroupVoteKHR) {
                    return Ok(());
                }
                let finding = finding!(
                    "scope Subgroup needs SubgroupBallotKHR or SubgroupVoteKHR in Vulkan 1.0"
                );
                Err(finding.vuid("VUID-StandaloneSpirv-SubgroupVoteKHR-07951"))
            }
            Some(Scope::ShaderCallKHR) => {
                forbid_stages(cx, it, "VUID-StandaloneSpirv-None-04640", |stage| {
                    !traces_rays(stage)
                })
            }
            Some(Scope::Workgroup) => {
                forbid_stages(cx, it, "VUID-StandaloneSpirv-None-07321", |stage| {
                    !has_workgroups(stage)
                })?;
                if cx.memory_model() != MemoryModel::GLSL450 {
                    return Ok(());
                }
                let vuid = "VUID-StandaloneSpirv-ExecutionModel-07320";
                forbid_stages(cx, it, vuid, |stage| stage == Stage::TessellationControl)
            }
            _ => Ok(()),
        }
    }

    /// A clock is that of the subgroup or the device, or in OpenCL of the workgroup.
    #[rule(Memory, vuid("VUID-StandaloneSpirv-OpReadClockKHR-04652"))]
    fn clock_scope(cx: &Context, clock: op::ReadClockKHR) -> Outcome {
        let environment = cx.environment();
        let Some(scope) = fixed_enum(cx, clock.scope()) else {
            return Ok(());
        };
        let exists = match scope {
            Scope::Subgroup | Scope::Device => true,
            Scope::Workgroup => !environment.is_vulkan(),
            _ => !environment.is_vulkan() && !environment.is_opencl(),
        };
        ensure!(exists, "{environment} has no clock of scope {scope}");
        Ok(())
    }

    /// A clock is read as a 64-bit unsigned integer, or as two 32-bit ones.
    #[rule(Types)]
    fn clock_type(cx: &Context, clock: op::ReadClockKHR) -> Outcome {
        let ty = cx.ty(clock.result_type());
        ensure!(
            ty.is_unsigned()
                && matches!(
                    (ty.count(), ty.width()),
                    (Some(1), Some(64)) | (Some(2), Some(32))
                )
        );
        Ok(())
    }

    /// In Vulkan, a split barrier waits for a subgroup or a workgroup.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-OpControlBarrierArriveEXT-13553"))]
    fn split_barrier_scope(cx: &Context, barrier: SplitBarrier) -> Outcome {
        ensure!(matches!(
            fixed_enum(cx, barrier.execution),
            None | Some(Scope::Subgroup | Scope::Workgroup)
        ));
        Ok(())
    }
);

family!(
    /// One half of a control barrier.
    struct SplitBarrier { execution: Value } of ControlBarrierArriveEXT, ControlBarrierWaitEXT
);

/// An execution scope whose value is known.
#[derive(Clone, Copy)]
struct Executed<'c>(Scoped<'c>, Scope);

impl<'c> Subject<'c> for Executed<'c> {
    const OPS: Ops = Ops::Where(|info| {
        info.name() == "OpDecorateId" || info.operands().iter().any(|it| it.name() == "execution")
    });

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        Scoped::each(cx, op, &mut |it| {
            if let Some(scope) = it.scope_for(Purpose::Execution) {
                visit(Self(it, scope));
            }
        });
    }
}
