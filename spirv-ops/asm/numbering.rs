//! Giving each `%name` its number: in the order of first mention, or the number that the name spells.

use super::{
    id_map::{IdMap, plain_number},
    lexer::{Kind, Lexer},
    literal,
};
use hashbrown::HashMap;

pub(super) struct Numbering<'t> {
    source: &'t [u8],
    preserves: bool,
    named: HashMap<&'t [u8], u32>,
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
        Self { source, preserves, named: HashMap::new(), numeric, spelt: None, last: 0, bound: 1 }
    }

    /// `name` is without its `%`.
    #[inline]
    pub fn id(&mut self, name: &'t [u8]) -> u32 {
        let slot = match plain_number(name) {
            _ if self.preserves => return self.preserved(name),
            Some(number) => self.numeric.slot(number),
            None => self.named.entry(name).or_default(),
        };
        if *slot == 0 {
            *slot = self.bound;
            self.bound += 1;
        }
        *slot
    }

    fn preserved(&mut self, name: &'t [u8]) -> u32 {
        let id = spelt_number(name).unwrap_or_else(|| {
            *self.named.entry(name).or_insert_with(|| {
                let spelt = self.spelt.get_or_insert_with(|| spelt_numbers(self.source));
                self.last += 1;
                while spelt.get(self.last) {
                    self.last += 1;
                }
                self.last
            })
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
