//! Transactions: the undo journal that makes an edit of several steps all or nothing.

use super::{Module, store::Change};
use crate::{Error, Limits, diagnostic::Result, spec::HEADER_WORDS};
use alloc::{string::String, vec::Vec};

/// What the open transactions have done.
#[derive(Default)]
pub(super) struct Journal {
    depth: usize,
    changes: Vec<Change>,
    /// Ops that can be checked only once their neighbours and what they use are there.
    unchecked: Vec<u32>,
}

/// A clone of a module is in no transaction.
impl Clone for Journal {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Journal {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.depth != 0
    }

    #[inline]
    pub fn record(&mut self, change: Change) {
        if self.is_open() {
            self.changes.push(change);
        }
    }

    /// Has the op's operands and its place checked when the outermost transaction ends.
    pub fn check_later(&mut self, op: u32) {
        self.unchecked.push(op);
    }
}

/// The state that a transaction goes back to. Hand it to `commit` or to `roll_back`.
#[derive(Debug)]
#[must_use]
pub(crate) struct Checkpoint {
    depth: usize,
    changes: usize,
    header: [u32; HEADER_WORDS],
    has_opaque: bool,
    limits: Limits,
    name: Option<String>,
}

/// Rolls back if the closure of a transaction panics.
struct Guard<'m> {
    module: &'m mut Module,
    checkpoint: Option<Checkpoint>,
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        if let Some(checkpoint) = self.checkpoint.take() {
            self.module.roll_back(checkpoint);
        }
    }
}

impl Module {
    /// Runs several edits as one. If the closure fails or panics, the module is as it was, byte for
    /// byte. Handles from before stay good, and those to what was undone are errors.
    ///
    /// Transactions nest. Within one, [`Module::insert`] takes ids that are defined later, and
    /// functions and blocks piece by piece.
    ///
    /// ```
    /// use spirv_ops::{Error, Id};
    ///
    /// let bytes = std::fs::read("examples/shaders/tint.spv")?;
    /// let mut module = spirv_ops::deserialize(&bytes)?;
    /// let variable = module.global_variables().next().ok_or("no variable")?;
    /// let outcome: Result<(), Error> = module.transaction(|module| {
    ///     module.set_name(variable, "renamed")?;
    ///     module.erase(Id::new(9999))
    /// });
    /// assert!(outcome.is_err());
    /// assert_eq!(module.serialize()?, bytes);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The closure's error, or that what it inserted is incomplete.
    pub fn transaction<T, E: From<Error>>(
        &mut self,
        edit: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut guard = Guard {
            checkpoint: Some(self.begin()),
            module: self,
        };
        let outcome = edit(guard.module)?;
        if let Some(checkpoint) = guard.checkpoint.take() {
            guard.module.commit(checkpoint)?;
        }
        Ok(outcome)
    }

    /// Opens a transaction.
    pub(crate) fn begin(&mut self) -> Checkpoint {
        self.journal.depth += 1;
        Checkpoint {
            depth: self.journal.depth - 1,
            changes: self.journal.changes.len(),
            header: core::array::from_fn(|word| self.words[word]),
            has_opaque: self.has_opaque,
            limits: self.limits,
            name: self.name.clone(),
        }
    }

    /// Keeps what was done since the checkpoint, unless it is incomplete.
    pub(crate) fn commit(&mut self, checkpoint: Checkpoint) -> Result<()> {
        if checkpoint.depth == 0 {
            let unchecked = core::mem::take(&mut self.journal.unchecked);
            let mut staying = unchecked.into_iter().filter_map(|op| self.live_op(op));
            if let Err(error) = staying.try_for_each(|op| op.check_complete()) {
                self.roll_back(checkpoint);
                return Err(error);
            }
        }
        self.close(checkpoint.depth);
        Ok(())
    }

    /// Undoes what was done since the checkpoint.
    pub(crate) fn roll_back(&mut self, checkpoint: Checkpoint) {
        let kept = checkpoint.changes.min(self.journal.changes.len());
        let changes = self.journal.changes.split_off(kept);
        if changes.len() > self.op_capacity() / 8 {
            self.forget_indexes();
        }
        // Undoing is not itself recorded.
        self.journal.depth = 0;
        for change in changes.into_iter().rev() {
            self.undo(change);
        }
        self.words[..HEADER_WORDS].copy_from_slice(&checkpoint.header);
        self.has_opaque = checkpoint.has_opaque;
        self.limits = checkpoint.limits;
        self.name = checkpoint.name;
        self.close(checkpoint.depth);
    }

    fn close(&mut self, depth: usize) {
        self.journal.depth = depth;
        if depth == 0 {
            self.journal = Journal::default();
        }
    }
}
