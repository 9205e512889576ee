//! The order of ops, and so the function, the block and the source location of each.
//!
//! Ops have ranks that rise along the module, kept as in Dietz and Sleator's "Two Algorithms for
//! Maintaining Order in a List". An op's block is then a search among the ranks of the labels, and
//! a new label changes nothing for the ops after it.

use crate::{
    ir::{BlockRef, Module, OpRef},
    spec::{Opcode, Trait},
};
use alloc::{collections::BTreeMap, vec, vec::Vec};

/// How far apart ranks are where there is room.
const SPACING: u64 = 1 << 32;

/// A kind of op that can be searched for by rank.
#[derive(Clone, Copy)]
enum Boundary {
    Function,
    Block,
    Line,
    Exit,
}

impl Boundary {
    const ALL: [Self; 4] = [Self::Function, Self::Block, Self::Line, Self::Exit];

    #[inline]
    fn includes(self, op: OpRef) -> bool {
        let is_end = op.opcode() == Opcode::FunctionEnd;
        match self {
            Self::Function => is_end || op.opcode() == Opcode::Function,
            Self::Block => is_end || matches!(op.opcode(), Opcode::Function | Opcode::Label),
            Self::Line => {
                is_end || op.is_terminator() || matches!(op.opcode(), Opcode::Line | Opcode::NoLine)
            }
            Self::Exit => op.is_terminator() || op.is(Trait::Merge),
        }
    }

    #[inline]
    fn of(op: OpRef) -> impl Iterator<Item = usize> {
        let kinds = Self::ALL.into_iter().filter(move |it| it.includes(op));
        kinds.map(|it| it as usize)
    }
}

#[derive(Clone)]
pub(super) struct ParentIndex {
    /// By op. The header's is 0.
    ranks: Vec<u64>,
    /// For each [`Boundary`], its ops by their ranks.
    boundaries: [BTreeMap<u64, u32>; 4],
}

impl ParentIndex {
    fn build(module: &Module) -> Self {
        let mut ranks = vec![0; module.op_capacity()];
        let mut boundaries = [const { Vec::new() }; 4];
        for (place, op) in (1..).zip(module.ops()) {
            let rank = place * SPACING;
            ranks[op.index as usize] = rank;
            Boundary::of(op).for_each(|kind| boundaries[kind].push((rank, op.index)));
        }
        let boundaries = boundaries.map(BTreeMap::from_iter);
        Self { ranks, boundaries }
    }

    /// Ranks an op that was just linked. Where there is no gap, the shortest run of the next ops
    /// that has room for its length squared is spread out, which takes amortized logarithmic time.
    pub fn link(&mut self, op: OpRef) {
        let module = op.module;
        self.ranks.resize(module.op_capacity(), 0);
        let low = self.ranks[module.before(op.index) as usize];
        let mut count = 1;
        let mut next = op.next();
        let room = loop {
            let room = next.map_or(u64::MAX, |it| self.ranks[it.index as usize]) - low;
            if room > count * count {
                break room;
            }
            let Some(crowded) = next else {
                *self = Self::build(module);
                return;
            };
            self.unlink(crowded);
            next = crowded.next();
            count += 1;
        };
        let spacing = SPACING.min(room / (count + 1));
        for (place, op) in (1..=count).zip(module.ops_from(op.index)) {
            self.enter(op, low + place * spacing);
        }
    }

    pub fn unlink(&mut self, op: OpRef) {
        let rank = self.ranks[op.index as usize];
        Boundary::of(op).for_each(|kind| _ = self.boundaries[kind].remove(&rank));
    }

    /// Notes that an op may have another opcode now.
    pub fn refresh(&mut self, op: OpRef) {
        let rank = self.ranks[op.index as usize];
        self.boundaries
            .iter_mut()
            .for_each(|ops| _ = ops.remove(&rank));
        self.enter(op, rank);
    }

    fn enter(&mut self, op: OpRef, rank: u64) {
        self.ranks[op.index as usize] = rank;
        Boundary::of(op).for_each(|kind| _ = self.boundaries[kind].insert(rank, op.index));
    }
}

impl Module {
    fn parent_index(&self) -> &ParentIndex {
        self.indexes.parents.get(|| ParentIndex::build(self))
    }

    /// A number that rises along the module. Edits change it, but not how two compare.
    pub(crate) fn rank(&self, op: u32) -> u64 {
        self.parent_index().ranks[op as usize]
    }

    /// The last boundary up to and with this op.
    fn last_boundary(&self, kind: Boundary, op: u32) -> Option<OpRef<'_>> {
        let ops = &self.parent_index().boundaries[kind as usize];
        let (_, &last) = ops.range(..=self.rank(op)).next_back()?;
        Some(self.op_at(last))
    }

    /// The same, if it has the opcode that opens a function, a block or a line.
    fn opened_by(&self, kind: Boundary, opcode: Opcode, op: u32) -> Option<OpRef<'_>> {
        self.last_boundary(kind, op)
            .filter(|it| it.opcode() == opcode)
    }

    /// The last merge op or terminator of this op's block, up to and with the op.
    pub(crate) fn last_exit(&self, op: u32) -> Option<OpRef<'_>> {
        let start = self.rank(self.label_after(op)?.index);
        self.last_boundary(Boundary::Exit, op)
            .filter(|it| self.rank(it.index) > start)
    }

    fn boundaries_after(&self, kind: Boundary, op: u32) -> impl Iterator<Item = OpRef<'_>> {
        let ops = &self.parent_index().boundaries[kind as usize];
        ops.range(self.rank(op) + 1..)
            .map(|(_, &op)| self.op_at(op))
    }

    /// The `OpFunction` that an op put after this one would belong to.
    pub(crate) fn function_after(&self, op: u32) -> Option<OpRef<'_>> {
        self.opened_by(Boundary::Function, Opcode::Function, op)
    }

    /// The `OpLabel` that an op put after this one would belong to.
    pub(crate) fn label_after(&self, op: u32) -> Option<OpRef<'_>> {
        self.opened_by(Boundary::Block, Opcode::Label, op)
    }
}

impl OpRef<'_> {
    /// A number that rises along the module, to sort ops by. An edit may change it.
    pub fn position(&self) -> u64 {
        self.module.rank(self.index)
    }

    /// The operands of the `OpLine` in force, or zeros.
    pub(crate) fn line_in_force(&self) -> [u32; 3] {
        let last = match self.opcode() {
            Opcode::Line | Opcode::NoLine => self.index,
            _ => self.module.before(self.index),
        };
        let line = self.module.opened_by(Boundary::Line, Opcode::Line, last);
        line.and_then(|op| op.words[1..].try_into().ok())
            .unwrap_or_default()
    }

    /// The index of the last op of the function or the block that this op starts.
    pub(crate) fn last_inside(&self) -> u32 {
        let module = self.module;
        let next = |kind| module.boundaries_after(kind, self.index).next();
        match self.opcode() {
            Opcode::Function => next(Boundary::Function).map_or(module.before(0), |end| end.index),
            _ => module.before(next(Boundary::Block).map_or(0, |op| op.index)),
        }
    }
}

impl<'m> BlockRef<'m> {
    /// Its merge op and its terminator, found without a walk over the block, as edits need them.
    pub(crate) fn exits(&self) -> impl Iterator<Item = OpRef<'m>> + use<'m> {
        let label = *self.label();
        let module = label.module;
        let end = module.rank(label.last_inside());
        let exits = module.boundaries_after(Boundary::Exit, label.index);
        exits.take_while(move |op| module.rank(op.index) <= end)
    }
}
