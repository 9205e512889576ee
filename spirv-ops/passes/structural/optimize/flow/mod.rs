//! Control flow clean-up. Each step leaves structured control flow structured.

mod blocks;
mod loops;
mod selections;

use super::{
    super::{
        branches::{self, Declared},
        common,
    },
    Body,
    context::Context,
    fold,
};
use crate::{
    Block, Error, Module,
    analysis::{Cfg, Dominators},
};
use hashbrown::HashMap;

type Step = fn(&mut Module, &Context, &Body) -> Result<bool, Error>;

const STEPS: [Step; 4] = [
    fold_branches,
    loops::remove_single_trips,
    selections::remove_empty_arms,
    blocks::merge,
];

/// Takes each step once, and tells whether any changed the function.
pub(super) fn run(module: &mut Module, context: &Context, body: &Body) -> Result<bool, Error> {
    let function = body.function;
    let mut steps = STEPS.iter();
    if body.cfg.blocks().len() == 1 || !run_until_change(module, context, body, &mut steps)? {
        return Ok(false);
    }
    while steps.len() > 0 {
        let cfg = Cfg::new(common::function(module, function)?);
        let body = Body {
            function,
            cfg: &cfg,
            dominators: &Dominators::new(&cfg),
        };
        run_until_change(module, context, &body, &mut steps)?;
    }
    Ok(true)
}

/// A change outdates the body.
fn run_until_change(
    module: &mut Module,
    context: &Context,
    body: &Body,
    steps: &mut core::slice::Iter<Step>,
) -> Result<bool, Error> {
    for step in steps {
        if step(module, context, body)? {
            return Ok(true);
        }
    }
    Ok(false)
}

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
