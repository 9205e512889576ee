//! The operand readers that all bodies share. Each takes one operand off and returns the rest.

use super::decoder::{Decoder, Outcome, Stop};
use crate::{
    Id, Limit,
    diagnostic::Cause,
    ir::Definition,
    spec::{
        Count, EnumKind, KindId, KindInfo, OperandKind, walk::unknown_enumerant,
        words::string_words,
    },
};

/// What an attribute-free op does besides using its ids.
#[allow(dead_code, reason = "the forms without delegation do without it")]
pub(super) mod effect {
    pub const NOTHING: u8 = 0;
    pub const BLOCK_END: u8 = 1;
    pub const ID: u8 = 2;
    pub const TYPE: u8 = 3;
    pub const VALUE: u8 = 4;
}

pub(super) type Rest<'w> = Outcome<&'w [u32]>;

/// The body of every op whose operands are a fixed number of ids.
#[allow(dead_code, reason = "the forms without delegation do without it")]
pub(super) fn process_op_without_grammar_attr<const EFFECT: u8, const IDS: usize>(
    d: &mut Decoder,
    words: &[u32],
) -> Outcome {
    let words = match EFFECT {
        effect::VALUE => d.value_result(words)?,
        effect::TYPE => d.type_result(words)?,
        effect::ID => d.id_result(words)?,
        effect::BLOCK_END => d.block_end(words)?,
        _ => words,
    };
    let (ids, rest) = words.split_first_chunk::<IDS>().ok_or(Stop::TooFew)?;
    for &id in ids {
        d.use_id(id)?;
    }
    d.end(rest)
}

