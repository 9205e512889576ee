//! The deserializer's state, which the loop and every body share.
//!
//! A use only sets a bit in the id table, and one scan at the end finds ids that were used and
//! never defined. Bodies return a one-byte reason; the operand walker is run only to word the
//! error.

use crate::{
    Id, Limits,
    diagnostic::{Cause, Diagnostic, Error, Handling, Severity},
    ir::{Definition, IdTable, instruction_at},
    limits::MAX_KEPT_WARNINGS,
    spec::{
        Import, Opcode, SetInfo,
        number::NumberType,
        numbered::Rows,
        walk::{Context, Walker},
    },
};
use alloc::{collections::BTreeMap, vec::Vec};

/// Why a body stopped. It is one byte, so that bodies stay small; the loop puts it into words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    TooFew,
    TooMany,
    /// The rest of the instruction follows something unknown, and is kept as it is.
    Opaque,
    /// The cause is in [`Decoder::failure`].
    Failed,
}

pub(super) type Outcome<T = ()> = Result<T, Stop>;

/// An op's deserializer. It gets the words after the first, or those after an extended op's number.
pub(super) type Body = fn(&mut Decoder, &[u32]) -> Outcome;

/// The dispatch tables, for the bodies of ops that hold another op.
#[derive(Clone, Copy)]
pub(super) struct Tables {
    pub core: fn(Opcode) -> Option<Body>,
    pub sets: &'static [Rows<'static, Body>],
}

impl Tables {
    #[inline]
    pub fn extended(self, set: &SetInfo, number: u32) -> Option<Body> {
        self.sets[usize::from(set.number) - 1].get(number)
    }
}

/// Where in the module the decoder is.
#[derive(Default)]
pub(super) struct Nesting {
    /// The function being read.
    pub function: Option<Id>,
    /// In a function, before its first block or after a terminator.
    pub is_between_blocks: bool,
    /// How many more parameters the function's type has; `None` if that is not known.
    pub parameters_left: Option<usize>,
}

pub(super) struct Decoder<'a> {
    pub tables: Tables,
    pub words: &'a [u32],
    /// Where each op read so far starts: the header first, and last the op being read.
    pub starts: Vec<u32>,
    pub ids: IdTable<Definition>,
    pub imports: BTreeMap<u32, Import>,
    pub nesting: Nesting,
    /// Ops to look at again at the end, since what they depend on comes later or is opaque.
    pub postponed: Vec<u32>,
    /// Ops with an unknown opcode, which may define ids.
    pub unknown_ops: Vec<u32>,
    /// The start of the last op that had an unknown enumerant.
    pub last_unknown: Option<u32>,
    pub has_opaque: bool,
    pub limits: Limits,
    pub warnings: Vec<Diagnostic>,
    failure: Option<Cause>,
    strict: bool,
    report: &'a mut dyn FnMut(&Diagnostic) -> Handling,
}

impl<'a> Decoder<'a> {
    /// One that has read the header.
    pub fn new(
        words: &'a [u32],
        tables: Tables,
        strict: bool,
        limits: Limits,
        report: &'a mut dyn FnMut(&Diagnostic) -> Handling,
    ) -> Self {
        // The bound is only a hint, and may be anything. Ids past the array are hashed.
        let highest_id = (words[3] as usize)
            .min(words.len() + 1024)
            .min(limits.max_id as usize);
        let mut ids = IdTable::with_dense(highest_id + 1);
        ids[Id(0)] = Definition::RESERVED;
        let mut starts = Vec::with_capacity(words.len() / 3 + 1);
        starts.push(0);
        Self {
            tables,
            words,
            starts,
            ids,
            imports: BTreeMap::new(),
            nesting: Nesting::default(),
            postponed: Vec::new(),
            unknown_ops: Vec::new(),
            last_unknown: None,
            has_opaque: false,
            limits,
            warnings: Vec::new(),
            failure: None,
            strict,
            report,
        }
    }

    /// Goes on after the op at `start` stopped, or makes the error.
    #[cold]
    pub fn settle(&mut self, stop: Stop, start: u32) -> Result<(), Error> {
        // An enumerant from a later grammar may bring parameters to a kind that has none here.
        if stop == Stop::Opaque || stop == Stop::TooMany && self.last_unknown == Some(start) {
            self.has_opaque = true;
            return Ok(());
        }
        let cause = match stop {
            Stop::TooFew => Cause::MissingOperand {
                name: self.missing_operand(start),
            },
            Stop::Failed => self.failure.take().unwrap_or(Cause::TrailingWords),
            _ => Cause::TrailingWords,
        };
        Err(self.error_at(start, cause))
    }

    fn missing_operand(&self, start: u32) -> &'static str {
        let mut walker = Walker::new(instruction_at(self.words, start), self);
        walker.by_ref().count();
        if let Some(Cause::MissingOperand { name }) = walker.problem {
            name
        } else {
            "an operand"
        }
    }

    pub fn error_at(&self, start: u32, cause: Cause) -> Error {
        Error::from(cause)
            .at_word(start as usize)
            .in_op(Opcode::of(self.words[start as usize]).name())
    }

    /// The start of the op being read.
    pub fn current(&self) -> u32 {
        self.starts.last().copied().unwrap_or(0)
    }

    #[cold]
    pub fn fail(&mut self, cause: Cause) -> Stop {
        self.failure = Some(cause);
        Stop::Failed
    }

    /// Reports something about the current op that the grammar does not know.
    #[cold]
    pub fn warn(&mut self, cause: Cause) -> Outcome {
        if self.strict {
            return Err(self.fail(cause));
        }
        self.warn_at(self.current(), cause);
        Ok(())
    }

    pub fn warn_at(&mut self, start: u32, cause: Cause) {
        let diagnostic = Diagnostic {
            severity: Severity::Warning,
            error: self.error_at(start, cause),
        };
        if (self.report)(&diagnostic) == Handling::PassOn && self.warnings.len() < MAX_KEPT_WARNINGS
        {
            self.warnings.push(diagnostic);
        }
    }

    #[inline]
    pub fn definition(&self, id: u32) -> Definition {
        self.ids[Id(id)]
    }

    /// The instruction that defines the id, if it was read.
    #[inline]
    pub fn defining(&self, id: u32) -> Option<&'a [u32]> {
        Some(instruction_at(
            self.words,
            self.starts[self.definition(id).op()? as usize],
        ))
    }
}

impl Context for Decoder<'_> {
    #[inline]
    fn number_type(&self, type_id: u32) -> Option<NumberType> {
        NumberType::declared_by(self.defining(type_id)?)
    }

    fn type_id_of(&self, value_id: u32) -> Option<u32> {
        let words = self.defining(value_id)?;
        Opcode::of(words[0])
            .info()?
            .has_result_type()
            .then(|| words[1])
    }

    fn import(&self, id: u32) -> Option<Import> {
        self.imports.get(&id).copied()
    }
}
