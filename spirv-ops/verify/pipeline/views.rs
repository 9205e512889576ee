//! What may not differ between the views of a mesh shader.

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
    fn mesh_is_same_in_each_view(cx: &Context, op: OpRef) -> Verdict {
        let flows = cx.fact::<Flows>();
        let flow_of = |value: Value| flows.0[value];
        let vuid = match_op!(op {
            _set: op::SetMeshOutputsEXT => Some(COUNTS),
            store: op::Store => flow_of(store.pointer()).is_in_indices.then_some(INDICES),
            _ => vuid_of_chain(cx, op, &flows),
        });
        // A pointer that depends on the view was reported where it was made.
        let mut values = ids(op).filter(|&id| !cx.type_of(id).is_pointer());
        if let Some(vuid) = vuid
            && let Some(id) = values.find(|&id| flows.0[id].depends_on_view)
            && let Some(entry) = cx.stage_reaching(op, |stage| stage == ExecutionModel::MeshEXT)
        {
            return Err(fault!("{id} depends on ViewIndex")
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
fn vuid_of_chain(cx: &Context, chain: OpRef, flows: &Flows) -> Option<&'static str> {
    let result = chain.result()?;
    match cx.type_of(result).storage_class()? {
        StorageClass::Workgroup | StorageClass::Private => Some(ELEMENT),
        _ => flows.0[result].is_in_indices.then_some(PRIMITIVE),
    }
}

#[derive(Clone, Copy, Default)]
struct Flow {
    depends_on_view: bool,
    /// Whether it points into the vertex indices of the primitives.
    is_in_indices: bool,
}

/// What reaches each value through its operands. Stores, calls and loops are not followed.
struct Flows(IdTable<Flow>);

impl Fact for Flows {
    fn new(cx: &Context) -> Self {
        let mut flows = IdTable::<Flow>::new(cx.module);
        for op in cx.module.ops() {
            let Some(result) = op.result() else { continue };
            let built_in = cx.decorations.literal(result, DecorationKind::BuiltIn);
            let built_in = built_in.map(BuiltIn::new);
            let mut flow = Flow {
                depends_on_view: built_in == Some(BuiltIn::ViewIndex),
                is_in_indices: built_in.is_some_and(|it| built_in_row(it).indices),
            };
            let is_pointer = cx.type_of(result).is_pointer();
            for operand in ids(op).map(|id| flows[id]) {
                flow.depends_on_view |= operand.depends_on_view;
                flow.is_in_indices |= operand.is_in_indices && is_pointer;
            }
            flows[result] = flow;
        }
        Self(flows)
    }
}
