//! What a built-in asks of the entry points that use it.
//!
//! Follows Vulkan, "Built-In Variables".

use super::{
    built_ins::{Declared, strict_vuids},
    tables::{Aspect, BuiltInRow, OneOf, built_in_vuids},
    variables::{Listed, Used, UsedVariables},
};
use crate::verify::prelude::*;

const LAYER_CAPABILITY: &str = "VUID-Layer-Layer-04273";
const VIEWPORT_CAPABILITY: &str = "VUID-ViewportIndex-ViewportIndex-04405";
const PRIMITIVE_CAPABILITY: &str = "VUID-PrimitiveId-Fragment-04333";
const RELATIVE_TO_VIEWPORT: &str = "VUID-StandaloneSpirv-ViewportRelativeNV-04673";

/// A built-in in a variable that an entry point uses. All the members of a struct count as used.
pub(super) struct BuiltInUse<'c> {
    pub used: Used<'c>,
    pub declared: Declared<'c>,
}

impl<'c> Subject<'c> for BuiltInUse<'c> {
    const OPS: Ops = Used::OPS;

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        Used::each(cx, op, &mut |used| {
            for declared in Declared::all_in(cx, &used.variable) {
                visit(Self {
                    used: used.clone(),
                    declared,
                });
            }
        });
    }
}

impl BuiltInUse<'_> {
    pub fn stage(&self) -> ExecutionModel {
        self.used.entry.model
    }

    /// Places a finding at a use, and cites the row's VUID.
    pub fn blame(&self, cx: &Context, aspect: Aspect, finding: RawFinding) -> Outcome {
        Err(self
            .used
            .blame(cx, finding.vuid(self.declared.row.vuid(aspect))))
    }

    /// Whether the row is strict and allows the stage, so that more can be asked.
    fn is_in_stage(&self) -> bool {
        let row = self.declared.row;
        !row.pedantic && !row.stages().exclude(self.stage())
    }

    fn check_stage(&self, cx: &Context) -> Outcome {
        let stages = self.declared.row.stages();
        if !stages.exclude(self.stage()) {
            return Ok(());
        }
        let finding = finding!(
            "{} is for {stages}, not {}",
            self.declared.built_in,
            self.stage()
        );
        self.blame(cx, Aspect::Stage, finding)
    }

    fn check_direction(&self, cx: &Context) -> Outcome {
        let Declared { built_in, row, .. } = self.declared;
        let class = self.used.variable.storage_class;
        let (stages, aspect) = match class {
            StorageClass::Input => (row.not_input_in, Aspect::Input),
            StorageClass::Output => (row.not_output_in, Aspect::Output),
            _ => return Ok(()),
        };
        if !stages.contains(&self.stage()) {
            return Ok(());
        }
        self.blame(
            cx,
            aspect,
            finding!("{built_in} cannot be an {class} of {}", self.stage()),
        )
    }

    fn check_shape(&self, cx: &Context) -> Outcome {
        let may_be_arrayed = self.declared.row.arrayed_in.contains(&self.stage());
        let outcome = self.declared.check_shape(may_be_arrayed);
        outcome.map_err(|finding| self.used.blame(cx, finding))
    }
}

