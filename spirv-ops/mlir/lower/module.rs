//! Lowering the module op, and putting the sections together.

use alloc::format;
use alloc::vec::Vec;
use core::mem;

use hashbrown::HashSet;

use super::lowerer::{Lowerer, Source};
use super::words::replace_ids;
use crate::mlir::enums::Enumeration;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::interned::Attr;
use crate::mlir::op::{Attribute, Op};
use crate::mlir::parse::{Cursor, Outline};
use crate::spec::{DecorationKind, GENERATOR, HEADER_WORDS, MAGIC, Opcode, Section, Version};

pub(in crate::mlir) struct Lowered {
    pub words: Vec<u32>,
    /// Where the `spirv.module` stands in the text.
    pub at: usize,
    pub states_requirements: bool,
}

pub(in crate::mlir) fn lower(source: Source<'_>) -> Result<Lowered> {
    let mut lowerer = Lowerer::new(source);
    let outline = lowerer
        .parser(Cursor::new(source.text, source.start))
        .outline()?;
    let at = outline.module.at;
    let version = lowerer.module(outline)?;
    let words = lowerer.finish(version)?;
    Ok(Lowered {
        words,
        at,
        states_requirements: version.is_some(),
    })
}

impl<'t> Lowerer<'t> {
    fn module(&mut self, outline: Outline<'t>) -> Result<Option<Version>> {
        let Outline {
            module,
            starts,
            symbols,
            ..
        } = outline;
        self.at = module.at;
        let triple = module.attribute("vce_triple");
        self.allows_long_composites = triple.is_none();
        let version = triple.map(|triple| self.requirements(triple)).transpose()?;
        let addressing = self.enumerant(&module, "addressing_model", "AddressingModel")?;
        let memory = self.enumerant(&module, "memory_model", "MemoryModel")?;
        self.emit(Opcode::MemoryModel, &[&[addressing, memory]])?;
        self.read_additions(&module)?;
        self.add_symbols(symbols)?;
        for start in starts {
            self.module_op(start)?;
        }
        self.at = module.at;
        for unused in self.list(&module, "unused_types") {
            self.operand(unused)?;
        }
        self.mark_blocks(&module)?;
        Ok(version)
    }

    /// The attributes that say how types and decorations are written.
    fn read_additions(&mut self, module: &Op) -> Result<()> {
        for length in self.list(module, "array_lengths") {
            let plain = self.interner.int(self.word(length)?);
            self.types.lengths.insert(plain, length);
        }
        for pointer in self.list(module, "forward_pointers") {
            let Attr::Type(pointer) = self.interner[pointer] else {
                return Err(self.fault("`forward_pointers` lists types"));
            };
            self.types.forward.insert(pointer);
        }
        for kind in self.list(module, "grouped_decorations") {
            self.grouped
                .insert(Enumeration::decoration().read(self.at, &self.interner, kind)?);
        }
        Ok(())
    }

    fn mark_blocks(&mut self, module: &Op) -> Result<()> {
        let mut blocks = Vec::new();
        if module.attr("implied_blocks").is_some() {
            for ty in self.list(module, "implied_blocks") {
                blocks.push(self.operand(ty)?);
            }
        } else {
            let implied = self.interner.implied_blocks();
            blocks.extend(implied.iter().filter_map(|ty| self.types.ids.get(ty)));
        }
        let mut done = HashSet::new();
        for id in blocks.into_iter().filter(|&id| done.insert(id)) {
            self.emit(Opcode::Decorate, &[&[id, DecorationKind::Block.get()]])?;
        }
        Ok(())
    }

    fn requirements(&mut self, triple: &Attribute) -> Result<Version> {
        const FORM: &str = "expected `#spirv.vce<v1.0, [capabilities], [extensions]>`";
        let malformed = || Fault::new(triple.at, FORM);
        let parts = self
            .interner
            .values_of(triple.value, "vce")
            .unwrap_or_default();
        let [version, capabilities, extensions] = parts[..] else {
            return Err(malformed());
        };
        let version = self.interner.enumerant(version).and_then(parse_version);
        let version = version.ok_or_else(malformed)?;
        if !(Version::new(1, 0)..=Version::NEWEST).contains(&version) {
            let message = format!(
                "unknown version {version}; the newest is {}",
                Version::NEWEST
            );
            return Err(Fault::new(triple.at, message));
        }
        let kind = Enumeration::named("Capability");
        for capability in self.interner.items(capabilities) {
            let capability = kind.read(triple.at, &self.interner, capability)?;
            self.emit(Opcode::Capability, &[&[capability]])?;
        }
        let extensions = self.interner.items(extensions);
        for &extension in &extensions {
            let name = self.text_words(extension).map_err(|_| malformed())?;
            self.emit(Opcode::Extension, &[&name])?;
        }
        let has = |name| {
            extensions
                .iter()
                .any(|&it| self.interner.enumerant(it) == Some(name))
        };
        let options = self.source.options;
        if options.pedantic && options.lines && !has("SPV_KHR_non_semantic_info") {
            // MLIR's tests expect these words.
            return Err(self.fault("SPV_KHR_non_semantic_info extension not available"));
        }
        self.allows_long_composites = has("SPV_INTEL_long_composites");
        Ok(version)
    }

    fn finish(mut self, version: Option<Version>) -> Result<Vec<u32>> {
        let anchors = self.anchors.values();
        let loose = anchors.filter(|(stand_in, _)| !self.replacements.contains_key(stand_in));
        if let Some(at) = loose.map(|&(_, at)| at).min() {
            return Err(Fault::new(at, "no `spirv.mlir.decorate` sets this anchor"));
        }
        let version = version.unwrap_or(self.least_version);
        let mut before = alloc::vec![MAGIC, version.word(), GENERATOR, self.bound, 0];
        for section in &mut self.sections[..Section::Function as usize] {
            before.append(&mut mem::take(section));
        }
        before.append(&mut self.declarations);
        // The functions are most of a module, so they stay in their memory.
        let mut words = mem::take(&mut self.sections[Section::Function as usize]);
        let graphs = &self.sections[Section::Graph as usize];
        words.reserve_exact(before.len() + graphs.len());
        words.splice(..0, before);
        words.extend(graphs);
        if !self.replacements.is_empty() {
            replace_ids(&mut words[HEADER_WORDS..], &self.replacements);
        }
        Ok(words)
    }
}

/// `v1.3`.
fn parse_version(word: &str) -> Option<Version> {
    let (major, minor) = word.strip_prefix('v')?.split_once('.')?;
    Some(Version::new(major.parse().ok()?, minor.parse().ok()?))
}
