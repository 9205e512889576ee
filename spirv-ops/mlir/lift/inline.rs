//! Which specialization constant operations and graph constants are written where they are used.
//!
//! MLIR can only write these inside a function, so that is done where nothing else needs them.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::survey::{Survey, Usage};
use crate::mlir::syntax::Syntax;
use crate::spec::Opcode;
use crate::spec::walk::spec_op;
use crate::{Id, OpRef};

/// The most words of operations that one use may bring into a function.
const MOST_WORDS: usize = 64 * 6;

#[derive(Default)]
pub(super) struct Inline {
    pub ids: HashSet<Id>,
    /// The operations that nothing uses, last first. They go in the first function.
    pub unused_operations: Vec<Id>,
    /// The same for graph constants and the first graph.
    pub unused_graph_constants: Vec<Id>,
}

fn has_spelling(op: OpRef) -> bool {
    match op.opcode() {
        Opcode::SpecConstantOp => {
            let nested = op
                .operands()
                .next()
                .and_then(|it| spec_op(it.words()[0]).ok());
            nested
                .and_then(Syntax::of)
                .is_some_and(|syntax| syntax.wrappable)
        }
        opcode => opcode == Opcode::GraphConstantARM,
    }
}

impl Inline {
    pub fn new(survey: &Survey) -> Self {
        let mut sizes = HashMap::new();
        for op in survey.outer().filter(|&op| has_spelling(op)) {
            if let Some(id) = op.result().filter(|&id| !survey.is_decorated(id)) {
                let mut size = op.words().len();
                op.for_each_use(|operand| {
                    // One that refers forward, which is invalid, might lead back to itself.
                    let is_operation = || survey.definition(operand).is_some_and(has_spelling);
                    let unknown = if is_operation() && !survey.is_decorated(operand) {
                        usize::MAX
                    } else {
                        0
                    };
                    size = size.saturating_add(sizes.get(&operand).copied().unwrap_or(unknown));
                });
                sizes.insert(id, size);
            }
        }
        let mut inline = Self::default();
        if sizes.is_empty() {
            return inline;
        }
        let mut needed = HashSet::new();
        for op in survey
            .outer()
            .filter(|op| op.result().is_none_or(|id| !sizes.contains_key(&id)))
        {
            op.for_each_use(|id| needed.extend(sizes.contains_key(&id).then_some(id)));
        }
        let has_graph = survey.outer().any(|op| op.opcode() == Opcode::GraphARM);
        let mut wrapped = HashSet::new();
        for op in survey.outer().rev() {
            let Some((&id, &size)) = op.result().and_then(|id| sizes.get_key_value(&id)) else {
                continue;
            };
            let is_used = survey.usage[id].intersects(Usage::LOCAL) || wrapped.contains(&id);
            let is_operation = op.opcode() == Opcode::SpecConstantOp;
            let has_home = if is_operation {
                survey.has_blocks
            } else {
                has_graph
            };
            let is_inline = (is_used || has_home) && size <= MOST_WORDS && !needed.contains(&id);
            if is_inline {
                inline.ids.insert(id);
                let unused = match is_operation {
                    true => &mut inline.unused_operations,
                    false => &mut inline.unused_graph_constants,
                };
                unused.extend((!is_used).then_some(id));
            }
            let operands = if is_inline { &mut wrapped } else { &mut needed };
            op.for_each_use(|id| operands.extend([id]));
        }
        inline
    }
}
