//! What keeps each op alive, beyond being an operand of a live op.
//!
//! A construct is live when its merge op is, and a function when its `OpFunction` is.

use crate::{Id, OpRef, analysis::Analyses, ir::IdTable};
use alloc::{vec, vec::Vec};

/// An op, by its place in the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node(pub u32);

impl Node {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A list of nodes for each node, with no allocation for each list.
pub(super) struct Lists {
    /// By owner: where its latest item is in `links`, counted from 1.
    latest: Vec<u32>,
    /// Each item, with the place of the one before it.
    links: Vec<(Node, u32)>,
}

impl Lists {
    pub fn new(nodes: usize) -> Self {
        Self {
            latest: vec![0; nodes],
            links: Vec::new(),
        }
    }

    pub fn push(&mut self, owner: Node, item: Node) {
        self.links.push((item, self.latest[owner.index()]));
        self.latest[owner.index()] = self.links.len() as u32;
    }

    /// The latest first.
    #[inline]
    pub fn of(&self, owner: Node) -> impl Iterator<Item = Node> {
        let link = |place: u32| Some(self.links[place.checked_sub(1)? as usize]);
        let links = core::iter::successors(link(self.latest[owner.index()]), move |it| link(it.1));
        links.map(|(item, _)| item)
    }

    /// The items of all lists.
    pub fn items(&self) -> impl Iterator<Item = Node> {
        self.links.iter().map(|&(item, _)| item)
    }
}

/// Where an op in a function stands.
#[derive(Clone, Copy)]
pub(super) struct Home {
    pub function: Node,
    /// The merge op of the innermost construct, or else the function.
    pub construct: Node,
}

pub(super) struct Graph<'m> {
    pub facts: Analyses<'m>,
    pub ops: Vec<OpRef<'m>>,
    pub homes: Vec<Option<Home>>,
    pub definitions: IdTable<Option<Node>>,
    /// By block.
    pub terminators: IdTable<Option<Node>>,
    pub roots: Vec<Node>,
    /// The ops that are live if another is.
    pub followers: Lists,
    /// The stores to each variable whose only purpose is to be read.
    pub stores: Lists,
    /// The calls of each function.
    pub calls: Lists,
    /// The functions that have effects whatever else is live.
    pub effectful: Vec<Node>,
    /// The variables whose contents nothing outside the module sees.
    pub is_hidden: IdTable<bool>,
    /// Whether the module has lines, or ops of a debug-information set.
    pub has_debug_info: bool,
}

impl<'m> Graph<'m> {
    pub fn nodes(&self) -> impl Iterator<Item = (Node, OpRef<'m>)> {
        (0..).map(Node).zip(self.ops.iter().copied())
    }

    pub fn follow(&mut self, leader: Node, follower: Node) {
        self.followers.push(leader, follower);
    }

    pub fn follow_id(&mut self, leader: impl Into<Id>, follower: Node) {
        if let Some(leader) = self.definitions[leader] {
            self.follow(leader, follower);
        }
    }
}
