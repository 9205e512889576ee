//! Value numbering: of two ops that give the same value, the one that the other dominates goes.
//!
//! One walk down the dominator tree keeps the latest op of each form, as in Briggs, Cooper and
//! Simpson's "Value Numbering".

use super::{Body, context::Context};
use crate::{
    Error, Id, Module, Op, OpRef, Value,
    analysis::{Algebra, Bearing, Chain, Decorations, Mutability, Purity},
    op,
    spec::Opcode,
};
use alloc::vec::Vec;
use core::{hash::BuildHasher, ops::Range};
use hashbrown::{DefaultHashBuilder, HashMap, HashTable, hash_table::Entry};

/// The op that stands for all of its form.
struct Leader {
    hash: u64,
    /// Its form, in [`Leaders::keys`].
    key: Range<usize>,
    result: Id,
    /// Where the blocks that it dominates end in the walk.
    end: u32,
}

#[derive(Default)]
struct Leaders {
    hasher: DefaultHashBuilder,
    table: HashTable<Leader>,
    keys: Vec<u32>,
}

impl Leaders {
    /// The result of an earlier op of this form that dominates the block. If there is none, this
    /// one leads from now on.
    fn find(&mut self, key: &[u32], result: Id, subtree: &Range<u32>) -> Option<Id> {
        let hash = self.hasher.hash_one(key);
        let is_equal = |it: &Leader| self.keys[it.key.clone()] == *key;
        match self.table.entry(hash, is_equal, |it| it.hash) {
            Entry::Occupied(entry) if entry.get().end > subtree.start => {
                return Some(entry.get().result);
            }
            Entry::Occupied(entry) => {
                let leader = entry.into_mut();
                leader.result = result;
                leader.end = subtree.end;
            }
            Entry::Vacant(entry) => {
                entry.insert(Leader {
                    hash,
                    key: self.keys.len()..self.keys.len() + key.len(),
                    result,
                    end: subtree.end,
                });
                self.keys.extend(key);
            }
        }
        None
    }
}

struct Numbering<'a> {
    context: &'a Context,
    /// The variables that access chains lead into.
    roots: HashMap<Id, Value>,
    /// Counts the blocks and the effects so far, so that it is equal where no memory has changed.
    memory: u32,
    /// The same without plain stores, which change no texel and no other invocation.
    surroundings: u32,
    key: Vec<u32>,
}

pub(super) fn run(module: &mut Module, context: &Context, body: &Body) -> Result<bool, Error> {
    let mut numbering = Numbering {
        context,
        roots: HashMap::new(),
        memory: 0,
        surroundings: 0,
        key: Vec::new(),
    };
    let mut leaders = Leaders::default();
    let mut redundant: Vec<Op> = Vec::new();
    for block in body.dominators.preorder() {
        let subtree = body.dominators.subtree(block);
        numbering.memory += 1;
        numbering.surroundings += 1;
        let mut op = module.op(block)?;
        while let Some(next) = op.next().filter(|it| !it.is_terminator()) {
            op = next;
            let Some(result) = numbering.visit(op) else {
                continue;
            };
            if let Some(leader) = leaders.find(&numbering.key, result, &subtree) {
                let handle = op.handle();
                redundant.push(handle);
                module.replace_uses_if(result, leader, |_| true)?;
                op = module.op(handle)?;
            }
        }
    }
    let is_changed = !redundant.is_empty();
    module.erase_all(redundant)?;
    Ok(is_changed)
}

impl Numbering<'_> {
    /// Takes note of the next op. If an equal one could stand for it, sets the key and returns its
    /// result.
    fn visit(&mut self, op: OpRef) -> Option<Id> {
        let algebra = Algebra::of(op);
        let Some(epoch) = self.epoch(op, algebra) else {
            if op.has_effects() || op.opcode() == Opcode::Load {
                self.memory += 1;
                self.surroundings += u32::from(op.opcode() != Opcode::Store);
            }
            return None;
        };
        let result = op.result()?;
        if let Some(chain) = Chain::of(op).filter(|it| it.base_type.is_none()) {
            self.roots.insert(result, self.root(chain.base));
        }
        let decorations = Decorations::new(op.module());
        let bearing = decorations.bearing(result);
        if bearing == Bearing::Unknown || op.continuations().next().is_some() {
            return None;
        }
        self.key.clear();
        self.key.extend(op.words());
        // The result's own id is all that equal ops differ in.
        self.key[2] = epoch;
        if algebra.is_commutative {
            self.key[3..].sort_unstable();
        }
        if bearing != Bearing::None {
            for applied in decorations.of(result) {
                self.key.push(applied.kind.get());
                self.key.extend(applied.parameters);
            }
        }
        Some(result)
    }

    /// A number that is equal wherever the op would give the same, if there is one.
    fn epoch(&self, op: OpRef, algebra: Algebra) -> Option<u32> {
        if let Some(load) = op.cast::<op::Load>() {
            return match self.context.mutability[self.root(load.pointer())] {
                _ if !super::memory::is_plain_access(op) => None,
                Mutability::Never => Some(0),
                Mutability::ByEffects => Some(self.memory),
                _ => None,
            };
        }
        match algebra.purity? {
            Purity::Pure => Some(0),
            _ if op.has_effects() => None,
            _ => Some(self.surroundings),
        }
    }

    fn root(&self, pointer: Value) -> Value {
        self.roots.get(&pointer.id()).copied().unwrap_or(pointer)
    }
}
