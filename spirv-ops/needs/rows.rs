//! The needs that the rows of `grammar/ops/vulkan/` give to ops and enumerants.

#![allow(
    unused_imports,
    reason = "what the generated rows name depends on the definitions"
)]

use super::{
    Demand, Enable, Feature,
    finder::{Finder, Rule},
};
use crate::{
    Function, OpRef, Value,
    analysis::{
        EntryPoint, Evaluated, Holds, Mode,
        requirements::{Asked, Facts, is},
    },
    op,
    reflect::Stages,
    spec::{
        Capability, DecorationKind, Enum, ExecutionModel, ImageOperandsBits, Opcode, OperandKind,
        kind,
    },
};
use alloc::vec::Vec;
use core::fmt::Display;
use hashbrown::{HashMap, HashSet};

include!(concat!(env!("OUT_DIR"), "/device.rs"));

/// An offset has no more parts than this, at either level.
const MAX_PARTS: usize = 4;

struct Row {
    rule: Rule,
    /// Its `when` and `unless`, if it has any.
    condition: Option<fn(Asked) -> bool>,
    /// If there are any, it holds only in these.
    stages: &'static [ExecutionModel],
    except_stages: &'static [ExecutionModel],
    ask: Ask,
}

impl Row {
    const PLAIN: Self = Self {
        rule: Rule::new("", "", &[]),
        condition: None,
        stages: &[],
        except_stages: &[],
        ask: Ask::Alternatives,
    };

    fn holds_in(&self, stage: ExecutionModel) -> bool {
        (self.stages.is_empty() || self.stages.contains(&stage))
            && !self.except_stages.contains(&stage)
    }
}

enum Ask {
    /// Those of its rule.
    Alternatives,
    /// This property has the bit of each stage that runs the op.
    Stage(&'static str),
    /// This limit bounds the operand at this word, or this parameter of the enumerant.
    Limit(&'static str, Bound, usize),
}

#[derive(Clone, Copy)]
enum Bound {
    AtLeast,
    Above,
    AtMost,
}

impl Bound {
    /// None if every device allows the number.
    fn demand(self, number: i64) -> Option<Demand> {
        match self {
            Self::AtLeast => (number > 0).then_some(Demand::AtLeast(number)),
            Self::Above => Some(Demand::AtLeast(number + 1)),
            Self::AtMost => (number < 0).then_some(Demand::AtMost(number)),
        }
    }
}

/// An op, or an enumerant in it.
struct Site<'a, 'm> {
    asked: Asked<'a, 'm>,
    stages: &'a [ExecutionModel],
    name: &'a dyn Display,
    /// Those of the enumerant.
    parameters: Option<&'m [u32]>,
}

impl<'m> Finder<'_, 'm> {
    pub(super) fn add_ops(&mut self) {
        let facts = Facts::new(self.facts);
        let entries = &self.reflection.entry_points;
        let mut chosen = HashMap::<ExecutionModel, HashSet<Function>>::new();
        for entry in entries.iter().filter(|it| !it.stage.is_empty()) {
            chosen
                .entry(entry.model)
                .or_default()
                .insert(entry.function);
        }
        let mut models: Vec<_> = chosen.keys().copied().collect();
        models.sort_unstable();
        let models_where = |test: &dyn Fn(ExecutionModel) -> bool| -> Vec<_> {
            models.iter().copied().filter(|&it| test(it)).collect()
        };
        for op in self.facts.module.globals() {
            let own = match (EntryPoint::of(op), Mode::of(op)) {
                (Some(entry), _) => {
                    models_where(&|it| it == entry.model && chosen[&it].contains(&entry.function))
                }
                (_, Some(mode)) => models_where(&|it| chosen[&it].contains(&mode.function)),
                _ => {
                    self.add_op(&facts, op, &models);
                    continue;
                }
            };
            if !own.is_empty() {
                self.add_op(&facts, op, &own);
            }
        }
        let calls = self.facts.calls();
        let reach = |(&model, roots): (_, &HashSet<_>)| {
            (model, calls.reach(roots.iter().map(|&it| (it, ()))))
        };
        let reaches: HashMap<ExecutionModel, _> = chosen.iter().map(reach).collect();
        let is_whole = entries.len() == self.facts.entry_points().all().len();
        for function in self.facts.module.functions() {
            let stages = models_where(&|it| reaches[&it].root(function.id()).is_some());
            if is_whole || !stages.is_empty() {
                function
                    .ops()
                    .for_each(|op| self.add_op(&facts, op, &stages));
            }
        }
    }

    fn add_op<'a>(&mut self, facts: &'a Facts<'a, 'm>, op: OpRef<'m>, stages: &[ExecutionModel]) {
        if op.is_opaque() {
            return;
        }
        self.add_numbers(op);
        let asked = Asked {
            facts,
            op,
            is_memory_scope: false,
        };
        let site = Site {
            asked,
            stages,
            name: &op.info().map_or("", |it| it.name()),
            parameters: None,
        };
        rows_of_op(op.opcode())
            .iter()
            .for_each(|row| self.add_row(row, &site));
        for slot in op.slots() {
            let OperandKind::Enum(kind) = slot.kind else {
                continue;
            };
            let words = &op.words()[slot.at..];
            for (value, parameters) in kind.info().split(words[0], &words[1..]) {
                for row in rows_of_enumerant(kind.0, value) {
                    let name = kind.info().enumerant(value).map_or("", |it| it.name());
                    let site = Site {
                        name: &[kind.info().name(), name].join(" "),
                        parameters: Some(parameters),
                        ..site
                    };
                    self.add_row(row, &site);
                }
            }
        }
    }

