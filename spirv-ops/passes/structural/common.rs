//! Small steps that several passes take.

use crate::{
    Block, Error, Function, Id, Module, Op, OpRef, Type, Value,
    analysis::{Bearing, EntryPoint},
    diagnostic::Cause,
    ir::{FunctionRef, IdTable, NewOp, Place},
    op,
    spec::{Capability, DecorationKind, LinkageType, Opcode, Section, Trait},
};
use alloc::vec::Vec;

/// Whether control flow must be made of selections and loops.
pub(super) fn is_structured(module: &Module) -> bool {
    module.vce().enables(Capability::Shader)
}

pub(super) fn linkage(module: &Module, id: impl Into<Id>) -> Option<LinkageType> {
    let decoration = module.decoration(id, DecorationKind::LinkageAttributes)?;
    decoration.linkage_attributes().map(|(_, linkage)| linkage)
}

/// Whether a linker or a driver may put another body in the function's place.
pub(super) fn is_replaceable(module: &Module, function: Function) -> bool {
    let intrinsic = module.decoration(function, DecorationKind::IntrinsicSAMSUNG);
    intrinsic.is_some() || linkage(module, function) == Some(LinkageType::WeakAMD)
}

/// Whether the decoration only promises or allows something, so that a program is right without it.
pub(super) fn is_hint(kind: DecorationKind) -> bool {
    Bearing::of(kind) <= Bearing::Hint
        || matches!(kind, DecorationKind::NonReadable | DecorationKind::Constant)
}

/// For each id, the words that a copy of its names and decorations takes. Groups are spelled out.
pub(super) fn annotation_words(module: &Module) -> IdTable<usize> {
    let mut words = IdTable::<usize>::new(module);
    let is_annotation =
        |op: &OpRef| matches!(op.section(), Some(Section::Name | Section::Annotation));
    for op in module.globals().filter(is_annotation) {
        let each = crate::match_op!(op {
            it: op::GroupDecorate => words[it.decoration_group()],
            it: op::GroupMemberDecorate => words[it.decoration_group()],
            _ => op.words().len(),
        });
        op.for_each_target(|target| words[target] = words[target].saturating_add(each));
    }
    words
}

/// The entry point with only the variables that the test picks, unless it picks them all.
pub(super) fn narrowed(entry: &EntryPoint, stays: impl Fn(Value) -> bool) -> Option<(Op, NewOp)> {
    if entry.interface().all(&stays) {
        return None;
    }
    let words = entry.op.words();
    let head = &words[1..words.len() - entry.interface().count()];
    let interface = entry.interface().filter(|&variable| stays(variable));
    let new = NewOp::new(entry.op.opcode()).operand(head);
    Some((entry.op.handle(), new.operands(interface)))
}

pub(super) fn function(module: &Module, id: Function) -> Result<FunctionRef<'_>, Error> {
    module
        .function(id)
        .ok_or_else(|| wrong_id(id, "a function"))
}

pub(super) fn block_of(op: OpRef) -> Result<Block, Error> {
    let block = op.parent_block().ok_or(Cause::OutsideFunction)?;
    Ok(block.id())
}

pub(super) fn terminator(module: &Module, block: Block) -> Result<OpRef<'_>, Error> {
    let terminator = module.block(block).and_then(|block| block.terminator());
    terminator.ok_or_else(|| wrong_id(block, "a block that ends in a terminator"))
}

/// The place for ops that are to run just before this one. Nothing parts a merge op and its branch.
pub(super) fn place_before(op: OpRef) -> Place {
    let merge = op.previous().filter(|it| it.is(Trait::Merge));
    Place::Before(merge.unwrap_or(op).handle())
}

pub(super) fn phis(module: &Module, block: Block) -> Vec<op::Phi<'_>> {
    let ops = module.block(block).into_iter().flat_map(|it| it.ops());
    let ops = ops.filter(|op| !op.is(Trait::Location) && !op.is_debug_info());
    ops.map_while(OpRef::cast).collect()
}

pub(super) fn branch(target: Block) -> NewOp {
    NewOp::new(Opcode::Branch).operand(target)
}

/// The op with other ids in place of its operands' own.
pub(super) fn with_ids(op: OpRef, mut new_id: impl FnMut(Id) -> Id) -> NewOp {
    let mut new = NewOp::new(op.opcode());
    if let Some(ty) = op.result_type() {
        new = new.typed(ty);
    }
    op.operands().fold(new, |new, operand| match operand.id() {
        Some(id) => new.operand(new_id(id)),
        None => new.operand(operand.words()),
    })
}

/// Inserts an op that has a result, and returns that.
pub(super) fn define(module: &mut Module, place: Place, new: NewOp) -> Result<Id, Error> {
    let id = module.reserve_id()?;
    module.insert(place, new.defining(id))?;
    Ok(id)
}

/// Inserts a block that holds only its terminator.
pub(super) fn new_block(module: &mut Module, before: Op, end: NewOp) -> Result<Block, Error> {
    let label = module.insert(Place::Before(before), NewOp::new(Opcode::Label))?;
    module.insert(Place::After(label), end)?;
    Ok(module.view::<op::Label>(label)?.result())
}

pub(super) fn intern_type(module: &mut Module, new: NewOp) -> Result<Type, Error> {
    let id = module.intern(new)?;
    module.ty(id).ok_or_else(|| wrong_id(id, "a type"))
}

pub(super) fn undef(module: &mut Module, ty: Type) -> Result<Value, Error> {
    let id = module.intern(NewOp::new(Opcode::Undef).typed(ty))?;
    value(module, id)
}

pub(super) fn value(module: &Module, id: Id) -> Result<Value, Error> {
    module.value(id).ok_or_else(|| wrong_id(id, "a value"))
}

pub(super) fn wrong_id(id: impl Into<Id>, expected: &'static str) -> Error {
    let id = id.into().get();
    Cause::WrongId { id, expected }.into()
}
