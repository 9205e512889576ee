//! Building into a module that exists. If anything fails, what was built is taken out again.

use super::Builder;
use crate::{
    Error, Function, Id, Module, Op, OpRef, Type, Value,
    diagnostic::{Cause, Result},
    ir::{Locate, invalid},
    spec::{DecorationKind, Opcode, Section, Trait},
};
use alloc::vec::Vec;

/// What [`Module::replace_with`] puts in an op's place: the handle for its result, or `()` if it has none.
pub trait Replacement: Copy + sealed::Replacement {}

mod sealed {
    pub trait Replacement {
        fn result(self) -> Option<super::Id>;
    }
}

impl Replacement for () {}

impl sealed::Replacement for () {
    fn result(self) -> Option<Id> {
        None
    }
}

macro_rules! replacements {
    ($($handle:ty)*) => {$(
        impl Replacement for $handle {}

        impl sealed::Replacement for $handle {
            fn result(self) -> Option<Id> {
                Some(self.into())
            }
        }
    )*};
}

replacements!(Id Type Value Function);

/// Lends a module to a builder. Dropping it gives the module back, less what was built unless that is to be kept.
struct Session<'m> {
    home: &'m mut Module,
    builder: Builder,
    bound: u32,
    /// The block that the insertion point started in.
    block: Option<crate::Block>,
    is_kept: bool,
}

impl<'m> Session<'m> {
    fn new(home: &'m mut Module) -> Self {
        let module = core::mem::replace(home, Module::new(home.header().version()));
        Self {
            home,
            bound: module.header().bound(),
            builder: Builder::from(module),
            block: None,
            is_kept: false,
        }
    }

    /// Has new ops go before an op or after it. Outside functions that only matters to types, constants and the like.
    fn aim(&mut self, op: Op, is_after: bool) {
        let b = &mut self.builder;
        let view = b.module.op_at(op.0);
        let anchor = if is_after {
            op.0
        } else {
            b.module.before(op.0)
        };
        if b.module.parents_after(anchor).function != 0 {
            b.line = view.parents().line;
            if is_after {
                b.position_after(op)
            } else {
                b.position_before(op)
            }
            self.block = b.current_block();
        } else if view.is_global() && (!is_after || b.module.section_end(Section::Global) != op.0) {
            b.global_limit = b.module.after(anchor);
        }
    }

