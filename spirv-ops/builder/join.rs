//! Blocks where paths meet, and the values that the paths bring.

use super::{Builder, NO_ID};
use crate::{Block, Value};
use alloc::{vec, vec::Vec};

/// The values that leave a branch or go round a loop: `()`, a [`Value`], or an array or a vector.
pub trait Carried: sealed::Carried {}

mod sealed {
    use super::{NO_ID, Value, Vec};

    pub trait Carried {
        fn into_values(self) -> Vec<Value>;
        /// A value that is missing, as after a mistake, is one that no op takes.
        fn from_values(values: Vec<Value>) -> Self;
    }

    impl Carried for () {
        fn into_values(self) -> Vec<Value> {
            Vec::new()
        }

        fn from_values(_: Vec<Value>) -> Self {}
    }

    impl Carried for Value {
        fn into_values(self) -> Vec<Value> {
            [self].into()
        }

        fn from_values(values: Vec<Value>) -> Self {
            <[Value; 1]>::from_values(values)[0]
        }
    }

    impl<const N: usize> Carried for [Value; N] {
        fn into_values(self) -> Vec<Value> {
            self.into()
        }

        fn from_values(values: Vec<Value>) -> Self {
            core::array::from_fn(|at| values.get(at).copied().unwrap_or(Value(NO_ID)))
        }
    }

    impl Carried for Vec<Value> {
        fn into_values(self) -> Vec<Value> {
            self
        }

        fn from_values(values: Vec<Value>) -> Self {
            values
        }
    }
}

impl Carried for () {}
impl Carried for Value {}
impl<const N: usize> Carried for [Value; N] {}
impl Carried for Vec<Value> {}

/// A block where paths meet.
#[derive(Debug)]
pub(super) struct Join {
    pub block: Block,
    edges: Vec<Edge>,
    /// Values of the right number and types, for when no path arrives.
    pub sample: Vec<Value>,
}

#[derive(Debug)]
struct Edge {
    from: Block,
    values: Vec<Value>,
}

impl Join {
    /// Notes a branch to the join. After a mistake there is no block to come from.
    pub fn add_edge(&mut self, from: Option<Block>, values: Vec<Value>) {
        self.edges.extend(from.map(|from| Edge { from, values }));
    }
}

impl Builder {
    #[track_caller]
    pub(super) fn new_join(&mut self) -> Join {
        Join {
            block: self.new_block(),
            edges: Vec::new(),
            sample: Vec::new(),
        }
    }

    /// Branches to the join, unless the block has ended.
    #[track_caller]
    pub(super) fn arrive(&mut self, join: &mut Join, values: Vec<Value>) {
        if let Some(from) = self.leave() {
            self.branch(join.block);
            join.add_edge(Some(from), values);
        }
    }

    /// Begins a block that only `from` leads to.
    #[track_caller]
    pub(super) fn begin_successor(&mut self, block: Block, from: Option<Block>) {
        self.begin_block(block);
        if from.is_some_and(|from| self.unreached.contains(&from)) {
            self.unreached.insert(block);
        }
    }

    /// Begins the join's block, and returns for each carried value what arrives there.
    #[track_caller]
    pub(super) fn begin_join(&mut self, join: Join) -> Vec<Value> {
        self.begin_block(join.block);
        if join
            .edges
            .iter()
            .all(|edge| self.unreached.contains(&edge.from))
        {
            self.unreached.insert(join.block);
        }
        let mut arrived = Vec::new();
        let Some(first) = join.edges.first() else {
            self.orphan = Some(join.block);
            for value in join.sample {
                let ty = self.type_of(value);
                arrived.push(self.undef(ty));
            }
            return arrived;
        };
        if !join
            .edges
            .iter()
            .all(|edge| self.have_same_types(&edge.values, &first.values))
        {
            self.fail(MISMATCH);
        }
        if self.error.is_some() {
            return vec![Value(NO_ID); join.sample.len().max(first.values.len())];
        }
        for (index, &value) in first.values.iter().enumerate() {
            let incoming = join
                .edges
                .iter()
                .map(|edge| (edge.values[index], edge.from));
            let incoming: Vec<_> = incoming.collect();
            arrived.push(if incoming.iter().all(|&(own, _)| own == value) {
                value
            } else {
                let ty = self.type_of(value);
                self.phi(ty, &incoming)
            });
        }
        arrived
    }

    pub(super) fn have_same_types(&self, left: &[Value], right: &[Value]) -> bool {
        let type_of = |&value: &Value| self.module.type_of(value);
        left.iter().map(type_of).eq(right.iter().map(type_of))
    }
}

pub(super) const MISMATCH: &str =
    "the paths that meet here carry values of different types, or different numbers of them";
