//! Which global variables the call tree of each entry point uses, and how.

use super::{access::Access, flow::FunctionAccesses};
use crate::{
    Function, Value,
    analysis::{EntryPoint, Graph, Node, NodeMap},
};
use alloc::{rc::Rc, vec, vec::Vec};
use hashbrown::HashMap;

/// A variable, and something that is done with it.
type Use = (Value, Access);

pub(super) enum Uses {
    /// Most shaders have one entry point, and need no graph.
    OneRoot(FunctionAccesses),
    /// For each entry point, its uses in order.
    ByRoot(Vec<Option<Rc<[Use]>>>),
}

impl Uses {
    pub fn new(mut functions: FunctionAccesses, roots: &[EntryPoint]) -> Self {
        if let [root] = roots {
            keep_reached(&mut functions, root.function);
            return Self::OneRoot(functions);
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
        let roots: Vec<_> = roots.iter().map(|root| node_of(root.function)).collect();
        let closures = Graph::new(uses.len(), &edges).closures(&uses, &roots);
        Self::ByRoot(roots.iter().map(|&root| closures[root].clone()).collect())
    }

    /// What the entry point at this position uses.
    pub fn of(&self, root: usize) -> UsedVariables {
        let mut uses: Vec<Use> = match self {
            Self::OneRoot(functions) => {
                let accesses = functions.accesses.iter();
                accesses.map(|it| (it.variable, it.access)).collect()
            }
            Self::ByRoot(all) => all[root].as_deref().unwrap_or_default().to_vec(),
        };
        uses.sort_unstable_by_key(|&(variable, _)| variable);
        uses.dedup_by(|(variable, access), (kept, all)| {
            if variable == kept {
                *all |= *access;
            }
            variable == kept
        });
        UsedVariables(uses)
    }
}

/// Drops the accesses of the functions that the root does not reach.
fn keep_reached(functions: &mut FunctionAccesses, root: Function) {
    let FunctionAccesses { accesses, calls } = functions;
    if calls.is_empty() {
        return accesses.retain(|it| it.function == root);
    }
    calls.sort_unstable();
    let mut is_made = vec![false; calls.len()];
    let mut reached = Vec::with_capacity(calls.len() + 1);
    reached.push(root);
    let mut next = 0;
    while let Some(&function) = reached.get(next) {
        let first = calls.partition_point(|&(caller, _)| caller < function);
        for (&(caller, callee), is_made) in calls[first..].iter().zip(&mut is_made[first..]) {
            if caller != function || core::mem::replace(is_made, true) {
                break;
            }
            reached.push(callee);
        }
        next += 1;
    }
    reached.sort_unstable();
    accesses.retain(|it| reached.binary_search(&it.function).is_ok());
}

/// The variables that one entry point uses: each once, by id.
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
