//! Functions, blocks and the insertion point.

use super::{Builder, NO_ID, infer::Infer};
use crate::{
    Block, Function, Op, OpRef, Type, Value,
    analysis::Ty,
    diagnostic::Result,
    ir::{Locate, invalid},
    op,
    spec::{
        FunctionControl, Opcode, Trait,
        walk::Context,
        words::{Encode, Words},
    },
};
use alloc::{vec, vec::Vec};
use core::mem;

/// An insertion point, for [`Builder::set_position`]. The default is outside any function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position(Option<Op>);

/// # Functions and blocks
impl Builder {
    /// Defines a function. `body` is given its parameters, and starts in its first block.
    ///
    /// A function that returns nothing need not end in `return_`. Afterwards the insertion point
    /// is as it was.
    #[track_caller]
    pub fn function(
        &mut self,
        result: Type,
        parameters: &[Type],
        body: impl FnOnce(&mut Self, &[Value]),
    ) -> Function {
        let outer_cursor = self.cursor;
        let outer_constructs = mem::take(&mut self.constructs);
        let outer_line = self.line.take();
        let function = self.declare_function(FunctionControl::None, result, parameters);
        let parameters = self.begin_body(function);
        body(self, &parameters);
        self.close_body(function);
        self.cursor = outer_cursor;
        self.constructs = outer_constructs;
        self.line = outer_line;
        function
    }

    /// Declares a function, to import it or to call it before [`Builder::begin_body`] defines it.
    #[track_caller]
    pub fn declare_function(
        &mut self,
        control: FunctionControl,
        result: Type,
        parameters: &[Type],
    ) -> Function {
        let ty = self.type_function(result, parameters);
        let declared = self.attempt(|b| {
            let id = b.module.fresh_id()?;
            b.push(
                b.last_op(),
                &[&Opcode::Function, &result, &id, &control, &ty],
            )?;
            for parameter in parameters {
                let id = b.module.fresh_id()?;
                b.push(b.last_op(), &[&Opcode::FunctionParameter, parameter, &id])?;
            }
            b.push(b.last_op(), &[&Opcode::FunctionEnd])?;
            Ok(Function(id))
        });
        declared.unwrap_or_else(|| {
            // Its body will still index its parameters.
            let stand_in = Function(self.module.fresh_id().unwrap_or(NO_ID));
            self.stand_in_functions.insert(stand_in, parameters.len());
            stand_in
        })
    }

    /// Gives a declared function its first block, goes there, and returns its parameters.
    #[track_caller]
    pub fn begin_body(&mut self, function: Function) -> Vec<Value> {
        let declared = self.module.function(function);
        let parameters = match declared {
            Some(declared) => declared.parameters().collect(),
            None => vec![Value(NO_ID); *self.stand_in_functions.get(&function).unwrap_or(&0)],
        };
        let Some(declared) = declared.filter(|it| it.blocks().next().is_none()) else {
            self.fail(format_args!("{function} is not a function without a body"));
            return parameters;
        };
        let last = declared.ops().last();
        self.cursor = Some(last.map_or(declared.op().handle(), |op| op.handle()));
        let entry = self.new_block();
        self.begin_block(entry);
        parameters
    }

    /// Ends the body that the insertion point is in, as [`Builder::function`] does: one that
    /// returns nothing gets its `return_`. Afterwards there is no insertion point.
    #[track_caller]
    pub fn end_body(&mut self) {
        match self.current_function() {
            Some(function) => self.close_body(function),
            None => self.fail("there is no body to end"),
        }
        self.cursor = None;
    }

    #[track_caller]
    fn close_body(&mut self, function: Function) {
        self.refuse_open_constructs();
        let Some(block) = self.leave() else {
            return;
        };
        let result = self.module.function(function).map(|it| it.return_type());
        if self.unreached.contains(&block) {
            self.unreachable();
        } else if result.is_some_and(|ty| Ty::new(&self.module, ty).is_void()) {
            self.return_();
        } else {
            self.fail(format_args!(
                "function {function} ends without returning a value"
            ));
        }
    }

    /// Whether nothing that is added at the insertion point could run.
    ///
    /// That is so after a `return_`, a `break_loop` or the like, and after a construct that no
    /// path leaves. A compiler skips the rest of its statement list then.
    pub fn is_terminated(&self) -> bool {
        self.open_block()
            .is_none_or(|block| self.unreached.contains(&block))
    }

    /// A block to branch to. It has no place until [`Builder::begin_block`].
    #[track_caller]
    pub fn new_block(&mut self) -> Block {
        self.attempt(Self::make_room_for_control_flow);
        Block(self.promise().0)
    }

    /// A loop's header cannot hold control flow, so its ops move to a block of their own.
    fn make_room_for_control_flow(&mut self) -> Result<()> {
        let is_inside = |cursor: Op| !self.module.is_block_end(cursor.0);
        let Some(header) = self
            .open_block()
            .filter(|_| self.cursor.is_some_and(is_inside))
        else {
            return Ok(());
        };
        let body = self.module.open_loop_header(header)?;
        if body == header {
            return Ok(());
        }
        let branch = self.replaced.and_then(|op| self.module.op(op).ok());
        if let Some(branch) = branch.filter(OpRef::is_terminator) {
            self.position_past(self.module.before(branch.index()))?;
        } else if self.current_block() == Some(header) {
            self.cursor = Some(self.module.op(body)?.handle());
        }
        if self.first_block == Some(header) {
            self.first_block = self.current_block();
        }
        Ok(())
    }

