//! Which selections and loops can be MLIR regions, and which region each block goes in.
//!
//! A region is entered only at its header and left only through its merge block. Blocks start out
//! in the constructs that dominance gives them; then every edge is checked, and each construct that
//! one crosses is flattened. So the result is sound for any graph, valid or not.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut, Range};

use super::blocks::Blocks;
use crate::analysis::{Constructs, Node, NodeMap};
use crate::mlir::growth::Grow;
use crate::spec::Opcode;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RegionIndex(u32);

impl RegionIndex {
    /// The function itself.
    pub const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(super) struct Region {
    pub parent: RegionIndex,
    pub header: Node,
    pub merge: Node,
    pub continue_target: Option<Node>,
    is_flattened: bool,
    /// Itself and those in it, in a numbering where they lie together.
    span: Range<u32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// The region that the block starts in. A header starts outside its own.
    pub owner: RegionIndex,
    /// The region that it is the header of.
    pub heads: Option<RegionIndex>,
    /// The region that it is the merge block of.
    pub closes: Option<RegionIndex>,
    /// Whether it goes on after a region or after its one predecessor, and so has no label.
    pub is_joined: bool,
}

pub(super) struct Layout {
    /// Parents before children. In the end, nothing refers to one that is flattened.
    regions: Vec<Region>,
    pub places: NodeMap<Place>,
    pub has_unreachable: bool,
}

/// The blocks that some edges come from.
#[derive(Clone, Copy, Default, PartialEq)]
enum Sources {
    #[default]
    None,
    One(Node),
    Several,
}

/// The edges into a block, but for those from inside the region that it closes.
#[derive(Clone, Copy, Default)]
struct Entries {
    /// From inside the loop that it heads.
    back: Sources,
    others: Sources,
}

impl Sources {
    fn add(&mut self, node: Node) {
        let is_first = *self == Self::None || *self == Self::One(node);
        *self = if is_first {
            Self::One(node)
        } else {
            Self::Several
        };
    }
}

impl Index<RegionIndex> for Layout {
    type Output = Region;

    fn index(&self, region: RegionIndex) -> &Region {
        &self.regions[region.index()]
    }
}

impl IndexMut<RegionIndex> for Layout {
    fn index_mut(&mut self, region: RegionIndex) -> &mut Region {
        &mut self.regions[region.index()]
    }
}

impl Layout {
    /// So many blocks, all at the function's level.
    pub fn flat(blocks: usize) -> Self {
        let root = Region {
            parent: RegionIndex::ROOT,
            header: Node::FIRST,
            merge: Node::FIRST,
            continue_target: None,
            is_flattened: false,
            span: 0..1,
        };
        let places = NodeMap::filled(Place::default(), blocks);
        Self {
            regions: alloc::vec![root],
            places,
            has_unreachable: false,
        }
    }

    /// No region lies more than `deepest` levels down.
    pub fn new(blocks: &Blocks, deepest: usize) -> Self {
        let cfg = &blocks.cfg;
        if cfg.outlines.len() == 1 {
            return Self::flat(1);
        }
        let constructs = Constructs::new(cfg);
        let mut layout = Self::flat(cfg.outlines.len());
        layout.deal(blocks, constructs, deepest);
        layout.number_spans();
        let mut entries = NodeMap::filled(Entries::default(), cfg.outlines.len());
        for from in cfg.outlines.nodes() {
            let outline = &cfg.outlines[from];
            let merge = outline
                .merge
                .filter(|_| layout.places[from].heads.is_none());
            let declared = merge
                .into_iter()
                .chain(outline.continue_target.filter(|&to| to != from));
            for to in cfg.forward.targets(from).iter().copied().chain(declared) {
                layout.check_edge(from, to, &mut entries[to]);
            }
        }
        for region in layout.all_regions().skip(1).rev() {
            layout[region].is_flattened |= !layout.has_mlir_shape(blocks, &entries, region);
        }
        for node in cfg.outlines.nodes() {
            layout.places[node].is_joined |= layout.follows_its_region(&entries, node)
                || layout.has_block_to_itself(blocks, &entries, node);
        }
        layout.drop_flattened();
        layout
    }

    pub fn all_regions(
        &self,
    ) -> impl DoubleEndedIterator<Item = RegionIndex> + ExactSizeIterator + use<> {
        (0..self.regions.len() as u32).map(RegionIndex)
    }

    /// The region that a block's terminator is in.
    pub fn inner(&self, node: Node) -> RegionIndex {
        self.places[node].heads.unwrap_or(self.places[node].owner)
    }

    /// The loop that a block heads.
    pub fn loop_at(&self, node: Node) -> Option<RegionIndex> {
        self.standing(self.places[node].heads)
            .filter(|&it| self[it].continue_target.is_some())
    }

    /// Whether `inner` is `outer` or lies inside it.
    #[inline]
    pub fn is_within(&self, inner: RegionIndex, outer: RegionIndex) -> bool {
        inner == outer || self[outer].span.contains(&self[inner].span.start)
    }

    fn standing(&self, region: Option<RegionIndex>) -> Option<RegionIndex> {
        region.filter(|&region| !self[region].is_flattened)
    }

