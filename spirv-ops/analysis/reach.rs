//! What entry points reach: which of them run a function, and which variables each one uses.

use super::{Analyses, EntryPoint, Reach, Variable};
use crate::{
    Function, Value,
    spec::{ExecutionModeKind, ExecutionModel, StorageClass, Version},
};
use alloc::{rc::Rc, vec::Vec};
use core::{cell::RefCell, ops::Deref};
use hashbrown::HashMap;

/// From this version on, an entry point lists every global variable that it uses, and not only
/// inputs and outputs.
pub(crate) const FULL_INTERFACES: Version = Version::new(1, 4);

/// Some of a module's entry points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Entries {
    /// All of them.
    All,
    /// Those of one execution model.
    Stage(ExecutionModel),
    /// Those that have an execution mode.
    WithMode(ExecutionModeKind),
    /// Those of one execution model that have none of some modes.
    WithoutModes(ExecutionModel, &'static [ExecutionModeKind]),
}

/// What each choice of entry points reaches, labelled with their places in the module.
pub(super) type Reaches = RefCell<HashMap<Entries, Rc<Reach<usize>>>>;

/// An entry point whose call tree holds a function. It dereferences to the entry point.
#[derive(Clone, Debug)]
pub struct Reached<'a> {
    entry: &'a EntryPoint<'a>,
    callee: Function,
    reach: Rc<Reach<usize>>,
}

impl Reached<'_> {
    /// The function, its caller and so on, up to the entry point.
    pub fn callers(&self) -> impl Iterator<Item = Function> {
        self.reach.callers(self.callee)
    }
}

impl<'a> Deref for Reached<'a> {
    type Target = EntryPoint<'a>;

    fn deref(&self) -> &EntryPoint<'a> {
        self.entry
    }
}

/// The global variables that the call tree of each entry point uses.
#[derive(Clone, Debug)]
pub struct GlobalUses(HashMap<Function, Rc<[Value]>>);

impl GlobalUses {
    /// Those of an entry point's function, by id.
    pub fn of(&self, function: Function) -> &[Value] {
        self.0.get(&function).map_or(&[], |variables| variables)
    }

    pub(crate) fn covers(&self, function: Function) -> bool {
        self.0.contains_key(&function)
    }
}

impl Analyses<'_> {
    /// The first of some entry points whose call tree holds the function.
    pub fn entry_reaching(&self, function: Function, entries: Entries) -> Option<Reached<'_>> {
        let all = self.entry_points().all();
        if all.is_empty() {
            return None;
        }
        let mut reaches = self.reaches.borrow_mut();
        let reach = reaches.entry(entries).or_insert_with(|| {
            let picked = (0..all.len()).filter(|&at| self.is_among(&all[at], entries));
            Rc::new(self.calls().reach(picked.map(|at| (all[at].function, at))))
        });
        Some(Reached {
            entry: &all[reach.root(function)?],
            callee: function,
            reach: reach.clone(),
        })
    }

    /// An entry point whose call tree holds the function, and whose execution model the test picks.
    pub fn stage_reaching_function(
        &self,
        function: Function,
        is_picked: impl Fn(ExecutionModel) -> bool,
    ) -> Option<Reached<'_>> {
        let models = self.entry_points().models().iter().copied();
        let mut picked = models.filter(|&model| is_picked(model));
        picked.find_map(|model| self.entry_reaching(function, Entries::Stage(model)))
    }

    fn is_among(&self, entry: &EntryPoint, entries: Entries) -> bool {
        let has = |&mode: &ExecutionModeKind| self.entry_points().has_mode(entry.function, mode);
        match entries {
            Entries::All => true,
            Entries::Stage(model) => entry.model == model,
            Entries::WithMode(mode) => has(&mode),
            Entries::WithoutModes(model, modes) => entry.model == model && !modes.iter().any(has),
        }
    }

    /// Which of the variables that `is_wanted` picks each entry point uses. The answer can be as
    /// large as entry points times variables, so pick no more than is needed.
    pub fn global_uses(&self, is_wanted: impl Fn(&Variable) -> bool) -> GlobalUses {
        self.global_uses_up_to(usize::MAX, is_wanted)
    }

    /// The same, but entry points are left out once their uses come to more than `max_uses`.
    pub(crate) fn global_uses_up_to(
        &self,
        max_uses: usize,
        is_wanted: impl Fn(&Variable) -> bool,
    ) -> GlobalUses {
        let roots = self.entry_points().functions();
        if roots.is_empty() {
            return GlobalUses(HashMap::new());
        }
        GlobalUses(
            self.calls()
                .gather_up_to(max_uses, &roots, |id, found: &mut Vec<Value>| {
                    found.extend(self.variable(id).filter(&is_wanted).map(|it| it.result));
                }),
        )
    }
}

impl Variable<'_> {
    /// Whether an entry point that uses it must list it, in a module of this version.
    pub fn belongs_in_interface(&self, version: Version) -> bool {
        match self.storage_class {
            StorageClass::Input | StorageClass::Output => true,
            StorageClass::Function => false,
            _ => version >= FULL_INTERFACES,
        }
    }
}
