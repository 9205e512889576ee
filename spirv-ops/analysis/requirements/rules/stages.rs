//! Needs that depend on the stage, the memory model or the client.

use crate::{
    OpRef,
    analysis::{
        Applied,
        environment::Environment,
        requirements::{
            context::{Context, Purpose, Rule},
            need::needs,
        },
    },
    op,
    spec::{
        BuiltIn, Capability as C, DecorationKind, ExecutionModel as Stage, MemoryModel, Opcode,
        Scope, Version,
    },
};

pub(super) fn rule(cx: &Context, opcode: Opcode) -> Option<Rule> {
    let has_all_barriers = match cx.purpose {
        Purpose::Verify(declared, _) => declared.version() >= Version::new(1, 3),
        Purpose::Deduce => false,
    };
    Some(match opcode {
        Opcode::Capability | Opcode::TypeCooperativeMatrixKHR => cooperative_matrices,
        Opcode::ControlBarrier if !has_all_barriers => control_barrier,
        Opcode::Decorate | Opcode::MemberDecorate if cx.is_deducing() || cx.verifies_vulkan() => {
            decoration
        }
        _ => return None,
    })
}

fn cooperative_matrices<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let declaration = op.cast::<op::Capability>();
    if declaration.is_none_or(|it| it.capability() == C::CooperativeMatrixKHR) && cx.is_shader() {
        let matrix = needs("a cooperative matrix in a shader").any_of(&[C::VulkanMemoryModel]);
        cx.add(op, matrix.enforced_if(declaration.is_some()));
    }
}

fn control_barrier<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let had_barriers = [
        Stage::TessellationControl,
        Stage::GLCompute,
        Stage::Kernel,
        Stage::TaskNV,
        Stage::MeshNV,
    ];
    let had_none = |stage| !had_barriers.contains(&stage);
    if let Some(function) = cx.function
        && (cx.facts.stage_reaching_function(function, had_none)).is_some()
    {
        cx.add(op, needs("a control barrier in this stage").since(1, 3));
    }
}

/// The needs of a scope that says how far a memory access is seen.
pub(in crate::analysis::requirements) fn memory_scope<'m>(
    cx: &mut Context<'_, 'm>,
    op: OpRef<'m>,
    scope: Scope,
) {
    match scope {
        Scope::Device if cx.facts.memory_model() == MemoryModel::Vulkan => {
            let device = needs("Device scope in the Vulkan memory model");
            cx.add(op, device.any_of(&[C::VulkanMemoryModelDeviceScope]));
        }
        Scope::Subgroup => {
            let subgroup = needs("Subgroup scope in Vulkan 1.0")
                .any_of(&[C::SubgroupVoteKHR, C::SubgroupBallotKHR])
                .only_in(|environment| environment == Environment::VULKAN_1_0);
            cx.add(op, subgroup.deduced_only());
        }
        _ => {}
    }
}

fn decoration<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>) {
    let Some(applied) = Applied::of(op) else {
        return;
    };
    match applied.kind {
        DecorationKind::BuiltIn if cx.is_deducing() => built_in(cx, applied),
        DecorationKind::FPRoundingMode => {
            let rounding = needs("FPRoundingMode in Vulkan").any_of(&[
                C::StorageBuffer16BitAccess,
                C::StoragePushConstant16,
                C::StorageInputOutput16,
                C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
            ]);
            cx.add(op, rounding.only_in(Environment::is_vulkan));
        }
        _ => {}
    }
}

/// These are only deduced: the verifier's rules on built-ins cite Vulkan for them.
fn built_in<'m>(cx: &mut Context<'_, 'm>, applied: Applied<'m>) {
    let Some(built_in) = applied.parameter::<BuiltIn>() else {
        return;
    };
    let is_in = |stages: &[Stage]| {
        stages
            .iter()
            .any(|&it| cx.facts.is_in_stage(applied.target, it))
    };
    // Blocks of built-ins mention some whether or not the shader uses them.
    let is_used = || cx.facts.is_accessed(applied.target, applied.member);
    let before_geometry = [Stage::Vertex, Stage::TessellationEvaluation];
    let requirement = match built_in {
        BuiltIn::ClipDistance if is_used() => {
            needs("using ClipDistance").any_of(&[C::ClipDistance])
        }
        BuiltIn::CullDistance if is_used() => {
            needs("using CullDistance").any_of(&[C::CullDistance])
        }
        BuiltIn::Layer if is_in(&before_geometry) => needs("Layer before the geometry stage")
            .any_of(&[C::ShaderLayer, C::ShaderViewportIndexLayerEXT]),
        BuiltIn::ViewportIndex if is_in(&before_geometry) => {
            needs("ViewportIndex before the geometry stage")
                .any_of(&[C::ShaderViewportIndex, C::ShaderViewportIndexLayerEXT])
        }
        BuiltIn::PrimitiveId if is_in(&[Stage::Fragment]) => {
            needs("PrimitiveId in a fragment shader").any_of(&[
                C::Geometry,
                C::Tessellation,
                C::MeshShadingEXT,
                C::MeshShadingNV,
            ])
        }
        BuiltIn::PointSize if is_used() => return point_size(cx, applied),
        _ => return,
    };
    cx.add(applied.op, requirement);
}

fn point_size<'m>(cx: &mut Context<'_, 'm>, applied: Applied<'m>) {
    let in_geometry = needs("PointSize in a geometry shader").any_of(&[C::GeometryPointSize]);
    let in_tessellation =
        needs("PointSize in a tessellation shader").any_of(&[C::TessellationPointSize]);
    for (stage, requirement) in [
        (Stage::Geometry, in_geometry),
        (Stage::TessellationControl, in_tessellation),
        (Stage::TessellationEvaluation, in_tessellation),
    ] {
        if cx.facts.is_in_stage(applied.target, stage) {
            cx.add(applied.op, requirement);
        }
    }
}
