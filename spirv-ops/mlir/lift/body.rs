//! Writing the ordinary ops of a function, and the ops that bring module-level ids into it.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::constants::Construction;
use super::layout::RegionIndex;
use super::lifter::Lifter;
use super::locals::{Locals, next};
use super::operands::{Ids, Opening};
use super::steps::Stop;
use super::survey::{Line, Usage, info, is_plain};
use crate::mlir::fault::Result;
use crate::mlir::instruction::fits_in_function;
use crate::mlir::interned::{Attr, Type, TypeId};
use crate::mlir::op::Op;
use crate::mlir::print::{Name, Opened, Printer, Statement, Value};
use crate::spec::Opcode;
use crate::spec::walk::spec_op;
use crate::{Id, OpRef, op};

pub(super) struct Writer<'s, 'o> {
    pub lifter: Lifter<'s>,
    pub printer: Printer<'o>,
    pub locals: Locals,
    /// The region being written.
    pub scope: RegionIndex,
    /// The constants that MLIR has no attribute for, and takes constructed from their parts.
    pub constructible: HashSet<Id>,
    /// Whether the function is allowed to construct them.
    pub constructs_constants: bool,
    /// Those of the instruction that was lifted last.
    pub ids: Ids,
    /// Kept for its memory.
    spare: Option<Box<Statement>>,
}

impl<'s, 'o> Writer<'s, 'o> {
    pub fn new(mut lifter: Lifter<'s>, printer: Printer<'o>) -> Self {
        let constants: Vec<_> = lifter.constants.keys().copied().collect();
        let is_constructible = |&id: &Id| matches!(lifter.construction(id), Ok(Some(_)));
        Self {
            constructible: constants.into_iter().filter(is_constructible).collect(),
            constructs_constants: false,
            locals: Locals::new(lifter.survey.module),
            lifter,
            printer,
            scope: RegionIndex::ROOT,
            ids: Ids::default(),
            spare: None,
        }
    }

    pub fn write(&mut self, statement: &Statement) -> Result<()> {
        self.printer.statement(&mut self.lifter.interner, statement)
    }

    pub fn open(&mut self, statement: Statement) -> Result<Opened> {
        self.printer.open(&mut self.lifter.interner, statement)
    }

    pub fn close(&mut self, opened: &Opened) -> Result<()> {
        self.printer.close(&self.lifter.interner, opened)
    }

    /// Makes an op's result known, since a use may come first. A void one counts only if used.
    #[inline]
    pub fn declare(&mut self, op: OpRef<'s>, home: RegionIndex) -> Result<()> {
        let Some(id) = op.result() else {
            return Ok(());
        };
        self.lifter.visit(op);
        let ty = self.lifter.result_type(op)?;
        let is_void = matches!(self.lifter.interner[ty], Type::Void) && op.opcode() != Opcode::Phi;
        if !is_void || self.lifter.survey.usage[id].intersects(Usage::LOCAL) {
            self.locals.declare(id, ty, home);
        }
        Ok(())
    }

