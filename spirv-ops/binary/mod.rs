//! The binary form: a reader for those who only scan, the deserializer and the serializer.

mod decoder;
mod dispatch;
mod finish;
mod handwritten;
#[cfg(feature = "std")]
mod io;
mod operands;
mod reader;
mod run;
mod serialize;
mod structure;

pub use reader::{Binary, Instruction, Instructions};

use crate::{
    Limit, Limits, Module,
    diagnostic::{Cause, Diagnostic, Error, Handlers, Handling, Severity},
    limits::MAX_POOL_WORDS,
};
use alloc::boxed::Box;

/// Reads a module from bytes, at any alignment and in either byte order.
///
/// What the grammar does not know is kept as it is, and listed in [`Module::warnings`].
///
/// # Errors
///
/// If an instruction is malformed, an id is defined twice or never, or functions and blocks are not
/// delimited.
pub fn deserialize(bytes: &[u8]) -> Result<Module, Error> {
    Deserializer::new().deserialize(bytes)
}

/// Reads a module from words in either byte order, as [`deserialize`] does from bytes.
///
/// # Errors
///
/// As [`deserialize`].
pub fn deserialize_words(words: &[u32]) -> Result<Module, Error> {
    Deserializer::new().deserialize_words(words)
}

/// [`deserialize`] with options and handlers.
///
/// ```
/// use spirv_ops::{binary::Deserializer, diagnostic::Handling};
///
/// let mut log = Vec::new();
/// let mut reader = Deserializer::new().strict(true);
/// reader.push_handler(|diagnostic| {
///     log.push(diagnostic.to_string());
///     Handling::Handled
/// });
/// assert!(reader.deserialize(b"").is_err());
/// drop(reader);
/// assert!(log[0].contains("5-word header"));
/// ```
#[derive(Debug, Default)]
pub struct Deserializer<'h> {
    strict: bool,
    limits: Limits,
    handlers: Handlers<'h>,
}

impl<'h> Deserializer<'h> {
    /// One that keeps what it does not know, with the default limits and no handler.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether an unknown opcode, enumerant, mask bit or extended set is an error.
    #[must_use]
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// The limits for reading, which the module then keeps.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Adds a handler, which sees each diagnostic before those pushed earlier.
    /// Warnings that none handles go to [`Module::warnings`].
    pub fn push_handler(&mut self, handler: impl FnMut(&Diagnostic) -> Handling + 'h) {
        self.handlers.0.push(Box::new(handler));
    }

    /// Removes the newest handler, and tells whether there was one.
    pub fn pop_handler(&mut self) -> bool {
        self.handlers.0.pop().is_some()
    }

    /// Reads a module from bytes.
    ///
    /// # Errors
    ///
    /// As [`deserialize`].
    pub fn deserialize(&mut self, bytes: &[u8]) -> Result<Module, Error> {
        let binary = self
            .check_size(bytes.len())
            .and_then(|()| Binary::new(bytes));
        self.decode(binary)
    }

    /// Reads a module from words.
    ///
    /// # Errors
    ///
    /// As [`deserialize`].
    pub fn deserialize_words(&mut self, words: &[u32]) -> Result<Module, Error> {
        let binary = self
            .check_size(size_of_val(words))
            .and_then(|()| Binary::from_words(words));
        self.decode(binary)
    }

    fn check_size(&self, bytes: usize) -> Result<(), Error> {
        let limit = self.limits.max_module_bytes.min(MAX_POOL_WORDS * 4);
        if bytes > limit {
            Err(Cause::Limit {
                what: Limit::ModuleBytes,
                limit,
            }
            .into())
        } else {
            Ok(())
        }
    }

    pub(crate) fn decode(&mut self, binary: Result<Binary<'_>, Error>) -> Result<Module, Error> {
        let mut report = |diagnostic: &Diagnostic| self.handlers.emit(diagnostic);
        let module =
            binary.and_then(|binary| run::decode(binary, self.strict, self.limits, &mut report));
        module.inspect_err(|error| {
            self.handlers.emit(&Diagnostic {
                severity: Severity::Error,
                error: error.clone(),
            });
        })
    }
}
