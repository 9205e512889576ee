//! Where each id is used: one doubly linked list an id, threaded through a table beside the word pool.

use crate::{
    Id,
    ir::{Module, OpRef},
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
    first: Vec<u32>,
    nodes: Vec<Node>,
}

impl Uses {
    fn build(module: &Module) -> Self {
        let mut uses = Self::default();
        // Each use goes to the front of its list, so going backwards leaves the lists in module order.
        let ops = core::iter::successors(Some(module.before(0)), |&op| Some(module.before(op)));
        ops.take_while(|&op| op != 0)
            .for_each(|op| uses.add(module.op_at(op)));
        uses
    }

    pub fn add(&mut self, op: OpRef) {
        let module = op.module;
        self.first.resize(module.ids.len(), 0);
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
                .for_each(link);
        }
    }

    pub fn remove(&mut self, op: OpRef) {
        let start = op.module.starts[op.index as usize];
        for (word, &id) in (start..).zip(op.words) {
            self.unlink(id, word);
        }
    }

    fn link(&mut self, id: u32, word: u32, op: u32) {
        let Some(first) = self.first.get_mut(id as usize) else {
            return;
        };
        let next = core::mem::replace(first, word);
        self.nodes[next as usize].previous = word;
        self.nodes[word as usize] = Node {
            previous: 0,
            next,
            op,
        };
    }

    fn unlink(&mut self, id: u32, word: u32) {
        let Node { previous, next, op } = core::mem::take(&mut self.nodes[word as usize]);
        if op != 0 {
            self.nodes[next as usize].previous = previous;
            *if previous == 0 {
                &mut self.first[id as usize]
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

    /// The name of the operand; `result type` for that, and `opaque` for an unknown word that may be the id.
    pub fn operand_name(&self) -> &'static str {
        self.op
            .slots()
            .find(|slot| self.at < slot.at + slot.len)
            .map_or("opaque", |slot| slot.name)
    }
}

impl Module {
    /// Every use of an id. Its own names and decorations are not uses. The order is the module's until it is edited.
    pub fn uses(&self, id: impl Into<Id>) -> impl Iterator<Item = Use<'_>> + Clone {
        let index = self.indexes.uses.get(|| Uses::build(self));
        let first = index.first.get(id.into().0 as usize).copied();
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

    /// Points one use at another id. A use in a long op costs no more than any other.
    pub(crate) fn set_use(&mut self, op: u32, at: usize, id: u32) {
        let view = self.op_at(op);
        if view
            .section()
            .is_some_and(|section| section == crate::spec::Section::Global)
        {
            let mut words = view.words.to_vec();
            words[at] = id;
            return self.rewrite(op, &words);
        }
        let word = self.starts[op as usize] + at as u32;
        let old = core::mem::replace(&mut self.words[word as usize], id);
        self.update(
            |all| &mut all.uses,
            |uses, module| {
                uses.first.resize(module.ids.len(), 0);
                uses.unlink(old, word);
                uses.link(id, word, op);
            },
        );
    }
}
