//! How a module is stored, and the few primitive changes that every edit is made of.
//!
//! Words live in one pool that only grows. An op is an index into `starts`; op 0 is the header.
//! Until the first edit the module's order is that of the indexes; then it is a ring of links
//! through op 0. The primitives check nothing, and keep the id table and every index that exists up
//! to date.

use super::{Header, IdTable, Module, Op, index::Indexes, lineage::Lineage, transaction::Journal};
use crate::{
    Id, Limit, Limits,
    diagnostic::{Cause, Diagnostic, Result},
    limits::{MAX_INSTRUCTION_WORDS, MAX_POOL_WORDS},
    spec::{
        Defines, HEADER_WORDS, Import, Opcode, Section,
        words::{Decode, Words},
    },
};
use alloc::{borrow::Cow, collections::BTreeMap, vec::Vec};

/// The start of an op that was erased.
const ERASED: u32 = u32::MAX;

/// The instruction that starts at a word of the pool.
#[inline]
pub(crate) fn instruction_at(words: &[u32], start: u32) -> &[u32] {
    let rest = &words[start as usize..];
    &rest[..(rest[0] >> 16) as usize]
}

/// An entry of the id table: the op that defines the id, and what the deserializer's hot path asks
/// about it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Definition(u32);

impl Definition {
    const USED: u32 = 1;
    const TYPE: u32 = 2;
    const TAKEN: u32 = 4;
    pub const NONE: Self = Self(0);
    /// Id 0, which nothing may define.
    pub const RESERVED: Self = Self(Self::TAKEN);

    #[inline]
    pub fn new(op: u32, is_type: bool) -> Self {
        Self(op << 3 | Self::TAKEN | if is_type { Self::TYPE } else { 0 })
    }

    #[inline]
    pub fn op(self) -> Option<u32> {
        Some(self.0 >> 3).filter(|&op| op != 0)
    }

    #[inline]
    pub fn is_type(self) -> bool {
        self.0 & Self::TYPE != 0
    }

    #[inline]
    pub fn is_free(self) -> bool {
        self.0 & Self::TAKEN == 0
    }

    #[inline]
    pub fn mark_used(&mut self) {
        self.0 |= Self::USED;
    }

    pub fn is_used(self) -> bool {
        self.0 & Self::USED != 0
    }

    /// Used, but not defined.
    #[inline]
    pub fn is_dangling(self) -> bool {
        self.0 == Self::USED
    }
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub previous: u32,
    pub next: u32,
}

/// One primitive change, with what it takes to undo it.
pub(super) enum Change {
    Inserted { op: u32 },
    Removed { op: u32, start: u32, previous: u32 },
    Rewritten { op: u32, start: u32 },
    Moved { op: u32, previous: u32 },
    UseSet { op: u32, at: u16, id: u32 },
    UsePopped { op: u32 },
}

/// What the deserializer hands over.
pub(crate) struct Parts {
    pub words: Vec<u32>,
    pub starts: Vec<u32>,
    pub ids: IdTable<Definition>,
    pub imports: BTreeMap<u32, Import>,
    pub is_big_endian: bool,
    pub has_opaque: bool,
    pub limits: Limits,
    pub warnings: Vec<Diagnostic>,
}

impl Words {
    /// Turns an opcode followed by operands into an instruction, if the format can hold it.
    pub(crate) fn into_instruction(mut self) -> Result<Vec<u32>, Cause> {
        let words = self.words.len();
        if self.has_nul {
            return Err(Cause::NulInString);
        }
        if self.is_misaligned {
            return Err(Cause::MissingOperand {
                name: "an optional operand before one that is given",
            });
        }
        if words > MAX_INSTRUCTION_WORDS {
            return Err(Cause::InstructionTooLong { words });
        }
        self.words[0] = (words as u32) << 16 | self.words[0] & 0xffff;
        Ok(self.words)
    }
}

impl Module {
    pub(crate) fn from_parts(parts: Parts) -> Self {
        let Parts {
            words,
            starts,
            mut ids,
            imports,
            is_big_endian,
            has_opaque,
            limits,
            warnings,
        } = parts;
        let highest_id = ids.trim().unwrap_or(0);
        let word_count = words.len();
        Self {
            words,
            starts,
            links: Vec::new(),
            ids,
            highest_id,
            imports,
            word_count,
            is_big_endian,
            has_opaque,
            limits,
            warnings,
            indexes: Indexes::default(),
            journal: Journal::default(),
            lineage: Lineage::new(),
            name: None,
        }
    }

