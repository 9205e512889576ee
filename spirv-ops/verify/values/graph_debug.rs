//! The debug information of graphs.
//!
//! Follows NonSemantic.Graph.DebugInfo.

use super::graphs::body;
use crate::verify::prelude::*;
use hashbrown::HashMap;

/// The graph that defines each id.
struct Owners(HashMap<Id, Id>);

impl Fact for Owners {
    fn new(cx: &Context) -> Self {
        let mut owners = HashMap::new();
        for graph in cx.module.ops_of::<op::GraphARM>() {
            let ids = body(*graph).filter_map(|op| op.result());
            owners.extend(ids.map(|id| (id, graph.result().id())));
        }
        Self(owners)
    }
}

rules!(
    /// A graph's DebugOperation lists at least one op, and only ops of that graph.
    #[rule(DebugInfo)]
    fn debug_operation_is_in_graph(
        cx: &Context,
        operation: op::graph_debug::DebugOperation,
    ) -> Outcome {
        let described = cx.def(operation.debug_graph());
        let described = described.and_then(OpRef::cast::<op::graph_debug::DebugGraph>);
        let Some(graph) = described.map(|it| it.graph()) else {
            return Ok(());
        };
        ensure!(
            !operation.instructions().is_empty(),
            "the operation lists no op"
        );
        let owners = cx.fact::<Owners>();
        for id in operation.instructions() {
            ensure!(
                owners.0.get(&id) == Some(&graph),
                "{id} is no op of the graph {graph}"
            );
        }
        Ok(())
    }

    /// DebugTensor describes a tensor, or by an index one of a composite of tensors.
    #[rule(DebugInfo)]
    fn debug_tensor_is_tensor(cx: &Context, debug: op::graph_debug::DebugTensor) -> Outcome {
        let id = debug.tensor();
        let ty = cx.module.type_of(Value(id.0)).map(|ty| cx.ty(ty));
        let Some(ty) = ty else {
            return Err(finding!("{id} is no value"));
        };
        let is_tensor = |ty: Type| cx.ty(ty).opcode() == Opcode::TypeTensorARM;
        if debug.index().is_none() {
            ensure!(
                is_tensor(ty.id()),
                "without an index, {id} must be a tensor, but has {ty}"
            );
            return Ok(());
        }
        let mut parts = ty.member_ids().chain(ty.inner_id());
        ensure!(
            ty.is(Class::COMPOSITE) && parts.all(is_tensor),
            "with an index, {id} must be a composite of tensors, but has {ty}"
        );
        Ok(())
    }
);
