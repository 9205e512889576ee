//! Which selections and loops can be MLIR regions, and which region each block goes in.
//!
//! A region is entered only at its header and left only through its merge block. Blocks are first dealt
//! out as a valid module implies; then every edge is checked, and each construct that one crosses is
//! flattened. So the result is sound for any graph, valid or not.

use alloc::vec::Vec;

/// The function itself, as a construct.
pub(super) const ROOT: usize = 0;

/// A block; other blocks are given by their index.
#[derive(Default)]
pub(super) struct Node {
    pub successors: Vec<usize>,
    pub merge: Option<usize>,
    pub continue_target: Option<usize>,
    pub has_phis: bool,
    /// Whether it ends in `OpBranch`.
    pub jumps: bool,
}

pub(super) struct Construct {
    pub parent: usize,
    pub depth: usize,
    pub header: usize,
    pub merge: usize,
    pub is_region: bool,
}

#[derive(Clone, Default)]
pub(super) struct Place {
    /// The construct that the block starts in. A header starts outside its own.
    pub owner: usize,
    /// The construct that it is the header of.
    pub heads: Option<usize>,
    /// The construct that it is the merge block of.
    pub closes: Option<usize>,
    /// Whether it starts an MLIR block, and does not go on after a region or after its one predecessor.
    pub is_separate: bool,
}

pub(super) struct Layout {
    /// Parents before children. In the end, places and parents name only constructs that are regions.
    pub constructs: Vec<Construct>,
    pub places: Vec<Place>,
    pub has_unreachable: bool,
}

/// The edges into a block, but for those from inside the construct that it closes.
#[derive(Clone, Default)]
struct Entries {
    /// From inside the loop that it heads.
    back: Vec<usize>,
    others: Vec<usize>,
}

impl Layout {
    pub fn new(nodes: &[Node], deepest: usize) -> Self {
        let root = Construct {
            parent: ROOT,
            depth: 0,
            header: 0,
            merge: 0,
            is_region: true,
        };
        let places = alloc::vec![Place::default(); nodes.len()];
        let mut layout = Self {
            constructs: alloc::vec![root],
            places,
            has_unreachable: false,
        };
        layout.deal(nodes, deepest);
        let mut entries = alloc::vec![Entries::default(); nodes.len()];
        for (from, node) in nodes.iter().enumerate() {
            let merge = node.merge.filter(|_| layout.places[from].heads.is_none());
            for to in node
                .successors
                .iter()
                .copied()
                .chain(merge)
                .chain(node.continue_target.filter(|&to| to != from))
            {
                layout.check_edge(nodes, from, to, &mut entries[to]);
            }
        }
        let mut joined = alloc::vec![false; nodes.len()];
        for construct in (1..layout.constructs.len()).rev() {
            layout.constructs[construct].is_region &=
                layout.has_mlir_shape(nodes, &entries, construct, &mut joined);
        }
        for (block, is_joined) in joined.into_iter().enumerate() {
            layout.places[block].is_separate =
                !is_joined && layout.needs_own_block(nodes, &entries, block);
        }
        layout.drop_flattened();
        layout
    }

    /// The construct that a block's terminator is in.
    fn inner(&self, block: usize) -> usize {
        self.places[block].heads.unwrap_or(self.places[block].owner)
    }