rules!(
    /// A built-in is used only by the stages that have it.
    #[rule(Stages, vulkan(), vuid_table(|| strict_vuids(&[Aspect::Stage])))]
    fn built_in_stage(cx: &Context, usage: BuiltInUse) -> Outcome {
        if usage.declared.row.pedantic {
            Ok(())
        } else {
            usage.check_stage(cx)
        }
    }

    /// A built-in is an input or an output as the stage that uses it has it.
    #[rule(Stages, vulkan(), vuid_table(|| strict_vuids(&[Aspect::Input, Aspect::Output])))]
    fn built_in_direction(cx: &Context, usage: BuiltInUse) -> Outcome {
        if usage.is_in_stage() {
            usage.check_direction(cx)
        } else {
            Ok(())
        }
    }

    /// A built-in that some stages have as an array has the type that Vulkan gives it in its stage.
    #[rule(Interfaces, vulkan(), vuid_table(|| built_in_vuids(&[Aspect::Shape], can_be_arrayed)))]
    fn built_in_type_in_stage(cx: &Context, usage: BuiltInUse) -> Outcome {
        let row = usage.declared.row;
        let has_mesh_rule = row.per_primitive && usage.stage() == ExecutionModel::MeshEXT;
        if can_be_arrayed(row) && usage.is_in_stage() && !has_mesh_rule {
            return usage.check_shape(cx);
        }
        Ok(())
    }

    /// An entry point has the execution modes that its built-ins need.
    #[rule(Stages, vulkan(), vuid_table(|| strict_vuids(&[Aspect::Mode])))]
    fn built_in_has_mode(cx: &Context, usage: BuiltInUse) -> Outcome {
        if let Some(mode) = usage.declared.row.mode
            && usage.is_in_stage()
            && !cx.entry_points().has_mode(usage.used.entry.function, mode)
        {
            let finding = finding!("{} needs the mode {mode}", usage.declared.built_in);
            return usage.blame(cx, Aspect::Mode, finding);
        }
        Ok(())
    }

    /// A module has the capability that lets a stage use `Layer`, `ViewportIndex` or `PrimitiveId`.
    #[rule(
        Requirements,
        vulkan(LAYER_CAPABILITY, VIEWPORT_CAPABILITY, PRIMITIVE_CAPABILITY)
    )]
    fn built_in_has_capability(cx: &Context, usage: BuiltInUse) -> Outcome {
        let built_in = usage.declared.built_in;
        let stage = usage.stage();
        let Some((choices, vuid)) = needed_capabilities(built_in, stage) else {
            return Ok(());
        };
        if choices.iter().any(|&capability| cx.has(capability)) {
            return Ok(());
        }
        let finding = finding!(
            "in {stage}, {built_in} needs the capability {}",
            OneOf(choices)
        );
        Err(usage.used.blame(cx, finding.vuid(vuid)))
    }

    /// A vendor's built-in has the stage, storage class and type that Vulkan gives it.
    #[rule(Interfaces, vulkan(), vuid_table(vendor_vuids), pedantic)]
    fn vendor_built_in(cx: &Context, usage: BuiltInUse) -> Outcome {
        let BuiltInUse { used, declared } = &usage;
        if !declared.row.pedantic {
            return Ok(());
        }
        usage.check_stage(cx)?;
        let blame = |finding| used.blame(cx, finding);
        declared
            .check_storage_class(used.variable.storage_class)
            .map_err(blame)?;
        declared.check_decoration(cx).map_err(blame)?;
        usage.check_direction(cx)?;
        usage.check_shape(cx)
    }

    /// Without the Vulkan memory model, a built-in that can change in a stage is `Volatile`.
    #[rule(
        Interfaces,
        vulkan("VUID-StandaloneSpirv-VulkanMemoryModel-04678"),
        pedantic,
        when(|cx| !cx.has(Capability::VulkanMemoryModel))
    )]
    fn built_in_is_volatile(cx: &Context, usage: BuiltInUse) -> Outcome {
        let BuiltInUse { used, declared } = &usage;
        let can_change = declared.row.volatile_in.contains(&usage.stage());
        if can_change
            && !cx
                .decorations()
                .has(used.variable.result, DecorationKind::Volatile)
        {
            let finding = finding!(
                "in {}, {} must be Volatile",
                usage.stage(),
                declared.built_in
            );
            return Err(used.blame(cx, finding));
        }
        Ok(())
    }

    /// With the Vulkan memory model, loads of a built-in that can change in a stage are `Volatile`.
    #[rule(
        Interfaces,
        vulkan("VUID-StandaloneSpirv-VulkanMemoryModel-04679"),
        pedantic,
        when(|cx| cx.has(Capability::VulkanMemoryModel))
    )]
    fn built_in_load_is_volatile(cx: &Context, load: op::Load) -> Outcome {
        if cx.type_of(load.pointer()).storage_class() != Some(StorageClass::Input)
            || load
                .memory_access()
                .is_some_and(|it| it.contains(MemoryAccessBits::Volatile))
        {
            return Ok(());
        }
        let chain = cx
            .def(load.pointer())
            .and_then(OpRef::cast::<op::AccessChain>);
        let base = chain.map_or(load.pointer(), |chain| chain.base());
        let Some(variable) = cx.def(base).and_then(Variable::of) else {
            return Ok(());
        };
        for Declared { built_in, row, .. } in Declared::all_in(cx, &variable) {
            if let Some(entry) = cx.stage_reaching(*load, |it| row.volatile_in.contains(&it)) {
                let finding = finding!("in {}, a load of {built_in} must be Volatile", entry.model);
                return Err(finding.reached_from(entry));
            }
        }
        Ok(())
    }

    /// `ViewportRelativeNV` is on the `Layer` of a stage that also picks a viewport.
    #[rule(
        Interfaces,
        vulkan("VUID-StandaloneSpirv-ViewportRelativeNV-04672", RELATIVE_TO_VIEWPORT),
        pedantic
    )]
    fn viewport_relative_layer(cx: &Context, listed: Listed) -> Outcome {
        if !listed.has(cx, DecorationKind::ViewportRelativeNV) {
            return Ok(());
        }
        let is_layer =
            Declared::all_in(cx, &listed.variable).any(|it| it.built_in == BuiltIn::Layer);
        let can_pick = matches!(
            listed.entry.model,
            ExecutionModel::Vertex
                | ExecutionModel::TessellationEvaluation
                | ExecutionModel::Geometry
        );
        if !is_layer || !can_pick {
            return Err(listed.blame(finding!()));
        }
        if !VIEWPORTS
            .iter()
            .any(|&viewport| uses(cx, &listed.entry, viewport))
        {
            return Err(listed.blame(finding!().vuid(RELATIVE_TO_VIEWPORT)));
        }
        Ok(())
    }

    /// An entry point does not use both `ViewportIndex` and `ViewportMaskNV`.
    #[rule(
        Interfaces,
        vulkan("VUID-StandaloneSpirv-ViewportMaskNV-04674"),
        pedantic,
        when(|cx| cx.has(Capability::ShaderViewportMaskNV))
    )]
    fn viewport_is_chosen_once(cx: &Context, entry: EntryPoint) -> Outcome {
        ensure!(!VIEWPORTS.iter().all(|&viewport| uses(cx, &entry, viewport)));
        Ok(())
    }
);

