//! Which global variables a function and its callees use.

use super::graph::Graph;
use crate::{
    Function, Module, Value,
    spec::{Opcode, Section, StorageClass, Trait, Version},
};
use alloc::{vec, vec::Vec};
use hashbrown::{HashMap, HashSet};

/// From this version on, an entry point lists every global variable that it uses, and not only inputs and outputs.
pub(crate) const FULL_INTERFACES: Version = Version::new(1, 4);

/// A function that reaches at most this many variables keeps their list, so that entry points which share a call tree
/// do not each walk it.
const SUMMARY: usize = 64;

/// A snapshot of the uses of global variables.
pub(crate) struct GlobalUses<'m> {
    module: &'m Module,
    /// Over ids: from a function or a global op to the functions that it calls and the globals that lead to a variable.
    graph: Graph,
    summaries: HashMap<u32, Vec<u32>>,
}

impl<'m> GlobalUses<'m> {
    /// Follows only the variables that entry points of this version list.
    pub fn for_version(module: &'m Module, version: Version) -> Self {
        let ids = module.id_capacity();
        // For an id that leads to a variable, its latest user, or itself.
        let mut last_user = vec![0; ids];
        let (mut edges, mut function) = (Vec::new(), None);
        let mut has_variables = false;
        for op in module.ops() {
            match op.opcode() {
                Opcode::Function => function = Some(op.words()[2]),
                Opcode::FunctionEnd => function = None,
                Opcode::FunctionCall if has_variables => {
                    edges.extend(
                        function
                            .map(|from| (from, op.words()[3]))
                            .filter(|&(_, to)| (to as usize) < ids),
                    );
                }
                _ => {}
            }
            let is_global = function.is_none();
            let Some(user) = function.or_else(|| op.result().map(|id| id.0)) else {
                continue;
            };
            let before = edges.len();
            if has_variables && (!is_global || op.section() == Some(Section::Global)) {
                op.for_each_id(|at, _| {
                    let id = op.words()[at];
                    if let Some(last) = last_user
                        .get_mut(id as usize)
                        .filter(|last| **last != 0 && **last != user)
                    {
                        *last = user;
                        edges.push((user, id));
                    }
                });
            }
            if is_global && (belongs_in_interface(module, user, version) || edges.len() > before) {
                (last_user[user as usize], has_variables) = (user, true);
            }
        }
        // One more node, from which a single walk reaches every entry point.
        let entries = module
            .entry_points()
            .map(|entry| entry.entry_point().0)
            .filter(|&id| (id as usize) < ids);
        edges.extend(entries.map(|id| (ids as u32, id)));
        let graph = Graph::new(ids + 1, edges.iter().copied());
        let mut summaries = HashMap::new();
        let summarise = |node: u32| {
            let mut all: Vec<u32> = is_variable(module, node)
                .then_some(node)
                .into_iter()
                .collect();
            for target in graph.targets(node) {
                let Some(own) = summaries.get(target) else {
                    return;
                };
                all.extend(own as &Vec<u32>);
            }
            all.sort_unstable();
            all.dedup();
            if all.len() <= SUMMARY {
                summaries.insert(node, all);
            }
        };
        graph.depth_first(ids as u32, |_, _| {}, summarise);
        Self {
            module,
            graph,
            summaries,
        }
    }

    /// The global variables that the function's call tree uses, by id.
    pub fn of(&self, function: Function) -> Vec<Value> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let mut stack: Vec<u32> = Some(function.0)
            .filter(|&id| (id as usize) < self.graph.len() - 1)
            .into_iter()
            .collect();
        while let Some(node) = stack.pop() {
            if let Some(summary) = self.summaries.get(&node) {
                found.extend(summary);
                continue;
            }
            found.extend(is_variable(self.module, node).then_some(node));
            stack.extend(
                self.graph
                    .targets(node)
                    .iter()
                    .filter(|&&target| seen.insert(target)),
            );
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(Value).collect()
    }

    /// Those of [`Self::of`] that an entry point of a module of this version must list.
    pub fn interface(&self, function: Function, version: Version) -> Vec<Value> {
        let mut variables = self.of(function);
        variables.retain(|variable| belongs_in_interface(self.module, variable.0, version));
        variables
    }
}

fn is_variable(module: &Module, id: u32) -> bool {
    module.def(id).is_some_and(|op| op.is(Trait::Variable))
}

/// Whether the id is a variable that entry points of this version can list.
pub(crate) fn belongs_in_interface(module: &Module, id: u32, version: Version) -> bool {
    let variable = module.def(id).filter(|op| op.is(Trait::Variable));
    match variable.map(|op| StorageClass::new(op.words()[3])) {
        Some(StorageClass::Input | StorageClass::Output) => true,
        Some(StorageClass::Function) | None => false,
        Some(_) => version >= FULL_INTERFACES,
    }
}
