//! Renumbering ids from 1, with no gaps.

use crate::{
    Error, Id, Module,
    binary::{Binary, Deserializer},
    spec::{HEADER_WORDS, OperandKind},
};
use alloc::{vec, vec::Vec};

/// What [`Module::compact_ids`] made of each id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IdMap(Vec<u32>);

impl IdMap {
    /// The new id for an old one, if the module had it.
    pub fn get(&self, old: impl Into<Id>) -> Option<Id> {
        self.0
            .get(old.into().0 as usize)
            .filter(|&&new| new != 0)
            .map(|&new| Id(new))
    }
}

impl Module {
    /// Numbers the ids from 1 in the order that they first appear, and sets the bound to fit.
    ///
    /// No handle to the old module means anything in the new one, which is why this takes the old one away.
    ///
    /// # Errors
    ///
    /// If the module has opaque words, which may be ids.
    pub fn compact_ids(self) -> Result<(Self, IdMap), Error> {
        self.refuse_opaque("renumbering ids")?;
        let (mut words, mut map, mut bound) =
            (self.serialize_words()?, vec![0; self.id_capacity()], 1);
        let mut start = HEADER_WORDS;
        for op in self.ops() {
            let is_id = |kind| {
                matches!(
                    kind,
                    OperandKind::ResultType | OperandKind::Result | OperandKind::Id(_)
                )
            };
            for slot in op.slots().filter(|slot| is_id(slot.kind)) {
                let word = &mut words[start + slot.at];
                let new = &mut map[*word as usize];
                if *new == 0 {
                    (*new, bound) = (bound, bound + 1);
                }
                *word = *new;
            }
            start += op.words().len();
        }
        words[crate::ir::Header::BOUND] = bound;
        let binary = Binary {
            words: words.into(),
            is_big_endian: self.header().is_big_endian(),
        };
        let mut module = Deserializer::new()
            .limits(self.limits())
            .decode(Ok(binary))?;
        module.set_module_name(self.module_name());
        Ok((module, IdMap(map)))
    }
}
