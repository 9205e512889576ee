//! Changing the order of ops: moves, and keeping definitions outside functions ahead of their uses.

use super::{Locate, Module, OpRef, invalid};
use crate::{
    diagnostic::{Error, Result},
    spec::{Opcode, Section, Trait},
};
use alloc::vec::Vec;

impl OpRef<'_> {
    /// The ops that go wherever this one goes: a whole function, a whole block, or the op and its
    /// continuations.
    pub(super) fn unit(&self) -> Result<Vec<u32>> {
        let mut unit = Vec::new();
        self.extend_with_unit(&mut unit)?;
        Ok(unit)
    }

    /// Adds [`Self::unit`] to a list.
    pub(super) fn extend_with_unit(&self, ops: &mut Vec<u32>) -> Result<()> {
        let rest = self.module.ops_from(self.module.after(self.index));
        ops.push(self.index);
        match self.opcode() {
            Opcode::Function => {
                for op in rest {
                    ops.push(op.index);
                    if op.opcode() == Opcode::FunctionEnd {
                        break;
                    }
                }
            }
            Opcode::Label => {
                let is_inside =
                    |op: &OpRef| !matches!(op.opcode(), Opcode::Label | Opcode::FunctionEnd);
                ops.extend(rest.take_while(is_inside).map(|op| op.index));
            }
            Opcode::FunctionParameter | Opcode::FunctionEnd => {
                return Err(self.error(invalid("this op goes only with its whole function")));
            }
            _ if self.is(Trait::Continued) => {}
            _ => ops.extend(self.continuations().map(|op| op.index)),
        }
        Ok(())
    }

    /// Whether it can stand outside functions, between ops of these sections.
    pub(super) fn fits_between(&self, before: Option<Section>, after: Option<Section>) -> bool {
        let Some(own) = self.section() else {
            return true;
        };
        let needs_function = if own == Section::Function {
            self.opcode() != Opcode::Function
        } else {
            self.opcode().is_ext_inst()
        };
        if self.is_bystander() {
            return after.is_none_or(|after| after >= own);
        }
        // Only ops without meaning come between functions, so what follows them does not limit a
        // function.
        let is_between_functions = own == Section::Function && before >= Some(own);
        !needs_function
            && before <= Some(own)
            && (is_between_functions || after.is_none_or(|after| own <= after))
    }

    /// Whether it is a type, a constant, a variable or the like, outside any function.
    pub fn is_global(&self) -> bool {
        self.section() == Some(Section::Global)
            && (!self.is(Trait::Local) || self.parent_function().is_none())
    }
}

impl Module {
    /// Moves an op to just before another. A label takes its block along, and a function its body.
    ///
    /// The op takes the source location that holds at its new place.
    ///
    /// # Errors
    ///
    /// If the op cannot stand there, as a type cannot in a function. Dominance is left to the
    /// verifier.
    pub fn move_before(&mut self, what: impl Locate, anchor: impl Locate) -> Result<(), Error> {
        let previous = self.before(self.op(anchor)?.index);
        self.move_unit(self.op(what)?.index, previous)
    }

    /// Moves an op to just after another. A block or a function that is moved after one goes after
    /// all of it.
    ///
    /// # Errors
    ///
    /// As [`Module::move_before`].
    pub fn move_after(&mut self, what: impl Locate, anchor: impl Locate) -> Result<(), Error> {
        let op = self.op(what)?;
        let anchor = self.op(anchor)?;
        let is_whole = op.opcode() == anchor.opcode()
            && matches!(op.opcode(), Opcode::Label | Opcode::Function);
        let last = is_whole.then(|| anchor.last_inside());
        self.move_unit(op.index, last.unwrap_or(anchor.index))
    }

    fn move_unit(&mut self, op: u32, previous: u32) -> Result<()> {
        let op = self.op_at(op);
        let unit = op.unit()?;
        if unit.last() == Some(&previous) || self.before(op.index) == previous {
            return Ok(());
        }
        if unit.contains(&previous) || !self.can_stand_after(op, previous) {
            return Err(op.error(invalid("the op cannot stand at that place")));
        }
        unit.iter().fold(previous, |previous, &op| {
            self.relink(op, previous);
            op
        });
        Ok(())
    }

    fn can_stand_after(&self, op: OpRef, previous: u32) -> bool {
        let next = self
            .ops_from(self.after(previous))
            .find(|it| !it.is(Trait::Location));
        if self.function_after(previous).is_none() {
            let before = self.ops_from(self.skip_locations_back(previous)).next();
            return op.fits_between(
                before.and_then(|it| it.section()),
                next.and_then(|it| it.section()),
            );
        }
        match op.opcode() {
            Opcode::Function => false,
            _ if self.op_at(previous).is(Trait::Merge)
                && next.is_some_and(|it| it.is_terminator()) =>
            {
                false
            }
            Opcode::Label => {
                next.is_some_and(|it| matches!(it.opcode(), Opcode::Label | Opcode::FunctionEnd))
            }
            _ if op.is(Trait::Location) => true,
            _ if op.section().is_some_and(|it| it != Section::Function) && !op.is(Trait::Local) => {
                false
            }
            _ => {
                self.is_in_open_block(previous)
                    && (!op.is_terminator() || self.is_block_end(previous))
            }
        }
    }

    fn is_before(&self, first: u32, second: u32) -> bool {
        self.rank(first) < self.rank(second)
    }

    /// Moves the global that defines `id`, and what that needs, ahead of `user` if it is behind it.
    pub(crate) fn hoist_before(&mut self, id: u32, user: u32) {
        let late = |module: &Self, id| {
            module
                .def(id)
                .filter(|op| op.is_global() && module.is_before(user, op.index))
                .map(|op| op.index)
        };
        let mut stack: Vec<_> = late(self, id).map(|op| (op, false)).into_iter().collect();
        while let Some((op, is_ready)) = stack.pop() {
            let view = self.op_at(op);
            if is_ready {
                for op in view.unit().unwrap_or_default() {
                    self.relink(op, self.before(user));
                }
            } else if self.is_before(user, op) {
                stack.push((op, true));
                // What it refers to forwards, as a struct may to a pointer, stays behind it.
                let needed =
                    |at| late(self, view.words[at]).filter(|&other| self.is_before(other, op));
                view.for_each_id(|at, _| stack.extend(needed(at).map(|other| (other, false))));
            }
        }
    }
}
