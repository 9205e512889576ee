//! Words to operation tree. This file lifts the module and the ops at module level.
//!
//! Every choice prefers what MLIR accepts, and falls back on an addition only to keep what has meaning.

mod constants;
mod control;
mod function;
mod layout;
mod operands;
mod source;
mod symbols;
mod types;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use self::constants::Constant;
use self::source::{Instruction, Source};
use super::ast::{Block, Document, Op, Tables};
use super::enums::Enumeration;
use super::fault::{Depth, Fault, Result};
use super::instruction::DECORATORS;
use super::print::is_bare;
use super::terms::{Attr, AttrId, Terms};
use crate::Limits;
use crate::spec::words::{string_bytes, string_words};
use crate::spec::{Opcode, OperandKind, Trait, Version};

struct Lifter<'s, 'm> {
    source: &'s Source<'m>,
    limits: &'s Limits,
    tables: Tables,
    /// The instruction being lifted, as a place in the module.
    at: usize,
    depth: Depth,
    symbols: HashMap<u32, Vec<u8>>,
    types: types::State,
    constants: HashMap<u32, Constant>,
    strings: HashMap<u32, AttrId>,
    /// The opcodes whose unused instructions have been given a place.
    housed: Vec<Opcode>,
}

pub(super) fn lift(words: &[u32], limits: &Limits) -> Result<Document> {
    let source = Source::new(words)?;
    let mut lifter = Lifter {
        source: &source,
        limits,
        tables: Tables::default(),
        at: 0,
        depth: Depth::with_slack(limits.max_type_nesting),
        symbols: symbols::assign(&source),
        types: types::State::new(&source),
        constants: HashMap::new(),
        strings: HashMap::new(),
        housed: Vec::new(),
    };
    let module = lifter.module(Version::from_word(words[1]))?;
    Ok(Document {
        tables: lifter.tables,
        module,
    })
}

