//! The deserializer's loop, which sends every instruction through the opcode table.

use super::{
    decoder::{Decoder, Outcome},
    dispatch, finish,
    reader::{Binary, bad_length},
    structure::check_between_blocks,
};
use crate::{
    Limits, Module,
    diagnostic::{Diagnostic, Error, Handling},
    ir::Parts,
    spec::{HEADER_WORDS, Opcode},
};

pub(super) fn decode(
    binary: Binary<'_>,
    strict: bool,
    limits: Limits,
    report: &mut dyn FnMut(&Diagnostic) -> Handling,
) -> Result<Module, Error> {
    let words = binary.words.into_owned();
    let mut decoder = Decoder::new(&words, dispatch::TABLES, strict, limits, report);
    read_instructions(&mut decoder)?;
    finish::check(&mut decoder)?;
    Ok(Module::from_parts(Parts {
        starts: decoder.starts,
        ids: decoder.ids,
        imports: decoder.imports,
        has_opaque: decoder.has_opaque,
        warnings: decoder.warnings,
        words,
        is_big_endian: binary.is_big_endian,
        limits,
    }))
}

fn read_instructions(d: &mut Decoder) -> Result<(), Error> {
    let words = d.words;
    let mut at = HEADER_WORDS;
    while let Some(&first) = words.get(at) {
        let end = at + (first >> 16) as usize;
        let Some(operands) = words.get(at + 1..end) else {
            return Err(bad_length(words, at));
        };
        d.starts.push(at as u32);
        if let Err(stop) = read(d, Opcode::of(first), operands) {
            d.settle(stop, at as u32)?;
        }
        at = end;
    }
    Ok(())
}

#[inline]
fn read(d: &mut Decoder, opcode: Opcode, operands: &[u32]) -> Outcome {
    let Some(body) = dispatch::core(opcode) else {
        return dispatch::without_row(d, opcode.0, operands);
    };
    if d.nesting.is_between_blocks {
        check_between_blocks(d, opcode, operands)?;
    }
    body(d, operands)
}
