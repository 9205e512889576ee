//! Lowering the values and the ordinary ops of a function.

use alloc::format;
use alloc::vec::Vec;
use core::mem;

use hashbrown::HashMap;

use super::blocks::{BlockIndex, Code};
use super::lowerer::{Lowerer, require};
use super::operands::Ids;
use super::scope::{Scope, Standing, Value};
use super::words::{Stream, drop_annotations};
use crate::mlir::fault::{Fault, Result};
use crate::mlir::instruction::fits_in_function;
use crate::mlir::interned::{Type, TypeId};
use crate::mlir::op::Op;
use crate::mlir::parse::{Mention, Operand, Statement};
use crate::mlir::spell::describe;
use crate::spec::walk::spec_op;
use crate::spec::{Opcode, Section, Trait};

/// A use of a value that the text defines further down.
struct EarlyUse {
    id: u32,
    block: BlockIndex,
    at: usize,
}

/// The function being lowered.
pub(super) struct Body<'l, 't> {
    pub module: &'l mut Lowerer<'t>,
    /// What the function returns.
    results: Vec<TypeId>,
    /// Whether an aggregate that is constructed from constants is itself a constant.
    folds_constants: bool,
    pub keeps_unreachable: bool,
    is_graph: bool,
    /// Everything up to the first label, then the variables, wherever the text has them.
    pub head: Stream,
    pub code: Code,
    pub scope: Scope<'t>,
    /// Nothing may come between a merge instruction and its branch.
    is_after_merge: bool,
    early_uses: Vec<EarlyUse>,
    /// The blocks that define the local values among those.
    late_definitions: HashMap<u32, BlockIndex>,
    /// Where its annotations start in their section.
    first_annotation: usize,
    /// Lists that are kept for their memory.
    spare_ids: Vec<u32>,
    spare_words: Vec<u32>,
}

impl<'l, 't> Body<'l, 't> {
    pub fn new(module: &'l mut Lowerer<'t>, op: &Op, label: u32, results: Vec<TypeId>) -> Self {
        Self {
            results,
            folds_constants: op.attr("fold_constants").is_some(),
            keeps_unreachable: op.attr("keep_unreachable").is_some(),
            is_graph: op.name != "func",
            head: Stream::default(),
            code: Code::new(label),
            scope: Scope::new(module.source.text),
            is_after_merge: false,
            early_uses: Vec::new(),
            late_definitions: HashMap::new(),
            first_annotation: module.sections[Section::Annotation as usize].len(),
            spare_ids: Vec::new(),
            spare_words: Vec::new(),
            module,
        }
    }

    /// Appends the function's words to a section.
    pub fn finish(mut self, section: Section) -> Result<()> {
        self.scope.finish()?;
        let places = self.code.places();
        for early in &self.early_uses {
            let Some(&definition) = self.late_definitions.get(&early.id) else {
                continue;
            };
            let used = places
                .of(early.block)
                .filter(|_| self.code[early.block].is_reached);
            if used.is_some_and(|used| places.of(definition).is_none_or(|it| it >= used)) {
                let message = "an operand is used before it is defined";
                return Err(Fault::new(early.at, message));
            }
        }
        let dropped = self.code.dropped_ids(&places);
        if !dropped.is_empty() {
            let annotations = &mut self.module.sections[Section::Annotation as usize];
            drop_annotations(annotations, self.first_annotation, &dropped);
        }
        self.head.locate(None)?;
        let out = &mut self.module.sections[section as usize];
        out.extend(self.head.words);
        self.code.write(out)
    }

    fn type_clash(&self, name: Mention, here: TypeId, earlier: TypeId) -> Fault {
        let here = describe(&self.module.interner, here);
        let earlier = describe(&self.module.interner, earlier);
        let message = format!(
            "`%{}` has the type `{here}` here, but `{earlier}` earlier",
            name.name
        );
        Fault::new(name.at, message)
    }

