//! The order and depth that `spirv-dis` gives a function's blocks. It works on bare instructions,
//! however broken.

use crate::{
    binary::Instruction,
    spec::{
        Opcode, OperandKind, Role,
        walk::{Context, Walker},
    },
};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;

/// A block's instructions, from its label on.
pub(super) type Block<'a, 'w> = &'a [Instruction<'w>];

/// Each block with its level of indentation: in the order given, or else in that of the structured
/// control flow, with blocks that nothing leads to last.
pub(super) fn arrange<'a, 'w>(
    body: &'a [Instruction<'w>],
    context: &impl Context,
    reorders: bool,
) -> Vec<(Block<'a, 'w>, usize)> {
    let blocks: Vec<Block<'_, '_>> = body
        .chunk_by(|_, next| next.opcode() != Opcode::Label)
        .collect();
    let label = |(at, block): (usize, &Block<'_, '_>)| Some((*block[0].words().get(1)?, at));
    let places: HashMap<u32, usize> = blocks.iter().enumerate().filter_map(label).collect();

    let mut levels = vec![None; blocks.len()];
    let mut is_seen = vec![false; blocks.len()];
    let mut order = Vec::new();
    let mut edges = Vec::new();
    // Each block is on the stack once to be entered, and once more to be left.
    let mut stack = Vec::from_iter((!blocks.is_empty()).then_some((0, false)));
    while let Some((at, is_leaving)) = stack.pop() {
        if is_leaving {
            order.push(at);
        } else if !core::mem::replace(&mut is_seen[at], true) {
            stack.push((at, true));
            let level = *levels[at].get_or_insert(0);
            successors(blocks[at], context, &mut edges);
            let known = edges
                .iter()
                .filter_map(|(id, deeper)| Some((*places.get(id)?, level + deeper)));
            for (next, level) in known.clone().rev() {
                levels[next].get_or_insert(level);
            }
            stack.extend(known.map(|(next, _)| (next, false)));
        }
    }
    order.reverse();
    order.extend((0..blocks.len()).filter(|&at| !is_seen[at]));
    if !reorders {
        order.sort_unstable();
    }
    order
        .into_iter()
        .map(|at| (blocks[at], levels[at].unwrap_or(0)))
        .collect()
}

/// The blocks that a block leads to, in the order to show them, each with how many levels deeper it
/// lies.
fn successors(block: Block<'_, '_>, context: &impl Context, edges: &mut Vec<(u32, usize)>) {
    let (merge, continue_target) = match block {
        [.., merge, _] => match (merge.opcode(), merge.words()) {
            (Opcode::LoopMerge, &[_, merge, continue_target, ..]) => {
                (Some(merge), Some(continue_target))
            }
            (Opcode::SelectionMerge, &[_, merge, ..]) => (Some(merge), None),
            _ => (None, None),
        },
        _ => (None, None),
    };
    edges.clear();
    let last = block[block.len() - 1];
    if matches!(
        last.opcode(),
        Opcode::Branch | Opcode::BranchConditional | Opcode::Switch
    ) {
        let deeper = if last.opcode() == Opcode::Branch && merge.is_none() {
            0
        } else {
            2
        };
        let targets = Walker::new(last.words(), context)
            .filter(|slot| slot.kind == OperandKind::Id(Role::Block));
        edges.extend(targets.map(|slot| (last.words()[slot.at], deeper)));
    }
    edges.extend(continue_target.map(|id| (id, 1)));
    edges.extend(merge.map(|id| (id, 0)));
}
