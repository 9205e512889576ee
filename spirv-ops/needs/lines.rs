//! The source lines of needs.

use super::Need;
use crate::{
    Id, Op,
    analysis::{Analyses, Applied},
};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// A need takes the line of its op, or of the first op that uses what that declares or decorates.
pub(super) fn locate(facts: &Analyses, needs: &mut [Need]) {
    let mut by_op = HashMap::<Op, Vec<usize>>::new();
    let mut by_id = HashMap::<Id, Vec<usize>>::new();
    for (place, need) in needs.iter().enumerate() {
        let Some(op) = need.op.and_then(|op| facts.module.op(op).ok()) else {
            continue;
        };
        by_op.entry(op.handle()).or_default().push(place);
        if let Some(id) = Applied::of(op).map(|it| it.target).or(op.result()) {
            by_id.entry(id).or_default().push(place);
        }
    }
    // A line among the declarations goes on over all that follow, so it says little of them.
    let in_functions = facts
        .source_points()
        .filter(|(op, _)| op.parent_function().is_some());
    for (op, point) in in_functions {
        let mut places = by_op.get(&op.handle()).cloned().unwrap_or_default();
        op.for_each_use(|id| places.extend(by_id.get(&id).into_iter().flatten()));
        for place in places {
            if needs[place].location.is_none() {
                needs[place].location = point.location(facts);
            }
        }
    }
}
