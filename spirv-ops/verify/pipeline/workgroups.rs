//! The size of a workgroup, and blocks in its memory.
//!
//! Follows SPIR-V 3.2.5 "Execution Mode"; SPV_KHR_workgroup_memory_explicit_layout; Vulkan,
//! "Standalone SPIR-V Validation".

use super::{
    dependents::Dependents,
    tables::{Aspect, built_in_row},
    variables::{Listed, listed_in},
};
use crate::verify::prelude::*;

const QUADS: &str = "VUID-StandaloneSpirv-DerivativeGroupQuadsKHR-10151";
const LINEAR: &str = "VUID-StandaloneSpirv-DerivativeGroupLinearKHR-10152";
const RATE_WITH_SIZE: &str = "VUID-StandaloneSpirv-TileShadingRateQCOM-10692";

rules!(
    /// A compute, task or mesh shader says how large its workgroups are.
    #[rule(EntryPoints, vulkan("VUID-StandaloneSpirv-None-10685"))]
    fn workgroup_size_is_given(cx: &Context, entry: EntryPoint) -> Outcome {
        if size_stages_exclude(entry.model) || entry.model.info().is_none() {
            return Ok(());
        }
        ensure!(
            size_mode(cx, entry.function).is_some()
                || cx
                    .entry_points()
                    .has_mode(entry.function, ExecutionModeKind::TileShadingRateQCOM)
                || cx.fact::<BuiltInSize>().0.is_some(),
            "a {} shader needs LocalSize, LocalSizeId or a WorkgroupSize constant",
            entry.model
        );
        Ok(())
    }

    /// A workgroup has at least one invocation.
    #[rule(EntryPoints, among(ops![ExecutionMode, ExecutionModeId, ConstantComposite]))]
    fn workgroup_size_is_not_zero(cx: &Context, op: OpRef) -> Outcome {
        let size = match Mode::of(op) {
            Some(_) if cx.fact::<BuiltInSize>().0.is_some() => None,
            Some(mode) => size_in_mode(cx, &mode),
            None => op
                .result()
                .filter(|&id| is_size(cx, id))
                .and_then(|id| size_in(cx, id)),
        };
        if let Some(size @ [x, y, z]) = size {
            ensure!(
                !size.contains(&0),
                "a workgroup of {x} x {y} x {z} is empty"
            );
        }
        Ok(())
    }

    /// A workgroup that computes derivatives divides into groups of four invocations.
    #[rule(
        EntryPoints,
        vuid(
            QUADS,
            LINEAR,
            "VUID-StandaloneSpirv-DerivativeGroupQuadsNV-04684",
            "VUID-StandaloneSpirv-DerivativeGroupLinearNV-04778",
        )
    )]
    fn derivative_group_size(cx: &Context, mode: Mode) -> Outcome {
        let size = || match cx.fact::<BuiltInSize>().0 {
            Some(constant) => size_in(cx, constant),
            None => size_in_mode(cx, size_mode(cx, mode.function)?),
        };
        if mode.kind() == ExecutionModeKind::DerivativeGroupQuadsKHR
            && let Some([x, y, _]) = size()
        {
            ensure!(
                x % 2 == 0 && y % 2 == 0,
                "a workgroup of {x} x {y} is not made of quads"
            );
        }
        if mode.kind() == ExecutionModeKind::DerivativeGroupLinearKHR
            && let Some([x, y, z]) = size()
            && x.wrapping_mul(y).wrapping_mul(z) % 4 != 0
        {
            return Err(finding!("{x} x {y} x {z} invocations are no multiple of 4").vuid(LINEAR));
        }
        Ok(())
    }

    /// Before Vulkan 1.3, `LocalSizeId` needs the maintenance4 feature.
    #[rule(EntryPoints, vulkan())]
    fn local_size_id_is_allowed(cx: &Context, mode: Mode) -> Outcome {
        let is_core = cx.environment().client_version() >= Some((1, 3));
        let is_allowed = is_core || cx.options.allow_local_size_id;
        ensure!(is_allowed || mode.kind() != ExecutionModeKind::LocalSizeId);
        Ok(())
    }

    /// `TileShadingRateQCOM` replaces the workgroup size, and its x and y are powers of two.
    #[rule(EntryPoints, vulkan(), vuid_table(|| vec![RATE_WITH_SIZE]))]
    fn tile_shading_rate(cx: &Context, mode: Mode) -> Outcome {
        if mode.kind() != ExecutionModeKind::TileShadingRateQCOM {
            return Ok(());
        }
        if let Some(size) = size_mode(cx, mode.function) {
            let finding = finding!("the entry point cannot also have {}", size.kind());
            return Err(finding.vuid(RATE_WITH_SIZE));
        }
        for rate in mode.value.parameters().iter().take(2) {
            ensure!(
                rate.count_ones() <= 1,
                "the rate {rate} is not a power of two"
            );
        }
        Ok(())
    }

    /// Only compute, task and mesh shaders use the `WorkgroupSize` constant.
    #[rule(
        Stages,
        vulkan(),
        vuid_table(|| Vec::from_iter(size_stage_vuid())),
        when(may_misuse_size)
    )]
    fn workgroup_size_stage(cx: &Context, op: OpRef) -> Outcome {
        if let Some(id) = cx.fact::<SizeDependents>().0.used_by(op)
            && let Some(entry) = cx.stage_reaching(op, size_stages_exclude)
        {
            let finding = finding!("{id} needs the WorkgroupSize, which {} lacks", entry.model);
            return Err(finding.vuid(size_stage_vuid()).reached_from(entry));
        }
        Ok(())
    }

    /// A `Block` in `Workgroup` memory needs the capability `WorkgroupMemoryExplicitLayoutKHR`.
    #[rule(Requirements, when(|cx| !cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR)))]
    fn workgroup_blocks_are_allowed(cx: &Context, listed: Listed) -> Outcome {
        let variable = listed.variable;
        if variable.storage_class == StorageClass::Workgroup && holds_block(cx, &variable) {
            return Err(listed.blame(finding!()));
        }
        Ok(())
    }

    /// An entry point's `Workgroup` variables are all blocks or none, and several are `Aliased`.
    #[rule(Interfaces, when(has_typed_workgroup_blocks))]
    fn workgroup_blocks_alias(cx: &Context, entry: EntryPoint) -> Outcome {
        let variables = listed_in(cx, &entry, StorageClass::Workgroup);
        if variables.len() < 2 || !variables.iter().any(|it| holds_block(cx, it)) {
            return Ok(());
        }
        for variable in &variables {
            let id = variable.result;
            ensure!(
                holds_block(cx, variable),
                "{id} is no Block, but other Workgroup variables are"
            );
            ensure!(
                cx.decorations().has(id, DecorationKind::Aliased),
                "{id} shares its memory with other Workgroup blocks, so it must be Aliased"
            );
        }
        Ok(())
    }

    /// An untyped `Workgroup` variable in a shader's interface holds a struct with `Block`.
    #[rule(Interfaces, shader, when(|cx| cx.has(Capability::UntypedPointersKHR)))]
    fn untyped_workgroup_variable_is_block(cx: &Context, listed: Listed) -> Outcome {
        let variable = listed.variable;
        if variable.op.opcode() == Opcode::UntypedVariableKHR
            && variable.storage_class == StorageClass::Workgroup
            && variable.data_type.is_some()
            && !holds_block(cx, &variable)
        {
            return Err(listed.blame(finding!()));
        }
        Ok(())
    }
);

