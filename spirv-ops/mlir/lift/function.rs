//! Writing the heads of functions and graphs.

use alloc::vec::Vec;
use core::mem;

use super::blocks::Blocks;
use super::body::Writer;
use super::control::Flow;
use super::layout::{Layout, RegionIndex};
use super::survey::{Line, Survey, is_plain};
use crate::mlir::fault::Result;
use crate::mlir::interned::{Attr, Type};
use crate::mlir::op::Op;
use crate::mlir::print::Statement;
use crate::spec::Opcode;
use crate::{Id, OpRef, op};

impl<'s> Writer<'s, '_> {
    pub(super) fn function(&mut self, head: op::Function<'s>, line: Line) -> Result<()> {
        let blocks = Blocks::new(self.lifter.survey, *head, line)?;
        let mut op = self.function_op(head, line, &blocks.parameters)?;
        if blocks.extents.len() == 0 {
            return self.write(&op.into());
        }
        let unit = self.lifter.interner.attr(Attr::Unit);
        self.constructs_constants = !self.constructible.is_empty()
            && !blocks.constructs_aggregate
            && blocks.uses_any(|id| self.constructible.contains(&id));
        if self.constructs_constants {
            op.annotate("fold_constants", unit);
        }
        let mut flow = Flow::new(self, &blocks)?;
        let arguments = mem::take(&mut flow.arguments);
        let writer = flow.writer();
        if writer.locals.layout.has_unreachable {
            op.annotate("keep_unreachable", unit);
        }
        let opened = writer.open(Statement {
            arguments,
            ..op.into()
        })?;
        for id in blocks.parameters.iter().filter_map(OpRef::result) {
            writer.annotate(id, false)?;
        }
        let unused = mem::take(&mut writer.lifter.inline.unused_operations);
        writer.house(unused)?;
        flow.write()?;
        self.close(&opened)
    }

    fn function_op(
        &mut self,
        head: op::Function<'s>,
        line: Line,
        parameters: &[OpRef],
    ) -> Result<Op<'static>> {
        let lifter = &mut self.lifter;
        let mut op = lifter.symbol_op("func", *head, line);
        let ty = lifter.ty(head.function_type())?;
        if !matches!(lifter.interner[ty], Type::Function(..)) {
            return Err(lifter.fault("a function whose type is not a plain function type"));
        }
        op.set("function_type", lifter.interner.attr(Attr::Type(ty)));
        let control = lifter.enumerant("FunctionControl", head.function_control().get());
        op.set("function_control", control);
        lifter.decorate(&mut op, head.result().into(), None)?;
        let ids = || parameters.iter().filter_map(OpRef::result);
        if ids().any(|id| lifter.survey.is_decorated(id)) {
            let dicts = ids()
                .map(|id| lifter.parameter_decorations(id))
                .collect::<Result<_>>()?;
            op.set("arg_attrs", lifter.interner.array(dicts));
        }
        Ok(op)
    }

    pub(super) fn graph(&mut self, head: op::GraphARM<'s>, mut line: Line) -> Result<()> {
        let survey = self.lifter.survey;
        let (op, inputs, outputs) = self.graph_op(head, line)?;
        let mut code = Vec::new();
        for op in survey.module.ops_from(head.index()).skip(1) {
            if !line.follow(op) && !is_plain(op) {
                code.push((op, line));
            }
            if op.opcode() == Opcode::GraphEndARM {
                break;
            }
        }
        // MLIR has arguments and one terminator if inputs and outputs come whole and in order.
        let first = code
            .get(..inputs)
            .filter(|run| in_order(survey, run, Opcode::GraphInputARM));
        let fetches: Vec<_> = first
            .unwrap_or_default()
            .iter()
            .map(|&(op, _)| op)
            .collect();
        let mut code = &code[fetches.len()..];
        let last = code
            .len()
            .checked_sub(outputs + 1)
            .map(|first| &code[first..code.len() - 1]);
        let results = last.filter(|run| in_order(survey, run, Opcode::GraphSetOutputARM));
        code = &code[..code.len() - results.map_or(0, |run| run.len() + 1)];

        self.locals.start(Layout::flat(1));
        self.constructs_constants = false;
        let arguments = self.declare_arguments(&fetches)?;
        code.iter()
            .try_for_each(|&(op, _)| self.declare(op, RegionIndex::ROOT))?;
        let opened = self.open(Statement {
            arguments,
            ..op.into()
        })?;
        for id in fetches.iter().filter_map(OpRef::result) {
            self.annotate(id, false)?;
        }
        let unused = mem::take(&mut self.lifter.inline.unused_graph_constants);
        self.house(unused)?;
        code.iter()
            .try_for_each(|&(op, line)| self.instruction(op, line))?;
        if let Some(results) = results {
            let outputs = results
                .iter()
                .filter_map(|(op, _)| op.cast::<op::GraphSetOutputARM>());
            let operands = outputs
                .map(|it| self.value(it.value().into()))
                .collect::<Result<_>>()?;
            self.write(&Statement::using("ARM.GraphOutputs", operands))?;
        }
        self.close(&opened)
    }

    /// With the numbers of its inputs and outputs.
    fn graph_op(
        &mut self,
        head: op::GraphARM<'s>,
        line: Line,
    ) -> Result<(Op<'static>, usize, usize)> {
        let lifter = &mut self.lifter;
        let ty = lifter
            .definition(head.result_type())?
            .cast::<op::TypeGraphARM>();
        let Some(ty) = ty.filter(|it| it.num_inputs() as usize <= it.in_out_types().count()) else {
            return Err(lifter.fault("a graph whose type is not a graph type"));
        };
        let mut inputs = lifter.all_types(ty.in_out_types())?;
        let outputs = inputs.split_off(ty.num_inputs() as usize);
        let counts = (inputs.len(), outputs.len());
        let id: Id = head.result().into();
        let mut op = lifter.symbol_op("ARM.Graph", *head, line);
        let interner = &mut lifter.interner;
        let signature = interner.ty(Type::Function(inputs, outputs));
        op.set("function_type", interner.attr(Attr::Type(signature)));
        let bool = interner.ty(Type::Bool);
        let is_entry = lifter.survey.graph_entries.contains(&id);
        let is_entry = interner.attr(Attr::Scalar(is_entry.into(), bool));
        op.set("entry_point", is_entry);
        lifter.decorate(&mut op, id, None)?;
        Ok((op, counts.0, counts.1))
    }
}

/// Whether the ops take the inputs, or set the outputs, whole and one after the other.
fn in_order(survey: &Survey, run: &[(OpRef, Line)], opcode: Opcode) -> bool {
    (0..).zip(run).all(|(position, &(op, _))| {
        let (index, mut elements) = match (
            op.cast::<op::GraphInputARM>(),
            op.cast::<op::GraphSetOutputARM>(),
        ) {
            (Some(input), _) if !survey.is_decorated(input.result()) => {
                (input.input_index(), input.element_index())
            }
            (_, Some(output)) => (output.output_index(), output.element_index()),
            _ => return false,
        };
        op.opcode() == opcode
            && elements.next().is_none()
            && survey.plain_i32(index) == Some(position)
    })
}
