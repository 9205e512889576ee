//! Giving each `%name` its number: in the order of first mention, or the number that the name
//! spells.

use super::{
    lexer::{Kind, Lexer, Token},
    literal,
    short_word::{ShortWord, WordCache, leading_number, plain_number},
};
use crate::{Id, ir::IdTable};
use alloc::vec::Vec;
use core::hash::BuildHasher;
use hashbrown::{DefaultHashBuilder, HashTable};

/// Ids by name. The table holds only a hash and a place, so it stays in the cache longer and grows
/// without the text.
#[derive(Default)]
struct Named<'t> {
    table: HashTable<(u32, u32)>,
    entries: Vec<(&'t [u8], u32)>,
    hasher: DefaultHashBuilder,
}

impl<'t> Named<'t> {
    /// It holds 0 for a new name.
    #[inline]
    fn slot(&mut self, name: &'t [u8]) -> &mut u32 {
        let hash = self.hasher.hash_one(name) as u32;
        // The table looks at both ends of a hash.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_equal = |&(own, at): &(u32, u32)| own == hash && self.entries[at as usize].0 == name;
        let entry = self
            .table
            .entry(widen(hash), is_equal, |&(own, _)| widen(own));
        let at = entry.or_insert((hash, self.entries.len() as u32)).get().1 as usize;
        if at == self.entries.len() {
            self.entries.push((name, 0));
        }
        &mut self.entries[at].1
    }
}

pub(super) struct Numbering<'t> {
    source: &'t [u8],
    preserves: bool,
    named: Named<'t>,
    /// The names of types and constants come again and again.
    recent: WordCache<u32>,
    /// Most names are numbers, and need no hashing.
    numeric: IdTable<u32>,
    /// The numbers that the text spells, gathered when the first other name needs a gap between
    /// them.
    spelt: Option<IdTable<bool>>,
    last: u32,
    pub bound: u32,
}

impl<'t> Numbering<'t> {
    pub fn new(source: &'t [u8], preserves: bool) -> Self {
        let numeric = IdTable::with_dense(source.len() / 12);
        Self {
            source,
            preserves,
            named: Named::default(),
            recent: WordCache::new(),
            numeric,
            spelt: None,
            last: 0,
            bound: 1,
        }
    }

    /// The id that a token names, which starts with `%`.
    #[inline]
    pub fn id(&mut self, token: Token<'t>) -> u32 {
        let name = &token.text[1..];
        let onward = &self.source[token.at + 1..];
        match leading_number(onward, name.len()) {
            _ if self.preserves => self.preserved(name),
            Some(number) => numbered(&mut self.numeric[Id(number)], &mut self.bound),
            None => {
                let mut look_up = || numbered(self.named.slot(name), &mut self.bound);
                match ShortWord::new(onward, name.len()) {
                    Some(word) => *self.recent.slot(word).get_or_insert_with(look_up),
                    None => look_up(),
                }
            }
        }
    }

    fn preserved(&mut self, name: &'t [u8]) -> u32 {
        let id = spelt_number(name).unwrap_or_else(|| {
            let slot = self.named.slot(name);
            if *slot == 0 {
                let spelt = self.spelt.get_or_insert_with(|| spelt_numbers(self.source));
                self.last += 1;
                while spelt[Id(self.last)] {
                    self.last += 1;
                }
                *slot = self.last;
            }
            *slot
        });
        self.bound = self.bound.max(id.wrapping_add(1));
        id
    }
}

/// The id in the slot, which gets the next one if it has none.
#[inline]
fn numbered(slot: &mut u32, bound: &mut u32) -> u32 {
    if *slot == 0 {
        *slot = *bound;
        *bound += 1;
    }
    *slot
}

#[inline]
fn spelt_number(name: &[u8]) -> Option<u32> {
    plain_number(name).or_else(|| literal::magnitude(name)?.try_into().ok())
}

fn spelt_numbers(source: &[u8]) -> IdTable<bool> {
    let mut lexer = Lexer::new(source);
    let mut spelt = IdTable::with_dense(source.len() / 4);
    while lexer.next.kind != Kind::End {
        let token = lexer.take();
        if let Kind::Id | Kind::Result = token.kind
            && let Some(number) = spelt_number(&token.text[1..])
        {
            spelt[Id(number)] = true;
        }
    }
    spelt
}
