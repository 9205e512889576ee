//! Renumbering ids from 1, with no gaps.

use crate::{
    Error, Id, Module,
    binary::{Binary, Deserializer},
    ir::{Header, IdMap},
    spec::{HEADER_WORDS, OperandKind},
};

impl Module {
    /// A copy whose ids count from 1 in the order that they first appear, with a bound to fit, and
    /// each old id's new number. [`Op`](crate::Op) handles do not carry over.
    ///
    /// # Errors
    ///
    /// If the module has opaque words, which may be ids.
    pub fn compact_ids(&self) -> Result<(Self, IdMap), Error> {
        self.refuse_opaque("renumbering ids")?;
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
        Ok((renumbered, map))
    }
}

fn is_id(kind: OperandKind) -> bool {
    matches!(
        kind,
        OperandKind::ResultType | OperandKind::Result | OperandKind::Id(_)
    )
}
