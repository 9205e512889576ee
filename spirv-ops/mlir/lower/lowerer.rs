//! The state of lowering: the output's sections, and the ids given so far.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::words::{Line, push};
use crate::Limit;
use crate::limits::MAX_INSTRUCTION_WORDS;
use crate::mlir::enums::Enumeration;
use crate::mlir::fault::{Depth, Fault, Result};
use crate::mlir::instruction::is_made_up;
use crate::mlir::interned::{Attr, AttrId, TypeId};
use crate::mlir::interner::Interner;
use crate::mlir::op::{Attribute, Location, Op, SourceLine};
use crate::mlir::options::ParseOptions;
use crate::mlir::parse::{Cursor, Definitions, Parser, Summary};
use crate::spec::words::push_string;
use crate::spec::{DecorationKind, OpInfo, Opcode, Section, Version};

/// One module's text, and how to read it.
#[derive(Clone, Copy)]
pub(in crate::mlir) struct Source<'t> {
    /// From the start of the file to the end of the module's part.
    pub text: &'t str,
    /// Where the module's part starts.
    pub start: usize,
    /// Where each line starts, if ops are to be located in the text.
    pub line_starts: &'t [usize],
    pub options: &'t ParseOptions,
    pub max_type_nesting: usize,
}

#[derive(Default)]
pub(super) struct Decorations {
    /// Instructions without their target.
    pub list: Vec<(Opcode, Vec<u32>)>,
    /// Keeps a type apart from others that are otherwise equal.
    pub distinct: Option<AttrId>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    Waiting,
    Started,
    Done,
}

#[derive(Clone, Copy)]
pub(super) struct Symbol<'t> {
    pub id: u32,
    pub summary: Summary<'t>,
    pub progress: Progress,
}

#[derive(Default)]
pub(super) struct TypeState {
    pub ids: HashMap<TypeId, u32>,
    /// The identified structs whose members are being lowered.
    pub open: HashSet<TypeId>,
    /// Pointers that so far have only an `OpTypeForwardPointer`.
    pub promised: VecDeque<(TypeId, u32)>,
    /// Pointers that get an `OpTypeForwardPointer` even if they need none.
    pub forward: HashSet<TypeId>,
    /// How many types are being lowered, one inside the other.
    pub nesting: usize,
    /// The constant to use for an array's length in place of the `i32`.
    pub lengths: HashMap<AttrId, AttrId>,
}

pub(super) struct Lowerer<'t> {
    pub source: Source<'t>,
    pub interner: Interner,
    pub definitions: Definitions<'t>,
    /// The place in the text that is being lowered.
    pub at: usize,
    depth: Depth,
    pub bound: u32,
    /// Where deduction starts if the text states no version.
    pub least_version: Version,
    /// Whether a composite may go on in further instructions.
    pub allows_long_composites: bool,
    pub sections: [Vec<u32>; Section::Graph as usize + 1],
    /// Functions without a body, which must come before the others.
    pub declarations: Vec<u32>,
    /// The section of the latest function or graph.
    pub latest_body: Option<Section>,
    pub symbols: HashMap<AttrId, Symbol<'t>>,
    /// Ids by the words and decorations of what they stand for.
    pub declared: HashMap<Box<[u32]>, u32>,
    pub types: TypeState,
    pub constants: HashMap<(AttrId, TypeId), u32>,
    pub strings: HashMap<AttrId, u32>,
    /// The stand-in for each anchor's id, and where it is first mentioned.
    pub anchors: HashMap<u32, (u32, usize)>,
    /// What the stand-ins turned out to be.
    pub replacements: HashMap<u32, u32>,
    /// Decorations by their names in lower case without underscores.
    pub decoration_names: HashMap<String, DecorationKind>,
    /// The kinds of decoration that are applied through groups.
    pub grouped: HashSet<u32>,
    source_name: Option<AttrId>,
}

impl Decorations {
    /// What tells one declaration from another.
    pub fn key(&self, opcode: Opcode, operands: &[u32]) -> Box<[u32]> {
        let mut key = Vec::with_capacity(2 + operands.len());
        let own = core::iter::once((opcode, operands));
        for (opcode, words) in own.chain(self.list.iter().map(|(op, words)| (*op, &words[..]))) {
            key.extend([opcode.get().into(), words.len() as u32]);
            key.extend(words);
        }
        key.extend(self.distinct.map(|attr| attr.0));
        key.into()
    }
}

impl<'t> Lowerer<'t> {
    pub fn new(source: Source<'t>) -> Self {
        let mut interner = Interner::default();
        Self {
            source,
            source_name: source
                .options
                .source_name
                .as_deref()
                .map(|name| interner.string(name)),
            interner,
            definitions: Definitions::default(),
            at: source.start,
            depth: Depth::with_slack(source.max_type_nesting),
            bound: 1,
            least_version: Version::new(1, 0),
            allows_long_composites: false,
            sections: Default::default(),
            declarations: Vec::new(),
            latest_body: None,
            symbols: HashMap::new(),
            declared: HashMap::new(),
            types: TypeState::default(),
            constants: HashMap::new(),
            strings: HashMap::new(),
            anchors: HashMap::new(),
            replacements: HashMap::new(),
            decoration_names: HashMap::new(),
            grouped: HashSet::new(),
        }
    }

