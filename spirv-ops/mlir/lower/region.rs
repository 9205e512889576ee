//! A region while it is read: its blocks by name, and the branches between them.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashMap;

use super::blocks::{BlockIndex, Code, order};
use super::scope::Value;
use super::words::Line;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::growth::Grow;
use crate::mlir::parse::Mention;
use crate::spec::Opcode;

/// What a block's name stands for, from its first mention on.
struct Target {
    /// The region's first block has none: it goes on in the block that holds the region.
    label: Option<u32>,
    /// Its place in [`Region::blocks`], once the text has come to it.
    place: Option<usize>,
    /// The latest edge that leads straight to it.
    latest_edge: Option<usize>,
    at: usize,
}

/// A block of the text. With regions in it, it is several of the binary.
pub(super) struct TextBlock {
    /// With the id of each argument's type.
    pub args: Vec<(Value, u32)>,
    pub first: BlockIndex,
    /// The one with the terminator.
    pub end: BlockIndex,
    /// The same, or the last of the detours after it.
    pub last: BlockIndex,
    pub at: usize,
}

struct Edge {
    /// A place in [`Region::blocks`].
    from: usize,
    source: BlockIndex,
    /// A place in [`Region::targets`].
    to: usize,
    /// A part of [`Region::passed`]. A merge instruction names a block without leading there.
    args: Option<Range<usize>>,
    at: usize,
}

/// What a region's header block has been found to be.
#[derive(Default)]
pub(super) struct Header {
    /// Whether it ends in a conditional branch or a switch.
    pub chooses: bool,
    pub holds_region: bool,
    /// The line in force at its terminator.
    pub line: Option<Line>,
}

#[derive(Default)]
pub(super) struct Region<'t> {
    names: HashMap<&'t str, usize>,
    targets: Vec<Target>,
    /// In the order of the text.
    pub blocks: Vec<TextBlock>,
    /// In the order of the text.
    edges: Vec<Edge>,
    passed: Vec<Value>,
    pub header: Header,
}

/// How a branch gets to its block.
pub(super) enum Way {
    Straight(u32),
    /// A phi has one value for each predecessor, so other arguments need another one.
    Detour(u32),
}

impl<'t> Region<'t> {
    fn target(&mut self, name: Mention<'t>, label: impl FnOnce() -> Option<u32>) -> usize {
        *self.names.entry(name.name).or_insert_with(|| {
            self.targets.push_sparingly(Target {
                label: label(),
                place: None,
                latest_edge: None,
                at: name.at,
            });
            self.targets.len() - 1
        })
    }

    /// Says that the name is that of the block which is added next, and returns its label.
    pub fn define(
        &mut self,
        name: Mention<'t>,
        fresh: impl FnOnce() -> u32,
    ) -> Result<Option<u32>> {
        let place = self.blocks.len();
        let index = self.target(name, || (place > 0).then(fresh));
        let target = &mut self.targets[index];
        if target.place.replace(place).is_some() {
            let message = format!("`^{}` is already defined", name.name);
            return Err(Fault::new(name.at, message));
        }
        Ok(target.label)
    }

    /// Records that the current block names another. `args` is `None` for a merge instruction.
    pub fn add_edge(
        &mut self,
        name: Mention<'t>,
        source: BlockIndex,
        args: Option<&[Value]>,
        at: usize,
        fresh: impl FnOnce() -> u32,
    ) -> Result<Way> {
        let to = self.target(name, || Some(fresh()));
        let Some(label) = self.targets[to].label else {
            let message = "the first block of a region cannot be branched to";
            return Err(Fault::new(at, message));
        };
        let from = self.blocks.len() - 1;
        let earlier = self.targets[to].latest_edge.map(|edge| &self.edges[edge]);
        let earlier = earlier
            .filter(|edge| edge.from == from)
            .and_then(|edge| edge.args.clone());
        let way = match (args, earlier) {
            (Some(args), Some(earlier)) => {
                let is_same = args
                    .iter()
                    .map(|it| it.id)
                    .eq(self.passed[earlier].iter().map(|it| it.id));
                // A further edge without arguments repeats those of the first.
                if is_same || args.is_empty() {
                    return Ok(Way::Straight(label));
                }
                Way::Detour(label)
            }
            (Some(_), None) => {
                self.targets[to].latest_edge = Some(self.edges.len());
                Way::Straight(label)
            }
            (None, _) => Way::Straight(label),
        };
        let start = self.passed.len();
        self.passed.extend(args.unwrap_or_default());
        let args = args.map(|_| start..self.passed.len());
        self.edges.push_sparingly(Edge {
            from,
            source,
            to,
            args,
            at,
        });
        Ok(way)
    }