    pub fn declare_arguments(&mut self, ops: &[OpRef<'s>]) -> Result<Vec<Value>> {
        let mut values = Vec::with_capacity(ops.len());
        for &op in ops {
            let ty = self.lifter.result_type(op)?;
            values.extend(op.result().map(|id| self.locals.declare_argument(id, ty)));
        }
        Ok(values)
    }

    /// As in MLIR, an id from module level is brought in anew for each use.
    #[inline]
    pub fn value(&mut self, id: Id) -> Result<Value> {
        match self.locals.seen_from(self.scope, id) {
            Some(value) => Ok(value),
            None => self.bring_in(id),
        }
    }

    /// Writes an op with one new result.
    fn define(&mut self, mut statement: Statement, ty: TypeId) -> Result<Value> {
        let counts = &mut self.locals.counts;
        let op = &statement.op;
        let value = op.attr("value").map(|value| &self.lifter.interner[value]);
        let name = match (op.name, value, op.attr("variable")) {
            ("Constant", Some(&Attr::Scalar(bits, _)), _)
                if self.lifter.interner[ty] == Type::Bool =>
            {
                Name::Boolean(
                    bits != 0,
                    next(&mut counts.booleans[usize::from(bits != 0)]),
                )
            }
            ("Constant", ..) => Name::Constant(next(&mut counts.named)),
            (.., Some(symbol)) => Name::Address(symbol, next(&mut counts.named)),
            _ => Name::Plain(next(&mut counts.plain)),
        };
        statement.results.push(Value { name, ty });
        self.write(&statement)?;
        Ok(Value { name, ty })
    }

    fn bring_in(&mut self, id: Id) -> Result<Value> {
        let lifter = &mut self.lifter;
        let definition = lifter.definition(id)?;
        if is_plain(definition) {
            return self.constant(id);
        }
        let ty = lifter.result_type(definition)?;
        if lifter.inline.ids.contains(&id) {
            let statement = self.inline(definition, ty)?;
            return self.define(statement, ty);
        }
        let is_value = lifter.symbols.contains_key(&id) && lifter.interner[ty] != Type::Void;
        let (name, key) = match definition.opcode() {
            Opcode::Variable if is_value => ("mlir.addressof", "variable"),
            _ if is_value => ("mlir.referenceof", "spec_const"),
            _ => ("mlir.id", "value"),
        };
        let mut op = Op::new(name);
        op.set(key, lifter.operand(id)?);
        self.define(op.into(), ty)
    }

    fn constant(&mut self, id: Id) -> Result<Value> {
        let is_constructed = self.constructs_constants && self.constructible.contains(&id);
        let steps = if is_constructed {
            self.lifter.construction(id)?
        } else {
            None
        };
        let mut values = Vec::new();
        for step in steps.unwrap_or_default() {
            let value = match step {
                Construction::Constant(value, ty) => {
                    let mut op = Op::new("Constant");
                    op.set("value", value);
                    self.define(op.into(), ty)?
                }
                Construction::Composite(count, ty) => {
                    let operands = values.split_off(values.len() - count);
                    self.define(Statement::using("CompositeConstruct", operands), ty)?
                }
            };
            values.push(value);
        }
        if let Some(whole) = values.pop() {
            return Ok(whole);
        }
        let (op, ty) = self.lifter.constant_op(id)?;
        self.define(op.into(), ty)
    }

    /// A graph constant, or a specialization constant operation after the ops for its operands.
    fn inline(&mut self, definition: OpRef<'s>, ty: TypeId) -> Result<Statement> {
        let lifter = &mut self.lifter;
        if let Some(constant) = definition.cast::<op::GraphConstantARM>() {
            let mut op = Op::new("ARM.GraphConstant");
            op.set(
                "graph_constant_id",
                lifter.interner.int(constant.graph_constant_id()),
            );
            return Ok(op.into());
        }
        let opcode = definition
            .operands()
            .next()
            .map_or(0, |operand| operand.words()[0]);
        let shape = spec_op(opcode).map_err(|cause| lifter.fault(format!("{cause}")))?;
        let opening = Opening {
            shape: Some(shape),
            told: 1,
        };
        let mut inner = Statement::default();
        inner.op.reset(shape);
        let mut ids = Ids::default();
        lifter.named(&mut inner.op, opening, definition, &mut ids)?;
        inner.operands = ids
            .values
            .iter()
            .map(|&id| self.value(id))
            .collect::<Result<_>>()?;
        // Only the generic form shows this name.
        let number = self
            .printer
            .options
            .generic
            .then(|| next(&mut self.locals.counts.plain));
        inner.results.push(Value {
            name: Name::Plain(number.unwrap_or_default()),
            ty,
        });
        Ok(Statement {
            wrapped: Some(Box::new(inner)),
            ..Op::new("SpecConstantOperation").into()
        })
    }

    /// Brings in ids that nothing uses, which are listed last first.
    pub fn house(&mut self, unused: Vec<Id>) -> Result<()> {
        unused
            .into_iter()
            .rev()
            .try_for_each(|id| self.value(id).map(drop))
    }

    /// Fills a statement from an instruction, writing first the ops that its operands need.
    #[inline]
    pub fn lift(
        &mut self,
        statement: &mut Statement,
        instruction: OpRef<'s>,
        line: Line,
    ) -> Result<()> {
        let lifter = &mut self.lifter;
        lifter.visit(instruction);
        if !fits_in_function(info(instruction)?) {
            return Err(lifter.fault(format!("{} inside a function", instruction.opcode())));
        }
        let opening = lifter.begin(&mut statement.op, instruction)?;
        self.fill(statement, opening, instruction, line)
    }

    /// The same, for a statement that has its op already.
    pub fn fill(
        &mut self,
        statement: &mut Statement,
        opening: Opening,
        instruction: OpRef<'s>,
        line: Line,
    ) -> Result<()> {
        let op = &mut statement.op;
        self.ids.values.clear();
        self.ids.labels.clear();
        self.lifter.named(op, opening, instruction, &mut self.ids)?;
        for index in 0..self.ids.values.len() {
            statement.operands.push(self.value(self.ids.values[index])?);
        }
        op.location = self.lifter.location(line);
        if let Some(id) = instruction.result() {
            if let Some(result) = self.locals.defined(id, Stop::Last) {
                statement.results.push(result);
            }
            if self.lifter.survey.is_decorated(id) {
                self.lifter.decorate(op, id, opening.shape)?;
            }
        }
        Ok(())
    }

    /// Writes an op that does not branch.
    pub fn instruction(&mut self, instruction: OpRef<'s>, line: Line) -> Result<()> {
        let mut statement = self.spare.take().unwrap_or_default();
        statement.operands.clear();
        statement.results.clear();
        self.lift(&mut statement, instruction, line)?;
        if !self.ids.labels.is_empty() {
            let what = format!("{} in the middle of a block", instruction.opcode());
            return Err(self.lifter.fault(what));
        }
        self.write(&statement)?;
        self.spare = Some(statement);
        match instruction.result() {
            Some(id) if !self.lifter.survey.anchors.is_empty() => self.annotate(id, false),
            _ => Ok(()),
        }
    }

    /// Writes `spirv.mlir.decorate` for an id that is an anchor, or whose decorations have no other
    /// place: block arguments and labels take no attributes.
    pub fn annotate(&mut self, id: Id, with_decorations: bool) -> Result<()> {
        let survey = self.lifter.survey;
        let anchor = survey.anchors.get(&id);
        let has_decorations = with_decorations && survey.is_decorated(id);
        if anchor.is_none() && !has_decorations {
            return Ok(());
        }
        let mut statement = Statement::from(Op::new("mlir.decorate"));
        statement
            .operands
            .extend(self.locals.seen_from(self.scope, id));
        if let Some(&number) = anchor {
            statement
                .op
                .annotate("anchor", self.lifter.interner.int(number));
        }
        if has_decorations {
            self.lifter.decorate(&mut statement.op, id, None)?;
        }
        self.write(&statement)
    }
}
