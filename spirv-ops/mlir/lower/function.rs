//! Lowering functions and graphs: their signatures, values and ordinary ops.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::control::{Flow, is_region};
use super::decorations::Decorations;
use super::operands::Ids;
use super::{Lowerer, push};
use crate::mlir::ast::{Op, Value};
use crate::mlir::fault::{Fault, Result};
use crate::mlir::print::describe;
use crate::mlir::terms::{Type, TypeId};
use crate::spec::walk::spec_op;
use crate::spec::{Opcode, Section, Trait};

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Constant,
    /// Any other id from outside the function.
    Global,
    /// Its instruction is still to come.
    Awaited,
    Defined,
}

impl Standing {
    fn is_global(self) -> bool {
        matches!(self, Self::Constant | Self::Global)
    }
}

/// Instructions, and the source line that is in force after them.
#[derive(Default)]
pub(super) struct Stream {
    pub words: Vec<u32>,
    pub line: Option<[u32; 3]>,
}

impl Stream {
    pub fn locate(&mut self, line: Option<[u32; 3]>) -> Result<()> {
        match line {
            _ if core::mem::replace(&mut self.line, line) == line => Ok(()),
            Some(line) => push(&mut self.words, 0, Opcode::Line, &[&line]),
            None => push(&mut self.words, 0, Opcode::NoLine, &[]),
        }
    }
}

/// The function being lowered.
pub(super) struct Body<'l, 'a> {
    pub module: &'l mut Lowerer<'a>,
    /// What the function returns.
    results: Vec<TypeId>,
    /// Whether an aggregate that is constructed from constants is itself a constant.
    folds_constants: bool,
    /// Everything up to the first label, then the variables, wherever the text has them.
    head: Stream,
    pub code: Stream,
    pub flow: Flow<'a>,
    ids: HashMap<Value, (u32, Standing)>,
    /// A region's result is the very value that its `spirv.mlir.merge` yields.
    yielded: HashMap<Value, Value>,
}

impl<'a> Lowerer<'a> {
    fn signature(&self, op: &'a Op) -> Result<(TypeId, Vec<TypeId>, Vec<TypeId>)> {
        let ty = self.type_attr(op, "function_type")?;
        let Type::Function(inputs, results) = self.terms[ty].clone() else {
            return Err(self.fault("`function_type` must be a function type"));
        };
        // A graph may fetch its inputs itself.
        if let Some(entry) = op
            .blocks()
            .first()
            .filter(|entry| op.name == "func" || !entry.args.is_empty())
            && !entry
                .args
                .iter()
                .map(|arg| &self.value_types[arg.0])
                .eq(&inputs)
        {
            return Err(self.fault("the body's named arguments do not match the signature"));
        }
        Ok((ty, inputs, results))
    }

    pub(super) fn function(&mut self, op: &'a Op, id: u32) -> Result<()> {
        let (ty, inputs, results) = self.signature(op)?;
        let ty = self.ty(ty)?;
        let result = if let [result] = results[..] {
            self.ty(result)?
        } else {
            self.void()?
        };
        let control = self.enumerant(op, "function_control", "FunctionControl")?;
        self.decorate(Some(id), op, &["function_type", "function_control"])?;
        let mut head = Stream::default();
        head.locate(self.line(op)?)?;
        push(
            &mut head.words,
            op.at,
            Opcode::Function,
            &[&[result, id, control, ty]],
        )?;
        let (dicts, mut parameters) = (self.list(op, "arg_attrs"), Vec::new());
        for (index, ty) in self.type_ids(&inputs)?.into_iter().enumerate() {
            let id = self.fresh();
            push(
                &mut head.words,
                op.at,
                Opcode::FunctionParameter,
                &[&[ty, id]],
            )?;
            let decorations = dicts
                .get(index)
                .map(|&dict| self.attr_decorations(dict))
                .transpose()?;
            self.apply(id, &decorations.unwrap_or_default())?;
            parameters.push(id);
        }
        self.latest_body = Some(Section::Function);
        if op.blocks().is_empty() {
            head.locate(None)?;
            self.declarations.extend(head.words);
            return push(&mut self.declarations, op.at, Opcode::FunctionEnd, &[]);
        }
        let label = self.fresh();
        push(&mut head.words, op.at, Opcode::Label, &[&[label]])?;
        let words = Body::lower(self, op, head, label, &parameters, results)?;
        self.sections[Section::Function as usize].extend(words);
        self.emit_in(Section::Function, Opcode::FunctionEnd, &[])
    }