    /// The value that an operand names, which may be defined anywhere in sight.
    #[inline]
    pub fn value(&mut self, operand: &Operand<'t>) -> Result<Value> {
        let name = operand.value;
        match (self.scope.get(name).copied(), operand.ty) {
            (Some(value), Some(ty)) if value.ty != ty => Err(self.type_clash(name, ty, value.ty)),
            (Some(value), _) => Ok(value),
            (None, Some(ty)) => {
                let value = Value {
                    id: self.module.fresh(),
                    ty,
                    standing: Standing::Awaited,
                };
                self.scope.insert(name, value);
                Ok(value)
            }
            (None, None) => Err(Fault::new(
                name.at,
                format!("`%{}` is not defined above", name.name),
            )),
        }
    }

    /// As [`Self::value`], where control must have passed the definition before it gets here.
    #[inline]
    pub fn use_value(&mut self, op: &Op, operand: &Operand<'t>) -> Result<Value> {
        let value = self.value(operand)?;
        let is_early = value.standing == Standing::Awaited;
        if is_early && !self.keeps_unreachable && !op.name.starts_with("ExtInst") {
            self.early_uses.push(EarlyUse {
                id: value.id,
                block: self.code.current,
                at: op.at,
            });
        }
        Ok(value)
    }

    pub fn use_all(&mut self, statement: &Statement<'t>, ids: &mut Vec<u32>) -> Result<()> {
        for operand in &statement.operands {
            ids.push(self.use_value(&statement.op, operand)?.id);
        }
        Ok(())
    }

    pub fn define(&mut self, name: Mention<'t>, value: Value) -> Result<()> {
        let Some(known) = self.scope.get(name) else {
            self.scope.insert(name, value);
            return Ok(());
        };
        let earlier = mem::replace(known, value);
        if earlier.ty != value.ty {
            return Err(self.type_clash(name, value.ty, earlier.ty));
        }
        if earlier.standing != Standing::Awaited {
            let message = format!("`%{}` is already defined", name.name);
            return Err(Fault::new(name.at, message));
        }
        self.module.replacements.insert(earlier.id, value.id);
        if value.standing == Standing::Local {
            self.late_definitions.insert(earlier.id, self.code.current);
        }
        Ok(())
    }

    /// Gives the op's results these ids, if the text names them.
    pub fn define_results(&mut self, statement: &Statement<'t>, values: &[Value]) -> Result<()> {
        let mut values = values.iter();
        for &(name, count) in &statement.names {
            for (index, &value) in (0..count).zip(&mut values) {
                self.define(Mention { index, ..name }, value)?;
            }
        }
        Ok(())
    }

    fn define_result(
        &mut self,
        statement: &Statement<'t>,
        id: u32,
        standing: Standing,
    ) -> Result<()> {
        let value = statement
            .results
            .first()
            .map(|&ty| Value { id, ty, standing });
        self.define_results(statement, value.as_slice())
    }

    pub fn emit(&mut self, op: &Op, opcode: Opcode, operands: &[&[u32]]) -> Result<()> {
        if self.module.source.options.lines && !self.is_after_merge && !self.is_graph {
            self.code.stream.locate(self.module.line(op)?)?;
        }
        self.is_after_merge = opcode.is(Trait::Merge);
        self.module.check_size(self.code.stream.words.len())?;
        if opcode.is(Trait::Terminator) || opcode == Opcode::GraphEndARM {
            return self.code.terminate(op.at, opcode, operands);
        }
        self.code.stream.push(op.at, opcode, operands)
    }

    /// Any op that is neither a region nor a switch. `labels` are for its successors.
    pub fn op(&mut self, statement: &Statement<'t>, labels: &[u32]) -> Result<()> {
        let op = &statement.op;
        if statement.results.len() > 1 || statement.region.is_some() {
            let message = format!("`spirv.{}` cannot stand here in this shape", op.name);
            return Err(self.module.fault(message));
        }
        if let Some((id, standing)) = self.global(statement)? {
            return self.define_result(statement, id, standing);
        }
        let mut values = mem::take(&mut self.spare_ids);
        values.clear();
        self.use_all(statement, &mut values)?;
        self.check_signature(statement)?;
        match op.name {
            "mlir.decorate" => self.decorate(op, values.first().copied())?,
            "ARM.GraphOutputs" => self.graph_outputs(op, &values)?,
            _ => {
                let result = statement.results.first().copied();
                let ids = Ids {
                    values: &values,
                    labels,
                    result,
                };
                self.instruction(statement, &ids)?;
            }
        }
        self.spare_ids = values;
        Ok(())
    }

