//! What keeps each op alive, beyond being an operand of a live op.
//!
//! A construct is live when its merge op is, and a function when its `OpFunction` is.

use crate::{Id, OpRef, analysis::Analyses, ir::IdTable};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// An op, by its place in the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node(pub u32);

impl Node {
    pub fn index(self) -> usize {
        self.0 as usize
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
    pub followers: HashMap<Node, Vec<Node>>,
    /// The stores to each variable whose only purpose is to be read.
    pub stores: HashMap<Node, Vec<Node>>,
    /// The calls of each function.
    pub calls: HashMap<Node, Vec<Node>>,
    /// The functions that have effects whatever else is live.
    pub effectful: Vec<Node>,
    /// The variables whose contents nothing outside the module sees.
    pub is_hidden: IdTable<bool>,
}

impl<'m> Graph<'m> {
    pub fn nodes(&self) -> impl Iterator<Item = (Node, OpRef<'m>)> {
        (0..).map(Node).zip(self.ops.iter().copied())
    }

    pub fn follow(&mut self, leader: Node, follower: Node) {
        self.followers.entry(leader).or_default().push(follower);
    }

    pub fn follow_id(&mut self, leader: impl Into<Id>, follower: Node) {
        if let Some(leader) = self.definitions[leader] {
            self.follow(leader, follower);
        }
    }
}
