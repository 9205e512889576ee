//! Functions, blocks and the insertion point.

use super::{Builder, infer::Infer};
use crate::{
    Block, Function, Id, Type, Value,
    diagnostic::Result,
    ir::{Locate, invalid},
    op,
    spec::{
        FunctionControl, Opcode, Trait,
        walk::Context,
        words::{Encode, Words},
    },
};
use alloc::vec::Vec;

/// An insertion point, to come back to with [`Builder::set_position`]. The default is outside any function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position(u32);

impl Builder {
    /// Defines a function. `body` is given its parameters, and starts in its first block.
    ///
    /// A function that returns nothing need not end in `return_`. Afterwards the insertion point is as it was.
    pub fn function(
        &mut self,
        result: Type,
        parameters: &[Type],
        body: impl FnOnce(&mut Self, &[Value]),
    ) -> Function {
        let outer = (
            self.cursor,
            core::mem::take(&mut self.loops),
            core::mem::take(&mut self.line),
        );
        let function = self.declare_function(FunctionControl::None, result, parameters);
        let parameters = self.begin_body(function);
        body(self, &parameters);
        if self.leave().is_some() {
            match self
                .module
                .def(result.0)
                .is_some_and(|op| op.opcode() == Opcode::TypeVoid)
            {
                true => self.return_(),
                false => self.fail(format_args!(
                    "function {function} ends without returning a value"
                )),
            }
        }
        (self.cursor, self.loops, self.line) = outer;
        function
    }

    /// Declares a function, to import it or to call it before [`Builder::begin_body`] defines it.
    pub fn declare_function(
        &mut self,
        control: FunctionControl,
        result: Type,
        parameters: &[Type],
    ) -> Function {
        let ty = self.type_function(result, parameters);
        Function(self.attempt(|b| {
            let id = b.module.fresh_id()?;
            b.push(
                b.module.before(0),
                &[&Opcode::Function, &result, &id, &control, &ty],
            )?;
            for parameter in parameters {
                let id = b.module.fresh_id()?;
                b.push(
                    b.module.before(0),
                    &[&Opcode::FunctionParameter, parameter, &id],
                )?;
            }
            b.push(b.module.before(0), &[&Opcode::FunctionEnd])?;
            Ok(id)
        }))
    }

    /// Gives a declared function its first block, moves the insertion point there, and returns its parameters.
    pub fn begin_body(&mut self, function: Function) -> Vec<Value> {
        let declared = self
            .module
            .function(function)
            .filter(|it| it.blocks().next().is_none());
        let Some(declared) = declared else {
            self.fail(format_args!("{function} is not a function without a body"));
            return Vec::new();
        };
        let parameters = declared.parameters().collect();
        self.cursor = declared
            .ops()
            .last()
            .map_or(declared.op().index(), |op| op.index());
        let entry = self.new_block();
        self.begin_block(entry);
        parameters
    }

    /// A block to branch to. It has no place until [`Builder::begin_block`].
    pub fn new_block(&mut self) -> Block {
        Block(self.promise())
    }

    /// Starts a block from [`Builder::new_block`] at the insertion point, where the block before must have ended.
    pub fn begin_block(&mut self, block: Block) {
        self.attempt(|b| {
            if b.cursor == 0 || b.module.is_in_open_block(b.cursor) {
                return Err(invalid(format_args!(
                    "block {block} must begin in a function, after a terminator"
                ))
                .into());
            }
            if !b.promised.remove(&block.0) {
                return Err(invalid(format_args!("block {block} has begun already")).into());
            }
            b.cursor = b.push(b.cursor, &[&Opcode::Label, &block])?;
            if b.line[0] != 0 {
                b.cursor = b.module.insert_line(b.cursor, b.line);
            }
            Ok(0)
        });
    }

    fn push(&mut self, anchor: u32, words: &[&dyn Encode]) -> Result<u32> {
        let words = Words::of(words).into_instruction()?;
        self.module
            .check_instruction(&words, |id| self.promised.contains(&id))?;
        Ok(self.module.insert_after_op(anchor, &words).0)
    }

    /// The block that the insertion point is in.
    pub fn current_block(&self) -> Option<Block> {
        let label = self
            .module
            .ops_from(self.module.parents_after(self.cursor).block)
            .next()?;
        Some(Block(label.words()[1]))
    }

    /// The block that control leaves by falling off its end, if it does. One that nothing leads to is closed.
    pub(super) fn leave(&mut self) -> Option<Block> {
        let block = self
            .current_block()
            .filter(|_| self.error.is_none() && self.module.is_in_open_block(self.cursor))?;
        if block.0 == self.dead_block {
            self.unreachable();
            return None;
        }
        Some(block)
    }

    /// The insertion point.
    pub fn position(&self) -> Position {
        Position(self.cursor)
    }

    /// Moves the insertion point back to where it was.
    pub fn set_position(&mut self, position: Position) {
        self.attempt(|b| {
            b.cursor = if position.0 == 0 {
                0
            } else {
                b.module.op(crate::Op(position.0))?.index()
            };
            Ok(0)
        });
    }

    /// Moves the insertion point to before an op in a function; for a branch, to before its merge op.
    pub fn position_before(&mut self, what: impl Locate) {
        self.attempt(|b| b.position_past(b.module.before(b.module.op(what)?.index())));
    }

    /// Moves the insertion point to after an op in a function.
    pub fn position_after(&mut self, what: impl Locate) {
        self.attempt(|b| b.position_past(b.module.op(what)?.index()));
    }

    /// Moves the insertion point to the end of a block, or to before its merge op and terminator if it has them.
    pub fn position_at_end(&mut self, block: Block) {
        match self
            .module
            .block(block)
            .map(|it| (it.terminator(), it.ops().last().unwrap_or(*it.label())))
        {
            Some((Some(terminator), _)) => self.position_before(terminator.handle()),
            Some((None, last)) => self.position_after(last.handle()),
            None => self.fail(format_args!("block {block} has not begun")),
        }
    }

    fn position_past(&mut self, anchor: u32) -> Result<u32> {
        if self.module.parents_after(anchor).function == 0 {
            return Err(invalid("the insertion point must be in a function").into());
        }
        let last = self.module.op_at(self.module.skip_locations_back(anchor));
        let is_split = last.is(Trait::Merge) && !self.module.is_block_end(anchor);
        self.cursor = if is_split {
            self.module.before(last.index())
        } else {
            anchor
        };
        Ok(0)
    }

    /// Adds a value and the block that it comes from to a phi, as a loop's back edge needs.
    pub fn add_incoming(&mut self, phi: Value, value: Value, from: Block) {
        self.attempt(|b| {
            let op = b
                .module
                .op(phi)?
                .cast::<op::Phi>()
                .ok_or_else(|| invalid(format_args!("{phi} is not a phi")))?;
            let (op, words) = (
                op.index(),
                Words::of(&[&op.words(), &value, &from]).into_instruction()?,
            );
            b.module
                .check_instruction(&words, |id| b.promised.contains(&id))?;
            b.overwrite(op, &words);
            Ok(0)
        });
    }

    /// `OpSwitch`, with each value as the selector's bits. [`Builder::switch_cases`] also writes the blocks.
    pub fn switch(&mut self, selector: Value, default: Block, targets: &[(u128, Block)]) {
        let mut operands = Words::of(&[&selector, &default]);
        operands.case_type = self
            .module
            .type_id_of(Id::from(selector).0)
            .and_then(|ty| self.module.number_type(ty));
        targets.encode(&mut operands);
        self.build(Opcode::Switch.0.into(), Infer::Untyped, operands);
    }
}
