//! The bodies of ops with `has_opcode = true` and `autogen_serialization = false`: their layout
//! depends on other ops.

use super::decoder::{Decoder, Outcome, Stop};
use crate::{
    diagnostic::Cause,
    spec::{
        Import, Opcode,
        number::NumberType,
        walk::{Context, not_a_number, not_an_import, spec_op},
        words::Decode,
    },
};
use alloc::borrow::Cow;

pub(super) fn op_constant(d: &mut Decoder, words: &[u32]) -> Outcome {
    let literal = d.value_result(words)?;
    // A type that is not known yet has had the op postponed.
    if d.definition(words[0]).is_type() {
        constant_literal(d, words[0], literal)
    } else {
        Ok(())
    }
}

pub(super) fn op_spec_constant(d: &mut Decoder, words: &[u32]) -> Outcome {
    op_constant(d, words)
}

#[inline]
pub(super) fn constant_literal(d: &mut Decoder, type_id: u32, literal: &[u32]) -> Outcome {
    let Some(number) = d.number_type(type_id) else {
        return Err(d.fail(not_a_number(type_id, false)));
    };
    d.end(literal.get(number.words()..).ok_or(Stop::TooFew)?)
}

pub(super) fn op_switch(d: &mut Decoder, words: &[u32]) -> Outcome {
    let words = d.block_end(words)?;
    let cases = d.id(words).and_then(|rest| d.id(rest))?;
    let selector = words[0];
    if d.type_id_of(selector)
        .is_some_and(|type_id| d.definition(type_id).is_type())
    {
        return switch_cases(d, selector, cases);
    }
    d.postpone(selector)
}

pub(super) fn switch_cases(d: &mut Decoder, selector: u32, cases: &[u32]) -> Outcome {
    let Some(number @ NumberType::Int { .. }) = d
        .type_id_of(selector)
        .and_then(|type_id| d.number_type(type_id))
    else {
        return Err(d.fail(not_a_number(selector, true)));
    };
    d.repeated(cases, |d, case| {
        d.id(case.get(number.words()..).ok_or(Stop::TooFew)?)
    })
    .map(drop)
}

pub(super) fn op_spec_constant_op(d: &mut Decoder, words: &[u32]) -> Outcome {
    let &[type_id, id, opcode, ref operands @ ..] = words else {
        return Err(Stop::TooFew);
    };
    let cause = match spec_op(opcode).map(|op| (op, (d.tables.core)(Opcode(op.opcode)))) {
        // The nested op's own body reads it, as if the opcode were not in between.
        Ok((_, Some(body))) => return body(d, &[&[type_id, id], operands].concat()),
        Ok((op, None)) => Cause::InvalidSpecOp { op: op.name },
        Err(cause) => cause,
    };
    if !matches!(cause, Cause::UnknownOpcode { .. }) {
        return Err(d.fail(cause));
    }
    d.value_result(words)?;
    d.warn(cause)?;
    Err(Stop::Opaque)
}

pub(super) fn op_ext_inst_import(d: &mut Decoder, words: &[u32]) -> Outcome {
    let mut name = d.id_result(words)?;
    d.string(name).and_then(|rest| d.end(rest))?;
    let name = Cow::decode(&mut name);
    let import = Import::named(&name);
    d.imports.insert(words[0], import);
    if import.set.is_none() {
        d.warn(Cause::UnknownSet {
            name: name.into_owned(),
        })?;
    }
    Ok(())
}

pub(super) fn op_ext_inst(d: &mut Decoder, words: &[u32]) -> Outcome {
    let &[set_id, number, ref operands @ ..] = d.value_result(words)? else {
        return Err(Stop::TooFew);
    };
    let Some(import) = d.import(set_id) else {
        return Err(d.fail(not_an_import(set_id)));
    };
    if let Some(set) = import.set {
        match d.tables.extended(set, number).map(|body| body(d, operands)) {
            // A later version of a non-semantic set may add operands, which must be ids.
            Some(Err(Stop::TooMany)) if import.non_semantic => {
                let known = set.op(number).map_or(0, |op| op.operands.len());
                let only_ids = set.op(number).is_some_and(|op| op.only_ids);
                return if only_ids {
                    d.repeated(&operands[known..], Decoder::id).map(drop)
                } else {
                    Err(Stop::TooMany)
                };
            }
            Some(outcome) => return outcome,
            None => d.warn(Cause::UnknownExtInstruction {
                set: set.import,
                number,
            })?,
        }
    }
    if import.non_semantic {
        d.repeated(operands, Decoder::id).map(drop)
    } else {
        Err(Stop::Opaque)
    }
}

pub(super) fn op_ext_inst_with_forward_refs_khr(d: &mut Decoder, words: &[u32]) -> Outcome {
    op_ext_inst(d, words)
}