impl<'m> Lifter<'_, 'm> {
    fn terms(&mut self) -> &mut Terms {
        &mut self.tables.terms
    }

    fn fault(&self, what: impl Into<String>) -> Fault {
        Fault::new(self.at, what)
    }

    fn definition(&self, id: u32) -> Result<Instruction<'m>> {
        self.source
            .definition(id)
            .ok_or_else(|| self.fault(format!("%{id}, which nothing defines")))
    }

    fn nested<T>(&mut self, lift: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth.enter(self.at, "types or constants")?;
        let result = lift(self);
        self.depth.leave();
        result
    }

    fn enumerant(&mut self, kind: &'static str, value: u32) -> AttrId {
        Enumeration::named(kind).attr(self.terms(), value)
    }

    fn array(&mut self, items: Vec<AttrId>) -> AttrId {
        self.terms().attr(Attr::Array(items))
    }

    fn operands(&mut self, ids: &[u32]) -> Result<AttrId> {
        let items = ids
            .iter()
            .map(|&id| self.operand(id))
            .collect::<Result<_>>()?;
        Ok(self.array(items))
    }

    fn type_attr(&mut self, id: u32) -> Result<AttrId> {
        let ty = self.ty(id)?;
        Ok(self.terms().attr(Attr::Type(ty)))
    }

    fn location(&mut self, instruction: Instruction<'m>) -> Option<AttrId> {
        let &[file, line, column] = instruction.line? else {
            return None;
        };
        let file = self.string(
            self.source
                .definition(file)
                .filter(|it| it.opcode() == Opcode::String)?,
        );
        Some(
            self.terms()
                .attr(Attr::Location(Some((file, line, column)))),
        )
    }

    /// An op named for the instruction's result.
    fn symbol_op(&mut self, name: &'static str, instruction: Instruction<'m>) -> Op {
        let mut op = Op {
            location: self.location(instruction),
            ..Op::new(name)
        };
        if let Some(name) = instruction.result().and_then(|id| self.symbols.get(&id)) {
            op.set("sym_name", self.tables.terms.string(&name[..]));
        }
        op
    }

    fn module(&mut self, version: Version) -> Result<Op> {
        let (mut module, mut body) = (Op::new("module"), Block::new(self.tables.new_block()));
        let mut entries = Vec::new();
        let mut rest = &self.source.instructions[..];
        while let Some((&instruction, after)) = rest.split_first() {
            let inside;
            (inside, rest) = after.split_at(after.iter().take_while(|it| it.is_local).count());
            self.at = instruction.at;
            match (instruction.opcode(), instruction.operands()) {
                (Opcode::Capability | Opcode::Extension, _) => {}
                (Opcode::MemoryModel, &[addressing, memory]) if module.attrs.is_empty() => {
                    module.set(
                        "addressing_model",
                        self.enumerant("AddressingModel", addressing),
                    );
                    module.set("memory_model", self.enumerant("MemoryModel", memory));
                }
                (Opcode::Function, _) => body.ops.push(self.function(instruction, inside)?),
                (Opcode::GraphARM, _) => body.ops.push(self.graph(instruction, inside)?),
                // MLIR wants these after what they refer to.
                (Opcode::EntryPoint | Opcode::GraphEntryPointARM, _) => {
                    entries.push(self.entry_point(instruction)?)
                }
                (Opcode::ExecutionMode | Opcode::ExecutionModeId, _) => {
                    entries.push(self.execution_mode(instruction)?)
                }
                _ if self.is_written_elsewhere(instruction) => {}
                _ => body.ops.push(self.global(instruction)?),
            }
        }
        if module.attrs.is_empty() {
            return Err(Fault::new(0, "a module without OpMemoryModel"));
        }
        body.ops.append(&mut entries);
        self.keep_unused(&mut module, &mut body)?;
        module.set("vce_triple", self.requirements(version));
        self.note_blocks(&mut module);
        // A group may put a decoration where the validator refuses it directly, so it stays in one.
        if !self.source.grouped.is_empty() {
            let kinds = self
                .source
                .grouped
                .iter()
                .map(|kind| self.enumerant("Decoration", kind.get()))
                .collect();
            module.annotate("grouped_decorations", self.array(kinds));
        }
        self.note_array_lengths(&mut module);
        module.region = Some(alloc::vec![body]);
        Ok(module)
    }

    fn requirements(&mut self, version: Version) -> AttrId {
        let (terms, mut capabilities, mut extensions) =
            (&mut self.tables.terms, Vec::new(), Vec::new());
        for instruction in &self.source.instructions {
            match (instruction.opcode(), instruction.operands()) {
                (Opcode::Capability, &[value]) => {
                    capabilities.push(match Enumeration::named("Capability").spell(value) {
                        Some(name) => terms.attr(Attr::Word(name)),
                        None => terms.int(value),
                    })
                }
                (Opcode::Extension, name) => extensions.push(match string_bytes(name) {
                    // Other bare words, such as `true`, might be read as something else.
                    name if is_bare(&name) && name.starts_with(b"SPV_") => {
                        terms.attr(Attr::Word(String::from_utf8_lossy(&name).into_owned()))
                    }
                    name => terms.string(name),
                }),
                _ => {}
            }
        }
        let parts = [
            Attr::Word(format!("v{version}")),
            Attr::Array(capabilities),
            Attr::Array(extensions),
        ];
        let parts = parts.map(|part| terms.attr(part));
        terms.dialect("vce", &parts)
    }

    /// Whether the instruction appears where it is used, or not at all.
    fn is_written_elsewhere(&self, instruction: Instruction<'m>) -> bool {
        let opcode = instruction.opcode();
        match instruction.result() {
            Some(id) => !self.symbols.contains_key(&id),
            None => {
                instruction.info.is(Trait::Debug)
                    || DECORATORS
                        .iter()
                        .any(|&(id, member)| opcode == id || opcode == member)
                    || matches!(
                        opcode,
                        Opcode::GroupDecorate
                            | Opcode::GroupMemberDecorate
                            | Opcode::TypeForwardPointer
                    )
            }
        }
    }

    /// A decoration has meaning even if nothing uses the type or constant that has it.
    fn keep_unused(&mut self, module: &mut Op, body: &mut Block) -> Result<()> {
        let (mut types, mut constants) = (Vec::new(), Vec::new());
        // Backwards, so that what an unused one is made of counts as used.
        for &instruction in self.source.instructions.iter().rev() {
            self.finish_structs()?;
            let Some(id) = instruction
                .result()
                .filter(|&id| !self.source.notes(id).is_empty())
            else {
                continue;
            };
            self.at = instruction.at;
            if instruction.info.is(Trait::Type) && !self.types.is_lifted(id) {
                // One that is spelled like a type in use is that type.
                let (known, ty) = (self.terms().types().len(), self.type_attr(id)?);
                types.extend((self.terms().types().len() > known).then_some(ty));
            } else if constants::is_plain(instruction) && !self.constants.contains_key(&id) {
                constants.push(self.constant_op(instruction)?);
            }
        }
        self.finish_structs()?;
        body.ops.splice(..0, constants.into_iter().rev());
        if !types.is_empty() {
            types.reverse();
            module.annotate("unused_types", self.array(types));
        }
        Ok(())
    }

    fn entry_point(&mut self, instruction: Instruction<'m>) -> Result<Op> {
        let (mut op, operands) = match *instruction.operands() {
            [model, ref operands @ ..] if instruction.opcode() == Opcode::EntryPoint => {
                let mut op = Op::new("EntryPoint");
                op.set("execution_model", self.enumerant("ExecutionModel", model));
                (op, operands)
            }
            ref operands => (Op::new("ARM.GraphEntryPoint"), operands),
        };
        let (name, interface) = operands[1..].split_at(string_words(&operands[1..]).unwrap_or(0));
        op.set("fn", self.operand(operands[0])?);
        op.set("interface", self.operands(interface)?);
        if self
            .symbols
            .get(&operands[0])
            .is_none_or(|symbol| *symbol != *string_bytes(name))
        {
            op.annotate("name", self.terms().string(string_bytes(name)));
        }
        Ok(op)
    }

    fn execution_mode(&mut self, instruction: Instruction<'m>) -> Result<Op> {
        let is_number = |kind| matches!(kind, OperandKind::Integer | OperandKind::Enum(_));
        let is_plain = self
            .source
            .slots(instruction)
            .skip(1)
            .all(|slot| is_number(slot.kind));
        let (Opcode::ExecutionMode, [function, mode, values @ ..], true) =
            (instruction.opcode(), instruction.operands(), is_plain)
        else {
            return self.generic_global(instruction);
        };
        let mut op = Op::new("ExecutionMode");
        op.set("fn", self.operand(*function)?);
        op.set("execution_mode", self.enumerant("ExecutionMode", *mode));
        op.set("values", self.terms().ints(values));
        Ok(op)
    }

    fn global(&mut self, instruction: Instruction<'m>) -> Result<Op> {
        let Some(name) = symbols::dialect_op(instruction) else {
            return self.generic_global(instruction);
        };
        let (mut op, &[_, ty, id, ref operands @ ..]) =
            (self.symbol_op(name, instruction), instruction.words)
        else {
            return self.generic_global(instruction);
        };
        if name == "SpecConstant" {
            let constant = self.scalar(instruction)?;
            op.set("default_value", self.typed(&constant));
        } else {
            op.set("type", self.type_attr(ty)?);
        }
        match (instruction.opcode(), operands) {
            (Opcode::Variable, &[_, value]) => op.set("initializer", self.initializer(value, ty)?),
            (Opcode::SpecConstantComposite, parts) => op.set("constituents", self.operands(parts)?),
            (Opcode::SpecConstantCompositeReplicateEXT, &[part]) => {
                op.set("constituent", self.operand(part)?)
            }
            _ => {}
        }
        self.decorate(&mut op, id, None)?;
        Ok(op)
    }

    /// `"spirv.Name"() {sym_name, type, operands}`.
    fn generic_global(&mut self, instruction: Instruction<'m>) -> Result<Op> {
        let (mut op, _, slots) = self.begin(instruction)?;
        op.attrs.append(&mut self.symbol_op("", instruction).attrs);
        op.location = self.location(instruction);
        if let Some(ty) = instruction.result_type() {
            op.annotate("type", self.type_attr(ty)?);
        }
        let operands = self.listed(instruction, slots)?;
        if !operands.is_empty() {
            op.annotate("operands", self.array(operands));
        }
        op.attrs.iter_mut().for_each(|attr| attr.inherent = false);
        instruction
            .result()
            .map_or(Ok(()), |id| self.decorate(&mut op, id, None))?;
        Ok(Op { syntax: None, ..op })
    }
}
