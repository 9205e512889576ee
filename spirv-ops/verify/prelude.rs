//! What a file of rules imports.

#[allow(unused_imports, reason = "each file uses its own part")]
pub(super) use {
    super::{
        category::Category,
        context::{Context, Fact},
        likeness::agree,
        outcome::{Outcome, RawFinding, ensure, finding, require},
        report::Report,
        rule::{Rule, cited_rules, rules},
        subject::{Ops, Subject, family, ops},
    },
    crate::{
        Block, Function, Id, OpRef, Type, Value,
        analysis::{
            Applied, Chain, Class, Entries, EntryPoint, Holds, IdTable, Integer, Mode, Reached, Ty,
            Variable, quote,
        },
        match_op, op,
        spec::*,
    },
    alloc::{format, string::String, vec, vec::Vec},
};