    pub(super) fn graph(&mut self, op: &'a Op, id: u32) -> Result<()> {
        let (_, inputs, results) = self.signature(op)?;
        let [block] = op.blocks() else {
            return Err(self.fault("a graph has one block"));
        };
        let (inputs, outputs) = (self.type_ids(&inputs)?, self.type_ids(&results)?);
        let operands = [&[inputs.len() as u32], &inputs[..], &outputs].concat();
        let ty = self.intern(Opcode::TypeGraphARM, operands, Decorations::default())?;
        self.decorate(Some(id), op, &["function_type"])?;
        let (mut head, mut parameters) = (Stream::default(), Vec::new());
        push(&mut head.words, op.at, Opcode::GraphARM, &[&[ty, id]])?;
        for (index, &ty) in (0..).zip(inputs.iter().take(block.args.len())) {
            let (index, id) = (self.int(index)?, self.fresh());
            push(
                &mut head.words,
                op.at,
                Opcode::GraphInputARM,
                &[&[ty, id, index]],
            )?;
            parameters.push(id);
        }
        self.latest_body = Some(Section::Graph);
        let words = Body::lower(self, op, head, id, &parameters, results)?;
        self.sections[Section::Graph as usize].extend(words);
        Ok(())
    }
}

impl<'l, 'a> Body<'l, 'a> {
    fn lower(
        module: &'l mut Lowerer<'a>,
        op: &'a Op,
        head: Stream,
        label: u32,
        parameters: &[u32],
        results: Vec<TypeId>,
    ) -> Result<Vec<u32>> {
        let (code, ids, yielded) = Default::default();
        let folds_constants = op.attr("fold_constants").is_some();
        let mut body = Self {
            module,
            results,
            folds_constants,
            head,
            code,
            flow: Flow::new(op, label),
            ids,
            yielded,
        };
        body.number_values(op)?;
        for (&argument, &id) in op.blocks()[0].args.iter().zip(parameters) {
            body.ids.insert(argument, (id, Standing::Defined));
        }
        body.blocks(op)?;
        body.head.locate(None)?;
        let mut words = core::mem::take(&mut body.head.words);
        body.write_with_phis(&mut words).map(|()| words)
    }

    /// Gives every value its id before any is used, since the text's blocks may come in any order.
    fn number_values(&mut self, function: &'a Op) -> Result<()> {
        // Each op, and whether what is inside it has been numbered.
        let mut pending = alloc::vec![(function, false)];
        while let Some((op, is_done)) = pending.pop() {
            if is_done {
                self.alias_results(op)?;
            } else if is_region(op) || core::ptr::eq(op, function) {
                pending.extend(is_region(op).then_some((op, true)));
                for (index, block) in op.blocks().iter().enumerate().rev() {
                    self.flow
                        .add_block(block, (index > 0).then(|| self.module.fresh()));
                    for &argument in block.args.iter().filter(|_| index > 0) {
                        self.ids
                            .insert(argument, (self.module.fresh(), Standing::Awaited));
                    }
                    pending.extend(block.ops.iter().rev().map(|op| (op, false)));
                }
            } else {
                self.number_results(op)?;
            }
        }
        Ok(())
    }

    fn number_results(&mut self, op: &'a Op) -> Result<()> {
        self.module.at = op.at;
        let global = self.global(op)?;
        if op.results.len() > 1 || global.is_none() && op.region.is_some() {
            return Err(self.module.fault(format!(
                "`spirv.{}` cannot stand here in this shape",
                op.name
            )));
        }
        let standing = match (global, &*op.name) {
            (None, _) => Standing::Awaited,
            (_, "Constant" | "CompositeConstruct") => Standing::Constant,
            _ => Standing::Global,
        };
        if let Some(&result) = op.results.first() {
            self.ids.insert(
                result,
                (global.unwrap_or_else(|| self.module.fresh()), standing),
            );
        }
        Ok(())
    }

    fn alias_results(&mut self, op: &Op) -> Result<()> {
        let merge = op
            .blocks()
            .last()
            .and_then(|block| block.ops.last())
            .filter(|last| last.name == "mlir.merge");
        let yielded = merge.map_or(&[][..], |merge| &merge.operands);
        if !self.have_types(yielded, &self.types_of(&op.results)) {
            return Err(Fault::new(
                op.at,
                "the results do not match what `spirv.mlir.merge` yields",
            ));
        }
        for (&result, &value) in op.results.iter().zip(yielded) {
            self.yielded
                .insert(result, self.yielded.get(&value).copied().unwrap_or(value));
        }
        Ok(())
    }

