//! The limits on workgroups, and on the memory of task, mesh and ray tracing stages.

use super::{
    Demand, Enable,
    finder::Finder,
    interface::{bytes, parts},
};
use crate::{
    OpRef, op,
    reflect::{EntryPoint, InterfaceVariable, PayloadKind, is_primitive_indices},
    spec::{ExecutionModel, Scope},
};

const LOCATION_BYTES: u64 = 16;

/// The limits on the size along each axis, and on the invocations in all.
macro_rules! sizes {
    ($($owner:literal)?, $stage:literal) => {
        [
            concat!($($owner, "::",)? "max", $stage, "WorkGroupSize[0]"),
            concat!($($owner, "::",)? "max", $stage, "WorkGroupSize[1]"),
            concat!($($owner, "::",)? "max", $stage, "WorkGroupSize[2]"),
            concat!($($owner, "::",)? "max", $stage, "WorkGroupInvocations"),
        ]
    };
}

fn size_limits(model: ExecutionModel) -> Option<[&'static str; 4]> {
    Some(match model {
        ExecutionModel::GLCompute => sizes!(, "Compute"),
        ExecutionModel::TaskEXT => sizes!("VkPhysicalDeviceMeshShaderPropertiesEXT", "Task"),
        ExecutionModel::MeshEXT => sizes!("VkPhysicalDeviceMeshShaderPropertiesEXT", "Mesh"),
        ExecutionModel::TaskNV => sizes!("VkPhysicalDeviceMeshShaderPropertiesNV", "Task"),
        ExecutionModel::MeshNV => sizes!("VkPhysicalDeviceMeshShaderPropertiesNV", "Mesh"),
        _ => return None,
    })
}

impl Finder<'_, '_> {
    pub(super) fn add_workgroup(&mut self, entry: &EntryPoint) {
        let op = self.op_of(entry);
        if let Some((limits, workgroup)) =
            size_limits(entry.model).zip(entry.workgroup_size.as_ref())
        {
            let [x, y, z] = workgroup.size.map(u64::from);
            for (limit, size) in limits.into_iter().zip([x, y, z, (x * y).saturating_mul(z)]) {
                // Every device has a workgroup of one.
                self.add_limit(limit, if size > 1 { size } else { 0 }, "its workgroup", op);
            }
        }
        let largest = |kind| {
            let own = entry.payloads.iter().filter(|it| it.kind == kind);
            own.filter_map(|it| it.size).max().unwrap_or(0)
        };
        let payload = largest(PayloadKind::TaskPayload);
        let shared = entry.workgroup_memory.unwrap_or(0);
        let both = shared.saturating_add(payload);
        let output = mesh_output_bytes(entry);
        let memory: &[_] = match entry.model {
            ExecutionModel::GLCompute => &[("maxComputeSharedMemorySize", shared)],
            ExecutionModel::TaskEXT => &[
                ("maxTaskPayloadSize", payload),
                ("maxTaskSharedMemorySize", shared),
                ("maxTaskPayloadAndSharedMemorySize", both),
            ],
            ExecutionModel::MeshEXT => &[
                ("maxMeshSharedMemorySize", shared),
                ("maxMeshPayloadAndSharedMemorySize", both),
                ("maxMeshOutputMemorySize", output),
                (
                    "maxMeshPayloadAndOutputMemorySize",
                    output.saturating_add(payload),
                ),
            ],
            _ => &[("maxRayHitAttributeSize", largest(PayloadKind::HitAttribute))],
        };
        for &(limit, size) in memory {
            self.add_limit(limit, size, "its memory", op);
        }
    }

    /// A device keeps part of workgroup memory for the matrices that a whole workgroup holds.
    pub(super) fn add_reserved_memory(&mut self) {
        let entries = self.reflection.entry_points.iter();
        let computing = entries.filter(|it| it.model == ExecutionModel::GLCompute);
        let shared = computing.filter_map(|it| it.workgroup_memory).max();
        let mut matrices = self.facts.module.globals().filter_map(OpRef::cast);
        let is_of_workgroup = |it: &op::TypeCooperativeMatrixKHR| {
            self.constants.integer(it.scope()) == Ok(Scope::Workgroup.get())
        };
        if let Some(bytes) = shared.filter(|&it| it != 0)
            && let Some(matrix) = matrices.find(is_of_workgroup)
        {
            let reserved = "cooperativeMatrixWorkgroupScopeReservedSharedMemory";
            let demand = Demand::Exceeds(reserved, bytes.try_into().unwrap_or(i64::MAX));
            self.add(
                &[Enable::Property("maxComputeSharedMemorySize", demand)],
                "workgroup memory beside a workgroup's matrix",
                "maxComputeSharedMemorySize-10168",
                Some(*matrix),
            );
        }
    }
}

/// By the formula of Vulkan's "Mesh Shader Output", for one view, and before a device rounds up the
/// numbers of vertices and primitives.
fn mesh_output_bytes(entry: &EntryPoint) -> u64 {
    let of_variable = |variable: &InterfaceVariable| {
        let array = variable.per_vertex.or(variable.per_primitive);
        let built_ins = parts(core::slice::from_ref(variable)).filter(|it| {
            it.access.write && it.built_in.is_some_and(|it| !is_primitive_indices(it))
        });
        let locations = built_ins.map(|it| bytes(it).div_ceil(LOCATION_BYTES));
        let locations = locations.fold(variable.location_count.into(), u64::saturating_add);
        let length = array.and_then(|it| it.length).unwrap_or(1);
        locations
            .saturating_mul(length)
            .saturating_mul(LOCATION_BYTES)
    };
    entry
        .outputs
        .iter()
        .map(of_variable)
        .fold(0, u64::saturating_add)
}