    /// The number of the edge that was added last.
    pub fn latest_edge(&self) -> usize {
        self.edges.len() - 1
    }

    /// Lets an edge come from a detour.
    pub fn reroute(&mut self, edge: usize, source: BlockIndex) {
        self.edges[edge].source = source;
    }

    /// Each edge as the places of its blocks, once every name has a block that fits the arguments.
    pub fn checked_edges(&self) -> Result<Vec<(usize, usize)>> {
        let mut edges = Vec::with_capacity(self.edges.len());
        for edge in &self.edges {
            let target = &self.targets[edge.to];
            let Some(to) = target.place else {
                let name = self.names.iter().find(|(_, index)| **index == edge.to);
                let name = name.map_or("", |(name, _)| name);
                let message = format!("this region has no block `^{name}`");
                return Err(Fault::new(target.at, message));
            };
            if let Some(args) = edge.args.clone() {
                let wanted = self.blocks[to].args.iter().map(|(value, _)| value.ty);
                if !self.passed[args].iter().map(|value| value.ty).eq(wanted) {
                    let message = "the branch's arguments do not match those of the block";
                    return Err(Fault::new(edge.at, message));
                }
            }
            edges.push((edge.from, to));
        }
        Ok(edges)
    }

    /// The first `count` blocks in the order of the binary, without those that nothing reaches.
    pub fn order(
        &self,
        count: usize,
        edges: &[(usize, usize)],
        roots: &[usize],
        keeps_all: bool,
    ) -> Vec<usize> {
        let reached = order(count, edges, roots);
        if !keeps_all || reached.len() == count {
            return reached;
        }
        let mut is_root = alloc::vec![true; count];
        reached
            .iter()
            .for_each(|&place| is_root[place] = roots.contains(&place));
        let roots: Vec<_> = (0..count).filter(|&place| is_root[place]).collect();
        order(count, edges, &roots)
    }

    /// Gives each block its phis, with the values from the blocks in `kept`.
    pub fn write_phis(
        &self,
        code: &mut Code,
        edges: &[(usize, usize)],
        kept: &[usize],
    ) -> Result<()> {
        let mut is_kept = alloc::vec![false; self.blocks.len()];
        kept.iter().for_each(|&place| is_kept[place] = true);
        let mut incoming = Vec::new();
        for (edge, &(from, to)) in self.edges.iter().zip(edges) {
            if let Some(args) = edge.args.as_ref().filter(|_| is_kept[from]) {
                code[self.blocks[to].first].is_reached = true;
                if !args.is_empty() {
                    incoming.push((to, args.start, code[edge.source].label));
                }
            }
        }
        incoming.sort_unstable();
        let mut rest = &incoming[..];
        for (place, block) in self.blocks.iter().enumerate().skip(1) {
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|&(to, ..)| to == place));
            let start = code.end();
            for (index, &(value, ty)) in block.args.iter().enumerate() {
                let pair = |&(_, args, from): &(_, usize, _)| [self.passed[args + index].id, from];
                let pairs: Vec<_> = own.iter().flat_map(pair).collect();
                code.stream
                    .push(block.at, Opcode::Phi, &[&[ty, value.id], &pairs])?;
            }
            code[block.first].phis = code.since(start);
        }
        Ok(())
    }
}