    fn deal(&mut self, blocks: &Blocks, constructs: Constructs, deepest: usize) {
        let dominators = &constructs.dominators;
        let mut regions = alloc::vec![RegionIndex::ROOT; constructs.len()];
        for &header in &dominators.order {
            let nesting = constructs.nesting[header];
            let parent = regions[constructs.region(nesting.outer).index()];
            self.places[header].owner = parent;
            let outline = &blocks.cfg.outlines[header];
            let Some(merge) = outline.merge else {
                continue;
            };
            let continue_target = outline.continue_target;
            let is_own = |node| dominators.parent(node) == Some(header);
            let fits = constructs[nesting.inner].depth as usize <= deepest
                && is_own(merge)
                && continue_target.is_none_or(|it| it == header || is_own(it) && it != merge);
            let region = if fits {
                RegionIndex(self.regions.len() as u32)
            } else {
                parent
            };
            regions[nesting.inner.index()] = region;
            if fits {
                self.places[header].heads = Some(region);
                self.places[merge].closes = Some(region);
                self.regions.push_sparingly(Region {
                    parent,
                    header,
                    merge,
                    continue_target,
                    is_flattened: false,
                    span: 0..1,
                });
            }
        }
        // Dead code most likely belongs with the block before it.
        for node in self
            .places
            .nodes()
            .filter(|&node| !dominators.is_reachable(node))
        {
            self.has_unreachable = true;
            self.places[node].owner = self.inner(Node::new(node.index() - 1));
        }
    }

    fn number_spans(&mut self) {
        // First each span's length, and its start within its parent's.
        for region in self.all_regions().skip(1).rev() {
            let parent = self[region].parent;
            let start = self[parent].span.end;
            let length = self[region].span.end;
            self[parent].span.end += length;
            self[region].span = start..start + length;
        }
        for region in self.all_regions().skip(1) {
            let offset = self[self[region].parent].span.start;
            self[region].span.start += offset;
            self[region].span.end += offset;
        }
    }

    fn check_edge(&mut self, from: Node, to: Node, entries: &mut Entries) {
        let here = self.inner(from);
        let place = self.places[to];
        let is_around = |region: &RegionIndex| self.is_within(here, *region);
        let looped = place
            .heads
            .filter(|&it| self[it].continue_target.is_some())
            .filter(is_around);
        let there = match (place.closes.filter(is_around), looped) {
            (Some(closed), _) => closed,
            (None, Some(looped)) => {
                entries.back.add(from);
                looped
            }
            (None, None) => {
                entries.others.add(from);
                place.owner
            }
        };
        self.flatten_up_to(here, there);
        self.flatten_up_to(there, here);
    }

    /// Flattens the regions from `start` outwards that do not hold `other`.
    fn flatten_up_to(&mut self, start: RegionIndex, other: RegionIndex) {
        let mut top = start;
        while !self.is_within(other, top) {
            self[top].is_flattened = true;
            top = self[top].parent;
        }
        // Later edges need not pass these one by one.
        let mut region = start;
        while region != top {
            region = core::mem::replace(&mut self[region].parent, top);
        }
    }

    /// Whether the block's only way in is a plain branch, so that it could go on where that stands.
    fn can_join(&self, blocks: &Blocks, entries: &NodeMap<Entries>, node: Node) -> bool {
        let Sources::One(only) = entries[node].others else {
            return false;
        };
        let is_plain = entries[node].back == Sources::None
            && blocks.phis(node).len() == 0
            && blocks.cfg.outlines[node].continue_target.is_none();
        only_jumps(blocks, only)
            && blocks.merge_op(only).is_none()
            && self.places[node].closes.is_none()
            && (is_plain || self.loop_at(node).is_some())
    }

    /// Whether the block heads a loop and follows an empty block, in which its region can stand.
    fn has_block_to_itself(&self, blocks: &Blocks, entries: &NodeMap<Entries>, node: Node) -> bool {
        let is_empty = |before: Node| {
            before != Node::FIRST
                && !blocks.extents[before].has_code
                && self.places[before].closes.is_none()
        };
        matches!(entries[node].others, Sources::One(before) if is_empty(before))
            && self.loop_at(node).is_some()
            && self.can_join(blocks, entries, node)
    }

    /// Whether the block is the merge block of a region, and is entered from nowhere else.
    fn follows_its_region(&self, entries: &NodeMap<Entries>, node: Node) -> bool {
        let place = self.places[node];
        self.standing(place.closes).is_some()
            && entries[node].others == Sources::None
            && (entries[node].back == Sources::None || self.standing(place.heads).is_some())
    }

    /// MLIR wants a selection to choose, and a loop's one back edge to end its continue block.
    fn has_mlir_shape(
        &mut self,
        blocks: &Blocks,
        entries: &NodeMap<Entries>,
        region: RegionIndex,
    ) -> bool {
        let header = self[region].header;
        let Some(mut node) = self[region].continue_target else {
            return !only_jumps(blocks, header);
        };
        let Sources::One(last) = entries[header].back else {
            return false;
        };
        if self[region].is_flattened || node == header {
            return last == header;
        }
        while node != last {
            node = match (
                self.standing(self.places[node].heads),
                blocks.cfg.forward.targets(node),
            ) {
                (Some(inner), _) if self.follows_its_region(entries, self[inner].merge) => {
                    self[inner].merge
                }
                (None, &[next]) if next != header && self.can_join(blocks, entries, next) => {
                    self.places[next].is_joined = true;
                    next
                }
                _ => return false,
            };
        }
        true
    }

    fn drop_flattened(&mut self) {
        let mut nearest = alloc::vec![RegionIndex::ROOT];
        for region in self.all_regions().skip(1) {
            let parent = nearest[self[region].parent.index()];
            self[region].parent = parent;
            nearest.push(self.standing(Some(region)).unwrap_or(parent));
        }
        for node in self.places.nodes() {
            let place = self.places[node];
            self.places[node] = Place {
                owner: nearest[place.owner.index()],
                heads: self.standing(place.heads),
                closes: self.standing(place.closes),
                ..place
            };
        }
    }
}

fn only_jumps(blocks: &Blocks, node: Node) -> bool {
    blocks
        .terminator(node)
        .is_some_and(|op| op.opcode() == Opcode::Branch)
}
