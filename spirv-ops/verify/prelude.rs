//! What a file of rules imports.

#[allow(unused_imports, reason = "each file uses its own part")]
pub(super) use {
    super::{
        category::Category,
        context::{Context, Fact},
        fault::{Fault, Verdict, ensure, fault},
        likeness::agree,
        report::{Breach, Judgement, Report, require},
        rule::{Rule, cited_rules, rules},
        stages::Reached,
        subject::{Ops, Subject, family, ops},
    },
    crate::{
        Block, Function, Id, OpRef, Type, Value,
        analysis::{
            Applied, Class, EntryPoint, Holds, IdTable, Mode, Ty, Variable, constants::Integer,
            quote,
        },
        match_op, op,
        spec::*,
    },
    alloc::{format, string::String, vec, vec::Vec},
};
