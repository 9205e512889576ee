//! Indexes over a module. Each is built when it is first needed, and edits then keep it up to date.

mod annotations;
mod interned;
mod parents;
mod sections;
pub(super) mod uses;

use super::Module;
use alloc::{boxed::Box, sync::Arc};
use once_cell::race::OnceBox;

#[derive(Clone, Default)]
pub(super) struct Indexes {
    uses: Lazy<uses::Uses>,
    /// Whether an edit has walked the module in place of building `uses`.
    was_walked: bool,
    annotations: Lazy<annotations::Annotations>,
    parents: Lazy<parents::ParentIndex>,
    sections: Lazy<sections::Sections>,
    interned: Lazy<interned::Interned>,
}

/// A value that a reader can build through `&self`, and that an editor can then change.
#[derive(Clone)]
struct Lazy<T> {
    /// A `OnceBox` cannot give its value up, but the last `Arc` can.
    shared: OnceBox<Arc<T>>,
    owned: Option<Box<T>>,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self {
            shared: OnceBox::new(),
            owned: None,
        }
    }
}

impl<T: Clone> Lazy<T> {
    #[inline]
    fn get(&self, build: impl FnOnce() -> T) -> &T {
        match &self.owned {
            Some(owned) => owned,
            None => self.shared.get_or_init(|| Box::new(Arc::new(build()))),
        }
    }

    /// The value, if it was built.
    #[inline]
    fn get_mut(&mut self) -> Option<&mut T> {
        if self.owned.is_none() {
            self.own(self.shared.get()?.clone());
        }
        self.owned.as_deref_mut()
    }

    #[cold]
    fn own(&mut self, shared: Arc<T>) {
        self.shared = OnceBox::new();
        self.owned = Some(Box::new(Arc::unwrap_or_clone(shared)));
    }

    #[inline]
    fn take(&mut self) -> Option<Box<T>> {
        self.get_mut()?;
        self.owned.take()
    }
}

impl Module {
    /// Changes an index, if it exists, with the rest of the module at hand.
    #[inline]
    fn update<T: Clone>(
        &mut self,
        pick: fn(&mut Indexes) -> &mut Lazy<T>,
        change: impl FnOnce(&mut T, &Self),
    ) {
        if let Some(mut index) = pick(&mut self.indexes).take() {
            change(&mut index, self);
            pick(&mut self.indexes).owned = Some(index);
        }
    }

    pub(super) fn index_operands(&mut self, op: u32) {
        self.update(
            |all| &mut all.uses,
            |uses, module| uses.add(module.op_at(op)),
        );
        self.update(
            |all| &mut all.annotations,
            |annotations, module| annotations.add(module.op_at(op)),
        );
        self.update(
            |all| &mut all.interned,
            |interned, module| interned.add(module.op_at(op)),
        );
    }

    pub(super) fn unindex_operands(&mut self, op: u32) {
        self.update(
            |all| &mut all.uses,
            |uses, module| uses.remove(module.op_at(op)),
        );
        self.update(
            |all| &mut all.annotations,
            |annotations, module| annotations.remove(module.op_at(op)),
        );
        self.update(|all| &mut all.interned, |interned, _| interned.remove(op));
    }

    /// Notes that a word of an op, which used `old`, uses another id now.
    pub(super) fn note_use_set(&mut self, op: u32, at: usize, old: u32) {
        let word = self.starts[op as usize] + at as u32;
        let new = self.words[word as usize];
        if let Some(uses) = self.indexes.uses.get_mut() {
            uses.unlink(old, word);
            uses.link(new, word, op);
        }
        if let Some(interned) = self.indexes.interned.get_mut() {
            interned.replace_word(op, at, old, new);
        }
    }

    /// Notes that a word of the pool, which uses an id, became part of an op or of none.
    pub(super) fn note_use_owned(&mut self, word: u32, op: Option<u32>) {
        let id = self.words[word as usize];
        match (self.indexes.uses.get_mut(), op) {
            (Some(uses), Some(op)) => uses.link(id, word, op),
            (Some(uses), None) => uses.unlink(id, word),
            (None, _) => {}
        }
    }

    pub(super) fn refresh_parents(&mut self, op: u32) {
        self.update(
            |all| &mut all.parents,
            |parents, module| parents.refresh(module.op_at(op)),
        );
    }

    pub(super) fn note_linked(&mut self, op: u32, previous: u32) {
        self.update(
            |all| &mut all.sections,
            |sections, module| sections.linked(module.op_at(op), previous),
        );
        self.update(
            |all| &mut all.parents,
            |parents, module| parents.link(module.op_at(op)),
        );
    }

    pub(super) fn note_unlinked(&mut self, op: u32, previous: u32) {
        self.update(
            |all| &mut all.sections,
            |sections, _| sections.unlinked(op, previous),
        );
        self.update(
            |all| &mut all.parents,
            |parents, module| parents.unlink(module.op_at(op)),
        );
    }

    pub(super) fn has_index_of_uses(&self) -> bool {
        let uses = &self.indexes.uses;
        uses.owned.is_some() || uses.shared.get().is_some()
    }

    /// Whether an edit should find uses in a pass of its own. One pass is cheaper than building the
    /// index, and two are not.
    pub(super) fn spares_index_of_uses(&mut self) -> bool {
        self.indexes.uses.get_mut().is_none()
            && !core::mem::replace(&mut self.indexes.was_walked, true)
    }

    /// Drops every index, before so many edits that building them anew is cheaper than keeping
    /// them.
    pub(crate) fn forget_indexes(&mut self) {
        self.indexes = Indexes::default();
    }
}
