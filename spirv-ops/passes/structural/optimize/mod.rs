//! The optimizer: five passes over functions, and the loop that runs them until nothing changes.
//!
//! Facts about the module are gathered once a round, in a [`Context`]. Each pass then reads one
//! function, edits it, and tells whether it changed anything.

pub(super) mod context;
mod flow;
pub(super) mod fold;
mod memory;
mod numbering;
pub(super) mod values;

use super::{DceOptions, InlineOptions, common, dce, error::PassError, inline, verified};
use crate::{
    Error, Function, Module,
    analysis::{Cfg, Dominators},
    op,
    spec::FunctionControl,
    verify,
};
use alloc::{collections::BTreeSet, string::String, vec::Vec};
use context::Context;
use core::hash::{BuildHasher, Hash, Hasher};
use hashbrown::{DefaultHashBuilder, HashMap};

/// How often a loop that waits for nothing to change may go round. The bound keeps the time linear
/// where each round only prepares the next.
const MAX_ROUNDS: usize = 32;
/// The same for the loop over the whole module.
const MAX_MODULE_ROUNDS: usize = 8;

/// The options of [`Module::optimize`] and of its passes.
#[derive(Clone, Debug)]
pub struct OptimizeOptions {
    /// As [`DceOptions::entry_points`].
    pub entry_points: Vec<String>,
    /// Whether unused variables with a binding, and unused push constants, stay.
    pub keep_bindings: bool,
    /// As [`InlineOptions::max_growth`]. A module that would grow by more keeps its calls.
    pub max_growth: usize,
    /// What the module and the result are verified for.
    pub verify: verify::Options,
    /// Whether to verify neither.
    pub assume_valid: bool,
}

impl Default for OptimizeOptions {
    fn default() -> Self {
        Self {
            entry_points: Vec::new(),
            keep_bindings: false,
            max_growth: InlineOptions::default().max_growth,
            verify: verify::Options::default(),
            assume_valid: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    ScalarReplacement,
    Promotion,
    Folding,
    ValueNumbering,
    ControlFlow,
}

impl Pass {
    const ALL: [Self; 5] = [
        Self::ScalarReplacement,
        Self::Promotion,
        Self::Folding,
        Self::ValueNumbering,
        Self::ControlFlow,
    ];

    fn steps(self) -> &'static [Step] {
        match self {
            Self::ScalarReplacement => &[Step::Split],
            Self::Promotion => &[Step::Promote],
            Self::Folding => &[Step::Fold],
            Self::ValueNumbering => &[Step::Number],
            Self::ControlFlow => flow::STEPS,
        }
    }
}

/// A pass, or a part of one.
enum Step {
    Split,
    Promote,
    Fold,
    Number,
    Flow(flow::Cleanup),
}

impl Step {
    /// Tells whether it changed the function.
    fn run(&self, module: &mut Module, context: &mut Context, body: &Body) -> Result<bool, Error> {
        match self {
            Self::Split => memory::split(module, context, body),
            Self::Promote => memory::promote(module, context, body),
            Self::Fold => fold::run(module, context, body),
            Self::Number => numbering::run(module, context, body),
            Self::Flow(_) if body.cfg.blocks().len() == 1 => Ok(false),
            Self::Flow(clean_up) => clean_up(module, context, body),
        }
    }
}

/// A function that has a body, with its control flow. That holds until a pass changes a branch.
struct Body<'a> {
    function: Function,
    cfg: &'a Cfg,
    dominators: &'a Dominators<'a>,
}

/// Runs all passes, with inlining and dead code removal.
pub fn run(module: &mut Module, options: &OptimizeOptions) -> Result<(), PassError> {
    run_verified(module, options, |module| optimize(module, options))?;
    (*module, _) = module.compact_ids()?;
    Ok(())
}

/// Runs one pass.
pub fn run_pass(
    module: &mut Module,
    pass: Pass,
    options: &OptimizeOptions,
) -> Result<(), PassError> {
    run_verified(module, options, |module| {
        if pass == Pass::Promotion {
            memory::localize_privates(module)?;
        }
        let mut context = Context::new(module);
        for function in definitions(module) {
            settle(module, &mut context, function, &[pass])?;
        }
        Ok(())
    })
}

fn run_verified(
    module: &mut Module,
    options: &OptimizeOptions,
    pass: impl FnOnce(&mut Module) -> Result<(), PassError>,
) -> Result<(), PassError> {
    let OptimizeOptions {
        verify,
        assume_valid,
        ..
    } = options;
    verified::run(module, "optimizing", verify, *assume_valid, pass)
}