fn has_typed_workgroup_blocks(cx: &Context) -> bool {
    cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR) && !cx.has(Capability::UntypedPointersKHR)
}

fn holds_block(cx: &Context, variable: &Variable) -> bool {
    variable
        .data_type
        .is_some_and(|ty| cx.decorations().has(ty, DecorationKind::Block))
}

fn size_stages_exclude(stage: ExecutionModel) -> bool {
    built_in_row(BuiltIn::WorkgroupSize).stages().exclude(stage)
}

fn size_stage_vuid() -> Option<&'static str> {
    built_in_row(BuiltIn::WorkgroupSize).vuid(Aspect::Stage)
}

fn may_misuse_size(cx: &Context) -> bool {
    let mut stages = cx.entry_points().models().iter().copied();
    stages.any(size_stages_exclude) && cx.fact::<BuiltInSize>().0.is_some()
}

fn size_mode<'c, 'm>(cx: &'c Context<'m>, function: Function) -> Option<&'c Mode<'m>> {
    let mode = |kind| cx.entry_points().mode(function, kind);
    mode(ExecutionModeKind::LocalSize).or_else(|| mode(ExecutionModeKind::LocalSizeId))
}

/// The size that a mode gives, unless it can be specialized.
fn size_in_mode(cx: &Context, mode: &Mode) -> Option<[u64; 3]> {
    let operands: [u32; 3] = mode.value.parameters().try_into().ok()?;
    match mode.kind() {
        ExecutionModeKind::LocalSize => Some(operands.map(u64::from)),
        ExecutionModeKind::LocalSizeId => size_of_constants(cx, operands.into_iter().map(Value)),
        _ => None,
    }
}

fn size_in(cx: &Context, constant: Id) -> Option<[u64; 3]> {
    let composite = cx.def(constant)?.cast::<op::ConstantComposite>()?;
    size_of_constants(cx, composite.constituents())
}

fn size_of_constants(cx: &Context, mut constants: impl Iterator<Item = Value>) -> Option<[u64; 3]> {
    let mut next = || cx.integer(constants.next()?);
    Some([next()?, next()?, next()?])
}

fn is_size(cx: &Context, id: Id) -> bool {
    cx.decorations().literal(id, DecorationKind::BuiltIn) == Some(BuiltIn::WorkgroupSize.get())
}

/// What the `WorkgroupSize` built-in decorates. It overrides the modes of every entry point.
struct BuiltInSize(Option<Id>);

impl Fact for BuiltInSize {
    fn new(cx: &Context) -> Self {
        let mut declared = cx.module.globals().filter_map(|op| op.result());
        Self(
            declared
                .find(|&id| is_size(cx, id) && cx.opcode_of(id) != Some(Opcode::DecorationGroup)),
        )
    }
}

struct SizeDependents(Dependents);

impl Fact for SizeDependents {
    fn new(cx: &Context) -> Self {
        Self(Dependents::new(cx, |id| is_size(cx, id)))
    }
}
