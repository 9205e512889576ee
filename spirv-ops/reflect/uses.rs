//! Which global variables the call tree of each entry point uses, and how.

use super::{access::Access, flow::FunctionAccesses};
use crate::{
    Function, Value,
    analysis::{Graph, Node, NodeMap},
};
use alloc::{rc::Rc, vec::Vec};
use hashbrown::HashMap;

/// A variable, and something that is done with it.
type Use = (Value, Access);

/// For each root, its uses in order. A variable may have several.
pub(super) struct Uses(Vec<Option<Rc<[Use]>>>);

impl Uses {
    pub fn new(functions: &FunctionAccesses, roots: &[Function]) -> Self {
        if let (&[root], []) = (roots, functions.calls.as_slice()) {
            // Most shaders are one function, and need no graph.
            let own = functions.accesses.iter().filter(|it| it.function == root);
            let mut uses: Vec<_> = own.map(|it| (it.variable, it.access)).collect();
            uses.sort_unstable_by_key(|&(variable, _)| variable);
            return Self([Some(uses.into())].into());
        }
        let mut uses = NodeMap::new();
        for it in &functions.accesses {
            uses.push(Some((it.variable, it.access)));
        }
        let mut nodes = HashMap::new();
        let mut node_of = |function| *nodes.entry(function).or_insert_with(|| uses.push(None));
        let mut edges = Vec::with_capacity(functions.accesses.len() + functions.calls.len());
        for (index, access) in functions.accesses.iter().enumerate() {
            edges.push((node_of(access.function), Node::new(index)));
        }
        for &(caller, callee) in &functions.calls {
            edges.push((node_of(caller), node_of(callee)));
        }
        let roots: Vec<_> = roots.iter().map(|&root| node_of(root)).collect();
        let closures = Graph::new(uses.len(), &edges).closures(&uses, &roots);
        Self(roots.iter().map(|&root| closures[root].clone()).collect())
    }

    /// What the root at this position uses: each variable once, by id.
    pub fn of(&self, root: usize) -> UsedVariables {
        let uses = self.0[root].as_deref().unwrap_or_default();
        let merge = |same: &[Use]| {
            let access = same.iter().fold(Access::NONE, |all, &(_, one)| all | one);
            (same[0].0, access)
        };
        UsedVariables(uses.chunk_by(|a, b| a.0 == b.0).map(merge).collect())
    }
}

/// The variables that one entry point uses.
pub(super) struct UsedVariables(Vec<Use>);

impl UsedVariables {
    pub fn all(&self) -> &[Use] {
        &self.0
    }

    pub fn access(&self, variable: Value) -> Option<Access> {
        let index = self.0.binary_search_by_key(&variable, |&(it, _)| it).ok()?;
        Some(self.0[index].1)
    }
}
