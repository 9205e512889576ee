//! Writing the values of specialization constants as plain constants.

use super::{
    super::{common, error::PassError, optimize::values},
    Freeze, SpecializeOptions,
};
use crate::{
    Error, Id, Module, Op, OpRef, Type, Value,
    analysis::{ConstantProblem, Constants, Decorations, Evaluated},
    ir::{NewOp, Place},
    spec::{DecorationKind, OpInfo, Opcode, Trait},
};
use alloc::{format, vec, vec::Vec};
use hashbrown::{HashMap, HashSet};

/// How many parts of composites may be written out, and how many more for each constant.
const FREE_STEPS: usize = 1 << 18;
const STEPS_PER_CONSTANT: usize = 16;

/// A composite of more parts that equals an earlier constant gives way to that one.
const MAX_REPEATED_PARTS: usize = 16;

/// One step of a program for a stack of ids, which makes the parts of a constant before the whole.
enum Step {
    /// Pushes a constant that is there.
    Reuse(Id),
    /// Makes a constant without parts.
    Leaf(Type, Option<u128>),
    /// Makes a constant of the last `parts` ids.
    Composite {
        opcode: Opcode,
        ty: Type,
        parts: usize,
    },
}

enum Change {
    /// The op and its continuations keep their operands.
    Opcodes(Vec<(Op, Opcode)>),
    /// The op becomes what the last step makes.
    Steps(Vec<Step>),
    /// Its users take this constant.
    Alias(Id),
}

/// A specialization constant that becomes a plain one.
pub(super) struct Frozen {
    pub id: Id,
    /// Whether it was given a value, or is computed from one that was.
    pub is_given: bool,
    change: Change,
}

impl Frozen {
    /// In the module's order.
    pub fn all(module: &Module, options: &SpecializeOptions) -> Result<Vec<Self>, PassError> {
        let evaluated = Constants::new(module, &options.values).map_err(PassError::Constant)?;
        let given = options.values.resolve(module);
        let given = given.map_err(PassError::Constant)?;
        let mut frozen = Vec::new();
        let mut steps_left = FREE_STEPS;
        let mut from_given = HashSet::new();
        // Those that a pipeline can still set, those that only a device can work out, and all that
        // are made of either.
        let mut open = HashSet::new();
        let mut unknown = HashSet::new();
        for op in module.globals().filter(|op| op.is(Trait::Specialization)) {
            let Some(value) = op.result().and_then(|id| module.value(id)) else {
                continue;
            };
            let id = value.id();
            let spec_id = Decorations::new(module).literal(id, DecorationKind::SpecId);
            let has_value = spec_id.is_some_and(|it| given.contains_key(&it));
            let stays_open = options.freeze == Freeze::Given && spec_id.is_some() && !has_value;
            if stays_open || uses_any(op, &open) {
                open.insert(id);
                continue;
            }
            let Some(change) = change(op, value, &evaluated, uses_any(op, &unknown))? else {
                unknown.insert(id);
                continue;
            };
            if let Change::Steps(steps) = &change {
                let left = (steps_left + STEPS_PER_CONSTANT).checked_sub(steps.len());
                steps_left = left.ok_or(PassError::ConstantTooLarge { value })?;
            }
            let is_given = has_value || uses_any(op, &from_given);
            from_given.extend(is_given.then_some(id));
            frozen.push(Self {
                id,
                is_given,
                change,
            });
        }
        Ok(frozen)
    }
}

fn pieces(op: OpRef) -> impl Iterator<Item = OpRef> {
    op.continuations().chain([op])
}

fn uses_any(op: OpRef, ids: &HashSet<Id>) -> bool {
    let mut found = false;
    pieces(op).for_each(|piece| piece.for_each_use(|id| found |= ids.contains(&id)));
    found
}

/// What becomes of a constant, or `None` if it has no value.
fn change(
    op: OpRef,
    value: Value,
    constants: &Constants,
    has_unknown_part: bool,
) -> Result<Option<Change>, PassError> {
    let evaluated = constants.get(value);
    let is_scalar = evaluated.is_ok_and(|it| it.bits().is_some());
    if !is_scalar && !has_unknown_part && plain_opcode(op).is_some() {
        let plain = pieces(op).filter_map(|op| Some((op.handle(), plain_opcode(op)?)));
        return Ok(Some(Change::Opcodes(plain.collect())));
    }
    let evaluated = match evaluated {
        Ok(evaluated) => evaluated,
        Err(error) if error.problem == ConstantProblem::TooLarge => {
            return Err(PassError::ConstantTooLarge { value: error.value });
        }
        Err(_) => return Ok(None),
    };
    let is_large = evaluated.parts().nth(MAX_REPEATED_PARTS).is_some();
    let earlier = evaluated.origin().filter(|&it| it != value && is_large);
    Ok(Some(match earlier {
        Some(earlier) if values::has_only_hints(op.module(), value) => Change::Alias(earlier.id()),
        _ => Change::Steps(steps(evaluated)),
    }))
}

