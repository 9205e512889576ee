//! Which variables a descriptor comes from, followed backwards along the flow.

use super::{flow::Step, uses::TooManyUses};
use crate::{Id, Value, analysis::Analyses, op, spec::StorageClass};
use alloc::{vec, vec::Vec};
use hashbrown::HashSet;

/// Which half of an `OpSampledImage` a search follows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Half {
    Image,
    Sampler,
}

pub(super) struct Sources<'a, 'm> {
    facts: &'a Analyses<'m>,
    /// The end and the start of each edge, sorted.
    edges: Vec<(Id, Id)>,
    steps: usize,
    limit: usize,
}

impl<'a, 'm> Sources<'a, 'm> {
    /// All searches together take at most `limit` steps.
    pub fn new(facts: &'a Analyses<'m>, limit: usize) -> Self {
        let followed = (facts.flow().edges.iter()).filter(|edge| edge.step != Step::Escape);
        let mut edges: Vec<_> = followed.map(|edge| (edge.to, edge.from)).collect();
        edges.sort_unstable();
        Self {
            facts,
            edges,
            steps: 0,
            limit,
        }
    }

    pub fn charge(&mut self, steps: usize) -> Result<(), TooManyUses> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.limit {
            return Err(TooManyUses { limit: self.limit });
        }
        Ok(())
    }

    /// The `UniformConstant` variables that a value may come from. The search also ends at the
    /// values that `is_end` picks, and gives those too.
    pub fn of(
        &mut self,
        value: Value,
        half: Half,
        is_end: impl Fn(Value) -> bool,
    ) -> Result<Vec<Value>, TooManyUses> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            self.charge(1)?;
            if !seen.insert(value) {
                continue;
            }
            let class = self.facts.variable(value).map(|it| it.storage_class);
            let joined = self
                .facts
                .def(value)
                .and_then(|op| op.cast::<op::SampledImage>());
            if class == Some(StorageClass::UniformConstant) || is_end(value) {
                found.push(value);
            } else if let Some(joined) = joined {
                pending.push(match half {
                    Half::Image => joined.image(),
                    Half::Sampler => joined.sampler(),
                });
            } else {
                let first = self.edges.partition_point(|edge| edge.0 < value.id());
                let arriving = self.edges[first..]
                    .iter()
                    .take_while(|edge| edge.0 == value.id());
                pending.extend(arriving.map(|edge| Value(edge.1.0)));
            }
        }
        Ok(found)
    }
}