    pub fn types_of(&self, values: &[Value]) -> Vec<TypeId> {
        values
            .iter()
            .map(|value| self.module.value_types[value.0])
            .collect()
    }

    pub fn have_types(&self, values: &[Value], types: &[TypeId]) -> bool {
        self.types_of(values) == types
    }

    /// The id, if the op only brings one from module level into the function.
    fn global(&mut self, op: &'a Op) -> Result<Option<u32>> {
        let module = &mut *self.module;
        Ok(Some(match &*op.name {
            "Constant" | "Undef" | "EXT.ConstantCompositeReplicate" => module.constant_op(op)?,
            "mlir.addressof" => self.reference(op, "variable")?,
            "mlir.referenceof" => self.reference(op, "spec_const")?,
            "mlir.id" => module.operand(module.require(op, "value")?.value)?,
            "SpecConstantOperation" => self.spec_operation(op)?,
            "CompositeConstruct" if self.folds_constants => return self.constructed_constant(op),
            "ARM.GraphConstant" => {
                let number = module.word(module.require(op, "graph_constant_id")?.value)?;
                let (ty, decorations) = (
                    module.ty(module.result_type(op)?)?,
                    module.op_decorations(op, &["graph_constant_id"])?,
                );
                module.intern(Opcode::GraphConstantARM, [ty, number].into(), decorations)?
            }
            _ => return Ok(None),
        }))
    }

    fn constructed_constant(&mut self, op: &Op) -> Result<Option<u32>> {
        let ty = self.module.result_type(op)?;
        let constant = |value| {
            self.ids
                .get(value)
                .filter(|it| it.1 == Standing::Constant)
                .map(|it| it.0)
        };
        let parts: Option<Vec<_>> = op.operands.iter().map(constant).collect();
        let Some(parts) =
            parts.filter(|_| op.attrs.is_empty() && self.module.terms.is_aggregate(ty))
        else {
            return Ok(None);
        };
        let operands = [&[self.module.ty(ty)?], &parts[..]].concat();
        self.module
            .intern(Opcode::ConstantComposite, operands, Decorations::default())
            .map(Some)
    }

    fn reference(&mut self, op: &'a Op, name: &str) -> Result<u32> {
        let module = &mut *self.module;
        let symbol = module.symbol(module.require(op, name)?.value)?;
        let is_allowed = (symbol.op.name == "GlobalVariable") == (name == "variable");
        match module.symbol_type(symbol).filter(|_| is_allowed) {
            Some(ty) if ty == module.result_type(op)? => Ok(symbol.id),
            Some(ty) => Err(module.fault(format!(
                "the symbol has the type `{}`",
                describe(&module.terms, ty)
            ))),
            None => Err(module.fault(format!(
                "`spirv.{}` cannot refer to a `spirv.{}`",
                op.name, symbol.op.name
            ))),
        }
    }

    fn spec_operation(&mut self, op: &'a Op) -> Result<u32> {
        let inner = op.blocks().first().and_then(|block| block.ops.first());
        let inner = inner.ok_or_else(|| self.module.fault("there is no op to wrap"))?;
        let global = |value| {
            self.ids
                .get(value)
                .filter(|(_, standing)| standing.is_global())
                .map(|it| it.0)
        };
        let values: Option<Vec<_>> = inner.operands.iter().map(global).collect();
        let module = &mut *self.module;
        let values = values
            .ok_or_else(|| module.fault("the operands must be constants that are defined above"))?;
        let (ty, mut encoding) = (module.result_type(op)?, module.begin(inner)?);
        spec_op(encoding.info.number()).map_err(|cause| module.fault(format!("{cause}")))?;
        module.finish_named(
            inner,
            &mut encoding,
            &Ids {
                values: &values,
                labels: &[],
                result: Some(ty),
            },
        )?;
        let operands = [
            &[module.ty(ty)?, encoding.info.number()],
            &encoding.words[..],
        ]
        .concat();
        let decorations = module.op_decorations(inner, &encoding.used)?;
        module.intern(Opcode::SpecConstantOp, operands, decorations)
    }

