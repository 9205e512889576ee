//! Which global variables each entry point reaches.

use super::{
    entry_points::EntryPoint,
    graph::{Graph, Node, NodeMap},
    variable::Variable,
};
use crate::{
    Function, Id, Module, Value,
    ir::IdTable,
    op,
    spec::{Opcode, Section, StorageClass, Version},
};
use alloc::{rc::Rc, vec::Vec};
use hashbrown::HashMap;

/// From this version on, an entry point lists every global variable that it uses, and not only
/// inputs and outputs.
pub(crate) const FULL_INTERFACES: Version = Version::new(1, 4);

/// A snapshot of the global variables that the call tree of each entry point uses.
pub(crate) struct GlobalUses<'m> {
    module: &'m Module,
    reached: HashMap<Function, Rc<[Value]>>,
}

impl<'m> GlobalUses<'m> {
    /// Follows the variables that `is_wanted` picks. The time is linear in the module and the
    /// answer where entry points share a library, so pick no more than is needed.
    pub fn new(module: &'m Module, is_wanted: &dyn Fn(&Variable) -> bool) -> Self {
        let entries = module.globals().filter_map(EntryPoint::of);
        let entries: Vec<_> = entries.map(|entry| entry.function).collect();
        let mut reached = HashMap::new();
        if !entries.is_empty() {
            let uses = UseGraph::new(module, is_wanted);
            let node_of = |&function: &Function| uses.nodes[function];
            let roots: Vec<_> = entries.iter().filter_map(node_of).collect();
            let closures = uses.graph.closures(&uses.variables, &roots);
            for function in entries {
                let variables = node_of(&function).and_then(|node| closures[node].clone());
                reached.extend(variables.map(|variables| (function, variables)));
            }
        }
        Self { module, reached }
    }

    /// Follows only the variables that entry points of this version list.
    pub fn for_version(module: &'m Module, version: Version) -> Self {
        Self::new(module, &|variable| {
            is_listed(variable.storage_class, version)
        })
    }

    /// The variables that the call tree of an entry point's function uses, by id.
    pub fn of(&self, function: Function) -> &[Value] {
        self.reached
            .get(&function)
            .map_or(&[], |variables| variables)
    }

    /// Those of [`Self::of`] that an entry point of a module of this version must list.
    pub fn interface(&self, function: Function, version: Version) -> Vec<Value> {
        let is_listed = |variable: &Value| belongs_in_interface(self.module, variable.0, version);
        self.of(function)
            .iter()
            .copied()
            .filter(is_listed)
            .collect()
    }
}

/// Whether the id is a variable that entry points of this version can list.
pub(crate) fn belongs_in_interface(module: &Module, id: u32, version: Version) -> bool {
    let variable = module.def(id).and_then(Variable::of);
    variable.is_some_and(|variable| is_listed(variable.storage_class, version))
}

fn is_listed(storage_class: StorageClass, version: Version) -> bool {
    match storage_class {
        StorageClass::Input | StorageClass::Output => true,
        StorageClass::Function => false,
        _ => version >= FULL_INTERFACES,
    }
}

/// From a function or a global op to the functions that it calls and the globals that lead to a
/// wanted variable.
struct UseGraph {
    nodes: IdTable<Option<Node>>,
    /// For each node, the wanted variable that it is.
    variables: NodeMap<Option<Value>>,
    graph: Graph,
}

impl UseGraph {
    fn new(module: &Module, is_wanted: &dyn Fn(&Variable) -> bool) -> Self {
        let mut nodes: IdTable<Option<Node>> = IdTable::new(module);
        let mut variables = NodeMap::new();
        let mut edges = Vec::new();
        for op in module
            .globals()
            .filter(|op| op.section() == Some(Section::Global))
        {
            let Some(result) = op.result() else { continue };
            let node = Node::new(variables.len());
            let before = edges.len();
            if variables.len() != 0 {
                op.for_each_id(|at, _| {
                    let used = nodes[Id::new(op.words()[at])];
                    edges.extend(used.map(|used| (node, used)));
                });
            }
            let variable = Variable::of(op).filter(is_wanted).map(|it| it.result);
            if variable.is_some() || edges.len() > before {
                nodes[result] = Some(variables.push(variable));
            }
        }
        let globals = variables.len();
        if globals != 0 {
            let mut latest_user = NodeMap::filled(None, globals);
            let mut calls = Vec::new();
            let mut function = None;
            for op in module.ops() {
                if let Some(head) = op.cast::<op::Function>() {
                    function = Some(variables.push(None));
                    nodes[head.result()] = function;
                } else if op.opcode() == Opcode::FunctionEnd {
                    function = None;
                }
                let Some(user) = function else { continue };
                calls.extend(
                    op.cast::<op::FunctionCall>()
                        .map(|call| (user, call.function())),
                );
                op.for_each_id(|at, _| {
                    if let Some(used) = nodes[Id::new(op.words()[at])]
                        && used.index() < globals
                        && latest_user[used].replace(user) != Some(user)
                    {
                        edges.push((user, used));
                    }
                });
            }
            let edge = |(caller, callee): (Node, Function)| Some((caller, nodes[callee]?));
            edges.extend(calls.into_iter().filter_map(edge));
        }
        let graph = Graph::new(variables.len(), &edges);
        Self {
            nodes,
            variables,
            graph,
        }
    }
}
