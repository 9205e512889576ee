//! Lowering the ops at module level, and the symbols that they define.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::lowerer::{Lowerer, Progress, Symbol, require};
use crate::analysis::FULL_INTERFACES;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::interned::{Attr, AttrId};
use crate::mlir::op::Op;
use crate::mlir::parse::{Cursor, Statement, Summary};
use crate::spec::{ExecutionModeKind, Opcode, OperandKind, Section, StorageClass};

/// Whether the op stays where the text has it, because references to it may point forward.
fn keeps_its_place(op_name: &str) -> bool {
    matches!(op_name, "func" | "ARM.Graph") || op_name.starts_with("ExtInst")
}

impl<'t> Lowerer<'t> {
    /// A fault about a symbol.
    fn symbol_fault(&self, at: usize, symbol: AttrId, complaint: &str) -> Fault {
        match &self.interner[symbol] {
            Attr::Symbol(name) => Fault::new(
                at,
                format!("`@{}` {complaint}", String::from_utf8_lossy(name)),
            ),
            _ => Fault::new(at, "expected a symbol such as `@name`"),
        }
    }

    pub(super) fn add_symbols(&mut self, summaries: Vec<Summary<'t>>) -> Result<()> {
        self.symbols.reserve(summaries.len());
        for summary in summaries {
            let symbol = Symbol {
                id: self.fresh(),
                summary,
                progress: Progress::Waiting,
            };
            if self.symbols.insert(summary.symbol, symbol).is_some() {
                return Err(self.symbol_fault(summary.at, summary.symbol, "is already defined"));
            }
        }
        Ok(())
    }

