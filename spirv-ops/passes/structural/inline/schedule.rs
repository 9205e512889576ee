//! What is to be inlined where and in which order, and how much that adds.

use super::{super::common, obstacles};
use crate::{
    Function, Module,
    analysis::Analyses,
    ir::{FunctionRef, IdTable},
    op,
    spec::{DecorationKind, Opcode},
};
use alloc::{collections::VecDeque, vec::Vec};

/// The words of a call but for its arguments.
const CALL_WORDS: usize = 4;
/// The words of a body's first label and of its return, which a copy does not have.
const FRAME_WORDS: usize = 3;

#[derive(Default)]
pub(super) struct Schedule {
    /// By function: whether it is called, and may be inlined.
    pub is_inlinable: IdTable<bool>,
    /// Those of them that nothing but calls needs.
    pub only_called: Vec<Function>,
    /// The functions to inline calls into, each after its callees.
    pub to_flatten: VecDeque<Function>,
    /// By function: whether it stays or has several calls, and so is flattened in any case.
    pub is_flattened: IdTable<bool>,
    /// About how many words the module gains.
    pub growth: usize,
}

impl Schedule {
    pub fn new(module: &Module) -> Self {
        let mut schedule = Self::default();
        if module.ops_of::<op::FunctionCall>().next().is_none() {
            return schedule;
        }
        let facts = Analyses::new(module);
        let calls = facts.calls();
        let uses = Uses::new(module);
        let is_pinned = obstacles::pinned(&facts);
        let annotation_words = common::annotation_words(module);
        schedule.is_inlinable = IdTable::new(module);
        schedule.is_flattened = IdTable::new(module);

        let mut flat_sizes = IdTable::<usize>::new(module);
        let mut size_before = 0_usize;
        let mut size_after = 0_usize;
        let order = calls.callees_first(calls.functions());
        for view in order.into_iter().filter_map(|it| module.function(it)) {
            let function = view.id();
            let mut size = own_size(view, &annotation_words);
            size_before = size_before.saturating_add(size);
            let mut has_work = false;
            for call in view.ops().filter_map(|op| op.cast::<op::FunctionCall>()) {
                if schedule.is_inlinable[call.function()] {
                    let inlined = flat_sizes[call.function()];
                    size = size.saturating_sub(CALL_WORDS).saturating_add(inlined);
                    has_work = true;
                }
            }
            flat_sizes[function] = size;

            let is_inlinable = uses.calls[function] > 0 && !is_pinned[function];
            let has = |kind| facts.decorations().has(function, kind);
            let stays = !is_inlinable
                || uses.is_needed[function]
                || has(DecorationKind::LinkageAttributes)
                || has(DecorationKind::ReferencedIndirectlyINTEL);
            schedule.is_inlinable[function] = is_inlinable;
            if stays {
                size_after = size_after.saturating_add(size);
            } else {
                schedule.only_called.push(function);
            }
            if stays || uses.calls[function] > 1 || !has_work {
                schedule.is_flattened[function] = true;
                schedule.to_flatten.extend(has_work.then_some(function));
            }
        }
        schedule.growth = size_after.saturating_sub(size_before);
        schedule
    }
}

/// How many words a copy of the body has, with its names and decorations.
fn own_size(function: FunctionRef, annotation_words: &IdTable<usize>) -> usize {
    let ops = function.ops().skip_while(|op| op.opcode() != Opcode::Label);
    let size = ops.fold(0_usize, |size, op| {
        let annotations = op.result().map_or(0, |id| annotation_words[id]);
        size.saturating_add(annotations)
            .saturating_add(op.words().len())
    });
    size.saturating_sub(FRAME_WORDS)
}

/// How each function is used.
struct Uses {
    calls: IdTable<u32>,
    /// Whether something other than a call or debug information uses it.
    is_needed: IdTable<bool>,
}

impl Uses {
    fn new(module: &Module) -> Self {
        let mut calls = IdTable::<u32>::new(module);
        let mut is_needed = IdTable::<bool>::new(module);
        for op in module.ops() {
            if let Some(call) = op.cast::<op::FunctionCall>() {
                calls[call.function()] += 1;
            } else if !op.is_debug_info() {
                op.for_each_use(|id| is_needed[id] = true);
            }
        }
        Self { calls, is_needed }
    }
}
