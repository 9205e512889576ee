//! A function's text as a sequence of steps, so that it is written without recursion or a tree.
//!
//! As in MLIR's own text, a region that follows other ops starts a block of its own.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::blocks::Blocks;
use super::layout::{Layout, RegionIndex};
use crate::analysis::Node;

/// A block of the text.
#[derive(Clone, Copy)]
pub(super) enum Label {
    /// Where a block of the binary starts.
    Own(Node),
    /// The block that holds only this selection, which a block of the binary ends in.
    Split(RegionIndex),
    /// A loop's header, inside its region.
    Header(RegionIndex),
    /// MLIR's continue block cannot be the header, so such a header's terminator gets its own.
    Latch(RegionIndex),
    Merge(RegionIndex),
}

/// A phi's value can pass three lists of block arguments on its way.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stop {
    /// That of the merge block of the region which its block closes.
    Merge,
    /// That of the block before the loop which its block heads.
    Outer,
    /// The phi itself.
    Last,
}

/// The arguments of a branch.
#[derive(Clone, Copy)]
pub(super) enum Passed {
    Nothing,
    /// What the phis of the second block take from the first.
    Edge(Node, Node),
    /// The values of a block's phis at one of their stops.
    From(Node, Stop),
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// With the phis that are its arguments.
    Label(Label, Option<(Node, Stop)>),
    /// A block's ordinary ops.
    Code(Node),
    /// A branch that the binary does not have, for the sake of a region.
    Jump(Label, Passed, RegionIndex),
    /// The start of a region, and for a loop the branch to its header.
    Open(RegionIndex, Passed),
    /// A block's terminator, after its merge op if that makes no region.
    End(Node),
    /// `spirv.mlir.merge` and the end of the region.
    Close(RegionIndex),
}

/// A region whose blocks are being listed.
struct Frame {
    region: RegionIndex,
    /// The place of its next block in [`Steps::starts`].
    next: usize,
    /// Whether its latest block is its continue block, which must stay one block.
    is_continuing: bool,
}

/// Each step with the region that it is taken in. They are made as they are wanted, since a list
/// of them would be several times as large as the function.
pub(super) struct Steps<'a> {
    blocks: &'a Blocks<'a>,
    layout: &'a Layout,
    /// The blocks that have labels, by region. A continue block comes last.
    starts: Vec<(RegionIndex, bool, Node)>,
    frame: Frame,
    outer: Vec<Frame>,
    ready: VecDeque<(RegionIndex, Step)>,
}

/// The block of the text that a branch from `scope` leads to; none if the block goes on in place.
pub(super) fn target(layout: &Layout, scope: RegionIndex, node: Node) -> Option<Label> {
    let place = layout.places[node];
    if place.closes == Some(scope) {
        Some(Label::Merge(scope))
    } else if layout.loop_at(node) == Some(scope) {
        Some(Label::Header(scope))
    } else {
        (!place.is_joined).then_some(Label::Own(node))
    }
}

/// The stop of a block's phis in the merge block of the region that it closes.
pub(super) fn stop_at_merge(layout: &Layout, node: Node) -> Stop {
    let is_last = layout.places[node].is_joined && layout.loop_at(node).is_none();
    if is_last { Stop::Last } else { Stop::Merge }
}

impl Iterator for Steps<'_> {
    type Item = (RegionIndex, Step);

    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.is_empty() && !self.next_block() {
            self.leave();
        }
        self.ready.pop_front()
    }
}

impl<'a> Steps<'a> {
    pub fn new(blocks: &'a Blocks<'a>, layout: &'a Layout) -> Self {
        let start = |node: Node| {
            let owner = layout.places[node].owner;
            (owner, layout[owner].continue_target == Some(node), node)
        };
        let labelled = layout
            .places
            .nodes()
            .filter(|&node| !layout.places[node].is_joined);
        let mut starts: Vec<_> = labelled.map(start).collect();
        starts.sort_unstable();
        // The function's first block has no label.
        let frame = Frame {
            region: RegionIndex::ROOT,
            next: 1,
            is_continuing: false,
        };
        let mut steps = Self {
            blocks,
            layout,
            starts,
            frame,
            outer: Vec::new(),
            ready: VecDeque::new(),
        };
        steps.go_on(Node::FIRST, Passed::Nothing, true);
        steps
    }

    fn push(&mut self, step: Step) {
        self.ready.push_back((self.frame.region, step));
    }

    /// Goes on in a new block of the text.
    fn split(&mut self, label: Label, region: RegionIndex) {
        self.push(Step::Jump(label, Passed::Nothing, region));
        self.push(Step::Label(label, None));
    }

    /// Starts the region's next block, if it has one.
    fn next_block(&mut self) -> bool {
        let next = self
            .starts
            .get(self.frame.next)
            .filter(|it| it.0 == self.frame.region);
        let Some(&(_, is_continuing, node)) = next else {
            return false;
        };
        self.frame.next += 1;
        self.frame.is_continuing = is_continuing;
        let stop = if self.layout.loop_at(node).is_some() {
            Stop::Outer
        } else {
            Stop::Last
        };
        self.push(Step::Label(Label::Own(node), Some((node, stop))));
        self.go_on(node, Passed::From(node, stop), true);
        true
    }

    /// Goes on in the current block of the text, until that ends or a region opens.
    fn go_on(&mut self, mut node: Node, mut carried: Passed, mut is_empty: bool) {
        loop {
            if self.layout.loop_at(node).is_none() {
                self.push(Step::Code(node));
                is_empty &= !self.blocks.extents[node].has_code;
            }
            if let Some(region) = self.layout.places[node].heads {
                return self.enter(region, carried, is_empty);
            }
            match *self.blocks.cfg.forward.targets(node) {
                [next] if target(self.layout, self.frame.region, next).is_none() => {
                    carried = Passed::Edge(node, next);
                    node = next;
                }
                _ => return self.push(Step::End(node)),
            }
        }
    }

    fn enter(&mut self, region: RegionIndex, entering: Passed, is_alone: bool) {
        let header = self.layout[region].header;
        let continue_target = self.layout[region].continue_target;
        if continue_target.is_none() && !is_alone && !self.frame.is_continuing {
            self.split(Label::Split(region), region);
        }
        let entering = continue_target.map_or(Passed::Nothing, |_| entering);
        self.push(Step::Open(region, entering));
        let frame = Frame {
            region,
            next: self.starts.partition_point(|&(owner, ..)| owner < region),
            is_continuing: false,
        };
        self.outer.push(core::mem::replace(&mut self.frame, frame));
        if continue_target.is_some() {
            self.push(Step::Label(
                Label::Header(region),
                Some((header, Stop::Last)),
            ));
            self.push(Step::Code(header));
        }
        if continue_target == Some(header) {
            self.split(Label::Latch(region), region);
        }
        self.push(Step::End(header));
    }

    /// Closes the region and goes on after it, unless it is the function.
    fn leave(&mut self) {
        let Some(outer) = self.outer.pop() else {
            return;
        };
        let region = self.frame.region;
        let node = self.layout[region].merge;
        let stop = stop_at_merge(self.layout, node);
        self.push(Step::Label(Label::Merge(region), Some((node, stop))));
        self.push(Step::Close(region));
        self.frame = outer;
        let passed = Passed::From(node, stop);
        match self.layout.places[node].is_joined {
            true => self.go_on(node, passed, false),
            false => self.push(Step::Jump(Label::Own(node), passed, region)),
        }
    }
}
