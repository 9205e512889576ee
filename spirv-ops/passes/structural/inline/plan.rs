//! What is to be inlined where, and how much that adds.

use super::super::common;
use crate::{
    Function, Module,
    analysis::Calls,
    ir::FunctionRef,
    op,
    spec::{FunctionControl, Opcode},
};
use alloc::{collections::VecDeque, vec::Vec};
use hashbrown::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct Plan {
    /// The functions that are called, and may be inlined.
    pub inlinable: HashSet<Function>,
    /// Those of them that nothing but calls needs, in the module's order.
    pub only_called: Vec<Function>,
    /// The functions to inline calls into, each after its callees.
    pub to_flatten: VecDeque<Function>,
    /// The functions that stay or have several calls, and so are flattened in any case.
    pub flattened: HashSet<Function>,
    /// About how many ops the module gains.
    pub growth: usize,
}

impl Plan {
    pub fn new(module: &Module) -> Self {
        let mut call_counts: HashMap<Function, usize> = HashMap::new();
        for call in module.ops_of::<op::FunctionCall>() {
            *call_counts.entry(call.function()).or_default() += 1;
        }
        call_counts.retain(|&callee, _| module.function(callee).is_some_and(allows_inlining));
        let mut plan = Self::default();
        if call_counts.is_empty() {
            return plan;
        }
        let calls = Calls::new(module);
        call_counts.retain(|&callee, _| !calls.is_recursive(callee));
        plan.inlinable.extend(call_counts.keys());
        let needed = needed_otherwise(module);
        let is_only_called = |function: &Function| {
            call_counts.contains_key(function)
                && !needed.contains(function)
                && common::linkage(module, *function).is_none()
        };
        plan.only_called
            .extend(calls.functions().iter().copied().filter(is_only_called));

        let mut flat_sizes: HashMap<Function, usize> = HashMap::new();
        let mut size_before = 0;
        let mut size_after = 0_usize;
        for function in calls.callees_first(calls.functions()) {
            let Some(view) = module.function(function) else {
                continue;
            };
            let mut size = own_size(view);
            size_before += size;
            let callees = view
                .ops()
                .filter_map(|op| Some(op.cast::<op::FunctionCall>()?.function()));
            let mut has_work = false;
            for callee in callees.filter(|callee| plan.inlinable.contains(callee)) {
                let inlined = flat_sizes.get(&callee).copied().unwrap_or(0);
                size = size.saturating_sub(1).saturating_add(inlined);
                has_work = true;
            }
            flat_sizes.insert(function, size);
            let stays = !is_only_called(&function);
            if stays {
                size_after = size_after.saturating_add(size);
            }
            if stays || call_counts.get(&function) > Some(&1) || !has_work {
                plan.flattened.insert(function);
                plan.to_flatten.extend(has_work.then_some(function));
            }
        }
        plan.growth = size_after.saturating_sub(size_before);
        plan
    }
}

fn allows_inlining(function: FunctionRef) -> bool {
    let control = function.op().function_control();
    !control.contains(FunctionControl::DontInline) && function.blocks().next().is_some()
}

/// How many ops a copy of the body has: all but the parameters, a label and a return.
fn own_size(function: FunctionRef) -> usize {
    let ops = function.ops().skip_while(|op| op.opcode() != Opcode::Label);
    ops.count().saturating_sub(2)
}

/// The functions that something other than a call or debug information uses.
fn needed_otherwise(module: &Module) -> HashSet<Function> {
    let mut needed = HashSet::new();
    for op in module.ops().filter(|op| !op.is_debug_info()) {
        if op.opcode() != Opcode::FunctionCall {
            op.for_each_use(|id| needed.extend(module.function(id).map(|it| it.id())));
        }
    }
    needed
}
