//! Spreading liveness from the roots.

use super::graph::{Graph, Lists, Node};
use crate::{
    Id, OpRef, op,
    spec::{Opcode, Trait},
};
use alloc::{vec, vec::Vec};

pub(super) struct Marks<'g, 'm> {
    pub graph: &'g Graph<'m>,
    is_live: Vec<bool>,
    /// Live ops whose needs are not marked yet.
    open: Vec<Node>,
    /// By function, whether its calls matter even if their results are not used.
    is_effectful: Vec<bool>,
    /// By function, the ops that are live as soon as it is.
    waiting: Lists,
}

impl<'g, 'm> Marks<'g, 'm> {
    /// Marks all that the roots need, which is no debug information.
    pub fn new(graph: &'g Graph<'m>) -> Self {
        let mut marks = Self {
            graph,
            is_live: vec![false; graph.ops.len()],
            open: Vec::new(),
            is_effectful: vec![false; graph.ops.len()],
            waiting: Lists::new(graph.ops.len()),
        };
        for &function in &graph.effectful {
            marks.note_effect(function);
        }
        for &root in &graph.roots {
            marks.keep(root);
        }
        marks.keep_recursive_calls();
        marks
    }

    /// A recursion may never end. The call graph is made only if some call would go otherwise.
    fn keep_recursive_calls(&mut self) {
        let graph = self.graph;
        let would_go = |call: Node| {
            let home = graph.homes[call.index()];
            !self.is_live(call) && home.is_some_and(|home| self.is_live(home.function))
        };
        if !graph.calls.items().any(would_go) {
            return;
        }
        let calls = graph.facts.calls();
        let recursive = calls
            .functions()
            .iter()
            .filter(|&&it| calls.is_recursive(it));
        for function in recursive.filter_map(|&it| graph.definitions[it]) {
            self.note_effect(function);
        }
        self.spread();
    }

    pub fn is_live(&self, node: Node) -> bool {
        self.is_live[node.index()]
    }

    pub fn is_id_live(&self, id: Id) -> bool {
        self.graph.definitions[id].is_some_and(|node| self.is_live(node))
    }

    /// Marks an op and all that it needs.
    pub fn keep(&mut self, node: Node) {
        self.mark(node);
        self.spread();
    }

    fn spread(&mut self) {
        while let Some(node) = self.open.pop() {
            self.mark_needs(node);
        }
    }

    fn mark(&mut self, node: Node) {
        if !core::mem::replace(&mut self.is_live[node.index()], true) {
            self.open.push(node);
        }
    }

    fn mark_needs(&mut self, node: Node) {
        let graph = self.graph;
        let op = graph.ops[node.index()];
        // It keeps only some of what it lists, and those are roots.
        if op.opcode() == Opcode::EntryPoint {
            return;
        }
        // Debug information describes code, and keeps none alive.
        let only_describes = op.is_debug_info() || op.is(Trait::Location);
        op.for_each_use(|id| match graph.definitions[id] {
            Some(used) if only_describes && is_described(graph.ops[used.index()]) => {}
            Some(used) => self.mark(used),
            None => {}
        });
        if let Some(home) = graph.homes[node.index()].filter(|_| !only_describes) {
            self.mark(home.construct);
        }
        if let Some(phi) = op.cast::<op::Phi>() {
            let branches = phi
                .incoming()
                .filter_map(|(_, from)| graph.terminators[from]);
            branches.for_each(|branch| self.mark(branch));
        }
        for follower in graph.followers.of(node) {
            self.mark(follower);
        }
        if op.opcode() == Opcode::Function {
            for waiting in self.waiting.of(node).collect::<Vec<_>>() {
                self.mark(waiting);
            }
        } else if op.is(Trait::Variable) {
            self.mark_stores(node);
        }
    }

    fn mark_stores(&mut self, variable: Node) {
        let graph = self.graph;
        let is_global = graph.homes[variable.index()].is_none();
        for store in graph.stores.of(variable) {
            if let Some(function) = self.mark_with_function(store).filter(|_| is_global) {
                self.note_effect(function);
            }
        }
    }

    /// Has an op be live once its function is, and returns that.
    fn mark_with_function(&mut self, node: Node) -> Option<Node> {
        let function = self.graph.homes[node.index()]?.function;
        if self.is_live(function) {
            self.mark(node);
        } else {
            self.waiting.push(function, node);
        }
        Some(function)
    }

    /// A function's effects are those of its callers too.
    fn note_effect(&mut self, function: Node) {
        let graph = self.graph;
        let mut open = vec![function];
        while let Some(function) = open.pop() {
            if !core::mem::replace(&mut self.is_effectful[function.index()], true) {
                for call in graph.calls.of(function) {
                    open.extend(self.mark_with_function(call));
                }
            }
        }
    }
}

/// Whether debug information that names it can do without it.
pub(super) fn is_described(op: OpRef) -> bool {
    op.opcode() == Opcode::Function || op.is(Trait::Variable)
}
