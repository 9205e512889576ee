//! The one path that every built op takes: encode, infer its type, check, intern, place.

use super::{Builder, infer::Infer};
use crate::{
    Error,
    diagnostic::{Cause, Result},
    ir::{annotation_opcode, invalid},
    spec::{
        DecorationKind, ExecutionModeKind, OpInfo, Opcode, Section, StorageClass, Trait,
        walk::Context,
        words::{Decode, Encode, Words},
    },
};
use alloc::vec::Vec;

impl Decode<'_> for () {
    fn decode(_: &mut &[u32]) -> Self {}
}

impl Builder {
    /// The encoder of every op whose operands are a fixed number of ids.
    pub(super) fn op_without_grammar_attr<R: for<'w> Decode<'w>>(
        &mut self,
        key: u32,
        infer: Infer,
        ids: &[u32],
    ) -> R {
        self.op(key, infer, &[&ids])
    }

    /// Adds the op with this [`OpInfo::key`], and returns its result as a handle.
    pub(super) fn op<R: for<'w> Decode<'w>>(
        &mut self,
        key: u32,
        infer: Infer,
        operands: &[&dyn Encode],
    ) -> R {
        R::decode(&mut &[self.build(key, infer, Words::of(operands))][..])
    }

    pub(super) fn core_op<R: for<'w> Decode<'w>>(
        &mut self,
        opcode: Opcode,
        infer: Infer,
        operands: &[&dyn Encode],
    ) -> R {
        self.op(opcode.0.into(), infer, operands)
    }

    pub(super) fn build(&mut self, key: u32, infer: Infer, operands: Words) -> u32 {
        let chosen_type = self.next_type.take();
        self.attempt(|b| {
            let info = OpInfo::keyed(key).ok_or(Cause::UnknownOpcode { opcode: key })?;
            let infer = chosen_type
                .filter(|_| info.has_result_type())
                .map_or(infer, Infer::Given);
            let words = b.encode(info, infer, operands);
            words
                .and_then(|words| b.add(words, infer != Infer::Distinct))
                .map_err(|error| error.in_op(Some(info.name)))
        })
    }

    /// The whole instruction, with 0 for its result.
    pub(super) fn encode(
        &mut self,
        info: &OpInfo,
        infer: Infer,
        mut operands: Words,
    ) -> Result<Vec<u32>> {
        let mut head = Vec::with_capacity(5);
        head.push(opcode_for(info, &operands.words).0.into());
        if info.has_result_type() {
            head.push(self.infer(infer, &operands.words)?);
        }
        head.extend(info.has_result().then_some(0));
        if let Some(set) = info.set() {
            head.extend([self.import_of(set), info.number()]);
        }
        operands.words.splice(..0, head);
        // Inferring may have built a type, and that may have failed.
        self.error
            .clone()
            .map_or(Ok(operands.into_instruction()?), Err)
    }

    /// Checks and stores an instruction. A result of 0 gets a fresh id, or that of an equal op if `may_share`.
    pub(super) fn add(&mut self, mut words: Vec<u32>, may_share: bool) -> Result<u32> {
        let opcode = Opcode::of(words[0]);
        let info = opcode.info().ok_or(Cause::UnknownOpcode {
            opcode: opcode.0.into(),
        })?;
        self.module
            .check_instruction(&words, |id| self.promised.contains(&id))?;
        let result = info.defines.words();
        if may_share && let Some(id) = self.existing(info, &words)? {
            return Ok(id);
        }
        let anchor = self.anchor_for(info, &words)?;
        if result != 0 && words[result] == 0 {
            words[result] = self.module.fresh_id()?;
        }
        let op = self.module.insert_after_op(anchor, &words).0;
        self.placed(info, op, anchor);
        Ok(if result == 0 { 0 } else { words[result] })
    }

    /// The result of an op that already does the instruction's job; 0 if that has none.
    fn existing(&mut self, info: &OpInfo, words: &[u32]) -> Result<Option<u32>> {
        let module = &self.module;
        match info.section {
            Section::Capability | Section::Extension => {
                return Ok(module
                    .ops_in(info.section)
                    .any(|op| op.words() == words)
                    .then_some(0));
            }
            Section::MemoryModel => {
                let old = module.ops_in(info.section).next().map(|op| op.index());
                return Ok(old.map(|op| self.overwrite(op, words)).map(|()| 0));
            }
            Section::Annotation if self.shared.contains(&words[1]) && !info.has_result() => {
                let advice = "was given out more than once; `layout_array` and its like make a type of its own";
                return Err(invalid(format_args!("%{} {advice}", words[1])).into());
            }
            _ if !info.is_shareable() => return Ok(None),
            _ => {}
        }
        let is_plain = |op: &crate::OpRef| {
            let is_outside = info.section != Section::Global || op.is_global();
            is_outside
                && op.continuations().next().is_none()
                && !op.result().is_some_and(|id| module.is_decorated(id.0))
        };
        let Some(id) = module
            .twins(words)
            .find(is_plain)
            .and_then(|op| op.result())
        else {
            return Ok(None);
        };
        if matches!(
            Opcode(info.opcode),
            Opcode::TypeArray | Opcode::TypeRuntimeArray | Opcode::TypePointer
        ) {
            self.shared.insert(id.0);
        }
        self.hoist(id.0);
        Ok(Some(id.0))
    }

