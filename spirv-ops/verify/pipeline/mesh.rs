//! Mesh and task shaders.
//!
//! Follows SPV_EXT_mesh_shader; Vulkan, "Built-In Variables".

use super::{
    built_in_uses::BuiltInUse,
    built_ins::{Declared, fits, is_array_of, strict_vuids},
    tables::Aspect,
    variables::{Listed, UsedVariables, listed_in},
};
use crate::{
    analysis::{Reach, interface::built_in_shape},
    verify::prelude::*,
};

const NO_VERTICES: &str = "VUID-StandaloneSpirv-MeshEXT-07330";
const NO_PRIMITIVES: &str = "VUID-StandaloneSpirv-MeshEXT-07331";
const PER_PRIMITIVE_OUTPUT: &str = "VUID-PrimitiveId-PrimitiveId-04336";

/// The modes that limit the operands of `OpSetMeshOutputsEXT`, in their order.
const LIMITS: [ExecutionModeKind; 2] = [
    ExecutionModeKind::OutputVertices,
    ExecutionModeKind::OutputPrimitivesEXT,
];

rules!(
    /// A mesh shader may put out at least one vertex and one primitive.
    #[rule(EntryPoints, vulkan(NO_VERTICES, NO_PRIMITIVES), when(has_meshes))]
    fn mesh_output_limits(_: &Context, mode: Mode) -> Outcome {
        let vuid = match (mode.kind(), mode.value.parameters()) {
            (ExecutionModeKind::OutputVertices, [0]) => NO_VERTICES,
            (ExecutionModeKind::OutputPrimitivesEXT, [0]) => NO_PRIMITIVES,
            _ => return Ok(()),
        };
        Err(finding!("{} cannot be 0", mode.kind()).vuid(vuid))
    }

    /// `OpSetMeshOutputsEXT` asks for no more than the entry point's modes allow.
    #[rule(Stages)]
    fn mesh_counts_fit(cx: &Context, set: op::SetMeshOutputsEXT) -> Outcome {
        let Some(function) = cx.function_of(*set) else {
            return Ok(());
        };
        let lowest = cx.fact::<LowestLimits>();
        let counts = [set.vertex_count(), set.primitive_count()];
        for ((count, mode), lowest) in counts.into_iter().zip(LIMITS).zip(&lowest.0) {
            if let (Some(count), Some((limit, entry))) = (cx.integer(count), lowest.root(function))
                && count > limit.into()
            {
                let finding = finding!("it asks for {count}, but {mode} is {limit}");
                return Err(finding.in_entry(&cx.entry_points().all()[entry]));
            }
        }
        Ok(())
    }

    /// A mesh shader that writes outputs calls `OpSetMeshOutputsEXT`.
    #[rule(
        Stages,
        vulkan("VUID-StandaloneSpirv-MeshEXT-07106"),
        pedantic,
        when(has_meshes)
    )]
    fn mesh_counts_are_set(cx: &Context, entry: EntryPoint) -> Outcome {
        let used = cx.fact::<UsedVariables>();
        let is_output = |variable: Variable| variable.storage_class == StorageClass::Output;
        if entry.model == ExecutionModel::MeshEXT && used.variables(cx, &entry).any(is_output) {
            ensure!(cx.fact::<CountSetters>().0[entry.function]);
        }
        Ok(())
    }

    /// An output of a mesh shader is an array, with an element for each vertex or primitive.
    #[rule(Interfaces, when(has_meshes))]
    fn mesh_output_is_array(cx: &Context, listed: Listed) -> Outcome {
        if listed.is(ExecutionModel::MeshEXT, StorageClass::Output)
            && !listed.has(cx, DecorationKind::BuiltIn)
            && listed
                .variable
                .data_type
                .is_some_and(|ty| !cx.ty(ty).is_array())
        {
            return Err(listed.blame(finding!()));
        }
        Ok(())
    }

    /// `PerPrimitiveEXT` is on the outputs of a mesh shader and the inputs of a fragment shader.
    #[rule(Interfaces, vuid_table(|| vec![PER_PRIMITIVE_OUTPUT]), when(has_meshes))]
    fn per_primitive_direction(cx: &Context, entry: EntryPoint) -> Outcome {
        let (class, vuid) = match entry.model {
            ExecutionModel::MeshEXT => (StorageClass::Output, Some(PER_PRIMITIVE_OUTPUT)),
            ExecutionModel::Fragment => (StorageClass::Input, None),
            _ => return Ok(()),
        };
        for variable in entry.interface().filter_map(|id| cx.variable(id)) {
            if variable.storage_class != class
                && cx
                    .decorations()
                    .has(variable.result, DecorationKind::PerPrimitiveEXT)
            {
                return Err(finding!().vuid(vuid).at(variable.op).in_entry(&entry));
            }
        }
        Ok(())
    }

    /// A mesh shader's built-in of a primitive is `PerPrimitiveEXT`, and in an array or a block.
    #[rule(
        Interfaces,
        vulkan(),
        vuid_table(|| strict_vuids(&[Aspect::MeshShape, Aspect::PerPrimitive])),
        when(has_meshes)
    )]
    fn mesh_built_in_is_per_primitive(cx: &Context, usage: BuiltInUse) -> Outcome {
        let Declared {
            built_in,
            row,
            target,
            member,
            ty,
        } = usage.declared;
        if !row.per_primitive || usage.stage() != ExecutionModel::MeshEXT {
            return Ok(());
        }
        if let (Some(ty), Some(shape)) = (ty, built_in_shape(built_in)) {
            let is_well_typed = match member {
                Some(_) => fits(ty, shape) && cx.decorations().has(target, DecorationKind::Block),
                None => is_array_of(ty, shape),
            };
            if !is_well_typed {
                let finding = finding!("{built_in} must be an array of {shape}, or one in a Block");
                return usage.blame(cx, Aspect::MeshShape, finding);
            }
        }
        if !usage.declared.has(cx, DecorationKind::PerPrimitiveEXT) {
            let finding = finding!("{built_in} must also be decorated with PerPrimitiveEXT");
            return usage.blame(cx, Aspect::PerPrimitive, finding);
        }
        Ok(())
    }

    /// A mesh shader's built-in of a primitive has `OutputPrimitivesEXT` elements.
    #[rule(
        Interfaces,
        vulkan(),
        vuid_table(|| strict_vuids(&[Aspect::Length, Aspect::BlockLength])),
        when(has_meshes)
    )]
    fn mesh_built_in_length(cx: &Context, usage: BuiltInUse) -> Outcome {
        let Declared {
            built_in,
            row,
            member,
            ..
        } = usage.declared;
        let array = usage
            .used
            .variable
            .data_type
            .map(|ty| cx.ty(ty))
            .filter(Ty::is_array);
        if (row.per_primitive || row.indices)
            && usage.stage() == ExecutionModel::MeshEXT
            && let Some(length) = array.and_then(|array| array.count())
            && let Some(limit) = limit(
                cx,
                &usage.used.entry,
                ExecutionModeKind::OutputPrimitivesEXT,
            )
            && length != limit
        {
            let aspect = if member.is_some() {
                Aspect::BlockLength
            } else {
                Aspect::Length
            };
            let finding = finding!("{built_in} has {length} elements for {limit} primitives");
            return usage.blame(cx, aspect, finding);
        }
        Ok(())
    }

    /// The payload of `OpEmitMeshTasksEXT` is a variable in `TaskPayloadWorkgroupEXT`.
    #[rule(Interfaces)]
    fn task_payload_is_variable(cx: &Context, emit: op::EmitMeshTasksEXT) -> Outcome {
        if let Some(payload) = emit.payload() {
            let class = cx
                .def(payload)
                .and_then(Variable::of)
                .map(|it| it.storage_class);
            ensure!(class == Some(StorageClass::TaskPayloadWorkgroupEXT));
        }
        Ok(())
    }

    /// An interface has at most one variable in `TaskPayloadWorkgroupEXT`.
    #[rule(Interfaces, when(has_meshes))]
    fn one_task_payload(cx: &Context, entry: EntryPoint) -> Outcome {
        ensure!(listed_in(cx, &entry, StorageClass::TaskPayloadWorkgroupEXT).len() <= 1);
        Ok(())
    }
);

