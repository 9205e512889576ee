//! What the ids of a module have become so far.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::inline::Inline;
use super::survey::{Line, Survey, is_i32, text_of};
use super::symbols::{self, Names};
use crate::ir::IdTable;
use crate::mlir::enums::Enumeration;
use crate::mlir::fault::{Depth, Fault, Result};
use crate::mlir::interned::{AttrId, Constant, TypeId};
use crate::mlir::interner::Interner;
use crate::mlir::op::{Location, SourceLine};
use crate::spec::Opcode;
use crate::{Id, OpRef, Type, op};

/// Declarations are lifted in order, so only those that refer forward recurse.
const DEEPEST_FORWARD_REFERENCE: usize = 64;

#[derive(Default)]
pub(super) struct TypeState {
    pub lifted: IdTable<Option<TypeId>>,
    /// The spellings that some id already has.
    pub taken: HashSet<TypeId>,
    pub count: u32,
    pub names: Names,
    /// Structs behind forward pointers whose members are still to be lifted.
    pub unfinished: Vec<(Type, TypeId)>,
    /// Structs without members that are a `Block`, which MLIR can only leave implied.
    pub empty_blocks: Vec<TypeId>,
    /// Whether a struct without members or decorations is declared.
    pub has_bare_struct: bool,
    /// The type of constant that a bare array length stands for.
    pub length_types: HashMap<u32, Type>,
    /// Those in use that are not `i32`.
    pub odd_lengths: BTreeMap<u32, AttrId>,
}

pub(super) struct Lifter<'s> {
    pub survey: &'s Survey<'s>,
    pub inline: Inline,
    pub interner: Interner,
    /// The index of the op being lifted.
    pub at: usize,
    pub depth: Depth,
    pub symbols: HashMap<Id, AttrId>,
    pub types: TypeState,
    /// Without plain numbers, which are quicker made again than found.
    pub constants: HashMap<Id, Constant>,
    strings: HashMap<Id, AttrId>,
    has_locations: bool,
}

impl<'s> Lifter<'s> {
    pub fn new(survey: &'s Survey<'s>, has_locations: bool) -> Self {
        let mut types = TypeState::default();
        for op in survey.outer() {
            if let Some(array) = op.cast::<op::TypeArray>()
                && let Some((value, ty)) = survey.small_constant(array.length())
                && (is_i32(&ty) || !types.length_types.contains_key(&value))
            {
                types.length_types.insert(value, ty.id());
            } else if let Some(it) = op.cast::<op::TypeStruct>() {
                types.has_bare_struct |=
                    it.members().is_empty() && !survey.is_decorated(it.result());
            }
        }
        let inline = Inline::new(survey);
        let mut interner = Interner::default();
        Self {
            survey,
            symbols: symbols::assign(survey, &inline, &mut interner),
            inline,
            interner,
            at: 0,
            depth: Depth::fixed(DEEPEST_FORWARD_REFERENCE),
            types,
            constants: HashMap::new(),
            strings: HashMap::new(),
            has_locations,
        }
    }

    /// Says which op is being lifted.
    #[inline]
    pub fn visit(&mut self, op: OpRef) {
        self.at = op.index() as usize;
    }

    pub fn fault(&self, what: impl Into<String>) -> Fault {
        Fault::new(self.at, what)
    }

    #[inline]
    pub fn definition(&self, id: impl Into<Id>) -> Result<OpRef<'s>> {
        let id = id.into();
        let undefined = || self.fault(format!("%{}, which nothing defines", id.0));
        self.survey.definition(id).ok_or_else(undefined)
    }

    pub fn nested<T>(&mut self, lift: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth
            .enter(self.at, "references to later declarations")?;
        let result = lift(self);
        self.depth.leave();
        result
    }

    pub fn enumerant(&mut self, kind: &'static str, value: u32) -> AttrId {
        Enumeration::named(kind).attr(&mut self.interner, value)
    }

    /// The text of an `OpString` or an `OpExtInstImport`.
    pub fn string(&mut self, id: Id, op: OpRef) -> AttrId {
        *self
            .strings
            .entry(id)
            .or_insert_with(|| self.interner.string(text_of(op)))
    }

    /// The name of the file that a line refers to.
    pub fn file(&mut self, id: Id) -> Option<AttrId> {
        let string = self
            .survey
            .definition(id)
            .filter(|op| op.opcode() == Opcode::String)?;
        self.has_locations.then(|| self.string(id, string))
    }

    #[inline]
    pub fn location(&mut self, line: Line) -> Location {
        if !self.has_locations {
            return Location::Unknown;
        }
        let place = line.op(self.survey.module).and_then(|line| {
            Some(SourceLine {
                file: self.file(line.file())?,
                line: line.line(),
                column: line.column(),
            })
        });
        place.map_or(Location::Unknown, Location::Known)
    }
}
