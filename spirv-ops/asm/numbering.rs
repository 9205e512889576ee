//! Giving each `%name` its number: in the order of first mention, or the number that the name spells.

use super::{
    id_map::{IdMap, plain_number},
    lexer::{Kind, Lexer},
    literal,
};
use alloc::vec::Vec;
use core::hash::BuildHasher;
use hashbrown::{DefaultHashBuilder, HashTable};

/// Ids by name. The table holds only a hash and a place, so it stays in the cache longer and grows without the text.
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
    /// Most names are numbers, and need no hashing.
    numeric: IdMap<u32>,
    /// The numbers that the text spells, gathered when the first other name needs a gap between them.
    spelt: Option<IdMap<bool>>,
    last: u32,
    pub bound: u32,
}

impl<'t> Numbering<'t> {
    pub fn new(source: &'t [u8], preserves: bool) -> Self {
        let numeric = IdMap::new(source.len() / 4);
        Self {
            source,
            preserves,
            named: Named::default(),
            numeric,
            spelt: None,
            last: 0,
            bound: 1,
        }
    }

    /// `name` is without its `%`.
    #[inline]
    pub fn id(&mut self, name: &'t [u8]) -> u32 {
        let slot = match plain_number(name) {
            _ if self.preserves => return self.preserved(name),
            Some(number) => self.numeric.slot(number),
            None => self.named.slot(name),
        };
        if *slot == 0 {
            *slot = self.bound;
            self.bound += 1;
        }
        *slot
    }

    fn preserved(&mut self, name: &'t [u8]) -> u32 {
        let id = spelt_number(name).unwrap_or_else(|| {
            let slot = self.named.slot(name);
            if *slot == 0 {
                let spelt = self.spelt.get_or_insert_with(|| spelt_numbers(self.source));
                self.last += 1;
                while spelt.get(self.last) {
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

#[inline]
fn spelt_number(name: &[u8]) -> Option<u32> {
    plain_number(name).or_else(|| literal::magnitude(name)?.try_into().ok())
}

fn spelt_numbers(source: &[u8]) -> IdMap<bool> {
    let (mut lexer, mut spelt) = (Lexer::new(source), IdMap::new(source.len()));
    while lexer.next.kind != Kind::End {
        let token = lexer.take();
        if let Kind::Id | Kind::Result = token.kind
            && let Some(number) = spelt_number(&token.text[1..])
        {
            *spelt.slot(number) = true;
        }
    }
    spelt
}
