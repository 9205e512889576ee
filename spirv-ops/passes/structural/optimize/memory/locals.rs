//! The variables of a function whose every use is known, with those uses.

use super::super::{super::common, super::debug_info, Body, context::Context, values};
use crate::{
    Block, Error, Id, Module, Op, OpRef, Type, Value,
    analysis::{Chain, Integer, Mutability, Ty},
    ir::{NewOp, Place},
    match_op, op,
    spec::{MemoryAccessBits, Opcode},
};
use alloc::vec::Vec;
use hashbrown::HashMap;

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
    /// The chains on the variable itself, each with its first index if that is a constant.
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
    escapes: bool,
}

pub struct Access {
    pub op: Op,
    pub kind: AccessKind,
    pub block: Block,
    /// Rises along the function.
    pub order: usize,
    /// The part that it reaches, or `None` past an index that is no constant.
    pub path: Option<Vec<u32>>,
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

/// A variable, or a chain into one.
struct Pointer {
    local: usize,
    path: Option<Vec<u32>>,
}

#[derive(Default)]
struct Survey {
    locals: Vec<Local>,
    pointers: HashMap<Id, Pointer>,
}

/// Reads the function once.
pub fn survey(module: &Module, context: &Context, body: &Body) -> Result<Vec<Local>, Error> {
    let mut survey = Survey::default();
    let entry = body.cfg.blocks()[0];
    let mut block = entry;
    // A phi may use a chain that comes later.
    let mut phis = Vec::new();
    for (order, op) in common::function(module, body.function)?.ops().enumerate() {
        match_op!(op {
            label: op::Label => block = label.result(),
            variable: op::Variable => survey.add_variable(context, variable),
            _phi: op::Phi => phis.push(op),
            _ => survey.add_uses(op, block, order),
        });
        if block != entry && survey.locals.is_empty() {
            break;
        }
    }
    for phi in phis {
        survey.add_uses(phi, block, 0);
    }
    survey.locals.retain(|local| !local.escapes);
    Ok(survey.locals)
}

impl Survey {
    fn add_variable(&mut self, context: &Context, op: op::Variable) {
        let module = op.module();
        let variable = op.result();
        let is_plain = context.mutability[variable] == Mutability::ByEffects
            && values::has_only_hints(module, variable);
        let Some(ty) = module.pointee(op.result_type()).filter(|_| is_plain) else {
            return;
        };
        let pointer = Pointer {
            local: self.locals.len(),
            path: Some(Vec::new()),
        };
        self.pointers.insert(variable.id(), pointer);
        self.locals.push(Local {
            variable,
            ty,
            initializer: op.initializer(),
            accesses: Vec::new(),
            selections: Vec::new(),
            deeper_chains: Vec::new(),
            copies: Vec::new(),
            remarks: Vec::new(),
            has_dynamic_index: false,
            has_memory_operands: false,
            escapes: false,
        });
    }

    fn add_uses(&mut self, op: OpRef, block: Block, order: usize) {
        if !self.pointers.is_empty() {
            op.for_each_use(|id| self.add_use(op, id, block, order));
        }
    }

    fn add_use(&mut self, op: OpRef, used: Id, block: Block, order: usize) {
        let Some(pointer) = self.pointers.get(&used) else {
            return;
        };
        let local = &mut self.locals[pointer.local];
        if let Some(kind) = access_kind(op, used, local) {
            local.has_memory_operands |= memory_operands(op).is_some();
            local.accesses.push(Access {
                op: op.handle(),
                kind,
                block,
                order,
                path: pointer.path.clone(),
            });
        } else if let Some(chain) = Chain::of(op).filter(stays_inside)
            && let Some(result) = op.result()
        {
            let own = constant_path(&chain);
            let is_constant = own.len() == chain.indexes.clone().count();
            if chain.base == local.variable {
                local.selections.push((op.handle(), own.first().copied()));
            } else {
                local.deeper_chains.push(op.handle());
            }
            let path = pointer.path.as_ref().filter(|_| is_constant);
            let path = path.map(|base| [&base[..], &own].concat());
            let path = path.filter(|path| path.len() <= MAX_PATH);
            local.has_dynamic_index |= path.is_none();
            let local = pointer.local;
            self.pointers.insert(result, Pointer { local, path });
        } else if is_plain_copy(op) {
            local.copies.push(op.handle());
        } else if op.is_debug_info() {
            local.remarks.push(op.handle());
        } else {
            local.escapes = true;
        }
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
    let ops = module.block(entry).into_iter().flat_map(|it| it.ops());
    let last = ops.filter(|op| op.is(crate::spec::Trait::Variable)).last();
    Ok(Place::After(last.unwrap_or(module.op(entry)?).handle()))
}