    /// The symbol that `attr` names. A constant or a variable is declared now if it has not been.
    pub(super) fn symbol(&mut self, attr: AttrId) -> Result<Symbol<'t>> {
        let Some(&symbol) = self.symbols.get(&attr) else {
            return Err(self.symbol_fault(self.at, attr, "is not defined"));
        };
        if symbol.progress == Progress::Done || keeps_its_place(symbol.summary.op_name) {
            return Ok(symbol);
        }
        if symbol.progress == Progress::Started {
            return Err(self.symbol_fault(self.at, attr, "is defined in terms of itself"));
        }
        let at = self.at;
        self.nested(|this| this.module_op(symbol.summary.at))?;
        self.at = at;
        Ok(symbol)
    }

    /// Reads and lowers the op that starts at this byte, unless a reference has led there before.
    pub(super) fn module_op(&mut self, start: usize) -> Result<()> {
        let cursor = Cursor::new(self.source.text, start);
        let wants_location = self.source.options.lines;
        let statement = self.parser(cursor).module_op(wants_location)?;
        self.at = statement.op.at;
        let name = match statement
            .op
            .attr("sym_name")
            .map(|name| &self.interner[name])
        {
            Some(Attr::String(name)) => name.clone(),
            _ => return self.unnamed_op(&statement),
        };
        let reference = self.interner.attr(Attr::Symbol(name.clone()));
        let symbol = self.symbols.get_mut(&reference);
        let Some(symbol) = symbol.filter(|it| it.progress == Progress::Waiting) else {
            return Ok(());
        };
        symbol.progress = Progress::Started;
        let id = symbol.id;
        self.named_op(&statement, id)?;
        self.symbols
            .entry(reference)
            .and_modify(|symbol| symbol.progress = Progress::Done);
        self.name(id, &name)
    }

    fn unnamed_op(&mut self, statement: &Statement<'t>) -> Result<()> {
        let op = &statement.op;
        match op.name {
            _ if op.attr("operands").is_some() => self.generic_global(statement, None),
            "EntryPoint" | "ARM.GraphEntryPoint" => self.entry_point(op),
            "ExecutionMode" => self.execution_mode(op),
            _ if op.is_constant() => self.constant_op(statement).map(drop),
            name if op.syntax.is_some_and(|syntax| syntax.shows("sym_name")) => Err(self.fault(
                format!("`spirv.{name}` needs a `sym_name` and cannot be nested"),
            )),
            _ => self.generic_global(statement, None),
        }
    }

    /// The reference in the op's `fn`, which must be to an op of this name.
    fn function_of(&mut self, op: &Op, wanted: &str) -> Result<AttrId> {
        let function = require(op, "fn")?.value;
        let found = self.symbol(function)?.summary.op_name;
        if found != wanted {
            return Err(self.fault(format!(
                "`spirv.{}` cannot refer to a `spirv.{found}`",
                op.name
            )));
        }
        Ok(function)
    }

    fn entry_point(&mut self, op: &Op) -> Result<()> {
        let mut list = Vec::new();
        let mut opcode = Opcode::GraphEntryPointARM;
        let mut body = "ARM.Graph";
        if op.name == "EntryPoint" {
            list.push(require(op, "execution_model")?.value);
            opcode = Opcode::EntryPoint;
            body = "func";
        }
        let function = self.function_of(op, body)?;
        list.push(function);
        match (op.attr("name"), &self.interner[function]) {
            (None, Attr::Symbol(name)) => list.push(self.interner.string(name.clone())),
            (name, _) => list.extend(name),
        }
        for variable in self.list(op, "interface") {
            let ty = self.symbol(variable)?.summary.ty;
            let pointer = ty.and_then(|ty| self.interner.pointer(ty));
            let class = pointer.map(|(_, class)| StorageClass::new(class));
            if !matches!(class, Some(StorageClass::Input | StorageClass::Output)) {
                self.least_version = FULL_INTERFACES;
            }
            list.push(variable);
        }
        self.emit_listed(opcode, &list)?;
        self.decorate(None, op, &["execution_model", "fn", "name", "interface"])
    }

    fn execution_mode(&mut self, op: &Op) -> Result<()> {
        let mut list = alloc::vec![
            self.function_of(op, "func")?,
            require(op, "execution_mode")?.value
        ];
        list.extend(self.list(op, "values"));
        // Where the mode takes ids, the values stand for constants.
        let mode = ExecutionModeKind::new(self.enumerant(op, "execution_mode", "ExecutionMode")?);
        let parameters = mode.info().map_or(&[][..], |info| info.parameters());
        let takes_ids = parameters
            .iter()
            .any(|it| matches!(it.kind(), OperandKind::Id(_)));
        let opcode = if takes_ids {
            Opcode::ExecutionModeId
        } else {
            Opcode::ExecutionMode
        };
        self.emit_listed(opcode, &list)?;
        self.decorate(None, op, &["execution_mode", "fn", "values"])
    }

    fn emit_listed(&mut self, opcode: Opcode, list: &[AttrId]) -> Result<()> {
        let info = opcode
            .info()
            .ok_or_else(|| self.fault(format!("the grammar has no {opcode}")))?;
        let words = self.listed_operands(info, list)?;
        self.emit(opcode, &[&words])
    }

    fn named_op(&mut self, statement: &Statement<'t>, id: u32) -> Result<()> {
        const OWN: [&str; 5] = [
            "type",
            "initializer",
            "default_value",
            "constituents",
            "constituent",
        ];
        let op = &statement.op;
        let (opcode, operands) = match op.name {
            "func" => return self.function(statement, id),
            "ARM.Graph" => return self.graph(statement, id),
            "GlobalVariable" => self.global_variable(op)?,
            "SpecConstant" => self.spec_constant(op)?,
            "SpecConstantComposite" => {
                self.spec_composite(op, Opcode::SpecConstantComposite, "constituents")?
            }
            "EXT.SpecConstantCompositeReplicate" => {
                self.spec_composite(op, Opcode::SpecConstantCompositeReplicateEXT, "constituent")?
            }
            _ => return self.generic_global(statement, Some(id)),
        };
        self.decorate(Some(id), op, &OWN)?;
        let (ty, rest) = operands.split_at(1);
        self.emit_located(op, Section::Global, opcode, &[ty, &[id], rest])
    }

    fn emit_located(
        &mut self,
        op: &Op,
        section: Section,
        opcode: Opcode,
        operands: &[&[u32]],
    ) -> Result<()> {
        let line = self.line(op)?.filter(|_| section == Section::Global);
        let Some(line) = line else {
            return self.emit_in(section, opcode, operands);
        };
        self.emit_in(section, Opcode::Line, &[&line])?;
        self.emit_in(section, opcode, operands)?;
        self.emit_in(section, Opcode::NoLine, &[])
    }

    fn global_variable(&mut self, op: &Op) -> Result<(Opcode, Vec<u32>)> {
        let ty = self.type_attr(op, "type")?;
        let Some((pointee, class)) = self.interner.pointer(ty) else {
            return Err(self.fault("a variable's type is a `!spirv.ptr`"));
        };
        let mut operands = alloc::vec![self.ty(ty)?, class];
        if let Some(value) = op.attr("initializer") {
            operands.push(self.constant(value, pointee)?);
        }
        Ok((Opcode::Variable, operands))
    }

    fn spec_constant(&mut self, op: &Op) -> Result<(Opcode, Vec<u32>)> {
        let default = self
            .interner
            .typed_constant(require(op, "default_value")?.value);
        match default
            .map(|it| self.constant_instruction(it.value, it.ty))
            .transpose()?
        {
            Some((Opcode::Constant, operands)) => Ok((Opcode::SpecConstant, operands)),
            Some((Opcode::ConstantTrue, operands)) => Ok((Opcode::SpecConstantTrue, operands)),
            Some((Opcode::ConstantFalse, operands)) => Ok((Opcode::SpecConstantFalse, operands)),
            _ => Err(self.fault("the default value must be a boolean, an integer or a float")),
        }
    }

    fn spec_composite(
        &mut self,
        op: &Op,
        opcode: Opcode,
        parts: &str,
    ) -> Result<(Opcode, Vec<u32>)> {
        let ty = self.type_attr(op, "type")?;
        let parts = self.interner.items(require(op, parts)?.value);
        let length = self
            .interner
            .length(ty)
            .filter(|_| opcode == Opcode::SpecConstantComposite);
        if let Some(length) = length.filter(|&length| length != parts.len()) {
            return Err(self.fault(format!(
                "expected {length} constituents, found {}",
                parts.len()
            )));
        }
        let mut operands = alloc::vec![self.ty(ty)?];
        for part in parts {
            operands.push(self.operand(part)?);
        }
        Ok((opcode, operands))
    }

    /// `"spirv.Name"() {sym_name, type, operands}`.
    fn generic_global(&mut self, statement: &Statement<'t>, id: Option<u32>) -> Result<()> {
        let op = &statement.op;
        let misplaced = || {
            Fault::new(
                op.at,
                format!("`spirv.{}` can only stand in a function", op.name),
            )
        };
        let has_values = !statement.operands.is_empty() || !statement.results.is_empty();
        if op.name.starts_with("mlir.") || has_values {
            return Err(misplaced());
        }
        let mut encoding = self.begin(op)?;
        let section = match encoding.info.section {
            Section::Function => return Err(misplaced()),
            section if encoding.opcode().is_ext_inst() => self.latest_body.unwrap_or(section),
            section => section,
        };
        let ty = match op.attr("type") {
            _ if !encoding.info.has_result_type() => None,
            Some(_) => Some(self.ty(self.type_attr(op, "type")?)?),
            None => Some(self.void()?),
        };
        self.finish_listed(&mut encoding, &self.list(op, "operands"))?;
        let id = encoding
            .info
            .has_result()
            .then(|| id.unwrap_or_else(|| self.fresh()));
        encoding.used.extend(["type".into(), "operands".into()]);
        self.decorate(id, op, &encoding.used)?;
        let operands = [ty.as_slice(), id.as_slice(), &encoding.words];
        self.emit_located(op, section, encoding.opcode(), &operands)
    }
}
