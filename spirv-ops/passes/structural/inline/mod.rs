//! Inlining.
//!
//! A function with several calls is flattened first and then copied to each. One with a single
//! call is copied as it is, and its own calls are inlined in the copy. So no op is copied more
//! often than it stands in the result, however long the chains of calls are.

mod body;
mod budget;
mod call;
mod carriers;
mod debug;
mod escapes;
mod obstacles;
mod schedule;
mod single_exit;

use super::{common, debug_info, error::PassError, verified};
use crate::{Function, Id, Module, Op, ir::IdTable, op, verify};
use alloc::{rc::Rc, vec::Vec};
use body::{Body, Site};
use budget::Budget;
use call::{Caller, RareOps};
use carriers::{Carrier, Halt};
use hashbrown::{HashMap, HashSet};
use schedule::Schedule;

/// How deeply constructs may nest. The specification allows 1,023, and some count a level more.
const MAX_NESTING: usize = 1020;

/// The options of [`Module::inline_calls`].
#[derive(Clone, Debug)]
pub struct InlineOptions {
    /// How many words inlining may add. The default is 4,000,000, which is 16 MB.
    pub max_growth: usize,
    /// What the module and the result are verified for.
    pub verify: verify::Options,
    /// Whether to verify neither. Code that is valid only once it is inlined needs this.
    pub assume_valid: bool,
}

impl Default for InlineOptions {
    fn default() -> Self {
        Self {
            max_growth: 4_000_000,
            verify: verify::Options::default(),
            assume_valid: false,
        }
    }
}

pub fn run(module: &mut Module, options: &InlineOptions) -> Result<(), PassError> {
    verified::run(
        module,
        "inlining",
        &options.verify,
        options.assume_valid,
        |module| inline_calls(module, options),
    )
}

/// The pass itself, for a module that is known to be valid.
pub(super) fn inline_calls(module: &mut Module, options: &InlineOptions) -> Result<(), PassError> {
    let schedule = Schedule::new(module);
    let mut budget = Budget {
        spent: 0,
        limit: options.max_growth,
    };
    budget.spend(schedule.growth)?;
    if schedule.to_flatten.is_empty() {
        return Ok(());
    }
    let mut inliner = Inliner {
        schedule,
        budget,
        is_structured: common::is_structured(module),
        rare_ops: RareOps::of(module),
        carriers: None,
        bodies: HashMap::new(),
        unforeseen: HashMap::new(),
        unmergeable: HashSet::new(),
        still_called: HashSet::new(),
    };
    inliner.run(module)
}

struct Inliner {
    schedule: Schedule,
    budget: Budget,
    is_structured: bool,
    rare_ops: RareOps,
    /// By type. They are found when the first function needs a single exit.
    carriers: Option<IdTable<Carrier>>,
    /// Callees as they are now.
    bodies: HashMap<Function, Rc<Body>>,
    /// The words that single exits have added to a function. The schedule has not counted them.
    unforeseen: HashMap<Function, usize>,
    /// Functions that cannot be given a single exit.
    unmergeable: HashSet<Function>,
    /// Functions that could not be inlined at some call.
    still_called: HashSet<Function>,
}

impl Inliner {
    fn run(&mut self, module: &mut Module) -> Result<(), PassError> {
        while let Some(function) = self.schedule.to_flatten.pop_front() {
            self.flatten(module, function)?;
        }
        let mut unused = core::mem::take(&mut self.schedule.only_called);
        unused.retain(|function| !self.still_called.contains(function));
        let is_going: HashSet<Id> = unused.iter().map(|function| function.id()).collect();
        let names_unused = |op: &crate::OpRef| {
            debug_info::operand(*op, "function").is_some_and(|id| is_going.contains(&id))
        };
        let descriptions = module
            .globals()
            .filter(|op| op.is_debug_info())
            .filter(names_unused);
        let descriptions: Vec<Op> = descriptions.map(|op| op.handle()).collect();
        debug_info::forget(module, &descriptions, |id| is_going.contains(&id))?;
        Ok(module.erase_all(unused)?)
    }

    /// Inlines the calls of a function, and those that this brings in.
    fn flatten(&mut self, module: &mut Module, function: Function) -> Result<(), PassError> {
        self.bodies.remove(&function);
        let own = Body::new(module, function, self.is_structured)?;
        let mut caller = Caller::new(module, function, &own, self.rare_ops)?;
        let mut sites = own.sites;
        // The last call goes first, so that splitting a block moves each op once.
        while let Some(site) = sites.pop() {
            let callee = module.view::<op::FunctionCall>(site.call)?.function();
            if !self.schedule.is_inlinable[callee] {
                continue;
            }
            let Some(body) = self.body_for(module, callee, &site)? else {
                self.keep(callee);
                continue;
            };
            if let Some(&words) = self.unforeseen.get(&callee) {
                self.budget.spend(words)?;
                *self.unforeseen.entry(function).or_default() += words;
            }
            sites.extend(caller.inline(module, &site, &body)?);
        }
        Ok(caller.finish(module)?)
    }

    fn keep(&mut self, callee: Function) {
        if self.still_called.insert(callee) && !self.schedule.is_flattened[callee] {
            self.schedule.to_flatten.push_back(callee);
        }
    }

    /// The callee in a form that can stand at the site, if it has one.
    fn body_for(
        &mut self,
        module: &mut Module,
        callee: Function,
        site: &Site,
    ) -> Result<Option<Rc<Body>>, PassError> {
        let mut body = match self.bodies.get(&callee) {
            Some(body) => body.clone(),
            None => Rc::new(Body::pruned(module, callee, self.is_structured)?),
        };
        self.bodies.insert(callee, body.clone());
        // Every path through a continue construct must come to its end.
        let must_return = site.is_in_continue && body.has_unreachable;
        let needs_exit = body.exit.is_none() || must_return;
        if site.is_in_continue && body.ends_invocation
            || needs_exit && (body.is_tangled || self.unmergeable.contains(&callee))
            || site.depth + body.depth + usize::from(needs_exit) > MAX_NESTING && body.depth > 0
        {
            return Ok(None);
        }
        if needs_exit {
            if !self.merge_returns(module, callee, must_return)? {
                self.unmergeable.insert(callee);
                return Ok(None);
            }
            body = Rc::new(Body::new(module, callee, self.is_structured)?);
            self.bodies.insert(callee, body.clone());
        }
        Ok(Some(body).filter(|body| body.exit.is_some()))
    }

    /// Gives a function a single exit, or else changes nothing and returns false.
    fn merge_returns(
        &mut self,
        module: &mut Module,
        function: Function,
        is_total: bool,
    ) -> Result<bool, PassError> {
        let carriers = self
            .carriers
            .get_or_insert_with(|| carriers::by_type(module));
        let is_structured = self.is_structured;
        let mut budget = self.budget;
        let outcome = module.transaction(|module| {
            single_exit::make(
                module,
                function,
                is_structured,
                is_total,
                carriers,
                &mut budget,
            )
        });
        match outcome {
            Ok(()) => {
                *self.unforeseen.entry(function).or_default() += budget.spent - self.budget.spent;
                self.budget = budget;
                Ok(true)
            }
            Err(Halt::NoCarrier) => Ok(false),
            Err(Halt::Failed(error)) => Err(error),
        }
    }
}