    fn deal(&mut self, nodes: &[Node], deepest: usize) {
        let (mut is_dealt, mut pending) = (alloc::vec![false; nodes.len()], alloc::vec![0]);
        is_dealt[0] = true;
        while let Some(block) = pending.pop() {
            let (node, owner) = (&nodes[block], self.places[block].owner);
            let depth = self.constructs[owner].depth + 1;
            let is_free = |merge: &usize| {
                let target = node.continue_target.filter(|&target| target != block);
                !is_dealt[*merge]
                    && target.is_none_or(|target| !is_dealt[target] && target != *merge)
            };
            if let Some(merge) = node
                .merge
                .filter(|merge| depth <= deepest && is_free(merge))
            {
                (self.places[block].heads, self.places[merge].closes) =
                    (Some(self.constructs.len()), Some(self.constructs.len()));
                self.constructs.push(Construct {
                    parent: owner,
                    depth,
                    header: block,
                    merge,
                    is_region: true,
                });
            }
            let inside = node
                .continue_target
                .iter()
                .chain(&node.successors)
                .map(|&next| (next, self.inner(block)));
            for (next, owner) in node
                .merge
                .map(|merge| (merge, owner))
                .into_iter()
                .chain(inside)
                .collect::<Vec<_>>()
            {
                if !core::mem::replace(&mut is_dealt[next], true) {
                    self.places[next].owner = owner;
                    pending.push(next);
                }
            }
        }
        // Dead code most likely belongs with the block before it.
        for block in (0..nodes.len()).filter(|&block| !is_dealt[block]) {
            (self.has_unreachable, self.places[block].owner) = (true, self.inner(block - 1));
        }
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub fn is_within(&self, mut inner: usize, outer: usize) -> bool {
        while self.constructs[inner].depth > self.constructs[outer].depth {
            inner = self.constructs[inner].parent;
        }
        inner == outer
    }

    fn check_edge(&mut self, nodes: &[Node], from: usize, to: usize, entries: &mut Entries) {
        let (mut here, place) = (self.inner(from), &self.places[to]);
        let around = |construct: &usize| self.is_within(here, *construct);
        let looped = place
            .heads
            .filter(|_| nodes[to].continue_target.is_some())
            .filter(around);
        let mut there = match (place.closes.filter(around), looped) {
            (Some(closed), _) => closed,
            (None, Some(looped)) => {
                entries.back.push(from);
                looped
            }
            (None, None) => {
                entries.others.push(from);
                place.owner
            }
        };
        while here != there {
            let deeper = if self.constructs[here].depth > self.constructs[there].depth {
                &mut here
            } else {
                &mut there
            };
            self.constructs[*deeper].is_region = false;
            *deeper = self.constructs[*deeper].parent;
        }
    }

    fn region(&self, construct: Option<usize>) -> Option<&Construct> {
        construct
            .map(|construct| &self.constructs[construct])
            .filter(|construct| construct.is_region)
    }

    /// Whether the block's only way in is a plain branch, so that it could go on where that stands.
    fn can_join(&self, nodes: &[Node], entries: &[Entries], block: usize) -> bool {
        let is_loop = nodes[block].continue_target.is_some()
            && self.region(self.places[block].heads).is_some();
        matches!(entries[block].others[..], [only] if nodes[only].jumps && nodes[only].merge.is_none())
            && self.places[block].closes.is_none()
            && (is_loop || entries[block].back.is_empty() && !nodes[block].has_phis)
    }

    fn needs_own_block(&self, nodes: &[Node], entries: &[Entries], block: usize) -> bool {
        let (place, Entries { back, others }) = (&self.places[block], &entries[block]);
        let is_header = self.region(place.heads).is_some();
        match self.region(place.closes) {
            Some(_) => !others.is_empty() || !back.is_empty() && !is_header,
            None => !(is_header && self.can_join(nodes, entries, block)),
        }
    }

    /// MLIR wants a selection to choose, and a loop's one back edge to end its continue block.
    fn has_mlir_shape(
        &self,
        nodes: &[Node],
        entries: &[Entries],
        construct: usize,
        joined: &mut [bool],
    ) -> bool {
        let header = self.constructs[construct].header;
        let Some(mut block) = nodes[header].continue_target else {
            return !nodes[header].jumps;
        };
        let back = &entries[header].back;
        let Some(&last) = back
            .first()
            .filter(|&first| back.iter().all(|from| from == first))
        else {
            return false;
        };
        if !self.constructs[construct].is_region || block == header {
            return last == header;
        }
        while block != last {
            block = match (
                self.region(self.places[block].heads),
                &nodes[block].successors[..],
            ) {
                (Some(inner), _) if !self.needs_own_block(nodes, entries, inner.merge) => {
                    inner.merge
                }
                (None, &[next]) if next != header && self.can_join(nodes, entries, next) => {
                    joined[next] = true;
                    next
                }
                _ => return false,
            };
        }
        true
    }

    fn drop_flattened(&mut self) {
        let mut nearest: Vec<usize> = Vec::new();
        for index in 0..self.constructs.len() {
            let parent = nearest
                .get(self.constructs[index].parent)
                .copied()
                .unwrap_or(ROOT);
            self.constructs[index].parent = parent;
            self.constructs[index].depth =
                self.constructs[parent].depth + usize::from(index != ROOT);
            nearest.push(if self.constructs[index].is_region {
                index
            } else {
                parent
            });
        }
        for place in &mut self.places {
            let is_region = |&construct: &usize| nearest[construct] == construct;
            (place.heads, place.closes) = (
                place.heads.filter(is_region),
                place.closes.filter(is_region),
            );
            place.owner = nearest[place.owner];
        }
    }
}
