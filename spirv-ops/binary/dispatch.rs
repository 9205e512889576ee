//! The generated deserializers, and the static tables that lead to them.

use super::decoder::{Body, Tables};
use crate::spec::Opcode;

pub(super) use generated::without_row;

pub(super) const TABLES: Tables = Tables {
    core,
    sets: &generated::EXTENDED,
};

#[inline]
pub(super) fn core(opcode: Opcode) -> Option<Body> {
    #[cfg(test)]
    if let Some(body) = tests::replacement(opcode) {
        return body;
    }
    generated::CORE.get(opcode.0)
}

mod generated {
    use crate::{
        binary::{
            decoder::{Body, Decoder, Outcome},
            handwritten, structure,
        },
        spec::{
            kind,
            numbered::{Rows, Table},
        },
    };
    include!(concat!(env!("OUT_DIR"), "/deserializers.rs"));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        deserialize_words,
        diagnostic::Cause,
        spec::{MAGIC, OpInfo, SetInfo},
    };
    use alloc::vec::Vec;
    use core::cell::Cell;

    std::thread_local! {
        static REPLACED: Cell<Option<(Opcode, Option<Body>)>> = const { Cell::new(None) };
    }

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
                .all(|op| TABLES.extended(set, op.number()).is_some())
        }));
    }

    /// If anything but the table read an op, changing the op's row would not decide the outcome.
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