    fn add_row(&mut self, row: &Row, site: &Site) {
        let Rule {
            subject,
            vuid,
            any_of,
        } = row.rule;
        let stages = site.stages.iter().copied().filter(|&it| row.holds_in(it));
        let is_for_all = row.stages.is_empty() && row.except_stages.is_empty();
        if !is_for_all && stages.clone().next().is_none()
            || row.condition.is_some_and(|holds| !holds(site.asked))
        {
            return;
        }
        let subject = if subject.is_empty() {
            site.name
        } else {
            &subject
        };
        let op = site.asked.op;
        match row.ask {
            Ask::Alternatives => self.add(any_of, subject, vuid, Some(op)),
            Ask::Stage(property) => {
                for bit in stages.filter_map(|it| Stages::of(it).bit_name()) {
                    self.add(
                        &[Enable::Property(property, Demand::Has(bit))],
                        subject,
                        vuid,
                        Some(op),
                    );
                }
            }
            Ask::Limit(limit, bound, place) => {
                let numbers = match site.parameters {
                    Some(words) => Vec::from_iter(words.get(place).map(|&it| i64::from(it))),
                    None => self.constants_at(op, place),
                };
                for demand in numbers.into_iter().filter_map(|it| bound.demand(it)) {
                    self.add(&[Enable::Property(limit, demand)], subject, vuid, Some(op));
                }
            }
        }
    }

    /// The integers in an operand that is a constant, or in the offsets among image operands.
    fn constants_at(&self, op: OpRef, place: usize) -> Vec<i64> {
        use ImageOperandsBits as Bit;
        let offsets = Bit::Offset | Bit::Offsets | Bit::ConstOffset | Bit::ConstOffsets;
        let words = op.words().get(place..).unwrap_or_default();
        let ids = match op
            .slots()
            .find(|slot| slot.at == place)
            .map(|slot| slot.kind)
        {
            Some(OperandKind::Enum(kind)) => {
                let parts = kind.info().split(words[0], &words[1..]);
                let parts = parts.filter(|&(bit, _)| offsets.contains(Bit::new(bit)));
                parts.flat_map(|(_, ids)| ids).collect()
            }
            _ => Vec::from_iter(words.first()),
        };
        let values = ids
            .into_iter()
            .filter_map(|&id| self.constants.get(Value(id)).ok());
        let scalars = values.flat_map(with_parts).flat_map(with_parts);
        // An offset is signed, whatever its type says.
        let signed = scalars.filter_map(|it| Some(it.scalar()?.to_int::<i64>()? as i32));
        signed.map(i64::from).collect()
    }
}

fn with_parts(value: Evaluated<'_>) -> impl Iterator<Item = Evaluated<'_>> {
    value.parts().take(MAX_PARTS).chain([value])
}
