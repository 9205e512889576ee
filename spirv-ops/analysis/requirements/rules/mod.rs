//! The needs that take more than a row to state, one file a subject.
//!
//! Each file has a function `rule`, which is asked once for each opcode of a module, and picks the
//! rule to run on the ops with that opcode. It picks none where it can tell that nothing wanted
//! will be found, so that most ops cost the verifier nothing.

mod images;
mod narrow;
mod numbers;
mod pointers;
mod stages;
mod versions;

#[cfg(feature = "verify")]
pub(crate) use images::dynamic_indexing;
pub(super) use narrow::NarrowValues;
pub(super) use stages::memory_scope;

use super::context::{Context, Rule};
use crate::spec::Opcode;

pub(super) fn of(cx: &Context, opcode: Opcode) -> impl Iterator<Item = Rule> + use<> {
    let rules = [
        numbers::rule(cx, opcode),
        narrow::rule(cx, opcode),
        pointers::rule(cx, opcode),
        images::rule(cx, opcode),
        stages::rule(cx, opcode),
        versions::rule(opcode),
    ];
    rules.into_iter().flatten()
}
