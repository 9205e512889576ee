//! Writing the values of specialization constants as plain constants.

use super::super::common;
use crate::{
    Error, Id, Module, Op, OpRef, Type,
    analysis::{Constants, Evaluated},
    ir::{NewOp, Place, TypeView},
    spec::{DecorationKind, Opcode, Trait},
};
use alloc::{vec, vec::Vec};
use hashbrown::{HashMap, HashSet};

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
    /// The op keeps its operands.
    Opcode(Opcode),
    /// The op becomes what the last step makes.
    Steps(Vec<Step>),
}

/// What becomes of each specialization constant that has a value.
pub(super) struct Plan(Vec<(Op, Change)>);

impl Plan {
    pub fn new(module: &Module, values: &Constants) -> Self {
        let mut changes = Vec::new();
        // Those that only a device can work out, and all that are made of them.
        let mut unknown = HashSet::new();
        for op in module.globals().filter(|op| op.is(Trait::Specialization)) {
            let Some(value) = op.result().and_then(|id| module.value(id)) else {
                continue;
            };
            let continuations = core::iter::successors(op.next(), OpRef::next);
            let pieces = continuations
                .take_while(|op| op.is(Trait::Continued))
                .chain([op]);
            let mut is_known = true;
            for piece in pieces.clone() {
                piece.for_each_use(|id| is_known &= !unknown.contains(&id));
            }
            if plain_opcode(op).is_some() && is_known {
                let plain = |op: OpRef| Some((op.handle(), Change::Opcode(plain_opcode(op)?)));
                changes.extend(pieces.filter_map(plain));
            } else if let Ok(evaluated) = values.get(value) {
                changes.push((op.handle(), Change::Steps(steps(evaluated))));
            } else {
                unknown.insert(value.id());
            }
        }
        Self(changes)
    }

    pub fn apply(self, module: &mut Module) -> Result<(), Error> {
        let mut leaves = HashMap::new();
        for (op, change) in self.0 {
            let old = module.op(op)?;
            let result = old.result();
            let new = match change {
                Change::Opcode(opcode) => {
                    let new = NewOp::new(opcode).operands(old.operands().map(|it| it.words()));
                    old.result_type().into_iter().fold(new, NewOp::typed)
                }
                Change::Steps(steps) => run(module, op, steps, &mut leaves)?,
            };
            module.set_op(op, new)?;
            if let Some(result) = result {
                module.remove_decoration(result, DecorationKind::SpecId);
            }
        }
        Ok(())
    }
}

/// The opcode of a composite once all its parts are plain.
fn plain_opcode(op: OpRef) -> Option<Opcode> {
    Some(match op.opcode() {
        Opcode::SpecConstantComposite => Opcode::ConstantComposite,
        Opcode::SpecConstantCompositeReplicateEXT => Opcode::ConstantCompositeReplicateEXT,
        Opcode::SpecConstantCompositeContinuedINTEL => Opcode::ConstantCompositeContinuedINTEL,
        _ => return None,
    })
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
    let constant = |opcode| NewOp::new(opcode).typed(ty);
    let (bits, width, is_signed) = match (bits, module.type_view(ty)) {
        (Some(bits), Some(TypeView::Int { width, signed, .. })) => (bits, width, signed),
        (Some(bits), Some(TypeView::Float { width, .. })) => (bits, width, false),
        (Some(0), _) => return constant(Opcode::ConstantFalse),
        (Some(_), _) => return constant(Opcode::ConstantTrue),
        (None, _) => return constant(Opcode::ConstantNull),
    };
    // A signed literal repeats its sign up to the end of its last word.
    let is_negative = is_signed && bits.checked_shr(width.wrapping_sub(1)) == Some(1);
    let sign = u128::MAX.checked_shl(width).filter(|_| is_negative);
    let bits = bits | sign.unwrap_or(0);
    let words = (0..width.div_ceil(32)).map(|word| bits.checked_shr(32 * word).unwrap_or(0) as u32);
    constant(Opcode::Constant).operands(words)
}
