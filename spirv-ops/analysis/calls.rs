//! The call graph, with the global variables that each function names.

use super::{
    Variable,
    graph::{Graph, Node, NodeMap},
};
use crate::{
    Function, Id, Module, OpRef,
    ir::IdTable,
    op,
    spec::{Opcode, Role, Section},
};
use alloc::{rc::Rc, vec::Vec};
use hashbrown::HashMap;

/// Which functions may run which: by a call, or through any other operand that names a function,
/// such as a callback.
///
/// Global variables are in the graph too, and so are the globals that lead to a variable or a
/// function. So a function reaches what the initializers of its variables name.
#[derive(Clone, Debug)]
pub struct Calls {
    /// The globals, and then the functions.
    ids: NodeMap<Id>,
    functions: Vec<Function>,
    nodes: IdTable<Option<Node>>,
    graph: Graph,
    is_recursive: NodeMap<bool>,
}

/// The nodes and edges so far.
struct Scan {
    ids: NodeMap<Id>,
    nodes: IdTable<Option<Node>>,
    /// For each global, the last node that named it.
    latest_user: NodeMap<Option<Node>>,
    edges: Vec<(Node, Node)>,
    /// A function may be named before it is defined.
    calls: Vec<(Node, Function)>,
}

impl Scan {
    fn add_node(&mut self, id: Id) -> Node {
        let node = self.ids.push(id);
        self.nodes[id] = Some(node);
        node
    }

    /// Adds the edges of one op, and says whether it has any.
    #[inline]
    fn add_edges(&mut self, user: Node, op: OpRef) -> bool {
        let before = self.edges.len() + self.calls.len();
        op.for_each_id(|at, role| {
            let id = op.words()[at];
            if role == Role::Function {
                self.calls.push((user, Function(id)));
            } else if let Some(used) = self.nodes[Id(id)]
                && used.index() < self.latest_user.len()
                && self.latest_user[used].replace(user) != Some(user)
            {
                self.edges.push((user, used));
            }
        });
        self.edges.len() + self.calls.len() > before
    }

    fn add_global(&mut self, op: OpRef) {
        if let Some(result) = op.result()
            && (self.add_edges(Node::new(self.ids.len()), op) || Variable::of(op).is_some())
        {
            self.add_node(result);
            self.latest_user.push(None);
        }
    }
}

impl Calls {
    /// Reads the whole module once. A call of something that is no function is left out.
    pub fn new(module: &Module) -> Self {
        let mut scan = Scan {
            ids: NodeMap::new(),
            nodes: IdTable::new(module),
            latest_user: NodeMap::new(),
            edges: Vec::new(),
            calls: Vec::new(),
        };
        let mut functions = Vec::new();
        let mut caller = None;
        for op in module.ops() {
            if let Some(function) = op.cast::<op::Function>() {
                functions.push(function.result());
                caller = Some(scan.add_node(function.result().id()));
            } else if op.opcode() == Opcode::FunctionEnd {
                caller = None;
            } else if let Some(caller) = caller {
                scan.add_edges(caller, op);
            } else if functions.is_empty() && op.section() == Some(Section::Global) {
                scan.add_global(op);
            }
        }
        let mut latest_caller = NodeMap::filled(None, scan.ids.len());
        for (caller, callee) in scan.calls {
            if let Some(callee) = scan.nodes[callee]
                && callee.index() >= scan.latest_user.len()
                && latest_caller[callee].replace(caller) != Some(caller)
            {
                scan.edges.push((caller, callee));
            }
        }
        let graph = Graph::new(scan.ids.len(), &scan.edges);
        Self {
            ids: scan.ids,
            functions,
            nodes: scan.nodes,
            is_recursive: graph.cycles(),
            graph,
        }
    }

    /// Every function, in the module's order.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// The functions that this one's own ops name, each once.
    pub fn callees(&self, function: Function) -> impl Iterator<Item = Function> + Clone {
        let targets = self.nodes[function].map_or(&[][..], |node| self.graph.targets(node));
        targets.iter().filter_map(|&node| self.function(node))
    }

    /// Whether a chain of calls leads from the function back to itself.
    pub fn is_recursive(&self, function: Function) -> bool {
        self.nodes[function].is_some_and(|node| self.is_recursive[node])
    }

    /// The roots and all that they call, each after its callees, but for recursive calls.
    pub fn callees_first(&self, roots: &[Function]) -> Vec<Function> {
        let order = self.graph.post_order(&self.nodes_of(roots)).into_iter();
        order.filter_map(|node| self.function(node)).collect()
    }

    fn nodes_of(&self, functions: &[Function]) -> Vec<Node> {
        functions.iter().filter_map(|&it| self.nodes[it]).collect()
    }

    fn function(&self, node: Node) -> Option<Function> {
        let globals = self.ids.len() - self.functions.len();
        Some(self.functions[node.index().checked_sub(globals)?])
    }

    /// For each root, what `add_items` gives for the functions and the globals that it reaches:
    /// sorted, and without repeats. Roots are left out once the items come to more than `max_items`.
    pub(super) fn gather_up_to<T: Copy + Ord>(
        &self,
        max_items: usize,
        roots: &[Function],
        add_items: impl Fn(Id, &mut Vec<T>),
    ) -> HashMap<Function, Rc<[T]>> {
        let add_items = |node, found: &mut Vec<T>| add_items(self.ids[node], found);
        let closures = self
            .graph
            .closures(add_items, &self.nodes_of(roots), max_items);
        let of_root = |&root: &Function| Some((root, closures[self.nodes[root]?].clone()?));
        roots.iter().filter_map(of_root).collect()
    }

    /// The functions and the globals that any of the roots reaches.
    #[cfg(feature = "verify")]
    pub(crate) fn reachable(&self, roots: &[Function]) -> impl Iterator<Item = Id> {
        let nodes = self.graph.post_order(&self.nodes_of(roots));
        nodes.into_iter().map(|node| self.ids[node])
    }

    /// What the roots reach together, in one walk. Each root comes with a label of the caller's,
    /// and what several roots reach belongs to the first.
    pub fn reach<L: Copy>(&self, roots: impl IntoIterator<Item = (Function, L)>) -> Reach<L> {
        let mut reached = HashMap::new();
        let mut is_seen = NodeMap::filled(false, self.ids.len());
        let mut queue = alloc::collections::VecDeque::new();
        for (root, label) in roots {
            queue.extend(self.nodes[root].map(|node| (node, None)));
            while let Some((node, caller)) = queue.pop_front() {
                if core::mem::replace(&mut is_seen[node], true) {
                    continue;
                }
                let function = self.function(node);
                reached.extend(function.map(|function| (function, (label, caller))));
                let targets = self.graph.targets(node).iter();
                queue.extend(targets.map(|&target| (target, function.or(caller))));
            }
        }
        Reach(reached)
    }
}

/// The functions that some roots reach, each with a shortest chain of calls from one of them.
#[derive(Clone, Debug)]
pub struct Reach<L>(HashMap<Function, (L, Option<Function>)>);

impl<L: Copy> Reach<L> {
    /// The label of the first root that reaches the function.
    pub fn root(&self, function: Function) -> Option<L> {
        Some(self.0.get(&function)?.0)
    }

    /// The function, its caller and so on, up to that root.
    pub fn callers(&self, function: Function) -> impl Iterator<Item = Function> {
        core::iter::successors(Some(function), |function| self.0.get(function)?.1)
    }
}