    pub fn define(&mut self, value: Value) -> u32 {
        let entry = self.ids.entry(value).or_insert((0, Standing::Awaited));
        entry.1 = Standing::Defined;
        entry.0
    }

    pub fn id(&self, value: Value) -> Option<u32> {
        self.ids
            .get(self.yielded.get(&value).unwrap_or(&value))
            .map(|entry| entry.0)
    }

    /// The ids of an op's operands, which control must have passed before it gets here.
    pub fn use_all(&self, op: &Op, values: &[Value]) -> Result<Vec<u32>> {
        let may_lie_ahead = !self.flow.is_reached || op.name.starts_with("ExtInst");
        let id = |value| match self.ids.get(self.yielded.get(value).unwrap_or(value)) {
            Some(&(id, standing)) if standing != Standing::Awaited || may_lie_ahead => Ok(id),
            _ => Err(Fault::new(op.at, "an operand is used before it is defined")),
        };
        values.iter().map(id).collect()
    }

    /// Any op that is neither a region nor a switch. `labels` are for its successors.
    pub fn instruction(&mut self, op: &'a Op, labels: &[u32]) -> Result<()> {
        if op
            .results
            .first()
            .and_then(|result| self.ids.get(result))
            .is_some_and(|it| it.1.is_global())
        {
            return Ok(());
        }
        let values = self.use_all(op, &op.operands)?;
        self.check_signature(op)?;
        match &*op.name {
            "mlir.decorate" => {
                let target = values.first().copied().unwrap_or(self.flow.label);
                return self.module.decorate(Some(target), op, &[""; 0]);
            }
            "ARM.GraphOutputs" => return self.graph_outputs(op, &values),
            _ => {}
        }
        let module = &mut *self.module;
        let mut encoding = module.begin(op)?;
        let (info, result) = (
            encoding.info,
            op.results
                .first()
                .map(|result| module.value_types[result.0]),
        );
        if info.section < Section::Function && !info.is(Trait::Local) {
            return Err(module.fault(format!("`spirv.{}` cannot stand in a function", op.name)));
        }
        if result.is_some() && !info.has_result() {
            return Err(module.fault(format!("`spirv.{}` has no result", op.name)));
        }
        module.finish_named(
            op,
            &mut encoding,
            &Ids {
                values: &values,
                labels,
                result,
            },
        )?;
        let ty = match result {
            _ if !info.has_result_type() => None,
            Some(ty) => Some(module.ty(ty)?),
            None => Some(module.void()?),
        };
        let id = op.results.first().map(|&result| self.define(result));
        let id = id.or_else(|| info.has_result().then(|| self.module.fresh()));
        self.module.decorate(id, op, &encoding.used)?;
        let operands = [ty.as_slice(), id.as_slice(), &encoding.words];
        if info.is(Trait::Variable) {
            self.head.locate(self.module.line(op)?)?;
            return push(&mut self.head.words, op.at, encoding.opcode(), &operands);
        }
        self.emit(op, encoding.opcode(), &operands)
    }

    /// Calls and returns must agree with the function's type.
    fn check_signature(&mut self, op: &'a Op) -> Result<()> {
        let (agrees, message) = match &*op.name {
            "Return" | "ReturnValue" | "ARM.GraphOutputs" => (
                self.have_types(&op.operands, &self.results),
                "this does not return what the signature says",
            ),
            "FunctionCall" => {
                let callee = self
                    .module
                    .symbol(self.module.require(op, "callee")?.value)?;
                let ty = self
                    .module
                    .type_attr(callee.op, "function_type")
                    .ok()
                    .map(|ty| &self.module.terms[ty]);
                // A call of a void function has a result of type `none` if something refers to it.
                let agrees = matches!(ty, Some(Type::Function(inputs, results))
                    if self.have_types(&op.operands, inputs) && (self.have_types(&op.results, results)
                        || results.is_empty() && self.module.terms[self.module.result_type(op)?] == Type::Void));
                (agrees, "the callee is not a function of this type")
            }
            _ => return Ok(()),
        };
        if agrees {
            Ok(())
        } else {
            Err(Fault::new(op.at, message))
        }
    }

    fn graph_outputs(&mut self, op: &Op, values: &[u32]) -> Result<()> {
        for (index, &value) in (0..).zip(values) {
            let index = self.module.int(index)?;
            self.emit(op, Opcode::GraphSetOutputARM, &[&[value, index]])?;
        }
        self.emit(op, Opcode::GraphEndARM, &[])
    }
}
