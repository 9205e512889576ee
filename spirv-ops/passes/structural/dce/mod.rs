//! Dead code removal: everything is dead until something that must stay needs it.

mod debug;
mod functions;
mod globals;
mod graph;
mod marks;

use super::{
    branches::{self, Declared},
    common, debug_info,
    error::PassError,
    verified,
};
use crate::{
    Error, Function, Module, Op, Value,
    ir::{IdTable, NewOp},
    op,
    spec::{Opcode, Section},
    verify,
};
use alloc::{string::String, vec::Vec};
use graph::Graph;
use hashbrown::HashSet;
use marks::Marks;

/// The options of [`Module::remove_dead_code`].
#[derive(Clone, Debug, Default)]
pub struct DceOptions {
    /// The names of the entry points to keep. If it is empty, all are kept.
    pub entry_points: Vec<String>,
    /// Whether unused variables with a binding, and unused push constants, stay.
    pub keep_bindings: bool,
    /// What the module and the result are verified for.
    pub verify: verify::Options,
    /// Whether to verify neither.
    pub assume_valid: bool,
}

pub fn run(module: &mut Module, options: &DceOptions) -> Result<(), PassError> {
    let action = "removing dead code";
    verified::run(
        module,
        action,
        &options.verify,
        options.assume_valid,
        |module| remove_dead_code(module, options),
    )
}

/// The pass itself, for a module that is known to be valid.
pub(super) fn remove_dead_code(module: &mut Module, options: &DceOptions) -> Result<(), PassError> {
    drop_other_entry_points(module, &options.entry_points)?;
    let is_structured = common::is_structured(module);
    let mut structured = HashSet::new();
    let functions: Vec<Function> = module.functions().map(|it| it.id()).collect();
    for function in functions {
        if branches::prune(module, function)? && is_structured {
            structured.insert(function);
        }
    }
    let sweep = {
        let graph = Graph::new(module, &structured, options.keep_bindings);
        let mut marks = Marks::new(&graph);
        debug::mark(&mut marks);
        Sweep::new(&marks)
    };
    Ok(sweep.apply(module)?)
}

fn drop_other_entry_points(module: &mut Module, names: &[String]) -> Result<(), PassError> {
    if names.is_empty() {
        return Ok(());
    }
    let known: Vec<String> = module.entry_points().map(|it| it.name().into()).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(name)) {
        let name = name.clone();
        return Err(PassError::UnknownEntryPoint { name, known });
    }
    let (kept, dropped): (Vec<_>, Vec<_>) = module
        .entry_points()
        .partition(|entry| names.iter().any(|name| *name == entry.name()));
    let kept: HashSet<Function> = kept.iter().map(|entry| entry.entry_point()).collect();
    let mut dropped: Vec<Op> = dropped.iter().map(|entry| entry.handle()).collect();
    for op in module.globals() {
        let function = crate::match_op!(op {
            mode: op::ExecutionMode => mode.entry_point(),
            mode: op::ExecutionModeId => mode.entry_point(),
            _ => continue,
        });
        if !kept.contains(&function) {
            dropped.push(op.handle());
        }
    }
    Ok(module.erase_all(dropped)?)
}

/// The edits that take out what is dead.
#[derive(Default)]
struct Sweep {
    erased: Vec<Op>,
    is_dead: IdTable<bool>,
    /// The terminators of dead constructs' headers, which now go straight to the merge block.
    shortcuts: Vec<(Op, NewOp)>,
    interfaces: Vec<(Op, Vec<Value>)>,
    /// Debug information that names a dead function or variable.
    dangling: Vec<Op>,
}

impl Sweep {
    fn new(marks: &Marks) -> Self {
        let mut sweep = Self {
            is_dead: IdTable::new(marks.graph.facts.module),
            ..Self::default()
        };
        let mut is_in_dead_function = false;
        let mut is_in_live_block = false;
        let mut declared = None;
        for (node, op) in marks.graph.nodes() {
            let is_live = marks.is_live(node);
            if let Some(id) = op.result() {
                sweep.is_dead[id] = !is_live;
            }
            if op.opcode() == Opcode::Label {
                is_in_live_block = is_live;
            }
            declared = Declared::by(op).or(declared);
            if is_live {
                sweep.keep(marks, op);
            } else if let Some(declared) =
                declared.filter(|_| is_in_live_block && op.is_terminator())
            {
                sweep
                    .shortcuts
                    .push((op.handle(), common::branch(declared.merge)));
            } else if !is_in_dead_function && !goes_with_its_target(op) {
                sweep.erased.push(op.handle());
            }
            match op.opcode() {
                Opcode::Function => is_in_dead_function = !is_live,
                Opcode::FunctionEnd => is_in_dead_function = false,
                _ => {}
            }
        }
        sweep
    }

    fn keep(&mut self, marks: &Marks, op: crate::OpRef) {
        if let Some(entry) = op.cast::<op::EntryPoint>() {
            let is_live = |variable: &Value| marks.is_id_live(variable.id());
            if !entry.interface().all(|variable| is_live(&variable)) {
                let interface = entry.interface().filter(is_live).collect();
                self.interfaces.push((op.handle(), interface));
            }
        } else if op.is_debug_info() {
            let mut names_dead = false;
            op.for_each_use(|id| names_dead |= !marks.is_id_live(id));
            self.dangling.extend(names_dead.then(|| op.handle()));
        }
    }

    fn apply(self, module: &mut Module) -> Result<(), Error> {
        for (op, branch) in self.shortcuts {
            module.set_op(op, branch)?;
        }
        for (entry, interface) in self.interfaces {
            module.set_operand(entry, op::EntryPoint::INTERFACE, interface)?;
        }
        debug_info::forget(module, &self.dangling, |id| self.is_dead[id])?;
        module.erase_all(self.erased)
    }
}

/// Whether it is a name or a decoration, which is erased when what it describes is.
fn goes_with_its_target(op: crate::OpRef) -> bool {
    matches!(op.section(), Some(Section::Name | Section::Annotation))
        && op.result().is_none()
        && !matches!(
            op.opcode(),
            Opcode::GroupDecorate | Opcode::GroupMemberDecorate
        )
}
