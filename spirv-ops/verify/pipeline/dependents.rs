//! The global declarations that are made from some others.

use crate::verify::prelude::*;
use hashbrown::HashSet;

/// Some declarations, and the constants, types and variables that depend on them.
pub(super) struct Dependents(HashSet<Id>);

impl Dependents {
    pub fn new(cx: &Context, is_source: impl Fn(Id) -> bool) -> Self {
        let mut dependents = Self(HashSet::new());
        for op in cx.module.globals() {
            let is_dependent = |&id: &Id| is_source(id) || dependents.used_by(op).is_some();
            if let Some(id) = op.result().filter(is_dependent) {
                dependents.0.insert(id);
            }
        }
        dependents
    }

    /// The first of them that the op names.
    pub fn used_by(&self, op: OpRef) -> Option<Id> {
        if self.0.is_empty() {
            return None;
        }
        op.operands()
            .filter_map(|it| it.id())
            .find(|id| self.0.contains(id))
    }
}
