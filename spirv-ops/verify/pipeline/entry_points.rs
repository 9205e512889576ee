//! Entry points, and the addressing and memory models.
//!
//! Follows SPIR-V 3.3.5 "Mode-Setting Instructions", 2.16.1 "Universal Validation Rules"; Vulkan,
//! "Standalone SPIR-V Validation".

use crate::verify::prelude::*;
use hashbrown::HashSet;

rules!(
    /// Entry points of one execution model have different names.
    #[rule(EntryPoints)]
    fn entry_point_name_is_unique(cx: &Context, entry: op::EntryPoint) -> Outcome {
        ensure!(
            !cx.fact::<RepeatedNames>().0.contains(&entry.handle()),
            "there is already a {} entry point of this name",
            entry.execution_model()
        );
        Ok(())
    }

    /// An entry point returns void, and only a kernel has parameters.
    #[rule(EntryPoints, vuid("VUID-StandaloneSpirv-None-04633"))]
    fn entry_point_signature(cx: &Context, entry: EntryPoint) -> Outcome {
        let function = cx.def(entry.function).and_then(OpRef::cast::<op::Function>);
        let signature =
            function.and_then(|it| cx.ty(it.function_type()).cast::<op::TypeFunction>());
        let Some(signature) = signature else {
            return Ok(());
        };
        let returned = cx.ty(signature.return_type());
        ensure!(
            returned.is_void() || !returned.is_known(),
            "an entry point must return void"
        );
        let model = entry.model;
        let may_take_any = model == ExecutionModel::Kernel || model.info().is_none();
        ensure!(
            may_take_any || signature.parameters().is_empty(),
            "a {model} entry point cannot have parameters"
        );
        Ok(())
    }

    /// An entry point cannot be called.
    #[rule(EntryPoints, when(|cx| !cx.entry_points().all().is_empty()))]
    fn entry_point_is_not_called(cx: &Context, call: op::FunctionCall) -> Outcome {
        ensure!(cx.entry_points().models_of(call.function()).is_empty());
        Ok(())
    }

    /// No function that an entry point reaches calls itself, directly or through others.
    #[rule(EntryPoints, vulkan("VUID-StandaloneSpirv-None-04634"))]
    fn entry_point_does_not_recurse(cx: &Context, function: op::Function) -> Outcome {
        let id = function.result();
        if cx.calls().is_recursive(id)
            && let Some(entry) = cx.entry_reaching(id, Entries::All)
        {
            return Err(finding!("{id} calls itself, directly or not").reached_from(entry));
        }
        Ok(())
    }

    /// A module does not have mesh or task shaders of both the NV and the EXT kind.
    #[rule(EntryPoints, vuid("VUID-StandaloneSpirv-MeshEXT-07102"))]
    fn mesh_stages_do_not_mix(cx: &Context, entry: EntryPoint) -> Outcome {
        let has = |model| cx.entry_points().models().contains(&model);
        if matches!(entry.model, ExecutionModel::MeshNV | ExecutionModel::TaskNV) {
            ensure!(!has(ExecutionModel::MeshEXT) && !has(ExecutionModel::TaskEXT));
        }
        Ok(())
    }

    /// A module with `TileShadingQCOM` has only compute and fragment shaders.
    #[rule(Stages, vulkan("VUID-StandaloneSpirv-TileShadingQCOM-10686"))]
    fn tile_shading_stage(cx: &Context, entry: EntryPoint) -> Outcome {
        let can_shade = matches!(
            entry.model,
            ExecutionModel::GLCompute | ExecutionModel::Fragment
        );
        ensure!(can_shade || !cx.has(Capability::TileShadingQCOM));
        Ok(())
    }

    /// Vulkan's addressing model is `Logical` or `PhysicalStorageBuffer64`.
    #[rule(Requirements, vulkan("VUID-StandaloneSpirv-None-04635"))]
    fn vulkan_addressing_model(_: &Context, models: op::MemoryModel) -> Outcome {
        ensure!(matches!(
            models.addressing_model(),
            AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64
        ));
        Ok(())
    }

    /// OpenCL needs `Physical32` or `Physical64` addressing and the `OpenCL` memory model.
    #[rule(Requirements, opencl)]
    fn opencl_memory_model(_: &Context, models: op::MemoryModel) -> Outcome {
        ensure!(matches!(
            models.addressing_model(),
            AddressingModel::Physical32 | AddressingModel::Physical64
        ));
        ensure!(models.memory_model() == MemoryModel::OpenCL);
        Ok(())
    }

    /// Capability VulkanMemoryModel needs the Vulkan memory model.
    #[rule(Requirements)]
    fn vulkan_memory_model_is_used(cx: &Context, models: op::MemoryModel) -> Outcome {
        let is_used = models.memory_model() == MemoryModel::Vulkan;
        ensure!(is_used || !cx.has(Capability::VulkanMemoryModel));
        Ok(())
    }
);

/// The entry points whose model and name an earlier one has.
struct RepeatedNames(HashSet<crate::Op>);

impl Fact for RepeatedNames {
    fn new(cx: &Context) -> Self {
        let mut seen = HashSet::new();
        let entries = cx.module.entry_points();
        let repeats = entries.filter(|entry| !seen.insert((entry.execution_model(), entry.name())));
        Self(repeats.map(|entry| entry.handle()).collect())
    }
}