impl Decoder<'_> {
    #[inline]
    pub fn value_result<'w>(&mut self, words: &'w [u32]) -> Rest<'w> {
        let &[type_id, id, ref rest @ ..] = words else {
            return Err(Stop::TooFew);
        };
        if !self.definition(type_id).is_type() {
            self.postpone(type_id)?;
        }
        self.define(id, false)?;
        Ok(rest)
    }

    #[inline]
    pub fn type_result<'w>(&mut self, words: &'w [u32]) -> Rest<'w> {
        let (&id, rest) = words.split_first().ok_or(Stop::TooFew)?;
        self.define(id, true)?;
        Ok(rest)
    }

    #[inline]
    pub fn id_result<'w>(&mut self, words: &'w [u32]) -> Rest<'w> {
        let (&id, rest) = words.split_first().ok_or(Stop::TooFew)?;
        self.define(id, false)?;
        Ok(rest)
    }

    #[inline]
    pub fn block_end<'w>(&mut self, words: &'w [u32]) -> Rest<'w> {
        self.nesting.is_between_blocks = self.nesting.function.is_some();
        Ok(words)
    }

    #[inline]
    pub fn id<'w>(&mut self, words: &'w [u32]) -> Rest<'w> {
        let (&id, rest) = words.split_first().ok_or(Stop::TooFew)?;
        self.use_id(id)?;
        Ok(rest)
    }

    #[inline]
    pub fn literal<'w>(&mut self, words: &'w [u32]) -> Rest<'w> {
        words.get(1..).ok_or(Stop::TooFew)
    }

    #[inline]
    pub fn string<'w>(&mut self, words: &'w [u32]) -> Rest<'w> {
        match string_words(words) {
            Some(length) => Ok(&words[length..]),
            None if words.is_empty() => Err(Stop::TooFew),
            None => Err(self.fail(Cause::UnterminatedString)),
        }
    }

    #[inline]
    pub fn enumerant<'w, K: EnumKind>(&mut self, words: &'w [u32]) -> Rest<'w> {
        self.enumerant_of(KindId(K::INDEX).info(), words)
    }

    #[inline]
    fn enumerant_of<'w>(&mut self, kind: &KindInfo, words: &'w [u32]) -> Rest<'w> {
        let (&value, rest) = words.split_first().ok_or(Stop::TooFew)?;
        let is_plain = match kind.is_mask {
            true => u64::from(value) & !kind.plain == 0,
            false => value < 64 && kind.plain >> value & 1 != 0,
        };
        if is_plain {
            Ok(rest)
        } else {
            self.parameters(kind, value, rest)
        }
    }

    fn parameters<'w>(&mut self, kind: &KindInfo, value: u32, mut words: &'w [u32]) -> Rest<'w> {
        for part in kind.parts(value) {
            let Some(enumerant) = kind.enumerant(part) else {
                return self.unknown_enumerant(kind, value, words);
            };
            for parameter in enumerant.parameters {
                let read = |decoder: &mut Self, words| match parameter.kind {
                    OperandKind::Id(_) => decoder.id(words),
                    OperandKind::String => decoder.string(words),
                    OperandKind::Enum(inner) => decoder.enumerant_of(inner.info(), words),
                    _ => decoder.literal(words),
                };
                words = match parameter.count {
                    Count::One => read(self, words),
                    Count::Optional => self.optional(words, read),
                    Count::Any => self.repeated(words, read),
                }?;
            }
        }
        Ok(words)
    }

    #[cold]
    fn unknown_enumerant<'w>(&mut self, kind: &KindInfo, value: u32, rest: &'w [u32]) -> Rest<'w> {
        self.warn(unknown_enumerant(kind, value))?;
        self.last_unknown = Some(self.current());
        if kind.has_parameters && !rest.is_empty() {
            Err(Stop::Opaque)
        } else {
            Ok(rest)
        }
    }

    #[inline]
    pub fn optional<'w>(
        &mut self,
        words: &'w [u32],
        read: impl Fn(&mut Self, &'w [u32]) -> Rest<'w>,
    ) -> Rest<'w> {
        if words.is_empty() {
            Ok(words)
        } else {
            read(self, words)
        }
    }

    #[inline]
    pub fn repeated<'w>(
        &mut self,
        mut words: &'w [u32],
        read: impl Fn(&mut Self, &'w [u32]) -> Rest<'w>,
    ) -> Rest<'w> {
        while !words.is_empty() {
            words = read(self, words)?;
        }
        Ok(words)
    }

    #[inline]
    pub fn end(&mut self, words: &[u32]) -> Outcome {
        if words.is_empty() {
            Ok(())
        } else {
            Err(Stop::TooMany)
        }
    }

    /// Only marks the id. Whether something defines it is settled at the end, so a forward
    /// reference costs no branch.
    #[inline]
    pub fn use_id(&mut self, id: u32) -> Outcome {
        self.entry(id)?.mark_used();
        Ok(())
    }

    #[inline]
    fn define(&mut self, id: u32, is_type: bool) -> Outcome {
        let op = self.starts.len() as u32 - 1;
        let entry = self.entry(id)?;
        if !entry.is_free() {
            return Err(self.fail(if id == 0 {
                Cause::ZeroId
            } else {
                Cause::DuplicateId { id }
            }));
        }
        *entry = Definition::new(op, is_type);
        Ok(())
    }

    #[inline]
    fn entry(&mut self, id: u32) -> Outcome<&mut Definition> {
        if (id as usize) < self.ids.dense_len() {
            Ok(&mut self.ids[Id(id)])
        } else {
            self.grow(id)
        }
    }

    #[cold]
    fn grow(&mut self, id: u32) -> Outcome<&mut Definition> {
        let limit = self.limits.max_id as usize;
        if id as usize > limit {
            return Err(self.fail(Cause::Limit {
                what: Limit::Id,
                limit,
            }));
        }
        Ok(&mut self.ids[Id(id)])
    }

    /// Has the current op looked at again once `id` may be known.
    #[cold]
    pub fn postpone(&mut self, id: u32) -> Outcome {
        let start = self.current();
        if self.postponed.last() != Some(&start) {
            self.postponed.push(start);
        }
        self.use_id(id)
    }
}
