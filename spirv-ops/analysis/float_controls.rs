//! How floats behave in each function, by the execution modes of the entry points that reach it.

use super::{
    Analyses, Entries, Mode,
    algebra::{FLOAT_DECORATIONS, FLOAT_MODES},
};
use crate::{
    Function, Module,
    ir::{Decorations, IdTable},
    spec::{DecorationKind, ExecutionModeKind, LinkageType},
};
use alloc::vec::Vec;

bitflags::bitflags! {
    /// The ways in which floats of some width may differ from the default of IEEE 754.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FloatControls: u8 {
        /// Results are not rounded to the nearest.
        const ROUNDING = 1;
        /// Denormal numbers must be flushed to zero.
        const DENORMALS = 1 << 1;
        /// Both.
        const ANY = Self::ROUNDING.bits() | Self::DENORMALS.bits();
    }
}

impl FloatControls {
    /// Those of all the entry points of a module together, which hold for its constants.
    pub fn of_module(module: &Module) -> Self {
        let of_mode = |mode: Mode| {
            let row = FLOAT_MODES.iter().find(|it| it.0 == mode.kind().get());
            row.map(|it| it.1)
        };
        let modes = module.globals().filter_map(Mode::of);
        modes.filter_map(of_mode).collect()
    }

    /// Those that a function's own decorations give it.
    pub fn of_decorations(decorations: Decorations, function: Function) -> Self {
        let rows = FLOAT_DECORATIONS.iter();
        let given = rows.filter(|it| decorations.has(function, DecorationKind::new(it.0)));
        given.map(|it| it.1).collect()
    }
}

impl Analyses<'_> {
    /// The float controls of each function. What is exported may be linked to any entry point.
    pub fn float_controls(&self) -> IdTable<FloatControls> {
        let mut table = IdTable::<FloatControls>::new(self.module);
        let decorations = self.decorations();
        let functions: Vec<Function> = self.module.functions().map(|it| it.id()).collect();
        let has_own = |&&function: &&Function| !own_controls(decorations, function).is_empty();
        let mut sources = functions.iter().filter(has_own).peekable();
        if sources.peek().is_none() && FloatControls::of_module(self.module).is_empty() {
            return table;
        }
        let reach = self.calls().reach(sources.map(|&it| (it, ())));
        for function in functions {
            if reach.root(function).is_some() {
                table[function] = FloatControls::ANY;
            }
            for &(mode, controls) in FLOAT_MODES {
                let entries = Entries::WithMode(ExecutionModeKind::new(mode));
                if self.entry_reaching(function, entries).is_some() {
                    table[function] |= controls;
                }
            }
        }
        table
    }
}

/// What a function's own decorations leave open.
fn own_controls(decorations: Decorations, function: Function) -> FloatControls {
    let linkage = decorations.find(function, DecorationKind::LinkageAttributes);
    let linkage = linkage.and_then(|it| it.parameters.last().copied());
    if linkage.is_some_and(|it| it != LinkageType::Import.get()) {
        return FloatControls::ANY;
    }
    FloatControls::of_decorations(decorations, function)
}
