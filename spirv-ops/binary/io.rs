//! Reading and writing binaries through `std::io`.

use super::Deserializer;
use crate::{Error, Module};
use alloc::vec::Vec;
use std::io::{self, Read, Write};

/// An error of the kind `InvalidData`, from which `downcast` gives this one back.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(io::ErrorKind::InvalidData, error)
    }
}

impl Deserializer<'_> {
    /// Reads a module from a file or any other source. It stops reading at the limit on size.
    ///
    /// ```
    /// use spirv_ops::binary::Deserializer;
    /// use std::fs::File;
    ///
    /// let module = Deserializer::new().read(File::open("examples/shaders/tint.spv")?)?;
    /// module.write_to(std::io::sink())?;
    ///
    /// let limits = spirv_ops::Limits { max_module_bytes: 100, ..Default::default() };
    /// let endless = Deserializer::new().limits(limits).read(std::io::repeat(0));
    /// assert_eq!(endless.unwrap_err().kind(), std::io::ErrorKind::InvalidData);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// That of the source, or one of the kind `InvalidData` that holds the [`Error`] of
    /// [`deserialize`](crate::deserialize).
    pub fn read(&mut self, source: impl Read) -> io::Result<Module> {
        let too_many = (self.limits.max_module_bytes as u64).saturating_add(1);
        let mut bytes = Vec::new();
        source.take(too_many).read_to_end(&mut bytes)?;
        Ok(self.deserialize(&bytes)?)
    }
}

impl Module {
    /// Writes the binary to a file or any other sink.
    ///
    /// # Errors
    ///
    /// That of the sink, or one of the kind `InvalidData` that holds the [`Error`] of
    /// [`Module::serialize`].
    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(&self.serialize()?)
    }
}
