//! Building modules, and inserting into those that exist. Start at [`Builder`].

// In the order in which the page of `Builder` is to show their methods.
mod start;

mod finish;

mod values;

mod functions;

mod control_flow;

mod constructs;
mod loops;

mod resources;

mod layout;
mod types;

mod images;
mod scopes;

mod annotations;
mod emit;
mod infer;
mod join;
mod methods;
mod optional;
mod placement;
mod rules;
mod session;

pub use finish::FinishError;
pub use functions::Position;
pub use images::{ImageDepth, ImageType};
pub use join::Carried;
#[cfg(doc)]
pub use methods::OpMethods;
pub use methods::options;
pub use optional::Options;
pub use scopes::OrValue;
pub use session::Replacement;
pub use values::Scalar;

use crate::{
    Block, Error, Function, Id, Module, Op, Type,
    diagnostic::{Call, Result},
    ir::invalid,
    spec::{LoopControl, SelectionControl, words::Decode},
};
use alloc::{collections::BTreeSet, vec::Vec};
use core::{fmt::Display, ops::Range, panic::Location};
use hashbrown::{HashMap, HashSet};

/// Adds ops to a module, each in its right section or at the insertion point.
///
/// Methods return handles, not results. The first mistake is kept, with the call that made it;
/// later calls do nothing, and [`Builder::finish`] returns the error. Equal types and constants
/// are one.
///
/// | To | Call |
/// |---|---|
/// | Start and end | [`new`](Self::new), [`finish`](Self::finish) |
/// | Get a type | [`scalar_type`](Self::scalar_type), [`vector_type`](Self::vector_type) |
/// | Get a constant | [`scalar`](Self::scalar), [`constant`](Self::constant) |
/// | Declare a variable | [`local`](Self::local), [`global`](Self::global) |
/// | Bind a resource | [`storage_buffer`](Self::storage_buffer), [`resource`](Self::resource) |
/// | Read a built-in | [`built_in_input`](Self::built_in_input) |
/// | Define a function | [`function`](Self::function) |
/// | Branch | [`if_else`](Self::if_else), [`begin_if`](Self::begin_if) |
/// | Loop | [`for_range`](Self::for_range), [`begin_loop`](Self::begin_loop) |
/// | Add any other op | One of the [methods for single ops](OpMethods) |
///
/// Every op has a method under its name in `snake_case`, such as `i_add` or `entry_point`.
/// Extended ops have their set's module in front, as in `gl_sqrt`. An op with optional operands
/// also has a method ending in `_with`, which takes [`options`].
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
    /// The indexes of the ops that each call added, in rising order.
    calls: Vec<(Range<u32>, Call)>,
    /// Whether a step is under way, to whose call any inner step belongs.
    is_in_step: bool,
    next: NextOp,
    /// Ops from this index on are the builder's own.
    first_own_op: u32,
    /// The older ops that were given other words.
    overwritten: Vec<Op>,
    /// Ids handed out for blocks and pointers that are not yet defined.
    promised: BTreeSet<u32>,
    /// How many parameters the functions have that were declared after a mistake.
    stand_in_functions: HashMap<Function, usize>,

    /// The op after which the next op of a function goes.
    cursor: Option<Op>,
    /// The op before which new types and constants go, if not at the end of their section.
    global_limit: Option<Op>,
    /// The function that last got a local variable, and that variable.
    last_local: Option<(Function, Op)>,
    /// In an edit, the block that the insertion point started in.
    first_block: Option<Block>,
    /// In an edit, the op that is being replaced.
    replaced: Option<Op>,
    /// The `OpLine` operands to repeat in each new block.
    line: Option<[u32; 3]>,

    /// Arrays and pointers that more than one caller was given.
    shared: HashSet<Type>,
    /// Types that were made with their decorations, by both.
    decorated_types: HashMap<(Vec<u32>, crate::ir::Layout), Type>,
    /// What [`Builder::explicit_layout`] made of each array and struct.
    explicit_layouts: HashMap<layout::Key, Type>,
    built_ins: Vec<resources::BuiltInVariable>,

    /// The constructs that have begun and not ended, outermost first.
    constructs: Vec<constructs::Construct>,
    /// The merge block last begun that no branch leads to.
    orphan: Option<Block>,
    /// Such blocks, and those that only they lead to.
    unreached: HashSet<Block>,
}

/// What the caller has chosen for the next op or construct.
#[derive(Debug, Default)]
struct NextOp {
    result_type: Option<Type>,
    selection_control: SelectionControl,
    loop_control: LoopControl,
}

impl Builder {
    /// Runs a step unless one has failed, and keeps its error.
    #[track_caller]
    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        if self.error.is_some() {
            return None;
        }
        let call = Location::caller();
        let first_op = self.module.op_capacity() as u32;
        let is_inner = core::mem::replace(&mut self.is_in_step, true);
        let outcome = step(self);
        self.is_in_step = is_inner;
        let added = first_op..self.module.op_capacity() as u32;
        if !is_inner && !added.is_empty() {
            self.calls.push((added, call));
        }
        // An inner step's error names a call in the library, so the outer step's call replaces it.
        let error = self
            .error
            .take()
            .or_else(|| outcome.as_ref().err().cloned());
        self.error = error.map(|error| error.made_by(Some(call)));
        outcome.ok().filter(|_| self.error.is_none())
    }

    #[track_caller]
    fn fail(&mut self, reason: impl Display) {
        self.fail_at(Location::caller(), reason);
    }

    fn fail_at(&mut self, call: Call, reason: impl Display) {
        self.error
            .get_or_insert_with(|| Error::from(invalid(reason)).made_by(Some(call)));
    }
}

/// The number in the handles that are returned after a mistake. No op takes it.
const NO_ID: u32 = 0;

/// Goes on building a module that exists. There is no insertion point at first.
impl From<Module> for Builder {
    fn from(module: Module) -> Self {
        Self {
            first_own_op: module.op_capacity() as u32,
            module,
            error: None,
            calls: Vec::new(),
            is_in_step: false,
            next: NextOp::default(),
            overwritten: Vec::new(),
            promised: BTreeSet::new(),
            stand_in_functions: HashMap::new(),
            cursor: None,
            global_limit: None,
            last_local: None,
            first_block: None,
            replaced: None,
            line: None,
            shared: HashSet::new(),
            decorated_types: HashMap::new(),
            explicit_layouts: HashMap::new(),
            built_ins: Vec::new(),
            constructs: Vec::new(),
            orphan: None,
            unreached: HashSet::new(),
        }
    }
}

/// An op's result as the handle that its method returns.
fn handle<R: for<'w> Decode<'w>>(result: Option<Id>) -> R {
    R::decode(&mut &[result.map_or(NO_ID, Id::get)][..])
}
