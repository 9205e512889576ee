//! Writing the module op and what stands in it.

use alloc::format;
use alloc::vec::Vec;
use core::mem;

use hashbrown::HashSet;

use super::body::Writer;
use super::declarations::Unused;
use super::lifter::Lifter;
use super::survey::{Line, Survey, fault};
use crate::ir::OpView;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::interned::{Attr, AttrId, TypeId};
use crate::mlir::op::Op;
use crate::mlir::options::{PrintOptions, deepest_type};
use crate::mlir::print::{Name, Printer, Sink, Statement, Value};
use crate::spec::{Opcode, Trait};
use crate::{Module, OpRef, op};

pub(in crate::mlir) fn write_module(
    module: &Module,
    options: &PrintOptions,
    sink: Sink,
) -> Result<()> {
    let survey = Survey::new(module)?;
    let model = survey.outer().find_map(OpRef::cast::<op::MemoryModel>);
    let model = model.ok_or_else(|| Fault::new(0, "a module without OpMemoryModel"))?;
    let mut lifter = Lifter::new(&survey, options.locations);
    let mut printer = Printer::new(sink, options);
    let unused = lifter.declare_all(&mut printer, deepest_type(&module.limits()))?;
    let mut writer = Writer::new(lifter, printer);
    let op = writer.module_op(model, &unused);
    let opened = writer.open(op.into())?;
    for &id in &unused.constants {
        let (op, ty) = writer.lifter.constant_op(id)?;
        let results = alloc::vec![Value {
            name: Name::Plain(0),
            ty
        }];
        writer.write(&Statement {
            results,
            ..op.into()
        })?;
    }
    writer.globals(*model)?;
    writer.close(&opened)?;
    writer.printer.flush()
}

impl<'s> Writer<'s, '_> {
    fn module_op(&mut self, model: op::MemoryModel, unused: &Unused) -> Op<'static> {
        let forward = self.forward_pointers();
        let lifter = &mut self.lifter;
        let mut op = Op::new("module");
        let addressing = lifter.enumerant("AddressingModel", model.addressing_model().get());
        op.set("addressing_model", addressing);
        let memory = lifter.enumerant("MemoryModel", model.memory_model().get());
        op.set("memory_model", memory);
        op.set("vce_triple", lifter.requirements());
        // A reader must not take other structs for a `Block` than those which leave it unsaid.
        let mut blocks = lifter.types.empty_blocks.clone();
        let mut listed = HashSet::new();
        blocks.retain(|&ty| listed.insert(ty));
        if HashSet::from_iter(lifter.interner.implied_blocks()) != listed {
            let blocks = type_attrs(lifter, blocks);
            op.annotate("implied_blocks", lifter.interner.array(blocks));
        }
        // A group may put a decoration where the validator refuses it directly, so it stays in one.
        let grouped = lifter.survey.grouped.iter();
        let grouped = grouped
            .map(|it| lifter.enumerant("Decoration", it.get()))
            .collect();
        let lengths = lifter.types.odd_lengths.values().copied().collect();
        let lists = [
            ("grouped_decorations", grouped),
            ("array_lengths", lengths),
            ("forward_pointers", type_attrs(lifter, forward)),
            ("unused_types", unused.types.clone()),
        ];
        for (name, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            op.annotate(name, lifter.interner.array(list));
        }
        op
    }

    /// The pointers that are declared forward where a reader would see no need. It matters: what
    /// lies behind them does not count among the things that a variable holds.
    fn forward_pointers(&self) -> Vec<TypeId> {
        let lifter = &self.lifter;
        let declared = lifter.survey.forward_pointers.iter();
        let lifted = declared.filter_map(|&id| lifter.types.lifted[id]);
        let is_hidden = |(pointee, _)| !self.printer.aliases.is_spelled_inside_itself(pointee);
        let needs_listing = |&ty: &TypeId| lifter.interner.pointer(ty).is_some_and(is_hidden);
        lifted.filter(needs_listing).collect()
    }

    fn globals(&mut self, model: OpRef) -> Result<()> {
        let survey = self.lifter.survey;
        let mut line = Line::default();
        let is_graph_entry = |op: &OpRef| op.opcode() == Opcode::GraphEntryPointARM;
        let mut graph_entries: Vec<_> = survey.outer().filter(is_graph_entry).collect();
        let mut entries = Vec::new();
        let mut are_sequels_written = false;
        for op in survey.outer() {
            self.lifter.visit(op);
            match op.opcode() {
                _ if line.follow(op) || op.handle() == model.handle() => {}
                Opcode::Function => self.function(view(op)?, mem::take(&mut line))?,
                Opcode::GraphARM => {
                    self.entries(graph_entries.drain(..))?;
                    self.graph(view(op)?, mem::take(&mut line))?;
                }
                Opcode::GraphEntryPointARM => {}
                // MLIR wants these after what they refer to.
                Opcode::EntryPoint | Opcode::ExecutionMode | Opcode::ExecutionModeId => {
                    entries.push(op)
                }
                _ if self.lifter.is_written_elsewhere(op) => {}
                _ if op.is(Trait::Continued) && are_sequels_written => {}
                _ => {
                    let op = self.lifter.global(op, line)?;
                    self.write(&op.into())?;
                }
            }
            if op.next().is_some_and(|next| next.is(Trait::Continued)) && !op.is(Trait::Continued) {
                are_sequels_written = self.lifter.constituents(op).1;
            }
        }
        self.entries(graph_entries.into_iter().chain(entries))
    }

    fn entries(&mut self, entries: impl Iterator<Item = OpRef<'s>>) -> Result<()> {
        for entry in entries {
            self.lifter.visit(entry);
            let op = match entry.opcode() {
                Opcode::ExecutionMode | Opcode::ExecutionModeId => {
                    self.lifter.execution_mode(entry)?
                }
                _ => self.lifter.entry_point(entry)?,
            };
            self.write(&op.into())?;
        }
        Ok(())
    }
}

fn type_attrs(lifter: &mut Lifter, types: Vec<TypeId>) -> Vec<AttrId> {
    types
        .into_iter()
        .map(|ty| lifter.interner.attr(Attr::Type(ty)))
        .collect()
}

fn view<'m, V: OpView<'m>>(op: OpRef<'m>) -> Result<V> {
    op.cast()
        .ok_or_else(|| fault(op, format!("a malformed {}", op.opcode())))
}