fn optimize(module: &mut Module, options: &OptimizeOptions) -> Result<(), PassError> {
    let removal = DceOptions {
        entry_points: options.entry_points.clone(),
        keep_bindings: options.keep_bindings,
        ..DceOptions::default()
    };
    let mut settled = Settled::default();
    // What folds away in a callee is then not copied to each call, nor folded in each copy.
    settled.settle_all(module, callees(module))?;
    for round in 0..MAX_MODULE_ROUNDS {
        let bound = module.header().bound();
        let mut is_changed = inline_within(module, options.max_growth)?;
        is_changed |= memory::localize_privates(module)?;
        is_changed |= settled.settle_all(module, definitions(module))?;
        // A fold that had to be left may still have made a constant.
        if round > 0 && !is_changed && module.header().bound() == bound {
            break;
        }
        dce::remove_dead_code(module, &removal)?;
    }
    Ok(())
}

/// The functions that are called, and do not refuse to be inlined.
fn callees(module: &Module) -> Vec<Function> {
    let calls = module.ops_of::<op::FunctionCall>();
    let called: BTreeSet<Function> = calls.map(|it| it.function()).collect();
    let may_be_inlined = |&callee: &Function| {
        module.function(callee).is_some_and(|it| {
            let control = it.op().function_control();
            !control.contains(FunctionControl::DontInline) && it.blocks().next().is_some()
        })
    };
    called.into_iter().filter(may_be_inlined).collect()
}

/// Inlines all calls, or none if that would add too much. Tells whether the module changed.
fn inline_within(module: &mut Module, max_growth: usize) -> Result<bool, PassError> {
    if callees(module).is_empty() {
        return Ok(false);
    }
    let size = |module: &Module| (module.header().bound(), module.word_count());
    let size_before = size(module);
    let options = InlineOptions {
        max_growth,
        ..InlineOptions::default()
    };
    match module.transaction(|module| inline::inline_calls(module, &options)) {
        Ok(()) | Err(PassError::TooMuchGrowth { .. }) => Ok(size(module) != size_before),
        Err(error) => Err(error),
    }
}

fn definitions(module: &Module) -> Vec<Function> {
    let defined = module.functions().filter(|it| it.blocks().next().is_some());
    defined.map(|it| it.id()).collect()
}

/// What each function was when the passes last had nothing more to do in it.
#[derive(Default)]
struct Settled {
    hasher: DefaultHashBuilder,
    fingerprints: HashMap<Function, u64>,
}

impl Settled {
    /// Runs all passes on those of the functions that are new or have changed. Tells whether that
    /// changed any.
    fn settle_all(&mut self, module: &mut Module, functions: Vec<Function>) -> Result<bool, Error> {
        if functions.is_empty() {
            return Ok(false);
        }
        let mut context = Context::new(module);
        let mut is_changed = false;
        for function in functions {
            let before = self.fingerprint(module, &context, function)?;
            if self.fingerprints.insert(function, before) != Some(before)
                && settle(module, &mut context, function, &Pass::ALL)?
            {
                is_changed = true;
                let after = self.fingerprint(module, &context, function)?;
                self.fingerprints.insert(function, after);
            }
        }
        Ok(is_changed)
    }

    /// A hash of all that decides what the passes make of a function.
    fn fingerprint(
        &self,
        module: &Module,
        context: &Context,
        function: Function,
    ) -> Result<u64, Error> {
        let mut state = self.hasher.build_hasher();
        context.float_controls[function].hash(&mut state);
        for op in common::function(module, function)?.ops() {
            op.words().hash(&mut state);
        }
        Ok(state.finish())
    }
}

/// Runs the passes in turn until each has seen the function as it ends up. Tells whether any
/// changed it.
fn settle(
    module: &mut Module,
    context: &mut Context,
    function: Function,
    passes: &[Pass],
) -> Result<bool, Error> {
    let round = passes.iter().flat_map(|pass| pass.steps());
    let length = round.clone().count();
    let mut steps = round.cycle().take(MAX_ROUNDS * length);
    let mut is_changed = false;
    let mut idle_steps = 0;
    loop {
        let cfg = Cfg::new(common::function(module, function)?);
        let body = Body {
            function,
            cfg: &cfg,
            dominators: &Dominators::new(&cfg),
        };
        loop {
            let Some(step) = steps.next().filter(|_| idle_steps < length) else {
                return Ok(is_changed);
            };
            if !step.run(module, context, &body)? {
                idle_steps += 1;
                continue;
            }
            is_changed = true;
            idle_steps = 0;
            if let Step::Flow(_) = step {
                break;
            }
        }
    }
}
