//! The deserializer's state and its loop, which sends every instruction through the opcode table.

use super::{Binary, dispatch, reader::bad_length, structure::Nesting};
use crate::{
    Id, Limits, Module,
    diagnostic::{Cause, Diagnostic, Error, Handling, Severity},
    ir::{Definition, IdTable, Parts, instruction_at},
    limits::MAX_KEPT_WARNINGS,
    spec::{
        HEADER_WORDS, Import, Opcode,
        number::NumberType,
        walk::{Context, Walker},
    },
};
use alloc::{collections::BTreeMap, vec::Vec};

/// Why a body stopped. It is one byte, so that the bodies stay small; the loop puts it into words.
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

pub(super) struct Decoder<'a> {
    pub words: &'a [u32],
    /// Where each op read so far starts. The last is the one being read, and the first is the header.
    pub starts: Vec<u32>,
    pub ids: IdTable<Definition>,
    pub imports: BTreeMap<u32, Import>,
    pub nesting: Nesting,
    /// Ops to look at again at the end, because something they depend on comes later or is opaque.
    pub postponed: Vec<u32>,
    /// Ops with an unknown opcode, which may define ids.
    pub unknown_ops: Vec<u32>,
    /// The start of the last op that had an unknown enumerant.
    pub last_unknown: u32,
    pub has_opaque: bool,
    pub limits: Limits,
    failure: Option<Cause>,
    strict: bool,
    warnings: Vec<Diagnostic>,
    report: &'a mut dyn FnMut(&Diagnostic) -> Handling,
}

pub(super) fn decode(
    binary: Binary<'_>,
    strict: bool,
    limits: Limits,
    report: &mut dyn FnMut(&Diagnostic) -> Handling,
) -> Result<Module, Error> {
    let Binary {
        words,
        is_big_endian,
    } = binary;
    let words = words.into_owned();
    // The bound is only a hint, and may be anything. Ids past the array are hashed.
    let id_count = (words[3] as usize)
        .min(words.len() + 1024)
        .min(limits.max_id as usize)
        + 1;
    let mut decoder = Decoder {
        words: &words,
        starts: Vec::with_capacity(words.len() / 3 + 1),
        ids: IdTable::with_dense(id_count),
        imports: BTreeMap::new(),
        nesting: Nesting::default(),
        postponed: Vec::new(),
        unknown_ops: Vec::new(),
        last_unknown: 0,
        has_opaque: false,
        limits,
        failure: None,
        strict,
        warnings: Vec::new(),
        report,
    };
    decoder.starts.push(0);
    decoder.ids[Id(0)] = Definition::RESERVED;
    decoder.run()?;
    decoder.finish()?;
    let Decoder {
        starts,
        ids,
        imports,
        has_opaque,
        warnings,
        ..
    } = decoder;
    Ok(Module::from_parts(Parts {
        words,
        starts,
        ids,
        imports,
        is_big_endian,
        has_opaque,
        limits,
        warnings,
    }))
}

impl<'a> Decoder<'a> {
    fn run(&mut self) -> Result<(), Error> {
        let words = self.words;
        let mut at = HEADER_WORDS;
        while let Some(&first) = words.get(at) {
            let end = at + (first >> 16) as usize;
            let Some(operands) = words.get(at + 1..end) else {
                return Err(bad_length(words, at));
            };
            self.starts.push(at as u32);
            if let Err(stop) = self.dispatch(Opcode::of(first), operands) {
                self.settle(stop, at as u32)?;
            }
            at = end;
        }
        Ok(())
    }

    #[inline]
    fn dispatch(&mut self, opcode: Opcode, operands: &[u32]) -> Outcome {
        match dispatch::core(opcode) {
            Some(body) => {
                if self.nesting.is_between_blocks {
                    self.check_between_blocks(opcode, operands)?;
                }
                body(self, operands)
            }
            None => self.structure(opcode, operands),
        }
    }

    /// Goes on after the op at `start` stopped, or makes the error.
    #[cold]
    pub fn settle(&mut self, stop: Stop, start: u32) -> Result<(), Error> {
        let cause = match stop {
            // An enumerant from a later grammar may bring parameters to a kind that has none here.
            Stop::Opaque | Stop::TooMany if stop == Stop::Opaque || self.last_unknown == start => {
                self.has_opaque = true;
                return Ok(());
            }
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