    pub(super) fn overwrite(&mut self, op: u32, words: &[u32]) {
        if op < self.first_own_op {
            self.overwritten
                .push((op, self.module.op_at(op).words().to_vec()));
        }
        self.module.rewrite(op, words);
    }

    /// Brings a global ahead of the place where new globals go.
    pub(super) fn hoist(&mut self, id: u32) {
        if self.global_limit != 0 {
            self.moved
                .extend(self.module.hoist_before(id, self.global_limit));
        }
    }

    /// The op after which the instruction belongs.
    fn anchor_for(&mut self, info: &OpInfo, words: &[u32]) -> Result<u32> {
        let opcode = Opcode(info.opcode);
        let is_local = match opcode {
            _ if info.is(Trait::Variable) => words[3] == StorageClass::Function.get(),
            _ if opcode.is_ext_inst() => {
                self.cursor != 0
                    || !self
                        .module
                        .import(words[3])
                        .is_some_and(|it| it.is_advisory())
            }
            _ => info.section == Section::Function || info.is(Trait::Location),
        };
        match info.section {
            Section::Graph => Ok(self.module.before(0)),
            _ if is_local && info.is(Trait::Variable) => self.local_anchor(),
            _ if is_local => self.block_anchor(opcode),
            Section::Global if self.global_limit != 0 => Ok(self.module.before(self.global_limit)),
            section => Ok(self.module.section_end(section)),
        }
    }

    /// Local variables open a function's first block.
    fn local_anchor(&mut self) -> Result<u32> {
        let function = self.module.parents_after(self.cursor).function;
        if function != 0 && self.last_local.0 == function {
            return Ok(self.last_local.1);
        }
        let entry = self
            .module
            .ops_from(function)
            .next()
            .and_then(|op| op.parent_function()?.blocks().next());
        entry
            .map(|block| block.label().index())
            .ok_or_else(|| invalid("a local variable needs an insertion point").into())
    }

    fn block_anchor(&mut self, opcode: Opcode) -> Result<u32> {
        let module = &self.module;
        if self.cursor == 0 || module.parents_after(self.cursor).block == 0 {
            return Err(Error::from(invalid(
                "there is no insertion point in a block",
            )));
        }
        if !opcode.is(Trait::Location) && !module.is_in_open_block(self.cursor) {
            return Err(invalid("the block has ended: an op cannot follow its terminator").into());
        }
        // Phis and variables open a block, so a phi goes back to them and any other op goes past them.
        let opens = |op: &crate::OpRef| op.opcode() == Opcode::Phi || op.is(Trait::Variable);
        if opcode == Opcode::Phi {
            let mut back =
                core::iter::successors(Some(module.op_at(self.cursor)), crate::OpRef::previous);
            return Ok(back
                .find(|op| matches!(op.opcode(), Opcode::Phi | Opcode::Label))
                .map_or(0, |op| op.index()));
        }
        let ahead = module
            .ops_from(module.after(self.cursor))
            .take_while(|op| opens(op) || op.is_bystander());
        self.cursor = ahead
            .filter(opens)
            .last()
            .map_or(self.cursor, |op| op.index());
        Ok(self.cursor)
    }

    fn placed(&mut self, info: &OpInfo, op: u32, anchor: u32) {
        if anchor == self.cursor && anchor != 0 {
            self.cursor = op;
        }
        let view = self.module.op_at(op);
        if info.is(Trait::Variable) && !view.is_global() {
            self.last_local = (view.parents().function, op);
        } else if self.global_limit != 0 && view.is_global() {
            let mut needed = Vec::new();
            view.for_each_id(|at, _| needed.push(view.words()[at]));
            needed
                .into_iter()
                .for_each(|id| self.moved.extend(self.module.hoist_before(id, op)));
        }
    }
}

/// The opcode to write: a decoration or a mode with ids or strings has an op of its own.
fn opcode_for(info: &OpInfo, operands: &[u32]) -> Opcode {
    let (opcode, word) = (Opcode(info.opcode), |at: usize| {
        operands.get(at).copied().unwrap_or(u32::MAX)
    });
    match opcode {
        _ if info.set != 0 => Opcode::ExtInst,
        Opcode::Decorate => annotation_opcode(opcode, DecorationKind::new(word(1)).info()),
        Opcode::MemberDecorate => annotation_opcode(opcode, DecorationKind::new(word(2)).info()),
        Opcode::ExecutionMode => annotation_opcode(opcode, ExecutionModeKind::new(word(1)).info()),
        _ => opcode,
    }
}
