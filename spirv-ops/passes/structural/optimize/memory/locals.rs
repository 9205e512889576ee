//! The variables of a function whose every use is known, with those uses.

use super::super::{super::common, super::debug_info, Body, context::Context, values};
use crate::{
    Block, Error, Id, Module, Op, OpRef, Type, Value,
    analysis::{Chain, Integer, Mutability, Ty},
    ir::{NewOp, Place},
    match_op, op,
    spec::{MemoryAccessBits, Opcode, Trait},
};
use alloc::vec::Vec;

/// How many indexes are followed. Chains on chains would otherwise be quadratic.
const MAX_PATH: usize = 16;

/// A `Function` variable that is only loaded, stored, copied and indexed.
pub struct Local {
    pub variable: Value,
    /// Of what it stores.
    pub ty: Type,
    pub initializer: Option<Value>,
    /// In the function's order.
    pub accesses: Vec<Access>,
    /// The chains on the variable itself, each with its first index if it has one.
    pub selections: Vec<(Op, Option<u32>)>,
    /// The chains on those.
    pub deeper_chains: Vec<Op>,
    /// The `OpCopyMemory`s from it and to it.
    pub copies: Vec<Op>,
    /// Other debug information about its address.
    pub remarks: Vec<Op>,
    pub has_dynamic_index: bool,
    /// Whether an access says how it is aligned.
    pub has_memory_operands: bool,
}

pub struct Access {
    pub op: Op,
    pub kind: AccessKind,
    pub block: Block,
    pub position: u64,
    pub path: Path,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccessKind {
    Load,
    Store,
    /// A `DebugDeclare`.
    Declare,
}

impl Access {
    pub fn is_whole(&self) -> bool {
        self.path.as_ref().is_some_and(Vec::is_empty)
    }
}

/// The variables whose types `is_wanted` picks. One whose first index may be no constant is left
/// out, as it can be neither split nor promoted.
pub fn survey(
    module: &Module,
    context: &Context,
    body: &Body,
    is_wanted: impl Fn(Type) -> bool,
) -> Vec<Local> {
    let local = |op: op::Variable| {
        let variable = op.result();
        let ty = module
            .pointee(op.result_type())
            .filter(|&it| is_wanted(it))?;
        let is_plain = context.mutability[variable] == Mutability::ByEffects
            && values::has_only_hints(module, variable);
        is_plain.then(|| Local::new(op, ty))?
    };
    let variables = opening(module, body.cfg.blocks()[0]).filter_map(OpRef::cast);
    variables.filter_map(local).collect()
}

/// The ops that an entry block's variables are among.
fn opening(module: &Module, entry: Block) -> impl Iterator<Item = OpRef<'_>> {
    let ops = module.block(entry).into_iter().flat_map(|it| it.ops());
    ops.take_while(|op| op.is(Trait::Variable) || op.is(Trait::Location) || op.is_debug_info())
}

/// The part of a variable that a pointer leads to, or `None` past an index that is no constant.
pub type Path = Option<Vec<u32>>;

impl Local {
    fn new(op: op::Variable, ty: Type) -> Option<Self> {
        let module = op.module();
        let mut local = Self {
            variable: op.result(),
            ty,
            initializer: op.initializer(),
            accesses: Vec::new(),
            selections: Vec::new(),
            deeper_chains: Vec::new(),
            copies: Vec::new(),
            remarks: Vec::new(),
            has_dynamic_index: false,
            has_memory_operands: false,
        };
        let mut chains = Vec::new();
        let mut next = Some((op.result().id(), Some(Vec::new())));
        while let Some((pointer, path)) = next {
            for user in module.uses(pointer).map(|it| it.op()) {
                match Chain::of(user) {
                    Some(chain) => chains.push((user.result()?, local.add_chain(&chain, &path)?)),
                    None => local.add_use(user, pointer, &path)?,
                }
            }
            next = chains.pop();
        }
        local.accesses.sort_unstable_by_key(|it| it.position);
        Some(local)
    }

    /// Gives where the chain leads, or `None` if the variable is to be left alone.
    fn add_chain(&mut self, chain: &Chain, base: &Path) -> Option<Path> {
        let own = stays_inside(chain).then(|| constant_path(chain))?;
        let is_constant = own.len() == chain.indexes.clone().count();
        match own.first() {
            _ if chain.base != self.variable => self.deeper_chains.push(chain.op.handle()),
            None if !is_constant => return None,
            first => self.selections.push((chain.op.handle(), first.copied())),
        }
        let path = base.as_ref().filter(|_| is_constant);
        let path = path.map(|base| [&base[..], &own].concat());
        let path = path.filter(|path| path.len() <= MAX_PATH);
        self.has_dynamic_index |= path.is_none();
        Some(path)
    }

