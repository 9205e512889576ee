//! Where each id is used: one doubly linked list an id, threaded through a table beside the word
//! pool.

use crate::{
    Id,
    ir::{IdTable, Module, OpRef},
    spec::OperandKind,
};
use alloc::vec::Vec;

/// A word of the pool that uses an id. Word 0 is the magic number, so 0 serves for "none".
#[derive(Clone, Copy, Default)]
struct Node {
    previous: u32,
    next: u32,
    /// 0 if the word is in no list.
    op: u32,
}

#[derive(Clone, Default)]
pub(super) struct Uses {
    first: IdTable<u32>,
    nodes: Vec<Node>,
}

impl Uses {
    fn build(module: &Module) -> Self {
        let mut uses = Self {
            first: IdTable::new(module),
            nodes: Vec::new(),
        };
        // Each use goes to the front of its list, so going backwards leaves the lists in module
        // order.
        let ops = core::iter::successors(Some(module.before(0)), |&op| Some(module.before(op)));
        ops.take_while(|&op| op != 0)
            .for_each(|op| uses.add(module.op_at(op)));
        uses
    }

    pub fn add(&mut self, op: OpRef) {
        let module = op.module;
        self.nodes.resize(module.words.len(), Node::default());
        let start = module.starts[op.index as usize] as usize;
        let mut link = |at: usize| self.link(op.words[at], (start + at) as u32, op.index);
        op.for_each_id(|at, role| {
            if !role.is_target() {
                link(at);
            }
        });
        // An opaque word that equals an id may be a use of it.
        if module.has_opaque {
            let opaque = op.slots().filter(|slot| slot.kind == OperandKind::Opaque);
            opaque
                .flat_map(|slot| slot.at..slot.at + slot.len)
                .filter(|&at| op.words[at] <= module.highest_id)
                .for_each(link);
        }
    }

    pub fn remove(&mut self, op: OpRef) {
        let start = op.module.starts[op.index as usize];
        for (word, &id) in (start..).zip(op.words) {
            self.unlink(id, word);
        }
    }

    pub fn link(&mut self, id: u32, word: u32, op: u32) {
        let next = core::mem::replace(&mut self.first[Id(id)], word);
        self.nodes[next as usize].previous = word;
        self.nodes[word as usize] = Node {
            previous: 0,
            next,
            op,
        };
    }

    pub fn unlink(&mut self, id: u32, word: u32) {
        let Node { previous, next, op } = core::mem::take(&mut self.nodes[word as usize]);
        if op != 0 {
            self.nodes[next as usize].previous = previous;
            *if previous == 0 {
                &mut self.first[Id(id)]
            } else {
                &mut self.nodes[previous as usize].next
            } = next;
        }
    }
}

/// One place where an id is used.
#[derive(Clone, Copy, Debug)]
pub struct Use<'m> {
    op: OpRef<'m>,
    /// The word within the op.
    pub(crate) at: usize,
}

impl<'m> Use<'m> {
    /// The op that uses the id.
    pub fn op(&self) -> OpRef<'m> {
        self.op
    }

    /// The name of the operand; `result type` for that, and `opaque` for an unknown word that may
    /// be the id.
    pub fn operand_name(&self) -> &'static str {
        self.op
            .slots()
            .find(|slot| self.at < slot.at + slot.len)
            .map_or("opaque", |slot| slot.name)
    }
}

impl Module {
    /// Every use of an id. Its own names and decorations are not uses. The order is the module's
    /// until it is edited.
    pub fn uses(&self, id: impl Into<Id>) -> impl Iterator<Item = Use<'_>> + Clone {
        let index = self.indexes.uses.get(|| Uses::build(self));
        let first = Some(index.first[id]);
        let words = core::iter::successors(first, |&word| {
            index.nodes.get(word as usize).map(|node| node.next)
        });
        words.take_while(|&word| word != 0).map(|word| {
            let op = index.nodes[word as usize].op;
            Use {
                op: self.op_at(op),
                at: (word - self.starts[op as usize]) as usize,
            }
        })
    }
}

impl OpRef<'_> {
    /// Whether anything uses its result.
    pub(crate) fn is_used(&self) -> bool {
        let mut uses = self
            .result()
            .into_iter()
            .flat_map(|id| self.module.uses(id));
        uses.next().is_some()
    }
}
