//! Counting what inlining adds against its limit.

use super::super::error::PassError;

#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// The words so far.
    pub spent: usize,
    pub limit: usize,
}

impl Budget {
    pub fn spend(&mut self, words: usize) -> Result<(), PassError> {
        self.spent = self.spent.saturating_add(words);
        if self.spent > self.limit {
            return Err(PassError::TooMuchGrowth {
                growth: self.spent,
                limit: self.limit,
            });
        }
        Ok(())
    }
}