    /// The op after this one; 0 after the last, and the first after 0.
    #[inline]
    pub(crate) fn after(&self, op: u32) -> u32 {
        match self.links.get(op as usize) {
            Some(link) => link.next,
            None if op as usize + 1 == self.starts.len() => 0,
            None => op + 1,
        }
    }

    /// The op before this one; 0 before the first, and the last before 0.
    #[inline]
    pub(crate) fn before(&self, op: u32) -> u32 {
        match self.links.get(op as usize) {
            Some(link) => link.previous,
            None => op.checked_sub(1).unwrap_or(self.starts.len() as u32 - 1),
        }
    }

    /// One more than the highest op index, to size tables that are indexed by op.
    pub(crate) fn op_capacity(&self) -> usize {
        self.starts.len()
    }

    pub(crate) fn checked_word_count(&self) -> Result<usize> {
        let limit = self.limits.max_module_bytes;
        if self.word_count > limit / 4 {
            return Err(Cause::Limit {
                what: Limit::ModuleBytes,
                limit,
            }
            .into());
        }
        Ok(self.word_count)
    }

    /// The header's words and then every op's, in order. Ops that lie next to each other in the
    /// pool come as one run.
    pub(crate) fn for_each_run(&self, mut write: impl FnMut(&[u32])) {
        if self.links.is_empty() {
            return write(&self.words);
        }
        let mut run = 0..HEADER_WORDS;
        for op in self.ops() {
            let start = self.starts[op.index() as usize] as usize;
            if start != run.end {
                write(&self.words[core::mem::replace(&mut run, start..start)]);
            }
            run.end += op.words().len();
        }
        write(&self.words[run]);
    }

    /// An id that nothing defines or uses. The header's bound grows to hold it.
    pub(crate) fn fresh_id(&mut self) -> Result<u32> {
        let bound = self.words[Header::BOUND];
        let limit = self.limits.max_id;
        // Opaque words may hold ids that the table has not seen, and then only the bound tells.
        let floor = if self.has_opaque && bound <= limit {
            bound
        } else {
            0
        };
        let id = self.highest_id.saturating_add(1).max(floor);
        if id > limit || id == u32::MAX {
            return Err(Cause::Limit {
                what: Limit::Id,
                limit: limit as usize,
            }
            .into());
        }
        self.highest_id = id;
        self.ids[Id(id)] = Definition::NONE;
        self.words[Header::BOUND] = bound.max(id + 1);
        Ok(id)
    }

    /// Whether the id was handed out or seen, and nothing defines it.
    pub(super) fn is_reserved(&self, id: u32) -> bool {
        id < self.words[Header::BOUND] && id <= self.highest_id && self.ids[Id(id)].is_free()
    }

    #[inline]
    pub(super) fn is_live(&self, op: u32) -> bool {
        let start = self.starts.get(op as usize);
        start.is_some_and(|&start| start != ERASED)
    }

    /// Refuses an edit whose words the pool could not address.
    pub(crate) fn reserve(&self, words: usize) -> Result<()> {
        if self.words.len() + words > MAX_POOL_WORDS {
            return Err(Cause::FixedLimit {
                what: "the number of words that edits have written",
                limit: MAX_POOL_WORDS,
            }
            .into());
        }
        Ok(())
    }

    /// Adds a well-formed instruction after an op, or first if that is 0.
    pub(crate) fn insert_after_op(&mut self, anchor: u32, instruction: &[u32]) -> Op {
        self.start_editing();
        let op = self.starts.len() as u32;
        self.lineage.claim(op);
        self.journal.record(Change::Inserted { op });
        self.starts.push(ERASED);
        self.links.push(Link {
            previous: op,
            next: op,
        });
        self.store(op, instruction);
        self.join_ring(op, anchor);
        self.index_operands(op);
        self.op_at(op).handle()
    }

    /// Adds a well-formed instruction at the end of a section that comes before the functions.
    pub(crate) fn append_to(&mut self, section: Section, instruction: &[u32]) -> Op {
        let anchor = self.section_end(section);
        self.insert_after_op(anchor, instruction)
    }

    /// Takes an op out, whatever refers to it.
    pub(crate) fn remove(&mut self, op: u32) {
        self.start_editing();
        self.journal.record(Change::Removed {
            op,
            start: self.starts[op as usize],
            previous: self.before(op),
        });
        self.unindex_operands(op);
        self.leave_ring(op);
        self.release(op);
    }

