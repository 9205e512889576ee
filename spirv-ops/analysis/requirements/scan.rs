//! The one pass over a module that finds its needs.

use super::{
    Demand, Need, Vce,
    facts::{Facts, HALF, INT8, INT16},
    rules::{self, RULES, Rules},
    vce::{Declared, declarations},
};
use crate::{
    Module, OpRef,
    spec::{
        Capability, EnumKind, KindId, MemoryModel, OpInfo, Opcode, OperandKind, Role, Trait, kind,
        walk::Context,
    },
};
use alloc::{vec, vec::Vec};
use hashbrown::HashSet;

/// Every need, and whether the module holds anything unknown.
pub(super) fn all(module: &Module) -> (Vec<Need<'_>>, bool) {
    let scan = Scan::run(module, None);
    (scan.needs, scan.has_unknowns)
}

/// The enforced needs that the module's own triple does not meet.
pub(crate) fn unmet<'m>(module: &'m Module, declared: &Vce) -> Vec<Need<'m>> {
    let own = declarations(module).filter_map(|(op, declared)| match declared {
        Declared::Capability(capability) => Need::of_capability(op, capability),
        Declared::Extension(name) => Need::of_extension(op, &name),
    });
    own.filter(|need| !need.is_met_by(declared))
        .chain(Scan::run(module, Some(declared)).needs)
        .collect()
}

/// What is left to do for the ops of one opcode.
#[derive(Clone, Copy)]
struct Work<'m> {
    has_rules: bool,
    /// Whether an operand can have needs.
    has_operands: bool,
    /// The words after the leading ids of the last such op that they settled; they cannot add a need again.
    settled_rest: &'m [u32],
}

struct Scan<'m, 'v> {
    facts: Facts<'m>,
    /// If given, only enforced needs that it does not meet are wanted.
    declared: Option<&'v Vce>,
    needs: Vec<Need<'m>>,
    seen: HashSet<(Demand, &'static [&'static str])>,
    /// The enumerants and the extended ops that were looked at, and that have no rules.
    settled: HashSet<(u16, u32)>,
    /// For each rule, whether it can still give a wanted need.
    is_open: Vec<bool>,
    /// The narrow types that nothing has computed with yet.
    narrow: u8,
    has_unknowns: bool,
}

const NARROW: [(u8, &str, &[Capability]); 3] = [
    (INT8, "computing with 8-bit integers", &[Capability::Int8]),
    (
        INT16,
        "computing with 16-bit integers",
        &[Capability::Int16],
    ),
    (HALF, "computing with 16-bit floats", &[Capability::Float16]),
];

impl<'m, 'v> Scan<'m, 'v> {
    fn run(module: &'m Module, declared: Option<&'v Vce>) -> Self {
        let facts = Facts::new(module);
        let is_met = |any| declared.is_some_and(|vce| Demand::Capability(any).is_met_by(vce));
        let is_open = RULES
            .iter()
            .map(|rule| declared.is_none() || rule.is_enforced && !is_met(rule.capabilities));
        let narrow = NARROW
            .iter()
            .filter(|(_, _, any)| !is_met(any))
            .fold(0, |all, (bit, ..)| all | bit);
        let mut scan = Self {
            narrow: narrow & facts.held,
            facts,
            declared,
            needs: Vec::new(),
            seen: HashSet::new(),
            settled: HashSet::new(),
            is_open: is_open.collect(),
            has_unknowns: module.may_be_opaque(),
        };
        let held = if scan.narrow == 0 {
            Vec::new()
        } else {
            scan.held_by_id(module)
        };
        let mut work: Vec<Option<Work>> = vec![
            None;
            OpInfo::core()
                .last()
                .map_or(0, |op| usize::from(op.opcode) + 1)
        ];
        for op in module.ops() {
            let Some(info) = op.info() else { continue };
            let work =
                work[usize::from(info.opcode)].get_or_insert_with(|| scan.first_sight(op, info));
            if work.has_rules {
                work.has_rules = scan.apply(op, rules::of_op(info.key()));
            }
            if work.has_operands {
                scan.operands(op, &mut work.settled_rest);
            }
            // Most ops have no word that could even be read as a narrow type or value, and need no walk.
            let is_narrow = |&word: &u32| {
                held.get(word as usize)
                    .is_some_and(|held| held & scan.narrow != 0)
            };
            if scan.narrow != 0 && op.words()[1..].iter().any(is_narrow) {
                scan.narrow_values(op, info);
            }
        }
        scan
    }