/// The op that says the same and cannot be specialized, as `OpConstantComposite` does for
/// `OpSpecConstantComposite`.
fn plain_opcode(op: OpRef) -> Option<Opcode> {
    let kind = op.opcode().name()?.strip_prefix("OpSpec")?;
    let plain = OpInfo::named(&format!("Op{kind}"))?;
    Some(Opcode::new(plain.number().try_into().ok()?))
}

pub(super) fn write(module: &mut Module, frozen: Vec<Frozen>) -> Result<(), Error> {
    let mut leaves = HashMap::new();
    let mut aliases = Vec::new();
    for Frozen { id, change, .. } in frozen {
        module.remove_decoration(id, DecorationKind::SpecId);
        match change {
            Change::Opcodes(pieces) => {
                for (op, opcode) in pieces {
                    let old = module.op(op)?;
                    let new = NewOp::new(opcode).operands(old.operands().map(|it| it.words()));
                    module.set_op(op, old.result_type().into_iter().fold(new, NewOp::typed))?;
                }
            }
            Change::Steps(steps) => {
                let new = run(module, module.op(id)?.handle(), steps, &mut leaves)?;
                module.set_op(id, new)?;
            }
            Change::Alias(earlier) => {
                module.replace_uses_if(id, earlier, |_| true)?;
                aliases.push(id);
            }
        }
    }
    module.erase_all(aliases)
}

fn steps(whole: Evaluated) -> Vec<Step> {
    // Each composite comes before its parts here, last part first, and the list is then reversed.
    let mut steps = Vec::new();
    let mut open = vec![whole];
    while let Some(value) = open.pop() {
        let ty = value.ty();
        steps.push(match value.origin().filter(|_| !steps.is_empty()) {
            Some(origin) => Step::Reuse(origin.id()),
            None if value.is_null() || value.bits().is_some() => Step::Leaf(ty, value.bits()),
            None => {
                let before = open.len();
                let (opcode, listed) = match value.is_replicated() {
                    true => (Opcode::ConstantCompositeReplicateEXT, 1),
                    false => (Opcode::ConstantComposite, usize::MAX),
                };
                open.extend(value.parts().take(listed));
                let parts = open.len() - before;
                Step::Composite { opcode, ty, parts }
            }
        });
    }
    steps.reverse();
    steps
}

/// Puts the parts that the steps make ahead of `op`, and returns the whole.
fn run(
    module: &mut Module,
    op: Op,
    steps: Vec<Step>,
    leaves: &mut HashMap<(Type, Option<u128>), Id>,
) -> Result<NewOp, Error> {
    let mut stack = Vec::new();
    let mut steps = steps.into_iter().peekable();
    while let Some(step) = steps.next() {
        let is_last = steps.peek().is_none();
        let new = match step {
            Step::Reuse(id) => {
                stack.push(id);
                continue;
            }
            Step::Leaf(ty, bits) => match leaves.get(&(ty, bits)).filter(|_| !is_last) {
                Some(&id) => {
                    stack.push(id);
                    continue;
                }
                None => leaf(module, ty, bits),
            },
            Step::Composite { opcode, ty, parts } => NewOp::new(opcode)
                .typed(ty)
                .operands(stack.drain(stack.len() - parts..)),
        };
        if is_last {
            return Ok(new);
        }
        let id = common::define(module, Place::Before(op), new)?;
        if let Step::Leaf(ty, bits) = step {
            leaves.insert((ty, bits), id);
        }
        stack.push(id);
    }
    Ok(NewOp::from(module.op(op)?))
}

/// A scalar with these bits, or for `None` the zero of any type.
fn leaf(module: &Module, ty: Type, bits: Option<u128>) -> NewOp {
    match bits {
        Some(bits) => values::scalar(module, ty, bits),
        None => NewOp::new(Opcode::ConstantNull).typed(ty),
    }
}