fn has_meshes(cx: &Context) -> bool {
    cx.has(Capability::MeshShadingEXT)
}

fn limit(cx: &Context, entry: &EntryPoint, kind: ExecutionModeKind) -> Option<u32> {
    let mode = cx.entry_points().mode(entry.function, kind)?;
    mode.value.parameters().first().copied()
}

/// For each of [`LIMITS`] and each function, the lowest value among the mesh shaders that reach it,
/// and the index of that entry point.
struct LowestLimits([Reach<(u32, usize)>; 2]);

impl Fact for LowestLimits {
    fn new(cx: &Context) -> Self {
        Self(LIMITS.map(|kind| {
            let entries = cx.entry_points().all().iter().enumerate();
            let meshes = entries.filter(|(_, entry)| entry.model == ExecutionModel::MeshEXT);
            let limits = meshes.filter_map(|(index, entry)| Some((limit(cx, entry, kind)?, index)));
            let mut limits: Vec<_> = limits.collect();
            limits.sort_unstable();
            let with_function = |it: (u32, usize)| (cx.entry_points().all()[it.1].function, it);
            cx.calls().reach(limits.into_iter().map(with_function))
        }))
    }
}

/// Whether a function's call tree has an `OpSetMeshOutputsEXT`.
struct CountSetters(IdTable<bool>);

impl Fact for CountSetters {
    fn new(cx: &Context) -> Self {
        let calls = cx.calls();
        let mut setters = IdTable::new(cx.module);
        for function in cx.module.functions() {
            let sets = function
                .ops()
                .any(|op| op.opcode() == Opcode::SetMeshOutputsEXT);
            setters[function.id()] = sets;
        }
        for function in calls.callees_first(calls.functions()) {
            if calls.callees(function).any(|callee| setters[callee]) {
                setters[function] = true;
            }
        }
        Self(setters)
    }
}
