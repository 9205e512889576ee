//! Setting and removing names, decorations and source locations.

use super::{Locate, Location, Module, Op, invalid};
use crate::{
    Id, Type,
    diagnostic::{Error, Result},
    limits::LONG_LIST,
    spec::{
        Decoration, DecorationKind, EnumerantInfo, Opcode, OperandKind, Role, Section, Trait,
        words::{Encode, Words},
    },
};
use alloc::{vec, vec::Vec};

/// Where a name or a decoration goes: an id, and perhaps one of its members.
type Target = (u32, Option<u32>);

/// The op that can carry a decoration or an execution mode: ids and strings each have their own.
pub(crate) fn annotation_opcode(plain: Opcode, enumerant: Option<&EnumerantInfo>) -> Opcode {
    let kinds = || {
        enumerant
            .into_iter()
            .flat_map(|info| info.parameters)
            .map(|parameter| parameter.kind)
    };
    let has_ids = kinds().any(|kind| matches!(kind, OperandKind::Id(_)));
    let is_text = kinds().next().is_some() && kinds().all(|kind| kind == OperandKind::String);
    match plain {
        Opcode::Decorate if has_ids => Opcode::DecorateId,
        Opcode::Decorate if is_text => Opcode::DecorateString,
        Opcode::MemberDecorate if has_ids => Opcode::MemberDecorateIdEXT,
        Opcode::MemberDecorate if is_text => Opcode::MemberDecorateString,
        Opcode::ExecutionMode if has_ids => Opcode::ExecutionModeId,
        _ => plain,
    }
}

fn annotation_words(
    opcode: Opcode,
    (id, member): Target,
    payload: &dyn Encode,
) -> Result<Vec<u32>> {
    let words = Words::of(&[
        &opcode,
        &id,
        &member.iter().copied().collect::<Vec<_>>(),
        payload,
    ]);
    words
        .into_instruction()
        .map_err(|cause| Error::from(cause).in_op(opcode.name()))
}

fn decoration_op(target: Target, kind: DecorationKind, payload: &dyn Encode) -> Result<Vec<u32>> {
    let plain = if target.1.is_some() {
        Opcode::MemberDecorate
    } else {
        Opcode::Decorate
    };
    annotation_words(annotation_opcode(plain, kind.info()), target, payload)
}

