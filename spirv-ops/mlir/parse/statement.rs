//! What the parser makes of one op or one label. Values and blocks are still names.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use super::cursor::Cursor;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::interned::TypeId;
use crate::mlir::op::Op;

/// `%name#index` or `^name`, and where it stands.
#[derive(Clone, Copy)]
pub(in crate::mlir) struct Mention<'t> {
    pub name: &'t str,
    pub index: u32,
    pub at: usize,
}

#[derive(Clone, Copy)]
pub(in crate::mlir) struct Operand<'t> {
    pub value: Mention<'t>,
    /// `None` where only the value's definition can tell.
    pub ty: Option<TypeId>,
}

pub(in crate::mlir) struct Successor<'t> {
    pub block: Mention<'t>,
    pub args: Vec<Operand<'t>>,
}

/// `^name(%a: type):`.
pub(in crate::mlir) struct BlockHead<'t> {
    pub block: Mention<'t>,
    pub args: Vec<(Mention<'t>, TypeId)>,
}

#[derive(Default)]
pub(in crate::mlir) struct Statement<'t> {
    pub op: Op<'t>,
    pub is_generic: bool,
    /// The names of the results, each with the number that it stands for.
    pub names: Vec<(Mention<'t>, u32)>,
    pub results: Vec<TypeId>,
    pub operands: Vec<Operand<'t>>,
    pub successors: Vec<Successor<'t>>,
    /// The arguments that a signature names.
    pub arguments: Vec<(Mention<'t>, TypeId)>,
    /// Where its region opens. No op of the dialect has more than one.
    pub region: Option<Cursor<'t>>,
    /// The op inside a `spirv.SpecConstantOperation`.
    pub wrapped: Option<Box<Statement<'t>>>,
}

/// What comes next in a region.
pub(in crate::mlir) enum Item<'t> {
    Label(BlockHead<'t>),
    Op,
    End,
}

impl Statement<'_> {
    /// Empties it and keeps its memory.
    pub(super) fn clear(&mut self) {
        self.names.clear();
        self.results.clear();
        self.operands.clear();
        self.successors.clear();
        self.arguments.clear();
        self.region = None;
        self.wrapped = None;
    }

    /// The type of the op's one result.
    pub fn result_type(&self) -> Result<TypeId> {
        match self.results[..] {
            [result] => Ok(result),
            _ => Err(Fault::new(
                self.op.at,
                format!("`spirv.{}` has one result", self.op.name),
            )),
        }
    }
}

/// Gives each operand its type.
pub(super) fn assign_types(
    at: usize,
    operands: &mut [Operand<'_>],
    types: impl ExactSizeIterator<Item = Option<TypeId>>,
) -> Result<()> {
    if operands.len() != types.len() {
        let message = format!("{} operands, but types for {}", operands.len(), types.len());
        return Err(Fault::new(at, message));
    }
    for (operand, ty) in operands.iter_mut().zip(types) {
        operand.ty = ty;
    }
    Ok(())
}
