//! Lowering the ops at module level, and the symbols that they define.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Lowerer, push};
use crate::analysis::FULL_INTERFACES;
use crate::mlir::ast::Op;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::terms::{Attr, AttrId, TypeId};
use crate::spec::{Opcode, Section, StorageClass};

#[derive(Clone, Copy)]
pub(super) struct Symbol<'a> {
    pub id: u32,
    pub op: &'a Op,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Started,
    Done,
}

/// Whether the op stays where the text has it, because references to it may point forward.
fn keeps_its_place(op: &Op) -> bool {
    matches!(&*op.name, "func" | "ARM.Graph") || op.name.starts_with("ExtInst")
}

impl<'a> Lowerer<'a> {
    fn symbol_name(&self, op: &Op) -> Option<Vec<u8>> {
        let Attr::String(name) = &self.terms[op.attr("sym_name")?] else {
            return None;
        };
        Some(name.clone())
    }

    pub(super) fn collect_symbols(&mut self, ops: &'a [Op]) -> Result<()> {
        for op in ops {
            let Some(name) = self.symbol_name(op) else {
                continue;
            };
            let symbol = Symbol {
                id: self.fresh(),
                op,
                progress: Progress::Waiting,
            };
            if self.symbols.insert(name.clone(), symbol).is_some() {
                return Err(Fault::new(
                    op.at,
                    format!("`@{}` is already defined", String::from_utf8_lossy(&name)),
                ));
            }
        }
        Ok(())
    }

