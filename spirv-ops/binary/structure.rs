//! The module-structure code: functions, blocks, and every other op without a row in the table.

use super::decoder::{Decoder, Nesting, Outcome, Stop};
use crate::{
    Id,
    diagnostic::Cause,
    spec::{Opcode, Trait, kind, walk::Context},
};

pub(super) fn op_function(d: &mut Decoder, words: &[u32]) -> Outcome {
    if let Some(Id(function)) = d.nesting.function {
        return Err(d.fail(Cause::MissingFunctionEnd { function }));
    }
    let rest = d.value_result(words)?;
    let rest = d.enumerant::<kind::FunctionControl>(rest)?;
    let &type_id = rest.first().ok_or(Stop::TooFew)?;
    let parameters_left = match d.defining(type_id) {
        Some(ty) if Opcode::of(ty[0]) == Opcode::TypeFunction => Some(ty.len() - 3),
        Some(_) => {
            return Err(d.fail(Cause::WrongId {
                id: type_id,
                expected: "a function type",
            }));
        }
        None => None,
    };
    d.nesting = Nesting {
        function: Some(Id(words[1])),
        is_between_blocks: true,
        parameters_left,
    };
    d.id(rest).and_then(|rest| d.end(rest))
}

pub(super) fn op_function_parameter(d: &mut Decoder, words: &[u32]) -> Outcome {
    check_in_function(d)?;
    match &mut d.nesting.parameters_left {
        Some(0) => return Err(d.fail(Cause::ExtraParameter)),
        Some(left) => *left -= 1,
        None => {}
    }
    d.value_result(words).and_then(|rest| d.end(rest))
}

#[inline]
pub(super) fn op_label(d: &mut Decoder, words: &[u32]) -> Outcome {
    check_in_function(d)?;
    end_parameters(d)?;
    d.nesting.is_between_blocks = false;
    d.id_result(words).and_then(|rest| d.end(rest))
}

pub(super) fn op_function_end(d: &mut Decoder, words: &[u32]) -> Outcome {
    check_in_function(d)?;
    end_parameters(d)?;
    d.nesting = Nesting::default();
    d.end(words)
}

pub(super) fn op_undef(d: &mut Decoder, words: &[u32]) -> Outcome {
    if d.nesting.is_between_blocks {
        check_between_blocks(d, Opcode::Undef, words)?;
    }
    d.value_result(words).and_then(|rest| d.end(rest))
}

#[cold]
pub(super) fn unknown_op(d: &mut Decoder, opcode: u16) -> Outcome {
    d.warn(Cause::UnknownOpcode {
        opcode: opcode.into(),
    })?;
    d.unknown_ops.push(d.current());
    // It may be a parameter, or start a block.
    if d.nesting.is_between_blocks {
        d.nesting = Nesting {
            is_between_blocks: false,
            parameters_left: None,
            ..d.nesting
        };
    }
    Err(Stop::Opaque)
}

#[inline]
fn check_in_function(d: &mut Decoder) -> Outcome {
    if d.nesting.function.is_none() {
        Err(d.fail(Cause::OutsideFunction))
    } else {
        Ok(())
    }
}

#[inline]
fn end_parameters(d: &mut Decoder) -> Outcome {
    match d.nesting.parameters_left.replace(0) {
        Some(missing @ 1..) => Err(d.fail(Cause::MissingParameter { missing })),
        _ => Ok(()),
    }
}

/// Only locations and ops without meaning may stand in a function but in no block.
#[cold]
pub(super) fn check_between_blocks(d: &mut Decoder, opcode: Opcode, words: &[u32]) -> Outcome {
    let import = words
        .get(2)
        .filter(|_| opcode.is_ext_inst())
        .and_then(|&set| d.import(set));
    if opcode.is(Trait::Location) || import.is_some_and(|import| import.is_advisory()) {
        return Ok(());
    }
    end_parameters(d)?;
    Err(d.fail(Cause::MissingLabel))
}