    fn instruction(&mut self, statement: &Statement<'t>, ids: &Ids) -> Result<()> {
        let op = &statement.op;
        let module = &mut *self.module;
        let mut encoding = module.begin(op)?;
        let info = encoding.info;
        if !fits_in_function(info) {
            return Err(module.fault(format!("`spirv.{}` cannot stand in a function", op.name)));
        }
        if ids.result.is_some() && !info.has_result() {
            return Err(module.fault(format!("`spirv.{}` has no result", op.name)));
        }
        self.spare_words.clear();
        self.spare_words.append(&mut encoding.words);
        encoding.words = mem::take(&mut self.spare_words);
        module.finish_named(op, &mut encoding, ids)?;
        let ty = match ids.result {
            _ if !info.has_result_type() => None,
            Some(ty) => Some(module.ty(ty)?),
            None => Some(module.void()?),
        };
        let id = info.has_result().then(|| module.fresh());
        if !op.attrs.is_empty() {
            module.decorate(id, op, &encoding.used)?;
        }
        let mut opcode = encoding.opcode();
        // Types that differ in the text, as `i32` and `ui32` do, may be one in the binary.
        if opcode == Opcode::Bitcast
            && let Some(from) = statement.operands[0]
                .ty
                .filter(|&it| Some(it) != ids.result)
            && Some(module.ty(from)?) == ty
        {
            opcode = Opcode::CopyObject;
        }
        let operands = [ty.as_slice(), id.as_slice(), &encoding.words];
        if info.is(Trait::Variable) {
            self.head.locate(module.line(op)?)?;
            self.head.push(op.at, opcode, &operands)?;
        } else {
            self.emit(op, opcode, &operands)?;
        }
        self.spare_words = encoding.words;
        id.map_or(Ok(()), |id| {
            self.define_result(statement, id, Standing::Local)
        })
    }

    /// `spirv.mlir.decorate`, of a value or else of the block.
    fn decorate(&mut self, op: &Op, value: Option<u32>) -> Result<()> {
        let target = value.unwrap_or(self.code[self.code.current].label);
        if let Some(number) = op.attr("anchor") {
            let stand_in = self.module.anchor(number)?;
            if self.module.replacements.insert(stand_in, target).is_some() {
                return Err(self.module.fault("this anchor is already set"));
            }
        }
        self.module.decorate(Some(target), op, &["anchor"])
    }

    /// The id, if the op only brings one from module level into the function.
    fn global(&mut self, statement: &Statement<'t>) -> Result<Option<(u32, Standing)>> {
        let op = &statement.op;
        let module = &mut *self.module;
        let id = match op.name {
            "Constant" => return Ok(Some((module.constant_op(statement)?, Standing::Constant))),
            "CompositeConstruct" if self.folds_constants => {
                return Ok(self
                    .constructed_constant(statement)?
                    .map(|id| (id, Standing::Constant)));
            }
            _ if op.is_constant() => module.constant_op(statement)?,
            "mlir.addressof" => self.reference(statement, "variable")?,
            "mlir.referenceof" => self.reference(statement, "spec_const")?,
            "mlir.id" => module.operand(require(op, "value")?.value)?,
            "SpecConstantOperation" => self.spec_operation(statement)?,
            "ARM.GraphConstant" => {
                let number = module.word(require(op, "graph_constant_id")?.value)?;
                let ty = module.ty(statement.result_type()?)?;
                let decorations = module.op_decorations(op, &["graph_constant_id"])?;
                module.intern(Opcode::GraphConstantARM, &[ty, number], &decorations)?
            }
            _ => return Ok(None),
        };
        Ok(Some((id, Standing::Global)))
    }