    /// Starts a block from [`Builder::new_block`] at the insertion point.
    ///
    /// The block before it must be [terminated](Builder::is_terminated).
    #[track_caller]
    pub fn begin_block(&mut self, block: Block) {
        if self.is_terminated() && self.open_block().is_some() {
            self.unreachable();
        }
        self.attempt(|b| {
            let Some(cursor) = b.cursor.filter(|_| b.open_block().is_none()) else {
                let rule = "must begin in a function, after a terminator";
                return Err(invalid(format_args!("block {block} {rule}")).into());
            };
            if !b.promised.remove(&block.0) {
                return Err(invalid(format_args!("block {block} has begun already")).into());
            }
            let mut last = b.push(cursor.0, &[&Opcode::Label, &block])?.0;
            if let Some(line) = b.line {
                last = b.module.insert_line(last, line);
            }
            b.cursor = Some(b.module.op_at(last).handle());
            Ok(())
        });
    }

    fn push(&mut self, anchor: u32, words: &[&dyn Encode]) -> Result<Op> {
        let instruction = Words::of(words).into_instruction()?;
        self.check_operands(&instruction)?;
        Ok(self.module.insert_after_op(anchor, &instruction))
    }

    /// The function that the insertion point is in.
    pub fn current_function(&self) -> Option<Function> {
        Some(self.cursor_op()?.parent_function()?.id())
    }

    /// The block that the insertion point is in.
    pub fn current_block(&self) -> Option<Block> {
        let label: op::Label = self.module.label_after(self.cursor?.0)?.cast()?;
        Some(label.result())
    }

    /// The current block, if it has no terminator before the insertion point.
    fn open_block(&self) -> Option<Block> {
        let is_open = self.module.is_in_open_block(self.cursor?.0);
        self.current_block().filter(|_| is_open)
    }

    /// The block that control leaves by falling off its end. One that nothing leads to is closed.
    #[track_caller]
    pub(super) fn leave(&mut self) -> Option<Block> {
        let block = self.open_block().filter(|_| self.error.is_none())?;
        if self.orphan == Some(block) {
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
    #[track_caller]
    pub fn set_position(&mut self, position: Position) {
        self.attempt(|b| {
            position.0.map(|op| b.module.op(op)).transpose()?;
            b.cursor = position.0;
            Ok(())
        });
    }

    /// Moves the insertion point to before an op in a function; for a branch, before its merge op.
    #[track_caller]
    pub fn position_before(&mut self, what: impl Locate) {
        self.attempt(|b| b.position_past(b.module.before(b.module.op(what)?.index())));
    }

    /// Moves the insertion point to after an op in a function.
    #[track_caller]
    pub fn position_after(&mut self, what: impl Locate) {
        self.attempt(|b| b.position_past(b.module.op(what)?.index()));
    }

    /// Moves the insertion point to the end of a block, before any merge op and terminator.
    #[track_caller]
    pub fn position_at_end(&mut self, block: Block) {
        let Some(view) = self.module.block(block) else {
            return self.fail(format_args!("block {block} has not begun"));
        };
        let last = self.module.op_at(view.label().last_inside()).handle();
        let terminator = view
            .exits()
            .find(OpRef::is_terminator)
            .map(|op| op.handle());
        match terminator {
            Some(terminator) => self.position_before(terminator),
            None => self.position_after(last),
        }
    }

    fn position_past(&mut self, mut anchor: u32) -> Result<()> {
        if self.module.function_after(anchor).is_none() {
            return Err(invalid("the insertion point must be in a function").into());
        }
        let merge = self
            .module
            .last_exit(anchor)
            .filter(|op| op.is(Trait::Merge));
        if let Some(merge) = merge.filter(|_| !self.module.is_block_end(anchor)) {
            anchor = self.module.before(merge.index());
        }
        self.cursor = Some(self.module.op_at(anchor).handle());
        Ok(())
    }

    /// Adds a value and the block that it comes from to a phi, as a loop's back edge needs.
    #[track_caller]
    pub fn add_incoming(&mut self, phi: Value, value: Value, from: Block) {
        self.attempt(|b| {
            let op = b.module.op(phi)?.cast::<op::Phi>();
            let op = op.ok_or_else(|| invalid(format_args!("{phi} is not a phi")))?;
            let longer = Words::of(&[&op.words(), &value, &from]);
            b.rewrite_checked(op.handle(), longer)
        });
    }

    /// Gives the op before a position other operands.
    #[track_caller]
    pub(super) fn rewrite_at(&mut self, position: Position, words: Words) {
        self.attempt(|b| position.0.map_or(Ok(()), |op| b.rewrite_checked(op, words)));
    }

    fn rewrite_checked(&mut self, op: Op, words: Words) -> Result<()> {
        let instruction = words.into_instruction()?;
        self.check_operands(&instruction)?;
        self.overwrite(op, &instruction);
        Ok(())
    }

    /// `OpSwitch`, with each value as the selector's bits.
    ///
    /// [`Builder::switch_cases`] also writes the blocks.
    #[track_caller]
    pub fn switch(&mut self, selector: Value, default: Block, targets: &[(u128, Block)]) {
        let mut operands = Words::new();
        self.encode_switch(&mut operands, selector, default, targets);
        self.build(Opcode::Switch.0.into(), Infer::Untyped, operands);
    }

    pub(super) fn encode_switch(
        &self,
        out: &mut Words,
        selector: Value,
        default: Block,
        targets: &[(u128, Block)],
    ) {
        let ty = self.module.type_of(selector);
        out.case_type = ty.and_then(|ty| self.module.number_type(ty.0));
        (selector, default).encode(out);
        targets.encode(out);
    }
}
