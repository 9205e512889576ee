//! The module-structure code: functions, blocks, and every other op that has no row in the opcode table.

use super::decoder::{Decoder, Outcome, Stop};
use crate::{
    diagnostic::Cause,
    spec::{Opcode, Trait, kind, walk::Context},
};

/// Where in the module the decoder is.
#[derive(Default)]
pub(super) struct Nesting {
    /// The function being read, or 0.
    pub function: u32,
    /// In a function, before its first block or after a terminator.
    pub is_between_blocks: bool,
    /// How many more parameters the function's type has; `None` if that is not known.
    parameters_left: Option<usize>,
}

impl Decoder<'_> {
    pub fn structure(&mut self, opcode: Opcode, words: &[u32]) -> Outcome {
        match opcode {
            Opcode::Label => self.op_label(words),
            Opcode::Function => self.op_function(words),
            Opcode::FunctionParameter => self.op_function_parameter(words),
            Opcode::FunctionEnd => self.op_function_end(words),
            Opcode::Undef => self.op_undef(words),
            _ => self.unknown_op(opcode),
        }
    }

    fn op_function(&mut self, words: &[u32]) -> Outcome {
        if self.nesting.function != 0 {
            return Err(self.fail(Cause::MissingFunctionEnd {
                function: self.nesting.function,
            }));
        }
        let rest = self.value_result(words)?;
        let rest = self.enumerant::<kind::FunctionControl>(rest)?;
        let &type_id = rest.first().ok_or(Stop::TooFew)?;
        let parameters_left = match self.defining(type_id) {
            Some(ty) if Opcode::of(ty[0]) == Opcode::TypeFunction => Some(ty.len() - 3),
            Some(_) => {
                return Err(self.fail(Cause::WrongId {
                    id: type_id,
                    expected: "a function type",
                }));
            }
            None => None,
        };
        self.nesting = Nesting {
            function: words[1],
            is_between_blocks: true,
            parameters_left,
        };
        self.id(rest).and_then(|rest| self.end(rest))
    }

    fn op_function_parameter(&mut self, words: &[u32]) -> Outcome {
        self.check_in_function()?;
        match &mut self.nesting.parameters_left {
            Some(0) => return Err(self.fail(Cause::ExtraParameter)),
            Some(left) => *left -= 1,
            None => {}
        }
        self.value_result(words).and_then(|rest| self.end(rest))
    }

    #[inline]
    fn op_label(&mut self, words: &[u32]) -> Outcome {
        self.check_in_function()?;
        self.end_parameters()?;
        self.nesting.is_between_blocks = false;
        self.id_result(words).and_then(|rest| self.end(rest))
    }

    fn op_function_end(&mut self, words: &[u32]) -> Outcome {
        self.check_in_function()?;
        self.end_parameters()?;
        self.nesting = Nesting::default();
        self.end(words)
    }

    fn op_undef(&mut self, words: &[u32]) -> Outcome {
        if self.nesting.is_between_blocks {
            self.check_between_blocks(Opcode::Undef, words)?;
        }
        self.value_result(words).and_then(|rest| self.end(rest))
    }

    #[cold]
    fn unknown_op(&mut self, opcode: Opcode) -> Outcome {
        self.warn(Cause::UnknownOpcode {
            opcode: opcode.0.into(),
        })?;
        self.unknown_ops.push(self.current());
        // It may be a parameter, or start a block.
        if self.nesting.is_between_blocks {
            self.nesting = Nesting {
                is_between_blocks: false,
                parameters_left: None,
                ..self.nesting
            };
        }
        Err(Stop::Opaque)
    }

    #[inline]
    fn check_in_function(&mut self) -> Outcome {
        if self.nesting.function == 0 {
            Err(self.fail(Cause::OutsideFunction))
        } else {
            Ok(())
        }
    }

    #[inline]
    fn end_parameters(&mut self) -> Outcome {
        match self.nesting.parameters_left.replace(0) {
            Some(missing @ 1..) => Err(self.fail(Cause::MissingParameter { missing })),
            _ => Ok(()),
        }
    }

    /// Only locations and ops without meaning may stand in a function but in no block.
    #[cold]
    pub fn check_between_blocks(&mut self, opcode: Opcode, words: &[u32]) -> Outcome {
        let import = words
            .get(2)
            .filter(|_| opcode.is_ext_inst())
            .and_then(|&set| self.import(set));
        if opcode.is(Trait::Location) || import.is_some_and(|import| import.is_advisory()) {
            return Ok(());
        }
        self.end_parameters()?;
        Err(self.fail(Cause::MissingLabel))
    }
}
