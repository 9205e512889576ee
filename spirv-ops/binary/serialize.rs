//! Writing a module: the header, then each op's words in module order.

use crate::{Module, diagnostic::Error};
use alloc::vec::Vec;

impl Module {
    /// The binary, in the byte order that the module was read in. What was not edited comes out as
    /// it went in.
    ///
    /// # Errors
    ///
    /// If edits have made the module larger than its [`Limits`](crate::Limits) allow.
    pub fn serialize(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::with_capacity(self.checked_word_count()? * 4);
        let is_native = self.header().is_big_endian() == cfg!(target_endian = "big");
        self.for_each_run(|words| match is_native {
            true => bytes.extend_from_slice(bytemuck::cast_slice(words)),
            false => bytes.extend(
                words
                    .iter()
                    .flat_map(|word| word.swap_bytes().to_ne_bytes()),
            ),
        });
        Ok(bytes)
    }

    /// The binary as words in this machine's byte order, which is what drivers take.
    ///
    /// # Errors
    ///
    /// As [`Module::serialize`].
    pub fn serialize_words(&self) -> Result<Vec<u32>, Error> {
        let mut out = Vec::with_capacity(self.checked_word_count()?);
        self.for_each_run(|words| out.extend_from_slice(words));
        Ok(out)
    }
}