    /// Gives an op other words. Its handle and its place stay.
    pub(crate) fn rewrite(&mut self, op: u32, instruction: &[u32]) {
        self.start_editing();
        self.unindex_operands(op);
        let start = self.starts[op as usize];
        self.journal.record(Change::Rewritten { op, start });
        let start = start as usize;
        // A transaction needs the old words to go back to.
        if !self.journal.is_open() && self.op_at(op).words().len() == instruction.len() {
            self.release(op);
            self.words[start..][..instruction.len()].copy_from_slice(instruction);
            self.adopt(op, start);
        } else {
            self.release(op);
            self.store(op, instruction);
        }
        self.index_operands(op);
        self.refresh_parents(op);
    }

    /// Moves an op to just after another.
    pub(crate) fn relink(&mut self, op: u32, anchor: u32) {
        self.start_editing();
        if op != anchor {
            let previous = self.before(op);
            self.journal.record(Change::Moved { op, previous });
            self.leave_ring(op);
            self.join_ring(op, anchor);
        }
    }

    /// Points one use at another id. A use in a long op costs no more than any other.
    pub(crate) fn set_use(&mut self, op: u32, at: usize, id: u32) {
        let word = self.starts[op as usize] as usize + at;
        let old = core::mem::replace(&mut self.words[word], id);
        self.note_use_set(op, at, old);
        let at = at as u16;
        self.journal.record(Change::UseSet { op, at, id: old });
    }

    /// Takes the last variable off an entry point. The word stays in the pool.
    pub(super) fn pop_use(&mut self, op: u32) {
        self.start_editing();
        self.journal.record(Change::UsePopped { op });
        let start = self.starts[op as usize];
        self.words[start as usize] -= 1 << 16;
        self.word_count -= 1;
        self.note_use_owned(start + self.op_at(op).words.len() as u32, None);
    }

    /// Takes back the last change that is not yet undone.
    pub(super) fn undo(&mut self, change: Change) {
        match change {
            Change::Inserted { op } => self.remove(op),
            Change::Removed {
                op,
                start,
                previous,
            } => {
                self.adopt(op, start as usize);
                self.join_ring(op, previous);
                self.index_operands(op);
            }
            Change::Rewritten { op, start } => {
                self.unindex_operands(op);
                self.release(op);
                self.adopt(op, start as usize);
                self.index_operands(op);
                self.refresh_parents(op);
            }
            Change::Moved { op, previous } => self.relink(op, previous),
            Change::UseSet { op, at, id } => self.set_use(op, at.into(), id),
            Change::UsePopped { op } => {
                let start = self.starts[op as usize];
                self.note_use_owned(start + self.op_at(op).words.len() as u32, Some(op));
                self.words[start as usize] += 1 << 16;
                self.word_count += 1;
            }
        }
    }

    fn start_editing(&mut self) {
        if self.links.is_empty() {
            let ops = 0..self.starts.len() as u32;
            self.links = ops
                .map(|op| Link {
                    previous: self.before(op),
                    next: self.after(op),
                })
                .collect();
        }
    }

    fn store(&mut self, op: u32, instruction: &[u32]) {
        let start = self.words.len();
        self.words.extend_from_slice(instruction);
        self.adopt(op, start);
    }

    /// Makes the instruction at `start` the op's, and enters what it defines.
    fn adopt(&mut self, op: u32, start: usize) {
        self.starts[op as usize] = start as u32;
        let view = self.op_at(op);
        let length = view.words().len();
        let is_type = view
            .info()
            .is_some_and(|info| info.defines == Defines::Type);
        let import = (view.opcode() == Opcode::ExtInstImport)
            .then(|| Import::named(&Cow::decode(&mut view.operand_words())));
        if let Some(id) = view.result().map(|id| id.0) {
            self.highest_id = self.highest_id.max(id);
            self.ids[Id(id)] = Definition::new(op, is_type);
            self.imports.extend(import.map(|import| (id, import)));
        }
        self.word_count += length;
    }

    fn release(&mut self, op: u32) {
        let view = self.op_at(op);
        let length = view.words().len();
        let result = view.result();
        // Another op may have taken the id over.
        if let Some(id) = result
            .map(|id| id.0)
            .filter(|&id| self.ids[Id(id)].op() == Some(op))
        {
            self.ids[Id(id)] = Definition::NONE;
            self.imports.remove(&id);
        }
        self.word_count -= length;
        self.starts[op as usize] = ERASED;
    }

    fn join_ring(&mut self, op: u32, previous: u32) {
        let next = core::mem::replace(&mut self.links[previous as usize].next, op);
        self.links[next as usize].previous = op;
        self.links[op as usize] = Link { previous, next };
        self.note_linked(op, previous);
    }

    fn leave_ring(&mut self, op: u32) {
        let Link { previous, next } = self.links[op as usize];
        self.links[previous as usize].next = next;
        self.links[next as usize].previous = previous;
        self.note_unlinked(op, previous);
    }
}
