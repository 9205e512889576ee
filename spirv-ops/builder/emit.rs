//! The one path that every built op takes: encode, infer its type, check, intern, place.

use super::{
    Builder, NO_ID, handle,
    infer::Infer,
    methods::{DISTINCT_OPS, inference},
};
use crate::{
    Id, Op, OpRef, Type,
    diagnostic::{Cause, Result},
    ir::annotation_opcode,
    spec::{
        DecorationKind, ExecutionModeKind, OpInfo, Opcode, Section,
        words::{Decode, Encode, Words},
    },
};
use alloc::vec::Vec;

impl Decode<'_> for () {
    fn decode(_: &mut &[u32]) -> Self {}
}

impl Builder {
    /// The encoder of every op whose operands are a fixed number of ids.
    #[track_caller]
    pub(super) fn id_op<R: for<'w> Decode<'w>>(&mut self, key: u32, ids: &[u32]) -> R {
        self.op(key, &[&ids])
    }

    /// Adds the op with this [`OpInfo::key`], and returns its result as a handle.
    ///
    /// The operands begin with the result type, if the op has one and no rule infers it.
    #[track_caller]
    pub(super) fn op<R: for<'w> Decode<'w>>(&mut self, key: u32, operands: &[&dyn Encode]) -> R {
        let mut operands = Words::of(operands);
        let infer = match inference(key) {
            Some(rule) => Infer::By(rule),
            None if OpInfo::keyed(key).is_some_and(OpInfo::has_result_type) => {
                Infer::Given(Type(operands.words.remove(0)))
            }
            None if DISTINCT_OPS.contains(&key) => Infer::Distinct,
            None => Infer::Untyped,
        };
        handle(self.build(key, infer, operands))
    }

    #[track_caller]
    pub(super) fn core_op<R: for<'w> Decode<'w>>(
        &mut self,
        opcode: Opcode,
        infer: Infer,
        operands: &[&dyn Encode],
    ) -> R {
        handle(self.build(opcode.0.into(), infer, Words::of(operands)))
    }

    #[track_caller]
    pub(super) fn build(&mut self, key: u32, infer: Infer, operands: Words) -> Option<Id> {
        let chosen_type = self.next.result_type.take();
        self.attempt(|b| {
            let info = OpInfo::keyed(key).ok_or(Cause::UnknownOpcode { opcode: key })?;
            let infer = chosen_type
                .filter(|_| info.has_result_type())
                .map_or(infer, Infer::Given);
            let may_share = !matches!(infer, Infer::Distinct);
            let words = b.encode(info, infer, operands);
            let result = words.and_then(|words| b.add(words, may_share));
            result.map_err(|error| error.in_op(Some(info.name)))
        })?
    }

    /// The whole instruction, with [`NO_ID`] for its result.
    fn encode(&mut self, info: &OpInfo, infer: Infer, mut operands: Words) -> Result<Vec<u32>> {
        let mut head = Vec::with_capacity(5);
        head.push(opcode_for(info, &operands.words).0.into());
        if info.has_result_type() {
            head.push(self.infer(infer, &operands.words)?.0);
        }
        head.extend(info.has_result().then_some(NO_ID));
        if let Some(set) = info.set() {
            head.extend([self.import_of(set).0, info.number()]);
        }
        operands.words.splice(..0, head);
        // Inferring may have built a type, and that may have failed.
        match &self.error {
            Some(error) => Err(error.clone()),
            None => Ok(operands.into_instruction()?),
        }
    }

    /// Checks and stores an instruction, and returns its result.
    ///
    /// A result of [`NO_ID`] becomes a fresh id, or that of an equal op if `may_share`.
    pub(super) fn add(&mut self, mut words: Vec<u32>, may_share: bool) -> Result<Option<Id>> {
        let opcode = Opcode::of(words[0]);
        let info = opcode.info().ok_or(Cause::UnknownOpcode {
            opcode: opcode.0.into(),
        })?;
        self.check_operands(&words)?;
        if may_share && self.restate(info, &words)? {
            return Ok(None);
        }
        if may_share && let Some(id) = self.equal_definition(info, &words) {
            return Ok(Some(id));
        }
        let anchor = self.anchor_for(info, &words)?;
        let result = &mut words[info.defines.words()];
        if info.has_result() && *result == NO_ID {
            *result = self.module.fresh_id()?;
        }
        let op = self.module.insert_after_op(anchor, &words);
        self.placed(op, anchor);
        Ok(self.module.op_at(op.0).result())
    }

    pub(super) fn check_operands(&mut self, instruction: &[u32]) -> Result<()> {
        let is_promised = |id| self.promised.contains(&id);
        self.module.check_instruction(instruction, is_promised)
    }

    /// Settles an instruction without a result that an older op may say or contradict. Tells whether
    /// it did.
    fn restate(&mut self, info: &OpInfo, words: &[u32]) -> Result<bool> {
        match info.section {
            Section::Capability | Section::Extension => {
                let mut declared = self.module.ops_in(info.section);
                Ok(declared.any(|op| op.words() == words))
            }
            Section::MemoryModel => {
                let old = self.module.ops_in(info.section).next();
                let old = old.map(|op| op.handle());
                Ok(old.map(|op| self.overwrite(op, words)).is_some())
            }
            Section::Name | Section::Annotation => self.annotate(info, words),
            _ => Ok(false),
        }
    }

    /// The result of an equal type, constant or the like.
    fn equal_definition(&mut self, info: &OpInfo, words: &[u32]) -> Option<Id> {
        if !info.is_shareable() {
            return None;
        }
        let module = &self.module;
        let is_plain = |op: &OpRef| {
            (info.section != Section::Global || op.is_global())
                && op.continuations().next().is_none()
                && !op.result().is_some_and(|id| module.is_decorated(id.0))
        };
        let id = module.twins(words).find(is_plain)?.result()?;
        if let Opcode::TypeArray | Opcode::TypeRuntimeArray | Opcode::TypePointer =
            Opcode(info.opcode)
        {
            self.shared.insert(Type(id.0));
        }
        self.hoist(id);
        Some(id)
    }

    pub(super) fn overwrite(&mut self, op: Op, instruction: &[u32]) {
        if !self.owns_op(op) {
            self.overwritten.push(op);
        }
        self.module.rewrite(op.0, instruction);
    }

    /// Whether the op was added since the builder got the module.
    pub(super) fn owns_op(&self, op: Op) -> bool {
        op.0 >= self.first_own_op
    }
}

/// The opcode to write: a decoration or a mode with ids or strings has an op of its own.
fn opcode_for(info: &OpInfo, operands: &[u32]) -> Opcode {
    let opcode = Opcode(info.opcode);
    let enumerant = match (opcode, operands) {
        _ if info.set().is_some() => return Opcode::ExtInst,
        (Opcode::Decorate, &[_, kind, ..]) | (Opcode::MemberDecorate, &[_, _, kind, ..]) => {
            DecorationKind::new(kind).info()
        }
        (Opcode::ExecutionMode, &[_, kind, ..]) => ExecutionModeKind::new(kind).info(),
        _ => return opcode,
    };
    annotation_opcode(opcode, enumerant)
}
