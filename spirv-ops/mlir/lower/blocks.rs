//! The binary's blocks while a function is read, and the order in which they are written.
//!
//! Code goes into one buffer in the order of the text. Phis, merge instructions and the order of
//! blocks are known only where a region ends, so each block is a few spans and a link to the next.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::{Index, IndexMut};

use hashbrown::HashSet;

use super::words::{self, Stream, push};
use crate::mlir::fault::Result;
use crate::mlir::growth::Grow;
use crate::spec::Opcode;

/// A part of [`Code::stream`].
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct BlockIndex(u32);

#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    pub label: u32,
    pub phis: Span,
    pub body: Span,
    pub merge: Span,
    pub terminator: Span,
    pub next: Option<BlockIndex>,
    /// Whether some branch leads to it, so that its operands must come before it.
    pub is_reached: bool,
}

pub(super) struct Code {
    pub stream: Stream,
    blocks: Vec<Block>,
    /// The block being written.
    pub current: BlockIndex,
}

impl Index<BlockIndex> for Code {
    type Output = Block;

    fn index(&self, index: BlockIndex) -> &Block {
        &self.blocks[index.0 as usize]
    }
}

impl IndexMut<BlockIndex> for Code {
    fn index_mut(&mut self, index: BlockIndex) -> &mut Block {
        &mut self.blocks[index.0 as usize]
    }
}

/// Where each block comes in the function. One that is dropped has no place.
pub(super) struct Places(Vec<Option<u32>>);

impl Places {
    pub fn of(&self, block: BlockIndex) -> Option<u32> {
        self.0[block.0 as usize]
    }
}

impl Code {
    /// The first block's label is not written: it stands before the variables.
    pub fn new(label: u32) -> Self {
        let first = Block {
            label,
            is_reached: true,
            ..Block::default()
        };
        Self {
            stream: Stream::default(),
            blocks: alloc::vec![first],
            current: BlockIndex(0),
        }
    }

    pub fn end(&self) -> u32 {
        self.stream.words.len() as u32
    }

    pub fn since(&self, start: u32) -> Span {
        Span {
            start,
            end: self.end(),
        }
    }

    pub fn add(&mut self, block: Block) -> BlockIndex {
        self.blocks.push_sparingly(block);
        BlockIndex(self.blocks.len() as u32 - 1)
    }

    /// Goes on writing in this block, which is empty.
    pub fn enter(&mut self, block: BlockIndex) {
        self.current = block;
        self.stream.line = None;
        self[block].body.start = self.end();
    }

    /// Ends the current block.
    pub fn terminate(&mut self, at: usize, opcode: Opcode, operands: &[&[u32]]) -> Result<()> {
        let start = self.end();
        self.stream.push(at, opcode, operands)?;
        let terminator = self.since(start);
        let current = self.current;
        self[current].body.end = start;
        self[current].terminator = terminator;
        Ok(())
    }

    /// Adds a block that only branches on.
    pub fn add_jump(&mut self, label: u32, target: u32) -> Result<BlockIndex> {
        let start = self.end();
        self.stream.push(0, Opcode::Branch, &[&[target]])?;
        Ok(self.add(Block {
            label,
            terminator: self.since(start),
            ..Block::default()
        }))
    }

    fn linked(&self) -> impl Iterator<Item = BlockIndex> {
        core::iter::successors(Some(BlockIndex(0)), |&block| self[block].next)
    }

    pub fn places(&self) -> Places {
        let mut places = alloc::vec![None; self.blocks.len()];
        for (place, block) in (0..).zip(self.linked()) {
            places[block.0 as usize] = Some(place);
        }
        Places(places)
    }

    fn words(&self, span: Span) -> &[u32] {
        &self.stream.words[span.start as usize..span.end as usize]
    }

    /// The ids that are defined only in blocks that are dropped.
    pub fn dropped_ids(&self, places: &Places) -> HashSet<u32> {
        let mut ids = HashSet::new();
        for (block, _) in self
            .blocks
            .iter()
            .zip(&places.0)
            .filter(|(_, place)| place.is_none())
        {
            ids.insert(block.label);
            ids.extend(words::results(self.words(block.phis)));
            ids.extend(words::results(self.words(block.body)));
        }
        ids
    }

    pub fn write(&self, out: &mut Vec<u32>) -> Result<()> {
        // With room for the labels and the end of the function.
        out.reserve_sparingly(self.stream.words.len() + 2 * self.blocks.len());
        for index in self.linked() {
            let block = &self[index];
            if index != BlockIndex(0) {
                push(out, 0, Opcode::Label, &[&[block.label]])?;
            }
            for span in [block.phis, block.body, block.merge, block.terminator] {
                out.extend_from_slice(self.words(span));
            }
        }
        Ok(())
    }
}

/// Blocks in an order where each comes after those that dominate it: the text's, if that is one.
/// `roots` are taken although no branch may lead to them. `edges` are sorted by their source.
pub(super) fn order(count: usize, edges: &[(usize, usize)], roots: &[usize]) -> Vec<usize> {
    let mut is_seen = alloc::vec![false; count];
    let mut order = Vec::new();
    let mut pending: BinaryHeap<_> = roots.iter().map(|&root| Reverse(root)).collect();
    while let Some(Reverse(place)) = pending.pop() {
        if place < count && !core::mem::replace(&mut is_seen[place], true) {
            order.push(place);
            let own = &edges[edges.partition_point(|&(from, _)| from < place)..];
            let own = own.iter().take_while(|&&(from, _)| from == place);
            pending.extend(own.map(|&(_, to)| Reverse(to)));
        }
    }
    order
}
