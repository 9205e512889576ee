//! Which entry points reach an op.

use super::context::{Context, Fact};
use crate::{
    Function, OpRef,
    analysis::{EntryPoint, Reach},
    spec::ExecutionModel,
};
use alloc::{rc::Rc, vec::Vec};
use core::{cell::RefCell, ops::Deref};

/// An entry point whose call tree holds a function.
#[derive(Clone)]
pub(super) struct Reached<'c> {
    entry: &'c EntryPoint<'c>,
    callee: Function,
    reach: Rc<Reach<usize>>,
}

impl Reached<'_> {
    /// The function, its caller and so on, up to the entry point.
    pub fn callers(&self) -> impl Iterator<Item = Function> {
        self.reach.callers(self.callee)
    }
}

impl<'c> Deref for Reached<'c> {
    type Target = EntryPoint<'c>;

    fn deref(&self) -> &EntryPoint<'c> {
        self.entry
    }
}

/// Picks entry points.
pub(super) type EntryFilter = fn(&Context, &EntryPoint) -> bool;

/// What the entry points of each execution model reach, in the order of the module's models.
struct ReachOfModels(Vec<Rc<Reach<usize>>>);

impl Fact for ReachOfModels {
    fn new(cx: &Context) -> Self {
        let models = cx.entry_points.models().iter();
        Self(
            models
                .map(|&model| reach(cx, &|entry| entry.model == model))
                .collect(),
        )
    }
}

/// What the entry points that a filter picks reach, for each filter met so far.
struct ReachOfFilters(RefCell<Vec<(usize, Rc<Reach<usize>>)>>);

impl Fact for ReachOfFilters {
    fn new(_: &Context) -> Self {
        Self(RefCell::new(Vec::new()))
    }
}

fn reach(cx: &Context, is_root: &dyn Fn(&EntryPoint) -> bool) -> Rc<Reach<usize>> {
    let entries = cx.entry_points.all().iter().enumerate();
    let roots = entries.filter(|(_, entry)| is_root(entry));
    let roots: Vec<_> = roots.map(|(at, entry)| (entry.function, at)).collect();
    Rc::new(cx.calls().reach(&roots))
}

impl Context<'_> {
    /// An entry point whose call tree holds the op, and whose execution model the test picks.
    pub fn stage_reaching(
        &self,
        op: OpRef,
        is_picked: impl Fn(ExecutionModel) -> bool,
    ) -> Option<Reached<'_>> {
        let models = self.entry_points.models().iter().enumerate();
        let mut picked = models.filter(|&(_, &model)| is_picked(model));
        picked.find_map(|(at, _)| {
            let function = self.function_of(op)?;
            self.reached(function, &self.fact::<ReachOfModels>().0[at])
        })
    }

    /// An entry point whose call tree holds the op, and that the filter picks.
    pub fn entry_reaching(&self, op: OpRef, filter: EntryFilter) -> Option<Reached<'_>> {
        self.entry_reaching_function(self.function_of(op)?, filter)
    }

    /// An entry point whose call tree holds the function, and that the filter picks.
    pub fn entry_reaching_function(
        &self,
        function: Function,
        filter: EntryFilter,
    ) -> Option<Reached<'_>> {
        // Filters that share an address are the same code, and one with two is only run twice.
        self.entry_reaching_by(function, filter as usize, &|entry| filter(self, entry))
    }

    /// The same for a filter with state. Calls with one `key`, an address, must pick alike.
    pub fn entry_reaching_by(
        &self,
        function: Function,
        key: usize,
        filter: &dyn Fn(&EntryPoint) -> bool,
    ) -> Option<Reached<'_>> {
        if self.entry_points.all().is_empty() {
            return None;
        }
        let known = self.fact::<ReachOfFilters>();
        let at = known.0.borrow().iter().position(|(own, _)| *own == key);
        let at = at.unwrap_or_else(|| {
            let reach = reach(self, filter);
            known.0.borrow_mut().push((key, reach));
            known.0.borrow().len() - 1
        });
        self.reached(function, &known.0.borrow()[at].1)
    }

    fn reached(&self, function: Function, reach: &Rc<Reach<usize>>) -> Option<Reached<'_>> {
        let entry = &self.entry_points.all()[reach.root(function)?];
        Some(Reached {
            entry,
            callee: function,
            reach: reach.clone(),
        })
    }
}