impl Module {
    /// Sets an id's debug name, or with `None` removes it.
    ///
    /// # Errors
    ///
    /// If nothing defines the id, or the name holds a NUL or is too long for an instruction.
    pub fn set_name<'n>(
        &mut self,
        id: impl Into<Id>,
        name: impl Into<Option<&'n str>>,
    ) -> Result<(), Error> {
        self.rename((id.into().0, None), name.into())
    }

    /// Sets the debug name of a struct's member, or with `None` removes it.
    ///
    /// # Errors
    ///
    /// As [`Module::set_name`], and if there is no such member.
    pub fn set_member_name<'n>(
        &mut self,
        structure: Type,
        member: u32,
        name: impl Into<Option<&'n str>>,
    ) -> Result<(), Error> {
        self.rename(self.member_target(structure, member)?, name.into())
    }

    /// Sets a decoration, in place of any of its kind unless the kind
    /// [adds up](DecorationKind::adds_up). One that came through a group is changed for this id
    /// alone.
    ///
    /// # Errors
    ///
    /// If nothing defines the id or one of the decoration's, or a string in it holds a NUL.
    pub fn decorate(&mut self, id: impl Into<Id>, decoration: Decoration) -> Result<(), Error> {
        self.set_decoration((id.into().0, None), &decoration)
    }

    /// Sets a decoration of a struct's member, as [`Module::decorate`] does of an id.
    ///
    /// # Errors
    ///
    /// As [`Module::decorate`], and if there is no such member.
    pub fn decorate_member(
        &mut self,
        structure: Type,
        member: u32,
        decoration: Decoration,
    ) -> Result<(), Error> {
        self.set_decoration(self.member_target(structure, member)?, &decoration)
    }

    /// Removes an id's decorations of one kind, and tells whether it had any. Others in its groups
    /// keep theirs.
    pub fn remove_decoration(&mut self, id: impl Into<Id>, kind: DecorationKind) -> bool {
        self.undecorate((id.into().0, None), kind)
    }

    /// Removes a member's decorations of one kind, as [`Module::remove_decoration`] does an id's.
    pub fn remove_member_decoration(
        &mut self,
        structure: Type,
        member: u32,
        kind: DecorationKind,
    ) -> bool {
        self.undecorate((structure.0, Some(member)), kind)
    }

    fn member_target(&self, structure: Type, member: u32) -> Result<Target> {
        let op = self.op(structure)?;
        let is_struct = op.opcode() == Opcode::TypeStruct;
        let pieces = op.continuations().chain([op]);
        let count: usize = pieces.map(|op| op.operand_words().len()).sum();
        if !is_struct || member as usize >= count {
            return Err(op.error(invalid(format_args!("{structure} has no member {member}"))));
        }
        Ok((structure.0, Some(member)))
    }

    fn rename(&mut self, target: Target, name: Option<&str>) -> Result<()> {
        let Some(name) = name else {
            self.remove_annotations(target, Section::Name, |_| true, None);
            return Ok(());
        };
        let opcode = target.1.map_or(Opcode::Name, |_| Opcode::MemberName);
        let words = annotation_words(opcode, target, &name)?;
        self.check_instruction(&words, |_| false)?;
        self.annotate(target, Section::Name, &words);
        Ok(())
    }

    fn set_decoration(&mut self, target: Target, decoration: &Decoration) -> Result<()> {
        let words = decoration_op(target, decoration.kind(), decoration)?;
        self.check_instruction(&words, |_| false)?;
        self.annotate(target, Section::Annotation, &words);
        Ok(())
    }

    /// Stores a checked name or decoration in place of those that it replaces. Returns the older op
    /// that it was written over, if there was one.
    pub(crate) fn annotate(
        &mut self,
        target: Target,
        section: Section,
        words: &[u32],
    ) -> Option<Op> {
        let (id, member) = target;
        let new = &words[2 + usize::from(member.is_some())..];
        let is_replaced = |old: &[u32]| match section {
            Section::Name => true,
            _ if DecorationKind::new(new[0]).adds_up() => old == new,
            _ => old[0] == new[0],
        };
        let kept = self
            .annotations(id, member, section)
            .find(|op| op.applied_group().is_none() && is_replaced(op.payload(member.is_some())))
            .map(|op| op.handle());
        // A group that says just this already stays.
        let replaced = || {
            self.decoration_words(id, member)
                .filter(|old| is_replaced(old))
        };
        if section == Section::Annotation && replaced().eq([new]) {
            return kept;
        }
        self.remove_annotations(target, section, is_replaced, kept);
        match (kept, self.def(id)) {
            (Some(Op(op, ..)), _) => {
                // Another opcode might need a later version.
                let opcode = self.op_at(op).opcode();
                self.rewrite_resized(op, [&[opcode.0.into()], &words[1..]].concat());
            }
            // A group collects only the decorations before it.
            (None, Some(group))
                if section == Section::Annotation && group.opcode() == Opcode::DecorationGroup =>
            {
                self.insert_after_op(self.before(group.index), words);
            }
            (None, _) => _ = self.append_to(section, words),
        }
        kept
    }

    fn undecorate(&mut self, target: Target, kind: DecorationKind) -> bool {
        self.remove_annotations(
            target,
            Section::Annotation,
            |old| old[0] == kind.get(),
            None,
        )
    }

    /// Removes the names or the decorations whose words `is_removed` picks. Tells whether it did.
    fn remove_annotations(
        &mut self,
        target: Target,
        section: Section,
        is_removed: impl Fn(&[u32]) -> bool,
        except: Option<Op>,
    ) -> bool {
        let annotations = self.annotations(target.0, target.1, section);
        let annotations: Vec<Op> = annotations.map(|op| op.handle()).collect();
        let mut found = false;
        for Op(op, ..) in annotations.into_iter().filter(|&op| Some(op) != except) {
            let view = self.op_at(op);
            let Some(group) = view.applied_group() else {
                if is_removed(view.payload(target.1.is_some())) {
                    found = true;
                    self.remove(op);
                }
                continue;
            };
            if self.decoration_words(group, None).any(&is_removed) {
                found = true;
                // The target leaves the group, and is given the group's other decorations as its
                // own.
                let others = self
                    .decoration_words(group, None)
                    .filter(|words| !is_removed(words));
                let copy = |words: &[u32]| {
                    decoration_op(target, DecorationKind::new(words[0]), &words).ok()
                };
                let copies: Vec<_> = others.filter_map(copy).collect();
                for piece in self.cut_list(op) {
                    self.detach(piece, |other| other == target);
                }
                copies
                    .iter()
                    .for_each(|words| _ = self.append_to(Section::Annotation, words));
            }
        }
        found
    }

    /// Cuts a group's long list of targets into several ops, so that edits of single targets stay
    /// cheap. Returns them, or else the op as it is.
    fn cut_list(&mut self, op: u32) -> Vec<u32> {
        let view = self.op_at(op);
        if view.applied_group().is_none() || view.words.len() <= 2 + LONG_LIST {
            return vec![op];
        }
        // The length is even, so a target stays with its member.
        let (head, targets) = view.words.split_at(2);
        let lists = targets.chunks(LONG_LIST).map(|list| [head, list].concat());
        let mut pieces = Vec::new();
        for mut words in lists.collect::<Vec<_>>() {
            words[0] = (words.len() as u32) << 16 | words[0] & 0xffff;
            match pieces.last() {
                Some(&last) => pieces.push(self.insert_after_op(last, &words).0),
                None => {
                    self.rewrite(op, &words);
                    pieces.push(op);
                }
            }
        }
        pieces
    }

    /// The ops that describe an id or its members, once those with long lists are cut.
    fn short_annotations(&mut self, id: u32) -> Vec<(Option<u32>, u32)> {
        let all = |module: &Self| -> Vec<_> {
            let annotations = module.all_annotations(id);
            annotations.map(|(member, op)| (member, op.index)).collect()
        };
        let annotations = all(self);
        if annotations.is_empty() {
            return annotations;
        }
        for (_, op) in annotations {
            self.cut_list(op);
        }
        all(self)
    }

    /// Takes targets off a name, a decoration or a group's list. An op with no target left goes.
    fn detach(&mut self, op: u32, is_gone: impl Fn(Target) -> bool) {
        let view = self.op_at(op);
        let mut kept = Vec::new();
        let mut is_changed = false;
        view.for_each_id(|at, role| {
            let member = view
                .words
                .get(at + 1)
                .copied()
                .filter(|_| role == Role::MemberTarget);
            match role.is_target() {
                true if is_gone((view.words[at], member)) => is_changed = true,
                true => kept.extend([view.words[at]].into_iter().chain(member)),
                false => {}
            }
        });
        match (is_changed, kept.is_empty()) {
            (false, _) => {}
            (true, true) => self.remove(op),
            // Only a group's list has several targets.
            (true, false) => self.rewrite_resized(op, [&view.words[..2], &kept].concat()),
        }
    }

    /// Removes the names and decorations of an id and of its members.
    pub(crate) fn drop_annotations(&mut self, Id(id): Id) {
        for (_, op) in self.short_annotations(id) {
            // A list that names several of its members comes up once for each.
            if self.is_live(op) {
                self.detach(op, |(target, _)| target == id);
            }
        }
    }

    /// The same for many ids in one pass, so that a group's long list is rewritten once.
    pub(crate) fn drop_annotations_of(&mut self, is_gone: impl Fn(Id) -> bool) {
        let annotations = self
            .ops()
            .filter(|op| matches!(op.section(), Some(Section::Name | Section::Annotation)));
        for op in annotations.map(|op| op.index).collect::<Vec<_>>() {
            self.detach(op, |(target, _)| is_gone(Id(target)));
        }
    }

    /// Hands those names and decorations of `old` that `is_wanted` to `new`.
    #[cfg(feature = "analysis")]
    pub(crate) fn carry_annotations(
        &mut self,
        Id(old): Id,
        Id(new): Id,
        is_wanted: impl Fn(&Self, Option<u32>, super::OpRef) -> bool,
    ) {
        let mut annotations = self.short_annotations(old);
        annotations.retain(|&(member, op)| is_wanted(self, member, self.op_at(op)));
        for (member, op) in annotations {
            let view = self.op_at(op);
            let mut words = view.words.to_vec();
            view.for_each_id(|at, role| {
                if role.is_target()
                    && words[at] == old
                    && member.is_none_or(|member| words[at + 1] == member)
                {
                    words[at] = new;
                }
            });
            self.rewrite(op, &words);
        }
    }

    /// Sets where one op is in the source, or with `None` that it has no place. Other ops keep
    /// theirs, except that a merge op and its branch share one.
    ///
    /// # Errors
    ///
    /// If the op comes before the types, where no location can, or the file's name holds a NUL.
    pub fn set_location(
        &mut self,
        what: impl Locate,
        location: Option<Location<'_>>,
    ) -> Result<(), Error> {
        let op = self.op(what)?;
        if op.is(Trait::Location)
            || op
                .section()
                .is_some_and(|section| section < Section::Global)
        {
            return Err(op.error(invalid("this op cannot have a location")));
        }
        let op = op.index;
        let line = match location {
            Some(Location { file, line, column }) => [self.intern_string(&file)?, line, column],
            None => [0; 3],
        };
        self.set_line(op, line);
        Ok(())
    }

    fn intern_string(&mut self, text: &str) -> Result<u32> {
        let mut words = annotation_words(Opcode::String, (0, None), &text)?;
        if let Some(equal) = self.equal_global(&words, &Vec::new()) {
            return Ok(equal.0);
        }
        words[1] = self.fresh_id()?;
        self.append_to(Section::Source, &words);
        Ok(words[1])
    }

    /// `line` is the operands of an `OpLine`, or zeros for none.
    pub(crate) fn set_line(&mut self, op: u32, line: [u32; 3]) {
        let view = self.op_at(op);
        let old = view.line_in_force();
        if old == line {
            return;
        }
        // Nothing may come between a merge op and its branch.
        let first = view
            .previous()
            .filter(|it| it.is(Trait::Merge))
            .unwrap_or(view);
        let last = view
            .next()
            .filter(|_| view.is(Trait::Merge))
            .unwrap_or(view);
        let ends_line = last.is_terminator() || last.opcode() == Opcode::FunctionEnd;
        let needs_restoring =
            !ends_line && last.next().is_some_and(|next| !next.is(Trait::Location));
        let stale = first.previous().filter(|it| it.is(Trait::Location));
        let stale = stale.map(|it| it.index);
        let first = first.index;
        if needs_restoring {
            self.insert_line(last.index, old);
        }
        stale.into_iter().for_each(|op| self.remove(op));
        if self.op_at(first).line_in_force() != line {
            self.insert_line(self.before(first), line);
        }
    }

    /// Inserts an `OpLine`, or for zeros an `OpNoLine`, and returns it.
    pub(crate) fn insert_line(&mut self, anchor: u32, [file, line, column]: [u32; 3]) -> u32 {
        let op = match file {
            0 => self.insert_after_op(anchor, &[1 << 16 | u32::from(Opcode::NoLine.0)]),
            _ => self.insert_after_op(
                anchor,
                &[4 << 16 | u32::from(Opcode::Line.0), file, line, column],
            ),
        };
        op.0
    }
}
