//! Lifting functions and graphs: their signatures, values and ordinary ops.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::layout::{Layout, Node, ROOT};
use super::operands::Draft;
use super::source::Instruction;
use super::types::plain_i32;
use super::{Lifter, constants};
use crate::mlir::ast::{Block, BlockId, Op, Value};
use crate::mlir::fault::Result;
use crate::mlir::instruction;
use crate::mlir::terms::{Attr, Type, TypeId};
use crate::spec::walk::spec_op;
use crate::spec::{Opcode, Section, Trait};

/// An MLIR block being filled.
pub(super) struct Open {
    pub block: Block,
    /// The region that it is in.
    pub scope: usize,
    /// The module-level ids that it has brought in so far.
    globals: HashMap<u32, Value>,
}

impl Open {
    pub fn new(id: BlockId, args: Vec<Value>, scope: usize) -> Self {
        Self {
            block: Block {
                args,
                ..Block::new(id)
            },
            scope,
            globals: HashMap::new(),
        }
    }
}

/// The values of the function being lifted.
pub(super) struct Values<'l, 's, 'm> {
    pub module: &'l mut Lifter<'s, 'm>,
    pub layout: &'l Layout,
    /// Each local id's value, and the region that defines it.
    pub locals: HashMap<u32, (Value, usize)>,
    /// For each region, what its merge yields and the results that stand for those outside.
    pub yields: Vec<Vec<(Value, Value)>>,
    exported: HashMap<Value, Value>,
    /// Whether constants have been constructed from their parts; `None` if the function rules that out.
    pub constructs_constants: Option<bool>,
}

