//! A function's text as a list of steps, so that it is written without recursion or a tree.
//!
//! As in MLIR's own text, a region that follows other ops starts a block of its own.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::blocks::Blocks;
use super::layout::{Layout, RegionIndex};
use crate::analysis::Node;

/// A block of the text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Label {
    /// Where a block of the binary starts.
    Own(Node),
    /// The block that holds only the selection which a block of the binary ends in.
    Split(Node),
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

#[derive(Default)]
pub(super) struct Steps {
    pub list: Vec<Step>,
    /// Each block's number within its region.
    numbers: HashMap<Label, u32>,
    /// Each block with the number of one that branches to it, sorted.
    edges: Vec<(Label, u32)>,
}

/// A region whose blocks are being listed.
struct Frame {
    region: RegionIndex,
    /// The place of its next block in [`Walk::starts`].
    next: usize,
    /// The number of its latest block.
    number: u32,
    /// Whether that is its continue block, which must stay one block.
    is_continuing: bool,
}

struct Walk<'a> {
    blocks: &'a Blocks<'a>,
    layout: &'a Layout,
    /// The blocks that have labels, by region. A continue block comes last.
    starts: Vec<(RegionIndex, bool, Node)>,
    frame: Frame,
    outer: Vec<Frame>,
    steps: Steps,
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

impl Steps {
    pub fn new(blocks: &Blocks, layout: &Layout) -> Self {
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
            number: 0,
            is_continuing: false,
        };
        let mut walk = Walk {
            blocks,
            layout,
            starts,
            frame,
            outer: Vec::new(),
            steps: Self::default(),
        };
        walk.chain(Node::FIRST, Passed::Nothing, true);
        while walk.next_block() || walk.leave() {}
        walk.steps.edges.sort_unstable();
        walk.steps
    }

    pub fn number(&self, label: Label) -> u32 {
        self.numbers.get(&label).copied().unwrap_or_default()
    }

    pub fn sources(&self, label: Label) -> Vec<u32> {
        let own = &self.edges[self.edges.partition_point(|&(to, _)| to < label)..];
        own.iter()
            .take_while(|&&(to, _)| to == label)
            .map(|&(_, from)| from)
            .collect()
    }
}

impl Walk<'_> {
    fn label(&mut self, label: Label, phis: Option<(Node, Stop)>) {
        self.frame.number += 1;
        self.steps.numbers.insert(label, self.frame.number);
        self.steps.list.push(Step::Label(label, phis));
    }

    fn jump(&mut self, to: Label, passed: Passed, region: RegionIndex) {
        self.steps.edges.push((to, self.frame.number));
        self.steps.list.push(Step::Jump(to, passed, region));
    }

    fn end(&mut self, node: Node) {
        for &to in self.blocks.cfg.forward.targets(node) {
            let label = target(self.layout, self.frame.region, to);
            self.steps
                .edges
                .extend(label.map(|label| (label, self.frame.number)));
        }
        self.steps.list.push(Step::End(node));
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
        self.label(Label::Own(node), Some((node, stop)));
        self.chain(node, Passed::From(node, stop), true);
        true
    }

    /// Goes on in the current block of the text, until that ends or a region opens.
    fn chain(&mut self, mut node: Node, mut carried: Passed, mut is_empty: bool) {
        loop {
            if self.layout.loop_at(node).is_none() {
                self.steps.list.push(Step::Code(node));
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
                _ => return self.end(node),
            }
        }
    }

    fn enter(&mut self, region: RegionIndex, entering: Passed, is_alone: bool) {
        let header = self.layout[region].header;
        let continue_target = self.layout[region].continue_target;
        if continue_target.is_none() && !is_alone && !self.frame.is_continuing {
            self.jump(Label::Split(header), Passed::Nothing, region);
            self.label(Label::Split(header), None);
        }
        let next = self.starts.partition_point(|&(owner, ..)| owner < region);
        let frame = Frame {
            region,
            next,
            number: 0,
            is_continuing: false,
        };
        self.outer.push(core::mem::replace(&mut self.frame, frame));
        self.steps.list.push(Step::Open(
            region,
            continue_target.map_or(Passed::Nothing, |_| entering),
        ));
        if continue_target.is_some() {
            self.steps.edges.push((Label::Header(region), 0));
            self.label(Label::Header(region), Some((header, Stop::Last)));
            self.steps.list.push(Step::Code(header));
        }
        if continue_target == Some(header) {
            self.jump(Label::Latch(region), Passed::Nothing, region);
            self.label(Label::Latch(region), None);
        }
        self.end(header);
    }

    /// Closes the region and goes on after it, unless it is the function.
    fn leave(&mut self) -> bool {
        let Some(outer) = self.outer.pop() else {
            return false;
        };
        let region = self.frame.region;
        let node = self.layout[region].merge;
        let stop = stop_at_merge(self.layout, node);
        self.label(Label::Merge(region), Some((node, stop)));
        self.steps.list.push(Step::Close(region));
        self.frame = outer;
        match self.layout.places[node].is_joined {
            true => self.chain(node, Passed::From(node, stop), false),
            false => self.jump(Label::Own(node), Passed::From(node, stop), region),
        }
        true
    }
}