    /// The symbol that `attr` names. A constant or a variable is declared now if it has not been.
    pub(super) fn symbol(&mut self, attr: AttrId) -> Result<Symbol<'a>> {
        let Attr::Symbol(name) = &self.terms[attr] else {
            return Err(self.fault("expected a symbol such as `@name`"));
        };
        let shown = || String::from_utf8_lossy(name);
        let symbol = *self
            .symbols
            .get(name)
            .ok_or_else(|| self.fault(format!("`@{}` is not defined", shown())))?;
        if symbol.progress == Progress::Done || keeps_its_place(symbol.op) {
            return Ok(symbol);
        }
        if symbol.progress == Progress::Started {
            return Err(self.fault(format!("`@{}` is defined in terms of itself", shown())));
        }
        let at = self.at;
        self.nested(|this| this.module_op(symbol.op))?;
        self.at = at;
        Ok(symbol)
    }

    /// The type of the value that a symbol stands for.
    pub(super) fn symbol_type(&self, symbol: Symbol<'a>) -> Option<TypeId> {
        match symbol.op.attr("default_value") {
            Some(value) => self.typed_constant(value).map(|(_, ty, _)| ty),
            None => self.type_attr(symbol.op, "type").ok(),
        }
    }

    pub(super) fn module_op(&mut self, op: &'a Op) -> Result<()> {
        self.at = op.at;
        let Some((name, symbol)) = self
            .symbol_name(op)
            .and_then(|name| self.symbols.get_mut(&name).map(|it| (name, it)))
        else {
            return self.unnamed_op(op);
        };
        if symbol.progress != Progress::Waiting {
            return Ok(());
        }
        symbol.progress = Progress::Started;
        let id = symbol.id;
        self.named_op(op, id)?;
        self.symbols
            .entry_ref(&name[..])
            .and_modify(|symbol| symbol.progress = Progress::Done);
        self.name(id, &name)
    }

    fn unnamed_op(&mut self, op: &'a Op) -> Result<()> {
        let (opcode, mut list) = match &*op.name {
            _ if op.attr("operands").is_some() => return self.generic_global(op, None),
            "EntryPoint" => (
                Opcode::EntryPoint,
                alloc::vec![self.require(op, "execution_model")?.value],
            ),
            "ARM.GraphEntryPoint" => (Opcode::GraphEntryPointARM, Vec::new()),
            "ExecutionMode" => (Opcode::ExecutionMode, Vec::new()),
            "Constant" | "Undef" | "EXT.ConstantCompositeReplicate" => {
                return self.constant_op(op).map(drop);
            }
            _ if op.syntax.is_some_and(|syntax| syntax.shows("sym_name")) => {
                return Err(self.fault(format!(
                    "`spirv.{}` needs a `sym_name` and cannot be nested",
                    op.name
                )));
            }
            _ => return self.generic_global(op, None),
        };
        let function = self.require(op, "fn")?.value;
        let target = self.symbol(function)?;
        if target.op.name
            != if opcode == Opcode::GraphEntryPointARM {
                "ARM.Graph"
            } else {
                "func"
            }
        {
            return Err(self.fault(format!(
                "`spirv.{}` cannot refer to a `spirv.{}`",
                op.name, target.op.name
            )));
        }
        list.push(function);
        if opcode == Opcode::ExecutionMode {
            list.push(self.require(op, "execution_mode")?.value);
            list.extend(self.list(op, "values"));
        } else {
            list.extend(op.attr("name").or(target.op.attr("sym_name")));
            for variable in self.list(op, "interface") {
                let ty = self
                    .symbol(variable)
                    .map(|symbol| self.symbol_type(symbol))?;
                let class = ty
                    .and_then(|ty| self.terms.pointer(ty))
                    .map(|(_, class)| StorageClass::new(class));
                if !matches!(class, Some(StorageClass::Input | StorageClass::Output)) {
                    self.least_version = FULL_INTERFACES;
                }
                list.push(variable);
            }
        }
        let words = opcode
            .info()
            .map(|info| self.listed_operands(info, &list))
            .transpose()?
            .unwrap_or_default();
        self.emit(opcode, &[&words])?;
        self.decorate(
            None,
            op,
            &[
                "execution_model",
                "execution_mode",
                "fn",
                "name",
                "interface",
                "values",
            ],
        )
    }

    fn named_op(&mut self, op: &'a Op, id: u32) -> Result<()> {
        let (opcode, operands) = match &*op.name {
            "func" => return self.function(op, id),
            "ARM.Graph" => return self.graph(op, id),
            "GlobalVariable" => self.global_variable(op)?,
            "SpecConstant" => self.spec_constant(op)?,
            "SpecConstantComposite" => {
                self.spec_composite(op, Opcode::SpecConstantComposite, "constituents")?
            }
            "EXT.SpecConstantCompositeReplicate" => {
                self.spec_composite(op, Opcode::SpecConstantCompositeReplicateEXT, "constituent")?
            }
            _ => return self.generic_global(op, Some(id)),
        };
        self.decorate(
            Some(id),
            op,
            &[
                "type",
                "initializer",
                "default_value",
                "constituents",
                "constituent",
            ],
        )?;
        self.emit_located(
            op,
            Section::Global,
            opcode,
            &[&operands[..1], &[id], &operands[1..]],
        )
    }

    fn emit_located(
        &mut self,
        op: &Op,
        section: Section,
        opcode: Opcode,
        operands: &[&[u32]],
    ) -> Result<()> {
        let line = self.line(op)?.filter(|_| section == Section::Global);
        let out = &mut self.sections[section as usize];
        line.map_or(Ok(()), |line| push(out, op.at, Opcode::Line, &[&line]))?;
        push(out, op.at, opcode, operands)?;
        line.map_or(Ok(()), |_| push(out, op.at, Opcode::NoLine, &[]))
    }

    fn global_variable(&mut self, op: &'a Op) -> Result<(Opcode, Vec<u32>)> {
        let ty = self.type_attr(op, "type")?;
        let (pointee, class) = self
            .terms
            .pointer(ty)
            .ok_or_else(|| self.fault("a variable's type is a `!spirv.ptr`"))?;
        let mut operands = alloc::vec![self.ty(ty)?, class];
        operands.extend(
            op.attr("initializer")
                .map(|value| self.constant(value, pointee))
                .transpose()?,
        );
        Ok((Opcode::Variable, operands))
    }

    fn spec_constant(&mut self, op: &'a Op) -> Result<(Opcode, Vec<u32>)> {
        let parts = self.typed_constant(self.require(op, "default_value")?.value);
        match parts
            .map(|(value, ty, _)| self.constant_instruction(value, ty))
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
        op: &'a Op,
        opcode: Opcode,
        parts: &str,
    ) -> Result<(Opcode, Vec<u32>)> {
        let (ty, parts) = (
            self.type_attr(op, "type")?,
            self.terms.items(self.require(op, parts)?.value),
        );
        let length = self
            .terms
            .length(ty)
            .filter(|_| opcode == Opcode::SpecConstantComposite);
        if let Some(length) = length.filter(|&length| length != parts.len()) {
            return Err(self.fault(format!(
                "expected {length} constituents, found {}",
                parts.len()
            )));
        }
        let ty = self.ty(ty);
        Ok((
            opcode,
            [ty].into_iter()
                .chain(parts.into_iter().map(|part| self.operand(part)))
                .collect::<Result<_>>()?,
        ))
    }

    /// `"spirv.Name"() {sym_name, type, operands}`.
    fn generic_global(&mut self, op: &'a Op, id: Option<u32>) -> Result<()> {
        let misplaced = || {
            Fault::new(
                op.at,
                format!("`spirv.{}` can only stand in a function", op.name),
            )
        };
        if op.name.starts_with("mlir.") || !op.operands.is_empty() || !op.results.is_empty() {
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
        self.emit_located(
            op,
            section,
            encoding.opcode(),
            &[ty.as_slice(), id.as_slice(), &encoding.words],
        )
    }

    /// The type of an op's one result.
    pub(super) fn result_type(&self, op: &Op) -> Result<TypeId> {
        match op.results[..] {
            [result] => Ok(self.value_types[result.0]),
            _ => Err(Fault::new(
                op.at,
                format!("`spirv.{}` has one result", op.name),
            )),
        }
    }

    /// The id of a constant or an undefined value.
    pub(super) fn constant_op(&mut self, op: &'a Op) -> Result<u32> {
        let value = match &*op.name {
            "Undef" => self.terms.dialect("undef", &[]),
            "Constant" => self.require(op, "value")?.value,
            _ => self
                .terms
                .dialect("replicate", &[self.require(op, "value")?.value]),
        };
        let (ty, decorations) = (self.result_type(op)?, self.op_decorations(op, &["value"])?);
        if decorations.list.is_empty() {
            return self.constant(value, ty);
        }
        let (opcode, operands) = self.constant_instruction(value, ty)?;
        self.intern(opcode, operands, decorations)
    }
}
