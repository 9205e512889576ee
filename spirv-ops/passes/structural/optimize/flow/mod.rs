//! Control flow clean-up. Each step leaves structured control flow structured.

mod blocks;
mod loops;
mod selections;

use super::{
    super::branches::{self, Declared},
    Body, Step,
    context::Context,
    fold,
};
use crate::{Block, Error, Module};
use hashbrown::HashMap;

/// Tells whether it changed the function, which outdates the body.
pub(super) type Cleanup = fn(&mut Module, &Context, &Body) -> Result<bool, Error>;

pub(super) const STEPS: &[Step] = &[
    Step::Flow(fold_branches),
    Step::Flow(loops::remove_single_trips),
    Step::Flow(selections::remove_empty_arms),
    Step::Flow(blocks::merge),
];

fn fold_branches(module: &mut Module, _: &Context, body: &Body) -> Result<bool, Error> {
    let Body {
        cfg, dominators, ..
    } = body;
    let mut taken = HashMap::new();
    for (block, terminator) in cfg.terminators() {
        taken.extend(fold::taken_target(module.op(terminator)?).map(|target| (block, target)));
    }
    // A switch with only a default is there for its breaks.
    for (header, declared) in Declared::all(module, cfg) {
        let is_break = |&from: &Block| {
            dominators.is_reachable(from) && !dominators.dominates(declared.merge, from)
        };
        let mut breaks = cfg.predecessors(declared.merge).filter(is_break);
        if cfg.successors(header).nth(1).is_none() && breaks.nth(1).is_some() {
            taken.remove(&header);
        }
    }
    let is_whole = || cfg.blocks().iter().all(|&it| dominators.is_reachable(it));
    if taken.is_empty() && is_whole() {
        return Ok(false);
    }
    branches::fold(module, body.function, cfg, &taken)
}