const VIEWPORTS: [BuiltIn; 2] = [BuiltIn::ViewportIndex, BuiltIn::ViewportMaskNV];

/// Whether the entry point uses a variable that is this built-in.
fn uses(cx: &Context, entry: &EntryPoint, built_in: BuiltIn) -> bool {
    let decorations = cx.decorations();
    let is_it = |&id| decorations.literal(id, DecorationKind::BuiltIn) == Some(built_in.get());
    cx.fact::<UsedVariables>()
        .of(entry)
        .iter()
        .any(|id: &Value| is_it(id))
}

fn can_be_arrayed(row: &BuiltInRow) -> bool {
    !row.pedantic && !row.arrayed_in.is_empty()
}

fn vendor_vuids() -> Vec<&'static str> {
    let aspects = [
        Aspect::Stage,
        Aspect::Class,
        Aspect::Input,
        Aspect::Shape,
        Aspect::Decoration,
    ];
    built_in_vuids(&aspects, |row| row.pedantic)
}

/// The capabilities of which a stage needs one for a built-in, and the VUID that says so.
fn needed_capabilities(
    built_in: BuiltIn,
    stage: ExecutionModel,
) -> Option<(&'static [Capability], &'static str)> {
    let is_before_geometry = matches!(
        stage,
        ExecutionModel::Vertex | ExecutionModel::TessellationEvaluation
    );
    Some(match built_in {
        BuiltIn::Layer if is_before_geometry => (
            &[
                Capability::ShaderLayer,
                Capability::ShaderViewportIndexLayerEXT,
            ],
            LAYER_CAPABILITY,
        ),
        BuiltIn::ViewportIndex if is_before_geometry => (
            &[
                Capability::ShaderViewportIndex,
                Capability::ShaderViewportIndexLayerEXT,
            ],
            VIEWPORT_CAPABILITY,
        ),
        BuiltIn::PrimitiveId if stage == ExecutionModel::Fragment => (
            &[
                Capability::Geometry,
                Capability::Tessellation,
                Capability::MeshShadingEXT,
                Capability::MeshShadingNV,
            ],
            PRIMITIVE_CAPABILITY,
        ),
        _ => return None,
    })
}