impl<'m> Lifter<'_, 'm> {
    pub(super) fn function(
        &mut self,
        head: Instruction<'m>,
        inside: &[Instruction<'m>],
    ) -> Result<Op> {
        let (mut op, operands) = (self.symbol_op("func", head), head.operands());
        let ty = self.ty(operands[1])?;
        if !matches!(self.tables.terms[ty], Type::Function(..)) {
            return Err(self.fault("a function whose type is not a plain function type"));
        }
        op.set("function_type", self.terms().attr(Attr::Type(ty)));
        op.set(
            "function_control",
            self.enumerant("FunctionControl", operands[0]),
        );
        self.decorate(&mut op, head.words[2], None)?;
        let (parameters, code): (Vec<_>, Vec<_>) = inside
            .iter()
            .partition(|it| it.opcode() == Opcode::FunctionParameter);
        if parameters
            .iter()
            .any(|it: &Instruction<'m>| !self.source.notes(it.words[2]).is_empty())
        {
            let dicts = parameters
                .iter()
                .map(|it| self.parameter_decorations(it.words[2]))
                .collect::<Result<_>>()?;
            op.set("arg_attrs", self.array(dicts));
        }
        op.region = Some(Vec::new());
        self.body(&mut op, &parameters, &code).map(|()| op)
    }

    pub(super) fn graph(
        &mut self,
        head: Instruction<'m>,
        mut inside: &[Instruction<'m>],
    ) -> Result<Op> {
        let (mut op, id, ty) = (
            self.symbol_op("ARM.Graph", head),
            head.words[2],
            self.definition(head.words[1])?,
        );
        let types = ty
            .operands()
            .split_first()
            .filter(|_| ty.opcode() == Opcode::TypeGraphARM);
        let types = types.and_then(|(&count, types)| types.split_at_checked(count as usize));
        let (inputs, outputs) =
            types.ok_or_else(|| self.fault("a graph whose type is not a graph type"))?;
        let signature = Type::Function(self.all_types(inputs)?, self.all_types(outputs)?);
        let (signature, bool) = (self.terms().ty(signature), self.terms().ty(Type::Bool));
        op.set("function_type", self.terms().attr(Attr::Type(signature)));
        let is_entry = self.source.graph_entries.contains(&id);
        op.set(
            "entry_point",
            self.terms().attr(Attr::Scalar(is_entry.into(), bool)),
        );
        self.decorate(&mut op, id, None)?;

        // MLIR has arguments and one terminator for inputs and outputs that come whole and in order.
        let source = self.source;
        let in_order = |run: &&[Instruction<'m>], opcode, skip: usize| {
            (0..).zip(*run).all(|(index, it)| {
                let is_plain = it.opcode() == opcode && it.result().is_none_or(|id| source.notes(id).is_empty());
                is_plain && matches!(it.operands()[skip..], [only] if plain_i32(source, only) == Some(index))
            })
        };
        let arguments = inside
            .get(..inputs.len())
            .filter(|run| in_order(run, Opcode::GraphInputARM, 0))
            .unwrap_or_default();
        inside = &inside[arguments.len()..];
        let results = inside
            .len()
            .checked_sub(outputs.len() + 1)
            .map(|first| &inside[first..inside.len() - 1]);
        let results = results.filter(|run| in_order(run, Opcode::GraphSetOutputARM, 1));
        inside = &inside[..inside.len() - results.map_or(0, |run| run.len() + 1)];

        let layout = Layout::new(&[Node::default()], 0);
        let mut values = Values::new(self, &layout);
        let arguments = arguments
            .iter()
            .map(|&it| values.declare(it, ROOT))
            .collect::<Result<_>>()?;
        let mut open = Open::new(values.module.tables.new_block(), arguments, ROOT);
        values.declare_all(inside, ROOT)?;
        values.house_unused(&mut open, Opcode::GraphConstantARM)?;
        inside
            .iter()
            .try_for_each(|&instruction| values.instruction(&mut open, instruction))?;
        if let Some(results) = results {
            let ids: Vec<_> = results.iter().map(|it| it.words[1]).collect();
            let operands = values.all(&mut open, &ids)?;
            open.block.ops.push(Op {
                operands,
                ..Op::new("ARM.GraphOutputs")
            });
        }
        op.region = Some(alloc::vec![open.block]);
        Ok(op)
    }
}

impl<'l, 's, 'm> Values<'l, 's, 'm> {
    pub fn new(module: &'l mut Lifter<'s, 'm>, layout: &'l Layout) -> Self {
        let yields = alloc::vec![Vec::new(); layout.constructs.len()];
        Self {
            module,
            layout,
            locals: HashMap::new(),
            yields,
            exported: HashMap::new(),
            constructs_constants: None,
        }
    }

    /// `none` for a result that has no type.
    fn result_type(&mut self, instruction: Instruction<'m>) -> Result<TypeId> {
        match instruction
            .result_type()
            .filter(|_| instruction.opcode() != Opcode::Function)
        {
            Some(ty) => self.module.ty(ty),
            None => Ok(self.module.terms().ty(Type::Void)),
        }
    }

    pub fn fresh(&mut self, instruction: Instruction<'m>) -> Result<Value> {
        let ty = self.result_type(instruction)?;
        Ok(self.module.tables.new_value(ty))
    }

    pub fn declare(&mut self, instruction: Instruction<'m>, scope: usize) -> Result<Value> {
        let value = self.fresh(instruction)?;
        self.locals
            .extend(instruction.result().map(|id| (id, (value, scope))));
        Ok(value)
    }

    /// Makes the results before any op, since a use may come first. A void result counts only if it is used.
    pub fn declare_all(&mut self, instructions: &[Instruction<'m>], scope: usize) -> Result<()> {
        for &instruction in instructions {
            let Some(id) = instruction
                .result()
                .filter(|_| !constants::is_plain(instruction))
            else {
                continue;
            };
            self.module.at = instruction.at;
            let ty = self.result_type(instruction)?;
            if self.module.tables.terms[ty] != Type::Void
                || self.module.source.used_locally.contains(&id)
            {
                self.declare(instruction, scope)?;
            }
        }
        Ok(())
    }

    /// The result by which a value of the region is known outside it.
    pub fn export(&mut self, value: Value, region: usize) -> Value {
        *self.exported.entry(value).or_insert_with(|| {
            let result = self
                .module
                .tables
                .new_value(self.module.tables.type_of(value));
            self.yields[region].push((value, result));
            result
        })
    }

    pub fn all(&mut self, open: &mut Open, ids: &[u32]) -> Result<Vec<Value>> {
        ids.iter().map(|&id| self.value(open, id)).collect()
    }

    pub fn value(&mut self, open: &mut Open, id: u32) -> Result<Value> {
        if let Some(&(mut value, mut home)) = self.locals.get(&id) {
            while !self.layout.is_within(open.scope, home) {
                (value, home) = (
                    self.export(value, home),
                    self.layout.constructs[home].parent,
                );
            }
            return Ok(value);
        }
        if let Some(&value) = open.globals.get(&id) {
            return Ok(value);
        }
        let op = self.global(open, id)?;
        let value = op.results[0];
        open.block.ops.push(op);
        open.globals.insert(id, value);
        Ok(value)
    }

    /// Brings in the unused instructions of this opcode, unless an earlier body has.
    pub fn house_unused(&mut self, open: &mut Open, opcode: Opcode) -> Result<()> {
        if self.module.housed.contains(&opcode) {
            return Ok(());
        }
        self.module.housed.push(opcode);
        let mut unused = self
            .module
            .source
            .unused_inline
            .iter()
            .rev()
            .filter(|it| it.opcode() == opcode);
        unused.try_for_each(|it| self.value(open, it.words[2]).map(drop))
    }

    /// The op that brings a module-level id into the block.
    fn global(&mut self, open: &mut Open, id: u32) -> Result<Op> {
        let instruction = self.module.definition(id)?;
        if constants::is_plain(instruction) {
            return self.constant(open, instruction);
        }
        let result = self.fresh(instruction)?;
        let is_value = self.module.tables.terms[self.module.tables.type_of(result)] != Type::Void;
        let (name, key) = match instruction.opcode() {
            Opcode::SpecConstantOp if self.module.source.inline.contains(&id) => {
                return self.spec_operation(open, instruction, result);
            }
            Opcode::GraphConstantARM if self.module.source.inline.contains(&id) => {
                ("ARM.GraphConstant", "graph_constant_id")
            }
            Opcode::Variable => ("mlir.addressof", "variable"),
            _ if is_value => ("mlir.referenceof", "spec_const"),
            _ => ("mlir.id", "value"),
        };
        let mut op = Op {
            results: alloc::vec![result],
            ..Op::new(name)
        };
        match key {
            "graph_constant_id" => op.set(key, self.module.terms().int(instruction.words[3])),
            _ => op.set(key, self.module.operand(id)?),
        }
        Ok(op)
    }

    /// MLIR has no struct or matrix constants, but it takes a small one constructed from its parts.
    fn constant(&mut self, open: &mut Open, instruction: Instruction<'m>) -> Result<Op> {
        let whole = self.module.constant_op(instruction)?;
        let ty = self.module.tables.type_of(whole.results[0]);
        let value = whole
            .attr("value")
            .filter(|_| whole.name == "Constant" && whole.attrs.len() == 1);
        let value = value.filter(|_| self.constructs_constants.is_some());
        let Some(mut ops) = value.and_then(|value| self.module.constructed(value, ty)) else {
            return Ok(whole);
        };
        let last = ops.pop().unwrap_or(whole);
        self.constructs_constants = Some(true);
        open.block.ops.append(&mut ops);
        Ok(last)
    }

    fn spec_operation(
        &mut self,
        open: &mut Open,
        instruction: Instruction<'m>,
        result: Value,
    ) -> Result<Op> {
        let shape =
            spec_op(instruction.words[3]).map_err(|cause| self.module.fault(format!("{cause}")))?;
        let slots: Vec<_> = self.module.source.slots(instruction).skip(1).collect();
        let draft = self.module.named(
            instruction::op_for(shape).unwrap_or_default(),
            instruction,
            Some(shape),
            &slots,
        )?;
        // Only a module that refers forward, which is invalid, can go deep here.
        self.module
            .depth
            .enter(instruction.at, "specialization constants")?;
        let operands = self.all(open, &draft.values)?;
        self.module.depth.leave();
        let inner = Op {
            operands,
            results: alloc::vec![self.fresh(instruction)?],
            ..draft.op
        };
        let last = Op {
            operands: inner.results.clone(),
            ..Op::new("mlir.yield")
        };
        let block = Block {
            ops: alloc::vec![inner, last],
            ..Block::new(self.module.tables.new_block())
        };
        Ok(Op {
            results: alloc::vec![result],
            region: Some(alloc::vec![block]),
            ..Op::new("SpecConstantOperation")
        })
    }

    /// The op for an instruction, and the labels that it refers to.
    pub fn op(&mut self, open: &mut Open, instruction: Instruction<'m>) -> Result<(Op, Vec<u32>)> {
        self.module.at = instruction.at;
        if instruction.info.section < Section::Function && !instruction.info.is(Trait::Local) {
            return Err(self
                .module
                .fault(format!("{} inside a function", instruction.opcode())));
        }
        let (op, shape, slots) = self.module.begin(instruction)?;
        let Draft {
            mut op,
            values,
            labels,
        } = self.module.named(op, instruction, shape, &slots)?;
        op.operands = self.all(open, &values)?;
        op.location = self.module.location(instruction);
        if let Some(id) = instruction.result() {
            op.results
                .extend(self.locals.get(&id).map(|&(value, _)| value));
            self.module.decorate(&mut op, id, shape)?;
        }
        Ok((op, labels))
    }

    /// Appends an instruction that does not branch.
    pub fn instruction(&mut self, open: &mut Open, instruction: Instruction<'m>) -> Result<()> {
        if constants::is_plain(instruction) {
            return Ok(());
        }
        let (op, labels) = self.op(open, instruction)?;
        if !labels.is_empty() {
            return Err(self
                .module
                .fault(format!("{} in the middle of a block", instruction.opcode())));
        }
        open.block.ops.push(op);
        Ok(())
    }

    /// Block arguments and labels take no attributes, so an op carries their decorations.
    pub fn decorate(&mut self, open: &mut Open, id: u32) -> Result<()> {
        if !self.module.source.notes(id).is_empty() {
            let mut op = Op::new("mlir.decorate");
            if self.locals.contains_key(&id) {
                op.operands.push(self.value(open, id)?);
            }
            self.module.decorate(&mut op, id, None)?;
            open.block.ops.push(op);
        }
        Ok(())
    }
}
