//! Building into a module that exists. If anything fails, what was built is taken out again.

use super::Builder;
use crate::{
    Error, Function, Id, Module, Op, OpRef, Type, Value,
    analysis::Ty,
    diagnostic::{Cause, Result},
    ir::{Checkpoint, Locate, invalid},
    spec::{DecorationKind, Opcode, Section, Trait},
};
use alloc::vec::Vec;

/// What [`Module::replace_with`] puts in an op's place: the handle for its result, or else `()`.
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

/// Lends a module to a builder, in a transaction. Dropping it gives the module back.
struct Session<'m> {
    home: &'m mut Module,
    builder: Builder,
    /// What to go back to, until what was built is kept.
    checkpoint: Option<Checkpoint>,
}

impl<'m> Session<'m> {
    fn new(home: &'m mut Module) -> Self {
        let mut module = core::mem::replace(home, Module::new(home.header().version()));
        Self {
            home,
            checkpoint: Some(module.begin()),
            builder: Builder::from(module),
        }
    }

    /// Has new ops go before an op or after it. Outside functions that only matters to globals.
    #[track_caller]
    fn aim(&mut self, op: Op, side: Side) {
        let b = &mut self.builder;
        let view = b.module.op_at(op.0);
        let anchor = match side {
            Side::Before => b.module.before(op.0),
            Side::After => op.0,
        };
        if b.module.function_after(anchor).is_some() {
            b.line = view.location().map(|_| view.line_in_force());
            match side {
                Side::Before => b.position_before(op),
                Side::After => b.position_after(op),
            }
            b.first_block = b.current_block();
        } else if view.is_global() && b.module.section_end(Section::Global) != anchor {
            let next = b.module.ops_from(b.module.after(anchor)).next();
            b.global_limit = next.map(|op| op.handle());
        }
    }

    fn own_ops(&self) -> impl Iterator<Item = OpRef<'_>> {
        let module = &self.builder.module;
        let indexes = self.builder.first_own_op..module.op_capacity() as u32;
        indexes.filter_map(|index| module.live_op(index))
    }

    /// The merge op of a branch that is being replaced. It goes with the new branch.
    fn merge_of(&self, branch: Op) -> Option<Op> {
        let module = &self.builder.module;
        let branch = module.op(branch).ok().filter(OpRef::is_terminator)?;
        let mut back = core::iter::successors(branch.previous(), OpRef::previous);
        let merge = back.find(|op| !op.is(Trait::Location))?;
        let is_old_merge = merge.is(Trait::Merge) && !self.builder.owns_op(merge.handle());
        is_old_merge.then(|| merge.handle())
    }

    /// Checks that what was built fits its surroundings, once the op `leaving` is gone.
    fn check(&mut self, leaving: Option<Op>) -> Result<()> {
        self.builder.check_complete()?;
        let module = &self.builder.module;
        let gone = [leaving, leaving.and_then(|op| self.merge_of(op))];
        let is_staying = |op: &OpRef| !gone.contains(&Some(op.handle())) && !op.is_bystander();
        for end in self.own_ops().filter(OpRef::is_terminator) {
            let next = module.ops_from(module.after(end.index())).find(is_staying);
            if next.is_some_and(|op| !matches!(op.opcode(), Opcode::Label | Opcode::FunctionEnd)) {
                let error = end.error(invalid("the block goes on after this terminator"));
                return Err(error.made_by(self.builder.call_of(end.handle())));
            }
        }
        Ok(())
    }

    /// If the block was split, the phis of its successors now come from its last part.
    fn mend_split(&mut self) -> Result<()> {
        let b = &mut self.builder;
        let Some((old, new)) = b.first_block.zip(b.current_block()) else {
            return Ok(());
        };
        let first_own = b.first_own_op;
        let is_old = |op: Op| op.0 < first_own;
        let terminator = || b.module.block(new)?.exits().find(OpRef::is_terminator);
        if old == new || !terminator().is_some_and(|op| is_old(op.handle())) {
            return Ok(());
        }
        b.module.rename_predecessor(old, new, is_old)?;
        b.module.repeat_images_of(old, new)
    }

    fn keep(mut self) -> Result<()> {
        let checkpoint = self.checkpoint.take();
        checkpoint.map_or(Ok(()), |it| self.builder.module.commit(it))
    }

    fn run<R>(mut self, build: impl FnOnce(&mut Builder) -> R) -> Result<R> {
        let outcome = build(&mut self.builder);
        self.check(None)?;
        self.mend_split()?;
        self.keep()?;
        Ok(outcome)
    }

    fn check_replacement(&self, old: Op, new: Option<Id>) -> Result<()> {
        let module = &self.builder.module;
        let old = module.op(old)?;
        let Some(id) = old.result() else {
            return Ok(());
        };
        let mut users = module.uses(id).map(|it| it.op());
        if let Some(user) = users.find(|op| new.is_none() || self.builder.owns_op(op.handle())) {
            return Err(old.error(Cause::StillUsed {
                id: id.0,
                user: user.opcode().name().unwrap_or("an unknown op"),
            }));
        }
        new.map_or(Ok(()), |new| module.check_replacement(old, module.op(new)?))
    }

    /// `line` is the location that the old op had before anything was built.
    fn replace(&mut self, old: Op, line: [u32; 3], new: Option<Id>) -> Result<()> {
        self.check_replacement(old, new)?;
        let view = self.builder.module.op(old)?;
        let result = view.result();
        let new_op = new.and_then(|id| self.builder.module.def(id.0));
        let takes_annotations = new_op.is_some_and(|op| {
            self.builder.owns_op(op.handle()) || view.is_global() && op.is(Trait::Constant)
        });
        let merge = self.merge_of(old);
        let function = |op: &OpRef| op.parent_function().map(|it| it.id());
        let takes_location = |op: &OpRef| {
            (op.section() == Some(Section::Function) || op.opcode().is_ext_inst())
                && op.opcode() != Opcode::Label
                && function(op) == function(&view)
        };
        let located = self.own_ops().filter(takes_location);
        let located: Vec<u32> = located.map(|op| op.index()).collect();
        self.mend_split()?;

        let module = &mut self.builder.module;
        if let Some((result, new)) = result.zip(new) {
            if takes_annotations {
                module.carry_annotations(result, new, |module, member, annotation| {
                    is_carried(module, new, member, annotation)
                });
            }
            module.redirect(result.0, new.0);
        }
        module.erase(old)?;
        if let Some((merge, branch)) = merge.zip(self.builder.cursor) {
            move_merge(module, merge, branch);
        }
        located.into_iter().for_each(|op| module.set_line(op, line));
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Side {
    Before,
    After,
}

/// Puts a merge op before the new branch, or erases it if that selects nothing.
fn move_merge(module: &mut Module, merge: Op, branch: Op) {
    let opcode = module.op_at(branch.0).opcode();
    if !opcode.is(Trait::Terminator) {
        return;
    }
    let selects = matches!(opcode, Opcode::BranchConditional | Opcode::Switch);
    if selects || module.op_at(merge.0).opcode() == Opcode::LoopMerge {
        module.relink(merge.0, module.before(branch.0));
    } else {
        module.remove(merge.0);
    }
}

/// Whether a name or a decoration makes sense on the replacement, which has none of its own.
fn is_carried(module: &Module, new: Id, member: Option<u32>, annotation: OpRef) -> bool {
    let Some(op) = module.def(new.0) else {
        return false;
    };
    if member.is_some_and(|member| Ty::new(module, Type(new.0)).member_id(member).is_none()) {
        return false;
    }
    if annotation.section() == Some(Section::Name) {
        let mut names = module.annotations(new.0, member, Section::Name);
        return names.next().is_none();
    }
    let kind = annotation.payload(member.is_some()).first();
    let Some(kind) = kind.filter(|_| annotation.applied_group().is_none()) else {
        return true;
    };
    let fits = *kind != DecorationKind::SpecId.get() || op.is(Trait::Specialization);
    fits && module
        .decoration_words(new.0, member)
        .all(|own| own.first() != Some(kind))
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        if let Some(checkpoint) = self.checkpoint.take() {
            self.builder.module.roll_back(checkpoint);
        }
        core::mem::swap(self.home, &mut self.builder.module);
    }
}

