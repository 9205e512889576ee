//! Variables of different modules that are one thing to the pipeline, such as a built-in. Where one
//! entry point uses both, they become one.

use super::{
    super::{common, error::PassError},
    agreement::refusal,
};
use crate::{
    Error, Module, Type, Value,
    analysis::{Analyses, EntryPoint, Variable},
    spec::{BuiltIn, DecorationKind as Kind, ExecutionModel, StorageClass},
};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    vec::Vec,
};
use core::fmt;
use hashbrown::HashMap;

/// Which module each id of the result is from: for each module, the bound once it was copied.
#[derive(Default)]
pub(super) struct Origins(pub Vec<u32>);

impl Origins {
    pub fn are_several(&self) -> bool {
        self.0.len() > 1
    }

    /// Counted from 1.
    fn module_of(&self, variable: Value) -> usize {
        1 + self
            .0
            .partition_point(|&bound| bound <= variable.id().get())
    }
}

/// What a variable is to the pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    BuiltIn(StorageClass, BuiltIn),
    /// With the component and the index.
    Location(StorageClass, [u32; 3]),
    /// A set and a binding. Variables of other types may alias it.
    Binding([u32; 2], Type),
    /// A storage class of which an entry point uses one variable at most.
    Class(StorageClass),
}

impl Slot {
    fn of(facts: &Analyses, variable: &Variable) -> Option<Self> {
        let decorations = facts.decorations();
        let literal = |kind| decorations.literal(variable.result, kind);
        let has = |kind| decorations.has(variable.result, kind);
        let class = variable.storage_class;
        if has(Kind::LinkageAttributes) || has(Kind::BankNV) {
            return None;
        }
        if let Some(built_in) = built_in(facts, variable) {
            return Some(Self::BuiltIn(class, built_in));
        }
        Some(match class {
            StorageClass::Input | StorageClass::Output => {
                let [component, index] =
                    [Kind::Component, Kind::Index].map(|it| literal(it).unwrap_or(0));
                Self::Location(class, [literal(Kind::Location)?, component, index])
            }
            StorageClass::PushConstant
            | StorageClass::IncomingRayPayloadKHR
            | StorageClass::IncomingCallableDataKHR
            | StorageClass::HitAttributeKHR
            | StorageClass::ShaderRecordBufferKHR
            | StorageClass::TaskPayloadWorkgroupEXT => Self::Class(class),
            _ => {
                let place = [literal(Kind::DescriptorSet)?, literal(Kind::Binding)?];
                Self::Binding(place, variable.data_type?)
            }
        })
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(_, built_in) => write!(f, "built-in {built_in}"),
            Self::Location(class, [location, ..]) => write!(f, "{class} at location {location}"),
            Self::Binding([set, binding], _) => write!(f, "binding {binding} of set {set}"),
            Self::Class(class) => write!(f, "{class} variable"),
        }
    }
}

/// The built-in that a variable is, or the first of a block of them.
pub(super) fn built_in(facts: &Analyses, variable: &Variable) -> Option<BuiltIn> {
    let decorations = facts.decorations();
    let of_block = || {
        let block = facts.types().under_arrays(variable.data_type?).id();
        decorations.find_on_member(block, 0, Kind::BuiltIn)
    };
    decorations
        .find(variable.result, Kind::BuiltIn)
        .or_else(of_block)?
        .parameter()
}

pub(super) fn has_slot(facts: &Analyses, variable: &Variable) -> bool {
    Slot::of(facts, variable).is_some()
}

/// Each variable that goes, with an earlier one that takes its place.
#[derive(Default)]
pub(super) struct Merges(BTreeMap<Value, Value>);

impl Merges {
    /// Pairs up the variables of one entry point.
    pub fn add(
        &mut self,
        facts: &Analyses,
        origins: &Origins,
        entry: &EntryPoint,
        variables: impl Iterator<Item = Value>,
    ) -> Result<(), PassError> {
        // A kernel may have any number of each.
        if entry.model == ExecutionModel::Kernel {
            return Ok(());
        }
        let mut firsts = HashMap::new();
        for variable in variables.filter_map(|it| facts.variable(it)) {
            let Some(slot) = Slot::of(facts, &variable) else {
                continue;
            };
            let first = *firsts.entry(slot).or_insert(variable);
            let [one, other] = [first, variable].map(|it| origins.module_of(it.result));
            if one == other {
                continue;
            }
            if agree(facts, slot, &first, &variable) {
                self.unite(first.result, variable.result);
            } else if !matches!(slot, Slot::Binding(..)) {
                return Err(refusal(format!(
                    "modules {} and {} declare the {slot} differently, and entry point {:?} uses both",
                    one.min(other),
                    one.max(other),
                    entry.name
                )));
            }
        }
        Ok(())
    }

    fn survivor(&self, mut variable: Value) -> Value {
        while let Some(&earlier) = self.0.get(&variable) {
            variable = earlier;
        }
        variable
    }

    fn unite(&mut self, one: Value, other: Value) {
        let [one, other] = [one, other].map(|it| self.survivor(it));
        if one != other {
            self.0.insert(one.max(other), one.min(other));
        }
    }

    pub fn apply(self, linked: &mut Module) -> Result<(), Error> {
        for &duplicate in self.0.keys() {
            let survivor = self.survivor(duplicate);
            merge_decorations(linked, survivor, duplicate)?;
            linked.replace_uses_if(duplicate, survivor, |_| true)?;
        }
        linked.erase_all(self.0.into_keys())
    }
}

fn agree(facts: &Analyses, slot: Slot, one: &Variable, other: &Variable) -> bool {
    let form = |it: &Variable| (it.pointer_type, it.data_type, it.initializer);
    // Another interpolation would give other values.
    let demands = |it: &Variable| -> BTreeSet<_> {
        let all = facts.decorations().of(it.result);
        let demands = all.filter(|it| !common::is_hint(it.kind));
        demands.map(|it| (it.kind, it.parameters)).collect()
    };
    form(one) == form(other)
        && (!matches!(slot, Slot::Location(..)) || demands(one) == demands(other))
}

/// The survivor promises what both did, and demands what either did.
fn merge_decorations(linked: &mut Module, survivor: Value, duplicate: Value) -> Result<(), Error> {
    let lacks = |id, kind| linked.decoration(id, kind).is_none();
    let broken = linked.decorations(survivor).map(|it| it.kind());
    let broken: Vec<_> = broken
        .filter(|&it| common::is_hint(it) && lacks(duplicate, it))
        .collect();
    let added = linked.decorations(duplicate);
    let added: Vec<_> = added
        .filter(|it| !common::is_hint(it.kind()) && lacks(survivor, it.kind()))
        .collect();
    for kind in broken {
        linked.remove_decoration(survivor, kind);
    }
    added
        .into_iter()
        .try_for_each(|it| linked.decorate(survivor, it))
}