    /// The ids of the operands, if each has one of these standings.
    fn operands_if(
        &mut self,
        statement: &Statement<'t>,
        wanted: &[Standing],
    ) -> Result<Option<Vec<u32>>> {
        let mut ids = Vec::new();
        for operand in &statement.operands {
            let value = self.value(operand)?;
            if !wanted.contains(&value.standing) {
                return Ok(None);
            }
            ids.push(value.id);
        }
        Ok(Some(ids))
    }

    fn constructed_constant(&mut self, statement: &Statement<'t>) -> Result<Option<u32>> {
        let ty = statement.result_type()?;
        if !statement.op.attrs.is_empty() || !self.module.interner.is_aggregate(ty) {
            return Ok(None);
        }
        let Some(mut operands) = self.operands_if(statement, &[Standing::Constant])? else {
            return Ok(None);
        };
        operands.insert(0, self.module.ty(ty)?);
        self.module
            .plain(Opcode::ConstantComposite, &operands)
            .map(Some)
    }

    fn reference(&mut self, statement: &Statement<'t>, name: &str) -> Result<u32> {
        let op = &statement.op;
        let symbol = self.module.symbol(require(op, name)?.value)?;
        let target = symbol.summary.op_name;
        let is_allowed = !matches!(target, "func" | "ARM.Graph")
            && (target == "GlobalVariable") == (name == "variable");
        let message = match symbol.summary.ty.filter(|_| is_allowed) {
            Some(ty) if ty == statement.result_type()? => return Ok(symbol.id),
            Some(ty) => format!(
                "the symbol has the type `{}`",
                describe(&self.module.interner, ty)
            ),
            None => format!("`spirv.{}` cannot refer to a `spirv.{target}`", op.name),
        };
        Err(self.module.fault(message))
    }

    fn spec_operation(&mut self, statement: &Statement<'t>) -> Result<u32> {
        let Some(inner) = &statement.wrapped else {
            return Err(self.module.fault("there is no op to wrap"));
        };
        let values = self.operands_if(inner, &[Standing::Constant, Standing::Global])?;
        let module = &mut *self.module;
        let Some(values) = values else {
            return Err(module.fault("the operands must be constants that are defined above"));
        };
        let ty = statement.result_type()?;
        let mut encoding = module.begin(&inner.op)?;
        let number = encoding.info.number();
        spec_op(number).map_err(|cause| module.fault(format!("{cause}")))?;
        encoding.words.extend([module.ty(ty)?, number]);
        let ids = Ids {
            values: &values,
            labels: &[],
            result: Some(ty),
        };
        module.finish_named(&inner.op, &mut encoding, &ids)?;
        let decorations = module.op_decorations(&inner.op, &encoding.used)?;
        module.intern(Opcode::SpecConstantOp, &encoding.words, &decorations)
    }

    /// Calls and returns must agree with the function's type.
    fn check_signature(&mut self, statement: &Statement<'t>) -> Result<()> {
        let op = &statement.op;
        let have = |types: &[TypeId]| {
            let own = statement.operands.iter().map(|it| it.ty);
            own.eq(types.iter().copied().map(Some))
        };
        match op.name {
            "Return" | "ReturnValue" | "ARM.GraphOutputs" if !have(&self.results) => Err(
                Fault::new(op.at, "this does not return what the signature says"),
            ),
            "FunctionCall" => {
                let callee = self.module.symbol(require(op, "callee")?.value)?.summary;
                let interner = &self.module.interner;
                // A call of a void function has a result of type `none` if something refers to it.
                let results = match statement.results[..] {
                    [only] if interner[only] == Type::Void => &[],
                    ref all => all,
                };
                match callee.ty.map(|ty| &interner[ty]) {
                    Some(Type::Function(inputs, outputs))
                        if have(inputs)
                            && (outputs == results || *outputs == statement.results) =>
                    {
                        Ok(())
                    }
                    _ => Err(Fault::new(
                        op.at,
                        "the callee is not a function of this type",
                    )),
                }
            }
            _ => Ok(()),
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
