//! Inlining.
//!
//! A function with several calls is flattened first and then copied to each. One with a single
//! call is copied as it is, and its own calls are inlined in the copy. So no op is copied more
//! often than it stands in the result, however long the chains of calls are.

mod body;
mod call;
mod debug;
mod escapes;
mod plan;
mod single_exit;

use super::{common, debug_info, error::PassError, verified};
use crate::{Error, Function, Id, Module, Op, op, spec::Opcode, verify};
use alloc::{rc::Rc, vec::Vec};
use body::{Body, Site};
use hashbrown::{HashMap, HashSet};
use plan::Plan;

/// How deeply constructs may nest. The specification allows 1,023, and some count a level more.
const MAX_NESTING: usize = 1020;

/// The options of [`Module::inline_calls`].
#[derive(Clone, Debug)]
pub struct InlineOptions {
    /// How many ops inlining may add, by an estimate that is made first. The default is 1,000,000.
    pub max_growth: usize,
    /// What the module and the result are verified for.
    pub verify: verify::Options,
    /// Whether to verify neither. Code that is valid only once it is inlined needs this.
    pub assume_valid: bool,
}

impl Default for InlineOptions {
    fn default() -> Self {
        Self {
            max_growth: 1_000_000,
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
    let plan = Plan::new(module);
    if plan.growth > options.max_growth {
        return Err(PassError::TooMuchGrowth {
            growth: plan.growth,
            limit: options.max_growth,
        });
    }
    if plan.inlinable.is_empty() {
        return Ok(());
    }
    let mut inliner = Inliner {
        is_structured: common::is_structured(module),
        has_sampled_images: module.ops().any(|op| op.opcode() == Opcode::SampledImage),
        plan,
        bodies: HashMap::new(),
        still_called: HashSet::new(),
    };
    Ok(inliner.run(module)?)
}

struct Inliner {
    plan: Plan,
    is_structured: bool,
    has_sampled_images: bool,
    /// Callees as they are now.
    bodies: HashMap<Function, Rc<Body>>,
    /// Functions that could not be inlined at some call.
    still_called: HashSet<Function>,
}

impl Inliner {
    fn run(&mut self, module: &mut Module) -> Result<(), Error> {
        while let Some(function) = self.plan.to_flatten.pop_front() {
            self.flatten(module, function)?;
        }
        let is_unused = |function: &&Function| !self.still_called.contains(*function);
        let unused: Vec<Function> = self
            .plan
            .only_called
            .iter()
            .filter(is_unused)
            .copied()
            .collect();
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
        module.erase_all(unused)
    }

    /// Inlines the calls of a function, and those that this brings in.
    fn flatten(&mut self, module: &mut Module, function: Function) -> Result<(), Error> {
        self.bodies.remove(&function);
        let own = Body::new(module, function, self.is_structured)?;
        let mut caller = call::Caller::new(module, function, &own)?;
        let mut sites = own.sites;
        // The last call goes first, so that splitting a block moves each op once.
        while let Some(site) = sites.pop() {
            let callee = module.view::<op::FunctionCall>(site.call)?.function();
            if !self.plan.inlinable.contains(&callee) {
                continue;
            }
            match self.body_for(module, callee, &site)? {
                Some(body) => sites.extend(caller.inline(module, &site, &body)?),
                None => self.keep(callee),
            }
        }
        caller.finish(module, self.has_sampled_images)
    }

    fn keep(&mut self, callee: Function) {
        if self.still_called.insert(callee) && !self.plan.flattened.contains(&callee) {
            self.plan.to_flatten.push_back(callee);
        }
    }

    /// The callee in a form that can stand at the site, if it has one.
    fn body_for(
        &mut self,
        module: &mut Module,
        callee: Function,
        site: &Site,
    ) -> Result<Option<Rc<Body>>, Error> {
        let mut body = match self.bodies.get(&callee) {
            Some(body) => body.clone(),
            None => Rc::new(Body::pruned(module, callee, self.is_structured)?),
        };
        self.bodies.insert(callee, body.clone());
        // Every path through a continue construct must come to its end.
        let must_return = site.is_in_continue && body.has_unreachable;
        let needs_exit = body.exit.is_none() || must_return;
        if site.is_in_continue && body.ends_invocation
            || needs_exit && !body.can_merge_returns
            || site.depth + body.depth + usize::from(needs_exit) > MAX_NESTING && body.depth > 0
        {
            return Ok(None);
        }
        if needs_exit {
            single_exit::make(module, callee, self.is_structured, must_return)?;
            body = Rc::new(Body::new(module, callee, self.is_structured)?);
            self.bodies.insert(callee, body.clone());
        }
        Ok(Some(body).filter(|body| body.exit.is_some()))
    }
}
