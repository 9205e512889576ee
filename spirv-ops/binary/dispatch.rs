//! The generated deserializers, and the static tables that lead to them.

use super::decoder::{Decoder, Outcome};
use crate::spec::{Opcode, SetInfo};

/// An op's deserializer. It is given the words after the first, or those after an extended op's number.
pub(super) type Body = fn(&mut Decoder, &[u32]) -> Outcome;

type Table<const LENGTH: usize> = [Option<Body>; LENGTH];

const fn table<const LENGTH: usize>(rows: &[(usize, Body)]) -> Table<LENGTH> {
    let mut table: Table<LENGTH> = [None; LENGTH];
    let mut at = 0;
    while at < rows.len() {
        table[rows[at].0] = Some(rows[at].1);
        at += 1;
    }
    table
}

#[inline]
pub(super) fn core(opcode: Opcode) -> Option<Body> {
    #[cfg(test)]
    if let Some(body) = tests::replacement(opcode) {
        return body;
    }
    *generated::CORE.get(usize::from(opcode.0))?
}

#[inline]
pub(super) fn extended(set: &SetInfo, number: u32) -> Option<Body> {
    *generated::EXTENDED[usize::from(set.number) - 1].get(number as usize)?
}

#[allow(
    non_upper_case_globals,
    reason = "a deserializer is named alike whether it is a function or a constant"
)]
mod generated {
    use super::{Body, Decoder, Outcome, Table, table};
    #[allow(unused_imports, reason = "the form without delegation names no effect")]
    use crate::{
        binary::{
            handwritten,
            operands::{effect::*, process_op_without_grammar_attr},
        },
        spec::kind,
    };
    include!(concat!(env!("OUT_DIR"), "/deserializers.rs"));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        deserialize_words,
        diagnostic::Cause,
        spec::{MAGIC, OpInfo},
    };
    use alloc::vec::Vec;
    use core::cell::Cell;

    std::thread_local!(static REPLACED: Cell<Option<(Opcode, Option<Body>)>> = const { Cell::new(None) });

    pub(super) fn replacement(opcode: Opcode) -> Option<Option<Body>> {
        REPLACED
            .get()
            .filter(|(replaced, _)| *replaced == opcode)
            .map(|(_, body)| body)
    }

    fn opcodes() -> impl Iterator<Item = Opcode> {
        OpInfo::core().iter().map(|op| Opcode(op.opcode))
    }

    #[test]
    fn only_the_structure_ops_have_no_row() {
        let without: Vec<_> = opcodes().filter(|&opcode| core(opcode).is_none()).collect();
        let structure = [
            Opcode::Undef,
            Opcode::Function,
            Opcode::FunctionParameter,
            Opcode::FunctionEnd,
            Opcode::Label,
        ];
        assert_eq!(without, structure);
        assert!(SetInfo::all().iter().all(|set| {
            set.ops
                .iter()
                .all(|op| extended(set, op.number()).is_some())
        }));
    }

    /// If anything beside the table read an op, changing the op's row would not decide the outcome.
    #[test]
    fn an_ops_row_alone_decides_how_it_is_read() {
        for opcode in opcodes()
            .filter(|&opcode| core(opcode).is_some())
            .collect::<Vec<_>>()
        {
            let module = [MAGIC, 0x1_0000, 0, 1, 0, 2 << 16 | u32::from(opcode.0), 0];
            REPLACED.set(Some((opcode, Some(|_, _| Ok(())))));
            assert!(deserialize_words(&module).is_ok(), "{opcode}");
            REPLACED.set(Some((opcode, Some(|d, _| Err(d.fail(Cause::Erased))))));
            assert_eq!(
                deserialize_words(&module).unwrap_err().cause(),
                &Cause::Erased,
                "{opcode}"
            );
            REPLACED.set(Some((opcode, None)));
            let unknown = Cause::UnknownOpcode {
                opcode: opcode.0.into(),
            };
            assert_eq!(
                deserialize_words(&module).unwrap().warnings()[0]
                    .error()
                    .cause(),
                &unknown
            );
        }
    }
}