impl Module {
    /// Adds types, constants, variables, functions and the like. Returns what the closure returns.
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
    #[track_caller]
    pub fn insert_before<R>(
        &mut self,
        what: impl Locate,
        build: impl FnOnce(&mut Builder) -> R,
    ) -> Result<R, Error> {
        self.session_at(self.op(what)?.handle(), Side::Before)
            .run(build)
    }

    /// As [`Module::build`], with the insertion point after an op.
    ///
    /// # Errors
    ///
    /// As [`Module::build`].
    #[track_caller]
    pub fn insert_after<R>(
        &mut self,
        what: impl Locate,
        build: impl FnOnce(&mut Builder) -> R,
    ) -> Result<R, Error> {
        self.session_at(self.op(what)?.handle(), Side::After)
            .run(build)
    }

    /// Replaces an op with what the closure builds, and its result with what the closure returns.
    ///
    /// The new ops have the old one's location. A new result also gets its names and decorations.
    /// A branch's merge op goes with the new branch, or is erased if that selects nothing.
    ///
    /// # Errors
    ///
    /// If the builder made a mistake, the result's type differs, or the new ops use the old
    /// result. The module is then as it was.
    #[track_caller]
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
        let result = old.result();
        let line = old.line_in_force();
        let old = old.handle();
        let mut session = self.session_at(old, Side::Before);
        session.builder.replaced = Some(old);
        let replacement = build(&mut session.builder);
        let new = replacement.result();
        // An interned type or constant may be its own replacement, and the memory model, a name
        // or a decoration is replaced in place.
        let is_done = new.is_some() && new == result
            || session.builder.overwritten.contains(&old)
            || session.builder.module.op(old).is_err();
        session.check((!is_done).then_some(old))?;
        if is_done {
            session.mend_split()?;
        } else {
            session.replace(old, line, new)?;
        }
        session.keep()?;
        Ok(replacement)
    }

    #[track_caller]
    fn session_at(&mut self, op: Op, side: Side) -> Session<'_> {
        let mut session = Session::new(self);
        session.aim(op, side);
        session
    }
}
