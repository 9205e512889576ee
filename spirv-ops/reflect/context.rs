//! The analyses that every part of reflection reads.

use super::error::{Cause, Error};
use crate::{
    Id, Module, Type, Value,
    analysis::{
        Analyses, Applied, Constants, DeclaredLayouts, Decorations, Ty, interface::Locations,
    },
};
use alloc::{borrow::Cow, string::String, vec::Vec};
use core::cell::{Cell, RefCell};
use hashbrown::HashMap;

/// How many items the answer for any module may have. Each word of the module allows one more, so
/// that time and memory stay linear.
const FREE_ITEMS: usize = 1 << 15;
/// However high `Limits::max_type_nesting` is set, a tree of members must fit on the stack.
const MAX_NESTING: usize = 255;
/// How many bytes of text or numbers count as one item.
const BYTES_PER_ITEM: usize = 64;
/// How much of a name an error quotes.
const QUOTED_CHARS: usize = 100;

pub(super) type Outcome<T> = Result<T, Cause>;

pub(super) struct Context<'a> {
    pub module: &'a Module,
    pub decorations: Decorations<'a>,
    /// Under the specialization, as are the layouts and the locations.
    pub constants: &'a Constants<'a>,
    pub layouts: DeclaredLayouts<'a>,
    pub locations: Locations<'a>,
    pub facts: Analyses<'a>,
    /// The spec ids that each size of a workgroup is computed from.
    pub spec_ids: RefCell<HashMap<Value, Vec<u32>>>,
    items: Cell<usize>,
}

impl<'a> Context<'a> {
    pub fn new(module: &'a Module, constants: &'a Constants<'a>) -> Self {
        let facts = Analyses::new(module);
        Self {
            module,
            decorations: facts.decorations(),
            constants,
            layouts: DeclaredLayouts::of_placed(&facts, constants),
            locations: Locations::new(module, Some(constants)),
            facts,
            spec_ids: RefCell::default(),
            items: Cell::new(0),
        }
    }

    #[inline]
    pub fn ty(&self, id: Type) -> Ty<'a> {
        self.facts.ty(id)
    }

    /// Counts items of the answer. What is shared in a module is copied for each user, so a small
    /// module can ask for a vast answer.
    #[inline]
    pub fn charge(&self, items: usize) -> Outcome<()> {
        self.items.set(self.items.get().saturating_add(items));
        let limit = FREE_ITEMS + self.module.word_count();
        if self.items.get() > limit {
            return Err(Cause::TooLarge(limit));
        }
        Ok(())
    }

    /// Refuses a type that lies this deep in structs, if that is too deep.
    pub fn check_depth(&self, depth: usize) -> Outcome<()> {
        let limit = self.module.limits().max_type_nesting.min(MAX_NESTING);
        if depth > limit {
            return Err(Cause::TooDeep(limit));
        }
        Ok(())
    }

    /// Counts what takes a word or little more.
    pub fn charge_words(&self, words: usize) -> Outcome<()> {
        self.charge(words * size_of::<u32>() / BYTES_PER_ITEM)
    }

    #[inline]
    fn keep(&self, text: Option<String>) -> Outcome<Option<String>> {
        self.charge(text.as_ref().map_or(0, |it| it.len() / BYTES_PER_ITEM))?;
        Ok(text)
    }

    #[inline]
    pub fn name(&self, id: impl Into<Id>, member: Option<u32>) -> Outcome<Option<String>> {
        let name = self.module.name_of(id.into().0, member);
        self.keep(name.filter(|it| !it.is_empty()).map(Cow::into_owned))
    }

    /// The string that a decoration gives.
    #[inline]
    pub fn text(&self, decoration: Option<Applied>) -> Outcome<Option<String>> {
        self.keep(
            decoration
                .and_then(|it| it.parameter())
                .map(Cow::into_owned),
        )
    }

    pub fn error(&self, subject: impl Into<Id>, cause: Cause) -> Error {
        error_at(self.module, subject.into(), cause)
    }
}

pub(super) fn error_at(module: &Module, subject: Id, cause: Cause) -> Error {
    let name = module.name(subject).filter(|name| !name.is_empty());
    let quoted = name.map(|name| name.chars().take(QUOTED_CHARS).collect());
    Error::new(subject, quoted, cause)
}
