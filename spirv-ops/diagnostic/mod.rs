//! Errors, warnings and the handlers that receive them.

mod cause;
mod handlers;
mod text;

pub use cause::Cause;
pub(crate) use handlers::Handlers;
pub use handlers::{Diagnostic, Handling, Severity};
pub use text::{Escaped, TextError, TextErrors};
pub(crate) use text::{is_active, suggest};

use alloc::boxed::Box;
use core::fmt;

pub(crate) type Result<T, E = Error> = core::result::Result<T, E>;

/// What went wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    cause: Cause,
    offset: Option<usize>,
    op: Option<&'static str>,
}

impl Error {
    /// What went wrong.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// The offset of the instruction in the binary, in bytes, if the error is about a binary.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// The name of the op, such as `OpLoad`, if the error is about one that the grammar knows.
    pub fn op(&self) -> Option<&'static str> {
        self.0.op
    }

    pub(crate) fn at_word(mut self, word: usize) -> Self {
        self.0.offset = Some(word * 4);
        self
    }

    pub(crate) fn in_op(mut self, name: Option<&'static str>) -> Self {
        self.0.op = name;
        self
    }
}

impl From<Cause> for Error {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self(Box::new(Details {
            cause,
            offset: None,
            op: None,
        }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(offset) = self.0.offset {
            write!(f, "at byte {offset}: ")?;
        }
        if let Some(op) = self.0.op {
            write!(f, "{op}: ")?;
        }
        self.0.cause.fmt(f)
    }
}

impl core::error::Error for Error {}
