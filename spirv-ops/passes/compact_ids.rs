//! Renumbering ids from 1, with no gaps.

use crate::{
    Error, Id, Module,
    binary::{Binary, Deserializer},
    ir::{Header, IdMap},
    spec::{HEADER_WORDS, OperandKind},
};

impl Module {
    /// [`Module::renumber_ids`] by value. On an error the module is lost.
    ///
    /// # Errors
    ///
    /// If the module has opaque words, which may be ids.
    pub fn compact_ids(mut self) -> Result<(Self, IdMap), Error> {
        let map = self.renumber_ids()?;
        Ok((self, map))
    }

    /// Numbers the ids from 1 in the order that they first appear, and sets the bound to fit.
    ///
    /// The map gives each old id's new number. Old [`Op`](crate::Op) handles become errors.
    ///
    /// # Errors
    ///
    /// If the module has opaque words, which may be ids, or is in a transaction, which could not
    /// undo this. The module is then as it was.
    pub fn renumber_ids(&mut self) -> Result<IdMap, Error> {
        self.refuse_opaque("renumbering ids")?;
        if self.is_in_transaction() {
            return Err(crate::ir::invalid("a transaction cannot renumber ids").into());
        }
        let mut words = self.serialize_words()?;
        let mut map = IdMap::new(self);
        let mut bound = 1;
        let mut start = HEADER_WORDS;
        for op in self.ops() {
            for slot in op.slots().filter(|slot| is_id(slot.kind)) {
                let word = &mut words[start + slot.at];
                let old = Id(*word);
                *word = map.get(old).map_or(bound, Id::get);
                if *word == bound {
                    map.insert(old, Id(bound));
                    bound += 1;
                }
            }
            start += op.words().len();
        }
        words[Header::BOUND] = bound;
        let binary = Binary {
            words: words.into(),
            is_big_endian: self.header().is_big_endian(),
        };
        let mut reader = Deserializer::new().limits(self.limits());
        let mut renumbered = reader.decode(Ok(binary))?;
        renumbered.set_module_name(self.module_name());
        *self = renumbered;
        Ok(map)
    }
}

fn is_id(kind: OperandKind) -> bool {
    matches!(
        kind,
        OperandKind::ResultType | OperandKind::Result | OperandKind::Id(_)
    )
}
