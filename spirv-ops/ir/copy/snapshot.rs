//! Ops on their way from one place to another, held apart from any module.

use crate::{
    Id,
    diagnostic::{Cause, Result},
    ir::{Layout, Module, Op, OpRef, instruction_at},
    limits::MAX_INSTRUCTION_WORDS,
    spec::{DecorationKind, Opcode, Section},
};
use alloc::vec::Vec;
use hashbrown::HashSet;

/// Which ids the copies define.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ids {
    Fresh,
    /// The first result has its id already.
    FirstReserved,
}

/// A name or a decoration among a snapshot's words.
struct Annotation {
    start: u32,
    section: Section,
    member: Option<u32>,
}

#[derive(Default)]
pub(super) struct Snapshot {
    words: Vec<u32>,
    /// Where each op starts.
    ops: Vec<u32>,
    annotations: Vec<Annotation>,
    /// The words that are ids, results among them.
    id_places: Vec<u32>,
    /// The decoration groups that come along.
    groups: HashSet<Id>,
    /// What the originals define.
    pub results: Vec<Id>,
}

impl Snapshot {
    /// Reads ops with their annotations. What a group gives an id becomes the id's own, unless that
    /// is a parameter.
    pub fn take(source: &Module, ops: &[u32], keeps_linkage: bool) -> Result<Self> {
        let mut snapshot = Self::default();
        for op in ops.iter().map(|&op| source.op_at(op)) {
            let start = snapshot.push(op)?;
            snapshot.ops.push(start);
            let (Some(result), Some(info)) = (op.result(), op.info()) else {
                continue;
            };
            snapshot.id_places.push(start + info.defines.words() as u32);
            snapshot.results.push(result);
            snapshot.annotate_all(op, result, keeps_linkage)?;
        }
        Ok(snapshot)
    }

    fn annotate_all(&mut self, op: OpRef, result: Id, keeps_linkage: bool) -> Result<()> {
        let source = op.module;
        let first = self.annotations.len();
        let mut groups = Vec::new();
        for (member, annotation) in source.all_annotations(result.0) {
            match annotation.applied_group() {
                Some(group) => groups.push((group, member)),
                None => self.annotate(result, member, annotation, keeps_linkage)?,
            }
        }
        if groups.is_empty() {
            return Ok(());
        }
        groups.sort_unstable();
        groups.dedup();
        for (group, member) in groups {
            let group = source.op(Id(group))?;
            if op.opcode() == Opcode::FunctionParameter {
                self.join_group(result, group)?;
                continue;
            }
            for decoration in decorations_of(group) {
                self.annotate(result, member, decoration, keeps_linkage)?;
            }
        }
        self.drop_repeats(first);
        Ok(())
    }

    /// Takes the group along. Kernels give parameters decorations, such as `Constant`, that are
    /// valid there only through a group.
    fn join_group(&mut self, parameter: Id, group: OpRef) -> Result<()> {
        let Some(id) = group.result() else {
            return Ok(());
        };
        if self.groups.insert(id) {
            for decoration in decorations_of(group) {
                self.annotate(id, None, decoration, false)?;
            }
            self.results.push(id);
            self.annotate_with_ids(Opcode::DecorationGroup, &[id]);
        }
        self.annotate_with_ids(Opcode::GroupDecorate, &[id, parameter]);
        Ok(())
    }

    fn annotate_with_ids(&mut self, opcode: Opcode, ids: &[Id]) {
        self.annotations.push(Annotation {
            start: self.words.len() as u32,
            section: Section::Annotation,
            member: None,
        });
        let length = 1 + ids.len() as u32;
        self.words.push(length << 16 | u32::from(opcode.0));
        for id in ids {
            self.id_places.push(self.words.len() as u32);
            self.words.push(id.0);
        }
    }

    /// Groups may repeat what an id has already, but its own decorations may not.
    fn drop_repeats(&mut self, first: usize) {
        let mut seen = HashSet::new();
        let mut added = self.annotations.split_off(first);
        added.retain(|it| seen.insert(instruction_at(&self.words, it.start)));
        self.annotations.append(&mut added);
    }

    fn push(&mut self, op: OpRef) -> Result<u32> {
        refuse_opaque(op)?;
        let start = self.words.len() as u32;
        self.words.extend_from_slice(op.words);
        op.for_each_id(|at, _| self.id_places.push(start + at as u32));
        Ok(start)
    }

