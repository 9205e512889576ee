//! Listing the variables of entry points.

use crate::{Error, Module};

impl Module {
    /// Has each entry point list the global variables that it and its callees use, as far as the
    /// module's version asks for that. What it lists already stays, if the version allows it.
    ///
    /// # Errors
    ///
    /// If the module has opaque words, which may be ids, a list gets too long for an op, or the
    /// lists would gain more than a million variables in all.
    pub fn update_interfaces(&mut self) -> Result<(), Error> {
        let entry_points = self.interfaces(self.header().version())?;
        self.reserve(entry_points.iter().map(|(_, words)| words.len()).sum())?;
        for (op, words) in entry_points {
            self.rewrite(op, &words);
        }
        Ok(())
    }
}
