//! Operation tree to words. This file holds the output's sections and lowers the module op.

mod constants;
mod control;
mod decorations;
mod function;
mod operands;
mod symbols;
mod types;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use self::decorations::Decorations;
use self::symbols::Symbol;
use super::ParseOptions;
use super::ast::{Attribute, Op, Tables};
use super::enums::Enumeration;
use super::fault::{Depth, Fault, Result};
use super::instruction::is_made_up;
use super::terms::{Attr, AttrId, Terms, TypeId};
use crate::limits::MAX_INSTRUCTION_WORDS;
use crate::spec::words::push_string;
use crate::spec::{DecorationKind, GENERATOR, MAGIC, Opcode, Section, Version};

struct Lowerer<'a> {
    terms: Terms,
    value_types: Vec<TypeId>,
    options: &'a ParseOptions,
    /// Where each line of the text starts, if ops are to be located in it.
    line_starts: &'a [usize],
    /// The place in the text that is being lowered.
    at: usize,
    depth: Depth,
    bound: u32,
    /// Where deduction starts if the text states no version.
    least_version: Version,
    sections: [Vec<u32>; Section::Graph as usize + 1],
    /// Functions without a body, which must come before the others.
    declarations: Vec<u32>,
    /// The section of the latest function or graph.
    latest_body: Option<Section>,
    symbols: HashMap<Vec<u8>, Symbol<'a>>,
    /// Ids by the words and decorations of what they stand for.
    interned: HashMap<(Opcode, Vec<u32>, Decorations), u32>,
    types: types::State,
    constants: HashMap<(AttrId, TypeId), u32>,
    strings: HashMap<AttrId, u32>,
    /// Decorations by their names in lower case without underscores.
    decoration_names: HashMap<String, DecorationKind>,
    /// The kinds of decoration that are applied through groups.
    grouped: HashSet<u32>,
}

/// The words of the module.
pub(super) fn lower(
    tables: Tables,
    module: &Op,
    line_starts: &[usize],
    options: &ParseOptions,
) -> Result<Vec<u32>> {
    let mut lowerer = Lowerer {
        terms: tables.terms,
        value_types: tables.values,
        options,
        line_starts,
        at: module.at,
        depth: Depth::with_slack(options.limits.max_type_nesting),
        bound: 1,
        least_version: Version::new(1, 0),
        sections: Default::default(),
        declarations: Vec::new(),
        latest_body: None,
        symbols: HashMap::new(),
        interned: HashMap::new(),
        types: types::State::default(),
        constants: HashMap::new(),
        strings: HashMap::new(),
        decoration_names: decorations::names(),
        grouped: HashSet::new(),
    };
    let version = lowerer.module(module)?;
    let mut words = alloc::vec![
        MAGIC,
        version.unwrap_or(lowerer.least_version).word(),
        GENERATOR,
        lowerer.bound,
        0
    ];
    let (before, after) = lowerer.sections.split_at(Section::Function as usize);
    words.extend(
        before
            .iter()
            .chain([&lowerer.declarations])
            .chain(after)
            .flatten(),
    );
    Ok(words)
}

/// Appends an instruction whose operands are given in pieces.
fn push(out: &mut Vec<u32>, at: usize, opcode: Opcode, operands: &[&[u32]]) -> Result<()> {
    let count = 1 + operands.iter().map(|piece| piece.len()).sum::<usize>();
    if count > MAX_INSTRUCTION_WORDS {
        return Err(Fault::new(
            at,
            format!("{opcode} would have {count} words, and the format allows 65,535"),
        ));
    }
    out.push((count as u32) << 16 | u32::from(opcode.get()));
    operands
        .iter()
        .for_each(|piece| out.extend_from_slice(piece));
    Ok(())
}