    /// The narrow numbers that each type, and each value's type, holds.
    fn held_by_id(&self, module: &Module) -> Vec<u8> {
        let mut held = vec![0; module.id_capacity()];
        for op in module.ops() {
            // The word after the first is the type itself, or the result type.
            if let Some(id) = op.result() {
                held[id.0 as usize] = self.facts.holds(op.words()[1]);
            }
        }
        held
    }

    fn first_sight(&mut self, op: OpRef<'m>, info: &'static OpInfo) -> Work<'m> {
        self.grammar_of_op(op, info, true);
        let has_operands = info.operands.iter().any(|operand| match operand.kind {
            OperandKind::Id(role) => matches!(role, Role::Scope | Role::Semantics),
            OperandKind::Enum(_) | OperandKind::ExtInstruction | OperandKind::SpecOpcode => true,
            _ => false,
        });
        Work {
            has_rules: true,
            has_operands,
            settled_rest: &[],
        }
    }

    fn grammar_of_op(&mut self, op: OpRef<'m>, info: &'static OpInfo, is_enforced: bool) {
        let (needs, subject) = (info.needs, ("", info.name));
        if rules::of_op(info.key()).keeps_grammar {
            self.add_capabilities(op, subject, needs.capabilities, &[], is_enforced);
        }
        // An op that came with its capability comes wherever that does.
        let first = needs
            .capabilities
            .first()
            .and_then(|capability| capability.info());
        if !needs.extensions.is_empty()
            || first.is_none_or(|first| first.needs.version != needs.version)
        {
            let is_enforced = is_enforced && first.is_none() && info.set == 0;
            self.add(
                op,
                subject,
                Demand::since(needs.version, needs.extensions),
                &[],
                is_enforced,
            );
        }
        self.add(
            op,
            subject,
            needs.last_version.map(Demand::Until),
            &[],
            is_enforced,
        );
    }

    fn operands(&mut self, op: OpRef<'m>, settled_rest: &mut &'m [u32]) {
        let mut slots = op.slots();
        slots.leading_ids(|_, _| ());
        let (rest, mut is_open) = (slots.rest(), false);
        if rest.iter().eq(*settled_rest) {
            return;
        }
        while let Some(slot) = slots.next() {
            let word = op.words()[slot.at];
            match slot.kind {
                OperandKind::Enum(kind) if kind.0 != kind::Capability::INDEX => {
                    is_open |= self.enumerants(op, kind, word, false);
                }
                OperandKind::Id(role @ (Role::Scope | Role::Semantics)) => {
                    let kind = if role == Role::Scope {
                        kind::Scope::INDEX
                    } else {
                        kind::MemorySemantics::INDEX
                    };
                    self.facts.is_memory_scope =
                        slot.index.is_none() || slot.name.starts_with("memory");
                    if let Some(value) = self.facts.constant(word) {
                        is_open |= self.enumerants(op, KindId(kind), value, true);
                    }
                }
                OperandKind::ExtInstruction | OperandKind::SpecOpcode => {
                    is_open = true;
                    if let Some(info) = slots
                        .nested
                        .filter(|info| self.settled.insert((u16::MAX, info.key())))
                    {
                        self.grammar_of_op(op, info, slot.kind == OperandKind::ExtInstruction);
                    }
                    if let Some(info) = slots.nested.filter(|info| info.set != 0) {
                        self.apply(op, rules::of_op(info.key()));
                    }
                }
                _ => {}
            }
        }
        // What a non-semantic op is called does not matter.
        self.has_unknowns |=
            slots.problem.is_some() && !op.import().is_some_and(|import| import.non_semantic);
        if !is_open {
            *settled_rest = rest;
        }
    }

    /// Of a value given as a constant only the capability counts: the grammar omits the extensions of those.
    /// Says whether any of its rules is still open.
    fn enumerants(&mut self, op: OpRef<'m>, id: KindId, value: u32, is_constant: bool) -> bool {
        let (kind, mut is_any_open) = (id.info(), false);
        for part in kind.parts(value) {
            let rules = rules::of_enumerant(id.0, part);
            is_any_open |= self.apply(op, rules);
            let Some(info) = kind.enumerant(part) else {
                continue;
            };
            let (needs, subject) = (info.needs, (kind.name, info.name));
            let since = Demand::since(needs.version, needs.extensions).filter(|_| !is_constant);
            let is_free =
                needs.capabilities.is_empty() && since.is_none() && needs.last_version.is_none();
            if is_free || !self.settled.insert((id.0, part)) {
                continue;
            }
            if rules.keeps_grammar {
                self.add_capabilities(op, subject, needs.capabilities, &[], true);
            }
            self.add(op, subject, since, &[], true);
            self.add(
                op,
                subject,
                needs.last_version.map(Demand::Until),
                &[],
                true,
            );
        }
        is_any_open
    }

    /// Whether any of the rules is still open.
    #[inline]
    fn apply(&mut self, op: OpRef<'m>, rules: Rules) -> bool {
        let mut is_any_open = false;
        for place in rules.places.iter().map(|&place| usize::from(place)) {
            let rule = &RULES[place];
            if self.is_open[place] && rule.tests.iter().all(|test| self.facts.passes(op, test)) {
                self.is_open[place] = false;
                let (subject, waivers) = (("", rule.subject), rule.waivers);
                self.add_capabilities(op, subject, rule.capabilities, waivers, rule.is_enforced);
                self.add(
                    op,
                    subject,
                    Demand::since(rule.version, rule.extensions),
                    waivers,
                    rule.is_enforced,
                );
                self.add(
                    op,
                    subject,
                    rule.last_version.map(Demand::Until),
                    waivers,
                    rule.is_enforced,
                );
            }
            is_any_open |= self.is_open[place];
        }
        is_any_open
    }

    /// A shader that only moves and converts 8- and 16-bit numbers needs no more than their storage capabilities.
    fn narrow_values(&mut self, op: OpRef<'m>, info: &'static OpInfo) {
        let module = op.module();
        let is_kernel = self
            .facts
            .memory_model
            .is_some_and(|[_, model]| model == MemoryModel::OpenCL.get());
        if info.is(Trait::Type) || op.import().is_some_and(|import| import.is_advisory()) {
            return;
        }
        let is_move = !is_kernel && rules::STORAGE_ONLY.contains(&info.opcode);
        let computed = |ty: u32| {
            let is_aggregate = || {
                module
                    .def(ty)
                    .is_some_and(|it| matches!(it.opcode(), Opcode::TypeStruct | Opcode::TypeArray))
            };
            Some(self.facts.holds(ty))
                .filter(|&holds| holds != 0 && (!is_move || is_aggregate()))
                .unwrap_or(0)
        };
        let (made, mut used) = (op.result_type().map_or(0, |ty| computed(ty.0)), 0);
        op.for_each_id(|at, role| {
            if role == Role::Value {
                used |= module.type_id_of(op.words()[at]).map_or(0, computed);
            }
        });
        for (bit, subject, any) in NARROW {
            let is_enforced = !is_kernel && (used & bit != 0 || info.is(Trait::Constant));
            if (made | used) & self.narrow & bit != 0 && (is_enforced || self.declared.is_none()) {
                self.narrow &= !bit;
                self.add_capabilities(op, ("", subject), any, &[], is_enforced);
            }
        }
    }

    fn add_capabilities(
        &mut self,
        op: OpRef<'m>,
        subject: (&'static str, &'static str),
        any: &'static [Capability],
        waivers: &'static [&'static str],
        is_enforced: bool,
    ) {
        self.add(
            op,
            subject,
            (!any.is_empty()).then_some(Demand::Capability(any)),
            waivers,
            is_enforced,
        );
    }

    fn add(
        &mut self,
        op: OpRef<'m>,
        subject: (&'static str, &'static str),
        demand: Option<Demand>,
        waivers: &'static [&'static str],
        is_enforced: bool,
    ) {
        let Some(demand) = demand else { return };
        let need = Need {
            op,
            subject,
            demand,
            waivers,
        };
        if self
            .declared
            .is_none_or(|vce| is_enforced && !need.is_met_by(vce))
            && self.seen.insert((demand, waivers))
        {
            self.needs.push(need);
        }
    }
}
