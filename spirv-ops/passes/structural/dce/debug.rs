//! Which debug information stays: what describes live code.

use super::{
    super::debug_info::{self, Marker},
    graph::Node,
    marks::{Marks, is_described},
};
use crate::{OpRef, spec::Opcode};

/// Marks debug information, once all code is marked.
pub(super) fn mark(marks: &mut Marks) {
    if !marks.graph.has_debug_info {
        return;
    }
    mark_in_blocks(marks);
    mark_markers(marks, false);
    mark_outside_functions(marks);
    mark_markers(marks, true);
}

/// Whether all the functions, variables and computed values that an op names are live.
fn describes_live_code(marks: &Marks, op: OpRef) -> bool {
    let graph = marks.graph;
    let mut is_live = true;
    op.for_each_use(|id| {
        if let Some(node) = graph.definitions[id] {
            let used = graph.ops[node.index()];
            let is_local = graph.homes[node.index()].is_some() && !used.is_debug_info();
            is_live &= marks.is_live(node) || !(is_local || is_described(used));
        }
    });
    is_live
}

fn mark_in_blocks(marks: &mut Marks) {
    let mut is_in_live_block = false;
    for (node, op) in marks.graph.nodes() {
        if op.opcode() == Opcode::Label {
            is_in_live_block = marks.is_live(node);
        }
        let is_statement = matches!(
            debug_info::name(op),
            Some("DebugDeclare" | "DebugValue" | "DebugFunctionDefinition")
        );
        if is_statement && is_in_live_block && describes_live_code(marks, op) {
            marks.keep(node);
        }
    }
}

fn mark_outside_functions(marks: &mut Marks) {
    for (node, op) in marks.graph.nodes() {
        let names_live =
            |name| debug_info::operand(op, name).is_some_and(|id| marks.is_id_live(id));
        let stays = match debug_info::name(op) {
            None => continue,
            Some("DebugGlobalVariable") => describes_live_code(marks, op),
            Some("DebugFunction") => names_live("function") && describes_function(op),
            Some("DebugEntryPoint") => names_live("entry_point"),
            Some(
                "DebugCompilationUnit"
                | "DebugBuildIdentifier"
                | "DebugStoragePath"
                | "DebugMacroDef"
                | "DebugMacroUndef"
                | "DebugImportedEntity"
                | "DebugModuleINTEL",
            ) => true,
            Some(_) => false,
        };
        if stays {
            marks.keep(node);
        }
    }
    let mut previous = None;
    for (node, op) in marks.graph.nodes().filter(|(_, op)| op.is_debug_info()) {
        let continues = debug_info::name(op) == Some("DebugSourceContinued");
        if continues && previous.is_some_and(|source| marks.is_live(source)) {
            marks.keep(node);
        }
        previous = Some(node);
    }
}

fn describes_function(op: OpRef) -> bool {
    let function = debug_info::operand(op, "function");
    function.is_some_and(|id| op.module().function(id).is_some())
}

/// A line or a scope stays if some op that it holds for does.
///
/// Those outside functions wait until it is known which debug information stays there.
fn mark_markers(marks: &mut Marks, are_outside: bool) {
    let mut in_force: [Option<Node>; Marker::COUNT] = Default::default();
    let mut is_in_dead_code = false;
    for (node, op) in marks.graph.nodes() {
        if let Some(marker) = Marker::of(op) {
            let is_due = marks.graph.homes[node.index()].is_none() == are_outside;
            in_force[marker as usize] = Some(node).filter(|_| is_due && !is_in_dead_code);
            continue;
        }
        if matches!(op.opcode(), Opcode::Label | Opcode::Function) {
            is_in_dead_code = !marks.is_live(node);
        }
        // The terminator of a live block stays, even where it is replaced.
        if marks.is_live(node) || op.is_terminator() && !is_in_dead_code {
            for marker in in_force.iter_mut().filter_map(Option::take) {
                marks.keep(marker);
            }
        }
        if op.is_terminator() || op.opcode() == Opcode::FunctionEnd {
            in_force = Default::default();
        }
        is_in_dead_code &= op.opcode() != Opcode::FunctionEnd;
    }
}
