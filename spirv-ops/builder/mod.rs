//! Building modules, and inserting into those that exist.
//!
//! [`Builder`] has a method for every op, under its name in `snake_case`; extended ops have their set's module in
//! front, as in `gl_sqrt`. An op with optional operands also has a method ending in `_with`, which takes [`options`].

mod control_flow;
mod emit;
mod finish;
mod functions;
mod infer;
mod methods;
mod optional;
mod session;
mod values;

pub use control_flow::Carried;
pub use finish::FinishError;
pub use functions::Position;
pub use methods::options;
pub use optional::Options;
pub use session::Replacement;
pub use values::Scalar;

use crate::{
    Error, Module, Type,
    spec::{AddressingModel, MemoryModel, Version},
};
use alloc::{collections::BTreeSet, vec::Vec};
use hashbrown::{HashMap, HashSet};

/// Adds ops to a module, each in its right section or at the insertion point.
///
/// Methods return handles, not results. The first mistake is kept, later calls do nothing, and [`Builder::finish`]
/// returns the error. Equal types and constants are one.
///
/// ```
/// use spirv_ops::{Builder, spec::*};
///
/// let mut b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450);
/// let void = b.type_void();
/// let main = b.function(void, &[], |b, _| {
///     let two = b.scalar(2.0f64);
///     b.gl_sqrt(two);
/// });
/// b.entry_point(ExecutionModel::GLCompute, main, "main", &[]);
/// b.execution_mode(main, ExecutionMode::LocalSize(1, 1, 1));
/// let module = b.finish()?;
/// assert!(module.capabilities().any(|it| it == Capability::Float64));
/// # Ok::<(), spirv_ops::builder::FinishError>(())
/// ```
#[derive(Debug)]
pub struct Builder {
    module: Module,
    error: Option<Error>,
    /// The op after which the next op of a function goes, or 0.
    cursor: u32,
    /// The op before which new types and constants go, or 0 for the end of their section.
    global_limit: u32,
    /// Ops from this index on are the builder's own.
    first_own_op: u32,
    /// Ids handed out for blocks and pointers that are not yet defined.
    promised: BTreeSet<u32>,
    /// Arrays and pointers that more than one caller was given.
    shared: HashSet<u32>,
    /// Types that were made with their decorations, by both.
    layouts: HashMap<(Vec<u32>, crate::ir::Layout), u32>,
    /// The function that last got a local variable, and that variable.
    last_local: (u32, u32),
    next_type: Option<Type>,
    loops: Vec<control_flow::Loop>,
    /// The merge block last begun that no branch leads to.
    dead_block: u32,
    /// The `OpLine` operands to repeat in each new block, or zeros.
    line: [u32; 3],
    /// The former words of ops that are not the builder's own.
    overwritten: Vec<(u32, Vec<u32>)>,
    /// Each op that was moved, and the one that it came after.
    moved: Vec<(u32, u32)>,
}

impl Builder {
    /// Starts an empty module.
    pub fn new(addressing: AddressingModel, memory: MemoryModel) -> Self {
        let mut builder = Self::from(Module::new(Version::new(1, 0)));
        builder.memory_model(addressing, memory);
        builder
    }

    /// Names the module. Dialect text carries the name; a binary does not.
    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        self.module.set_module_name(Some(name));
        self
    }

    /// Sets the lowest version that the module is to have. [`Builder::finish`] raises it if an op needs more.
    #[must_use]
    pub fn at_least(mut self, version: Version) -> Self {
        self.module.set_version(version);
        self
    }

    /// The module so far.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The first mistake so far.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Gives the next op this result type, in place of the one that it would infer: `b.typed(int).i_add(x, y)`.
    pub fn typed(&mut self, result_type: Type) -> &mut Self {
        self.next_type = Some(result_type);
        self
    }

    /// Runs a step unless one has failed, and keeps its error. What stands for an id is then 0.
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<u32, Error>) -> u32 {
        if self.error.is_some() {
            return 0;
        }
        step(self).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            0
        })
    }

    fn fail(&mut self, reason: impl core::fmt::Display) {
        self.error
            .get_or_insert_with(|| crate::ir::invalid(reason).into());
    }
}

/// Goes on building a module that exists. There is no insertion point at first.
impl From<Module> for Builder {
    fn from(module: Module) -> Self {
        Self {
            first_own_op: module.op_capacity() as u32,
            module,
            error: None,
            cursor: 0,
            global_limit: 0,
            promised: BTreeSet::new(),
            shared: HashSet::new(),
            layouts: HashMap::new(),
            last_local: (0, 0),
            next_type: None,
            loops: Vec::new(),
            dead_block: 0,
            line: [0; 3],
            overwritten: Vec::new(),
            moved: Vec::new(),
        }
    }
}
