//! Which images are sampled with which samplers.
//!
//! A function that samples through its parameters is resolved at each call, so that the image of
//! one call does not meet the sampler of another.

use super::{
    flow::Step,
    sources::{Half, Sources},
    uses::TooManyUses,
};
use crate::{
    Function, Id, OpRef, Value,
    analysis::{Analyses, Class},
    op,
    spec::Trait,
};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// An image that is sampled, and the sampler that does it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Sampling {
    /// The variable that holds the image, which may be a heap.
    pub image: Value,
    /// The variable that holds the sampler. For a combined image sampler it is the same.
    pub sampler: Value,
    /// Whether the sampler compares depths.
    pub compares: bool,
}

/// For each function, the samplings by its own ops, whose halves are not yet traced.
pub(super) fn sampled_values(facts: &Analyses) -> HashMap<Id, Vec<Sampling>> {
    let flow = facts.flow();
    let is_sampled = |value| facts.type_of(value).is(Class::SAMPLED_IMAGE);
    let mut by_owner = HashMap::<_, Vec<_>>::new();
    let mut add = |owner, value, compares| {
        by_owner.entry(owner).or_default().push(Sampling {
            image: value,
            sampler: value,
            compares,
        });
    };
    for touch in flow.touches.iter().filter(|it| is_sampled(it.reference)) {
        let op = facts.module.op(touch.op);
        add(
            touch.owner,
            touch.reference,
            op.is_ok_and(|op| op.is(Trait::ComparesDepth)),
        );
    }
    // An op that nobody has described may sample.
    for edge in flow.edges.iter().filter(|it| it.step == Step::Escape) {
        if is_sampled(Value(edge.from.0)) {
            add(edge.owner, Value(edge.from.0), false);
        }
    }
    by_owner
}

/// Each sampling of variables, with the function in which both became known.
pub(super) fn resolve<'a, 'm>(
    facts: &'a Analyses<'m>,
    sources: &mut Sources<'a, 'm>,
    mut sampled: HashMap<Id, Vec<Sampling>>,
) -> Result<Vec<(Id, Sampling)>, TooManyUses> {
    let mut resolver = Resolver {
        facts,
        sources,
        parameters: HashMap::new(),
        open: HashMap::new(),
        resolved: Vec::new(),
    };
    let roots = facts.entry_points().functions();
    for function in facts.calls().callees_first(&roots) {
        let mut wanted = sampled.remove(&function.id()).unwrap_or_default();
        resolver.add_calls(function, &mut wanted)?;
        wanted.sort_unstable();
        wanted.dedup();
        resolver.trace(function, wanted)?;
    }
    Ok(resolver.resolved)
}

struct Resolver<'r, 'a, 'm> {
    facts: &'a Analyses<'m>,
    sources: &'r mut Sources<'a, 'm>,
    /// The function and the place of each.
    parameters: HashMap<Value, (Function, usize)>,
    /// The samplings of a function in which a half is one of its parameters.
    open: HashMap<Function, Vec<Sampling>>,
    resolved: Vec<(Id, Sampling)>,
}

impl Resolver<'_, '_, '_> {
    /// Adds what each callee samples, with arguments in place of its parameters.
    fn add_calls(
        &mut self,
        caller: Function,
        wanted: &mut Vec<Sampling>,
    ) -> Result<(), TooManyUses> {
        let mut callees = self.facts.calls().callees(caller);
        if !callees.any(|callee| self.open.contains_key(&callee)) {
            return Ok(());
        }
        let ops = self
            .facts
            .module
            .function(caller)
            .into_iter()
            .flat_map(|it| it.ops());
        for call in ops.filter_map(OpRef::cast::<op::FunctionCall>) {
            let Some(open) = self.open.get(&call.function()) else {
                continue;
            };
            self.sources.charge(open.len())?;
            let arguments: Vec<_> = call.arguments().collect();
            let passed = |value| match self.parameters.get(&value) {
                Some(&(_, place)) => arguments.get(place).copied(),
                None => Some(value),
            };
            wanted.extend(open.iter().filter_map(|it| {
                Some(Sampling {
                    image: passed(it.image)?,
                    sampler: passed(it.sampler)?,
                    ..*it
                })
            }));
        }
        Ok(())
    }

    fn trace(&mut self, function: Function, wanted: Vec<Sampling>) -> Result<(), TooManyUses> {
        let facts = self.facts;
        let defined = facts
            .module
            .function(function)
            .filter(|_| !wanted.is_empty());
        let own = defined.iter().flat_map(|it| it.parameters()).zip(0..);
        self.parameters
            .extend(own.map(|(it, place)| (it, (function, place))));
        let is_parameter = |value| {
            self.parameters
                .get(&value)
                .is_some_and(|it| it.0 == function)
        };
        for sampling in wanted {
            let images = self.sources.of(sampling.image, Half::Image, is_parameter)?;
            let samplers = self
                .sources
                .of(sampling.sampler, Half::Sampler, is_parameter)?;
            self.sources
                .charge(images.len().saturating_mul(samplers.len()))?;
            for sampler in samplers {
                let is_combined = holds_sampled_images(facts, sampler);
                for &image in images.iter().filter(|&&it| !is_combined || it == sampler) {
                    let found = Sampling {
                        image,
                        sampler,
                        ..sampling
                    };
                    if is_parameter(image) || is_parameter(sampler) {
                        self.open.entry(function).or_default().push(found);
                    } else {
                        self.resolved.push((function.id(), found));
                    }
                }
            }
        }
        Ok(())
    }
}

/// The sampler in such a variable serves no other image.
fn holds_sampled_images(facts: &Analyses, variable: Value) -> bool {
    let ty = facts.variable(variable).and_then(|it| it.data_type);
    ty.is_some_and(|ty| facts.types().under_arrays(ty).is(Class::SAMPLED_IMAGE))
}
