//! The one walk over the module that runs the rules.

use super::{
    definitions::{Site, sites},
    module::{self, Flow, Layout},
    operands::{self, Use},
    prelude::*,
    rows::Row,
    rule::Check,
};
use hashbrown::HashMap;

/// Opcodes below this, which are nearly all that modules use, find their plan without hashing.
const COMMON_OPCODES: usize = 512;

pub(super) fn run(cx: &Context, wants_warnings: bool) -> Report {
    let mut report = Report::default();
    let mut plans = Plans::new(cx, wants_warnings);
    let mut layout = Layout::default();
    let mut flow = None;
    let mut faults = Vec::new();
    for (op, site) in sites(cx.module) {
        let Some(info) = op.info() else {
            layout.pass_unknown();
            continue;
        };
        cx.current.set((Some(op.handle()), site));
        let is_in_place = layout.check(op, info, &mut report);
        if op.opcode() == Opcode::Function {
            flow = Flow::check(cx, op, &mut report);
        }
        let plan = plans.of(op, info);
        if plan.check(cx, op, site, flow.as_ref(), &mut report, &mut faults)
            && is_in_place
            && let (Some(phi), Some(flow), Some(block)) = (op.cast(), &mut flow, site.block)
        {
            report.check(op, flow.check_phi(cx, phi, site, block));
        }
    }
    cx.current.set((None, Site::START));
    layout.finish(&mut report);
    module::check_whole(cx, &mut report);
    report
}

/// What is to be done for the ops of one kind, worked out when the first is met.
struct Plan {
    may_look_ahead: bool,
    row: Option<&'static Row>,
    rules: Vec<(&'static Rule, Check)>,
}

impl Plan {
    /// Whether the rules could be run. Each stage would only repeat a fault of the one before.
    #[inline]
    fn check(
        &self,
        cx: &Context,
        op: OpRef,
        site: Site,
        flow: Option<&Flow>,
        report: &mut Report,
        faults: &mut Vec<Fault>,
    ) -> bool {
        let usage = Use {
            site,
            dominators: flow.map(|flow| &flow.dominators),
            may_look_ahead: self.may_look_ahead,
            row: self.row,
        };
        let operands = match usage.check(cx, op) {
            Ok(operands) if operands.are_known => operands,
            Ok(_) => return false,
            Err(breach) => return report.check(op, Err(breach)),
        };
        if let Some(row) = self.row
            && !report.check(op, row.check(cx, op))
        {
            return false;
        }
        for &(rule, check) in &self.rules {
            if rule
                .operand_classes
                .is_none_or(|classes| classes.meets(operands.classes))
            {
                check(cx, op, faults);
                if !faults.is_empty() {
                    faults
                        .drain(..)
                        .for_each(|fault| report.add(op, fault.of(rule)));
                }
            }
        }
        true
    }
}

struct Plans {
    /// The rules that apply to this module.
    rules: Vec<(&'static Rule, Check)>,
    common: Vec<Option<Plan>>,
    /// By opcode and by key.
    others: HashMap<(Opcode, u32), Plan>,
}

impl Plans {
    fn new(cx: &Context, wants_warnings: bool) -> Self {
        let rules = Rule::all().filter(|rule| wants_warnings || !rule.is_pedantic());
        let rules = rules.filter(|rule| rule.applies(cx));
        Self {
            rules: rules.filter_map(|rule| Some((rule, rule.check?))).collect(),
            common: core::iter::repeat_with(|| None)
                .take(COMMON_OPCODES)
                .collect(),
            others: HashMap::new(),
        }
    }

    #[inline]
    fn of(&mut self, op: OpRef, info: &'static OpInfo) -> &Plan {
        let opcode = op.opcode();
        let number = usize::from(opcode.get());
        if number < COMMON_OPCODES && !opcode.is_ext_inst() {
            return self.common[number].get_or_insert_with(|| plan(&self.rules, op, info, info));
        }
        let own = op.extended_info().unwrap_or(info);
        let entry = self.others.entry((opcode, own.key()));
        entry.or_insert_with(|| plan(&self.rules, op, info, own))
    }
}

/// `own` is the extended op's row of the grammar, or else the same as `core`.
#[cold]
fn plan(rules: &[(&'static Rule, Check)], op: OpRef, core: &OpInfo, own: &OpInfo) -> Plan {
    let row = Row::of(own);
    let is_borrowed = |rule: &Rule| row.is_some_and(|row| row.borrowed.contains(&rule.id()));
    let is_for_op =
        |(rule, _): &(&Rule, _)| rule.ops.contains(op.opcode(), own) || is_borrowed(rule);
    Plan {
        may_look_ahead: operands::may_look_ahead(op, core),
        row,
        rules: rules.iter().copied().filter(is_for_op).collect(),
    }
}
