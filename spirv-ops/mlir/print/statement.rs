//! One op with its values and successors, as the printer takes it.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::mlir::enums::is_bare;
use crate::mlir::interned::{Attr, AttrId, TypeId};
use crate::mlir::op::Op;
use crate::mlir::spell::Speller;

/// A value's name, with a number that makes it unique in its function.
#[derive(Clone, Copy)]
pub(in crate::mlir) enum Name {
    Plain(u32),
    Argument(u32),
    Constant(u32),
    /// The first of each goes without its number.
    Boolean(bool, u32),
    /// Of the variable with this symbol.
    Address(AttrId, u32),
}

#[derive(Clone, Copy)]
pub(in crate::mlir) struct Value {
    pub name: Name,
    pub ty: TypeId,
}

pub(in crate::mlir) struct Successor {
    /// The block's number within its region.
    pub block: u32,
    pub args: Vec<Value>,
}

#[derive(Default)]
pub(in crate::mlir) struct Statement {
    pub op: Op<'static>,
    pub results: Vec<Value>,
    pub operands: Vec<Value>,
    pub successors: Vec<Successor>,
    /// Those of a function's first block.
    pub arguments: Vec<Value>,
    /// Whether a region follows that holds anything.
    pub has_body: bool,
    /// The op inside a `spirv.SpecConstantOperation`.
    pub wrapped: Option<Box<Statement>>,
}

impl Statement {
    /// An op of the dialect that has only operands.
    pub fn using(name: &'static str, operands: Vec<Value>) -> Self {
        Self {
            operands,
            ..Op::new(name).into()
        }
    }
}

impl From<Op<'static>> for Statement {
    fn from(op: Op<'static>) -> Self {
        Self {
            op,
            ..Self::default()
        }
    }
}

impl Speller<'_> {
    #[inline]
    pub(super) fn value(&mut self, value: &Value) {
        self.text("%");
        let (stem, number) = match value.name {
            Name::Plain(number) => return self.number(number),
            Name::Argument(number) => ("arg", number),
            Name::Constant(number) => ("cst_", number),
            Name::Boolean(truth, 0) => return write!(self, "{truth}"),
            Name::Boolean(truth, number) => return write!(self, "{truth}_{number}"),
            Name::Address(symbol, number) => {
                if let Attr::Symbol(name) = &self.interner[symbol]
                    && is_bare(name)
                {
                    self.name(name);
                }
                ("_addr_", number)
            }
        };
        self.text(stem);
        self.number(number);
    }

    #[inline]
    pub(super) fn values(&mut self, values: &[Value]) {
        self.commas(values, Self::value);
    }

    #[inline]
    pub(super) fn types_of(&mut self, values: &[Value]) {
        self.commas(values, |this, value| this.ty(value.ty));
    }

    pub(super) fn label(&mut self, block: u32) {
        self.text("^bb");
        self.number(block);
    }

    pub(super) fn indent(&mut self, depth: usize) {
        // Any deeper, and nesting alone would make the text quadratic.
        const DEEPEST: usize = 64;
        (0..depth.min(DEEPEST)).for_each(|_| self.text("  "));
    }
}
