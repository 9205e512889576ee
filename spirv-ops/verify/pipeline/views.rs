//! What may not differ between the views of a mesh shader.
//!
//! Follows Vulkan, "Standalone SPIR-V Validation" and "Built-In Variables".

use super::tables::built_in_row;
use crate::verify::prelude::*;

const COUNTS: &str = "VUID-StandaloneSpirv-MeshEXT-07108";
const PRIMITIVE: &str = "VUID-StandaloneSpirv-MeshEXT-07109";
const INDICES: &str = "VUID-StandaloneSpirv-MeshEXT-07110";
const ELEMENT: &str = "VUID-StandaloneSpirv-MeshEXT-07111";

rules!(
    /// A mesh shader's counts, primitives and indexes into its own memory ignore `ViewIndex`.
    #[rule(
        Stages,
        vulkan(COUNTS, PRIMITIVE, INDICES, ELEMENT),
        pedantic,
        when(|cx| cx.has(Capability::MeshShadingEXT) && cx.has(Capability::MultiView)),
        among(ops![SetMeshOutputsEXT, AccessChain, InBoundsAccessChain, Store])
    )]
    fn mesh_is_same_in_each_view(cx: &Context, op: OpRef) -> Outcome {
        let depends = cx.fact::<DependsOnView>();
        let vuid = match_op!(op {
            _set: op::SetMeshOutputsEXT => Some(COUNTS),
            store: op::Store => is_in_indices(cx, store.pointer()).then_some(INDICES),
            _ => vuid_of_chain(cx, op),
        });
        // A pointer that depends on the view was reported where it was made.
        let mut values = ids(op).filter(|&id| !cx.type_of(id).is_pointer());
        if let Some(vuid) = vuid
            && let Some(id) = values.find(|&id| depends.0[id])
            && let Some(entry) = cx.stage_reaching(op, |stage| stage == ExecutionModel::MeshEXT)
        {
            return Err(finding!("{id} depends on ViewIndex")
                .vuid(vuid)
                .reached_from(entry));
        }
        Ok(())
    }
);

fn ids(op: OpRef) -> impl Iterator<Item = Id> {
    op.operands().filter_map(|operand| operand.id())
}

/// The VUID that an access chain breaks if an index depends on the view.
fn vuid_of_chain(cx: &Context, chain: OpRef) -> Option<&'static str> {
    let result = chain.result()?;
    match cx.type_of(result).storage_class()? {
        StorageClass::Workgroup | StorageClass::Private => Some(ELEMENT),
        _ => is_in_indices(cx, Value(result.0)).then_some(PRIMITIVE),
    }
}

fn built_in_of(cx: &Context, id: impl Into<Id>) -> Option<BuiltIn> {
    cx.decorations()
        .find(id, DecorationKind::BuiltIn)?
        .parameter()
}

/// Whether it points into the vertex indices of the primitives.
fn is_in_indices(cx: &Context, pointer: Value) -> bool {
    built_in_of(cx, cx.pointer(pointer).root()).is_some_and(|it| built_in_row(it).indices)
}

/// Whether `ViewIndex` reaches a value through operands. Stores, calls and loops are not followed.
struct DependsOnView(IdTable<bool>);

impl Fact for DependsOnView {
    fn new(cx: &Context) -> Self {
        let mut depends = IdTable::new(cx.module);
        for op in cx.module.ops() {
            if let Some(result) = op.result() {
                depends[result] = built_in_of(cx, result) == Some(BuiltIn::ViewIndex)
                    || ids(op).any(|id| depends[id]);
            }
        }
        Self(depends)
    }
}
