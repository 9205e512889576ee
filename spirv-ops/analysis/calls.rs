//! The call graph.

use super::graph::{Graph, Node, NodeMap};
use crate::{Function, Module, op};
use alloc::{collections::VecDeque, vec::Vec};
use hashbrown::HashMap;

/// Which functions call which, by `OpFunctionCall`.
#[derive(Clone, Debug)]
pub struct Calls {
    functions: NodeMap<Function>,
    nodes: HashMap<Function, Node>,
    graph: Graph,
    is_recursive: NodeMap<bool>,
}

impl Calls {
    /// Reads the whole module once. A call of something that is no function is left out.
    pub fn new(module: &Module) -> Self {
        let mut functions = NodeMap::new();
        let mut nodes = HashMap::new();
        let mut calls = Vec::new();
        let mut caller = None;
        for op in module.ops() {
            if let Some(function) = op.cast::<op::Function>() {
                let node = functions.push(function.result());
                nodes.insert(function.result(), node);
                caller = Some(node);
            } else if let Some(call) = op.cast::<op::FunctionCall>() {
                calls.extend(caller.map(|caller| (caller, call.function())));
            }
        }
        let mut latest_caller = NodeMap::filled(None, functions.len());
        let mut edges = Vec::new();
        for (caller, callee) in calls {
            let is_new = |&callee: &Node| latest_caller[callee].replace(caller) != Some(caller);
            let callee = nodes.get(&callee).copied().filter(is_new);
            edges.extend(callee.map(|callee| (caller, callee)));
        }
        let graph = Graph::new(functions.len(), &edges);
        let is_recursive = graph.cycles();
        Self {
            functions,
            nodes,
            graph,
            is_recursive,
        }
    }

    /// Every function, in the module's order.
    pub fn functions(&self) -> &[Function] {
        self.functions.values()
    }

    /// The functions that this one calls, each once.
    pub fn callees(&self, function: Function) -> impl Iterator<Item = Function> + Clone {
        let callees = self
            .node(function)
            .map_or(&[][..], |node| self.graph.targets(node));
        callees.iter().map(|&node| self.functions[node])
    }

    /// Whether a chain of calls leads from the function back to itself.
    pub fn is_recursive(&self, function: Function) -> bool {
        self.node(function)
            .is_some_and(|node| self.is_recursive[node])
    }

    /// The roots and all that they call, each after its callees, but for recursive calls.
    pub fn callees_first(&self, roots: &[Function]) -> Vec<Function> {
        let roots: Vec<_> = roots.iter().filter_map(|&root| self.node(root)).collect();
        let order = self.graph.post_order(&roots);
        order.into_iter().map(|node| self.functions[node]).collect()
    }

    fn node(&self, function: Function) -> Option<Node> {
        self.nodes.get(&function).copied()
    }

    /// What the roots reach together, in one walk. Each root comes with a label of the caller's.
    pub(crate) fn reach<L: Copy>(&self, roots: &[(Function, L)]) -> Reach<L> {
        let mut reached = HashMap::new();
        let mut queue = VecDeque::new();
        for &(root, label) in roots {
            if reached
                .try_insert(
                    root,
                    Reached {
                        label,
                        caller: None,
                    },
                )
                .is_ok()
            {
                queue.push_back((root, label));
            }
        }
        while let Some((function, label)) = queue.pop_front() {
            for callee in self.callees(function) {
                let caller = Some(function);
                if reached
                    .try_insert(callee, Reached { label, caller })
                    .is_ok()
                {
                    queue.push_back((callee, label));
                }
            }
        }
        Reach(reached)
    }
}

/// The functions that some roots reach, each with a shortest chain of calls from one of them.
pub(crate) struct Reach<L>(HashMap<Function, Reached<L>>);

struct Reached<L> {
    label: L,
    caller: Option<Function>,
}

impl<L: Copy> Reach<L> {
    /// The label of a root that reaches the function.
    pub fn root(&self, function: Function) -> Option<L> {
        Some(self.0.get(&function)?.label)
    }

    /// The function, its caller and so on, up to that root.
    pub fn callers(&self, function: Function) -> impl Iterator<Item = Function> {
        core::iter::successors(Some(function), |function| self.0.get(function)?.caller)
    }
}