    /// Adds what an op says of its own target as a statement about `target` and `member`.
    fn annotate(
        &mut self,
        target: Id,
        member: Option<u32>,
        op: OpRef,
        keeps_linkage: bool,
    ) -> Result<()> {
        refuse_opaque(op)?;
        let opcode = match (op.opcode(), member) {
            (Opcode::Decorate, Some(_)) => Opcode::MemberDecorate,
            (Opcode::DecorateString, Some(_)) => Opcode::MemberDecorateString,
            (Opcode::DecorateId, Some(_)) => Opcode::MemberDecorateIdEXT,
            (own, _) => own,
        };
        let payload = op.payload(member.is_some() && opcode == op.opcode());
        let section = op.section().unwrap_or(Section::Annotation);
        let is_linkage = section == Section::Annotation
            && payload.first() == Some(&DecorationKind::LinkageAttributes.get());
        if is_linkage && !keeps_linkage {
            return Ok(());
        }
        let length = 2 + usize::from(member.is_some()) + payload.len();
        if length > MAX_INSTRUCTION_WORDS {
            return Err(op.error(Cause::InstructionTooLong { words: length }));
        }
        let start = self.words.len() as u32;
        self.words.push((length as u32) << 16 | u32::from(opcode.0));
        self.words.push(target.0);
        self.words.extend(member);
        self.words.extend_from_slice(payload);
        let shift = (length - op.words.len()) as u32;
        op.for_each_id(|at, role| {
            let shift = if role.is_target() { 0 } else { shift };
            self.id_places.push(start + at as u32 + shift);
        });
        self.annotations.push(Annotation {
            start,
            section,
            member,
        });
        Ok(())
    }

    /// Every id that the ops and their annotations hold.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.id_places.iter().map(|&at| Id(self.words[at as usize]))
    }

    pub fn renumber(&mut self, mut new_id: impl FnMut(Id) -> Result<Id>) -> Result<()> {
        for &at in &self.id_places {
            let word = &mut self.words[at as usize];
            *word = new_id(Id(*word))?.0;
        }
        Ok(())
    }

    /// The words of a snapshot of one op.
    pub fn only_op(&self) -> Option<&[u32]> {
        match self.ops[..] {
            [start] => Some(instruction_at(&self.words, start)),
            _ => None,
        }
    }

    /// The decorations of a snapshot of one op, as [`Module::layout_of`] gives them.
    pub fn layout(&self) -> Layout {
        let decorations = self.annotations.iter();
        let decorations = decorations.filter(|it| it.section == Section::Annotation);
        let describe = |it: &Annotation| {
            let head = 2 + usize::from(it.member.is_some());
            (
                it.member,
                instruction_at(&self.words, it.start)[head..].to_vec(),
            )
        };
        let mut layout: Layout = decorations.map(describe).collect();
        layout.sort_unstable();
        layout
    }

    /// Adds the ops and their annotations. `anchor` is given an op's opcode and the copy before it,
    /// and says which op it goes after.
    pub fn insert(
        &self,
        module: &mut Module,
        mut anchor: impl FnMut(&Module, Opcode, Option<u32>) -> Result<u32>,
    ) -> Result<Vec<Op>> {
        module.reserve(self.words.len())?;
        let mut copies: Vec<Op> = Vec::with_capacity(self.ops.len());
        for &start in &self.ops {
            let words = instruction_at(&self.words, start);
            let opcode = Opcode::of(words[0]);
            let anchor = anchor(module, opcode, copies.last().map(|op| op.0))?;
            let copy = module.insert_after_op(anchor, words);
            module.journal.check_later(copy.0);
            copies.push(copy);
        }
        for annotation in &self.annotations {
            let words = instruction_at(&self.words, annotation.start);
            module.append_to(annotation.section, words);
        }
        Ok(copies)
    }

    /// Gives the names of a snapshot of one op to an equal op, where that has none.
    pub fn lend_names(&self, module: &mut Module, id: Id) {
        for name in self
            .annotations
            .iter()
            .filter(|it| it.section == Section::Name)
        {
            if module
                .annotations(id.0, name.member, Section::Name)
                .next()
                .is_none()
            {
                let mut words = instruction_at(&self.words, name.start).to_vec();
                words[1] = id.0;
                module.append_to(Section::Name, &words);
            }
        }
    }
}

fn decorations_of(group: OpRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    let annotations = move |id: Id| group.module.annotations(id.0, None, Section::Annotation);
    let annotations = group.result().into_iter().flat_map(annotations);
    annotations.filter(|op| op.applied_group().is_none())
}

fn refuse_opaque(op: OpRef) -> Result<()> {
    if op.module.may_be_opaque() && op.is_opaque() {
        return Err(op.error(Cause::Opaque { action: "copying" }));
    }
    Ok(())
}
