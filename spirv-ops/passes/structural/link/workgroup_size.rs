//! A `WorkgroupSize` constant overrides the size of every entry point, also those of other modules.
//! So these must have the same size already, under every specialization.

use super::{super::error::PassError, agreement::refusal};
use crate::{
    Function, Id, Module, Value,
    analysis::{Analyses, Integer, Mode},
    match_op, op,
    spec::{BuiltIn, DecorationKind, ExecutionMode, ExecutionModeKind, Trait},
};
use alloc::{
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};
use hashbrown::{HashMap, HashSet};

/// The size in one dimension, in a form that compares between modules.
#[derive(PartialEq)]
struct Extent {
    shown: String,
    /// How it follows from specialization constants, if it does.
    expression: Vec<u32>,
}

impl Extent {
    fn fixed(number: u128) -> Self {
        Self {
            shown: number.to_string(),
            expression: Vec::new(),
        }
    }

    fn of(facts: &Analyses, value: Value) -> Self {
        if let Some(number) = Integer::of(facts.module, value).and_then(Integer::unsigned) {
            return Self::fixed(number);
        }
        let spec_id = facts.decorations().literal(value, DecorationKind::SpecId);
        let default = Integer::or_default(facts.module, value).and_then(Integer::unsigned::<u128>);
        Self {
            shown: match spec_id.zip(default) {
                Some((spec_id, default)) => format!("{default} or spec id {spec_id}"),
                None => "computed".into(),
            },
            expression: expression(facts, value.id()),
        }
    }
}

/// The ops that a constant is made of and their spec ids, with ids numbered as they are met.
fn expression(facts: &Analyses, constant: Id) -> Vec<u32> {
    let mut words = Vec::new();
    let mut met = vec![constant];
    let mut numbers = HashMap::new();
    let mut done = 0;
    while let Some(&id) = met.get(done) {
        done += 1;
        let Some(op) = facts.def(id) else { continue };
        let mut number = |id| {
            *numbers.entry(id).or_insert_with(|| {
                met.push(id);
                met.len() as u32
            })
        };
        let spec_id = facts.decorations().literal(id, DecorationKind::SpecId);
        words.extend([
            op.words()[0],
            spec_id.is_some().into(),
            spec_id.unwrap_or(0),
        ]);
        words.extend(op.result_type().map(|ty| number(ty.id())));
        for operand in op.operands() {
            match operand.id() {
                Some(id) => words.push(number(id)),
                None => words.extend(operand.words()),
            }
        }
    }
    words
}

pub(super) fn check(modules: &[&Module]) -> Result<(), PassError> {
    if modules.len() == 1 {
        return Ok(());
    }
    let all: Vec<Analyses> = modules.iter().map(|it| Analyses::new(it)).collect();
    let mut numbered = (1..).zip(&all);
    let Some((owner, size)) = numbered.find_map(|(number, it)| Some((number, overriding(it)?)))
    else {
        return Ok(());
    };
    for (number, facts) in (1..).zip(&all) {
        if let Some(other) = other_size(facts, &size) {
            let [size, other] = [size, other].map(|it| {
                it.into_iter()
                    .map(|it| it.shown)
                    .collect::<Vec<_>>()
                    .join(", ")
            });
            return Err(refusal(format!(
                "the WorkgroupSize constant of module {owner}, [{size}], would override the size \
                 [{other}] of module {number}"
            )));
        }
    }
    Ok(())
}

/// The size that the module's `WorkgroupSize` constant gives.
fn overriding(facts: &Analyses) -> Option<Vec<Extent>> {
    let is_size = |&id: &Id| {
        let built_in = facts.decorations().find(id, DecorationKind::BuiltIn);
        built_in.and_then(|it| it.parameter()) == Some(BuiltIn::WorkgroupSize)
    };
    let constants = facts.module.globals().filter(|op| op.is(Trait::Constant));
    let constant = constants
        .filter_map(|op| op.result())
        .filter(is_size)
        .last()?;
    let op = facts.def(constant)?;
    let parts: Vec<Value> = match_op!(op {
        it: op::ConstantComposite => it.constituents().collect(),
        it: op::SpecConstantComposite => it.constituents().collect(),
        _ => vec![facts.module.value(constant)?],
    });
    Some(parts.into_iter().map(|it| Extent::of(facts, it)).collect())
}

/// A size of the module's that is not this one.
fn other_size(facts: &Analyses, size: &[Extent]) -> Option<Vec<Extent>> {
    if let Some(own) = overriding(facts) {
        return Some(own).filter(|own| own != size);
    }
    let entries = facts.entry_points().all().iter();
    let mut seen = HashSet::new();
    entries
        .filter(|entry| entry.has_workgroups())
        .map(|entry| size_mode(facts, entry.function))
        .filter(|mode| seen.insert(mode.map(|mode| &mode.op.words()[2..])))
        .map(|mode| mode.map_or_else(Vec::new, |mode| declared(facts, &mode.value)))
        .find(|own| own != size)
}

fn size_mode<'a, 'm>(facts: &'a Analyses<'m>, function: Function) -> Option<&'a Mode<'m>> {
    let mode = |kind| facts.entry_points().mode(function, kind);
    mode(ExecutionModeKind::LocalSize).or(mode(ExecutionModeKind::LocalSizeId))
}

fn declared(facts: &Analyses, mode: &ExecutionMode) -> Vec<Extent> {
    let numbers = mode
        .local_size()
        .into_iter()
        .flat_map(|(x, y, z)| [x, y, z]);
    let ids = mode
        .local_size_id()
        .into_iter()
        .flat_map(|(x, y, z)| [x, y, z]);
    let numbers = numbers.map(|it| Extent::fixed(it.into()));
    numbers.chain(ids.map(|it| Extent::of(facts, it))).collect()
}