    fn own_ops(&self) -> impl DoubleEndedIterator<Item = OpRef<'_>> {
        let module = &self.builder.module;
        (self.builder.first_own_op..module.op_capacity() as u32)
            .filter_map(|op| module.op(Op(op)).ok())
    }

    /// The merge op of a branch that is being replaced. It goes with the new branch.
    fn merge_of(&self, op: u32) -> Option<u32> {
        let module = &self.builder.module;
        let previous = module.skip_locations_back(module.before(op));
        let is_old_merge = previous != 0
            && previous < self.builder.first_own_op
            && module.op_at(previous).is(Trait::Merge);
        (is_old_merge && module.op_at(op).is_terminator()).then_some(previous)
    }

    /// Checks that what was built fits its surroundings, once the op `leaving` is gone.
    fn check(&mut self, leaving: Option<u32>) -> Result<()> {
        self.builder.check_complete()?;
        let module = &self.builder.module;
        let merge = leaving.and_then(|op| self.merge_of(op));
        for end in self.own_ops().filter(OpRef::is_terminator) {
            let is_staying =
                |op: &OpRef| ![leaving, merge].contains(&Some(op.index())) && !op.is_bystander();
            let next = module.ops_from(module.after(end.index())).find(is_staying);
            if next.is_some_and(|op| !matches!(op.opcode(), Opcode::Label | Opcode::FunctionEnd)) {
                return Err(end.error(invalid("the block goes on after this terminator")));
            }
        }
        let is_loop_header = || {
            let last = self
                .builder
                .current_block()
                .and_then(|block| module.block(block)?.merge());
            last.is_some_and(|op| {
                op.opcode() == Opcode::LoopMerge && op.index() < self.builder.first_own_op
            })
        };
        if self.block.is_some() && self.builder.current_block() != self.block && is_loop_header() {
            return Err(invalid("new control flow cannot go into a loop's header").into());
        }
        Ok(())
    }

    /// Keeps what was built. If that split the block, its successors' phis now come from the last part.
    fn keep(&mut self) {
        self.is_kept = true;
        let b = &mut self.builder;
        let (Some(old), Some(new)) = (self.block, b.current_block()) else {
            return;
        };
        let is_tail = || {
            b.module
                .block(new)
                .and_then(|it| it.terminator())
                .is_some_and(|op| op.index() < b.first_own_op)
        };
        if old != new && is_tail() {
            let phis = b
                .module
                .uses(old)
                .filter(|it| it.op().opcode() == Opcode::Phi && it.op().index() < b.first_own_op);
            for (op, at) in phis.map(|it| (it.op().index(), it.at)).collect::<Vec<_>>() {
                b.module.set_use(op, at, new.0);
            }
        }
    }

    fn run<R>(mut self, build: impl FnOnce(&mut Builder) -> R) -> Result<R> {
        let outcome = build(&mut self.builder);
        self.check(None)?;
        self.keep();
        Ok(outcome)
    }

    fn check_replacement(&self, old: OpRef, new: Option<Id>) -> Result<()> {
        let module = &self.builder.module;
        let Some(id) = old.result() else {
            return Ok(());
        };
        let is_own = |op: &OpRef| op.index() >= self.builder.first_own_op;
        let mut users = module.uses(id).map(|it| it.op());
        if let Some(user) = users.find(|op| new.is_none() || is_own(op)) {
            return Err(old.error(Cause::StillUsed {
                id: id.0,
                user: user.opcode().name().unwrap_or("an unknown op"),
            }));
        }
        new.map_or(Ok(()), |new| module.check_replacement(old, module.op(new)?))
    }

    /// `line` is the location that the old op had before anything was built.
    fn replace(&mut self, old: u32, line: [u32; 3], new: Option<Id>) -> Result<()> {
        let is_own = |op: OpRef| op.index() >= self.builder.first_own_op;
        let view = self.builder.module.op_at(old);
        let (id, is_global) = (view.result(), view.is_global());
        let new_op = new.and_then(|id| self.builder.module.def(id.0));
        let takes_notes =
            new_op.is_some_and(|op| is_own(op) || is_global && op.is(Trait::Constant));
        let merge = self.merge_of(old);
        let is_placed =
            |op: &OpRef| op.section() == Some(Section::Function) || op.opcode().is_ext_inst();
        let function = view.parents().function;
        let placed = self.own_ops().filter(|op| {
            is_placed(op) && op.opcode() != Opcode::Label && op.parents().function == function
        });
        let placed: Vec<u32> = placed.map(|op| op.index()).collect();
        self.keep();

        let Builder { module, cursor, .. } = &mut self.builder;
        if let (Some(id), Some(new)) = (id, new) {
            if takes_notes {
                module.carry_notes(id.0, new.0, |module, member, note| {
                    is_carried(module, new, member, note)
                });
            }
            module.redirect(id.0, new.0);
        }
        module.erase(Op(old))?;
        if let Some(merge) = merge.filter(|_| module.op_at(*cursor).is_terminator()) {
            let selects = matches!(
                module.op_at(*cursor).opcode(),
                Opcode::BranchConditional | Opcode::Switch
            );
            let is_needed = selects || module.op_at(merge).opcode() == Opcode::LoopMerge;
            if is_needed {
                module.relink(merge, module.before(*cursor))
            } else {
                module.remove(merge)
            }
        }
        placed.into_iter().for_each(|op| module.set_line(op, line));
        Ok(())
    }
}

