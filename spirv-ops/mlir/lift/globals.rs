//! Lifting the ops at module level, functions and graphs aside.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::lifter::Lifter;
use super::survey::{Line, text_of};
use crate::ir::Operand;
use crate::mlir::enums::{Enumeration, is_bare};
use crate::mlir::fault::Result;
use crate::mlir::interned::{Attr, AttrId};
use crate::mlir::op::Op;
use crate::spec::{Opcode, OperandKind, Section, Trait};
use crate::{Id, OpRef, match_op, op};

impl<'s> Lifter<'s> {
    /// The name of the symbol that an id is, as a string.
    fn symbol_name(&mut self, id: Option<Id>) -> Option<AttrId> {
        match &self.interner[*self.symbols.get(&id?)?] {
            Attr::Symbol(name) => Some(self.interner.string(name.clone())),
            _ => None,
        }
    }

    /// An op named for the instruction's result.
    pub(super) fn symbol_op(
        &mut self,
        name: &'static str,
        instruction: OpRef,
        line: Line,
    ) -> Op<'static> {
        let mut op = Op {
            location: self.location(line),
            ..Op::new(name)
        };
        if let Some(name) = self.symbol_name(instruction.result()) {
            op.set("sym_name", name);
        }
        op
    }

    /// `#spirv.vce<version, capabilities, extensions>`.
    pub(super) fn requirements(&mut self) -> AttrId {
        let interner = &mut self.interner;
        let mut capabilities = Vec::new();
        let mut extensions = Vec::new();
        let kind = Enumeration::named("Capability");
        for op in self.survey.outer() {
            if let Some(value) = op.cast::<op::Capability>().map(|it| it.capability().get()) {
                capabilities.push(match kind.spell(value) {
                    Some(name) => interner.attr(Attr::Word(name.into())),
                    None => interner.int(value),
                });
            } else if op.opcode() == Opcode::Extension {
                let name = text_of(op);
                // Other bare words, such as `true`, might be read as something else.
                extensions.push(match is_bare(&name) && name.starts_with(b"SPV_") {
                    true => interner.attr(Attr::Word(String::from_utf8_lossy(&name).into())),
                    false => interner.string(name),
                });
            }
        }
        let version = Attr::Word(format!("v{}", self.survey.module.header().version()));
        let parts = [version, Attr::Array(capabilities), Attr::Array(extensions)];
        let parts = parts.map(|part| interner.attr(part));
        interner.dialect("vce", &parts)
    }

    /// Whether the op appears where it is used, or not at all.
    pub(super) fn is_written_elsewhere(&self, op: OpRef<'s>) -> bool {
        match (op.result(), op.opcode()) {
            (Some(id), _) => !self.symbols.contains_key(&id),
            (_, Opcode::Capability | Opcode::Extension | Opcode::TypeForwardPointer) => true,
            (_, Opcode::TypeStructContinuedINTEL) => true,
            _ => op.is(Trait::Debug) || op.section() == Some(Section::Annotation),
        }
    }

    pub(super) fn entry_point(&mut self, instruction: OpRef<'s>) -> Result<Op<'static>> {
        let mut op = Op::new("EntryPoint");
        let (function, interface): (Id, _) = match_op!(instruction {
            entry: op::EntryPoint => {
                let model = self.enumerant("ExecutionModel", entry.execution_model().get());
                op.set("execution_model", model);
                (entry.entry_point().into(), entry.interface())
            },
            entry: op::GraphEntryPointARM => {
                op = Op::new("ARM.GraphEntryPoint");
                (entry.graph().into(), entry.interface())
            },
            _ => return self.generic_global(instruction, Line::default()),
        });
        op.set("fn", self.operand(function)?);
        op.set("interface", self.operands(interface)?);
        let name = self.interner.string(text_of(instruction));
        if self.symbol_name(Some(function)) != Some(name) {
            op.annotate("name", name);
        }
        Ok(op)
    }

    pub(super) fn execution_mode(&mut self, instruction: OpRef<'s>) -> Result<Op<'static>> {
        let number = |operand: Operand| match operand.kind() {
            OperandKind::Integer | OperandKind::Enum(_) => operand.words().first().copied(),
            _ => None,
        };
        let numbers: Option<Vec<_>> = instruction.operands().skip(1).map(number).collect();
        let (Some(view), Some([mode, values @ ..])) =
            (instruction.cast::<op::ExecutionMode>(), numbers.as_deref())
        else {
            return self.generic_global(instruction, Line::default());
        };
        let mut op = Op::new("ExecutionMode");
        op.set("fn", self.operand(view.entry_point().into())?);
        op.set("execution_mode", self.enumerant("ExecutionMode", *mode));
        op.set("values", self.interner.ints(values));
        Ok(op)
    }

    pub(super) fn global(&mut self, instruction: OpRef<'s>, line: Line) -> Result<Op<'static>> {
        let name = match instruction.opcode() {
            Opcode::Variable => "GlobalVariable",
            Opcode::SpecConstant | Opcode::SpecConstantTrue | Opcode::SpecConstantFalse => {
                "SpecConstant"
            }
            Opcode::SpecConstantComposite => "SpecConstantComposite",
            Opcode::SpecConstantCompositeReplicateEXT => "EXT.SpecConstantCompositeReplicate",
            _ => return self.generic_global(instruction, line),
        };
        let (Some(ty), Some(id)) = (instruction.result_type(), instruction.result()) else {
            return self.generic_global(instruction, line);
        };
        let mut op = self.symbol_op(name, instruction, line);
        if name == "SpecConstant" {
            let constant = self.scalar(instruction)?;
            op.set("default_value", self.interner.typed(constant));
        } else {
            op.set("type", self.type_attr(ty)?);
        }
        match_op!(instruction {
            variable: op::Variable => {
                if let Some(value) = variable.initializer() {
                    op.set("initializer", self.initializer(value.into(), ty)?);
                }
            },
            _list: op::SpecConstantComposite => {
                let parts = self.constituents(instruction).0;
                op.set("constituents", self.operands(parts.into_iter())?);
            },
            splat: op::SpecConstantCompositeReplicateEXT => {
                op.set("constituent", self.operand(splat.value().into())?);
            },
            _ => {},
        });
        self.decorate(&mut op, id, None)?;
        Ok(op)
    }

    /// `"spirv.Name"() {sym_name, type, operands}`.
    fn generic_global(&mut self, instruction: OpRef<'s>, line: Line) -> Result<Op<'static>> {
        let mut op = Op::default();
        let opening = self.begin(&mut op, instruction)?;
        op.syntax = None;
        op.location = self.location(line);
        if let Some(name) = self.symbol_name(instruction.result()) {
            op.annotate("sym_name", name);
        }
        if let Some(ty) = instruction.result_type() {
            op.annotate("type", self.type_attr(ty)?);
        }
        let operands = self.listed(instruction, opening.told)?;
        if !operands.is_empty() {
            op.annotate("operands", self.interner.array(operands));
        }
        if let Some(id) = instruction.result() {
            self.decorate(&mut op, id, None)?;
        }
        Ok(op)
    }
}
