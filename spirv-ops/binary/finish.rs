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

pub(super) fn check(d: &mut Decoder) -> Result<(), Error> {
    if let Some(Id(function)) = d.nesting.function {
        let cause = match d.nesting.parameters_left {
            Some(missing @ 1..) => Cause::MissingParameter { missing },
            _ => Cause::MissingFunctionEnd { function },
        };
        return Err(Error::from(cause)
            .at_word(d.words.len())
            .in_op(Opcode::Function.name()));
    }
    for start in core::mem::take(&mut d.postponed) {
        if let Err(stop) = revisit(d, instruction_at(d.words, start)) {
            d.settle(stop, start)?;
        }
    }
    // No early exit, so that the scan is vectorised.
    if d.ids[Id(0)].is_used()
        || d.ids
            .values()
            .fold(false, |found, entry| found | entry.is_dangling())
    {
        report_undefined(d)?;
    }
    Ok(())
}

/// Checks what was postponed. An id that is still not defined is left to `report_undefined`.
fn revisit(d: &mut Decoder, words: &[u32]) -> Outcome {
    let opcode = Opcode::of(words[0]);
    let is_defined = |decoder: &Decoder, id| decoder.definition(id).op().is_some();
    if !is_defined(d, words[1]) {
        return Ok(());
    }
    if opcode == Opcode::Switch {
        let has_opaque_type = d
            .type_id_of(words[1])
            .is_some_and(|type_id| !is_defined(d, type_id));
        return if has_opaque_type {
            Ok(())
        } else {
            switch_cases(d, words[1], &words[3..])
        };
    }
    if !d.definition(words[1]).is_type() {
        return Err(d.fail(Cause::WrongId {
            id: words[1],
            expected: "a type, as a result type must be",
        }));
    }
    match opcode {
        Opcode::Constant | Opcode::SpecConstant => constant_literal(d, words[1], &words[3..]),
        _ => Ok(()),
    }
}

/// Finds the first use of each undefined id. It is an error, unless an unknown op holds the id and
/// may define it.
#[cold]
fn report_undefined(d: &mut Decoder) -> Result<(), Error> {
    let words = d.words;
    let held = d
        .unknown_ops
        .iter()
        .flat_map(|&start| &instruction_at(words, start)[1..]);
    let held: HashSet<u32> = held.copied().collect();
    let mut reported = HashSet::new();
    for op in 1..d.starts.len() {
        let start = d.starts[op];
        let instruction = instruction_at(words, start);
        let used = Walker::new(instruction, d).filter_map(|slot| match slot.kind {
            OperandKind::ResultType => Some((instruction[slot.at], Role::Type)),
            OperandKind::Id(role) => Some((instruction[slot.at], role)),
            _ => None,
        });
        let undefined: alloc::vec::Vec<_> = used
            .filter(|&(id, _)| d.definition(id).op().is_none())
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
                return Err(d.error_at(start, cause));
            }
            if reported.insert(id) {
                d.warn_at(start, cause);
            }
        }
    }
    Ok(())
}