    pub fn parser(&mut self, cursor: Cursor<'t>) -> Parser<'t, '_> {
        Parser {
            cursor,
            interner: &mut self.interner,
            definitions: &mut self.definitions,
            depth: Depth::new(self.source.max_type_nesting),
        }
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.at, message)
    }

    pub fn fresh(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    /// Splats and aliases let a short text stand for a great many words.
    pub fn check_size(&self, words: usize) -> Result<()> {
        let limit = self.source.options.limits.max_module_bytes;
        if words > limit / 4 {
            let message = format!("the module's size in bytes is above the limit of {limit}");
            return Err(self.fault(message).past(Some(Limit::ModuleBytes)));
        }
        Ok(())
    }

    /// Appends an instruction to the section where it belongs.
    pub fn emit(&mut self, opcode: Opcode, operands: &[&[u32]]) -> Result<()> {
        let section = opcode.info().map_or(Section::Global, |info| info.section);
        self.emit_in(section, opcode, operands)
    }

    pub fn emit_in(&mut self, section: Section, opcode: Opcode, operands: &[&[u32]]) -> Result<()> {
        const ROOM: usize = MAX_INSTRUCTION_WORDS - 1;
        self.check_size(self.sections[section as usize].len())?;
        let out = &mut self.sections[section as usize];
        if self.allows_long_composites
            && operands.iter().map(|piece| piece.len()).sum::<usize>() > ROOM
            && let Some(sequel) = OpInfo::named(&format!("{opcode}ContinuedINTEL"))
        {
            let opcodes = [opcode]
                .into_iter()
                .chain(core::iter::repeat(Opcode::new(sequel.opcode)));
            let words = operands.concat();
            let mut pieces = opcodes.zip(words.chunks(ROOM));
            return pieces.try_for_each(|(opcode, piece)| push(out, self.at, opcode, &[piece]));
        }
        push(out, self.at, opcode, operands)
    }

    pub fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth.enter(self.at, "types, constants or symbols")?;
        let result = lower(self);
        self.depth.leave();
        result
    }

    pub fn string_words(&self, bytes: &[u8]) -> Result<Vec<u32>> {
        if bytes.contains(&0) {
            return Err(self.fault("a string holds a NUL, which would end it"));
        }
        let mut words = Vec::new();
        push_string(&mut words, bytes);
        Ok(words)
    }

    /// The words of a string attribute, or of a bare word.
    pub fn text_words(&self, attr: AttrId) -> Result<Vec<u32>> {
        match &self.interner[attr] {
            Attr::String(bytes) => self.string_words(bytes),
            Attr::Word(word) => self.string_words(word.as_bytes()),
            _ => Err(self.fault("expected a string")),
        }
    }

    /// The id of an `OpString`.
    pub fn string(&mut self, attr: AttrId) -> Result<u32> {
        if let Some(&id) = self.strings.get(&attr) {
            return Ok(id);
        }
        let id = self.fresh();
        self.strings.insert(attr, id);
        self.emit(Opcode::String, &[&[id], &self.text_words(attr)?])?;
        Ok(id)
    }

    pub fn word(&self, attr: AttrId) -> Result<u32> {
        self.interner
            .word(attr)
            .ok_or_else(|| self.fault("expected a 32-bit integer"))
    }

    /// The id that stands for an anchor until the whole module is known.
    pub fn anchor(&mut self, number: AttrId) -> Result<u32> {
        let number = self.word(number)?;
        if !self.anchors.contains_key(&number) {
            let stand_in = self.fresh();
            self.anchors.insert(number, (stand_in, self.at));
        }
        Ok(self.anchors[&number].0)
    }

    pub fn name(&mut self, id: u32, name: &[u8]) -> Result<()> {
        if is_made_up(name) {
            return Ok(());
        }
        self.emit(Opcode::Name, &[&[id], &self.string_words(name)?])
    }

    pub fn enumerant(&self, op: &Op, name: &str, kind: &'static str) -> Result<u32> {
        let attr = require(op, name)?;
        Enumeration::named(kind).read(attr.at, &self.interner, attr.value)
    }

    pub fn type_attr(&self, op: &Op, name: &str) -> Result<TypeId> {
        let attr = require(op, name)?;
        match self.interner[attr.value] {
            Attr::Type(ty) => Ok(ty),
            _ => Err(Fault::new(attr.at, "expected a type")),
        }
    }

    pub fn list(&self, op: &Op, name: &str) -> Vec<AttrId> {
        op.attr(name)
            .map(|list| self.interner.items(list))
            .unwrap_or_default()
    }

    /// The `OpLine` that an op should have.
    #[inline]
    pub fn line(&mut self, op: &Op) -> Result<Option<Line>> {
        let place = match (op.location, self.source_name) {
            _ if !self.source.options.lines => return Ok(None),
            (Location::Known(place), _) => place,
            (Location::Unstated, Some(file)) => {
                let starts = self.source.line_starts;
                let line = starts.partition_point(|&start| start <= op.at);
                let column = op.at - starts[line - 1] + 1;
                SourceLine {
                    file,
                    line: line as u32,
                    column: column as u32,
                }
            }
            _ => return Ok(None),
        };
        Ok(Some([self.string(place.file)?, place.line, place.column]))
    }
}

pub(super) fn require<'o, 't>(op: &'o Op<'t>, name: &str) -> Result<&'o Attribute<'t>> {
    let missing = || format!("`spirv.{}` needs the attribute `{name}`", op.name);
    op.attribute(name)
        .ok_or_else(|| Fault::new(op.at, missing()))
}