    /// Gives `None` if the pointer escapes.
    fn add_use(&mut self, op: OpRef, pointer: Id, path: &Path) -> Option<()> {
        if let Some(kind) = access_kind(op, pointer, self) {
            self.has_memory_operands |= memory_operands(op).is_some();
            self.accesses.push(Access {
                op: op.handle(),
                kind,
                block: op.parent_block()?.id(),
                position: op.position(),
                path: path.clone(),
            });
        } else if is_plain_copy(op) {
            self.copies.push(op.handle());
        } else if op.is_debug_info() {
            self.remarks.push(op.handle());
        } else {
            return None;
        }
        Some(())
    }
}

fn access_kind(op: OpRef, pointer: Id, local: &Local) -> Option<AccessKind> {
    match_op!(op {
        _load: op::Load => is_plain_access(op).then_some(AccessKind::Load),
        store: op::Store => {
            (store.object().id() != pointer && is_plain_access(op)).then_some(AccessKind::Store)
        },
        _ => {
            let declares = debug_info::name(op) == Some("DebugDeclare");
            (declares && pointer == local.variable.id()).then_some(AccessKind::Declare)
        },
    })
}

/// The mask of a load or a store.
fn memory_operands(op: OpRef) -> Option<MemoryAccessBits> {
    let mask = match op.opcode() {
        Opcode::Load => op.words().get(4),
        Opcode::Store => op.words().get(3),
        _ => None,
    };
    mask.map(|&mask| MemoryAccessBits::new(mask))
}

/// Whether a load or a store has no memory operands but hints.
pub fn is_plain_access(op: OpRef) -> bool {
    let hints = MemoryAccessBits::Aligned | MemoryAccessBits::Nontemporal;
    memory_operands(op).is_none_or(|mask| hints.contains(mask))
}

/// Whether it is a typed chain that steps to no other object.
fn stays_inside(chain: &Chain) -> bool {
    let module = chain.op.module();
    let is_zero = |element| Integer::of(module, element).is_some_and(|it| it.signed() == 0);
    let result_type = chain.op.result_type();
    chain.base_type.is_none()
        && chain.element.is_none_or(is_zero)
        && result_type.is_some_and(|ty| module.pointee(ty).is_some())
        && (chain.op.result()).is_some_and(|it| values::has_only_hints(module, it))
}

/// A chain's indexes, for as long as they are constants within their bounds.
fn constant_path(chain: &Chain) -> Vec<u32> {
    let module = chain.op.module();
    let mut ty = Ty::of(module, chain.base).pointee();
    let step = |index| {
        let index = values::index_below(module, index, ty?.count())?;
        ty = ty?.constituent(Some(index));
        Some(index)
    };
    chain.indexes.clone().map_while(step).collect()
}

/// Whether it is an `OpCopyMemory` that a load and a store can stand for.
fn is_plain_copy(op: OpRef) -> bool {
    let pointee = |pointer| Ty::of(op.module(), pointer).inner_id();
    op.cast::<op::CopyMemory>().is_some_and(|copy| {
        let has_no_operands = op.operands().count() == 2;
        has_no_operands && pointee(copy.source()) == pointee(copy.target())
    })
}

/// Makes each `OpCopyMemory` of the variables a load and a store. Tells whether there was any.
pub fn expand_copies(module: &mut Module, locals: &[Local]) -> Result<bool, Error> {
    let mut is_changed = false;
    for &op in locals.iter().flat_map(|local| &local.copies) {
        // One between two of them comes up twice.
        let Some(copy) = module.op(op)?.cast::<op::CopyMemory>() else {
            continue;
        };
        let (source, target) = (copy.source(), copy.target());
        let ty = Ty::of(module, source).inner_id();
        let ty = ty.ok_or_else(|| common::wrong_id(source, "a typed pointer"))?;
        let load = NewOp::new(Opcode::Load).typed(ty).operand(source);
        let value = common::define(module, Place::Before(op), load)?;
        module.set_op(op, NewOp::new(Opcode::Store).operand((target, value)))?;
        is_changed = true;
    }
    Ok(is_changed)
}

/// The place after a function's variables.
pub fn after_variables(module: &Module, entry: Block) -> Result<Place, Error> {
    let last = opening(module, entry)
        .filter(|op| op.is(Trait::Variable))
        .last();
    Ok(Place::After(last.unwrap_or(module.op(entry)?).handle()))
}