impl<'a> Lowerer<'a> {
    fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.at, message)
    }

    fn fresh(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    fn emit_in(&mut self, section: Section, opcode: Opcode, operands: &[&[u32]]) -> Result<()> {
        self.check_size(self.sections[section as usize].len())?;
        push(
            &mut self.sections[section as usize],
            self.at,
            opcode,
            operands,
        )
    }

    /// Splats and aliases let a short text stand for a great many words.
    fn check_size(&self, words: usize) -> Result<()> {
        let limit = self.options.limits.max_module_bytes;
        if words > limit / 4 {
            Err(self.fault(format!(
                "the module's size in bytes is above the limit of {limit}"
            )))
        } else {
            Ok(())
        }
    }

    /// Appends an instruction to the section where it belongs.
    fn emit(&mut self, opcode: Opcode, operands: &[&[u32]]) -> Result<()> {
        self.emit_in(
            opcode.info().map_or(Section::Global, |info| info.section),
            opcode,
            operands,
        )
    }

    /// Declares `id`. `operands` start with the result type, if the instruction has one.
    fn declare(
        &mut self,
        id: u32,
        opcode: Opcode,
        operands: &[u32],
        decorations: &Decorations,
    ) -> Result<()> {
        let (ty, rest) = operands.split_at(
            opcode
                .info()
                .is_some_and(|info| info.has_result_type())
                .into(),
        );
        self.emit(opcode, &[ty, &[id], rest])?;
        self.apply(id, decorations)
    }

    /// As [`Self::declare`], but only once for equal instructions with equal decorations.
    fn intern(
        &mut self,
        opcode: Opcode,
        operands: Vec<u32>,
        decorations: Decorations,
    ) -> Result<u32> {
        let key = (opcode, operands, decorations);
        if let Some(&id) = self.interned.get(&key) {
            return Ok(id);
        }
        let id = self.fresh();
        self.declare(id, opcode, &key.1, &key.2)?;
        self.interned.insert(key, id);
        Ok(id)
    }

    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth.enter(self.at, "types, constants or symbols")?;
        let result = lower(self);
        self.depth.leave();
        result
    }

    fn string_words(&self, bytes: &[u8]) -> Result<Vec<u32>> {
        if bytes.contains(&0) {
            return Err(self.fault("a string holds a NUL, which would end it"));
        }
        let mut words = Vec::new();
        push_string(&mut words, bytes);
        Ok(words)
    }

    /// The words of a string attribute, or of a bare word.
    fn text_words(&self, attr: AttrId) -> Result<Vec<u32>> {
        match &self.terms[attr] {
            Attr::String(bytes) => self.string_words(bytes),
            Attr::Word(word) => self.string_words(word.as_bytes()),
            _ => Err(self.fault("expected a string")),
        }
    }

    fn word(&self, attr: AttrId) -> Result<u32> {
        self.terms
            .word(attr)
            .ok_or_else(|| self.fault("expected a 32-bit integer"))
    }

    fn name(&mut self, id: u32, name: &[u8]) -> Result<()> {
        if is_made_up(name) {
            Ok(())
        } else {
            self.emit(Opcode::Name, &[&[id], &self.string_words(name)?])
        }
    }

    fn require<'o>(&self, op: &'o Op, name: &str) -> Result<&'o Attribute> {
        op.attribute(name).ok_or_else(|| {
            Fault::new(
                op.at,
                format!("`spirv.{}` needs the attribute `{name}`", op.name),
            )
        })
    }

    fn enumerant(&self, op: &Op, name: &str, kind: &'static str) -> Result<u32> {
        let attr = self.require(op, name)?;
        Enumeration::named(kind).read(attr.at, &self.terms, attr.value)
    }

    fn type_attr(&self, op: &Op, name: &str) -> Result<TypeId> {
        let attr = self.require(op, name)?;
        let Attr::Type(ty) = self.terms[attr.value] else {
            return Err(Fault::new(attr.at, "expected a type"));
        };
        Ok(ty)
    }

    fn list(&self, op: &Op, name: &str) -> Vec<AttrId> {
        op.attr(name)
            .map(|list| self.terms.items(list))
            .unwrap_or_default()
    }

    /// The operands of the `OpLine` that an op should have.
    fn line(&mut self, op: &Op) -> Result<Option<[u32; 3]>> {
        if !self.options.lines {
            return Ok(None);
        }
        let (file, line, column) = match (op.location, &self.options.source_name) {
            (Some(location), _) => match self.terms[self
                .terms
                .forwards
                .get(&location)
                .copied()
                .unwrap_or(location)]
            {
                Attr::Location(Some(place)) => place,
                _ => return Ok(None),
            },
            (None, Some(name)) => {
                let line = self.line_starts.partition_point(|&start| start <= op.at);
                (
                    self.terms.string(name.as_str()),
                    line as u32,
                    (op.at - self.line_starts[line - 1] + 1) as u32,
                )
            }
            (None, None) => return Ok(None),
        };
        Ok(Some([self.operand(file)?, line, column]))
    }

    fn module(&mut self, module: &'a Op) -> Result<Option<Version>> {
        let version = module
            .attribute("vce_triple")
            .map(|triple| self.requirements(triple))
            .transpose()?;
        let addressing = self.enumerant(module, "addressing_model", "AddressingModel")?;
        let memory = self.enumerant(module, "memory_model", "MemoryModel")?;
        self.emit(Opcode::MemoryModel, &[&[addressing, memory]])?;
        self.set_array_lengths(self.list(module, "array_lengths"))?;
        for kind in self.list(module, "grouped_decorations") {
            self.grouped.insert(Enumeration::named("Decoration").read(
                module.at,
                &self.terms,
                kind,
            )?);
        }
        let ops = match module.blocks() {
            [] => &[],
            [only] => &only.ops[..],
            [_, second, ..] => return Err(Fault::new(second.at, "a module has only one block")),
        };
        self.collect_symbols(ops)?;
        for op in ops {
            self.module_op(op)?;
        }
        self.at = module.at;
        for unused in self.list(module, "unused_types") {
            self.operand(unused)?;
        }
        let blocks = match module.attr("implied_blocks") {
            Some(list) => self
                .terms
                .items(list)
                .into_iter()
                .map(|ty| self.operand(ty))
                .collect::<Result<Vec<_>>>()?,
            None => self
                .terms
                .implied_blocks()
                .into_iter()
                .filter_map(|ty| self.types.id(ty))
                .collect(),
        };
        let mut done = HashSet::new();
        for id in blocks.into_iter().filter(|&id| done.insert(id)) {
            self.emit(Opcode::Decorate, &[&[id, DecorationKind::Block.get()]])?;
        }
        Ok(version)
    }

    fn requirements(&mut self, triple: &Attribute) -> Result<Version> {
        let malformed = || {
            Fault::new(
                triple.at,
                "expected `#spirv.vce<v1.0, [capabilities], [extensions]>`",
            )
        };
        let parts = self
            .terms
            .values_of(triple.value, "vce")
            .unwrap_or_default();
        let [version, capabilities, extensions] = parts[..] else {
            return Err(malformed());
        };
        let number = self
            .terms
            .enumerant(version)
            .and_then(|word| word.strip_prefix('v')?.split_once('.'));
        let version = number.and_then(|(major, minor)| {
            Some(Version::new(major.parse().ok()?, minor.parse().ok()?))
        });
        let version = version.ok_or_else(malformed)?;
        if !(Version::new(1, 0)..=Version::NEWEST).contains(&version) {
            return Err(Fault::new(
                triple.at,
                format!(
                    "unknown version {version}; the newest is {}",
                    Version::NEWEST
                ),
            ));
        }
        for capability in self.terms.items(capabilities) {
            let capability =
                Enumeration::named("Capability").read(triple.at, &self.terms, capability)?;
            self.emit(Opcode::Capability, &[&[capability]])?;
        }
        for extension in self.terms.items(extensions) {
            self.emit(
                Opcode::Extension,
                &[&self.text_words(extension).map_err(|_| malformed())?],
            )?;
        }
        Ok(version)
    }
}