/// Whether a name or a decoration makes sense on the replacement, and the closure did not give it one of its own.
fn is_carried(module: &Module, new: Id, member: Option<u32>, note: OpRef) -> bool {
    let Some(op) = module.def(new.0) else {
        return false;
    };
    let members = if op.opcode() == Opcode::TypeStruct {
        op.words().len() - 2
    } else {
        0
    };
    if member.is_some_and(|member| member as usize >= members) {
        return false;
    }
    if note.section() == Some(Section::Name) {
        return module
            .annotations(new.0, member, Section::Name)
            .next()
            .is_none();
    }
    let Some(&kind) = note
        .payload(member.is_some())
        .first()
        .filter(|_| note.applied_group().is_none())
    else {
        return true;
    };
    let fits = kind != DecorationKind::SpecId.get() || op.is(Trait::Specialization);
    fits && module
        .decoration_words(new.0, member)
        .all(|words| words[0] != kind)
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        if !self.is_kept {
            let own: Vec<u32> = self.own_ops().rev().map(|op| op.index()).collect();
            let Builder {
                module,
                overwritten,
                moved,
                ..
            } = &mut self.builder;
            overwritten
                .iter()
                .rev()
                .for_each(|(op, words)| module.rewrite(*op, words));
            moved
                .iter()
                .rev()
                .for_each(|&(op, previous)| module.relink(op, previous));
            own.into_iter().for_each(|op| module.remove(op));
            module.set_bound(self.bound);
        }
        core::mem::swap(self.home, &mut self.builder.module);
    }
}

impl Module {
    /// Adds types, constants, variables, functions and the like, and returns what the closure returns.
    ///
    /// Unlike [`Builder::finish`], this neither verifies nor changes capabilities or interfaces.
    ///
    /// # Errors
    ///
    /// The builder's first mistake. The module is then as it was.
    pub fn build<R>(&mut self, build: impl FnOnce(&mut Builder) -> R) -> Result<R, Error> {
        Session::new(self).run(build)
    }

    /// As [`Module::build`], with the insertion point before an op.
    ///
    /// # Errors
    ///
    /// As [`Module::build`].
    pub fn insert_before<R>(
        &mut self,
        what: impl Locate,
        build: impl FnOnce(&mut Builder) -> R,
    ) -> Result<R, Error> {
        self.session_at(self.op(what)?.handle(), false).run(build)
    }

    /// As [`Module::build`], with the insertion point after an op.
    ///
    /// # Errors
    ///
    /// As [`Module::build`].
    pub fn insert_after<R>(
        &mut self,
        what: impl Locate,
        build: impl FnOnce(&mut Builder) -> R,
    ) -> Result<R, Error> {
        self.session_at(self.op(what)?.handle(), true).run(build)
    }

    /// Replaces an op with what the closure builds in its place, and its result with what the closure returns.
    ///
    /// The new ops have the old one's location. A new result also gets its names and decorations. A branch's
    /// merge op goes with the new branch, or is erased if that selects nothing.
    ///
    /// # Errors
    ///
    /// If the builder made a mistake, the result's type differs, or the new ops use the old result.
    /// The module is then as it was.
    pub fn replace_with<R: Replacement>(
        &mut self,
        what: impl Locate,
        build: impl FnOnce(&mut Builder) -> R,
    ) -> Result<R, Error> {
        let old = self.op(what)?;
        if old.info().is_none()
            || matches!(
                old.opcode(),
                Opcode::Label | Opcode::FunctionParameter | Opcode::FunctionEnd
            )
        {
            return Err(old.error(invalid("this op cannot be replaced")));
        }
        let (result, line, old) = (old.result(), old.parents().line, old.handle());
        let mut session = self.session_at(old, false);
        let replacement = build(&mut session.builder);
        let new = replacement.result();
        // An interned type or constant may be its own replacement, and the memory model is replaced in place.
        let is_same = new.is_some() && new == result
            || session
                .builder
                .overwritten
                .iter()
                .any(|(op, _)| *op == old.0);
        session.check((!is_same).then_some(old.0))?;
        if is_same {
            session.keep();
        } else {
            session.check_replacement(session.builder.module.op(old)?, new)?;
            session.replace(old.0, line, new)?;
        }
        Ok(replacement)
    }

    fn session_at(&mut self, op: Op, is_after: bool) -> Session<'_> {
        let mut session = Session::new(self);
        session.aim(op, is_after);
        session
    }
}
