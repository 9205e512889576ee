//! The checks that need the whole module: every function ends, and every id used is defined.

use super::{
    decoder::{Decoder, Outcome},
    handwritten::{constant_literal, switch_cases},
};
use crate::{
    Id,
    diagnostic::{Cause, Error},
    ir::instruction_at,
    spec::{
        Opcode, OperandKind, Role,
        walk::{Context, Walker},
    },
};
use hashbrown::HashSet;

impl Decoder<'_> {
    pub fn finish(&mut self) -> Result<(), Error> {
        if self.nesting.function != 0 {
            let cause = Cause::MissingFunctionEnd {
                function: self.nesting.function,
            };
            return Err(Error::from(cause)
                .at_word(self.words.len())
                .in_op(Opcode::Function.name()));
        }
        for start in core::mem::take(&mut self.postponed) {
            if let Err(stop) = self.revisit(instruction_at(self.words, start)) {
                self.settle(stop, start)?;
            }
        }
        // No early exit, so that the scan is vectorised.
        if self.ids[Id(0)].is_used()
            || self
                .ids
                .values()
                .fold(false, |found, entry| found | entry.is_dangling())
        {
            self.report_undefined()?;
        }
        Ok(())
    }

    /// Checks what was postponed. An id that is still not defined is left to `report_undefined`.
    fn revisit(&mut self, words: &[u32]) -> Outcome {
        let opcode = Opcode::of(words[0]);
        let is_defined = |decoder: &Self, id| decoder.definition(id).op().is_some();
        if !is_defined(self, words[1]) {
            return Ok(());
        }
        if opcode == Opcode::Switch {
            let has_opaque_type = self
                .type_id_of(words[1])
                .is_some_and(|type_id| !is_defined(self, type_id));
            return if has_opaque_type {
                Ok(())
            } else {
                switch_cases(self, words[1], &words[3..])
            };
        }
        if !self.definition(words[1]).is_type() {
            return Err(self.fail(Cause::WrongId {
                id: words[1],
                expected: "a type, as a result type must be",
            }));
        }
        match opcode {
            Opcode::Constant | Opcode::SpecConstant => {
                constant_literal(self, words[1], &words[3..])
            }
            _ => Ok(()),
        }
    }

    /// Finds the first use of each undefined id. It is an error, unless an unknown op holds the id and may define it.
    #[cold]
    fn report_undefined(&mut self) -> Result<(), Error> {
        let words = self.words;
        let held = self
            .unknown_ops
            .iter()
            .flat_map(|&start| &instruction_at(words, start)[1..]);
        let held: HashSet<u32> = held.copied().collect();
        let mut reported = HashSet::new();
        for op in 1..self.starts.len() {
            let start = self.starts[op];
            let instruction = instruction_at(words, start);
            let used = Walker::new(instruction, self).filter_map(|slot| match slot.kind {
                OperandKind::ResultType => Some((instruction[slot.at], Role::Type)),
                OperandKind::Id(role) => Some((instruction[slot.at], role)),
                _ => None,
            });
            let undefined: alloc::vec::Vec<_> = used
                .filter(|&(id, _)| self.definition(id).op().is_none())
                .collect();
            for (id, role) in undefined {
                let cause = if id == 0 {
                    Cause::ZeroId
                } else {
                    Cause::UndefinedId {
                        id,
                        role: role.noun(),
                    }
                };
                if id == 0 || !held.contains(&id) {
                    return Err(self.error_at(start, cause));
                }
                if reported.insert(id) {
                    self.warn_at(start, cause);
                }
            }
        }
        Ok(())
    }
}
