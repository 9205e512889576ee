//! The one walk over the module that runs the rules.

use super::{
    definitions::{Site, sites},
    module::{self, Flow, Layout},
    operands::{Operands, Use},
    prelude::*,
    rows::SPEC_OPERATIONS,
    selection::{Selection, Selector},
};

pub(super) fn run(cx: &Context, wants_warnings: bool) -> Report {
    let mut driver = Driver {
        cx,
        selector: Selector::new(cx, wants_warnings),
        flow: None,
        report: Report::default(),
    };
    let mut layout = Layout::default();
    for (op, site) in sites(cx.module) {
        let Some(info) = op.info() else {
            layout.pass_unknown();
            continue;
        };
        cx.current.set((Some(op.handle()), site));
        let is_in_place = layout.check(op, info, &mut driver.report);
        driver.check(op, info, site, is_in_place);
        if driver.report.is_full() {
            return driver.report;
        }
    }
    let mut report = driver.report;
    cx.current.set((None, Site::START));
    layout.finish(&mut report);
    module::check_whole(cx, &mut report);
    report
}

struct Driver<'c, 'm> {
    cx: &'c Context<'m>,
    selector: Selector,
    /// Of the function being checked.
    flow: Option<Flow>,
    report: Report,
}

impl Driver<'_, '_> {
    /// Checks the ids, then the row, then the rules. Each stage would only repeat a finding of the
    /// one before, and so runs only if that passed.
    #[inline]
    fn check(&mut self, op: OpRef, info: &'static OpInfo, site: Site, is_in_place: bool) {
        let cx = self.cx;
        if op.opcode() == Opcode::Function {
            self.flow = Flow::check(cx, op, &mut self.report);
        }
        let selection = self.selector.of(op, info);
        let usage = Use {
            site,
            dominators: self.flow.as_ref().map(|flow| &flow.dominators),
            may_look_ahead: selection.may_look_ahead,
            row: selection.row,
        };
        let operands = match usage.check(cx, op) {
            Ok(operands) => operands,
            Err(finding) => return self.report.add(op, finding),
        };
        if let Some(phi) = op.cast().filter(|_| is_in_place)
            && let (Some(flow), Some(block)) = (&mut self.flow, site.block)
        {
            self.report.check(op, flow.check_phi(cx, phi, site, block));
        }
        if !operands.are_known {
            return;
        }
        apply(cx, selection, op, operands, &mut self.report);
        if let Some(constant) = op.cast() {
            self.check_nested(constant, operands);
        }
    }

    /// The op inside an `OpSpecConstantOp` follows the rules of that op.
    fn check_nested(&mut self, constant: op::SpecConstantOp, operands: Operands) {
        let opcode = constant.operation();
        let (Some(info), &[_, ty, result, _, ref rest @ ..]) = (opcode.info(), constant.words())
        else {
            return;
        };
        if SPEC_OPERATIONS.contains(&opcode) {
            let words = [&[opcode.get().into(), ty, result], rest].concat();
            let nested = constant.with_words(&words);
            apply(
                self.cx,
                self.selector.of(nested, info),
                nested,
                operands,
                &mut self.report,
            );
        }
    }
}

#[inline]
fn apply(cx: &Context, selection: &Selection, op: OpRef, operands: Operands, report: &mut Report) {
    if selection
        .row
        .is_some_and(|row| !report.check(op, row.check(cx, op)))
    {
        return;
    }
    let mut findings = Vec::new();
    for step in &selection.steps {
        if step
            .operand_classes
            .is_some_and(|classes| !classes.intersects(operands.classes))
        {
            continue;
        }
        match step.borrowed_from {
            None => (step.check)(cx, op, &mut findings),
            Some(lender) => (step.check)(cx, op.with_words(&as_op(op, lender)), &mut findings),
        }
        if !findings.is_empty() {
            findings
                .drain(..)
                .for_each(|finding| report.add(op, finding.of(step.rule)));
        }
    }
}

/// The words of an op under another opcode.
#[cold]
fn as_op(op: OpRef, opcode: Opcode) -> Vec<u32> {
    let operands = op.words().iter().copied().skip(1);
    core::iter::once(opcode.get().into())
        .chain(operands)
        .collect()
}
