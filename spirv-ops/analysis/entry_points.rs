//! The entry points of a module, with their execution modes.

use crate::{
    Function, Module, OpRef, Value, match_op, op,
    spec::{ExecutionMode, ExecutionModeKind, ExecutionModel, List},
};
use alloc::{borrow::Cow, vec::Vec};
use hashbrown::HashMap;

/// An `OpEntryPoint` or an `OpConditionalEntryPointINTEL`.
#[derive(Clone, Debug)]
pub struct EntryPoint<'m> {
    /// Its declaration.
    pub op: OpRef<'m>,
    /// Its stage.
    pub model: ExecutionModel,
    /// The function that it runs.
    pub function: Function,
    /// The name that a pipeline selects it by.
    pub name: Cow<'m, str>,
    interface: List<'m, Value>,
}

impl<'m> EntryPoint<'m> {
    /// What the op declares, if it is such an op.
    pub fn of(op: OpRef<'m>) -> Option<Self> {
        let (model, function, name, interface) = match_op!(op {
            it: op::EntryPoint => {
                (it.execution_model(), it.entry_point(), it.name(), it.interface())
            },
            it: op::ConditionalEntryPointINTEL => {
                (it.execution_model(), it.entry_point(), it.name(), it.interface())
            },
            _ => return None,
        });
        Some(Self {
            op,
            model,
            function,
            name,
            interface,
        })
    }

    /// Whether its stage runs in workgroups.
    pub fn has_workgroups(&self) -> bool {
        use ExecutionModel as Model;
        matches!(
            self.model,
            Model::GLCompute
                | Model::Kernel
                | Model::TaskNV
                | Model::MeshNV
                | Model::TaskEXT
                | Model::MeshEXT
        )
    }

    /// The variables that it lists.
    pub fn interface(&self) -> List<'m, Value> {
        self.interface.clone()
    }
}

/// An `OpExecutionMode` or an `OpExecutionModeId`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mode<'m> {
    /// Its declaration.
    pub op: OpRef<'m>,
    /// The function of the entry points that it is for.
    pub function: Function,
    /// The mode, with its parameters.
    pub value: ExecutionMode,
}

impl<'m> Mode<'m> {
    /// What the op declares, if it is such an op.
    pub fn of(op: OpRef<'m>) -> Option<Self> {
        let (function, value) = match_op!(op {
            it: op::ExecutionMode => (it.entry_point(), it.mode()),
            it: op::ExecutionModeId => (it.entry_point(), it.mode()),
            _ => return None,
        });
        Some(Self {
            op,
            function,
            value,
        })
    }

    /// Which mode it is.
    pub fn kind(&self) -> ExecutionModeKind {
        self.value.kind()
    }
}

#[derive(Default)]
struct EntryFunction<'m> {
    /// Without repeats.
    models: Vec<ExecutionModel>,
    modes: Vec<Mode<'m>>,
}

/// A snapshot of the entry points of a module.
#[derive(Default)]
pub struct EntryPoints<'m> {
    all: Vec<EntryPoint<'m>>,
    models: Vec<ExecutionModel>,
    functions: HashMap<Function, EntryFunction<'m>>,
    first_modes: HashMap<(Function, ExecutionModeKind), usize>,
}

impl<'m> EntryPoints<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        let mut entry_points = Self::default();
        for op in module.globals() {
            if let Some(entry) = EntryPoint::of(op) {
                entry_points.add(entry);
            } else if let Some(mode) = Mode::of(op) {
                entry_points.add_mode(mode);
            }
        }
        entry_points
    }

    fn add(&mut self, entry: EntryPoint<'m>) {
        let function = self.functions.entry(entry.function).or_default();
        // Only the grammar's models are listed, which keeps both lists short.
        for models in [&mut function.models, &mut self.models] {
            if entry.model.info().is_some() && !models.contains(&entry.model) {
                models.push(entry.model);
            }
        }
        self.all.push(entry);
    }

    fn add_mode(&mut self, mode: Mode<'m>) {
        let modes = &mut self.functions.entry(mode.function).or_default().modes;
        self.first_modes
            .entry((mode.function, mode.kind()))
            .or_insert(modes.len());
        modes.push(mode);
    }

    /// In the module's order.
    pub fn all(&self) -> &[EntryPoint<'m>] {
        &self.all
    }

    /// The function of each, in the module's order.
    pub fn functions(&self) -> Vec<Function> {
        self.all.iter().map(|entry| entry.function).collect()
    }

    /// The execution models of the module, each once.
    pub fn models(&self) -> &[ExecutionModel] {
        &self.models
    }

    /// The execution models that a function is the entry point of, each once.
    pub fn models_of(&self, function: Function) -> &[ExecutionModel] {
        self.functions.get(&function).map_or(&[], |it| &it.models)
    }

    /// The execution modes of a function, in the module's order.
    pub fn modes(&self, function: Function) -> &[Mode<'m>] {
        self.functions.get(&function).map_or(&[], |it| &it.modes)
    }

    /// A function's first mode of one kind.
    pub fn mode(&self, function: Function, kind: ExecutionModeKind) -> Option<&Mode<'m>> {
        self.modes(function)
            .get(*self.first_modes.get(&(function, kind))?)
    }

    /// Whether a function has a mode of one kind.
    pub fn has_mode(&self, function: Function, kind: ExecutionModeKind) -> bool {
        self.first_modes.contains_key(&(function, kind))
    }
}
