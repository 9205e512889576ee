//! Finds a type, a constant, a string or an import by what it is.

use crate::{
    Id,
    ir::{Layout, Module, OpRef},
    spec::{OpInfo, Opcode, Section, Trait},
};
use alloc::collections::BTreeSet;
use core::hash::BuildHasher;
use hashbrown::{DefaultHashBuilder, HashMap};

/// Each op under the sum of the hashes of its words but for its result. A sum can follow a change
/// of one word, however long the op is.
#[derive(Clone, Default)]
pub(super) struct Interned {
    hasher: DefaultHashBuilder,
    ops: BTreeSet<(u64, u32)>,
    keys: HashMap<u32, u64>,
    /// Where the search for a recursive type starts, since no hash finds one.
    forward_pointers: BTreeSet<u32>,
}

impl OpInfo {
    /// Whether two such ops outside functions, with equal operands and no decorations, can stand
    /// for each other.
    pub(crate) fn is_shareable(&self) -> bool {
        let is_plain_constant = self.is(Trait::Constant) && !self.is(Trait::Specialization);
        let is_listed = matches!(
            Opcode(self.opcode),
            Opcode::Undef | Opcode::String | Opcode::ExtInstImport
        );
        let can_be_shared = self.set == 0 && self.has_result() && !self.is(Trait::Distinct);
        can_be_shared && (self.is(Trait::Type) || is_plain_constant || is_listed)
    }
}

/// The words of a shareable instruction before and after its result.
fn halves(words: &[u32]) -> Option<(&[u32], &[u32])> {
    let result = Opcode::of(words[0])
        .info()
        .filter(|info| info.is_shareable())?
        .defines
        .words();
    Some((&words[..result], &words[result + 1..]))
}

impl Interned {
    fn key(&self, words: &[u32]) -> Option<u64> {
        let (head, tail) = halves(words)?;
        let words = (0..).zip(head).chain((head.len() + 1..).zip(tail));
        let hashes = words.map(|(at, &word)| self.hash(at, word));
        Some(hashes.fold(0, u64::wrapping_add))
    }

    fn hash(&self, at: usize, word: u32) -> u64 {
        self.hasher.hash_one((at, word))
    }

    pub fn add(&mut self, op: OpRef) {
        if let Some(key) = self.key(op.words) {
            self.ops.insert((key, op.index));
            self.keys.insert(op.index, key);
        } else if op.opcode() == Opcode::TypeForwardPointer {
            self.forward_pointers.insert(op.index);
        }
    }

    pub fn remove(&mut self, op: u32) {
        if let Some(key) = self.keys.remove(&op) {
            self.ops.remove(&(key, op));
        }
        self.forward_pointers.remove(&op);
    }

    pub fn replace_word(&mut self, op: u32, at: usize, old: u32, new: u32) {
        let difference = self.hash(at, new).wrapping_sub(self.hash(at, old));
        if let Some(key) = self.keys.get_mut(&op) {
            self.ops.remove(&(*key, op));
            *key = key.wrapping_add(difference);
            self.ops.insert((*key, op));
        }
    }
}

impl Module {
    fn interned(&self) -> &Interned {
        self.indexes.interned.get(|| {
            let mut index = Interned::default();
            self.ops().for_each(|op| index.add(op));
            index
        })
    }

    /// Each `OpTypeForwardPointer`, oldest first.
    pub(in crate::ir) fn forward_pointers(&self) -> impl Iterator<Item = OpRef<'_>> {
        self.interned()
            .forward_pointers
            .iter()
            .map(|&op| self.op_at(op))
    }

    /// An op outside functions that can stand for the instruction with these decorations.
    pub(in crate::ir) fn equal_global(&self, instruction: &[u32], layout: &Layout) -> Option<Id> {
        let is_outside = |op: &OpRef| op.section() != Some(Section::Global) || op.is_global();
        let is_whole = |op: &OpRef| op.continuations().next().is_none();
        let has_layout = |&id: &Id| match layout.is_empty() {
            true => !self.is_decorated(id.0),
            false => self.layout_of(id.0) == *layout,
        };
        let equals = self.twins(instruction).filter(is_outside).filter(is_whole);
        equals.filter_map(|op| op.result()).find(has_layout)
    }

    /// The shareable ops that equal the instruction but for their result, oldest first. Some may be
    /// in functions.
    pub(crate) fn twins<'m>(&'m self, instruction: &'m [u32]) -> impl Iterator<Item = OpRef<'m>> {
        let index = self.interned();
        let same_hash = index
            .key(instruction)
            .into_iter()
            .flat_map(|key| index.ops.range((key, 0)..=(key, u32::MAX)));
        same_hash
            .map(|&(_, op)| self.op_at(op))
            .filter(move |op| halves(op.words) == halves(instruction))
    }
}
