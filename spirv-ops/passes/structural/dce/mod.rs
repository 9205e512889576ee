//! Dead code removal: everything is dead until something that must stay needs it.

mod constructs;
mod debug;
mod entry_points;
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
    analysis::EntryPoint,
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
    if !options.entry_points.is_empty() {
        entry_points::keep_only(module, &options.entry_points)?;
    }
    // The functions whose unreachable blocks cannot all go.
    let mut tangled = HashSet::new();
    for function in may_have_unreachable_blocks(module) {
        if !branches::prune(module, function)? {
            tangled.insert(function);
        }
    }
    let is_shader = common::is_structured(module);
    let is_structured = |function| is_shader && !tangled.contains(&function);
    let sweep = {
        let graph = Graph::new(module, is_structured, options.keep_bindings);
        let mut marks = Marks::new(&graph);
        debug::mark(&mut marks);
        Sweep::new(&marks)
    };
    Ok(sweep.apply(module)?)
}

/// The functions with a block that no earlier one branches to. In the others, all are reached.
fn may_have_unreachable_blocks(module: &Module) -> Vec<Function> {
    let mut is_target = IdTable::<bool>::new(module);
    let mut found = Vec::new();
    let mut function = None;
    let mut is_entry = false;
    for op in module.ops() {
        if let Some(start) = op.cast::<op::Function>() {
            function = Some(start.result());
            is_entry = true;
        } else if let Some(label) = op.cast::<op::Label>() {
            if !core::mem::take(&mut is_entry) && !is_target[label.result()] {
                found.extend(function.take());
            }
        } else if op.is_terminator() {
            op.for_each_use(|id| is_target[id] = true);
        }
    }
    found
}

/// The edits that take out what is dead.
#[derive(Default)]
struct Sweep {
    erased: Vec<Op>,
    is_dead: IdTable<bool>,
    /// The terminators of dead constructs' headers, which now go straight to the merge block, and
    /// the entry points that list dead variables.
    replaced: Vec<(Op, NewOp)>,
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
                    .replaced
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
        if let Some(entry) = EntryPoint::of(op) {
            let is_live = |variable: Value| marks.is_id_live(variable.id());
            self.replaced.extend(common::narrowed(&entry, is_live));
        } else if op.is_debug_info() {
            let mut names_dead = false;
            op.for_each_use(|id| names_dead |= !marks.is_id_live(id));
            self.dangling.extend(names_dead.then(|| op.handle()));
        }
    }

    fn apply(self, module: &mut Module) -> Result<(), Error> {
        for (op, new) in self.replaced {
            module.set_op(op, new)?;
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
