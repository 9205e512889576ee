//! Which stages may reach an op or use a storage class.
//!
//! Follows SPIR-V 3.2.6 "Storage Class", 3.3 "Instructions"; Vulkan, "Standalone SPIR-V
//! Validation".

use super::{
    tables::{OneOf, distinct, enumerants, row_of_op, storage_class_row},
    variables::{Used, stages_of_class},
};
use crate::verify::prelude::*;

rules!(
    /// An op is reached only from the stages that it is for.
    #[rule(Stages, among(Ops::Where(|info| !row_of_op(info).stages().are_all())))]
    fn op_stage(cx: &Context, op: OpRef) -> Outcome {
        let Some(info) = op.extended_info().or(op.info()) else {
            return Ok(());
        };
        let stages = row_of_op(info).stages();
        let Some(entry) = cx.stage_reaching(op, |stage| stages.exclude(stage)) else {
            return Ok(());
        };
        Err(finding!("{} is for {stages}, not {}", info.name(), entry.model).reached_from(entry))
    }

    /// An entry point has the execution modes that the ops in its call tree need.
    #[rule(Stages, among(Ops::Where(|info| !row_of_op(info).modes.is_empty())))]
    fn op_has_needed_mode(cx: &Context, op: OpRef) -> Outcome {
        let Some(info) = op.extended_info().or(op.info()) else {
            return Ok(());
        };
        let row = row_of_op(info);
        let needs_mode = |stage| row.modes_in.allows(stage) && !row.stages().exclude(stage);
        let mut stages = cx
            .entry_points()
            .models()
            .iter()
            .filter(|&&it| needs_mode(it));
        let reached = stages.find_map(|&stage| {
            cx.entry_reaching(cx.function_of(op)?, Entries::WithoutModes(stage, row.modes))
        });
        let Some(entry) = reached else { return Ok(()) };
        if row
            .modes
            .contains(&ExecutionModeKind::DerivativeGroupQuadsKHR)
            && has_default_derivatives(cx)
        {
            return Ok(());
        }
        let modes = OneOf(row.modes);
        let finding = finding!("in {}, {} needs the mode {modes}", entry.model, info.name());
        Err(finding.reached_from(entry))
    }

    /// A variable is used only by the stages that have its storage class.
    #[rule(Stages, vuid_table(storage_class_vuids))]
    fn storage_class_stage(cx: &Context, used: Used) -> Outcome {
        let Variable {
            result,
            storage_class,
            ..
        } = used.variable;
        let stage = used.entry.model;
        let Some(stages) = stages_of_class(cx, storage_class).filter(|it| it.exclude(stage)) else {
            return Ok(());
        };
        let finding =
            finding!("{result} is in {storage_class}, which is for {stages}, not {stage}");
        Err(used.blame(cx, finding.vuid(storage_class_row(storage_class).vuid)))
    }

    /// A pointer that comes from no variable is into a storage class that the stage has.
    #[rule(
        Stages,
        vuid_table(storage_class_vuids),
        among(ops![FunctionParameter, Bitcast, ConvertUToPtr]),
        when(|cx| !cx.entry_points().all().is_empty())
    )]
    fn pointer_stage(cx: &Context, op: OpRef) -> Outcome {
        let Some(class) = op.result_type().and_then(|ty| cx.ty(ty).storage_class()) else {
            return Ok(());
        };
        let Some(stages) = stages_of_class(cx, class) else {
            return Ok(());
        };
        // What a caller passes has been blamed there.
        let is_called = |function| cx.entry_points().models_of(function).is_empty();
        if op.opcode() == Opcode::FunctionParameter && cx.function_of(op).is_some_and(is_called) {
            return Ok(());
        }
        let Some(entry) = cx.stage_reaching(op, |stage| stages.exclude(stage)) else {
            return Ok(());
        };
        let finding = finding!("{class} is for {stages}, not {}", entry.model);
        Err(finding
            .vuid(storage_class_row(class).vuid)
            .reached_from(entry))
    }

    /// Only fragment shaders read images of dimension `SubpassData`.
    #[rule(Stages)]
    fn subpass_read_stage(cx: &Context, read: op::ImageRead) -> Outcome {
        let image = cx.type_of(read.image()).image();
        if image.is_some_and(|image| image.dim() == Dim::SubpassData) {
            return forbid(cx, *read, |stage| stage != ExecutionModel::Fragment);
        }
        Ok(())
    }

    /// Any-hit and closest-hit shaders do not store to `HitAttributeKHR`.
    #[rule(
        Stages,
        vuid("VUID-StandaloneSpirv-HitAttributeKHR-04703"),
        when(has_hit_stage)
    )]
    fn hit_attribute_is_read_only(cx: &Context, store: op::Store) -> Outcome {
        if cx.type_of(store.pointer()).storage_class() == Some(StorageClass::HitAttributeKHR) {
            return forbid(cx, *store, is_hit_stage);
        }
        Ok(())
    }

    /// A `MeshEXT` shader does not load from its outputs.
    #[rule(
        Stages,
        vuid("VUID-StandaloneSpirv-MeshEXT-07107"),
        when(|cx| cx.has(Capability::MeshShadingEXT))
    )]
    fn mesh_output_is_write_only(cx: &Context, load: op::Load) -> Outcome {
        if cx.type_of(load.pointer()).storage_class() == Some(StorageClass::Output) {
            return forbid(cx, *load, |stage| stage == ExecutionModel::MeshEXT);
        }
        Ok(())
    }

    /// An entry point with `MaximallyReconvergesKHR` reaches no op that may repack invocations.
    #[rule(
        Stages,
        vulkan("VUID-StandaloneSpirv-MaximallyReconvergesKHR-09565"),
        among(ops![
            TraceRayKHR,
            TraceRayMotionNV,
            ExecuteCallableKHR,
            ReportIntersectionKHR,
            ReorderThreadWithHintNV,
            ReorderThreadWithHitObjectNV,
            ReorderThreadWithHintEXT,
            ReorderThreadWithHitObjectEXT,
            HitObjectTraceRayEXT,
            HitObjectTraceRayMotionEXT,
            HitObjectReorderExecuteShaderEXT,
            HitObjectTraceReorderExecuteEXT,
            HitObjectTraceMotionReorderExecuteEXT,
        ])
    )]
    fn reconverging_entry_does_not_repack(cx: &Context, op: OpRef) -> Outcome {
        let entries = Entries::WithMode(ExecutionModeKind::MaximallyReconvergesKHR);
        let reached = cx
            .function_of(op)
            .and_then(|it| cx.entry_reaching(it, entries));
        reached.map_or(Ok(()), |entry| Err(finding!().reached_from(entry)))
    }

    /// In Vulkan, only compute shaders have split barriers.
    #[rule(
        Stages,
        vulkan("VUID-StandaloneSpirv-SplitBarrierEXT-13552"),
        among(ops![ControlBarrierArriveEXT, ControlBarrierWaitEXT])
    )]
    fn split_barrier_stage(cx: &Context, op: OpRef) -> Outcome {
        forbid(cx, op, |stage| stage != ExecutionModel::GLCompute)
    }
);

fn storage_class_vuids() -> Vec<&'static str> {
    distinct(enumerants().filter_map(|class| storage_class_row(class).vuid))
}

fn forbid(cx: &Context, op: OpRef, is_forbidden: fn(ExecutionModel) -> bool) -> Outcome {
    let reached = cx.stage_reaching(op, is_forbidden);
    reached.map_or(Ok(()), |entry| Err(finding!().reached_from(entry)))
}

fn is_hit_stage(stage: ExecutionModel) -> bool {
    matches!(
        stage,
        ExecutionModel::AnyHitKHR | ExecutionModel::ClosestHitKHR
    )
}

fn has_hit_stage(cx: &Context) -> bool {
    cx.entry_points().models().iter().copied().any(is_hit_stage)
}

/// Without a mode, the derivatives of NVIDIA's extension are zero. Khronos' asks for a mode.
fn has_default_derivatives(cx: &Context) -> bool {
    cx.has_extension("SPV_NV_compute_shader_derivatives")
        && !cx.has_extension("SPV_KHR_compute_shader_derivatives")
}
